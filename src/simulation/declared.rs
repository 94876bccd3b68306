//! A run's arrays and kernels, declared for its real mesh or sketched before there is one.

use super::settings::Settings;
use crate::backend::{Program, Shape};
use crate::cases::{Conditions, InitialState};
use crate::diagnostics::Diagnostics;
use crate::dynamics::stability::Stability;
use crate::dynamics::{Model, Parameters};
use crate::fields::Variable;
use crate::mesh::{Geometry, MeshSize};
use crate::regrid::VerticalAxis;

/// Nothing is allocated or compiled yet.
pub struct Declared {
    pub program: Program,
    pub case: Box<dyn InitialState>,
    pub model: Model,
    pub diagnostics: Diagnostics,
}

impl Declared {
    pub fn new(
        settings: &Settings,
        shape: Shape,
        geometry: Geometry,
        has_walls: bool,
        stability: Stability,
    ) -> Self {
        let Settings { levels, planet, tracers, .. } = settings;
        let conditions = Conditions {
            values: &settings.case.values,
            levels,
            planet: *planet,
            geometry,
            tracers: *tracers,
        };
        let case = (settings.case.case().initial_state)(&conditions);
        let safe_step =
            stability.safe_step(settings.dynamics.scheme, settings.time.qsplit, settings.tracers.count > 0);
        let clock = settings.time.clock(safe_step);
        let parameters = Parameters {
            levels: case.levels().clone(),
            planet: settings.planet,
            clock,
            dynamics: settings.dynamics,
            dissipation: settings.dissipation.resolve(&clock, stability.fit(settings.dissipation.scaling)),
            tracers: settings.tracers,
            remap: settings.remap,
            planar: geometry != Geometry::Sphere,
            has_walls,
        };
        let mut program = Program::new(shape);
        let model = Model::declare(&mut program, parameters, case.as_ref(), &history_variables(settings));
        let diagnostics = Diagnostics::declare(&mut program, &model);
        Self { program, case, model, diagnostics }
    }

    /// The same before the mesh is built, on a stand-in for it. Good for sizes and for kernels' text.
    pub fn without_mesh(settings: &Settings, shape: Shape) -> Self {
        let geometry = match settings.case.case().objection_to_geometry(false) {
            None => Geometry::Sphere,
            Some(_) => Geometry::Plane { lower: [0.0; 2], upper: [1.0; 2] },
        };
        let stability = Stability::stand_in(settings);
        Self::new(settings, shape, geometry, geometry != Geometry::Sphere, stability)
    }
}

/// One rank's program before the mesh is built. It tells the memory needed, and the tiles that suit
/// the kernels.
pub struct Sketch {
    pub program: Program,
    /// `None` on a GPU.
    pub threads: Option<usize>,
}

impl Sketch {
    pub fn new(settings: &Settings, mesh: MeshSize, ranks: usize, threads: Option<usize>) -> Self {
        /// The most that any processor pads the levels to.
        const LANES: usize = 8;
        let elements = mesh.elements.div_ceil(ranks as u64) as usize;
        let tile_size = settings.execution.tile_size.unwrap_or(if threads.is_none() { 16 } else { 64 });
        let shape =
            Shape::estimate(elements, tile_size, settings.levels.count(), settings.tracers.count, LANES);
        Self { program: Declared::without_mesh(settings, shape).program, threads }
    }
}

/// What the history streams may ask for, with the coordinates of their vertical axes.
fn history_variables(settings: &Settings) -> Vec<Variable> {
    let streams = settings.history.streams.iter();
    let coordinates = streams.clone().filter(|stream| stream.vertical != VerticalAxis::Model);
    let coordinates = coordinates.flat_map(|_| [Variable::P, Variable::GeoI]);
    let variables = streams.flat_map(|stream| stream.variables.iter().copied()).chain(coordinates);
    // History fetches `pnh` as `p`.
    variables.map(|variable| if variable == Variable::Pnh { Variable::P } else { variable }).collect()
}
