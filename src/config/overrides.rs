//! Values given as `KEY=VALUE`, where strings need no quotes: defaults, variables and options.

use super::key::{Key, Kind, Shape};
use super::layer::Layer;
use super::lookup::{self, Known};
use super::namelist::{Assignment, Datum, Item, literal};
use super::report::{Complaint, Report};
use super::source::Source;
use super::substring;

const VARIABLE_PREFIX: &str = "ISOBAR_";

pub fn defaults(report: &mut Report) -> Layer {
    let mut layer = Layer::default();
    for key in Key::all().filter(|key| !key.default.is_empty()) {
        assign(&mut layer, format!("{}=", key.name), key.name, key.default, report);
    }
    layer
}

/// A layer for each variable and each option, weakest first. `options` are those that stand for one key.
pub fn layers(
    environment: &[(String, String)],
    assignments: &[String],
    options: [(&str, &Key, &Option<String>); 2],
    report: &mut Report,
) -> Vec<Layer> {
    let mut overrides = Vec::new();
    let mut variables: Vec<_> = environment.iter().filter(|(_, value)| !value.is_empty()).collect();
    variables.sort();
    for (variable, value) in variables {
        // Scripts have variables like ISOBAR_BIN, so only a near miss counts as a misspelt key.
        let near = |name: &str, key: &str| {
            name.len() > 4 && strsim::osa_distance(&name.to_lowercase(), &key.to_lowercase()) == 1
        };
        let is_key = |name: &&str| lookup::find(name).is_some() || Key::all().any(|key| near(name, key.name));
        if let Some(name) = variable.strip_prefix(VARIABLE_PREFIX).filter(is_key) {
            overrides.push((format!("{variable}="), name, value.as_str()));
        }
    }
    for assignment in assignments {
        match assignment.split_once('=') {
            Some((name, value)) => overrides.push((format!("--set {name}="), name.trim(), value)),
            None => report.problem(
                None,
                Complaint::new(format!("--set {assignment} has no `=`"), "write --set KEY=VALUE"),
            ),
        }
    }
    for (option, key, value) in options {
        overrides.extend(value.as_deref().map(|value| (option.into(), key.name, value)));
    }
    let layer = |(lead, name, value)| {
        let mut layer = Layer::default();
        assign(&mut layer, lead, name, value, report);
        layer
    };
    overrides.into_iter().map(layer).collect()
}

/// Assigns `value` to `target`, a key with or without a subscript. Messages show it after `lead`.
fn assign(layer: &mut Layer, lead: String, target: &str, value: &str, report: &mut Report) {
    let value = value.trim();
    let (span, value_span) = (0..lead.len() - 1, lead.len()..lead.len() + value.len());
    let source = Source::unnamed(lead + value);
    let (name, subscript) = target.split_at(target.find('(').unwrap_or(target.len()));
    let (name, subscript) = (name.trim_end(), Some(subscript).filter(|text| !text.is_empty()));
    let mut items = Vec::new();
    if let Some(Known::Key(key)) = lookup::find(name) {
        if subscript.is_some() && matches!(key.shape, Shape::List(_)) {
            return report.problem(
                source.place(span),
                format!("an override replaces all of {name}; give the whole list"),
            );
        } else if substring::split(key, subscript).1.is_some() {
            return report
                .problem(source.place(span), format!("an override replaces the whole string of {name}"));
        } else if value.is_empty() && !key.kind.is_text() {
            return report.problem(source.place(span), format!("{name} needs a value"));
        }
        let item = |(repeat, datum)| Item { repeat, datum, span: value_span.clone() };
        items.extend(split(key, value).into_iter().map(|piece| datum(key, piece)).map(item));
    }
    layer.assign(&source, &Assignment { name, span, subscript, items }, report);
}

/// The values of an array, which commas separate; blanks too, unless they can be part of a string.
fn split<'a>(key: &Key, value: &'a str) -> Vec<&'a str> {
    if key.shape == Shape::One {
        return vec![value];
    }
    let mut pieces = Vec::new();
    let mut rest = Some(value);
    while let Some(text) = rest.map(str::trim_start) {
        let comma_search = literal::quoted_length(text).unwrap_or(0);
        let mut depth = 0;
        let is_separator = |character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            character == ',' && (depth <= 0 || key.kind != Kind::Formula)
        };
        let end = text[comma_search..].find(is_separator).map_or(text.len(), |at| comma_search + at);
        match text[..end].trim_end() {
            piece if key.kind.is_text() || piece.is_empty() => pieces.push(piece),
            piece => pieces.extend(piece.split_whitespace()),
        }
        rest = text.get(end + 1..);
    }
    pieces
}

/// A value and its repeat count.
fn datum(key: &Key, piece: &str) -> (usize, Datum) {
    let (repeat, word) = if key.shape == Shape::One || key.kind == Kind::Formula {
        (1, piece)
    } else {
        literal::split_repeat(piece)
    };
    let datum = if literal::quoted_length(word) == Some(word.len()) {
        Datum::Quoted(literal::unquote(word))
    } else if key.kind.is_text() {
        Datum::Quoted(word.into())
    } else if word.is_empty() {
        Datum::Null
    } else {
        Datum::Bare(word.into())
    };
    (repeat, datum)
}
