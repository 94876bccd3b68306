//! The values of some keys as plain data, for settings that have no structure of their own.

use figment::value::{Dict, Value};
use serde::{Deserialize, Serialize};

use super::key::Key;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Scalar {
    Integer(i64),
    Real(f64),
    Logical(bool),
    Text(String),
}

/// By the key's name, in the order in which they were read. Asking for a key that is not among them,
/// or as another type than it declares, panics.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Values(pub(super) Vec<(String, Vec<Scalar>)>);

impl Values {
    /// `None` if the key is unset.
    fn first(&self, key: &Key) -> Option<&Scalar> {
        let known = self.0.iter().find(|(name, _)| name == key.name);
        known.unwrap_or_else(|| panic!("{} is not in the `keys` of its case or process", key.name)).1.first()
    }

    pub fn integer(&self, key: &Key) -> i64 {
        let Some(&Scalar::Integer(value)) = self.first(key) else { panic!("{} is no integer", key.name) };
        value
    }

    pub fn text(&self, key: &Key) -> &str {
        match self.first(key) {
            None => "",
            Some(Scalar::Text(text)) => text,
            Some(_) => panic!("{} is no text", key.name),
        }
    }

    pub fn real(&self, key: &Key) -> f64 {
        let Some(&Scalar::Real(value)) = self.first(key) else { panic!("{} is no real", key.name) };
        value
    }

    /// Whether the value is neither 0, false nor empty.
    pub fn is_on(&self, key: &Key) -> bool {
        self.first(key).is_some_and(|value| match value {
            Scalar::Integer(value) => *value != 0,
            Scalar::Real(value) => *value != 0.0,
            Scalar::Logical(value) => *value,
            Scalar::Text(value) => !value.is_empty(),
        })
    }

    /// Each key that is set, with its value as a namelist has it. A real has the fewest digits that read back exactly.
    pub fn written(&self) -> impl Iterator<Item = (&'static Key, String)> {
        let word = |value: &Scalar| match value {
            Scalar::Integer(value) => value.to_string(),
            Scalar::Real(value) => format!("{value:?}"),
            Scalar::Logical(value) => value.to_string(),
            Scalar::Text(value) => format!("\"{}\"", value.replace('"', "\"\"")),
        };
        self.0.iter().filter(|(_, values)| !values.is_empty()).map(move |(name, values)| {
            let key = Key::all().find(|key| key.name == name).expect("ranks run one binary");
            (key, Vec::from_iter(values.iter().map(word)).join(", "))
        })
    }
}

/// The scalars of one key's value, which may be a list.
pub(super) fn scalars(value: &Value) -> Vec<Scalar> {
    match value {
        Value::Array(_, values) => values.iter().flat_map(scalars).collect(),
        Value::Dict(_, values) => values.values().flat_map(scalars).collect(),
        Value::String(_, text) => vec![Scalar::Text(text.clone())],
        Value::Bool(_, value) => vec![Scalar::Logical(*value)],
        number => Vec::from_iter(
            number.to_f64().map(Scalar::Real).or(number.to_i128().map(|value| Scalar::Integer(value as i64))),
        ),
    }
}

/// Numbered strings in their order, with an empty one for each that is unset.
pub(super) fn with_gaps(entries: &Dict) -> Vec<Scalar> {
    let last = entries.keys().filter_map(|number| number.parse().ok()).max().unwrap_or(0usize);
    let text = |number: usize| entries.get(&number.to_string()).and_then(Value::as_str).unwrap_or_default();
    (1..=last).map(|number| Scalar::Text(text(number).into())).collect()
}
