//! The date after "since" in a time's units.

use std::ops::RangeInclusive;

use winnow::ascii::{digit0, digit1, space0, space1};
use winnow::combinator::{alt, opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

type Parsed<T> = Result<T, EmptyError>;

/// Two spellings of one date are equal, unless a time zone takes one past midnight.
#[derive(Clone, Debug, PartialEq)]
pub enum Epoch {
    /// A year, month and day, and the seconds from that day's start in UTC.
    Date([i64; 3], f64),
    /// Words in place of a date, such as `start`.
    Named(String),
    /// A date that has no one meaning, as `01/02/03`. A signed number after a bare date is such: it is
    /// an hour to UDUNITS, and a time zone to cftime.
    Unknown(String),
}

impl Epoch {
    pub(super) fn of(units: &str) -> Option<Self> {
        let text = units.to_lowercase().split_once(" since ")?.1.trim().to_owned();
        Some(match (date, time_of_day).parse(&text) {
            Ok((date, seconds)) => Self::Date(date, seconds),
            Err(_) if text.contains(|letter: char| letter.is_ascii_digit()) => Self::Unknown(text),
            Err(_) => Self::Named(text),
        })
    }
}

/// A month or day that is left out is the first, as is one that some models give as 0.
fn date(input: &mut &str) -> Parsed<[i64; 3]> {
    let part = |most| opt(preceded('-', number(1..=2, most))).map(|part| part.unwrap_or(1).max(1));
    (opt('-'), number(1..=6, i64::MAX), part(12), part(31))
        .map(|(minus, year, month, day)| [if minus.is_some() { -year } else { year }, month, day])
        .parse_next(input)
}

/// Seconds, in UTC.
fn time_of_day(input: &mut &str) -> Parsed<f64> {
    let local = opt(preceded(alt(("t", "_", space1)), clock)).parse_next(input)?;
    let ahead = opt(preceded(space0, zone.verify(|&ahead| ahead == 0 || local.is_some())));
    ahead.map(|ahead| local.unwrap_or(0.0) - 60.0 * ahead.unwrap_or(0) as f64).parse_next(input)
}

fn clock(input: &mut &str) -> Parsed<f64> {
    let second = (digit1, opt(('.', digit0))).take().parse_to().verify(|&second: &f64| second < 61.0);
    (number(1..=2, 24), opt(preceded(':', number(1..=2, 59))), opt(preceded(':', second)))
        .map(|(hour, minute, second)| (3600 * hour + 60 * minute.unwrap_or(0)) as f64 + second.unwrap_or(0.0))
        .parse_next(input)
}

/// The minutes by which `-6`, `+5:30` or `+0530` is ahead of UTC.
fn zone(input: &mut &str) -> Parsed<i64> {
    let packed = number(3..=4, 2359).map(|digits| (digits / 100, digits % 100));
    let parted =
        (number(1..=2, 23), opt(preceded(':', number(2..=2, 59))).map(|minutes| minutes.unwrap_or(0)));
    let offset = (opt(one_of(['+', '-'])), alt((packed, parted)))
        .map(|(sign, (hours, minutes))| (60 * hours + minutes) * if sign == Some('-') { -1 } else { 1 });
    alt((alt(("z", "utc", "gmt")).value(0), offset)).parse_next(input)
}

fn number<'a>(digits: RangeInclusive<usize>, most: i64) -> impl Parser<&'a str, i64, EmptyError> {
    let all = take_while(1.., '0'..='9').verify(move |all: &str| digits.contains(&all.len()));
    all.parse_to().verify(move |&number| number <= most)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn since(date: &str) -> Epoch {
        Epoch::of(&format!("hours since {date}")).unwrap()
    }

    #[test]
    fn each_spelling_gives_its_date_and_time() {
        for (text, date, hours) in [
            ("0001-01-01 00:00:00", [1, 1, 1], 0.0),
            ("1-1-1 00:00:0.0", [1, 1, 1], 0.0),
            ("0000-00-00 00:00", [0, 1, 1], 0.0),
            ("2000-3", [2000, 3, 1], 0.0),
            ("-4713-11-24 12:00:00", [-4713, 11, 24], 12.0),
            ("2000-01-02 6", [2000, 1, 2], 6.0),
            ("2000-01-02_06:30:00", [2000, 1, 2], 6.5),
            ("2000-01-02 00:00:56.25 UTC ", [2000, 1, 2], 1.0 / 64.0),
            ("2000-01-02Z", [2000, 1, 2], 0.0),
            ("2000-01-02 +00:00", [2000, 1, 2], 0.0),
            ("2000-01-02T06+06:00", [2000, 1, 2], 0.0),
            ("2000-01-02 06 -6", [2000, 1, 2], 12.0),
            ("2000-01-02 00:00:00 +0530", [2000, 1, 2], -5.5),
            ("2000-01-02 00:00:00 6:00", [2000, 1, 2], -6.0),
        ] {
            assert_eq!(since(text), Epoch::Date(date, 3600.0 * hours), "{text}");
        }
        assert_eq!(since("Start"), Epoch::Named("start".into()));
        assert_eq!(Epoch::of("hours"), None);
    }

    #[test]
    fn a_date_with_no_one_meaning_is_not_guessed() {
        for text in [
            "2000-01-02 +06:00",
            "2000-01-02 -6",
            "2000-01-02 00:00 est",
            "2000-jan-02",
            "01-02-2000",
            "01/02/03",
            "2000-13-01",
            "2000-01-02 25:00",
            "20000102",
        ] {
            assert_eq!(since(text), Epoch::Unknown(text.into()));
        }
    }
}
