//! Interpolation within elements, from their 16 nodes to the targets that they hold.

use std::sync::OnceLock;

use super::locate::Claim;
use super::settings::Interpolation;
use crate::mesh::LocalMesh;
use crate::numerics::gll::{NODES, NP, POINTS};

/// Levels that are remapped side by side. Each goes through the same operations, so its bits do not
/// depend on its neighbours.
pub const LANES: usize = 4;
pub type Lanes = [f64; LANES];

#[inline(always)]
pub fn lanes(lane: impl Fn(usize) -> f64) -> Lanes {
    [lane(0), lane(1), lane(2), lane(3)]
}

/// Some targets, with just the elements and nodes that they read.
pub struct Stencils {
    /// Their elements are indices into `elements`.
    claims: Vec<Claim>,
    /// Each claim's four weights along ξ and along ζ, made when first needed; `None` if they are not kept.
    cubic: Option<OnceLock<Vec<[[f64; NP]; 2]>>>,
    /// Each point's index in `nodes`.
    elements: Vec<[u32; POINTS]>,
    /// Indices among the rank's nodes.
    nodes: Vec<u32>,
}

fn distinct(indices: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut indices: Vec<u32> = indices.collect();
    indices.sort_unstable();
    indices.dedup();
    indices.shrink_to_fit();
    indices
}

impl Stencils {
    pub fn new(claims: &[Claim], mesh: &LocalMesh, keep_weights: bool) -> Self {
        let place_in = |list: &[u32], index: u32| list.partition_point(|&other| other < index) as u32;
        let elements = distinct(claims.iter().map(|claim| claim.element));
        let points = || elements.iter().map(|&element| mesh.elements[element as usize].nodes);
        let nodes = distinct(points().flatten());
        Self {
            claims: claims
                .iter()
                .map(|&claim| Claim { element: place_in(&elements, claim.element), ..claim })
                .collect(),
            cubic: keep_weights.then(OnceLock::new),
            elements: points().map(|points| points.map(|node| place_in(&nodes, node))).collect(),
            nodes,
        }
    }

    pub fn count(&self) -> usize {
        self.claims.len()
    }

    /// Interpolates the `N` components that `load` gives for a node, and projects them on the
    /// `direction` of each target. `out` is `[lane][target]`, and may leave out the last lanes.
    pub fn interpolate<const N: usize>(
        &self,
        method: Interpolation,
        out: &mut [f64],
        load: impl Fn(usize) -> [Lanes; N],
        direction: impl Fn(usize) -> [f64; N],
    ) {
        let weights_of = |claim: &Claim| [cardinal_functions(claim.at[0]), cardinal_functions(claim.at[1])];
        let kept = (self.cubic.as_ref().filter(|_| method == Interpolation::Spectral))
            .map(|kept| kept.get_or_init(|| self.claims.iter().map(weights_of).collect()));
        let table: Vec<[Lanes; N]> = self.nodes.iter().map(|&node| load(node as usize)).collect();
        let mut patches = [[[0.0; LANES]; POINTS]; N];
        let mut loaded = None;
        for (index, claim) in self.claims.iter().enumerate() {
            if loaded != Some(claim.element) {
                loaded = Some(claim.element);
                for (point, &node) in self.elements[claim.element as usize].iter().enumerate() {
                    for (patch, value) in patches.iter_mut().zip(&table[node as usize]) {
                        patch[point] = *value;
                    }
                }
            }
            let mut sum = [-0.0; LANES];
            for (patch, along) in patches.iter().zip(&direction(claim.target as usize)) {
                let value = match (method, kept) {
                    (Interpolation::Bilinear, _) => bilinear(patch, claim.at),
                    (Interpolation::Spectral, Some(weights)) => spectral(patch, &weights[index], claim.at),
                    (Interpolation::Spectral, None) => spectral(patch, &weights_of(claim), claim.at),
                };
                sum = lanes(|lane| sum[lane] + along * value[lane]);
            }
            for (lane, &value) in sum.iter().enumerate() {
                if let Some(to) = out.get_mut(lane * self.claims.len() + index) {
                    *to = value;
                }
            }
        }
    }
}

/// The four cubics that are 1 at one GLL node and 0 at the others.
#[inline(always)]
fn cardinal_functions(x: f64) -> [f64; NP] {
    let cubic = |own: usize, [a, b, c]: [usize; 3]| {
        let product = |x: f64| (x - NODES[a]) * (x - NODES[b]) * (x - NODES[c]);
        product(x) / product(NODES[own])
    };
    [cubic(0, [1, 2, 3]), cubic(1, [0, 2, 3]), cubic(2, [0, 1, 3]), cubic(3, [0, 1, 2])]
}

/// The element's polynomial. Where one of its nodes is missing, the nearest four may still do.
#[inline(always)]
fn spectral(patch: &[Lanes; POINTS], weights: &[[f64; NP]; 2], at: [f64; 2]) -> Lanes {
    let mut value = [0.0; LANES];
    polynomial(patch, weights, &mut value);
    if !(value[0] + value[1] + value[2] + value[3]).is_nan() {
        return value;
    }
    let nearest = bilinear(patch, at);
    lanes(|lane| if value[lane].is_nan() { nearest[lane] } else { value[lane] })
}

/// As a function of its own that stores its lanes side by side, this compiles to vector code.
#[inline(never)]
fn polynomial(patch: &[Lanes; POINTS], [xi, zeta]: &[[f64; NP]; 2], value: &mut Lanes) {
    for (lane, value) in value.iter_mut().enumerate() {
        let f = |i: usize, j: usize| patch[NP * j + i][lane];
        let row = |j: usize| xi[0] * f(0, j) + xi[1] * f(1, j) + xi[2] * f(2, j) + xi[3] * f(3, j);
        *value = zeta[0] * row(0) + zeta[1] * row(1) + zeta[2] * row(2) + zeta[3] * row(3);
    }
}

/// Linear in ξ and ζ between the four nodes round the target, and never outside their range.
fn bilinear(patch: &[Lanes; POINTS], at: [f64; 2]) -> Lanes {
    let locate = |x: f64| {
        let cell = usize::from(x > NODES[1]) + usize::from(x > NODES[2]);
        (cell, (x - NODES[cell]) / (NODES[cell + 1] - NODES[cell]))
    };
    let ((i, along_xi), (j, along_zeta)) = (locate(at[0]), locate(at[1]));
    let row = |j: usize| between(patch[NP * j + i], patch[NP * j + i + 1], along_xi);
    between(row(j), row(j + 1), along_zeta)
}

#[inline(always)]
fn between(from: Lanes, to: Lanes, fraction: f64) -> Lanes {
    // Stepping from the nearer end is exact there, and rounding cannot carry it past the other.
    let (near, far, fraction) =
        if fraction <= 0.5 { (from, to, fraction) } else { (to, from, 1.0 - fraction) };
    if fraction == 0.0 { near } else { lanes(|lane| near[lane] + fraction * (far[lane] - near[lane])) }
}
