//! The files that give a case its ground and its air.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::case::Case;
use crate::config::key::{Key, keys};
use crate::config::{Complaint, Reader};

keys! {
    Analysis, Result;

    /// A native-grid file that gives `held_suarez0` or `custom` its surface geopotential. A list, as in HOMME,
    /// but a second name is refused.
    infilenames [List(30)]: Text, "", "";
}

keys! {
    Isobar, Files;

    /// The [ground](own-data.md#the-ground), as height or geopotential, on a latitude-longitude grid or the native one.
    topography_file: Text, "", "";
    /// Its variable on a latitude-longitude grid, if that cannot be told.
    topography_variable: Text, "", "";
    /// The [starting state](own-data.md#the-air): a reanalysis, a model's output or an Isobar file. Its variables may lie in several files.
    initial_file [List(16)]: Text, "", "";
    /// Which record of those, from 0. A negative one counts from the end.
    initial_record: ANY_INTEGER, "0", "";
    /// Names their variables where that cannot be told, as in `'T=temp', 'u=zonal'`.
    initial_variables [List(8)]: Text, "", "";
}

keys! {
    Isobar, Result;

    /// The radius over which latitude-longitude ground is smoothed; 0 is none.
    topography_smoothing: Between(0.0, 20.0), "4", "column spacings";
}

/// What `initial_variables` can name, by the names of history variables.
const NAMEABLE: [&str; 8] = ["T", "u", "v", "Q", "ps", "geos", "geo", "PSL"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Topography {
    pub path: PathBuf,
    /// `None` if the file must be on the native grid.
    pub gridded: Option<GriddedGround>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GriddedGround {
    pub variable: Option<String>,
    /// A radius, in column spacings.
    pub smoothing: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InitialFiles {
    pub paths: Vec<PathBuf>,
    pub record: i64,
    /// Pairs of a history variable's name and the file's.
    pub names: Vec<(String, String)>,
}

pub(super) fn read_topography(reader: &mut Reader, case: &Case) -> Option<Topography> {
    let (native, any) = (reader.texts(Key::infilenames), reader.text(Key::topography_file));
    let key = if any.is_some() { Key::topography_file } else { Key::infilenames };
    let file = any.as_ref().or(native.first())?;
    if !case.takes_topography {
        let message =
            format!("{} has a surface of its own, and cannot take one from {}", case.name, key.name);
        let help = format!("remove it, or try {}", Case::names(|case| case.takes_topography).join(" or "));
        reader.refuse(key, Complaint::new(message, help));
        return None;
    }
    if any.is_some() && !native.is_empty() {
        reader.refuse(key, "topography_file and infilenames both name the ground; remove one");
    } else if let Some(second) = native.get(1) {
        reader.refuse_item(key, second, "infilenames takes one file, the topography");
    }
    let gridded = any.is_some().then(|| GriddedGround {
        variable: reader.text(Key::topography_variable),
        smoothing: reader.get(Key::topography_smoothing),
    });
    Some(Topography { path: reader.input_file(key, file)?, gridded })
}

pub(super) fn read_initial_files(reader: &mut Reader) -> Option<InitialFiles> {
    let files = reader.texts(Key::initial_file);
    if files.is_empty() {
        return None;
    }
    let paths = files.iter().filter_map(|file| reader.input_file(Key::initial_file, file)).collect();
    let mut names = Vec::new();
    for item in reader.texts(Key::initial_variables) {
        let pair = item.split_once('=').and_then(|(ours, theirs)| {
            let ours = NAMEABLE.into_iter().find(|known| known.eq_ignore_ascii_case(ours.trim()))?;
            Some((ours.to_owned(), theirs.trim().to_owned()))
        });
        if pair.is_none() {
            let help = format!("write 'T=NAME', with one of {} on the left", NAMEABLE.join(", "));
            let complaint = Complaint::new("initial_variables holds pairs of names", help);
            reader.refuse_item(Key::initial_variables, &item, complaint);
        }
        names.extend(pair);
    }
    Some(InitialFiles { paths, record: reader.get(Key::initial_record), names })
}
