//! The numbers that all backends share: marks on ids and alarms, and the accounts of a device's time.

/// Marks the ids of nodes that another rank speaks for.
pub(super) const FOREIGN: u64 = 1 << 63;

/// The alarm word while all is well. An alarm is the [`tagged_place`](crate::kernel::tagged_place) of its code, and the least wins.
pub(super) const NO_ALARM: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Account {
    Model,
    Diagnostics,
    History,
    Checkpoints,
    /// Idle, until something has been written.
    Waiting,
}

pub const ACCOUNTS: usize = Account::Waiting as usize + 1;
