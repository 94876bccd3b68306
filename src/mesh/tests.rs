//! What must hold of every mesh, whatever made it.

use std::f64::consts::PI;
use std::path::{Path, PathBuf};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use proptest::prelude::*;
use proptest::sample::Index;

use super::map::{CORNER_POINTS, point_coordinates};
use super::settings::{CubeMap, MeshSettings, MeshSource};
use super::vector::{cross, dot, norm, scale, subtract};
use super::*;
use crate::numerics::gll::{DERIVATIVE, NP, POINTS, point_weight};
use crate::parallel::Communicator;

const MAPS: [CubeMap; 2] = [CubeMap::Equiangular, CubeMap::ElementLocal];

pub fn data_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data/meshes").join(name)
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn a test with these settings into a long fuzzing run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, ..crate::seeded::seeded() }
}

/// The bytes, with a few stretches replaced by noise or by awkward numbers.
pub fn damaged(bytes: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let awkward =
        ["0", "1", "-", " ", "\n", "e300", "e-300", "nan", "4294967295", "99999999999", "$", "\0\0\0\0"];
    let noise = prop::collection::vec(any::<u8>(), 0..5);
    let patch = prop_oneof![noise, prop::sample::select(awkward.to_vec()).prop_map(Vec::from)];
    prop::collection::vec((any::<Index>(), patch, any::<bool>()), 1..4).prop_map(move |edits| {
        let mut bytes = bytes.clone();
        for (place, patch, keeps_length) in edits {
            let start = place.index(bytes.len());
            let end = bytes.len().min(start + if keeps_length { patch.len() } else { 1 });
            bytes.splice(start..end, patch);
        }
        bytes
    })
}

fn file(name: &str) -> MeshSource {
    MeshSource::File { path: data_file(name), mesh_scale: 1.0 }
}

fn plane(ne_x: usize, ne_y: usize) -> MeshSource {
    MeshSource::Plane { ne_x, ne_y, lx: 3.0, ly: 2.0, sx: -1.0, sy: 0.5 }
}

fn part(source: &MeshSource, assignment: Assignment, rank: usize, ranks: usize) -> LocalMesh {
    let settings = MeshSettings { source: source.clone(), partition_file: None };
    loaded(&settings).build_part(assignment, rank, ranks).unwrap()
}

fn loaded(settings: &MeshSettings) -> GlobalMesh {
    GlobalMesh::load(settings, 1.0, &Communicator::solo()).unwrap()
}

fn position_in(mesh: &LocalMesh, element: &Element, at: [f64; 2]) -> [f64; 3] {
    mesh.map.position(&element.quadrilateral(), at)
}

pub fn whole(source: &MeshSource) -> LocalMesh {
    part(source, Assignment::Configured, 0, 1)
}

fn spheres() -> Vec<MeshSource> {
    let cubes = [1, 2, 3, 6].into_iter().flat_map(|ne| MAPS.map(|map| MeshSource::CubedSphere { ne, map }));
    let triangles = [1, 3].map(|ne| MeshSource::Icosahedral { ne });
    cubes.chain(triangles).chain(["sphere.msh", "cube-exodus.g", "prism-ugrid.nc"].map(file)).collect()
}

fn planes() -> Vec<MeshSource> {
    let periodic = [(1, 1), (2, 1), (1, 3), (2, 2), (5, 4)].map(|(ne_x, ne_y)| plane(ne_x, ne_y));
    periodic.into_iter().chain(["square.msh", "periodic-square.msh", "cylinder.msh"].map(file)).collect()
}

fn all_meshes() -> Vec<MeshSource> {
    [spheres(), planes()].concat()
}

fn by_id(mesh: &LocalMesh) -> Vec<usize> {
    let mut order: Vec<usize> = (0..mesh.elements.len()).collect();
    order.sort_by_key(|&index| mesh.elements[index].id);
    order
}

#[test]
fn node_areas_sum_to_the_sphere() {
    for source in spheres() {
        let area: f64 = whole(&source).nodes.iter().map(|node| node.area).sum();
        assert_relative_eq!(area, 4.0 * PI, max_relative = 2e-14);
    }
}

#[test]
fn nodes_are_numbered_where_they_first_occur() {
    for source in all_meshes() {
        let mesh = whole(&source);
        let mut next = 0;
        for node in by_id(&mesh).into_iter().flat_map(|index| mesh.elements[index].nodes) {
            let id = mesh.nodes[node as usize].id;
            assert!(id <= next, "{source:?}");
            next = next.max(id + 1);
        }
        assert_eq!([next, mesh.nodes.len() as u64], [mesh.global_nodes; 2], "{source:?}");
        let settings = MeshSettings { source, partition_file: None };
        let promised = loaded(&settings).size();
        assert_eq!(promised, MeshSize { elements: mesh.elements.len() as u64, nodes: next });
        assert_eq!(promised.elements, mesh.global_elements);
    }
}

