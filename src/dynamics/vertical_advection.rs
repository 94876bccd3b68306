//! Transport through Eulerian levels (Simmons and Burridge, 1981), added to a stage once div(dp v) is assembled.

use super::means::Weight;
use super::state::{Fields, Prognostics, State};
use super::vertical::{Coordinate, sum_downward};
use super::wind::Wind;
use crate::kernel::{Column, ColumnKernel, Field, Level, Point, Primitives, Profile, Real};
use crate::numerics::constants::CP;

/// `output −= step · (Y, ΔW, Δ(Wθ̂))`, with W the downward mass flux that keeps the layers on the
/// coordinate's surfaces. Π and Φ must be those of `input`.
pub struct VerticalAdvection {
    pub input: State,
    pub output: State,
    pub step: f64,
    /// δ = div(dp v) of `input`.
    pub mass_outflow: Field,
    pub fields: Fields,
    pub coordinate: Coordinate,
    /// Where ΔW goes into the tracers' mean.
    pub mean: Option<(Field, Weight)>,
}

impl ColumnKernel for VerticalAdvection {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        // The fluxes are those through the interface below each layer.
        let [outflow, outflow_above, mass_flux, heat_flux] = Profile::list();
        let (bottom, zero) = (column.depth() - 1, C::R::zero());
        for k in column.layers() {
            k.set(outflow, k.load(self.mass_outflow));
        }
        let column_outflow = sum_downward(column, zero, outflow, outflow_above);
        for k in column.levels(0..bottom) {
            // W = B Σδ − Σ_{l≤k} δ, and θ̂ = −ΔΦ/(cp ΔΠ).
            let flux = k.table(self.coordinate.b_below) * column_outflow - k.near(outflow_above, 1);
            let theta = -step_down(k, self.fields.geopotential) / (step_down(k, self.fields.exner) * CP);
            k.set(mass_flux, flux);
            k.set(heat_flux, flux * theta);
        }
        for k in column.once() {
            for (flux, level) in [(mass_flux, -1), (heat_flux, -1), (mass_flux, bottom), (heat_flux, bottom)]
            {
                k.set_fixed(flux, level, zero);
            }
        }
        for k in column.layers() {
            let (step, old, wind) = (C::R::given(self.step), self.output.load(k), self.input.wind);
            let net_flux = k.get(mass_flux) - k.near(mass_flux, -1);
            let net_heat_flux = k.get(heat_flux) - k.near(heat_flux, -1);
            let momentum_flux =
                Wind { u: wind_flux(k, mass_flux, wind.u), v: wind_flux(k, mass_flux, wind.v) };
            let new = Prognostics {
                wind: old.wind - momentum_flux * (step / (k.load(self.input.dp) * 2.0)),
                dp: old.dp - step * net_flux,
                theta_dp: old.theta_dp - step * net_heat_flux,
            };
            self.output.store(k, self.fields.walls, new);
            if let Some((mean, weight)) = self.mean {
                weight.add(k, mean, net_flux);
            }
        }
    }
}

/// The layer below less this one.
#[inline(always)]
fn step_down<L: Level>(k: L, field: Field) -> L::R {
    k.load_near(field, 1) - k.load(field)
}

/// W(v_{k+1} − v_k) below plus W(v_k − v_{k−1}) above.
#[inline(always)]
fn wind_flux<L: Level>(k: L, mass_flux: Profile, wind: Field) -> L::R {
    k.get(mass_flux) * step_down(k, wind) + k.near(mass_flux, -1) * (k.load(wind) - k.load_near(wind, -1))
}
