//! The description of a run, made on a machine that need not be able to run it.

use super::inputs::{Inputs, initial_atmosphere};
use super::memory::Snapshots;
use super::mesh_facts::MeshFacts;
use super::model::Model;
use super::settings::Settings;
use super::{Description, FreeMemory, MemoryNeed};
use crate::backend::{DeviceChoice, Hardware, Shape};
use crate::error::Result;
use crate::ingest::check_ground;
use crate::mesh::{Assignment, Geometry, GlobalMesh, MeshSource};
use crate::parallel::Communicator;
use crate::storage::earlier_step;
use crate::storage::{self, Checkpoint, Columns, Recording, Run, Search, Start};

/// A finer cubed sphere is not built: its element sizes are scaled from this one's, to within 1%.
const FINEST_BUILT: usize = 96;
/// Up to this one it is built all the same, if input files must be held against it.
const FINEST_FOR_FILES: usize = 256;

/// What a job of `ranks` ranks, or else one like this, would print before its first step. Collective.
pub fn preview(settings: &Settings, ranks: Option<usize>, world: &Communicator) -> Result<Description> {
    let settings = &mut settings.clone();
    settings.time.earlier_step = earlier_step(&settings.restart, &settings.output_dir, world);
    let configured = GlobalMesh::load(&settings.mesh, settings.planet.radius, world)?;
    // One process on a login node says nothing of the job's size.
    let known_ranks = ranks.or((world.size() > 1).then_some(world.size()));
    configured.check_partition_file(known_ranks, world)?;
    let ranks = ranks.unwrap_or(world.size());
    let size = configured.size();
    let (global_mesh, refinement) = stand_in(settings, world)?.unwrap_or((configured, 1.0));
    FreeMemory::of_host(world)
        .holds("building the mesh to check it", MemoryNeed::of_mesh(global_mesh.size(), world.size()))?;

    // A partition file is for the ranks of the real job, which this one need not have.
    let is_real_job = ranks == world.size() && ranks > 1 && refinement == 1.0;
    let assignment = if is_real_job { Assignment::Configured } else { Assignment::Internal };
    let (mesh, mut facts) = MeshFacts::build(settings, global_mesh, assignment, refinement, world)?;
    (facts.domain.elements, facts.domain.nodes) = (size.elements, size.nodes);

    let any_shape = Shape::estimate(1, 1, settings.levels.count(), settings.tracers.count, 1)
        .with_precision(settings.precision);
    let planar = mesh.geometry != Geometry::Sphere;
    let recording =
        Recording::stand_in(&settings.history, &Model::clock_for(settings, facts.stability), planar);
    let (mut model, program) =
        Model::declare(settings, any_shape, mesh.geometry, mesh.has_walls, facts.stability, &recording);
    program.verdict()?;
    program.check_team_names(&settings.execution)?;

    let (hardware, threads) = processor(settings, world);
    let estimate = Model::estimate(settings, size, ranks, threads);
    known_ranks.map_or(Ok(()), |_| estimate.shape().check_size())?;
    let need = MemoryNeed::estimate(&estimate, threads);
    let need = need.with_output(
        settings,
        &model.clock(),
        facts.domain,
        ranks,
        Snapshots::wanted(settings, &model.clock()),
    )?;
    let mut description = Description::new(settings, &model.core.parameters, &facts)?;
    model.case.place_on(&mesh, world);
    let recorded = settings.recorded();
    let run = settings.for_files(&recorded, model.clock(), &model.core.parameters.levels, &mesh, world);
    let columns = if refinement == 1.0 { Columns::OfMesh } else { Columns::Unbuilt(size.nodes) };
    try_inputs(settings, &run, &model, columns, &mut description)?;
    let restart_dir = settings.restart.every.map(|_| &settings.restart.dir);
    world.on_root(|| {
        [&settings.output_dir]
            .into_iter()
            .chain(restart_dir)
            .try_for_each(|folder| storage::Folder::check(folder))
    })?;
    description.add_hardware(&hardware, ranks, need);
    Ok(description)
}

/// Opens the files that the run would start from. That `latest` finds nothing is only a notice, since
/// a job that is still in the queue may yet write it.
fn try_inputs(
    settings: &Settings,
    run: &Run,
    model: &Model,
    columns: Columns,
    description: &mut Description,
) -> Result<()> {
    let check_topography =
        || settings.case.topography.as_ref().map_or(Ok(()), |ground| check_ground(run, ground, columns));
    // An even spread takes long, and only a checkpoint's parcels can refuse it.
    let parcels = settings.parcels.clone().filter(|parcels| parcels.file.is_some() || run.continues());
    let (settings, search) = (&Settings { parcels, ..settings.clone() }, Search::default());
    let opened = search.until_whole(|| {
        let checkpoint = match columns {
            // The case's own ground is much the same on the mesh that stands in.
            Columns::Unbuilt(_) if has_input_files(settings) => {
                check_topography()?;
                if settings.restart.start == Start::New {
                    initial_atmosphere(settings, run, &vec![0.0; run.mesh.nodes.len()])?;
                }
                Checkpoint::open(run, columns, &search)?
            }
            _ => Inputs::open(settings, run, model, &search)?.checkpoint,
        };
        let Some(checkpoint) = checkpoint else { return Ok(None) };
        checkpoint.verify(run)?;
        if columns == Columns::OfMesh && run.continues() {
            storage::check_history(run, &checkpoint)?;
        }
        Ok(Some((checkpoint.path().to_owned(), checkpoint.step())))
    });
    if columns != Columns::OfMesh && has_input_files(settings) {
        description.add_notice(
            "this mesh is too fine to be built here, so its input files are not held against its columns",
        );
    }
    match opened {
        Ok(None) => {}
        Ok(Some((path, step))) => {
            let is_branch = matches!(settings.restart.start, Start::Branch(_));
            let verb = if is_branch { "branches from" } else { "continues" };
            description.add_restart(format!("{verb} {}, which is at step {step}", path.display()));
        }
        Err(why) if search.is_fruitless() => {
            check_topography()?;
            description.add_notice(&format!("as things stand, the run would be refused: {why}"));
        }
        Err(why) => return Err(why),
    }
    Ok(())
}

fn has_input_files(settings: &Settings) -> bool {
    settings.case.topography.is_some() || settings.restart.start != Start::New
}

/// A coarser mesh that will do for the configured one, and how many times coarser it is.
fn stand_in(settings: &Settings, world: &Communicator) -> Result<Option<(GlobalMesh, f64)>> {
    let mut coarser = settings.mesh.clone();
    let MeshSource::CubedSphere { ne: ne @ FINEST_BUILT.., .. } = &mut coarser.source else {
        return Ok(None);
    };
    if *ne <= FINEST_FOR_FILES && has_input_files(settings) {
        return Ok(None);
    }
    let refinement = std::mem::replace(ne, FINEST_BUILT) as f64 / FINEST_BUILT as f64;
    Ok(Some((GlobalMesh::load(&coarser, settings.planet.radius, world)?, refinement)))
}

/// Its name, and its threads if it is a CPU. A login node has no GPU, and its CPU need not be that of the job.
fn processor(settings: &Settings, world: &Communicator) -> (String, Option<usize>) {
    match Hardware::select(&settings.execution, settings.precision, world) {
        Ok(hardware) => (hardware.to_string(), hardware.threads()),
        Err(why) => (
            format!("not available on this machine ({why})"),
            (settings.execution.device != DeviceChoice::Gpu).then_some(1),
        ),
    }
}
