//! The warm rain of Kessler (1969), in the form of Klemp, Skamarock and Park (2015): `dcmip16_prec_type = 0`.
//!
//! Its formulas are in cgs units. DCMIP's code keeps some values in single precision, which shows in the results.

use super::column::MoistColumn;
use crate::kernel::maths::{exp, floor, power, single};
use crate::kernel::{Column, Gather, Level, Point, Primitives, Profile, Real, Var};
use crate::numerics::constants::{KAPPA, LATENT_HEAT, P0, WATER_DENSITY};

/// The scheme's own cp, J/(kg K), and R/cp.
const OWN_CP: f64 = 1003.0;
const OWN_KAPPA: f64 = 0.2875;
/// Cloud past this turns to rain at this rate, 1/s.
const CLOUD_THRESHOLD: f64 = 0.001;
const AUTOCONVERSION: f64 = 0.001_f32 as f64;
/// In a substep, rain falls through at most this share of a layer.
const COURANT: f64 = 0.8;
/// No sound column needs more, and one that has blown up must not hold the run.
const MOST_SUBSTEPS: f64 = 1e4;
/// Where a column keeps the substeps that it has left, and its precipitation, in the margin of a profile.
const LEFT: isize = -1;
const FALLEN: isize = -2;

#[derive(Clone, Copy)]
struct Kessler<'a> {
    air: MoistColumn<'a>,
    /// 3.8 over the pressure in hPa.
    gamma: Profile,
    /// The rain times its speed.
    fall: Profile,
    /// The lowest level.
    ground: isize,
}

/// Returns the profile and the level at which it leaves the precipitation, m/s.
#[inline(always)]
pub fn rain<C: Column>(column: C, air: MoistColumn) -> (Profile, isize) {
    let scheme = Kessler { air, gamma: air.spare[1], fall: air.spare[2], ground: column.depth() - 1 };
    let (Kessler { gamma, fall, ground, .. }, rain) = (scheme, air.water[2]);
    let substeps = scheme.count_substeps(column);
    for k in column.once() {
        k.set_fixed(gamma, LEFT, substeps);
        k.set_fixed(gamma, FALLEN, C::R::zero());
        k.flag(substeps.gt(0.0));
    }
    for () in column.while_flagged() {
        for k in column.layers() {
            k.set(fall, k.get(rain) * scheme.speed(k));
        }
        for k in column.layers() {
            scheme.substep(k, C::R::given(air.interval.0) / substeps);
        }
        for k in column.once() {
            let (left, so_far) = (k.fixed(gamma, LEFT), k.fixed(gamma, FALLEN));
            let fallen =
                k.fixed(air.dry_density, ground) * k.fixed(fall, ground) / (substeps * WATER_DENSITY);
            k.set_fixed(gamma, FALLEN, left.gt(0.0).select(so_far + fallen, so_far));
            k.set_fixed(gamma, LEFT, left - 1.0);
            k.flag(left.gt(1.0));
        }
    }
    for k in column.layers() {
        let per_kelvin = air.pressure_per_kelvin(k);
        let pressure = power(per_kelvin * k.get(air.theta) * (1.0 / P0), C::R::lit(1.0 / (1.0 - KAPPA))) * P0;
        k.set(air.pressure, pressure);
        k.set(air.temperature, pressure / per_kelvin);
    }
    (gamma, FALLEN)
}

/// xʸ, for an exponent that DCMIP's code gives in single precision.
#[inline(always)]
fn raised<R: Real>(x: R, y: f32) -> R {
    power(x, R::lit(y.into()))
}

