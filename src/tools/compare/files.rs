//! Compares two files, or the files of two folders, field by field and a block at a time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::field::{self, FieldComparison};
use super::meaning;
use super::verdict::Verdict;
use crate::config::closest;
use crate::error::{Error, Result};
use crate::netcdf::{File, Kind};
use crate::storage::{SERIES_NAME, SETTINGS_ATTRIBUTE, check_version, describes_cells};

/// The version of the JSON report.
const REPORT_VERSION: u32 = 1;
/// In a folder, the files with these endings are compared.
const ENDINGS: [&str; 2] = ["h5", "nc"];

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A field passes if its largest difference is at most this fraction of its largest magnitude.
    /// `None` asks for the same bits.
    pub rtol: Option<f64>,
    /// The fields to compare; all if empty.
    pub fields: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    format_version: u32,
    pub verdict: Verdict,
    pub(super) rtol: Option<f64>,
    /// What fails the comparison apart from the files' contents.
    pub problems: Vec<String>,
    pub files: Vec<FileComparison>,
}

#[derive(Debug, Serialize)]
pub struct FileComparison {
    pub(super) a: String,
    pub(super) b: String,
    pub verdict: Verdict,
    /// What does not count towards the verdict.
    pub(super) notes: Vec<String>,
    pub fields: Vec<FieldComparison>,
    /// Whether the files have a time axis with nothing along it, so that only coordinates were seen.
    #[serde(skip)]
    without_records: bool,
    /// Of the fields in either file, compared or not.
    #[serde(skip)]
    names: Vec<String>,
}

pub fn compare(a: &Path, b: &Path, options: &Options) -> Result<Comparison> {
    let (pairs, mut problems) = pair_up(a, b)?;
    let files: Vec<_> = pairs.iter().map(|[a, b]| compare_files(a, b, options)).collect::<Result<_>>()?;
    let fields = || files.iter().flat_map(|file| &file.fields);
    for name in options.fields.iter().filter(|&name| !fields().any(|field| field.name == *name)) {
        let known = files.iter().flat_map(|file| &file.names).map(String::as_str);
        let hint = closest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        problems.push(format!("no file has a field `{name}`{hint}"));
    }
    let has_values = |file: &FileComparison| file.fields.iter().any(|field| field.compared > 0);
    if !files.iter().any(|file| has_values(file) && !file.without_records) {
        problems.push("nothing was compared".into());
    }
    let worst = files.iter().map(|file| file.verdict).max().filter(|_| problems.is_empty());
    let verdict = worst.unwrap_or(Verdict::Different);
    Ok(Comparison { format_version: REPORT_VERSION, verdict, rtol: options.rtol, problems, files })
}

/// The pairs of files to compare, and a complaint for each file that has no partner.
fn pair_up(a: &Path, b: &Path) -> Result<(Vec<[PathBuf; 2]>, Vec<String>)> {
    let is_folder = |path: &Path| path.metadata().map(|found| found.is_dir()).map_err(unreadable(path));
    match (is_folder(a)?, is_folder(b)?) {
        (false, false) => Ok((vec![[a.to_owned(), b.to_owned()]], Vec::new())),
        (true, true) => {
            let (in_a, in_b) = (data_files(a)?, data_files(b)?);
            let lone = |name: &PathBuf| {
                let lacking = if in_a.contains(name) { b } else { a };
                format!("{} is missing from {}", name.display(), lacking.display())
            };
            let pairs = in_a.intersection(&in_b).map(|name| [a.join(name), b.join(name)]).collect();
            Ok((pairs, in_a.symmetric_difference(&in_b).map(lone).collect()))
        }
        _ => Err(Error::input(format!(
            "{} and {} must both be files or both be folders",
            a.display(),
            b.display()
        ))),
    }
}

fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::in_file(path, error)
}

fn data_files(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut names = BTreeSet::new();
    for entry in std::fs::read_dir(folder).map_err(unreadable(folder))? {
        let name = PathBuf::from(entry.map_err(unreadable(folder))?.file_name());
        // It follows `statefreq`, which is no part of a result.
        let is_series = name.as_os_str() == SERIES_NAME;
        if !is_series && name.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending == *known)) {
            names.insert(name);
        }
    }
    Ok(names)
}

fn compare_files(a: &Path, b: &Path, options: &Options) -> Result<FileComparison> {
    let files = [File::open(a)?, File::open(b)?];
    files.iter().try_for_each(check_version)?;
    let only_in_b = files[1].variables.iter().filter(|variable| files[0].variable(&variable.name).is_none());
    let names =
        Vec::from_iter(files[0].variables.iter().chain(only_in_b).map(|variable| variable.name.clone()));
    let mut notes = Vec::from_iter(settings_note(&files));
    let mut fields = Vec::new();
    for name in names.iter().filter(|name| options.fields.is_empty() || options.fields.contains(name)) {
        if files.iter().all(|file| file.variable(name).is_some_and(|variable| variable.kind == Kind::Other)) {
            notes.push(format!("`{name}` does not hold numbers, and was not compared"));
        } else if describes_cells(name)
            && files.iter().any(|file| file.variable(name).is_none())
            && options.fields.is_empty()
        {
            notes.push(format!("`{name}` describes the cells in one file only, and was not compared"));
        } else {
            let mut problems = Vec::from_iter(meaning::other_units(&files, name));
            // Without a list of fields, the coordinates are among the fields compared.
            if !options.fields.is_empty() {
                problems.extend(meaning::other_places(&files, name, &mut notes)?);
            }
            fields.push(field::compare(&files, name, options.rtol, problems)?);
        }
    }
    let recorded = || files[0].variables.iter().filter(|variable| variable.has_records());
    Ok(FileComparison {
        a: a.display().to_string(),
        b: b.display().to_string(),
        verdict: fields.iter().map(|field| field.verdict).max().unwrap_or(Verdict::Identical),
        notes,
        fields,
        without_records: recorded().map(|variable| variable.size()).max() == Some(0),
        names,
    })
}

/// The lines in which two runs' recorded settings differ, which often explain the rest.
fn settings_note([a, b]: &[File; 2]) -> Option<String> {
    let (a, b) = a.attributes.text(SETTINGS_ATTRIBUTE).zip(b.attributes.text(SETTINGS_ATTRIBUTE))?;
    let only = |own: &str, other: &str| {
        let other: BTreeSet<&str> = other.lines().collect();
        own.lines().filter(|line| !other.contains(line)).map(str::trim).collect::<Vec<_>>().join(", ")
    };
    (a != b).then(|| format!("the settings differ: A has [{}], B has [{}]", only(a, b), only(b, a)))
}
