//! Interpolation within columns, to pressures or heights, as phases of a kernel.

use super::settings::VerticalAxis;
use crate::backend::Program;
use crate::dynamics::last_above;
use crate::dynamics::thermodynamics::exner;
use crate::fields::{Air, AirColumn, Layers, Variable};
use crate::kernel::maths::ln;
use crate::kernel::{Column, Level, Point, Primitives, Profile, Real, Table};
use crate::numerics::constants::{GRAVITY, R_DRY};

/// Where a column's coordinate at the model's top and at the ground is kept, in the margin of its profile.
const TOP: isize = -1;
const GROUND: isize = -2;

/// Pressures, between which fields are linear in the logarithm, or heights.
#[derive(Clone, Copy)]
pub struct OutputLevels {
    /// Each pressure, or each geopotential negated, so that both grow downwards.
    wanted: Table,
    pub count: usize,
    are_pressures: bool,
    extrapolates: bool,
    /// The share by which rounding can have moved the ground.
    slack: f64,
}

/// For each output level, the model level above it and how far it lies towards the next. They serve every variable
/// on the same layers.
#[derive(Clone, Copy)]
pub struct Brackets {
    levels: OutputLevels,
    level: Profile,
    /// NaN above the model's top, and below the ground unless that is filled.
    fraction: Profile,
    /// The last model level.
    lowest: i32,
}

impl OutputLevels {
    /// `None` for the model's own levels.
    pub fn declare(program: &mut Program, axis: &VerticalAxis, extrapolates: bool) -> Option<Self> {
        let (wanted, are_pressures) = match axis {
            VerticalAxis::Model => return None,
            VerticalAxis::Pressure(pressures) => (pressures.clone(), true),
            VerticalAxis::Height(heights) => (heights.iter().map(|z| -GRAVITY * z).collect(), false),
        };
        Some(Self {
            count: wanted.len(),
            wanted: program.table_of("output levels", wanted),
            are_pressures,
            extrapolates,
            slack: program.shape().precision.tolerance(1e-13, 8.0),
        })
    }

    /// `ground` is the pressure there. The first profile is free again afterwards.
    #[inline(always)]
    pub fn locate<C: Column>(
        self,
        column: C,
        (air, ground): (AirColumn, C::R),
        layers: Layers,
        [coordinate, level, fraction]: [Profile; 3],
    ) -> Brackets {
        let on_interfaces = layers == Layers::Interfaces;
        for k in column.layers() {
            k.set(coordinate, self.coordinate(air, k, on_interfaces));
        }
        for k in column.once() {
            let ground = if self.are_pressures { ground } else { -Variable::GeoI.at_ground(air.at(k)) };
            k.set_fixed(coordinate, column.depth(), ground);
            k.set_fixed(coordinate, TOP, self.coordinate(air, k, true));
            // The thicknesses of a column at 1000 hPa may add up to a rounding error less.
            k.set_fixed(coordinate, GROUND, ground + ground.abs() * self.slack);
        }
        let lowest = column.depth() as i32 - i32::from(!on_interfaces);
        for k in column.levels(0..self.count as isize) {
            let wanted = k.table(self.wanted);
            let found = last_above(k, coordinate, wanted, lowest - 1);
            let share = if lowest == 0 {
                C::R::zero()
            } else {
                self.share(wanted, k.at(coordinate, found), k.at(coordinate, found + 1))
            };
            let mut is_in_the_air = wanted.ge(k.fixed(coordinate, TOP));
            if !self.extrapolates {
                is_in_the_air = is_in_the_air & wanted.le(k.fixed(coordinate, GROUND));
            }
            k.set(level, found.to_real());
            k.set(fraction, is_in_the_air.select(share, f64::NAN));
        }
        Brackets { levels: self, level, fraction, lowest }
    }

    /// At a layer's middle, or at the interface above it.
    #[inline(always)]
    fn coordinate<L: Level>(self, air: AirColumn, k: L, on_interface: bool) -> L::R {
        match (self.are_pressures, on_interface) {
            (true, true) => k.get(air.above),
            (true, false) => air.at(k).pressure(),
            (false, true) => -Variable::GeoI.of(air.at(k)),
            (false, false) => -air.at(k).geopotential(),
        }
    }

    /// How far a coordinate lies from `above` towards `below`.
    #[inline(always)]
    fn share<R: Real>(self, wanted: R, above: R, below: R) -> R {
        let linear = (wanted - above) / (below - above);
        if self.are_pressures {
            above.gt(0.0).select(ln(wanted / above) / ln(below / above), linear)
        } else {
            linear
        }
    }
}

impl Brackets {
    /// A variable at an output level, from its profile on the model's levels.
    #[inline(always)]
    pub fn value<L: Level>(self, air: Air<L>, variable: Variable, values: Profile) -> L::R {
        let (k, within) = (air.k, self.interpolate(air.k, variable, values));
        let is_thermal = matches!(variable, Variable::T | Variable::Th | Variable::Rho);
        if !(self.levels.extrapolates && (is_thermal || matches!(variable, Variable::Geo | Variable::GeoI))) {
            return within;
        }
        let (below, pressure) = (air.below_ground(), k.table(self.levels.wanted));
        if !is_thermal {
            return pressure.gt(below.pressure).select(below.geopotential_at(pressure), within);
        }
        let temperature = below.temperature_at(pressure);
        let extended = match variable {
            Variable::T => temperature,
            Variable::Th => temperature / exner(pressure),
            _ => pressure / (temperature * R_DRY),
        };
        pressure.gt(below.lowest_pressure).select(extended, within)
    }

    /// NaN outside the air. Beyond its outermost levels a variable keeps their value, but geopotential and pressure go on as between the nearest two.
    #[inline(always)]
    fn interpolate<L: Level>(self, k: L, variable: Variable, values: Profile) -> L::R {
        let (level, fraction) = (k.get(self.level).truncated(), k.get(self.fraction));
        let (above, below) = (k.at(values, level), k.at(values, (level + 1).min(self.lowest)));
        let extended = above + fraction * (below - above);
        match variable {
            Variable::P | Variable::Pnh if self.levels.are_pressures => {
                fraction.is_finite().select(k.table(self.levels.wanted), f64::NAN)
            }
            Variable::P | Variable::Pnh | Variable::Geo => extended,
            _ => fraction.le(0.0).select(above, fraction.ge(1.0).select(below, extended)),
        }
    }
}
