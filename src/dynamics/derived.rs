//! Quantities that follow from the state, for forcing, diagnostics and output.

use std::collections::BTreeMap;

use super::Context;
use super::metrics::Metrics;
use super::operators::{divergence, emit, gather};
use super::state::{Fields, State};
use super::thermodynamics::virtual_factor;
use super::vertical::{Coordinate, midpoint_pressure};
use crate::backend::{
    Column, ColumnKernel, Device, Element, Field, Launch, Level, Node, Point, Profile, Program, Real, Stage,
};
use crate::fields::Variable;
use crate::numerics::constants::{GRAVITY, R_DRY};

/// Computes variables on demand, one at a time, into one work field.
pub struct Derived {
    fields: Fields,
    diagnose: Launch,
    recipes: BTreeMap<Variable, (Launch, NeedsHydrostatics)>,
    layer_depth: Launch,
}

type NeedsHydrostatics = bool;

impl Derived {
    /// Temperature, vorticity and the mixing ratios are always on offer, beside `outputs`.
    pub(super) fn declare(program: &mut Program, context: &Context, outputs: &[Variable]) -> Self {
        let Context { fields, coordinate, metrics, parameters, diagnose, .. } = *context;
        let (state, result) = (fields.state, fields.work[0].u);
        let vapour = parameters.tracers.moist.then(|| fields.tracer_mass.tracer(0));
        let formula = |quantity| Formula { quantity, fields, coordinate, vapour, result };
        let tracers = (0..parameters.tracers.count).map(Variable::Tracer);

        let mut recipes = BTreeMap::new();
        for variable in
            [Variable::T, Variable::Zeta].into_iter().chain(tracers).chain(outputs.iter().copied())
        {
            let quantity = match variable {
                _ if recipes.contains_key(&variable) => continue,
                Variable::Zeta | Variable::Div => {
                    let kernel =
                        WindDerivative { state, metrics, is_curl: variable == Variable::Zeta, result };
                    recipes.insert(variable, (program.stage("wind_derivative", kernel), false));
                    continue;
                }
                Variable::T => Quantity::Temperature,
                Variable::Th => Quantity::PotentialTemperature,
                Variable::GeoI => Quantity::GeopotentialAbove,
                Variable::P | Variable::Pnh => Quantity::Pressure,
                Variable::Rho => Quantity::Density,
                Variable::W => Quantity::VerticalVelocity,
                Variable::Ke => Quantity::KineticEnergy,
                Variable::Tracer(tracer) => Quantity::MixingRatio(fields.tracer_mass.tracer(tracer)),
                _ => continue,
            };
            let needs_hydrostatics = !matches!(quantity, Quantity::MixingRatio(_) | Quantity::KineticEnergy);
            recipes.insert(variable, (program.column("derive", formula(quantity)), needs_hydrostatics));
        }
        Self {
            fields,
            diagnose,
            recipes,
            layer_depth: program.column("derive", formula(Quantity::LayerDepth)),
        }
    }

    /// Where computed variables are left, until the next is computed or the model advances.
    pub fn result(&self) -> Field {
        self.fields.work[0].u
    }

    /// Brings Π and Φ up to date with the state.
    pub fn diagnose(&self, device: &mut Device) {
        device.run(self.diagnose);
    }

    /// The field that holds a variable with levels; `GeoI` gives the interface above each layer.
    /// Collective.
    pub fn compute(&self, device: &mut Device, variable: Variable) -> Field {
        match variable {
            Variable::U => self.fields.state.u,
            Variable::V => self.fields.state.v,
            Variable::Dp3d => self.fields.state.dp,
            Variable::Omega => self.fields.omega,
            Variable::Geo => {
                self.diagnose(device);
                self.fields.geopotential
            }
            _ => {
                let (launch, needs_hydrostatics) = self.recipes[&variable];
                if needs_hydrostatics {
                    self.diagnose(device);
                }
                device.run(launch);
                self.result()
            }
        }
    }

    /// The layers' depth in metres.
    pub fn layer_depth(&self, device: &mut Device) -> Field {
        device.run_all(&[self.diagnose, self.layer_depth]);
        self.result()
    }

    /// The launches that leave the temperature in [`result`](Self::result).
    pub(super) fn temperature_launches(&self) -> [Launch; 2] {
        [self.diagnose, self.recipes[&Variable::T].0]
    }
}

#[derive(Clone, Copy)]
enum Quantity {
    Temperature,
    PotentialTemperature,
    GeopotentialAbove,
    LayerDepth,
    Pressure,
    Density,
    VerticalVelocity,
    KineticEnergy,
    MixingRatio(Field),
}

struct Formula {
    quantity: Quantity,
    fields: Fields,
    coordinate: Coordinate,
    /// The mass of water vapour, in moist air.
    vapour: Option<Field>,
    result: Field,
}

impl ColumnKernel for Formula {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let [thickness, above] = Profile::list();
        for k in column.layers() {
            k.set(thickness, k.load(self.fields.state.dp));
        }
        self.coordinate.sum_pressure(column, thickness, above);
        for k in column.layers() {
            let (dp, pressure) = (k.get(thickness), midpoint_pressure(k, thickness, above));
            let value = match self.quantity {
                Quantity::Temperature => self.dry_theta(k, dp) * k.load(self.fields.exner),
                Quantity::PotentialTemperature => self.dry_theta(k, dp),
                Quantity::GeopotentialAbove => {
                    k.load(self.fields.geopotential) + self.rise(k, pressure) * 0.5
                }
                Quantity::LayerDepth => self.rise(k, pressure) / GRAVITY,
                Quantity::Pressure => pressure,
                Quantity::Density => dp / self.rise(k, pressure),
                Quantity::VerticalVelocity => {
                    -k.load(self.fields.omega) * self.rise(k, pressure) / (dp * GRAVITY)
                }
                Quantity::KineticEnergy => self.fields.state.kinetic_energy(k),
                Quantity::MixingRatio(mass) => k.load(mass) / dp,
            };
            k.store(self.result, value);
        }
    }
}

impl Formula {
    /// T/Π.
    #[inline(always)]
    fn dry_theta<L: Level>(&self, k: L, dp: L::R) -> L::R {
        let theta = k.load(self.fields.state.theta_dp) / dp;
        match self.vapour {
            Some(mass) => theta / virtual_factor(k.load(mass) / dp),
            None => theta,
        }
    }

    /// The rise of the geopotential through a layer, RΘΠ/p, which is dp over the density.
    #[inline(always)]
    fn rise<L: Level>(&self, k: L, pressure: L::R) -> L::R {
        k.load(self.fields.state.theta_dp) * k.load(self.fields.exner) * L::R::lit(R_DRY) / pressure
    }
}

/// The assembled curl or divergence of the wind.
struct WindDerivative {
    state: State,
    metrics: Metrics,
    is_curl: bool,
    result: Field,
}

impl Stage for WindDerivative {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let wind = [gather(e, self.state.u), gather(e, self.state.v)];
        if self.is_curl {
            emit(e, 0, &self.metrics.curl(e, &wind));
        } else {
            emit(e, 0, &divergence(e, &self.metrics.contravariant(e, &wind)));
        }
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        node.store(self.result, node.assembled(0));
    }
}
