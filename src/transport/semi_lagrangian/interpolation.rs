//! The mixing ratios at the departure points, and the range of each source element.
//!
//! The elements at a node nearly always find the same departure point, so it is interpolated once, for the first of them.
//! The points of the others are *spares*, which are interpolated only where they differ.

use super::departure::Departures;
use crate::backend::{Device, Launch, Program};
use crate::dynamics::settings::Basis;
use crate::kernel::{
    Element, Elements, Field, FreePoint, Int, Integers, Mask, Metric, Plane, PointKernel, Primitives, Real,
    Space, Surface, Table, Var, for_points, plane,
};
use crate::mesh::LocalMesh;
use crate::numerics::gll::{POINTS, point_weight};
use crate::transport::search::{Stencil, each_of_16, nodes_of};

/// What has arrived at the elements' points.
#[derive(Clone, Copy)]
pub struct Arrivals {
    /// Each tracer's, at the nodes and at the spares.
    pub ratio: Field,
    spare_ratio: Field,
    /// Above 0 where a spare's departure point is not its node's.
    differs: Field,
    /// 0 for a tracer whose hyperviscosity has made it continuous.
    has_spares: Table,
    /// Each point's row among the spares, or −1.
    spare_row: Metric<1>,
    source: Field,
    /// For each element and its rings: each tracer's least and greatest mixing ratio before the step, and its mass.
    bounds: [Field; 2],
    pub first_mass: Field,
    /// The point that each node takes, that of each spare, and that of each spare's node.
    points: [Integers; 3],
    /// Each point's weight in [`Element::quadrature`], times J.
    weights: Surface,
}

/// The tracers' mass, and the air's, at the start of the tracer step.
#[derive(Clone, Copy)]
pub struct Start {
    pub tracer_mass: Field,
    pub thickness: Field,
}

impl Arrivals {
    pub fn declare(
        program: &mut Program,
        elements: Elements,
        basis: Basis,
        start: Start,
        departures: Departures,
    ) -> (Self, [Launch; 3]) {
        let shape = *program.shape();
        let (levels, reach) = (shape.levels, Space::List(shape.reach));
        let spares = Space::List((POINTS * shape.elements).saturating_sub(shape.nodes));
        let arrivals = Self {
            ratio: program.tracer_field("mixing ratio"),
            spare_ratio: program.tracer_field_of("mixing ratio of a spare", spares, levels),
            differs: program.field_of("spares that differ", spares, levels),
            has_spares: program.tracer_table("has spares", levels),
            spare_row: program.metric("row of a spare"),
            source: departures.source,
            bounds: ["lower bound", "upper bound"].map(|name| program.tracer_field_of(name, reach, levels)),
            first_mass: program.tracer_field_of("mass before the step", reach, levels),
            points: [Space::Nodes, spares, spares].map(|space| program.integers("interpolated point", space)),
            weights: program.surface_of("weight of a point", shape.points()),
        };
        let interpolation =
            |is_spare| Interpolation { arrivals, elements, basis, start, departures, is_spare };
        let launches = [
            program.points("source_bounds", reach, SourceBounds { arrivals, elements, start }),
            program.points("interpolation", Space::Nodes, interpolation(false)),
            program.points("interpolation", spares, interpolation(true)),
        ];
        (arrivals, launches)
    }

    pub fn upload(&self, device: &mut Device, mesh: &LocalMesh, damped_tracers: usize) {
        let plan = device.plan();
        let mut rows = vec![0; mesh.elements.len()];
        plan.tiling.elements.iter().zip(0..).for_each(|(&element, row)| rows[element as usize] = row);
        let point_row = |(element, point): (usize, usize)| (POINTS * rows[element] + point) as u32;
        let points =
            || (0..mesh.elements.len()).flat_map(|element| (0..POINTS).map(move |point| (element, point)));
        let node_of = |(element, point): (usize, usize)| mesh.elements[element].nodes[point] as usize;
        // By global number, so that a node's owner takes the same point on every layout.
        let mut by_number = Vec::from_iter(points());
        by_number.sort_by_key(|&(element, _)| mesh.elements[element].id);
        let mut firsts = vec![0; mesh.nodes.len()];
        by_number.into_iter().rev().for_each(|point| firsts[node_of(point)] = point_row(point));
        let mut spares = Vec::from_iter(
            points()
                .map(|point| [point_row(point), firsts[node_of(point)]])
                .filter(|[own, first]| own != first),
        );
        spares.sort_unstable();

        device.write_integers(self.points[0], &firsts);
        for (which, points) in self.points[1..].iter().enumerate() {
            device.write_integers(*points, &Vec::from_iter(spares.iter().map(|pair| pair[which])));
        }
        device.write_metric(self.spare_row, |element, point| {
            [spares
                .binary_search_by_key(&point_row((element, point)), |pair| pair[0])
                .map_or(-1.0, |row| row as f64)]
        });
        device.write_surface(self.weights, |row| {
            (36.0 * point_weight(row % POINTS)).round()
                * mesh.elements[row / POINTS].metric[row % POINTS].jacobian
        });
        device.write_tracer_table(self.has_spares, |tracer, _| f64::from(tracer >= damped_tracers));
    }

