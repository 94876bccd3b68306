//! Ways to watch a device at work, and to ill-treat it. None is in use in a plain run.

use std::time::Duration;

use super::device::{Instruments, Watcher};
use super::{Device, Launch};
use crate::kernel::{Field, Place, Space, Surface};
use crate::parallel::Disturbance;

/// A field or surface that holds results, or one tracer's member of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stored {
    pub name: &'static str,
    pub tracer: Option<usize>,
    /// The top levels that count; `None` for a surface.
    pub levels: Option<usize>,
    place: Place,
}

impl Device {
    fn instruments(&mut self) -> &mut Instruments {
        self.instruments.in_use = true;
        &mut self.instruments
    }

    pub fn watch(&mut self, watcher: Watcher) {
        self.instruments().watcher = Some(watcher);
    }

    /// From now on every stage finds NaN in its message buffers and slots.
    pub fn poison_buffers(&mut self) {
        self.instruments().poison = true;
    }

    /// From now on every launch of this kernel starts late.
    pub fn slow_down(&mut self, kernel: &'static str, delay: Duration) {
        self.instruments().slowed = Some((kernel, delay));
    }

    /// How this rank's messages are to be ill-treated. A fault is gone once it has struck.
    pub fn disturbance(&mut self) -> &mut Option<Disturbance> {
        &mut self.courier.disturbance
    }

    /// Starts a profile of the device's ranks, whose stages are the kernels. Collective.
    pub fn begin_profile(&mut self) {
        self.instruments().stamped = self.is_gpu().then(Vec::new);
        self.courier.ranks().begin_profile(&self.workload.program.kernel_names());
    }

    /// The launches that follow belong to the dynamics step after `steps_taken`.
    pub fn begin_step(&mut self, steps_taken: u64) {
        self.instruments.step = Some(steps_taken);
        self.show_watcher(None);
    }

    /// The launches that follow belong to no step.
    pub fn end_steps(&mut self) {
        self.instruments.step = None;
    }

    /// Does work that is no part of the step under way.
    pub fn aside(&mut self, work: impl FnOnce(&mut Self)) {
        let step = self.instruments.step.take();
        work(self);
        self.instruments.step = step;
    }

    /// A launch's place among the program's kernels, and its name.
    pub fn identify(&self, launch: Launch) -> (usize, &'static str) {
        (launch.0, self.workload.program.tasks[launch.0].name)
    }

    /// What a launch writes at nodes.
    pub fn results_of(&self, launch: Launch) -> Vec<Stored> {
        let usage = &self.workload.program.tasks[launch.0].usage;
        let written = usage.accesses.iter().filter(|access| access.writes);
        written.flat_map(|access| self.members(access.place, usage.levels)).collect()
    }

    /// A whole field, or each tracer's member of it.
    pub fn stored(&self, field: Field) -> Vec<Stored> {
        self.members(field.0, self.workload.program.shape.levels)
    }

    fn members(&self, place: Place, levels: usize) -> Vec<Stored> {
        let program = &self.workload.program;
        let array = program.array(place);
        if array.space != Space::Nodes || array.holds_integers {
            return Vec::new();
        }
        let levels = array.levels.map(|own| own.min(levels));
        let stored = |member| {
            let place = place.tracer(member);
            Stored {
                name: array.name,
                tracer: (array.members > 1).then_some(place.member as usize),
                levels,
                place,
            }
        };
        (0..program.members(place)).map(stored).collect()
    }

    /// Leaves `values` as `[level][node]`.
    pub fn read_stored(&mut self, stored: Stored, values: &mut Vec<f64>) {
        let shape = self.workload.program.shape;
        values.resize(stored.place.levels as usize * shape.nodes, 0.0);
        match stored.levels {
            Some(_) => self.read_field(Field(stored.place), values),
            None => self.read_surface(Surface(stored.place), values),
        }
        values.truncate(stored.levels.unwrap_or(1) * shape.nodes);
    }

    pub(super) fn run_instrumented(&mut self, launch: Launch) {
        let kernel = &self.workload.program.tasks[launch.0];
        let (name, exchanges) = (kernel.name, !self.workload.exchanges[launch.0].messages.is_empty());
        if self.instruments.poison && (kernel.is_stage() || exchanges) {
            self.backend.poison();
        }
        let delay = self.instruments.slowed.filter(|&(slowed, _)| slowed == name).map(|(_, delay)| delay);

        // The host's clock times a CPU, and any launch for which the host must wait anyway.
        let by_stamps = self.instruments.stamped.is_some() && !exchanges && delay.is_none();
        if !by_stamps {
            self.settle_profile();
            self.enter_stage(Some(name));
        } else if self.instruments.stamped.as_ref().is_some_and(Vec::is_empty) {
            self.backend.stamp();
        }
        if let Some(delay) = delay {
            std::thread::sleep(delay);
        }
        self.backend.run(launch, &mut self.courier);
        match &mut self.instruments.stamped {
            Some(stamped) => {
                stamped.push(launch);
                self.backend.stamp();
            }
            None => self.enter_stage(None),
        }
        self.show_watcher(Some(launch));
    }

    /// Waits for a profiled GPU, and charges what it has done since the last call. A launch that the
    /// host timed has no stamp before it, and is charged whatever time the others leave.
    pub(super) fn settle_profile(&mut self) {
        let Some(stamped) = self.instruments.stamped.as_mut().filter(|stamped| !stamped.is_empty()) else {
            return;
        };
        let (stamps, kernels) = (self.backend.take_stamps(), &self.workload.program.tasks);
        let launches = &stamped[stamped.len() + 1 - stamps.len()..];
        if let Some(mut profiler) = self.courier.ranks().profiler() {
            let times = launches.iter().zip(stamps.windows(2));
            profiler.ran(times.map(|(launch, stamps)| (kernels[launch.0].name, stamps[1] - stamps[0])));
        }
        stamped.clear();
    }

    fn enter_stage(&self, kernel: Option<&str>) {
        if let Some(mut profiler) = self.courier.ranks().profiler() {
            profiler.enter(kernel);
        }
    }

    pub(super) fn show_watcher(&mut self, launch: Option<Launch>) {
        let Some(step) = self.instruments.step else { return };
        if let Some(mut watcher) = self.instruments.watcher.take() {
            watcher(self, step, launch);
            self.instruments.watcher = Some(watcher);
        }
    }
}
