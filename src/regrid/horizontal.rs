//! Which of a set of targets each rank owns, a band of targets at a time.

use std::ops::Range;

use super::Targets;
use super::cover::{check_owners, share_of};
use super::locate::{self, Claim};
use crate::error::Result;
use crate::mesh::LocalMesh;
use crate::numerics::gll::{NODES, NP};
use crate::parallel::Communicator;

/// The way from a mesh to one set of targets.
pub struct Remapper {
    pub targets: Targets,
    pub bands: Vec<Range<usize>>,
    /// The rank's targets, as stretches in rising order.
    pub owned: Vec<Range<u32>>,
    /// Each band's place among the rank's targets.
    pub shares: Vec<Range<usize>>,
}

impl Remapper {
    /// With the rank's targets, in their order. `radius` is in metres. Collective.
    pub fn new(
        targets: Targets,
        mesh: &LocalMesh,
        radius: f64,
        world: &Communicator,
    ) -> Result<(Self, Vec<Claim>)> {
        let claims = match targets {
            // They are the root's until a record says where they are.
            Targets::Parcels(count) => {
                let owned = Vec::from_iter((0..count as u32).filter(|_| world.is_root()));
                return Ok((Self::owning(targets, &owned), Vec::new()));
            }
            Targets::Native(_) => owned_nodes(mesh),
            _ => locate::owned(&targets, mesh, radius, world),
        };
        let owned = Vec::from_iter(claims.iter().map(|claim| claim.target));
        check_owners(&owned, &targets.bands(), targets.may_have_holes(mesh), world)?;
        Ok((Self::owning(targets, &owned), claims))
    }

    /// For a rank that has these targets, in rising order.
    pub fn owning(targets: Targets, owned: &[u32]) -> Self {
        let bands = targets.bands();
        let shares = bands.iter().map(|band| share_of(owned, band)).collect();
        let stretches = owned.chunk_by(|before, after| before + 1 == *after);
        let owned = stretches.map(|stretch| stretch[0]..stretch[0] + stretch.len() as u32).collect();
        Self { targets, bands, owned, shares }
    }
}

/// Each at its point in one of its elements.
fn owned_nodes(mesh: &LocalMesh) -> Vec<Claim> {
    let mut claims = vec![None; mesh.nodes.len()];
    for (element, nodes) in (0..).zip(mesh.elements.iter().map(|element| element.nodes)) {
        for (point, node) in
            nodes.into_iter().map(|node| node as usize).enumerate().filter(|&(_, node)| mesh.owns(node))
        {
            claims[node] = Some(Claim {
                target: mesh.nodes[node].id as u32,
                element,
                at: [NODES[point % NP], NODES[point / NP]],
            });
        }
    }
    claims.into_iter().flatten().collect()
}
