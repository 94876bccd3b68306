//! Condensation at constant density: `dcmip16_prec_type = 1`.

use super::column::{MoistColumn, mixing_ratio, specific};
use crate::dynamics::column_total;
use crate::kernel::{Column, Level, Real};
use crate::numerics::constants::WATER_DENSITY;
use crate::physics::condensation::{LATENT_WARMING, condensate};

/// Returns the precipitation, m/s. As in HOMME, θ stays, so the heat is lost unless a boundary layer follows.
#[inline(always)]
pub fn rain<C: Column>(column: C, air: MoistColumn) -> C::R {
    let (vapour, fallen) = (air.water[0], air.spare[0]);
    for k in column.layers() {
        let (ratio, humidity) = (k.get(vapour), specific(k.get(vapour)));
        let condensed = condensate(humidity, k.get(air.temperature), k.get(air.pressure));
        let rains = condensed.gt(0.0);
        k.set(fallen, condensed * k.get(air.dry_mass) * (ratio + 1.0));
        k.set(air.temperature, k.get(air.temperature) + condensed * LATENT_WARMING);
        k.set(vapour, rains.select(mixing_ratio(humidity - condensed), ratio));
        k.set(
            air.pressure,
            rains.select(air.pressure_per_kelvin(k) * k.get(air.temperature), k.get(air.pressure)),
        );
    }
    column_total(column, fallen) * (1.0 / WATER_DENSITY) / air.interval
}
