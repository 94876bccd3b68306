//! The elements' points, from which trajectories lead back.

use crate::backend::{Device, Program};
use crate::dynamics::Parameters;
use crate::halo::{PatchRules, Seeker};
use crate::kernel::{Integers, Surface};
use crate::mesh::LocalMesh;
use crate::numerics::gll::POINTS;
use crate::transport::search::{Atlas, Cartesian};

#[derive(Clone, Copy)]
pub struct Points {
    /// The row of each one's node, and its position.
    pub node: Integers,
    pub position: Cartesian<Surface>,
    pub atlas: Atlas,
}

/// Those of a halo of so many rings.
pub fn patch_rules(halo: usize) -> PatchRules {
    PatchRules { seeker: Seeker::Tracers, depth: halo, centres: 0 }
}

impl Points {
    pub fn declare(program: &mut Program, parameters: &Parameters, halo: usize) -> Self {
        let points = program.shape().points();
        Self {
            node: program.integers("node of a point", points),
            position: program.in_double(|program| {
                Cartesian::from_axes(|_| program.surface_of("position of a point", points))
            }),
            atlas: Atlas::declare(program, parameters, patch_rules(halo)),
        }
    }

    pub fn upload(&self, device: &mut Device, mesh: &LocalMesh) {
        let tiling = &device.plan().tiling;
        device.write_integers(self.node, tiling.element_nodes.as_flattened());
        let position = |row: usize| {
            mesh.position_in(&mesh.elements[tiling.elements[row / POINTS] as usize], row % POINTS)
        };
        let positions = Vec::from_iter((0..POINTS * tiling.elements.len()).map(position));
        for (axis, surface) in [self.position.x, self.position.y, self.position.z].into_iter().enumerate() {
            device.write_surface(surface, |row| positions[row][axis]);
        }
        self.atlas.upload(device, mesh);
    }
}
