//! The operations that formulas are made of.

use crate::kernel::maths::{atan, cos, exp, floor, ln, power, saturated, sin, tanh};
use crate::kernel::{Mask, Real};

/// A comparison gives 1 or 0, and a condition holds unless it is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Negate,
    Less,
    LessOrEqual,
    Equal,
    If,
    Min,
    Max,
    Abs,
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Tanh,
    Atan,
    Floor,
}

/// The arctangent of this is π/2 in either precision, and its square is finite.
const STEEPEST: f64 = 1e18;

impl Operator {
    /// It ignores the operands that it does not take. A NaN comes through all but the branch that `if` passes over.
    #[inline(always)]
    pub fn apply<R: Real>(self, a: R, b: R, c: R) -> R {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => power(a, b),
            Self::Negate => -a,
            Self::Less => decided(a.lt(b), a.ge(b)),
            Self::LessOrEqual => decided(a.le(b), a.gt(b)),
            Self::Equal => decided(a.le(b) & a.ge(b), a.lt(b) | a.gt(b)),
            Self::If => a.abs().gt(0.0).select(b, a.le(0.0).select(c, a)),
            Self::Min => b.le(b).select(a.min(b), b),
            Self::Max => b.le(b).select(a.max(b), b),
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Exp => saturated(a, exp(a)),
            Self::Ln => ln(a),
            Self::Sin => sin(a),
            Self::Cos => cos(a),
            Self::Tanh => tanh(a),
            Self::Atan => atan(a.max(-STEEPEST).min(STEEPEST)),
            Self::Floor => floor(a),
        }
    }
}

#[inline(always)]
fn decided<R: Real>(holds: Mask<R>, fails: Mask<R>) -> R {
    holds.select(1.0, fails.select(0.0, f64::NAN))
}
