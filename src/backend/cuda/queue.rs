//! Launches that wait to be issued together. A sequence seen twice becomes a CUDA graph, which
//! spares the gaps between short kernels.

use super::driver::{Buffer, Graph, Outcome};
use super::launcher::Launcher;
use crate::backend::program::Launch;

const LONGEST: usize = 1024;
/// Shorter sequences gain nothing from a graph.
const SHORTEST_GRAPH: usize = 4;
const MOST_REMEMBERED: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Run(Launch),
    Stamp(usize),
    Charge(usize),
}

pub struct Queue {
    waiting: Vec<Order>,
    seen: Vec<(Vec<Order>, Option<Graph>)>,
}

impl Queue {
    pub fn new() -> Self {
        Self { waiting: Vec::with_capacity(LONGEST), seen: Vec::new() }
    }

    /// Returns whether the queue is now full.
    pub fn push(&mut self, order: Order) -> bool {
        self.waiting.push(order);
        self.waiting.len() == LONGEST
    }

    /// Graphs hold the sizes of teams and launches, so they must go when one changes.
    pub fn forget_graphs(&mut self) {
        self.seen.clear();
    }

    pub fn flush(&mut self, launcher: Launcher, stamps: &Buffer) -> Outcome {
        let outcome = self.issue(launcher, stamps);
        self.waiting.clear();
        outcome
    }

    fn issue(&mut self, launcher: Launcher, stamps: &Buffer) -> Outcome {
        let one_by_one = || {
            self.waiting.iter().try_for_each(|&order| match order {
                Order::Run(launch) => launcher.whole(launch),
                Order::Stamp(index) => launcher.stamp(stamps, index),
                Order::Charge(account) => launcher.charge(account),
            })
        };
        let has_room = self.seen.len() < MOST_REMEMBERED;
        match self.seen.iter_mut().find(|(orders, _)| *orders == self.waiting) {
            Some((_, Some(graph))) => launcher.stream.replay(graph),
            Some((_, graph)) => launcher.stream.replay(graph.insert(launcher.stream.capture(one_by_one)?)),
            None => {
                if has_room && self.waiting.len() >= SHORTEST_GRAPH {
                    self.seen.push((self.waiting.clone(), None));
                }
                one_by_one()
            }
        }
    }
}
