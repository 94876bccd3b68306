//! The kernels that impose such a flow. It is level, so it crosses the model's surfaces: W = −v·∇p.

use super::flows::{Motion, Place, TerrainFlow, place_of};
use crate::backend::{Program, Scratch};
use crate::cases::dcmip2012::TEMPERATURE;
use crate::cases::initial_state::PrescribedFlow;
use crate::dynamics::thermodynamics::exner;
use crate::dynamics::{Coordinate, Dycore, Fields, Gradient, Imposition, TimedTable, VectorField};
use crate::kernel::{Column, ColumnKernel, Field, Gather, Level, Point, Profile, Surface, Table};
use crate::numerics::constants::{GRAVITY, P0};

impl PrescribedFlow for TerrainFlow {
    fn declare(
        &self,
        program: &mut Program,
        core: &Dycore,
        vertical_outflow: Field,
    ) -> (Imposition, Vec<TimedTable>) {
        let (levels, scratch) = (&core.parameters.levels, &mut Scratch::default());
        let [u, v] = ["∂ps/∂x", "∂ps/∂y"].map(|name| scratch.field(program, name));
        let shared = Shared {
            flow: *self,
            fields: core.fields,
            place: [0, 1, 2].map(|part| program.fixed_surface("place", move |node| place_of(node)[part])),
            time: program.table("prescribed time", |_| 0.0),
            surface_pressure: program.surface("prescribed surface pressure"),
            slope: VectorField { u, v },
        };
        let slopes = [
            program.column("prescribed_ground", Ground(shared)),
            program.stage("gradient", Gradient { metrics: core.metrics, field: shared.slope }),
        ];
        let a_below = program.table("A p0 below", |k| levels.a_interface[k + 1] * P0);
        let mut with = |share, is_at_end| {
            let (coordinate, bounds) = (core.coordinate, self.bounds());
            let kernel = Winds { shared, coordinate, a_below, bounds, vertical_outflow, share, is_at_end };
            [&slopes[..], &[program.column("prescribed_flow", kernel)]].concat()
        };
        // The flows that change in time take the mean of W at both ends of the step.
        let (at_start, at_end) = if self.motion == Motion::Solid {
            (Vec::new(), with(1.0, true))
        } else {
            (with(0.5, false), with(0.5, true))
        };
        let time =
            TimedTable { table: shared.time, profile: vec![1.0; levels.count()], of_time: |seconds| seconds };
        (Imposition { at_start, at_end, surface_pressure: shared.surface_pressure }, vec![time])
    }

    fn moves_the_ground(&self) -> bool {
        self.ground_moves
    }
}

#[derive(Clone, Copy)]
struct Shared {
    flow: TerrainFlow,
    fields: Fields,
    place: Place<Surface>,
    time: Table,
    surface_pressure: Surface,
    /// ∇pₛ, at every level.
    slope: VectorField,
}

impl Shared {
    #[inline(always)]
    fn place<L: Level>(&self, k: L) -> Place<L::R> {
        [k.surface(self.place[0]), k.surface(self.place[1]), k.surface(self.place[2])]
    }
}

struct Ground(Shared);

impl ColumnKernel for Ground {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let (Shared { flow, fields, time, surface_pressure, slope, .. }, [kept]) = (self.0, Profile::list());
        for k in column.once() {
            let height = flow.ground(self.0.place(k), k.table(time));
            k.set(kept, flow.surface_pressure(height));
            k.store_surface(surface_pressure, k.get(kept));
            if flow.ground_moves {
                k.store_surface(fields.surface_geopotential, height * GRAVITY);
            }
        }
        for k in column.layers() {
            k.store(slope.u, k.fixed(kept, 0));
        }
    }
}

struct Winds {
    shared: Shared,
    coordinate: Coordinate,
    a_below: Table,
    bounds: [f64; 2],
    vertical_outflow: Field,
    /// That of this time in the step's outflow. The step's end adds to its start's, and sets the state.
    share: f64,
    is_at_end: bool,
}

impl ColumnKernel for Winds {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let (Shared { flow, fields, time, surface_pressure, slope, .. }, [below]) =
            (self.shared, Profile::list());
        for k in column.layers() {
            let b = k.table(self.coordinate.b_below);
            let pressure = k.table(self.a_below) + b * k.surface(surface_pressure);
            let downward =
                -flow.wind(self.shared.place(k), pressure, k.table(time), self.bounds).dot(slope.load(k)) * b;
            k.set(below, k.index().lt(column.depth() as i32 - 1).select(downward, 0.0));
        }
        for k in column.layers() {
            let outflow = (k.get(below) - k.index().gt(0).select(k.near(below, -1), 0.0)) * self.share;
            let adds = self.is_at_end && self.share < 1.0;
            k.store(
                self.vertical_outflow,
                if adds { k.load(self.vertical_outflow) + outflow } else { outflow },
            );
            if self.is_at_end {
                let pressure = self.coordinate.pressure(k, k.surface(surface_pressure));
                let thickness = self.coordinate.thickness(k, k.surface(surface_pressure));
                fields
                    .state
                    .wind
                    .store(k, flow.wind(self.shared.place(k), pressure, k.table(time), self.bounds));
                k.store(fields.state.theta_dp, thickness * TEMPERATURE / exner(pressure));
            }
        }
    }
}
