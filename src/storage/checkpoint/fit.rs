//! Whether a checkpoint is one that this run can start from.

use super::format::{FINGERPRINT, PRECISION};
use crate::error::Result;
use crate::kernel::Precision;
use crate::netcdf::File;
use crate::storage::Run;
use crate::storage::run::{SETTINGS_ATTRIBUTE, horizontal_names};

/// How far positions and level coefficients may differ by rounding.
pub const TOLERANCE: f64 = 1e-12;

pub fn check_mesh(run: &Run, file: &File, ncol: usize, fingerprint: Option<&str>) -> Result<()> {
    let stored = file.dimension("ncol").unwrap_or(0);
    let cause = if stored != ncol {
        format!("it has {stored} columns, and this run has {ncol}")
    } else if file.variable(horizontal_names(run.is_planar())[0]).is_none() {
        "one is a plane and the other a sphere".to_owned()
    } else if fingerprint.is_some() && file.attributes.text(FINGERPRINT) != fingerprint {
        "its elements join other columns".to_owned()
    } else {
        return Ok(());
    };
    Err(file.error(format!("it is from another mesh: {cause}")))
}

pub fn check_levels_and_tracers(run: &Run, file: &File) -> Result<()> {
    let table = run.levels;
    let (stored, nlev) = (file.dimension("lev").unwrap_or(0), table.count());
    if stored != nlev {
        return Err(file.error(format!("it has {stored} levels, and this run has {nlev}")));
    }
    for (name, own) in [("hyai", &table.a_interface), ("hybi", &table.b_interface)] {
        let stored = file.read_all(file.require(name)?)?;
        // The last interface is the surface, whatever a table that came close to it said.
        if let Some((stored, own)) = stored.iter().zip(&own[..nlev]).find(|&(a, b)| (a - b).abs() > TOLERANCE)
        {
            return Err(
                file.error(format!("it has other levels: `{name}` is {stored} where this run has {own}"))
            );
        }
    }
    let (stored, qsize) = (file.attributes.number("qsize").unwrap_or(0.0), run.tracers);
    if stored != qsize as f64 {
        return Err(file.error(format!("it has {stored} tracers, and this run has qsize = {qsize}")));
    }
    Ok(())
}

pub fn notice_other_precision(run: &Run, file: &File) {
    let (stored, own) = (file.attributes.text(PRECISION).unwrap_or("double"), run.precision.to_string());
    if stored != own {
        let effect = if run.precision == Precision::Single { ", and rounds the state to that" } else { "" };
        log::warn!(
            "{} was written in {stored} precision; the run goes on in {own}{effect}",
            file.path().display()
        );
    }
}

pub fn check_continuation(run: &Run, file: &File, step: u64) -> Result<()> {
    let clock = run.clock;
    let stored = file.attributes.number("tstep").unwrap_or(f64::NAN);
    let cause = if stored != clock.tstep {
        format!(
            "it was written with tstep = {stored}, and this run has {}; set the same to go on",
            clock.tstep
        )
    } else if !step.is_multiple_of(clock.steps_per_cycle()) {
        format!("its step, {step}, lies inside one of this run's cycles of {}", clock.steps_per_cycle())
    } else if step > clock.total_steps {
        format!(
            "it is at step {step}, past this run's end at {} (nmax and ndays count from the very start)",
            clock.total_steps
        )
    } else {
        // Another precision has its own notice.
        let settings = |text: &str| {
            let assignments = text.lines().filter(|line| line.starts_with(' '));
            Vec::from_iter(
                assignments.filter(|line| !line.trim_start().starts_with(PRECISION)).map(str::to_owned),
            )
        };
        if file.attributes.text(SETTINGS_ATTRIBUTE).map(settings) != Some(settings(run.recorded)) {
            log::warn!(
                "{} was written with other settings; the run goes on with its own",
                file.path().display()
            );
        }
        return Ok(());
    };
    Err(file.error(format!("{cause}; runtype = 2 starts a new count from its state")))
}
