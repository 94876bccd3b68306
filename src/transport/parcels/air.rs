//! Where a parcel is among the elements and the levels, and the fields' values there: by the element's own
//! polynomials along the levels, and linearly in η between them.

use std::hint::black_box;

use super::settings::ParcelSettings;
use crate::backend::{Device, Program};
use crate::dynamics::settings::Basis;
use crate::dynamics::{Hybrid, Parameters, VectorField};
use crate::kernel::{Field, Gather, Int, Primitives, Real, Space};
use crate::mesh::LocalMesh;
use crate::numerics::constants::P0;
use crate::numerics::gll::POINTS;
use crate::transport::search::{Atlas, Cartesian, Knots, Located, Stencil, bracket};

/// The levels of [`Air::directions`]. East has no third component.
const EAST: i32 = 0;
const NORTH: i32 = 2;
const COMPONENTS: usize = 5;

#[derive(Clone, Copy)]
pub struct Air {
    pub atlas: Atlas,
    /// On a sphere, each node's east and north. A wind is smooth over a pole only in Cartesian components.
    pub directions: Option<Field>,
    pub levels: usize,
    /// η at the midpoints, and at the ground, which a lone level needs for a second.
    midpoints: Knots,
    /// η, A p₀ and B at the interfaces.
    interfaces: Knots,
    a: Knots,
    b: Knots,
}

/// A level, and the share of the way from it to the next.
pub type Between<R> = (Int<R>, R);

pub struct Place<R: Real> {
    pub found: Located<R>,
    /// Among the interfaces, and among the midpoints. The line between the outer two goes on to the top and the ground.
    pub in_layer: Between<R>,
    pub from_midpoint: Between<R>,
}

impl Air {
    pub fn declare(program: &mut Program, parameters: &Parameters, settings: &ParcelSettings) -> Self {
        let levels = parameters.levels.count();
        let [midpoints, interfaces, a, b] =
            program.in_double(|program| [(); 4].map(|()| Knots::declare(program, levels + 1)));
        Self {
            atlas: Atlas::declare(program, parameters, settings.patch_rules()),
            directions: (!parameters.is_planar())
                .then(|| program.field_of("east and north", Space::Nodes, COMPONENTS)),
            levels,
            midpoints,
            interfaces,
            a,
            b,
        }
    }

    pub fn upload(&self, device: &mut Device, mesh: &LocalMesh, levels: &Hybrid) {
        self.atlas.upload(device, mesh);
        self.midpoints
            .upload(device, |k| if k < self.levels { levels.eta(k) } else { levels.interface_eta(k) });
        self.interfaces.upload(device, |k| levels.interface_eta(k));
        self.a.upload(device, |k| levels.a_interface[k] * P0);
        self.b.upload(device, |k| levels.b_interface[k]);
        if let Some(field) = self.directions {
            let component = |level: usize| {
                mesh.nodes.iter().map(move |node| match level.checked_sub(NORTH as usize) {
                    Some(axis) => node.north()[axis],
                    None => node.east()[level],
                })
            };
            device.write_field(field, &Vec::from_iter((0..COMPONENTS).flat_map(component)));
        }
    }

    /// Looks for a point from a parcel's last `cell`.
    #[inline(always)]
    pub fn find<P: Gather>(&self, at: P, cell: P::R, point: Cartesian<P::R>, eta: P::R) -> Place<P::R> {
        let element = ((cell + 0.5) * (self.levels as f64).recip()).truncated();
        let in_layer = self.interfaces.bracket_from(at, cell.truncated() - element * self.levels as i32, eta);
        let is_above = eta.lt(self.midpoints.at(at, in_layer.0));
        let upper = (in_layer.0 - is_above.select_int(1, 0)).min(self.levels as i32 - 2).max(0);
        let [from, to] = [self.midpoints.at(at, upper), self.midpoints.at(at, upper + 1)];
        let share = (eta - from) * (to - from).recip();
        Place { found: self.atlas.locate(at, element, point), in_layer, from_midpoint: (upper, share) }
    }

