//! Round numbers for axes, and the colours of values.

use super::canvas::Colour;

/// About this many colours make a colour bar.
const BANDS: f64 = 20.0;

/// A number with at most so many significant digits and no trailing zeros.
pub fn compact(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-3..1e7).contains(&rounded.abs()) {
        format!("{}", rounded + 0.0)
    } else {
        format!("{rounded:e}")
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `step`.
pub fn round_step(step: f64) -> f64 {
    let power = libm::exp10(libm::log10(step).floor());
    [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= step * (1.0 - 1e-9)).unwrap_or(10.0) * power
}

/// The multiples of `step` between two bounds.
pub fn multiples(step: f64, [low, high]: [f64; 2]) -> Vec<f64> {
    let (first, last) = ((low / step - 1e-6).ceil(), (high / step + 1e-6).floor());
    (0..(last - first + 1.0) as usize).map(|index| (first + index as f64) * step).collect()
}

/// Equal bands of colour between two values.
pub struct ColourScale {
    pub range: [f64; 2],
    pub colours: Vec<Colour>,
    /// The values that the bar labels.
    pub ticks: Vec<f64>,
}

impl ColourScale {
    /// Blue to red about zero for differences and for values of both signs, and viridis otherwise.
    /// Unless `fixed` gives the range, it encloses the `extremes`.
    pub fn new(extremes: [f64; 2], fixed: Option<[f64; 2]>, is_difference: bool) -> Self {
        let [low, high] = fixed.unwrap_or(extremes);
        let reach = low.abs().max(high.abs());
        let diverges = match fixed {
            Some(_) => low == -high,
            None => is_difference || (-low).min(high) > 0.1 * reach,
        };
        let [low, high] = if diverges { [-reach, reach] } else { [low, high] };
        // A field that is uniform but for rounding gets one colour, in the middle of the bar.
        let uniform = fixed.is_none() && high - low <= (1e-12 * reach).max(1e-290);
        let margin = if !uniform {
            0.0
        } else if reach > 1e-290 {
            0.01 * reach
        } else {
            1.0
        };
        let [low, high] = [low - margin, high + margin];
        let step = round_step((high - low) / (1.5 * BANDS));
        // Round values lie in the middle of bands, so that noise on a round background does not show.
        let range = match fixed {
            None if !uniform => [((low / step).round() - 0.5) * step, ((high / step).round() + 0.5) * step],
            _ => [low, high],
        };
        let bands = if uniform { 11 } else { (((range[1] - range[0]) / step).round() as usize).max(1) };
        let colour = |band: usize| {
            let fraction = (band as f64 + 0.5) / bands as f64;
            if diverges {
                colorous::RED_BLUE.eval_continuous(1.0 - fraction)
            } else {
                colorous::VIRIDIS.eval_continuous(fraction)
            }
        };
        // Labels fall on multiples of a band's width.
        let fits_bands = |tick: &f64| ((tick / step).round() * step - tick).abs() < 1e-6 * step;
        let tick = round_step((range[1] - range[0]) / 9.0);
        let ticks = multiples(Some(tick).filter(fits_bands).unwrap_or(2.0 * tick), range);
        Self { range, colours: (0..bands).map(|band| colour(band).as_array()).collect(), ticks }
    }

    /// Values beyond the range take the colour of its end.
    pub fn colour(&self, value: f64) -> Colour {
        let band = (value - self.range[0]) / (self.range[1] - self.range[0]) * self.colours.len() as f64;
        self.colours[(band as usize).min(self.colours.len() - 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_bar_has_round_bands_that_hold_the_data() {
        let scale = ColourScale::new([94_210.0, 101_830.0], None, false);
        assert_eq!((scale.range, scale.colours.len()), ([93_750.0, 102_250.0], 17));
        assert_eq!(ColourScale::new([-3.0, 9.3], None, false).range, [-9.5, 9.5]);
        for extremes in
            [[0.0, 0.0], [1e5, 1e5 + 1e-10], [-1e-310, 1e-310], [-1e290, 1e290], [1.0, 1.0 + 1e-9]]
        {
            let scale = ColourScale::new(extremes, None, false);
            assert!(scale.range[0] <= extremes[0] && scale.range[1] >= extremes[1] && scale.ticks.len() < 20);
        }
    }
}
