//! Round trips through the namelist reader, and damaged bytes.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::config::key::Key;
use crate::config::limits;
use crate::dynamics::settings::level_files;
use crate::dynamics::{Hybrid, MeshFit};
use crate::regrid::Grid;
use crate::simulation::settings::whole::load_text;

const WHOLE: &str = "\
&ctl_nl
  test_case = \"jw_baroclinic\", ne = 4 ! a comment
  tstep = 3.d2, qsize = 2, hypervis_order = 2, hypervis_subcycle = -1, theta_hydrostatic_mode = .true.
/
&analysis_nl
  output_frequency(1:2) = 2*3
  output_varnames1 = 'ps', 'Q2', output_prefix = 'it''s'
&end
&isobar_nl output_box1 = 0, 10, -5, 5 kernel_teams = 'a=64' /
";

/// Values at the edges of every type.
const AWKWARD: &[&str] = &[
    "0",
    "-1",
    "1",
    "2",
    "9",
    "1024",
    "2147483647",
    "-2147483647",
    "1e308",
    "1e-320",
    "t",
    "",
    "é",
    "'",
    "1,2",
    "1,2,3,4",
    ",,1",
    "5*1",
    "plane",
    "icosahedral",
    "box",
    "stations",
    "pressure",
    "Cargo.toml",
    "src",
];

/// Cuts a few stretches out, and puts syntax or any bytes in their place.
fn damaged(whole: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let syntax =
        ["'", "\"", "/", "&", "$", "=", "(", ")", ":", ",", "*", "!", "\n", "\t", "é", "-", "2000000000*"];
    let patch =
        prop_oneof![select(syntax.to_vec()).prop_map(Vec::from), prop::collection::vec(any::<u8>(), 0..4)];
    prop::collection::vec((any::<Index>(), 0..4usize, patch), 1..6).prop_map(move |edits| {
        let mut bytes = whole.clone();
        for (at, length, patch) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..(at + length).min(bytes.len()), patch);
        }
        bytes
    })
}

/// A config is either bad input, or settings that the rest of set-up can use.
fn assert_sound(outcome: Result<Loaded>) {
    let Ok(Loaded { settings, .. }) = outcome else { return assert!(refused(outcome).contains("problem")) };
    let clock = settings.time.clock(100.0);
    let dissipation = settings.dissipation.resolve(&clock, MeshFit { nu: 1.0, stable_nu_dt: 1.0 });
    assert!(clock.tstep > 0.0 && clock.tstep.is_finite() && clock.steps_per_cycle() > 0);
    assert!((1..=limits::SUBSTEPS).contains(&dissipation.subcycles) && dissipation.nu >= 0.0);
    assert!((1..=limits::LEVELS).contains(&settings.levels.count()));
    assert!(settings.timing_notices(&clock).len() <= 3 + limits::STREAMS);
    assert!(settings.recorded().contains(&settings.case.name));
}

fn table_forms() -> impl Strategy<Value = Vec<u8>> {
    let Hybrid { a_interface: a, b_interface: b, .. } = Hybrid::built_in(5);
    prop_oneof![damaged(levels::text(&a, &b)), damaged(levels::binary(&a, &b, true))]
}

#[test]
fn the_undamaged_namelist_loads() {
    assert_eq!(accepted(load_text(WHOLE)).settings.history.streams[0].file_name, "it'sjw_baroclinic1.nc");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn strings_and_numbers_read_back_exactly(
        stations in prop::collection::vec(("[a-zé'\"!/&=,*]{1,4}( [A-Z])?", -1e3..1e3, -90.0..90.0), 1..6),
        quote in select(vec!["'", "\""]),
        separator in select(vec![",", " ", " ,\t", "\r\n", ", ! it's = /\n"]),
    ) {
        let stations: Vec<(String, f64, f64)> = stations;
        let quoted = |name: &str| format!("{quote}{}{quote}{separator}", name.replace(quote, &quote.repeat(2)));
        let names: String = stations.iter().map(|(name, ..)| quoted(name)).collect();
        let numbers: String = stations.iter().map(|(_, lon, lat)| format!("{lon:E}{separator}{lat}{separator}")).collect();
        let text = format!("{HEAD}/\n&isobar_nl output_station_names1={names}output_stations1={numbers}/");
        let Grid::Stations(read) = accepted(load_text(&text)).settings.history.streams.remove(0).grid else {
            panic!("no stations in {text}");
        };
        prop_assert_eq!(Vec::from_iter(read.into_iter().map(|at| (at.name, at.lon, at.lat))), stations);
    }

    #[test]
    fn a_damaged_namelist_is_refused_or_sound(bytes in damaged(WHOLE.into())) {
        assert_sound(load_text(&String::from_utf8_lossy(&bytes)));
    }

    #[test]
    fn awkward_overrides_are_refused_or_sound(
        pairs in prop::collection::vec((select(Vec::from_iter(Key::all())), select(AWKWARD)), 1..4),
    ) {
        let assignments: String = pairs.iter().map(|(key, value)| format!("{}={value} ", key.name)).collect();
        assert_sound(with(&assignments));
    }

    #[test]
    fn a_damaged_table_is_refused_or_bounded(bytes in table_forms()) {
        match level_files::parse("table", &bytes) {
            Ok((a, b)) => {
                prop_assert!(a.len() == b.len() && (1..=limits::LEVELS + 1).contains(&a.len()));
                prop_assert!(a.iter().chain(&b).all(|value| value.is_finite()));
            }
            Err(message) => prop_assert!(message.starts_with("table")),
        }
    }
}
