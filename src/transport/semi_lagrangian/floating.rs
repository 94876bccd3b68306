//! The layers that would have floated for a whole tracer step, and the last wind on them (Bradley et al., 2019).
//!
//! The vertical mass flux W differs between the elements at a node, so all of this is on the elements' points.

use super::snapshot::Snapshot;
use crate::backend::{Launch, Program, Scratch};
use crate::dynamics::remap::{Profiles, layers};
use crate::dynamics::settings::RemapMethod;
use crate::dynamics::{Dycore, Metrics, VectorField, Wind, vertical_fluxes};
use crate::kernel::{
    Column, ColumnKernel, Element, Field, Gather, Given, Integers, Level, Point, Primitives, Profile, Real,
    Stage, Table, Var,
};
use crate::numerics::constants::P0;

/// Returns the launches, and the wind and thickness that they leave. `node` is each point's.
pub fn declare(
    program: &mut Program,
    core: &Dycore,
    scratch: &mut Scratch,
    node: Integers,
    states: [Snapshot; 2],
) -> ([Launch; 2], Snapshot) {
    let (parameters, shape) = (&core.parameters, *program.shape());
    let [first, last, east, north, u, v, dp] = [
        "first outflow",
        "last outflow",
        "eastward slope of outflow",
        "northward slope of outflow",
        "floated u",
        "floated v",
        "floated dp3d",
    ]
    .map(|name| scratch.field_of(program, name, shape.points(), shape.levels));
    let outflows = Outflows {
        states,
        outflows: [first, last],
        slope: VectorField { u: east, v: north },
        metrics: core.metrics,
    };
    let thinnest =
        (0..shape.levels).map(|k| parameters.levels.thickness(k, P0)).fold(f64::INFINITY, f64::min);
    let floated = Snapshot { wind: VectorField { u, v }, dp };
    let kernel = Floating {
        outflows,
        node,
        floated,
        b_below: core.coordinate.b_below,
        interval: Given(parameters.clock.tracer_step()),
        floor: Given(10.0 * shape.precision.epsilon() * thinnest),
        method: parameters.remap.tracers,
    };
    (
        [
            program.stage("outflows", outflows),
            program.column_over("floating_layers", shape.points(), shape.levels, kernel),
        ],
        floated,
    )
}

/// δ = div(dp v) at both ends of the tracer step, and the gradient of the later.
#[derive(Clone, Copy)]
struct Outflows {
    states: [Snapshot; 2],
    outflows: [Field; 2],
    slope: VectorField,
    metrics: Metrics,
}

impl Stage for Outflows {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        for (time, state) in self.states.iter().enumerate() {
            let outflow = e.hold(e.per_jacobian() * e.div(e.load(state.dp) * e.flow(e.vector(state.wind))));
            e.put(self.outflows[time], outflow);
            if time == 1 {
                self.slope.put(*e, e.per_jacobian() * e.east_north(e.grad(outflow)));
            }
        }
    }
}

struct Floating {
    outflows: Outflows,
    node: Integers,
    floated: Snapshot,
    b_below: Table,
    interval: Given,
    /// The least thickness.
    floor: Given,
    method: RemapMethod,
}

impl ColumnKernel for Floating {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let (at, last) = (Profiles::list(), self.outflows.states[1]);
        // The remap's profiles are free until it is prepared.
        let (flux, target) = (at.spare, at.mass);
        self.mean_flux(
            column,
            [at.mean, at.edge, at.anchor, at.ghost_reach],
            [at.ppm[0], at.ppm[1], at.ppm[2]],
            flux,
        );
        for k in column.layers() {
            let thickness = k.gather_here(last.dp, k.integer(self.node));
            k.set(at.thickness, thickness);
            k.set(at.per_thickness, thickness.recip());
            k.set(target, thickness + (k.get(flux) - k.near(flux, -1)).times(self.interval));
            k.flag(k.get(target).lt(self.floor));
        }
        for () in column.while_flagged() {
            self.raise_thin_layers(column, target);
        }
        for k in column.layers() {
            k.store(self.floated.dp, k.get(target));
        }
        layers::prepare(column, at, std::iter::once(self.method));
        for (from, to) in [(last.wind.u, self.floated.wind.u), (last.wind.v, self.floated.wind.v)] {
            for k in column.layers() {
                layers::set_source(k, at, k.gather_here(from, k.integer(self.node)), true);
            }
            layers::integrate(column, at, self.method);
            for k in column.layers() {
                k.store(to, layers::target_mass(column, k, at) / k.load(self.floated.dp));
            }
        }
    }
}

impl Floating {
    /// W* = ½(W⁰ + W¹ + Δq (W⁰ ∂W¹/∂p − v⁰·∇W¹)), through the interface below each layer.
    #[inline(always)]
    fn mean_flux<C: Column>(&self, column: C, fluxes: [Profile; 4], [dp, u, v]: [Profile; 3], mean: Profile) {
        let Outflows { states: [first, _], outflows, slope, .. } = self.outflows;
        let (bottom, zero) = (column.depth() - 1, C::R::zero());
        for k in column.layers() {
            for (profile, field) in fluxes.into_iter().zip([outflows[0], outflows[1], slope.u, slope.v]) {
                k.set(profile, k.load(field));
            }
            for (profile, field) in [(dp, first.dp), (u, first.wind.u), (v, first.wind.v)] {
                k.set(profile, k.gather_here(field, k.integer(self.node)));
            }
        }
        vertical_fluxes(column, self.b_below, fluxes);
        let [earlier, later, east, north] = fluxes;
        for k in column.levels(0..bottom) {
            let (above, below) = (k.get(dp), k.near(dp, 1));
            let (rise_above, rise_below) =
                (k.get(later) - k.near(later, -1), k.near(later, 1) - k.get(later));
            let along_pressure =
                (below * below * rise_above + above * above * rise_below) / (above * below * (above + below));
            let wind = Wind { u: k.get(u) + k.near(u, 1), v: k.get(v) + k.near(v, 1) } * 0.5;
            let change = k.get(earlier) * along_pressure - wind.dot(Wind { u: k.get(east), v: k.get(north) });
            k.set(mean, (k.get(earlier) + k.get(later) + change.times(self.interval)) * 0.5);
        }
        for k in column.once() {
            k.set_fixed(mean, -1, zero);
            k.set_fixed(mean, bottom, zero);
        }
    }

    /// The others pay for it, in proportion to what they have above the floor.
    #[inline(always)]
    fn raise_thin_layers<C: Column>(&self, column: C, thickness: Profile) {
        let (mut deficit, mut surplus) = (Var::new(C::R::zero()), Var::new(C::R::zero()));
        for k in column.downward(0..column.depth()) {
            let excess = k.get(thickness) - self.floor;
            deficit.increase((-excess).max(0.0));
            surplus.increase(excess.max(0.0));
        }
        for k in column.layers() {
            let paid = (k.get(thickness) - self.floor).max(0.0) * (deficit.get() / surplus.get());
            k.set(thickness, (k.get(thickness) - paid).max(self.floor));
        }
    }
}
