//! One chunk of levels of one node, on a CPU.
//!
//! The raw accesses here are in bounds because the checker has passed its handles and part
//! numbers, and rows come from the plan that the arena was sized for.

use std::marker::PhantomData;

use super::chunk::{Chunk, PLACES};
use super::simd::Simd;
use crate::kernel::{Field, Node, Point, Surface, Table};

/// Where a node's parts are.
pub trait Parts<V: Simd>: Copy {
    /// # Safety
    /// The part was emitted, and the tracer is in the batch.
    unsafe fn sum(self, at: &Chunk<V::Value>, tracer: usize, part: usize) -> V;
}

/// An inner node's, in the first array of parts and in summation order.
#[derive(Clone, Copy)]
pub struct InScratch<T>(pub [*mut T; 4]);

impl<V: Simd> Parts<V> for InScratch<V::Value> {
    #[inline(always)]
    unsafe fn sum(self, at: &Chunk<V::Value>, tracer: usize, part: usize) -> V {
        let array = ((tracer - at.first_tracer) * at.parts + part) * PLACES * V::LANES;
        let [a, b, c, d] = self.0;
        // SAFETY: the caller's promise.
        unsafe {
            V::load(a.add(array)) + V::load(b.add(array)) + V::load(c.add(array)) + V::load(d.add(array))
        }
    }
}

/// A rim node's.
#[derive(Clone, Copy)]
pub struct InSlots {
    pub first: usize,
    pub end: usize,
}

impl<V: Simd> Parts<V> for InSlots {
    #[inline(always)]
    unsafe fn sum(self, at: &Chunk<V::Value>, tracer: usize, part: usize) -> V {
        // SAFETY: the caller's promise.
        unsafe {
            let slots = at.slots_of(tracer * at.parts + part);
            let mut sum = V::load(slots.add(self.first * V::LANES));
            for slot in self.first + 1..self.end {
                sum = sum + V::load(slots.add(slot * V::LANES));
            }
            sum
        }
    }
}

#[derive(Clone, Copy)]
pub struct CpuNode<'a, V: Simd, P> {
    pub at: &'a Chunk<V::Value>,
    pub row: usize,
    pub tracer: usize,
    pub parts: P,
    pub lanes: PhantomData<V>,
}

impl<V: Simd, P: Parts<V>> Point for CpuNode<'_, V, P> {
    type R = V;

    #[inline(always)]
    fn load(self, field: Field) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::load(self.at.nodes.add(field.0.of_tracer(self.tracer) + self.row * V::LANES)) }
    }

    #[inline(always)]
    fn store(self, field: Field, value: V) {
        // SAFETY: see the head of this file. Every element that reads this node has run.
        unsafe { value.store(self.at.nodes.add(field.0.of_tracer(self.tracer) + self.row * V::LANES)) }
    }

    #[inline(always)]
    fn surface(self, surface: Surface) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::broadcast(self.at.arena.add(surface.0.of_tracer(self.tracer) + self.row)) }
    }

    #[inline(always)]
    fn table(self, table: Table) -> V {
        // SAFETY: see the head of this file.
        unsafe { V::load(self.at.levels.add(table.0.of_tracer(self.tracer))) }
    }
}

impl<V: Simd, P: Parts<V>> Node for CpuNode<'_, V, P> {
    #[inline(always)]
    fn assembled(self, part: usize) -> V {
        // SAFETY: see the head of this file.
        unsafe {
            self.parts.sum(self.at, self.tracer, part)
                * V::broadcast(self.at.inverse_jacobian_sum.add(self.row))
        }
    }

    #[inline(always)]
    fn tracers(self) -> impl Iterator<Item = Self> {
        (self.at.first_tracer..self.at.end_tracer).map(move |tracer| Self { tracer, ..self })
    }
}
