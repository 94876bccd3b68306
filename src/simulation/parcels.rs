//! The parcels that a run starts with, and what its checkpoints keep of them.

use std::collections::HashSet;

use super::running::Simulation;
use crate::error::{Error, Result};
use crate::fields::{Layers, Quantity, Variable};
use crate::storage::{Checkpoint, PARCEL_RELEASE, Run, SavedParcels};
use crate::transport::parcels::{Batch, Ground, Parcel, ParcelSettings, SAVED};

/// So many are read at once.
const SLAB: usize = 1 << 18;

/// Those in a rank's elements.
pub struct FirstParcels {
    pub parcels: Vec<Parcel>,
    pub release_step: u64,
}

impl FirstParcels {
    /// A continued run goes on with its checkpoint's, and any other releases the config's. `surface_pressure` is that of a
    /// new run. Collective.
    pub fn find(
        settings: Option<&ParcelSettings>,
        run: &Run,
        checkpoint: Option<&Checkpoint>,
        surface_pressure: &[f64],
    ) -> Result<Option<Self>> {
        let continued = checkpoint.filter(|_| run.continues());
        let kept = continued.and_then(|checkpoint| Some((checkpoint, checkpoint.parcels()?)));
        let Some(settings) = settings else {
            if let Some((checkpoint, _)) = kept.filter(|_| run.world.is_root()) {
                log::warn!("{} has parcels, and this run goes on without them", checkpoint.path().display());
            }
            return Ok(None);
        };
        if let Some((checkpoint, count)) = kept {
            return Self::restore(run, checkpoint, count, settings.batch).map(Some);
        }
        let mut surface_pressure = surface_pressure.to_vec();
        if let Some(checkpoint) = checkpoint {
            surface_pressure.resize(run.mesh.nodes.len(), 0.0);
            checkpoint.read(run, &Variable::Ps.to_string(), &mut surface_pressure)?;
        }
        let Run { mesh, levels, radius, world, .. } = *run;
        let parcels =
            Ground { mesh, levels, radius, surface_pressure: &surface_pressure, world }.release(settings)?;
        Ok(Some(Self { parcels, release_step: continued.map_or(0, Checkpoint::step) }))
    }

    fn restore(run: &Run, checkpoint: &Checkpoint, count: usize, wanted: Batch) -> Result<Self> {
        let refusal = |cause: String| Err(Error::in_file(checkpoint.path(), cause));
        let &[release_step, digest] = checkpoint.scalars(PARCEL_RELEASE) else {
            return refusal(format!("it has parcels, but no `{PARCEL_RELEASE}`"));
        };
        let stored = Batch { count, digest: digest as u32 };
        if stored != wanted {
            return refusal(format!(
                "its parcels are {stored}, and the config's are {wanted}; runtype = 2 releases those from its state"
            ));
        }
        let own = HashSet::<u64>::from_iter(run.mesh.elements.iter().map(|element| element.id));
        let mut parcels = Vec::new();
        for first in (0..count).step_by(SLAB) {
            let entries = first..count.min(first + SLAB);
            let numbered = |index| Parcel { number: (index + 1) as f64, ..Parcel::default() };
            let mut slab = Vec::from_iter(entries.clone().map(numbered));
            for (index, [name, ..]) in SAVED.into_iter().enumerate() {
                let values = checkpoint.read_parcels(name, entries.clone())?;
                slab.iter_mut().zip(values).for_each(|(parcel, value)| parcel.values_mut()[index] = value);
            }
            parcels.extend(slab.into_iter().filter(|parcel| own.contains(&(parcel.element as u64))));
        }
        let mut found = [parcels.len() as u64];
        run.world.sum(&mut found);
        if found[0] != count as u64 {
            return refusal("some of its parcels lie in no element of this mesh".into());
        }
        Ok(Self { parcels, release_step: release_step as u64 })
    }
}

impl Simulation {
    pub(super) fn take_in(&mut self, first: Option<FirstParcels>) {
        if let Some((own, first)) = self.model.cycle.parcels.as_mut().zip(first) {
            own.release_step = first.release_step;
            own.lodging.take_in(&mut self.device, 0, first.parcels);
            own.lodging.sort(&mut self.device);
        }
    }

    /// Copies of this rank's, and the numbers that go with all.
    pub(super) fn saved_parcels(&mut self) -> Option<(SavedParcels, (String, Vec<f64>))> {
        let (own, batch) = (self.model.cycle.parcels.as_ref()?, self.settings.parcels.as_ref()?.batch);
        let parcels = own.lodging.in_order(&mut self.device);
        let variable = |(index, [name, meaning, units]): (usize, [&'static str; 3])| {
            let values = parcels.iter().map(|parcel| parcel.values()[index]).collect();
            (Quantity::new(name, meaning, units, Layers::Surface), values)
        };
        let saved = SavedParcels {
            count: batch.count,
            numbers: parcels.iter().map(|parcel| parcel.number).collect(),
            variables: SAVED.into_iter().enumerate().map(variable).collect(),
        };
        Some((saved, (PARCEL_RELEASE.to_owned(), vec![own.release_step as f64, batch.digest.into()])))
    }
}
