//! Takes a snapshot of the state, and has the root write it while the model goes on.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::file::CheckpointFile;
use super::format::{FINGERPRINT, State, fingerprint};
use super::replaced::Replaced;
use crate::backend::Device;
use crate::error::{Error, Result};
use crate::fields::{self, Quantity};
use crate::netcdf::{Dimension, Header, Variable};
use crate::storage::columns::{OwnedNodes, Slab};
use crate::storage::conveyor::{Capacity, Conveyor, Parts, Shipment, Values};
use crate::storage::run::{EPOCH, horizontal_names, horizontal_variables, step_variable};
use crate::storage::{Run, disk};

/// Without a snapshot, one field is written while the next is copied.
const BUFFERS_WITHOUT_SNAPSHOT: usize = 2;
/// The slabs from several ranks that the root may hold.
pub const GATHERED_SLABS: usize = 8;

/// The root's.
struct Files {
    open: Option<CheckpointFile>,
    replaced: Replaced,
    saved: Sender<PathBuf>,
    /// Room to put the ranks' parts together.
    scratch: Vec<f64>,
}

impl Files {
    fn file(&mut self) -> &mut CheckpointFile {
        self.open.as_mut().expect("a checkpoint has begun")
    }
}

/// Files that must be on the disk before a checkpoint is, so that it never outlives what came before it.
pub struct Earlier {
    pub paths: Vec<PathBuf>,
    /// Each hears once its writer has reached the checkpoint's step.
    pub reports: Vec<Receiver<()>>,
}

pub struct Checkpoints {
    conveyor: Conveyor<Files>,
    pub has_snapshot: bool,
    saved: Receiver<PathBuf>,
    fingerprint: String,
    owned: Rc<OwnedNodes>,
}

impl Checkpoints {
    /// `snapshot` is the most fields of a checkpoint, if there is memory for all; none has more than `levels`. Collective.
    pub fn new(
        run: &Run,
        device: &Device,
        replaced: Replaced,
        snapshot: Option<usize>,
        levels: usize,
    ) -> Self {
        let (sender, saved) = channel();
        let files =
            run.world.is_root().then(|| Files { open: None, replaced, saved: sender, scratch: Vec::new() });
        let (buffers, values_per_buffer) =
            (snapshot.unwrap_or(BUFFERS_WITHOUT_SNAPSHOT), levels * run.mesh.nodes.len());
        let mut conveyor = Conveyor::new(
            files,
            Capacity { buffers, values_per_buffer, gathered: GATHERED_SLABS },
            run.world,
        );
        conveyor.reserve(device, snapshot.unwrap_or(0));
        let (fingerprint, owned) = (fingerprint(run.mesh, run.world), Rc::new(OwnedNodes::of(run.mesh)));
        Self { conveyor, has_snapshot: snapshot.is_some(), saved, fingerprint, owned }
    }

    /// Launches the copies of the state. Without a snapshot it waits for most of the writing, so the step must be
    /// trusted. A file at `path` is set aside if `keeps_old`. Collective.
    pub fn take(
        &mut self,
        run: &Run,
        device: &mut Device,
        state: &State,
        (path, keeps_old): (&Path, bool),
        earlier: Earlier,
    ) -> Result<()> {
        let (small, large) = (small_variables(run, state), node_variables(run, state));
        let mut header = Header { attributes: run.global_attributes("model state"), ..Header::default() };
        header.attributes.add(FINGERPRINT, self.fingerprint.as_str());
        small
            .iter()
            .map(|(variable, _)| variable)
            .chain(&large)
            .for_each(|variable| header.add(variable.clone()));
        let (step, destination) = (state.step, path.to_owned());
        self.conveyor.load_task(step, move |files| {
            if keeps_old {
                files.replaced.set_aside(&destination)?;
            }
            CheckpointFile::create(&destination, &header, &small).map(|file| files.open = Some(file))
        });

        let (geometry, fields) = large.split_at(large.len() - state.fields.len());
        for (index, variable) in geometry.iter().enumerate() {
            let values = run.mesh.nodes.iter().map(|node| {
                run.coordinates_of(node).get(index).copied().unwrap_or_else(|| run.area_of(node))
            });
            self.conveyor.load(step, Values::Ready(values.collect()), self.shipments(variable));
        }
        for (variable, saved) in fields.iter().zip(&state.fields) {
            let mut download = self.conveyor.await_buffer(device)?;
            device.run_all(&saved.launches);
            device.append_to(
                &mut download,
                saved.field,
                run.mesh.nodes.len(),
                saved.axis.as_ref().map_or(1, |axis| axis.length),
            );
            self.conveyor.load(step, Values::Arriving(download), self.shipments(variable));
        }

        let path = path.to_owned();
        self.conveyor.load_task(step, move |files| {
            let lost = |_| {
                Error::run(format!("{} is not written, since the records before it are not", path.display()))
            };
            earlier.reports.iter().try_for_each(|report| report.recv().map_err(lost))?;
            // A stream that has ended may have been moved away.
            earlier.paths.iter().try_for_each(|path| disk::sync_if_present(path))?;
            files.open.take().expect("a checkpoint has begun").publish()?;
            let _ = files.saved.send(path);
            Ok(())
        });
        Ok(())
    }

