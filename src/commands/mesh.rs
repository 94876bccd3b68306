//! `isobar mesh`: describe a mesh file and partition it.

use std::path::{Path, PathBuf};

use crate::config::counted;
use crate::error::{Error, Result};
use crate::mesh::{Extent, Geometry, Inspection, MOST_PARTS, MeshReport, PartReport, Zones};
use crate::parallel::Communicator;
use crate::simulation::Console;
use crate::storage::write_whole;

/// Up to this many parts are listed one by one.
const MOST_LISTED: usize = 32;

/// Describe a mesh and partition it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  isobar mesh channel.msh
  isobar mesh channel.msh --parts 16 --write channel.ptn --vtk channel.vtk
  mpirun -n 4 isobar mesh channel.msh --partition channel.cpn
  isobar mesh channel.msh --partition channel.ptn --safe 1 --buffer 3")]
pub struct Args {
    /// A gmsh, Exodus, UGRID or MPAS mesh
    file: PathBuf,
    /// Cut it into N parts, as a run on N ranks does [default: the number of ranks]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_PARTS)))]
    parts: Option<u32>,
    /// Take the partition from a .ptn or .cpn file instead
    #[arg(long, value_name = "FILE", conflicts_with = "parts")]
    partition: Option<PathBuf>,
    /// Report each part's core, and a safe zone of N layers of cells round it [default: 1]
    #[arg(long, value_name = "N")]
    safe: Option<u32>,
    /// The same with a buffer of M layers, which include the safe zone's [default: N + 2]
    #[arg(long, value_name = "M")]
    buffer: Option<u32>,
    /// Write the partition, for `partition_file`
    #[arg(long, value_name = "F.ptn", value_parser = |name: &str| named(name, "ptn"))]
    write: Option<PathBuf>,
    /// Write the mesh coloured by part, for ParaView or VisIt
    #[arg(long, value_name = "F.vtk", value_parser = |name: &str| named(name, "vtk"))]
    vtk: Option<PathBuf>,
}

/// Readers go by the extension, and insisting on it keeps a slip from replacing the mesh.
fn named(name: &str, extension: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(name);
    let is_right = path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
    if is_right { Ok(path) } else { Err(format!("the name must end in .{extension}")) }
}

pub fn run(args: &Args, world: &Communicator) -> Result<()> {
    let safe = args.safe.or(args.buffer.map(|buffer| buffer.min(1)));
    let layers = safe.map(|safe| [safe, args.buffer.unwrap_or(safe.saturating_add(2))]);
    if let Some([safe, buffer]) = layers.filter(|[safe, buffer]| safe > buffer) {
        return Err(Error::input(format!(
            "a buffer holds its safe zone, so --buffer {buffer} must be at least --safe {safe}"
        )));
    }
    let (mut inspection, mut lines, mut of_zones) = (None, Vec::new(), Vec::new());
    world.on_root(|| {
        let parts = args.parts.unwrap_or(world.size() as u32);
        let inspection = inspection.insert(Inspection::new(&args.file, args.partition.as_deref(), parts)?);
        inspection.notices().iter().for_each(|notice| log::warn!("{notice}"));
        lines = mesh_lines(&args.file, &inspection.describe());
        of_zones.extend(layers.into_iter().flat_map(|layers| zone_lines(&inspection.zones(layers), layers)));
        args.write.iter().try_for_each(|path| write_whole(path, |out| inspection.write_ptn(out)))?;
        args.vtk.iter().try_for_each(|path| write_whole(path, |out| inspection.write_vtk(out)))
    })?;
    let reports = Inspection::distribute(inspection, world);
    let mut console = Console::standard_output(world.is_root());
    if world.is_root() {
        if reports.len() > 1 || args.parts.is_some() || args.partition.is_some() {
            lines.extend(partition_lines(&reports));
        }
        lines.extend(of_zones);
        lines.extend(args.write.iter().chain(&args.vtk).map(|path| row("Wrote", path.display())));
        console.say(lines.join("\n"));
    }
    console.confirm(world)
}

fn row(label: &str, value: impl std::fmt::Display) -> String {
    format!("{label:<15}{value}")
}

