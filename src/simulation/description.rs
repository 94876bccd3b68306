//! The plan of a run in a few lines, and what the user should know before it starts.

use super::Gpus;
use super::memory::MemoryNeed;
use super::mesh_facts::MeshFacts;
use super::settings::Settings;
use crate::config::counted;
use crate::diagnostics::model_time;
use crate::dynamics::settings::Fixer;
use crate::dynamics::stability::{CLOSE_MARGIN, Limit};
use crate::dynamics::{Clock, Dissipation, Parameters, sponge_strength};
use crate::error::Result;
use crate::kernel::Precision;
use crate::mesh::MeshSource;
use crate::parallel::Communicator;
use crate::storage;

pub struct Description {
    /// Headings and their texts.
    lines: Vec<(&'static str, String)>,
    notices: Vec<String>,
    /// The processor of this rank.
    pub hardware: String,
    pub gpus: Gpus,
}

/// The short steps of a small plane take an exponent.
fn seconds(value: f64) -> String {
    let value = value as f32;
    if value < 0.01 { format!("{value:e} s") } else { format!("{value} s") }
}

/// Three significant digits.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

fn case_line(settings: &Settings, parameters: &Parameters) -> String {
    let level = if parameters.clock.rsplit == 0 { "Eulerian level" } else { "floating level" };
    let (levels, tracers) =
        (counted(parameters.levels.count(), level), counted(parameters.tracers.count, "tracer"));
    let precision = if settings.precision == Precision::Single { ", in single precision" } else { "" };
    format!("{}, {levels}, {tracers}{precision}", settings.case.name)
}

fn mesh_line(source: &MeshSource, mesh: &MeshFacts, has_walls: bool) -> String {
    let source = match source {
        MeshSource::CubedSphere { ne, .. } => format!("cubed sphere, ne = {ne}"),
        MeshSource::Icosahedral { ne } => format!("icosahedral triangles, ne = {ne}"),
        MeshSource::Plane { ne_x, ne_y, .. } => format!("periodic plane, {ne_x} by {ne_y}"),
        MeshSource::File { path, .. } => path.display().to_string(),
    };
    let spacing = match rounded(mesh.node_spacing) {
        metres @ ..1e3 => format!("{metres} m"),
        metres => format!("{} km", metres / 1e3),
    };
    let (elements, columns) = (counted(mesh.domain.elements, "element"), mesh.domain.nodes);
    let walls = if has_walls { ", with free-slip walls" } else { "" };
    format!("{source}: {elements}, {columns} columns, about {spacing} apart{walls}")
}

fn time_line(settings: &Settings, clock: &Clock) -> String {
    let cycle = counted(clock.steps_per_cycle(), "step");
    let cycle = match (clock.rsplit, clock.qsplit, clock.split) {
        (0, 1, _) => String::new(),
        (0, ..) => format!(", in cycles of {cycle}"),
        (.., Some(every)) => format!(", in cycles of {cycle}, remapping every {}", counted(every, "step")),
        _ => format!(", remapping every {cycle}"),
    };
    let origin = match settings.time.tstep {
        Some(_) => "",
        None if settings.time.earlier_step == Some(clock.tstep) => " (from the checkpoint)",
        None => " (from the mesh)",
    };
    format!(
        "{} of {}{} to {}{cycle}",
        counted(clock.total_steps, "step"),
        seconds(clock.tstep),
        origin,
        model_time(clock.total_steps as f64 * clock.tstep),
    )
}

fn transport_line(parameters: &Parameters, mesh: &MeshFacts) -> Option<String> {
    let (clock, transport) =
        (parameters.clock, parameters.tracers.semi_lagrangian.filter(|_| parameters.tracers.count > 0)?);
    let fixer = match transport.fixer {
        Fixer::Caas | Fixer::CaasInBlocks => "CAAS",
        Fixer::Qlt | Fixer::QltInBlocks | Fixer::QltOfColumns => "QLT",
        Fixer::Off => "no mass fixer",
    };
    Some(format!(
        "semi-Lagrangian every {}, with {fixer}; a halo of {} allows winds of up to about {} m/s",
        seconds(clock.tracer_step()),
        counted(transport.halo, "ring"),
        rounded(mesh.stability.reach(transport.halo) / clock.tracer_step())
    ))
}

fn parcels_line(settings: &Settings, clock: &Clock, mesh: &MeshFacts) -> Option<String> {
    let parcels = settings.parcels.as_ref()?;
    let origin = parcels
        .file
        .as_ref()
        .map_or("spread evenly by mass".into(), |path| format!("from {}", path.display()));
    Some(format!(
        "{} {origin}; a halo of {} allows winds of up to about {} m/s",
        parcels.batch.count,
        counted(parcels.halo, "ring"),
        rounded(mesh.stability.reach(parcels.halo) / clock.tstep)
    ))
}

fn viscosity_line(settings: &Settings, dissipation: &Dissipation) -> Option<String> {
    let (form, units) = match dissipation.scaling {
        0.0 => ("constant".to_owned(), "m⁴/s"),
        scaling => (format!("tensor of exponent {scaling}"), "1/s"),
    };
    let fitted = if settings.dissipation.needs_fit() { " (from the mesh)" } else { "" };
    let (nu, subcycles) = (rounded(dissipation.nu), counted(dissipation.subcycles, "subcycle"));
    dissipation.damps_dynamics.then(|| format!("{form}, nu = {nu:e} {units}, {subcycles}{fitted}"))
}

fn idle_sponge_notice(Parameters { dissipation, levels, .. }: &Parameters) -> Option<String> {
    let sponge = dissipation.sponge.as_ref()?;
    let notice = "nu_top has no effect, since no level is high enough to lie in the sponge; \
                  use more levels, or set tom_sponge_start to more than the top level's pressure";
    (0..levels.count()).all(|k| sponge_strength(sponge, levels, k) == 0.0).then(|| notice.to_owned())
}

fn wind_through_walls_notice(parameters: &Parameters) -> Option<String> {
    let notice = "a prescribed wind takes no account of this mesh's walls: where it blows through one, \
                  the mass of a tracer is not conserved";
    let is_eulerian = parameters.tracers.semi_lagrangian.is_none();
    (parameters.dynamics.prescribed_wind && parameters.has_walls && is_eulerian).then(|| notice.to_owned())
}

fn idle_leapfrog_notice(parameters: &Parameters, limits: &[Limit]) -> Option<String> {
    let substeps = parameters.dynamics.leapfrog_substeps?;
    let waves = limits.first().filter(|_| !parameters.dynamics.prescribed_wind)?;
    (waves.step < 0.6 * waves.longest).then(|| {
        format!(
            "leapfrog_substeps = {substeps} saves time only with a step near {}; take fewer, or lengthen the step and let \
             the dissipation and the tracers bear that",
            seconds(rounded(CLOSE_MARGIN * waves.longest))
        )
    })
}

fn limit_line(limit: &Limit) -> String {
    let [step, substep, longest] =
        [limit.step, limit.substep(), limit.longest].map(|value| seconds(rounded(value)));
    let line = format!("{}: {substep} of at most about {longest}", limit.process);
    match limit.substeps {
        1 => line,
        count => format!("{line} ({count} substeps to a {} of {step})", limit.step_name),
    }
}

fn limit_notice(limit: &Limit) -> Option<String> {
    let Limit { process, step_name, remedy, .. } = limit;
    let [step, substep, longest] =
        [limit.step, limit.substep(), limit.longest].map(|value| seconds(rounded(value)));
    let culprit = match limit.substeps {
        1 => format!("a {step_name} of {step}"),
        count => format!("a substep of {substep} ({count} to a {step_name} of {step})"),
    };
    (limit.substep() > limit.longest)
        .then(|| format!("{culprit} is past the stability limit of about {longest} for {process}; {remedy}"))
}

impl Description {
    pub(super) fn new(settings: &Settings, parameters: &Parameters, mesh: &MeshFacts) -> Result<Self> {
        let (clock, limits) = (&parameters.clock, mesh.stability.limits(parameters, settings.step_request()));
        let history =
            storage::describe_history(&settings.history, settings.levels.count(), clock, mesh.domain)?;
        let mut lines = vec![
            ("Case", case_line(settings, parameters)),
            ("Mesh", mesh_line(&settings.mesh.source, mesh, parameters.has_walls)),
            ("Time", time_line(settings, clock)),
        ];
        lines.extend(transport_line(parameters, mesh).map(|line| ("Transport", line)));
        lines.extend(parcels_line(settings, clock, mesh).map(|line| ("Parcels", line)));
        lines.extend(viscosity_line(settings, &parameters.dissipation).map(|line| ("Viscosity", line)));
        lines.extend(limits.iter().map(|limit| ("Stable step", limit_line(limit))));
        lines.extend(history.into_iter().map(|stream| ("History", stream)));
        lines.push(("Disk", super::disk_space::describe(settings, clock, mesh.domain)?));

        let mut notices = settings.timing_notices(clock);
        notices.extend(idle_sponge_notice(parameters));
        notices.extend(idle_leapfrog_notice(parameters, &limits));
        notices.extend(wind_through_walls_notice(parameters));
        notices.extend(limits.iter().filter_map(limit_notice));
        notices.extend_from_slice(&mesh.notices);
        Ok(Self { lines, notices, hardware: String::new(), gpus: Gpus::default() })
    }

