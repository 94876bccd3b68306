//! Formulas for the ground, the start, the forcing and the output.

use isobar::config::limits::FORMULA_LENGTH;

use super::{assert_near, places, start, state, with};
use crate::support::{SMALL, Sandbox, largest, repository};

const LEVELS: usize = 12;

/// Each level's η, for each column of it.
fn eta(sandbox: &Sandbox, out: &str) -> Vec<f64> {
    let columns = state(sandbox, out, "ps").len();
    state(sandbox, out, "lev").into_iter().flat_map(|eta| vec![eta; columns]).collect()
}

#[test]
fn held_suarez_as_formulas_is_the_built_in_case() {
    let sandbox = &Sandbox::new();
    for example in ["held-suarez", "held-suarez-formulas"] {
        let config = repository(&format!("configs/{example}.nl"));
        sandbox.isobar(["run", &config, "--out", example]).set("ne=3 tstep=1800 ndays=3").succeeds();
    }
    let files = ["held-suarez/state.h5", "held-suarez-formulas/state.h5"];
    sandbox.isobar(["compare", "--fields", "ps,u,v,T", "--rtol", "1e-9"]).args(files).succeeds();
    assert!(largest(state(sandbox, "held-suarez", "u")) > 0.5);
}

#[test]
fn the_start_is_replaced_in_stages_and_the_noise_comes_last() {
    let sandbox = &Sandbox::new();
    let formulas =
        "surface_height = '500*(1 + sin(lat))', initial_ps = 'ps - geos/10', define = 'sigma = p/ps'
        initial_u = 'T/10 + v', initial_v = 'u + distance(0, 0)/radius', initial_T = 'T - 50*(1 - eta)'
        initial_tracer(1) = '0.01*sigma', initial_tracer(3) = 'Q + T/1000'";
    let run = |out| with(sandbox, "run", out, formulas).set("qsize=3 moisture=moist");
    run("out").succeeds();
    let (places, eta) = (places(sandbox, "out"), eta(sandbox, "out"));
    let of = |name| state(sandbox, "out", name);
    let ground = Vec::from_iter(places.iter().map(|[_, lat]| 9.80616 * 500.0 * (1.0 + lat.sin())));
    assert_near(&of("geos"), ground.iter().copied(), 1e-9);
    assert_near(
        &of("ps"),
        ground.iter().map(|geos| 1e5 * (-geos / (287.04 * 300.0)).exp() - geos / 10.0),
        1e-8,
    );
    assert_near(&of("u"), eta.iter().map(|_| 30.0), 1e-9);
    let arcs = places.iter().map(|[lon, lat]| (lat.cos() * lon.cos()).acos());
    assert_near(&of("v"), arcs.cycle().take(eta.len()), 1e-7);
    assert_near(&of("T"), eta.iter().map(|eta| 250.0 + 50.0 * eta), 1e-9);
    assert_near(&of("Q2"), eta.iter().map(|_| 0.0), 0.0);
    assert_near(&of("Q3"), of("Q").into_iter().zip(of("T")).map(|(q, t)| q + t / 1000.0), 1e-12);
    assert!((0.009..0.01).contains(&largest(of("Q"))));

    run("noisy").set("perturbation=0.5").succeeds();
    let noise = largest(state(sandbox, "noisy", "T").into_iter().zip(of("T")).map(|(a, b)| a - b));
    assert!((0.49..0.5).contains(&noise), "{noise}");
}

#[test]
fn forcing_is_per_second_and_of_the_mixing_ratio_and_adds_to_the_physics() {
    let sandbox = &Sandbox::new();
    let formulas = "forcing_T = '1e-8*time', forcing_tracer(2) = '2e-6', define = 'age = time/hour'";
    with(sandbox, "run", "out", formulas)
        .set("tstep=300 nmax=6 qsize=2 output_grid=native output_varnames1=age")
        .succeeds();
    // Each cycle of 600 s takes the tendency of its start.
    assert_near(
        &state(sandbox, "out", "T"),
        eta(sandbox, "out").iter().map(|_| 300.0 + 1e-8 * 1800.0 * 600.0),
        1e-9,
    );
    assert_near(&state(sandbox, "out", "Q2"), eta(sandbox, "out").iter().map(|_| 2e-6 * 1800.0), 1e-15);
    let age = sandbox.variable("out/custom1.nc", "age");
    assert_eq!((age.len(), age[0], age[age.len() - 1]), (2 * 866, 0.0, 0.5));

    let [plain, heated] = ["", "forcing_T = '1e-3'"].map(|formulas| {
        with(sandbox, "run", "out", formulas).set("physics=held_suarez tstep=10 nmax=2").succeeds();
        state(sandbox, "out", "T")
    });
    assert_near(&heated, plain.iter().map(|temperature| temperature + 0.02), 1e-7);
    assert!(largest(plain.iter().map(|temperature| temperature - 300.0)) > 1e-4);
}

