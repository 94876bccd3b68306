//! From settings to a simulation: the mesh, the numbers it decides, the kernels, the first state.

use super::mesh_facts::MeshFacts;
use super::settings::Settings;
use super::{Declared, Description, FreeMemory, Gpus, MemoryNeed, Setup, Simulation, Sketch, checkpoint};
use crate::backend::{Device, GpuAwareMpi, Hardware, Program, Shape};
use crate::diagnostics::{Baseline, Globe};
use crate::error::Result;
use crate::mesh::{Assignment, GlobalMesh};
use crate::parallel::Communicator;
use crate::storage::{self, Checkpoint};
use crate::{cases, halo};

/// A run whose mesh is built. Its checkpoint, topography and team sizes are still to be checked.
pub struct Planned {
    pub setup: Setup,
    hardware: Hardware,
    program: Program,
    plan: halo::Plan,
}

impl Planned {
    /// Collective.
    pub fn new(mut settings: Settings, assignment: Assignment, ranks: &Communicator) -> Result<Self> {
        let global_mesh = GlobalMesh::load(&settings.mesh, settings.planet.radius, ranks)?;
        let hardware = Hardware::select(&settings.execution, ranks)?;
        let gpus = Gpus::gather(&hardware, settings.execution.gpu_aware_mpi, ranks)?;
        settings.execution.gpu_aware_mpi =
            if gpus.device_buffers { GpuAwareMpi::On } else { GpuAwareMpi::Off };
        let sketch = Sketch::new(&settings, global_mesh.size(), ranks.size(), hardware.threads());
        let (need, free) = (MemoryNeed::estimate(&sketch), FreeMemory::measure(&hardware, ranks));
        free.holds("the run", need)?;

        let (mesh, facts) = MeshFacts::build(&settings, global_mesh, assignment, 1.0, ranks)?;
        let plan = hardware.plan(&mesh, &sketch.program, &settings.execution, ranks);
        let shape = Shape::new(&plan, settings.levels.count(), settings.tracers.count, hardware.lanes());
        let Declared { program, mut case, model, diagnostics } =
            Declared::new(&settings, shape, mesh.geometry, mesh.has_walls, facts.stability);
        case.place_on(&mesh, ranks);

        let need = need.with_history(&settings, &model.parameters.clock, facts.domain, ranks.size())?;
        free.holds("the run", need)?;
        let mut description = Description::new(&settings, &model.parameters, &facts)?;
        description.add_hardware(&hardware.to_string(), ranks.size(), need);
        description.add_gpus(gpus);
        let setup = Setup {
            recorded: settings.recorded(),
            settings,
            ranks: ranks.clone(),
            mesh,
            case,
            model,
            diagnostics,
            description,
        };
        Ok(Self { setup, hardware, program, plan })
    }

    /// Allocates, compiles, and loads the initial state or the configured checkpoint, which it also
    /// returns. Nothing on disk changes, but for the cache of kernels. Collective.
    pub fn start(self) -> Result<(Simulation, Option<Checkpoint>)> {
        let Self { setup, hardware, program, plan } = self;
        let Setup { settings, ranks, mesh, case, model, .. } = &setup;
        let run = setup.run();
        let restored = Checkpoint::open(&run)?;
        let surface_geopotential = match settings.case.topography.as_deref() {
            Some(path) => storage::read_topography(&run, path)?,
            None => mesh.nodes.iter().map(|node| case.surface_geopotential(node)).collect(),
        };
        let mut device = Device::new(hardware, program, plan, mesh, &settings.execution, ranks)?;
        model.settle(&mut device, mesh, &surface_geopotential);
        if restored.is_none() {
            cases::initialise(case.as_ref(), model, &mut device, mesh, &surface_geopotential);
        }

        let globe = Globe::new(mesh, ranks);
        let mut simulation = Simulation { setup, device, globe, step: 0, baseline: Baseline::default() };
        if let Some(restored) = &restored {
            checkpoint::restore(&mut simulation, restored)?;
        }
        if simulation.baseline.first_cycle.is_empty() {
            simulation.baseline.mass = simulation.mass();
        }
        simulation.check_health()?;
        Ok((simulation, restored))
    }
}