    pub(super) fn add_restart(&mut self, line: String) {
        self.lines.push(("Restart", line));
    }

    pub(super) fn add_notice(&mut self, notice: &str) {
        self.notices.push(notice.to_owned());
    }

    pub(super) fn add_hardware(&mut self, hardware: &str, ranks: usize, need: MemoryNeed) {
        hardware.clone_into(&mut self.hardware);
        self.lines.push(("Hardware", format!("{}; {hardware}", counted(ranks, "rank"))));
        self.lines.push(("Memory", format!("about {need} for each rank")));
    }

    pub(super) fn add_gpus(&mut self, gpus: Gpus) {
        self.lines.extend(gpus.lines().map(|line| ("GPUs", line)));
        self.lines.extend(gpus.halo_path.map(|path| ("Halos", path.to_owned())));
        self.notices.extend(gpus.notice.clone());
        self.gpus = gpus;
    }

    /// Only the root logs them.
    pub fn log_notices(&self, ranks: &Communicator) {
        if ranks.is_root() {
            self.notices.iter().for_each(|notice| log::warn!("{notice}"));
        }
    }
}

impl std::fmt::Display for Description {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut previous = "";
        let line = |(heading, text): &(&'static str, String)| {
            let shown = if std::mem::replace(&mut previous, heading) == *heading { "" } else { heading };
            format!("{shown:<13}{text}")
        };
        out.write_str(&self.lines.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
