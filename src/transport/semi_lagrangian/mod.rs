//! Semi-Lagrangian tracer transport (Bradley, Bosler and Guba, 2022). It follows the wind back from every point, interpolates
//! each mixing ratio there, and then moves as little mass as restores the global total within the source elements' ranges.

mod branch;
mod cells;
mod departure;
mod eta;
mod fixer;
mod floating;
mod interpolation;
mod landing;
mod leaves;
mod limiter;
mod mean_wind;
mod motion;
mod points;
mod qlt;
mod snapshot;
mod substeps;
mod tally;
mod viscosity;

use crate::backend::{Device, Launch, Passage, Program, Scratch};
use crate::dynamics::settings::SemiLagrangian;
use crate::dynamics::{Action, Dycore, Hybrid, Weight, remap};
use crate::kernel::Given;
use crate::mesh::LocalMesh;
use departure::{Departures, Locate, StepBack, Whence};
use eta::Eta;
use fixer::{Counts, MassFixer};
use interpolation::{Arrivals, Start};
use mean_wind::{Directions, Layers, MeanWind};
use points::Points;
pub use points::patch_rules;
use snapshot::Snapshot;
use substeps::Substeps;
pub use tally::Tally;

pub struct TracerStep {
    /// Stores the wind and the thickness, before the dynamics steps.
    pub begin: Launch,
    /// What stores further winds, each with the number of remaps after which it runs.
    pub stores: Vec<(usize, Launch)>,
    /// After the dynamics steps.
    pub actions: Vec<Action>,
    pub fixer: MassFixer,
    points: Points,
    directions: Directions,
    eta: Option<Eta>,
    arrivals: Arrivals,
    damped_tracers: usize,
}

impl TracerStep {
    pub fn declare(program: &mut Program, core: &Dycore, settings: SemiLagrangian) -> Self {
        let (&Dycore { fields, metrics, ref parameters, .. }, shape) = (core, *program.shape());
        let (points, directions) =
            (Points::declare(program, parameters, settings.halo), Directions::declare(program));
        let (first, last) =
            (Snapshot::declare(program), Snapshot { wind: fields.state.wind, dp: fields.state.dp });
        let begin = first.take(program, last, Weight { value: 1.0, first: true });
        let (snapshots, stores) = stored_winds(program, core, settings.winds, [first, last]);
        // In a split cycle the tracers arrive on layers of their own, unless there is only one.
        let own_layers = (parameters.clock.split.is_some() && shape.levels > 1)
            .then(|| program.field("dp3d of the tracers"));

        let scratch = &mut Scratch::default();
        let interval = parameters.clock.tracer_step() / settings.substeps.max(1) as f64;
        let mut mean_wind = MeanWind::new(program, core, scratch, directions, first.wind, interval);
        let step = StepBack {
            velocity: mean_wind.velocity,
            time_per_radius: Given(interval / parameters.planet.radius),
        };
        let (mut launches, mut vertical) = (Vec::new(), None);
        if let Some(of_nodes) = own_layers.filter(|_| settings.substeps == 0) {
            let (floating, floated) =
                floating::declare(program, core, &mut scratch.clone(), points.node, [first, last]);
            (mean_wind.later, mean_wind.layers) =
                (floated.wind, Layers::Floated { of_points: floated.dp, of_nodes });
            launches.extend(floating);
        }
        let departures = Departures::declare(program, scratch);
        if settings.substeps == 0 {
            launches.push(program.stage("mean_wind", mean_wind));
            launches.push(program.points_in_double(
                "departure",
                shape.points(),
                shape.levels,
                Locate { points, whence: Whence::Step(step), departures, is_first: true },
            ));
        } else {
            vertical = own_layers.map(|layers| {
                (
                    Eta::declare(program, &parameters.levels),
                    layers,
                    program.field_of("crossings", shape.points(), 1),
                )
            });
            let (count, basis) = (settings.substeps, settings.basis);
            let substeps = Substeps {
                count,
                basis,
                points,
                snapshots: &snapshots,
                mean_wind,
                step,
                departures,
                vertical,
            };
            launches.extend(substeps.declare(program, core, &mut scratch.clone()));
        }
        launches.extend(departures.forbid_moves(program, scratch, metrics, settings.rim_levels));

        let start = Start { tracer_mass: fields.tracer_mass, thickness: first.dp };
        launches.push(program.exchange(
            "tracer_rings",
            &[start.tracer_mass, start.thickness],
            Passage::ToRings(settings.halo),
        ));
        let (arrivals, interpolation) =
            Arrivals::declare(program, points.atlas.elements, settings.basis, start, departures);
        launches.extend(interpolation);
        let is_damped = parameters.dissipation.nu_q > 0.0 && parameters.dissipation.tracer_subcycles > 0;
        let damped_tracers = if is_damped { settings.damped_tracers } else { 0 };
        launches.extend(viscosity::declare(program, core, scratch, arrivals, damped_tracers));

        let counts = Counts { moves: departures.moves, crossings: vertical.map(|(.., crossings)| crossings) };
        let fixer =
            MassFixer::declare(program, core, settings, arrivals, own_layers.unwrap_or(last.dp), counts);
        let remap = parameters
            .clock
            .split
            .map(|_| remap::declare_for_tracers(program, core, own_layers.unwrap_or(last.dp)));
        let actions = launches
            .into_iter()
            .map(Action::Run)
            .chain(fixer.actions.iter().copied())
            .chain(remap.map(Action::Run))
            .collect();
        Self {
            begin,
            stores,
            actions,
            fixer,
            points,
            directions,
            eta: vertical.map(|(eta, ..)| eta),
            arrivals,
            damped_tracers,
        }
    }

    /// Uploads what follows from the mesh.
    pub fn settle(&self, device: &mut Device, mesh: &LocalMesh, levels: &Hybrid) {
        self.points.upload(device, mesh);
        self.directions.of_points.upload(device, mesh);
        self.eta.iter().for_each(|eta| eta.upload(device, levels));
        self.arrivals.upload(device, mesh, self.damped_tracers);
        self.fixer.upload(device, mesh);
    }
}

/// So many evenly spaced snapshots, between and with the two ends. Each is linear between the remaps on its two sides.
fn stored_winds(
    program: &mut Program,
    core: &Dycore,
    count: usize,
    [first, state]: [Snapshot; 2],
) -> (Vec<Snapshot>, Vec<(usize, Launch)>) {
    let clock = core.parameters.clock;
    let (remaps, intervals) = (clock.split.map_or(1, |every| clock.qsplit / every), count - 1);
    let (mut snapshots, mut stores) = (vec![first], Vec::new());
    for index in 1..intervals {
        let (snapshot, before) =
            (*snapshots.push_mut(Snapshot::declare(program)), index * remaps / intervals);
        let onward = (index * remaps % intervals) as f64 / intervals as f64;
        stores.push((before, snapshot.take(program, state, Weight { value: 1.0 - onward, first: true })));
        stores
            .extend((onward > 0.0).then(|| {
                (before + 1, snapshot.take(program, state, Weight { value: onward, first: false }))
            }));
    }
    snapshots.push(state);
    (snapshots, stores)
}
