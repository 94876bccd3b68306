//! Where the levels come from.

use serde::{Deserialize, Serialize};

use super::level_files;
use crate::config::key::{Key, keys};
use crate::config::{Complaint, Reader};
use crate::dynamics::hybrid::Hybrid;

keys! {
    Vertical, Result;

    /// The table of A and B at interfaces. With no tables, there are `nlev` built-in levels.
    vfile_int: Text, "", "";
    /// The table of A and B at midpoints.
    vfile_mid: Text, "", "";
    /// 1 reads no tables: the test case makes `nlev` levels, or takes the built-in ones.
    vanalytic: SWITCH, "0", "";
}

keys! {
    Isobar, Result;

    /// The number of levels, when no table gives it.
    nlev: Integer(1, LEVELS), "30", "";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Levels {
    Table(Hybrid),
    /// The test case makes this many levels of its own.
    FromCase {
        count: usize,
    },
}

impl Levels {
    pub fn count(&self) -> usize {
        match self {
            Self::Table(table) => table.count(),
            Self::FromCase { count } => *count,
        }
    }
}

/// The levels of the test case of this name, which may be one that makes its own.
pub fn read_levels(reader: &mut Reader, case: &str, makes_its_levels: bool) -> Levels {
    let analytic = reader.switch(Key::vanalytic);
    let table = if analytic { None } else { table(reader) };
    let nlev = reader.get(Key::nlev);
    let count = table.as_ref().map_or(nlev, Hybrid::count);
    if reader.is_given(Key::nlev) && nlev != count {
        reader.notice(format!("nlev = {nlev} has no effect, since the level tables have {count} levels"));
    }
    if makes_its_levels {
        if table.is_some() {
            reader.notice(format!("{case} makes its own levels: the tables give only their number"));
        }
        return Levels::FromCase { count };
    }
    if analytic {
        reader.notice(format!("{case} makes no levels for vanalytic = 1, and takes the built-in ones"));
    }
    Levels::Table(table.unwrap_or_else(|| Hybrid::built_in(count)))
}

/// The table of the config's files, if it names sound ones.
fn table(reader: &mut Reader) -> Option<Hybrid> {
    let files = [Key::vfile_int, Key::vfile_mid].map(|key| (key, reader.text(key)));
    if files.iter().all(|(_, name)| name.is_none()) {
        return None;
    }
    let [interfaces, midpoints] = files.map(|(key, name)| {
        let Some(name) = name else {
            let help = "name both vfile_int and vfile_mid, or neither for the built-in levels";
            reader.refuse(key, Complaint::new(format!("{} is not set", key.name), help));
            return None;
        };
        let path = reader.input_file(key, &name)?;
        level_files::read(&path).map_err(|fault| reader.refuse(key, fault)).ok()
    });
    let mut table = level_files::table(interfaces?, midpoints?)
        .map_err(|fault| reader.refuse(Key::vfile_int, fault))
        .ok()?;
    if let Some(level) = level_files::first_off_centre(&table) {
        reader.notice(format!(
            "vfile_mid is used as read, though level {level} is not the mean of its interfaces"
        ));
    }
    // Any other surface would gain or lose mass at every remap.
    let surface = table.count();
    let (a, b) = (table.a_interface[surface], table.b_interface[surface]);
    if (a, b) != (0.0, 1.0) {
        reader
            .notice(format!("vfile_int ends at A = {a} and B = {b}, which is taken as the surface: 0 and 1"));
        (table.a_interface[surface], table.b_interface[surface]) = (0.0, 1.0);
    }
    Some(table)
}
