//! The vertical remap, from floating or advected layers back to the coordinate's surfaces.
//!
//! Each source layer holds a parabola with the layer's mean. A target layer takes the source
//! layers that it covers whole, and the parabolas' integrals at its two ends.

mod overlap;
mod ppm;
mod spline;

use super::Context;
use super::blow_up::BlowUp;
use super::settings::RemapMethod;
use super::state::Fields;
use super::vertical::Coordinate;
use crate::backend::{Column, ColumnKernel, Field, Launch, Level, Point, Profile, Program, Real};

/// The kernel's scratch. Interface k is the one above layer k.
#[derive(Clone, Copy)]
struct Profiles {
    /// The source layers' thickness, and its reciprocal.
    thickness: Profile,
    per_thickness: Profile,
    /// The source layer in which each target interface lies, and how far down it, from 0 to 1.
    source: Profile,
    fraction: Profile,
    /// The field being remapped: its mass and its mean in each source layer, and its value at each interface.
    mass: Profile,
    mean: Profile,
    edge: Profile,
    spare: Profile,
    /// What the reconstructions derive from the thickness alone, and the spline filter's scratch.
    ppm: [Profile; 5],
    spline: [Profile; 2],
}

impl Profiles {
    #[inline(always)]
    fn new() -> Self {
        let [thickness, per_thickness, source, fraction, mass, mean, edge, spare, a, b, c, d, e, f, g] =
            Profile::list();
        Self {
            thickness,
            per_thickness,
            source,
            fraction,
            mass,
            mean,
            edge,
            spare,
            ppm: [a, b, c, d, e],
            spline: [f, g],
        }
    }
}

/// One field to be remapped.
#[derive(Clone, Copy)]
struct Cargo {
    field: Field,
    /// A wind is a mean, which the thickness turns into a mass. The other fields are masses.
    is_mean: bool,
    method: RemapMethod,
    alarm: u16,
}

struct VerticalRemap {
    fields: Fields,
    coordinate: Coordinate,
    /// On Eulerian levels, ΔW̄ and the time over which it has moved the tracers' layers.
    displacement: Option<(Field, f64)>,
    /// Wind and Θ, on floating levels.
    dynamics: Vec<Cargo>,
    tracers: Option<Cargo>,
    /// The fields that are only checked for a blow-up.
    unmoved: Vec<Cargo>,
}

pub fn declare(program: &mut Program, context: &Context) -> Launch {
    let Context { fields, coordinate, parameters, .. } = *context;
    let (methods, state) = (parameters.remap, fields.state);
    let cargo = |field, is_mean, alarm| Cargo { field, is_mean, method: methods.dynamics, alarm };
    let dynamics = vec![
        cargo(state.u, true, BlowUp::U),
        cargo(state.v, true, BlowUp::V),
        cargo(state.theta_dp, false, BlowUp::THETA),
    ];
    let tracers =
        Cargo { field: fields.tracer_mass, is_mean: false, method: methods.tracers, alarm: BlowUp::TRACER };
    // A wind that the air follows is prescribed on the coordinate's surfaces, where it stays.
    let floats = parameters.clock.rsplit > 0
        && !parameters.dynamics.prescribed_continuity
        && parameters.levels.count() > 1;
    let (dynamics, unmoved) = if floats { (dynamics, Vec::new()) } else { (Vec::new(), dynamics) };
    let kernel = VerticalRemap {
        fields,
        coordinate,
        displacement: context
            .means
            .and_then(|means| Some((means.vertical_outflow?, parameters.clock.tracer_step()))),
        dynamics,
        tracers: (parameters.tracers.count > 0).then_some(tracers),
        unmoved,
    };
    program.column("remap", kernel)
}

impl ColumnKernel for VerticalRemap {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let (at, dp) = (Profiles::new(), self.fields.state.dp);
        for k in column.layers() {
            let thickness = k.load(dp);
            k.alarm(BlowUp::THICKNESS_NOT_FINITE, !thickness.is_finite());
            k.set(at.thickness, thickness);
            for cargo in &self.unmoved {
                k.alarm(cargo.alarm, !k.load(cargo.field).is_finite());
            }
        }
        let surface_pressure = self.coordinate.sum_pressure(column, at.thickness, at.spare);
        for k in column.once() {
            k.store_surface(self.fields.surface_pressure, surface_pressure);
        }
        if column.depth() == 1 {
            return self.check_tracers(column);
        }

