//! Reads a checkpoint through the root, once it is known to fit this run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::format::{FINGERPRINT, fingerprint};
use super::locate;
use super::settings::{RestartFile, Start};
use crate::error::{Error, Result};
use crate::netcdf::{File, Variable};
use crate::storage::run::{SETTINGS_ATTRIBUTE, horizontal_names};
use crate::storage::{Columns, Run, columns};

/// How far positions and level coefficients may differ by rounding.
const TOLERANCE: f64 = 1e-12;

/// A checkpoint that is whole, and of this run's mesh, levels and tracers.
pub struct Checkpoint {
    /// On the root alone.
    file: Option<File>,
    contents: Contents,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    path: PathBuf,
    step: u64,
    settings: String,
    /// The level count of each node field.
    fields: BTreeMap<String, usize>,
    scalars: BTreeMap<String, Vec<f64>>,
}

impl Checkpoint {
    /// The checkpoint that the run starts from, or `None` for a new run. Changes nothing on disk.
    pub fn open(run: &Run) -> Result<Option<Self>> {
        Self::open_for(run, Columns::OfMesh)
    }

    /// The path and step of the checkpoint that [`open`](Self::open) would give to a run on these columns.
    pub fn preview(run: &Run, columns: Columns) -> Result<Option<(PathBuf, u64)>> {
        Ok(Self::open_for(run, columns)?.map(|Self { contents, .. }| (contents.path, contents.step)))
    }

    /// Whether the run is to start from the latest checkpoint, and there is none yet. Collective.
    pub fn is_awaited(run: &Run) -> Result<bool> {
        let (Start::Continue(which @ RestartFile::Latest) | Start::Branch(which @ RestartFile::Latest)) =
            &run.restart.start
        else {
            return Ok(false);
        };
        run.world.on_root(|| Ok(locate::find(run, which).is_err()))
    }

    fn open_for(run: &Run, columns: Columns) -> Result<Option<Self>> {
        let world = run.world;
        let (Start::Continue(which) | Start::Branch(which)) = &run.restart.start else {
            return Ok(None);
        };
        let is_built = columns == Columns::OfMesh;
        let fingerprint = is_built.then(|| fingerprint(run.mesh, world));
        let file = world.kept_on_root(|| locate::find(run, which))?;
        let contents = world.on_root(|| {
            let file = file.as_ref().expect("the root has it");
            check_mesh(run, file, columns.count(run), fingerprint.as_deref())?;
            check_levels_and_tracers(run, file)?;
            list_contents(file)
        })?;
        let checkpoint = Self { file, contents };
        let positions = horizontal_names(run.is_planar())
            .map(|name| columns::Surface::new(&Variable::new(name, &[]), 1.0));
        if is_built
            && let Some(column) =
                columns::misplaced_column(run, checkpoint.file.as_ref(), &positions, TOLERANCE)?
        {
            return Err(checkpoint.error(format!("it is from another mesh: column {column} lies elsewhere")));
        }
        if matches!(run.restart.start, Start::Continue(_)) {
            let file = checkpoint.file.as_ref();
            world.on_root(|| check_continuation(run, file.expect("the root has it"), checkpoint.step()))?;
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

    /// The level count of a node field, if the checkpoint has that field.
    pub fn levels_of(&self, name: &str) -> Option<usize> {
        self.contents.fields.get(name).copied()
    }

    /// Fills `values`, laid out `[level][node]`, at every local node.
    pub fn read(&self, run: &Run, name: &str, values: &mut [f64]) -> Result<()> {
        let levels = self.levels_of(name).ok_or_else(|| self.error(format!("it has no field `{name}`")))?;
        let fits = values.len() == levels * run.mesh.nodes.len();
        let misfit = || self.error(format!("`{name}` has {levels} levels, which this run does not expect"));
        run.world.agree(fits.then_some(()).ok_or_else(misfit))?;
        columns::scatter(run.mesh, run.world, self.file.as_ref(), name, levels, values)
    }

    fn error(&self, cause: String) -> Error {
        Error::in_file(self.path(), cause)
    }
}

fn check_mesh(run: &Run, file: &File, ncol: usize, fingerprint: Option<&str>) -> Result<()> {
    let stored = file.dimension("ncol").unwrap_or(0);
    let cause = if stored != ncol {
        format!("it has {stored} columns, and this run has {ncol}")
    } else if file.variable(horizontal_names(run.is_planar())[0]).is_none() {
        "one is a plane and the other a sphere".to_owned()
    } else if fingerprint.is_some() && file.attributes.text(FINGERPRINT) != fingerprint {
        "its elements join other columns".to_owned()
    } else {
        return Ok(());
    };
    Err(file.error(format!("it is from another mesh: {cause}")))
}

fn check_levels_and_tracers(run: &Run, file: &File) -> Result<()> {
    let table = run.levels;
    let (stored, nlev) = (file.dimension("lev").unwrap_or(0), table.count());
    if stored != nlev {
        return Err(file.error(format!("it has {stored} levels, and this run has {nlev}")));
    }
    for (name, own) in [("hyai", &table.a_interface), ("hybi", &table.b_interface)] {
        let stored = file.read_all(file.require(name)?)?;
        // The last interface is the surface, whatever a table that came close to it said.
        if let Some((stored, own)) = stored.iter().zip(&own[..nlev]).find(|&(a, b)| (a - b).abs() > TOLERANCE)
        {
            return Err(
                file.error(format!("it has other levels: `{name}` is {stored} where this run has {own}"))
            );
        }
    }
    let (stored, qsize) = (file.attributes.number("qsize").unwrap_or(0.0), run.tracers);
    if stored != qsize as f64 {
        return Err(file.error(format!("it has {stored} tracers, and this run has qsize = {qsize}")));
    }
    Ok(())
}

fn check_continuation(run: &Run, file: &File, step: u64) -> Result<()> {
    let clock = run.clock;
    let stored = file.attributes.number("tstep").unwrap_or(f64::NAN);
    let cause = if stored != clock.tstep {
        format!("it was written with tstep = {stored}, and this run has {}", clock.tstep)
    } else if !step.is_multiple_of(clock.steps_per_cycle()) {
        format!("its step, {step}, lies inside one of this run's cycles of {}", clock.steps_per_cycle())
    } else if step > clock.total_steps {
        format!(
            "it is at step {step}, past this run's end at {} (nmax and ndays count from the very start)",
            clock.total_steps
        )
    } else {
        if file.attributes.text(SETTINGS_ATTRIBUTE) != Some(run.recorded) {
            log::warn!(
                "{} was written with other settings; the run goes on with its own",
                file.path().display()
            );
        }
        return Ok(());
    };
    Err(file.error(format!("{cause}; runtype = 2 starts a new count from its state")))
}

fn list_contents(file: &File) -> Result<Contents> {
    let step = locate::step_of(file)?;
    let (mut fields, mut scalars) = (BTreeMap::new(), BTreeMap::new());
    for variable in &file.variables {
        let name = variable.name.clone();
        match &variable.dimensions[..] {
            [columns] if columns.name == "ncol" => drop(fields.insert(name, 1)),
            [levels, columns] if columns.name == "ncol" => drop(fields.insert(name, levels.length)),
            [_] => drop(scalars.insert(name, file.read_all(variable)?)),
            _ => {}
        }
    }
    let settings = file.attributes.text(SETTINGS_ATTRIBUTE).unwrap_or_default().to_owned();
    Ok(Contents { path: file.path().to_owned(), step, settings, fields, scalars })
}
