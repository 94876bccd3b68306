//! How the target layers lie across the source layers.

use super::profiles::Profiles;
use crate::kernel::{Column, Gather, Level, Primitives, Profile, Real, Var};

/// Finds the source layer of each target interface, once for all fields.
#[inline(always)]
pub(super) fn locate_interfaces<C: Column>(column: C, at: Profiles, target_thickness: Profile) {
    let (zero, depth) = (C::R::zero(), column.depth());
    let (source_top, target_top) = (at.mean, at.edge);
    let (mut source_sum, mut target_sum) = (Var::new(zero), Var::new(zero));
    for k in column.downward(0..depth) {
        k.set(source_top, source_sum.get());
        k.set(target_top, target_sum.get());
        source_sum.increase(k.get(at.thickness));
        target_sum.increase(k.get(target_thickness));
    }
    for k in column.once() {
        // No interface lies below the lowest source layer, but the surface lies just past it.
        k.set_fixed(source_top, depth, C::R::lit(f64::INFINITY));
        k.set_fixed(at.anchor, depth, C::R::lit(depth as f64));
    }
    for k in column.layers() {
        let position = k.get(target_top);
        let mut layer = Var::new(k.index() - position.lt(k.get(source_top)).select_int(1, 0));
        for () in C::R::repeat(depth as usize) {
            let lies_above = position.lt(k.at(source_top, layer.get()));
            let lies_below = position.ge(k.at(source_top, layer.get() + 1));
            if (lies_above | lies_below).is_nowhere() {
                break;
            }
            layer.increase(lies_above.select_int(-1, lies_below.select_int(1, 0)));
        }
        let (layer, thickness) = (layer.get(), k.at(at.thickness, layer.get()));
        let x = (position - k.at(source_top, layer)) * thickness.recip();
        let (rest, is_low) = (-x + 1.0, x.gt(0.5));
        k.set(at.source, layer.to_real());
        k.set(at.anchor, (layer + is_low.select_int(1, 0)).to_real());
        // Down to x, a parabola's integral is x mean + x (1 − x) ((1 − x) (top − mean) − x (bottom − mean)).
        let bend = thickness * x * rest;
        k.set(at.sliver[0], thickness * is_low.select(-rest, x));
        k.set(at.sliver[1], bend * rest);
        k.set(at.sliver[2], -(bend * x));
    }
    for k in column.layers() {
        let own = k.index().to_real();
        k.set(at.shift, (k.get(at.anchor) - own).abs() + (k.near(at.anchor, 1) - (own + 1.0)).abs());
    }
}

/// The mass of the source layers between a target layer's anchors.
#[inline(always)]
pub(super) fn whole_layers<C: Column>(column: C, k: C::Level, at: Profiles) -> C::R {
    let mut sum = Var::new(k.get(at.mass));
    for () in k.get(at.shift).gt(0.0).somewhere() {
        let (first, end) = (k.get(at.anchor).truncated(), k.near(at.anchor, 1).truncated());
        sum.set(first.lt(end).select(k.at(at.mass, first), 0.0));
        let mut layer = Var::new(first + 1);
        for () in C::R::repeat(column.depth() as usize) {
            let is_covered = layer.get().lt(end);
            if is_covered.is_nowhere() {
                break;
            }
            sum.set(is_covered.select(sum.get() + k.at(at.mass, layer.get()), sum.get()));
            layer.increase(1);
        }
    }
    sum.get()
}
