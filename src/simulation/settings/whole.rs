//! The settings of all folders together.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::backend::{Execution, read_execution, read_precision};
use crate::cases::{CaseSettings, assume_custom_defaults, read_case};
use crate::config::key::Key;
use crate::config::{self, Complaint, Namelist, Reader, Sources, Values};
use crate::diagnostics::{DiagnosticsSettings, read_diagnostics};
use crate::dynamics::stability::StepRequest;
use crate::dynamics::{
    DissipationRequest, Dynamics, ForcingInterval, Levels, Remap, Time, Tracers, read_dissipation,
    read_dynamics, read_levels, read_remap, read_tracers,
};
use crate::error::Result;
use crate::fields::Variable;
use crate::fields::formulas::{FormulaSettings, Purpose, read_formulas};
use crate::ingest::{DataFiles, DataSettings};
use crate::kernel::Precision;
use crate::mesh::{MeshSettings, Planet, read_mesh, read_planet};
use crate::physics::{PhysicsSettings, read_physics};
use crate::storage::{
    HistorySettings, Offer, Restart, Start, WriterChoice, read_history, read_restart, read_writers,
};
use crate::transport::parcels::{ParcelSettings, read_parcels};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub mesh: MeshSettings,
    pub planet: Planet,
    /// Before the case has changed it.
    pub given_planet: Planet,
    pub levels: Levels,
    pub time: Time,
    pub dynamics: Dynamics,
    pub dissipation: DissipationRequest,
    pub tracers: Tracers,
    pub remap: Remap,
    pub case: CaseSettings,
    pub physics: PhysicsSettings,
    pub formulas: FormulaSettings,
    pub data: DataSettings,
    pub parcels: Option<ParcelSettings>,
    pub diagnostics: DiagnosticsSettings,
    /// The folder of `state.h5`, `report.json` and the history files. It may not exist yet.
    pub output_dir: PathBuf,
    pub history: HistorySettings,
    pub restart: Restart,
    pub writers: WriterChoice,
    pub precision: Precision,
    pub execution: Execution,
    /// The keys that bear on the result, differ from their defaults, and have no settled form in the record.
    pub recorded_as_given: Values,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    pub settings: Settings,
    /// What the user should be told, once.
    pub notices: Vec<String>,
}

impl Settings {
    pub fn rains(&self) -> bool {
        self.physics.water_tracers() > 0 && self.dynamics.forcing != ForcingInterval::Off
    }

    /// What checkpoints keep of the last cycle's physics.
    pub fn rain_variables(&self) -> impl Iterator<Item = Variable> + use<> {
        [Variable::Precl, Variable::Qflx].into_iter().take(if self.rains() { 2 } else { 0 })
    }

    pub fn step_request(&self) -> StepRequest<'_> {
        let Self { dynamics, time, tracers, dissipation, .. } = self;
        let has_formulas = self.formulas.purposes().any(|purpose| !matches!(purpose, Purpose::Definition(_)));
        let has_own_air = has_formulas || self.case.initial.is_some() || self.case.topography.is_some();
        StepRequest { dynamics, time, tracers, dissipation, has_own_air }
    }

    /// Why the run cannot be made on a plane or on a sphere, if so.
    pub fn objection_to_geometry(&self, planar: bool) -> Option<String> {
        let of_case = self.case.case().objection_to_geometry(planar);
        of_case.or(self.physics.objection_to_geometry(planar)).or_else(|| self.formulas.compile(planar).err())
    }
}

/// Reads and checks a config and its level tables. One error lists all that is wrong with it.
pub fn load(sources: &Sources) -> Result<Loaded> {
    config::read(sources, read_settings).map(|(settings, notices)| Loaded { settings, notices })
}

/// Loads a namelist that is already in memory, with nothing over it.
pub fn load_text(text: &str) -> Result<Loaded> {
    load(&Sources { namelist: Namelist::Text(text.into()), ..Sources::default() })
}

