//! Reads a checkpoint that fits this run, and holds each variable against its checksum as it goes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::fit;
use super::format::{CHECKSUM, PARCEL_RELEASE, fingerprint};
use super::locate::{self, Search, is_on_columns, mismatch};
use super::settings::Start;
use crate::error::{Error, Result};
use crate::netcdf::File;
use crate::storage::parcel_places::PARCEL_AXIS;
use crate::storage::run::{SETTINGS_ATTRIBUTE, horizontal_names};
use crate::storage::transit::Input;
use crate::storage::{Columns, Run, columns};

/// A checkpoint of this run's mesh, levels and tracers. It is known to be whole after [`verify`](Self::verify).
pub struct Checkpoint {
    file: Input,
    contents: Contents,
    verified: RefCell<BTreeSet<String>>,
    search: Search,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    path: PathBuf,
    step: u64,
    settings: String,
    /// In the file's order.
    fields: Vec<StoredField>,
    scalars: BTreeMap<String, Vec<f64>>,
    parcels: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct StoredField {
    name: String,
    levels: usize,
    checksum: String,
}

impl Checkpoint {
    /// The checkpoint that a run on these columns starts from, or `None` for a new run. Changes nothing on disk.
    /// Collective.
    pub fn open(run: &Run, columns: Columns, search: &Search) -> Result<Option<Self>> {
        let world = run.world;
        let (Start::Continue(which) | Start::Branch(which)) = &run.restart.start else {
            return Ok(None);
        };
        let is_built = columns == Columns::OfMesh;
        let fingerprint = is_built.then(|| fingerprint(run.mesh, world));
        let file = search.find(run, which)?;
        let contents = world.on_root(|| {
            let file = file.as_ref().expect("the root has it");
            fit::check_mesh(run, file, columns.count(run), fingerprint.as_deref())?;
            fit::check_levels_and_tracers(run, file)?;
            let contents = list_contents(file)?;
            if run.continues() {
                fit::check_continuation(run, file, contents.step)?;
            }
            fit::notice_other_precision(run, file);
            Ok(contents)
        })?;
        let checkpoint = Self {
            file: run.input(file, columns),
            contents,
            verified: RefCell::default(),
            search: search.clone(),
        };
        if is_built {
            let mut stored = [0, 1].map(|_| vec![0.0; run.mesh.nodes.len()]);
            for (name, values) in horizontal_names(run.is_planar()).into_iter().zip(&mut stored) {
                checkpoint.read(run, name, values)?;
            }
            if let Some(column) = columns::misplaced_column(run, &stored, fit::TOLERANCE) {
                return Err(
                    checkpoint.error(format!("it is from another mesh: column {column} lies elsewhere"))
                );
            }
        }
        Ok(Some(checkpoint))
    }

    pub fn path(&self) -> &Path {
        &self.contents.path
    }

    pub fn step(&self) -> u64 {
        self.contents.step
    }

    /// The recorded settings of the run that wrote it.
    pub fn settings(&self) -> &str {
        &self.contents.settings
    }

    /// A list of numbers from [`State::scalars`](super::State::scalars); empty if there is none.
    pub fn scalars(&self, name: &str) -> &[f64] {
        self.contents.scalars.get(name).map_or(&[], Vec::as_slice)
    }

    /// How many it has, if any.
    pub fn parcels(&self) -> Option<usize> {
        self.contents.parcels
    }

    /// The step at which the parcels of a run that continues it have set out: its own, if it has none.
    pub fn release_step(&self) -> u64 {
        self.scalars(PARCEL_RELEASE).first().map_or(self.step(), |&step| step as u64)
    }

    /// Some values of one of their variables, which has been held against its checksum. Collective.
    pub fn read_parcels(&self, name: &str, entries: Range<usize>) -> Result<Vec<f64>> {
        self.file.broadcast(name, entries)
    }

    /// The level count of a node field, if the checkpoint has that field.
    pub fn levels_of(&self, name: &str) -> Option<usize> {
        self.contents.fields.iter().find(|field| field.name == name).map(|field| field.levels)
    }

    /// Fills `values`, laid out `[level][node]`, at every local node. Collective.
    pub fn read(&self, run: &Run, name: &str, values: &mut [f64]) -> Result<()> {
        let levels = self.levels_of(name).ok_or_else(|| self.error(format!("it has no field `{name}`")))?;
        let fits = values.len() == levels * run.mesh.nodes.len();
        let misfit = || self.error(format!("`{name}` has {levels} levels, which this run does not expect"));
        run.world.agree(fits.then_some(()).ok_or_else(misfit))?;
        self.read_and_compare(run, name, Some(values))
    }

    /// Reads all that has not been read, only to compare it. Collective.
    pub fn verify(&self, run: &Run) -> Result<()> {
        let mut unread = self.contents.fields.iter().filter(|field| self.is_unread(field));
        unread.try_for_each(|field| self.read_and_compare(run, &field.name, None))
    }

    fn is_unread(&self, field: &StoredField) -> bool {
        !self.verified.borrow().contains(&field.name)
    }

    fn read_and_compare(&self, run: &Run, name: &str, values: Option<&mut [f64]>) -> Result<()> {
        let fields = &self.contents.fields;
        let (before, rest) = fields.split_at(fields.iter().take_while(|field| field.name != name).count());
        let StoredField { levels, checksum: stored, .. } = &rest[0];
        // Fields are mostly read in the file's order.
        rest[1..]
            .iter()
            .chain(before)
            .find(|next| self.is_unread(next))
            .inspect(|next| self.file.announce(&next.name));
        let compared = self.file.read(name, *levels, values).and_then(|checksum| {
            run.world.on_root(|| {
                (checksum.text() == *stored).then_some(()).ok_or_else(|| mismatch(self.path(), name))
            })
        });
        self.verified.borrow_mut().insert(name.to_owned());
        compared.inspect_err(|damage| self.search.pass_over(self.path(), damage))
    }

    fn error(&self, cause: String) -> Error {
        Error::in_file(self.path(), cause)
    }
}

fn list_contents(file: &File) -> Result<Contents> {
    let step = locate::step_of(file)?;
    let (mut fields, mut scalars) = (Vec::new(), BTreeMap::new());
    for variable in &file.variables {
        let name = variable.name.clone();
        if is_on_columns(variable) {
            let levels = variable.shape().into_iter().rev().skip(1).product();
            let checksum = variable.attributes.text(CHECKSUM).unwrap_or_default().to_owned();
            fields.push(StoredField { name, levels, checksum });
        } else if matches!(&variable.dimensions[..], [axis] if axis.name != PARCEL_AXIS) {
            scalars.insert(name, file.read_all(variable)?);
        }
    }
    let settings = file.attributes.text(SETTINGS_ATTRIBUTE).unwrap_or_default().to_owned();
    Ok(Contents {
        path: file.path().to_owned(),
        step,
        settings,
        fields,
        scalars,
        parcels: file.dimension(PARCEL_AXIS),
    })
}
