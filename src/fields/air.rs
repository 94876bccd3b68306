//! The air at one level of a column, from which every variable is worked out.

use crate::dynamics::thermodynamics::virtual_factor;
use crate::dynamics::{Coordinate, Fields, Wind, midpoint_pressure};
use crate::kernel::{Column, Field, Level, Point, Profile, Surface};
use crate::numerics::constants::R_DRY;

/// The arrays that variables are made of. `Derived::with_inputs` finds the launches that bring them up to date.
#[derive(Clone, Copy)]
pub struct Atmosphere {
    pub fields: Fields,
    pub coordinate: Coordinate,
    /// Whether the first tracer is water vapour.
    pub moist: bool,
    pub vorticity: Field,
    pub divergence: Field,
    /// In steradians, or in m² on a plane.
    pub area: Surface,
}

/// A column whose pressures are known.
#[derive(Clone, Copy)]
pub struct AirColumn<'a> {
    atmosphere: &'a Atmosphere,
    pub thickness: Profile,
    /// The pressure at each layer's upper interface.
    pub above: Profile,
}

impl Atmosphere {
    /// Sums the pressure down a column, in two of the kernel's profiles. Returns that at the ground too.
    #[inline(always)]
    pub fn column<C: Column>(&self, column: C, [thickness, above]: [Profile; 2]) -> (AirColumn<'_>, C::R) {
        for k in column.layers() {
            k.set(thickness, k.load(self.fields.state.dp));
        }
        (
            AirColumn { atmosphere: self, thickness, above },
            self.coordinate.sum_pressure(column, thickness, above),
        )
    }
}

impl<'a> AirColumn<'a> {
    #[inline(always)]
    pub fn at<L: Level>(self, k: L) -> Air<'a, L> {
        Air { k, all: self.atmosphere, column: self }
    }
}

#[derive(Clone, Copy)]
pub struct Air<'a, L> {
    pub k: L,
    pub all: &'a Atmosphere,
    column: AirColumn<'a>,
}

impl<L: Level> Air<'_, L> {
    #[inline(always)]
    pub fn wind(self) -> Wind<L::R> {
        self.all.fields.state.wind.load(self.k)
    }

    /// Pa.
    #[inline(always)]
    pub fn thickness(self) -> L::R {
        self.k.get(self.column.thickness)
    }

    #[inline(always)]
    pub fn pressure(self) -> L::R {
        midpoint_pressure(self.k, self.column.thickness, self.column.above)
    }

    #[inline(always)]
    pub fn exner(self) -> L::R {
        self.k.load(self.all.fields.exner)
    }

    #[inline(always)]
    pub fn geopotential(self) -> L::R {
        self.k.load(self.all.fields.geopotential)
    }

    #[inline(always)]
    pub fn omega(self) -> L::R {
        self.k.load(self.all.fields.omega)
    }

    #[inline(always)]
    pub fn mixing_ratio(self, tracer: usize) -> L::R {
        self.k.load(self.all.fields.tracer_mass.tracer(tracer)) / self.thickness()
    }

    /// T/Π.
    #[inline(always)]
    pub fn potential_temperature(self) -> L::R {
        let virtual_theta = self.k.load(self.all.fields.state.theta_dp) / self.thickness();
        if self.all.moist { virtual_theta / virtual_factor(self.mixing_ratio(0)) } else { virtual_theta }
    }

    #[inline(always)]
    pub fn temperature(self) -> L::R {
        self.potential_temperature() * self.exner()
    }

    /// The rise of the geopotential through the layer, RΘΠ/p, which is dp over the density.
    #[inline(always)]
    pub fn rise(self) -> L::R {
        self.k.load(self.all.fields.state.theta_dp) * self.exner() * R_DRY / self.pressure()
    }
}
