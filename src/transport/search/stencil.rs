//! Interpolation within an element.

use crate::dynamics::settings::Basis;
use crate::kernel::{Elements, Field, Gather, Int, Real};
use crate::numerics::gll::{NODES, NP, POINTS};

/// Runs a statement for each point of an element, written out so that its values stay apart.
macro_rules! each_of_16 {
    (|$j:ident| $body:expr) => {
        each_of_16!($j, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($j:ident, $body:expr, $($value:literal)*) => {{
        $({
            let $j: usize = $value;
            $body;
        })*
    }};
}
pub(crate) use each_of_16;

/// 1/√5.
const INNER: f64 = NODES[2];

/// The nodes of an element, and their weights at a point in it.
#[derive(Clone, Copy)]
pub struct Stencil<R: Real> {
    pub rows: [Int<R>; POINTS],
    pub weights: [R; POINTS],
}

#[inline(always)]
pub fn nodes_of<P: Gather>(at: P, elements: Elements, element: Int<P::R>) -> [Int<P::R>; POINTS] {
    let mut rows = [element; POINTS];
    each_of_16!(|j| rows[j] = elements.node(at, element, j as i32));
    rows
}

impl<R: Real> Stencil<R> {
    /// `place` is the element's number, ξ and ζ.
    #[inline(always)]
    pub fn new<P: Gather<R = R>>(
        at: P,
        elements: Elements,
        basis: Basis,
        [element, xi, zeta]: [R; 3],
    ) -> Self {
        let (along_xi, along_zeta, mut weights) =
            (line_weights(basis, xi), line_weights(basis, zeta), [xi; POINTS]);
        each_of_16!(|j| weights[j] = along_xi[j % NP] * along_zeta[j / NP]);
        Self { rows: nodes_of(at, elements, element.truncated()), weights }
    }

    /// At the point's own level.
    #[inline(always)]
    pub fn here<P: Gather<R = R>>(&self, at: P, field: Field) -> R {
        let mut lines = [R::lit(-0.0); NP];
        each_of_16!(
            |j| lines[j / NP] = self.weights[j].times(at.gather_here(field, self.rows[j])) + lines[j / NP]
        );
        (lines[0] + lines[1]) + (lines[2] + lines[3])
    }

    #[inline(always)]
    pub fn at_level<P: Gather<R = R>>(&self, at: P, field: Field, level: Int<R>) -> R {
        let mut sum = R::zero();
        for j in 0..std::hint::black_box(POINTS) {
            sum = self.weights[j].times(at.gather(field, self.rows[j], level)) + sum;
        }
        sum
    }

    /// At a share of the way from a level to the next, if there is one.
    #[inline(always)]
    pub fn between<P: Gather<R = R>>(&self, at: P, field: Field, (level, share): (Int<R>, R)) -> R {
        let upper = self.at_level(at, field, level);
        upper + share.times(self.at_level(at, field, level + 1) - upper)
    }
}

/// The weights of the four points of a line.
#[inline(always)]
fn line_weights<R: Real>(basis: Basis, x: R) -> [R; NP] {
    // All are worked out on the positive side, and then mirrored.
    let (is_mirrored, x, zero) = (x.lt(0.0), x.abs(), R::zero());
    let is_outer = x.gt(INNER);
    let [a, b, c, d] = match basis {
        Basis::Cubic => lagrange(x, 0),
        Basis::Linear => {
            let (inner, outer) = ((x + INNER) * (0.5 / INNER), (x - INNER) * (1.0 / (1.0 - INNER)));
            [
                zero,
                is_outer.select(zero, -inner + 1.0),
                is_outer.select(-outer + 1.0, inner),
                is_outer.select(outer, zero),
            ]
        }
        Basis::Islet => {
            let (cubic, quadratic, share) =
                (lagrange(x, 0), lagrange(x, 1), is_outer.select(quadratic_share(-x + 1.0), zero));
            let mut blend = cubic;
            for i in 0..NP {
                blend[i] = cubic[i] + share.times(quadratic[i] - cubic[i]);
            }
            blend
        }
    };
    [is_mirrored.select(d, a), is_mirrored.select(c, b), is_mirrored.select(b, c), is_mirrored.select(a, d)]
}

/// The Lagrange basis on the GLL points from `first` on.
#[inline(always)]
fn lagrange<R: Real>(x: R, first: usize) -> [R; NP] {
    let mut weights = [R::zero(); NP];
    for i in first..NP {
        let (mut product, mut scale) = (R::lit(1.0), 1.0);
        for (other, node) in NODES.into_iter().enumerate().skip(first) {
            if other != i {
                (product, scale) = (product * (x - node), scale * (NODES[i] - node));
            }
        }
        weights[i] = product * (1.0 / scale);
    }
    weights
}

/// Islet's β at a distance s from the end of the line: the parabola with β(0) = 0, β(b) = 1 − b and β(1 − b) = 0.427 (2 − b).
#[inline(always)]
fn quadratic_share<R: Real>(s: R) -> R {
    const SLOPES: [f64; 2] = [(1.0 - INNER) / INNER, 0.427 * (2.0 - INNER) / (1.0 - INNER)];
    s * ((s - INNER).times((SLOPES[1] - SLOPES[0]) / (1.0 - 2.0 * INNER)) + SLOPES[0])
}
