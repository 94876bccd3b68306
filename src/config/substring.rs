//! Assignments to a part of a string: `name(3:5) = 'abc'` and `names(2)(3:5) = 'abc'`.

use super::key::{Key, Kind, Shape};
use super::namelist::literal;

/// The furthest character that a range may name, as in the longest path.
pub const LONGEST: usize = 4096;

/// The characters after the first `skipped`, up to `end` or else to the string's own.
pub struct Substring {
    skipped: usize,
    end: Option<usize>,
}

/// Parts what follows a key's name into its subscript and its substring range.
pub fn split<'a>(key: &Key, suffix: Option<&'a str>) -> (Option<&'a str>, Option<&'a str>) {
    let Some(text) = suffix.filter(|_| key.kind.is_text() || key.kind == Kind::Word) else {
        return (suffix, None);
    };
    match (key.shape, text.find(")(")) {
        (Shape::One, None) if text.contains(':') => (None, suffix),
        (Shape::PerStream | Shape::PerTracer | Shape::List(_), Some(at)) => {
            (Some(&text[..=at]), Some(&text[at + 1..]))
        }
        _ => (suffix, None),
    }
}

impl Substring {
    pub fn parse(range: &str) -> Option<Self> {
        let (first, last) = range.strip_prefix('(')?.strip_suffix(')')?.split_once(':')?;
        let place = |text: &str| match text.trim() {
            "" => Some(None),
            text => text.parse().ok().filter(|place| (1..=LONGEST).contains(place)).map(Some),
        };
        let (skipped, end) = (place(first)?.map_or(0, |first| first - 1), place(last)?);
        end.is_none_or(|end| skipped < end).then_some(Self { skipped, end })
    }

    /// A key's string with the range set to `part`, which is cut or padded with blanks to fit. With no `earlier`
    /// value it starts from the default; a list is given whole, so its entries start blank.
    pub fn assigned(&self, key: &Key, earlier: Option<&str>, part: &str) -> String {
        let default = match key.shape {
            Shape::List(_) => "",
            _ => literal::split_repeat(key.default).1,
        };
        let earlier = earlier.unwrap_or(default);
        let padded = |text: &str, width: usize| format!("{text:width$.width$}");
        let head = padded(earlier, self.skipped);
        match self.end {
            None => head + part,
            Some(end) => {
                head + &padded(part, end - self.skipped) + &String::from_iter(earlier.chars().skip(end))
            }
        }
    }
}
