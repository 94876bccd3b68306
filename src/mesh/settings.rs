//! The mesh and the planet under it, as a config gives them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config::key::{Key, keys};
use crate::config::limits::ICOSAHEDRON_NE;
use crate::config::{Codes, Complaint, Reader};

keys! {
    Control, Result;

    /// The built-in mesh: `cube`, `icosahedral` or `plane`.
    topology: Word, "cube", "";
    /// `sphere` or `plane`; if set, it must suit `topology`. A mesh file's nodes tell its own.
    geometry: Word, "", "";
    /// Elements along an edge of the cube, or divisions of an edge of the icosahedron. 0 with a `mesh_file`.
    ne: Integer(0, CUBE_NE), "0", "";
    /// A gmsh, Exodus, UGRID or MPAS mesh. `none` and `/dev/null` mean no file.
    mesh_file: Text, "none", "";
    /// 0: equiangular. 2 or -1: bilinear between each element's corners.
    cubed_sphere_map: ANY_INTEGER, "-1", "";
    /// Elements of the plane along x.
    ne_x: Integer(0, PLANE_NE), "0", "";
    /// Elements of the plane along y.
    ne_y: Integer(0, PLANE_NE), "0", "";
    /// The plane's period along x.
    lx: NonNegative, "0", "m";
    /// The plane's period along y.
    ly: NonNegative, "0", "m";
    /// The plane's least x.
    sx: Real, "0", "m";
    /// The plane's least y.
    sy: Real, "0", "m";
    /// Makes the built-in plane a strip of square elements round y = 0, and a gravity wave the same at every y.
    planar_slice: Logical, ".false.", "";
    /// The planet's radius.
    rearth: Positive, "6.376e6", "m";
    /// The planet's rate of rotation.
    omega: Real, "7.292e-5", "1/s";
    /// Tilts the axis of rotation, but neither the mesh nor the initial state.
    rotate_grid: Real, "0", "degrees";
}

keys! {
    Isobar, Result;

    /// The length of one unit of a planar `mesh_file`.
    mesh_scale: Positive, "1", "m";
    /// The Coriolis parameter f on a planar mesh.
    plane_coriolis: Real, "1e-4", "1/s";
}

