//! What a stream holds, and how each part is made. It follows from the stream's settings alone.

use super::settings::Stream;
use crate::fields::{Layers, Variable};
use crate::regrid::{Grid, Interpolation, Method, VerticalAxis};

/// The most values in a piece of a record, and in a batch for each writer.
pub const BATCH_VALUES: usize = 1 << 22;

/// The levels of a piece, with bands of this length.
pub fn most_levels(band: usize) -> usize {
    (BATCH_VALUES / band).max(1)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Variable(Variable),
    /// The east (0) or north (1) coordinate of native columns or of parcels, or the parcels' pressure.
    Coordinate(usize),
}

impl Content {
    pub const PRESSURE: usize = 2;
}

/// Whether a variable is written once, without a time axis.
pub fn is_constant(stream: &Stream, variable: Variable) -> bool {
    matches!(variable, Variable::Geos | Variable::Phis | Variable::Area) && !stream.is_of_parcels()
}

/// What each record holds.
pub fn recorded(stream: &Stream) -> impl Iterator<Item = Content> {
    let coordinates = (0..=Content::PRESSURE).filter(|_| stream.is_of_parcels()).map(Content::Coordinate);
    let varying = stream.variables.iter().copied().filter(|&variable| !is_constant(stream, variable));
    coordinates.chain(varying.map(Content::Variable))
}

pub fn constants(stream: &Stream) -> impl Iterator<Item = Content> {
    let coordinates = (0..2).filter(|_| stream.grid == Grid::Native).map(Content::Coordinate);
    coordinates.chain(
        stream
            .variables
            .iter()
            .copied()
            .filter(|&variable| is_constant(stream, variable))
            .map(Content::Variable),
    )
}

/// The node fields of a record: the variables that change in time, with both components of a wind that must be turned,
/// and the surface pressure under parcels.
pub fn sampled(stream: &Stream, turns_winds: bool) -> Vec<Variable> {
    let mut variables =
        Vec::from_iter(stream.variables.iter().copied().filter(|&variable| !is_constant(stream, variable)));
    if turns_winds && variables.iter().any(|variable| matches!(variable, Variable::U | Variable::V)) {
        variables.extend([Variable::U, Variable::V]);
    }
    variables.extend(stream.is_of_parcels().then_some(Variable::Ps));
    variables.sort();
    variables.dedup();
    variables
}

/// The levels that a stream writes of a variable.
pub fn level_count(stream: &Stream, variable: Variable, nlev: usize) -> usize {
    match (variable.layers(), &stream.vertical) {
        (layers @ Layers::Surface, _) | (layers, VerticalAxis::Model) => layers.count(nlev),
        (_, VerticalAxis::Pressure(levels) | VerticalAxis::Height(levels)) => levels.len(),
    }
}

pub fn method(stream: &Stream, content: Content) -> Method {
    match content {
        _ if stream.grid == Grid::Native || stream.interpolation == Interpolation::Bilinear => {
            Method::Bilinear
        }
        // As in HOMME, so that tracers keep their bounds. It keeps rain above 0, and `mu_i` at exactly 1.
        Content::Variable(Variable::Tracer(_) | Variable::Precl | Variable::MuI) => Method::Bilinear,
        Content::Variable(variable)
            if variable.layers() != Layers::Surface && stream.vertical != VerticalAxis::Model =>
        {
            Method::SpectralOrBilinear
        }
        _ => Method::Spectral,
    }
}