        let target = at.mass;
        for k in column.layers() {
            let thickness = self.coordinate.thickness(k, surface_pressure);
            k.store(dp, thickness);
            k.set(target, thickness);
            if let Some((outflow, interval)) = self.displacement {
                k.set(at.thickness, thickness + k.load(outflow) * C::R::given(interval));
            }
            k.alarm(BlowUp::THICKNESS, k.get(at.thickness).le(C::R::zero()));
            k.set(at.per_thickness, k.get(at.thickness).recip());
        }
        if self.dynamics.is_empty() && self.tracers.is_none() {
            return;
        }
        overlap::locate_interfaces(column, at, target);
        if self.uses(ppm::is_ppm) {
            ppm::prepare(column, at);
        }
        if self.uses(|method| !ppm::is_ppm(method)) {
            spline::prepare(column, at);
        }

        let dynamics = self.dynamics.iter().map(|cargo| (column, cargo));
        let tracers =
            self.tracers.iter().flat_map(|cargo| column.tracers().map(move |column| (column, cargo)));
        for (column, cargo) in dynamics.chain(tracers) {
            self.remap(column, at, cargo, surface_pressure);
        }
        if self.fields.walls.exist() && !self.dynamics.is_empty() {
            for k in column.layers() {
                let state = &self.fields.state;
                self.fields.walls.store_wind(k, state, k.load(state.u), k.load(state.v));
            }
        }
    }
}

impl VerticalRemap {
    fn uses(&self, is_kind: fn(RemapMethod) -> bool) -> bool {
        self.dynamics.iter().chain(&self.tracers).any(|cargo| is_kind(cargo.method))
    }

    #[inline(always)]
    fn check_tracers<C: Column>(&self, column: C) {
        let Some(cargo) = &self.tracers else { return };
        for column in column.tracers() {
            for k in column.layers() {
                k.alarm(cargo.alarm, !k.load(cargo.field).is_finite());
            }
        }
    }

    #[inline(always)]
    fn remap<C: Column>(&self, column: C, at: Profiles, cargo: &Cargo, surface_pressure: C::R) {
        for k in column.layers() {
            let value = k.load(cargo.field);
            k.alarm(cargo.alarm, !value.is_finite());
            k.set(at.mass, if cargo.is_mean { value * k.get(at.thickness) } else { value });
            k.set(at.mean, if cargo.is_mean { value } else { value * k.get(at.per_thickness) });
        }
        if ppm::is_ppm(cargo.method) {
            ppm::reconstruct(column, at, cargo.method);
        } else {
            spline::reconstruct(column, at, cargo.method);
        }

        // The mass between each target interface and the source interface above it. At the surface
        // the two coincide.
        let partial = at.spare;
        for k in column.layers() {
            let layer = k.get(at.source);
            let (mean, top, bottom) =
                (k.at(at.mean, layer), k.at(at.edge, layer), k.at(at.edge, layer + 1.0));
            let edges = match cargo.method {
                RemapMethod::Spline => [top, bottom],
                RemapMethod::FilteredSpline => spline::filtered_edges(k, at, layer, mean, [top, bottom]),
                _ => ppm::monotone_edges(mean, [top, bottom]),
            };
            k.set(partial, k.at(at.thickness, layer) * parabola_integral(mean, edges, k.get(at.fraction)));
        }
        for k in column.layers() {
            let is_lowest = k.index().ge(C::R::lit((column.depth() - 1) as f64));
            let below = C::R::select(is_lowest, C::R::zero(), k.near(partial, 1));
            let mass = (below - k.get(partial)) + overlap::whole_layers(column, k, at);
            k.store(
                cargo.field,
                if cargo.is_mean { mass / self.coordinate.thickness(k, surface_pressure) } else { mass },
            );
        }
    }
}

/// The integral from 0 to x of the parabola on [0, 1] with this mean and these end values.
#[inline(always)]
fn parabola_integral<R: Real>(mean: R, [top, bottom]: [R; 2], x: R) -> R {
    let cubic = (top - mean) + (bottom - mean);
    let square = (mean - top) - cubic;
    cubic.mul_add(x, square).mul_add(x, top) * x
}
