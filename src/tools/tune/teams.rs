//! Times every legal team size of every GPU kernel.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::report::{KernelSweep, Layout, Size};
use super::stopwatch::{Halt, NOISE, Stopwatch};
use crate::backend::{Execution, Team};
use crate::simulation::{Extras, Simulation};

const MOST_REPEATS: usize = 5;
/// Cycles with the best teams, by which a sweep's tile size is judged. The third is replayed as a graph.
const CLOSING_CYCLES: usize = 6;
/// Poor sizes make a sweep about this much slower than its rehearsal.
const SWEEP_SLOWDOWN: f64 = 2.0;

/// Each kernel's team, with the least limit of any rank.
fn common_teams(simulation: &Simulation) -> Vec<Team> {
    let mut teams = simulation.device.teams().to_vec();
    for team in &mut teams {
        let all = simulation.ranks.all_gather(&[[team.limit, team.size]]);
        [team.limit, team.size] = [0, 1].map(|i| all.iter().map(|rank| rank[i]).min().unwrap_or(0));
    }
    teams
}

fn rounds(teams: &[Team]) -> usize {
    teams.iter().map(|team| team.sizes().count()).max().unwrap_or(0)
}

/// Takes the given layout, just timed, as far as any sweep will go, for its hashes. That also settles
/// how often a size can be timed if a sweep is to take about `allowance`.
pub fn rehearse(
    stopwatch: &mut Stopwatch,
    simulation: &mut Simulation,
    allowance: Duration,
) -> Result<(), Halt> {
    let (rounds, begun) = (rounds(&common_teams(simulation)), Instant::now());
    for repeats in 1..=MOST_REPEATS {
        for _ in 0..rounds {
            time_kernels(stopwatch, simulation)?;
        }
        stopwatch.repeats = repeats;
        let with_one_more = begun.elapsed().mul_f64(SWEEP_SLOWDOWN * (repeats + 1) as f64 / repeats as f64);
        if stopwatch.ranks.share(0, Some(&(with_one_more > allowance))) {
            break;
        }
    }
    for _ in 0..CLOSING_CYCLES {
        time_closing_cycle(stopwatch, simulation)?;
    }
    Ok(())
}

fn time_closing_cycle(stopwatch: &mut Stopwatch, simulation: &mut Simulation) -> Result<f64, Halt> {
    let seconds = simulation.time_cycle()?;
    stopwatch.check_bits(simulation).map(|()| seconds)
}

/// The seconds that each kernel takes on the slowest rank, in one cycle with diagnostics and every kind of history.
fn time_kernels(
    stopwatch: &mut Stopwatch,
    simulation: &mut Simulation,
) -> Result<BTreeMap<&'static str, f64>, Halt> {
    simulation.device.begin_timing();
    simulation.advance(Extras { omega: true, budget: true });
    simulation.model.recorder.rehearse(&mut simulation.device);
    let mut seconds = BTreeMap::new();
    simulation
        .device
        .end_timing()
        .iter()
        .for_each(|launch| *seconds.entry(launch.name).or_default() += launch.seconds);
    simulation.check_health()?;
    stopwatch.check_bits(simulation)?;
    let all = stopwatch.ranks.all_gather(&Vec::from_iter(seconds.values().copied()));
    let count = seconds.len();
    for (index, slowest) in seconds.values_mut().enumerate() {
        *slowest = all.iter().skip(index).step_by(count).copied().fold(0.0, f64::max);
    }
    Ok(seconds)
}

/// Finds the best teams for one tile size, and times the layout with them.
pub fn sweep(stopwatch: &mut Stopwatch, execution: &Execution) -> Result<Layout, Halt> {
    let (layout, mut simulation) = stopwatch.time(execution)?;
    let (simulation, steps) = (&mut simulation, stopwatch.settings.time.steps_per_cycle() as f64);
    let teams = common_teams(simulation);
    let mut timings = vec![Vec::<Size>::new(); teams.len()];
    for round in (0..stopwatch.repeats).flat_map(|_| 0..rounds(&teams)) {
        // A kernel with few sizes goes through them again.
        let turn = |team: &Team| {
            team.sizes().enumerate().nth(round % team.sizes().count()).expect("a size is legal")
        };
        for team in &teams {
            simulation.device.set_team(team.kernel, turn(team).1)?;
        }
        let seconds = time_kernels(stopwatch, simulation)?;
        for (team, timings) in teams.iter().zip(&mut timings) {
            let (index, size) = turn(team);
            let Some(seconds_per_step) = seconds.get(team.kernel).map(|seconds| seconds / steps) else {
                continue;
            };
            match timings.get_mut(index) {
                Some(known) => known.seconds_per_step = known.seconds_per_step.min(seconds_per_step),
                None => timings.push(Size { size, seconds_per_step }),
            }
        }
    }

    let kernels = Vec::from_iter(teams.iter().zip(timings).map(|(team, sizes)| KernelSweep {
        name: team.kernel,
        limit: team.limit,
        cause: team.cause.clone(),
        default: team.size,
        best: best_size(&sizes, team.size),
        sizes,
    }));
    for kernel in &kernels {
        simulation.device.set_team(kernel.name, kernel.best)?;
    }
    let mut seconds = f64::INFINITY;
    for _ in 0..CLOSING_CYCLES {
        seconds = seconds.min(time_closing_cycle(stopwatch, simulation)?);
    }
    let columns = kernels.iter().zip(&teams).filter(|(_, team)| !team.is_stage);
    let kernel_teams = columns.map(|(kernel, _)| (kernel.name.to_owned(), kernel.best)).collect();
    let execution = Execution { kernel_teams, tile_size: layout.tile_size, ..execution.clone() };
    Ok(Layout { execution, kernels, seconds_per_step: Some(seconds), ..layout })
}

/// The fastest size, unless the default is as fast but for noise.
fn best_size(sizes: &[Size], default: usize) -> usize {
    let handicapped =
        |timed: &Size| timed.seconds_per_step * if timed.size == default { 1.0 - NOISE / 2.0 } else { 1.0 };
    sizes.iter().min_by(|a, b| handicapped(a).total_cmp(&handicapped(b))).map_or(default, |timed| timed.size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_must_beat_the_default_by_more_than_noise() {
        let best = |rival| {
            best_size(
                &[(32, rival), (64, 1.0)].map(|(size, seconds_per_step)| Size { size, seconds_per_step }),
                64,
            )
        };
        assert_eq!([best(0.9), best(0.995), best(1.1), best_size(&[], 64)], [32, 64, 64, 64]);
    }
}
