//! Tests of loading as a whole.

mod damage;
mod history;
mod layers;
mod levels;
mod meaning;
mod syntax;

use super::whole::load;
use super::{Loaded, Settings};
use crate::config::{Namelist, Sources};
use crate::error::{Error, Result};
use crate::seeded::seeded;

/// The least that a config must say, in a group that is still open.
const HEAD: &str = "&ctl_nl test_case='jw_baroclinic' ne=4 theta_hydrostatic_mode=.true.\n";

/// The least config, under blank-separated `--set` assignments.
fn sources(assignments: &str) -> Sources {
    let assignments = assignments.split_whitespace().map(String::from).collect();
    Sources { namelist: Namelist::Text(format!("{HEAD}/")), assignments, ..Sources::default() }
}

fn with(assignments: &str) -> Result<Loaded> {
    load(&sources(assignments))
}

#[track_caller]
fn settings(assignments: &str) -> Settings {
    accepted(with(assignments)).settings
}

#[track_caller]
fn accepted(outcome: Result<Loaded>) -> Loaded {
    match outcome {
        Ok(loaded) => loaded,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn refused(outcome: Result<Loaded>) -> String {
    match outcome {
        Err(Error::Input(message)) => message,
        other => panic!("expected bad input, got {other:?}"),
    }
}

#[track_caller]
fn assert_says(message: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(message.contains(phrase), "no `{phrase}` in:\n{message}");
    }
}

/// Each set of assignments is refused for just one problem, which the phrase names.
#[track_caller]
fn assert_each_refused(cases: &[(&str, &str)]) {
    for (assignments, phrase) in cases {
        assert_says(&refused(with(assignments)), &[": 1 problem\n", phrase]);
    }
}

/// Each set of assignments draws just one notice, which holds the phrase.
#[track_caller]
fn assert_each_noticed(cases: &[(&str, &str)]) {
    for (assignments, phrase) in cases {
        let notices = accepted(with(assignments)).notices;
        assert_eq!(notices.len(), 1, "{assignments}: {notices:?}");
        assert_says(&notices[0], &[phrase]);
    }
}
