//! HOMME's final states, from validate/reference.

use std::iter::zip;

use crate::pinned::pinned_hash;
use crate::support::{Sandbox, files_in, largest, repository};

/// Unless the file has its own.
const TOLERANCE: f64 = 1e-9;

/// Each field's largest difference from HOMME's, over its largest magnitude.
fn errors(case: &str, theirs: &hdf5::File) -> Vec<(String, f64)> {
    let (sandbox, config) = (Sandbox::new(), format!("validate/reference/{case}/input.nl"));
    let mut job = sandbox.isobar(["run", &repository(&config), "--out", "."]).set("output_frequency=0");
    let is_earlier = theirs.filename().ends_with("earlier.h5");
    if is_earlier {
        job = job.set(&format!("nmax={}", theirs.dataset("step").unwrap().read_raw::<i32>().unwrap()[0]));
    }
    job.timeout(std::time::Duration::from_secs(900)).succeeds();
    if let Some(hash) = pinned_hash(&config).filter(|_| !is_earlier) {
        assert_eq!(sandbox.json("report.json")["state_hash"], hash, "{case}");
    }
    let ours = hdf5::File::open(sandbox.path("state.h5")).unwrap();
    let read = |file: &hdf5::File, name: &str| file.dataset(name).unwrap().read_raw::<f64>().unwrap();
    assert_eq!(read(&ours, "step"), read(theirs, "step"));

    let [levels, a, b, ps, u, v] = ["levels", "hyai", "hybi", "ps", "u", "v"].map(|name| read(theirs, name));
    let levels = levels.iter().map(|&level| level as usize);
    let thickness = |k: usize| {
        let (delta_a, delta_b) = (a[k + 1] - a[k], b[k + 1] - b[k]);
        ps.iter().map(move |ps| delta_a * 1e5 + delta_b * ps)
    };
    let mut fields = vec![("dp3d".to_owned(), levels.clone().flat_map(thickness).collect::<Vec<_>>())];
    let names = theirs.member_names().unwrap().into_iter().filter(|name| name != "levels" && name != "step");
    fields.extend(names.map(|name| (name.clone(), read(theirs, &name))));

    let error = |(name, expected): (String, Vec<f64>)| {
        let mut got = read(&ours, &name);
        if ours.dataset(&name).unwrap().ndim() == 2 {
            got = levels.clone().flat_map(|k| &got[k * ps.len()..][..ps.len()]).copied().collect();
        }
        assert_eq!(got.len(), expected.len(), "{case}: {name}");
        let scale = match name.as_str() {
            "u" | "v" => largest(zip(&u, &v).map(|(u, v)| u.hypot(*v))),
            _ => largest(expected.iter().copied()),
        };
        let difference = largest(zip(got, expected).map(|(got, expected)| got - expected));
        (name, if scale == 0.0 { difference } else { difference / scale })
    };
    fields.into_iter().map(error).collect()
}

/// Holds all the cases whose names start with one of the letters.
fn hold(letters: &str, count: usize) {
    let folders = std::fs::read_dir(repository("validate/reference")).unwrap();
    let mut cases: Vec<_> = folders.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    cases.retain(|case| letters.contains(&case[..1]));
    cases.sort();
    assert_eq!(cases.len(), count);
    for case in cases {
        for file in files_in(&format!("validate/reference/{case}"), "h5") {
            let theirs = hdf5::File::open(file).unwrap();
            let tolerance = theirs.attr("tolerance").map_or(TOLERANCE, |own| own.read_scalar().unwrap());
            let errors = errors(&case, &theirs);
            let (field, worst) = errors.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            println!("{case}: {worst:.1e}, in {field}");
            assert!(errors.iter().all(|(_, error)| *error <= tolerance), "{case}: {errors:?}");
        }
    }
}

#[test]
fn the_dynamics_match() {
    hold("abc", 7);
}

#[test]
fn tracers_and_dissipation_match() {
    hold("defg", 8);
}

#[test]
fn the_dcmip_cases_match() {
    hold("i", 3);
}

#[test]
fn the_further_options_match() {
    hold("k", 13);
}

#[test]
fn semi_lagrangian_transport_matches() {
    hold("m", 14);
}

#[test]
fn rain_and_the_further_cases_match() {
    hold("n", 17);
}

#[test]
#[ignore = "takes a minute or more: make test-long"]
fn the_wave_matches_at_day_9() {
    hold("h", 2);
}

#[test]
#[ignore = "takes tens of seconds: make test-long"]
fn the_benchmarks_match() {
    hold("j", 2);
}
