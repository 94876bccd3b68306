//! Trajectories in several substeps, backward from the end of the tracer step. Each of the elements' points carries a
//! position for each layer, and in a split cycle a height η for the interface below it.

use super::departure::{Assembly, Departures, Locate, StepBack, Whence};
use super::eta::Eta;
use super::landing::Landing;
use super::mean_wind::{Layers, MeanWind};
use super::motion::Motion;
use super::points::Points;
use super::snapshot::Snapshot;
use crate::backend::{Launch, Passage, Program, Scratch};
use crate::dynamics::Dycore;
use crate::dynamics::settings::Basis;
use crate::kernel::{Field, FreePoint, Gather, Given, PointKernel, Real};
use crate::transport::search::{Cartesian, Stencil, componentwise};

pub struct Substeps<'a> {
    pub count: usize,
    pub basis: Basis,
    pub points: Points,
    pub snapshots: &'a [Snapshot],
    /// Each substep's is like this one.
    pub mean_wind: MeanWind,
    pub step: StepBack,
    pub departures: Departures,
    /// In a split cycle: the coordinate, the thickness on which the tracers arrive, and where columns are marked whose layers crossed.
    pub vertical: Option<(Eta, Field, Field)>,
}

impl Substeps<'_> {
    pub fn declare(&self, program: &mut Program, core: &Dycore, scratch: &mut Scratch) -> Vec<Launch> {
        let (&Self { count, points, step, departures, .. }, shape) = (self, *program.shape());
        let (space, eta) = (shape.points(), self.vertical.map(|(eta, ..)| eta));
        let interval = Given(core.parameters.clock.tracer_step() / count as f64);
        let motions = [(); 2].map(|()| Motion::declare(program, scratch, eta));
        let position = program.in_double(|program| {
            Cartesian::from_axes(|_| scratch.field_of(program, "position", space, shape.levels))
        });
        let climbs = eta.map(|eta| {
            let (rate, [one, other]) = (
                scratch.field(program, "mean η̇"),
                [(); 2].map(|()| scratch.field_of(program, "η", space, shape.levels)),
            );
            [(one, other), (other, one)].map(|(from, to)| Climb { eta, rate, interval, from, to })
        });
        let locate = |program: &mut Program, is_first| {
            program.points_in_double(
                "departure",
                space,
                shape.levels,
                Locate { points, whence: Whence::Carried(position), departures, is_first },
            )
        };

        let mut launches = motions[0].at(program, core, points.node, self.snapshots, 1.0);
        for substep in 0..count {
            let (later, earlier, climb) =
                (motions[substep % 2], motions[1 - substep % 2], climbs.map(|climbs| climbs[substep % 2]));
            launches.extend(earlier.at(
                program,
                core,
                points.node,
                self.snapshots,
                (count - 1 - substep) as f64 / count as f64,
            ));
            let layers = match (earlier.vertical, later.vertical, climb) {
                (Some(earlier), Some(later), Some(climb)) => {
                    Layers::Crossed { earlier: earlier.motion, later: later.motion, mean_rate: climb.rate }
                }
                _ => Layers::Shared,
            };
            let mut mean_wind = self.mean_wind;
            (mean_wind.earlier, mean_wind.later, mean_wind.layers) = (earlier.wind, later.wind, layers);
            launches.push(program.stage("mean_wind", mean_wind));
            if substep == 0 {
                launches.push(program.points_in_double(
                    "substep",
                    space,
                    shape.levels,
                    SetOut { points, step, position, climb },
                ));
                continue;
            }
            let Cartesian { x, y, z } = step.velocity;
            let rates = Vec::from_iter([x, y, z].into_iter().chain(climb.map(|climb| climb.rate)));
            launches.extend([
                program.exchange("wind_rings", &rates, Passage::ToRings(points.atlas.halo)),
                locate(program, substep == 1),
            ]);
            launches.push(program.points_in_double(
                "substep",
                space,
                shape.levels,
                GoOn { points, basis: self.basis, step, departures, position, climb },
            ));
        }
        if let Some(((eta, of_nodes, crossings), climbs)) = self.vertical.zip(climbs) {
            let (height, surface_pressure) = (climbs[(count - 1) % 2].to, core.fields.surface_pressure);
            let thickness = climbs[count % 2].to;
            let landing = Landing {
                points,
                eta,
                position,
                height,
                surface_pressure,
                thickness,
                crossings,
                epsilon: shape.precision.epsilon(),
            };
            launches.push(program.column_in_double("landing", space, shape.levels, landing));
            launches.push(
                program.stage(
                    "landed_layers",
                    Assembly { of_points: thickness, of_nodes, metrics: core.metrics },
                ),
            );
        }
        launches.push(locate(program, count == 1));
        launches
    }
}

