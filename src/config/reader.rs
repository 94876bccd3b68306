//! The merged layers, read key by key. It knows where each value came from, and which were never read.

use super::source::Place;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use figment::Figment;
use figment::value::{Dict, Value};
use serde::de::DeserializeOwned;

use super::key::{AUTO, Key, Role, Shape};
use super::layer::{Layer, Slot};
use super::overrides;
use super::report::{Complaint, Report, closest, excerpt};
use super::typing::typed;
use super::values::{Values, scalars, with_gaps};

/// A key, or its entry for one stream or tracer.
#[derive(Clone, Copy)]
pub struct Address {
    key: &'static Key,
    number: Option<usize>,
}

impl From<&'static Key> for Address {
    fn from(key: &'static Key) -> Self {
        Self { key, number: None }
    }
}

impl Key {
    pub fn of(&'static self, number: usize) -> Address {
        Address { key: self, number: Some(number) }
    }
}

pub struct Reader<'a> {
    values: Dict,
    defaults: Dict,
    /// The user's layers, weakest first.
    layers: Vec<Layer>,
    /// The config's folder.
    folder: &'a Path,
    read: BTreeSet<&'static str>,
    /// Keys with a bad value. Their default stands in, and draws no complaint of its own.
    faulty: BTreeSet<&'static str>,
    report: Report,
}

impl<'a> Reader<'a> {
    pub fn new(layers: Vec<Layer>, folder: &'a Path, mut report: Report) -> Self {
        let defaults = Figment::from(overrides::defaults(&mut report));
        let merged = layers.iter().fold(defaults.clone(), Figment::merge);
        let [mut values, defaults]: [Dict; 2] =
            [merged, defaults].map(|all| all.extract().expect("layers are dictionaries"));
        for key in Key::all().filter(|key| key.may_be_auto()) {
            values.retain(|name, value| name != key.name || value.as_str() != Some(AUTO));
        }
        let faulty = report_bad_values(&layers, &mut report);
        Self { values, defaults, layers, folder, read: BTreeSet::new(), faulty, report }
    }

    /// Gives a key this value, written as after `--set`, unless the user has set it.
    pub fn assume(&mut self, key: &'static Key, word: &str) {
        if !self.is_given(key) {
            let Ok(value) = typed(key, word, false) else { unreachable!("{word} suits {}", key.name) };
            self.values.insert(key.name.into(), value);
        }
    }

    /// The value of a key that may be unset.
    pub fn optional<T: DeserializeOwned>(&mut self, address: impl Into<Address>) -> Option<T> {
        let Address { key, number } = address.into();
        self.read.insert(key.name);
        let value = self.values.get(key.name)?;
        let value: &Value = number.map_or(Some(value), |number| value.find_ref(&number.to_string()))?;
        Some(value.deserialize().expect("a key is read as the type that it declares"))
    }

    /// The value of a key that has a default.
    pub fn get<T: DeserializeOwned>(&mut self, address: impl Into<Address>) -> T {
        self.optional(address).expect("the key declares a default")
    }

    /// The value of a key, unless that is only its default.
    pub fn given<T: DeserializeOwned>(&mut self, key: &'static Key) -> Option<T> {
        self.optional(key).filter(|_| self.is_given(key))
    }

    /// Spares a key the notice that it has no effect, if it has the value that asks for none.
    pub fn excuse(&mut self, key: &'static Key, idle: i64) {
        if self.get::<i64>(key) != idle {
            self.read.remove(key.name);
        }
    }

    /// A key that is unset has none.
    pub fn values(&mut self, keys: &[&'static Key]) -> Values {
        self.read.extend(keys.iter().map(|key| key.name));
        let of_key = |key: &Key| match self.values.get(key.name) {
            Some(Value::Dict(_, entries)) if key.shape == Shape::PerTracer => with_gaps(entries),
            value => value.map_or(Vec::new(), scalars),
        };
        Values(keys.iter().map(|key| (key.name.into(), of_key(key))).collect())
    }

    /// The keys read so far that bear on the result and do not have their default.
    pub fn departures(&self) -> Vec<&'static Key> {
        let departs = |name| self.read.contains(name) && self.values.get(name) != self.defaults.get(name);
        Key::all().filter(|key| key.role == Role::Result && departs(key.name)).collect()
    }

    /// The value of a key that is 0 or 1.
    pub fn switch(&mut self, key: &'static Key) -> bool {
        self.get::<i64>(key) == 1
    }

    /// A string, unless it is unset or empty.
    pub fn text(&mut self, key: &'static Key) -> Option<String> {
        self.optional(key).filter(|text: &String| !text.is_empty())
    }

    /// A list of strings, less the empty ones.
    pub fn texts(&mut self, key: &'static Key) -> Vec<String> {
        let texts: Vec<String> = self.optional(key).unwrap_or_default();
        texts.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect()
    }

    /// What a key's number or name stands for. After a complaint, the first option stands in.
    pub fn choice<C: Display, T: Copy>(&mut self, address: impl Into<Address>, options: &[(C, T)]) -> T {
        let address = address.into();
        let code = match self.get(address) {
            Value::String(_, word) => word,
            number => number.to_i128().unwrap_or_default().to_string(),
        };
        let codes: Vec<_> = options.iter().map(|(code, _)| code.to_string()).collect();
        let found = codes.iter().position(|known| *known == code);
        if found.is_none() {
            let message =
                format!("{} must be one of {}, not `{}`", address.key.name, codes.join(", "), excerpt(&code));
            let near = closest(&code, codes.iter().map(String::as_str)).filter(|_| code.len() > 2);
            let help =
                near.map_or_else(|| address.key.description(), |near| format!("did you mean `{near}`?"));
            self.refuse(address, Complaint::new(message, help));
        }
        options[found.unwrap_or(0)].1
    }

