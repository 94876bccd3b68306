//! Which rank has a parcel, and in which entry of its roster.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::settings::ParcelSettings;
use super::state::{Parcel, State};
use crate::backend::{Device, Launch, Program, Roster, Scratch, Sorting};
use crate::dynamics::Hybrid;
use crate::kernel::{Field, FreePoint, PointKernel, Real};

pub struct Lodging {
    state: State,
    /// Lists the entries by the parcels' numbers, in `order`.
    pub(super) list_by_number: Launch,
    pub(super) order: Field,
    list_by_cell: (Launch, Sorting),
    rearrange: [Launch; 2],
    safe_zone: usize,
    buffer: usize,
    /// η at the interfaces between layers.
    interfaces: Vec<f64>,
    /// The number of each of the rank's elements, by its global one.
    numbers: HashMap<u64, usize>,
    /// The ranks that the buffer reaches, whose own buffers therefore reach this one.
    neighbours: Vec<usize>,
}

impl Lodging {
    pub(super) fn declare(
        program: &mut Program,
        roster: Roster,
        state: State,
        settings: &ParcelSettings,
        levels: &Hybrid,
    ) -> Self {
        let (order, scratch) = (roster.field(program, "order of parcels"), &mut Scratch::default());
        let pairs = state.fields().map(|field| [field, roster.scratch(program, scratch, "parcels in order")]);
        let there = Rearrangement { pairs: pairs.to_vec(), order: Some(order) };
        let back = Rearrangement { pairs: pairs.map(|[own, spare]| [spare, own]).to_vec(), order: None };
        let cells = program.shape().reach * levels.count();
        Self {
            state,
            list_by_number: roster.sorting(program, "parcel_sort", (state.number, roster.0 + 1), order).0,
            order,
            list_by_cell: roster.sorting(program, "parcel_sort", (state.cell, cells.max(1)), order),
            rearrange: [there, back].map(|kernel| roster.kernel(program, "parcel_order", kernel)),
            safe_zone: settings.safe_zone,
            buffer: settings.buffer,
            interfaces: (1..levels.count()).map(|k| levels.interface_eta(k)).collect(),
            numbers: HashMap::new(),
            neighbours: Vec::new(),
        }
    }

    pub(super) fn settle(&mut self, device: &Device) {
        let rings = &device.plan().rings;
        self.numbers = rings.element_ids[..rings.ends[0]].iter().copied().zip(0..).collect();
        self.neighbours =
            Vec::from_iter(BTreeSet::from_iter(rings.ranks[..rings.ends[self.buffer]].iter().copied()));
    }

    fn levels(&self) -> usize {
        self.interfaces.len() + 1
    }

    /// Puts neighbours next to each other, so that they read the same memory.
    pub fn sort(&self, device: &mut Device) {
        device.run(self.list_by_cell.0);
        device.run_all(&self.rearrange);
    }

    /// Takes in parcels that lie in the rank's elements, in the place of its entries from `first` on.
    pub fn take_in(&self, device: &mut Device, first: usize, mut parcels: Vec<Parcel>) {
        for parcel in &mut parcels {
            let layer = self.interfaces.partition_point(|&interface| interface <= parcel.eta);
            parcel.element = (self.numbers[&(parcel.element as u64)] * self.levels() + layer) as f64;
        }
        device
            .enrol(&self.state.fields(), first, parcels.len(), |value, entry| parcels[entry].values()[value]);
    }

    /// Copies of the entries from `first` on, each with the rank of its element.
    fn copies(&self, device: &mut Device, first: usize) -> (Vec<Parcel>, Vec<usize>) {
        let count = device.enrolled() - first;
        let (mut parcels, mut values) = (vec![Parcel::default(); count], vec![0.0; count]);
        for (index, field) in self.state.fields().into_iter().enumerate().filter(|_| count > 0) {
            device.read_entries(field, first, &mut values);
            parcels.iter_mut().zip(&values).for_each(|(parcel, &value)| parcel.values_mut()[index] = value);
        }
        let rings = &device.plan().rings;
        let rank = |parcel: &mut Parcel| {
            let element = parcel.element as usize / self.levels();
            parcel.element = rings.element_ids[element] as f64;
            rings.ranks[element]
        };
        let ranks = parcels.iter_mut().map(rank).collect();
        (parcels, ranks)
    }

    /// Copies of all the rank's parcels, by their numbers.
    pub fn in_order(&self, device: &mut Device) -> Vec<Parcel> {
        device.run(self.list_by_number);
        device.run_all(&self.rearrange);
        let (parcels, _) = self.copies(device, 0);
        self.sort(device);
        parcels
    }

    /// Gives each parcel that has left the safe zone to the rank of its element. Only those cross to the host. Collective
    /// among neighbours.
    pub fn hand_over(&self, device: &mut Device) {
        let world = device.ranks().clone();
        if world.size() == 1 {
            return;
        }
        // Elements are numbered ring by ring, so those that leave come last.
        self.sort(device);
        let safe_cells = device.plan().rings.ends[self.safe_zone] * self.levels();
        let staying = device.entries_below(self.list_by_cell.1, safe_cells);
        let (leaving, ranks) = self.copies(device, staying);
        let mut lists = BTreeMap::from_iter(self.neighbours.iter().map(|&rank| (rank, Vec::new())));
        for (parcel, rank) in leaving.iter().zip(ranks) {
            lists.get_mut(&rank).expect("no parcel leaves the buffer").extend(parcel.values());
        }
        let arriving =
            if lists.is_empty() { Vec::new() } else { world.exchange(lists, &self.neighbours).concat() };
        if !(leaving.is_empty() && arriving.is_empty()) {
            self.take_in(device, staying, bytemuck::pod_collect_to_vec(&arriving));
        }
    }
}

/// Copies the first field of each pair to the second.
pub(super) struct Rearrangement {
    pub pairs: Vec<[Field; 2]>,
    /// Which entry comes to each place, if not its own. A spare lane gets 0.
    pub order: Option<Field>,
}

impl PointKernel for Rearrangement {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        let Some(order) = self.order else {
            for &[from, to] in &self.pairs {
                at.store(to, at.load(from));
            }
            return;
        };
        let entry = at.load(order);
        for &[from, to] in &self.pairs {
            at.store(to, entry.lt(0.0).select(0.0, at.gather_entry(from, entry)));
        }
    }
}
