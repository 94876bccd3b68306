//! A program, allocated and compiled on one rank's processor.

use std::rc::Rc;
use std::time::Duration;

use super::cpu::CpuBackend;
use super::cuda::GpuBackend;
use super::currency::Currency;
use super::hardware::Processor;
use super::ids::{Account, NO_ALARM};
use super::interface::Backend;
use super::program::refusal;
use super::settings::Execution;
use super::staging::Staging;
use super::traffic::Traffic;
use super::workload::Workload;
use super::{Hardware, Launch, Program, Team};
use crate::error::{Error, Result};
use crate::halo::Plan;
use crate::kernel::{Tenants, Totals, split_tagged_place};
use crate::mesh::LocalMesh;
use crate::numerics::WindowSum;
use crate::parallel::{Communicator, Courier};

/// A blow-up that a kernel reported: of all since the last check, the first by code, node and level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Alarm {
    pub code: u16,
    pub node_id: u64,
    pub level: usize,
}

/// One timed launch.
#[derive(Clone, Copy, Debug)]
pub struct KernelTime {
    pub name: &'static str,
    pub seconds: f64,
    pub bytes: Traffic,
    /// Messages and bytes sent to other ranks.
    pub messages: usize,
    pub bytes_sent: usize,
}

/// Called with the dynamics steps taken so far: as each step begins, and after each of its launches.
pub type Watcher = Box<dyn FnMut(&mut Device, u64, Option<Launch>)>;

#[derive(Default)]
pub(super) struct Instruments {
    pub in_use: bool,
    /// `None` outside the model's steps, as in diagnostics and output.
    pub step: Option<u64>,
    pub watcher: Option<Watcher>,
    pub poison: bool,
    pub slowed: Option<(&'static str, Duration)>,
    /// While a GPU is profiled: the launches since its first pending stamp, each with a stamp after it.
    pub stamped: Option<Vec<Launch>>,
}

/// Host arrays are `[level][row]` or `[row]`, in the order of the mesh's nodes or of a list.
pub struct Device {
    pub(super) backend: Box<dyn Backend>,
    pub(super) workload: Rc<Workload>,
    pub(super) courier: Courier,
    pub(super) instruments: Instruments,
    /// `None` on a GPU.
    threads: Option<usize>,
    pub(super) tenants: Tenants,
    pub(super) currency: Currency,
    /// Receipts asked for, and collected.
    pub(super) receipts: [u64; 2],
    pub(super) account: Account,
    /// What the checker has refused while running.
    pub(super) refused: Option<Error>,
    /// The launches since timing began.
    timed: Option<Vec<Launch>>,
    /// This rank's, and all ranks'.
    group_sums: [Vec<WindowSum>; 2],
    /// Room for a surface, a table or entries of the roster, in the arena's order.
    pub(super) staging: Staging,
}

impl Device {
    /// Collective. Every team size is checked here, before anything runs.
    pub fn new(
        hardware: Hardware,
        program: Program,
        plan: Plan,
        mesh: &LocalMesh,
        execution: &Execution,
        ranks: &Communicator,
    ) -> Result<Self> {
        program.verdict()?;
        program.check_team_names(execution)?;
        ranks.agree(program.shape.check_size())?;
        let workload = Rc::new(Workload::new(program, plan, mesh));
        let threads = hardware.threads();
        let backend: Result<Box<dyn Backend>> = match hardware.0 {
            Processor::Cpu { isa, threads } => {
                CpuBackend::new(&workload, isa, threads).map(|b| Box::new(b) as _)
            }
            Processor::Gpu(gpu) => {
                GpuBackend::new(&workload, gpu, execution, ranks).map(|b| Box::new(b) as _)
            }
        };
        let shape = workload.program.shape;
        let mut device = Self {
            backend: ranks.agree(backend)?,
            workload: workload.clone(),
            courier: Courier::new(ranks, workload.most_messages()),
            instruments: Instruments::default(),
            threads,
            tenants: Tenants::new(&workload.program.arrays),
            currency: Currency::new(&workload.program),
            receipts: [0; 2],
            account: Account::Model,
            refused: None,
            timed: None,
            group_sums: [(); 2].map(|()| vec![WindowSum::default(); workload.program.group_sums]),
            staging: Staging::with_capacity(shape.nodes.max(shape.chunks() * shape.lanes)),
        };
        let requests = device
            .teams()
            .iter()
            .filter_map(|team| Some((team.kernel, Team::requested(team.kernel, team.is_stage, execution)?)));
        let requests: Vec<_> = requests.collect();
        ranks.agree(requests.into_iter().try_for_each(|(kernel, size)| device.set_team(kernel, size)))?;

        for (table, values) in &workload.program.tables {
            device.write_table(*table, |level| values[level]);
        }
        for (surface, formula) in &workload.program.surfaces {
            device.write_surface(*surface, |node| formula(&mesh.nodes[node]));
        }
        for (field, formula) in &workload.program.fields {
            let columns = Vec::from_iter(mesh.nodes.iter().map(formula));
            let values = (0..field.levels()).flat_map(|k| columns.iter().map(move |column| column[k]));
            device.write_field(*field, &Vec::from_iter(values));
        }
        if let Some((elements, _)) = workload.program.elements {
            device.write_integers(elements.nodes, workload.plan.rings.element_nodes.as_flattened());
        }
        Ok(device)
    }

    pub fn program(&self) -> &Program {
        &self.workload.program
    }

    pub fn ranks(&self) -> &Communicator {
        self.courier.ranks()
    }

