//! What is known of a parcel between two steps.

use bytemuck::{Pod, Zeroable};

use crate::backend::{Program, Roster};
use crate::kernel::Field;
use crate::transport::search::Cartesian;

/// One parcel on the host.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Parcel {
    /// A unit vector, or (x, y, 1) in radii; and m/s.
    pub position: [f64; 3],
    pub velocity: [f64; 3],
    /// The label A + B of the surface that it lies on, and its rate of change, which is 0 while it rides on floating layers.
    pub eta: f64,
    pub eta_rate: f64,
    /// The global number of the element in which its velocity was found.
    pub element: f64,
    /// Its place in the input, from 1.
    pub number: f64,
}

pub const VALUES: usize = size_of::<Parcel>() / size_of::<f64>();

/// The name, the meaning and the units in a checkpoint of each of its values but the last.
pub const SAVED: [[&str; 3]; VALUES - 1] = [
    ["parcel_x", "first coordinate of a parcel, over the radius", "1"],
    ["parcel_y", "second coordinate of a parcel, over the radius", "1"],
    ["parcel_z", "third coordinate of a parcel, over the radius", "1"],
    ["parcel_vx", "first component of a parcel's velocity", "m s-1"],
    ["parcel_vy", "second component of a parcel's velocity", "m s-1"],
    ["parcel_vz", "third component of a parcel's velocity", "m s-1"],
    ["parcel_eta", "hybrid level (A+B) of a parcel", "1"],
    ["parcel_eta_dot", "rate of change of a parcel's hybrid level", "s-1"],
    ["parcel_element", "element of a parcel, from 0", "1"],
];

impl Parcel {
    pub fn values(&self) -> &[f64; VALUES] {
        bytemuck::cast_ref(self)
    }

    pub fn values_mut(&mut self) -> &mut [f64; VALUES] {
        bytemuck::cast_mut(self)
    }
}

/// The same for all of a rank's parcels, on its device. A spare lane has the number 0.
#[derive(Clone, Copy)]
pub struct State {
    pub position: Cartesian<Field>,
    pub velocity: Cartesian<Field>,
    pub eta: Field,
    pub eta_rate: Field,
    /// The element's number in the rank's rings, times the levels, plus a layer near the parcel.
    pub cell: Field,
    pub number: Field,
}

impl State {
    pub fn declare(program: &mut Program, roster: Roster) -> Self {
        let [position, velocity] = ["position of a parcel", "velocity of a parcel"]
            .map(|name| Cartesian::from_axes(|_| roster.field(program, name)));
        let [eta, eta_rate, cell, number] =
            ["η of a parcel", "η̇ of a parcel", "cell of a parcel", "number of a parcel"]
                .map(|name| roster.field(program, name));
        Self { position, velocity, eta, eta_rate, cell, number }
    }

    /// In the order of a [`Parcel`]'s values.
    pub fn fields(&self) -> [Field; VALUES] {
        let Self { position: at, velocity: v, eta, eta_rate, cell, number } = *self;
        [at.x, at.y, at.z, v.x, v.y, v.z, eta, eta_rate, cell, number]
    }
}
