//! The settings that output files record.

use std::fmt::Debug;

use super::Settings;
use crate::config::key::{Group, Key};
use crate::config::{Values, code_of};
use crate::dynamics::{
    Clock, FORCINGS, Hybrid, LIMITERS, Levels, REFERENCE_PROFILES, REMAP_METHODS, Subcycles, THETA_FORMS,
    TIME_SCHEMES, TRANSPORTS,
};
use crate::mesh::{CUBE_MAPS, LocalMesh, MeshSource};
use crate::parallel::Communicator;
use crate::storage::Run;

/// Assignments, in the order that they will be written within their groups.
#[derive(Default)]
struct Record(Vec<(Group, String)>);

impl Record {
    /// `Debug` writes a real with the fewest digits that read back exactly, and a name in quotes.
    fn set<T: Debug>(&mut self, assignments: impl IntoIterator<Item = (&'static Key, T)>) {
        self.0.extend(
            assignments.into_iter().map(|(key, value)| (key.group, format!("{} = {value:?}", key.name))),
        );
    }

    fn set_as_given(&mut self, values: &Values) {
        self.0.extend(values.written().map(|(key, value)| (key.group, format!("{} = {value}", key.name))));
    }

    /// Stands for a key whose value is a path or comes from the mesh.
    fn remark(&mut self, key: &Key, remark: &str) {
        self.0.push((key.group, format!("! {}: {remark}", key.name)));
    }

    fn set_or_fitted(&mut self, key: &'static Key, value: Option<f64>) {
        match value {
            Some(value) => self.set([(key, value)]),
            None => self.remark(key, "from the mesh"),
        }
    }
}

impl Settings {
    /// The settings that determine the result, as a namelist. It has nothing on layout, paths,
    /// output, restarts or the run's length, so a continued run records what a straight one does.
    pub fn recorded(&self) -> String {
        let mut record = Record::default();
        self.record_case(&mut record);
        self.record_domain(&mut record);
        self.record_model(&mut record);
        self.record_dissipation(&mut record);
        record.set_as_given(&self.recorded_as_given);
        let mut text = String::new();
        for group in Group::ALL {
            let lines = record.0.iter().filter(|(home, _)| *home == group);
            let body: String = lines.map(|(_, line)| format!("  {line}\n")).collect();
            if !body.is_empty() {
                text += &format!("&{}\n{body}/\n", group.name());
            }
        }
        text
    }

    fn record_case(&self, record: &mut Record) {
        record.set([(Key::test_case, &self.case.name)]);
        record.set_as_given(&self.case.values);
        if self.case.topography.is_some() {
            record.remark(Key::infilenames, "a topography file");
        }
        if self.case.initial.is_some() {
            record.remark(Key::initial_file, "data");
        }
        if !self.formulas.data.is_empty() {
            record.remark(Key::data_files, self.data.origin.as_deref().unwrap_or("data"));
        }
    }

    fn record_domain(&self, record: &mut Record) {
        let planet = self.given_planet;
        match self.mesh.source {
            MeshSource::CubedSphere { ne, map } => {
                record.set([(Key::topology, "cube")]);
                record.set([(Key::ne, ne as i64), (Key::cubed_sphere_map, code_of(CUBE_MAPS, map))]);
            }
            MeshSource::Icosahedral { ne } => {
                record.set([(Key::topology, "icosahedral")]);
                record.set([(Key::ne, ne)]);
            }
            MeshSource::Plane { ne_x, ne_y, lx, ly, sx, sy } => {
                record.set([(Key::topology, "plane")]);
                record.set([(Key::ne_x, ne_x), (Key::ne_y, ne_y)]);
                record.set([(Key::lx, lx), (Key::ly, ly), (Key::sx, sx), (Key::sy, sy)]);
                record.set([(Key::plane_coriolis, planet.plane_coriolis)]);
            }
            MeshSource::File { mesh_scale, .. } => {
                record.remark(Key::mesh_file, "a mesh file");
                record.set([(Key::mesh_scale, mesh_scale), (Key::plane_coriolis, planet.plane_coriolis)]);
            }
        }
        record.set([
            (Key::rearth, planet.radius),
            (Key::omega, planet.omega),
            (Key::rotate_grid, planet.rotate_grid),
        ]);
        record.set([(Key::nlev, self.levels.count())]);
        if let Levels::Table(table) = &self.levels {
            let columns = [&table.a_interface, &table.b_interface, &table.a_mid, &table.b_mid];
            let bytes: Vec<u8> =
                columns.into_iter().flatten().flat_map(|value| value.to_le_bytes()).collect();
            record.remark(
                Key::vfile_int,
                &format!("A and B with hash {}", &blake3::hash(&bytes).to_hex()[..16]),
            );
        }
    }

