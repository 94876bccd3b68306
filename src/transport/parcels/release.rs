//! Where parcels start. All ranks hear of the places a slab at a time, and each parcel goes to the element of the lowest
//! global number that holds it.

use std::f64::consts::TAU;
use std::path::Path;

use super::list::List;
use super::settings::{Batch, ParcelSettings};
use super::state::Parcel;
use crate::dynamics::Hybrid;
use crate::error::Result;
use crate::mesh::vector::{Vector, add, cross, dot, norm, scale, unit};
use crate::mesh::{Finder, Geometry, LocalMesh};
use crate::numerics::constants::P0;
use crate::numerics::gll::{NP, POINTS, lagrange_basis};
use crate::parallel::{Communicator, map_on_threads, share_of_cores};

const SLAB: usize = 1 << 18;
const PLACES_PER_THREAD: usize = 1 << 12;
/// A pressure that passes the ground's or the top's by this share is on it.
const ROUNDING: f64 = 1e-9;
/// The reciprocal powers of the root of x⁴ = x + 1, whose multiples fill a cube most evenly (Roberts, 2018).
const STRIDES: [f64; 3] = [0.819_172_513_396_164_5, 0.671_043_606_703_789_3, 0.549_700_477_901_970_3];

/// What parcels are released into. Its methods are collective.
pub struct Ground<'a> {
    pub mesh: &'a LocalMesh,
    pub levels: &'a Hybrid,
    /// In metres.
    pub radius: f64,
    /// At each local node.
    pub surface_pressure: &'a [f64],
    pub world: &'a Communicator,
}

/// A position as the mesh has them, and a pressure in Pa.
type Start = (Vector, f64);

enum Fate {
    Outside,
    /// With the surface pressure, on the rank that has the element.
    BelowGround(Option<f64>),
    /// On that rank, with all but its number.
    InTheAir(Option<Parcel>),
}