fn read_settings(reader: &mut Reader) -> Settings {
    assume_custom_defaults(reader);
    let (tracers, time) = read_tracers(reader);
    let known_case = read_case(reader);
    let rules = known_case.as_ref().map(CaseSettings::case);
    // HOMME's own planar cases size the plane themselves, so a refused one is not also blamed for that.
    let mesh = read_mesh(reader, rules.map_or(Some(1.0), |case| case.side_of_plane));
    let planar = mesh.source.is_planar();
    if let Some(objection) = rules.zip(planar).and_then(|(case, planar)| case.objection_to_geometry(planar)) {
        reader.refuse(Key::test_case, objection);
    }
    let physics = read_physics(reader, rules.map_or(&[], |case| case.physics), tracers);
    if let Some(objection) =
        physics.objection_to_geometry(planar == Some(true)).filter(|_| reader.is_given(Key::physics))
    {
        reader.refuse(Key::physics, objection);
    }
    let case = known_case.unwrap_or_default();
    let dynamics = read_dynamics(reader);
    let output_dir = PathBuf::from(reader.text(Key::output_dir).unwrap_or(".".into()));
    let restart = read_restart(reader, &time, &output_dir);
    if matches!(restart.start, Start::Branch(_)) && (case.perturbation.is_some() || case.initial.is_some()) {
        reader.notice(
            "runtype = 2 takes its checkpoint as it is, with no initial_file or perturbation; \
             to perturb a checkpoint, name it as initial_file and leave runtype out",
        );
    }
    let (given_planet, mut data) = (read_planet(reader, &mesh.source), DataFiles::open(reader, planar));
    let planet = rules.map_or(given_planet, |case| (case.planet)(reader, given_planet));
    let makes_its_levels = rules.is_some_and(|case| (case.makes_its_levels)(reader));
    let rains = physics.water_tracers() > 0 && dynamics.forcing != ForcingInterval::Off;
    let formulas = read_formulas(reader, (&mesh.source, planet, tracers.count), |name| data.levels_of(name));
    let has_chosen_physics = reader.text(Key::physics).is_some() && physics.processes().next().is_some();
    for (is_given, source) in [(formulas.force(), "formulas give"), (has_chosen_physics, "`physics` gives")] {
        if is_given && dynamics.forcing == ForcingInterval::Off {
            let message = format!("this se_ftype switches off the forcing that {source}");
            reader.refuse(Key::se_ftype, Complaint::new(message, "set it to 0"));
        }
    }
    let precision = read_precision(reader);
    if precision == Precision::Single
        && case.perturbation.is_some()
        && reader.get::<f64>(Key::perturbation) < 1e-4
    {
        reader.notice(
            "single precision rounds most of a perturbation below 1e-4 K away, so members may not differ",
        );
    }
    let parcels = read_parcels(reader, planar, dynamics.leapfrog_substeps);
    Settings {
        data: data.settings(reader, case.initial.as_ref()),
        levels: read_levels(reader, &case.name, makes_its_levels),
        dissipation: read_dissipation(reader, &mesh.source, &time, &dynamics, &tracers),
        remap: read_remap(reader),
        diagnostics: read_diagnostics(reader),
        history: read_history(
            reader,
            &case.name,
            &mesh.source,
            Offer { tracers: tracers.count, rains, formulas: &formulas },
            parcels.as_ref().map(|parcels| parcels.batch),
        ),
        writers: read_writers(reader),
        precision,
        execution: read_execution(reader),
        // Last, when every key that counts has been read.
        recorded_as_given: unsettled(reader, rules.map_or(&[], |case| case.keys)),
        mesh,
        time,
        dynamics,
        tracers,
        case,
        physics,
        planet,
        given_planet,
        formulas,
        parcels,
        restart,
        output_dir,
    }
}

/// The keys that the record gives in a settled form, the same however a config says it. Checkpoints and
/// histories are matched by their record, so this list stays as it is: a new key is recorded as given.
const SETTLED: &str = "test_case infilenames topology geometry ne mesh_file cubed_sphere_map ne_x ne_y lx ly sx sy \
    planar_slice rearth omega rotate_grid mesh_scale plane_coriolis nlev vfile_int vfile_mid vanalytic tstep qsplit \
    rsplit dt_tracer_factor dt_remap_factor theta_hydrostatic_mode integration tstep_type theta_advect_form \
    pgrad_correction dp3d_thresh vtheta_thresh prescribed_wind prescribed_continuity se_ftype dcmip16_mu \
    dcmip16_mu_s dcmip16_mu_q qsize moisture transport_alg limiter_option vert_remap_q_alg vert_remap_u_alg \
    hypervis_order hypervis_scaling nu nu_div nu_p nu_q nu_s hypervis_subcycle hypervis_subcycle_q hv_ref_profiles \
    hv_theta_correction hv_theta_thresh nu_top hypervis_subcycle_tom tom_sponge_start laplace_scaling";

fn unsettled(reader: &mut Reader, of_case: &[&Key]) -> Values {
    let mut keys = reader.departures();
    keys.retain(|key| {
        !SETTLED.split(' ').chain(of_case.iter().map(|key| key.name)).any(|name| name == key.name)
    });
    reader.values(&keys)
}
