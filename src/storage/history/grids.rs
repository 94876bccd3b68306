//! Finds each rank's share of the streams' grids.

use std::sync::Arc;

use super::plan::of_stream;
use super::recorder::{Recorder, Way};
use super::settings::{StepSchedule, Stream};
use crate::backend::Device;
use crate::error::Result;
use crate::mesh::LocalMesh;
use crate::parallel::Communicator;
use crate::regrid::{Claim, Remapper, Targets};

/// The streams' grids, each located once, until their targets are on the device.
pub struct Grids {
    /// One for each stream.
    pub remappers: Vec<Arc<Remapper>>,
    /// Those of each grid, with the first stream on it.
    claims: Vec<(usize, Vec<Claim>)>,
}

impl Grids {
    /// `radius` is in metres. Collective.
    pub fn locate(
        streams: &[(&Stream, StepSchedule, Targets)],
        mesh: &LocalMesh,
        radius: f64,
        world: &Communicator,
    ) -> Result<Self> {
        let mut grids = Self { remappers: Vec::new(), claims: Vec::new() };
        for (index, (stream, _, targets)) in streams.iter().enumerate() {
            if let Some(other) = streams[..index].iter().position(|(other, ..)| other.grid == stream.grid) {
                grids.remappers.push(grids.remappers[other].clone());
                continue;
            }
            let (remapper, claims) =
                Remapper::new(targets.clone(), mesh, radius, world).map_err(of_stream(stream))?;
            grids.remappers.push(Arc::new(remapper));
            grids.claims.push((index, claims));
        }
        Ok(grids)
    }

    pub fn upload(self, device: &mut Device, recorder: &Recorder) -> Vec<Arc<Remapper>> {
        for (index, claims) in self.claims {
            if let Way::ToGrid { targets, .. } = &recorder.streams[index].way {
                targets.upload(device, &self.remappers[index].targets, &claims);
            }
        }
        self.remappers
    }
}
