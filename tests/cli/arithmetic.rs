//! Each operation of a kernel gives the same bits on every backend, on the awkward numbers too.

use isobar::backend::maths::{exp, ln, pow};
use isobar::backend::{Column, ColumnKernel, Device, Field, Hardware, Point, Program, Real, Shape};
use isobar::error::Result;
use isobar::halo::Plan;
use isobar::mesh::{Assignment, GlobalMesh};
use isobar::parallel::Communicator;

use crate::support::{Sandbox, skip};
use crate::trial::settings;

/// Every triple of these is tried. The last two tell a fused multiply-add from an unfused one.
const NUMBERS: [f64; 16] = [
    0.0,
    -0.0,
    5e-324,
    -1e-310,
    f64::MIN_POSITIVE,
    f64::MAX,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
    0.1,
    3.0,
    -1022.0,
    1023.0,
    1e-160,
    1.0 + f64::EPSILON,
    -1.0,
];

/// A mantissa of all ones, whose reciprocal Newton's method alone rounds the wrong way.
const HARD_TO_INVERT: f64 = 2.0 - f64::EPSILON;

/// An operation's name, and what IEEE arithmetic makes of it, where that is defined.
type Operation = (&'static str, fn(f64, f64, f64) -> Option<f64>);

const OPERATIONS: [Operation; 21] = [
    ("add", |a, b, _| Some(a + b)),
    ("subtract", |a, b, _| Some(a - b)),
    ("multiply", |a, b, _| Some(a * b)),
    ("divide", |a, b, _| Some(a / b)),
    ("negate", |a, _, _| Some(-a)),
    ("add a literal zero", |a, _, _| Some(a + 0.0)),
    ("multiply, then add", |a, b, c| Some(a * b + c)),
    ("mul_add", |a, b, c| Some(a.mul_add(b, c))),
    ("sqrt", |a, _, _| Some(a.sqrt())),
    ("abs", |a, _, _| Some(a.abs())),
    // It is defined between these sizes only.
    ("recip", |a, b, _| {
        Some(1.0 / if 1e-300 < (a * b).abs() && (a * b).abs() < 1e300 { a * b } else { HARD_TO_INVERT })
    }),
    ("min", |a, b, _| Some(if b < a { b } else { a })),
    ("max", |a, b, _| Some(if b > a { b } else { a })),
    ("le and not", |a, b, c| Some(if a <= b { b } else { c })),
    ("and, or", |a, b, c| Some(if (a < b && b >= c) || a > c { a } else { b })),
    ("is_finite", |a, b, c| Some(if a.is_finite() { b } else { c })),
    ("exponent", |a, _, _| Some((a.to_bits() >> 52) as f64 - 1023.0)),
    ("exp2_whole", |a, _, _| (a.fract() == 0.0 && a.abs() < 1024.0).then(|| libm::ldexp(1.0, a as i32))),
    ("ln", |_, _, _| None),
    ("exp", |_, _, _| None),
    ("pow", |_, _, _| None),
];

struct Arithmetic {
    inputs: [Field; 3],
    results: [Field; OPERATIONS.len()],
}

impl ColumnKernel for Arithmetic {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            let (a, b, c) = (k.load(self.inputs[0]), k.load(self.inputs[1]), k.load(self.inputs[2]));
            let values = [
                a + b,
                a - b,
                a * b,
                a / b,
                -a,
                a + 0.0,
                a * b + c,
                a.mul_add(b, c),
                a.sqrt(),
                a.abs(),
                C::R::select(
                    (a * b).abs().gt(C::R::lit(1e-300)) & (a * b).abs().lt(C::R::lit(1e300)),
                    a * b,
                    C::R::lit(HARD_TO_INVERT),
                )
                .recip(),
                a.min(b),
                a.max(b),
                C::R::select(!a.le(b), c, b),
                C::R::select((a.lt(b) & b.ge(c)) | a.gt(c), a, b),
                C::R::select(a.is_finite(), b, c),
                a.exponent(),
                a.exp2_whole(),
                ln(a),
                exp(a),
                pow(a, 0.3),
            ];
            for (field, value) in self.results.into_iter().zip(values) {
                k.store(field, value);
            }
        }
    }
}

/// 56 columns of this many levels hold every triple.
const LEVELS: usize = 75;

fn triple(index: usize) -> [f64; 3] {
    [0, 1, 2].map(|digit| NUMBERS[index / NUMBERS.len().pow(digit) % NUMBERS.len()])
}

/// Each operation's results, or why this machine has no such hardware.
fn results(hardware: &str) -> Result<Vec<Vec<f64>>> {
    let (mut settings, ranks, cache) =
        (settings(&format!("ne=1 {hardware}")), &Communicator::solo(), Sandbox::new());
    settings.execution.kernel_cache = Some(cache.path("kernels"));
    let hardware = Hardware::select(&settings.execution, ranks)?;
    let global_mesh = GlobalMesh::load(&settings.mesh, settings.planet.radius, ranks).unwrap();
    let mesh = global_mesh.build(Assignment::Internal, ranks).unwrap();
    let (plan, size) = (Plan::new(&mesh, 2), LEVELS * mesh.nodes.len());
    assert!(size >= NUMBERS.len().pow(3));

    let mut program = Program::new(Shape::new(&plan, LEVELS, 0, hardware.lanes()));
    let inputs = ["a", "b", "c"].map(|name| program.field(name));
    let results = OPERATIONS.map(|(name, _)| program.field(name));
    let launch = program.column("arithmetic", Arithmetic { inputs, results });
    let mut device = Device::new(hardware, program, plan, &mesh, &settings.execution, ranks).unwrap();
    for (digit, field) in inputs.into_iter().enumerate() {
        device.write_field(field, &(0..size).map(|index| triple(index)[digit]).collect::<Vec<_>>());
    }
    device.run(launch);
    assert_eq!(device.check().unwrap(), None);
    let read = |field| {
        let mut values = vec![0.0; size];
        device.read_field(field, &mut values);
        values
    };
    Ok(results.map(read).into())
}

/// Where IEEE arithmetic has no say, the backend must agree with the scalar one. NaNs may differ.
fn hold(hardware: &str) -> Result<()> {
    let got = results(hardware)?;
    for (((name, exact), got), scalar) in OPERATIONS.iter().zip(got).zip(results("simd=1").unwrap()) {
        for (index, (got, scalar)) in got.into_iter().zip(scalar).enumerate() {
            let [a, b, c] = triple(index);
            let expected = exact(a, b, c).unwrap_or(scalar);
            let agree = got.to_bits() == expected.to_bits() || (got.is_nan() && expected.is_nan());
            assert!(agree, "{hardware}: {name} of {a:?}, {b:?}, {c:?} is {got:?}, not {expected:?}");
        }
    }
    Ok(())
}

fn hold_if_present(hardware: &str) {
    hold(hardware).unwrap_or_else(|why| skip(&why.to_string()));
}

#[test]
fn on_every_simd_kind() {
    for simd in ["1", "2", "4", "8", "portable"] {
        hold(&format!("simd={simd}")).unwrap();
    }
    hold_if_present("simd=avx2");
    hold_if_present("simd=avx512");
}

#[test]
fn on_the_gpu() {
    hold_if_present("device=gpu");
}
