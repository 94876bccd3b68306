//! Finds the element of a patch that holds a point, and the point's place in it. It reads nothing outside the patch, so
//! the answer is the same on every partition.

use super::atlas::{Atlas, CHART, CORNERS, INVERSE, NORMALS};
use super::cartesian::Cartesian;
use crate::halo::Patches;
use crate::kernel::{Gather, Given, Int, Mask, Primitives, Real, Var, maths};

/// More than any patch has.
const MOST_MEMBERS: usize = 1 << 24;

pub struct Located<R: Real> {
    pub element: Int<R>,
    /// (ξ, ζ).
    pub coordinates: [R; 2],
    /// The point itself, or the nearest one that the patch holds.
    pub position: Cartesian<R>,
    /// The same where its element lies, which on a periodic plane may be whole periods away.
    pub at_home: Cartesian<R>,
    /// It lay beyond the rim. One that only a wall stopped did not.
    pub is_moved: Mask<R>,
}

/// A member of a patch, and a point as that member's chart sees it.
#[derive(Clone, Copy)]
struct View<R: Real> {
    element: Int<R>,
    point: Cartesian<R>,
}

impl Atlas {
    /// In the patch of this number.
    #[inline(always)]
    pub fn locate<P: Gather>(&self, at: P, patch: Int<P::R>, point: Cartesian<P::R>) -> Located<P::R> {
        let (first, end) = (at.gather_integer(self.starts, patch), at.gather_integer(self.starts, patch + 1));
        let (mut member, mut depth) = self.walk(at, first, point);

        // A patch need not be convex, so a walk that has failed proves nothing. All members are then tried.
        let (mut next, tolerance) = (Var::new(first), P::R::given(-4.0 * self.tie));
        let is_lost = depth.get().lt(tolerance);
        let mut nearest = Nearest::new(first, point);
        for () in P::R::repeat(MOST_MEMBERS) {
            let is_left = is_lost & next.get().lt(end);
            if is_left.is_nowhere() {
                break;
            }
            let view = self.view(at, next.get(), point);
            let mut own_depth = P::R::lit(f64::INFINITY);
            for side in 0..4 {
                let normal = self.vector(at, view, NORMALS, side);
                own_depth = own_depth.min(normal.dot(view.point));
                let across = at.gather_integer(self.across[side], next.get());
                let is_open = is_left & across.lt(0);
                for () in is_open.somewhere() {
                    let step = self.nearest_on_side(at, view, side, normal) - view.point;
                    nearest.consider(is_open, step, next.get(), across);
                }
            }
            let is_deeper = is_left & own_depth.gt(depth.get());
            member.set(is_deeper.select_int(next.get(), member.get()));
            depth.set(is_deeper.select(own_depth, depth.get()));
            next.increase(1);
        }

        let is_outside = depth.get().lt(tolerance);
        let position = Cartesian::select(is_outside, point + nearest.step.get(), point);
        let view = self.view(at, is_outside.select_int(nearest.member.get(), member.get()), position);
        let is_moved = is_outside & nearest.across.get().gt(Patches::WALL);
        Located {
            element: view.element,
            coordinates: self.invert(at, view),
            position,
            at_home: view.point,
            is_moved,
        }
    }

    /// Goes from member to member, across the side that the point lies furthest beyond. Returns the last, and the
    /// point's least distance inward from its sides.
    #[inline(always)]
    fn walk<P: Gather>(
        &self,
        at: P,
        first: Int<P::R>,
        point: Cartesian<P::R>,
    ) -> (Var<Int<P::R>>, Var<P::R>) {
        let (mut member, mut depth) = (Var::new(first), Var::new(P::R::zero()));
        for () in P::R::repeat(4 * self.halo + 8) {
            let view = self.view(at, member.get(), point);
            let (mut next, mut least, mut least_crossable) = (member.get(), P::R::zero(), P::R::zero());
            for side in 0..4 {
                let distance = self.vector(at, view, NORMALS, side).dot(view.point);
                let across = at.gather_integer(self.across[side], member.get());
                let leads = distance.lt(least_crossable) & across.gt(Patches::RIM);
                (next, least_crossable) =
                    (leads.select_int(across, next), leads.select(distance, least_crossable));
                least = least.min(distance);
            }
            let goes_on = least_crossable.lt(0.0);
            member.set(next);
            depth.set(goes_on.select(f64::NEG_INFINITY, least));
            if goes_on.is_nowhere() {
                break;
            }
        }
        (member, depth)
    }

