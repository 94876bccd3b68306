//! Forcing and moisture, against their formulas worked out column by column.

use isobar::dynamics::Hybrid;
use isobar::fields::Variable;
use isobar::numerics::constants::{GRAVITY, KAPPA, P0, R_DRY, R_VAPOUR};

use crate::trial::{Trial, distance, relative_distance};

/// The length of the small config's step and cycle, s.
const STEP: f64 = 1200.0;
const CYCLE: f64 = 2400.0;

/// R*/R.
fn virtual_factor(humidity: f64) -> f64 {
    1.0 + (R_VAPOUR / R_DRY - 1.0) * humidity
}

/// The pressure halfway through each layer, from the layers' thickness.
fn midpoints(levels: &Hybrid, dp: &[f64]) -> Vec<f64> {
    let nodes = dp.len() / levels.count();
    let above = |i: usize| (i % nodes..i).step_by(nodes).map(|j| dp[j]).sum::<f64>();
    (0..dp.len()).map(|i| levels.top_pressure() + above(i) + dp[i] / 2.0).collect()
}

#[test]
fn vapour_lowers_the_temperature_of_a_given_virtual_temperature() {
    let [mut dry, mut moist] = ["moisture=dry", "moisture=wet"].map(Trial::new);
    let (virtual_temperature, humidity) = (dry.variable(Variable::T), dry.variable(Variable::Tracer(0)));
    let expected: Vec<_> =
        virtual_temperature.iter().zip(humidity).map(|(t, q)| t / virtual_factor(q)).collect();
    assert!(relative_distance(&moist.variable(Variable::T), &expected) < 1e-14);

    // With no forcing, vapour does not act on the dynamics.
    let [dry, moist] = [dry, moist].map(|trial| trial.run().variable(Variable::U));
    assert!(relative_distance(&moist, &dry) < 1e-11);
}

/// Moist air is forced though its case has no physics, so the tendencies written here are applied.
#[test]
fn added_vapour_adds_weight_and_heating_gives_the_temperature_asked_for() {
    for (floats, levels) in [(true, "rsplit=2"), (false, "rsplit=0 qsplit=2")] {
        let mut trial =
            Trial::new(&format!("test_case=pressure_pulse pulse_width=0.5 moisture=wet {levels}"));
        trial.write_mixing_ratio(0, |k, node| 1e-3 * k as f64 * node.lat.cos());
        let (fields, tendencies) = (trial.fields(), trial.tendencies());
        let (levels, nodes) = (trial.model().core.parameters.levels.clone(), trial.nodes().len());
        let vapour = fields.tracer_mass.tracer(0);
        let source = trial.write(tendencies.tracer_mass.tracer(0), |_, node| 1e-2 * node.lon.sin());
        let heating = trial.write(tendencies.temperature, |k, node| 1e-4 * (k as f64 + node.lat));
        let (dp, mass, temperature) =
            (trial.read(fields.state.dp), trial.read(vapour), trial.variable(Variable::T));

        let all = || 0..dp.len();
        let added: Vec<_> = all().map(|i| (CYCLE * source[i]).max(-mass[i])).collect();
        assert!(all().any(|i| added[i] > CYCLE * source[i]), "no sink is clipped");
        let column_sum = |field: &[f64], i: usize| field[i % nodes..].iter().step_by(nodes).sum::<f64>();
        let old_surface = |i| levels.top_pressure() + column_sum(&dp, i);
        let new_surface = |i| old_surface(i) + column_sum(&added, i);
        let new_mass: Vec<_> = all().map(|i| mass[i] + added[i]).collect();
        let new_dp: Vec<_> = all()
            .map(|i| if floats { dp[i] + added[i] } else { levels.thickness(i / nodes, new_surface(i)) })
            .collect();
        let pressure = midpoints(&levels, &new_dp);
        let new_theta_dp: Vec<_> = all()
            .map(|i| {
                let wanted = (temperature[i] + CYCLE * heating[i]) * virtual_factor(new_mass[i] / new_dp[i]);
                wanted * new_dp[i] / (pressure[i] / P0).powf(KAPPA)
            })
            .collect();

        let forced = trial.forced([vapour, fields.state.dp, fields.state.theta_dp]);
        for (index, (got, expected)) in forced.iter().zip([new_mass, new_dp, new_theta_dp]).enumerate() {
            assert!(relative_distance(got, &expected) < 1e-13, "field {index}, floating: {floats}");
        }
    }
}

