//! Parcels of air, which the model's own wind carries at every step.
//!
//! A rank keeps a parcel while it lies in the rank's elements or in the *safe zone* of rings round them. It has the wind
//! of a wider *buffer*, which no parcel can leave between two hand-overs. What a parcel reads is the same on any rank and
//! in any place of the roster, and so are its bits.

mod air;
mod crossing;
mod list;
mod lodging;
mod motion;
mod readings;
mod release;
mod settings;
mod state;

use crate::backend::{Device, Launch, Passage, Program, Roster, Scratch};
use crate::dynamics::{Action, Dycore, Flow, Hybrid};
use crate::kernel::Given;
use crate::mesh::LocalMesh;
use air::Air;
use crossing::Crossing;
use lodging::Lodging;
use motion::Motion;
pub use readings::{Probe, Reading, Record};
pub use release::Ground;
pub use settings::{Batch, ParcelSettings, parcels_held, read_parcels};
use state::State;
pub use state::{Parcel, SAVED};

pub struct Parcels {
    pub lodging: Lodging,
    /// The step at which they set out.
    pub release_step: u64,
    pub probe: Probe,
    steps_in_buffer: usize,
    /// What follows a dynamics step, and one after which the levels are remapped.
    steps: [Vec<Action>; 2],
    spread_directions: Option<Launch>,
}

impl Parcels {
    /// `flow` is that of a run with prescribed wind.
    pub fn declare(
        program: &mut Program,
        core: &Dycore,
        flow: Option<&Flow>,
        settings: &ParcelSettings,
    ) -> Self {
        let (parameters, wind) = (&core.parameters, core.fields.state.wind);
        let (roster, buffer) = (Roster(settings.batch.count), Passage::ToRings(settings.buffer));
        let (state, air) = (State::declare(program, roster), Air::declare(program, parameters, settings));
        let (crossing, to_cross) = Crossing::declare(program, core, flow, &mut Scratch::default());

        let mut step = |crossing: Option<Crossing>| {
            let motion = |seconds, crossing| Motion {
                state,
                air,
                wind,
                crossing,
                step: Given(seconds),
                step_per_radius: Given(seconds / parameters.planet.radius),
            };
            let fields = [wind.u, wind.v].into_iter().chain(crossing.iter().flat_map(Crossing::fields));
            let mut launches = crossing.map_or(Vec::new(), |_| to_cross.clone());
            launches.push(program.exchange("parcel_rings", &Vec::from_iter(fields), buffer));
            // A step of no length gives each its first velocity.
            let first = motion(0.0, crossing.filter(|crossing| !crossing.is_at_remaps));
            let [first, next] = [first, motion(parameters.clock.tstep, crossing)]
                .map(|kernel| roster.kernel(program, "parcel_step", kernel));
            launches
                .into_iter()
                .map(Action::Run)
                .chain([Action::RunAtRelease(first), Action::Run(next)])
                .collect()
        };
        let before_remap: Vec<Action> = step(Some(crossing));
        let steps = [if crossing.is_at_remaps { step(None) } else { before_remap.clone() }, before_remap];
        let lodging = Lodging::declare(program, roster, state, settings, &parameters.levels);
        let (listing, radius) = ((lodging.list_by_number, lodging.order), Given(parameters.planet.radius));
        Self {
            lodging,
            release_step: 0,
            probe: Probe { roster, state, air, listing, rings: settings.safe_zone + settings.halo, radius },
            steps_in_buffer: settings.steps_in_buffer(),
            steps,
            spread_directions: air.directions.map(|field| program.exchange("parcel_rings", &[field], buffer)),
        }
    }

    /// Uploads what follows from the mesh. Collective.
    pub fn settle(&mut self, device: &mut Device, mesh: &LocalMesh, levels: &Hybrid) {
        self.probe.air.upload(device, mesh, levels);
        self.spread_directions.iter().for_each(|&launch| device.run(launch));
        self.lodging.settle(device);
    }

    /// What follows the dynamics step that makes so many `taken` of a cycle's `steps`.
    pub fn actions(&self, taken: usize, steps: usize, is_before_remap: bool) -> impl Iterator<Item = Action> {
        let hands_over = taken == steps || taken.is_multiple_of(self.steps_in_buffer);
        self.steps[usize::from(is_before_remap)].iter().copied().chain(hands_over.then_some(Action::HandOver))
    }
}
