//! The code of the kernel being recorded.

use std::cell::RefCell;

use crate::kernel::code::{Address, Body, Code, Instruction, Loop, Operation, Over, Statement, Type, Value};
use crate::kernel::precision::Precision;

/// The turns that a loop is recorded for. See [`Loop::turns`].
const TURNS: usize = 2;

pub(super) struct Tape {
    pub precision: Precision,
    types: Vec<Type>,
    /// The statements of the function, and then of each turn that is under way.
    blocks: Vec<Vec<Statement>>,
    /// What the current loop over an element's points has loaded.
    lines: Vec<(Address, Value)>,
}

thread_local! {
    /// Arithmetic operators have no other way to reach the tape.
    static TAPE: RefCell<Option<Tape>> = const { RefCell::new(None) };
}

pub(super) fn with<T>(action: impl FnOnce(&mut Tape) -> T) -> T {
    TAPE.with_borrow_mut(|tape| action(tape.as_mut().expect("symbols exist only during a recording")))
}

pub(super) fn record(precision: Precision, levels: usize, body: impl FnOnce() -> Body) -> Code {
    TAPE.set(Some(Tape { precision, types: Vec::new(), blocks: Vec::new(), lines: Vec::new() }));
    let body = body();
    Code { precision, levels, types: TAPE.take().expect("set above").types, body }
}

/// The statements of one function of a kernel.
pub(super) fn function(run: impl FnOnce()) -> Vec<Statement> {
    with(Tape::open);
    run();
    with(Tape::close)
}

/// Records an operation that gives a value.
#[inline(never)]
pub(super) fn value(kind: Type, operation: Operation, operands: &[Value]) -> Value {
    with(|tape| {
        let result = Value(tape.types.len());
        tape.types.push(kind);
        tape.push(Statement::Do(Instruction {
            operation,
            operands: operands.to_vec(),
            result: Some(result),
        }));
        result
    })
}

/// Records one that gives none.
#[inline(never)]
pub(super) fn effect(operation: Operation, operands: &[Value]) {
    with(|tape| {
        tape.push(Statement::Do(Instruction { operation, operands: operands.to_vec(), result: None }))
    });
}

/// A line of an element, which is loaded once in each loop over its points.
#[inline(never)]
pub(super) fn line(address: Address) -> Value {
    let known = with(|tape| tape.lines.iter().find(|(known, _)| *known == address).map(|&(_, line)| line));
    known.unwrap_or_else(|| {
        let line = value(Type::Line, Operation::Load(address), &[]);
        with(|tape| tape.lines.push((address, line)));
        line
    })
}

impl Tape {
    pub fn type_of(&self, value: Value) -> Type {
        self.types[value.0]
    }

    /// Loading a line again is cheaper than holding it in registers.
    pub fn forget_lines(&mut self) {
        self.lines.clear();
    }

    fn push(&mut self, statement: Statement) {
        self.blocks.last_mut().expect("a function is being recorded").push(statement);
    }

    fn open(&mut self) {
        self.forget_lines();
        self.blocks.push(Vec::new());
    }

    fn close(&mut self) -> Vec<Statement> {
        self.forget_lines();
        self.blocks.pop().expect("blocks nest")
    }
}

/// A loop that is recorded as the kernel goes through it.
pub(super) struct RecordedLoop<T> {
    item: T,
    /// `None` once it is on the tape.
    recorded: Option<Loop>,
    is_turning: bool,
}

impl<T> RecordedLoop<T> {
    pub fn new(over: Over, item: T) -> Self {
        Self { item, recorded: Some(Loop { over, turns: Vec::new(), is_whole: true }), is_turning: false }
    }

    /// Ends the turn under way, and the loop too if that was its last. Returns whether another turn follows.
    #[inline(never)]
    fn end_turn(&mut self, is_left: bool) -> bool {
        let Some(mut recorded) = self.recorded.take() else { return false };
        if std::mem::take(&mut self.is_turning) {
            recorded.turns.push(with(Tape::close));
            recorded.is_whole = !is_left;
        }
        if !is_left && recorded.turns.len() < TURNS {
            self.recorded = Some(recorded);
        } else if !recorded.turns.is_empty() {
            with(|tape| tape.push(Statement::Loop(recorded)));
        }
        self.recorded.is_some()
    }
}

impl<T: Copy> Iterator for RecordedLoop<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.is_turning = self.end_turn(false);
        self.is_turning.then(|| with(Tape::open)).map(|()| self.item)
    }
}

impl<T> Drop for RecordedLoop<T> {
    fn drop(&mut self) {
        self.end_turn(true);
    }
}
