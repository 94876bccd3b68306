//! The reference page, written from the declarations.

use super::Key;
use super::inert::INERT;
use super::key::{Group, HUGE, Kind, Shape};

const INTRODUCTION: &str = "\
# Keys

Every key of a config. [configuration.md](configuration.md) gives the syntax and the precedence.
A step is a dynamics step. A key marked \"per stream\" takes one entry for each of the five history streams.

This page is generated from the `keys!` in `src/`. To refresh it, run `UPDATE_DOCS=1 cargo test --release key_reference`.
";

/// The text of `docs/keys.md`.
fn key_reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    for group in Group::ALL {
        page += &format!(
            "\n## &{}\n\n| Key | Type | Default | Unit | Meaning |\n|---|---|---|---|---|\n",
            group.name()
        );
        page.extend(Key::all().filter(|key| key.group == group).map(row));
    }
    page += "\n## Accepted, with no effect\n\nThese draw one notice. A final `*` stands for any ending.\n\n";
    page += "| Group | Keys | Why |\n|---|---|---|\n";
    for (group, names, reason) in INERT {
        page += &format!("| &{} | `{}` | {reason} |\n", group.name(), names.replace(' ', "`, `"));
    }
    page
}

fn row(key: &Key) -> String {
    let kind = match key.kind {
        Kind::Integer(least, HUGE) if least >= -1 => format!("integer ≥ {least}"),
        Kind::Integer(_, HUGE) => "integer".into(),
        Kind::Integer(least, most) => format!("integer, {least} to {most}"),
        Kind::Real => "real".into(),
        Kind::NonNegative => "real ≥ 0".into(),
        Kind::Positive => "real > 0".into(),
        Kind::Between(least, most) => format!("real, {least} to {most}"),
        Kind::Logical => "logical".into(),
        Kind::Text => "string".into(),
        Kind::Formula => "formula".into(),
        Kind::Word => "name".into(),
    };
    let shape = match key.shape {
        Shape::One => String::new(),
        Shape::PerStream => ", per stream".into(),
        Shape::PerTracer => ", per tracer".into(),
        Shape::List(capacity) => format!(", up to {capacity}"),
    };
    let default = if key.default.is_empty() { "unset".into() } else { format!("`{}`", key.default) };
    format!("| `{}` | {kind}{shape} | {default} | {} |{} |\n", key.name, key.unit, key.meaning)
}

#[test]
fn key_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, key_reference()).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap();
    assert!(page == key_reference(), "docs/keys.md is stale; rerun this test with UPDATE_DOCS=1");
}
