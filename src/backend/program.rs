//! All the arrays and launches of a run, declared and checked before anything is allocated or compiled.

use std::ops::{Deref, DerefMut};

use super::cpu::{ColumnBody, InDouble, PointBody, StageBody};
use super::memory::Memory;
use super::shape::Shape;
use super::sorting::Sorting;
use crate::error::{Error, Result};
use crate::kernel::{
    Address, Code, ColumnKernel, Fault, Field, GroupSums, Place, PointKernel, Precision, Reduction, Space,
    Stage, Tenants, TotalsSize, Usage, check, record,
};

/// What a launch does. A kernel comes as its code, and as compiled for the CPU.
pub(super) enum Work {
    Stage(Code, Box<dyn StageBody>),
    Column(Code, Box<dyn ColumnBody>),
    Point(Code, Box<dyn PointBody>),
    /// Sends the fields of its usage.
    Exchange(Passage),
    Reduction(Reduction),
    Sums(GroupSums),
    Sorting(Sorting),
}

/// Where an exchange takes its fields.
#[derive(Clone, Copy)]
pub enum Passage {
    /// From the ranks that own the nodes to those that have them in their first so many rings.
    ToRings(usize),
    /// Within one tier of the tree: from a branch's rank to its parent's, and back.
    UpFrom(usize),
    DownTo(usize),
}

/// A launch, with its arguments bound.
pub(super) struct Task {
    /// Launches of one name do the same job, and share a team size and a line in timing tables.
    pub name: &'static str,
    pub work: Work,
    pub usage: Usage,
    pub is_skipped_if_current: bool,
}

impl Task {
    pub fn code(&self) -> Option<&Code> {
        match &self.work {
            Work::Stage(code, _) | Work::Column(code, _) | Work::Point(code, _) => Some(code),
            Work::Exchange(_) | Work::Reduction(_) | Work::Sums(_) | Work::Sorting(_) => None,
        }
    }

    pub fn is_stage(&self) -> bool {
        matches!(self.work, Work::Stage(..))
    }
}

/// Names a task of a program, to be run by its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch(pub(super) usize);

/// It declares arrays as the [`Memory`] that it holds.
pub struct Program {
    memory: Memory,
    pub(super) tasks: Vec<Task>,
    pub(super) totals: TotalsSize,
    pub(super) group_sums: usize,
    /// The first that the checker has found, with the launch's name.
    fault: Option<(&'static str, Fault)>,
}

impl Deref for Program {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        &self.memory
    }
}

impl DerefMut for Program {
    fn deref_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }
}

impl Program {
    pub fn new(shape: Shape) -> Self {
        Self {
            memory: Memory::new(shape),
            tasks: vec![],
            totals: TotalsSize::default(),
            group_sums: 0,
            fault: None,
        }
    }

