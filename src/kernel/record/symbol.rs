//! A real that writes down what is done to it.

use super::tape::{self, RecordedLoop, effect, value};
use crate::kernel::code::{Extreme, Operation, Over, Type, Value};
use crate::kernel::precision::Precision;
use crate::kernel::primitives::{Carried, Primitives};
use crate::kernel::real::derive_real;

#[derive(Clone, Copy, Debug)]
pub struct Symbol(pub(super) Value);

derive_real!([] Symbol);

#[inline(never)]
pub(super) fn real(operation: Operation, operands: &[Value]) -> Symbol {
    Symbol(value(Type::Real, operation, operands))
}

impl Carried for Value {
    fn declare(initial: Self) -> Self {
        value(tape::with(|tape| tape.type_of(initial)), Operation::Declare, &[initial])
    }

    fn read(variable: Self) -> Self {
        value(tape::with(|tape| tape.type_of(variable)), Operation::Read, &[variable])
    }

    fn assign(variable: &mut Self, new: Self) {
        effect(Operation::Assign, &[*variable, new]);
    }
}

impl Carried for Symbol {
    fn declare(initial: Self) -> Self {
        Self(Value::declare(initial.0))
    }

    fn read(variable: Self) -> Self {
        Self(Value::read(variable.0))
    }

    fn assign(variable: &mut Self, new: Self) {
        Value::assign(&mut variable.0, new.0);
    }
}

/// Primitives that take reals and give one.
macro_rules! of_reals {
    ($($name:ident($($operand:ident),*) $operation:ident;)*) => {$(
        fn $name($($operand: Self),*) -> Self {
            real(Operation::$operation, &[$($operand.0),*])
        }
    )*};
}

/// Primitives that take and give masks and integers.
macro_rules! of_values {
    ($($name:ident($($operand:ident),*) -> $kind:ident: $operation:expr;)*) => {$(
        fn $name($($operand: Value),*) -> Value {
            value(Type::$kind, $operation, &[$($operand),*])
        }
    )*};
}

impl Primitives for Symbol {
    type RawMask = Value;
    type RawInt = Value;

    of_reals! {
        sum(a, b) Add;
        difference(a, b) Subtract;
        product(a, b) Multiply;
        quotient(a, b) Divide;
        negative(a) Negate;
        mul_add(self, factor, term) MulAdd;
        sqrt(self) Sqrt;
        abs(self) Abs;
        recip(self) Reciprocal;
        exponent(self) Exponent;
        exp2_whole(self) Exp2Whole;
    }

    of_values! {
        both(a, b) -> Mask: Operation::And;
        either(a, b) -> Mask: Operation::Or;
        opposite(a) -> Mask: Operation::Not;
        int_sum(a, b) -> Integer: Operation::Add;
        int_difference(a, b) -> Integer: Operation::Subtract;
        int_product(a, b) -> Integer: Operation::Multiply;
        int_lesser(a, b) -> Integer: Operation::Extremum(Extreme::Least);
        int_greater(a, b) -> Integer: Operation::Extremum(Extreme::Greatest);
        int_less(a, b) -> Mask: Operation::Less;
        int_select(condition, then, otherwise) -> Integer: Operation::Select;
    }

    fn precision() -> Precision {
        tape::with(|tape| tape.precision)
    }

    fn lit(constant: f64) -> Self {
        real(Operation::Literal(constant.to_bits()), &[])
    }

    fn given(setting: f64) -> Self {
        real(Operation::Given(setting.to_bits()), &[])
    }

    fn less(a: Self, b: Self) -> Value {
        value(Type::Mask, Operation::Less, &[a.0, b.0])
    }

    fn less_or_equal(a: Self, b: Self) -> Value {
        value(Type::Mask, Operation::LessOrEqual, &[a.0, b.0])
    }

    fn select(condition: Value, then: Self, otherwise: Self) -> Self {
        real(Operation::Select, &[condition, then.0, otherwise.0])
    }

    fn int(constant: i32) -> Value {
        value(Type::Integer, Operation::Integer(constant), &[])
    }

    fn to_int(a: Self) -> Value {
        value(Type::Integer, Operation::ToInteger, &[a.0])
    }

    fn from_int(a: Value) -> Self {
        real(Operation::ToReal, &[a])
    }

    fn repeat(most: usize) -> impl Iterator<Item = ()> {
        RecordedLoop::new(Over::Turns(most), ())
    }

    fn is_nowhere(active: Value) -> bool {
        effect(Operation::LeaveUnless, &[active]);
        false
    }
}
