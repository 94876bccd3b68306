//! All the operations of a config's formulas. What several have in common is there once.

use std::collections::BTreeMap;

use super::operator::Operator;
use crate::backend::Lanes;

/// What a value depends on: a set of bits, whose meaning is the inputs'.
pub type Bearing = u8;

/// A quantity that formulas start from.
pub trait Input: Copy + Ord {
    fn bearing(self) -> Bearing;
}

/// A node of a graph. Its operands are less than it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub(super) usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Node<I> {
    /// By its bits.
    Constant(u64),
    Input(I),
    /// The first operand stands in for those that the operator does not take.
    Operation(Operator, [Id; 3]),
}

#[derive(Clone)]
pub struct Graph<I> {
    pub(super) nodes: Vec<(Node<I>, Bearing)>,
    known: BTreeMap<Node<I>, Id>,
}

impl<I> Default for Graph<I> {
    fn default() -> Self {
        Self { nodes: Vec::new(), known: BTreeMap::new() }
    }
}

impl<I: Input> Graph<I> {
    pub fn constant(&mut self, value: f64) -> Id {
        self.add(Node::Constant(value.to_bits()), 0)
    }

    pub fn input(&mut self, input: I) -> Id {
        self.add(Node::Input(input), input.bearing())
    }

    /// An operation on constants is a constant, with the bits that a kernel would give it.
    pub fn apply(&mut self, operator: Operator, operands: &[Id]) -> Id {
        let operands = std::array::from_fn(|place| *operands.get(place).unwrap_or(&operands[0]));
        if let [Some(a), Some(b), Some(c)] = operands.map(|operand| self.value(operand)) {
            return self.constant(operator.apply(Lanes([a]), Lanes([b]), Lanes([c])).0[0]);
        }
        let bearing = operands.iter().fold(0, |all, &operand| all | self.bearing(operand));
        self.add(Node::Operation(operator, operands), bearing)
    }

    /// That of a constant.
    pub fn value(&self, id: Id) -> Option<f64> {
        if let Node::Constant(bits) = self.nodes[id.0].0 { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn as_input(&self, id: Id) -> Option<I> {
        if let Node::Input(input) = self.nodes[id.0].0 { Some(input) } else { None }
    }

    pub fn bearing(&self, id: Id) -> Bearing {
        self.nodes[id.0].1
    }

    fn add(&mut self, node: Node<I>, bearing: Bearing) -> Id {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push((node, bearing));
            Id(self.nodes.len() - 1)
        })
    }
}