    #[inline(always)]
    pub fn cell<R: Real>(&self, place: &Place<R>) -> R {
        (place.found.element * self.levels as i32 + place.in_layer.0).to_real()
    }

    /// An η, held between the top and the ground.
    #[inline(always)]
    pub fn held<P: Gather>(&self, at: P, eta: P::R) -> P::R {
        eta.max(self.interfaces.at(at, 0.into())).min(self.interfaces.at(at, (self.levels as i32).into()))
    }

    #[inline(always)]
    pub fn stencil<P: Gather>(&self, at: P, place: &Place<P::R>, basis: Basis) -> Stencil<P::R> {
        let Located { element, coordinates: [xi, zeta], .. } = place.found;
        Stencil::new(at, self.atlas.elements, basis, [element.to_real(), xi, zeta])
    }

    #[inline(always)]
    pub fn pressure<P: Gather>(&self, at: P, in_layer: Between<P::R>, surface_pressure: P::R) -> P::R {
        self.a.between(at, in_layer) + self.b.between(at, in_layer).times(surface_pressure)
    }

    #[inline(always)]
    fn interface_pressure<P: Gather>(&self, at: P, interface: Int<P::R>, surface_pressure: P::R) -> P::R {
        self.a.at(at, interface) + self.b.at(at, interface).times(surface_pressure)
    }

    /// The η of a pressure near this layer, held between the top and the ground.
    #[inline(always)]
    pub fn eta_of<P: Gather>(&self, at: P, layer: Int<P::R>, pressure: P::R, surface_pressure: P::R) -> P::R {
        let in_layer = bracket(
            layer,
            self.levels + 1,
            pressure,
            #[inline(always)]
            |interface| self.interface_pressure(at, interface, surface_pressure),
        );
        self.interfaces.between(at, in_layer)
    }

    /// ∂η/∂p in a layer.
    #[inline(always)]
    pub fn eta_per_pressure<P: Gather>(&self, at: P, layer: Int<P::R>, surface_pressure: P::R) -> P::R {
        let thickness = self.interface_pressure(at, layer + 1, surface_pressure)
            - self.interface_pressure(at, layer, surface_pressure);
        (self.interfaces.at(at, layer + 1) - self.interfaces.at(at, layer)) / thickness
    }

    #[inline(always)]
    pub fn wind<P: Gather>(
        &self,
        at: P,
        place: &Place<P::R>,
        stencil: &Stencil<P::R>,
        wind: VectorField,
    ) -> Cartesian<P::R> {
        let zero = P::R::lit(0.0);
        let Some(directions) = self.directions else {
            let between = place.from_midpoint;
            return Cartesian {
                x: stencil.between(at, wind.u, between),
                y: stencil.between(at, wind.v, between),
                z: zero,
            };
        };
        let (mut sum, (level, share)) = (Cartesian { x: zero, y: zero, z: zero }, place.from_midpoint);
        for j in 0..black_box(POINTS) {
            let (row, lower) = (stencil.rows[j], stencil.weights[j] * share);
            let upper = stencil.weights[j] - lower;
            let u = at.gather(wind.u, row, level).times(upper) + at.gather(wind.u, row, level + 1) * lower;
            let v = at.gather(wind.v, row, level).times(upper) + at.gather(wind.v, row, level + 1) * lower;
            sum.x = sum.x + u.times(at.gather(directions, row, EAST.into()));
            sum.y = sum.y + u.times(at.gather(directions, row, (EAST + 1).into()));
            sum.x = sum.x + v.times(at.gather(directions, row, NORTH.into()));
            sum.y = sum.y + v.times(at.gather(directions, row, (NORTH + 1).into()));
            sum.z = sum.z + v.times(at.gather(directions, row, (NORTH + 2).into()));
        }
        sum
    }
}
