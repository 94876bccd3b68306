//! What a native file says of its columns' cells: their areas, and on a whole sphere their bounds and UGRID topology.

use crate::error::Result;
use crate::mesh::{CORNERS_PER_ELEMENT, ControlVolumes};
use crate::netcdf::{Attribute, Dimension, Header, Kind, Variable};
use crate::storage::Run;
use crate::storage::record_file::RecordFile;
use crate::storage::run::hidden_from_cdo;
use crate::storage::transit::{Extent, Lot};

const AXES: [(&str, &str, &str); 2] =
    [("lon", "longitude", "degrees_east"), ("lat", "latitude", "degrees_north")];
const NO_CORNER: i32 = -1;
/// The root takes so many rows at once.
const SLAB_ROWS: u64 = 1 << 17;

#[derive(Clone, Copy)]
pub struct Cells {
    /// The most of one cell, and those of the mesh. `None` on a plane, or with walls.
    corners: Option<[usize; 2]>,
}

impl Cells {
    /// Collective.
    pub fn of(run: &Run) -> Self {
        let most = || run.world.largest([run.mesh.most_corners() as f64].into_iter()) as usize;
        let is_whole_sphere = !run.is_planar() && !run.mesh.has_walls;
        Self {
            corners: is_whole_sphere
                .then(|| [most(), CORNERS_PER_ELEMENT * run.mesh.global_elements as usize]),
        }
    }

    pub fn define(self, header: &mut Header, columns: &Dimension) {
        let area = Variable::new("cell_area", &[columns]).described("area of the column", "m2");
        header.add(area.with("standard_name", "cell_area"));
        let Some([most, all]) = self.corners else { return };
        let (round, corners) = (Dimension::fixed("nv", most), Dimension::fixed("ncorner", all));
        for (axis, standard_name, units) in AXES {
            header.add(Variable::new(&format!("{axis}_bnds"), &[columns, &round]));
            let variable = Variable::new(&format!("corner_{axis}"), &[&corners])
                .described(&format!("{standard_name} of a corner"), units);
            header.add(hidden_from_cdo(variable.with("standard_name", standard_name)));
        }
        let integers = |name, axes: &[&Dimension]| {
            hidden_from_cdo(Variable { kind: Kind::Integer(4), ..Variable::new(name, axes) })
        };
        // NCO 5.1 crashes on it unless the columns come last.
        header.add(
            (integers("cell_corners", &[&round, columns])
                .with("long_name", "corners of the column, anticlockwise"))
            .with("cf_role", "face_node_connectivity")
            .with("start_index", 0)
            .with("_FillValue", NO_CORNER),
        );
        header.add(
            (integers("mesh", &[]).with("long_name", "topology of the columns"))
                .with("cf_role", "mesh_topology")
                .with("topology_dimension", 2)
                .with("node_coordinates", "corner_lon corner_lat")
                .with("face_coordinates", "lon lat")
                .with("face_node_connectivity", "cell_corners")
                .with("face_dimension", columns.name.as_str()),
        );
        if let Some((_, Attribute::Text(conventions))) =
            header.attributes.0.iter_mut().find(|(name, _)| name == "Conventions")
        {
            *conventions += " UGRID-1.0";
        }
    }

    pub fn with_bounds(self, coordinate: Variable) -> Variable {
        let bounds = format!("{}_bnds", coordinate.name);
        if self.corners.is_some() { coordinate.with("bounds", bounds) } else { coordinate }
    }

    /// Points a field to its cells.
    pub fn describe(self, Variable { attributes, .. }: &mut Variable) {
        attributes.add("cell_measures", "area: cell_area");
        if self.corners.is_some() {
            attributes.add("mesh", "mesh");
            attributes.add("location", "face");
        }
    }

