//! Where parcels come from, and the rings that they move in.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::list::List;
use crate::config::key::{Key, keys};
use crate::config::{Complaint, Reader};
use crate::error::Result;
use crate::halo::{PatchRules, Seeker};

keys! {
    Isobar, Files;

    /// A CSV file of the places where [parcels](parcels.md) start.
    parcel_file: Text, "", "";
    /// Or so many parcels, spread evenly by mass.
    parcel_count: Integer(0, PARCELS), "0", "";
    /// The rings of elements that a parcel may cross in one step. Unset is one for every ten `leapfrog_substeps`, and at least 1.
    parcel_halo: Integer(1, HALO), "", "";
}

keys! {
    Isobar, Execution;

    /// The rings round a rank's elements within which it keeps a parcel.
    parcel_safe_zone: Integer(0, HALO), "1", "";
    /// The rings whose wind a rank has. Unset is the safe zone and twice `parcel_halo`.
    parcel_buffer: Integer(1, 3 * HALO), "", "";
}

/// What tells one set of parcels from another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub count: usize,
    /// A hash of their list's numbers; 0 if they are spread evenly.
    pub digest: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParcelSettings {
    /// `None` spreads them evenly.
    pub file: Option<PathBuf>,
    pub batch: Batch,
    pub halo: usize,
    pub safe_zone: usize,
    pub buffer: usize,
}

impl ParcelSettings {
    /// So many steps take no parcel from the safe zone out of the buffer.
    pub fn steps_in_buffer(&self) -> usize {
        (self.buffer - self.safe_zone) / self.halo
    }

    pub fn patch_rules(&self) -> PatchRules {
        PatchRules { seeker: Seeker::Parcels, depth: self.halo, centres: self.buffer - self.halo }
    }
}

impl Batch {
    /// A mesh file's geometry is not known yet, so a list that would suit either is hashed both ways.
    fn listed_in(path: &Path, planar: Option<bool>) -> Result<Self> {
        let read = |planar| Self::of(&List::open(path, planar)?);
        if planar.is_some() {
            return read(planar);
        }
        match [Some(false), Some(true)].map(read) {
            [Ok(a), Ok(b)] => Ok(Self { digest: (a.digest.rotate_left(1) ^ b.digest).max(1), ..a }),
            [Ok(batch), _] | [_, Ok(batch)] => Ok(batch),
            _ => read(None),
        }
    }

    /// Reads the whole list.
    fn of(list: &List) -> Result<Self> {
        let (mut count, mut hasher) = (0, blake3::Hasher::new());
        for row in list.rows() {
            hasher.update(bytemuck::bytes_of(&row?.values));
            count += 1;
        }
        let digest = u32::from_le_bytes(hasher.finalize().as_bytes().as_chunks().0[0]).max(1);
        if count == 0 {
            Err(list.error("it has a header, but no parcel"))
        } else {
            Ok(Self { count, digest })
        }
    }
}

impl std::fmt::Display for Batch {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.digest {
            0 => write!(out, "{} spread evenly by mass", self.count),
            digest => write!(out, "{} from a list with hash {digest:08x}", self.count),
        }
    }
}

/// The parcels that take memory on one rank. Each has room for all, but on a CPU only the part in use costs any; that is
/// reckoned as twice an even share.
pub fn parcels_held(count: usize, ranks: usize, is_on_gpu: bool) -> usize {
    if is_on_gpu { count } else { count.min(2 * count.div_ceil(ranks)) }
}

/// `None` if the run has none. `planar` is unknown for a mesh file.
pub fn read_parcels(
    reader: &mut Reader,
    planar: Option<bool>,
    leapfrog_substeps: Option<usize>,
) -> Option<ParcelSettings> {
    let (name, count) = (reader.text(Key::parcel_file), reader.get(Key::parcel_count));
    if name.is_some() && count > 0 {
        let complaint = Complaint::new("parcel_file and parcel_count are both set", "leave one of them out");
        reader.refuse(Key::parcel_count, complaint);
    } else if name.is_none() && count == 0 {
        return None;
    }
    let file = name.and_then(|name| reader.input_file(Key::parcel_file, &name));
    let batch =
        file.as_deref().map(|path| Batch::listed_in(path, planar)).transpose().unwrap_or_else(|cause| {
            reader.refuse(Key::parcel_file, cause.to_string());
            None
        });

    let halo = reader.optional(Key::parcel_halo).unwrap_or(leapfrog_substeps.unwrap_or(1).div_ceil(10));
    let safe_zone: usize = reader.get(Key::parcel_safe_zone);
    let buffer = reader.optional(Key::parcel_buffer).unwrap_or(safe_zone + 2 * halo);
    if buffer < safe_zone + halo {
        let message =
            format!("parcel_buffer must hold the safe zone and one step, {} rings", safe_zone + halo);
        reader.refuse(Key::parcel_buffer, Complaint::new(message, "raise it, or leave it out"));
    }
    Some(ParcelSettings { file, batch: batch.unwrap_or(Batch { count, digest: 0 }), halo, safe_zone, buffer })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_mesh_file_the_digest_follows_both_kinds_of_place() {
        let digest = |row: &str| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, format!("lon,lat,x,y,p\n{row}\n")).unwrap();
            Batch::listed_in(file.path(), None).map(|batch| batch.digest).map_err(|error| error.to_string())
        };
        let both = digest("1,2,3,4,500").unwrap();
        for other in ["9,2,3,4,500", "1,2,9,4,500", ",,3,4,500", "1,2,,,500"] {
            assert_ne!(digest(other).unwrap(), both, "{other}");
        }
        assert!(digest("1,2,3,4,").unwrap_err().contains("line 2: `p` has no value"));
    }
}
