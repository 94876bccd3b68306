//! The options of the dynamics, and the refusal of the equations that are not built.

use serde::{Deserialize, Serialize};

use crate::config::key::{Key, keys};
use crate::config::{Codes, Complaint, Reader};

keys! {
    Control, Result;

    /// Must be true. Unset means true, with a notice.
    theta_hydrostatic_mode: Logical, "", "";
    /// `explicit` or `runge_kutta`, which are the same.
    integration: Word, "explicit", "";
    /// The Runge-Kutta scheme. 5 and 9: five stages, third order. 4, 7 and 10: five stages, second
    /// order. 8: three stages. 1: two stages.
    tstep_type: ANY_INTEGER, "5", "";
    /// Advection of potential temperature. 0: flux form. 1: advective form. 2: their mean.
    theta_advect_form: ANY_INTEGER, "0", "";
    /// 1 removes a reference state's error from the pressure gradient. Not with `theta_advect_form = 2`.
    pgrad_correction: SWITCH, "0", "";
    /// The least thickness of a layer, as a fraction of its reference thickness.
    dp3d_thresh: Between(0.0, 1.0), "0.125", "";
    /// The least virtual potential temperature.
    vtheta_thresh: NonNegative, "100", "K";
    /// 1 takes the state from the test case's formulas, and steps only the tracers.
    prescribed_wind: SWITCH, "0", "";
    /// The test case's forcing. 0 and 2: once a cycle. 4: shared among the dynamics steps. -1 and 3: none.
    se_ftype: ANY_INTEGER, "0", "";
    /// Must not be above 0: the supercell test's viscosity is not built.
    dcmip16_mu: Real, "0", "m²/s";
    /// The same.
    dcmip16_mu_s: Real, "0", "m²/s";
    /// The same.
    dcmip16_mu_q: Real, "-1", "m²/s";
}

keys! {
    Isobar, Result;

    /// With `prescribed_wind`, the layers follow the wind's own divergence in place of the test's
    /// vertical flux, so that tracers gain no new extrema. HOMME has no such mode.
    prescribed_continuity: Logical, ".false.", "";
    /// An even number of leapfrog substeps make each step, in place of the scheme of `tstep_type`. The step may then be
    /// that number over 3.87 times as long as with `tstep_type = 5`. 0 is off. HOMME has no such scheme.
    leapfrog_substeps: Integer(0, 32), "0", "";
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dynamics {
    pub scheme: TimeScheme,
    /// An even number, if that scheme is not used.
    pub leapfrog_substeps: Option<usize>,
    pub theta_form: ThetaForm,
    pub pgrad_correction: bool,
    /// The least thickness of a layer, as a fraction of its reference thickness.
    pub thickness_floor: f64,
    /// The least virtual potential temperature, K.
    pub theta_floor: f64,
    /// The test case's formulas replace the dynamics and their dissipation.
    pub prescribed_wind: bool,
    /// The layers follow that wind's own divergence, and not the test's vertical flux.
    pub prescribed_continuity: bool,
    pub forcing: ForcingInterval,
}

/// The Runge-Kutta scheme, `tstep_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeScheme {
    /// 1: stages of ½ and 1.
    Midpoint,
    /// 8: stages of ½, ½ and 1.
    ThreeStage,
    /// 4, 7 and 10: stages of ¼, ⅙, ⅜, ½ and 1.
    FiveStageSecondOrder,
    /// 5: stages of ⅕, ⅕, ⅓ and ⅔, then ¾ from (5y₁ − y₀)/4.
    FiveStageThirdOrder,
    /// 9: as 5, but the last stage starts from y₁, and (y₁ − y₀)/4 is added after it.
    FiveStageThirdOrderSplit,
}

/// The form of the advection of potential temperature, `theta_advect_form`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ThetaForm {
    /// 0: div(Θv).
    Flux,
    /// 1: θ div(dp v) + dp v·∇θ.
    Advective,
    /// 2: the mean of the two.
    Split,
}

