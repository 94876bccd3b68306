//! From the mesh's nodes to the targets that a rank owns, a band of targets at a time.

use std::ops::Range;

use super::Targets;
use super::locate::{self, Angles};
use super::placement::{Placement, share_of};
use super::settings::Interpolation;
use super::stencil::{LANES, Lanes, Stencils, lanes};
use crate::error::Result;
use crate::mesh::{Geometry, LocalMesh};
use crate::parallel::Communicator;

/// A rank keeps the weights of up to this many targets. It forms those of the rest anew each time, with
/// the same bits.
pub const MOST_KEPT_WEIGHTS: usize = 1 << 20;

/// Node values, laid out `[level][node]`.
#[derive(Clone, Copy)]
pub enum Source<'values> {
    Scalar(&'values [f64]),
    /// A component of the wind (u, v), which on a sphere is interpolated as a Cartesian vector.
    Eastward([&'values [f64]; 2]),
    Northward([&'values [f64]; 2]),
}

/// The way from a mesh to one set of targets.
pub struct Remapper {
    pub targets: Targets,
    pub bands: Vec<Range<usize>>,
    pub placement: Placement,
    /// One for each band.
    shares: Vec<Owned>,
    node_count: usize,
    /// Each node's east and north, and the targets' angles, where winds must be turned.
    sphere: Option<(Vec<[[f64; 3]; 2]>, Angles)>,
}

/// A rank's targets in one band.
enum Owned {
    /// They are these nodes.
    Nodes(Vec<usize>),
    Elements(Stencils),
}

impl Remapper {
    /// Collective. `radius` is in metres.
    pub fn new(targets: Targets, mesh: &LocalMesh, radius: f64, world: &Communicator) -> Result<Self> {
        let bands = targets.bands();
        let (owned, shares, sphere): (Vec<u32>, _, _);
        if let Targets::Native(_) = targets {
            let nodes: Vec<usize> = (0..mesh.nodes.len()).filter(|&node| mesh.owns(node)).collect();
            owned = nodes.iter().map(|&node| mesh.nodes[node].id as u32).collect();
            shares = bands.iter().map(|band| Owned::Nodes(nodes[share_of(&owned, band)].to_vec())).collect();
            sphere = None;
        } else {
            let mut claims = locate::owned(&targets, mesh, radius, world);
            owned = claims.iter().map(|claim| claim.target).collect();
            // From the last band to the first, so that the claims are never held twice.
            let take_band = |band| {
                let share = share_of(&owned, band);
                let stencils = Stencils::new(&claims[share.clone()], mesh, share.end <= MOST_KEPT_WEIGHTS);
                claims.truncate(share.start);
                claims.shrink_to_fit();
                Owned::Elements(stencils)
            };
            shares = bands.iter().rev().map(take_band).collect::<Vec<_>>().into_iter().rev().collect();
            let bases = || mesh.nodes.iter().map(|node| [node.east(), node.north()]).collect();
            sphere = (mesh.geometry == Geometry::Sphere).then(|| (bases(), Angles::of(&targets)));
        }
        let placement = Placement::new(&owned, &bands, targets.may_have_holes(mesh), world)?;
        Ok(Self { targets, bands, placement, shares, node_count: mesh.nodes.len(), sphere })
    }

    /// How many of a band's targets this rank owns.
    pub fn owned_in(&self, band: usize) -> usize {
        match &self.shares[band] {
            Owned::Nodes(nodes) => nodes.len(),
            Owned::Elements(stencils) => stencils.count(),
        }
    }

    /// Remaps up to [`LANES`] levels to the rank's targets in a band. `out` is `[level][target]`.
    pub fn apply(
        &self,
        source: Source,
        method: Interpolation,
        levels: Range<usize>,
        band: usize,
        out: &mut [f64],
    ) {
        let starts: [usize; LANES] =
            std::array::from_fn(|lane| (levels.start + lane).min(levels.end - 1) * self.node_count);
        let at = |values: &[f64], node: usize| lanes(|lane| values[starts[lane] + node]);
        let (Source::Scalar(plain) | Source::Eastward([plain, _]) | Source::Northward([_, plain])) = source;
        let stencils = match &self.shares[band] {
            Owned::Elements(stencils) => stencils,
            Owned::Nodes(nodes) => {
                for (plane, start) in out.chunks_mut(nodes.len().max(1)).zip(starts) {
                    plane.iter_mut().zip(nodes).for_each(|(to, node)| *to = plain[start + node]);
                }
                return;
            }
        };
        let (Some((bases, angles)), Source::Eastward([u, v]) | Source::Northward([u, v])) =
            (&self.sphere, source)
        else {
            return stencils.interpolate(method, out, |node| [at(plain, node)], |_| [1.0]);
        };
        let cartesian = |node: usize| -> [Lanes; 3] {
            let ([east, north], u, v) = (&bases[node], at(u, node), at(v, node));
            let component = |k: usize| lanes(|lane| u[lane] * east[k] + v[lane] * north[k]);
            [component(0), component(1), component(2)]
        };
        if let Source::Eastward(_) = source {
            let horizontal = |node| {
                let [x, y, _] = cartesian(node);
                [x, y]
            };
            stencils.interpolate(method, out, horizontal, |target| {
                angles.east(self.targets.axis_indices(target))
            });
        } else {
            stencils.interpolate(method, out, cartesian, |target| {
                angles.north(self.targets.axis_indices(target))
            });
        }
    }
}
