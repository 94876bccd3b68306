//! A user's own experiments: their ground, their air, their formulas, and what they do with the results.

mod air;
mod analysis;
mod experiments;
mod files;
mod formulas;
mod ground;
mod nudging;

use crate::support::{Job, Sandbox};

/// The start of `custom`, in a folder of this name.
fn start(sandbox: &Sandbox, command: &str, out: &str) -> Job {
    with(sandbox, command, out, "")
}

/// The same with some assignments of `&isobar_nl`, from the config's third line on.
fn with(sandbox: &Sandbox, command: &str, out: &str, assignments: &str) -> Job {
    let control = "&ctl_nl test_case = 'custom', ne = 4, nmax = 0 /";
    sandbox.write("own.nl", format!("{control}\n&isobar_nl nlev = 12\n{assignments}\n/\n"));
    sandbox.isobar([command, "own.nl", "--out", out])
}

#[track_caller]
fn assert_near(found: &[f64], expected: impl IntoIterator<Item = f64>, tolerance: f64) {
    let expected = Vec::from_iter(expected);
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "value {index} is {found}, not {expected}");
    }
}

fn state(sandbox: &Sandbox, out: &str, name: &str) -> Vec<f64> {
    sandbox.variable(format!("{out}/state.h5"), name)
}

/// Each column's longitude and latitude, in radians.
fn places(sandbox: &Sandbox, out: &str) -> Vec<[f64; 2]> {
    let [lon, lat] = ["lon", "lat"].map(|name| state(sandbox, out, name));
    lon.into_iter().zip(lat).map(|(lon, lat)| [lon.to_radians(), lat.to_radians()]).collect()
}

/// `check` and `run` both end with status 2 and this cause.
#[track_caller]
fn is_refused(sandbox: &Sandbox, keys: &str, cause: &str) {
    start(sandbox, "check", "refused").set(keys).exits(2).complains_once(cause);
    start(sandbox, "run", "refused").set(keys).ranks(2).exits(2).complains_once(cause);
    assert!(!sandbox.path("refused").exists());
}
