//! Orders of accuracy in time and space, and settings with an exact equivalent.

use approx::assert_abs_diff_eq;
use isobar::fields::Variable;
use isobar::mesh::Node;
use isobar::numerics::constants::P0;

use crate::support::largest;
use crate::trial::{Trial, distance, relative_distance};

const INVISCID: &str = "qsize=0 nu=0 nu_top=0";

/// The wind after 1600 s on Eulerian levels, where only the Runge-Kutta scheme depends on the step.
fn wind_after(case: &str, scheme: u32, steps: u32) -> Vec<f64> {
    let tstep = 1600.0 / f64::from(steps);
    let trial =
        Trial::new(&format!("{INVISCID} {case} rsplit=0 tstep_type={scheme} tstep={tstep} nmax={steps}"));
    trial.run().variable(Variable::V)
}

#[test]
fn each_runge_kutta_scheme_has_its_order() {
    let exact = wind_after("", 5, 256);
    for (scheme, order) in [(1, 2.0), (8, 2.0), (4, 2.0), (5, 3.0), (9, 3.0)] {
        let [coarse, fine] = [16, 32].map(|steps| distance(&wind_after("", scheme, steps), &exact));
        let observed = (coarse / fine).log2();
        assert!((observed - order).abs() < 0.1, "tstep_type {scheme} has order {observed}");
    }
}

/// On a linear problem the error is proportional to c − 1/6, where c is the coefficient of z³ in
/// the scheme's stability polynomial: 0 for the midpoint rule, 1/4 for type 8 and 3/16 for type 4.
#[test]
fn the_second_order_schemes_have_their_error_constants() {
    let ripple = "test_case=pressure_pulse pulse_amplitude=1 pulse_width=0.3";
    let exact = wind_after(ripple, 5, 256);
    let [midpoint, three_stages, five_stages] =
        [1, 8, 4].map(|scheme| distance(&wind_after(ripple, scheme, 64), &exact));
    assert_abs_diff_eq!(three_stages / midpoint, 1.0 / 2.0, epsilon = 0.01);
    assert_abs_diff_eq!(five_stages / midpoint, 1.0 / 8.0, epsilon = 0.01);
}

#[test]
fn the_implicit_explicit_types_are_their_explicit_parts() {
    let wind = |scheme| wind_after("", scheme, 4);
    assert!(wind(7) == wind(4) && wind(10) == wind(4));
    assert!(relative_distance(&wind(9), &wind(5)) < 1e-11);
}

/// Air that turns rigidly about an axis tilted by 45°, balanced by the slope of the ground, is steady
/// if the planet turns about that axis too. Returns the largest change of u in 4 hours, in m/s.
fn drift_of_tilted_rotation(ne: u32, rotate_grid: f64) -> f64 {
    const SPEED: f64 = 20.0;
    let (tstep, nmax) = (2400 / ne, 6 * ne);
    let mut trial = Trial::new(&format!(
        "{INVISCID} test_case=pressure_pulse pulse_amplitude=0 nlev=2 \
         ne={ne} tstep={tstep} nmax={nmax} rotate_grid={rotate_grid}"
    ));
    let (fields, planet) = (trial.fields(), trial.model().core.parameters.planet);
    let (sin, cos) = 45f64.to_radians().sin_cos();
    let u = trial
        .write(fields.state.wind.u, |_, at| SPEED * (at.lat.cos() * cos + at.lon.cos() * at.lat.sin() * sin));
    trial.write(fields.state.wind.v, |_, at| -SPEED * at.lon.sin() * sin);
    let ground = trial.tabulate(|_, &Node { position: [x, _, z], .. }| {
        -(planet.radius * planet.omega + SPEED / 2.0) * SPEED * (z * cos - x * sin).powi(2)
    });
    trial.0.device.write_surface(fields.surface_geopotential, |node| ground[node]);
    distance(&trial.run().variable(Variable::U), &u)
}

#[test]
fn a_steady_flow_converges_at_third_order_or_better() {
    let [coarse, fine] = [6, 12].map(|ne| drift_of_tilted_rotation(ne, 45.0));
    assert!((coarse / fine).log2() > 3.0, "{coarse} and {fine}");
}