/// The vertical part of a substep.
#[derive(Clone, Copy)]
struct Climb {
    eta: Eta,
    /// The mean η̇, at the nodes.
    rate: Field,
    interval: Given,
    /// The heights before and after.
    from: Field,
    to: Field,
}

/// The first substep, which starts at the nodes.
struct SetOut {
    points: Points,
    step: StepBack,
    position: Cartesian<Field>,
    climb: Option<Climb>,
}

impl PointKernel for SetOut {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        self.position.store(at, self.step.of_node(at, &self.points));
        if let Some(Climb { eta, rate, interval, to, .. }) = self.climb {
            at.store(
                to,
                eta.interfaces.at(at, at.index() + 1)
                    - at.gather_here(rate, at.integer(self.points.node)).times(interval),
            );
        }
    }
}

/// A later one, whose positions have been located.
struct GoOn {
    points: Points,
    basis: Basis,
    step: StepBack,
    departures: Departures,
    position: Cartesian<Field>,
    climb: Option<Climb>,
}

impl PointKernel for GoOn {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        let (level, fields) = (at.index(), self.step.velocity);
        let stencil =
            Stencil::new(at, self.points.atlas.elements, self.basis, self.departures.place(at, at.row()));
        let velocity = match self.climb {
            None => componentwise!(field = fields => stencil.at_level(at, field, level)),
            Some(climb) => {
                let above = level.gt(0).select(
                    at.gather(climb.from, at.row(), level - 1),
                    climb.eta.interfaces.at(at, 0.into()),
                );
                let (layer, fraction) = climb.eta.layers.bracket(at, (above + at.load(climb.from)) * 0.5);
                let upper = componentwise!(field = fields => stencil.at_level(at, field, layer));
                self.climb(at, climb, &stencil);
                upper
                    + (componentwise!(field = fields => stencil.at_level(at, field, layer + 1)) - upper)
                        * fraction
            }
        };
        self.position.store(at, self.step.taken(&self.points, self.position.load(at), velocity));
    }
}

impl GoOn {
    /// An interface takes η̇ from the positions of the layers on both its sides.
    #[inline(always)]
    fn climb<P: Gather>(&self, at: P, Climb { eta, rate, interval, from, to }: Climb, own: &Stencil<P::R>) {
        let Departures { source, coordinates: [xi, zeta], .. } = self.departures;
        let (row, next, height) = (at.row(), at.index() + 1, at.load(from));
        let place_below =
            [at.gather(source, row, next), at.gather(xi, row, next), at.gather(zeta, row, next)];
        let (interface, fraction) = eta.interfaces.bracket(at, height);
        let mut rates = [height; 2];
        for (found, stencil) in rates
            .iter_mut()
            .zip([own, &Stencil::new(at, self.points.atlas.elements, self.basis, place_below)])
        {
            let upper = interface.gt(0).select(stencil.at_level(at, rate, interface - 1), 0.0);
            *found = upper + fraction.times(stencil.at_level(at, rate, interface) - upper);
        }
        let mean = rates[0] + at.table(eta.onward).times(rates[1] - rates[0]);
        at.store(to, height - next.lt(from.levels() as i32).select(mean, 0.0).times(interval));
    }
}
