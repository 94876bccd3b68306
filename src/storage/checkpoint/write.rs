//! Takes a snapshot of the state, and has it written while the model goes on.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::file::CheckpointFile;
use super::format::{FINAL_NAME, FINGERPRINT, PRECISION, SavedParcels, State, fingerprint, numbered_name};
use super::publication::Publication;
use crate::backend::Device;
use crate::error::{Error, Result};
use crate::fields::{self, Quantity};
use crate::netcdf::{Dimension, Header, Layout, Variable};
use crate::storage::Run;
use crate::storage::disk::Draft;
use crate::storage::keeping::Keeper;
use crate::storage::parcel_places::{PARCEL_AXIS, places_of};
use crate::storage::run::{EPOCH, horizontal_names, horizontal_variables, step_variable};
use crate::storage::transit::{
    Capacity, Cargo, Conveyor, Destination, Extent, Lot, Packed, Patch, SLAB_VALUES, Strips, Values, Writers,
    pieces_of,
};

/// Without a snapshot, one field is written while the next is copied.
const BUFFERS_WITHOUT_SNAPSHOT: usize = 2;
/// The slabs from several ranks that a writer may be packing, and as many that it may be writing.
pub const ROUTED_SLABS: usize = 4;

/// The strips of the nodes or of the parcels, and how many of those a level of this rank's buffer holds.
type Held = (Arc<Strips>, usize);

type Filled = (Variable, Vec<f64>);

/// The root's.
type Open = Option<CheckpointFile>;

fn begun(file: &mut Open) -> &mut CheckpointFile {
    file.as_mut().expect("a checkpoint has begun")
}

/// Its methods that take a device are collective.
pub struct Checkpoints {
    conveyor: Conveyor<Open>,
    pub has_snapshot: bool,
    saved: (Sender<PathBuf>, Receiver<PathBuf>),
    fingerprint: String,
    writers: Writers,
    strips: Arc<Strips>,
    keeper: Arc<Keeper>,
}

impl Checkpoints {
    /// `snapshot` is the most fields of a checkpoint, if there is memory for all; none has more than `levels`.
    pub fn new(
        run: &Run,
        device: &Device,
        (writers, keeper): (&Writers, &Arc<Keeper>),
        snapshot: Option<usize>,
        levels: usize,
    ) -> Result<Self> {
        let (mesh, buffers) = (run.mesh, snapshot.unwrap_or(BUFFERS_WITHOUT_SNAPSHOT));
        let capacity =
            Capacity { buffers, values_per_buffer: levels * mesh.nodes.len(), routed: ROUTED_SLABS };
        let mut conveyor = Conveyor::new(run.world.is_root().then_some(None), capacity, run.world)?;
        conveyor.reserve(device, snapshot.unwrap_or(0));
        let owned = (0..mesh.nodes.len())
            .filter(|&node| mesh.owns(node))
            .map(|node| (mesh.nodes[node].id as usize, node));
        Ok(Self {
            conveyor,
            has_snapshot: snapshot.is_some(),
            saved: channel(),
            fingerprint: fingerprint(mesh, run.world),
            strips: Arc::new(Strips::new(
                mesh.global_nodes as usize,
                SLAB_VALUES,
                owned,
                &writers.ranks,
                run.world,
            )),
            writers: writers.clone(),
            keeper: keeper.clone(),
        })
    }