#[test]
fn rotate_grid_tilts_the_planets_axis() {
    let [along, upright, against] = [45.0, 0.0, -45.0].map(|tilt| drift_of_tilted_rotation(6, tilt));
    assert!(along < 0.05 && upright > 5.0 && against > 5.0, "{along}, {upright} and {against}");
}

/// On squares of side h the sponge's tensor is a² (h/2a)ˢ times the identity.
#[test]
fn on_squares_laplace_scaling_only_rescales_the_sponge() {
    let state = |nu_top: f64, scaling: f64| {
        let mut trial = Trial::new(&format!(
            "test_case=pressure_pulse pulse_width=0.5 topology=plane ne_x=4 ne_y=4 lx=8e6 ly=8e6 qsize=0 \
             nu=1e10 tom_sponge_start=500 nu_top={nu_top:e} laplace_scaling={scaling}"
        ))
        .run();
        [Variable::U, Variable::V, Variable::T].map(|variable| trial.variable(variable))
    };
    let (radius, side) = (6.376e6_f64, 2e6);
    let (without, plain) = (state(0.0, 0.0), state(2.5e5, 0.0));
    for scaling in [1.0, 2.5] {
        let scaled = state(2.5e5 / (radius * radius * (side / 2.0 / radius).powf(scaling)), scaling);
        for ((without, plain), scaled) in without.iter().zip(&plain).zip(&scaled) {
            assert!(distance(scaled, plain) < 1e-8 * distance(without, plain), "exponent {scaling}");
        }
    }
}

/// The errors of one remap of the mixing ratio exp(p/p₀), from layers that have floated by up to a twentieth of the
/// column: their mean over the middle half of the levels, and their largest in the lowest level.
fn remap_errors(method: i32, levels: usize) -> [f64; 2] {
    let mut trial = Trial::new(&format!(
        "test_case=pressure_pulse pulse_amplitude=0 qsize=1 nlev={levels} vert_remap_q_alg={method}"
    ));
    let (fields, hybrid) = (trial.fields(), trial.model().core.parameters.levels.clone());
    let fixed =
        |k: usize| hybrid.top_pressure() + (0..k).map(|above| hybrid.thickness(above, P0)).sum::<f64>();
    let floated = |k: usize, node: &Node| {
        let depth = (fixed(k) - fixed(0)) / (P0 - fixed(0));
        fixed(k) + 0.05 * P0 * node.lat.sin() * (std::f64::consts::PI * depth).sin()
    };
    let mass = |top: f64, bottom: f64| P0 * (top / P0).exp() * ((bottom - top) / P0).exp_m1();
    trial.write(fields.state.dp, |k, node| floated(k + 1, node) - floated(k, node));
    trial.write(fields.tracer_mass.tracer(0), |k, node| mass(floated(k, node), floated(k + 1, node)));
    trial.0.device.run(trial.0.model.cycle.remap);

    let exact = trial.tabulate(|k, _| mass(fixed(k), fixed(k + 1)) / (fixed(k + 1) - fixed(k)));
    let errors = Vec::from_iter(
        trial.variable(Variable::Tracer(0)).iter().zip(exact).map(|(got, exact)| (got - exact).abs()),
    );
    let (middle, lowest) =
        (&errors[errors.len() / 4..][..errors.len() / 2], &errors[errors.len() - trial.nodes().len()..]);
    [middle.iter().sum::<f64>() / middle.len() as f64, largest(lowest.iter().copied())]
}

/// Parabolas give third order. At the ends, only ghost layers that continue the slope keep the second.
#[test]
fn each_vertical_remap_has_its_order() {
    for (method, at_the_ends) in [(-1, 1.0), (0, 1.0), (1, 1.0), (10, 1.0), (11, 2.0)] {
        let [coarse, fine] = [64, 128].map(|levels| remap_errors(method, levels));
        let [inside, lowest] = [0, 1].map(|part| (coarse[part] / fine[part]).log2());
        assert!(
            inside > 2.9 && lowest > at_the_ends - 0.1,
            "vert_remap_q_alg {method} has orders {inside} and {lowest}"
        );
    }
}