    /// Into the root's file. Collective.
    pub fn write(self, run: &Run, file: Option<&mut RecordFile>) -> Result<()> {
        let (mesh, mut rows) = (run.mesh, Rows { run, file, outcome: Ok(()) });
        let columns = Vec::from_iter(
            (0..mesh.nodes.len()).filter(|&node| mesh.owns(node)).map(|node| (mesh.nodes[node].id, node)),
        );
        let of_columns = (&columns[..], mesh.global_nodes);
        rows.write(of_columns, [("cell_area", 1)], |node| {
            [vec![mesh.nodes[node].area * run.radius * run.radius]]
        });
        if let Some([most, _]) = self.corners {
            let volumes = ControlVolumes::new(mesh);
            rows.write(
                of_columns,
                ["lon_bnds", "lat_bnds", "cell_corners"].map(|name| (name, most)),
                |node| {
                    let corners = volumes.round(node);
                    let padded = Vec::from_iter(
                        (0..most).map(|place| corners[place.min(corners.len() - 1)].degrees()),
                    );
                    let number = |place: usize| {
                        corners.get(place).map_or(NO_CORNER.into(), |corner| corner.number as f64)
                    };
                    [
                        padded.iter().map(|at| at[0]).collect(),
                        padded.iter().map(|at| at[1]).collect(),
                        (0..most).map(number).collect(),
                    ]
                },
            );
            let mut elements = Vec::from_iter(mesh.elements.iter().map(|element| element.id).zip(0..));
            elements.sort_unstable();
            let names = ["corner_lon", "corner_lat"].map(|name| (name, CORNERS_PER_ELEMENT));
            rows.write((&elements, mesh.global_elements), names, |element| {
                let corners: [_; CORNERS_PER_ELEMENT] =
                    std::array::from_fn(|index| volumes.corner(mesh.elements[element].id, index).degrees());
                [0, 1].map(|axis| corners.iter().map(|at| at[axis]).collect())
            });
        }
        run.world.agree(rows.outcome)
    }
}

/// Takes the rows of variables from the ranks to the file, a slab at a time.
struct Rows<'a> {
    run: &'a Run<'a>,
    file: Option<&'a mut RecordFile>,
    /// The root's first failure.
    outcome: Result<()>,
}

impl Rows<'_> {
    /// `own` has this rank's rows of `count` in rising order, each with the index that `values` takes. Each variable comes with its width.
    fn write<const N: usize>(
        &mut self,
        (own, count): (&[(u64, usize)], u64),
        variables: [(&str, usize); N],
        values: impl Fn(usize) -> [Vec<f64>; N],
    ) {
        let length = 1 + variables.iter().map(|&(_, width)| width).sum::<usize>();
        for first in (0..count).step_by(SLAB_ROWS as usize) {
            let end = count.min(first + SLAB_ROWS);
            let [from, to] = [first, end].map(|bound| own.partition_point(|&(row, _)| row < bound));
            let numbered = |&(row, index): &(u64, usize)| {
                std::iter::once((row - first) as f64).chain(values(index).concat())
            };
            let gathered = self.run.world.gather(own[from..to].iter().flat_map(numbered).collect());
            let Some(file) = self.file.as_mut().filter(|_| self.outcome.is_ok()) else { continue };
            let mut place = 1;
            self.outcome = variables.into_iter().try_for_each(|(name, width)| {
                let variable = file.layout().header().variable(name).expect("it has been defined");
                let (kind, rows) = (variable.kind, (end - first) as usize);
                // The distances between rows and within one, in the slab; and its stretches in the file.
                let (steps, stretches) = match variable.shape()[..] {
                    [_, last] if last as u64 == count => ([1, rows], width),
                    _ => ([width, 1], 1),
                };
                let mut slab = vec![0.0; rows * width];
                for row in gathered.iter().flat_map(|part| part.chunks(length)) {
                    (0..width).for_each(|entry| {
                        slab[row[0] as usize * steps[0] + entry * steps[1]] = row[place + entry]
                    });
                }
                place += width;
                let offset = file.layout().address_of(name) + first * (steps[0] * kind.bytes()) as u64;
                file.write_constant(&Extent {
                    offset,
                    rows: stretches,
                    stride: count as usize * kind.bytes(),
                    lot: Lot::Values(slab).stored_as(kind),
                })
            });
        }
    }
}