    /// The arrays that `declare` makes hold doubles in any run. Only reductions and kernels in double can take them.
    pub fn in_double<T>(&mut self, declare: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.memory.precision, Precision::Double);
        let arrays = declare(self);
        self.memory.precision = usual;
        arrays
    }

    pub fn stage(&mut self, name: &'static str, stage: impl Stage) -> Launch {
        let code = record::stage(&stage, self.shape.precision, self.shape.levels);
        self.add_kernel(name, Work::Stage(code, Box::new(stage)))
    }

    /// A kernel on the columns of the nodes.
    pub fn column(&mut self, name: &'static str, kernel: impl ColumnKernel) -> Launch {
        self.column_over(name, Space::Nodes, self.shape.levels, kernel)
    }

    /// A kernel on the columns of the nodes, or of a list.
    pub fn column_over(
        &mut self,
        name: &'static str,
        space: Space,
        depth: usize,
        kernel: impl ColumnKernel,
    ) -> Launch {
        let code = record::column(&kernel, space, self.shape.precision, depth);
        self.add_kernel(name, Work::Column(code, Box::new(kernel)))
    }

    /// The same, computed in double precision in any run, on arrays of either precision.
    pub fn column_in_double(
        &mut self,
        name: &'static str,
        space: Space,
        depth: usize,
        kernel: impl ColumnKernel,
    ) -> Launch {
        let code = record::column(&kernel, space, Precision::Double, depth);
        self.add_kernel(name, Work::Column(code, Box::new(InDouble(kernel))))
    }

    /// A kernel on each level of the nodes, of the cells or of a list.
    pub fn points(&mut self, name: &'static str, space: Space, kernel: impl PointKernel) -> Launch {
        self.points_over(name, space, self.shape.levels, kernel)
    }

    pub fn points_over(
        &mut self,
        name: &'static str,
        space: Space,
        depth: usize,
        kernel: impl PointKernel,
    ) -> Launch {
        let code = record::point(&kernel, space, self.shape.precision, depth);
        self.add_kernel(name, Work::Point(code, Box::new(kernel)))
    }

    /// The same, computed in double precision in any run, on arrays of either precision.
    pub fn points_in_double(
        &mut self,
        name: &'static str,
        space: Space,
        depth: usize,
        kernel: impl PointKernel,
    ) -> Launch {
        let code = record::point(&kernel, space, Precision::Double, depth);
        self.add_kernel(name, Work::Point(code, Box::new(InDouble(kernel))))
    }

    /// Brings other ranks' rows of some fields up to date, in one round of messages.
    pub fn exchange(&mut self, name: &'static str, fields: &[Field], passage: Passage) -> Launch {
        let mut usage = Usage::new(self.shape.levels);
        fields.iter().for_each(|field| usage.add(field.0, false));
        let space = match passage {
            Passage::ToRings(_) => Space::Nodes,
            Passage::UpFrom(tier) | Passage::DownTo(tier) => self.shape.tiers()[tier],
        };
        self.require_space(name, &usage, space, true);
        let wider = fields.iter().find(|field| field.0.precision != self.shape.precision);
        self.note(name, wider.map_or(Ok(()), |field| Err(Fault::OtherPrecision(self.array(field.0).name))));
        self.add(Task { name, work: Work::Exchange(passage), usage, is_skipped_if_current: false })
    }

    /// Sums a field's first `rows` in groups of so many levels. [`Device::group_sums`](super::Device::group_sums) has the results.
    pub fn group_sums(
        &mut self,
        name: &'static str,
        field: Field,
        rows: usize,
        levels: usize,
    ) -> (Launch, GroupSums) {
        let sums = GroupSums { field, rows, levels, members: self.members(field.0), first: self.group_sums };
        self.group_sums += sums.count();
        let (array, mut usage) = (self.array(field.0), Usage::new(field.levels()));
        let fault = Fault::OutOfRange(format!("'{}'", array.name));
        self.note(name, if rows <= self.shape.own_rows(array.space) { Ok(()) } else { Err(fault) });
        usage.add(field.0, false);
        (self.add(Task { name, work: Work::Sums(sums), usage, is_skipped_if_current: false }), sums)
    }

    /// Those of an array that a place stands for.
    pub(super) fn members(&self, place: Place) -> usize {
        if place.is_per_tracer() { self.array(place).members } else { 1 }
    }

    /// One pass for all the terms that `terms` adds. Returns its handles to their results too.
    pub fn reduction<T>(
        &mut self,
        name: &'static str,
        terms: impl FnOnce(&mut Reduction) -> T,
    ) -> (Launch, T) {
        let (mut reduction, mut usage) = (Reduction::after(self.totals), Usage::new(self.shape.levels));
        let results = terms(&mut reduction);
        self.totals = reduction.end;
        reduction.terms.iter().flat_map(|term| term.inputs()).for_each(|place| usage.add(place, false));
        self.require_space(name, &usage, Space::Nodes, false);
        (
            self.add(Task { name, work: Work::Reduction(reduction), usage, is_skipped_if_current: false }),
            results,
        )
    }

    /// Has the device leave a launch out whenever it [is current](super::Device::is_current).
    pub fn skipped_if_current(&mut self, launch: Launch) -> Launch {
        self.tasks[launch.0].is_skipped_if_current = true;
        launch
    }

    /// What the checker makes of code on this program's arrays.
    pub fn check(&self, code: &Code) -> Result<(), Fault> {
        check(code, &self.arrays)
    }

    /// Has the checker follow these launches, which start with nothing in scratch.
    pub fn check_order(&mut self, launches: impl IntoIterator<Item = Launch>) {
        let mut tenants = Tenants::new(&self.arrays);
        for launch in launches {
            let Task { name, usage, .. } = &self.tasks[launch.0];
            let (name, outcome) = (*name, tenants.launch(usage, &self.arrays));
            self.note(name, outcome);
        }
    }

    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref().map(|(_, fault)| fault)
    }

    /// Fails if the checker has refused anything.
    pub fn verdict(&self) -> Result<()> {
        self.fault.as_ref().map_or(Ok(()), |(name, fault)| Err(refusal(name, fault)))
    }

    /// Whether a launch reads a field or a table.
    pub fn reads(&self, launch: Launch, array: impl Into<Place>) -> bool {
        self.tasks[launch.0].usage.reads(array.into())
    }

    pub fn is_read(&self, array: impl Into<Place> + Copy) -> bool {
        self.tasks.iter().any(|task| task.usage.reads(array.into()))
    }

    pub fn writes(&self, launch: Launch, array: impl Into<Place>) -> bool {
        let place = array.into();
        self.tasks[launch.0].usage.accesses.iter().any(|access| access.writes && access.place.overlaps(place))
    }

    /// The launches' names, each once, in the order of declaration.
    pub fn kernel_names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for task in &self.tasks {
            if !names.contains(&task.name) {
                names.push(task.name);
            }
        }
        names
    }

    /// The values that its kernels' recorded code defines.
    pub fn recorded_values(&self) -> usize {
        self.tasks.iter().filter_map(Task::code).map(|code| code.types.len()).sum()
    }

    /// The arena's size in bytes.
    pub fn bytes(&self) -> usize {
        let parts = self.tasks.iter().map(|task| task.usage.parts * task.usage.members);
        (self.parts_offset() + parts.max().unwrap_or(0) * self.shape.length(Space::Slots))
            * self.shape.precision.bytes()
    }

    fn add_kernel(&mut self, name: &'static str, work: Work) -> Launch {
        let mut task = Task { name, work, usage: Usage::default(), is_skipped_if_current: false };
        let code = task.code().expect("a kernel has code");
        self.note(name, self.check(code));
        for site in code.sites() {
            if let Some((Address::OfPoint(place, _), _)) = site.instruction.access()
                && self.array(place).space != self.shape.points()
            {
                self.note(name, Err(Fault::OtherSpace(self.array(place).name)));
            }
        }
        task.usage = Usage::of(code, self.shape.tracers);
        self.add(task)
    }

    /// Refuses an array that has other rows, or a member that it does not have.
    pub(super) fn require_space(
        &mut self,
        name: &'static str,
        usage: &Usage,
        space: Space,
        takes_all_tracers: bool,
    ) {
        for place in usage.accesses.iter().map(|access| access.place) {
            let array = self.array(place);
            let outcome = match place.is_per_tracer() {
                _ if array.space != space => Err(Fault::OtherSpace(array.name)),
                true if !takes_all_tracers => Err(Fault::WrongTracer(array.name)),
                false if place.member as usize >= array.members => {
                    Err(Fault::OutOfRange(format!("'{}'", array.name)))
                }
                _ => Ok(()),
            };
            self.note(name, outcome);
        }
    }

    fn note(&mut self, name: &'static str, outcome: Result<(), Fault>) {
        self.fault = self.fault.take().or(outcome.err().map(|fault| (name, fault)));
    }

    pub(super) fn add(&mut self, task: Task) -> Launch {
        self.tasks.push(task);
        Launch(self.tasks.len() - 1)
    }
}

pub(super) fn refusal(name: &str, fault: &Fault) -> Error {
    Error::run(format!("kernel '{name}' is refused: {fault}; this is a fault in Isobar, not in the config"))
}
