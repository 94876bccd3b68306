//! The values that one source gives, as a figment `Provider` that remembers where each was written.

use super::substring::{self, Substring};
use std::collections::BTreeMap;
use std::rc::Rc;

use figment::value::{Dict, Map, Value};
use figment::{Metadata, Profile, Provider};

use super::key::{Group, Key, Kind, Role, Shape};
use super::limits::FILE_BYTES;
use super::lookup::{self, Known};
use super::namelist::{self, Assignment, Datum, Item, literal};
use super::report::{Complaint, Report, closest, excerpt};
use super::source::{Place, Source};
use super::typing::{has_placeholder, typed};

#[derive(Clone, Copy, PartialEq)]
pub enum Accepts {
    AllKeys,
    ExecutionKeys,
}

#[derive(Default)]
pub struct Layer {
    pub entries: BTreeMap<&'static str, Entry>,
    /// The keys that were set and never have an effect.
    pub inert: Vec<String>,
    /// Bytes of the values so far, with repeat counts written out.
    size: usize,
}

pub struct Entry {
    pub key: &'static Key,
    /// By index, from 1.
    pub slots: BTreeMap<usize, Slot>,
    /// An assignment to the key has been reported, so its value cannot be trusted.
    pub faulty: bool,
}

#[derive(Clone)]
pub struct Slot {
    /// A bad value waits here, since a later layer may override it: that is how `--set` fills in a template.
    pub value: Result<Value, Rc<Complaint>>,
    pub place: Place,
}

impl Layer {
    pub fn from_namelist(source: &Rc<Source>, accepts: Accepts, report: &mut Report) -> Self {
        let document = namelist::parse(&source.text);
        let mut layer = Self::default();
        let mut seen = Vec::new();
        for written in &document.groups {
            let at = || source.place(written.span.clone()).file_and_line();
            let Some(group) =
                Group::ALL.into_iter().find(|group| group.name().eq_ignore_ascii_case(written.name))
            else {
                let with_suffix = || closest(&format!("{}_nl", written.name), Group::ALL.map(Group::name));
                if let Some(near) = closest(written.name, Group::ALL.map(Group::name)).or_else(with_suffix) {
                    report.notice(format!("{}: &{} is skipped, since it is not &{near}", at(), written.name));
                }
                continue;
            };
            if seen.contains(&group) {
                report.notice(format!("{}: a second &{} is skipped, as in HOMME", at(), group.name()));
                continue;
            } else if group != Group::Isobar {
                seen.push(group);
            }
            for (span, fault) in &written.faults {
                report.problem(source.place(span.clone()), *fault);
            }
            for assignment in &written.assignments {
                match objection_to_place(assignment.name, group, accepts) {
                    Some(complaint) => report.problem(source.place(assignment.span.clone()), complaint),
                    None => layer.assign(source, assignment, report),
                }
            }
        }
        if let Some((name, span)) = document.strays.iter().find(|(name, _)| lookup::find(name).is_some()) {
            let place = source.place(span.clone());
            if layer.entries.is_empty() {
                let help = "a group opens with a line like `&ctl_nl` and closes with `/`";
                report.problem(place, Complaint::new(format!("{name} stands outside every group"), help));
            } else {
                let at = place.file_and_line();
                report.notice(format!(
                    "{at}: keys outside every group, such as {name}, are skipped, as in HOMME"
                ));
            }
        }
        layer
    }

    /// Applies one assignment as Fortran would: entries that it does not reach keep their values.
    pub fn assign(&mut self, source: &Rc<Source>, assignment: &Assignment, report: &mut Report) {
        let place = source.place(assignment.span.clone());
        let key = match lookup::find(assignment.name) {
            Some(Known::Key(key)) => key,
            Some(Known::Inert(_)) => return self.inert.push(assignment.name.to_ascii_lowercase()),
            None => return report.problem(place, lookup::unknown(assignment.name)),
        };
        let entry =
            self.entries.entry(key.name).or_insert(Entry { key, slots: BTreeMap::new(), faulty: false });
        if assignment.items.iter().all(|item| item.datum == Datum::Null) {
            report.notice(format!(
                "{}: {} is given no value, and keeps its own",
                place.file_and_line(),
                key.name
            ));
        }
        if let Err((place, complaint)) = entry.fill(source, assignment, &mut self.size) {
            entry.faulty = true;
            report.problem(place, complaint);
        }
    }
}

/// Why a known key may not stand in this group of this file.
fn objection_to_place(name: &str, group: Group, accepts: Accepts) -> Option<Complaint> {
    let (home, for_execution) = match lookup::find(name)? {
        Known::Key(key) => (key.group, key.role == Role::Execution),
        Known::Inert(home) => (home, false),
    };
    match accepts {
        Accepts::ExecutionKeys if for_execution => None,
        Accepts::ExecutionKeys => Some(Complaint::new(
            format!("{name} cannot be set by a tuning file"),
            "a tuning file holds only keys that lay the work out; move this one to the config",
        )),
        Accepts::AllKeys => (home != group).then(|| {
            Complaint::new(
                format!("{name} is not a key of &{}", group.name()),
                format!("move it to &{}", home.name()),
            )
        }),
    }
}

