//! Finds where two trials first part. Both are run again with a hash of all that each launch writes,
//! and once more to keep the first array that differs, which is then searched by bisection.
//!
//! A node counts once for each element point at it. So a sum over ranks does not depend on the
//! partition, and yet covers every rank's copy of a shared node.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::rc::Rc;

use serde::Serialize;

use super::trial::{Stand, Trial};
use crate::backend::{Device, Launch, Stored, Watcher};
use crate::parallel::Communicator;
use crate::simulation::Simulation;

/// Steps, columns and levels count from 1.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub step: u64,
    pub stage: String,
    /// Which of the step's launches of that stage.
    pub launch: u64,
    pub field: String,
    /// Absent if the difference did not come back a second time.
    #[serde(flatten)]
    pub value: Option<Value>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Value {
    pub column: u64,
    /// `None` on a surface.
    pub level: Option<u64>,
    pub baseline: f64,
    pub trial: f64,
}

/// Names one array after one launch, alike in every layout: the step, the kernel's place in the program
/// (`u64::MAX` for the start of the step), its launches so far in this step, and the array's place
/// among its results.
type Key = [u64; 4];

/// What a rank saw of a trial.
#[derive(Default)]
struct Trace {
    /// In the order of the launches; without values.
    entries: Vec<(Key, Difference)>,
    hashes: Vec<u64>,
    /// The array to keep, in place of hashing all.
    wanted: Option<Key>,
    kept: Vec<Sample>,
}

#[derive(Clone, Copy)]
struct Sample {
    /// The node's id and the level, which is 0 on a surface and counts from 1 otherwise.
    place: u64,
    weight: u64,
    value: f64,
}

const LEVEL_BITS: u32 = 12;

impl Sample {
    fn hash(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.place, self.value.to_bits()).hash(&mut hasher);
        hasher.finish().wrapping_mul(self.weight)
    }
}

/// `None` if no step differs this time. Collective.
pub fn first_difference(stand: &Stand, trials: [&Trial; 2], folder: &Path) -> Option<Difference> {
    let world = stand.world;
    let [expected, found] = trials.map(|trial| trace(stand, trial, folder, None));
    let [expected_hashes, found_hashes] = [&expected, &found].map(|trace| summed(&trace.hashes, world));
    // The root takes part in every trial, and so knows every entry.
    let known: HashMap<Key, u64> =
        expected.entries.iter().map(|(key, _)| *key).zip(expected_hashes).collect();
    let first = found
        .entries
        .iter()
        .zip(found_hashes)
        .position(|((key, _), hash)| known.get(key).is_some_and(|&known| known != hash));
    let key = world.share(0, Some(&first.map(|index| found.entries[index].0)))?;

    let kept = trials.map(|trial| trace(stand, trial, folder, Some(key)).kept);
    let value = first_value(&kept, world);
    let (_, entry) = found.entries.into_iter().find(|entry| entry.0 == key)?;
    Some(Difference { value, ..entry })
}

/// Ranks that sat out the end of a trial have fewer hashes than the root.
fn summed(hashes: &[u64], world: &Communicator) -> Vec<u64> {
    let mut hashes = hashes.to_vec();
    hashes.resize(world.share(0, Some(&hashes.len())), 0);
    world.sum(&mut hashes);
    hashes
}

fn trace(stand: &Stand, trial: &Trial, folder: &Path, wanted: Option<Key>) -> Trace {
    let trace = Rc::new(RefCell::new(Trace { wanted, ..Trace::default() }));
    // A trial that blows up has still left its trace.
    _ = stand.run(trial, folder, Some(&|simulation| tracer(simulation, trace.clone())));
    trace.take()
}

