//! The moist climate of Thatcher and Jablonowski (2016), as CAM computes it. Each part sees what the one before has left.

use super::condensation::{LATENT_WARMING, condensate, saturation};
use super::held_suarez::Climate;
use super::mixing::{mix, share_at};
use super::process::{Physics, Process};
use crate::backend::{Launch, Program};
use crate::config::Values;
use crate::dynamics::thermodynamics::virtual_factor;
use crate::dynamics::{Parameters, column_total};
use crate::fields::AirColumn;
use crate::kernel::maths::ln;
use crate::kernel::{Column, ColumnKernel, Gather, Level, Point, Primitives, Profile, Real, Surface};
use crate::numerics::constants::{GRAVITY, R_DRY, WATER_DENSITY};
use crate::numerics::power;

pub const PROCESS: Process = Process { name: "moist_held_suarez", keys: &[], switch: None, declare };
inventory::submit!(&PROCESS as &Process);

/// The bulk coefficient of heat and vapour at the sea.
const TRANSFER: f64 = 0.0044;
/// Where a column keeps C U zₐ, the diffusivity at the sea, in the margin of a profile.
const AT_SEA: isize = -1;

fn declare(program: &mut Program, physics: Physics, parameters: &Parameters, _: &Values) -> Launch {
    let kernel = MoistClimate {
        physics,
        climate: Climate::declare(program, &parameters.levels, [294.0, 65.0]),
        sea: program.fixed_surface("sea temperature", |node| {
            271.0 + 29.0 * libm::exp(-power(node.lat.to_degrees() / 26.0, 2) / 2.0)
        }),
    };
    program.column(PROCESS.name, kernel)
}

struct MoistClimate {
    physics: Physics,
    climate: Climate,
    sea: Surface,
}

#[derive(Clone, Copy)]
struct Moist<'a> {
    air: AirColumn<'a>,
    /// From the mixing on, θ.
    temperature: Profile,
    humidity: Profile,
    spare: Profile,
}

impl ColumnKernel for MoistClimate {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let [thickness, above, temperature, humidity, spare] = Profile::list();
        let (air, surface_pressure) = self.physics.atmosphere.column(column, [thickness, above]);
        let moist = Moist { air, temperature, humidity, spare };
        self.rain(column, moist);
        self.evaporate(column, moist, surface_pressure);
        self.mix(column, moist);
        for k in column.layers() {
            let (forced, interval) = (self.physics.at(k), self.physics.interval);
            let mixed = k.get(temperature) * air.at(k).exner();
            forced.accelerate(forced.wind() * self.climate.drag(k));
            forced.heat(
                (mixed - forced.temperature()) / interval
                    + self.climate.heating(k, air.at(k).pressure(), mixed),
            );
            forced.add_tracer_mass(
                0,
                forced.thickness() * (k.get(humidity) - forced.mixing_ratio(0).max(0.0)) / interval,
            );
        }
    }
}

impl MoistClimate {
    #[inline(always)]
    fn rain<C: Column>(&self, column: C, Moist { air, temperature, humidity, spare }: Moist) {
        for k in column.layers() {
            let (before, vapour) = (self.physics.at(k).temperature(), air.at(k).mixing_ratio(0).max(0.0));
            let condensed = condensate(vapour, before, air.at(k).pressure());
            k.set(temperature, before + condensed * LATENT_WARMING);
            k.set(humidity, vapour - condensed);
            k.set(spare, condensed * air.at(k).thickness());
        }
        let (fallen, water) = (column_total(column, spare), self.physics.atmosphere.water);
        for k in column.once() {
            let rain = fallen * (1.0 / GRAVITY) / self.physics.interval;
            k.store_surface(water.rain, rain);
            k.store_surface(water.precipitation, rain * (1.0 / WATER_DENSITY));
        }
    }

    /// The lowest layer is drawn towards the sea's temperature and humidity, implicitly.
    #[inline(always)]
    fn evaporate<C: Column>(
        &self,
        column: C,
        Moist { air, temperature, humidity, .. }: Moist,
        surface_pressure: C::R,
    ) {
        for k in column.levels(column.depth() - 1..column.depth()) {
            let (warmth, vapour, sea) = (k.get(temperature), k.get(humidity), k.surface(self.sea));
            let (wind, interval) = (air.at(k).wind(), self.physics.interval);
            let height = warmth
                * virtual_factor(vapour)
                * ln(surface_pressure / k.get(air.above))
                * (R_DRY / (2.0 * GRAVITY));
            let velocity = wind.dot(wind).sqrt() * TRANSFER;
            let exchanged = velocity * interval / height;
            let share = exchanged / (exchanged + 1.0);
            let gain = share * (saturation(sea, surface_pressure) - vapour);
            k.set(temperature, warmth + share * (sea - warmth));
            k.set(humidity, vapour + gain);
            k.set_fixed(humidity, AT_SEA, velocity * height);
            k.store_surface(
                self.physics.atmosphere.water.evaporation,
                gain * air.at(k).thickness() * (1.0 / GRAVITY) / interval,
            );
        }
    }

    /// ∂ψ/∂t = ∂(g²ρ²K ∂ψ/∂p)/∂p, for θ and the humidity.
    #[inline(always)]
    fn mix<C: Column>(&self, column: C, Moist { air, temperature, humidity, spare: exchange }: Moist) {
        let lowest = column.depth() - 1;
        for k in column.levels(0..lowest) {
            let pressure = k.near(air.above, 1);
            let virtual_sum = k.get(temperature) * virtual_factor(k.get(humidity))
                + k.near(temperature, 1) * virtual_factor(k.near(humidity, 1));
            let weight = pressure * (2.0 * GRAVITY / R_DRY) / virtual_sum;
            let spacing = (k.get(air.thickness) + k.near(air.thickness, 1)) * 0.5;
            k.set(
                exchange,
                weight * weight * k.fixed(humidity, AT_SEA) * share_at(pressure) * self.physics.interval
                    / spacing,
            );
        }
        for k in column.layers() {
            k.set(exchange, k.index().lt(lowest as i32).select(k.get(exchange), C::R::lit(0.0)));
            k.set(temperature, k.get(temperature) / air.at(k).exner());
        }
        mix(column, air.thickness, exchange, [temperature, humidity]);
    }
}