    #[inline(always)]
    fn view<P: Gather>(&self, at: P, member: Int<P::R>, mut point: Cartesian<P::R>) -> View<P::R> {
        if let Some([x, y]) = self.shifts {
            (point.x, point.y) =
                (point.x - at.gather_surface(x, member), point.y - at.gather_surface(y, member));
        }
        View { element: at.gather_integer(self.members, member), point }
    }

    #[inline(always)]
    fn vector<P: Gather>(&self, at: P, view: View<P::R>, group: i32, which: usize) -> Cartesian<P::R> {
        Cartesian::gather(at, self.charts, view.element * CHART + (group + 3 * which as i32))
    }

    #[inline(always)]
    fn nearest_on_side<P: Gather>(
        &self,
        at: P,
        view: View<P::R>,
        side: usize,
        normal: Cartesian<P::R>,
    ) -> Cartesian<P::R> {
        let (from, to) =
            (self.vector(at, view, CORNERS, side), self.vector(at, view, CORNERS, (side + 1) % 4));
        let inward = if self.is_planar() { Cartesian { z: P::R::zero(), ..normal } } else { normal };
        let foot = (view.point - inward * normal.dot(view.point)).on_surface(self.is_planar());
        let share = (foot - from).dot(to - from) / (to - from).dot(to - from);
        let mut is_between = share.gt(0.0) & share.lt(1.0);
        if !self.is_planar() {
            // The side's antipode has the same shares.
            is_between = is_between & foot.dot(from + to).gt(0.0);
        }
        Cartesian::select(is_between, foot, Cartesian::select(share.lt(0.5), from, to))
    }

    #[inline(always)]
    fn invert<P: Gather>(&self, at: P, view: View<P::R>) -> [P::R; 2] {
        let (first, second) = (
            self.vector(at, view, INVERSE, 0).dot(view.point),
            self.vector(at, view, INVERSE, 1).dot(view.point),
        );
        let (third, last) =
            (self.vector(at, view, INVERSE, 2).dot(view.point), self.vector(at, view, INVERSE, 3));
        if let Some(half_angle) = self.half_angle {
            return [
                maths::atan(first / second) / Given(half_angle),
                maths::atan(third / last.dot(view.point)) / Given(half_angle),
            ];
        }
        // The map is now ξ + αξζ = x and ζ + βξζ = y, which is a quadratic in ξζ.
        let (x, y) = (first / third, second / third);
        let (alpha, beta) = (last.x - x.times(last.z), last.y - y.times(last.z));
        let linear = x.times(beta) + (y.times(alpha) + 1.0);
        let product = x * y * 2.0 / (linear + (linear * linear - (alpha * beta * 4.0).times(x * y)).sqrt());
        [x - alpha.times(product), y - beta.times(product)]
    }
}

/// The nearest point so far on a side that leads out of the patch.
struct Nearest<R: Real> {
    step: Cartesian<Var<R>>,
    squared_length: Var<R>,
    member: Var<Int<R>>,
    across: Var<Int<R>>,
}

impl<R: Real> Nearest<R> {
    #[inline(always)]
    fn new(member: Int<R>, point: Cartesian<R>) -> Self {
        Self {
            step: Cartesian::variable(point * 0.0),
            squared_length: Var::new(R::lit(f64::INFINITY)),
            member: Var::new(member),
            across: Var::new(Patches::WALL.into()),
        }
    }

    #[inline(always)]
    fn consider(&mut self, counts: Mask<R>, step: Cartesian<R>, member: Int<R>, across: Int<R>) {
        let is_nearer = counts & step.dot(step).lt(self.squared_length.get());
        self.step.set(Cartesian::select(is_nearer, step, self.step.get()));
        self.squared_length.set(is_nearer.select(step.dot(step), self.squared_length.get()));
        self.member.set(is_nearer.select_int(member, self.member.get()));
        self.across.set(is_nearer.select_int(across, self.across.get()));
    }
}