/// Four significant digits.
fn rounded(value: f64) -> String {
    let value: f64 = format!("{value:.3e}").parse().expect("a number reads back");
    if value == 0.0 || (1e-3..1e6).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

fn mesh_lines(path: &Path, mesh: &MeshReport) -> Vec<String> {
    let range = |extent: Extent, unit: f64| {
        format!("{} to {}", rounded(extent.min * unit), rounded(extent.max * unit))
    };
    let degrees = 1f64.to_degrees();
    let (geometry, edge_length, area_unit) = match mesh.geometry {
        Geometry::Sphere => ("sphere".into(), format!("{} degrees", range(mesh.edge_length, degrees)), " sr"),
        Geometry::Plane { lower, upper } => {
            let [x, y] = [0, 1].map(|axis| range(Extent { min: lower[axis], max: upper[axis] }, 1.0));
            (format!("plane, x from {x}, y from {y}"), range(mesh.edge_length, 1.0), "")
        }
    };
    let [sharpest, flattest] =
        [mesh.corner_angle.min, mesh.corner_angle.max].map(|angle| rounded(angle * degrees));
    let (first, second) = (mesh.sharpest_cell, mesh.flattest_cell);
    vec![
        row("Mesh", path.display()),
        row("Surface", geometry),
        row("Cells", format!("{} triangles, {} quadrilaterals", mesh.triangles, mesh.quadrilaterals)),
        row("Vertices", mesh.vertices),
        row("Edges", format!("{}: {} walls, {} periodic", mesh.edges, mesh.wall_edges, mesh.periodic_edges)),
        row("Model grid", format!("{} elements, {} columns", mesh.size.elements, mesh.size.nodes)),
        row("Edge length", edge_length),
        row(
            "Cell area",
            format!("{}{area_unit}, {} in all", range(mesh.cell_area, 1.0), rounded(mesh.total_area)),
        ),
        row(
            "Corner angle",
            format!("{sharpest} degrees in element {first} to {flattest} in element {second}"),
        ),
    ]
}

fn spread(counts: impl ExactSizeIterator<Item = u64> + Clone) -> String {
    let [least, most] = [counts.clone().min(), counts.clone().max()].map(Option::unwrap_or_default);
    format!("{least} to {most} a part, mean {:.1}", counts.clone().sum::<u64>() as f64 / counts.len() as f64)
}

/// A line for each part, unless they are many.
fn table<const N: usize>(heads: [&str; N], parts: impl ExactSizeIterator<Item = [u64; N]>) -> Vec<String> {
    let line = |entries: [String; N]| entries.map(|entry| format!("{entry:>13}")).concat();
    if parts.len() > MOST_LISTED {
        return Vec::new();
    }
    [heads.map(String::from)]
        .into_iter()
        .chain(parts.map(|counts| counts.map(|count| count.to_string())))
        .map(line)
        .collect()
}

fn zone_lines(zones: &[Zones], [safe, buffer]: [u32; 2]) -> Vec<String> {
    let cells: u64 = zones.iter().map(|part| part.core).sum();
    let of = |measure: fn(&Zones) -> u64| spread(zones.iter().map(measure));
    let whole = zones.iter().filter(|part| part.buffer == cells).count();
    let mut lines = vec![
        row("Core", format!("cells: {}", of(|part| part.core))),
        row("Safe zone", format!("with {}: {}", counted(safe, "layer"), of(|part| part.safe_zone))),
        row(
            "Buffer",
            format!(
                "with {}: {}; the whole mesh in {whole}",
                counted(buffer, "layer"),
                of(|part| part.buffer)
            ),
        ),
        row("Buffered parts", of(|part| part.buffered_parts)),
    ];
    let counts =
        |(part, own): (usize, &Zones)| [part as u64, own.core, own.safe_zone, own.buffer, own.buffered_parts];
    lines.extend(table(
        ["part", "core", "safe zone", "buffer", "other parts"],
        zones.iter().enumerate().map(counts),
    ));
    lines
}

fn partition_lines(reports: &[PartReport]) -> Vec<String> {
    type Measure = fn(&PartReport) -> u64;
    let total = |measure: Measure| reports.iter().map(measure).sum::<u64>();
    let spread = |measure: Measure| spread(reports.iter().map(measure));
    let empty = reports.iter().filter(|report| report.cells == 0).count();
    let largest = reports.iter().map(|part| part.elements).max().unwrap_or(0);
    let balance = largest as f64 / (total(|part| part.elements) as f64 / reports.len() as f64);
    let mut lines = vec![
        row("Parts", format!("{}, {empty} empty", reports.len())),
        row("Balance", format!("{balance:.4} (largest part over the mean)")),
        row("Elements", spread(|part| part.elements)),
        row("Edge cut", total(|part| part.cut_edges) / 2),
        row("Neighbours", spread(|part| part.neighbours)),
        row("Ghost cells", spread(|part| part.ghost_cells)),
        row("Halo columns", spread(|part| part.halo_nodes)),
    ];
    let heads = ["part", "cells", "neighbours", "cut edges", "ghost cells", "halo columns"];
    let counts = |part: &PartReport| {
        [part.part, part.cells, part.neighbours, part.cut_edges, part.ghost_cells, part.halo_nodes]
    };
    lines.extend(table(heads, reports.iter().map(counts)));
    lines
}
