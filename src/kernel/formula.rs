//! Quantities at the 16 points of an element, and the arithmetic that lets their equations be written whole.
//!
//! `a * b + c` builds a formula, which costs nothing until an operator takes it, a line of points at a time:
//! one plane of values fills all the registers of some CPUs. A product is fused with the sum that it stands
//! in; of two products, the left one is.

use std::ops::{Add, Index, IndexMut, Mul, Neg, Sub};

use super::maths;
use super::primitives::Primitives;
use super::real::{Product, Real};
use crate::numerics::gll::POINTS;

/// How a value follows at each point.
pub trait Formula: Copy {
    type R: Real;
    const IS_PRODUCT: bool = false;

    fn at(&self, p: usize) -> Self::R;

    /// Two numbers whose product is the value.
    #[inline(always)]
    fn factors(&self, p: usize) -> Product<Self::R> {
        self.at(p).times(1.0)
    }
}

/// A value at each point of an element.
#[derive(Clone, Copy)]
pub struct Scalar<F>(pub F);

/// Values that have been worked out. Only those at the points that [`for_points!`] visits mean anything.
pub type Plane<R> = Scalar<[R; POINTS]>;

/// A loop over the points of an element that this thread of execution holds: all on a CPU, a
/// quarter on a GPU.
macro_rules! for_points {
    ($element:expr, |$p:pat_param| $body:expr) => {
        $element.each_point(
            #[inline(always)]
            |$p: usize| $body,
        )
    };
}
pub(crate) use for_points;

/// A [`Plane`] from its value at each point: `plane!(element, |p| mass[p].max(0.0))`.
macro_rules! plane {
    ($element:expr, |$p:ident| $value:expr) => {{
        let mut plane = $element.blank();
        $crate::kernel::for_points!($element, |$p| plane[$p] = $value);
        plane
    }};
}
pub(crate) use plane;

impl<R: Real> Formula for [R; POINTS] {
    type R = R;

    #[inline(always)]
    fn at(&self, p: usize) -> R {
        self[p]
    }
}

impl<R> Index<usize> for Plane<R> {
    type Output = R;

    #[inline(always)]
    fn index(&self, p: usize) -> &R {
        &self.0[p]
    }
}

impl<R> IndexMut<usize> for Plane<R> {
    #[inline(always)]
    fn index_mut(&mut self, p: usize) -> &mut R {
        &mut self.0[p]
    }
}

/// The same at every point.
#[derive(Clone, Copy)]
pub struct Uniform<R>(R);

#[inline(always)]
pub fn uniform<R: Real>(value: R) -> Scalar<Uniform<R>> {
    Scalar(Uniform(value))
}

impl<R: Real> Formula for Uniform<R> {
    type R = R;

    #[inline(always)]
    fn at(&self, _: usize) -> R {
        self.0
    }
}

#[derive(Clone, Copy)]
pub struct Times<A, B>(A, B);

impl<A: Formula, B: Formula<R = A::R>> Formula for Times<A, B> {
    type R = A::R;
    const IS_PRODUCT: bool = true;

    #[inline(always)]
    fn at(&self, p: usize) -> A::R {
        self.0.at(p) * self.1.at(p)
    }

    #[inline(always)]
    fn factors(&self, p: usize) -> Product<A::R> {
        self.0.at(p).times(self.1.at(p))
    }
}

macro_rules! sums {
    ($($name:ident $sign:tt),*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name<A, B>(A, B);

        impl<A: Formula, B: Formula<R = A::R>> Formula for $name<A, B> {
            type R = A::R;

            #[inline(always)]
            fn at(&self, p: usize) -> A::R {
                if const { A::IS_PRODUCT } {
                    self.0.factors(p) $sign self.1.at(p)
                } else if const { B::IS_PRODUCT } {
                    self.0.at(p) $sign self.1.factors(p)
                } else {
                    self.0.at(p) $sign self.1.at(p)
                }
            }
        }
    )*};
}
sums!(Plus +, Minus -);

macro_rules! operators {
    ($($operator:ident $method:ident $name:ident),*) => {$(
        impl<A: Formula, B: Formula<R = A::R>> $operator<Scalar<B>> for Scalar<A> {
            type Output = Scalar<$name<A, B>>;
            #[inline(always)]
            fn $method(self, other: Scalar<B>) -> Self::Output {
                Scalar($name(self.0, other.0))
            }
        }

        impl<A: Formula> $operator<f64> for Scalar<A> {
            type Output = Scalar<$name<A, Uniform<A::R>>>;
            #[inline(always)]
            fn $method(self, constant: f64) -> Self::Output {
                Scalar($name(self.0, Uniform(A::R::lit(constant))))
            }
        }

        impl<B: Formula> $operator<Scalar<B>> for f64 {
            type Output = Scalar<$name<Uniform<B::R>, B>>;
            #[inline(always)]
            fn $method(self, other: Scalar<B>) -> Self::Output {
                Scalar($name(Uniform(B::R::lit(self)), other.0))
            }
        }
    )*};
}
operators!(Add add Plus, Sub sub Minus, Mul mul Times);

macro_rules! functions {
    ($($name:ident |$x:ident| $value:expr;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name<A>(A);

        impl<A: Formula> Formula for $name<A> {
            type R = A::R;

            #[inline(always)]
            fn at(&self, p: usize) -> A::R {
                let $x = self.0.at(p);
                $value
            }
        }
    )*};
}
functions! {
    Negative |x| -x;
    Reciprocal |x| x.recip();
    Logarithm |x| maths::ln(x);
}

impl<A: Formula> Neg for Scalar<A> {
    type Output = Scalar<Negative<A>>;

    #[inline(always)]
    fn neg(self) -> Self::Output {
        Scalar(Negative(self.0))
    }
}

impl<A: Formula> Scalar<A> {
    #[inline(always)]
    pub fn at(&self, p: usize) -> A::R {
        self.0.at(p)
    }

    /// See [`Primitives::recip`].
    #[inline(always)]
    pub fn recip(self) -> Scalar<Reciprocal<A>> {
        Scalar(Reciprocal(self.0))
    }

    #[inline(always)]
    pub fn ln(self) -> Scalar<Logarithm<A>> {
        Scalar(Logarithm(self.0))
    }
}
