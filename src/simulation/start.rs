//! From settings to a simulation: the mesh, the numbers that it decides, the kernels, the first state.

use std::time::Instant;

use super::checkpoint;
use super::description::Description;
use super::free_memory::FreeMemory;
use super::gpus::Gpus;
use super::inputs::Inputs;
use super::memory::{MemoryNeed, Snapshots};
use super::mesh_facts::MeshFacts;
use super::model::Model;
use super::running::Simulation;
use super::settings::Settings;
use super::wording::place_of;
use crate::backend::{Device, GpuAwareMpi, Hardware, Shape};
use crate::cases::Upload;
use crate::diagnostics::Baseline;
use crate::error::{Error, Result};
use crate::fields::Variable;
use crate::fields::formulas::Purpose;
use crate::ingest::Atmosphere;
use crate::mesh::{Assignment, Geometry, GlobalMesh};
use crate::parallel::Communicator;
use crate::regrid::TargetCounts;
use crate::storage::{Checkpoint, Grids, Recording, Search, active_streams, earlier_step};

impl Simulation {
    /// With its initial state, or that of the configured checkpoint. Collective.
    pub fn new(settings: Settings, assignment: Assignment, ranks: &Communicator) -> Result<Self> {
        Ok(Self::start(settings, assignment, ranks, |_| ())?.0)
    }

    /// The same, with the checkpoint. `announce` is called before anything is allocated or compiled. Nothing
    /// on disk changes, but for the cache of kernels. Collective.
    pub fn start(
        settings: Settings,
        assignment: Assignment,
        ranks: &Communicator,
        announce: impl FnOnce(&Description),
    ) -> Result<(Self, Option<Checkpoint>)> {
        let (search, mut announce) = (Search::default(), Some(announce));
        search.until_whole(|| Self::attempt(settings.clone(), assignment, ranks, announce.take(), &search))
    }

    fn attempt(
        mut settings: Settings,
        assignment: Assignment,
        ranks: &Communicator,
        announce: Option<impl FnOnce(&Description)>,
        search: &Search,
    ) -> Result<(Self, Option<Checkpoint>)> {
        let global_mesh = GlobalMesh::load(&settings.mesh, settings.planet.radius, ranks)?;
        settings.time.earlier_step = earlier_step(&settings.restart, &settings.output_dir, ranks);
        let hardware = Hardware::select(&settings.execution, settings.precision, ranks)?;
        let gpus = Gpus::gather(&hardware, &settings.execution, ranks)?;
        settings.execution.gpu_aware_mpi =
            if gpus.device_buffers { GpuAwareMpi::On } else { GpuAwareMpi::Off };
        let mut estimate = Model::estimate(&settings, global_mesh.size(), ranks.size(), hardware.threads());
        estimate.verdict()?;
        estimate.shape().check_size()?;
        let (need, free) = (
            MemoryNeed::estimate(&estimate, hardware.threads()),
            FreeMemory::measure(&hardware, settings.writers, ranks),
        );
        free.holds("the run", need)?;

        let (mesh, facts) = MeshFacts::build(&settings, global_mesh, assignment, 1.0, ranks)?;
        let clock = Model::clock_for(&settings, facts.stability);
        let (snapshots, need) = free.with_snapshots(Snapshots::wanted(&settings, &clock), |snapshots| {
            need.with_output(&settings, &clock, facts.domain, ranks.size(), snapshots)
        })?;
        let streams = active_streams(&settings.history, &clock, facts.domain)?;
        let grids = Grids::locate(&streams, &mesh, settings.planet.radius, ranks)?;
        let counts = grids.remappers.iter().map(|remapper| TargetCounts::of(remapper));
        let recording = Recording {
            streams: streams
                .iter()
                .zip(counts)
                .map(|(&(stream, schedule, _), counts)| (stream, schedule, counts))
                .collect(),
            planar: mesh.geometry != Geometry::Sphere,
            has_snapshots: snapshots.of_records,
        };
        if !streams.is_empty() {
            estimate.elements(0);
        }
        let plan = hardware.plan(&mesh, &estimate, &settings.execution, ranks);
        let shape = Shape::new(&plan, settings.levels.count(), settings.tracers.count, hardware.lanes())
            .with_precision(settings.precision);
        let (mut model, program) =
            Model::declare(&settings, shape, mesh.geometry, mesh.has_walls, facts.stability, &recording);
        model.case.place_on(&mesh, ranks);

        let mut description = Description::new(&settings, &model.core.parameters, &facts)?;
        description.add_hardware(&hardware.to_string(), ranks.size(), need);
        description.add_gpus(gpus);
        if let Some(announce) = announce {
            announce(&description);
        }

        let recorded = settings.recorded();
        let run = settings.for_files(&recorded, model.clock(), &model.core.parameters.levels, &mesh, ranks);
        let opening = Instant::now();
        let Inputs {
            checkpoint: restored,
            surface_geopotential,
            surface_pressure,
            atmosphere,
            feed,
            parcels,
        } = Inputs::open(&settings, &run, &model, search)?;
        let opening = opening.elapsed();
        let mut device = Device::new(hardware, program, plan, &mesh, &settings.execution, ranks)?;
        model.settle(&mut device, &mesh, ranks, &surface_geopotential);
        let remappers = grids.upload(&mut device, &model.recorder);

        let (ranks, baseline) = (ranks.clone(), Baseline::default());
        let mut simulation = Self {
            settings,
            recorded,
            ranks,
            mesh,
            model,
            description,
            device,
            remappers,
            feed,
            lost_data: None,
            snapshots,
            step: 0,
            baseline,
            restart_seconds: 0.0,
        };
        if let Some(restored) = &restored {
            let restoring = Instant::now();
            checkpoint::restore(&mut simulation, restored)?;
            simulation.restart_seconds = (opening + restoring.elapsed()).as_secs_f64();
        }
        simulation.keep_time();
        simulation.take_in(parcels);
        if restored.is_none() {
            simulation.initialise(atmosphere, &surface_geopotential, &surface_pressure)?;
        }
        // The moist checkpoints of the first releases do not give the dry mass, but it has not changed.
        if simulation.baseline.first_cycle.is_empty()
            || simulation.baseline.mass.is_nan() && simulation.settings.tracers.moist
        {
            simulation.baseline.mass = simulation.dry_mass();
        }
        simulation.check_health()?;
        Ok((simulation, restored))
    }

