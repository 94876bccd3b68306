//! From a name to its key.

use super::inert;
use super::key::{Group, Key};
use super::report::{Complaint, closest, excerpt};

pub enum Known {
    Key(&'static Key),
    /// A key of HOMME's that never has an effect here.
    Inert(Group),
}

/// Looks a name up, in any letter case.
pub fn find(name: &str) -> Option<Known> {
    let key = Key::all().find(|key| key.name.eq_ignore_ascii_case(name));
    key.map(Known::Key).or_else(|| inert::group_of(&name.to_ascii_lowercase()).map(Known::Inert))
}

/// The complaint about a name that is no key, with the key that it most likely stands for.
pub fn unknown(name: &str) -> Complaint {
    let near = closest(name, Key::all().map(|key| key.name).chain(inert::names()));
    let help = near.map_or("docs/keys.md lists the keys".into(), |key| format!("did you mean `{key}`?"));
    Complaint::new(format!("unknown key `{}`", excerpt(name)), help)
}