fn tracer(simulation: &Simulation, trace: Rc<RefCell<Trace>>) -> Watcher {
    let (mesh, fields) = (&simulation.mesh, &simulation.model.core.fields);
    let mut nodes: Vec<(u64, u64)> = mesh.nodes.iter().map(|node| (node.id, 0)).collect();
    mesh.elements.iter().flat_map(|element| element.nodes).for_each(|node| nodes[node as usize].1 += 1);
    let state = fields.state.fields().into_iter().chain([fields.tracer_mass]);
    let state: Vec<Stored> = state.flat_map(|field| simulation.device.stored(field)).collect();
    let (mut values, mut of_kernel, mut of_stage) = (Vec::new(), BTreeMap::new(), BTreeMap::new());

    Box::new(move |device: &mut Device, steps, launch: Option<Launch>| {
        let ((kernel, stage), arrays) = match launch {
            Some(launch) => (device.identify(launch), device.results_of(launch)),
            None => {
                ((usize::MAX, if steps == 0 { "initial state" } else { "start of the step" }), state.clone())
            }
        };
        let next = |count: &mut u64| {
            *count += 1;
            *count
        };
        let repeat = next(of_kernel.entry((steps, kernel)).or_default());
        let launch = next(of_stage.entry((steps, stage)).or_default());
        let trace = &mut *trace.borrow_mut();
        for (index, array) in arrays.into_iter().enumerate() {
            let key = [steps, kernel as u64, repeat, index as u64];
            if trace.wanted.is_some_and(|wanted| wanted != key) {
                continue;
            }
            device.read_stored(array, &mut values);
            let levels = values.chunks(nodes.len().max(1)).zip(u64::from(array.levels.is_some())..);
            let samples = levels.flat_map(|(values, level)| {
                nodes.iter().zip(values).map(move |(&(id, weight), &value)| Sample {
                    place: id << LEVEL_BITS | level,
                    weight,
                    value,
                })
            });
            if trace.wanted.is_some() {
                trace.kept = samples.collect();
                continue;
            }
            let field =
                array.tracer.map_or(array.name.into(), |tracer| format!("{} {}", array.name, tracer + 1));
            trace
                .entries
                .push((key, Difference { step: steps + 1, stage: stage.into(), launch, field, value: None }));
            trace.hashes.push(samples.fold(0, |sum, sample| sum.wrapping_add(sample.hash())));
        }
    })
}

/// The first place, by column and then by level, at which two distributed arrays differ. Collective.
fn first_value(arrays: &[Vec<Sample>; 2], world: &Communicator) -> Option<Value> {
    let hashed = arrays
        .each_ref()
        .map(|samples| Vec::from_iter(samples.iter().map(|sample| (sample.place, sample.hash()))));
    let agree_below = |end: u64| {
        let mut sums = hashed.each_ref().map(|hashes| {
            hashes
                .iter()
                .filter(|&&(place, _)| place < end)
                .fold(0u64, |sum, &(_, hash)| sum.wrapping_add(hash))
        });
        world.sum(&mut sums);
        sums[0] == sums[1]
    };
    if agree_below(u64::MAX) {
        return None;
    }
    let place = (0..u64::BITS)
        .rev()
        .fold(0, |place, bit| if agree_below(place | 1 << bit) { place | 1 << bit } else { place });
    let [baseline, trial] = arrays.each_ref().map(|samples| {
        let own = samples
            .iter()
            .find(|sample| sample.place == place)
            .map_or([0; 2], |sample| [1, sample.value.to_bits()]);
        Vec::from_iter(
            world.all_gather(&[own]).into_iter().filter(|&[held, _]| held == 1).map(|[_, bits]| bits),
        )
    });
    let pairs = baseline.iter().flat_map(|&a| trial.iter().map(move |&b| [a, b]));
    let [baseline, trial] = pairs.into_iter().find(|[a, b]| a != b)?.map(f64::from_bits);
    let level = place % (1 << LEVEL_BITS);
    Some(Value { column: (place >> LEVEL_BITS) + 1, level: (level > 0).then_some(level), baseline, trial })
}

impl std::fmt::Display for Difference {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { step, stage, launch, field, value } = self;
        write!(out, "step {step}, stage {stage} (launch {launch}), field {field}")?;
        let Some(Value { column, level, baseline, trial }) = value else { return Ok(()) };
        let level = level.map(|level| format!(", level {level}")).unwrap_or_default();
        write!(out, ", column {column}{level}: {trial:?} against {baseline:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_finds_the_first_column_and_level_whatever_the_order_and_the_copies() {
        let sample =
            |id: u64, level: u64, weight, value| Sample { place: id << LEVEL_BITS | level, weight, value };
        let baseline =
            vec![sample(0, 1, 2, 1.0), sample(70, 3, 1, 0.0), sample(70, 4, 1, 2.0), sample(71, 1, 1, 3.0)];
        let mut trial =
            vec![baseline[3], baseline[2], baseline[1], sample(0, 1, 1, 1.0), sample(0, 1, 1, 1.0)];
        assert!(first_value(&[baseline.clone(), trial.clone()], &Communicator::solo()).is_none());
        (trial[0].value, trial[1].value, trial[2].value) = (9.0, 9.0, -0.0);
        let found = first_value(&[baseline, trial], &Communicator::solo()).unwrap();
        assert_eq!((found.column, found.level, found.trial.to_bits()), (71, Some(3), (-0.0f64).to_bits()));
    }
}