impl Entry {
    fn fill(
        &mut self,
        source: &Rc<Source>,
        assignment: &Assignment,
        size: &mut usize,
    ) -> Result<(), (Place, Complaint)> {
        let (key, name) = (self.key, self.key.name);
        let (subscript, range) = substring::split(key, assignment.subscript);
        let bad_range = || {
            let message = format!("a substring of {name} is (i:j), from 1 to {}", substring::LONGEST);
            (source.place(assignment.span.clone()), message.into())
        };
        let part = range.map(|range| Substring::parse(range).ok_or_else(bad_range)).transpose()?;
        let indices = literal::subscript(subscript.unwrap_or("(1)"), key.capacity());
        let Some(mut indices) = indices.filter(|_| key.shape != Shape::One || subscript.is_none()) else {
            let message = match key.shape {
                Shape::One => format!("{name} is not an array, and takes no subscript"),
                _ => format!("a subscript of {name} is (i) or (i:j), from 1 to {}", key.capacity()),
            };
            return Err((source.place(assignment.span.clone()), message.into()));
        };
        for item in &assignment.items {
            let place = source.place(item.span.clone());
            if item.repeat == 0 {
                return Err((place, "a repeat count must be at least 1".into()));
            } else if item.size() > FILE_BYTES.saturating_sub(*size) {
                return Err((place, too_long(name)));
            }
            *size += item.size();
            let value = match &item.datum {
                Datum::Bare(word) => typed(key, word, false),
                Datum::Quoted(word) => typed(key, word, true),
                Datum::Null => {
                    indices.nth(item.repeat - 1);
                    continue;
                }
                Datum::Faulty => {
                    self.faulty = true;
                    return Ok(());
                }
            };
            let slot = Slot { value: value.map_err(Rc::new), place };
            for _ in 0..item.repeat {
                let index = indices.next().ok_or_else(|| (slot.place.clone(), excess(key, item)))?;
                let mut slot = slot.clone();
                if let (Some(part), Datum::Quoted(word) | Datum::Bare(word), Ok(_)) =
                    (&part, &item.datum, &slot.value)
                {
                    let earlier = self.slots.get(&index).and_then(|slot| slot.value.as_ref().ok()?.as_str());
                    let whole = part.assigned(key, earlier, word);
                    *size += whole.len();
                    if *size > FILE_BYTES {
                        return Err((slot.place, too_long(name)));
                    }
                    slot.value = typed(key, &whole, true).map_err(Rc::new);
                }
                self.slots.insert(index, slot);
            }
        }
        Ok(())
    }
}

fn too_long(name: &str) -> Complaint {
    format!("with its repeats written out, {name} passes the limit of {} MiB", FILE_BYTES >> 20).into()
}

/// The complaint about an item for which its key has no entry left.
fn excess(key: &Key, item: &Item) -> Complaint {
    let name = key.name;
    match (&item.datum, key.shape) {
        (Datum::Bare(word), _) if has_placeholder(word) => {
            format!("`{}` is an unfilled template placeholder", excerpt(word)).into()
        }
        (_, Shape::One) if matches!(key.kind, Kind::Text | Kind::Formula | Kind::Word | Kind::Logical) => {
            Complaint::new(format!("{name} takes one value"), "a comment starts with `!`")
        }
        (_, Shape::One) => Complaint::new(
            format!("{name} takes one value"),
            "a number has a decimal point and no commas, blanks or unit; a comment starts with `!`",
        ),
        _ => format!("too many values for {name} or its subscript; it has {} entries", key.capacity()).into(),
    }
}

impl Provider for Layer {
    fn metadata(&self) -> Metadata {
        Metadata::named("namelist")
    }

    /// Figment merges dictionaries entry by entry and replaces arrays whole, which is just how
    /// per-stream keys and lists should behave.
    fn data(&self) -> figment::Result<Map<Profile, Dict>> {
        let values = self.entries.iter().filter_map(|(&name, entry)| {
            let mut good =
                entry.slots.iter().filter_map(|(index, slot)| Some((index, slot.value.clone().ok()?)));
            let value = match entry.key.shape {
                Shape::One => good.next()?.1,
                Shape::PerStream | Shape::PerTracer => {
                    good.map(|(index, value)| (index.to_string(), value)).collect::<Dict>().into()
                }
                Shape::List(_) if entry.slots.is_empty() => return None,
                Shape::List(_) => good.map(|(_, value)| value).collect::<Vec<_>>().into(),
            };
            Some((name.to_owned(), value))
        });
        Ok(Profile::Default.collect(values.collect()))
    }
}