    pub fn is_given(&self, key: &'static Key) -> bool {
        self.slots(key.into()).next().is_some()
    }

    pub fn is_faulty(&self, key: &'static Key) -> bool {
        self.faulty.contains(key.name)
    }

    /// The user's values at an address, those that count first.
    fn slots(&self, Address { key, number }: Address) -> impl Iterator<Item = &Slot> {
        let entries = self.layers.iter().rev().filter_map(|layer| layer.entries.get(key.name));
        let slots = entries.flat_map(|entry| &entry.slots);
        slots.filter(move |&(&index, _)| number.is_none_or(|number| number == index)).map(|(_, slot)| slot)
    }

    /// Reports a problem where the key was set.
    pub fn refuse(&mut self, address: impl Into<Address>, complaint: impl Into<Complaint>) {
        self.refuse_value(address.into(), None, complaint.into(), Place::clone);
    }

    /// Reports a problem with one string of a list.
    pub fn refuse_item(&mut self, key: &'static Key, item: &str, complaint: impl Into<Complaint>) {
        self.refuse_value(key.into(), Some(item), complaint.into(), Place::clone);
    }

    /// Reports a problem with a part of a string.
    pub fn refuse_part(&mut self, address: Address, item: &str, part: Range<usize>, complaint: Complaint) {
        self.refuse_value(address, Some(item), complaint, |place| place.of_part(item, part));
    }

    fn refuse_value(
        &mut self,
        address: Address,
        item: Option<&str>,
        complaint: Complaint,
        narrow: impl FnOnce(&Place) -> Place,
    ) {
        if !self.is_faulty(address.key) {
            let is_wanted = |value: &Value| item.is_none() || value.as_str().map(str::trim) == item;
            let slot = self.slots(address).find(|slot| slot.value.as_ref().is_ok_and(is_wanted));
            let place = slot.map(|slot| narrow(&slot.place));
            self.report.problem(place, complaint);
        }
    }

    pub fn notice(&mut self, notice: impl Into<String>) {
        self.report.notice(notice);
    }

    /// Looks for an input file beside the config, then in the working folder.
    pub fn input_file(&mut self, key: &'static Key, name: &str) -> Option<PathBuf> {
        self.first_file(key, name, self.places_of(name))
    }

    pub fn places_of(&self, name: &str) -> Vec<PathBuf> {
        vec![self.folder.join(name), name.into()]
    }

    /// The first of the candidates for the file `name` that exists.
    pub fn first_file(
        &mut self,
        key: &'static Key,
        name: &str,
        mut candidates: Vec<PathBuf>,
    ) -> Option<PathBuf> {
        candidates.dedup();
        // Settings travel between ranks with their paths as text.
        let found = candidates.iter().find(|path| path.exists() && !path.is_dir() && path.to_str().is_some());
        if found.is_none() {
            let tried: Vec<_> = candidates.iter().map(|path| path.display().to_string()).collect();
            let message = format!("{}: there is no file `{name}`", key.name);
            self.refuse(key, Complaint::new(message, format!("looked for {}", tried.join(", "))));
        }
        found.cloned()
    }

    /// Adds one notice for all the keys that were set in vain, so that none is ignored silently.
    pub fn finish(mut self) -> Report {
        let unread = Key::all().filter(|key| self.is_given(key) && !self.read.contains(key.name));
        let inert = self.layers.iter().flat_map(|layer| &layer.inert).map(String::as_str);
        let idle: BTreeSet<_> = unread.map(|key| key.name).chain(inert).collect();
        if !idle.is_empty() {
            self.report
                .notice(format!("set, but with no effect on this run: {}", Vec::from_iter(idle).join(", ")));
        }
        self.report
    }
}

/// Reports each bad value that no later layer overrides, and returns the keys that cannot be trusted.
fn report_bad_values(layers: &[Layer], report: &mut Report) -> BTreeSet<&'static str> {
    let (mut faulty, mut overridden) = (BTreeSet::new(), BTreeSet::new());
    for entry in layers.iter().rev().flat_map(|layer| layer.entries.values()) {
        let name = entry.key.name;
        // A layer overrides one numbered entry, but the whole of any other key.
        let unit = |index: &usize| (name, if entry.key.shape.has_numbered_entries() { *index } else { 0 });
        let live = entry.slots.iter().filter(|(index, _)| !overridden.contains(&unit(index)));
        let mut bad: Vec<_> =
            live.filter_map(|(_, slot)| Some((slot.value.as_ref().err()?, &slot.place))).collect();
        // The slots of one repeated value share its complaint.
        bad.dedup_by(|a, b| Rc::ptr_eq(a.0, b.0));
        if entry.faulty || !bad.is_empty() {
            faulty.insert(name);
        }
        for (complaint, place) in bad {
            report.problem(place.clone(), Complaint::clone(complaint));
        }
        overridden.extend(entry.slots.keys().map(unit));
    }
    faulty
}