    /// Launches the copies of the state, for a numbered checkpoint or else for `state.h5`. Without a snapshot it waits
    /// for most of the writing, so the step must be trusted.
    pub fn take(
        &mut self,
        run: &Run,
        device: &mut Device,
        mut state: State,
        is_numbered: bool,
        publication: Publication,
    ) -> Result<()> {
        let (step, is_lean) = (state.step, is_numbered && run.restart.is_lean);
        let path = if is_numbered {
            run.restart.dir.join(numbered_name(step))
        } else {
            run.output_dir.join(FINAL_NAME)
        };
        state.fields.retain(|saved| saved.is_read || !is_lean);
        let (small, geometry, fields) =
            (small_variables(run, &state), geometry(run), node_variables(run, &state));
        let geometry = &geometry[..if is_lean { 2 } else { 3 }];
        let (parcel_strips, of_parcels) =
            state.parcels.take().map(|parcels| self.arrange(parcels, run, device)).transpose()?.unzip();
        let of_parcels = of_parcels.unwrap_or_default();
        let mut header = Header { attributes: run.global_attributes("model state"), ..Header::default() };
        header.attributes.add(FINGERPRINT, self.fingerprint.as_str());
        header.attributes.add(PRECISION, run.precision.to_string());
        let variables = small.iter().map(|(variable, _)| variable).chain(geometry).chain(&fields);
        let variables = variables.chain(of_parcels.iter().map(|(variable, _)| variable));
        variables.for_each(|variable| header.add(variable.clone()));
        let layout = Layout::new(header, [].into());

        let draft = run.world.kept_on_root(|| {
            if is_numbered { self.keeper.draft_of_checkpoint(&path) } else { Draft::of(&path) }
        })?;
        let destination = self.writers.open(draft.as_ref().map(Draft::path), &path)?;
        let (own_layout, settings) = (layout.clone(), run.recorded.to_owned());
        self.conveyor.load_task(step, move |file| {
            let draft = draft.expect("the root has made it");
            CheckpointFile::begin(draft, own_layout, &settings, &small).map(|begun| *file = Some(begun))
        });
        let nodes = (self.strips.clone(), run.mesh.nodes.len());
        let load = |own: &mut Self, variable: &Variable, held: &Held, values: Values, is_read: bool| {
            let slabs = slabs(variable, layout.address_of(&variable.name), held, &destination);
            own.conveyor.load(step, values, slabs, |file, slab| begun(file).write(slab));
            own.conveyor.load_task(step, move |file| {
                begun(file).end_variable(is_read);
                Ok(())
            });
        };
        for (index, variable) in geometry.iter().enumerate() {
            let value =
                |node| run.coordinates_of(node).get(index).copied().unwrap_or_else(|| run.area_of(node));
            load(
                self,
                variable,
                &nodes,
                Values::Ready(run.mesh.nodes.iter().map(value).collect()),
                index < 2,
            );
        }
        for (variable, saved) in fields.iter().zip(&state.fields) {
            let (mut download, levels) =
                (self.conveyor.await_buffer(device)?, saved.axis.as_ref().map(|axis| axis.length));
            device.run_all(&saved.launches);
            device.append_to(&mut download, saved.field, run.mesh.nodes.len(), levels.unwrap_or(1));
            load(self, variable, &nodes, Values::Arriving(download), saved.is_read);
        }
        for ((variable, values), held) in of_parcels.into_iter().zip(parcel_strips.iter().cycle()) {
            load(self, &variable, held, Values::Ready(values), true);
        }
        destination.into_iter().for_each(|destination| self.conveyor.load_fence(step, destination));

        let (keeper, saved) = (self.keeper.clone(), self.saved.0.clone());
        self.conveyor.load_task(step, move |file| {
            let draft = file.take().expect("a checkpoint has begun").finish()?;
            publication.arrive_with(Some(Box::new(move || match is_numbered {
                true => keeper.publish_checkpoint(draft).map(|()| _ = saved.send(path)),
                false => keeper.publish(draft),
            })))
        });
        Ok(())
    }

    /// The parcels' strips, and their variables with this rank's values.
    fn arrange(&self, parcels: SavedParcels, run: &Run, device: &Device) -> Result<(Held, Vec<Filled>)> {
        let SavedParcels { count, numbers, variables } = parcels;
        let held = places_of(&numbers, count, device)?.into_iter().map(|place| place as usize).zip(0..);
        let strips = Strips::new(count, SLAB_VALUES, held, &self.writers.ranks, run.world);
        let axis = Dimension::fixed(PARCEL_AXIS, count);
        let variables = variables.into_iter().map(|(quantity, values)| (quantity.along(&[&axis]), values));
        Ok(((Arc::new(strips), numbers.len()), variables.collect()))
    }

