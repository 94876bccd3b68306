//! Finds the one element that owns each target: of those that hold it, the lowest by global number.

use std::ops::Range;

use super::Targets;
use crate::mesh::{Element, Geometry, LocalMesh, SLACK};
use crate::parallel::Communicator;

/// A point this near an element's edge may be held by a neighbour too.
const NEAR_EDGE: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub target: u32,
    /// The index among the rank's elements.
    pub element: u32,
    /// (ξ, ζ).
    pub at: [f64; 2],
}

/// The sine and cosine of each target's longitude and latitude.
pub struct Angles(pub [Vec<(f64, f64)>; 2]);

impl Angles {
    /// Longitudes that differ by whole turns get the same bits, and so do the points of a pole.
    pub fn of(targets: &Targets) -> Self {
        let [east, north] = targets.axes();
        let longitude = |&degrees: &f64| libm::sincos(degrees.rem_euclid(360.0).to_radians());
        let latitude = |&degrees: &f64| match degrees.abs() == 90.0 {
            true => (degrees.signum(), 0.0),
            false => libm::sincos(degrees.to_radians()),
        };
        Self([east.iter().map(longitude).collect(), north.iter().map(latitude).collect()])
    }

    fn position(&self, [column, row]: [usize; 2]) -> [f64; 3] {
        let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (self.0[0][column], self.0[1][row]);
        [cos_lat * cos_lon + 0.0, cos_lat * sin_lon + 0.0, sin_lat]
    }
}

/// The targets that this rank owns, in increasing order. Collective.
pub fn owned(targets: &Targets, mesh: &LocalMesh, radius: f64, world: &Communicator) -> Vec<Claim> {
    let mut claims = local_claims(targets, mesh, radius);
    let key = |claim: &Claim| [claim.target.into(), mesh.elements[claim.element as usize].id];
    claims.sort_unstable_by_key(key);
    claims.dedup_by_key(|claim| claim.target);

    let contested = |claim: &Claim| claim.at.iter().any(|x| x.abs() > 1.0 - NEAR_EDGE);
    let mut all: Vec<[u64; 2]> =
        world.gather(claims.iter().filter(|c| contested(c)).map(key).collect()).concat();
    all.sort_unstable();
    let losers = all.windows(2).filter(|pair| pair[0][0] == pair[1][0]).map(|pair| pair[1]).collect();
    let losers = world.broadcast(0, losers);
    claims.retain(|claim| !contested(claim) || losers.binary_search(&key(claim)).is_err());
    claims
}

fn local_claims(targets: &Targets, mesh: &LocalMesh, radius: f64) -> Vec<Claim> {
    let on_sphere = mesh.geometry == Geometry::Sphere;
    let (angles, [east, north]) = (Angles::of(targets), targets.axes());
    let columns = SortedAxis::new(east.iter().map(|&x| if on_sphere { x.rem_euclid(360.0) } else { x }));
    let rows = SortedAxis::new(north.iter().copied());
    let mut claims =
        Vec::with_capacity(targets.count() * mesh.elements.len() / mesh.global_elements as usize);
    for (index, element) in mesh.elements.iter().enumerate() {
        let [around, along] =
            if on_sphere { spherical_bounds(element) } else { planar_bounds(element, radius) };
        let may_hold = element.sieve(mesh.geometry);
        let mut try_target = |target: usize| {
            let [column, row] = targets.axis_indices(target);
            let point = match on_sphere {
                true => angles.position([column, row]),
                false => [east[column] / radius, north[row] / radius, 0.0],
            };
            let inside = |at: &[f64; 2]| at.iter().all(|x| x.abs() <= 1.0 + SLACK);
            if may_hold(point)
                && let Some(at) = mesh.coordinates_in(element, point).filter(inside)
            {
                claims.push(Claim {
                    target: target as u32,
                    element: index as u32,
                    at: at.map(|x| x.clamp(-1.0, 1.0)),
                });
            }
        };
        let turns: &[f64] = if on_sphere { &[-360.0, 0.0, 360.0] } else { &[0.0] };
        for around in turns.iter().map(|turn| around.start + turn..around.end + turn) {
            for row in rows.within(&along) {
                if let Targets::Grid { .. } = targets {
                    columns.within(&around).for_each(|column| try_target(row * east.len() + column));
                } else if around.contains(&if on_sphere { east[row].rem_euclid(360.0) } else { east[row] }) {
                    try_target(row);
                }
            }
        }
    }
    claims
}

/// Coordinates in increasing order, each with its index.
struct SortedAxis(Vec<(f64, usize)>);

impl SortedAxis {
    fn new(coordinates: impl Iterator<Item = f64>) -> Self {
        let mut entries: Vec<_> = coordinates.zip(0..).collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(entries)
    }

    fn within(&self, range: &Range<f64>) -> impl Iterator<Item = usize> {
        let first_from = |bound: f64| self.0.partition_point(|entry| entry.0 < bound);
        self.0[first_from(range.start)..first_from(range.end)].iter().map(|entry| entry.1)
    }
}

/// The longitudes and latitudes, in degrees, of a cap that holds the element.
fn spherical_bounds(element: &Element) -> [Range<f64>; 2] {
    let sum = [0, 1, 2].map(|k| element.corners.iter().map(|corner| corner[k]).sum::<f64>());
    let length = |vector: [f64; 3]| vector.iter().map(|x| x * x).sum::<f64>().sqrt();
    let centre = sum.map(|x| x / length(sum));
    let chord = |corner: [f64; 3]| length([0, 1, 2].map(|k| corner[k] - centre[k]));
    let reach = 1.001 * 2.0 * libm::asin(element.corners.map(chord).into_iter().fold(0.0, f64::max) / 2.0);
    let (lon, lat) =
        (libm::atan2(centre[1], centre[0]), libm::atan2(centre[2], libm::hypot(centre[0], centre[1])));
    let around = |middle: f64, half: f64| (middle - half).to_degrees()..(middle + half).to_degrees();
    if lat.abs() + reach >= std::f64::consts::FRAC_PI_2 {
        return [0.0..360.0, around(lat, reach)];
    }
    [around(lon, libm::asin((libm::sin(reach) / libm::cos(lat)).min(1.0))), around(lat, reach)]
}

/// The x and y, in metres, of a box that holds the element.
fn planar_bounds(element: &Element, radius: f64) -> [Range<f64>; 2] {
    [0, 1].map(|axis| {
        let along = element.corners.map(|corner| corner[axis] * radius);
        let low = along.into_iter().fold(f64::INFINITY, f64::min);
        let high = along.into_iter().fold(f64::NEG_INFINITY, f64::max);
        low - 0.001 * (high - low)..high + 0.001 * (high - low)
    })
}
