//! The wind and the vertical motion at any time of a tracer step, for substepped trajectories.

use super::eta::{Eta, Slope};
use super::mean_wind::VerticalMotion;
use super::snapshot::Snapshot;
use crate::backend::{Launch, Program, Scratch};
use crate::dynamics::{Coordinate, Dycore, Metrics, VectorField, vertical_fluxes};
use crate::kernel::{
    Column, ColumnKernel, Element, Gather, Given, Integers, Level, Point, Primitives, Profile, Stage,
    Surface, Table,
};
use crate::numerics::constants::P0;

/// The fields of one time.
#[derive(Clone, Copy)]
pub struct Motion {
    pub wind: VectorField,
    /// `None` where the layers float.
    pub vertical: Option<Vertical>,
}

#[derive(Clone, Copy)]
pub struct Vertical {
    pub motion: VerticalMotion,
    flux: VectorField,
    surface_pressure: Surface,
    eta: Eta,
}

impl Motion {
    pub fn declare(program: &mut Program, scratch: &mut Scratch, eta: Option<Eta>) -> Self {
        let shape = *program.shape();
        let mut vector = |program: &mut Program, name| VectorField {
            u: scratch.field(program, name),
            v: scratch.field(program, name),
        };
        let wind = vector(program, "wind of a substep");
        let of_nodes = eta.map(|eta| {
            (
                eta,
                ["shear", "wind on an interface", "mass flux of a substep"].map(|name| vector(program, name)),
            )
        });
        let vertical = of_nodes.map(|(eta, [shear, interface_wind, flux])| {
            let [rate, layer_rate, rate_slope] = ["η̇", "η̇ in a layer", "∂η̇/∂η"]
                .map(|name| scratch.field_of(program, name, shape.points(), shape.levels));
            let motion = VerticalMotion { shear, interface_wind, rate, layer_rate, rate_slope };
            Vertical { motion, flux, surface_pressure: program.surface("ps of a substep"), eta }
        });
        Self { wind, vertical }
    }

    /// The launches that fill it for a `time` from 0 to 1, over which the snapshots are evenly spaced.
    pub fn at(
        self,
        program: &mut Program,
        core: &Dycore,
        node: Integers,
        snapshots: &[Snapshot],
        time: f64,
    ) -> Vec<Launch> {
        let place = time * (snapshots.len() - 1) as f64;
        let before = (place as usize).min(snapshots.len() - 2);
        let blend = Blend {
            from: [snapshots[before], snapshots[before + 1]],
            weights: [1.0 - (place - before as f64), place - before as f64].map(Given),
            is_flux_linear: snapshots.len() == 2,
            coordinate: core.coordinate,
            to: self,
        };
        let mut launches = vec![program.column("substep_wind", blend)];
        if let Some(vertical) = self.vertical {
            let shape = *program.shape();
            launches.push(program.stage("outflows", Outflow { vertical, metrics: core.metrics }));
            let kernel = Rate { vertical, node, b_below: core.coordinate.b_below };
            launches.push(program.column_over("vertical_motion", shape.points(), shape.levels, kernel));
        }
        launches
    }
}

#[inline(always)]
fn slope<L: Level>(k: L, [above, below]: Slope, profile: Profile) -> L::R {
    k.table(above) * (k.get(profile) - k.near(profile, -1))
        + k.table(below) * (k.near(profile, 1) - k.get(profile))
}

struct Blend {
    from: [Snapshot; 2],
    weights: [Given; 2],
    /// Whether dp v is linear in time, or the product of two that are.
    is_flux_linear: bool,
    coordinate: Coordinate,
    to: Motion,
}

impl ColumnKernel for Blend {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let ([dp, above, u, v], [first, second], [early, late]) = (Profile::list(), self.from, self.weights);
        for k in column.layers() {
            let (winds, layers) = (
                [first.wind.load(k), second.wind.load(k)],
                [k.load(first.dp) * early, k.load(second.dp) * late],
            );
            let wind = winds[0] * early + winds[1] * late;
            self.to.wind.store(k, wind);
            if let Some(vertical) = &self.to.vertical {
                let thickness = layers[0] + layers[1];
                vertical.flux.store(
                    k,
                    if self.is_flux_linear {
                        winds[0] * layers[0] + winds[1] * layers[1]
                    } else {
                        wind * thickness
                    },
                );
                k.set(dp, thickness);
                k.set(u, wind.u);
                k.set(v, wind.v);
            }
        }
        let Some(Vertical { motion, surface_pressure, eta, .. }) = self.to.vertical else { return };
        let sum = self.coordinate.sum_pressure(column, dp, above);
        for k in column.once() {
            k.store_surface(surface_pressure, sum);
            for (profile, level) in [(u, -1), (v, -1), (u, column.depth()), (v, column.depth())] {
                k.set_fixed(profile, level, C::R::lit(0.0));
            }
        }
        for k in column.layers() {
            for (profile, shear, on_interface) in
                [(u, motion.shear.u, motion.interface_wind.u), (v, motion.shear.v, motion.interface_wind.v)]
            {
                k.store(shear, slope(k, eta.in_layers, profile));
                k.store(
                    on_interface,
                    k.get(profile) + k.table(eta.onward) * (k.near(profile, 1) - k.get(profile)),
                );
            }
        }
    }
}

/// Leaves div(dp v) where η̇ will be.
struct Outflow {
    vertical: Vertical,
    metrics: Metrics,
}

impl Stage for Outflow {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        e.put(self.vertical.motion.rate, e.per_jacobian() * e.div(e.flow(e.vector(self.vertical.flux))));
    }
}

/// η̇ = W/(∂p/∂η).
struct Rate {
    vertical: Vertical,
    node: Integers,
    b_below: Table,
}

impl ColumnKernel for Rate {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let ([rate], Vertical { motion, surface_pressure, eta, .. }) = (Profile::list(), self.vertical);
        for k in column.layers() {
            k.set(rate, k.load(motion.rate));
        }
        vertical_fluxes(column, self.b_below, [rate]);
        for k in column.layers() {
            let excess = k.gather_surface(surface_pressure, k.integer(self.node)) - P0;
            k.set(rate, k.get(rate) / (excess * k.table(eta.b_slope) + P0));
        }
        for k in column.once() {
            k.set_fixed(rate, column.depth(), C::R::lit(0.0));
        }
        for k in column.layers() {
            k.store(motion.rate, k.get(rate));
            k.store(motion.layer_rate, (k.near(rate, -1) + k.get(rate)) * 0.5);
            k.store(motion.rate_slope, slope(k, eta.on_interfaces, rate));
        }
    }
}
