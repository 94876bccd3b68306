//! From trajectories that end on the coordinate's surfaces to those that start on them, and the layers on which these land.

use super::eta::Eta;
use super::points::Points;
use crate::kernel::{Column, ColumnKernel, Field, Gather, Level, Point, Profile, Real, Surface, Var};
use crate::numerics::constants::P0;
use crate::transport::search::{Cartesian, bracket, componentwise};

pub struct Landing {
    pub points: Points,
    pub eta: Eta,
    pub position: Cartesian<Field>,
    /// Where the interface below each layer came from.
    pub height: Field,
    pub surface_pressure: Surface,
    pub thickness: Field,
    /// 1 in a column whose interfaces had crossed.
    pub crossings: Field,
    /// That of the heights' precision.
    pub epsilon: f64,
}

impl ColumnKernel for Landing {
    #[inline(always)]
    fn column<C: Column>(&self, column: C) {
        // The first three are on the interface above each layer, and on the surface.
        let [origin, landed, landed_b, x, y, z, spacing] = Profile::list();
        let (Eta { interfaces, layers, b, .. }, positions, depth) =
            (self.eta, Cartesian { x, y, z }, column.depth());
        for k in column.levels(0..depth + 1) {
            k.set(origin, k.index().gt(0).select(k.load_near(self.height, -1), interfaces.at(k, 0.into())));
        }
        for k in column.layers() {
            let position = self.position.load(k);
            componentwise!(profile = positions, value = position => k.set(profile, value));
            k.set(spacing, interfaces.at(k, k.index() + 1) - interfaces.at(k, k.index()));
        }
        self.uncross(column, origin, spacing, landed);
        for k in column.levels(0..depth + 1) {
            let (own, is_inside) =
                (interfaces.at(k, k.index()), k.index().gt(0) & k.index().lt(depth as i32));
            let height = is_inside.select(self.landing_of(k, depth, origin, own), own);
            k.set(landed, height);
            k.set(landed_b, b.between(k, interfaces.bracket(k, height)));
        }
        for k in column.layers() {
            let excess = k.gather_surface(self.surface_pressure, k.integer(self.points.node)) - P0;
            k.store(
                self.thickness,
                (k.near(landed, 1) - k.get(landed)) * P0 + excess * (k.near(landed_b, 1) - k.get(landed_b)),
            );
            let (layer, fraction) =
                layers.bracket(k, self.landing_of(k, depth, origin, layers.at(k, k.index())));
            let (upper, lower) = (
                componentwise!(profile = positions => k.at(profile, layer)),
                componentwise!(profile = positions => k.at(profile, layer + 1)),
            );
            self.position
                .store(k, (upper + (lower - upper) * fraction).on_surface(self.points.atlas.is_planar()));
        }
    }
}

impl Landing {
    /// Where the air lands that starts at a height.
    #[inline(always)]
    fn landing_of<L: Level>(&self, k: L, depth: isize, origin: Profile, height: L::R) -> L::R {
        let place = bracket(
            k.index(),
            depth as usize + 1,
            height,
            #[inline(always)]
            |interface| k.at(origin, interface),
        );
        self.eta.interfaces.between(k, place)
    }

    /// Raises layers that are too thin, at the cost of those that are thicker than their `spacing` in η.
    #[inline(always)]
    fn uncross<C: Column>(&self, column: C, origin: Profile, spacing: Profile, thickness: Profile) {
        let (zero, depth) = (C::R::zero(), column.depth());
        let (mut deficit, mut surplus) = (Var::new(zero), Var::new(zero));
        for k in column.downward(0..depth) {
            let span = self.eta.interfaces.at(k, (depth as i32).into()) - self.eta.interfaces.at(k, 0.into());
            let (own, floor) =
                (k.near(origin, 1) - k.get(origin), span * (10.0 * self.epsilon / depth as f64));
            deficit.increase((floor - own).max(0.0));
            surplus.increase((own - k.get(spacing)).max(0.0));
            k.set(thickness, own.max(floor));
        }
        let mut sum = Var::new(zero);
        for k in column.downward(0..depth) {
            k.set(origin, deficit.get().gt(0.0).select(k.fixed(origin, 0) + sum.get(), k.get(origin)));
            let paid = (k.get(thickness) - k.get(spacing)).max(0.0) * (deficit.get() / surplus.get());
            sum.increase(k.get(thickness) - paid);
        }
        for k in column.once() {
            k.store(self.crossings, deficit.get().gt(0.0).select(1.0, 0.0));
        }
    }
}
