//! A case and its forcing, made outside the crate. They take effect by being linked in.

use isobar::backend::{Launch, Program};
use isobar::cases::{Case, InitialAir, InitialState, isothermal};
use isobar::config::{Key, Values};
use isobar::dynamics::{Hybrid, Parameters};
use isobar::fields::Variable;
use isobar::kernel::{Column, ColumnKernel, Given};
use isobar::mesh::Node;
use isobar::physics::{Physics, Process};

use crate::trial::{Trial, distance};

inventory::submit!(Case {
    physics: &[&WARMING],
    ..Case::new("still_air", |given| Box::new(StillAir(given.hybrid())))
});

struct StillAir(Hybrid);

impl InitialState for StillAir {
    fn levels(&self) -> &Hybrid {
        &self.0
    }

    fn air(&self, _: &Node, surface_pressure: f64) -> Vec<InitialAir> {
        isothermal(&self.0, surface_pressure, 250.0, [0.0; 2])
    }
}

const WARMING: Process = Process { name: "warming", keys: &[Key::u_perturb], switch: None, declare };
inventory::submit!(&WARMING as &Process);

fn declare(program: &mut Program, physics: Physics, _: &Parameters, values: &Values) -> Launch {
    program.column(WARMING.name, Warming { physics, rate: Given(values.real(Key::u_perturb)) })
}

/// ∂T/∂t = rate · t · pₛ.
struct Warming {
    physics: Physics,
    rate: Given,
}

impl ColumnKernel for Warming {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            let air = self.physics.at(k);
            air.heat(air.time() * air.surface_pressure() * self.rate);
        }
    }
}

#[test]
fn a_process_sees_the_model_time_and_the_surface() {
    let mut trial = Trial::new("test_case=still_air u_perturb=1e-12 nmax=6").run();
    // Cycles of 2400 s begin at 0, 2400 and 4800 s.
    let warmed = 250.0 + 1e-12 * 1e5 * 2400.0 * (2400.0 + 4800.0);
    assert!(distance(&trial.variable(Variable::T), &trial.tabulate(|_, _| warmed)) < 1e-9);
}
