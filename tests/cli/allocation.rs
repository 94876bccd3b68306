//! The time loop allocates nothing.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use isobar::mesh::Assignment;
use isobar::parallel::Job;
use isobar::simulation::{Console, Extras, Simulation, StopRequest, TimeLoop};

use crate::support::{Sandbox, assignments_of_rerun};
use crate::trial::settings;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: both methods hand their arguments to the system's allocator, and the others call these.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn allocations_of(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.load(Relaxed);
    work();
    ALLOCATIONS.load(Relaxed) - before
}

fn count(assignments: &str) {
    let job = Job::start().unwrap();
    let start = |nmax: u32| {
        let settings = settings(&format!(
            "ne=1 nlev=5 output_frequency=0 disable_diagnostics=.true. nmax={nmax} {assignments}"
        ));
        Simulation::new(settings, Assignment::Configured, job.world()).unwrap()
    };

    // The first cycle takes the baseline of the budgets.
    let mut simulation = start(0);
    let mut cycle = || simulation.advance(Extras { omega: true, budget: false });
    assert!(allocations_of(&mut cycle) > 0);
    assert_eq!(allocations_of(|| (0..10).for_each(|_| cycle())), 0);

    // The loop around the cycles, without the files at its end: their threads allocate whenever they have to wait.
    let [_, short, long] = [8, 104, 304].map(start).map(|mut simulation| {
        let (console, stop) = (&mut Console::writing_to(None), &StopRequest::default());
        let mut output = simulation.start_output(None, console).unwrap();
        let mut time_loop = TimeLoop::new(&mut simulation, &mut output, console, stop);
        time_loop.flush().unwrap();
        allocations_of(|| time_loop.advance_to_the_end().unwrap())
    });
    // An idle writer allocates twice as it first goes to sleep, which may fall in either count.
    assert!(long < short + 10, "{short} allocations, and {long} with 200 more steps");
    println!("counted");
}

/// The count takes in every thread, so the test starts itself again in a process of its own.
#[test]
fn the_time_loop_allocates_nothing() {
    if let Some(assignments) = assignments_of_rerun() {
        return count(&assignments);
    }
    for (ranks, assignments) in [
        (1, "nthreads=1"),
        (1, "nthreads=2 tile_size=2"),
        (1, "test_case=held_suarez0 rsplit=0 qsplit=2 limiter_option=8"),
        (1, "test_case=dcmip2012_test1_2 prescribed_wind=1 qsize=2 tstep=100"),
        (2, "nthreads=1"),
        (2, "transport_alg=12 dt_tracer_factor=2 dt_remap_factor=1"),
    ] {
        Sandbox::new().rerun(assignments).ranks(ranks).succeeds().prints("counted");
    }
}
