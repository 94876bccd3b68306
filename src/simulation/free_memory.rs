//! The memory that there is, and whether a run fits in it.

use std::path::{Path, PathBuf};

use super::memory::{MemoryNeed, Snapshots, kernel_figure, mebibytes};
use crate::backend::Hardware;
use crate::config::counted;
use crate::error::{Error, Result};
use crate::parallel::Communicator;
use crate::storage::{WriterChoice, Writers};

/// Memory that several ranks may draw on.
struct Pool {
    bytes: u64,
    sharers: usize,
    writers: usize,
}

impl Pool {
    /// Ranks of a machine share the pools that they name alike. Collective, also for a rank with none.
    fn shared(own: Option<(&[u8], u64)>, machine: &Communicator, is_writer: bool) -> Option<Self> {
        let name = *blake3::hash(own.map_or(b"none", |(name, _)| name)).as_bytes();
        let (names, write) = (machine.all_gather(&[name]), machine.all_gather(&[u8::from(is_writer)]));
        let sharers = || names.iter().zip(&write).filter(|&(other, _)| *other == name);
        let writers = sharers().filter(|&(_, &writes)| writes != 0).count();
        own.map(|(_, bytes)| Self { bytes, sharers: sharers().count(), writers })
    }

    fn lacks(&self, each: u64, more_on_writer: u64, place: &str) -> Option<String> {
        let need = each.saturating_mul(self.sharers as u64) + self.writers as u64 * more_on_writer;
        let (size, ranks) = (mebibytes(need), counted(self.sharers, "rank"));
        (need > self.bytes).then(|| format!("about {size} of {place} memory for {ranks}"))
    }
}

/// What was free before the run took any. A figure that the system does not give sets no limit.
pub struct FreeMemory {
    gpu: Option<Pool>,
    machine: Option<Pool>,
    cgroup: Option<Pool>,
    address_space: Option<Pool>,
    ranks: Communicator,
}

impl FreeMemory {
    /// Collective.
    pub fn measure(hardware: &Hardware, writers: WriterChoice, ranks: &Communicator) -> Self {
        let is_writer = Writers::choose(writers, ranks).include_this_rank();
        Self::with_gpu(
            hardware.seat().map(|seat| &seat.uuid[..]).zip(hardware.free_device_bytes()),
            is_writer,
            ranks,
        )
    }

    /// Collective.
    pub fn of_host(ranks: &Communicator) -> Self {
        Self::with_gpu(None, false, ranks)
    }

    /// `gpu` is the UUID and the free bytes of this rank's.
    fn with_gpu(gpu: Option<(&[u8], usize)>, is_writer: bool, ranks: &Communicator) -> Self {
        let neighbours = ranks.same_machine();
        let pool = |own: Option<(&[u8], u64)>| Pool::shared(own, &neighbours, is_writer);
        let membership = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let cgroup = cgroup_limit(&membership, Path::new("/sys/fs/cgroup"));
        Self {
            gpu: pool(gpu.map(|(uuid, bytes)| (uuid, bytes as u64))),
            machine: pool(kernel_figure("/proc/meminfo", "MemAvailable:").map(|bytes| (&b""[..], bytes))),
            cgroup: pool(cgroup.as_ref().map(|(bytes, file)| (file.as_os_str().as_encoded_bytes(), *bytes))),
            address_space: free_address_space().map(|bytes| Pool {
                bytes,
                sharers: 1,
                writers: is_writer.into(),
            }),
            ranks: ranks.clone(),
        }
    }

