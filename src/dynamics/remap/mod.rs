//! The vertical remap (Lin, 2004), from floating or advected layers back to the coordinate's surfaces.
//!
//! Each source layer holds a parabola with the layer's mean. A target layer takes the source
//! layers that it covers whole, and the parabolas' integrals at its two ends.

mod overlap;
mod ppm;
mod profiles;
mod spline;

use super::blow_up::BlowUp;
use super::dycore::Dycore;
use super::settings::RemapMethod;
use super::state::Fields;
use super::vertical::Coordinate;
use crate::backend::{Launch, Program};
use crate::kernel::{Column, ColumnKernel, Field, Given, Level, Point, Primitives, Real};
use profiles::Profiles;

/// One field to be remapped.
#[derive(Clone, Copy)]
struct Remapped {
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
    dynamics: Vec<Remapped>,
    tracers: Option<Remapped>,
    /// The fields that are only checked for a blow-up.
    unmoved: Vec<Remapped>,
}

pub fn declare(program: &mut Program, core: &Dycore) -> Launch {
    let Dycore { fields, coordinate, ref parameters, .. } = *core;
    let (methods, state) = (parameters.remap, fields.state);
    let remapped = |field, is_mean, alarm| Remapped { field, is_mean, method: methods.dynamics, alarm };
    let dynamics = vec![
        remapped(state.wind.u, true, BlowUp::U),
        remapped(state.wind.v, true, BlowUp::V),
        remapped(state.theta_dp, false, BlowUp::THETA),
    ];
    let tracers = Remapped {
        field: fields.tracer_mass,
        is_mean: false,
        method: methods.tracers,
        alarm: BlowUp::TRACER,
    };
    // A wind that the air follows is prescribed on the coordinate's surfaces, where it stays.
    let floats = parameters.clock.rsplit > 0
        && !parameters.dynamics.prescribed_continuity
        && parameters.levels.count() > 1;
    let (dynamics, unmoved) = if floats { (dynamics, Vec::new()) } else { (Vec::new(), dynamics) };
    let kernel = VerticalRemap {
        fields,
        coordinate,
        displacement: core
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
            for remapped in &self.unmoved {
                k.alarm(remapped.alarm, !k.load(remapped.field).is_finite());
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
                k.set(at.thickness, thickness + k.load(outflow) * Given(interval));
            }
            k.alarm(BlowUp::THICKNESS, k.get(at.thickness).le(0.0));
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

        let dynamics = self.dynamics.iter().map(|remapped| (column, remapped));
        let tracers =
            self.tracers.iter().flat_map(|remapped| column.tracers().map(move |column| (column, remapped)));
        for (column, remapped) in dynamics.chain(tracers) {
            self.remap(column, at, remapped, surface_pressure);
        }
        if self.fields.walls.exist() && !self.dynamics.is_empty() {
            for k in column.layers() {
                let wind = self.fields.state.wind;
                self.fields.walls.store(k, wind, wind.load(k));
            }
        }
    }
}

impl VerticalRemap {
    fn uses(&self, is_kind: fn(RemapMethod) -> bool) -> bool {
        self.dynamics.iter().chain(&self.tracers).any(|remapped| is_kind(remapped.method))
    }

    #[inline(always)]
    fn check_tracers<C: Column>(&self, column: C) {
        let Some(remapped) = &self.tracers else { return };
        for column in column.tracers() {
            for k in column.layers() {
                k.alarm(remapped.alarm, !k.load(remapped.field).is_finite());
            }
        }
    }

    #[inline(always)]
    fn remap<C: Column>(&self, column: C, at: Profiles, remapped: &Remapped, surface_pressure: C::R) {
        for k in column.layers() {
            let value = k.load(remapped.field);
            k.alarm(remapped.alarm, !value.is_finite());
            k.set(at.mass, if remapped.is_mean { value * k.get(at.thickness) } else { value });
            k.set(at.mean, if remapped.is_mean { value } else { value * k.get(at.per_thickness) });
        }
        if ppm::is_ppm(remapped.method) {
            ppm::reconstruct(column, at, remapped.method);
        } else {
            spline::reconstruct(column, at, remapped.method);
        }

        // The mass between each target interface and the source interface above it. At the surface
        // the two coincide.
        let partial = at.spare;
        for k in column.layers() {
            let layer = k.get(at.source).truncated();
            let (mean, top, bottom) = (k.at(at.mean, layer), k.at(at.edge, layer), k.at(at.edge, layer + 1));
            let edges = match remapped.method {
                RemapMethod::Spline => [top, bottom],
                RemapMethod::FilteredSpline => spline::filtered_edges(k, at, layer, mean, [top, bottom]),
                _ => ppm::monotone_edges(mean, [top, bottom]),
            };
            k.set(partial, k.at(at.thickness, layer) * parabola_integral(mean, edges, k.get(at.fraction)));
        }
        for k in column.layers() {
            let is_lowest = k.index().gt(column.depth() as i32 - 2);
            let below = is_lowest.select(0.0, k.near(partial, 1));
            let mass = (below - k.get(partial)) + overlap::whole_layers(column, k, at);
            k.store(
                remapped.field,
                if remapped.is_mean { mass / self.coordinate.thickness(k, surface_pressure) } else { mass },
            );
        }
    }
}

/// The integral from 0 to x of the parabola on [0, 1] with this mean and these end values.
#[inline(always)]
fn parabola_integral<R: Real>(mean: R, [top, bottom]: [R; 2], x: R) -> R {
    let cubic = (top - mean) + (bottom - mean);
    let square = (mean - top) - cubic;
    (top + x.times(square + x.times(cubic))) * x
}
