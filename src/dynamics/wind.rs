//! A horizontal vector at one point.

use std::ops::{Add, Mul, Sub};

use super::vectors::{VectorField, VectorPart};
use crate::kernel::{Node, Operand, Point, Real};

/// Eastward and northward components: of the wind, or of a flux or a tendency.
#[derive(Clone, Copy)]
pub struct Wind<R> {
    pub u: R,
    pub v: R,
}

impl<R: Real> Wind<R> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.u * other.u + self.v * other.v
    }

    /// K = |v|²/2.
    #[inline(always)]
    pub fn kinetic_energy(self) -> R {
        self.dot(self) * 0.5
    }

    /// `self + step · tendency`, rounded once.
    #[inline(always)]
    pub fn advanced(self, step: R, tendency: Self) -> Self {
        Self { u: self.u + step.times(tendency.u), v: self.v + step.times(tendency.v) }
    }
}

impl<R: Real> Add for Wind<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { u: self.u + other.u, v: self.v + other.v }
    }
}

impl<R: Real> Sub for Wind<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { u: self.u - other.u, v: self.v - other.v }
    }
}

impl<R: Real, T: Operand<R>> Mul<T> for Wind<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let factor: R = factor.real();
        Self { u: self.u * factor, v: self.v * factor }
    }
}

impl VectorField {
    #[inline(always)]
    pub fn load<P: Point>(self, at: P) -> Wind<P::R> {
        Wind { u: at.load(self.u), v: at.load(self.v) }
    }

    #[inline(always)]
    pub fn store<P: Point>(self, at: P, value: Wind<P::R>) {
        at.store(self.u, value.u);
        at.store(self.v, value.v);
    }
}

impl VectorPart {
    #[inline(always)]
    pub fn assembled<N: Node>(self, node: N) -> Wind<N::R> {
        Wind { u: node.assembled(self.0), v: node.assembled(self.1) }
    }
}
