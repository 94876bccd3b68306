//! The time schemes, each a table of its stages: yᵢ = base + fraction · Δt · F(yᵢ₋₁).

use super::settings::{Dynamics, TimeScheme};
use Onto::{Extrapolation, FirstStage, Start, TwoBack};

/// A stage's base.
#[derive(Clone, Copy, PartialEq)]
pub enum Onto {
    /// y₀.
    Start,
    /// (5y₁ − y₀)/4.
    Extrapolation,
    /// y₁, and then (y₁ − y₀)/4 is added to the result, once the floors have acted on it.
    FirstStage,
    /// yᵢ₋₂.
    TwoBack,
}

pub struct Scheme {
    /// Each stage's fraction of the step, and its base.
    pub stages: Vec<(f64, Onto)>,
    /// How far along the imaginary axis it is stable.
    pub reach: f64,
}

impl Scheme {
    pub fn of(dynamics: &Dynamics) -> Self {
        let table = |reach, stages: &[(f64, Onto)]| Self { stages: stages.to_vec(), reach };
        // Kinnmark and Gray's, made third order by Ullrich (Guerra and Ullrich, 2016).
        let third_order = |last| {
            table(
                15f64.sqrt(),
                &[(0.2, Start), (0.2, Start), (1.0 / 3.0, Start), (2.0 / 3.0, Start), (0.75, last)],
            )
        };
        match (dynamics.leapfrog_substeps, dynamics.scheme) {
            (Some(substeps), _) => Self::leapfrog(substeps),
            // It is not stable there, strictly, but within its reach it amplifies by under 1% a step.
            (_, TimeScheme::Midpoint) => table(0.5, &[(0.5, Start), (1.0, Start)]),
            (_, TimeScheme::ThreeStage) => table(2.0, &[(0.5, Start), (0.5, Start), (1.0, Start)]),
            // Kinnmark and Gray (1984).
            (_, TimeScheme::FiveStageSecondOrder) => {
                table(4.0, &[(0.25, Start), (1.0 / 6.0, Start), (0.375, Start), (0.5, Start), (1.0, Start)])
            }
            (_, TimeScheme::FiveStageThirdOrder) => third_order(Extrapolation),
            (_, TimeScheme::FiveStageThirdOrderSplit) => third_order(FirstStage),
        }
    }

    /// A forward substep, leapfrogs, and the mean of the two that straddle the step's end. With an even number n of substeps
    /// it is of second order, and has the stability polynomial of Kinnmark and Gray (1984): n + 1 stages reach n.
    fn leapfrog(substeps: usize) -> Self {
        let substep = 1.0 / substeps as f64;
        let leaps = std::iter::repeat_n((2.0 * substep, TwoBack), substeps - 1);
        let stages = [(substep, Start)].into_iter().chain(leaps).chain([(substep, TwoBack)]);
        Self { stages: stages.collect(), reach: substeps as f64 }
    }

    pub fn is_leapfrog(&self) -> bool {
        self.stages[1].1 == TwoBack
    }

    /// The weight of F(y₀), F(y₁), ... in the whole step.
    pub fn weights(&self) -> Vec<f64> {
        let (count, last) = (self.stages.len(), self.stages[self.stages.len() - 1].0);
        let weight = |stage: usize| match self.is_leapfrog() {
            _ if stage + 1 == count => last,
            true if stage == 0 => last,
            true if stage.is_multiple_of(2) => 2.0 * last,
            false if stage == 0 => 1.0 - last,
            _ => 0.0,
        };
        (0..count).map(weight).collect()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::simulation::load_text;

    fn every_scheme() -> impl Iterator<Item = Scheme> {
        let choices = [1, 4, 5, 8, 9].map(|code| format!("tstep_type={code} /")).into_iter();
        let leapfrogs = [2, 4, 8, 32].map(|count| format!("/ &isobar_nl leapfrog_substeps={count} /"));
        choices.chain(leapfrogs).map(|choice| {
            Scheme::of(
                &load_text(&format!("&ctl_nl test_case='pressure_pulse' ne=2 {choice}"))
                    .unwrap()
                    .settings
                    .dynamics,
            )
        })
    }

    /// One step of 1 from `start`, with `tendency(stage, y)`.
    fn step(scheme: &Scheme, start: [f64; 2], tendency: impl Fn(usize, [f64; 2]) -> [f64; 2]) -> [f64; 2] {
        let mut y = vec![start];
        for (i, &(fraction, onto)) in scheme.stages.iter().enumerate() {
            let base = |c: usize| match onto {
                Start => y[0][c],
                Extrapolation | FirstStage => 1.25 * y[1][c] - 0.25 * y[0][c],
                TwoBack => y[i - 1][c],
            };
            y.push([0, 1].map(|c| base(c) + fraction * tendency(i, y[i])[c]));
        }
        y[y.len() - 1]
    }

    #[test]
    fn each_is_of_second_order_and_stable_as_far_as_its_reach() {
        for scheme in every_scheme() {
            let wave =
                |frequency: f64| step(&scheme, [1.0, 0.0], |_, [x, y]| [-frequency * y, frequency * x]);
            let growth =
                |share: f64| f64::hypot(wave(share * scheme.reach)[0], wave(share * scheme.reach)[1]);
            let most = if scheme.stages.len() == 2 { 1.01 } else { 1.0 + 1e-9 };
            assert!((1..=500).all(|i| growth(f64::from(i) / 500.0) <= most) && growth(1.1) > most);
            assert_abs_diff_eq!(wave(0.01)[..], [0.01f64.cos(), 0.01f64.sin()][..], epsilon = 2e-7);
        }
    }

    #[test]
    fn the_weights_are_what_each_stage_adds() {
        for scheme in every_scheme() {
            for (stage, weight) in scheme.weights().into_iter().enumerate() {
                assert_abs_diff_eq!(
                    step(&scheme, [0.0; 2], |i, _| [f64::from(i == stage); 2])[0],
                    weight,
                    epsilon = 1e-15
                );
            }
        }
    }
}
