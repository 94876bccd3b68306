//! The floors on thickness and temperature, and the hydrostatic pressure and geopotential.

use super::blow_up::BlowUp;
use super::state::{Fields, State};
use super::thermodynamics::exner_and_thickness;
use super::vertical::{Coordinate, midpoint_pressure};
use crate::kernel::{Column, ColumnKernel, Given, Level, Point, Profile, Real, Var, maths};
use crate::numerics::constants::P0;

#[derive(Clone, Copy)]
pub struct Floors {
    /// As a fraction of the standard thickness.
    pub thickness: f64,
    /// K.
    pub theta: f64,
}

pub struct Hydrostatics {
    pub state: State,
    pub fields: Fields,
    pub coordinate: Coordinate,
    pub floors: Option<Floors>,
    /// Whether to go on to Π and Φ.
    pub diagnose: bool,
}

impl ColumnKernel for Hydrostatics {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let [dp, theta_dp, sum] = Profile::list();
        for k in column.layers() {
            let (thickness, heat) = (k.load(self.state.dp), k.load(self.state.theta_dp));
            k.set(dp, thickness);
            k.set(theta_dp, heat);
            if let Some(floors) = self.floors {
                k.flag(
                    thickness.lt(self.least_thickness(k, floors)) | heat.lt(thickness * Given(floors.theta)),
                );
            }
        }
        if let Some(floors) = self.floors {
            for () in column.while_flagged() {
                self.apply(column, floors, dp, theta_dp);
            }
        }
        if !self.diagnose {
            return;
        }

        // Π = (p/p₀)^κ, and Φ rises by RΘΠ/p through each layer.
        self.coordinate.sum_pressure(column, dp, sum);
        let (ratio, begun, rise) = (dp, sum, theta_dp);
        for k in column.layers() {
            k.alarm(BlowUp::THICKNESS, k.get(dp).le(0.0));
            let pressure_ratio = midpoint_pressure(k, dp, sum) * (1.0 / P0);
            k.set(ratio, pressure_ratio);
            k.set(begun, maths::begin_pow(pressure_ratio));
        }
        for k in column.layers() {
            let (exner, thickness) = exner_and_thickness(k.get(ratio), k.get(begun), k.get(theta_dp));
            k.store(self.fields.exner, exner);
            k.set(rise, thickness);
        }
        let mut below = Var::new(column.surface(self.fields.surface_geopotential));
        for k in column.upward(0..column.depth()) {
            k.set(sum, below.get());
            below.increase(k.get(rise));
        }
        for k in column.layers() {
            k.store(self.fields.geopotential, k.get(sum) + k.get(rise).times(0.5));
        }
    }
}

impl Hydrostatics {
    #[inline(always)]
    fn least_thickness<L: Level>(&self, k: L, floors: Floors) -> L::R {
        k.table(self.coordinate.standard_thickness) * Given(floors.thickness)
    }

    /// Thin layers take mass from the others, in proportion to what those have to spare, and keep
    /// their θ. If the whole column is too thin, the thick layers give all they have to spare.
    #[inline(always)]
    fn apply<C: Column>(&self, column: C, floors: Floors, dp: Profile, theta_dp: Profile) {
        let zero = C::R::zero();
        let (mut spare, mut lacking) = (Var::new(zero), Var::new(zero));
        for k in column.downward(0..column.depth()) {
            let excess = k.get(dp) - self.least_thickness(k, floors);
            spare.increase(excess.max(zero));
            lacking.increase(excess.min(zero));
        }
        for k in column.layers() {
            let (old, least) = (k.get(dp), self.least_thickness(k, floors));
            let total = spare.get() + lacking.get();
            let has_enough = total.ge(zero);
            let kept = has_enough.select((old - least).max(zero), (old - least).min(zero));
            let new = least + kept * (total / has_enough.select(spare.get(), lacking.get()));

            let has_thin_layer = lacking.get().lt(zero);
            let thickness = has_thin_layer.select(new, old);
            let heat = has_thin_layer.select(k.get(theta_dp) / old * new, k.get(theta_dp));
            let heat = heat.max(thickness * Given(floors.theta));
            k.set(dp, thickness);
            k.set(theta_dp, heat);
            k.store(self.state.dp, thickness);
            k.store(self.state.theta_dp, heat);
        }
    }
}
