//! How many cores a rank may keep busy.

use super::Communicator;

/// This rank's share of the cores that it may run on, of which other ranks of its machine may have some too. Collective.
pub fn share_of_cores(machine: &Communicator) -> usize {
    // This counts a container's quota as well as the binding.
    let usable = std::thread::available_parallelism().map_or(1, usize::from);
    let own = bound_cores(usable);
    let all = machine.all_gather(&own);
    // Slurm does not bind tasks on every cluster.
    let allotted = std::env::var("SLURM_CPUS_ON_NODE").ok().and_then(|count| count.parse().ok());
    let quota = (usable < own.iter().filter(|&&is_bound| is_bound == 1).count()).then_some(usable);
    let for_machine = quota.into_iter().chain(allotted).min().unwrap_or(usize::MAX);
    share(&own, &all).min(for_machine / machine.size()).max(1)
}

/// Each core counts as one over the number of ranks that may use it. `all` holds each rank's cores in turn.
fn share(own: &[u8], all: &[u8]) -> usize {
    let users = |core: usize| {
        all.iter().skip(core).step_by(own.len()).map(|&is_bound| f64::from(is_bound)).sum::<f64>()
    };
    let share: f64 = (0..own.len()).filter(|&core| own[core] == 1).map(|core| users(core).recip()).sum();
    (share + 1e-6) as usize
}

/// 1 for each core that this process may run on. Where the system does not say, they are the first so many.
fn bound_cores(usable: usize) -> Vec<u8> {
    const MOST_CORES: usize = 1024;
    #[cfg(target_os = "linux")]
    if let Ok(set) = rustix::thread::sched_getaffinity(None) {
        return (0..MOST_CORES).map(|core| u8::from(set.is_set(core))).collect();
    }
    (0..MOST_CORES).map(|core| u8::from(core < usable)).collect()
}

#[cfg(test)]
mod tests {
    use super::share;

    #[test]
    fn ranks_keep_to_their_own_cores_and_divide_those_that_they_share() {
        let [all, left, right] = [[1; 6], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]];
        assert_eq!(share(&all, &all), 6);
        assert_eq!(share(&left, &[left, right].concat()), 3);
        assert_eq!(share(&all, &[all; 3].concat()), 2);
        assert_eq!(share(&left, &[left, left, left, right].concat()), 1);
        assert_eq!(share(&right, &[left, left, left, right].concat()), 3);
    }
}
