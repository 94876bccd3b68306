//! A rank's targets on its device, and the launches that interpolate to them.

use super::horizontal::Remapper;
use super::locate::{Angles, Claim};
use super::stencil::{Directions, Method, Places, Source, ToTargets};
use super::targets::Targets;
use crate::backend::{Device, Launch, Program, Scratch};
use crate::kernel::{Field, Space};
use crate::mesh::Node;

/// The sizes of a rank's arrays for one set of targets.
#[derive(Clone, Copy)]
pub struct TargetCounts {
    pub owned: usize,
    /// The most that the rank owns in a band, and the length of a whole one.
    pub owned_in_band: usize,
    pub band: usize,
    /// The longitudes and the latitudes.
    pub axes: [usize; 2],
}

impl TargetCounts {
    /// Good for the kernels' code.
    pub const STAND_IN: Self = Self { owned: 1, owned_in_band: 1, band: 1, axes: [1; 2] };

    pub fn of(remapper: &Remapper) -> Self {
        let owned = || remapper.shares.iter().map(|share| share.len());
        Self {
            owned: owned().sum(),
            owned_in_band: owned().max().unwrap_or(0),
            band: remapper.bands[0].len(),
            axes: remapper.targets.axes().map(|axis| axis.len()),
        }
    }
}

#[derive(Clone, Copy)]
pub struct TargetArrays {
    pub counts: TargetCounts,
    places: Places,
    /// Where winds must be turned: on a sphere, away from the nodes.
    pub directions: Option<Directions>,
}

impl TargetArrays {
    pub fn declare(program: &mut Program, counts: TargetCounts, turns_winds: bool) -> Self {
        let owned = Space::List(counts.owned);
        let places = Places {
            elements: program.elements(0),
            window: program.integers("first target and level", Space::List(2)),
            element: program.integers("element of a target", owned),
            at: ["ξ of a target", "ζ of a target"].map(|name| program.surface_of(name, owned)),
        };
        let directions = turns_winds.then(|| Directions {
            of_nodes: [Node::east, Node::north].map(|direction| {
                [0, 1, 2].map(|axis| program.fixed_surface("direction", move |node| direction(node)[axis]))
            }),
            axis_index: ["longitude of a target", "latitude of a target"]
                .map(|name| program.integers(name, owned)),
            sine_and_cosine: counts
                .axes
                .map(|length| ["sine", "cosine"].map(|name| program.surface_of(name, Space::List(length)))),
        });
        Self { counts, places, directions }
    }

    pub fn upload(&self, device: &mut Device, targets: &Targets, claims: &[Claim]) {
        let of_each = |value: &dyn Fn(&Claim) -> u32| Vec::from_iter(claims.iter().map(value));
        device.write_integers(self.places.element, &of_each(&|claim| claim.element));
        for (axis, at) in self.places.at.into_iter().enumerate() {
            device.write_surface(at, |target| claims[target].at[axis]);
        }
        let Some(directions) = self.directions else { return };
        for (axis, angles) in Angles::of(targets).0.iter().enumerate() {
            let [sine, cosine] = directions.sine_and_cosine[axis];
            device.write_surface(sine, |index| angles[index].0);
            device.write_surface(cosine, |index| angles[index].1);
            let indices = of_each(&|claim| targets.axis_indices(claim.target as usize)[axis] as u32);
            device.write_integers(directions.axis_index[axis], &indices);
        }
    }

    /// A launch that interpolates so many levels to one band, and the scratch field where it leaves them.
    pub fn regrid(
        &self,
        program: &mut Program,
        mut scratch: Scratch,
        source: Source,
        method: Method,
        levels: usize,
    ) -> (Launch, Field) {
        let band = Space::List(self.counts.owned_in_band);
        let result = scratch.field_of(program, "values on a grid", band, levels);
        (
            program.column_in_double(
                "regrid",
                band,
                levels,
                ToTargets { places: self.places, source, method, result },
            ),
            result,
        )
    }

    /// Sets the target, among the rank's own, and the level at which the next launches start.
    pub fn move_to(&self, device: &mut Device, target: usize, level: usize) {
        device.write_integers(self.places.window, &[target as u32, level as u32]);
    }
}
