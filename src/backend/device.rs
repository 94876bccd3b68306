//! A program, allocated and compiled on one rank's processor.

use std::rc::Rc;

use super::cpu::CpuBackend;
use super::cuda::GpuBackend;
use super::hardware::Processor;
use super::instruments::Instruments;
use super::layout::{Backend, Layout, NO_ALARM, split_tagged_place};
use super::settings::Execution;
use super::{Field, Hardware, Launch, Metric, Program, Surface, Table, Team};
use crate::error::{Error, Result};
use crate::halo::Plan;
use crate::mesh::LocalMesh;
use crate::numerics::gll::{NP, POINTS};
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
    /// See [`Program::traffic`].
    pub bytes: usize,
    /// Messages and bytes sent to other ranks.
    pub messages: usize,
    pub bytes_sent: usize,
}

/// Host arrays are `[level][node]` or `[node]`, in the order of the mesh's nodes.
pub struct Device {
    pub(super) backend: Box<dyn Backend>,
    pub(super) layout: Rc<Layout>,
    pub(super) courier: Courier,
    pub(super) instruments: Instruments,
    is_gpu: bool,
    /// The launches since timing began.
    timed: Option<Vec<Launch>>,
    /// Room for one surface or table, in the arena's order.
    staging: Vec<f64>,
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
        program.check_team_names(execution)?;
        let layout = Rc::new(Layout::new(program, plan, mesh));
        let is_gpu = hardware.is_gpu();
        let backend: Result<Box<dyn Backend>> = match hardware.0 {
            Processor::Cpu { isa, threads } => {
                CpuBackend::new(&layout, isa, threads).map(|b| Box::new(b) as _)
            }
            Processor::Gpu(gpu) => GpuBackend::new(&layout, gpu, execution, ranks).map(|b| Box::new(b) as _),
        };
        let most_messages =
            layout.exchanges.iter().map(|exchange| exchange.messages.len()).max().unwrap_or(0);
        let shape = layout.program.shape;
        let mut device = Self {
            backend: ranks.agree(backend)?,
            layout: layout.clone(),
            courier: Courier::new(ranks, most_messages),
            instruments: Instruments::default(),
            is_gpu,
            timed: None,
            staging: Vec::with_capacity(shape.nodes.max(shape.chunks() * shape.lanes)),
        };
        let requests = device
            .teams()
            .iter()
            .filter_map(|team| Some((team.kernel, Team::requested(team.kernel, team.is_stage, execution)?)));
        let requests: Vec<_> = requests.collect();
        ranks.agree(requests.into_iter().try_for_each(|(kernel, size)| device.set_team(kernel, size)))?;

