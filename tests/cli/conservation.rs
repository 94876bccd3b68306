//! What transport conserves, and the bounds that its limiters keep.

use isobar::fields::Variable;
use isobar::kernel::Field;
use isobar::mesh::Node;

use crate::support::largest;
use crate::trial::{Trial, distance};

/// A day with each kind of level, limiter and remap.
const SCHEMES: [&str; 8] = [
    "limiter_option=9 vert_remap_q_alg=10 hypervis_scaling=3 nu=3.4e-8",
    "limiter_option=8 vert_remap_q_alg=1 qsplit=2 tstep_type=9 nu=2e18",
    "limiter_option=9 vert_remap_q_alg=0 rsplit=0 tstep_type=8",
    "limiter_option=8 vert_remap_q_alg=11 rsplit=0 qsplit=2 tstep_type=4 nu=2e18",
    "limiter_option=4 vert_remap_q_alg=-1 nu_p=0 tstep_type=1 tstep=300",
    "limiter_option=0 vert_remap_q_alg=1 nu_p=0 topology=icosahedral ne=1 nu=1e18",
    "leapfrog_substeps=4 qsplit=2 nu=2e18",
    "leapfrog_substeps=6 rsplit=0",
];

/// The sum over levels and area, with the rounding error of each addition carried along.
pub fn total(trial: &mut Trial, field: Field) -> f64 {
    let (values, areas) = (trial.read(field), trial.tabulate(|_, node| node.area));
    let (mut sum, mut lost) = (0.0, 0.0);
    for (value, area) in values.iter().zip(areas) {
        let term = value * area - lost;
        lost = ((sum + term) - sum) - term;
        sum += term;
    }
    sum
}

#[test]
fn air_and_tracers_keep_their_mass_to_rounding() {
    for scheme in SCHEMES {
        let mut trial = Trial::new(&format!("nmax=72 tom_sponge_start=50 {scheme}"));
        let (dp, mass) = (trial.fields().state.dp, trial.fields().tracer_mass);
        let fields = [dp, mass.tracer(0), mass.tracer(1), mass.tracer(2)];
        let before = fields.map(|field| total(&mut trial, field));
        trial = trial.run();
        let drifts = [0, 1, 2, 3].map(|i| total(&mut trial, fields[i]) / before[i] - 1.0);
        assert!(largest(drifts) < 1e-14, "{scheme}: {drifts:?}");
    }
}

/// The sponge moves air without its tracers, so it is off.
#[test]
fn a_constant_tracer_stays_constant() {
    for scheme in SCHEMES {
        let ratio = Trial::new(&format!("nmax=72 nu_top=0 {scheme}")).run().variable(Variable::Tracer(2));
        let error = largest(ratio.iter().map(|ratio| ratio - 1.0));
        assert!(error < 1e-12, "{scheme}: {error:e}");
    }
}

/// The mixing ratio after half a day, from patches of two values.
fn stirred(scheme: &str, [low, high]: [f64; 2]) -> Vec<f64> {
    let mut trial = Trial::new(&format!("nmax=36 nu_top=0 qsize=1 {scheme}"));
    let is_high = |node: &Node| (3.0 * node.lon + 0.1).sin() * (4.0 * node.lat + 0.1).sin() > 0.0;
    trial.write_mixing_ratio(0, |_, node| if is_high(node) { high } else { low });
    trial.run().variable(Variable::Tracer(0))
}

/// How far a field strays outside a range.
pub fn excess(values: &[f64], [low, high]: [f64; 2]) -> f64 {
    largest(values.iter().map(|value| value - value.clamp(low, high)))
}

#[test]
fn limiters_8_and_9_make_no_new_extrema() {
    let range = [0.25, 1.0];
    assert!(excess(&stirred("limiter_option=0", range), range) > 1e-2);
    for scheme in
        ["limiter_option=8", "limiter_option=9", "limiter_option=8 rsplit=0", "limiter_option=9 rsplit=0"]
    {
        let excess = excess(&stirred(scheme, range), range);
        assert!(excess < 1e-12, "{scheme}: {excess:e}");
    }
}

#[test]
fn limiter_4_keeps_either_sign_and_treats_both_alike() {
    assert!(excess(&stirred("limiter_option=0", [0.0, -1.0]), [f64::MIN, 0.0]) > 1e-2);
    let [positive, negative] = [1.0, -1.0].map(|sign| stirred("limiter_option=4", [0.0, sign]));
    assert!(excess(&positive, [0.0, f64::MAX]) < 1e-14 && excess(&negative, [f64::MIN, 0.0]) < 1e-14);
    let mirrored: Vec<_> = negative.iter().map(|ratio| -ratio).collect();
    assert!(distance(&mirrored, &positive) < 1e-12 && largest(positive) > 0.9);
}

/// `Q2` of the deformational flow starts between 0.1 and 0.9, and is 0.9 nearly everywhere.
#[test]
fn a_prescribed_wind_makes_new_extrema_unless_the_layers_follow_it() {
    let flow = "test_case=dcmip2012_test1_1 prescribed_wind=1 qsize=4 nu=0 nu_top=0 limiter_option=9 nmax=36";
    let stray = |keys: &str| {
        let mut trial = Trial::new(&format!("{flow} vert_remap_q_alg=10 {keys}"));
        let mass = trial.fields().tracer_mass.tracer(1);
        let before = total(&mut trial, mass);
        trial = trial.run();
        assert!((total(&mut trial, mass) / before - 1.0).abs() < 1e-14, "{keys}");
        excess(&trial.variable(Variable::Tracer(1)), [0.1, 0.9])
    };
    for levels in ["rsplit=0", "rsplit=2"] {
        let [coarse, fine] =
            ["ne=2 nlev=11", "ne=4 nlev=22 tstep=600 nmax=72"].map(|size| stray(&format!("{levels} {size}")));
        // They are the truncation error of the wind's divergence, so they halve with the spacing.
        assert!((1e-3..0.06).contains(&coarse) && fine < coarse / 2.0, "{levels}: {coarse} and {fine}");
    }
    for levels in ["rsplit=0", "rsplit=2", "rsplit=1 qsplit=2"] {
        let stray = stray(&format!("prescribed_continuity=true {levels}"));
        assert!(stray < 1e-12, "{levels}: {stray:e}");
    }
}
