//! HOMME's level tables, as text or as Fortran sequential binary.

use std::iter::{repeat_n, zip};
use std::path::Path;

use crate::config::limits::LEVELS;
use crate::config::namelist::literal;
use crate::config::{Source, excerpt, read_file};
use crate::dynamics::hybrid::Hybrid;

/// The A and the B of one file.
pub type Coefficients = (Vec<f64>, Vec<f64>);

pub fn read(path: &Path) -> Result<Coefficients, String> {
    parse(&path.display().to_string(), &read_file(path)?)
}

/// A binary table opens with the record marker of one 8-byte real, which no text does.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Coefficients, String> {
    match bytes {
        [8, 0, 0, 0, ..] => parse_binary(name, bytes, f64::from_le_bytes),
        [0, 0, 0, 8, ..] => parse_binary(name, bytes, f64::from_be_bytes),
        _ => {
            let source = Source::decode(name, bytes);
            let mut lines = zip(1.., source.text.lines())
                .map(|(number, line)| (number, line.split(['!', '#']).next().unwrap_or_default().trim()))
                .filter(|(_, line)| !line.is_empty());
            let a = text_column(name, "A", &mut lines)?;
            let b = text_column(name, "B", &mut lines)?;
            if a.len() != b.len() {
                return Err(format!("{name} counts {} values of A but {} of B", a.len(), b.len()));
            }
            Ok((a, b))
        }
    }
}

fn parse_binary(name: &str, bytes: &[u8], real: fn([u8; 8]) -> f64) -> Result<Coefficients, String> {
    const RECORD: usize = 4 + 8 + 4;
    let marker = &bytes[..4];
    let values = zip(1.., bytes.chunks(RECORD)).map(|(number, record)| {
        let payload = record.strip_prefix(marker).and_then(|rest| rest.strip_suffix(marker)?.try_into().ok());
        let value = payload.map(real).filter(|value| value.is_finite());
        value.ok_or_else(|| format!("{name}: record {number} is not one finite 8-byte real"))
    });
    let values = values.collect::<Result<Vec<_>, _>>()?;
    match values.as_chunks() {
        (pairs, _) if pairs.len() > LEVELS + 1 => Err(format!("{name} is past the limit of {LEVELS} levels")),
        (pairs, []) => Ok(pairs.iter().map(|&[a, b]| (a, b)).unzip()),
        _ => Err(format!("{name} is cut short: its last A has no B")),
    }
}

/// A count and, from the next line, that many values. The rest of the line after each is ignored.
fn text_column<'a>(
    name: &str,
    column: &str,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<f64>, String> {
    let words =
        |line: &'a str| line.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
    let (number, line) = lines.next().ok_or_else(|| format!("{name} ends before the count of {column}"))?;
    let count =
        words(line).next().and_then(literal::integer).filter(|count| (1..=LEVELS as i64 + 1).contains(count));
    let count = count.ok_or_else(|| {
        format!(
            "{name}:{number}: expected the count of {column}, for 1 to {LEVELS} levels, not `{}`",
            excerpt(line)
        )
    })? as usize;
    let mut values = Vec::new();
    while values.len() < count {
        let (number, line) = lines
            .next()
            .ok_or_else(|| format!("{name} ends after {} of {count} values of {column}", values.len()))?;
        for word in words(line) {
            let (repeat, rest) = literal::split_repeat(word);
            let value = literal::real(rest).filter(|value| value.is_finite());
            let value = value
                .ok_or_else(|| format!("{name}:{number}: `{}` is not a finite number", excerpt(word)))?;
            values.extend(repeat_n(value, repeat.min(count - values.len())));
            if values.len() == count {
                break;
            }
        }
    }
    Ok(values)
}

/// Joins the two files' coefficients, if they describe an atmosphere.
pub fn table(
    (a_interface, b_interface): Coefficients,
    (a_mid, b_mid): Coefficients,
) -> Result<Hybrid, String> {
    let count = a_mid.len();
    if a_interface.len() != count + 1 {
        let interfaces = a_interface.len();
        let hint = if interfaces + 1 == count { "; are the two swapped?" } else { "" };
        return Err(format!(
            "vfile_int has {interfaces} values and vfile_mid {count}, but must have one more{hint}"
        ));
    }
    if b_interface[0] != 0.0 || a_interface[0] < 0.0 {
        let (a, b) = (a_interface[0], b_interface[0]);
        return Err(format!("the first interface is the top, and needs A ≥ 0 and B = 0, not {a} and {b}"));
    }
    if a_interface[count].abs() + (b_interface[count] - 1.0).abs() > 1e-5 {
        let (a, b) = (a_interface[count], b_interface[count]);
        return Err(format!("the last interface is the surface, and needs A = 0 and B = 1, not {a} and {b}"));
    }
    let eta = |k: usize| a_interface[k] + b_interface[k];
    if let Some(k) = (0..count).find(|&k| eta(k + 1) <= eta(k)) {
        return Err(format!("A + B must grow downwards, but does not from interface {} to {}", k + 1, k + 2));
    }
    if let Some(k) = (0..count).find(|&k| a_mid[k] + b_mid[k] <= eta(k) || a_mid[k] + b_mid[k] > eta(k + 1)) {
        return Err(format!("midpoint {} of vfile_mid does not lie between its interfaces", k + 1));
    }
    Ok(Hybrid { a_interface, b_interface, a_mid, b_mid })
}

/// The first level, from 1, whose midpoint is more than 1e-5 from the mean of its interfaces.
pub fn first_off_centre(table: &Hybrid) -> Option<usize> {
    let centred = Hybrid::from_interfaces(table.a_interface.clone(), table.b_interface.clone());
    let differs = |read: f64, mean: f64| (read - mean).abs() > 1e-5 * mean.abs();
    let off =
        |&k: &usize| differs(table.a_mid[k], centred.a_mid[k]) || differs(table.b_mid[k], centred.b_mid[k]);
    (0..table.count()).find(off).map(|k| k + 1)
}
