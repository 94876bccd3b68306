//! The column that the schemes of DCMIP 2016 hand to one another. Its dry air and its heights stay as they are.

use crate::dynamics::column_total;
use crate::fields::Atmosphere;
use crate::kernel::{Column, Given, Level, Profile, Real};
use crate::numerics::constants::{GRAVITY, R_DRY, R_VAPOUR};

#[derive(Clone, Copy)]
pub struct MoistColumn<'a> {
    pub atmosphere: &'a Atmosphere,
    /// The step, s.
    pub interval: Given,
    /// Of the dry air: kg/m³, and kg/m² in the layer.
    pub dry_density: Profile,
    pub dry_mass: Profile,
    pub pressure: Profile,
    pub temperature: Profile,
    pub theta: Profile,
    /// Vapour, cloud and rain, for each kilogram of dry air.
    pub water: [Profile; 3],
    /// For each scheme to use as it likes.
    pub spare: [Profile; 3],
}

#[inline(always)]
pub fn specific<R: Real>(mixing_ratio: R) -> R {
    mixing_ratio / (mixing_ratio + 1.0)
}

#[inline(always)]
pub fn mixing_ratio<R: Real>(specific_humidity: R) -> R {
    specific_humidity / (-specific_humidity + 1.0)
}

impl MoistColumn<'_> {
    /// Of the midpoint so many layers further down, above the ground.
    #[inline(always)]
    pub fn height<L: Level>(self, k: L, offset: isize) -> L::R {
        let fields = self.atmosphere.fields;
        (k.load_near(fields.geopotential, offset) - k.surface(fields.surface_geopotential)) * (1.0 / GRAVITY)
    }

    /// Of the moist air, so many layers further down.
    #[inline(always)]
    pub fn density<L: Level>(self, k: L, offset: isize) -> L::R {
        k.near(self.dry_density, offset) * (k.near(self.water[0], offset) + 1.0)
    }

    /// p/T at the layer's density. As in DCMIP's code, the mixing ratio stands where the specific humidity should.
    #[inline(always)]
    pub fn pressure_per_kelvin<L: Level>(self, k: L) -> L::R {
        self.density(k, 0) * (k.get(self.water[0]) * (R_VAPOUR - R_DRY) + R_DRY)
    }

    /// kg/m², with the first spare profile.
    #[inline(always)]
    pub fn total_water<C: Column>(self, column: C) -> C::R {
        let [vapour, cloud, rain] = self.water;
        for k in column.layers() {
            k.set(self.spare[0], k.get(self.dry_mass) * (k.get(vapour) + k.get(cloud) + k.get(rain)));
        }
        column_total(column, self.spare[0])
    }
}
