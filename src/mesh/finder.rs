//! Finds which of a rank's elements holds a point, however many points there are and wherever they lie.

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::local::{Element, Geometry, LocalMesh};
use super::vector::{Vector, norm, subtract};

/// An element holds the points this far outside its square [−1, 1]², so that rounding opens no gaps.
pub const SLACK: f64 = 1e-8;

pub struct Finder<'a> {
    mesh: &'a LocalMesh,
    boxes: RTree<GeomWithData<Rectangle<Vector>, usize>>,
}

impl<'a> Finder<'a> {
    pub fn new(mesh: &'a LocalMesh) -> Self {
        let bounds = |(index, Element { corners, .. }): (usize, &Element)| {
            let width =
                corners.iter().flat_map(|&a| corners.map(|b| norm(subtract(a, b)))).fold(0.0, f64::max);
            // The sphere rises above the corners by less than a third of the width's square.
            let margin = width * (1e-3 + if mesh.geometry == Geometry::Sphere { width / 3.0 } else { 0.0 });
            let along = |axis: usize| corners.map(|corner| corner[axis]).into_iter();
            let lower = [0, 1, 2].map(|axis| along(axis).fold(f64::INFINITY, f64::min) - margin);
            let upper = [0, 1, 2].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max) + margin);
            GeomWithData::new(Rectangle::from_corners(lower, upper), index)
        };
        Self { mesh, boxes: RTree::bulk_load(mesh.elements.iter().enumerate().map(bounds).collect()) }
    }

    /// Of those that hold a unit vector, or (x, y, 0) on a plane, the one of the lowest global number; and (ξ, ζ) there.
    pub fn find(&self, point: Vector) -> Option<(&'a Element, [f64; 2])> {
        let holds = |element: &'a Element| {
            let coordinates = self.mesh.coordinates_in(element, point)?;
            coordinates.iter().all(|x| x.abs() <= 1.0 + SLACK).then_some((element, coordinates))
        };
        let near = self.boxes.locate_all_at_point(point).map(|bounds| &self.mesh.elements[bounds.data]);
        near.filter_map(holds).min_by_key(|(element, _)| element.id)
    }
}
