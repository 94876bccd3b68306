//! Each operation of a kernel gives the same bits on every backend, on the awkward numbers too.

use isobar::kernel::maths::{exp, ln, pow};
use isobar::kernel::{Column, ColumnKernel, Field, Int, Point, Primitives, Real};
use isobar::parallel::Communicator;

use super::{Layout, on_every_layout};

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

/// Two of these overflow an integer.
const LARGE: f64 = 2e9;

fn whole(x: f64) -> i32 {
    if x.is_nan() { 0 } else { x.clamp(-LARGE, LARGE) as i32 }
}

/// An operation's name, and what IEEE arithmetic makes of it, where that is defined.
type Operation = (&'static str, fn(f64, f64, f64) -> Option<f64>);

const OPERATIONS: [Operation; 27] = [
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
    ("truncated", |a, _, _| Some(whole(a).into())),
    ("integer sum", |a, b, _| Some(whole(a).wrapping_add(whole(b)).into())),
    ("integer difference", |a, b, _| Some(whole(a).wrapping_sub(whole(b)).into())),
    ("integer product", |a, b, _| Some(whole(a).wrapping_mul(whole(b)).into())),
    ("integer extrema", |a, b, c| Some(whole(a).min(whole(b)).max(whole(c)).into())),
    ("integer choice", |a, b, c| Some(if whole(a) < whole(b) { whole(c) } else { -7 }.into())),
    ("ln", |_, _, _| None),
    ("exp", |_, _, _| None),
    ("pow", |_, _, _| None),
];

#[inline(always)]
fn to_integer<R: Real>(x: R) -> Int<R> {
    x.le(x).select(x.max(-LARGE).min(LARGE), 0.0).truncated()
}

struct Arithmetic {
    inputs: [Field; 3],
    results: [Field; OPERATIONS.len()],
}

impl ColumnKernel for Arithmetic {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        for k in column.layers() {
            let (a, b, c) = (k.load(self.inputs[0]), k.load(self.inputs[1]), k.load(self.inputs[2]));
            let [l, m, n] = [to_integer(a), to_integer(b), to_integer(c)];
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
                ((a * b).abs().gt(1e-300) & (a * b).abs().lt(1e300)).select(a * b, HARD_TO_INVERT).recip(),
                a.min(b),
                a.max(b),
                (!a.le(b)).select(c, b),
                ((a.lt(b) & b.ge(c)) | a.gt(c)).select(a, b),
                a.is_finite().select(b, c),
                a.exponent(),
                a.exp2_whole(),
                l.to_real(),
                (l + m).to_real(),
                (l - m).to_real(),
                (l * m).to_real(),
                l.min(m).max(n).to_real(),
                l.lt(m).select_int(n, -7).to_real(),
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

fn triple(level: usize, node_id: u64) -> [f64; 3] {
    let index = node_id as usize * LEVELS + level;
    [0, 1, 2].map(|digit| NUMBERS[index / NUMBERS.len().pow(digit) % NUMBERS.len()])
}

/// Each operation's results, `[level][node]`.
fn results(layout: &Layout) -> [Vec<f64>; OPERATIONS.len()] {
    let (mut device, (launch, inputs, results)) = layout.device(LEVELS, 0, |program| {
        let inputs = ["a", "b", "c"].map(|name| program.field(name));
        let results = OPERATIONS.map(|(name, _)| program.field(name));
        (program.column("arithmetic", Arithmetic { inputs, results }), inputs, results)
    });
    for (digit, field) in inputs.into_iter().enumerate() {
        device.write_field(field, &layout.tabulate(LEVELS, |k, id| triple(k, id)[digit]));
    }
    device.run(launch);
    assert_eq!(device.check().unwrap(), None);
    results.map(|field| {
        let mut values = layout.tabulate(LEVELS, |_, _| 0.0);
        device.read_field(field, &mut values);
        values
    })
}

/// Where IEEE arithmetic has no say, a backend must agree with the scalar one. NaNs may differ.
#[test]
fn every_operation_gives_the_same_bits() {
    let whole_mesh = Layout::new("ne=1 simd=1", &Communicator::solo());
    assert!(LEVELS * whole_mesh.mesh.nodes.len() >= NUMBERS.len().pow(3));
    let scalar = results(&whole_mesh);
    on_every_layout("ne=1", |layout| {
        for (((name, exact), got), scalar) in OPERATIONS.iter().zip(results(layout)).zip(&scalar) {
            for (index, got) in got.into_iter().enumerate() {
                let nodes = &layout.mesh.nodes;
                let (k, id) = (index / nodes.len(), nodes[index % nodes.len()].id);
                let [a, b, c] = triple(k, id);
                let expected =
                    exact(a, b, c).unwrap_or(scalar[k * whole_mesh.mesh.nodes.len() + id as usize]);
                let agree = got.to_bits() == expected.to_bits() || (got.is_nan() && expected.is_nan());
                assert!(
                    agree,
                    "{:?}: {name} of {a:?}, {b:?}, {c:?} is {got:?}, not {expected:?}",
                    layout.execution
                );
            }
        }
    });
}
