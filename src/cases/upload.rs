//! Puts an initial state on the device: the case's own, then what formulas make of it, then noise.

use super::initial_air::InitialAir;
use super::initial_state::{InitialColumn, InitialState};
use super::perturbation::Perturbation;
use crate::backend::{Device, Launch, Program};
use crate::dynamics::Dycore;
use crate::dynamics::thermodynamics::virtual_factor;
use crate::fields::formulas::{Outcome, Purpose};
use crate::fields::{Derived, Variable};
use crate::mesh::LocalMesh;

/// For each variable of the air that has an initial formula, the launches that leave its value in `Derived::result`.
pub struct InitialFormulas(Vec<(Variable, Vec<Launch>)>);

impl InitialFormulas {
    pub fn declare(program: &mut Program, derived: &mut Derived) -> Self {
        let outcome = Outcome { field: derived.result, is_of_mass: false, adds: false };
        let mut all = Vec::new();
        for formula in derived.sources.formulas.list.clone() {
            if let Purpose::Initial(variable) = formula.purpose
                && variable != Variable::Ps
            {
                let launch = derived.evaluate(program, &[(formula, outcome)], None);
                all.push((variable, derived.with_inputs(program, &[launch])));
            }
        }
        Self(all)
    }
}

/// Its methods are collective. Air comes as columns, one after another.
pub struct Upload<'a> {
    pub core: &'a Dycore,
    /// With tracers, it must offer the vorticity.
    pub derived: &'a Derived,
    pub device: &'a mut Device,
    pub mesh: &'a LocalMesh,
}

impl Upload<'_> {
    /// The case's air over this ground. Under another surface pressure, each level keeps its wind and temperature.
    pub fn case(
        &mut self,
        case: &dyn InitialState,
        ground: &[f64],
        surface_pressure: &[f64],
    ) -> Vec<InitialAir> {
        self.device.write_surface(self.core.fields.surface_pressure, |node| surface_pressure[node]);
        let mut air = Vec::with_capacity(self.mesh.nodes.len() * case.levels().count());
        for ((node, &ground), &wanted) in self.mesh.nodes.iter().zip(ground).zip(surface_pressure) {
            let own = case.surface_pressure(node, ground);
            let mut column = case.air(node, own);
            if wanted != own {
                column
                    .iter_mut()
                    .zip(case.levels().layers(wanted))
                    .for_each(|(air, layer)| (air.dp, air.pressure) = layer);
            }
            air.extend(column);
        }
        self.write_air(&air);
        if self.core.parameters.tracers.count > 0 {
            self.write_tracers(case, &air);
        }
        air
    }

    /// The wind and the temperature are replaced together, and then each tracer in turn.
    pub fn formulas(&mut self, InitialFormulas(formulas): &InitialFormulas, air: &mut [InitialAir]) {
        if formulas.is_empty() {
            return;
        }
        let first_tracer = formulas.partition_point(|(variable, _)| !matches!(variable, Variable::Tracer(_)));
        let (of_air, of_tracers) = formulas.split_at(first_tracer);
        let is_moist = self.core.parameters.tracers.moist;
        let vapour = if is_moist { self.values_of(Variable::Tracer(0)) } else { vec![0.0; air.len()] };
        for (variable, launches) in of_air {
            for ((air, value), &vapour) in air.iter_mut().zip(self.result_of(launches)).zip(&vapour) {
                match variable {
                    Variable::U => air.u = value,
                    Variable::V => air.v = value,
                    _ => air.temperature = value * virtual_factor(vapour),
                }
            }
        }
        self.write_air(air);
        for (variable, launches) in of_tracers {
            let (&Variable::Tracer(tracer), ratios) = (variable, self.result_of(launches)) else { continue };
            let mass = self.by_level(|index| ratios[index] * air[index].dp);
            self.device.write_field(self.core.fields.tracer_mass.tracer(tracer), &mass);
            if is_moist && tracer == 0 {
                for ((air, &new), &old) in air.iter_mut().zip(&ratios).zip(&vapour) {
                    air.temperature *= virtual_factor(new) / virtual_factor(old);
                }
                self.write_air(air);
            }
        }
    }

    /// A variable of the state as it stands, in the order of the columns.
    pub fn values_of(&mut self, variable: Variable) -> Vec<f64> {
        self.result_of(self.derived.launches(variable))
    }

    pub fn noise(&mut self, perturbation: Perturbation, air: &mut [InitialAir]) {
        for (node, column) in self.mesh.nodes.iter().zip(air.chunks_mut(self.levels())) {
            perturbation.apply(node.id, column);
        }
        self.write_air(air);
    }

    fn levels(&self) -> usize {
        self.core.parameters.levels.count()
    }

    /// A field for the device, from values in the order of the columns.
    fn by_level(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let (nodes, levels) = (self.mesh.nodes.len(), self.levels());
        let mut values = vec![0.0; nodes * levels];
        for node in 0..nodes {
            (0..levels).for_each(|k| values[k * nodes + node] = value(node * levels + k));
        }
        values
    }

    /// In the order of the columns.
    fn result_of(&mut self, launches: &[Launch]) -> Vec<f64> {
        let (nodes, levels) = (self.mesh.nodes.len(), self.levels());
        let mut values = vec![0.0; nodes * levels];
        self.device.run_all(launches);
        self.device.read_field(self.derived.result, &mut values);
        (0..values.len()).map(|index| values[index % levels * nodes + index / levels]).collect()
    }

    /// No wind goes through a wall.
    fn write_air(&mut self, air: &[InitialAir]) {
        let (nodes, levels) = (&self.mesh.nodes, self.levels());
        let wind = |index: usize| nodes[index / levels].along_wall([air[index].u, air[index].v]);
        let quantities: [&dyn Fn(usize) -> f64; 4] =
            [&|index| wind(index)[0], &|index| wind(index)[1], &|index| air[index].dp, &|index| {
                air[index].theta_dp()
            }];
        for (field, quantity) in self.core.fields.state.fields().into_iter().zip(quantities) {
            let values = self.by_level(quantity);
            self.device.write_field(field, &values);
        }
    }

    fn write_tracers(&mut self, case: &dyn InitialState, air: &[InitialAir]) {
        let (nodes, levels) = (self.mesh.nodes.len(), self.levels());
        let vorticity = self.values_of(Variable::Zeta);
        let (mut values, mut mixing_ratio) = (vec![0.0; levels * nodes], vec![0.0; levels]);
        for tracer in 0..self.core.parameters.tracers.count {
            for (index, (node, air)) in self.mesh.nodes.iter().zip(air.chunks(levels)).enumerate() {
                let start = InitialColumn { node, air, vorticity: &|k| vorticity[index * levels + k] };
                case.tracer(tracer, &start, &mut mixing_ratio);
                (0..levels).for_each(|k| values[k * nodes + index] = mixing_ratio[k] * air[k].dp);
            }
            self.device.write_field(self.core.fields.tracer_mass.tracer(tracer), &values);
        }
    }
}
