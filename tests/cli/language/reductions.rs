//! Sums, extrema and hashes, against their definitions.

use isobar::kernel::{Totals, hash_term};

use super::{Layout, on_every_layout};

const LEVELS: usize = 11;
/// Those of the mesh with ne=3.
const NODES: u64 = 488;

/// The sum of a surface weighted by 3, the hash of a field, and that field's extrema as (value, level, node).
fn reduce(
    layout: &Layout,
    surface: impl Fn(u64) -> f64,
    field: impl Fn(usize, u64) -> f64,
) -> (f64, u64, [(f64, usize, u64); 2]) {
    let (mut device, (values, levels, (launch, (sum, hash, extrema)))) =
        layout.device(LEVELS, 0, |program| {
            let (values, weights, levels) = (
                program.surface("values"),
                program.fixed_surface("weights", |_| 3.0),
                program.field("field"),
            );
            (
                values,
                levels,
                program.reduction("all", |terms| {
                    (terms.sum(values, weights), terms.hash([levels]), terms.extrema(levels))
                }),
            )
        });
    device.write_surface(values, |node| surface(layout.mesh.nodes[node].id));
    device.write_field(levels, &layout.tabulate(LEVELS, field));
    // A second launch replaces the results of the first.
    device.run_all(&[launch; 2]);
    let totals: Totals = device.totals();
    (
        totals.sum(sum),
        totals.hash(hash),
        totals.extrema(extrema).map(|end| (end.value, end.level, end.node_id)),
    )
}

#[test]
fn each_node_counts_once_and_nothing_is_rounded() {
    // Pairs of every size cancel, and leave the two smallest terms.
    let surface = |id: u64| match id {
        0 | 1 => 5e-324,
        _ => libm::ldexp(if id < 245 { 1.1 } else { -1.1 }, (id as i32 - 2) % 243 * 8 - 1000),
    };
    let field = |k: usize, id: u64| libm::sin((k as u64 * NODES + id) as f64);
    let places = || (0..LEVELS).flat_map(|k| (0..NODES).map(move |id| (field(k, id), k, id)));
    let hash = places().fold(0u64, |hash, (value, k, id)| hash.wrapping_add(hash_term(0, id, k, value)));
    let by_value = |a: &(f64, usize, u64), b: &(f64, usize, u64)| a.0.total_cmp(&b.0);
    let extrema = [places().min_by(by_value).unwrap(), places().max_by(by_value).unwrap()];
    on_every_layout("ne=3", |layout| assert_eq!(reduce(layout, surface, field), (3e-323, hash, extrema)));
}

#[test]
fn a_tie_goes_to_the_highest_level_and_then_the_first_node_and_nan_wins() {
    on_every_layout("ne=3", |layout| {
        let tied = |k: usize, id: u64| match (k, id) {
            (9, 300 | 400) | (10, 5) => 2.0,
            (0, 0) => -0.0,
            _ => 0.0,
        };
        let (sum, _, extrema) = reduce(layout, |_| 0.5, tied);
        assert_eq!((sum, extrema), (1.5 * NODES as f64, [(0.0, 0, 0), (2.0, 9, 300)]));

        let spoilt = |k: usize, id: u64| if (k, id) == (8, 450) { f64::NAN } else { f64::NEG_INFINITY };
        let (sum, _, extrema) = reduce(layout, |id| if id == 450 { f64::INFINITY } else { 1.0 }, spoilt);
        assert!(sum.is_nan() && extrema.iter().all(|&(value, k, id)| value.is_nan() && (k, id) == (8, 450)));
    });
}
