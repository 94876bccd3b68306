//! The Runge-Kutta schemes, each a table of its stages: yᵢ = base + fraction · Δt · F(yᵢ₋₁).

use super::settings::TimeScheme;
use Onto::{Extrapolation, FirstStage, Start};

/// A stage's base.
#[derive(Clone, Copy, PartialEq)]
pub enum Onto {
    /// y₀.
    Start,
    /// (5y₁ − y₀)/4.
    Extrapolation,
    /// y₁, and then (y₁ − y₀)/4 is added to the result, once the floors have acted on it.
    FirstStage,
}

pub struct Scheme {
    /// Each stage's fraction of the step, and its base.
    pub stages: &'static [(f64, Onto)],
    /// How far along the imaginary axis it is stable.
    pub reach: f64,
}

/// It is not stable there, strictly, but within its reach it amplifies by under 1% a step.
const MIDPOINT: Scheme = Scheme { stages: &[(0.5, Start), (1.0, Start)], reach: 0.5 };

const THREE_STAGE: Scheme = Scheme { stages: &[(0.5, Start), (0.5, Start), (1.0, Start)], reach: 2.0 };

/// Kinnmark and Gray (1984).
const FIVE_STAGE_SECOND_ORDER: Scheme = Scheme {
    stages: &[(0.25, Start), (1.0 / 6.0, Start), (0.375, Start), (0.5, Start), (1.0, Start)],
    reach: 4.0,
};

/// Kinnmark and Gray's, made third order by Ullrich (Guerra and Ullrich, 2016). Its reach is √15.
const FIVE_STAGE_THIRD_ORDER: Scheme = Scheme {
    stages: &[(0.2, Start), (0.2, Start), (1.0 / 3.0, Start), (2.0 / 3.0, Start), (0.75, Extrapolation)],
    reach: 3.872_983_346_207_417,
};

const FIVE_STAGE_THIRD_ORDER_SPLIT: Scheme = Scheme {
    stages: &[(0.2, Start), (0.2, Start), (1.0 / 3.0, Start), (2.0 / 3.0, Start), (0.75, FirstStage)],
    ..FIVE_STAGE_THIRD_ORDER
};

impl Scheme {
    pub fn of(scheme: TimeScheme) -> Self {
        match scheme {
            TimeScheme::Midpoint => MIDPOINT,
            TimeScheme::ThreeStage => THREE_STAGE,
            TimeScheme::FiveStageSecondOrder => FIVE_STAGE_SECOND_ORDER,
            TimeScheme::FiveStageThirdOrder => FIVE_STAGE_THIRD_ORDER,
            TimeScheme::FiveStageThirdOrderSplit => FIVE_STAGE_THIRD_ORDER_SPLIT,
        }
    }

    /// The weight of F(y₀) in the step's mean flux: what the last stage, which has the rest, leaves of Δt.
    pub fn start_weight(&self) -> f64 {
        1.0 - self.stages[self.stages.len() - 1].0
    }
}
