//! Gives a written value the type that its key declares.

use figment::value::Value;

use super::key::{AUTO, Key, Kind};
use super::namelist::literal;
use super::report::{Complaint, excerpt};

/// The value of a word of `key` that stood in quotes or not.
pub fn typed(key: &Key, word: &str, quoted: bool) -> Result<Value, Complaint> {
    let real = |fits: &dyn Fn(f64) -> bool| {
        literal::real(word).filter(|&value| value.is_finite() && fits(value)).map(Value::from)
    };
    let is_string = key.kind.is_text() || key.kind == Kind::Word;
    let value = match key.kind {
        _ if has_placeholder(word) || quoted && !is_string => None,
        _ if key.may_be_auto() && word.eq_ignore_ascii_case(AUTO) => Some(AUTO.into()),
        Kind::Integer(least, most) => {
            literal::integer(word).filter(|value| (least..=most as i64).contains(value)).map(Value::from)
        }
        Kind::Real => real(&|_| true),
        Kind::NonNegative => real(&|value| value >= 0.0),
        Kind::Positive => real(&|value| value > 0.0),
        Kind::Between(least, most) => real(&|value| (least..=most).contains(&value)),
        Kind::Logical => literal::logical(word).map(Value::from),
        Kind::Text | Kind::Formula => {
            (quoted && !word.contains(['\u{fffd}', '\0'])).then(|| word.trim_end().into())
        }
        Kind::Word => Some(word.trim().to_ascii_lowercase().into()),
    };
    value.ok_or_else(|| objection(key, word, quoted))
}

fn objection(key: &Key, word: &str, quoted: bool) -> Complaint {
    let (name, shown) = (key.name, excerpt(word));
    if has_placeholder(word) || !key.kind.is_text() && is_shouted(word) {
        let message = format!("{name} holds the unfilled template placeholder `{shown}`");
        return Complaint::new(message, format!("fill it in, or override it with --set {name}=VALUE"));
    }
    match (key.kind, quoted) {
        (Kind::Text | Kind::Formula, true) => {
            Complaint::new(format!("{name} has bytes that are not text"), "save the file as UTF-8")
        }
        (Kind::Text | Kind::Formula, false) => {
            Complaint::new(format!("{name} needs quotes around its string"), format!("write '{shown}'"))
        }
        (kind, true) => {
            Complaint::new(format!("{name} must be {kind}, not a string"), "leave the quotes out")
        }
        (kind, false) => Complaint::new(format!("{name} must be {kind}, not `{shown}`"), key.description()),
    }
}

/// Whether a word has a mark of the shell's, CMake's or Jinja's templates.
pub fn has_placeholder(word: &str) -> bool {
    let enclosed = |open, close| word.strip_prefix(open).is_some_and(|rest: &str| rest.ends_with(close));
    word.starts_with('$')
        || ["${", "$(", "{{"].iter().any(|mark| word.contains(mark))
        || enclosed('@', '@')
        || enclosed('<', '>')
}

/// Whether a word looks like the `NE` or `SFREQ` that `sed` is meant to replace.
fn is_shouted(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        && literal::real(word).is_none()
        && literal::logical(word).is_none()
}