    pub fn plan(&self) -> Rc<Plan> {
        self.workload.plan.clone()
    }

    /// The most elements in a tile.
    pub fn tile_size(&self) -> usize {
        self.workload.plan.tiling.tile_size
    }

    pub fn is_gpu(&self) -> bool {
        self.threads.is_none()
    }

    /// Those that it keeps busy.
    pub fn host_threads(&self) -> usize {
        self.threads.unwrap_or(1)
    }

    /// Collective if the launch is a stage or an exchange.
    pub fn run(&mut self, launch: Launch) {
        let (program, task) = (&self.workload.program, &self.workload.program.tasks[launch.0]);
        if task.is_skipped_if_current && self.currency.is_current(launch, program) {
            return self.show_watcher(Some(launch));
        }
        self.currency.note_run(launch, program);
        if let Err(fault) = self.tenants.launch(&task.usage, &program.arrays) {
            self.refused.get_or_insert_with(|| refusal(task.name, &fault));
        }
        if self.instruments.in_use {
            return self.run_instrumented(launch);
        }
        let Some(timed) = &mut self.timed else { return self.backend.run(launch, &mut self.courier) };
        timed.push(launch);
        self.backend.stamp();
        self.backend.run(launch, &mut self.courier);
        self.backend.stamp();
    }

    /// Whether a launch's results still stand, since nothing has written its arrays after it.
    pub fn is_current(&self, launch: Launch) -> bool {
        self.currency.is_current(launch, &self.workload.program)
    }

    pub fn run_all(&mut self, launches: &[Launch]) {
        launches.iter().for_each(|&launch| self.run(launch));
    }

    /// Waits for all work, and reports any failure of the device or alarm from a kernel.
    pub fn check(&mut self) -> Result<Option<Alarm>> {
        self.request_receipt(false);
        self.receipt().0
    }

    /// Asks how the work so far will have ended, and perhaps for the results of its reductions. More work may
    /// follow before the [`receipt`](Self::receipt) is collected, but no other request.
    pub fn request_receipt(&mut self, with_totals: bool) {
        assert_eq!(self.receipts[0], self.receipts[1], "one receipt is under way at a time");
        self.receipts[0] += 1;
        self.backend.request_receipt(with_totals);
    }

    /// Waits for the work before the request. Gives any failure of the device or alarm from a kernel since the
    /// receipt before, and this rank's totals.
    pub fn receipt(&mut self) -> (Result<Option<Alarm>>, Option<Totals>) {
        self.settle_profile();
        let (word, totals) = self.backend.receipt();
        self.receipts[1] = self.receipts[0];
        let (code, node_id, level) = split_tagged_place(word);
        (self.failure().map_or(Ok((word != NO_ALARM).then_some(Alarm { code, node_id, level })), Err), totals)
    }

    /// A failure of the device so far. Once there is one, what is read from it means nothing.
    pub fn failure(&self) -> Option<Error> {
        self.refused.clone().or_else(|| self.backend.failure())
    }

    /// The results of all reductions so far, over all ranks, in one message. Collective.
    pub fn totals(&mut self) -> Totals {
        self.settle_profile();
        let totals = self.backend.totals();
        self.over_all_ranks(totals)
    }

    /// Combines each rank's totals. Collective.
    pub fn over_all_ranks(&self, mut totals: Totals) -> Totals {
        self.courier.ranks().reduce(&mut totals.words, &mut totals.candidates);
        totals
    }

    /// All group sums as of their last launches, over all ranks, in one message. Collective.
    pub fn group_sums(&mut self) -> &[WindowSum] {
        self.settle_profile();
        let [own, all] = &mut self.group_sums;
        self.backend.group_sums(own);
        self.courier.ranks().merge_sums(own, all);
        all
    }

    /// Empty on a CPU.
    pub fn teams(&self) -> &[Team] {
        self.backend.teams()
    }

    pub fn set_team(&mut self, kernel: &str, size: usize) -> Result<()> {
        let team = self.teams().iter().position(|team| team.kernel == kernel);
        let team = team.ok_or_else(|| Error::input(format!("no kernel with a team is named '{kernel}'")))?;
        self.teams()[team].check(size)?;
        self.backend.set_team(team, size);
        Ok(())
    }

    /// Bytes allocated on the GPU; 0 on a CPU.
    pub fn device_bytes(&self) -> usize {
        self.backend.device_bytes()
    }

    /// Bytes read plus written in a second, by a plain copy of a large array.
    pub fn copy_bandwidth(&mut self) -> f64 {
        self.backend.copy_bandwidth()
    }

    /// Times every launch from now until [`end_timing`](Self::end_timing).
    pub fn begin_timing(&mut self) {
        self.timed = Some(Vec::new());
    }

    pub fn end_timing(&mut self) -> Vec<KernelTime> {
        let (stamps, program) = (self.backend.take_stamps(), &self.workload.program);
        let time = |(launch, stamps): (Launch, &[f64])| {
            let (task, exchange) = (&program.tasks[launch.0], &self.workload.exchanges[launch.0]);
            KernelTime {
                name: task.name,
                seconds: stamps[1] - stamps[0],
                bytes: self
                    .workload
                    .traffic(task, self.backend.rim_slots(launch).unwrap_or(program.shape.slots)),
                messages: exchange.messages.len(),
                bytes_sent: exchange.sent * size_of::<f64>(),
            }
        };
        self.timed.take().into_iter().flatten().zip(stamps.chunks(2)).map(time).collect()
    }
}
