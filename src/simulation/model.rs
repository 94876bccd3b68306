//! A run's arrays and launches, declared for its real mesh or estimated before there is one.

use super::cycle::Cycle;
use super::mass_restoring::MassRestoring;
use super::settings::Settings;
use crate::backend::{Device, Program, Shape, expected_tile_size};
use crate::cases::{Conditions, InitialFormulas, InitialState};
use crate::diagnostics::Diagnostics;
use crate::dynamics::settings::Clock;
use crate::dynamics::stability::Stability;
use crate::dynamics::{Dycore, Parameters};
use crate::fields::{Derived, Variable};
use crate::kernel::Table;
use crate::mesh::{Geometry, LocalMesh, MeshSize, MeshSource};
use crate::parallel::Communicator;
use crate::storage::{HistorySettings, Recorder, Recording};
use crate::transport::parcels::{ParcelSettings, parcels_held};
use crate::transport::semi_lagrangian::patch_rules;

pub struct Model {
    pub core: Dycore,
    pub case: Box<dyn InitialState>,
    pub initial_formulas: InitialFormulas,
    pub cycle: Cycle,
    pub mass_restoring: Option<MassRestoring>,
    pub derived: Derived,
    pub diagnostics: Diagnostics,
    pub recorder: Recorder,
    /// The tables of the time that some kernel reads.
    pub clocks: Vec<Table>,
}

impl Model {
    /// Nothing is allocated or compiled yet.
    pub fn declare(
        settings: &Settings,
        shape: Shape,
        geometry: Geometry,
        has_walls: bool,
        stability: Stability,
        recording: &Recording,
    ) -> (Self, Program) {
        let Settings { ref levels, planet, tracers, dynamics, ref dissipation, .. } = *settings;
        let conditions = Conditions { values: &settings.case.values, levels, planet, geometry, tracers };
        let case = (settings.case.case().initial_state)(&conditions);
        let clock = Self::clock_for(settings, stability);
        let parameters = Parameters {
            levels: case.levels().clone(),
            planet,
            clock,
            dynamics,
            dissipation: dissipation.resolve(&clock, stability.fit(dissipation.scaling)),
            tracers,
            remap: settings.remap,
            geometry,
            cubed_sphere: match settings.mesh.source {
                MeshSource::CubedSphere { ne, map } => Some((ne, map)),
                _ => None,
            },
            has_walls,
        };
        let mut program = Program::new(shape);
        let core = Dycore::declare(&mut program, parameters);
        let formulas =
            settings.formulas.compile(geometry != Geometry::Sphere).expect("the mesh suits the formulas");
        let mut derived = Derived::declare(&mut program, &core, formulas, &settings.formulas.data);
        let initial_formulas = InitialFormulas::declare(&mut program, &mut derived);
        let cycle = Cycle::declare(
            &mut program,
            &core,
            case.as_ref(),
            &settings.physics,
            settings.parcels.as_ref(),
            &mut derived,
        );
        let mass_restoring = MassRestoring::declare(&mut program, &core, cycle.forcing.as_ref());
        let for_checkpoints = [Variable::Ps, Variable::Geos, Variable::T];
        let for_initial_states = [Variable::Zeta];
        for variable in for_checkpoints
            .into_iter()
            .chain(settings.rain_variables())
            .chain(for_initial_states)
            .chain((0..tracers.count).map(Variable::Tracer))
        {
            derived.offer(&mut program, variable);
        }
        let tendencies = cycle.forcing.as_ref().map(|forcing| forcing.tendencies);
        let water_tracers = if settings.rains() { settings.physics.water_tracers() } else { 0 };
        let diagnostics = Diagnostics::declare(&mut program, &core, &mut derived, tendencies, water_tracers);
        let recorder = Recorder::declare(&mut program, &mut derived, recording, cycle.parcels.as_ref());
        let clocks = [derived.atmosphere.time, derived.atmosphere.rounded_time];
        let clocks = clocks.into_iter().filter(|&clock| program.is_read(clock)).collect();
        (
            Self {
                core,
                case,
                initial_formulas,
                cycle,
                mass_restoring,
                derived,
                diagnostics,
                recorder,
                clocks,
            },
            program,
        )
    }

