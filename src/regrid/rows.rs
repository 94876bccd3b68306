//! The areas and the means of the rows of a latitude-longitude grid.

use super::stencil::FILL_VALUE;
use std::f64::consts::FRAC_PI_2;

/// Each row's range of sin φ, with edges halfway to its neighbours. Latitudes are in radians, rising or falling.
pub fn row_areas(latitudes: &[f64]) -> Vec<f64> {
    let &[first, second, ..] = latitudes else { return vec![1.0; latitudes.len()] };
    let [before, last] = [2, 1].map(|back| latitudes[latitudes.len() - back]);
    let padded = [&[2.0 * first - second], latitudes, &[2.0 * last - before]].concat();
    let edge = |a: f64, b: f64| libm::sin(((a + b) / 2.0).clamp(-FRAC_PI_2, FRAC_PI_2));
    padded.windows(3).map(|near| (edge(near[2], near[1]) - edge(near[1], near[0])).abs()).collect()
}

/// Each row's mean over its values that are not missing.
pub fn row_means(values: &[f64], length: usize) -> Vec<f64> {
    let mean = |row: &[f64]| {
        let present = row.iter().filter(|&&value| value != FILL_VALUE);
        let (sum, count) = present.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        if count > 0.0 { sum / count } else { FILL_VALUE }
    };
    values.chunks(length).map(mean).collect()
}
