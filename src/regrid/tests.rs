use approx::assert_abs_diff_eq;

use super::settings::{Grid, GridSize, Interpolation, Latitudes, Station, VerticalAxis};
use super::*;
use crate::fields::Layers;
use crate::mesh::{self, CubeMap, Geometry, LocalMesh, MeshSettings, MeshSource, Node};
use crate::numerics::constants::GRAVITY;
use crate::parallel::Communicator;
use Interpolation::{Bilinear, Spectral};

struct Bench {
    mesh: LocalMesh,
    remapper: Remapper,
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
        let remapper = Remapper::new(Targets::new(grid, domain).unwrap(), &mesh, 1.0, &world).unwrap();
        Self { mesh, remapper }
    }

    fn at_nodes(&self, field: impl Fn(&Node) -> f64) -> Vec<f64> {
        self.mesh.nodes.iter().map(field).collect()
    }

    fn remap(&self, source: Source, method: Interpolation, levels: std::ops::Range<usize>) -> Vec<f64> {
        let mut out = vec![0.0; levels.len() * self.remapper.targets.count()];
        self.remapper.apply(source, method, levels, 0, &mut out);
        out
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
            let remapped = bench.remap(Source::Scalar(&field), Spectral, 0..1);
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
    let bounded =
        |method| bench.remap(Source::Scalar(&field), method, 0..1).iter().all(|q| (0.1..=0.7).contains(q));
    assert!(bounded(Bilinear) && !bounded(Spectral));
}

#[test]
fn flow_across_the_pole_is_sinusoidal_along_the_pole_row() {
    // Solid rotation about the x axis; the pole is a node for even ne, and inside an element for odd.
    let wind = |lon: f64, lat: f64| [-lat.sin() * lon.cos(), lon.sin()];
    for ne in [4, 5] {
        let bench = Bench::new(cube(ne), &globe(36, 19, Latitudes::WithPoles));
        let [u, v] = [0, 1].map(|k| bench.at_nodes(|node| wind(node.lon, node.lat)[k]));
        for (k, source) in [Source::Eastward([&u, &v]), Source::Northward([&u, &v])].into_iter().enumerate() {
            for (value, [lon, lat]) in bench.remap(source, Spectral, 0..1).into_iter().zip(bench.positions())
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
    for source in [Source::Scalar(&u), Source::Eastward([&u, &v]), Source::Northward([&u, &v])] {
        for row in bench.remap(source, Spectral, 0..1).chunks(9) {
            assert_eq!(row[0].to_bits(), row[8].to_bits());
        }
    }
}

#[test]
fn levels_remapped_together_equal_those_remapped_singly() {
    let bench = Bench::new(cube(2), &globe(20, 9, Latitudes::CellCentres));
    let mut field: Vec<f64> =
        (0..3).flat_map(|k| bench.at_nodes(|n| smooth(n.lon + f64::from(k), n.lat))).collect();
    field[7] = f64::NAN;
    let bits = |values: Vec<f64>| values.into_iter().map(f64::to_bits).collect::<Vec<_>>();
    for method in [Spectral, Bilinear] {
        let singly = (0..3).flat_map(|k| bench.remap(Source::Scalar(&field), method, k..k + 1)).collect();
        assert_eq!(bits(bench.remap(Source::Scalar(&field), method, 0..3)), bits(singly));
    }
}

#[test]
fn weights_formed_anew_give_the_bits_of_kept_ones() {
    let Bench { mesh, remapper } = Bench::new(cube(2), &globe(20, 9, Latitudes::Gaussian));
    let claims = locate::owned(&remapper.targets, &mesh, 1.0, &Communicator::solo());
    let [kept, anew] = [true, false].map(|keep_weights| {
        let mut out = vec![0.0; claims.len()];
        let stencils = stencil::Stencils::new(&claims, &mesh, keep_weights);
        stencils.interpolate(Spectral, &mut out, |node| [[(node as f64).sin(); LANES]], |_| [1.0]);
        out
    });
    assert_eq!(kept, anew);
}

#[test]
fn stations_on_nodes_get_the_nodes_values() {
    let nodes = Bench::new(cube(2), &Grid::Native).mesh.nodes;
    let station =
        |node: &Node| Station { name: String::new(), lon: node.lon.to_degrees(), lat: node.lat.to_degrees() };
    let bench = Bench::new(cube(2), &Grid::Stations(nodes.iter().map(station).collect()));
    let field = bench.at_nodes(|node| node.id as f64);
    for method in [Spectral, Bilinear] {
        assert_abs_diff_eq!(
            bench.remap(Source::Scalar(&field), method, 0..1)[..],
            field[..],
            epsilon = 1e-10
        );
    }
}

#[test]
fn missing_values_are_never_blended() {
    let bench = Bench::new(cube(3), &globe(72, 36, Latitudes::CellCentres));
    let field = bench.at_nodes(|node| if node.lat > 0.5 { f64::NAN } else { 3.0 });
    for (value, [_, lat]) in
        bench.remap(Source::Scalar(&field), Spectral, 0..1).into_iter().zip(bench.positions())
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

#[test]
fn more_pressure_levels_than_model_levels_are_linear_in_log_pressure() {
    // Two columns of three layers under a top at 100 hPa, with the ground at 1000 and 700 hPa.
    let interfaces = interface_pressures(1e4, &[3e4, 2e4, 3e4, 2e4, 3e4, 2e4], 2);
    let field = [2.5e4, 2e4, 5.5e4, 4e4, 8.5e4, 6e4].map(f64::ln);
    let wanted: Vec<f64> = (1..=21).map(|k| 5e3 * f64::from(k)).collect();
    let brackets = Brackets::new(&VerticalAxis::Pressure(wanted.clone()), &interfaces, Layers::Midpoints, 2);
    let [held, extended] = [Ends::Held, Ends::Extended].map(|ends| brackets.apply(&field, ends));
    for (level, pressure) in wanted.into_iter().enumerate() {
        for (node, ground) in [1e5, 7e4].into_iter().enumerate() {
            let index = 2 * level + node;
            if (1e4..=ground).contains(&pressure) {
                assert_abs_diff_eq!(extended[index], pressure.ln(), epsilon = 1e-13);
                assert_abs_diff_eq!(
                    held[index],
                    pressure.ln().clamp(field[node], field[4 + node]),
                    epsilon = 1e-13
                );
            } else {
                assert!(held[index].is_nan() && extended[index].is_nan());
            }
        }
    }
}

#[test]
fn heights_are_linear_and_missing_below_ground() {
    let interfaces = [9000.0, 4000.0, 500.0].map(|height| GRAVITY * height);
    let axis = VerticalAxis::Height(vec![0.0, 500.0, 3000.0, 9500.0]);
    let values =
        Brackets::new(&axis, &interfaces, Layers::Interfaces, 1).apply(&[90.0, 40.0, 5.0], Ends::Held);
    assert!(values[0].is_nan() && values[3].is_nan());
    assert_abs_diff_eq!(values[1..3], [5.0, 30.0], epsilon = 1e-13);
}
