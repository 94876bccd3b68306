//! Where a rank's parcels go in a file.

use crate::backend::Device;
use crate::error::{Error, Result};

pub const PARCEL_AXIS: &str = "parcel";

/// From the numbers that a device has given, in rising order, after a check that all `count` parcels are there. Collective.
pub fn places_of(numbers: &[f64], count: usize, device: &Device) -> Result<Vec<u32>> {
    let world = device.ranks();
    world.agree(device.failure().map_or(Ok(()), Err))?;
    let mut tally = [numbers.len() as u64, numbers.iter().map(|&number| number as u64).sum()];
    world.sum(&mut tally);
    if tally != [count as u64, (1..=count as u64).sum()] {
        return Err(Error::run(
            "a parcel has been lost or doubled; this is a fault in Isobar, not in the config",
        ));
    }
    Ok(numbers.iter().map(|&number| number as u32 - 1).collect())
}
