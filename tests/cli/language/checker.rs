//! Kernels that compile, and that would give wrong values on some backend. Each stands beside its right form.

use isobar::backend::{Launch, Passage, Program, Scratch, Shape};
use isobar::kernel::*;
use isobar::parallel::Communicator;

use super::Layout;

const LEVELS: usize = 11;

#[derive(Clone, Copy)]
struct Arrays {
    a: Field,
    b: Field,
    tracers: Field,
    ground: Surface,
    metric: Metric<3>,
    of_list: Field,
}

fn program() -> (Program, Arrays) {
    let mut program = Program::new(Shape::estimate(6, 2, LEVELS, 2, 8));
    let arrays = Arrays {
        a: program.field("a"),
        b: program.field("b"),
        tracers: program.tracer_field("tracers"),
        ground: program.surface("ground"),
        metric: program.metric("metric"),
        of_list: program.field_of("of a list", Space::List(3), LEVELS),
    };
    (program, arrays)
}

/// What the checker makes of a column kernel with this body.
macro_rules! column {
    (|$column:ident, $on:pat_param| $body:expr) => {{
        struct Kernel(Arrays);
        impl ColumnKernel for Kernel {
            fn column<C: Column>(&self, $column: C) {
                let $on = self.0;
                $body
            }
        }
        let (program, arrays) = program();
        program.check(&record::column(&Kernel(arrays), Space::Nodes, Precision::Double, LEVELS))
    }};
}

/// The same of a stage, whose nodes store this part.
macro_rules! stage {
    ($part:literal, |$element:ident, $on:pat_param| $body:expr) => {{
        struct Kernel(Arrays);
        impl Stage for Kernel {
            fn element<E: Element>(&self, $element: E) {
                let $on = self.0;
                $body
            }

            fn node<N: Node>(&self, node: N) {
                node.store(self.0.b, node.assembled($part));
            }
        }
        let (program, arrays) = program();
        program.check(&record::stage(&Kernel(arrays), Precision::Double, LEVELS))
    }};
}

#[test]
fn a_value_passes_between_turns_only_in_a_var() {
    let in_a_var = column!(|column, on| {
        let mut sum = Var::new(C::R::zero());
        for k in column.downward(0..column.depth()) {
            sum.increase(k.load(on.a));
            k.store(on.b, sum.get());
        }
    });
    let down_a_column = column!(|column, on| {
        let mut sum = C::R::zero();
        for k in column.downward(0..column.depth()) {
            sum = sum + k.load(on.a);
            k.store(on.b, sum);
        }
    });
    let out_of_a_repeat = stage!(0, |e, on| {
        let mut f = e.load(on.a);
        for () in E::R::repeat(3) {
            f = e.load(on.b);
        }
        e.emit(0, f);
    });
    let counted_on_the_host = column!(|column, on| {
        for (level, k) in column.layers().enumerate() {
            k.store(on.b, C::R::lit(level as f64));
        }
    });
    let summed_in_parallel = column!(|column, on| {
        let mut sum = Var::new(C::R::zero());
        for k in column.layers() {
            sum.increase(k.load(on.a));
        }
    });
    assert_eq!(in_a_var, Ok(()));
    assert_eq!(down_a_column, Err(Fault::CarriedOutsideVar));
    assert_eq!(out_of_a_repeat, Err(Fault::CarriedOutsideVar));
    assert_eq!(counted_on_the_host, Err(Fault::TurnsDiffer));
    assert_eq!(summed_in_parallel, Err(Fault::VarOutsideItsSweep));
}

#[test]
fn no_thread_leaves_a_loop_before_a_barrier() {
    let within_a_phase = column!(|column, on| for k in column.layers() {
        for () in C::R::repeat(3) {
            if k.load(on.a).gt(1.0).is_nowhere() {
                break;
            }
            k.store(on.a, k.load(on.a) * 0.5);
        }
    });
    let round_a_phase = column!(|column, on| for () in C::R::repeat(3) {
        if column.surface(on.ground).gt(1.0).is_nowhere() {
            break;
        }
        for k in column.layers() {
            k.store(on.a, k.load(on.a) * 0.5);
        }
    });
    let flagged = column!(|column, on| for () in column.while_flagged() {
        if column.surface(on.ground).gt(1.0).is_nowhere() {
            break;
        }
        for k in column.layers() {
            k.store(on.a, k.load(on.a) * 0.5);
        }
    });
    let flagged_within_a_phase = column!(|column, on| for k in column.layers() {
        for () in column.while_flagged() {
            k.store(on.a, k.load(on.b));
        }
    });
    let unguarded = column!(|column, on| if let Some(k) = column.layers().next() {
        k.store(on.a, k.load(on.b));
    });
    assert_eq!(within_a_phase, Ok(()));
    assert_eq!(round_a_phase, Err(Fault::DivergentBarrier));
    assert_eq!(flagged, Err(Fault::DivergentBarrier));
    assert_eq!(flagged_within_a_phase, Err(Fault::NestedLoop));
    assert_eq!(unguarded, Err(Fault::LoopLeft));
}

#[test]
fn every_part_is_emitted_whole() {
    assert_eq!(stage!(0, |e, on| e.emit(0, e.field(on.a))), Ok(()));
    assert_eq!(stage!(1, |e, on| e.emit(0, e.field(on.a))), Err(Fault::IncompletePart(1)));
    assert_eq!(stage!(7, |e, on| e.emit(7, e.field(on.a))), Err(Fault::IncompletePart(0)));
    assert_eq!(stage!(0, |e, on| e.emit_at(0, 16, e.load_at(on.a, 0))), Err(Fault::IncompletePart(0)));
    let per_tracer_and_not = stage!(0, |e, on| for e in e.tracers() {
        e.emit(0, e.field(on.tracers));
    });
    assert_eq!(per_tracer_and_not, Err(Fault::OutsideTracerLoop));
}

