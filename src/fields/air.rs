//! The air at one level of a column, from which every variable is worked out.

use super::below_ground::BelowGround;
use crate::dynamics::thermodynamics::virtual_factor;
use crate::dynamics::{Coordinate, Fields, State, VectorField, Wind, midpoint_pressure};
use crate::kernel::{Column, Field, Level, Point, Primitives, Profile, Real, Surface, Table};
use crate::numerics::constants::{GRAVITY, R_DRY};

/// The arrays that variables are made of. `Derived::with_inputs` finds the launches that bring them up to date.
#[derive(Clone, Copy)]
pub struct Atmosphere {
    pub fields: Fields,
    pub coordinate: Coordinate,
    /// Whether the first tracer is water vapour.
    pub moist: bool,
    pub vorticity: Field,
    pub divergence: Field,
    /// ∇θ along the levels.
    pub theta_gradient: VectorField,
    /// kg/m².
    pub column_vapour: Surface,
    pub water: Water,
    pub coriolis: Surface,
    /// Seconds since the very start, at every level: as doubles, since a single tells only 8 s apart after three years; and in the run's precision.
    pub time: Table,
    pub rounded_time: Table,
    /// In steradians, or in m² on a plane.
    pub area: Surface,
}

/// What the physics found at the start of the last cycle.
#[derive(Clone, Copy)]
pub struct Water {
    /// The rain that the scheme reports, m/s.
    pub precipitation: Surface,
    /// The water that the column gains from the sea, and that which it really loses as rain, kg/(m² s).
    pub evaporation: Surface,
    pub rain: Surface,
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
        (self.unsummed([thickness, above]), self.coordinate.sum_pressure(column, thickness, above))
    }

    /// For a kernel that needs neither thickness nor pressure.
    #[inline(always)]
    pub fn unsummed(&self, [thickness, above]: [Profile; 2]) -> AirColumn<'_> {
        AirColumn { atmosphere: self, thickness, above }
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

    /// θ so many levels further down, or at the top or the bottom.
    #[inline(always)]
    fn theta_near(self, offset: isize) -> L::R {
        let (k, Fields { state, tracer_mass, .. }) = (self.k, self.all.fields);
        let dp = k.load_near(state.dp, offset);
        let virtual_theta = k.load_near(state.theta_dp, offset) / dp;
        if self.all.moist {
            virtual_theta / virtual_factor(k.load_near(tracer_mass.tracer(0), offset) / dp)
        } else {
            virtual_theta
        }
    }

    /// Ertel's, in hydrostatic form: −g [(ζ + f) ∂θ/∂p − ∂v/∂p ∂θ/∂x + ∂u/∂p ∂θ/∂y]. Differences in the vertical are
    /// centred, but for the top and the bottom layer.
    #[inline(always)]
    pub fn potential_vorticity(self) -> L::R {
        let (k, State { wind, dp, .. }) = (self.k, self.all.fields.state);
        let upward = k.index().gt(0).select(k.load_near(dp, -1) + k.load(dp), 0.0);
        let downward = k.index().lt(dp.levels() as i32 - 1).select(k.load_near(dp, 1) + k.load(dp), 0.0);
        let span = ((upward + downward) * 0.5).max(L::R::precision().negligible());

        let gradient = self.all.theta_gradient.load(k);
        let absolute_vorticity = k.load(self.all.vorticity) + k.surface(self.all.coriolis);
        let stretching = absolute_vorticity * (self.theta_near(1) - self.theta_near(-1));
        let tilting = (k.load_near(wind.u, 1) - k.load_near(wind.u, -1)) * gradient.v
            - (k.load_near(wind.v, 1) - k.load_near(wind.v, -1)) * gradient.u;
        (stretching + tilting) * -GRAVITY / span
    }

    /// It is the same from any level.
    #[inline(always)]
    pub fn below_ground(self) -> BelowGround<L::R> {
        let (k, fields) = (self.k, self.all.fields);
        let (bottom, surface_pressure) = (fields.exner.levels() as isize, k.surface(fields.surface_pressure));
        BelowGround::new(
            k.surface(fields.surface_geopotential),
            surface_pressure,
            surface_pressure - k.load_near(fields.state.dp, bottom) * 0.5,
            self.theta_near(bottom) * k.load_near(fields.exner, bottom),
        )
    }

    /// The rise of the geopotential through the layer, RΘΠ/p, which is dp over the density.
    #[inline(always)]
    pub fn rise(self) -> L::R {
        self.k.load(self.all.fields.state.theta_dp) * self.exner() * R_DRY / self.pressure()
    }
}
