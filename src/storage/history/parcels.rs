//! The stream of the parcels, whose points move, and change their ranks between records.

use std::collections::BTreeMap;

use super::contents::{Content, method, recorded, sampled};
use super::settings::Stream;
use crate::backend::{Device, Launch, Program, Scratch};
use crate::dynamics::VectorField;
use crate::dynamics::settings::Basis;
use crate::error::Result;
use crate::fields::Variable;
use crate::kernel::{Field, Space};
use crate::regrid::Method;
use crate::storage::parcel_places::places_of;
use crate::transport::parcels::{Probe, Reading, Record};

/// A record on the device: each of the file's entries, at the rank's parcels by their numbers.
#[derive(Clone)]
pub struct ParcelArrays {
    pub numbers: Field,
    pub entries: BTreeMap<Content, Field>,
}

impl ParcelArrays {
    /// With the fields at the nodes that it is read from, which lie in `scratch`, and the launches that read them.
    pub fn declare(
        program: &mut Program,
        stream: &Stream,
        probe: Probe,
        planar: bool,
        mut scratch: Scratch,
    ) -> (Self, BTreeMap<Variable, Field>, Vec<Launch>) {
        let nlev = program.shape().levels;
        let field = |variable: Variable| {
            (variable, scratch.field_of(program, "record", Space::Nodes, variable.layers().count(nlev)))
        };
        let fields = BTreeMap::from_iter(sampled(stream, !planar).into_iter().map(field));
        let reading = |content: Content| match content {
            Content::Coordinate(Content::PRESSURE) => Reading::Pressure(fields[&Variable::Ps]),
            Content::Coordinate(axis) => Reading::Coordinate(axis),
            Content::Variable(variable @ (Variable::U | Variable::V)) if !planar => Reading::Wind {
                wind: VectorField { u: fields[&Variable::U], v: fields[&Variable::V] },
                is_eastward: variable == Variable::U,
            },
            Content::Variable(variable) => {
                let is_linear = method(stream, content) == Method::Bilinear;
                Reading::Scalar(fields[&variable], if is_linear { Basis::Linear } else { Basis::Cubic })
            }
        };
        let readings = Vec::from_iter(recorded(stream).map(reading));
        let Record { launches, numbers, values } = probe.record(program, &scratch, &readings);
        (Self { numbers, entries: recorded(stream).zip(values).collect() }, fields, launches)
    }

    /// Waits for the record, and tells the place in the file of each of this rank's parcels. Collective.
    pub fn places(&self, device: &mut Device, count: usize) -> Result<Vec<u32>> {
        let mut numbers = vec![0.0; device.enrolled()];
        device.read_entries(self.numbers, 0, &mut numbers);
        places_of(&numbers, count, device)
    }
}