    /// As many of the wanted snapshots as there is memory for, and what the run then needs. Collective.
    pub fn with_snapshots(
        &self,
        wanted: Snapshots,
        need: impl Fn(Snapshots) -> Result<MemoryNeed>,
    ) -> Result<(Snapshots, MemoryNeed)> {
        let none = Snapshots { of_records: false, of_checkpoints: false };
        self.holds("the run", need(none)?)?;
        let fewer = [
            wanted,
            Snapshots { of_checkpoints: false, ..wanted },
            Snapshots { of_records: false, ..wanted },
        ];
        let fits =
            |snapshots: &Snapshots| need(*snapshots).and_then(|need| self.holds("the run", need)).is_ok();
        let snapshots = fewer.into_iter().find(fits).unwrap_or(none);
        if snapshots != wanted && self.ranks.is_root() {
            log::warn!(
                "there is no memory for all the snapshots of the output, so the model will wait for some of its writing"
            );
        }
        Ok((snapshots, need(snapshots)?))
    }

    /// Refuses work that cannot fit, which the message calls `work`. Collective.
    pub fn holds(&self, work: &str, need: MemoryNeed) -> Result<()> {
        let (host, device) = ((need.host, need.more_on_writer, "host"), (need.device, 0, "GPU"));
        let refusals = [
            (&self.gpu, device, "are free; use more GPUs"),
            (&self.machine, host, "are free; use more nodes"),
            (&self.cgroup, host, "is the limit of the job's cgroup; ask for more (Slurm's --mem)"),
            (&self.address_space, host, "are left under `ulimit -v`; raise that, use more ranks"),
        ];
        let refusal = refusals.into_iter().find_map(|(pool, (each, more_on_writer, place), advice)| {
            let pool = pool.as_ref()?;
            let lack = pool.lacks(each, more_on_writer, place)?;
            Some(Error::input(format!(
                "{work} needs {lack}, but {} {advice}, or a coarser mesh",
                mebibytes(pool.bytes)
            )))
        });
        self.ranks.agree(refusal.map_or(Ok(()), Err))
    }
}

/// What `ulimit -v` leaves this process.
fn free_address_space() -> Option<u64> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current?;
    Some(limit.saturating_sub(kernel_figure("/proc/self/status", "VmSize:")?))
}

/// The lowest memory limit on a process's cgroups and their ancestors, and the file that sets it.
/// `membership` is its /proc/self/cgroup. In a container only the top of the path may be mounted.
fn cgroup_limit(membership: &str, mount: &Path) -> Option<(u64, PathBuf)> {
    let hierarchies = membership.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        match controllers {
            "" => Some((mount.to_owned(), group, "memory.max")),
            "memory" => Some((mount.join("memory"), group, "memory.limit_in_bytes")),
            _ => None,
        }
    });
    let files = hierarchies.flat_map(|(top, group, name)| {
        Path::new(group).ancestors().map(move |group| top.join(group).join(name))
    });
    // Of equal limits the outermost counts, since most ranks share it.
    let limits =
        files.filter_map(|file| Some((std::fs::read_to_string(&file).ok()?.trim().parse().ok()?, file)));
    limits.min_by_key(|(bytes, file)| (*bytes, file.components().count()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_above_a_process_counts_in_either_version_of_cgroups() {
        let mount = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job_7/memory.max", "4000\n"),
            ("slurm/job_7/step_0/memory.max", "4000\n"),
            ("slurm/job_7/step_0/task_1/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "7000\n"),
        ] {
            let file = mount.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        let limit = |membership| cgroup_limit(membership, mount.path());
        let job = mount.path().join("slurm/job_7/memory.max");
        assert_eq!(limit("0::/slurm/job_7/step_0/task_1\n"), Some((4000, job)));
        assert_eq!(limit("5:cpu:/slurm\n4:memory:/docker/1f\n0::/\n").unwrap().0, 7000);
        assert_eq!(limit("0::/user.slice\n"), None);
    }

    #[test]
    fn a_pool_serves_all_its_sharers_and_the_root_once() {
        let pool = |has_writer: bool| Pool { bytes: 100, sharers: 3, writers: has_writer.into() };
        assert!(pool(true).lacks(30, 10, "host").is_none());
        assert!(pool(true).lacks(30, 11, "host").is_some());
        assert!(pool(false).lacks(30, 11, "host").is_none());
        assert!(pool(false).lacks(34, 0, "host").is_some());
    }
}
