//! Gives each cell the mass that the fixer has chosen, within its points' bounds, and assembles the result.

use super::cells::{Cell, Masses};
use super::interpolation::Arrivals;
use crate::dynamics::Metrics;
use crate::kernel::{
    Cells, Element, Field, Node, Plane, Primitives, Real, Stage, Table, Var, for_points, plane, uniform,
};
use crate::numerics::gll::POINTS;
use crate::transport::sharing::shared;

/// Where a cell's new mass comes from.
#[derive(Clone, Copy)]
pub enum Target {
    /// The share of [`Masses::spread`], for each tracer and level.
    Share(Table),
    Given(Cells),
}

pub struct Limit {
    pub arrivals: Arrivals,
    pub thickness: Field,
    pub metrics: Metrics,
    /// Without one, nothing is limited.
    pub target: Option<Target>,
    pub is_least_squares: bool,
    pub tracer_mass: Field,
    /// The mass that each cell ends with; and if that is to be checked, the part of it that lies beyond the bounds.
    pub delivered: Cells,
    pub overshoot: Option<Cells>,
}

impl Stage for Limit {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let (air, arrivals) =
            (e.hold(self.metrics.on(e).jacobian() * e.field(self.thickness)), self.arrivals.on(e));
        for e in e.tracers() {
            let cell = Cell { air, bounds: arrivals.bounds(e), ratio: arrivals.ratio(e) };
            let (masses, mut ratio) = (cell.masses(e), cell.ratio);
            if let Some(target) = self.target {
                let target = match target {
                    Target::Share(share) => masses.spread(e.table(share)),
                    Target::Given(targets) => e.cell(targets),
                };
                ratio = if self.is_least_squares {
                    shift_evenly(e, &cell, masses, target)
                } else {
                    spread_by_room(e, &cell, masses, target)
                };
            }
            let mass = e.hold(air * ratio);
            e.emit(0, mass);
            e.keep(self.delivered, e.quadrature(&mass));
            if let Some(overshoot) = self.overshoot {
                let [least, greatest] = &cell.bounds;
                e.keep(
                    overshoot,
                    cell.mass_of(
                        e,
                        plane!(e, |p| (least[p] - ratio[p]).max(ratio[p] - greatest[p]).max(0.0)),
                    ),
                );
            }
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        for node in node.tracers() {
            node.store(self.tracer_mass, node.assembled(0));
        }
    }
}

/// Clips each point, and then moves all by the same share of their way to a bound.
#[inline(always)]
fn spread_by_room<E: Element>(e: E, cell: &Cell<E::R>, masses: Masses<E::R>, target: E::R) -> Plane<E::R> {
    let [least, greatest] = &cell.bounds;
    let clipped = plane!(e, |p| cell.ratio[p].min(greatest[p]).max(least[p]));
    let mass = cell.mass_of(e, clipped);
    let rises = target.gt(mass);
    let share = shared((target - mass).abs(), rises.select(masses.most - mass, mass - masses.least));
    let moved = plane!(e, |p| clipped[p] + share.times(rises.select(greatest[p], least[p]) - clipped[p]));

    // Only a target beyond the cell's bounds, or bounds that have crossed, can take a point out of its own.
    let (mut ratio, mut strays) = (Var::at_each_point(e, moved), share.lt(0.0));
    for_points!(e, |p| strays = strays | moved[p].lt(least[p]) | moved[p].gt(greatest[p]));
    for () in strays.somewhere() {
        let [floor, ceiling] = cell.range(e);
        for_points!(e, |p| ratio[p].set(moved[p].min(ceiling).max(floor)));
    }
    plane!(e, |p| ratio[p].get())
}

/// The least-squares solution: q + λ, clipped. Each turn finds the λ that would do if no further point met its bound,
/// and pins for good those that overshoot on the worse side (Bitran and Hax, 1981).
#[inline(always)]
fn shift_evenly<E: Element>(e: E, cell: &Cell<E::R>, masses: Masses<E::R>, target: E::R) -> Plane<E::R> {
    let (ratio, [floor, ceiling]) = (&cell.ratio, cell.range(e));
    let largest = e.greatest(&plane!(e, |p| (cell.air[p] * ratio[p]).abs()));
    let slack = target.abs().max(largest) * (10.0 * E::R::precision().epsilon());
    let is_widened = target.lt(masses.least - slack) | target.gt(masses.most + slack);
    let least = plane!(e, |p| is_widened.select(floor, cell.bounds[0][p]));
    let greatest = plane!(e, |p| is_widened.select(ceiling, cell.bounds[1][p]));

    // λ lies between these.
    let (mut lowest, mut highest) =
        (Var::new(E::R::lit(f64::NEG_INFINITY)), Var::new(E::R::lit(f64::INFINITY)));
    let mut shift = Var::new(E::R::zero());
    for () in E::R::repeat(POINTS + 1) {
        let (mut free, mut pinned) = (e.blank(), e.blank());
        for_points!(e, |p| {
            let (is_low, is_high) =
                ((ratio[p] + highest.get()).le(least[p]), (ratio[p] + lowest.get()).ge(greatest[p]));
            free[p] = (is_low | is_high).select(0.0, 1.0);
            pinned[p] = is_low.select(least[p], is_high.select(greatest[p], ratio[p]));
        });
        let free_air = cell.mass_of(e, free);
        let trial = shared(target - cell.mass_of(e, pinned), free_air).max(lowest.get()).min(highest.get());
        let shifted = e.hold(*ratio + uniform(trial));
        let gain = cell
            .mass_of(e, plane!(e, |p| free[p] * (shifted[p].min(greatest[p]).max(least[p]) - shifted[p])));
        shift.set(trial);
        highest.set(gain.gt(0.0).select(trial, highest.get()));
        lowest.set(gain.lt(0.0).select(trial, lowest.get()));
        if gain.abs().gt(0.0).is_nowhere() {
            break;
        }
    }
    plane!(e, |p| (ratio[p] + shift.get()).min(greatest[p]).max(least[p]))
}
