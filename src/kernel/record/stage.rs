//! Records a stage, for one line of constant ξ of an element.

use super::symbol::{Symbol, real};
use super::tape::{self, RecordedLoop, effect, value};
use crate::kernel::arrays::{Cells, Field, Metric, Surface, Table};
use crate::kernel::code::{Address, Body, Code, Extreme, Operation, Over, Type};
use crate::kernel::formula::{Formula, Plane, Scalar};
use crate::kernel::line::{Derivative, apply_to_line, strong_and_weak, weighted_line};
use crate::kernel::point::Point;
use crate::kernel::precision::Precision;
use crate::kernel::primitives::Primitives;
use crate::kernel::stage::{Node, Stage};
use crate::kernel::{Element, Int, Real, plane};
use crate::numerics::gll::{NP, POINTS};

/// `levels` is the model's number.
pub fn stage(stage: &impl Stage, precision: Precision, levels: usize) -> Code {
    tape::record(precision, stage.top_levels().map_or(levels, |top| top.min(levels)), || Body::Stage {
        element: tape::function(|| stage.element(RecordedElement)),
        node: tape::function(|| stage.node(RecordedPoint)),
    })
}

pub(super) fn load(address: Address) -> Symbol {
    real(Operation::Load(address), &[])
}

fn point_of(line: Address, p: usize) -> Symbol {
    real(Operation::Point(p), &[tape::line(line)])
}

#[derive(Clone, Copy)]
struct RecordedElement;

impl Element for RecordedElement {
    type R = Symbol;

    fn each_point(self, body: impl FnMut(usize)) {
        tape::with(|tape| tape.forget_lines());
        // Hidden from the optimiser, which would unroll the recorder for no gain.
        (0..std::hint::black_box(NP)).for_each(body);
    }

    fn blank(self) -> Plane<Symbol> {
        Scalar([Symbol::lit(f64::NAN); POINTS])
    }

    fn load_at(self, field: Field, p: usize) -> Symbol {
        point_of(Address::Line(field.0), p)
    }

    fn metric_at<const N: usize>(self, metric: Metric<N>, term: usize, p: usize) -> Symbol {
        point_of(Address::Metric(metric.0, term), p)
    }

    fn table(self, table: Table) -> Symbol {
        load(Address::Table(table.0))
    }

    fn point_row(self, p: usize) -> Int<Symbol> {
        Int(value(Type::Integer, Operation::PointRow(p), &[]))
    }

    fn put_at(self, field: Field, p: usize, value: Symbol) {
        effect(Operation::Store(Address::OfPoint(field.0, p)), &[value.0]);
    }

    fn gather_here(self, field: Field, row: Int<Symbol>) -> Symbol {
        real(Operation::Load(Address::GatheredHere(field.0)), &[row.0])
    }

    fn emit_at(self, part: usize, point: usize, value: Symbol) {
        effect(Operation::Emit { part, point }, &[value.0]);
    }

    fn along_xi(
        self,
        derivative: Derivative,
        f: Scalar<impl Formula<R = Symbol>>,
        onto: Scalar<impl Formula<R = Symbol>>,
    ) -> Plane<Symbol> {
        plane!(self, |p| {
            let f = f.at(p).0;
            real(Operation::AlongXi(derivative), &[f, f, onto.at(p).0])
        })
    }

    fn along_zeta(
        self,
        derivative: Derivative,
        f: Scalar<impl Formula<R = Symbol>>,
        onto: Scalar<impl Formula<R = Symbol>>,
    ) -> Plane<Symbol> {
        self.along_line(derivative, [self.hold(f); 2], self.hold(onto))
    }

    fn both_along_xi(
        self,
        strong: Scalar<impl Formula<R = Symbol>>,
        weak: Scalar<impl Formula<R = Symbol>>,
        onto: Scalar<impl Formula<R = Symbol>>,
    ) -> Plane<Symbol> {
        plane!(self, |p| {
            let [f, own] = strong_and_weak(strong.at(p), weak.at(p));
            real(Operation::AlongXi(Derivative::Strong), &[f.0, own.0, onto.at(p).0])
        })
    }

    fn both_along_zeta(
        self,
        strong: Scalar<impl Formula<R = Symbol>>,
        weak: Scalar<impl Formula<R = Symbol>>,
        onto: Scalar<impl Formula<R = Symbol>>,
    ) -> Plane<Symbol> {
        let mut both = [self.blank(); 2];
        self.each_point(|p| [both[0][p], both[1][p]] = strong_and_weak(strong.at(p), weak.at(p)));
        self.along_line(Derivative::Strong, both, self.hold(onto))
    }

    fn quadrature(self, f: &Plane<Symbol>) -> Symbol {
        real(Operation::ElementSum, &[weighted_line([f[0], f[1], f[2], f[3]]).0])
    }

    fn least(self, f: &Plane<Symbol>) -> Symbol {
        real(Operation::ElementExtremum(Extreme::Least), &[f[0].min(f[1]).min(f[2].min(f[3])).0]) + 0.0
    }

    fn greatest(self, f: &Plane<Symbol>) -> Symbol {
        real(Operation::ElementExtremum(Extreme::Greatest), &[f[0].max(f[1]).max(f[2].max(f[3])).0]) + 0.0
    }

    fn cell(self, cells: Cells) -> Symbol {
        load(Address::Cell(cells.0))
    }

    fn keep(self, cells: Cells, value: Symbol) {
        effect(Operation::Store(Address::Cell(cells.0)), &[value.0]);
    }

    fn publish(self, cells: Cells, value: Symbol) {
        effect(Operation::Publish(cells.0), &[value.0]);
    }

    fn least_around(self, cells: Cells) -> Symbol {
        load(Address::Around(cells.0, Extreme::Least))
    }

    fn greatest_around(self, cells: Cells) -> Symbol {
        load(Address::Around(cells.0, Extreme::Greatest))
    }

    fn tracers(self) -> impl Iterator<Item = Self> {
        RecordedLoop::new(Over::Tracers, self)
    }
}

impl RecordedElement {
    #[inline(never)]
    fn along_line(
        self,
        derivative: Derivative,
        [f, own]: [Plane<Symbol>; 2],
        onto: Plane<Symbol>,
    ) -> Plane<Symbol> {
        let [f, own, onto] = [f, own, onto].map(|plane| [plane[0], plane[1], plane[2], plane[3]]);
        let line = apply_to_line(derivative, [f, own], onto, true);
        plane!(self, |p| line[p])
    }
}

/// A stage's node, a level of a column, or a free point.
#[derive(Clone, Copy)]
pub(super) struct RecordedPoint;

impl Point for RecordedPoint {
    type R = Symbol;

    fn load(self, field: Field) -> Symbol {
        load(Address::Here(field.0))
    }

    fn store(self, field: Field, value: Symbol) {
        effect(Operation::Store(Address::Here(field.0)), &[value.0]);
    }

    fn surface(self, surface: Surface) -> Symbol {
        load(Address::Row(surface.0))
    }

    fn table(self, table: Table) -> Symbol {
        load(Address::Table(table.0))
    }
}

impl Node for RecordedPoint {
    fn assembled(self, part: usize) -> Symbol {
        real(Operation::Assembled(part), &[])
    }

    fn tracers(self) -> impl Iterator<Item = Self> {
        RecordedLoop::new(Over::Tracers, self)
    }
}
