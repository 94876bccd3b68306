//! Free-slip walls, through which no wind blows.

use super::vectors::VectorField;
use super::wind::Wind;
use crate::backend::Program;
use crate::kernel::{Point, Surface};

/// The assembled outward normal, which is zero away from free-slip walls.
#[derive(Clone, Copy)]
pub struct Walls(Option<[Surface; 2]>);

impl Walls {
    pub fn declare(program: &mut Program, mesh_has_walls: bool) -> Self {
        Self(
            mesh_has_walls.then(|| {
                [0, 1].map(|i| program.fixed_surface("wall normal", move |node| node.wall_normal[i]))
            }),
        )
    }

    #[inline(always)]
    pub fn exist(self) -> bool {
        self.0.is_some()
    }

    /// A wind less its component through the wall.
    #[inline(always)]
    pub fn along<P: Point>(self, at: P, wind: Wind<P::R>) -> Wind<P::R> {
        let Some([east, north]) = self.0 else { return wind };
        let normal = Wind { u: at.surface(east), v: at.surface(north) };
        wind - normal * wind.dot(normal)
    }

    /// Every new wind goes through here.
    #[inline(always)]
    pub fn store<P: Point>(self, at: P, to: VectorField, wind: Wind<P::R>) {
        to.store(at, self.along(at, wind));
    }
}