#[test]
fn a_plane_has_x_and_y_and_its_distances_go_round() {
    let sandbox = &Sandbox::new();
    let plane = "topology=plane ne_x=3 ne_y=3 lx=3e6 ly=3e6";
    with(sandbox, "run", "out", "initial_u = 'distance(0, 0)/1e6', initial_v = 'y/1e6'")
        .set(plane)
        .succeeds();
    let [x, y] =
        ["x", "y"].map(|name| Vec::from_iter(state(sandbox, "out", name).iter().map(|metres| metres / 1e6)));
    let distances = x.iter().zip(&y).map(|(x, y)| x.min(3.0 - x).hypot(y.min(3.0 - y)));
    assert_near(&state(sandbox, "out", "u"), distances.cycle().take(LEVELS * x.len()), 1e-12);
    assert_near(&state(sandbox, "out", "v"), y.repeat(LEVELS), 1e-12);
    with(sandbox, "check", "out", "initial_u = 'lat'")
        .set(plane)
        .exits(2)
        .complains_once("a plane has no `lat`");
}

#[test]
fn an_option_takes_a_formula_whole_and_files_record_it() {
    let sandbox = &Sandbox::new();
    let options = [
        "--set",
        "initial_tracer(2)=2*max(a, 1)",
        "--set",
        "define=a = min(3, 4), b = a",
        "--set",
        "qsize=2",
    ];
    start(sandbox, "run", "out").args(options).succeeds();
    assert_near(&state(sandbox, "out", "Q2"), eta(sandbox, "out").iter().map(|_| 6.0), 1e-14);
    let file = isobar::netcdf::File::open(&sandbox.path("out/state.h5")).unwrap();
    sandbox.write("recorded.nl", file.attributes.text("settings").unwrap());
    sandbox.isobar(["run", "recorded.nl", "--out", "again"]).set("nmax=0").succeeds();
    sandbox.isobar(["compare", "out/state.h5", "again/state.h5"]).succeeds();
}

#[test]
fn the_longest_chains_fit_on_the_stack() {
    let sandbox = &Sandbox::new();
    let (signs, powers) = ("-".repeat(FORMULA_LENGTH - 1), "a^".repeat(FORMULA_LENGTH / 2 - 1));
    let formulas = format!("define = 'a = ps/ps'\ninitial_u = '{signs}a'\ninitial_v = '{powers}a'");
    with(sandbox, "run", "out", &formulas).succeeds();
    for (wind, value) in [("u", -1.0), ("v", 1.0)] {
        assert_near(&state(sandbox, "out", wind), eta(sandbox, "out").iter().map(|_| value), 0.0);
    }
}

#[test]
fn a_mistake_is_shown_where_it_is_with_the_nearest_name() {
    let sandbox = &Sandbox::new();
    let outcome =
        with(sandbox, "check", "out", "define = 'sigma = p/ps'\nforcing_T = '1 +\n  2*sigam - 1'").exits(2);
    outcome.complains_once("own.nl:5:5").complains_once("^^^^^\n").complains_once("did you mean `sigma`?");
    for (formulas, cause) in [
        ("initial_u = 'omega*radius'", "the planet's rate is `rotation`"),
        ("define = 'up = -omega', initial_T = 'up'", "initial_T cannot use `up`"),
        ("initial_ps = 'T'", "initial_ps cannot use `T`"),
        ("surface_height = 'ps'", "surface_height cannot use `ps`"),
        ("forcing_u = 'sin(t)'", "the time is `time`"),
        ("forcing_u = 'distance(90, 30)'", "angles are radians"),
        ("forcing_u = 'x'", "a sphere has no `x`"),
        ("forcing_u = 'Q'", "there is no tracer `Q`"),
        ("forcing_tracer(2) = '1'", "forcing_tracer(2) has no tracer"),
        ("forcing_u = 'data.u'", "name the files in data_files"),
        ("forcing_u = '1 +'", "ends too soon"),
        ("forcing_u = '1); int x = (2'", "closes nothing"),
        ("define = 'a = b', 'b = 1', forcing_u = 'a'", "unknown name `b`"),
        ("define = 'a = 1', 'a = 2'", "defined twice"),
        ("define = 'T = 1'", "has a meaning already"),
        ("define = 'a ='", "ends too soon"),
        ("define = 'v*T'", "needs a name"),
        ("define = 'a/b = 1'", "is no name"),
        ("forcing_T = 1e-5", "needs quotes"),
    ] {
        with(sandbox, "check", "out", formulas).exits(2).complains_once("1 problem").complains_once(cause);
    }
    with(sandbox, "check", "out", "forcing_u = '1'")
        .set("se_ftype=-1")
        .exits(2)
        .complains_once("switches off");
    with(sandbox, "check", "out", "define = 'step = 1'")
        .set("output_varnames1=step")
        .exits(2)
        .complains_once("of their own");
    let many = Vec::from_iter((0..30).map(|line| {
        format!("'a{line} = {}'", Vec::from_iter((0..99).map(|n| format!("u*{line}.{n}1"))).join("+"))
    }));
    let outcome = with(sandbox, "check", "out", &format!("define = {}", many.join(",\n"))).exits(2);
    assert!(outcome.stderr.contains("more than 4096 different terms"), "{outcome}");
}

