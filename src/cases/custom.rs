//! The start of a user's own experiment: air at rest on any mesh, with numerics that are stable as they stand.

use super::case::{Case, RunsOn};
use super::resting::Resting;
use crate::config::Reader;
use crate::config::key::Key;
use crate::physics::assume_water;

pub const NAME: &str = "custom";

inventory::submit!(Case {
    runs_on: RunsOn::Both,
    takes_topography: true,
    ..Case::new(NAME, |given| Box::new(Resting { levels: given.hybrid(), passive_tracers: 0.0 }))
});

/// Those of the example `held-suarez`.
const NUMERICS: [(&Key, &str); 9] = [
    (Key::theta_hydrostatic_mode, ".true."),
    (Key::rsplit, "2"),
    (Key::vert_remap_q_alg, "10"),
    (Key::theta_advect_form, "1"),
    (Key::hypervis_order, "2"),
    (Key::hypervis_scaling, "3"),
    (Key::nu, "3.4e-8"),
    (Key::nu_top, "2.5e5"),
    (Key::hypervis_subcycle_tom, "1"),
];

/// Makes this the case of a config that starts from data and names none, and gives it its own defaults.
/// No other key may have been read yet.
pub fn assume_custom_defaults(reader: &mut Reader) {
    if !reader.texts(Key::initial_file).is_empty() {
        reader.assume(Key::test_case, NAME);
    }
    if reader.text(Key::test_case).as_deref() == Some(NAME) {
        NUMERICS.into_iter().for_each(|(key, value)| reader.assume(key, value));
        assume_water(reader);
    }
}
