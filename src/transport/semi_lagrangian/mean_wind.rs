//! The wind that takes a point back over an interval at second order: ½(v_a + v_b − h (v_b·∇)v_a), for the earlier time a
//! and the later time b (Bradley et al., 2019).

use crate::backend::{Program, Scratch};
use crate::dynamics::{CartesianBasis, Dycore, Metrics, VectorField, VectorPart, Walls};
use crate::kernel::{Element, Field, Node, Primitives, Stage, Surface, uniform};
use crate::transport::search::Cartesian;

/// What turns winds into Cartesian vectors.
#[derive(Clone, Copy)]
pub struct Directions {
    pub of_points: CartesianBasis,
    east: Cartesian<Surface>,
    north: Cartesian<Surface>,
}

impl Directions {
    pub fn declare(program: &mut Program) -> Self {
        Self {
            of_points: CartesianBasis::declare(program),
            east: Cartesian::from_axes(|axis| program.fixed_surface("east", move |node| node.east()[axis])),
            north: Cartesian::from_axes(|axis| {
                program.fixed_surface("north", move |node| node.north()[axis])
            }),
        }
    }
}

/// The vertical motion at one time. Values on an interface belong to the layer above it.
#[derive(Clone, Copy)]
pub struct VerticalMotion {
    /// At the nodes: ∂v/∂η in the layers, and v on the interfaces.
    pub shear: VectorField,
    pub interface_wind: VectorField,
    /// At the elements' points: η̇ on the interfaces and in the layers, and ∂η̇/∂η on the interfaces.
    pub rate: Field,
    pub layer_rate: Field,
    pub rate_slope: Field,
}

#[expect(clippy::large_enum_variant, reason = "a kernel holds one, and copies it")]
#[derive(Clone, Copy)]
pub enum Layers {
    /// The later wind lies on the earlier one's layers.
    Shared,
    /// It lies on the elements' points, on floating layers of this thickness, which is assembled too.
    Floated { of_points: Field, of_nodes: Field },
    /// The air crosses them. Its mean η̇ is found in the same way.
    Crossed { earlier: VerticalMotion, later: VerticalMotion, mean_rate: Field },
}

#[derive(Clone, Copy)]
pub struct MeanWind {
    pub earlier: VectorField,
    pub later: VectorField,
    pub layers: Layers,
    pub velocity: Cartesian<Field>,
    interval: f64,
    directions: Directions,
    metrics: Metrics,
    walls: Walls,
}

const WIND: VectorPart = VectorPart(0, 1);
const VERTICAL: usize = 2;

impl MeanWind {
    /// From the wind at the start of the tracer step to the state's, on shared layers.
    pub fn new(
        program: &mut Program,
        core: &Dycore,
        scratch: &mut Scratch,
        directions: Directions,
        earlier: VectorField,
        interval: f64,
    ) -> Self {
        Self {
            earlier,
            later: core.fields.state.wind,
            layers: Layers::Shared,
            velocity: Cartesian::from_axes(|axis| {
                scratch.field(program, ["x velocity", "y velocity", "z velocity"][axis])
            }),
            interval,
            directions,
            metrics: core.metrics,
            walls: core.fields.walls,
        }
    }
}

impl Stage for MeanWind {
    #[inline(always)]
    fn element<E: Element>(&self, e: E) {
        let e = self.metrics.on(e);
        let (half_weight, half_step) = (e.jacobian() * uniform(E::R::lit(0.5)), e.given(0.5 * self.interval));
        let earlier = e.vector(self.earlier);
        let later = match self.layers {
            Layers::Floated { .. } => self.later.fetch(*e),
            _ => e.vector(self.later),
        };
        let mut advection = e.advect(self.directions.of_points, e.flow(later), earlier);
        match self.layers {
            Layers::Shared => {}
            Layers::Floated { of_points, .. } => e.emit(VERTICAL, e.jacobian() * e.fetch(of_points)),
            Layers::Crossed { earlier, later, .. } => {
                advection =
                    (advection + e.jacobian() * e.fetch(later.layer_rate) * e.vector(earlier.shear)).held(*e);
                let (earlier_rate, later_rate) = (e.fetch(earlier.rate), e.fetch(later.rate));
                let horizontal = e.flow(e.vector(later.interface_wind)).dot(e.grad(earlier_rate));
                let vertical = e.jacobian() * later_rate * e.fetch(earlier.rate_slope);
                e.emit(
                    VERTICAL,
                    half_weight * (earlier_rate + later_rate) - half_step * (horizontal + vertical),
                );
            }
        }
        e.emit_vector(WIND, half_weight * (earlier + later) - half_step * advection);
    }

    #[inline(always)]
    fn node<N: Node>(&self, node: N) {
        let (wind, Directions { east, north, .. }) =
            (self.walls.along(node, WIND.assembled(node)), self.directions);
        self.velocity.store(node, east.here(node) * wind.u + north.here(node) * wind.v);
        if let Layers::Floated { of_nodes: field, .. } | Layers::Crossed { mean_rate: field, .. } =
            self.layers
        {
            node.store(field, node.assembled(VERTICAL));
        }
    }
}
