//! The launches that work variables out from the state.

use crate::numerics::constants::GRAVITY;
use std::collections::BTreeMap;

use super::air::{Atmosphere, Water};
use super::data::{DataArrays, DataShape};
use super::formulas::{Evaluate, Evaluation, Formula, Formulas, Outcome, Purpose, Source, Sources};
use super::variable::Variable;
use crate::backend::{Device, Launch, Program, Scratch};
use crate::dynamics::{BlowUp, Dycore, Gradient, Metrics, VectorField, column_total, coriolis_parameter};
use crate::kernel::{Column, ColumnKernel, Element, Field, Level, Node, Point, Profile, Space, Stage};

pub struct Derived {
    pub atmosphere: Atmosphere,
    /// Where a computed variable is left, until the next is computed or the model advances.
    pub result: Field,
    /// What the above take of the scratch. A kernel that reads the atmosphere goes on from a copy of it.
    pub scratch: Scratch,
    pub sources: Sources,
    metrics: Metrics,
    diagnose: Launch,
    /// Those for the vorticity, the divergence and the gradient of θ, once a kernel needs them.
    derivatives: [Vec<Launch>; 3],
    sum_vapour: Option<Launch>,
    recipes: BTreeMap<Variable, Vec<Launch>>,
}

impl Derived {
    pub fn declare(program: &mut Program, core: &Dycore, formulas: Formulas, data: &[DataShape]) -> Self {
        let Dycore { fields, coordinate, metrics, diagnose, ref parameters, .. } = *core;
        let mut scratch = Scratch::default();
        let [result, vorticity, divergence, u, v] =
            ["derived variable", "vorticity", "divergence", "∂θ/∂x", "∂θ/∂y"]
                .map(|name| scratch.field(program, name));
        let radius = if parameters.is_planar() { parameters.planet.radius } else { 1.0 };
        let atmosphere = Atmosphere {
            fields,
            coordinate,
            moist: parameters.tracers.moist,
            vorticity,
            divergence,
            theta_gradient: VectorField { u, v },
            column_vapour: program.surface("column vapour"),
            water: Water {
                precipitation: program.surface("precipitation"),
                evaporation: program.surface("evaporation"),
                rain: program.surface("rain"),
            },
            coriolis: program.fixed_surface(
                "Coriolis parameter",
                coriolis_parameter(parameters.planet, parameters.geometry),
            ),
            time: program.in_double(|program| program.table("time", |_| 0.0)),
            rounded_time: program.table("rounded time", |_| 0.0),
            area: program.fixed_surface("area", move |node| node.area * radius * radius),
        };
        let data = DataArrays::declare(program, data, coordinate, fields.surface_pressure);
        let eta = (0..parameters.levels.count()).map(|k| parameters.levels.eta(k)).collect();
        Self {
            atmosphere,
            result,
            scratch,
            sources: Sources::new(formulas, data, atmosphere, eta),
            metrics,
            diagnose,
            derivatives: Default::default(),
            sum_vapour: None,
            recipes: BTreeMap::new(),
        }
    }

    /// Some launches that read the atmosphere, after those that bring up to date what they read of it.
    pub fn with_inputs(&mut self, program: &mut Program, launches: &[Launch]) -> Vec<Launch> {
        let Atmosphere { fields, vorticity, divergence, theta_gradient, .. } = self.atmosphere;
        let is_read =
            |program: &Program, field: Field| launches.iter().any(|&launch| program.reads(launch, field));
        let mut all = Vec::from_iter(
            (is_read(program, fields.exner) || is_read(program, fields.geopotential))
                .then_some(self.diagnose),
        );
        for (known, result) in self.derivatives.iter_mut().zip([vorticity, divergence, theta_gradient.u]) {
            if is_read(program, result) {
                if known.is_empty() {
                    *known = derivative(program, self.atmosphere, self.metrics, result);
                }
                all.extend(&*known);
            }
        }
        if launches.iter().any(|&launch| program.reads(launch, self.atmosphere.column_vapour)) {
            all.push(
                *self
                    .sum_vapour
                    .get_or_insert_with(|| program.column("column_vapour", ColumnVapour(self.atmosphere))),
            );
        }
        let data = &self.sources.data;
        let is_needed = |&&launch: &&Launch| {
            data.variables
                .iter()
                .any(|variable| program.writes(launch, variable.value) && is_read(program, variable.value))
        };
        all.extend(data.launches.iter().filter(is_needed));
        all.retain(|launch| !launches.contains(launch));
        all.extend(launches);
        program.check_order(all.iter().copied());
        all
    }