#[test]
fn sharers_place_a_node_alike_and_the_map_inverts() {
    for source in spheres() {
        let mesh = whole(&source);
        for (element, point) in
            mesh.elements.iter().flat_map(|element| (0..POINTS).map(move |p| (element, p)))
        {
            let (node, at) = (&mesh.nodes[element.nodes[point] as usize], point_coordinates(point));
            assert!(element.metric[point].jacobian > 0.0);
            assert!(norm(subtract(position_in(&mesh, element, at), node.position)) < 1e-15);
            assert_abs_diff_eq!(dot(cross(node.east(), node.north()), node.position), 1.0, epsilon = 1e-15);
            assert_abs_diff_eq!(
                mesh.coordinates_in(element, node.position).unwrap()[..],
                at[..],
                epsilon = 1e-13
            );
            assert_eq!(mesh.coordinates_in(element, scale(node.position, -1.0)), None);
        }
    }
}

#[test]
fn every_partition_gives_the_same_bits() {
    let scattered = Assignment::Scattered { seed: 7 };
    for source in all_meshes() {
        let reference = whole(&source);
        let (order, tensor) = (by_id(&reference), reference.viscosity_tensor(3.2));
        for (assignment, ranks) in [(Assignment::Configured, 2), (Assignment::Configured, 7), (scattered, 3)]
        {
            let parts: Vec<LocalMesh> =
                (0..ranks).map(|rank| part(&source, assignment, rank, ranks)).collect();
            let mut rank_of = vec![None; order.len()];
            for mesh in &parts {
                for (element, own_tensor) in mesh.elements.iter().zip(mesh.viscosity_tensor(3.2)) {
                    assert_eq!(rank_of[element.id as usize].replace(mesh.rank), None);
                    let index = order[element.id as usize];
                    let expected = &reference.elements[index];
                    assert_eq!((element.metric, own_tensor), (expected.metric, tensor[index]));
                    assert_eq!(element.nodes.map(|node| mesh.nodes[node as usize].id as u32), expected.nodes);
                }
            }
            for (mesh, index) in parts.iter().flat_map(|mesh| (0..mesh.nodes.len()).map(move |n| (mesh, n))) {
                let id = mesh.nodes[index].id as usize;
                assert_eq!(format!("{:?}", mesh.nodes[index]), format!("{:?}", reference.nodes[id]));
                let placed =
                    |sharer: &Sharer| Sharer { rank: rank_of[sharer.element as usize].unwrap(), ..*sharer };
                assert_eq!(mesh.sharers(index), reference.sharers(id).iter().map(placed).collect::<Vec<_>>());
            }
            assert!(rank_of.iter().all(Option::is_some));
        }
    }
}

#[test]
fn a_partition_file_places_each_cell_unless_it_is_overridden() {
    let ptn = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&ptn, "0\n1\n0\n0\n1\n0\n").unwrap();
    for source in [MeshSource::CubedSphere { ne: 1, map: CubeMap::ElementLocal }, file("cube-exodus.g")] {
        let settings = MeshSettings { source, partition_file: Some(ptn.path().into()) };
        let second_part = |assignment| {
            let mesh = loaded(&settings).build_part(assignment, 1, 2).unwrap();
            by_id(&mesh).into_iter().map(|index| mesh.elements[index].id).collect::<Vec<_>>()
        };
        assert_eq!(second_part(Assignment::Configured), [1, 4]);
        assert_eq!(second_part(Assignment::Internal).len(), 3);
        let alone = loaded(&settings).build(Assignment::Configured, &Communicator::solo());
        assert!(alone.unwrap_err().to_string().contains("it has 2 parts, but the job has only 1 rank"));
    }
}

#[test]
fn nodes_on_the_equator_and_the_prime_meridian_are_exactly_on_them() {
    for map in MAPS {
        let mesh = whole(&MeshSource::CubedSphere { ne: 8, map });
        let count = |is_on: fn(&Node) -> bool| mesh.nodes.iter().filter(|node| is_on(node)).count();
        assert_eq!(count(|node| node.lat.to_bits() == 0), 96);
        assert_eq!(count(|node| node.lon.to_bits() == 0), 49);
        assert_eq!(count(|node| node.lon == PI), 47);
    }
}

#[test]
fn the_metric_has_the_norms_that_homme_prints() {
    let statistics = |ne, map| whole(&MeshSource::CubedSphere { ne, map }).statistics(&Communicator::solo());
    let local = statistics(3, CubeMap::ElementLocal);
    assert_abs_diff_eq!(local.inverse_metric_norm.min, 4.268, epsilon = 5e-4);
    assert_abs_diff_eq!(local.inverse_metric_norm.max, 6.811, epsilon = 5e-4);
    assert_abs_diff_eq!(local.node_spacing.to_degrees(), 10.0, epsilon = 1e-13);
    assert_abs_diff_eq!(statistics(2, CubeMap::Equiangular).inverse_metric_norm.max, 3.820, epsilon = 5e-4);
}

