use crate::numerics::gaussian;
use approx::assert_abs_diff_eq;

use super::settings::{Grid, GridSize, Latitudes, Station};
use super::*;
use crate::backend::{Device, DeviceChoice, Execution, Hardware, Program, Scratch, Shape};
use crate::dynamics::VectorField;
use crate::halo::{Plan, Rings};
use crate::mesh::{self, CubeMap, Geometry, LocalMesh, MeshSettings, MeshSource, Node};
use crate::parallel::Communicator;

struct Bench {
    mesh: LocalMesh,
    remapper: Remapper,
    claims: Vec<Claim>,
}

#[derive(Clone, Copy)]
enum Given<'a> {
    Scalar(&'a [f64]),
    Eastward([&'a [f64]; 2]),
    Northward([&'a [f64]; 2]),
}

impl Bench {
    fn new(source: MeshSource, grid: &Grid) -> Self {
        let world = Communicator::solo();
        let mesh = mesh::build(&MeshSettings { source, partition_file: None }, 1.0, &world).unwrap();
        let domain = Domain {
            geometry: mesh.geometry,
            elements: mesh.global_elements,
            nodes: mesh.global_nodes,
            radius: 1.0,
        };
        let (remapper, claims) =
            Remapper::new(Targets::new(grid, domain).unwrap(), &mesh, 1.0, &world).unwrap();
        Self { mesh, remapper, claims }
    }

    fn at_nodes(&self, field: impl Fn(&Node) -> f64) -> Vec<f64> {
        self.mesh.nodes.iter().map(field).collect()
    }

    /// One level, with NaN where it is missing.
    fn remap(&self, given: Given, method: Method) -> Vec<f64> {
        let (execution, ranks) =
            (Execution { device: DeviceChoice::Cpu, ..Execution::default() }, Communicator::solo());
        let (hardware, mut plan) = (
            Hardware::select(&execution, crate::kernel::Precision::Double, &ranks).unwrap(),
            Plan::new(&self.mesh, 16),
        );
        plan.rings = Rings::new(&self.mesh, &plan.tiling, 0, &ranks);
        let mut program = Program::new(Shape::new(&plan, 1, 0, hardware.lanes()));
        let arrays = TargetArrays::declare(&mut program, TargetCounts::of(&self.remapper), true);
        let wind = VectorField { u: program.field("u"), v: program.field("v") };
        let (source, [u, v]) = match given {
            Given::Scalar(values) => (Source::Scalar(wind.u), [values; 2]),
            Given::Eastward(values) | Given::Northward(values) => (
                Source::Wind {
                    wind,
                    is_eastward: matches!(given, Given::Eastward(_)),
                    directions: arrays.directions.unwrap(),
                },
                values,
            ),
        };
        let (launch, result) = arrays.regrid(&mut program, Scratch::default(), source, method, 1);
        let mut device = Device::new(hardware, program, plan, &self.mesh, &execution, &ranks).unwrap();
        arrays.upload(&mut device, &self.remapper.targets, &self.claims);
        device.write_field(wind.u, u);
        device.write_field(wind.v, v);
        device.run(launch);
        let mut values = vec![0.0; self.claims.len()];
        device.read_field(result, &mut values);
        values.into_iter().map(|value| if value == FILL_VALUE { f64::NAN } else { value }).collect()
    }

    /// Each target's longitude and latitude, in radians.
    fn positions(&self) -> Vec<[f64; 2]> {
        let (targets, axes) = (&self.remapper.targets, self.remapper.targets.axes());
        let position = |target| [0, 1].map(|k| axes[k][targets.axis_indices(target)[k]].to_radians());
        (0..targets.count()).map(position).collect()
    }
}

fn cube(ne: usize) -> MeshSource {
    MeshSource::CubedSphere { ne, map: CubeMap::ElementLocal }
}

fn globe(nlon: usize, nlat: usize, latitudes: Latitudes) -> Grid {
    Grid::LatLon { size: Some(GridSize { nlon, nlat }), latitudes, first_longitude: -180.0 }
}

fn smooth(lon: f64, lat: f64) -> f64 {
    (2.0 * lat.cos() * lon.cos() + lat.sin()).sin()
}

#[test]
fn spectral_remapping_converges_at_fourth_order() {
    for map in [CubeMap::ElementLocal, CubeMap::Equiangular] {
        let [coarse, fine] = [8, 16].map(|ne| {
            let bench = Bench::new(MeshSource::CubedSphere { ne, map }, &globe(150, 71, Latitudes::Gaussian));
            let field = bench.at_nodes(|node| smooth(node.lon, node.lat));
            let remapped = bench.remap(Given::Scalar(&field), Method::Spectral);
            let errors = remapped.iter().zip(bench.positions()).map(|(f, [lon, lat])| f - smooth(lon, lat));
            errors.map(|error| error * error).sum::<f64>().sqrt()
        });
        assert_abs_diff_eq!((coarse / fine).log2(), 4.0, epsilon = 0.1);
    }
}

#[test]
fn bilinear_remapping_keeps_bounds_that_spectral_breaks() {
    let bench = Bench::new(cube(3), &globe(96, 49, Latitudes::WithPoles));
    let field = bench.at_nodes(|node| if node.id % 3 == 0 { 0.1 } else { 0.7 });
    let bounded = |method| bench.remap(Given::Scalar(&field), method).iter().all(|q| (0.1..=0.7).contains(q));
    assert!(bounded(Method::Bilinear) && !bounded(Method::Spectral));
}

#[test]
fn flow_across_the_pole_is_sinusoidal_along_the_pole_row() {
    // Solid rotation about the x axis; the pole is a node for even ne, and inside an element for odd.
    let wind = |lon: f64, lat: f64| [-lat.sin() * lon.cos(), lon.sin()];
    for ne in [4, 5] {
        let bench = Bench::new(cube(ne), &globe(36, 19, Latitudes::WithPoles));
        let [u, v] = [0, 1].map(|k| bench.at_nodes(|node| wind(node.lon, node.lat)[k]));
        for (k, source) in [Given::Eastward([&u, &v]), Given::Northward([&u, &v])].into_iter().enumerate() {
            for (value, [lon, lat]) in
                bench.remap(source, Method::Spectral).into_iter().zip(bench.positions())
            {
                let at_polar_node = ne == 4 && lat.cos() < 1e-9;
                assert_abs_diff_eq!(
                    value,
                    wind(lon, lat)[k],
                    epsilon = if at_polar_node { 1e-14 } else { 2e-4 }
                );
            }
        }
    }
}

#[test]
fn zero_and_360_degrees_have_the_same_bits() {
    let size = Some(GridSize { nlon: 9, nlat: 13 });
    let bench = Bench::new(cube(2), &Grid::Box { west: 0.0, east: 360.0, south: -90.0, north: 90.0, size });
    let [u, v] = [0.0, 1.0].map(|shift| bench.at_nodes(|node| smooth(node.lon + shift, node.lat)));
    for source in [Given::Scalar(&u), Given::Eastward([&u, &v]), Given::Northward([&u, &v])] {
        for row in bench.remap(source, Method::Spectral).chunks(9) {
            assert_eq!(row[0].to_bits(), row[8].to_bits());
        }
    }
}

#[test]
fn stations_on_nodes_get_the_nodes_values() {
    let nodes = Bench::new(cube(2), &Grid::Native).mesh.nodes;
    let station =
        |node: &Node| Station { name: String::new(), lon: node.lon.to_degrees(), lat: node.lat.to_degrees() };
    let bench = Bench::new(cube(2), &Grid::Stations(nodes.iter().map(station).collect()));
    let field = bench.at_nodes(|node| node.id as f64);
    for method in [Method::Spectral, Method::Bilinear] {
        assert_abs_diff_eq!(bench.remap(Given::Scalar(&field), method)[..], field[..], epsilon = 1e-10);
    }
}

#[test]
fn missing_values_are_never_blended() {
    let bench = Bench::new(cube(3), &globe(72, 36, Latitudes::CellCentres));
    let field = bench.at_nodes(|node| if node.lat > 0.5 { f64::NAN } else { 3.0 });
    for (value, [_, lat]) in
        bench.remap(Given::Scalar(&field), Method::SpectralOrBilinear).into_iter().zip(bench.positions())
    {
        assert!(
            if value.is_nan() { lat > 0.25 } else { (value - 3.0).abs() < 1e-14 && lat < 0.52 },
            "{value} at {lat}"
        );
    }
}

#[test]
fn automatic_sizes_are_hommes() {
    for (ne, nlon) in
        [(1, 96), (6, 96), (7, 128), (9, 192), (17, 256), (18, 384), (30, 512), (60, 1024), (120, 2048)]
    {
        let domain = Domain { geometry: Geometry::Sphere, elements: 6 * ne * ne, nodes: 0, radius: 1.0 };
        let grid = Grid::LatLon { size: None, latitudes: Latitudes::WithPoles, first_longitude: 0.0 };
        assert_eq!(Targets::new(&grid, domain).unwrap().axes().map(|axis| axis.len()), [nlon, nlon / 2 + 1]);
    }
}

#[test]
fn gaussian_latitudes_integrate_polynomials_exactly() {
    for count in [1, 2, 7, 48] {
        let (degrees, weights) = gaussian::latitudes(count);
        for power in (0..2 * count as i32).step_by(2) {
            let sum: f64 =
                degrees.iter().zip(&weights).map(|(lat, w)| w * lat.to_radians().sin().powi(power)).sum();
            assert_abs_diff_eq!(sum, 2.0 / f64::from(power + 1), epsilon = 1e-13);
        }
    }
}