    /// A variable's slabs, and then its checksum.
    fn shipments(&self, variable: &Variable) -> Vec<Shipment<Files>> {
        let of_slab = |slab: Slab| {
            let (name, picked, owned) = (variable.name.clone(), slab.clone(), self.owned.clone());
            let columns = variable.dimensions.last().map_or(0, |axis| axis.length);
            let task = move |files: &mut Files, parts: Parts| {
                let values = match parts {
                    Parts::Whole(values) => slab.within(values, columns),
                    Parts::OfRanks(parts) => slab.assemble(&parts, &mut files.scratch),
                };
                files.open.as_mut().expect("a checkpoint has begun").write(&name, &slab, values)
            };
            Shipment { pick: Box::new(move |values| owned.pick(&picked, values)), task: Box::new(task) }
        };
        let name = variable.name.clone();
        let seal = Shipment::without_values(move |files: &mut Files| files.file().seal(&name));
        Slab::all(variable).map(of_slab).chain([seal]).collect()
    }

    /// Lets all up to this step reach its file, and moves on what needs no waiting. Collective.
    pub fn advance(&mut self, device: &mut Device, sound: u64) -> Result<()> {
        self.conveyor.trust(sound);
        self.conveyor.advance(device)
    }

    /// Waits until the trusted checkpoints are on the disk. Collective.
    pub fn flush(&mut self, device: &mut Device) -> Result<()> {
        self.conveyor.drain(device)
    }

    /// Deletes the checkpoints that this run has set aside, unless one of its own fails first.
    pub fn discard_replaced(&mut self, step: u64) {
        self.conveyor.load_task(step, |files| files.replaced.discard());
    }

    /// On the root, the next checkpoint that has reached the disk.
    pub fn newly_saved(&self) -> Option<PathBuf> {
        self.saved.try_recv().ok()
    }

    pub fn failure(&self) -> Option<Error> {
        self.conveyor.failure()
    }
}

/// The variables that every rank knows whole.
fn small_variables(run: &Run, state: &State) -> Vec<(Variable, Vec<f64>)> {
    let time = Variable::new("time", &[]).described("time", &format!("seconds since {EPOCH}"));
    let mut variables = vec![
        (step_variable(&[]), vec![state.step as f64]),
        (time, vec![state.step as f64 * run.clock.tstep]),
    ];
    variables.extend(run.level_variables(false));
    for (name, values) in state.scalars.iter().filter(|(_, values)| !values.is_empty()) {
        let axis = Dimension::fixed(&format!("{name}_index"), values.len());
        variables.push((Variable::new(name, &[&axis]), values.clone()));
    }
    variables
}

/// The two coordinates and the area of each node, and then the state's fields.
fn node_variables(run: &Run, state: &State) -> Vec<Variable> {
    let planar = run.is_planar();
    let ncol = Dimension::fixed("ncol", run.mesh.global_nodes as usize);
    let on_columns = |field: &Quantity, vertical: Option<&Dimension>| {
        let axes: Vec<&Dimension> = vertical.into_iter().chain([&ncol]).collect();
        field.along(&axes).with("coordinates", horizontal_names(planar).join(" "))
    };
    let [east, north] = horizontal_variables(planar, [&ncol, &ncol]);
    let area = on_columns(&fields::Variable::Area.quantity(planar), None);
    let fields = state.fields.iter().map(|saved| on_columns(&saved.quantity, saved.axis.as_ref()));
    [east, north, area].into_iter().chain(fields).collect()
}
