//! `isobar mesh`: describe a mesh file and partition it.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::mesh::{Extent, Geometry, Inspection, MOST_PARTS, MeshReport, PartReport};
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
  mpirun -n 4 isobar mesh channel.msh --partition channel.cpn")]
pub struct Args {
    /// A gmsh, Exodus, UGRID or MPAS mesh
    file: PathBuf,
    /// Cut it into N parts, as a run on N ranks does [default: the number of ranks]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_PARTS)))]
    parts: Option<u32>,
    /// Take the partition from a .ptn or .cpn file instead
    #[arg(long, value_name = "FILE", conflicts_with = "parts")]
    partition: Option<PathBuf>,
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
    let (mut inspection, mut lines) = (None, Vec::new());
    world.on_root(|| {
        let parts = args.parts.unwrap_or(world.size() as u32);
        let inspection = inspection.insert(Inspection::new(&args.file, args.partition.as_deref(), parts)?);
        inspection.notices().iter().for_each(|notice| log::warn!("{notice}"));
        lines = mesh_lines(&args.file, &inspection.describe());
        args.write.iter().try_for_each(|path| write_whole(path, |out| inspection.write_ptn(out)))?;
        args.vtk.iter().try_for_each(|path| write_whole(path, |out| inspection.write_vtk(out)))
    })?;
    let reports = Inspection::distribute(inspection, world);
    let mut console = Console::standard_output(world.is_root());
    if world.is_root() {
        if reports.len() > 1 || args.parts.is_some() || args.partition.is_some() {
            lines.extend(partition_lines(&reports));
        }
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

fn partition_lines(reports: &[PartReport]) -> Vec<String> {
    type Measure = fn(&PartReport) -> u64;
    let total = |measure: Measure| reports.iter().map(measure).sum::<u64>();
    let mean = |measure: Measure| total(measure) as f64 / reports.len() as f64;
    let most = |measure: Measure| reports.iter().map(measure).max().unwrap_or(0);
    let spread = |measure: Measure| {
        let least = reports.iter().map(measure).min().unwrap_or(0);
        format!("{least} to {} a part, mean {:.1}", most(measure), mean(measure))
    };
    let empty = reports.iter().filter(|report| report.cells == 0).count();
    let balance = most(|part| part.elements) as f64 / mean(|part| part.elements);
    let mut lines = vec![
        row("Parts", format!("{}, {empty} empty", reports.len())),
        row("Balance", format!("{balance:.4} (largest part over the mean)")),
        row("Elements", spread(|part| part.elements)),
        row("Edge cut", total(|part| part.cut_edges) / 2),
        row("Neighbours", spread(|part| part.neighbours)),
        row("Ghost cells", spread(|part| part.ghost_cells)),
        row("Halo columns", spread(|part| part.halo_nodes)),
    ];
    if reports.len() <= MOST_LISTED {
        let table_row = |entries: [String; 6]| entries.map(|entry| format!("{entry:>13}")).concat();
        let heads = ["part", "cells", "neighbours", "cut edges", "ghost cells", "halo columns"];
        lines.push(table_row(heads.map(String::from)));
        for part in reports {
            let counts =
                [part.part, part.cells, part.neighbours, part.cut_edges, part.ghost_cells, part.halo_nodes];
            lines.push(table_row(counts.map(|count| count.to_string())));
        }
    }
    lines
}
