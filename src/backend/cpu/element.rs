//! One chunk of levels of one element, on a CPU.
//!
//! Some operations also give a beat, which paces the prefetches of [`lookahead`](super::lookahead).
//!
//! The raw accesses here are in bounds because the checker has passed its handles and part
//! numbers, and rows come from the plan that the arena was sized for.

use std::marker::PhantomData;

use super::chunk::{Chunk, PLACES};
use super::lookahead::Beats;
use super::simd::{Simd, shared_if_compact};
use super::view::View;
use crate::halo::Neighbours;
use crate::kernel::line::{Derivative, INNER_WEIGHT, apply_to_line, strong_and_weak, weighted_line};
use crate::kernel::{Cells, Element, Field, Formula, Int, Metric, Plane, Scalar, Table};
use crate::numerics::gll::{NP, POINTS};

/// A loop from 0 that is written out, unless speed matters less than size. Left to itself the
/// compiler keeps some loops, and then copies whole planes from one place on the stack to another.
macro_rules! unrolled {
    ($V:ty, for $i:ident in [$($value:literal)*] $body:block) => {
        if const { <$V>::COMPACT || cfg!(debug_assertions) } {
            let count = [$($value),*].len();
            for $i in 0..std::hint::black_box(count).min(count) $body
        } else {
            $({
                let $i: usize = $value;
                $body
            })*
        }
    };
}

#[derive(Clone, Copy)]
pub struct CpuElement<'a, V: Simd> {
    pub at: &'a Chunk<V::Value>,
    pub row: usize,
    pub beats: &'a Beats<'a, V::Value>,
    /// Offsets, as in a [`Visit`](super::schedule::Visit).
    pub nodes: &'a [u32; POINTS],
    pub neighbours: &'a [u32],
    /// The current tracer's first part.
    pub parts: *mut V::Value,
    pub tracer: usize,
    pub lanes: PhantomData<V>,
}

impl<V: Simd> CpuElement<'_, V> {
    #[inline(always)]
    fn cell_at(self, cells: Cells, row: usize) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::load(self.at.cells.add(cells.0.of_tracer(self.tracer) + row * V::LANES)) }
    }

    /// `f` gives a point's value for the other points of its line, and that for itself.
    #[inline(always)]
    fn along<const STEP: usize>(
        self,
        derivative: Derivative,
        f: impl Fn(usize) -> [V; 2],
        onto: Scalar<impl Formula<R = V>>,
    ) -> Plane<V> {
        if V::COMPACT {
            let mut held = [[V::zero(); 2]; POINTS];
            self.each_point(|p| held[p] = f(p));
            return along_shared::<V, STEP>(derivative, &held, &self.hold(onto));
        }
        along_lines::<V, STEP>(derivative, f, onto)
    }
}

/// The derivative along each line whose points are `STEP` apart.
#[inline(always)]
fn along_lines<V: Simd, const STEP: usize>(
    derivative: Derivative,
    f: impl Fn(usize) -> [V; 2],
    onto: Scalar<impl Formula<R = V>>,
) -> Plane<V> {
    let mut result = Scalar([V::zero(); POINTS]);
    unrolled!(V, for line in [0 1 2 3] {
        let first = line * NP / STEP;
        let [a, b, c, d] = [first, first + STEP, first + 2 * STEP, first + 3 * STEP];
        let [f, g, h, i] = [f(a), f(b), f(c), f(d)];
        [result[a], result[b], result[c], result[d]] = apply_to_line(
            derivative,
            [[f[0], g[0], h[0], i[0]], [f[1], g[1], h[1], i[1]]],
            [onto.at(a), onto.at(b), onto.at(c), onto.at(d)],
            STEP == NP,
        );
    });
    result
}

#[inline(never)]
fn along_shared<V: Simd, const STEP: usize>(
    derivative: Derivative,
    f: &[[V; 2]; POINTS],
    onto: &Plane<V>,
) -> Plane<V> {
    along_lines::<V, STEP>(derivative, |p| f[p], *onto)
}

/// Combines the 16 points with a method, in pairs, so that few steps wait on one another.
macro_rules! pairwise {
    ($f:ident, $method:ident) => {{
        let mut lines = [$f[0]; NP];
        for i in 0..NP {
            lines[i] = $f[i].$method($f[i + NP]).$method($f[i + 2 * NP].$method($f[i + 3 * NP]));
        }
        lines[0].$method(lines[1]).$method(lines[2].$method(lines[3]))
    }};
}

/// The same for an element's cell and its neighbours'.
macro_rules! around {
    ($element:ident, $cells:ident, $method:ident) => {{
        let (usual, further) = $element.neighbours.split_at(Neighbours::FEWEST);
        let mut pairs = [$element.cell($cells); Neighbours::FEWEST / 2];
        for (pair, rows) in pairs.iter_mut().zip(usual.chunks_exact(2)) {
            *pair = $element
                .cell_at($cells, rows[0] as usize)
                .$method($element.cell_at($cells, rows[1] as usize));
        }
        let mut all =
            pairs[0].$method(pairs[1]).$method(pairs[2].$method(pairs[3])).$method($element.cell($cells));
        for &row in further {
            all = all.$method($element.cell_at($cells, row as usize));
        }
        all
    }};
}

