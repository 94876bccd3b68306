//! Each element's *patch*: itself and so many rings round it, which are the same on every partition.
//!
//! On a periodic plane a patch is unrolled, so that one element may be in it several times, each shifted by whole periods.

use super::rings::Rings;
use super::tiling::Tiling;
use crate::mesh::{Geometry, LocalMesh, SIDE_POINTS};

type Shift = [f64; 2];

/// Who searches. Each has patches of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Seeker {
    /// Their patches go by the elements' rows.
    Tracers,
    /// Theirs go by the elements' numbers in the [`Rings`].
    Parcels,
}

impl Seeker {
    pub const COUNT: usize = 2;
}

#[derive(Clone, Copy)]
pub struct PatchRules {
    pub seeker: Seeker,
    /// The rings in a patch.
    pub depth: usize,
    /// The rings round the rank's own elements whose elements have patches too.
    pub centres: usize,
}

impl PatchRules {
    /// Those that the rank needs.
    pub fn rings(self) -> usize {
        self.centres + self.depth
    }
}

#[derive(Default)]
pub struct Patches {
    /// The members of patch e are `starts[e]..starts[e + 1]`: itself, and then ring by ring.
    pub starts: Vec<u32>,
    /// Each member's number in the [`Rings`].
    pub elements: Vec<u32>,
    /// The member across each of its sides, or [`RIM`](Self::RIM) or [`WALL`](Self::WALL).
    pub across: Vec<[i32; 4]>,
    /// What moves its corners into the patch. Empty on a sphere.
    pub shifts: Vec<Shift>,
}

/// An element, moved to where another sees it.
#[derive(Clone, Copy)]
struct Image {
    element: u32,
    shift: Shift,
}

/// The images that one element touches.
struct Links {
    at_corners: Vec<Image>,
    at_sides: [Option<Image>; 4],
}

struct Unrolling<'a> {
    rings: &'a Rings,
    is_planar: bool,
}

impl Patches {
    pub const RIM: i32 = -1;
    pub const WALL: i32 = -2;

    pub fn new(mesh: &LocalMesh, tiling: &Tiling, rings: &Rings, rules: PatchRules) -> Self {
        let own = if rules.seeker == Seeker::Tracers { &tiling.elements[..] } else { &[] };
        let centre = |patch: usize| own.get(patch).copied().unwrap_or(patch as u32);
        let unrolling = Unrolling { rings, is_planar: mesh.geometry != Geometry::Sphere };
        let links = Vec::from_iter((0..rings.element_ids.len()).map(|element| unrolling.links(element)));
        let mut patches = Self { starts: vec![0], ..Self::default() };
        // For each element, where its images are in the present patch.
        let mut places = vec![Vec::new(); links.len()];
        for centre in (0..rings.ends[rules.centres]).map(centre) {
            let mut members = vec![Image { element: centre, shift: [0.0; 2] }];
            places[centre as usize].push(0);
            let find = |image: Image, members: &[Image], places: &[Vec<usize>]| {
                places[image.element as usize]
                    .iter()
                    .copied()
                    .find(|&place| unrolling.are_one(members[place], image))
            };
            let mut outermost = 0..1;
            for _ in 0..rules.depth {
                for member in outermost.clone() {
                    for &link in &links[members[member].element as usize].at_corners {
                        let image = unrolling.moved(link, members[member].shift);
                        if find(image, &members, &places).is_none() {
                            places[image.element as usize].push(members.len());
                            members.push(image);
                        }
                    }
                }
                outermost = outermost.end..members.len();
            }
            let first = patches.elements.len();
            for &Image { element, shift } in &members {
                patches.elements.push(element);
                patches.shifts.extend(unrolling.is_planar.then_some(shift));
                patches.across.push(std::array::from_fn(|side| {
                    let link = links[element as usize].at_sides[side];
                    match link.and_then(|link| find(unrolling.moved(link, shift), &members, &places)) {
                        Some(place) => (first + place) as i32,
                        None if rings.across[element as usize][side] == Rings::WALL => Self::WALL,
                        None => Self::RIM,
                    }
                }));
            }
            members.iter().for_each(|member| places[member.element as usize].clear());
            patches.starts.push(patches.elements.len() as u32);
        }
        patches
    }
}

impl Unrolling<'_> {
    /// Periods are longer than elements, and rounding is far shorter.
    fn are_one(&self, a: Image, b: Image) -> bool {
        let [from, to, ..] = &self.rings.corners[a.element as usize];
        let gap = |a: &[f64], b: &[f64]| (a[0] - b[0]).abs() + (a[1] - b[1]).abs();
        a.element == b.element && (a.shift == b.shift || gap(&a.shift, &b.shift) < 1e-3 * gap(from, to))
    }

    fn moved(&self, Image { element, shift }: Image, by: Shift) -> Image {
        let [moved, unmoved] =
            [[shift[0] + by[0], shift[1] + by[1]], [0.0; 2]].map(|shift| Image { element, shift });
        if self.are_one(moved, unmoved) { unmoved } else { moved }
    }

    fn links(&self, element: usize) -> Links {
        let Rings { element_nodes: nodes, corners, neighbour_starts: starts, neighbours, .. } = self.rings;
        let mut links = Links { at_corners: Vec::new(), at_sides: [None; 4] };
        for &other in neighbours[starts[element] as usize..starts[element + 1] as usize]
            .iter()
            .chain([&(element as u32)])
        {
            for (own, theirs) in (0..4).flat_map(|own| (0..4).map(move |theirs| (own, theirs))) {
                let meet = |point: usize, other_point: usize| {
                    nodes[element][point] == nodes[other as usize][other_point]
                };
                if !meet(SIDE_POINTS[own][0], SIDE_POINTS[theirs][0]) {
                    continue;
                }
                let offset =
                    |axis: usize| corners[element][own][axis] - corners[other as usize][theirs][axis];
                let image = Image {
                    element: other,
                    shift: if self.is_planar { [0, 1].map(offset) } else { [0.0; 2] },
                };
                if !links.at_corners.iter().any(|&known| self.are_one(known, image)) {
                    links.at_corners.push(image);
                }
                // The side that leaves this corner is the one that comes to theirs.
                if meet(SIDE_POINTS[own][1], SIDE_POINTS[(theirs + 3) % 4][2]) {
                    links.at_sides[own] = Some(image);
                }
            }
        }
        links
    }
}
