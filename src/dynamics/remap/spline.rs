//! The parabolic spline method of Zerroukat et al. (2006), and the filter that removes its grid-scale extrema.

use super::profiles::Profiles;
use crate::dynamics::settings::RemapMethod;
use crate::kernel::{Column, Int, Level, Primitives, Profile, Real, Var};

/// Smaller differences count as none. HOMME holds it in single precision.
const TINY: f64 = 1e-12_f32 as f64;

/// Factors the spline's matrix. With a = 1/h above interface k, b = 1/h below it, and 0 beyond
/// the column, row k reads a e_{k−1} + 2(a + b) e_k + b e_{k+1} = 3(a c_{k−1} + b c_k).
#[inline(always)]
pub(super) fn prepare<C: Column>(column: C, at: Profiles) {
    let [inverse_pivot, _] = at.spline;
    for k in column.once() {
        k.set_fixed(at.per_thickness, -1, C::R::zero());
        k.set_fixed(at.per_thickness, column.depth(), C::R::zero());
    }
    let mut inverse = Var::new(C::R::zero());
    for k in column.downward(0..column.depth() + 1) {
        let (above, below) = (k.near(at.per_thickness, -1), k.get(at.per_thickness));
        inverse.set(((above + below) * 2.0 - above * above * inverse.get()).recip());
        k.set(inverse_pivot, inverse.get());
    }
}

/// Sets the value at each interface from the layers' means.
#[inline(always)]
pub(super) fn reconstruct<C: Column>(column: C, at: Profiles, method: RemapMethod) {
    let ([inverse_pivot, _], interfaces) = (at.spline, 0..column.depth() + 1);
    repeat_ends(column, at.mean, column.depth() - 1);
    let mut eliminated = Var::new(C::R::zero());
    for k in column.downward(interfaces.clone()) {
        let (above, below, inverse) =
            (k.near(at.per_thickness, -1), k.get(at.per_thickness), k.get(inverse_pivot));
        let right_side = (above * k.near(at.mean, -1) + below * k.get(at.mean)) * 3.0;
        eliminated.set(right_side * inverse - (above * inverse).times(eliminated.get()));
        k.set(at.edge, eliminated.get());
    }
    let mut edge = Var::new(C::R::zero());
    for k in column.upward(interfaces) {
        edge.set(k.get(at.edge) - (k.get(at.per_thickness) * k.get(inverse_pivot)).times(edge.get()));
        k.set(at.edge, edge.get());
    }
    if method == RemapMethod::FilteredSpline {
        filter_edges(column, at);
        flag_layers(column, at);
    }
}

/// Copies level 0 to the three above it, and level `last` to those below, down to two past the column.
#[inline(always)]
fn repeat_ends<C: Column>(column: C, profile: Profile, last: isize) {
    for k in column.once() {
        for level in -3..0 {
            k.set_fixed(profile, level, k.fixed(profile, 0));
        }
        for level in last + 1..column.depth() + 2 {
            k.set_fixed(profile, level, k.fixed(profile, last));
        }
    }
}

/// Sets `to` to the next level of `of` less this one, on the first `count` levels, and pads it.
#[inline(always)]
fn differences<C: Column>(column: C, of: Profile, to: Profile, count: isize) {
    for k in column.levels(0..count) {
        let difference = k.near(of, 1) - k.get(of);
        k.set(to, difference.abs().lt(TINY).select(0.0, difference));
    }
    repeat_ends(column, to, count - 1);
}

/// Moves an interface value that lies outside its two layers' means to the nearer of them, unless
/// it belongs to a resolved extremum, and notes the move. Then floors all of them at zero, which
/// HOMME does to the wind too.
#[inline(always)]
fn filter_edges<C: Column>(column: C, at: Profiles) {
    let (jump, [_, moved], zero) = (at.spare, at.spline, C::R::zero());
    differences(column, at.mean, jump, column.depth() - 1);
    for k in column.layers() {
        let (above, below, edge) = (k.near(at.mean, -1), k.get(at.mean), k.get(at.edge));
        let (rise, fall) = (k.near(jump, -2), k.get(jump));
        let is_resolved = (rise * (edge - above)).gt(zero)
            & (rise * k.near(jump, -3)).gt(zero)
            & (fall * k.near(jump, 1)).gt(zero)
            & (rise * fall).lt(zero);
        let stays = ((below - edge) * (edge - above)).ge(zero) | is_resolved;
        let nearer = (edge - above).abs().le((edge - below).abs()).select(above, below);
        k.set(at.edge, stays.select(edge, nearer).max(zero));
        k.set(moved, stays.select(zero, 1.0));
    }
    for k in column.once() {
        k.set_fixed(at.edge, column.depth(), k.fixed(at.edge, column.depth()).max(zero));
        k.set_fixed(moved, column.depth(), zero);
    }
    // A layer is flagged if either of its edges moved.
    for k in column.layers() {
        k.set(jump, k.get(moved) + k.near(moved, 1));
    }
    for k in column.layers() {
        k.set(moved, k.get(jump));
    }
}

/// Also flags the layers whose parabola dips below zero or has an unresolved extremum.
#[inline(always)]
fn flag_layers<C: Column>(column: C, at: Profiles) {
    let (rise, [_, flags]) = (at.spare, at.spline);
    let (zero, one, tiny) = (C::R::zero(), C::R::lit(1.0), C::R::lit(TINY));
    differences(column, at.edge, rise, column.depth());
    for k in column.layers() {
        let (mean, top, bottom) = (k.get(at.mean), k.get(at.edge), k.near(at.edge, 1));
        let (linear, square) = (mean * 6.0 - top * 4.0 - bottom * 2.0, (top + bottom - mean * 2.0) * 3.0);
        let is_curved = square.abs().gt(tiny);
        let vertex = -linear / (is_curved.select(square, one) * 2.0);
        let has_extremum = is_curved & vertex.gt(zero) & vertex.lt(one);
        let extremum = has_extremum.select(top + (linear + square * vertex) * vertex, top);

        let (before, after) = (k.near(rise, -1), k.near(rise, 1));
        let is_unresolved = (k.near(rise, -2) * before).le(tiny)
            | (after * k.near(rise, 2)).le(tiny)
            | (before * after).ge(tiny)
            | square.lt(zero).select(before, -before).le(tiny);
        let is_flagged = top.min(bottom).min(extremum).lt(tiny) | (has_extremum & is_unresolved);
        k.set(flags, is_flagged.select(one, k.get(flags)));
    }
}

/// A layer's end values less its mean, moved if it is flagged so that its parabola is monotone.
#[inline(always)]
pub(super) fn filtered_ends<L: Level>(
    k: L,
    at: Profiles,
    layer: Int<L::R>,
    [top, bottom]: [L::R; 2],
) -> [L::R; 2] {
    let is_flagged = k.at(at.spline[1], layer).gt(0.0);
    let [new_top, new_bottom] = super::ppm::monotone_ends([top, bottom]);
    [is_flagged.select(new_top, top), is_flagged.select(new_bottom, bottom)]
}
