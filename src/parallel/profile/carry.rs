//! How paths travel with the blocking operations.

use std::cell::RefMut;
use std::io::Write;

use bytemuck::{Zeroable, bytes_of, bytes_of_mut};
use mpi::collective::SystemOperation;
use mpi::traits::{
    Communicator as _, CommunicatorCollectives as _, Destination as _, Root as _, Source as _,
};

use super::ledger::Flow;
use super::{Ledger, Operation, Profile, Profiler, Timeline};
use crate::parallel::{Communicator, Waiting};

impl Communicator {
    /// Profiles this group and its clones from now on. Collective.
    pub fn begin_profile(&self, kernels: &[&'static str]) {
        self.barrier();
        self.profiler.replace(Some(Box::new(Profiler::new(self.rank(), self.size(), kernels))));
    }

    /// `None` unless a profile is being taken.
    pub fn profiler(&self) -> Option<RefMut<'_, Profiler>> {
        RefMut::filter_map(self.profiler.borrow_mut(), Option::as_deref_mut).ok()
    }

    /// `None` if none was being taken, and the root alone gets the profile. Collective.
    pub fn end_profile(&self) -> Option<(Option<Profile>, Timeline)> {
        self.profiler()?.enter(None);
        self.barrier();
        self.profiler.take().map(|profiler| profiler.finish(self))
    }

    /// Makes an MPI `call` in which this rank sends so many bytes.
    pub(in crate::parallel) fn profiled<T>(
        &self,
        operation: Operation,
        flow: Flow,
        bytes: usize,
        call: impl FnOnce() -> T,
    ) -> T {
        let _waiting = Waiting::for_ranks();
        let (Some(mut profiler), Some(group)) = (self.profiler(), self.group()) else { return call() };
        let (own, mut heard) = (profiler.depart(), Ledger::zeroed());
        let rank = |rank: usize| group.process_at_rank(rank as i32);
        let mut broadcast = |from| {
            heard = *own;
            rank(from).broadcast_into(bytes_of_mut(&mut heard));
        };
        match flow {
            Flow::AllToAll => {
                // Microseconds above the rank, so that the maximum names the longest path's holder.
                let (key, mut longest) =
                    (((1e6 * own.total.seconds()) as u64) << 24 | self.rank() as u64, 0u64);
                group.all_reduce_into(&key, &mut longest, SystemOperation::max());
                broadcast(longest as usize & 0xff_ffff);
            }
            Flow::OneToAll(from) => broadcast(from),
            Flow::To(peer) => rank(peer).send(bytes_of(own)),
            Flow::From(peer) => _ = rank(peer).receive_into(bytes_of_mut(&mut heard)),
            Flow::Among => {}
        }
        let outcome = call();
        let sends = match flow {
            Flow::AllToAll | Flow::To(_) => self.size() > 1,
            Flow::OneToAll(from) => from == self.rank() && self.size() > 1,
            Flow::From(_) => false,
            Flow::Among => bytes > 0,
        };
        profiler.arrive(operation, &[heard], sends.into(), if sends { bytes } else { 0 });
        outcome
    }
}

impl Timeline {
    /// Collective. Returns what writes all ranks' timelines, which only the root has.
    pub fn gather(self, ranks: &Communicator) -> impl FnOnce(&mut dyn Write) -> std::io::Result<()> + use<> {
        self.with_others(|spans| ranks.gather(spans))
    }
}
