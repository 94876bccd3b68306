//! Each operation of a kernel gives the same bits on every backend, on the awkward numbers too.

use isobar::kernel::maths::{exp, ln, pow};
use isobar::kernel::{Column, ColumnKernel, Field, Int, Point, Precision, Primitives, Real};
use isobar::parallel::Communicator;

use super::{Layout, on_every_layout};

/// Every triple of these is tried. The last two tell a fused multiply-add from an unfused one.
fn numbers(precision: Precision) -> [f64; 16] {
    let [least, subnormal, normal, greatest, exponent, root] = match precision {
        Precision::Single => [1e-45, -1e-40, f32::MIN_POSITIVE, f32::MAX, 127.0, 1e-21].map(f64::from),
        Precision::Double => [5e-324, -1e-310, f64::MIN_POSITIVE, f64::MAX, 1023.0, 1e-160],
    };
    let (infinity, tenth, above_one) = (f64::INFINITY, precision.round(0.1), 1.0 + precision.epsilon());
    [
        0.0,
        -0.0,
        least,
        subnormal,
        normal,
        greatest,
        infinity,
        -infinity,
        f64::NAN,
        tenth,
        3.0,
        1.0 - exponent,
        exponent,
        root,
        above_one,
        -1.0,
    ]
}

/// A mantissa of all ones, whose reciprocal Newton's method alone rounds the wrong way.
#[inline(always)]
fn hard_to_invert(precision: Precision) -> f64 {
    2.0 - precision.epsilon()
}

/// Two of these overflow an integer.
const LARGE: f64 = 2e9;

fn whole(x: f64) -> i32 {
    if x.is_nan() { 0 } else { x.clamp(-LARGE, LARGE) as i32 }
}

/// An operation's name, and what IEEE arithmetic makes of it, where that is defined, before its last rounding.
type Operation = (&'static str, fn(f64, f64, f64, Precision) -> Option<f64>);

const OPERATIONS: [Operation; 27] = [
    ("add", |a, b, _, _| Some(a + b)),
    ("subtract", |a, b, _, _| Some(a - b)),
    ("multiply", |a, b, _, _| Some(a * b)),
    ("divide", |a, b, _, _| Some(a / b)),
    ("negate", |a, _, _, _| Some(-a)),
    ("add a literal zero", |a, _, _, _| Some(a + 0.0)),
    ("multiply, then add", |a, b, c, p| Some(p.round(a * b) + c)),
    ("mul_add", |a, b, c, p| {
        Some(if p == Precision::Single {
            (a as f32).mul_add(b as f32, c as f32).into()
        } else {
            a.mul_add(b, c)
        })
    }),
    ("sqrt", |a, _, _, _| Some(a.sqrt())),
    ("abs", |a, _, _, _| Some(a.abs())),
    // It is defined between these sizes only.
    ("recip", |a, b, _, p| {
        let is_sized = p.round(p.least_size()) < p.round(a * b).abs()
            && p.round(a * b).abs() < p.round(p.greatest_size());
        Some(1.0 / if is_sized { p.round(a * b) } else { hard_to_invert(p) })
    }),
    ("min", |a, b, _, _| Some(if b < a { b } else { a })),
    ("max", |a, b, _, _| Some(if b > a { b } else { a })),
    ("le and not", |a, b, c, _| Some(if a <= b { b } else { c })),
    ("and, or", |a, b, c, _| Some(if (a < b && b >= c) || a > c { a } else { b })),
    ("is_finite", |a, b, c, _| Some(if a.is_finite() { b } else { c })),
    ("exponent", |a, _, _, p| {
        Some(if p == Precision::Single {
            f64::from((a as f32).to_bits() >> 23) - 127.0
        } else {
            (a.to_bits() >> 52) as f64 - 1023.0
        })
    }),
    ("exp2_whole", |a, _, _, _| (a.fract() == 0.0 && a.abs() < 1024.0).then(|| libm::ldexp(1.0, a as i32))),
    ("truncated", |a, _, _, _| Some(whole(a).into())),
    ("integer sum", |a, b, _, _| Some(whole(a).wrapping_add(whole(b)).into())),
    ("integer difference", |a, b, _, _| Some(whole(a).wrapping_sub(whole(b)).into())),
    ("integer product", |a, b, _, _| Some(whole(a).wrapping_mul(whole(b)).into())),
    ("integer extrema", |a, b, c, _| Some(whole(a).min(whole(b)).max(whole(c)).into())),
    ("integer choice", |a, b, c, _| Some(if whole(a) < whole(b) { whole(c) } else { -7 }.into())),
    ("ln", |_, _, _, _| None),
    ("exp", |_, _, _, _| None),
    ("pow", |_, _, _, _| None),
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
        let precision = C::R::precision();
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
                ((a * b).abs().gt(precision.least_size()) & (a * b).abs().lt(precision.greatest_size()))
                    .select(a * b, hard_to_invert(precision))
                    .recip(),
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

fn triple(level: usize, node_id: u64, precision: Precision) -> [f64; 3] {
    let index = node_id as usize * LEVELS + level;
    [0, 1, 2].map(|digit| numbers(precision)[(index >> (4 * digit)) % 16])
}

/// Each operation's results, `[level][node]`.
fn results(layout: &Layout) -> [Vec<f64>; OPERATIONS.len()] {
    let (mut device, (launch, inputs, results)) = layout.device(LEVELS, 0, |program| {
        let inputs = ["a", "b", "c"].map(|name| program.field(name));
        let results = OPERATIONS.map(|(name, _)| program.field(name));
        (program.column("arithmetic", Arithmetic { inputs, results }), inputs, results)
    });
    for (digit, field) in inputs.into_iter().enumerate() {
        device.write_field(field, &layout.tabulate(LEVELS, |k, id| triple(k, id, layout.precision)[digit]));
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
fn every_operation_gives_the_same_bits(mesh: &str) {
    let whole_mesh = Layout::new(&format!("{mesh} simd=1"), &Communicator::solo());
    assert!(LEVELS * whole_mesh.mesh.nodes.len() >= 16 * 16 * 16);
    let scalar = results(&whole_mesh);
    on_every_layout(mesh, |layout| {
        for (((name, exact), got), scalar) in OPERATIONS.iter().zip(results(layout)).zip(&scalar) {
            for (index, got) in got.into_iter().enumerate() {
                let nodes = &layout.mesh.nodes;
                let (k, id) = (index / nodes.len(), nodes[index % nodes.len()].id);
                let [a, b, c] = triple(k, id, layout.precision);
                let expected = exact(a, b, c, layout.precision)
                    .map(|exact| layout.precision.round(exact))
                    .unwrap_or(scalar[k * whole_mesh.mesh.nodes.len() + id as usize]);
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

#[test]
fn in_double_precision() {
    every_operation_gives_the_same_bits("ne=1");
}

#[test]
fn in_single_precision() {
    every_operation_gives_the_same_bits("ne=1 precision=single");
}
