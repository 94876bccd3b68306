//! The steps that take one field of a column from its source layers to its target layers.

use super::profiles::Profiles;
use super::{overlap, ppm, spline};
use crate::dynamics::settings::RemapMethod;
use crate::kernel::{Column, Gather, Level, Real};

/// Once for all fields, when `at.mass` holds the targets' thickness, and the sources' is set with its reciprocal.
#[inline(always)]
pub fn prepare<C: Column>(column: C, at: Profiles, mut methods: impl Iterator<Item = RemapMethod> + Clone) {
    overlap::locate_interfaces(column, at, at.mass);
    if methods.clone().any(ppm::is_ppm) {
        ppm::prepare(column, at);
    }
    if methods.any(|method| !ppm::is_ppm(method)) {
        spline::prepare(column, at);
    }
}

/// Gives a source layer its value. A wind is a mean, which the thickness turns into a mass.
#[inline(always)]
pub fn set_source<L: Level>(k: L, at: Profiles, value: L::R, is_mean: bool) {
    k.set(at.mass, if is_mean { value * k.get(at.thickness) } else { value });
    k.set(at.mean, if is_mean { value } else { value * k.get(at.per_thickness) });
}

/// Sets `at.spare` to the mass from each target interface's anchor down to the interface.
#[inline(always)]
pub fn integrate<C: Column>(column: C, at: Profiles, method: RemapMethod) {
    if ppm::is_ppm(method) {
        ppm::reconstruct(column, at, method);
    } else {
        spline::reconstruct(column, at, method);
    }
    for k in column.layers() {
        let layer = k.get(at.source).truncated();
        let mean = k.at(at.mean, layer);
        let ends = [k.at(at.edge, layer) - mean, k.at(at.edge, layer + 1) - mean];
        let [top, bottom] = match method {
            RemapMethod::Spline => ends,
            RemapMethod::FilteredSpline => spline::filtered_ends(k, at, layer, ends),
            _ => ppm::monotone_ends(ends),
        };
        let [of_mean, of_top, of_bottom] = at.sliver;
        k.set(at.spare, k.get(of_top).times(top) + (k.get(of_bottom).times(bottom) + k.get(of_mean) * mean));
    }
}

/// After [`integrate`]. At the surface, the two kinds of interface coincide.
#[inline(always)]
pub fn target_mass<C: Column>(column: C, k: C::Level, at: Profiles) -> C::R {
    let is_lowest = k.index().gt(column.depth() as i32 - 2);
    let below = is_lowest.select(0.0, k.near(at.spare, 1));
    (below - k.get(at.spare)) + overlap::whole_layers(column, k, at)
}
