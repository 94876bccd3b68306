//! Each local column as a weighted sum of the data's points.

use std::ops::Range;

use crate::mesh::LocalMesh;

/// The terms of the local columns, one column after another.
#[derive(Default)]
pub struct Weights {
    ends: Vec<usize>,
    points: Vec<u32>,
    factors: Vec<f64>,
}

impl Weights {
    pub fn add(&mut self, point: usize, factor: f64) {
        self.points.push(point as u32);
        self.factors.push(factor);
    }

    pub fn end_column(&mut self) {
        self.ends.push(self.points.len());
    }

    /// From the first point that any column uses to the last.
    pub fn reach(&self) -> Range<usize> {
        let points = || self.points.iter().map(|&point| point as usize);
        points().min().unwrap_or(0)..points().max().map_or(0, |last| last + 1)
    }

    /// Each column's value, held within those of its points.
    pub fn bounded_sums(&self, value: impl Fn(usize) -> f64 + Copy) -> impl Iterator<Item = f64> {
        self.sums(move |_, point| value(point)).enumerate().map(move |(column, sum)| {
            let values = self.points[self.terms(column)].iter().map(|&point| value(point as usize));
            let [least, most] = values
                .fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], x| [x.min(least), x.max(most)]);
            sum.max(least).min(most)
        })
    }

    fn terms(&self, column: usize) -> Range<usize> {
        column.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[column]
    }

    /// For each column, the sum of its factors times `term(column, point)`.
    pub fn sums(&self, term: impl Fn(usize, usize) -> f64) -> impl Iterator<Item = f64> {
        (0..self.ends.len()).map(move |column| {
            self.terms(column).map(|at| self.factors[at] * term(column, self.points[at] as usize)).sum()
        })
    }
}

/// The mean distance between columns round each local one, in radians: 9 of them share an element's area, 4J.
pub fn column_spacings(mesh: &LocalMesh) -> Vec<f64> {
    let jacobian = |node: usize| mesh.nodes[node].jacobian_sum / mesh.sharers(node).len() as f64;
    (0..mesh.nodes.len()).map(|node| (4.0 * jacobian(node) / 9.0).sqrt()).collect()
}
