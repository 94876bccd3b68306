//! The state hashes of tests/hashes.txt and tests/hashes-single.txt.

use crate::support::{Sandbox, files_in, needs_data, repository};

/// The hash of a config, named from the repository's root.
pub fn pinned_hash(config: &str) -> Option<&'static str> {
    let mut pins = include_str!("../hashes.txt").lines().filter_map(|line| line.split_once(' '));
    pins.find(|&(_, pinned)| pinned == config).map(|(hash, _)| hash)
}

fn pinned_in_single(config: &str) -> Option<&'static str> {
    include_str!("../hashes-single.txt").lines().find_map(|line| line.strip_suffix(config)?.strip_suffix(' '))
}

#[test]
fn every_quick_example_gives_its_hash_in_each_precision() {
    for path in files_in("configs", "nl") {
        let config = path.to_str().unwrap().strip_prefix(&repository("")).unwrap();
        if config.ends_with("ne30.nl") || needs_data(&path) {
            continue;
        }
        for (precision, pinned) in [("double", pinned_hash(config)), ("single", pinned_in_single(config))] {
            let sandbox = Sandbox::new();
            sandbox
                .isobar(["run", "--out", "."])
                .args([&path])
                .set(&format!("ndays=0 nmax=12 precision={precision}"))
                .succeeds();
            assert_eq!(sandbox.json("report.json")["state_hash"].as_str(), pinned, "{config}, {precision}");
        }
    }
}

#[test]
fn every_family_of_reference_cases_has_a_hash() {
    for case in std::fs::read_dir(repository("validate/reference")).unwrap().flatten() {
        let family = format!("validate/reference/{}", &case.file_name().to_str().unwrap()[..1]);
        assert!(case.path().is_file() || include_str!("../hashes.txt").contains(&family), "{family}");
    }
}
