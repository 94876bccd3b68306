//! Positions and velocities in three dimensions. A position on a plane is (x, y, 1).

use std::ops::{Add, Mul, Sub};

use crate::kernel::{Field, Gather, Int, Mask, Operand, Point, Real, Surface, Var};

#[derive(Clone, Copy)]
pub struct Cartesian<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

/// A vector from an expression in each component of some others.
macro_rules! componentwise {
    ($($name:ident = $vector:expr),+ => $value:expr) => {
        Cartesian {
            x: { $(let $name = $vector.x;)+ $value },
            y: { $(let $name = $vector.y;)+ $value },
            z: { $(let $name = $vector.z;)+ $value },
        }
    };
}
pub(crate) use componentwise;

impl<T> Cartesian<T> {
    pub fn from_axes(mut component: impl FnMut(usize) -> T) -> Self {
        Self { x: component(0), y: component(1), z: component(2) }
    }
}

impl<R: Real> Cartesian<R> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x.times(other.x) + (self.y.times(other.y) + self.z * other.z)
    }

    /// Brought back to the sphere; on a plane it never left.
    #[inline(always)]
    pub fn on_surface(self, is_planar: bool) -> Self {
        if is_planar { self } else { self * self.dot(self).sqrt().recip() }
    }

    #[inline(always)]
    pub fn select(condition: Mask<R>, then: Self, otherwise: Self) -> Self {
        componentwise!(a = then, b = otherwise => condition.select(a, b))
    }

    /// Three adjacent rows of a list.
    #[inline(always)]
    pub fn gather<P: Gather<R = R>>(at: P, list: Surface, first: Int<R>) -> Self {
        Self {
            x: at.gather_surface(list, first),
            y: at.gather_surface(list, first + 1),
            z: at.gather_surface(list, first + 2),
        }
    }
}

impl<R: Real> Cartesian<Var<R>> {
    #[inline(always)]
    pub fn variable(initial: Cartesian<R>) -> Self {
        componentwise!(a = initial => Var::new(a))
    }

    #[inline(always)]
    pub fn get(&self) -> Cartesian<R> {
        componentwise!(a = self => a.get())
    }

    #[inline(always)]
    pub fn set(&mut self, value: Cartesian<R>) {
        self.x.set(value.x);
        self.y.set(value.y);
        self.z.set(value.z);
    }
}

impl Cartesian<Field> {
    #[inline(always)]
    pub fn load<P: Point>(self, at: P) -> Cartesian<P::R> {
        componentwise!(field = self => at.load(field))
    }

    #[inline(always)]
    pub fn store<P: Point>(self, at: P, vector: Cartesian<P::R>) {
        componentwise!(field = self, value = vector => at.store(field, value));
    }
}

impl Cartesian<Surface> {
    #[inline(always)]
    pub fn here<P: Point>(self, at: P) -> Cartesian<P::R> {
        componentwise!(surface = self => at.surface(surface))
    }
}

impl<R: Real> Add for Cartesian<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        componentwise!(a = self, b = other => a + b)
    }
}

impl<R: Real> Sub for Cartesian<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        componentwise!(a = self, b = other => a - b)
    }
}

impl<R: Real, T: Operand<R>> Mul<T> for Cartesian<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        let factor: R = factor.real();
        componentwise!(a = self => a * factor)
    }
}
