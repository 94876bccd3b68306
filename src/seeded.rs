//! What the property tests share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests try the same cases on every run.
pub fn seeded() -> Config {
    Config { cases: 256, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
