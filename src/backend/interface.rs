//! What each backend provides.

use std::ops::Range;

use super::cuda::Pinned;
use super::ids::ACCOUNTS;
use super::program::Launch;
use super::teams::Team;
use super::transfer::Transfer;
use crate::error::Error;
use crate::kernel::{Field, Place, Totals};
use crate::numerics::WindowSum;
use crate::parallel::Courier;

/// Work is done in the order asked for, perhaps later; a method that returns data waits for it.
/// A failure is kept for [`failure`](Self::failure), and the rank goes on exchanging messages,
/// so that no other rank hangs.
pub(super) trait Backend {
    fn run(&mut self, launch: Launch, courier: &mut Courier);

    /// From the place's offset, which starts a word.
    fn write(&mut self, place: Place, bytes: &[u8]);
    fn read(&mut self, place: Place, bytes: &mut [u8]);
    /// Values are `[level][node of the mesh]`, or `[level][entry of the list]`.
    fn write_field(&mut self, field: Field, values: &[f64]);
    fn read_field(&mut self, transfer: &Transfer, values: &mut [f64]);
    /// The same without waiting, to an offset in memory that a GPU has pinned.
    fn send_field(&mut self, _transfer: &Transfer, _to: &mut Pinned, _offset: usize) {
        unreachable!("only a GPU pins memory")
    }

    /// The same for so many doubles that lie together.
    fn send(&mut self, _from: Place, _to: &mut Pinned, _range: Range<usize>) {
        unreachable!("only a GPU pins memory")
    }

    /// Called before the sizes of launches change.
    fn forget_launches(&mut self) {}

    /// Issues what has been asked for, without waiting for it.
    fn start_work(&mut self) {}
    fn synchronize(&mut self) {}

    /// The results of the reductions, over the nodes that this rank owns.
    fn totals(&mut self) -> Totals;

    /// This rank's part of each group sum.
    fn group_sums(&mut self, sums: &mut [WindowSum]);

    /// Fills the message buffers and the slots with NaN.
    fn poison(&mut self);

    /// Sets aside the alarm word, and perhaps the totals.
    fn request_receipt(&mut self, with_totals: bool);
    /// Waits for those alone, and resets the alarm.
    fn receipt(&mut self) -> (u64, Option<Totals>);

    /// Ends the time of one account, and begins that of another.
    fn charge(&mut self, account: usize);
    fn take_accounts(&mut self) -> [f64; ACCOUNTS];

    fn failure(&self) -> Option<Error> {
        None
    }

    /// Notes the time at which the work asked for so far ends.
    fn stamp(&mut self);
    /// The stamps since the last call, in seconds from any origin.
    fn take_stamps(&mut self) -> Vec<f64>;
    /// Bytes read plus written in a second, by a plain copy of a large array.
    fn copy_bandwidth(&mut self) -> f64;

    /// Bytes allocated on a GPU.
    fn device_bytes(&self) -> usize {
        0
    }

    /// The slots that a stage's parts fill in memory, if those are not all.
    fn rim_slots(&self, _launch: Launch) -> Option<usize> {
        None
    }

    fn teams(&self) -> &[Team] {
        &[]
    }

    /// Takes a size that has passed [`Team::check`].
    fn set_team(&mut self, _team: usize, _size: usize) {}
}
