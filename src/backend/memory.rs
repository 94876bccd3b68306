//! Where each array of a program lies in the one arena that holds them all.

use super::shape::Shape;
use crate::halo::PatchRules;
use crate::kernel::{
    Array, Cells, Elements, Field, Integers, Metric, Place, Precision, Space, Surface, Table,
};
use crate::mesh::{ElementOrder, Node};
use crate::numerics::gll::POINTS;

/// Arrays start on multiples of this many bytes.
const ALIGNMENT: usize = 256;

type NodeFormula<T> = Box<dyn Fn(&Node) -> T + Send + Sync>;

pub struct Memory {
    pub(super) shape: Shape,
    pub(super) arrays: Vec<Array>,
    /// The values that tables start with.
    pub(super) tables: Vec<(Table, Vec<f64>)>,
    /// The same for surfaces and fields.
    pub(super) surfaces: Vec<(Surface, NodeFormula<f64>)>,
    pub(super) fields: Vec<(Field, NodeFormula<Vec<f64>>)>,
    /// The numbers of the arrays that follow from the state at hand.
    pub(super) diagnosed: Vec<u32>,
    /// 1/ΣJ at each node.
    pub(super) inverse_jacobian_sum: Surface,
    /// The tables for gathers, and the rings that they reach.
    pub(super) elements: Option<(Elements, usize)>,
    /// What else the plan must hold: patches, and a tree.
    pub patches: Vec<PatchRules>,
    pub tree: Option<ElementOrder>,
    /// That of the arrays which are being declared.
    pub(super) precision: Precision,
    /// The offset and the length of each piece of scratch, in bytes.
    scratch: Vec<(usize, usize)>,
    /// Of all declared arrays.
    bytes: usize,
}

/// The scratch fields that one process has at once. Each process starts its own, and so takes turns with the
/// others in the same memory. The checker refuses an order of launches in which that loses a value.
#[derive(Clone, Default)]
pub struct Scratch {
    taken: Vec<usize>,
}

impl Scratch {
    pub fn field(&mut self, memory: &mut Memory, name: &'static str) -> Field {
        self.field_of(memory, name, Space::Nodes, memory.shape.levels)
    }

    pub fn field_of(
        &mut self,
        memory: &mut Memory,
        name: &'static str,
        space: Space,
        levels: usize,
    ) -> Field {
        Field(memory.allocate(Array { levels: Some(levels), ..array(name, space) }, false, Some(self)))
    }

    pub fn tracer_field(&mut self, memory: &mut Memory, name: &'static str) -> Field {
        Field(memory.allocate(memory.layered(name, Space::Nodes), true, Some(self)))
    }
}

pub(super) fn inverse_mass(node: &Node) -> f64 {
    node.jacobian_sum.recip()
}

/// One real for each row.
fn array(name: &'static str, space: Space) -> Array {
    Array {
        name,
        space,
        levels: None,
        holds_integers: false,
        precision: Precision::Double,
        members: 1,
        offset: 0,
        scratch: None,
    }
}

