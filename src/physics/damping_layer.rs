//! Rayleigh damping of the wind towards a zonal one, which absorbs waves under the model's top.

use super::process::Physics;
use crate::backend::{Launch, Program};
use crate::dynamics::Wind;
use crate::kernel::{Column, ColumnKernel, Field, Point, Table};
use crate::mesh::Node;

/// `rate` is in 1/s at each level, and `wind` gives a column's eastward one.
pub fn declare(
    program: &mut Program,
    physics: Physics,
    rate: impl Fn(usize) -> f64,
    wind: impl Fn(&Node) -> Vec<f64> + Send + Sync + 'static,
) -> Launch {
    let kernel = Damping {
        physics,
        rate: program.table("damping rate", rate),
        wind: program.fixed_field("undisturbed wind", wind),
    };
    program.column("damping_layer", kernel)
}

struct Damping {
    physics: Physics,
    rate: Table,
    wind: Field,
}

impl ColumnKernel for Damping {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            let air = self.physics.at(k);
            let Wind { u, v } = air.wind();
            air.accelerate(Wind { u: k.load(self.wind) - u, v: -v } * k.table(self.rate));
        }
    }
}
