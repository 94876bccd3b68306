//! The profiles that the remap works in.

use crate::kernel::Profile;

/// Interface k is the one above layer k.
#[derive(Clone, Copy)]
pub struct Profiles {
    /// The source layers' thickness, and its reciprocal.
    pub thickness: Profile,
    pub per_thickness: Profile,
    /// The source layer in which each target interface lies, and its *anchor*: the nearer end of that layer.
    pub source: Profile,
    pub anchor: Profile,
    /// What gives the mass from the anchor down to the interface: the weights of the layer's mean, and of its two end values less that.
    pub sliver: [Profile; 3],
    /// Above 0 unless a target layer's anchors are the ends of the source layer with its number.
    pub shift: Profile,
    /// The field being remapped: its mass and its mean in each source layer, and its value at each interface.
    pub mass: Profile,
    pub mean: Profile,
    pub edge: Profile,
    pub spare: Profile,
    /// What the reconstructions derive from the thickness alone, and the spline filter's scratch.
    pub ppm: [Profile; 5],
    pub spline: [Profile; 2],
    /// At the two end layers: the distance to a ghost's centre, over that to the inner neighbour's.
    pub ghost_reach: Profile,
}

impl Profiles {
    #[inline(always)]
    pub fn list() -> Self {
        let [thickness, anchor, mass, mean, edge, spare, ghost_reach, rest @ ..] = Profile::list::<20>();
        let [source, x, y, z, a, b, c, d, e, per_thickness, shift, f, g] = rest;
        Self {
            thickness,
            per_thickness,
            source,
            anchor,
            sliver: [x, y, z],
            shift,
            mass,
            mean,
            edge,
            spare,
            ppm: [a, b, c, d, e],
            spline: [f, g],
            ghost_reach,
        }
    }
}
