//! Where a column kernel's profiles are kept on a GPU.
//!
//! Most are in shared memory. In a large kernel, one that is only ever touched at a phase's own level stays in the registers of that level's thread.

use std::collections::HashMap;
use std::ptr;

use super::layout::LANES;
use crate::kernel::{Address, Body, Code, Loop, Over, Profile, ProfileLevel, Site, Statement, Usage};

/// A kernel with more profiles than this is large.
const FEW_PROFILES: usize = 6;
/// The most chunks of a column that have threads of their own.
const GREATEST_DEPTH: usize = 16;
/// Of profiles, in one thread's registers. More would cost more threads than they save loads.
const MOST_HELD_VALUES: usize = 14;
/// A phase with more instructions has too few registers for all a thread's levels at once.
const LONGEST_HOLDING_PHASE: usize = 120;

#[derive(Default)]
pub struct Profiles {
    pub shared: Vec<Profile>,
    pub held: Vec<Profile>,
    pub is_large: bool,
    /// Chunks of levels that have threads of their own, and the levels that each thread holds.
    pub depth: usize,
    pub rounds: usize,
    /// The held levels above level 0.
    pub ghosts: usize,
}

fn profile_of(site: &Site) -> Option<(Profile, ProfileLevel)> {
    match site.instruction.access() {
        Some((Address::Profile(profile, level), _)) => Some((profile, level)),
        _ => None,
    }
}

impl Profiles {
    pub fn of(code: &Code, usage: &Usage) -> Self {
        if !matches!(code.body, Body::Column { .. }) {
            return Self::default();
        }
        let is_large = usage.profiles > FEW_PROFILES;
        let levels_per_thread = if is_large { 2 } else { 3 };
        let sites = code.sites();
        let mut lengths = HashMap::new();
        sites
            .iter()
            .filter_map(Site::phase)
            .for_each(|phase| *lengths.entry(ptr::from_ref(phase)).or_insert(0) += 1);
        let is_short = |phase: &Loop| lengths[&ptr::from_ref(phase)] <= LONGEST_HOLDING_PHASE;
        let (mut shared, mut held, mut levels) = (Vec::new(), Vec::new(), 0..usage.levels as isize);
        for profile in (0..usage.profiles).map(Profile) {
            let uses = sites.iter().filter(|site| profile_of(site).is_some_and(|(used, _)| used == profile));
            let own_levels = |site: &Site| match (&site.phase()?.over, profile_of(site)?.1) {
                (Over::Levels(levels), ProfileLevel::Near(0)) if is_short(site.phase()?) => {
                    Some(levels.clone())
                }
                _ => None,
            };
            let Some(phases) = uses.map(own_levels).collect::<Option<Vec<_>>>() else {
                shared.push(profile);
                continue;
            };
            let wider =
                phases.iter().fold(levels.clone(), |all, own| all.start.min(own.start)..all.end.max(own.end));
            let fits = is_large
                && (held.len() + 1) * levels_per_thread <= MOST_HELD_VALUES
                && wider.len() <= GREATEST_DEPTH * LANES * levels_per_thread;
            match (phases.is_empty(), fits) {
                (true, _) => {}
                (false, true) => (_, levels) = (held.push(profile), wider),
                (false, false) => shared.push(profile),
            }
        }
        let depth = levels.len().div_ceil(levels_per_thread * LANES).min(GREATEST_DEPTH);
        let (rounds, ghosts) = (levels.len().div_ceil(depth * LANES), levels.start.unsigned_abs());
        Self { shared, held, is_large, depth, rounds, ghosts }
    }

    /// Whether a phase touches one that is held.
    pub fn are_held_in(&self, phase: &[Statement]) -> bool {
        Site::all(phase).iter().filter_map(profile_of).any(|(profile, _)| self.held.contains(&profile))
    }

    /// The macro of column.cu that names a profile at a level.
    pub fn entry(&self, profile: Profile, level: &str) -> String {
        let place = |list: &[Profile]| list.iter().position(|&known| known == profile);
        match place(&self.held) {
            Some(place) => format!("HELD({place})"),
            None => format!("PROFILE({}, {level})", place(&self.shared).expect("the kernel uses it")),
        }
    }
}
