//! The sea's fluxes, and the mixing that spreads them upward.

use super::column::{MoistColumn, mixing_ratio, specific};
use super::sea;
use crate::dynamics::column_total;
use crate::dynamics::thermodynamics::exner;
use crate::kernel::{Column, Gather, Level, Point, Primitives, Profile, Real, Surface};
use crate::numerics::constants::GRAVITY;
use crate::physics::mixing::{mix, share_at};

/// `dcmip16_pbl_type`.
#[derive(Clone, Copy, PartialEq)]
pub enum BoundaryLayer {
    /// 0: Reed and Jablonowski's, whose diffusivity is even up to 850 hPa.
    ByPressure,
    /// 1: Bryan's, whose diffusivity is a cubic in the height.
    ByHeight,
}

const KARMAN: f64 = 0.4;
/// Of Bryan's layer, m.
const DEPTH: f64 = 1000.0;
/// Where a column keeps its lowest wind's speed and height, in the margin of a profile.
const SPEED: isize = -1;
const HEIGHT: isize = -2;

impl BoundaryLayer {
    /// Returns the profiles of the new u and v, which are those of the pressure and the temperature.
    #[inline(always)]
    pub fn apply<C: Column>(self, column: C, air: MoistColumn, sea_temperature: Surface) -> [Profile; 2] {
        let ([mass, of_heat, of_wind], vapour) = (air.spare, air.water[0]);
        let (lowest, wind) = (column.depth() - 1, air.atmosphere.fields.state.wind);
        for k in column.levels(lowest..lowest + 1) {
            k.set_fixed(vapour, SPEED, wind.load(k).dot(wind.load(k)).sqrt());
            k.set_fixed(vapour, HEIGHT, air.height(k, 0));
        }
        for k in column.layers() {
            k.set(mass, k.get(air.dry_mass) * (k.get(vapour) + 1.0));
            k.set(of_wind, self.shape(k, air));
        }
        let total_mass = column_total(column, mass);
        for k in column.levels(lowest..lowest + 1) {
            sea::warm_and_moisten(k, air, sweep(k, air), k.surface(sea_temperature), total_mass * GRAVITY);
            k.set(mass, k.get(air.dry_mass) * (k.get(vapour) + 1.0));
        }

        for k in column.layers() {
            let (speed, is_inner) = (k.fixed(vapour, SPEED), k.index().lt(lowest as i32));
            let density = (air.density(k, 0) + air.density(k, 1)) * 0.5;
            let exchange =
                density * speed * k.get(of_wind) * air.interval / (air.height(k, 0) - air.height(k, 1));
            k.set(of_heat, is_inner.select(exchange * self.strength(C::R::lit(sea::TRANSFER)), 0.0));
            k.set(of_wind, is_inner.select(exchange * self.strength(sea::drag(speed)), 0.0));
        }
        let [u, v] = [air.pressure, air.temperature];
        for k in column.layers() {
            k.set(air.theta, k.get(air.temperature) / exner(k.get(air.pressure)));
            k.set(vapour, specific(k.get(vapour)));
            k.set(u, k.load(wind.u));
            k.set(v, k.load(wind.v));
        }
        for k in column.levels(lowest..lowest + 1) {
            let slowing = sea::drag(k.fixed(vapour, SPEED)) * sweep(k, air) + 1.0;
            k.set(u, k.get(u) / slowing);
            k.set(v, k.get(v) / slowing);
        }
        mix(column, mass, of_heat, [air.theta, vapour]);
        mix(column, mass, of_wind, [u, v]);
        for k in column.layers() {
            k.set(vapour, mixing_ratio(k.get(vapour)));
        }
        [u, v]
    }

    /// The diffusivity below a layer is this length, times the lowest wind's speed, times the [`strength`](Self::strength).
    #[inline(always)]
    fn shape<L: Level>(self, k: L, air: MoistColumn) -> L::R {
        if self == Self::ByPressure {
            return k.fixed(air.water[0], HEIGHT)
                * share_at((k.get(air.pressure) + k.near(air.pressure, 1)) * 0.5);
        }
        let height = air.height(k, 0) - k.get(air.dry_mass) / k.get(air.dry_density) * 0.5;
        let rest = (-height * (1.0 / DEPTH) + 1.0).max(0.0);
        height * rest * rest * KARMAN
    }

    #[inline(always)]
    fn strength<R: Real>(self, bulk_coefficient: R) -> R {
        if self == Self::ByPressure { bulk_coefficient } else { bulk_coefficient.sqrt() }
    }
}

/// The distance that the lowest wind covers in a step, over its height.
#[inline(always)]
fn sweep<L: Level>(k: L, air: MoistColumn) -> L::R {
    k.fixed(air.water[0], SPEED) * air.interval / k.fixed(air.water[0], HEIGHT)
}
