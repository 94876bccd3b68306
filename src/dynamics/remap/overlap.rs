//! How the target layers lie across the source layers.

use super::profiles::Profiles;
use crate::kernel::{Column, Gather, Level, Precision, Primitives, Profile, Real, Var};

/// Finds the source layer of each target interface, once for all fields.
#[inline(always)]
pub(super) fn locate_interfaces<C: Column>(column: C, at: Profiles, target_thickness: Profile) {
    let (zero, depth) = (C::R::zero(), column.depth());
    let (source_top, target_top) = (at.mean, at.edge);
    let (mut source_sum, mut target_sum) = (Var::new(zero), Var::new(zero));
    // Single precision holds an interface's depth to 0.01 Pa, which is 1e-4 of a thin layer. So it sums apart how far
    // each target interface lags below its source.
    let (lag, mut lag_sum) = (
        at.spare,
        (C::R::precision() == Precision::Single).then(
            #[inline(always)]
            || Var::new(zero),
        ),
    );
    for k in column.downward(0..depth) {
        if let Some(sum) = &mut lag_sum {
            k.set(lag, sum.get());
            sum.increase(k.get(target_thickness) - k.get(at.thickness));
        }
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
        let below_top = match &lag_sum {
            None => position - k.at(source_top, layer),
            Some(at_surface) => {
                // What rounding leaves at the surface is shared among all layers.
                let lag = k.get(lag) - at_surface.get().times(k.get(source_top) * source_sum.get().recip());
                let is_next_above = layer.gt(k.index() - 2) & layer.lt(k.index());
                lag + is_next_above.select(thickness, k.get(source_top) - k.at(source_top, layer))
            }
        };
        let x = below_top * thickness.recip();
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
