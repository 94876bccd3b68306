//! What the checker refuses.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("a value is carried through a loop, or out of it, outside a `Var`")]
    CarriedOutsideVar,
    #[error("a loop's turns differ, so something that is no `Var` changes in it")]
    TurnsDiffer,
    #[error(
        "a `Var` that is made between phases belongs to the next sweep: nothing else may set it, or read it earlier"
    )]
    VarOutsideItsSweep,
    #[error("a loop is left by a `break` that no `is_nowhere` guards")]
    LoopLeft,
    #[error(
        "`is_nowhere` may leave only a `repeat` loop without phases, or some threads would miss a barrier"
    )]
    DivergentBarrier,
    #[error("phases, flagged blocks and loops over tracers cannot stand inside a phase or their own kind")]
    NestedLoop,
    #[error(
        "a stage that loops over tracers has one such loop in each function, which ends it and holds all its writes"
    )]
    OutsideTracerLoop,
    #[error("'{0}' is named per tracer outside a loop over tracers, or for all of them inside an element's")]
    WrongTracer(&'static str),
    #[error("part {0} is not emitted at exactly the element's points")]
    IncompletePart(usize),
    #[error("a stage that emits no part has no nodes")]
    NodesWithoutParts,
    #[error("an index can leave {0}")]
    OutOfRange(String),
    #[error("'{0}' does not lie on the rows that the kernel runs over")]
    OtherSpace(&'static str),
    #[error("'{0}' is kept in double precision, which only a launch in double may touch")]
    OtherPrecision(&'static str),
    #[error("{0} is read where another thread, or a later statement, may have written it")]
    Race(String),
    #[error("'{wanted}' is needed while '{holder}' has their scratch memory")]
    ScratchTaken { wanted: &'static str, holder: &'static str },
    #[error("the scratch field '{0}' is read before it is written")]
    ScratchEmpty(&'static str),
}

pub(super) fn require(holds: bool, fault: impl FnOnce() -> Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault()) }
}
