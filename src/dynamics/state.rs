//! The model's fields.

use super::vectors::VectorField;
use super::walls::Walls;
use super::wind::Wind;
use crate::backend::{Program, Scratch};
use crate::kernel::{Field, Point, Real, Surface};

/// The prognostic variables of the dynamics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State {
    /// m/s.
    pub wind: VectorField,
    /// Layer thickness, Pa.
    pub dp: Field,
    /// Θ = θ·dp, with θ the virtual potential temperature, K Pa.
    pub theta_dp: Field,
}

/// Their values at a point, or their tendencies.
#[derive(Clone, Copy)]
pub struct Prognostics<R> {
    pub wind: Wind<R>,
    pub dp: R,
    pub theta_dp: R,
}

impl State {
    fn new([u, v, dp, theta_dp]: [Field; 4]) -> Self {
        Self { wind: VectorField { u, v }, dp, theta_dp }
    }

    /// A state in scratch, under the names of u, v, dp and Θ.
    pub fn in_scratch(program: &mut Program, scratch: &mut Scratch, names: [&'static str; 4]) -> Self {
        Self::new(names.map(|name| scratch.field(program, name)))
    }

    pub fn fields(&self) -> [Field; 4] {
        [self.wind.u, self.wind.v, self.dp, self.theta_dp]
    }

    #[inline(always)]
    pub fn load<P: Point>(&self, at: P) -> Prognostics<P::R> {
        Prognostics { wind: self.wind.load(at), dp: at.load(self.dp), theta_dp: at.load(self.theta_dp) }
    }

    /// The wind is turned along any wall.
    #[inline(always)]
    pub fn store<P: Point>(&self, at: P, walls: Walls, values: Prognostics<P::R>) {
        walls.store(at, self.wind, values.wind);
        at.store(self.dp, values.dp);
        at.store(self.theta_dp, values.theta_dp);
    }
}

impl<R: Real> Prognostics<R> {
    /// `self + step · tendency`, rounded once.
    #[inline(always)]
    pub fn advanced(self, step: R, tendency: Self) -> Self {
        Self {
            wind: self.wind.advanced(step, tendency.wind),
            dp: self.dp + step.times(tendency.dp),
            theta_dp: self.theta_dp + step.times(tendency.theta_dp),
        }
    }

    #[inline(always)]
    pub fn less(self, other: Self) -> Self {
        Self {
            wind: self.wind - other.wind,
            dp: self.dp - other.dp,
            theta_dp: self.theta_dp - other.theta_dp,
        }
    }
}

/// What the model's parts share.
#[derive(Clone, Copy)]
pub struct Fields {
    pub state: State,
    /// m = q·dp for each tracer, Pa.
    pub tracer_mass: Field,
    /// As of the last vertical remap, Pa.
    pub surface_pressure: Surface,
    pub surface_geopotential: Surface,
    /// Π and the midpoint geopotential of whichever state was last diagnosed.
    pub exner: Field,
    pub geopotential: Field,
    /// ω̄, the mean vertical pressure velocity of the last tracer interval, Pa/s.
    pub omega: Field,
    pub walls: Walls,
}

impl Fields {
    pub(super) fn declare(program: &mut Program, has_walls: bool) -> Self {
        Self {
            state: State::new(["u", "v", "dp3d", "theta_dp"].map(|name| program.field(name))),
            tracer_mass: program.tracer_field("tracer mass"),
            surface_pressure: program.surface("ps"),
            surface_geopotential: program.surface("geos"),
            exner: program.diagnosed_field("Exner function"),
            geopotential: program.diagnosed_field("geopotential"),
            omega: program.field("omega"),
            walls: Walls::declare(program, has_walls),
        }
    }
}
