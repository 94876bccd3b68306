//! The keys that hold formulas.

use serde::{Deserialize, Serialize};

use super::book::{Formulas, Purpose};
use super::inputs::{Input, World};
use super::names::{DataLookup, is_reserved};
use crate::config::key::{Key, keys};
use crate::config::limits::{DEFINED_NAME, TRACERS};
use crate::config::{Address, Complaint, Reader, excerpt};
use crate::fields::data::DataShape;
use crate::fields::variable::{Defined, Variable};
use crate::formula::{Mistake, is_name};
use crate::mesh::{MeshSource, Planet};

keys! {
    Isobar, Result;

    /// Named [formulas](formulas.md), as in `'VT = v*T'`. Each serves in later ones, and as a history variable.
    define [List(DEFINITIONS)]: Formula, "", "";
    /// Replaces the ground of the case or of `topography_file`.
    surface_height: Formula, "", "m";
    /// Replaces the surface pressure of the case or of `initial_file`.
    initial_ps: Formula, "", "Pa";
    /// The same for the eastward wind.
    initial_u: Formula, "", "m/s";
    /// The same for the northward wind.
    initial_v: Formula, "", "m/s";
    /// The same for the temperature.
    initial_T: Formula, "", "K";
    /// The same for a tracer's mixing ratio.
    initial_tracer [PerTracer]: Formula, "", "kg/kg";
    /// A tendency of the eastward wind, added to that of the physics.
    forcing_u: Formula, "", "m/s²";
    /// The same for the northward wind.
    forcing_v: Formula, "", "m/s²";
    /// The same for the temperature.
    forcing_T: Formula, "", "K/s";
    /// The same for a tracer's mixing ratio.
    forcing_tracer [PerTracer]: Formula, "", "1/s";
}

/// Formulas that have been checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FormulaSettings {
    world: World,
    /// In the order of [`Formulas::list`].
    texts: Vec<(Purpose, String)>,
    /// What they use of the data files.
    pub data: Vec<DataShape>,
}

impl FormulaSettings {
    pub fn purposes(&self) -> impl Iterator<Item = Purpose> {
        self.texts.iter().map(|&(purpose, _)| purpose)
    }

    pub fn definitions(&self) -> impl Iterator<Item = Variable> {
        self.purposes().filter_map(|purpose| match purpose {
            Purpose::Definition(defined) => Some(Variable::Defined(defined)),
            _ => None,
        })
    }

    /// Whether they need a plane or a sphere, if there are any and that is known.
    pub fn planar(&self) -> Option<bool> {
        self.world.planar.filter(|_| !self.texts.is_empty())
    }

    pub fn force(&self) -> bool {
        self.purposes().any(|purpose| matches!(purpose, Purpose::Forcing(_)))
    }

    /// Or else why they do not suit a plane, or a sphere.
    pub fn compile(&self, planar: bool) -> Result<Formulas, String> {
        let mut formulas = Formulas::new(World { planar: Some(planar), ..self.world });
        let mut data = |name: &str| Ok(known(&self.data, name).expect("reading the config has listed it"));
        for (purpose, text) in &self.texts {
            formulas.add(*purpose, text, &mut data).map_err(|Mistake { complaint, .. }| {
                format!("{purpose}: {}; {}", complaint.message, complaint.help.unwrap_or_default())
            })?;
        }
        Ok(formulas)
    }
}

fn known(data: &[DataShape], name: &str) -> Option<Input> {
    let number = data.iter().position(|shape| shape.name == name)?;
    Some(Input::Data { number, has_levels: !data[number].levels.is_empty() })
}