    /// For a kernel that has summed the pressures of its column.
    pub fn evaluation(&mut self, program: &mut Program, variable: Variable) -> Evaluation {
        let Variable::Defined(defined) = variable else { return Evaluation::of(variable) };
        let formula =
            self.sources.formulas.find(Purpose::Definition(defined)).expect("it is the config's").clone();
        self.sources.evaluation(program, &[formula], BlowUp::OUTPUT_FORMULA, Source::Variable)
    }

    /// A launch that works out some formulas, to be run [with its inputs](Self::with_inputs). Their pressure is that of the
    /// physics. It reads the temperature from a field if one is given.
    pub fn evaluate(
        &mut self,
        program: &mut Program,
        wanted: &[(Formula, Outcome)],
        temperature: Option<Field>,
    ) -> Launch {
        let (state, (formulas, outcomes)): (_, (Vec<_>, _)) =
            (self.atmosphere.fields.state, wanted.iter().cloned().unzip());
        let evaluation = self.sources.evaluation(program, &formulas, BlowUp::FORMULA, |variable| {
            match (variable, temperature) {
                (Variable::U, _) => Source::Field(state.wind.u),
                (Variable::V, _) => Source::Field(state.wind.v),
                (Variable::T, Some(temperature)) => Source::Field(temperature),
                (Variable::P | Variable::Pnh, _) => Source::LevelPressure,
                _ => Source::Variable(variable),
            }
        });
        let (reads_time, levels) = (evaluation.reads(self.atmosphere.time), program.shape().levels);
        let kernel = Evaluate::new(self.atmosphere, evaluation, outcomes);
        match reads_time {
            true => program.column_in_double("formulas", Space::Nodes, levels, kernel),
            false => program.column("formulas", kernel),
        }
    }

    /// Makes a variable one that can be [computed](Self::compute), and returns the launches that do that.
    pub fn offer(&mut self, program: &mut Program, variable: Variable) -> &[Launch] {
        if !self.recipes.contains_key(&variable) {
            let launch = program
                .column("derive", Derive { variable, atmosphere: self.atmosphere, result: self.result });
            let launches = self.with_inputs(program, &[launch]);
            self.recipes.insert(variable, launches);
        }
        &self.recipes[&variable]
    }

    /// Those of a variable that has been offered.
    pub fn launches(&self, variable: Variable) -> &[Launch] {
        &self.recipes[&variable]
    }

    /// Leaves a variable's value in each layer in the [`result`](Self::result). Collective.
    pub fn compute(&self, device: &mut Device, variable: Variable) -> Field {
        device.run_all(&self.recipes[&variable]);
        self.result
    }
}

/// The launches that fill one of the atmosphere's fields of horizontal derivatives.
fn derivative(program: &mut Program, atmosphere: Atmosphere, metrics: Metrics, result: Field) -> Vec<Launch> {
    let Atmosphere { fields, vorticity, theta_gradient, .. } = atmosphere;
    if result == theta_gradient.u {
        let theta = program.column("derive", Derive { variable: Variable::Th, atmosphere, result });
        return vec![theta, program.stage("gradient", Gradient { metrics, field: theta_gradient })];
    }
    let kernel = WindDerivative { wind: fields.state.wind, metrics, is_curl: result == vorticity, result };
    vec![program.stage("wind_derivative", kernel)]
}

struct Derive {
    variable: Variable,
    atmosphere: Atmosphere,
    result: Field,
}

impl ColumnKernel for Derive {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let (air, _) = self.atmosphere.column(column, Profile::list());
        for k in column.layers() {
            k.store(self.result, self.variable.of(air.at(k)));
        }
    }
}

struct ColumnVapour(Atmosphere);

impl ColumnKernel for ColumnVapour {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let [mass] = Profile::list();
        for k in column.layers() {
            k.set(mass, k.load(self.0.fields.tracer_mass.tracer(0)));
        }
        let weight = column_total(column, mass);
        for k in column.once() {
            k.store_surface(self.0.column_vapour, weight / GRAVITY);
        }
    }
}

/// The assembled curl or divergence of the wind.
struct WindDerivative {
    wind: VectorField,
    metrics: Metrics,
    is_curl: bool,
    result: Field,
}

impl Stage for WindDerivative {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        let wind = e.vector(self.wind);
        e.emit(0, if self.is_curl { e.curl(wind) } else { e.div(e.flow(wind)) });
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        node.store(self.result, node.assembled(0));
    }
}