#[test]
fn what_is_not_finite_is_traced_to_its_formula_and_place_on_any_layout() {
    let sandbox = &Sandbox::new();
    let root = "define = 'root = sqrt(lat - 0.01)', 'late = ln(1000 - time)'";
    for (formulas, keys, status, cause) in [
        (
            "surface_height = '2*root'",
            "",
            2,
            "the formula root = 'sqrt(lat - 0.01)' is not finite at latitude -35.26°",
        ),
        (
            "initial_ps = 'ps/floor(lat + 0.1)'",
            "",
            2,
            "the formula initial_ps = 'ps/floor(lat + 0.1)' is not finite at lat",
        ),
        (
            "initial_u = 'T*(2*root)'",
            "",
            2,
            "root = 'sqrt(lat - 0.01)' is not finite at level 1, latitude -35.26°",
        ),
        ("initial_T = '15'", "", 2, "below vtheta_thresh"),
        ("initial_tracer(1) = '15'", "qsize=1 moisture=moist", 2, "gives a humidity outside 0 to 1"),
        ("forcing_T = '2*sin(9*lon)*cos(lat)'", "nmax=40", 3, "is held for a cycle of 600 s"),
        ("initial_T = '300 - 500*eta'", "", 2, "is not above 0 K at level"),
        (
            "forcing_T = '1e-9*late'",
            "nmax=8",
            3,
            "by step 6 (1800 s): the formula late = 'ln(1000 - time)' is not finite",
        ),
        (
            "forcing_u = 'if(eta > 0.9, 1/(v - v), 0)'",
            "nmax=2",
            3,
            "forcing_u = 'if(eta > 0.9, 1/(v - v), 0)' is not finite at level 1",
        ),
        ("", "nmax=4 output_varnames1=late", 3, "the formula late = 'ln(1000 - time)' is not finite"),
    ] {
        let run = with(sandbox, "run", "out", &format!("{root}, {formulas}")).set("tstep=300").set(keys);
        let [one, three] = [run.clone(), run.ranks(3)].map(|run| run.exits(status));
        let message = one.stderr.lines().find(|line| line.contains(cause)).unwrap_or_else(|| panic!("{one}"));
        three.complains_once(message);
    }
    with(sandbox, "run", "out", &format!("{root}, forcing_T = 'if(lat > 0.1, root, 0)*1e-6'"))
        .set("nmax=2")
        .succeeds();
}

#[test]
fn a_continued_history_keeps_its_formula_and_its_mean() {
    let sandbox = &Sandbox::new();
    sandbox.write("small.nl", SMALL);
    let run = |out, formula: &str| {
        let keys = "restartfreq=-2 output_frequency=4 output_mean=T output_grid=zonal output_varnames1=flux";
        sandbox
            .isobar(["run", "small.nl", "--out", out, "--resume"])
            .set(keys)
            .set(&format!("define=flux={formula}"))
    };
    run("straight", "v*T").set("nmax=8").succeeds();
    run("broken", "v*T").set("nmax=6").succeeds();
    run("broken", "u*T").set("nmax=8").exits(2).complains_once("no longer matches it in `flux`");
    run("broken", "v*T").set("nmax=8").ranks(2).succeeds();
    assert!(sandbox.read("straight/jw_baroclinic1.nc") == sandbox.read("broken/jw_baroclinic1.nc"));
}

#[test]
fn the_examples_of_a_mountain_and_a_jet_start_in_balance() {
    let sandbox = &Sandbox::new();
    for (example, keys) in [("mountain", "surface_height=0"), ("ensemble", "perturbation=0")] {
        let config = repository(&format!("configs/{example}.nl"));
        sandbox.isobar(["run", &config, "--out", example]).set("ne=6 ndays=0 nmax=16").set(keys).succeeds();
        let [u, v] = ["u", "v"].map(|name| largest(state(sandbox, example, name)));
        assert!(u > 19.0 && v < 0.01 * u, "{example}: {u} and {v} m/s");
    }
}

#[test]
fn the_surface_pressure_of_any_case_follows_a_formula_for_the_ground() {
    let sandbox = &Sandbox::new();
    for (out, formula) in [("flat", ""), ("raised", "surface_height = '100'")] {
        with(sandbox, "run", out, formula).set("test_case=jw_baroclinic").succeeds();
    }
    let [ps, ground, temperature] = ["ps", "geos", "T"].map(|name| state(sandbox, "flat", name));
    let lowest = &temperature[temperature.len() - ps.len()..];
    let expected = (0..ps.len()).map(|i| ps[i] * ((ground[i] - 980.616) / (287.04 * lowest[i])).exp());
    assert_near(&state(sandbox, "raised", "ps"), expected, 1e-6);
}