/// `levels_of` finds a variable of the data files, once for each.
pub fn read_formulas(
    reader: &mut Reader,
    (mesh, planet, tracers): (&MeshSource, Planet, usize),
    mut levels_of: impl FnMut(&str) -> Result<Vec<[f64; 2]>, Complaint>,
) -> FormulaSettings {
    let periods = if let MeshSource::Plane { lx, ly, .. } = *mesh { Some([lx, ly]) } else { None };
    let world =
        World { radius: planet.radius, rotation: planet.omega, tracers, planar: mesh.is_planar(), periods };
    let (mut formulas, mut shapes) = (Formulas::new(world), Vec::new());
    let mut data = |name: &str| {
        if known(&shapes, name).is_none() {
            shapes.push(DataShape { name: name.into(), levels: levels_of(name)? });
        }
        Ok(known(&shapes, name).expect("it has been added"))
    };
    for item in reader.texts(Key::define) {
        if let Err(mistake) = define(&mut formulas, &item, &mut data) {
            refuse(reader, Key::define.into(), &item, mistake);
        }
    }
    for (address, purpose) in addresses() {
        let text = reader.optional::<String>(address).unwrap_or_default();
        let (text, mistake) = match (text.trim(), purpose) {
            ("", _) => continue,
            (
                text,
                Purpose::Initial(Variable::Tracer(tracer)) | Purpose::Forcing(Variable::Tracer(tracer)),
            ) if tracer >= tracers => {
                let complaint = Complaint::new(
                    format!("{purpose} has no tracer"),
                    format!("this run has qsize = {tracers}"),
                );
                (text, Some(Mistake { span: 0..text.len(), complaint }))
            }
            (text, _) => (text, formulas.add(purpose, text, &mut data).err()),
        };
        mistake.into_iter().for_each(|mistake| refuse(reader, address, text, mistake));
    }
    let texts = formulas.list.into_iter().map(|formula| (formula.purpose, formula.text)).collect();
    FormulaSettings { world: formulas.world, texts, data: shapes }
}

/// In the order in which a run uses them.
fn addresses() -> impl Iterator<Item = (Address, Purpose)> {
    let of_air = |[u, v, t, tracer]: [&'static Key; 4], purpose: fn(Variable) -> Purpose| {
        let tracers = (0..TRACERS).map(move |index| (tracer.of(index + 1), Variable::Tracer(index)));
        let all = [(u.into(), Variable::U), (v.into(), Variable::V), (t.into(), Variable::T)]
            .into_iter()
            .chain(tracers);
        all.map(move |(address, variable)| (address, purpose(variable)))
    };
    [
        (Key::surface_height.into(), Purpose::SurfaceHeight),
        (Key::initial_ps.into(), Purpose::Initial(Variable::Ps)),
    ]
    .into_iter()
    .chain(of_air([Key::initial_u, Key::initial_v, Key::initial_T, Key::initial_tracer], Purpose::Initial))
    .chain(of_air([Key::forcing_u, Key::forcing_v, Key::forcing_T, Key::forcing_tracer], Purpose::Forcing))
}

fn define(formulas: &mut Formulas, item: &str, data: DataLookup) -> Result<(), Mistake> {
    let Some((name, text)) = item.split_once('=').map(|(name, text)| (name.trim_end(), text.trim_start()))
    else {
        return Err(Mistake {
            span: 0..item.len(),
            complaint: Complaint::new("a definition needs a name", "write 'NAME = FORMULA'"),
        });
    };
    let complaint = match name.try_into() {
        Ok(_) if is_reserved(name) => {
            Complaint::new(format!("`{name}` has a meaning already"), "choose another name")
        }
        Ok(_) if formulas.defines(name) => format!("`{name}` is defined twice").into(),
        Ok(short) if is_name(name) => {
            let (purpose, start) =
                (Purpose::Definition(Defined { name: short, has_levels: false }), item.len() - text.len());
            let within_item = |Mistake { span, complaint }| Mistake {
                span: start + span.start..start + span.end,
                complaint,
            };
            return formulas.add(purpose, text, data).map_err(within_item);
        }
        _ => Complaint::new(
            format!("`{}` is no name", excerpt(name)),
            format!("a name is a letter, then letters, digits and `_`, {DEFINED_NAME} at most"),
        ),
    };
    Err(Mistake { span: 0..name.len(), complaint })
}

/// What is missing at the end is shown at the last character.
fn refuse(reader: &mut Reader, address: Address, item: &str, Mistake { span, complaint }: Mistake) {
    let start = span.start.min(item.floor_char_boundary(item.len() - 1));
    reader.refuse_part(address, item, start..span.end.max(item.ceil_char_boundary(start + 1)), complaint);
}
