//! The ground and the wind of each flow, at any time. Kernels and the host share them.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI, TAU};

use crate::cases::dcmip2012::{self, TEMPERATURE, TOP};
use crate::dynamics::Wind;
use crate::kernel::Real;
use crate::kernel::maths::{atan, cos, exp, ln, sin};
use crate::mesh::Node;
use crate::numerics::constants::{DAY, EARTH_RADIUS, GRAVITY, P0, R_DRY};

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    /// Tilted solid rotation.
    Solid,
    /// The swirls of test 1-1, with or without their divergent part.
    Swirls { diverges: bool },
    /// Overturning cells, as in test 1-2.
    Cells,
}

#[derive(Clone, Copy)]
pub struct TerrainFlow {
    pub motion: Motion,
    /// Of the rippled mountain, m, and the half-width of its ridges, radians.
    pub height: f64,
    pub half_width: f64,
    /// Whether that swings along the equator, with the air next to it.
    pub ground_moves: bool,
}

/// A column's longitude, and the sine and the cosine of its latitude.
pub type Place<R> = [R; 3];

pub fn place_of(node: &Node) -> Place<f64> {
    [node.lon, libm::sin(node.lat), libm::cos(node.lat)]
}

const MOUNTAIN_RADIUS: f64 = 0.75 * PI;
/// Below this height the wind fades to that of the ground, m.
const TAPER: f64 = 2000.0;

impl TerrainFlow {
    pub fn gas_constant(self) -> f64 {
        if self.motion == Motion::Solid { dcmip2012::GAS_CONSTANT } else { R_DRY }
    }

    #[inline(always)]
    pub fn scale_height(self) -> f64 {
        TEMPERATURE * self.gas_constant() / GRAVITY
    }

    /// After which the tracers are back, s, and the speed at the equator, m/s.
    #[inline(always)]
    fn period_and_speed(self) -> (f64, f64) {
        match self.motion {
            Motion::Solid => (12.0 * DAY, TAU * dcmip2012::RADIUS / (12.0 * DAY)),
            Motion::Swirls { .. } => (12.0 * DAY, TAU * EARTH_RADIUS / (12.0 * DAY)),
            Motion::Cells => (DAY, 250.0),
        }
    }

    /// The ground's height.
    #[inline(always)]
    pub fn ground<R: Real>(self, [lon, sin_lat, cos_lat]: Place<R>, time: R) -> R {
        let (period, speed) = self.period_and_speed();
        let swing = if self.ground_moves { speed * period / (TAU * EARTH_RADIUS) } else { 0.0 };
        let from_peak = lon - 1.5 * PI + sin(time * (PI / period)) * swing;
        let (along, across) = (cos_lat * cos(from_peak), cos_lat * sin(from_peak));
        // The tangent of half the distance, which is cut off well outside the mountain.
        let distance = atan((across * across + sin_lat * sin_lat).sqrt() / (along.max(-0.99) + 1.0)) * 2.0;
        let ridges = cos(distance * (PI / self.half_width));
        let shape = (cos(distance * (PI / MOUNTAIN_RADIUS)) + 1.0) * 0.5 * ridges * ridges;
        along.gt(-FRAC_1_SQRT_2).select(shape * self.height, 0.0)
    }

    #[inline(always)]
    pub fn surface_pressure<R: Real>(self, ground: R) -> R {
        exp(ground * (-1.0 / self.scale_height())) * P0
    }

    /// `lowest` and `highest` are the pressures at the top of the taper and at that of the model.
    #[inline(always)]
    pub fn wind<R: Real>(
        self,
        [lon, sin_lat, cos_lat]: Place<R>,
        pressure: R,
        time: R,
        [lowest, highest]: [f64; 2],
    ) -> Wind<R> {
        let (period, speed) = self.period_and_speed();
        if self.motion == Motion::Solid {
            // Of the tilt, 30°.
            let (sine, cosine) = (0.5, 0.75f64.sqrt());
            return Wind {
                u: (cos_lat * cosine + sin_lat * cos(lon) * sine) * speed,
                v: sin(lon) * (-sine * speed),
            };
        }
        let (z, reversal) = (ln(pressure * (1.0 / P0)) * -self.scale_height(), cos(time * (PI / period)));
        let rising = sin((z * (1.0 / TAPER)).max(0.0).min(1.0) * FRAC_PI_2);
        let (taper, cos_squared) = (rising * rising, cos_lat * cos_lat);
        let mut wind = if let Motion::Swirls { diverges } = self.motion {
            let turned = lon + FRAC_PI_2 - time * (TAU / period);
            let (sine, cosine, swirl) =
                (sin(turned), cos(turned), reversal * cos_lat * (20.0 * EARTH_RADIUS / period));
            let mut u = taper * (swirl * sine * sine * sin_lat + cos_lat * speed);
            if diverges {
                let strength = 46_000.0 * PI * EARTH_RADIUS / period * 0.9 * PI / (lowest - highest);
                u = u + lobe((pressure - highest) * (PI / (lowest - highest)), PI)
                    * cosine
                    * cos_squared
                    * reversal
                    * strength;
            }
            Wind { u, v: taper * swirl * sine * cosine }
        } else {
            let cells = lobe(z * (PI / TOP), f64::INFINITY)
                * cos_squared
                * cos_lat
                * (0.15 * EARTH_RADIUS * PI / TOP * P0)
                / pressure;
            Wind { u: taper * cos_lat * reversal * speed, v: cells * reversal }
        };
        if self.ground_moves {
            wind.u = wind.u - (-taper + 1.0) * cos_lat * reversal * (speed / 2.0);
        }
        wind
    }

    /// What [`wind`](Self::wind) takes last.
    pub fn bounds(self) -> [f64; 2] {
        [TAPER, TOP].map(|z| P0 * libm::exp(-z / self.scale_height()))
    }
}

/// sin²x cos x, from 0 to an end.
#[inline(always)]
fn lobe<R: Real>(x: R, end: f64) -> R {
    let sine = sin(x);
    (x.gt(0.0) & x.lt(end)).select(sine * sine * cos(x), 0.0)
}
