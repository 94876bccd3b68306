//! What a checkpoint holds, what it is called, and how it is known to be whole.

use crate::backend::Launch;
use crate::fields::Quantity;
use crate::kernel::Field;
use crate::mesh::LocalMesh;
use crate::netcdf::Dimension;
use crate::parallel::Communicator;

pub const FINAL_NAME: &str = "state.h5";

/// The attribute of each variable that holds the BLAKE3 hash of its values, as little-endian doubles.
pub const CHECKSUM: &str = "checksum";

pub const FINGERPRINT: &str = "mesh_fingerprint";

/// That of the run, if it is given; else double. The file holds doubles in either case.
pub const PRECISION: &str = "precision";

/// The scalars of parcels: the step at which they set out, and the hash of their list.
pub const PARCEL_RELEASE: &str = "parcel_release";

/// A field of a checkpoint, and where the device has it.
pub struct SavedField {
    pub quantity: Quantity,
    /// `None` for a surface, which is the field's first level.
    pub axis: Option<Dimension>,
    /// What must run before the field is read.
    pub launches: Vec<Launch>,
    pub field: Field,
    /// Whether a restart reads it. A lean checkpoint has no other.
    pub is_read: bool,
}

/// This rank's parcels, of so many in all.
pub struct SavedParcels {
    pub count: usize,
    /// Rising, from 1.
    pub numbers: Vec<f64>,
    pub variables: Vec<(Quantity, Vec<f64>)>,
}

/// What a checkpoint keeps.
pub struct State {
    pub step: u64,
    pub fields: Vec<SavedField>,
    /// Named lists of numbers that are the same on every rank.
    pub scalars: Vec<(String, Vec<f64>)>,
    pub parcels: Option<SavedParcels>,
}

/// HOMME's name for the checkpoint of a step, with our suffix.
pub fn numbered_name(step: u64) -> String {
    format!("R{step:09}.h5")
}

/// A hash of which columns each element joins. It leaves out their positions, whose last bits may
/// change between releases; those are compared as numbers.
pub fn fingerprint(mesh: &LocalMesh, world: &Communicator) -> String {
    let mut sum = [0_u64];
    for element in &mesh.elements {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&element.id.to_le_bytes());
        for node in element.nodes {
            hasher.update(&mesh.nodes[node as usize].id.to_le_bytes());
        }
        sum[0] = sum[0].wrapping_add(u64::from_le_bytes(hasher.finalize().as_bytes().as_chunks().0[0]));
    }
    world.sum(&mut sum);
    format!("{:016x}", sum[0])
}
