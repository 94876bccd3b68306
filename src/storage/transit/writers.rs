//! Which ranks write and read the values in files.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::Reader;
use crate::config::key::{Key, keys};
use crate::error::Result;
use crate::parallel::{Communicator, SharedFile, share_of_cores};
use crate::storage::disk::{Draft, cannot_write};

/// So many ranks compress for each writer.
const COMPRESSORS_PER_WRITER: usize = 8;

keys! {
    Analysis, Execution;

    /// The number of ranks that write and read files; too many are cut down. 0 or less is as many as
    /// `io_stride` allows, or without that one on each machine.
    num_io_procs: ANY_INTEGER, "0", "";
    /// The step from one such rank to the next. 0 or less spreads them evenly.
    io_stride: ANY_INTEGER, "0", "";
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WriterChoice {
    pub count: Option<usize>,
    pub stride: Option<usize>,
}

pub fn read_writers(reader: &mut Reader) -> WriterChoice {
    let [count, stride] = [Key::num_io_procs, Key::io_stride]
        .map(|key| usize::try_from(reader.get::<i64>(key)).ok().filter(|&value| value > 0));
    WriterChoice { count, stride }
}

impl WriterChoice {
    /// `None` if the choice is left to the machines.
    fn ranks(self, size: usize) -> Option<Vec<usize>> {
        Some(match (self.count.map(|count| count.min(size)), self.stride) {
            (count, Some(stride)) => (0..size).step_by(stride).take(count.unwrap_or(size)).collect(),
            (count, None) => count.map(|count| (0..count).map(|writer| writer * size / count).collect())?,
        })
    }
}

#[derive(Clone)]
pub struct Writers {
    /// In rising order, from the root.
    pub ranks: Vec<usize>,
    /// How many this rank may use beside the model.
    pub threads: usize,
    world: Communicator,
}

impl Writers {
    /// Collective.
    pub fn choose(choice: WriterChoice, world: &Communicator) -> Self {
        let machine = world.same_machine();
        let leads = world.all_gather(&[u8::from(machine.is_root())]);
        let leaders = || (0..world.size()).filter(|&rank| leads[rank] == 1).collect();
        let ranks = choice.ranks(world.size()).unwrap_or_else(leaders);
        Self { ranks, threads: share_of_cores(&machine), world: world.clone() }
    }

    pub fn include_this_rank(&self) -> bool {
        self.ranks.binary_search(&self.world.rank()).is_ok()
    }

    /// Leaves the root alone, with a notice, unless each writer `reaches` the file or folder. Collective.
    pub fn require(&mut self, path: &Path, reaches: impl FnOnce() -> bool) {
        let fails = !self.world.is_root() && self.include_this_rank() && !reaches();
        if let Some(rank) = self.world.all_gather(&[u8::from(fails)]).iter().position(|&fails| fails == 1) {
            self.ranks.truncate(1);
            if self.world.is_root() {
                log::warn!(
                    "rank {rank} does not share {} with rank 0, so its values all pass through rank 0",
                    path.display()
                );
            }
        }
    }

    /// The same for a folder, in which the root makes a draft for the others to find. If it cannot, the first real
    /// file will say why. Collective.
    pub fn require_shared(&mut self, folder: &Path, probe: impl FnOnce() -> Result<Draft>) {
        if self.ranks.len() > 1
            && let Ok(probe) = self.world.kept_on_root(probe)
        {
            let path: PathBuf =
                self.world.share(0, probe.as_ref().map(|probe| probe.path().to_owned()).as_ref());
            self.require(folder, || open_to_write(&path).is_ok());
        }
    }

    pub fn compressors(&self) -> Vec<usize> {
        let choice = WriterChoice { count: Some(COMPRESSORS_PER_WRITER * self.ranks.len()), stride: None };
        choice.ranks(self.world.size()).unwrap_or_default()
    }

    /// Opens the file that the root has at `path`, and that errors call `shown`. `None` for a single writer, whose
    /// own thread writes it. Collective.
    pub fn open(&self, path: Option<&Path>, shown: &Path) -> Result<Option<Rc<Destination>>> {
        if self.ranks.len() == 1 {
            return Ok(None);
        }
        let path: PathBuf = self.world.share(0, path.map(Path::to_owned).as_ref());
        let open = || {
            let file = open_to_write(&path)?;
            Ok((SharedFile::open(file.try_clone()?)?, Arc::new(file)))
        };
        let own = self.include_this_rank().then(open).transpose().map_err(cannot_write(shown));
        let own = self.world.agree(own)?;
        Ok(Some(Rc::new(Destination { writers: self.ranks.clone(), own, shown: shown.to_owned() })))
    }
}

fn open_to_write(path: &Path) -> std::io::Result<File> {
    File::options().read(true).write(true).open(path)
}

/// A file that several writers have open.
pub struct Destination {
    pub writers: Vec<usize>,
    /// On a writer: as MPI has it, and for a thread to sync.
    pub own: Option<(SharedFile, Arc<File>)>,
    pub shown: PathBuf,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_writers_are_cut_down() {
        let ranks = |count, stride| WriterChoice { count, stride }.ranks(7).unwrap();
        assert_eq!(ranks(Some(3), None), [0, 2, 4]);
        assert_eq!(ranks(Some(64), None), [0, 1, 2, 3, 4, 5, 6]);
        assert_eq!(ranks(None, Some(3)), [0, 3, 6]);
        assert_eq!(ranks(Some(2), Some(3)), [0, 3]);
        assert_eq!(ranks(Some(4), Some(100)), [0]);
    }
}
