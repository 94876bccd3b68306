//! A group of ranks, and the blocking operations that set-up, diagnostics and output use.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use bytemuck::Pod;
use mpi::collective::SystemOperation;
use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::{Color, SimpleCommunicator};
use mpi::traits::{
    Communicator as _, CommunicatorCollectives as _, Destination as _, Root as _, Source as _,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::profile::{Flow, Operation, Profiler};
use crate::error::{Error, Result};

/// MPI counts are 32-bit, so longer buffers travel in pieces of this many bytes.
const PIECE: usize = 1 << 30;

/// A group of ranks. Every method but those that send, receive and exchange is
/// collective, unless it only describes the group. Rank 0 is the root.
#[derive(Clone)]
pub struct Communicator {
    /// `None` in a process that runs without MPI.
    group: Option<Rc<SimpleCommunicator>>,
    pub(super) profiler: Rc<RefCell<Option<Box<Profiler>>>>,
}

impl Communicator {
    /// A group of this process alone, which needs no MPI.
    pub fn solo() -> Self {
        Self { group: None, profiler: Rc::default() }
    }

    pub(super) fn over(group: SimpleCommunicator) -> Self {
        Self { group: Some(Rc::new(group)), profiler: Rc::default() }
    }

    pub(super) fn group(&self) -> Option<&SimpleCommunicator> {
        self.group.as_deref()
    }

    pub fn rank(&self) -> usize {
        self.group().map_or(0, |group| group.rank() as usize)
    }

    pub fn size(&self) -> usize {
        self.group().map_or(1, |group| group.size() as usize)
    }

    pub fn is_root(&self) -> bool {
        self.rank() == 0
    }

    /// The group of the first `count` ranks, or `None` on the others.
    pub fn first_ranks(&self, count: usize) -> Option<Self> {
        let Some(group) = self.group() else { return (count > 0).then(Self::solo) };
        let colour = if self.rank() < count { Color::with_value(0) } else { Color::undefined() };
        group.split_by_color(colour).map(Self::over)
    }

    /// The ranks that share this machine's memory.
    pub fn same_machine(&self) -> Self {
        self.group().map_or_else(Self::solo, |group| Self::over(group.split_shared(group.rank())))
    }

    pub fn barrier(&self) {
        if let Some(group) = self.group() {
            self.profiled(Operation::Barrier, Flow::AllToAll, 0, || group.barrier());
        }
    }

    /// A barrier at which ranks sleep, and so leave their cores to those that still work.
    pub fn rest(&self) {
        let Some(group) = self.group() else { return };
        let mut request = group.immediate_barrier();
        while let Err(pending) = request.test() {
            request = pending;
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Replaces each value by its wrapping sum over the ranks.
    pub fn sum(&self, values: &mut [u64]) {
        if let Some(group) = self.group() {
            let own = values.to_vec();
            self.profiled(Operation::Allreduce, Flow::AllToAll, size_of_val(values), || {
                group.all_reduce_into(&own[..], values, SystemOperation::sum());
            });
        }
    }

    /// The least of the ranks' values.
    pub fn least(&self, own: usize) -> usize {
        let Some(group) = self.group() else { return own };
        let mut least = 0_u64;
        self.profiled(Operation::Allreduce, Flow::AllToAll, size_of_val(&own), || {
            group.all_reduce_into(&(own as u64), &mut least, SystemOperation::min());
        });
        least as usize
    }

    /// The same for each of some values.
    pub fn least_of_each(&self, own: Vec<u64>) -> Vec<u64> {
        let Some(group) = self.group() else { return own };
        let mut least = vec![0; own.len()];
        self.profiled(Operation::Allreduce, Flow::AllToAll, size_of_val(&own[..]), || {
            group.all_reduce_into(&own[..], &mut least[..], SystemOperation::min());
        });
        least
    }

    /// Every rank's values, in rank order. All ranks pass equally many.
    pub fn all_gather<T: Pod>(&self, values: &[T]) -> Vec<T> {
        let Some(group) = self.group() else { return values.to_vec() };
        let mut all = vec![T::zeroed(); values.len() * self.size()];
        self.profiled(Operation::Allgather, Flow::AllToAll, size_of_val(values), || {
            group.all_gather_into(
                bytemuck::cast_slice::<T, u8>(values),
                bytemuck::cast_slice_mut::<T, u8>(&mut all),
            );
        });
        all
    }

    /// The values of rank `from`, on every rank. What the others pass is ignored.
    pub fn broadcast<T: Pod>(&self, from: usize, mut values: Vec<T>) -> Vec<T> {
        let Some(group) = self.group() else { return values };
        let source = group.process_at_rank(from as i32);
        let mut length = values.len() as u64;
        self.profiled(Operation::Bcast, Flow::OneToAll(from), size_of_val(values.as_slice()), || {
            source.broadcast_into(&mut length);
            values.resize(length as usize, T::zeroed());
            for piece in bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_mut(PIECE) {
                source.broadcast_into(piece);
            }
            values
        })
    }

    /// Sends values to another rank, which must call [`receive`](Self::receive).
    pub fn send<T: Pod>(&self, to: usize, values: &[T]) {
        let peer = self.group().expect("a lone rank has no one to send to").process_at_rank(to as i32);
        self.profiled(Operation::Send, Flow::To(to), size_of_val(values), || {
            peer.send(&(values.len() as u64));
            for piece in bytemuck::cast_slice::<T, u8>(values).chunks(PIECE) {
                peer.send(piece);
            }
        });
    }

    pub fn receive<T: Pod>(&self, from: usize) -> Vec<T> {
        let peer = self.group().expect("a lone rank has no one to hear from").process_at_rank(from as i32);
        self.profiled(Operation::Recv, Flow::From(from), 0, || {
            let mut values = vec![T::zeroed(); peer.receive::<u64>().0 as usize];
            for piece in bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_mut(PIECE) {
                peer.receive_into(piece);
            }
            values
        })
    }

    /// The same pair for any plain data.
    pub fn send_value(&self, to: usize, value: &impl Serialize) {
        self.send(to, &postcard::to_stdvec(value).expect("plain data serialises"));
    }

    pub fn receive_value<T: DeserializeOwned>(&self, from: usize) -> T {
        postcard::from_bytes(&self.receive::<u8>(from)).expect("ranks run one binary")
    }

    /// On the root, every rank's values in rank order; elsewhere nothing. Lengths may differ.
    pub fn gather<T: Pod>(&self, values: Vec<T>) -> Vec<Vec<T>> {
        if !self.is_root() {
            self.send(0, &values);
            return Vec::new();
        }
        std::iter::once(values).chain((1..self.size()).map(|rank| self.receive(rank))).collect()
    }

    /// Sends each list to the rank that it is filed under, and returns those that have come, by sender.
    pub fn swap_lists(&self, lists: &BTreeMap<usize, Vec<u64>>) -> BTreeMap<usize, Vec<u64>> {
        let Some(group) = self.group() else { return lists.clone() };
        let length =
            |rank| i32::try_from(lists.get(&rank).map_or(0, Vec::len)).expect("a list fits a message");
        let (sent, mut received) = (Vec::from_iter((0..self.size()).map(length)), vec![0; self.size()]);
        group.all_to_all_into(&sent[..], &mut received[..]);
        let starts = |counts: &[i32]| {
            Vec::from_iter(counts.iter().scan(0, |end, count| Some(std::mem::replace(end, *end + count))))
        };
        let outgoing = Vec::from_iter(lists.values().flatten().copied());
        let mut incoming = vec![0; received.iter().sum::<i32>() as usize];
        group.all_to_all_varcount_into(
            &Partition::new(&outgoing[..], &sent[..], starts(&sent)),
            &mut PartitionMut::new(&mut incoming[..], &received[..], starts(&received)),
        );
        let mut incoming = incoming.into_iter();
        let senders = received.iter().enumerate().filter(|&(_, &count)| count > 0);
        senders.map(|(rank, &count)| (rank, incoming.by_ref().take(count as usize).collect())).collect()
    }

    /// Sends each list to the rank that it is filed under, and returns one from each of `senders`. Only the ranks
    /// named take part, and a list is at most 16 GiB.
    pub fn exchange(&self, mut lists: BTreeMap<usize, Vec<f64>>, senders: &[usize]) -> Vec<Vec<f64>> {
        let mut own = lists.remove(&self.rank());
        let Some(group) = self.group() else { return Vec::from_iter(own) };
        let bytes = lists.values().map(|list| size_of_val(&list[..])).sum();
        self.profiled(Operation::Send, Flow::Among, bytes, || {
            mpi::request::scope(|scope| {
                let peer = |rank: usize| group.process_at_rank(rank as i32);
                let sent =
                    Vec::from_iter(lists.iter().map(|(&to, list)| peer(to).immediate_send(scope, &list[..])));
                let receive = |&from: &usize| {
                    own.take_if(|_| from == self.rank())
                        .unwrap_or_else(|| peer(from).receive_vec_with_tag(0).0)
                };
                let received = senders.iter().map(receive).collect();
                sent.into_iter().for_each(|request| request.wait_without_status());
                received
            })
        })
    }

    /// Gives every rank the error of the lowest rank that has one, so that all leave together.
    pub fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        let failed = self.all_gather(&[u8::from(outcome.is_err())]);
        match failed.iter().position(|&failed| failed != 0) {
            None => outcome,
            Some(rank) => Err(self.share::<Error>(rank, outcome.as_ref().err())),
        }
    }

    /// The same for errors that have an order, so that the one reported does not depend on the layout.
    pub fn agree_on_first<Key: Pod + Ord>(&self, fault: Option<(Key, Error)>) -> Result<()> {
        let (own, error) = fault.map_or((Key::zeroed(), None), |(key, error)| (key, Some(error)));
        let (keys, have_failed) = (self.all_gather(&[own]), self.all_gather(&[u8::from(error.is_some())]));
        let is_first =
            keys.iter().zip(have_failed).all(|(other, has_failed)| has_failed == 0 || own <= *other);
        self.agree(error.filter(|_| is_first).map_or(Ok(()), Err))
    }

    /// The largest of all ranks' values.
    pub fn largest(&self, values: impl Iterator<Item = f64>) -> f64 {
        let own = values.fold(f64::NEG_INFINITY, f64::max);
        self.all_gather(&[own]).into_iter().fold(own, f64::max)
    }

    /// The least and the largest of all ranks' values.
    pub fn extremes(&self, values: &[f64]) -> [f64; 2] {
        [-self.largest(values.iter().map(|value| -value)), self.largest(values.iter().copied())]
    }

    /// Runs `work` on the root alone and gives every rank its outcome. Meant for small values.
    pub fn on_root<T: Serialize + DeserializeOwned>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let outcome = self.is_root().then(work);
        self.share(0, outcome.as_ref())
    }

    /// The same for a value that stays on the root, such as an open file. The others get `None`.
    pub fn kept_on_root<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.agree(self.is_root().then(work).transpose())
    }

    /// The value of rank `from`, on every rank, bit for bit.
    pub fn share<T: Serialize + DeserializeOwned>(&self, from: usize, value: Option<&T>) -> T {
        let bytes = value.map(|value| postcard::to_stdvec(value).expect("plain data serialises"));
        postcard::from_bytes(&self.broadcast(from, bytes.unwrap_or_default())).expect("ranks run one binary")
    }
}
