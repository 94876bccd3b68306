//! Limiters, which move tracer mass within an element and keep its total. Masses hold the factor J.

use crate::backend::{Element, Plane, Pointwise, Real, Var, for_points, lazy, plane};
use crate::dynamics::settings::Limiter;

/// The iterative limiter stops at an excess of this share of the mass. HOMME holds it in single precision.
const TOLERANCE: f64 = 5e-14_f32 as f64;
const MOST_ITERATIONS: usize = 15;
/// A bound that no mixing ratio reaches.
const UNBOUNDED: f64 = 1e100;
/// Less than this counts as nothing to divide by.
const NEGLIGIBLE: f64 = 1e-290;

/// `amount / among`, or 0 if `among` is negligible.
#[inline(always)]
fn shared<R: Real>(amount: R, among: R) -> R {
    let usable = among.gt(R::lit(NEGLIGIBLE));
    R::select(usable, amount, R::zero()) * R::select(usable, among, R::lit(1.0)).recip()
}

/// The sign-preserving limiter, or none: zeroes the values of the minority sign and rescales the rest.
#[inline(always)]
pub fn without_bounds<E: Element>(e: E, limiter: Limiter, mass: Plane<E::R>) -> Plane<E::R> {
    if limiter != Limiter::SignPreserving {
        return mass;
    }
    let (total, zero) = (e.quadrature(&mass), E::R::zero());
    let kept = plane!(e, |p| E::R::select(total.ge(zero), mass[p].max(zero), mass[p].min(zero)));
    let scale = shared(total.abs(), e.quadrature(&kept).abs());
    plane!(e, |p| kept[p] * scale)
}

/// The air in an element, which all its tracers share.
pub struct Air<R: Real> {
    mass: Plane<R>,
    per_mass: Plane<R>,
    total: R,
    per_total: R,
    /// An element that has been emptied is not limited.
    is_positive: R::Mask,
}

impl<R: Real> Air<R> {
    #[inline(always)]
    pub fn new<E: Element<R = R>>(e: E, mass: Plane<R>) -> Self {
        let total = e.quadrature(&mass);
        Self {
            // The sum changes no real mass, and keeps an empty point within the range of `recip`.
            per_mass: plane!(e, |p| (mass[p] + NEGLIGIBLE).recip()),
            total,
            per_total: total.recip(),
            is_positive: total.gt(R::zero()),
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
        let relaxed =
            [R::select(acts, least.min(mean), least), R::select(acts, greatest.max(mean), greatest)];
        let bounds =
            [R::select(acts, relaxed[0], R::lit(-UNBOUNDED)), R::select(acts, relaxed[1], R::lit(UNBOUNDED))];

        let ratio = lazy!(|p| tracer[p] * self.per_mass[p]);
        let limited = match limiter {
            Limiter::Iterative => self.clip_and_spread_evenly(e, ratio, bounds, total.abs() * TOLERANCE),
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
        ratio: impl Pointwise<R>,
        [least, greatest]: [R; 2],
        total: R,
    ) -> Plane<R> {
        let clipped = plane!(e, |p| ratio.at(p).max(least).min(greatest) * self.mass[p]);
        let clipped_total = e.quadrature(&clipped);
        let excess = R::select(self.is_positive, total - clipped_total, R::zero());
        let bound = R::select(excess.gt(R::zero()), greatest, least);
        // What would bring every point to the bound. It has the sign of the excess.
        let room = bound.mul_add(self.total, -clipped_total);
        // The bounds take in the mean, so only rounding can make the excess more than the room.
        let share = shared(excess.abs(), room.abs()).min(R::lit(1.0));
        plane!(e, |p| bound.mul_add(self.mass[p], -clipped[p]).mul_add(share, clipped[p]))
    }

    /// Gives the excess equally to the points that are not at the bound they move toward, and clips
    /// again. A lane that has converged is within its bounds, so further turns leave it unchanged.
    #[inline(always)]
    fn clip_and_spread_evenly<E: Element<R = R>>(
        &self,
        e: E,
        ratio: impl Pointwise<R>,
        [least, greatest]: [R; 2],
        tolerance: R,
    ) -> Plane<R> {
        let mut current = Var::plane(e, &plane!(e, |p| ratio.at(p)));
        for () in R::repeat(MOST_ITERATIONS) {
            let clipped = plane!(e, |p| current[p].get().max(least).min(greatest));
            let excess = e.quadrature(&plane!(e, |p| (current[p].get() - clipped[p]) * self.mass[p]));
            for_points!(e, |p| {
                current[p].set(clipped[p]);
            });
            let unconverged = excess.abs().gt(tolerance);
            if R::none(unconverged) {
                break;
            }
            let bound = R::select(excess.gt(R::zero()), greatest, least);
            let room = plane!(e, |p| (bound - clipped[p]).abs());
            let free_air = plane!(e, |p| R::select(room[p].gt(R::zero()), self.mass[p], R::zero()));
            let increment = shared(excess, e.quadrature(&free_air));
            for_points!(e, |p| {
                current[p].set(R::select(
                    unconverged & room[p].gt(R::zero()),
                    clipped[p] + increment,
                    clipped[p],
                ));
            });
        }
        plane!(e, |p| current[p].get() * self.mass[p])
    }
}