keys! {
    Isobar, Files;

    /// A `.ptn` or `.cpn` file that gives each cell of the mesh its rank.
    partition_file: Text, "", "";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshSettings {
    pub source: MeshSource,
    pub partition_file: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MeshSource {
    CubedSphere {
        ne: usize,
        map: CubeMap,
    },
    /// Triangles, from `ne` divisions of each edge of an icosahedron.
    Icosahedral {
        ne: usize,
    },
    /// The doubly periodic rectangle from (`sx`, `sy`) to (`sx + lx`, `sy + ly`), in metres.
    Plane {
        ne_x: usize,
        ne_y: usize,
        lx: f64,
        ly: f64,
        sx: f64,
        sy: f64,
    },
    /// `mesh_scale` is metres per mesh unit.
    File {
        path: PathBuf,
        mesh_scale: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CubeMap {
    /// `cubed_sphere_map = 0`.
    Equiangular,
    /// `cubed_sphere_map = 2`: bilinear between the corners.
    ElementLocal,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planet {
    /// Metres.
    pub radius: f64,
    /// Rotation rate, 1/s.
    pub omega: f64,
    /// Tilt of the rotation axis, degrees.
    pub rotate_grid: f64,
    /// The Coriolis parameter of a planar mesh, 1/s.
    pub plane_coriolis: f64,
}

pub const CUBE_MAPS: Codes<CubeMap> =
    &[(0, CubeMap::Equiangular), (2, CubeMap::ElementLocal), (-1, CubeMap::ElementLocal)];

#[derive(Clone, Copy, PartialEq)]
enum Topology {
    Cube,
    Icosahedral,
    Plane,
}

const TOPOLOGIES: &[(&str, Topology)] =
    &[("cube", Topology::Cube), ("icosahedral", Topology::Icosahedral), ("plane", Topology::Plane)];

/// `side` is that of a plane that the config does not size. `None` if it must do so.
pub fn read_mesh(reader: &mut Reader, side: Option<f64>) -> MeshSettings {
    let topology = reader.choice(Key::topology, TOPOLOGIES);
    let planar =
        reader.is_given(Key::geometry).then(|| reader.is_faulty(Key::geometry) || geometry_is_planar(reader));
    let file =
        reader.text(Key::mesh_file).filter(|name| !name.eq_ignore_ascii_case("none") && name != "/dev/null");
    let source = match file {
        Some(name) => file_mesh(reader, &name),
        None => {
            let is_plane = topology == Topology::Plane;
            if planar.is_some_and(|planar| planar != is_plane) {
                let help = "only topology = 'plane' goes with geometry = 'plane'; geometry may be left out";
                reader.refuse(Key::geometry, Complaint::new("geometry does not suit topology", help));
            }

            if is_plane { plane(reader, side) } else { sphere(reader, topology) }
        }
    };
    if reader.get(Key::planar_slice) && source.is_planar() != Some(true) {
        reader.refuse(
            Key::planar_slice,
            Complaint::new("planar_slice needs the built-in plane", "set topology = 'plane'"),
        );
    }
    let partition_file =
        reader.text(Key::partition_file).and_then(|name| reader.input_file(Key::partition_file, &name));
    MeshSettings { source, partition_file }
}

fn geometry_is_planar(reader: &mut Reader) -> bool {
    reader.choice(Key::geometry, &[("sphere", false), ("plane", true)])
}

fn file_mesh(reader: &mut Reader, name: &str) -> MeshSource {
    if reader.get::<usize>(Key::ne) != 0 {
        reader.refuse(Key::ne, Complaint::new("ne and mesh_file are both set", "set ne = 0 to use the file"));
    }
    let path = reader.input_file(Key::mesh_file, name).unwrap_or_default();
    MeshSource::File { path, mesh_scale: reader.get(Key::mesh_scale) }
}

fn sphere(reader: &mut Reader, topology: Topology) -> MeshSource {
    let ne = reader.get(Key::ne);
    if ne == 0 && !reader.is_faulty(Key::mesh_file) {
        let help = "set ne in &ctl_nl (on the cube, 30 is about 1°), or name a mesh_file";
        reader.refuse(Key::ne, Complaint::new("there is no mesh: ne is 0 or not set", help));
    }
    if topology == Topology::Cube {
        return MeshSource::CubedSphere { ne, map: reader.choice(Key::cubed_sphere_map, CUBE_MAPS) };
    }
    if ne > ICOSAHEDRON_NE {
        reader.refuse(Key::ne, format!("ne is past the limit of {ICOSAHEDRON_NE} for an icosahedral mesh"));
    }
    MeshSource::Icosahedral { ne }
}

fn plane(reader: &mut Reader, side: Option<f64>) -> MeshSource {
    let [ne_x, ne_y]: [usize; 2] = [Key::ne_x, Key::ne_y].map(|key| reader.get(key));
    let [lx, mut ly, sx, mut sy] =
        match ([Key::lx, Key::ly, Key::sx, Key::sy].map(|key| reader.get(key)), side) {
            ([0.0, 0.0, 0.0, 0.0], Some(side)) => [side, side, -side / 2.0, -side / 2.0],
            (given, _) => given,
        };
    let is_slice = reader.get(Key::planar_slice);
    for (key, value) in [
        (Key::ne_x, ne_x as f64),
        (Key::ne_y, ne_y as f64),
        (Key::lx, lx),
        (Key::ly, if is_slice { 1.0 } else { ly }),
    ] {
        if value == 0.0 {
            reader.refuse(
                key,
                Complaint::new(format!("a plane needs {} above 0", key.name), key.description()),
            );
        }
    }
    if is_slice {
        ly = lx * ne_y as f64 / ne_x as f64;
        sy = -ly / 2.0;
    }
    MeshSource::Plane { ne_x, ne_y, lx, ly, sx, sy }
}

impl MeshSource {
    /// A file's shape is known only once it is read.
    pub fn is_planar(&self) -> Option<bool> {
        (!matches!(self, Self::File { .. })).then_some(matches!(self, Self::Plane { .. }))
    }
}

pub fn read_planet(reader: &mut Reader, mesh: &MeshSource) -> Planet {
    let may_be_planar = matches!(mesh, MeshSource::Plane { .. } | MeshSource::File { .. });
    let may_be_round = !matches!(mesh, MeshSource::Plane { .. });
    let radius = reader.get(Key::rearth);
    let mut get_if = |applies, key| if applies { reader.get(key) } else { 0.0 };
    Planet {
        radius,
        omega: get_if(may_be_round, Key::omega),
        rotate_grid: get_if(may_be_round, Key::rotate_grid),
        plane_coriolis: get_if(may_be_planar, Key::plane_coriolis),
    }
}
