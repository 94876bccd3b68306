//! The piecewise parabolic method of Colella and Woodward (1984), with two ghost layers at each end.

use super::profiles::Profiles;
use crate::dynamics::settings::RemapMethod;
use crate::kernel::{Column, Level, Primitives, Real};

pub(super) fn is_ppm(method: RemapMethod) -> bool {
    !matches!(method, RemapMethod::Spline | RemapMethod::FilteredSpline)
}

/// Each end of a column: its outermost layer, and the step that leads outward.
#[inline(always)]
fn ends<C: Column>(column: C) -> [(isize, isize); 2] {
    [(0, -1), (column.depth() - 1, 1)]
}

/// The weights that depend on the thickness alone.
#[inline(always)]
pub(super) fn prepare<C: Column>(column: C, at: Profiles) {
    let [slope_below, slope_above, edge_jump, edge_own, edge_above] = at.ppm;
    for k in column.once() {
        for (end, outward) in ends(column) {
            let (outer, inner) = (k.fixed(at.thickness, end), k.fixed(at.thickness, end - outward));
            k.set_fixed(at.thickness, end + outward, outer);
            k.set_fixed(at.thickness, end + 2 * outward, inner);
            k.set_fixed(at.ghost_reach, end, outer * 2.0 / (outer + inner));
        }
    }
    for k in column.levels(-1..column.depth() + 1) {
        let (above, own, below) = (k.near(at.thickness, -1), k.get(at.thickness), k.near(at.thickness, 1));
        let scale = own / ((above + own + below) * (above + own) * (own + below));
        k.set(slope_below, scale * (above * 2.0 + own) * (above + own));
        k.set(slope_above, scale * (own + below * 2.0) * (own + below));
    }
    // Interface k lies between the layers h1 and h2.
    for k in column.levels(0..column.depth() + 1) {
        let [h0, h1] = [k.near(at.thickness, -2), k.near(at.thickness, -1)];
        let [h2, h3] = [k.get(at.thickness), k.near(at.thickness, 1)];
        let (upper, lower) = (h1 * 2.0 + h2, h1 + h2 * 2.0);
        let scale = (upper * lower * (h0 + h1 + h2 + h3)).recip();
        let (alpha, beta) = ((h0 + h1) * lower * scale, (h2 + h3) * upper * scale);
        k.set(edge_jump, h1 / (h1 + h2) * (h2 * 2.0 * (alpha - beta) + 1.0));
        k.set(edge_own, -(h1 * alpha));
        k.set(edge_above, h2 * beta);
    }
}

/// Sets the value at each interface from the layers' means.
#[inline(always)]
pub(super) fn reconstruct<C: Column>(column: C, at: Profiles, method: RemapMethod) {
    let [slope_below, slope_above, edge_jump, edge_own, edge_above] = at.ppm;
    let (slope, zero) = (at.spare, C::R::zero());
    fill_ghosts(column, at, method);
    for k in column.levels(-1..column.depth() + 1) {
        let (above, below) = (k.get(at.mean) - k.near(at.mean, -1), k.near(at.mean, 1) - k.get(at.mean));
        let centred = below.times(k.get(slope_below)) + above * k.get(slope_above);
        k.set(slope, (above * below).gt(zero).select(lesser(centred, lesser(above, below) * 2.0), zero));
    }
    for k in column.levels(0..column.depth() + 1) {
        let above = k.near(at.mean, -1);
        let curvature = k.get(edge_own).times(k.get(slope)) + k.get(edge_above) * k.near(slope, -1);
        k.set(at.edge, above + ((k.get(at.mean) - above).times(k.get(edge_jump)) + curvature));
    }
}

/// The one that is nearer to zero.
#[inline(always)]
fn lesser<R: Real>(a: R, b: R) -> R {
    b.abs().lt(a.abs()).select(b, a)
}

#[inline(always)]
fn fill_ghosts<C: Column>(column: C, at: Profiles, method: RemapMethod) {
    // The column's range is found in two rounds, which share the work among several levels.
    let (least, greatest, width) = (at.edge, at.spare, column.depth().min(8));
    if method == RemapMethod::PpmClippedEnds {
        for k in column.levels(0..width) {
            let mut range = [k.near(at.mean, column.depth() - width); 2];
            for round in 0..(column.depth() - 1) / width {
                let mean = k.near(at.mean, round * width);
                range = [range[0].min(mean), range[1].max(mean)];
            }
            k.set(least, range[0]);
            k.set(greatest, range[1]);
        }
    }
    for k in column.once() {
        let mut range = [C::R::lit(f64::NEG_INFINITY), C::R::lit(f64::INFINITY)];
        if method == RemapMethod::PpmClippedEnds {
            range = [k.fixed(least, 0), k.fixed(greatest, 0)];
            for level in 1..width {
                range = [range[0].min(k.fixed(least, level)), range[1].max(k.fixed(greatest, level))];
            }
        }
        for (end, outward) in ends(column) {
            let mean = k.fixed(at.mean, end);
            let mut ghosts = [mean; 2];
            if method != RemapMethod::PpmConstantEnds {
                // The straight line through the two end layers, at the ghosts' centres.
                let jump = mean - k.fixed(at.mean, end - outward);
                let first = mean + jump * k.fixed(at.ghost_reach, end);
                ghosts = [first.max(range[0]).min(range[1]), (first + jump).max(range[0]).min(range[1])];
            }
            k.set_fixed(at.mean, end + outward, ghosts[0]);
            k.set_fixed(at.mean, end + 2 * outward, ghosts[1]);
        }
    }
}

/// A layer's end values less its mean, moved so that its parabola has no extremum inside.
#[inline(always)]
pub(super) fn monotone_ends<R: Real>([top, bottom]: [R; 2]) -> [R; 2] {
    let is_extremum = (top * bottom).ge(0.0);
    [is_extremum.select(0.0, lesser(top, bottom * -2.0)), is_extremum.select(0.0, lesser(bottom, top * -2.0))]
}
