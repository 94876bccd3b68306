//! A stream of a run that is under way.

use std::sync::Arc;

use super::batch::Batch;
use super::contents::Content;
use super::mean::Mean;
use super::recorder::{StreamArrays, Way};
use super::schema::{Entry, Schema};
use crate::backend::{Device, Download};
use crate::error::Result;
use crate::fields::Variable;
use crate::mesh::Node;
use crate::regrid::Remapper;
use crate::storage::Run;

pub struct ActiveStream {
    pub schema: Arc<Schema>,
    pub remapper: Arc<Remapper>,
    pub arrays: StreamArrays,
    pub mean: Option<Mean>,
}

impl ActiveStream {
    /// `ground` is the surface geopotential at each node.
    pub fn upload_constants(&self, run: &Run, device: &mut Device, ground: &[f64]) {
        for &(content, field) in &self.arrays.constants {
            let value = |(node, &ground): (&Node, &f64)| match content {
                Content::Coordinate(axis) => run.coordinates_of(node)[axis],
                Content::Variable(Variable::Area) => run.area_of(node),
                Content::Variable(_) => ground,
            };
            device.write_field(field, &Vec::from_iter(run.mesh.nodes.iter().zip(ground).map(value)));
        }
    }

    /// Learns which parcels this rank has in the record just taken. False if nothing can have changed. Collective.
    pub fn follow_parcels(&mut self, device: &mut Device) -> Result<bool> {
        let (Way::ToParcels(arrays), 2..) = (&self.arrays.way, device.ranks().size()) else {
            return Ok(false);
        };
        let targets = self.schema.targets.clone();
        let places = arrays.places(device, targets.count())?;
        self.remapper = Arc::new(Remapper::owning(targets, &places));
        Ok(true)
    }

    /// Launches what takes the rank's part of a batch of these entries from the nodes to the host.
    pub fn regrid(&self, device: &mut Device, entries: &[Entry], batch: &Batch, download: &mut Download) {
        for piece in &batch.pieces {
            let share = &self.remapper.shares[piece.band];
            let content = entries[piece.entry].content;
            let (targets, (launch, result)) = match &self.arrays.way {
                _ if share.is_empty() => continue,
                Way::ToParcels(arrays) => {
                    device.append_entries(download, arrays.entries[&content], share.clone());
                    continue;
                }
                Way::ToGrid { targets, regrids } => (targets, regrids[&content]),
            };
            // A launch starts at the first target and level, unless it has been moved.
            let window = (share.start, piece.levels.start);
            if window != (0, 0) {
                targets.move_to(device, share.start, piece.levels.start);
            }
            device.run(launch);
            device.append_to(download, result, share.len(), piece.levels.len());
            if window != (0, 0) {
                targets.move_to(device, 0, 0);
            }
        }
    }
}
