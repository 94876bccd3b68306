//! The halo buffers of a GPU rank. Kernels fill and empty them on the device. A GPU-aware MPI is handed them there;
//! for any other, each message is copied to or from the host by itself, so that the copies overlap the sending.

use std::ptr::slice_from_raw_parts_mut;

use super::driver::{Buffer, Event, Outcome, Stream};
use super::launcher::Launcher;
use super::walk::Region;
use crate::backend::program::Launch;
use crate::parallel::{Courier, Message, Packed, Staging};

pub struct Mailbox {
    /// For all that a message waits for or that waits for one, and for the copies to the host.
    stream: Stream,
    /// The end of a stage's tiles that touch no other rank.
    interior: Event,
    /// Outgoing and incoming.
    on_device: [Buffer; 2],
    on_host: Option<HostSide>,
}

struct HostSide {
    /// For the copies to the device.
    stream: Stream,
    buffers: [Buffer; 2],
    /// For each message, the end of its copy to the host.
    departures: Vec<Event>,
}

impl Mailbox {
    pub fn new(lengths: [usize; 2], most_messages: usize, is_staged: bool) -> Outcome<Self> {
        let pair = |allocate: fn(usize) -> Outcome<Buffer>| {
            Ok([allocate(8 * lengths[0])?, allocate(8 * lengths[1])?])
        };
        let host_side = || {
            let departures = (0..most_messages).map(|_| Event::new()).collect::<Outcome<_>>()?;
            Ok(HostSide { stream: Stream::new(true)?, buffers: pair(Buffer::pinned)?, departures })
        };
        Ok(Self {
            stream: Stream::new(true)?,
            interior: Event::new()?,
            on_device: pair(Buffer::on_device)?,
            on_host: is_staged.then(host_side).transpose()?,
        })
    }

    pub fn device_bytes(&self) -> usize {
        self.on_device.iter().map(|buffer| buffer.bytes).sum()
    }

    pub fn poison(&self) -> Outcome {
        let mut buffers = self.on_device.iter().chain(self.on_host.iter().flat_map(|host| &host.buffers));
        buffers.try_for_each(|buffer| self.stream.poison(buffer, 0))
    }

    /// Runs the border's tiles and packs their parts, beside all of the launch that needs no message.
    pub fn start(&mut self, main: Launcher, launch: Launch) -> Outcome {
        let border = Launcher { stream: &self.stream, ..main };
        self.stream.follow(main.stream)?;
        border.tiles(launch, Region::Border)?;
        let mut packs = main.workload.exchanges[launch.0].packs.iter();
        packs.try_for_each(|transfer| border.transfer(transfer, &self.on_device[0], false))?;
        main.tiles(launch, Region::Interior)?;
        main.stream.record(&self.interior)?;
        main.rim(launch, Region::Interior)
    }

    /// Sends what is being packed. This is the only way for the buffers to reach MPI. A GPU that has failed still takes
    /// part, so that no other rank hangs.
    pub fn exchange(&mut self, messages: &[Message], courier: &mut Courier) -> Outcome {
        let hand_over = |[outgoing, incoming]: &[Buffer; 2]| {
            let whole =
                |memory: &Buffer| slice_from_raw_parts_mut(memory.address as *mut f64, memory.bytes / 8);
            // SAFETY: the unpacking of the exchange before has been waited for, and the borrow of `self` keeps new
            // kernels off the streams.
            unsafe { Packed::from_raw(whole(outgoing), whole(incoming), incoming.on_host) }
        };
        let Some(host) = &self.on_host else {
            let packed = self.stream.synchronize();
            courier.exchange(hand_over(&self.on_device), messages, &mut (), |_| ());
            return packed;
        };
        let started = messages.iter().zip(&host.departures).try_for_each(|(message, departure)| {
            self.stream.copy_values(&self.on_device[0], &host.buffers[0], message.send.clone())?;
            self.stream.record(departure)
        });
        let mut relay = Relay { messages, host, incoming: &self.on_device[1], outcome: started };
        relay.await_departure(0);
        courier.exchange(hand_over(&host.buffers), messages, &mut relay, |_| ());
        relay.outcome.and_then(|()| self.stream.follow(&host.stream))
    }

    /// Unpacks and finishes the border's nodes, before any work that `main` is given next.
    pub fn finish(&mut self, main: Launcher, launch: Launch) -> Outcome {
        let border = Launcher { stream: &self.stream, ..main };
        let mut unpacks = main.workload.exchanges[launch.0].unpacks.iter();
        unpacks.try_for_each(|transfer| border.transfer(transfer, &self.on_device[1], true))?;
        self.stream.follow_event(&self.interior)?;
        border.rim(launch, Region::Border)?;
        main.stream.follow(&self.stream)
    }
}

struct Relay<'a> {
    messages: &'a [Message],
    host: &'a HostSide,
    incoming: &'a Buffer,
    outcome: Outcome,
}

impl Staging for Relay<'_> {
    fn await_departure(&mut self, message: usize) {
        self.outcome = self.outcome.and(self.host.departures[message].wait());
    }

    fn arrive(&mut self, message: usize) {
        let (HostSide { stream, buffers, .. }, values) = (self.host, self.messages[message].receive.clone());
        self.outcome = self.outcome.and_then(|()| stream.copy_values(&buffers[1], self.incoming, values));
    }
}
