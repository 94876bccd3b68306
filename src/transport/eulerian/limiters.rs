//! Limiters, which move tracer mass within an element and keep its total. Masses hold the factor J.

use crate::dynamics::settings::Limiter;
use crate::kernel::{
    Element, Formula, Mask, Plane, Primitives, Real, Scalar, Var, for_points, plane, uniform,
};
use crate::transport::sharing::shared;

/// The iterative limiter stops at an excess of this share of the mass. HOMME holds it in single precision.
const TOLERANCE: f64 = 5e-14_f32 as f64;
const MOST_ITERATIONS: usize = 15;

/// The sign-preserving limiter, or none: zeroes the values of the minority sign and rescales the rest.
#[inline(always)]
pub fn without_bounds<E: Element>(e: E, limiter: Limiter, mass: Plane<E::R>) -> Plane<E::R> {
    if limiter != Limiter::SignPreserving {
        return mass;
    }
    let (total, zero) = (e.quadrature(&mass), E::R::zero());
    let kept = plane!(e, |p| total.ge(zero).select(mass[p].max(zero), mass[p].min(zero)));
    let scale = shared(total.abs(), e.quadrature(&kept).abs());
    e.hold(kept * uniform(scale))
}

/// The air in an element, which all its tracers share.
pub struct AirMass<R: Real> {
    mass: Plane<R>,
    per_mass: Plane<R>,
    total: R,
    per_total: R,
    /// An element that has been emptied is not limited.
    is_positive: Mask<R>,
}

impl<R: Real> AirMass<R> {
    #[inline(always)]
    pub fn new<E: Element<R = R>>(e: E, mass: Plane<R>) -> Self {
        let total = e.quadrature(&mass);
        Self {
            // The sum changes no real mass, and keeps an empty point within the range of `recip`.
            per_mass: e.hold((mass + R::precision().negligible()).recip()),
            total,
            per_total: total.recip(),
            is_positive: total.gt(0.0),
            mass,
        }
    }

    /// The tracer with its mixing ratio held within the bounds, and the bounds, which are first
    /// relaxed to take in the element's mean.
    #[inline(always)]
    pub fn limit<E: Element<R = R>>(
        &self,
        e: E,
        limiter: Limiter,
        tracer: &Plane<R>,
        [least, greatest]: [R; 2],
    ) -> (Plane<R>, [R; 2]) {
        let total = e.quadrature(tracer);
        let (mean, acts) = (total * self.per_total, self.is_positive);
        let relaxed = [acts.select(least.min(mean), least), acts.select(greatest.max(mean), greatest)];
        let unbounded = R::precision().unbounded();
        let bounds = [acts.select(relaxed[0], -unbounded), acts.select(relaxed[1], unbounded)];

        let ratio = *tracer * self.per_mass;
        let limited = match limiter {
            Limiter::Iterative => self.clip_and_spread_evenly(
                e,
                ratio,
                bounds,
                total.abs() * R::precision().tolerance(TOLERANCE, 0.1),
            ),
            _ => self.clip_and_spread_by_room(e, ratio, bounds, total),
        };
        (limited, relaxed)
    }

    /// Gives the excess to each point in proportion to its distance from the bound it moves toward:
    /// every point goes the same share of its way there.
    #[inline(always)]
    fn clip_and_spread_by_room<E: Element<R = R>>(
        &self,
        e: E,
        ratio: Scalar<impl Formula<R = R>>,
        [least, greatest]: [R; 2],
        total: R,
    ) -> Plane<R> {
        let clipped = plane!(e, |p| ratio.at(p).max(least).min(greatest) * self.mass[p]);
        let clipped_total = e.quadrature(&clipped);
        let excess = self.is_positive.select(total - clipped_total, 0.0);
        let bound = excess.gt(0.0).select(greatest, least);
        // What would bring every point to the bound. It has the sign of the excess.
        let room = bound.times(self.total) - clipped_total;
        // The bounds take in the mean, so only rounding can make the excess more than the room.
        let share = shared(excess.abs(), room.abs()).min(1.0);
        e.hold(clipped + uniform(share) * (uniform(bound) * self.mass - clipped))
    }

    /// Gives the excess equally to the points that are not at the bound they move toward, and clips
    /// again. A lane that has converged is within its bounds, so further turns leave it unchanged.
    #[inline(always)]
    fn clip_and_spread_evenly<E: Element<R = R>>(
        &self,
        e: E,
        ratio: Scalar<impl Formula<R = R>>,
        [least, greatest]: [R; 2],
        tolerance: R,
    ) -> Plane<R> {
        let mut current = Var::at_each_point(e, e.hold(ratio));
        for () in R::repeat(MOST_ITERATIONS) {
            let clipped = plane!(e, |p| current[p].get().max(least).min(greatest));
            let excess = e.quadrature(&plane!(e, |p| (current[p].get() - clipped[p]) * self.mass[p]));
            for_points!(e, |p| {
                current[p].set(clipped[p]);
            });
            let unconverged = excess.abs().gt(tolerance);
            if unconverged.is_nowhere() {
                break;
            }
            let bound = excess.gt(0.0).select(greatest, least);
            let room = plane!(e, |p| (bound - clipped[p]).abs());
            let free_air = plane!(e, |p| room[p].gt(0.0).select(self.mass[p], 0.0));
            let increment = shared(excess, e.quadrature(&free_air));
            for_points!(e, |p| {
                current[p].set((unconverged & room[p].gt(0.0)).select(clipped[p] + increment, clipped[p]));
            });
        }
        plane!(e, |p| current[p].get() * self.mass[p])
    }
}