impl Memory {
    pub(super) fn new(shape: Shape) -> Self {
        let mut memory = Self {
            shape,
            arrays: vec![],
            tables: vec![],
            surfaces: vec![],
            fields: vec![],
            diagnosed: vec![],
            inverse_jacobian_sum: Surface(Place {
                array: 0,
                member: 0,
                rows: 0,
                levels: 0,
                precision: shape.precision,
                offset: 0,
                stride: 0,
            }),
            elements: None,
            patches: Vec::new(),
            tree: None,
            scratch: vec![],
            precision: shape.precision,
            bytes: 0,
        };
        memory.inverse_jacobian_sum = memory.fixed_surface("inverse mass", inverse_mass);
        memory
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn field(&mut self, name: &'static str) -> Field {
        self.field_of(name, Space::Nodes, self.shape.levels)
    }

    /// A field that follows from the state at hand, and so is no part of the compulsory traffic.
    pub fn diagnosed_field(&mut self, name: &'static str) -> Field {
        let field = self.field(name);
        self.diagnosed.push(field.0.array);
        field
    }

    /// A field on the nodes or on a list, with levels of its own.
    pub fn field_of(&mut self, name: &'static str, space: Space, levels: usize) -> Field {
        Field(self.allocate(Array { levels: Some(levels), ..array(name, space) }, false, None))
    }

    pub fn tracer_field(&mut self, name: &'static str) -> Field {
        Field(self.allocate(self.layered(name, Space::Nodes), true, None))
    }

    pub fn tracer_field_of(&mut self, name: &'static str, space: Space, levels: usize) -> Field {
        Field(self.allocate(Array { levels: Some(levels), ..array(name, space) }, true, None))
    }

    pub fn surface(&mut self, name: &'static str) -> Surface {
        self.surface_of(name, Space::Nodes)
    }

    pub fn surface_of(&mut self, name: &'static str, space: Space) -> Surface {
        Surface(self.allocate(array(name, space), false, None))
    }

    /// A surface that starts as a function of the node.
    pub fn fixed_surface(
        &mut self,
        name: &'static str,
        value: impl Fn(&Node) -> f64 + Send + Sync + 'static,
    ) -> Surface {
        let surface = self.surface(name);
        self.surfaces.push((surface, Box::new(value)));
        surface
    }

    /// A field whose columns start as a function of the node.
    pub fn fixed_field(
        &mut self,
        name: &'static str,
        column: impl Fn(&Node) -> Vec<f64> + Send + Sync + 'static,
    ) -> Field {
        let field = self.field(name);
        self.fields.push((field, Box::new(column)));
        field
    }

    pub fn tracer_surface(&mut self, name: &'static str) -> Surface {
        Surface(self.allocate(array(name, Space::Nodes), true, None))
    }

    pub fn integers(&mut self, name: &'static str, space: Space) -> Integers {
        Integers(self.allocate(Array { holds_integers: true, ..array(name, space) }, false, None))
    }

    pub fn tracer_cells(&mut self, name: &'static str) -> Cells {
        Cells(self.allocate(self.layered(name, Space::Cells), true, None))
    }

    pub fn metric<const N: usize>(&mut self, name: &'static str) -> Metric<N> {
        Metric(self.allocate(array(name, Space::Points { terms: N }), false, None))
    }

    /// A table of `value(level)` for the model's levels.
    pub fn table(&mut self, name: &'static str, value: impl Fn(usize) -> f64) -> Table {
        self.table_of(name, (0..self.shape.levels).map(value).collect())
    }

    pub fn table_of(&mut self, name: &'static str, values: Vec<f64>) -> Table {
        let table = Table(self.allocate(
            Array { levels: Some(values.len()), ..array(name, Space::Uniform) },
            false,
            None,
        ));
        self.tables.push((table, values));
        table
    }

    /// A table for each tracer, which the host fills.
    pub fn tracer_table(&mut self, name: &'static str, levels: usize) -> Table {
        Table(self.tracer_field_of(name, Space::Uniform, levels).0)
    }

    /// What a kernel needs to gather from the rank's elements, and from so many rings round them.
    pub fn elements(&mut self, rings: usize) -> Elements {
        let points = Space::List(POINTS * self.shape.reach);
        let (elements, most_rings) = self
            .elements
            .unwrap_or_else(|| (Elements { nodes: self.integers("nodes of elements", points) }, 0));
        self.elements = Some((elements, most_rings.max(rings)));
        elements
    }

    pub(super) fn array(&self, place: Place) -> &Array {
        &self.arrays[place.array as usize]
    }

    /// The values in one member of an array.
    pub(super) fn member_length(&self, array: &Array) -> usize {
        self.shape.rows(array.space)
            * array.levels.map_or(1, |levels| levels.next_multiple_of(self.shape.lanes))
    }

    /// Where the parts of rim nodes wait, after all declared arrays, in reals.
    pub(super) fn parts_offset(&self) -> usize {
        self.bytes / self.shape.precision.bytes()
    }

    fn layered(&self, name: &'static str, space: Space) -> Array {
        Array { levels: Some(self.shape.levels), ..array(name, space) }
    }

    fn allocate(&mut self, mut array: Array, per_tracer: bool, scratch: Option<&mut Scratch>) -> Place {
        let member_length = self.member_length(&array);
        array.members = if per_tracer { self.shape.tracers } else { 1 };
        array.precision = if array.holds_integers { Precision::Single } else { self.precision };
        let length = (array.members * member_length * array.precision.bytes()).next_multiple_of(ALIGNMENT);
        let first_byte = match scratch {
            None => self.take(length),
            Some(Scratch { taken }) => {
                // The shortest piece that is long enough.
                let free = (0..self.scratch.len())
                    .filter(|piece| !taken.contains(piece) && self.scratch[*piece].1 >= length);
                let piece = free.min_by_key(|&piece| self.scratch[piece].1).unwrap_or_else(|| {
                    let offset = self.take(length);
                    self.scratch.push((offset, length));
                    self.scratch.len() - 1
                });
                array.scratch = Some(*taken.push_mut(piece));
                self.scratch[piece].0
            }
        };
        array.offset = first_byte / array.precision.bytes();
        let place = Place {
            array: self.arrays.len() as u32,
            member: 0,
            rows: self.shape.rows(array.space) as u32,
            levels: array.levels.unwrap_or(1) as u32,
            precision: array.precision,
            offset: array.offset,
            stride: if per_tracer { member_length } else { 0 },
        };
        self.arrays.push(array);
        place
    }

    fn take(&mut self, length: usize) -> usize {
        self.bytes += length;
        self.bytes - length
    }
}
