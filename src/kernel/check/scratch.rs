//! Scratch arrays take turns in the same memory, so one must not be needed after another has been written.

use super::fault::Fault;
use crate::kernel::arrays::{Array, Place};
use crate::kernel::usage::Usage;

/// Which array last wrote each piece of scratch memory.
#[derive(Clone, Default)]
pub struct Tenants(Vec<Option<u32>>);

impl Tenants {
    /// With all scratch empty.
    pub fn new(arrays: &[Array]) -> Self {
        Self(vec![None; arrays.iter().filter_map(|array| array.scratch).max().map_or(0, |last| last + 1)])
    }

    /// Follows one launch.
    pub fn launch(&mut self, usage: &Usage, arrays: &[Array]) -> Result<(), Fault> {
        let mut needed = usage.accesses.iter().filter(|access| access.needs_contents);
        needed.try_for_each(|access| self.read(access.place, arrays))?;
        usage
            .accesses
            .iter()
            .filter(|access| access.writes)
            .for_each(|access| self.write(access.place, arrays));
        // Within a launch, all its arrays are live together.
        usage.accesses.iter().try_for_each(|access| self.read(access.place, arrays))
    }

    pub fn read(&self, place: Place, arrays: &[Array]) -> Result<(), Fault> {
        let Array { name: wanted, scratch, .. } = arrays[place.array as usize];
        match scratch.map(|memory| self.0[memory]) {
            Some(None) => Err(Fault::ScratchEmpty(wanted)),
            Some(Some(holder)) if holder != place.array => {
                Err(Fault::ScratchTaken { wanted, holder: arrays[holder as usize].name })
            }
            _ => Ok(()),
        }
    }

    pub fn write(&mut self, place: Place, arrays: &[Array]) {
        if let Some(memory) = arrays[place.array as usize].scratch {
            self.0[memory] = Some(place.array);
        }
    }
}