#[test]
fn the_elements_have_the_areas_and_the_distortion_that_homme_prints() {
    let elements = whole(&MeshSource::CubedSphere { ne: 3, map: CubeMap::ElementLocal }).elements;
    let area = Extent::of(elements.iter().map(Element::area));
    assert_abs_diff_eq!(area.max / area.min, 1.205, epsilon = 5e-4);
    let corners = elements.iter().flat_map(|element| CORNER_POINTS.map(|point| element.metric[point]));
    let distortions =
        corners.map(|metric| metric.singular_values()).map(|[larger, smaller]| larger / smaller);
    assert_abs_diff_eq!(Extent::of(distortions).max, 3f64.sqrt(), epsilon = 1e-14);
}

#[test]
fn the_tensor_is_a_matrix_power_at_the_corners() {
    // On the equiangular map, D is continuous inside a face, so its mean over the sharers is itself.
    let mesh = whole(&MeshSource::CubedSphere { ne: 5, map: CubeMap::Equiangular });
    let index = by_id(&mesh)[6];
    let [root, square] = [1.0, 2.0].map(|scaling| mesh.viscosity_tensor(scaling)[index]);
    for point in CORNER_POINTS {
        let [a, b, c] = root[point];
        let expected = [a * a + b * b, b * (a + c), b * b + c * c];
        assert_abs_diff_eq!(square[point][..], expected[..], epsilon = 1e-16);
        // The area correction, which the tensor leaves out, is a few parts in 10⁹ here.
        assert_relative_eq!(a * c - b * b, mesh.elements[index].metric[point].jacobian, max_relative = 1e-6);
    }
}

#[test]
fn a_plane_has_its_area_in_units_of_the_radius_and_its_map_inverts() {
    let in_kilometres = MeshSource::File { path: data_file("square.msh"), mesh_scale: 1000.0 };
    for (source, radius, expected) in
        [(plane(1, 1), 1.0, 6.0), (plane(5, 2), 2.0, 1.5), (in_kilometres, 500.0, 4.0)]
    {
        let mesh =
            build(&MeshSettings { source, partition_file: None }, radius, &Communicator::solo()).unwrap();
        assert_relative_eq!(
            mesh.nodes.iter().map(|node| node.area).sum::<f64>(),
            expected,
            max_relative = 1e-14
        );
        for element in &mesh.elements {
            let found = mesh.coordinates_in(element, position_in(&mesh, element, [0.3, -0.9])).unwrap();
            assert_abs_diff_eq!(found[..], [0.3, -0.9][..], epsilon = 1e-13);
        }
    }
}

/// This holds only if sharers agree on every edge's geometry and on the order of its nodes.
#[test]
fn any_wind_along_the_walls_conserves_mass() {
    for source in all_meshes() {
        let mesh = whole(&source);
        assert_eq!(mesh.has_walls, mesh.nodes.iter().any(|node| node.wall_normal != [0.0; 2]));
        let wind = |node: &Node| node.along_wall(libm::sincos(node.id as f64).into());
        let (mut outflow, mut traffic) = (0.0, 0.0);
        for element in &mesh.elements {
            let flux = |point: usize| {
                let ([u, v], d) = (wind(&mesh.nodes[element.nodes[point] as usize]), element.metric[point].d);
                [d[1][1] * u - d[0][1] * v, d[0][0] * v - d[1][0] * u]
            };
            for (point, l) in (0..POINTS).flat_map(|point| (0..NP).map(move |l| (point, l))) {
                let (i, j) = (point % NP, point / NP);
                let term = DERIVATIVE[i][l] * flux(NP * j + l)[0] + DERIVATIVE[j][l] * flux(NP * l + i)[1];
                outflow += point_weight(point) * term;
                traffic += point_weight(point) * term.abs();
            }
        }
        assert!(outflow.abs() < 1e-15 * traffic, "{source:?}: {outflow} of {traffic}");
    }
}

#[test]
fn wall_normals_point_out_of_the_fluid() {
    for node in whole(&file("square.msh")).nodes {
        let outward =
            [0, 1].map(|k| f64::from(node.position[k] > 1.0 - 1e-9) - f64::from(node.position[k] < 1e-9));
        if outward.contains(&0.0) {
            assert_abs_diff_eq!(node.wall_normal[..], outward[..], epsilon = 1e-14);
        } else {
            assert!(node.wall_normal[0] * outward[0] > 0.0 && node.wall_normal[1] * outward[1] > 0.0);
        }
    }
}

#[test]
fn runs_of_elements_are_compact() {
    let cube = MeshSource::CubedSphere { ne: 15, map: CubeMap::ElementLocal };
    for source in [cube, MeshSource::Icosahedral { ne: 6 }, plane(45, 30)] {
        let mesh = part(&source, Assignment::Configured, 1, 3);
        let distinct_nodes = |run: &[Element]| {
            run.iter().flat_map(|element| element.nodes).collect::<std::collections::BTreeSet<_>>().len()
        };
        let nodes: usize = mesh.elements.chunks(32).map(distinct_nodes).sum();
        // A 4 by 8 block has 10.2 nodes an element, a strip 12.1, and scattered elements 16.
        assert!((nodes as f64) < 10.9 * mesh.elements.len() as f64, "{source:?}: {nodes}");
    }
}
