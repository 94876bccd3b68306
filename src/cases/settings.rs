//! The configured test case, and what to try in place of one that is not built.

use serde::{Deserialize, Serialize};

use super::case::{Case, Wind};
use super::input_files::{InitialFiles, Topography, read_initial_files, read_topography};
use super::perturbation::Perturbation;
use crate::config::key::{Key, keys};
use crate::config::{Complaint, Reader, Values, closest, excerpt};

keys! {
    Control, Result;

    /// The name of one of the [test cases](test-cases.md). It is required, but with `initial_file` it defaults to `custom`.
    test_case: Word, "", "";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseSettings {
    pub name: String,
    /// Those of the case's own keys.
    pub values: Values,
    pub topography: Option<Topography>,
    /// What replaces the case's own air.
    pub initial: Option<InitialFiles>,
    pub perturbation: Option<Perturbation>,
}

impl CaseSettings {
    pub fn case(&self) -> &'static Case {
        Case::named(&self.name).expect("an unknown case is refused with its config")
    }
}

const SHALLOW_WATER: &str = "is a shallow-water test, and Isobar has no shallow-water model";
const CONVECTION: &str = "is a test of convection, which a hydrostatic model cannot do";

/// HOMME's other cases by the start of their names: why not, and the nearest that runs.
const MISSING: [(&[&str], &str, &str); 6] = [
    (
        &["swtc", "swsj", "vortex", "swirl", "planar_dbl_vrtx"],
        SHALLOW_WATER,
        "jw_baroclinic, or pressure_pulse on any mesh",
    ),
    (&["dcmip2016_test3"], CONVECTION, "dcmip2016_test2"),
    (&["planar_rising", "planar_density", "planar_moist"], CONVECTION, "planar_nonhydro_gravity_wave"),
    (
        &["dcmip2016_test1_pg"],
        "needs a finite-volume physics grid, which Isobar does not have",
        "dcmip2016_test1",
    ),
    (
        &["planar_transport"],
        "is one of HOMME's test cases that Isobar does not have",
        "dcmip2012_test1_3a_conv",
    ),
    (
        &[
            "planar_hydro_mtn",
            "planar_nonhydro_mtn",
            "planar_schar",
            "planar_baroclinic",
            "planar_tropical",
            "planar_supercell",
        ],
        "is a name that HOMME itself has no test for yet",
        "planar_hydro_gravity_wave, or custom",
    ),
];

/// The case, unless it has been refused.
pub fn read_case(reader: &mut Reader) -> Option<CaseSettings> {
    let name: String = reader.optional(Key::test_case).unwrap_or_default();
    let Some(case) = Case::named(&name) else {
        reader.refuse(Key::test_case, refusal(&name));
        return None;
    };
    let is_prescribed = reader.switch(Key::prescribed_wind);
    if reader.get(Key::prescribed_continuity) && !(case.wind == Wind::OverFlatGround && is_prescribed) {
        let help = format!(
            "it goes with prescribed_wind = 1, in {}",
            Case::names(|case| case.wind == Wind::OverFlatGround).join(" or ")
        );
        let complaint = Complaint::new(
            "prescribed_continuity needs a wind that comes from formulas, over flat ground",
            help,
        );
        reader.refuse(Key::prescribed_continuity, complaint);
    }
    if case.wind != Wind::Free && !is_prescribed {
        reader.notice(format!("{name} is defined with prescribed_wind = 1, which is not set"));
    }
    (case.check)(reader);
    Some(CaseSettings {
        values: reader.values(case.keys),
        topography: read_topography(reader, case),
        initial: read_initial_files(reader),
        perturbation: Perturbation::read(reader),
        name,
    })
}

fn refusal(name: &str) -> Complaint {
    let names = Case::names(|_| true);
    let choices = format!("the cases are {}", names.join(", "));
    if name.is_empty() {
        return Complaint::new("test_case is not set in &ctl_nl", choices);
    }
    let shown = excerpt(name);
    match MISSING.iter().find(|(stems, ..)| stems.iter().any(|stem| name.starts_with(stem))) {
        Some((_, reason, nearest)) => {
            Complaint::new(format!("test_case {shown} {reason}"), format!("try {nearest}"))
        }
        None => Complaint::new(
            format!("unknown test_case `{shown}`"),
            closest(name, names).map_or(choices, |near| format!("did you mean `{near}`?")),
        ),
    }
}
