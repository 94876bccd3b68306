//! From the model's state to the schemes' column, and from that to tendencies.

use super::boundary_layer::BoundaryLayer;
use super::column::MoistColumn;
use super::{kessler, large_scale, sea};
use crate::backend::{Launch, Program};
use crate::config::Values;
use crate::config::key::{Key, keys};
use crate::dynamics::thermodynamics::exner;
use crate::dynamics::{Wind, column_total};
use crate::kernel::{Column, ColumnKernel, Level, Primitives, Profile, Real, Surface};
use crate::mesh::Node;
use crate::numerics::constants::GRAVITY;
use crate::physics::process::{Physics, Process};

keys! {
    Control, Result;

    /// The rain of the [DCMIP 2016 physics](physics.md). 0: Kessler's. 1: large-scale condensation. Negative: none, and no boundary layer.
    dcmip16_prec_type: ANY_INTEGER, "0", "";
    /// Its sea fluxes and boundary layer. 0: up to 850 hPa. 1: up to 1 km. Negative: none.
    dcmip16_pbl_type: ANY_INTEGER, "0", "";
}

const KEYS: &[&Key] = &[Key::dcmip16_prec_type, Key::dcmip16_pbl_type];

/// That of test 1, and that of test 2.
pub const UNDER_JETS: Process = Process {
    name: "dcmip2016",
    keys: KEYS,
    switch: None,
    declare: |program, physics, _, values| declare(program, physics, values, sea::under_the_jets),
};
pub const WARM_SEA: Process = Process {
    name: "dcmip2016_warm_sea",
    declare: |program, physics, _, values| declare(program, physics, values, |_| 302.15),
    ..UNDER_JETS
};
inventory::submit!(&UNDER_JETS as &Process);
inventory::submit!(&WARM_SEA as &Process);

fn declare(program: &mut Program, physics: Physics, values: &Values, sea: fn(&Node) -> f64) -> Launch {
    let boundary_layer = match values.integer(Key::dcmip16_pbl_type) {
        ..0 => None,
        0 => Some(BoundaryLayer::ByPressure),
        _ => Some(BoundaryLayer::ByHeight),
    };
    let kernel = MoistPhysics {
        physics,
        is_kesslers: values.integer(Key::dcmip16_prec_type) == 0,
        boundary_layer: boundary_layer.map(|layer| (layer, program.fixed_surface("sea temperature", sea))),
    };
    program.column("dcmip2016", kernel)
}

struct MoistPhysics {
    physics: Physics,
    is_kesslers: bool,
    /// With the sea's temperature.
    boundary_layer: Option<(BoundaryLayer, Surface)>,
}

impl ColumnKernel for MoistPhysics {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let (air, water) = (self.begin(column), self.physics.atmosphere.water);
        let at_first = air.total_water(column);
        if self.is_kesslers {
            let (profile, level) = kessler::rain(column, air);
            for k in column.once() {
                k.store_surface(water.precipitation, k.fixed(profile, level));
            }
        } else {
            let precipitation = large_scale::rain(column, air);
            for k in column.once() {
                k.store_surface(water.precipitation, precipitation);
            }
        }
        let after_rain = air.total_water(column);
        let (mut wind, mut at_last) = (None, after_rain);
        if let Some((layer, sea)) = self.boundary_layer {
            wind = Some(layer.apply(column, air, sea));
            at_last = air.total_water(column);
        }
        for k in column.once() {
            k.store_surface(water.rain, (at_first - after_rain) / air.interval);
            k.store_surface(water.evaporation, (at_last - after_rain) / air.interval);
        }
        self.end(column, air, wind);
    }
}

impl MoistPhysics {
    /// The dry air's part of the thickness, and the water for each kilogram of it. What is negative counts as none.
    #[inline(always)]
    fn water_of_state<L: Level>(&self, k: L) -> (L::R, [L::R; 3]) {
        let (fields, dp) = (self.physics.fields, self.physics.at(k).thickness());
        let mut masses = [dp; 3];
        for (tracer, mass) in masses.iter_mut().enumerate() {
            *mass = k.load(fields.tracer_mass.tracer(tracer)).max(0.0);
        }
        let dry = dp - masses[0];
        let per_dry = dry.recip();
        (dry, [masses[0] * per_dry, masses[1] * per_dry, masses[2] * per_dry])
    }

    #[inline(always)]
    fn begin<C: Column>(&self, column: C) -> MoistColumn<'_> {
        let [dry_density, dry_mass, pressure, temperature, theta, vapour, cloud, rain, first, second, third] =
            Profile::list();
        let (&Physics { ref atmosphere, interval, .. }, water) = (&self.physics, [vapour, cloud, rain]);
        let (state, _) = atmosphere.column(column, [first, second]);
        for k in column.layers() {
            let (air, (dry, ratios)) = (state.at(k), self.water_of_state(k));
            let own = self.physics.at(k).temperature();
            k.set(dry_density, dry / air.rise());
            k.set(dry_mass, dry * (1.0 / GRAVITY));
            k.set(pressure, air.pressure());
            k.set(temperature, own);
            k.set(theta, own / air.exner());
            for (profile, ratio) in water.into_iter().zip(ratios) {
                k.set(profile, ratio);
            }
        }
        MoistColumn {
            atmosphere,
            interval,
            dry_density,
            dry_mass,
            pressure,
            temperature,
            theta,
            water,
            spare: [first, second, third],
        }
    }

    /// The new θ holds at the pressure that the change of vapour leaves.
    #[inline(always)]
    fn end<C: Column>(&self, column: C, air: MoistColumn, wind: Option<[Profile; 2]>) {
        let [gained, thickness, above] = air.spare;
        for k in column.layers() {
            let (dry, before) = self.water_of_state(k);
            for (tracer, (profile, before)) in air.water.into_iter().zip(before).enumerate() {
                self.physics.at(k).add_tracer_mass(tracer, dry * (k.get(profile) - before) / air.interval);
            }
            k.set(gained, dry * (k.get(air.water[0]) - before[0]));
        }
        let added_weight = column_total(column, gained);
        let (state, _) = air.atmosphere.column(column, [thickness, above]);
        for k in column.layers() {
            let forced = self.physics.at(k);
            let pressure = state.at(k).pressure() + self.physics.coordinate.b_mid(k) * added_weight;
            forced.heat((k.get(air.theta) * exner(pressure) - forced.temperature()) / air.interval);
            if let Some([u, v]) = wind {
                forced.accelerate(
                    (Wind { u: k.get(u), v: k.get(v) } - forced.wind()) * C::R::given(air.interval.0.recip()),
                );
            }
        }
    }
}
