//! What a process says of itself, and what its kernel sees and adds to.

use crate::backend::{Launch, Program};
use crate::config::{Key, Values};
use crate::dynamics::{Coordinate, Fields, Parameters, VectorField, Wind};
use crate::fields::Atmosphere;
use crate::kernel::{Field, Given, Level};

pub struct Process {
    /// By which the settings know it.
    pub name: &'static str,
    /// Its parameters, which output files record unless they have their defaults.
    pub keys: &'static [&'static Key],
    /// One of those, which switches it on under any case when it is not 0 or false.
    pub switch: Option<&'static Key>,
    /// Declares its kernel, with the values of the keys of all the run's processes.
    pub declare: fn(&mut Program, Physics, &Parameters, &Values) -> Launch,
}

inventory::collect!(&'static Process);

impl Process {
    /// By name.
    pub fn all() -> Vec<&'static Self> {
        let mut all = Vec::from_iter(inventory::iter::<&Self>().copied());
        all.sort_by_key(|process| process.name);
        all
    }
}

/// The sums of all processes' tendencies over a cycle. Those that none adds to stay zero.
#[derive(Clone, Copy)]
pub struct Tendencies {
    /// m/s².
    pub wind: VectorField,
    /// K/s.
    pub temperature: Field,
    /// For each tracer, Pa/s.
    pub tracer_mass: Field,
}

/// What a process reads and writes, once a cycle. All that it reads is of the cycle's start.
#[derive(Clone)]
pub struct Physics {
    pub fields: Fields,
    pub coordinate: Coordinate,
    pub atmosphere: Atmosphere,
    /// The length of a cycle, s.
    pub interval: Given,
    pub(super) temperature: Field,
    pub(super) tendencies: Tendencies,
    /// The tendencies that an earlier process has begun.
    pub(super) begun: Vec<Field>,
}

impl Physics {
    #[inline(always)]
    pub fn at<L: Level>(&self, k: L) -> ForcedAir<'_, L> {
        ForcedAir { k, physics: self }
    }
}

/// One level of one column. A kernel adds to each tendency at most once.
#[derive(Clone, Copy)]
pub struct ForcedAir<'a, L> {
    k: L,
    physics: &'a Physics,
}

impl<L: Level> ForcedAir<'_, L> {
    /// Seconds since the very start, rounded to the run's precision.
    #[inline(always)]
    pub fn time(self) -> L::R {
        self.k.table(self.physics.atmosphere.rounded_time)
    }

    #[inline(always)]
    pub fn wind(self) -> Wind<L::R> {
        self.physics.fields.state.wind.load(self.k)
    }

    #[inline(always)]
    pub fn temperature(self) -> L::R {
        self.k.load(self.physics.temperature)
    }

    /// Pa.
    #[inline(always)]
    pub fn thickness(self) -> L::R {
        self.k.load(self.physics.fields.state.dp)
    }

    /// A p₀ + B pₛ.
    #[inline(always)]
    pub fn pressure(self) -> L::R {
        self.physics.coordinate.pressure(self.k, self.surface_pressure())
    }

    #[inline(always)]
    pub fn surface_pressure(self) -> L::R {
        self.k.surface(self.physics.fields.surface_pressure)
    }

    #[inline(always)]
    pub fn surface_geopotential(self) -> L::R {
        self.k.surface(self.physics.fields.surface_geopotential)
    }

    /// Tracers count from 0.
    #[inline(always)]
    pub fn mixing_ratio(self, tracer: usize) -> L::R {
        self.k.load(self.physics.fields.tracer_mass.tracer(tracer)) / self.thickness()
    }

    /// m/s².
    #[inline(always)]
    pub fn accelerate(self, rate: Wind<L::R>) {
        self.add(self.physics.tendencies.wind.u, rate.u);
        self.add(self.physics.tendencies.wind.v, rate.v);
    }

    /// K/s.
    #[inline(always)]
    pub fn heat(self, rate: L::R) {
        self.add(self.physics.tendencies.temperature, rate);
    }

    /// Of the mixing ratio times the thickness, Pa/s.
    #[inline(always)]
    pub fn add_tracer_mass(self, tracer: usize, rate: L::R) {
        self.add(self.physics.tendencies.tracer_mass.tracer(tracer), rate);
    }

    #[inline(always)]
    fn add(self, tendency: Field, rate: L::R) {
        let is_begun = self.physics.begun.contains(&tendency);
        self.k.store(tendency, if is_begun { self.k.load(tendency) + rate } else { rate });
    }
}
