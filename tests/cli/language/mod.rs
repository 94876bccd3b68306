//! The kernel language, through kernels that are made for the purpose.

mod arithmetic;
mod checker;
mod gathers;
mod points;
mod reductions;
mod roster;

use isobar::backend::{Device, Execution, Hardware, Program, Shape};
use isobar::kernel::Precision;
use isobar::mesh::{Assignment, GlobalMesh, LocalMesh};
use isobar::parallel::{Communicator, Job};

use crate::simulated_gpu::can_simulate_a_gpu;
use crate::support::{Sandbox, assignments_of_rerun, skip};
use crate::trial::settings;

/// A mesh on some ranks and some hardware.
struct Layout {
    mesh: LocalMesh,
    execution: Execution,
    precision: Precision,
    ranks: Communicator,
}

impl Layout {
    fn new(assignments: &str, ranks: &Communicator) -> Self {
        let settings = settings(assignments);
        let global_mesh = GlobalMesh::load(&settings.mesh, settings.planet.radius, ranks).unwrap();
        let mesh = global_mesh.build(Assignment::Internal, ranks).unwrap();
        Self { mesh, execution: settings.execution, precision: settings.precision, ranks: ranks.clone() }
    }

    /// The device of the program that `declare` makes, and what that returns.
    fn device<T>(&self, levels: usize, tracers: usize, declare: impl Fn(&mut Program) -> T) -> (Device, T) {
        let &Self { ref mesh, ref execution, precision, ref ranks } = self;
        let hardware = Hardware::select(execution, precision, ranks).unwrap();
        let mut estimate = Program::new(
            Shape::estimate(mesh.elements.len(), 4, levels, tracers, hardware.lanes())
                .with_precision(precision),
        );
        declare(&mut estimate);
        let plan = hardware.plan(mesh, &estimate, execution, ranks);
        let mut program =
            Program::new(Shape::new(&plan, levels, tracers, hardware.lanes()).with_precision(precision));
        let handles = declare(&mut program);
        (Device::new(hardware, program, plan, mesh, execution, ranks).unwrap(), handles)
    }

    /// `[level][node]`, from the level and the node's global number.
    fn tabulate(&self, levels: usize, value: impl Fn(usize, u64) -> f64) -> Vec<f64> {
        let value = &value;
        (0..levels).flat_map(|k| self.mesh.nodes.iter().map(move |node| value(k, node.id))).collect()
    }
}

/// Runs a test at each SIMD width, on threads and on ranks, on the simulated GPU, and on a real one if there is one.
fn on_every_layout(mesh: &str, test: impl Fn(&Layout)) {
    if let Some(assignments) = assignments_of_rerun() {
        let job = Job::start().unwrap();
        test(&Layout::new(&assignments, job.world()));
        return println!("held");
    }
    let alone = &Communicator::solo();
    for layout in ["simd=1", "simd=2", "simd=4", "simd=8", "simd=portable", "nthreads=2 tile_size=3"] {
        test(&Layout::new(&format!("{mesh} {layout}"), alone));
    }
    for (simd, name) in [("simd=avx2", "AVX2"), ("simd=avx512", "AVX-512")] {
        let layout = Layout::new(&format!("{mesh} {simd}"), alone);
        match Hardware::select(&layout.execution, layout.precision, alone) {
            Ok(_) => test(&layout),
            Err(_) => skip(&format!("this CPU has no {name}")),
        }
    }
    let sandbox = Sandbox::new();
    sandbox.rerun(mesh).ranks(5).succeeds().prints("held");
    let on_gpu = [1, 3].map(|ranks| sandbox.rerun(&format!("{mesh} device=gpu")).ranks(ranks));
    for job in on_gpu.iter().filter(|_| can_simulate_a_gpu()) {
        job.clone().with_simulated_gpu().succeeds().prints("held");
    }
    if !isobar::backend::has_gpu() {
        return skip("this machine has no GPU");
    }
    for job in on_gpu {
        job.succeeds().prints("held");
    }
}
