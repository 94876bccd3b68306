//! The tables by which a kernel finds its way through an element's patch.
//!
//! Positions are doubles in any run, as are the kernels that move and locate them: a single places a point on the
//! Earth to 0.4 m, so the slightest wind would move none, and a tie would be 50 m wide.

use crate::backend::{Device, Program};
use crate::dynamics::Parameters;
use crate::halo::{PatchRules, Seeker};
use crate::kernel::{Elements, Integers, Space, Surface};
use crate::mesh::{CubeMap, Geometry, LocalMesh};

/// Where each group of four vectors starts in an element's chart, and the chart's length.
pub const NORMALS: i32 = 0;
pub const INVERSE: i32 = 12;
pub const CORNERS: i32 = 24;
pub const CHART: i32 = 36;

/// A point this near a side, as a share of the largest coordinate, goes to the element of the lower global number.
const TIE: f64 = 64.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub struct Atlas {
    pub elements: Elements,
    seeker: Seeker,
    /// Those of [`Patches`](crate::halo::Patches).
    pub starts: Integers,
    pub members: Integers,
    pub across: [Integers; 4],
    /// `None` on a sphere.
    pub shifts: Option<[Surface; 2]>,
    /// Each element's [`Chart`](crate::mesh::Chart), with its sides moved by the width of a tie.
    pub charts: Surface,
    pub tie: f64,
    /// On an equiangular cubed sphere, half an element's angle.
    pub half_angle: Option<f64>,
    pub halo: usize,
}

impl Atlas {
    pub fn declare(program: &mut Program, parameters: &Parameters, rules: PatchRules) -> Self {
        let shape = *program.shape();
        let members = Space::List(shape.patch_members[rules.seeker as usize]);
        program.patches.push(rules);
        let extent = match parameters.geometry {
            Geometry::Sphere => 1.0,
            Geometry::Plane { lower, upper } => {
                lower.into_iter().chain(upper).map(f64::abs).fold(0.0, f64::max)
            }
        };
        let doubles =
            |program: &mut Program, name, space| program.in_double(|program| program.surface_of(name, space));
        let equiangular = parameters.cubed_sphere.filter(|&(_, map)| map == CubeMap::Equiangular);
        Self {
            elements: program.elements(rules.rings()),
            seeker: rules.seeker,
            starts: program.integers("first members", Space::List(shape.reach + 1)),
            members: program.integers("members", members),
            across: [(); 4].map(|()| program.integers("member across", members)),
            shifts: parameters
                .is_planar()
                .then(|| [(); 2].map(|()| doubles(program, "shift of a member", members))),
            charts: doubles(program, "charts", Space::List(CHART as usize * shape.reach)),
            tie: TIE * extent,
            half_angle: equiangular.map(|(ne, _)| std::f64::consts::FRAC_PI_4 / ne as f64),
            halo: rules.depth,
        }
    }

    #[inline(always)]
    pub fn is_planar(&self) -> bool {
        self.shifts.is_some()
    }

    pub fn upload(&self, device: &mut Device, mesh: &LocalMesh) {
        let plan = device.plan();
        let (rings, patches) = (&plan.rings, &plan.patches[self.seeker as usize]);
        // The outermost elements have empty patches.
        let mut starts = patches.starts.clone();
        starts.resize(rings.element_ids.len() + 1, patches.elements.len() as u32);
        device.write_integers(self.starts, &starts);
        device.write_integers(self.members, &patches.elements);
        for (side, across) in self.across.into_iter().enumerate() {
            device.write_integers(
                across,
                &Vec::from_iter(patches.across.iter().map(|sides| sides[side] as u32)),
            );
        }
        for (axis, shift) in self.shifts.into_iter().flatten().enumerate() {
            device.write_surface(shift, |member| patches.shifts[member][axis]);
        }
        let chart = |(element, &id): (usize, &u64)| {
            let chart = mesh.chart(id, rings.corners[element]);
            let normals = std::array::from_fn(|side| {
                let lift = if rings.across[element][side] < id { -self.tie } else { self.tie };
                std::array::from_fn(|axis| chart.normals[side][axis] + lift * chart.lifts[side][axis])
            });
            [normals, chart.inverse, chart.corners]
        };
        let charts = Vec::from_iter(rings.element_ids.iter().enumerate().flat_map(chart));
        device.write_surface(self.charts, |row| charts.as_flattened().as_flattened()[row]);
    }
}