    /// Lets all up to this step reach its file, and moves on what needs no waiting.
    pub fn advance(&mut self, device: &mut Device, sound: u64) -> Result<()> {
        self.conveyor.advance(device, sound)
    }

    /// Waits until the trusted checkpoints are on the disk.
    pub fn flush(&mut self, device: &mut Device) -> Result<()> {
        self.conveyor.drain(device)
    }

    /// On the root, the next numbered checkpoint that has got its name.
    pub fn newly_saved(&self) -> Option<PathBuf> {
        self.saved.1.try_recv().ok()
    }

    pub fn failure(&self) -> Option<Error> {
        self.conveyor.failure()
    }
}

/// Those of a variable that lies at this address.
fn slabs(
    variable: &Variable,
    address: u64,
    (strips, held): &Held,
    destination: &Option<Rc<Destination>>,
) -> Vec<Cargo> {
    let (total, columns) = (variable.size(), variable.dimensions.last().map_or(1, |axis| axis.length));
    let slab = |[levels, points]: [std::ops::Range<usize>; 2]| {
        let patch = |(rank, points)| Patch {
            rank,
            points,
            rows: levels.len(),
            start: levels.start * held,
            places: 0..*held,
        };
        let patches: Arc<[Patch]> = strips.cut(points).map(patch).collect();
        let own = patches.clone();
        let pack = move |number: usize, lot: Lot| {
            let Patch { points, rows, .. } = &own[number];
            let first = levels.start * columns + points.start;
            let together = if points.len() == columns { rows * columns } else { points.len() };
            let stretches = lot.values().chunks(together).zip((first..).step_by(columns));
            Packed {
                hashed: stretches.flat_map(|(values, first)| pieces_of(values, first, total)).collect(),
                extents: vec![Extent {
                    offset: address + 8 * first as u64,
                    rows: *rows,
                    stride: 8 * columns,
                    lot,
                }],
            }
        };
        let destination = destination.clone().map(|destination| (destination, 0));
        Cargo { strips: strips.clone(), patches, pack: Arc::new(pack), threads: 1, destination }
    };
    strips.slabs(total / columns, SLAB_VALUES).map(slab).collect()
}

/// The variables that every rank knows whole.
fn small_variables(run: &Run, state: &State) -> Vec<Filled> {
    let time = Variable::new("time", &[]).described("time", &format!("seconds since {EPOCH}"));
    let mut variables = vec![
        (step_variable(&[], state.step), vec![state.step as f64]),
        (time, vec![state.step as f64 * run.clock.tstep]),
    ];
    variables.extend(run.level_variables(false));
    for (name, values) in state.scalars.iter().filter(|(_, values)| !values.is_empty()) {
        let axis = Dimension::fixed(&format!("{name}_index"), values.len());
        variables.push((Variable::new(name, &[&axis]), values.clone()));
    }
    variables
}

fn columns(run: &Run) -> Dimension {
    Dimension::fixed("ncol", run.mesh.global_nodes as usize)
}

fn on_columns(run: &Run, field: &Quantity, vertical: Option<&Dimension>) -> Variable {
    let ncol = columns(run);
    let axes: Vec<&Dimension> = vertical.into_iter().chain([&ncol]).collect();
    field.along(&axes).with("coordinates", horizontal_names(run.is_planar()).join(" "))
}

/// The two coordinates and the area of each node.
fn geometry(run: &Run) -> [Variable; 3] {
    let [east, north] = horizontal_variables(run.is_planar(), [&columns(run); 2]);
    [east, north, on_columns(run, &fields::Variable::Area.quantity(run.is_planar()), None)]
}

fn node_variables(run: &Run, state: &State) -> Vec<Variable> {
    state.fields.iter().map(|saved| on_columns(run, &saved.quantity, saved.axis.as_ref())).collect()
}
