//! Vertical diffusion in a boundary layer, by one backward-Euler step.

use crate::kernel::maths::exp;
use crate::kernel::{Column, Level, Primitives, Profile, Real, Var};

/// Pa: the top of the boundary layer, and the depth over which mixing dies away above it.
const TOP: f64 = 85_000.0;
const FADING: f64 = 10_000.0;

/// The share of the surface's diffusivity that is left at a pressure.
#[inline(always)]
pub fn share_at<R: Real>(pressure: R) -> R {
    let above = (-pressure + TOP).max(0.0) * (1.0 / FADING);
    exp(-(above * above))
}

/// Solves m (ψ − ψ⁰) = Δ(c Δψ) for each of the `values`, with no flux at the ends. `exchange` holds the c below each
/// layer, in the units of `mass`, and 0 at the ground; it is used up.
#[inline(always)]
pub fn mix<C: Column, const N: usize>(column: C, mass: Profile, exchange: Profile, values: [Profile; N]) {
    // Going down, ψ of each layer becomes a value plus a share of that below.
    let mut held_above = Var::new(C::R::zero());
    let mut from_above = values.map(
        #[inline(always)]
        |_| Var::new(C::R::zero()),
    );
    for k in column.downward(0..column.depth()) {
        let (own, below) = (k.get(mass), k.get(exchange));
        let held = own + held_above.get();
        let per_total = (held + below).recip();
        for (&value, inflow) in values.iter().zip(&mut from_above) {
            let partial = (own.times(k.get(value)) + inflow.get()) * per_total;
            k.set(value, partial);
            inflow.set(below * partial);
        }
        k.set(exchange, below * per_total);
        held_above.set(held * below * per_total);
    }
    let mut of_below = values.map(
        #[inline(always)]
        |_| Var::new(C::R::zero()),
    );
    for k in column.upward(0..column.depth()) {
        for (&value, below) in values.iter().zip(&mut of_below) {
            below.set(k.get(value) + k.get(exchange).times(below.get()));
            k.set(value, below.get());
        }
    }
}