/// Held and Suarez's physics leaves the second tracer's tendency alone.
#[test]
fn no_sink_takes_more_than_there_is() {
    let mut trial = Trial::new("test_case=held_suarez0");
    let (mass, tendency) = (trial.fields().tracer_mass, trial.tendencies().tracer_mass);
    // The mass, the change asked for, and the outcome.
    let cases = [[5.0, -3.0, 2.0], [5.0, -7.0, 0.0], [0.0, -1.0, 0.0], [-2.0, -1.0, -2.0], [-2.0, 1.0, -1.0]];
    let case = |k: usize| cases[k % cases.len()];
    trial.write(mass.tracer(1), |k, _| case(k)[0]);
    trial.write(tendency.tracer(1), |k, _| case(k)[1] / CYCLE);
    let [forced] = trial.forced([mass.tracer(1)]);
    assert!(distance(&forced, &trial.tabulate(|k, _| case(k)[2])) < 1e-14);
}

#[test]
fn held_suarez_condenses_only_supersaturated_vapour() {
    let mut trial = Trial::new("test_case=held_suarez0");
    let levels = trial.model().core.parameters.levels.clone();
    let vapour_pressure = 100.0 * (53.67957 - 6743.769 / 300.0 - 4.8451 * 300f64.ln()).exp();
    let saturation = |k| R_DRY / R_VAPOUR * vapour_pressure / levels.pressure(k, P0);
    let relative_humidity = |id: u64| [0.0, 0.99, 1.01, 3.0, -0.5, -2.0][id as usize % 6];
    trial.write_mixing_ratio(0, |k, node| relative_humidity(node.id) * saturation(k));

    let expected = trial.tabulate(|k, node| {
        let (humidity, is_lowest) = (relative_humidity(node.id), k + 1 == levels.count());
        let condensation = if humidity.abs() > 1.0 { (1.0 - humidity) * saturation(k) / CYCLE } else { 0.0 };
        let evaporation = f64::from(2.3e-5_f32) * GRAVITY * node.lat.cos().powi(2)
            / (levels.delta_a(k) + 1e5 * levels.delta_b(k));
        condensation + if is_lowest { evaporation } else { 0.0 }
    });
    let [tendency] = trial.forced([trial.tendencies().tracer_mass.tracer(0)]);
    assert!(relative_distance(&tendency, &expected) < 1e-12);
}

/// Uniform air on a plane that does not turn changes only by its forcing.
#[test]
fn se_ftype_decides_when_the_forcing_is_applied() {
    const RATE: f64 = 1e-3;
    for (se_ftype, at_once) in [(0, CYCLE), (2, CYCLE), (4, STEP)] {
        let mut trial = Trial::new(&format!(
            "test_case=pressure_pulse pulse_amplitude=0 topology=plane ne_x=3 ne_y=3 lx=8e6 ly=8e6 \
             plane_coriolis=0 moisture=wet se_ftype={se_ftype}"
        ));
        let (state, tendencies) = (trial.fields().state, trial.tendencies());
        trial.write(tendencies.wind.u, |_, _| RATE);
        trial.write(tendencies.wind.v, |_, _| -RATE);
        trial.write(tendencies.temperature, |_, _| RATE);
        let warmed: Vec<_> = trial.variable(Variable::T).iter().map(|t| t + RATE * CYCLE).collect();
        let [first, whole] = [at_once, CYCLE].map(|time| trial.tabulate(|_, _| RATE * time));

        let [u, v] = trial.forced([state.wind.u, state.wind.v]);
        assert!(distance(&u, &first) < 1e-14 && u.iter().zip(v).all(|(u, v)| *u == -v), "{se_ftype}");
        assert!(distance(&trial.variable(Variable::U), &whole) < 1e-10, "{se_ftype}");
        assert!(distance(&trial.variable(Variable::T), &warmed) < 1e-10, "{se_ftype}");
    }
    for unforced in ["se_ftype=-1", "se_ftype=3"] {
        let mut trial = Trial::new(&format!("test_case=held_suarez0 {unforced}")).run();
        assert!(distance(&trial.variable(Variable::T), &trial.tabulate(|_, _| 300.0)) < 1e-9);
    }
}
