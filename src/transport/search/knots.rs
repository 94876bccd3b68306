//! Finding a value among the levels.

use crate::backend::{Device, Program};
use crate::kernel::{Gather, Int, Real, Space, Surface, Var};

/// Increasing values, between which something is linear.
#[derive(Clone, Copy)]
pub struct Knots {
    values: Surface,
    count: usize,
}

impl Knots {
    pub fn declare(program: &mut Program, count: usize) -> Self {
        Self { values: program.surface_of("knots", Space::List(count)), count }
    }

    pub fn upload(self, device: &mut Device, value: impl Fn(usize) -> f64) {
        device.write_surface(self.values, value);
    }

    #[inline(always)]
    pub fn at<P: Gather>(self, at: P, knot: Int<P::R>) -> P::R {
        at.gather_surface(self.values, knot)
    }

    /// The knot before `x`, and how far `x` lies from it to the next. Beyond the ends it is held there.
    #[inline(always)]
    pub fn bracket<P: Gather>(self, at: P, x: P::R) -> (Int<P::R>, P::R) {
        self.bracket_from(at, at.index(), x)
    }

    /// The same, from another knot than this level's.
    #[inline(always)]
    pub fn bracket_from<P: Gather>(self, at: P, guess: Int<P::R>, x: P::R) -> (Int<P::R>, P::R) {
        bracket(
            guess,
            self.count,
            x,
            #[inline(always)]
            |knot| self.at(at, knot),
        )
    }

    /// Those of another list, at a place that [`bracket`](Self::bracket) has found.
    #[inline(always)]
    pub fn between<P: Gather>(self, at: P, (knot, fraction): (Int<P::R>, P::R)) -> P::R {
        self.at(at, knot) + fraction.times(self.at(at, knot + 1) - self.at(at, knot))
    }
}

/// The same among any `count` values, of which there are two at least. The search starts at `guess`.
#[inline(always)]
pub fn bracket<R: Real>(guess: Int<R>, count: usize, x: R, value: impl Fn(Int<R>) -> R) -> (Int<R>, R) {
    let last = count as i32 - 2;
    let mut knot = Var::new(guess.min(last));
    for () in R::repeat(count) {
        let (back, on) =
            (x.lt(value(knot.get())) & knot.get().gt(0), x.ge(value(knot.get() + 1)) & knot.get().lt(last));
        if (back | on).is_nowhere() {
            break;
        }
        knot.increase(back.select_int(-1, on.select_int(1, 0)));
    }
    let (before, after) = (value(knot.get()), value(knot.get() + 1));
    (knot.get(), after.gt(before).select((x - before) / (after - before), 1.0).max(0.0).min(1.0))
}