    pub fn clock_for(settings: &Settings, stability: Stability) -> Clock {
        settings.time.clock(stability.safe_step(settings.step_request()))
    }

    /// The program on a stand-in for the mesh. Good for sizes and for kernels' code.
    pub fn without_mesh(settings: &Settings, shape: Shape) -> Program {
        let needs_plane = settings.case.case().objection_to_geometry(false).is_some();
        let geometry = match settings.formulas.planar().unwrap_or(needs_plane) {
            false => Geometry::Sphere,
            true => Geometry::Plane { lower: [0.0; 2], upper: [1.0; 2] },
        };
        let (planar, stability) = (geometry != Geometry::Sphere, Stability::stand_in(settings.planet.radius));
        let recording = Recording::stand_in(&settings.history, &Self::clock_for(settings, stability), planar);
        Self::declare(settings, shape, geometry, planar, stability, &recording).1
    }

    /// One rank's program before the mesh is built. It tells the memory needed, and the tiles that suit the
    /// kernels. `threads` is `None` on a GPU.
    pub fn estimate(settings: &Settings, mesh: MeshSize, ranks: usize, threads: Option<usize>) -> Program {
        // The most that the processor pads the levels to.
        let lanes = threads.map_or(8, |_| 64 / settings.precision.bytes());
        let elements = mesh.elements.div_ceil(ranks as u64) as usize;
        // What history takes depends on its grids, and is estimated apart.
        let mut without_history =
            Settings { history: HistorySettings { streams: Vec::new() }, ..settings.clone() };
        if let Some(parcels) = &mut without_history.parcels {
            parcels.batch.count = parcels_held(parcels.batch.count, ranks, threads.is_none());
        }
        let (levels, tracers) = (settings.levels.count(), settings.tracers.count);
        let of_tracers = settings.tracers.semi_lagrangian.filter(|_| tracers > 0);
        let patches = (of_tracers.map(|transport| patch_rules(transport.halo)).into_iter())
            .chain(settings.parcels.as_ref().map(ParcelSettings::patch_rules));
        let others = mesh.elements as usize - elements;
        let with_tiles = |size| {
            let shape =
                Shape::estimate(elements, size, levels, tracers, lanes).with_precision(settings.precision);
            let shape = patches.clone().fold(shape, |shape, rules| shape.with_patches(rules, others));
            Self::without_mesh(&without_history, shape)
        };
        let tile_size = |draft| expected_tile_size(&settings.execution, elements, levels, threads, draft);
        let draft = with_tiles(tile_size(None));
        let size = tile_size(Some(&draft));
        if size == tile_size(None) { draft } else { with_tiles(size) }
    }

    pub fn clock(&self) -> Clock {
        self.core.parameters.clock
    }

    /// Uploads what never changes. Collective.
    pub fn settle(
        &mut self,
        device: &mut Device,
        mesh: &LocalMesh,
        ranks: &Communicator,
        surface_geopotential: &[f64],
    ) {
        self.core.metrics.upload(device, mesh);
        device.write_surface(self.core.fields.surface_geopotential, |node| surface_geopotential[node]);
        self.cycle.steps.settle(device, &self.core.parameters.levels, surface_geopotential);
        if let Some(transport) = &self.cycle.semi_lagrangian {
            transport.settle(device, mesh, &self.core.parameters.levels);
        }
        if let Some(parcels) = &mut self.cycle.parcels {
            parcels.settle(device, mesh, &self.core.parameters.levels);
        }
        self.diagnostics.settle(device, mesh, ranks);
    }
}