impl Kessler<'_> {
    /// Of the dry air so many layers further down, g/cm³.
    #[inline(always)]
    fn density<L: Level>(self, k: L, offset: isize) -> L::R {
        single(k.near(self.air.dry_density, offset) * 0.001)
    }

    /// At which the rain falls, m/s.
    #[inline(always)]
    fn speed<L: Level>(self, k: L) -> L::R {
        let thinness =
            single((k.fixed(self.air.dry_density, self.ground) / k.get(self.air.dry_density)).sqrt());
        single(raised(k.get(self.air.water[2]) * self.density(k, 0), 0.1364) * 36.34 * thinness)
    }

    /// It sets `gamma` too.
    #[inline(always)]
    fn count_substeps<C: Column>(self, column: C) -> C::R {
        let Self { air, gamma, fall: needed, .. } = self;
        for k in column.layers() {
            let hectopascals =
                power(k.load(air.atmosphere.fields.exner), C::R::lit(1.0 / OWN_KAPPA)) * 1000.0;
            k.set(gamma, single(C::R::lit(3.8) / hectopascals));
            let reach = (air.height(k, -1) - air.height(k, 0)) * COURANT;
            k.set(needed, k.index().gt(0).select(self.speed(k) * air.interval / reach, 0.0));
        }
        let mut most = Var::new(C::R::lit(1.0));
        for k in column.downward(0..column.depth()) {
            most.set(most.get().max(-floor(-k.get(needed))).min(MOST_SUBSTEPS));
        }
        most.get()
    }

    /// What falls into a layer less what falls out of it, over its mass, in so many seconds.
    #[inline(always)]
    fn sedimentation<L: Level>(self, k: L, step: L::R) -> L::R {
        let (air, density, fall) = (self.air, self.density(k, 0), k.get(self.fall));
        let inflow = self.density(k, -1) * k.near(self.fall, -1) - density * fall;
        let below_top = k.index().gt(0);
        // The top layer loses its rain over half the way to the next.
        let mass = below_top.select(
            density * (air.height(k, -1) - air.height(k, 0)),
            (air.height(k, 0) - air.height(k, 1)) * 0.5,
        );
        single(step * below_top.select(inflow, -fall) / mass.max(L::R::precision().negligible()))
    }

    /// A column that has no substep left stays as it is.
    #[inline(always)]
    fn substep<L: Level>(self, k: L, step: L::R) {
        let (air, gamma, density) = (self.air, k.get(self.gamma), self.density(k, 0));
        let (exner, theta) = (k.load(air.atmosphere.fields.exner), k.get(air.theta));
        let [vapour, cloud, rain] = [k.get(air.water[0]), k.get(air.water[1]), k.get(air.water[2])];

        // Cloud turns to rain by itself, and is swept up by the rain that there is.
        let converted = step * ((cloud - CLOUD_THRESHOLD) * AUTOCONVERSION).max(0.0);
        let collected = cloud - (cloud - converted) / (step * 2.2 * raised(rain, 0.875) + 1.0);
        let (new_cloud, new_rain) =
            ((cloud - collected).max(0.0), (rain + collected + self.sedimentation(k, step)).max(0.0));

        // Tetens's saturation, and the condensation that reaches it.
        let (temperature, offset) = (exner * theta, exner * theta - 36.0);
        let saturated = gamma * exp((temperature - 273.0) * 17.27 / offset);
        let excess = (vapour - saturated)
            / (saturated * (237.3 * 17.27 * LATENT_HEAT / OWN_CP) / (offset * offset) + 1.0);

        // Rain evaporates where the cloud cannot saturate the air.
        let content = density * new_rain;
        let ventilated = (raised(content, 0.2046) * 124.9 + 1.6) * raised(content, 0.525);
        let resistance = gamma * (2.55e6 / 3.8) + saturated * 5.4e5;
        let evaporated = step * ventilated * (saturated - vapour).max(0.0) / (resistance * density);
        let evaporated = evaporated.min((-excess - new_cloud).max(0.0)).min(new_rain);

        let (condensed, is_active) = (excess.max(-new_cloud), k.fixed(self.gamma, LEFT).gt(0.0));
        k.set(
            air.theta,
            is_active.select(theta + (condensed - evaporated) * (LATENT_HEAT / OWN_CP) / exner, theta),
        );
        k.set(air.water[0], is_active.select((vapour - condensed + evaporated).max(0.0), vapour));
        k.set(air.water[1], is_active.select(new_cloud + condensed, cloud));
        k.set(air.water[2], is_active.select(new_rain - evaporated, rain));
    }
}