        for (table, values) in &layout.program.tables {
            device.write_table(*table, |level| values[level]);
        }
        for (surface, formula) in &layout.program.surfaces {
            device.write_surface(*surface, |node| formula(&mesh.nodes[node]));
        }
        Ok(device)
    }

    pub fn program(&self) -> &Program {
        &self.layout.program
    }

    /// The most elements in a tile.
    pub fn tile_size(&self) -> usize {
        self.layout.plan.tiling.tile_size
    }

    pub fn is_gpu(&self) -> bool {
        self.is_gpu
    }

    /// Collective if the kernel is a stage.
    pub fn run(&mut self, launch: Launch) {
        if self.instruments.in_use {
            return self.run_instrumented(launch);
        }
        let Some(timed) = &mut self.timed else { return self.backend.run(launch, &mut self.courier) };
        timed.push(launch);
        self.backend.stamp();
        self.backend.run(launch, &mut self.courier);
        self.backend.stamp();
    }

    pub fn run_all(&mut self, launches: &[Launch]) {
        launches.iter().for_each(|&launch| self.run(launch));
    }

    /// Waits for all work, and reports any failure of the device or alarm from a kernel.
    pub fn check(&mut self) -> Result<Option<Alarm>> {
        self.settle_profile();
        let word = self.backend.take_alarm();
        if let Some(failure) = self.failure() {
            return Err(failure);
        }
        let (code, node_id, level) = split_tagged_place(word);
        Ok((word != NO_ALARM).then_some(Alarm { code, node_id, level }))
    }

    /// A failure of the device so far. Once there is one, what is read from it means nothing.
    pub fn failure(&self) -> Option<Error> {
        self.backend.failure()
    }

    pub fn write_field(&mut self, field: Field, values: &[f64]) {
        self.check_field(field, values.len());
        self.backend.write_field(field, values);
    }

    pub fn read_field(&mut self, field: Field, values: &mut [f64]) {
        self.check_field(field, values.len());
        self.settle_profile();
        self.backend.read_field(field, values);
    }

    pub fn write_surface(&mut self, surface: Surface, value_at_node: impl Fn(usize) -> f64) {
        self.layout.program.member(surface.0);
        self.staging.clear();
        self.staging.extend(self.layout.plan.tiling.nodes.iter().map(|&node| value_at_node(node as usize)));
        self.backend.write(surface.0.offset, &self.staging);
    }

    pub fn read_surface(&mut self, surface: Surface, values: &mut [f64]) {
        self.layout.program.member(surface.0);
        self.staging.resize(self.layout.program.shape.nodes, 0.0);
        self.settle_profile();
        self.backend.read(surface.0.offset, &mut self.staging);
        for (&node, &value) in self.layout.plan.tiling.nodes.iter().zip(&self.staging) {
            values[node as usize] = value;
        }
    }

    pub fn write_table(&mut self, table: Table, value_at_level: impl Fn(usize) -> f64) {
        let shape = self.layout.program.shape;
        self.layout.program.member(table.0);
        self.staging.clear();
        self.staging
            .extend((0..shape.chunks() * shape.lanes).map(|k| value_at_level(k.min(shape.levels - 1))));
        self.backend.write(table.0.offset, &self.staging);
    }

    /// `terms(element, point)` takes an index into the mesh's elements.
    pub fn write_metric<const N: usize>(
        &mut self,
        metric: Metric<N>,
        terms: impl Fn(usize, usize) -> [f64; N],
    ) {
        self.layout.program.member(metric.0);
        let elements = &self.layout.plan.tiling.elements;
        let mut values = vec![0.0; elements.len() * N * POINTS];
        for (&element, values) in elements.iter().zip(values.chunks_mut(N * POINTS)) {
            for point in 0..POINTS {
                // A GPU thread holds a line of constant ξ, and loads it whole.
                let place = if self.is_gpu { point % NP * NP + point / NP } else { point };
                for (term, value) in terms(element as usize, point).into_iter().enumerate() {
                    values[term * POINTS + place] = value;
                }
            }
        }
        self.backend.write(metric.0.offset, &values);
    }

    /// This rank's share of a field's hash. The wrapping sum of all shares depends on the values,
    /// their places and the salt (below 4096), and not on the layout.
    pub fn hash(&mut self, field: Field, salt: u64) -> u64 {
        self.layout.program.member(field.0);
        self.settle_profile();
        self.backend.hash(field, salt)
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
        let (stamps, program) = (self.backend.take_stamps(), &self.layout.program);
        let time = |(launch, stamps): (Launch, &[f64])| {
            let (kernel, exchange) = (&program.kernels[launch.0], &self.layout.exchanges[launch.0]);
            KernelTime {
                name: kernel.name,
                seconds: stamps[1] - stamps[0],
                bytes: program.traffic(kernel),
                messages: exchange.messages.len(),
                bytes_sent: exchange.sent * size_of::<f64>(),
            }
        };
        self.timed.take().into_iter().flatten().zip(stamps.chunks(2)).map(time).collect()
    }

    fn check_field(&self, field: Field, length: usize) {
        let program = &self.layout.program;
        program.member(field.0);
        assert_eq!(
            length,
            program.shape.levels * program.shape.nodes,
            "a field has a value for each level and node"
        );
    }
}
