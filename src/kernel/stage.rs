//! The vocabulary of horizontal work.
//!
//! Kernels and all that they call are `#[inline(always)]`, so that they are compiled for the chosen SIMD width.

use super::arrays::{Cells, Field, Metric, Table};
use super::formula::{Formula, Plane, Scalar, Uniform, for_points, plane, uniform};
use super::line::Derivative;
use super::point::Point;
use super::primitives::Primitives;
use super::real::{Int, Real};

/// Elements compute parts, the parts are assembled (the DSS), and nodes use the result.
pub trait Stage: Send + Sync + 'static {
    /// Runs on each level of each element. It writes no node field.
    fn element<E: Element>(&self, element: E);

    /// Runs on each level of each node, once all its elements have run, so it may overwrite what
    /// they read.
    #[inline(always)]
    fn node<N: Node>(&self, _node: N) {}

    /// If the stage changes only the top levels, how many. It may be run on a few more, where its
    /// assembled values mean nothing.
    fn top_levels(&self) -> Option<usize> {
        None
    }
}

/// One level of one element.
pub trait Element: Copy {
    type R: Real;

    /// Call it through [`for_points!`].
    fn each_point(self, body: impl FnMut(usize));
    /// A plane to be filled in.
    fn blank(self) -> Plane<Self::R>;
    fn load_at(self, field: Field, p: usize) -> Self::R;
    fn metric_at<const N: usize>(self, metric: Metric<N>, term: usize, p: usize) -> Self::R;
    fn table(self, table: Table) -> Self::R;

    /// The row of point `p` in a field on [the elements' points](crate::backend::Shape::points).
    fn point_row(self, p: usize) -> Int<Self::R>;
    /// Stores to such a field.
    fn put_at(self, field: Field, p: usize, value: Self::R);
    /// This level of any row of a field that the stage does not write.
    fn gather_here(self, field: Field, row: Int<Self::R>) -> Self::R;

    /// Gives the node at point `p` this element's part, which must hold the factor J.
    fn emit_at(self, part: usize, p: usize, value: Self::R);

    /// `onto` plus the derivative of `f` along each line of constant ζ.
    fn along_xi(
        self,
        derivative: Derivative,
        f: Scalar<impl Formula<R = Self::R>>,
        onto: Scalar<impl Formula<R = Self::R>>,
    ) -> Plane<Self::R>;
    /// The same along each line of constant ξ.
    fn along_zeta(
        self,
        derivative: Derivative,
        f: Scalar<impl Formula<R = Self::R>>,
        onto: Scalar<impl Formula<R = Self::R>>,
    ) -> Plane<Self::R>;

    /// `onto` plus the strong derivative of one formula and the weak one of another, for the cost of one.
    fn both_along_xi(
        self,
        strong: Scalar<impl Formula<R = Self::R>>,
        weak: Scalar<impl Formula<R = Self::R>>,
        onto: Scalar<impl Formula<R = Self::R>>,
    ) -> Plane<Self::R>;
    fn both_along_zeta(
        self,
        strong: Scalar<impl Formula<R = Self::R>>,
        weak: Scalar<impl Formula<R = Self::R>>,
        onto: Scalar<impl Formula<R = Self::R>>,
    ) -> Plane<Self::R>;

    /// 36 times the GLL quadrature, whose weights along a line are then 1, 5, 5 and 1.
    fn quadrature(self, f: &Plane<Self::R>) -> Self::R;
    /// The extrema over the element. A zero is always +0, so that their order does not matter.
    fn least(self, f: &Plane<Self::R>) -> Self::R;
    fn greatest(self, f: &Plane<Self::R>) -> Self::R;

    fn cell(self, cells: Cells) -> Self::R;
    /// Stores a value for this element's own later use.
    fn keep(self, cells: Cells, value: Self::R);
    /// Stores a result of [`least`](Self::least) or [`greatest`](Self::greatest) for this element's
    /// neighbours, on any rank, to read in a later stage.
    fn publish(self, cells: Cells, value: Self::R);
    /// The extrema of what this element and those that share a node with it have published.
    fn least_around(self, cells: Cells) -> Self::R;
    fn greatest_around(self, cells: Cells) -> Self::R;

    /// This element for each tracer. A stage with such a loop emits and writes only inside it,
    /// since the backend may run the stage once for each batch of tracers.
    fn tracers(self) -> impl Iterator<Item = Self>;

    /// Works a formula out, for a value that is used more than once.
    #[inline(always)]
    fn hold(self, f: Scalar<impl Formula<R = Self::R>>) -> Plane<Self::R> {
        plane!(self, |p| f.at(p))
    }

    /// A field, which is read where the formula is used.
    #[inline(always)]
    fn field(self, field: Field) -> Scalar<FieldValue<Self>> {
        Scalar(FieldValue(self, field))
    }

    #[inline(always)]
    fn load(self, field: Field) -> Plane<Self::R> {
        self.hold(self.field(field))
    }

    /// This element's own values of a field on the elements' points.
    #[inline(always)]
    fn fetch(self, field: Field) -> Plane<Self::R> {
        plane!(self, |p| self.gather_here(field, self.point_row(p)))
    }

    #[inline(always)]
    fn put(self, field: Field, f: Scalar<impl Formula<R = Self::R>>) {
        for_points!(self, |p| self.put_at(field, p, f.at(p)));
    }

    /// One term of a metric, which is read where the formula is used.
    #[inline(always)]
    fn metric<const N: usize>(self, metric: Metric<N>, term: usize) -> Scalar<MetricTerm<Self, N>> {
        Scalar(MetricTerm(self, metric, term))
    }

    #[inline(always)]
    fn given(self, setting: f64) -> Scalar<Uniform<Self::R>> {
        uniform(Self::R::given(setting))
    }

    /// Gives each node this element's part, which must hold the factor J.
    #[inline(always)]
    fn emit(self, part: usize, f: Scalar<impl Formula<R = Self::R>>) {
        for_points!(self, |p| self.emit_at(part, p, f.at(p)));
    }
}

#[derive(Clone, Copy)]
pub struct FieldValue<E>(E, Field);

impl<E: Element> Formula for FieldValue<E> {
    type R = E::R;

    #[inline(always)]
    fn at(&self, p: usize) -> E::R {
        self.0.load_at(self.1, p)
    }
}

#[derive(Clone, Copy)]
pub struct MetricTerm<E, const N: usize>(E, Metric<N>, usize);

impl<E: Element, const N: usize> Formula for MetricTerm<E, N> {
    type R = E::R;

    #[inline(always)]
    fn at(&self, p: usize) -> E::R {
        self.0.metric_at(self.1, self.2, p)
    }
}

/// A point whose parts have all arrived.
pub trait Node: Point {
    /// Σ parts / Σ J, summed in global element order.
    fn assembled(self, part: usize) -> Self::R;
    fn tracers(self) -> impl Iterator<Item = Self>;
}
