//! The halo buffers of a GPU rank. Kernels fill and empty them in the same way whether they are
//! pinned on the host or lie on the device for a GPU-aware MPI.

use std::ptr::slice_from_raw_parts_mut;

use super::driver::{Buffer, Outcome, Stream};
use super::launcher::Launcher;
use crate::backend::transfer::Exchange;
use crate::parallel::Packed;

pub struct Mailbox {
    /// Every kernel that touches the buffers runs on this stream.
    stream: Stream,
    outgoing: Buffer,
    incoming: Buffer,
}

impl Mailbox {
    pub fn new([sent, received]: [usize; 2], on_device: bool) -> Outcome<Self> {
        let allocate = if on_device { Buffer::on_device } else { Buffer::pinned };
        Ok(Self {
            stream: Stream::new(true)?,
            outgoing: allocate(8 * sent)?,
            incoming: allocate(8 * received)?,
        })
    }

    pub fn device_bytes(&self) -> usize {
        if self.outgoing.on_host { 0 } else { self.outgoing.bytes + self.incoming.bytes }
    }

    pub fn poison(&self) -> Outcome {
        self.stream.poison(&self.outgoing, 0).and_then(|()| self.stream.poison(&self.incoming, 0))
    }

    /// Packs after the work that `main` has been given so far, beside what it is given next.
    pub fn pack(&mut self, main: Launcher, exchange: &Exchange) -> Outcome {
        self.stream.follow(main.stream)?;
        let own = Launcher { stream: &self.stream, ..main };
        exchange.packs.iter().try_for_each(|transfer| own.transfer(transfer, &self.outgoing, false))
    }

    /// Waits for the packing, and for the unpacking of the exchange before. This is the only way
    /// for the buffers to reach MPI.
    pub fn when_packed(&mut self) -> (Packed<'_>, Outcome) {
        let outcome = self.stream.synchronize();
        let whole = |memory: &Buffer| slice_from_raw_parts_mut(memory.address as *mut f64, memory.bytes / 8);
        // SAFETY: the stream is idle or dead, and the borrow of `self` keeps new kernels off it.
        (
            unsafe { Packed::from_raw(whole(&self.outgoing), whole(&self.incoming), self.incoming.on_host) },
            outcome,
        )
    }

    /// Unpacks before any work that `main` is given next.
    pub fn unpack(&mut self, main: Launcher, exchange: &Exchange) -> Outcome {
        let own = Launcher { stream: &self.stream, ..main };
        exchange.unpacks.iter().try_for_each(|transfer| own.transfer(transfer, &self.incoming, true))?;
        main.stream.follow(&self.stream)
    }
}