/// When the test case's forcing of wind and temperature is applied, `se_ftype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ForcingInterval {
    /// −1 and 3: never, nor that of the tracers.
    Off,
    /// 0 and 2: all at the start of a cycle.
    EachCycle,
    /// 4: a share before each dynamics step.
    EachStep,
}

pub const TIME_SCHEMES: Codes<TimeScheme> = &[
    (1, TimeScheme::Midpoint),
    (4, TimeScheme::FiveStageSecondOrder),
    (5, TimeScheme::FiveStageThirdOrder),
    (7, TimeScheme::FiveStageSecondOrder),
    (8, TimeScheme::ThreeStage),
    (9, TimeScheme::FiveStageThirdOrderSplit),
    (10, TimeScheme::FiveStageSecondOrder),
];

pub const THETA_FORMS: Codes<ThetaForm> =
    &[(0, ThetaForm::Flux), (1, ThetaForm::Advective), (2, ThetaForm::Split)];

pub const FORCINGS: Codes<ForcingInterval> = &[
    (-1, ForcingInterval::Off),
    (0, ForcingInterval::EachCycle),
    (2, ForcingInterval::EachCycle),
    (3, ForcingInterval::Off),
    (4, ForcingInterval::EachStep),
];

pub fn read_dynamics(reader: &mut Reader) -> Dynamics {
    refuse_other_equations(reader);
    let dynamics = Dynamics {
        scheme: reader.choice(Key::tstep_type, TIME_SCHEMES),
        leapfrog_substeps: leapfrog_substeps(reader),
        theta_form: reader.choice(Key::theta_advect_form, THETA_FORMS),
        pgrad_correction: reader.switch(Key::pgrad_correction),
        thickness_floor: reader.get(Key::dp3d_thresh),
        theta_floor: reader.get(Key::vtheta_thresh),
        prescribed_wind: reader.switch(Key::prescribed_wind),
        prescribed_continuity: reader.get(Key::prescribed_continuity),
        forcing: reader.choice(Key::se_ftype, FORCINGS),
    };
    if dynamics.pgrad_correction && dynamics.theta_form == ThetaForm::Split {
        let complaint =
            Complaint::new("pgrad_correction does not go with theta_advect_form = 2", "use form 0 or 1");
        reader.refuse(Key::pgrad_correction, complaint);
    }
    dynamics
}

fn leapfrog_substeps(reader: &mut Reader) -> Option<usize> {
    let count: usize = reader.get(Key::leapfrog_substeps);
    if count % 2 == 1 {
        let remedy = format!("try {}; an odd number amplifies every wave", count + 1);
        reader.refuse(Key::leapfrog_substeps, Complaint::new("leapfrog_substeps must be even", remedy));
    } else if count > 0 && reader.is_given(Key::tstep_type) {
        reader.notice(format!("tstep_type has no effect while leapfrog_substeps = {count}"));
    }
    (count > 0).then(|| count.next_multiple_of(2))
}

fn refuse_other_equations(reader: &mut Reader) {
    match reader.optional(Key::theta_hydrostatic_mode) {
        Some(true) => {}
        Some(false) => reader.refuse(
            Key::theta_hydrostatic_mode,
            Complaint::new("Isobar has no non-hydrostatic mode", "try theta_hydrostatic_mode = .true."),
        ),
        None => reader.notice(
            "theta_hydrostatic_mode is not set: this run is hydrostatic, where HOMME's theta-l would not be",
        ),
    }
    if reader.get::<String>(Key::integration) == "full_imp" {
        let complaint =
            Complaint::new("Isobar has no implicit time stepping", "try integration = 'explicit'");
        reader.refuse(Key::integration, complaint);
    } else {
        reader.choice(Key::integration, &[("explicit", ()), ("runge_kutta", ())]);
    }
    for key in [Key::dcmip16_mu, Key::dcmip16_mu_s, Key::dcmip16_mu_q] {
        if reader.get::<f64>(key) > 0.0 {
            let message = format!("Isobar does not have the supercell test's viscosity, {}", key.name);
            reader.refuse(key, Complaint::new(message, "set it to 0; nu and nu_top give dissipation"));
        }
    }
}
