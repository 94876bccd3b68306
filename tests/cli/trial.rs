//! A model inside the test's own process, whose fields can be read and written.

use isobar::backend::Device;
use isobar::config::{Namelist, Sources};
use isobar::dynamics::{Fields, Moment};
use isobar::fields::Variable;
use isobar::kernel::Field;
use isobar::mesh::{Assignment, Node};
use isobar::parallel::Communicator;
use isobar::physics::Tendencies;
use isobar::simulation::{Extras, Model, Settings, Simulation, load};

use crate::support::{SMALL, largest};

/// The small config, under blank-separated assignments.
pub fn settings(assignments: &str) -> Settings {
    let assignments = ["device=cpu"].into_iter().chain(assignments.split_whitespace()).map(String::from);
    let namelist = Namelist::Text(SMALL.into());
    let sources = Sources { namelist, assignments: assignments.collect(), ..Sources::default() };
    load(&sources).unwrap_or_else(|why| panic!("{why}")).settings
}

/// The largest difference between two fields.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    largest(a.iter().zip(b).map(|(a, b)| a - b))
}

/// The same, over the largest magnitude of the second.
pub fn relative_distance(a: &[f64], b: &[f64]) -> f64 {
    distance(a, b) / largest(b.iter().copied())
}

/// Fields are `[level][node]`.
pub struct Trial(pub Simulation);

impl Trial {
    pub fn new(assignments: &str) -> Self {
        Self(Simulation::new(settings(assignments), Assignment::Configured, &Communicator::solo()).unwrap())
    }

    pub fn model(&self) -> &Model {
        &self.0.model
    }

    pub fn fields(&self) -> Fields {
        self.model().core.fields
    }

    pub fn nodes(&self) -> &[Node] {
        &self.0.mesh.nodes
    }

    /// A field from its value at each level and node.
    pub fn tabulate(&self, value: impl Fn(usize, &Node) -> f64) -> Vec<f64> {
        let (levels, value) = (0..self.model().core.parameters.levels.count(), &value);
        levels.flat_map(|k| self.nodes().iter().map(move |node| value(k, node))).collect()
    }

    pub fn write(&mut self, field: Field, value: impl Fn(usize, &Node) -> f64) -> Vec<f64> {
        let values = self.tabulate(value);
        self.0.device.write_field(field, &values);
        values
    }

    pub fn write_mixing_ratio(&mut self, tracer: usize, ratio: impl Fn(usize, &Node) -> f64) {
        let (ratio, dp) = (self.tabulate(ratio), self.variable(Variable::Dp3d));
        let mass: Vec<_> = ratio.iter().zip(dp).map(|(ratio, dp)| ratio * dp).collect();
        self.0.device.write_field(self.fields().tracer_mass.tracer(tracer), &mass);
    }

    pub fn read(&mut self, field: Field) -> Vec<f64> {
        let mut values = self.tabulate(|_, _| 0.0);
        self.0.device.read_field(field, &mut values);
        values
    }

    pub fn variable(&mut self, variable: Variable) -> Vec<f64> {
        let state = self.fields().state;
        let field = match variable {
            Variable::U => state.wind.u,
            Variable::V => state.wind.v,
            Variable::Dp3d => state.dp,
            _ => self.0.model.derived.compute(&mut self.0.device, variable),
        };
        self.read(field)
    }

    pub fn tendencies(&self) -> Tendencies {
        self.model().cycle.forcing.as_ref().unwrap().tendencies
    }

    /// Runs to the config's end.
    pub fn run(mut self) -> Self {
        while self.0.step < self.model().clock().total_steps {
            self.0.advance(Extras::default());
        }
        self.0.check_health().unwrap();
        self
    }

    /// Runs a cycle, and gives some fields as they stood just after its forcing.
    pub fn forced<const N: usize>(&mut self, fields: [Field; N]) -> [Vec<f64>; N] {
        let mut values = fields.map(|_| self.tabulate(|_, _| f64::NAN));
        let mut observe = |moment, device: &mut Device| {
            if moment == Moment::Forced {
                fields.iter().zip(&mut values).for_each(|(&field, values)| device.read_field(field, values));
            }
        };
        self.0.model.cycle.advance(&mut self.0.device, 0, false, &mut observe);
        values
    }
}