    fn initialise(
        &mut self,
        from_data: Option<Atmosphere>,
        ground: &[f64],
        surface_pressure: &[f64],
    ) -> Result<()> {
        let Self { model, device, mesh, settings, .. } = self;
        let mut upload = Upload { core: &model.core, derived: &model.derived, device, mesh };
        let mut air = match from_data {
            Some(atmosphere) => upload.case(&atmosphere.under(model.case.as_ref()), ground, surface_pressure),
            None => upload.case(model.case.as_ref(), ground, surface_pressure),
        };
        upload.formulas(&model.initial_formulas, &mut air);
        if let Some(perturbation) = settings.case.perturbation {
            upload.noise(perturbation, &mut air);
        }

        // The first place at which a formula has made impossible air.
        let (levels, formulas) = (settings.levels.count(), &model.derived.sources.formulas);
        let refuse = |variable, index: Option<usize>, cause: &str| {
            let fault = formulas.find(Purpose::Initial(variable)).zip(index).map(|(formula, index)| {
                let (node, level) = (&mesh.nodes[index / levels], index % levels + 1);
                let (formula, place) = (formula.quoted(), place_of(node, mesh, settings.planet.radius));
                (node.id, Error::input(format!("{formula} {cause} at level {level}, {place}")))
            });
            self.ranks.agree_on_first(fault)
        };
        let vapour = Variable::Tracer(0);
        if settings.tracers.moist && formulas.find(Purpose::Initial(vapour)).is_some() {
            let impossible = upload.values_of(vapour).iter().position(|q| !(0.0..1.0).contains(q));
            refuse(vapour, impossible, "gives a humidity outside 0 to 1 kg/kg")?;
        }
        if formulas.find(Purpose::Initial(Variable::T)).is_none() {
            return Ok(());
        }
        refuse(Variable::T, air.iter().position(|air| air.temperature <= 0.0), "is not above 0 K")?;
        let floor = model.core.parameters.dynamics.theta_floor;
        let too_cold = air.iter().position(|air| air.theta_dp() < floor * air.dp);
        refuse(
            Variable::T,
            too_cold,
            &format!("is in kelvin, and gives a potential temperature below vtheta_thresh, {floor} K,"),
        )
    }
}