impl<V: Simd> Element for CpuElement<'_, V> {
    type R = V;

    #[inline(always)]
    fn each_point(self, mut body: impl FnMut(usize)) {
        unrolled!(V, for p in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] { body(p) });
    }

    #[inline(always)]
    fn blank(self) -> Plane<V> {
        Scalar([V::zero(); POINTS])
    }

    #[inline(always)]
    fn load_at(self, field: Field, p: usize) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::load(self.at.nodes.add(field.0.of_tracer(self.tracer)).add(self.nodes[p] as usize)) }
    }

    #[inline(always)]
    fn metric_at<const N: usize>(self, metric: Metric<N>, term: usize, p: usize) -> V {
        // SAFETY: see the head of this file.
        unsafe {
            V::broadcast(self.at.arena.add(metric.0.offset + self.row * N * POINTS).add(term * POINTS + p))
        }
    }

    #[inline(always)]
    fn table(self, table: Table) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::load(self.at.levels.add(table.0.of_tracer(self.tracer))) }
    }

    #[inline(always)]
    fn point_row(self, p: usize) -> Int<V> {
        Int::from((self.row * POINTS + p) as i32)
    }

    #[inline(always)]
    fn put_at(self, Field(place): Field, p: usize, value: V) {
        let within = (self.at.number * place.rows as usize + self.row * POINTS + p) * V::LANES;
        // SAFETY: see the head of this file. Each element writes its own rows.
        unsafe { value.store(self.at.arena.add(place.of_tracer(self.tracer) + within)) }
    }

    #[inline(always)]
    fn gather_here(self, Field(place): Field, row: Int<V>) -> V {
        // SAFETY: see the head of this file.
        unsafe {
            View::<V, false>::new(self.at.arena.cast(), V::LANES)
                .member(place, self.tracer)
                .gather_levels(self.at.number * V::LANES, row)
        }
    }

    #[inline(always)]
    fn emit_at(self, part: usize, p: usize, value: V) {
        if p == 0 {
            self.beats.beat::<V>();
        }
        // SAFETY: see the head of this file.
        unsafe { value.store(self.parts.add((part * PLACES + p) * V::LANES)) }
    }

    #[inline(always)]
    fn along_xi(
        self,
        derivative: Derivative,
        f: Scalar<impl Formula<R = V>>,
        onto: Scalar<impl Formula<R = V>>,
    ) -> Plane<V> {
        self.beats.beat::<V>();
        self.along::<1>(
            derivative,
            #[inline(always)]
            |p| [f.at(p); 2],
            onto,
        )
    }

    #[inline(always)]
    fn along_zeta(
        self,
        derivative: Derivative,
        f: Scalar<impl Formula<R = V>>,
        onto: Scalar<impl Formula<R = V>>,
    ) -> Plane<V> {
        self.along::<NP>(
            derivative,
            #[inline(always)]
            |p| [f.at(p); 2],
            onto,
        )
    }

    #[inline(always)]
    fn both_along_xi(
        self,
        strong: Scalar<impl Formula<R = V>>,
        weak: Scalar<impl Formula<R = V>>,
        onto: Scalar<impl Formula<R = V>>,
    ) -> Plane<V> {
        self.beats.beat::<V>();
        self.along::<1>(
            Derivative::Strong,
            #[inline(always)]
            |p| strong_and_weak(strong.at(p), weak.at(p)),
            onto,
        )
    }

    #[inline(always)]
    fn both_along_zeta(
        self,
        strong: Scalar<impl Formula<R = V>>,
        weak: Scalar<impl Formula<R = V>>,
        onto: Scalar<impl Formula<R = V>>,
    ) -> Plane<V> {
        self.along::<NP>(
            Derivative::Strong,
            #[inline(always)]
            |p| strong_and_weak(strong.at(p), weak.at(p)),
            onto,
        )
    }

    #[inline(always)]
    fn quadrature(self, f: &Plane<V>) -> V {
        shared_if_compact!(V, {
            let mut lines = [f[0]; NP];
            for i in 0..NP {
                lines[i] = weighted_line([f[i], f[i + NP], f[i + 2 * NP], f[i + 3 * NP]]);
            }
            (lines[0] + lines[1] * INNER_WEIGHT) + (lines[3] + lines[2] * INNER_WEIGHT)
        })
    }

    #[inline(always)]
    fn least(self, f: &Plane<V>) -> V {
        self.beats.beat::<V>();
        shared_if_compact!(V, pairwise!(f, min) + 0.0)
    }

    #[inline(always)]
    fn greatest(self, f: &Plane<V>) -> V {
        shared_if_compact!(V, pairwise!(f, max) + 0.0)
    }

    #[inline(always)]
    fn cell(self, cells: Cells) -> V {
        self.cell_at(cells, self.row)
    }

    #[inline(always)]
    fn keep(self, cells: Cells, value: V) {
        // SAFETY: see the head of this file. Each element writes its own row.
        unsafe { value.store(self.at.cells.add(cells.0.of_tracer(self.tracer) + self.row * V::LANES)) }
    }

    #[inline(always)]
    fn publish(self, cells: Cells, value: V) {
        self.keep(cells, value);
    }

    #[inline(always)]
    fn least_around(self, cells: Cells) -> V {
        shared_if_compact!(V, around!(self, cells, min))
    }

    #[inline(always)]
    fn greatest_around(self, cells: Cells) -> V {
        shared_if_compact!(V, around!(self, cells, max))
    }

    #[inline(always)]
    fn tracers(self) -> impl Iterator<Item = Self> {
        let Chunk { first_tracer, end_tracer, parts, .. } = *self.at;
        (first_tracer..end_tracer).map(
            #[inline(always)]
            move |tracer| {
                self.beats.turn(tracer - first_tracer);
                let mut element = self;
                element.tracer = tracer;
                element.parts = self.parts.wrapping_add((tracer - first_tracer) * parts * PLACES * V::LANES);
                element
            },
        )
    }
}
