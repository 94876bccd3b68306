//! The vertical coordinate as kernels see it, and sums and searches down a column.

use super::hybrid::Hybrid;
use crate::backend::Program;
use crate::kernel::{Column, Int, Level, Point, Primitives, Profile, Real, Table, Var};
use crate::numerics::constants::P0;

#[derive(Clone, Copy)]
pub struct Coordinate {
    pub top_pressure: f64,
    /// dp₀, the thickness where pₛ = p₀.
    pub standard_thickness: Table,
    /// B at the interface below each layer.
    pub b_below: Table,
    thickness: [Table; 2],
    pressure: [Table; 2],
}

impl Coordinate {
    pub fn declare(program: &mut Program, levels: &Hybrid) -> Self {
        Self {
            top_pressure: levels.top_pressure(),
            standard_thickness: program.table("standard thickness", |k| levels.thickness(k, P0)),
            b_below: program.table("B below", |k| levels.b_interface[k + 1]),
            thickness: [
                program.table("ΔA p0", |k| levels.delta_a(k) * P0),
                program.table("ΔB", |k| levels.delta_b(k)),
            ],
            pressure: [
                program.table("A p0", |k| levels.a_mid[k] * P0),
                program.table("B", |k| levels.b_mid[k]),
            ],
        }
    }

    /// See [`Hybrid::thickness`].
    #[inline(always)]
    pub fn thickness<P: Point>(&self, at: P, surface_pressure: P::R) -> P::R {
        at.table(self.thickness[0]) + at.table(self.thickness[1]) * surface_pressure
    }

    /// See [`Hybrid::pressure`].
    #[inline(always)]
    pub fn pressure<P: Point>(&self, at: P, surface_pressure: P::R) -> P::R {
        at.table(self.pressure[0]) + at.table(self.pressure[1]) * surface_pressure
    }

    #[inline(always)]
    pub fn b_mid<P: Point>(&self, at: P) -> P::R {
        at.table(self.pressure[1])
    }

    /// Sets `above` to the pressure at each layer's upper interface, and returns that at the surface.
    #[inline(always)]
    pub fn sum_pressure<C: Column>(&self, column: C, dp: Profile, above: Profile) -> C::R {
        sum_downward(column, C::R::given(self.top_pressure), dp, above)
    }
}

/// Sets `above` to `start` plus the sum over the layers above each layer, and returns the whole sum.
#[inline(always)]
pub fn sum_downward<C: Column>(column: C, start: C::R, terms: Profile, above: Profile) -> C::R {
    let mut sum = Var::new(start);
    for k in column.downward(0..column.depth()) {
        let term = k.get(terms);
        k.set(above, sum.get());
        sum.increase(term);
    }
    sum.get()
}

/// The sum over all layers.
#[inline(always)]
pub fn column_total<C: Column>(column: C, terms: Profile) -> C::R {
    let mut sum = Var::new(C::R::zero());
    for k in column.downward(0..column.depth()) {
        sum.increase(k.get(terms));
    }
    sum.get()
}

/// The pressure halfway between a layer's interfaces, after [`Coordinate::sum_pressure`].
#[inline(always)]
pub fn midpoint_pressure<L: Level>(k: L, dp: Profile, above: Profile) -> L::R {
    k.get(above) + k.get(dp).times(0.5)
}

/// The last level up to `last` whose coordinate is at most `wanted`, or 0. It halves the range at each step.
#[inline(always)]
pub fn last_above<L: Level>(k: L, coordinate: Profile, wanted: L::R, last: i32) -> Int<L::R> {
    let mut found = Int::from(0);
    for bit in (0..last.checked_ilog2().map_or(0, |highest| highest + 1)).rev() {
        let further = (found + (1 << bit)).min(last);
        found = k.at(coordinate, further).le(wanted).select_int(further, found);
    }
    found
}

/// Turns each profile from the layers' outflow δ into W = B Σδ − Σ_{l≤k} δ, which is 0 at the top and at the surface.
#[inline(always)]
pub fn vertical_fluxes<C: Column, const N: usize>(column: C, b_below: Table, profiles: [Profile; N]) {
    let zero = C::R::zero();
    let mut sums: [Var<C::R>; N] = std::array::from_fn(
        #[inline(always)]
        |_| Var::new(zero),
    );
    for k in column.downward(0..column.depth()) {
        for (sum, profile) in sums.iter_mut().zip(profiles) {
            sum.increase(k.get(profile));
            k.set(profile, sum.get());
        }
    }
    for k in column.layers() {
        for (sum, profile) in sums.iter().zip(profiles) {
            k.set(profile, k.table(b_below) * sum.get() - k.get(profile));
        }
    }
    for k in column.once() {
        for profile in profiles {
            k.set_fixed(profile, -1, zero);
        }
    }
}
