//! The vertical remap (Lin, 2004), from floating or advected layers back to the coordinate's surfaces.
//!
//! Each source layer holds a parabola with the layer's mean. A target layer takes the source
//! layers that it mostly covers, and then gains or loses a sliver of a parabola at each end.

pub mod layers;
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
pub use profiles::Profiles;

/// One field to be remapped.
#[derive(Clone, Copy)]
struct Remapped {
    field: Field,
    /// The wind is; the other fields are masses.
    is_mean: bool,
    method: RemapMethod,
    alarm: u16,
}

struct VerticalRemap {
    fields: Fields,
    coordinate: Coordinate,
    /// On Eulerian levels, ΔW̄ and the time over which it has moved the tracers' layers.
    displacement: Option<(Field, f64)>,
    /// The thickness of layers that the tracers alone lie on, once the state has been remapped.
    tracer_layers: Option<Field>,
    /// Wind and Θ, on floating levels.
    dynamics: Vec<Remapped>,
    tracers: Option<Remapped>,
    /// The fields that are only checked for a blow-up.
    unmoved: Vec<Remapped>,
}

fn tracers(core: &Dycore) -> Remapped {
    Remapped {
        field: core.fields.tracer_mass,
        is_mean: false,
        method: core.parameters.remap.tracers,
        alarm: BlowUp::TRACER,
    }
}

/// That of the tracers in a split cycle, from layers of this thickness.
pub fn declare_for_tracers(program: &mut Program, core: &Dycore, layers: Field) -> Launch {
    let kernel = VerticalRemap {
        fields: core.fields,
        coordinate: core.coordinate,
        displacement: None,
        tracer_layers: Some(layers),
        dynamics: Vec::new(),
        tracers: Some(tracers(core)),
        unmoved: Vec::new(),
    };
    program.column("tracer_remap", kernel)
}

/// That of the state, with the tracers unless the cycle is split.
pub fn declare(program: &mut Program, core: &Dycore) -> Launch {
    let Dycore { fields, coordinate, ref parameters, .. } = *core;
    let (methods, state) = (parameters.remap, fields.state);
    let remapped = |field, is_mean, alarm| Remapped { field, is_mean, method: methods.dynamics, alarm };
    let dynamics = vec![
        remapped(state.wind.u, true, BlowUp::U),
        remapped(state.wind.v, true, BlowUp::V),
        remapped(state.theta_dp, false, BlowUp::THETA),
    ];
    // A prescribed wind stays on the coordinate's surfaces if the air follows it, or if the cycle is split.
    let stays = parameters.dynamics.prescribed_continuity
        || (parameters.dynamics.prescribed_wind && parameters.clock.split.is_some());
    let floats = parameters.clock.rsplit > 0 && !stays && parameters.levels.count() > 1;
    let (dynamics, unmoved) = if floats { (dynamics, Vec::new()) } else { (Vec::new(), dynamics) };
    let kernel = VerticalRemap {
        fields,
        coordinate,
        displacement: core
            .means
            .and_then(|means| Some((means.vertical_outflow?, parameters.clock.tracer_step()))),
        dynamics,
        tracer_layers: None,
        tracers: (parameters.tracers.count > 0 && parameters.clock.split.is_none()).then(|| tracers(core)),
        unmoved,
    };
    program.column("remap", kernel)
}

impl ColumnKernel for VerticalRemap {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let at = Profiles::list();
        let surface_pressure = match self.tracer_layers {
            Some(_) => column.surface(self.fields.surface_pressure),
            None => self.weigh(column, at),
        };
        if column.depth() == 1 {
            return self.check_tracers(column);
        }

        for k in column.layers() {
            let thickness = self.coordinate.thickness(k, surface_pressure);
            k.set(at.mass, thickness);
            match self.tracer_layers {
                Some(layers) => k.set(at.thickness, k.load(layers)),
                None => k.store(self.fields.state.dp, thickness),
            }
            if let Some((outflow, interval)) = self.displacement {
                k.set(at.thickness, thickness + k.load(outflow) * Given(interval));
            }
            k.alarm(BlowUp::THICKNESS, k.get(at.thickness).le(0.0));
            k.set(at.per_thickness, k.get(at.thickness).recip());
        }
        if self.dynamics.is_empty() && self.tracers.is_none() {
            return;
        }
        layers::prepare(
            column,
            at,
            self.dynamics.iter().chain(&self.tracers).map(|remapped| remapped.method),
        );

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
    /// Takes the state's layers as the source, and returns the surface pressure that they add up to.
    #[inline(always)]
    fn weigh<C: Column>(&self, column: C, at: Profiles) -> C::R {
        for k in column.layers() {
            let thickness = k.load(self.fields.state.dp);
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
        surface_pressure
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
            layers::set_source(k, at, value, remapped.is_mean);
        }
        layers::integrate(column, at, remapped.method);
        for k in column.layers() {
            let mass = layers::target_mass(column, k, at);
            k.store(
                remapped.field,
                if remapped.is_mean { mass / self.coordinate.thickness(k, surface_pressure) } else { mass },
            );
        }
    }
}