impl Ground<'_> {
    /// Those in this rank's elements.
    pub fn release(&self, settings: &ParcelSettings) -> Result<Vec<Parcel>> {
        let finder = Finder::new(self.mesh);
        match &settings.file {
            Some(path) => self.listed(&finder, path, settings.batch),
            None => Ok(self.evenly(&finder, settings.batch.count)),
        }
    }

    fn listed(&self, finder: &Finder, path: &Path, batch: Batch) -> Result<Vec<Parcel>> {
        let (world, is_planar) = (self.world, self.mesh.geometry != Geometry::Sphere);
        let list = world.kept_on_root(|| List::open(path, Some(is_planar)))?;
        let (mut unread, mut parcels) = (list.iter().flat_map(List::rows), Vec::new());
        for first in (0..batch.count).step_by(SLAB) {
            let length = SLAB.min(batch.count - first);
            let rows: Vec<_> = world.agree(unread.by_ref().take(length).collect())?;
            let is_short = list.as_ref().filter(|_| rows.len() < length);
            world.agree(
                is_short.map_or(Ok(()), |list| Err(list.error("it has changed since the run began"))),
            )?;
            let places = world.broadcast(0, rows.iter().map(|row| row.values).collect());
            let fates = self.fates(finder, places.iter().map(|&place| self.start_of(place)).collect());
            for (index, (fate, [east, north, pressure])) in fates.into_iter().zip(places).enumerate() {
                let top = self.levels.top_pressure() / 100.0;
                let cause = match fate {
                    Fate::Outside => "lies outside the mesh".to_owned(),
                    Fate::BelowGround(ground) => {
                        let ground = world.largest(ground.into_iter()) / 100.0;
                        format!("lies below the ground, where the pressure is {} hPa", ground as f32)
                    }
                    _ if pressure < top * (1.0 - ROUNDING) => {
                        format!("lies above the model's top, at {} hPa", top as f32)
                    }
                    Fate::InTheAir(own) => {
                        parcels.extend(own.map(|own| Parcel { number: (first + index + 1) as f64, ..own }));
                        continue;
                    }
                };
                let cause =
                    format!("parcel {}, at ({east}, {north}) and {pressure} hPa, {cause}", first + index + 1);
                world
                    .agree(list.as_ref().map_or(Ok(()), |list| Err(list.error_about(&rows[index], cause))))?;
            }
        }
        Ok(parcels)
    }

    fn start_of(&self, [east, north, hectopascals]: [f64; 3]) -> Start {
        if self.mesh.geometry != Geometry::Sphere {
            return ([east / self.radius, north / self.radius, 0.0], 100.0 * hectopascals);
        }
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) =
            (libm::sincos(east.rem_euclid(360.0).to_radians()), libm::sincos(north.to_radians()));
        ([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat], 100.0 * hectopascals)
    }

    /// Takes the first places in the air of a sequence that is even in area and in pressure.
    fn evenly(&self, finder: &Finder, count: usize) -> Vec<Parcel> {
        let (top, deepest) =
            (self.levels.top_pressure(), self.world.largest(self.surface_pressure.iter().copied()));
        let position = self.even_positions();
        let start = |index: usize| {
            let whole = 2.0 * (1_u64 << 63) as f64;
            let [a, b, c] =
                STRIDES.map(|stride| ((stride * whole) as u64).wrapping_mul(index as u64) as f64 / whole);
            (position(a, b), top + c * (deepest - top))
        };
        let (mut parcels, mut tried, mut placed) = (Vec::new(), 0, 0);
        while placed < count {
            let length = SLAB.min(2 * count + tried);
            for fate in self.fates(finder, (tried + 1..=tried + length).map(start).collect()) {
                if let (Fate::InTheAir(own), true) = (fate, placed < count) {
                    placed += 1;
                    parcels.extend(own.map(|own| Parcel { number: placed as f64, ..own }));
                }
            }
            tried += length;
        }
        parcels
    }

    /// A map that keeps areas, from the unit square to a box or a cap that holds the mesh.
    fn even_positions(&self) -> Box<dyn Fn(f64, f64) -> Vector> {
        let (mesh, world) = (self.mesh, self.world);
        if let Geometry::Plane { lower, upper } = mesh.geometry {
            return Box::new(move |a, b| {
                [lower[0] + a * (upper[0] - lower[0]), lower[1] + b * (upper[1] - lower[1]), 0.0]
            });
        }
        let centre = [0, 1, 2].map(|axis| mesh.integral(world, |node| mesh.nodes[node].position[axis]));
        let lowest = -world.largest(mesh.nodes.iter().map(|node| -dot(node.position, centre))) / norm(centre);
        let (axis, lowest) = if lowest > 0.0 { (unit(centre), lowest) } else { ([0.0, 0.0, 1.0], -1.0) };
        let first = unit(cross(if axis[1].abs() < 0.9 { [0.0, 1.0, 0.0] } else { [1.0, 0.0, 0.0] }, axis));
        Box::new(move |a, b| {
            let (height, (sin, cos)) = (lowest + a * (1.0 - lowest), libm::sincos(TAU * b));
            let around = add(scale(first, cos), scale(cross(axis, first), sin));
            add(scale(axis, height), scale(around, (1.0 - height * height).sqrt()))
        })
    }

    fn fates(&self, finder: &Finder, starts: Vec<Start>) -> Vec<Fate> {
        const NOBODY: u64 = u64::MAX;
        let surface_pressure = self.surface_pressure;
        let is_below = |(_, pressure): Start, ground: f64| pressure > ground * (1.0 + ROUNDING);
        let own = |starts: &[Start]| {
            Vec::from_iter(starts.iter().map(|&(position, _)| column_at(finder, surface_pressure, position)))
        };
        let threads = share_of_cores(&self.world.same_machine());
        let own = map_on_threads(threads, starts.chunks(PLACES_PER_THREAD).collect(), own).concat();

        // A claim is twice the element's number, and one more for a place below the ground.
        let claim = |(own, &start): (&Option<(u64, f64)>, _)| {
            own.map_or(NOBODY, |(element, ground)| 2 * element + u64::from(is_below(start, ground)))
        };
        let claims = self.world.least_of_each(own.iter().zip(&starts).map(claim).collect());
        let fate = |((own, start), claim): ((Option<(u64, f64)>, Start), u64)| {
            let own = own.filter(|&(element, _)| element == claim / 2);
            match claim {
                NOBODY => Fate::Outside,
                _ if claim % 2 == 1 => Fate::BelowGround(own.map(|(_, ground)| ground)),
                _ => Fate::InTheAir(own.map(|(element, ground)| self.parcel(start, element, ground))),
            }
        };
        own.into_iter().zip(starts).zip(claims).map(fate).collect()
    }

    fn parcel(&self, ([x, y, z], pressure): Start, element: u64, ground: f64) -> Parcel {
        let levels = self.levels;
        let interface = |k: usize| levels.a_interface[k] * P0 + levels.b_interface[k] * ground;
        let layer = (1..levels.count()).take_while(|&k| interface(k) <= pressure).count();
        let share = ((pressure - interface(layer)) / levels.thickness(layer, ground)).clamp(0.0, 1.0);
        let [above, below] = [layer, layer + 1].map(|k| levels.interface_eta(k));
        Parcel {
            position: [x, y, if self.mesh.geometry == Geometry::Sphere { z } else { 1.0 }],
            eta: above + share * (below - above),
            element: element as f64,
            ..Parcel::default()
        }
    }
}

/// The global number of this rank's element at a position, and the surface pressure there.
fn column_at(finder: &Finder, surface_pressure: &[f64], position: Vector) -> Option<(u64, f64)> {
    let (element, coordinates) = finder.find(position)?;
    let [along_xi, along_zeta] = coordinates.map(lagrange_basis);
    let term = |p: usize| along_xi[p % NP] * along_zeta[p / NP] * surface_pressure[element.nodes[p] as usize];
    Some((element.id, (0..POINTS).map(term).sum()))
}
