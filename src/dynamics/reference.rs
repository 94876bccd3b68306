//! The reference atmosphere that hyperviscosity leaves alone, so that it does not act on the part
//! of θ and dp that merely follows the terrain.

use super::dycore::Dycore;
use super::hybrid::Hybrid;
use super::laplacian::ScalarLaplacian;
use super::settings::ReferenceProfile;
use super::state::State;
use super::thermodynamics::{REFERENCE_TEMPERATURE, T0, T1};
use crate::backend::{Device, Launch, Program};
use crate::kernel::{Column, ColumnKernel, Field, Given, Level, Point, Primitives, Profile};
use crate::numerics::constants::{KAPPA, P0, R_DRY};

#[derive(Clone, Copy)]
pub struct Reference {
    profile: ReferenceProfile,
    pub dp: Field,
    pub theta: Field,
    /// For the θ correction: the assembled Laplacian of the reference pressure, and what makes it.
    pressure_laplacian: Option<(Field, Launch)>,
}

impl Reference {
    pub fn declare(program: &mut Program, core: &Dycore) -> Option<Self> {
        let dissipation = &core.parameters.dissipation;
        (dissipation.damps_dynamics && dissipation.reference != ReferenceProfile::Zero).then(|| Self {
            profile: dissipation.reference,
            dp: program.field("reference dp3d"),
            theta: program.field("reference theta"),
            pressure_laplacian: dissipation.theta_correction.map(|_| {
                let (field, diffusivity) =
                    (program.field("reference pressure"), core.metrics.plain.diffusivity);
                (field, program.stage("reference_laplacian", ScalarLaplacian { field, diffusivity }))
            }),
        })
    }

    /// Collective.
    pub fn upload(&self, device: &mut Device, levels: &Hybrid, surface_geopotential: &[f64]) {
        let nodes = surface_geopotential.len();
        let [mut dp, mut theta, mut pressure] = [(); 3].map(|()| vec![0.0; levels.count() * nodes]);
        for (node, geopotential) in surface_geopotential.iter().enumerate() {
            let surface_pressure = P0 * libm::exp(-geopotential / (R_DRY * REFERENCE_TEMPERATURE));
            for (k, (thickness, midpoint)) in levels.layers(surface_pressure).enumerate() {
                let exner = libm::pow(midpoint / P0, KAPPA);
                dp[k * nodes + node] = thickness;
                pressure[k * nodes + node] = levels.pressure(k, surface_pressure);
                theta[k * nodes + node] = match self.profile {
                    ReferenceProfile::Linearised => T0 + T0 * (1.0 - exner) + T1,
                    _ => T0 / exner + T1,
                };
            }
        }
        device.write_field(self.dp, &dp);
        device.write_field(self.theta, &theta);
        if let Some((field, launch)) = self.pressure_laplacian {
            device.write_field(field, &pressure);
            device.run(launch);
        }
    }

    /// The kernel that corrects the first Laplacian of θ, if the correction is on.
    pub fn theta_correction(
        &self,
        state: State,
        laplacian: Field,
        threshold: Option<f64>,
    ) -> Option<ThetaCorrection> {
        let (pressure_laplacian, _) = self.pressure_laplacian?;
        Some(ThetaCorrection {
            state,
            reference: *self,
            laplacian,
            pressure_laplacian,
            threshold: threshold?,
        })
    }
}

/// ∇²θ′ −= (∂θ′/∂p) ∇²p, which turns diffusion along levels into diffusion along pressure surfaces.
pub struct ThetaCorrection {
    state: State,
    reference: Reference,
    laplacian: Field,
    pressure_laplacian: Field,
    /// The size at which ∂θ′/∂p saturates, K/Pa.
    threshold: f64,
}

impl ColumnKernel for ThetaCorrection {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        let [anomaly] = Profile::list();
        let bottom = column.depth() - 1;
        for k in column.layers() {
            k.set(
                anomaly,
                k.load(self.state.theta_dp) / k.load(self.state.dp) - k.load(self.reference.theta),
            );
        }
        for k in column.once() {
            k.set_fixed(anomaly, -1, k.fixed(anomaly, 0));
            k.set_fixed(anomaly, bottom + 1, k.fixed(anomaly, bottom));
        }
        for k in column.layers() {
            let slope = (k.near(anomaly, 1) - k.near(anomaly, -1)) * 0.5 / k.load(self.reference.dp);
            let slope = slope / (slope.abs() / Given(self.threshold) + 1.0);
            k.store(self.laplacian, k.load(self.laplacian) - slope * k.load(self.pressure_laplacian));
        }
    }
}
