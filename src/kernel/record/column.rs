//! Records a column kernel, or a point kernel.

use std::ops::Range;

use super::stage::{RecordedPoint, load};
use super::symbol::{Symbol, real};
use super::tape::{self, RecordedLoop, effect, value};
use crate::kernel::arrays::{Field, Integers, Space};
use crate::kernel::code::{Address, Body, Code, Operation, Over, ProfileLevel, Type, Value};
use crate::kernel::column::{Column, ColumnKernel};
use crate::kernel::point::Point;
use crate::kernel::precision::Precision;
use crate::kernel::real::{Int, Mask};
use crate::kernel::{FreePoint, Gather, Level, PointKernel, Profile, Surface};

/// `levels` is the columns' depth.
pub fn column(kernel: &impl ColumnKernel, over: Space, precision: Precision, levels: usize) -> Code {
    let phases = || tape::function(|| kernel.column(RecordedColumn { depth: levels as isize }));
    let profile_levels = kernel.profile_levels().max(levels);
    tape::record(precision, levels, || Body::Column { over, profile_levels, phases: phases() })
}

pub fn point(kernel: &impl PointKernel, over: Space, precision: Precision, levels: usize) -> Code {
    tape::record(precision, levels, || Body::Point {
        over,
        statements: tape::function(|| kernel.point(RecordedPoint)),
    })
}

#[derive(Clone, Copy)]
struct RecordedColumn {
    depth: isize,
}

impl Column for RecordedColumn {
    type R = Symbol;
    type Level = RecordedPoint;

    fn depth(self) -> isize {
        self.depth
    }

    fn surface(self, surface: Surface) -> Symbol {
        RecordedPoint.surface(surface)
    }

    fn levels(self, range: Range<isize>) -> impl Iterator<Item = RecordedPoint> {
        RecordedLoop::new(Over::Levels(range), RecordedPoint)
    }

    fn downward(self, range: Range<isize>) -> impl Iterator<Item = RecordedPoint> {
        RecordedLoop::new(Over::Downward(range), RecordedPoint)
    }

    fn upward(self, range: Range<isize>) -> impl Iterator<Item = RecordedPoint> {
        RecordedLoop::new(Over::Upward(range), RecordedPoint)
    }

    fn while_flagged(self) -> impl Iterator<Item = ()> {
        RecordedLoop::new(Over::Flag, ())
    }

    fn tracers(self) -> impl Iterator<Item = Self> {
        RecordedLoop::new(Over::Tracers, self)
    }
}

fn integer(operation: Operation, operands: &[Value]) -> Int<Symbol> {
    Int(value(Type::Integer, operation, operands))
}

impl Gather for RecordedPoint {
    fn index(self) -> Int<Symbol> {
        integer(Operation::Level, &[])
    }

    fn row(self) -> Int<Symbol> {
        integer(Operation::Row, &[])
    }

    fn integer(self, integers: Integers) -> Int<Symbol> {
        integer(Operation::Load(Address::Row(integers.0)), &[])
    }

    fn gather(self, field: Field, row: Int<Symbol>, level: Int<Symbol>) -> Symbol {
        real(Operation::Load(Address::Gathered(field.0)), &[row.0, level.0])
    }

    fn gather_here(self, field: Field, row: Int<Symbol>) -> Symbol {
        real(Operation::Load(Address::GatheredHere(field.0)), &[row.0])
    }

    fn gather_surface(self, surface: Surface, row: Int<Symbol>) -> Symbol {
        real(Operation::Load(Address::Gathered(surface.0)), &[row.0])
    }

    fn gather_integer(self, integers: Integers, row: Int<Symbol>) -> Int<Symbol> {
        integer(Operation::Load(Address::Gathered(integers.0)), &[row.0])
    }
}

impl FreePoint for RecordedPoint {
    fn tracers(self) -> impl Iterator<Item = Self> {
        RecordedLoop::new(Over::Tracers, self)
    }

    fn alarm_about(self, code: u16, number: Int<Symbol>, condition: Mask<Symbol>) {
        effect(Operation::AlarmAbout(code), &[number.0, condition.0]);
    }
}

impl Level for RecordedPoint {
    fn load_near(self, field: Field, offset: isize) -> Symbol {
        load(Address::Near(field.0, offset))
    }

    fn store_surface(self, surface: Surface, value: Symbol) {
        effect(Operation::Store(Address::Row(surface.0)), &[value.0]);
    }

    fn near(self, profile: Profile, offset: isize) -> Symbol {
        load(Address::Profile(profile, ProfileLevel::Near(offset)))
    }

    fn set(self, profile: Profile, value: Symbol) {
        effect(Operation::Store(Address::Profile(profile, ProfileLevel::Near(0))), &[value.0]);
    }

    fn fixed(self, profile: Profile, level: isize) -> Symbol {
        load(Address::Profile(profile, ProfileLevel::Fixed(level)))
    }

    fn set_fixed(self, profile: Profile, level: isize, value: Symbol) {
        effect(Operation::Store(Address::Profile(profile, ProfileLevel::Fixed(level))), &[value.0]);
    }

    fn at(self, profile: Profile, level: Int<Symbol>) -> Symbol {
        real(Operation::Load(Address::Profile(profile, ProfileLevel::Computed)), &[level.0])
    }

    fn flag(self, condition: Mask<Symbol>) {
        effect(Operation::Flag, &[condition.0]);
    }

    fn alarm(self, code: u16, condition: Mask<Symbol>) {
        effect(Operation::Alarm(code), &[condition.0]);
    }
}
