//! The kernels that sum mass and energy down each column. They are in double precision in any run, since a
//! budget is the small difference between two such sums.

use crate::dynamics::Fields;
use crate::kernel::{Column, ColumnKernel, Field, Level, Point, Primitives, Profile, Real, Surface, Var};
use crate::numerics::constants::{CP, R_DRY};

#[derive(Clone, Copy)]
pub struct AirSums {
    pub fields: Fields,
    pub top_pressure: f64,
    pub sums: [Surface; 4],
}

impl ColumnKernel for AirSums {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let terms @ [mass, kinetic, internal, potential] = Profile::list();
        let state = &self.fields.state;
        for k in column.layers() {
            let dp = k.load(state.dp);
            k.set(mass, dp);
            k.set(kinetic, state.wind.load(k).kinetic_energy() * dp);
            // cp ΘΠ + p ΔΦ, where p ΔΦ = −R ΘΠ.
            k.set(internal, k.load(state.theta_dp) * k.load(self.fields.exner) * (CP - R_DRY));
            k.set(potential, k.load(self.fields.geopotential) * dp);
        }
        for k in column.once() {
            // The work done against the pressure at the model top, p_top Φ_top.
            let top_pressure = C::R::given(self.top_pressure);
            let rise = k.get(internal) * (R_DRY / (CP - R_DRY)) / (top_pressure + k.get(mass) * 0.5);
            k.set(internal, k.get(internal) + top_pressure * (k.load(self.fields.geopotential) + rise * 0.5));
        }
        store_sums(column, terms, self.sums);
    }
}

#[derive(Clone, Copy)]
pub struct TracerSums {
    pub mass: Field,
    pub dp: Field,
    pub sums: [Surface; 2],
}

impl ColumnKernel for TracerSums {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let terms @ [mass, variance] = Profile::list();
        for column in column.tracers() {
            for k in column.layers() {
                let tracer = k.load(self.mass);
                k.set(mass, tracer);
                k.set(variance, tracer * (tracer / k.load(self.dp)));
            }
            store_sums(column, terms, self.sums);
        }
    }
}

/// Sums each profile down the column, into its surface.
#[inline(always)]
fn store_sums<C: Column, const N: usize>(column: C, profiles: [Profile; N], surfaces: [Surface; N]) {
    let zero = C::R::zero();
    let mut sums = [zero; N].map(Var::new);
    for k in column.downward(0..column.depth()) {
        for (sum, profile) in sums.iter_mut().zip(profiles) {
            sum.increase(k.get(profile));
        }
    }
    for k in column.once() {
        for (sum, surface) in sums.iter().zip(surfaces) {
            k.store_surface(surface, sum.get());
        }
    }
}