    /// Those of one tracer, with its spares.
    pub fn tracer(self, tracer: usize) -> [Field; 2] {
        [self.ratio.tracer(tracer), self.spare_ratio.tracer(tracer)]
    }

    /// What holds for all tracers of one element.
    #[inline(always)]
    pub fn on<E: Element>(&self, e: E) -> ArrivalsAt<'_, E::R> {
        let spare_row = e.metric(self.spare_row, 0);
        let own_rows = plane!(e, |p| e
            .gather_here(self.differs, spare_row.at(p).truncated())
            .gt(0.0)
            .select(spare_row.at(p), -1.0));
        let (source, mut sources) = (e.fetch(self.source), [Int::from(0); POINTS]);
        for_points!(e, |p| sources[p] = source[p].truncated());
        ArrivalsAt { arrivals: self, sources, any_differs: e.greatest(&own_rows).ge(0.0), own_rows }
    }
}

pub struct ArrivalsAt<'a, R: Real> {
    arrivals: &'a Arrivals,
    sources: [Int<R>; POINTS],
    /// The row of each spare that differs, or −1.
    own_rows: Plane<R>,
    any_differs: Mask<R>,
}

impl<R: Real> ArrivalsAt<'_, R> {
    /// The present tracer's mixing ratio.
    #[inline(always)]
    pub fn ratio<E: Element<R = R>>(&self, e: E) -> Plane<R> {
        let Arrivals { ratio, spare_ratio, has_spares, .. } = *self.arrivals;
        self.with_spares(e, [ratio, spare_ratio], Some(has_spares))
    }

    #[inline(always)]
    pub fn with_spares<E: Element<R = R>>(
        &self,
        e: E,
        [at_nodes, at_spares]: [Field; 2],
        has_spares: Option<Table>,
    ) -> Plane<R> {
        let mut ratio = Var::at_each_point(e, e.load(at_nodes));
        for () in self.any_differs.somewhere() {
            let counts = match has_spares {
                Some(table) => e.table(table).gt(0.0),
                None => self.any_differs,
            };
            for_points!(e, |p| {
                let own = e.gather_here(at_spares, self.own_rows[p].truncated());
                ratio[p].set((counts & self.own_rows[p].ge(0.0)).select(own, ratio[p].get()));
            });
        }
        plane!(e, |p| ratio[p].get())
    }

    /// The present tracer's range in each point's source element.
    #[inline(always)]
    pub fn bounds<E: Element<R = R>>(&self, e: E) -> [Plane<R>; 2] {
        let [least, greatest] = self.arrivals.bounds;
        [
            plane!(e, |p| e.gather_here(least, self.sources[p])),
            plane!(e, |p| e.gather_here(greatest, self.sources[p])),
        ]
    }
}

struct SourceBounds {
    arrivals: Arrivals,
    elements: Elements,
    start: Start,
}

impl PointKernel for SourceBounds {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        let Arrivals { bounds, first_mass, weights, .. } = self.arrivals;
        let (rows, zero) = (nodes_of(at, self.elements, at.row()), P::R::zero());
        let (mut per_thickness, mut weight) = ([zero; POINTS], [zero; POINTS]);
        each_of_16!(|j| per_thickness[j] = at.gather_here(self.start.thickness, rows[j]).recip());
        each_of_16!(|j| weight[j] = at.gather_surface(weights, at.row() * POINTS as i32 + j as i32));
        for at in at.tracers() {
            let (mut least, mut greatest, mut total) =
                (P::R::lit(f64::INFINITY), P::R::lit(f64::NEG_INFINITY), zero);
            each_of_16!(|j| {
                let mass = at.gather_here(self.start.tracer_mass, rows[j]);
                let ratio = mass * per_thickness[j];
                (least, greatest, total) =
                    (least.min(ratio), greatest.max(ratio), weight[j].times(mass) + total);
            });
            at.store(bounds[0], least.max(0.0));
            at.store(bounds[1], greatest);
            at.store(first_mass, total);
        }
    }
}

struct Interpolation {
    arrivals: Arrivals,
    elements: Elements,
    basis: Basis,
    start: Start,
    departures: Departures,
    is_spare: bool,
}

impl PointKernel for Interpolation {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        let Arrivals { ratio, spare_ratio, differs, points, .. } = self.arrivals;
        let place = self.departures.place(at, at.integer(points[usize::from(self.is_spare)]));
        if !self.is_spare {
            return self.interpolate(at, place, ratio);
        }
        let of_node = self.departures.place(at, at.integer(points[2]));
        let gap =
            (place[0] - of_node[0]).abs() + (place[1] - of_node[1]).abs() + (place[2] - of_node[2]).abs();
        at.store(differs, gap);
        for () in gap.gt(0.0).somewhere() {
            self.interpolate(at, place, spare_ratio);
        }
    }
}

impl Interpolation {
    #[inline(always)]
    fn interpolate<P: FreePoint>(&self, at: P, place: [P::R; 3], ratio: Field) {
        let mut stencil = Stencil::new(at, self.elements, self.basis, place);
        each_of_16!(|j| stencil.weights[j] =
            stencil.weights[j] * at.gather_here(self.start.thickness, stencil.rows[j]).recip());
        for at in at.tracers() {
            at.store(ratio, stencil.here(at, self.start.tracer_mass));
        }
    }
}
