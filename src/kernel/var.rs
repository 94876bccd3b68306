//! Variables that last from one turn of a loop to the next.

use std::ops::Add;

use super::formula::{Plane, for_points};
use super::primitives::Carried;
use super::real::Real;
use super::stage::Element;
use crate::numerics::gll::POINTS;

/// A real or an integer that is carried through a `repeat` loop or a sweep. The checker refuses a
/// plain `let mut` there.
///
/// One made between a column's phases belongs to the next sweep, and later phases can read it.
#[derive(Clone, Copy)]
pub struct Var<T>(T);

impl<T: Carried> Var<T> {
    #[inline(always)]
    pub fn new(initial: T) -> Self {
        Self(T::declare(initial))
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        T::read(self.0)
    }

    #[inline(always)]
    pub fn set(&mut self, value: T) {
        T::assign(&mut self.0, value);
    }

    #[inline(always)]
    pub fn increase<Amount>(&mut self, amount: Amount)
    where
        T: Add<Amount, Output = T>,
    {
        self.set(self.get() + amount);
    }
}

impl<R: Real> Var<R> {
    /// A variable for each point of an element.
    #[inline(always)]
    pub fn at_each_point<E: Element<R = R>>(element: E, initial: Plane<R>) -> [Self; POINTS] {
        let mut variables = [Self(initial[0]); POINTS];
        for_points!(element, |p| {
            variables[p] = Self::new(initial[p]);
        });
        variables
    }
}
