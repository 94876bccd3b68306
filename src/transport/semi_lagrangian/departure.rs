//! The departure point of each point of each element, located in that element's patch.

use super::points::Points;
use crate::backend::{Launch, Program, Scratch};
use crate::dynamics::{BlowUp, Metrics};
use crate::kernel::{
    Column, ColumnKernel, Element, Field, FreePoint, Gather, Given, Int, Level, Node, Point, PointKernel,
    Real, Stage,
};
use crate::numerics::gll::POINTS;
use crate::transport::search::{Cartesian, componentwise};

/// Fields on the elements' points.
#[derive(Clone, Copy)]
pub struct Departures {
    /// The number of the element that holds the point, and the point's (ξ, ζ) there.
    pub source: Field,
    pub coordinates: [Field; 2],
    /// How often in this tracer step it was moved to the rim.
    pub moves: Field,
}

impl Departures {
    pub fn declare(program: &mut Program, scratch: &mut Scratch) -> Self {
        let shape = *program.shape();
        let [source, xi, zeta, moves] =
            ["source element", "ξ of departure", "ζ of departure", "moves to the rim"]
                .map(|name| scratch.field_of(program, name, shape.points(), shape.levels));
        Self { source, coordinates: [xi, zeta], moves }
    }

    /// The source, ξ and ζ of a point, at this level.
    #[inline(always)]
    pub fn place<P: Gather>(self, at: P, point: Int<P::R>) -> [P::R; 3] {
        [
            at.gather_here(self.source, point),
            at.gather_here(self.coordinates[0], point),
            at.gather_here(self.coordinates[1], point),
        ]
    }

    /// Launches that raise an alarm where a point below so many levels has been moved.
    pub fn forbid_moves(
        self,
        program: &mut Program,
        scratch: &mut Scratch,
        metrics: Metrics,
        rim_levels: usize,
    ) -> Vec<Launch> {
        if rim_levels >= program.shape().levels {
            return Vec::new();
        }
        let moves = scratch.field(program, "moves at a node");
        vec![
            program.stage("halo_moves", Assembly { of_points: self.moves, of_nodes: moves, metrics }),
            program.column("halo_check", HaloCheck { moves, rim_levels }),
        ]
    }
}

/// A straight step back from each node.
#[derive(Clone, Copy)]
pub struct StepBack {
    pub velocity: Cartesian<Field>,
    /// The time over the planet's radius.
    pub time_per_radius: Given,
}

impl StepBack {
    #[inline(always)]
    pub fn of_node<P: Gather>(self, at: P, points: &Points) -> Cartesian<P::R> {
        let node = at.integer(points.node);
        self.taken(
            points,
            points.position.here(at),
            componentwise!(field = self.velocity => at.gather_here(field, node)),
        )
    }

    #[inline(always)]
    pub fn taken<R: Real>(self, points: &Points, from: Cartesian<R>, velocity: Cartesian<R>) -> Cartesian<R> {
        (from - velocity * self.time_per_radius).on_surface(points.atlas.is_planar())
    }
}

#[derive(Clone, Copy)]
pub enum Whence {
    Step(StepBack),
    /// Positions that substeps carry, and that keep a move to the rim.
    Carried(Cartesian<Field>),
}

pub struct Locate {
    pub points: Points,
    pub whence: Whence,
    pub departures: Departures,
    /// Whether it is the first search of its tracer step.
    pub is_first: bool,
}

impl PointKernel for Locate {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        let Departures { source, coordinates, moves } = self.departures;
        let point = match self.whence {
            Whence::Step(step) => step.of_node(at, &self.points),
            Whence::Carried(position) => position.load(at),
        };
        let element: Int<P::R> = (at.row().to_real() * (1.0 / POINTS as f64)).truncated();
        let found = self.points.atlas.locate(at, element, point);
        let moved = found.is_moved.select(1.0, 0.0);
        at.store(moves, if self.is_first { moved } else { at.load(moves) + moved });
        at.store(source, found.element.to_real());
        at.store(coordinates[0], found.coordinates[0]);
        at.store(coordinates[1], found.coordinates[1]);
        if let Whence::Carried(position) = self.whence {
            position.store(at, found.position);
        }
    }
}

/// The DSS of a field on the elements' points.
pub struct Assembly {
    pub of_points: Field,
    pub of_nodes: Field,
    pub metrics: Metrics,
}

impl Stage for Assembly {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        e.emit(0, self.metrics.on(e).jacobian() * e.fetch(self.of_points));
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        node.store(self.of_nodes, node.assembled(0));
    }
}

struct HaloCheck {
    moves: Field,
    rim_levels: usize,
}

impl ColumnKernel for HaloCheck {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.levels(self.rim_levels as isize..column.depth()) {
            k.alarm(BlowUp::BEYOND_HALO, k.load(self.moves).gt(0.0));
        }
    }
}
