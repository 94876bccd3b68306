//! How files name and describe a field.

use crate::netcdf::{self, Dimension};

/// Where in a column a field has values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layers {
    Surface,
    Midpoints,
    Interfaces,
}

impl Layers {
    /// Values in a column of a model with `nlev` levels.
    pub fn count(self, nlev: usize) -> usize {
        match self {
            Self::Surface => 1,
            Self::Midpoints => nlev,
            Self::Interfaces => nlev + 1,
        }
    }
}

/// A field on the mesh's nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub name: String,
    pub long_name: String,
    /// Empty if they are not known.
    pub units: &'static str,
    /// Its name in the CF conventions.
    pub standard_name: Option<&'static str>,
    pub layers: Layers,
}

impl Quantity {
    pub fn new(name: &str, long_name: &str, units: &'static str, layers: Layers) -> Self {
        Self { name: name.to_owned(), long_name: long_name.to_owned(), units, standard_name: None, layers }
    }

    pub fn along(&self, axes: &[&Dimension]) -> netcdf::Variable {
        let mut variable = netcdf::Variable::new(&self.name, axes).with("long_name", self.long_name.as_str());
        for (name, text) in [("units", self.units), ("standard_name", self.standard_name.unwrap_or_default())]
        {
            if !text.is_empty() {
                variable.attributes.add(name, text);
            }
        }
        variable
    }
}
