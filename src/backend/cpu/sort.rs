//! Sorts the roster's entries by counting.

use crate::backend::sorting::Sorting;

/// `count` entries are in use, in rows of so many `lanes`.
pub fn sort(Sorting { keys, bins, starts, order }: Sorting, arena: &mut [f64], count: usize, lanes: usize) {
    let first_word = starts.0.offset / 2;
    let ranges = [
        keys.0.offset..keys.0.offset + count,
        order.0.offset..order.0.offset + count.next_multiple_of(lanes),
        first_word..first_word + bins.div_ceil(2),
    ];
    let [keys, order, starts] = arena.get_disjoint_mut(ranges).expect("a sorting has three arrays");
    let starts = &mut bytemuck::cast_slice_mut::<f64, u32>(starts)[..bins];
    let bin = |key: f64| (key as usize).min(bins - 1);

    starts.fill(0);
    keys.iter().for_each(|&key| starts[bin(key)] += 1);
    let mut end = 0;
    for start in starts.iter_mut() {
        end += *start;
        *start = end;
    }
    order[count..].fill(-1.0);
    for (entry, &key) in keys.iter().enumerate().rev() {
        starts[bin(key)] -= 1;
        order[starts[bin(key)] as usize] = entry as f64;
    }
}
