//! A run's arrays and launches, declared for its real mesh or estimated before there is one.

use super::cycle::Cycle;
use super::settings::Settings;
use crate::backend::{Device, Program, Shape};
use crate::cases::{Conditions, InitialState};
use crate::diagnostics::Diagnostics;
use crate::dynamics::settings::Clock;
use crate::dynamics::stability::Stability;
use crate::dynamics::{Dycore, Parameters};
use crate::fields::{Derived, Layers, Variable};
use crate::mesh::{Geometry, LocalMesh, MeshSize};
use crate::parallel::Communicator;
use crate::regrid::VerticalAxis;

pub struct Model {
    pub core: Dycore,
    pub case: Box<dyn InitialState>,
    pub cycle: Cycle,
    pub derived: Derived,
    pub diagnostics: Diagnostics,
}

impl Model {
    /// Nothing is allocated or compiled yet.
    pub fn declare(
        settings: &Settings,
        shape: Shape,
        geometry: Geometry,
        has_walls: bool,
        stability: Stability,
    ) -> (Self, Program) {
        let Settings { ref levels, planet, tracers, dynamics, ref dissipation, time, .. } = *settings;
        let conditions = Conditions { values: &settings.case.values, levels, planet, geometry, tracers };
        let case = (settings.case.case().initial_state)(&conditions);
        let clock = time.clock(stability.safe_step(dynamics.scheme, time.qsplit, tracers.count > 0));
        let parameters = Parameters {
            levels: case.levels().clone(),
            planet,
            clock,
            dynamics,
            dissipation: dissipation.resolve(&clock, stability.fit(dissipation.scaling)),
            tracers,
            remap: settings.remap,
            planar: geometry != Geometry::Sphere,
            has_walls,
        };
        let mut program = Program::new(shape);
        let core = Dycore::declare(&mut program, parameters);
        let mut derived = Derived::declare(&mut program, &core);
        let cycle = Cycle::declare(&mut program, &core, case.as_ref(), &settings.physics, &mut derived);
        let for_checkpoints =
            [Variable::T, Variable::Zeta].into_iter().chain((0..tracers.count).map(Variable::Tracer));
        for variable in for_checkpoints.chain(history_variables(settings)) {
            derived.offer(&mut program, variable);
        }
        let tendencies = cycle.forcing.as_ref().map(|forcing| forcing.tendencies);
        let diagnostics = Diagnostics::declare(&mut program, &core, &mut derived, tendencies);
        (Self { core, case, cycle, derived, diagnostics }, program)
    }

    /// The program on a stand-in for the mesh. Good for sizes and for kernels' code.
    pub fn without_mesh(settings: &Settings, shape: Shape) -> Program {
        let geometry = match settings.case.case().objection_to_geometry(false) {
            None => Geometry::Sphere,
            Some(_) => Geometry::Plane { lower: [0.0; 2], upper: [1.0; 2] },
        };
        Self::declare(
            settings,
            shape,
            geometry,
            geometry != Geometry::Sphere,
            Stability::stand_in(settings.planet.radius),
        )
        .1
    }

    /// One rank's program before the mesh is built. It tells the memory needed, and the tiles that suit the
    /// kernels. `threads` is `None` on a GPU.
    pub fn estimate(settings: &Settings, mesh: MeshSize, ranks: usize, threads: Option<usize>) -> Program {
        /// The most that any processor pads the levels to.
        const LANES: usize = 8;
        let elements = mesh.elements.div_ceil(ranks as u64) as usize;
        let tile_size = settings.execution.tile_size.unwrap_or(if threads.is_none() { 16 } else { 64 });
        Self::without_mesh(
            settings,
            Shape::estimate(elements, tile_size, settings.levels.count(), settings.tracers.count, LANES),
        )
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
        self.diagnostics.settle(device, mesh, ranks);
    }

    /// Fills `values`, `[level][node]`, with a variable of the present state. Collective.
    pub fn fetch(&self, device: &mut Device, variable: Variable, values: &mut [f64]) {
        let fields = &self.core.fields;
        match variable {
            Variable::Ps => device.read_surface(fields.surface_pressure, values),
            Variable::Geos => device.read_surface(fields.surface_geopotential, values),
            _ => {
                let levels = self.core.parameters.levels.count();
                let (layers, ground) =
                    values.split_at_mut(values.len() / variable.layers().count(levels) * levels);
                let field = self.derived.compute(device, variable);
                device.read_field(field, layers);
                if variable == Variable::GeoI {
                    device.read_surface(fields.surface_geopotential, ground);
                }
            }
        }
    }
}

/// What the history streams may ask for, with the coordinates of their vertical axes.
fn history_variables(settings: &Settings) -> Vec<Variable> {
    let streams = settings.history.streams.iter();
    let coordinates = streams.clone().filter(|stream| stream.vertical != VerticalAxis::Model);
    let coordinates = coordinates.flat_map(|_| [Variable::Dp3d, Variable::GeoI]);
    let variables = streams.flat_map(|stream| stream.variables.iter().copied()).chain(coordinates);
    let fetched =
        variables.filter(|variable| variable.layers() != Layers::Surface).flat_map(
            |variable| match variable {
                Variable::Pnh => vec![Variable::P],
                Variable::U | Variable::V => vec![Variable::U, Variable::V],
                _ => vec![variable],
            },
        );
    fetched.collect()
}
