//! The parcels' coordinates, and the values of fields where they are, in the order of their numbers.

use super::air::Air;
use super::lodging::Rearrangement;
use super::state::State;
use crate::backend::{Launch, Passage, Program, Roster, Scratch};
use crate::dynamics::VectorField;
use crate::dynamics::settings::Basis;
use crate::kernel::{Field, FreePoint, Given, PointKernel, Real, maths};
use crate::transport::search::Cartesian;

/// One search serves so many.
const READINGS_PER_KERNEL: usize = 8;

#[derive(Clone, Copy)]
pub enum Reading {
    /// Longitude (0) or latitude (1) in degrees, or x or y in metres.
    Coordinate(usize),
    /// In Pa, over this surface pressure.
    Pressure(Field),
    Wind {
        wind: VectorField,
        is_eastward: bool,
    },
    /// On one level, on the layers, or on their interfaces. The linear basis keeps it within the nodes' values.
    Scalar(Field, Basis),
}

impl Reading {
    fn fields(&self) -> Vec<Field> {
        match *self {
            Self::Coordinate(_) => Vec::new(),
            Self::Pressure(field) | Self::Scalar(field, _) => vec![field],
            Self::Wind { wind, .. } => vec![wind.u, wind.v],
        }
    }
}

/// Fields of the roster, which keep their values until the launches run again.
#[derive(Clone)]
pub struct Record {
    pub launches: Vec<Launch>,
    pub numbers: Field,
    /// One for each reading.
    pub values: Vec<Field>,
}

/// What a record is taken with.
#[derive(Clone, Copy)]
pub struct Probe {
    pub(super) roster: Roster,
    pub(super) state: State,
    pub(super) air: Air,
    /// What lists the entries by the parcels' numbers, and where.
    pub(super) listing: (Launch, Field),
    /// The rings that a parcel's patch may reach after a hand-over.
    pub(super) rings: usize,
    pub(super) radius: Given,
}

impl Probe {
    /// For the end of a cycle. `scratch` holds the fields that are read.
    pub fn record(self, program: &mut Program, scratch: &Scratch, readings: &[Reading]) -> Record {
        let (Self { roster, state, air, radius, .. }, order) = (self, Some(self.listing.1));
        let fields = Vec::from_iter(readings.iter().flat_map(Reading::fields));
        let numbers = roster.field(program, "numbers in a record");
        let values = Vec::from_iter(readings.iter().map(|_| roster.field(program, "record of parcels")));
        let mut launches = vec![
            program.exchange("parcel_rings", &fields, Passage::ToRings(self.rings)),
            self.listing.0,
            roster.kernel(
                program,
                "parcel_order",
                Rearrangement { pairs: vec![[state.number, numbers]], order },
            ),
        ];
        // They are read in the roster's order, in which neighbours lie together.
        for (readings, values) in readings.chunks(READINGS_PER_KERNEL).zip(values.chunks(READINGS_PER_KERNEL))
        {
            let scratch = &mut scratch.clone();
            let pairs =
                Vec::from_iter(values.iter().map(|&to| [roster.scratch(program, scratch, "reading"), to]));
            let readings = readings.iter().zip(&pairs).map(|(&reading, pair)| (reading, pair[0])).collect();
            launches.push(roster.kernel(program, "parcel_sample", Sample { state, air, radius, readings }));
            launches.push(roster.kernel(program, "parcel_order", Rearrangement { pairs, order }));
        }
        Record { launches, numbers, values }
    }
}

struct Sample {
    state: State,
    air: Air,
    radius: Given,
    readings: Vec<(Reading, Field)>,
}

impl PointKernel for Sample {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        let (Self { state, air, .. }, is_planar) = (self, self.air.atlas.is_planar());
        let point = state.position.load(at).on_surface(is_planar);
        let place = air.find(at, at.load(state.cell), point, at.load(state.eta));
        let (position, cubic) = (place.found.at_home, air.stencil(at, &place, Basis::Cubic));
        let (upper, share) = place.from_midpoint;
        for &(reading, result) in &self.readings {
            let value = match reading {
                Reading::Coordinate(axis) if is_planar => [position.x, position.y][axis] * self.radius,
                Reading::Coordinate(0) => longitude(position),
                Reading::Coordinate(_) => double_angle(position.z / (from_axis(position) + 1.0)),
                Reading::Pressure(ground) => {
                    air.pressure(at, place.in_layer, cubic.at_level(at, ground, 0.into()))
                }
                Reading::Wind { wind, is_eastward } => {
                    air.wind(at, &place, &cubic, wind).dot(direction(position, is_eastward))
                }
                Reading::Scalar(field, basis) => {
                    let stencil = if basis == Basis::Cubic { cubic } else { air.stencil(at, &place, basis) };
                    match field.levels() {
                        1 => stencil.at_level(at, field, 0.into()),
                        levels if levels > air.levels => stencil.between(at, field, place.in_layer),
                        _ if basis == Basis::Cubic => stencil.between(at, field, place.from_midpoint),
                        _ => stencil.between(at, field, (upper, share.max(0.0).min(1.0))),
                    }
                }
            };
            at.store(result, value);
        }
    }
}

#[inline(always)]
fn from_axis<R: Real>(position: Cartesian<R>) -> R {
    (position.x.times(position.x) + position.y * position.y).sqrt()
}

/// In degrees, from the tangent of its half.
#[inline(always)]
fn double_angle<R: Real>(tangent: R) -> R {
    maths::atan(tangent) * 2_f64.to_degrees()
}

/// From 0 up to but without 360°, and 0 at a pole.
#[inline(always)]
fn longitude<R: Real>(position: Cartesian<R>) -> R {
    let Cartesian { x, y, .. } = position;
    let acute = double_angle(y.abs() / (from_axis(position) + x.abs()).max(R::precision().negligible()));
    let upper = x.lt(0.0).select(-acute + 180.0, acute);
    (y.lt(0.0) & (-upper + 360.0).lt(360.0)).select(-upper + 360.0, upper)
}

/// East or north; at a pole, those of longitude 0.
#[inline(always)]
fn direction<R: Real>(position: Cartesian<R>, is_eastward: bool) -> Cartesian<R> {
    let radius = from_axis(position);
    let [cos, sin] =
        [radius.gt(0.0).select(position.x / radius, 1.0), radius.gt(0.0).select(position.y / radius, 0.0)];
    match is_eastward {
        true => Cartesian { x: -sin, y: cos, z: R::zero() },
        false => Cartesian { x: -position.z * cos, y: -position.z * sin, z: radius },
    }
}
