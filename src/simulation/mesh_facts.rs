//! Builds the mesh, and measures what the model and its description take from it.

use super::settings::Settings;
use crate::dynamics::stability::Stability;
use crate::error::{Error, Result};
use crate::mesh::{Assignment, Geometry, GlobalMesh, LocalMesh};
use crate::parallel::Communicator;
use crate::regrid::Domain;

/// The same on every rank.
pub struct MeshFacts {
    pub domain: Domain,
    /// The mean distance between nodes, m.
    pub node_spacing: f64,
    pub stability: Stability,
    /// How a mesh file was understood.
    pub notices: Vec<String>,
}

impl MeshFacts {
    /// This rank's part of the mesh, if it suits the case, and the facts of the whole. Lengths are
    /// those of a mesh `refinement` times finer, for which this one then stands in. Collective.
    pub fn build(
        settings: &Settings,
        global_mesh: GlobalMesh,
        assignment: Assignment,
        refinement: f64,
        ranks: &Communicator,
    ) -> Result<(LocalMesh, Self)> {
        let (radius, notices) = (settings.planet.radius, global_mesh.notices().to_vec());
        let mesh = global_mesh.build(assignment, ranks)?;
        if let Some(objection) = settings.objection_to_geometry(mesh.geometry != Geometry::Sphere) {
            return Err(Error::input(objection));
        }
        let statistics = mesh.statistics(ranks);
        let facts = Self {
            domain: Domain {
                geometry: mesh.geometry,
                elements: mesh.global_elements,
                nodes: mesh.global_nodes,
                radius,
            },
            node_spacing: statistics.node_spacing / refinement * radius,
            stability: Stability::new(
                &settings.mesh.source,
                settings.planet,
                &settings.dissipation,
                &mesh,
                statistics.inverse_metric_norm.max * refinement,
                ranks,
            )?,
            notices,
        };
        Ok((mesh, facts))
    }
}
