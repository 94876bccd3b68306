//! How the air crosses the surfaces of η, at the nodes.
//!
//! Floating layers move with the air, so a parcel keeps its place among them until they are remapped. Through fixed
//! ones it goes with the downward mass flux W.

use crate::backend::{Launch, Program, Scratch};
use crate::dynamics::{Coordinate, Dycore, Flow, Metrics, State, sum_downward, vertical_fluxes};
use crate::kernel::{
    Column, ColumnKernel, Element, Field, Level, Node, Point, Profile, Real, Space, Stage, Table,
};
use crate::numerics::constants::P0;

#[derive(Clone, Copy)]
pub struct Crossing {
    /// At the interface below each layer: W in Pa/s; or, `is_at_remaps`, how many Pa it has floated down.
    pub downward: Field,
    pub is_at_remaps: bool,
    /// On one level.
    pub surface_pressure: Field,
}

#[derive(Clone, Copy)]
enum Source {
    /// With A p₀ below each layer.
    Floating(Table),
    /// div(dp v).
    Continuity(Field),
    /// The test's ΔW.
    Prescribed(Field),
}

impl Crossing {
    /// With the launches that fill it after a dynamics step.
    pub fn declare(
        program: &mut Program,
        core: &Dycore,
        flow: Option<&Flow>,
        scratch: &mut Scratch,
    ) -> (Self, Vec<Launch>) {
        let (&Dycore { coordinate, metrics, ref parameters, .. }, state) = (core, core.fields.state);
        let (levels, mut launches) = (&parameters.levels, Vec::new());
        let source = match flow {
            // A test's wind stays on the coordinate's surfaces, whatever the layers do.
            Some(flow) if flow.imposition.is_some() => Source::Prescribed(flow.vertical_outflow),
            _ if parameters.clock.rsplit > 0 => Source::Floating(
                program.in_double(|program| program.table("A p0 below", |k| levels.a_interface[k + 1] * P0)),
            ),
            Some(flow) if !parameters.dynamics.prescribed_continuity => {
                Source::Prescribed(flow.vertical_outflow)
            }
            _ => {
                let outflow = scratch.field(program, "mass outflow");
                launches.push(program.stage("parcel_outflow", MassOutflow { state, metrics, outflow }));
                Source::Continuity(outflow)
            }
        };
        let crossing = Self {
            downward: scratch.field(program, "motion across levels"),
            is_at_remaps: matches!(source, Source::Floating(_)),
            surface_pressure: scratch.field_of(program, "ps under parcels", Space::Nodes, 1),
        };
        let kernel = Downward { source, dp: state.dp, coordinate, crossing };
        launches.push(program.column_in_double("parcel_crossing", Space::Nodes, levels.count(), kernel));
        (crossing, launches)
    }

    pub fn fields(&self) -> [Field; 2] {
        [self.downward, self.surface_pressure]
    }
}

struct MassOutflow {
    state: State,
    metrics: Metrics,
    outflow: Field,
}

impl Stage for MassOutflow {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        e.emit(0, e.div(e.load(self.state.dp) * e.flow(e.vector(self.state.wind))));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        node.store(self.outflow, node.assembled(0));
    }
}

struct Downward {
    source: Source,
    dp: Field,
    coordinate: Coordinate,
    crossing: Crossing,
}

impl ColumnKernel for Downward {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let ([term, above], Crossing { downward, surface_pressure, .. }) = (Profile::list(), self.crossing);
        for k in column.layers() {
            k.set(term, k.load(self.dp));
        }
        let ground = self.coordinate.sum_pressure(column, term, above);
        for k in column.once() {
            k.store(surface_pressure, ground);
        }
        if let Source::Continuity(outflow) | Source::Prescribed(outflow) = self.source {
            for k in column.layers() {
                k.set(term, k.load(outflow));
            }
        }
        match self.source {
            Source::Floating(_) => {}
            Source::Continuity(_) => vertical_fluxes(column, self.coordinate.b_below, [term]),
            Source::Prescribed(_) => _ = sum_downward(column, C::R::zero(), term, above),
        }
        for k in column.layers() {
            let value = match self.source {
                Source::Floating(a_below) => {
                    let of_coordinate = k.table(a_below) + k.table(self.coordinate.b_below).times(ground);
                    k.get(above) + k.get(term) - of_coordinate
                }
                Source::Continuity(_) => k.get(term),
                Source::Prescribed(_) => k.get(above) + k.get(term),
            };
            k.store(downward, value);
        }
    }
}
