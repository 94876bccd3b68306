//! One step of every parcel, by Heun's method. The velocity at the foreseen place serves the next step too, so each step
//! has one search and one interpolation, and is still of second order:
//!
//! x* = xⁿ + h vⁿ,  vⁿ⁺¹ = v(x*, tⁿ⁺¹),  xⁿ⁺¹ = x* + ½h (vⁿ⁺¹ − vⁿ).

use super::air::{Air, Between};
use super::crossing::Crossing;
use super::state::State;
use crate::dynamics::settings::Basis;
use crate::dynamics::{BlowUp, VectorField};
use crate::kernel::{Field, FreePoint, Gather, Given, PointKernel, Real};
use crate::transport::search::Stencil;

pub struct Motion {
    pub state: State,
    pub air: Air,
    /// At the step's end.
    pub wind: VectorField,
    /// `None` while the parcels ride on floating layers.
    pub crossing: Option<Crossing>,
    pub step: Given,
    pub step_per_radius: Given,
}

impl PointKernel for Motion {
    #[inline(always)]
    fn point<P: FreePoint>(&self, at: P) {
        let Self { state, air, crossing, step, step_per_radius, .. } = self;
        let (velocity, mut eta) = (state.velocity.load(at), at.load(state.eta));
        let foreseen =
            (state.position.load(at) + velocity * *step_per_radius).on_surface(air.atlas.is_planar());
        let mut rate = P::R::zero();
        if crossing.is_some_and(|crossing| !crossing.is_at_remaps) {
            rate = at.load(state.eta_rate);
            eta = air.held(at, eta + rate.times(*step));
        }

        let place = air.find(at, at.load(state.cell), foreseen, eta);
        for () in place.found.is_moved.somewhere() {
            let number = at.load(state.number);
            at.alarm_about(BlowUp::PARCEL, number.truncated(), place.found.is_moved & number.gt(0.0));
        }
        let stencil = air.stencil(at, &place, Basis::Cubic);
        let new_velocity = air.wind(at, &place, &stencil, self.wind);
        state.position.store(at, place.found.at_home + (new_velocity - velocity) * *step_per_radius * 0.5);
        state.velocity.store(at, new_velocity);
        at.store(state.cell, air.cell(&place));

        let Some(crossing) = crossing else { return };
        let (layer, _) = place.in_layer;
        let downward = below_the_top(at, &stencil, crossing.downward, place.in_layer);
        let ground = stencil.at_level(at, crossing.surface_pressure, 0.into());
        if crossing.is_at_remaps {
            let pressure = air.pressure(at, place.in_layer, ground) + downward;
            at.store(state.eta, air.eta_of(at, layer, pressure, ground));
        } else {
            let new_rate = downward * air.eta_per_pressure(at, layer, ground);
            at.store(state.eta, air.held(at, eta + ((new_rate - rate) * 0.5).times(*step)));
            at.store(state.eta_rate, new_rate);
        }
    }
}

/// Of a field on the interface below each layer, which is 0 at the top.
#[inline(always)]
fn below_the_top<P: Gather>(
    at: P,
    stencil: &Stencil<P::R>,
    field: Field,
    (layer, share): Between<P::R>,
) -> P::R {
    let above = layer.gt(0).select(stencil.at_level(at, field, layer - 1), 0.0);
    above + share.times(stencil.at_level(at, field, layer) - above)
}