    fn record_model(&self, record: &mut Record) {
        let Self { time, dynamics, tracers, remap, .. } = self;
        record.set([(Key::theta_hydrostatic_mode, true)]);
        record.set_or_fitted(Key::tstep, time.tstep);
        record.set([(Key::qsplit, time.qsplit), (Key::rsplit, time.rsplit), (Key::qsize, tracers.count)]);
        if let Some(every) = time.split.filter(|_| time.rsplit > 0) {
            record.set([(Key::dt_tracer_factor, time.qsplit), (Key::dt_remap_factor, every)]);
        }
        record.set(
            tracers
                .semi_lagrangian
                .map(|transport| (Key::transport_alg, code_of(TRANSPORTS, Some(transport.basis)))),
        );
        record.set([(Key::moisture, if tracers.moist { "moist" } else { "dry" })]);
        record.set([
            (Key::tstep_type, code_of(TIME_SCHEMES, dynamics.scheme)),
            (Key::theta_advect_form, code_of(THETA_FORMS, dynamics.theta_form)),
            (Key::pgrad_correction, dynamics.pgrad_correction.into()),
            (Key::prescribed_wind, dynamics.prescribed_wind.into()),
            (Key::se_ftype, code_of(FORCINGS, dynamics.forcing)),
            (Key::limiter_option, code_of(LIMITERS, tracers.limiter)),
            (Key::vert_remap_q_alg, code_of(REMAP_METHODS, remap.tracers)),
            (Key::vert_remap_u_alg, code_of(REMAP_METHODS, remap.dynamics)),
        ]);
        record
            .set([(Key::dp3d_thresh, dynamics.thickness_floor), (Key::vtheta_thresh, dynamics.theta_floor)]);
        record.set(dynamics.prescribed_continuity.then_some((Key::prescribed_continuity, true)));
    }

    fn record_dissipation(&self, record: &mut Record) {
        let request = self.dissipation;
        let damps_tracers_after_step = !self.tracers.are_damped_in_stage() && request.nu_q != Some(0.0);
        record.set([(
            Key::hypervis_order,
            if request.damps_dynamics || damps_tracers_after_step { 2 } else { 0 },
        )]);
        record.set([(Key::hypervis_scaling, request.scaling)]);
        for (key, nu) in [
            (Key::nu, request.nu),
            (Key::nu_div, request.nu_div),
            (Key::nu_p, request.nu_p),
            (Key::nu_q, request.nu_q),
        ] {
            record.set_or_fitted(key, nu);
        }
        match request.subcycles {
            Subcycles::Count(count) => record.set([(Key::hypervis_subcycle, count)]),
            Subcycles::ByResolution { .. } | Subcycles::Fitted => record.set([(Key::hypervis_subcycle, -1)]),
        }
        if let Some(Subcycles::Count(count)) = request.tracer_subcycles {
            record.set([(Key::hypervis_subcycle_q, count)]);
        }
        record.set([(Key::hv_ref_profiles, code_of(REFERENCE_PROFILES, request.reference))]);
        if let Some(threshold) = request.theta_correction {
            record.set([(Key::hv_theta_correction, 1)]);
            record.set([(Key::hv_theta_thresh, threshold)]);
        }
        if let Some(sponge) = request.sponge {
            record.set([(Key::hypervis_subcycle_tom, sponge.subcycles)]);
            record.set([
                (Key::nu_top, sponge.nu_top),
                (Key::tom_sponge_start, sponge.start.unwrap_or(0.0)),
                (Key::laplace_scaling, sponge.scaling),
            ]);
        }
    }
}

impl Settings {
    /// What this run's files say of it. `recorded` is the text of [`recorded`](Self::recorded).
    pub fn for_files<'a>(
        &'a self,
        recorded: &'a str,
        clock: Clock,
        levels: &'a Hybrid,
        mesh: &'a LocalMesh,
        world: &'a Communicator,
    ) -> Run<'a> {
        Run {
            case: &self.case.name,
            recorded,
            precision: self.precision,
            mesh_source: &self.mesh.source,
            radius: self.planet.radius,
            tracers: self.tracers.count,
            output_dir: &self.output_dir,
            history: &self.history,
            restart: &self.restart,
            writers: self.writers,
            topography: self.case.topography.as_ref().map(|ground| ground.path.as_path()),
            initial_files: self.case.initial.as_ref().map_or(&[], |files| &files.paths),
            data_files: &self.data.paths,
            formulas: &self.formulas,
            clock,
            levels,
            mesh,
            world,
        }
    }
}