#[test]
fn no_index_leaves_its_array() {
    let outside = |what: &str| Err(Fault::OutOfRange(what.into()));
    assert_eq!(stage!(0, |e, on| e.emit(0, e.metric(on.metric, 2))), Ok(()));
    assert_eq!(stage!(0, |e, on| e.emit(0, e.metric(on.metric, 3))), outside("'metric'"));
    assert_eq!(stage!(0, |e, on| e.emit(0, e.field(on.tracers.tracer(1)))), Ok(()));
    assert_eq!(stage!(0, |e, on| e.emit(0, e.field(on.tracers.tracer(2)))), outside("'tracers'"));
    assert_eq!(stage!(0, |e, on| e.emit(0, e.field(on.tracers))), Err(Fault::WrongTracer("tracers")));
    assert_eq!(stage!(0, |e, on| e.emit(0, e.field(on.of_list))), Err(Fault::OtherSpace("of a list")));
    assert_eq!(
        stage!(0, |e, on| e.emit(0, uniform(e.load_at(on.a, 5)))),
        outside("the points that `for_points!` visits")
    );

    let on_interfaces = column!(|column, on| for k in column.levels(0..column.depth() + 1) {
        k.store(on.b, k.load(on.a));
    });
    let to_the_margin = column!(|column, on| for k in column.layers() {
        k.store(on.b, k.near(Profile::list::<1>()[0], 3));
    });
    let past_the_margin = column!(|column, on| for k in column.layers() {
        k.store(on.b, k.near(Profile::list::<1>()[0], 4));
    });
    assert_eq!(
        [on_interfaces, to_the_margin, past_the_margin],
        [outside("'a'"), Ok(()), outside("a profile")]
    );
}

#[test]
fn nothing_is_read_that_another_thread_may_be_writing() {
    let in_a_sweep = column!(|column, on| for k in column.downward(0..column.depth()) {
        k.store(on.a, k.load_near(on.a, -1));
    });
    let from_the_level_above = column!(|column, on| for k in column.layers() {
        k.store(on.a, k.load_near(on.a, -1));
    });
    let from_another_column = column!(|column, on| for k in column.layers() {
        k.store(on.a, k.gather(on.a, k.row() + 1, k.index()));
    });
    let by_every_level = column!(|column, on| for k in column.layers() {
        k.store_surface(on.ground, k.load(on.a));
    });
    assert_eq!(in_a_sweep, Ok(()));
    assert_eq!(from_the_level_above, Err(Fault::Race("'a'".into())));
    assert_eq!(from_another_column, Err(Fault::Race("'a'".into())));
    assert_eq!(by_every_level, Err(Fault::Race("'ground'".into())));
}

struct Assign {
    from: Field,
    to: Field,
}

impl ColumnKernel for Assign {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            k.store(self.to, k.load(self.from));
        }
    }
}

/// Two processes, each of which fills a scratch field and then reads it.
fn two_processes(program: &mut Program) -> [[Launch; 2]; 2] {
    let state = program.field("state");
    ["first", "second"].map(|name| {
        let scratch = Scratch::default().field(program, name);
        [(state, scratch), (scratch, state)].map(|(from, to)| program.column("assign", Assign { from, to }))
    })
}

#[test]
fn two_live_fields_never_share_scratch() {
    let fault = |order: &[(usize, usize)]| {
        let (mut program, _) = program();
        let launches = two_processes(&mut program);
        program.check_order(order.iter().map(|&(process, step)| launches[process][step]));
        program.fault().cloned()
    };
    assert_eq!(fault(&[(0, 0), (0, 1), (1, 0), (1, 1)]), None);
    assert_eq!(
        fault(&[(0, 0), (1, 0), (0, 1)]),
        Some(Fault::ScratchTaken { wanted: "first", holder: "second" })
    );
    assert_eq!(fault(&[(0, 1)]), Some(Fault::ScratchEmpty("first")));
}

#[test]
fn a_device_refuses_an_order_that_was_never_checked() {
    let (mut device, [first, second]) =
        Layout::new("ne=1", &Communicator::solo()).device(LEVELS, 0, two_processes);
    device.run_all(&[first, second].concat());
    assert_eq!(device.check().unwrap(), None);
    device.run_all(&[first[0], second[0], first[1]]);
    let refusal = device.check().unwrap_err().to_string();
    assert!(refusal.contains("'first' is needed while 'second' has their scratch memory"), "{refusal}");
}

#[test]
fn a_refused_kernel_stops_its_program() {
    let (mut program, on) = program();
    program.column("sound", Assign { from: on.a, to: on.b });
    program.verdict().unwrap();
    program.column("astray", Assign { from: on.a, to: on.of_list });
    assert!(program.verdict().unwrap_err().to_string().contains("kernel 'astray' is refused: 'of a list'"));
}

#[test]
fn only_a_kernel_in_double_takes_doubles_in_a_single_run() {
    let fault = |declare: fn(&mut Program, Assign) -> Launch| {
        let mut program = Program::new(Shape::estimate(6, 2, LEVELS, 0, 8).with_precision(Precision::Single));
        let (from, to) = (program.field("state"), program.in_double(|program| program.field("sum")));
        declare(&mut program, Assign { from, to });
        program.fault().cloned()
    };
    let refusal = Some(Fault::OtherPrecision("sum"));
    assert_eq!(fault(|program, kernel| program.column_in_double("a", Space::Nodes, LEVELS, kernel)), None);
    assert_eq!(fault(|program, kernel| program.column("a", kernel)), refusal);
    assert_eq!(fault(|program, kernel| program.exchange("a", &[kernel.to], Passage::ToRings(1))), refusal);
}
