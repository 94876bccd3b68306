//! What a case gives of the atmosphere at the start.

use super::initial_air::InitialAir;
use crate::backend::Program;
use crate::dynamics::{Dycore, Hybrid, Imposition, TimedTable};
use crate::kernel::Field;
use crate::mesh::{LocalMesh, Node};
use crate::numerics::constants::{P0, R_DRY};
pub use crate::numerics::power;
use crate::parallel::Communicator;

/// What the tracers of a column may start from.
pub struct InitialColumn<'a> {
    pub node: &'a Node,
    pub air: &'a [InitialAir],
    /// The model's own vorticity at a level.
    pub vorticity: &'a dyn Fn(usize) -> f64,
}

/// A wind from formulas.
pub trait PrescribedFlow {
    /// With the tables through which its launches see the time.
    fn declare(
        &self,
        program: &mut Program,
        core: &Dycore,
        vertical_outflow: Field,
    ) -> (Imposition, Vec<TimedTable>);

    fn moves_the_ground(&self) -> bool {
        false
    }
}

pub trait InitialState {
    fn levels(&self) -> &Hybrid;

    /// Adapts the case to the mesh, before it is asked for any value. Collective.
    fn place_on(&mut self, _mesh: &LocalMesh, _world: &Communicator) {}

    /// m²/s².
    fn surface_geopotential(&self, _node: &Node) -> f64 {
        0.0
    }

    /// Pa.
    fn surface_pressure(&self, _node: &Node, _surface_geopotential: f64) -> f64 {
        P0
    }

    /// The same over any ground. A case that knows only its own is carried there through its lowest air, hydrostatically.
    fn surface_pressure_over(&self, node: &Node, ground: f64) -> f64 {
        let (pressure, own_ground) = (self.surface_pressure(node, ground), self.surface_geopotential(node));
        if ground == own_ground || pressure != self.surface_pressure(node, own_ground) {
            return pressure;
        }
        let lowest = self.air(node, pressure).pop().expect("a column has levels");
        pressure * libm::exp((own_ground - ground) / (R_DRY * lowest.temperature))
    }

    /// The column from the top down.
    fn air(&self, node: &Node, surface_pressure: f64) -> Vec<InitialAir>;

    /// Sets a tracer's mixing ratio at each level. Tracers count from 0.
    fn tracer(&self, _tracer: usize, _start: &InitialColumn, mixing_ratio: &mut [f64]) {
        mixing_ratio.fill(1.0);
    }

    /// The wind of a run with `prescribed_wind`. Without one, such a run keeps the initial wind.
    fn flow(&self) -> Option<&dyn PrescribedFlow> {
        None
    }

    /// Whether its flow brings the tracers back to where they began, so that their error is known.
    fn returns_its_tracers(&self) -> bool {
        false
    }

    /// Whether the initial state is an exact solution for all time.
    fn is_steady(&self) -> bool {
        false
    }
}
