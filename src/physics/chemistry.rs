//! The toy chlorine chemistry of Lauritzen et al. (2015): Cl₂ ⇌ 2 Cl, solved exactly over a cycle.

use super::process::{Physics, Process};
use crate::backend::{Launch, Program};
use crate::config::Values;
use crate::dynamics::Parameters;
use crate::kernel::maths::exp;
use crate::kernel::{Column, ColumnKernel, Point, Primitives, Real, Space, Surface};
use crate::mesh::Node;

pub const PROCESS: Process = Process { name: "chemistry", keys: &[], switch: None, declare };
inventory::submit!(&PROCESS as &Process);

/// The tracers Cl and Cl₂.
pub const CHLORINE: usize = 3;
pub const DICHLORINE: usize = 4;

/// A quarter of the rate at which sunlight splits Cl₂.
pub fn photolysis(node: &Node) -> f64 {
    node.cos_distance(300f64.to_radians(), 20f64.to_radians()).max(0.0) / 4.0
}

fn declare(program: &mut Program, physics: Physics, _: &Parameters, _: &Values) -> Launch {
    let kernel = Chemistry { physics, photolysis: program.fixed_surface("photolysis", photolysis) };
    // The imbalance is a difference between rates a hundred thousand times its size.
    program.column_in_double(PROCESS.name, Space::Nodes, program.shape().levels, kernel)
}

struct Chemistry {
    physics: Physics,
    photolysis: Surface,
}

impl ColumnKernel for Chemistry {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            let (air, rate, interval) =
                (self.physics.at(k), k.surface(self.photolysis), self.physics.interval);
            let chlorine = air.mixing_ratio(CHLORINE);
            let total = chlorine + air.mixing_ratio(DICHLORINE) * 2.0;

            let root = (rate * rate + rate * total * 2.0).sqrt();
            let decay = exp(root * interval * -4.0);
            let relaxed = (root * interval).gt(1e-16).select(-(decay - 1.0) / (root * interval), 4.0);
            let imbalance = (chlorine - root + rate) * (chlorine + root + rate);
            let tendency = -air.thickness() * relaxed * imbalance
                / (decay + 1.0 + relaxed * interval * (chlorine + rate));
            air.add_tracer_mass(CHLORINE, tendency);
            air.add_tracer_mass(DICHLORINE, tendency * -0.5);
        }
    }
}
