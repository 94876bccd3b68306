//! Fortran's ways of writing numbers, logicals, strings and subscripts.

pub use super::lexer::quoted_length;

/// Splits `3*x` into its count and the rest. A count too large to hold saturates.
pub fn split_repeat(word: &str) -> (usize, &str) {
    match word.split_once('*') {
        Some((count, rest)) if is_digits(count) => (count.parse().unwrap_or(usize::MAX), rest),
        _ => (1, word),
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// An integer too large to hold saturates, and so falls outside every key's range.
pub fn integer(word: &str) -> Option<i64> {
    let saturated = if word.starts_with('-') { i64::MIN } else { i64::MAX };
    is_digits(word.strip_prefix(['+', '-']).unwrap_or(word)).then(|| word.parse().unwrap_or(saturated))
}

/// A real, whose exponent may start with E, D, Q or its sign alone. It need not be finite.
pub fn real(word: &str) -> Option<f64> {
    let mut word = word.replace(['d', 'D', 'q', 'Q', 'E'], "e");
    if let Some(sign) = word.rfind(['+', '-']).filter(|&at| at > 0 && !word.contains('e')) {
        word.insert(sign, 'e');
    }
    word.parse().ok()
}

/// Fortran reads any word that starts with T or F. Here a placeholder like `TSTEP` is not true.
pub fn logical(word: &str) -> Option<bool> {
    match word.trim_matches('.').to_ascii_lowercase().as_str() {
        "t" | "true" => Some(true),
        "f" | "false" => Some(false),
        _ => None,
    }
}

/// The content of a string whose extent [`quoted_length`] gave.
pub fn unquote(quoted: &str) -> String {
    let quote = &quoted[..1];
    quoted[1..quoted.len() - 1].replace(['\r', '\n'], "").replace(&quote.repeat(2), quote)
}

/// The entries, from 1, that `(i)`, `(i:j)` or `(i:j:stride)` selects among `length`. Values may
/// run on past a single index.
pub fn subscript(text: &str, length: usize) -> Option<impl Iterator<Item = usize> + use<>> {
    let mut parts = text.strip_prefix('(')?.strip_suffix(')')?.split(':').map(str::trim);
    let mut part = |default: usize| match parts.next() {
        None | Some("") => Some(default as i64),
        Some(part) => integer(part).filter(|number| number.unsigned_abs() <= length as u64),
    };
    let (first, last, stride) = (part(1)?, part(length)?, part(1)?);
    if first < 1 || last < 1 || stride == 0 || (last - first) * stride < 0 || parts.next().is_some() {
        return None;
    }
    Some((0..=(last - first) / stride).map(move |step| (first + step * stride) as usize))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reals_take_every_fortran_form() {
        let forms = [
            ("1", 1.0),
            ("-1", -1.0),
            ("+3.", 3.0),
            ("1e16", 1e16),
            ("0e5", 0.0),
            ("1.e-9", 1e-9),
            (".0025", 0.0025),
            ("500.0d0", 500.0),
            ("0.04D0", 0.04),
            ("1.5q+2", 150.0),
            ("-2.5-3", -0.0025),
        ];
        for (word, value) in forms {
            assert_eq!(real(word), Some(value), "{word}");
        }
        for word in ["", ".", "e5", "1e", "1.2.3", "--1", "1-", "0x10", "1_000"] {
            assert_eq!(real(word), None, "{word}");
        }
    }

    #[test]
    fn subscripts_select_entries() {
        let entries = |text| subscript(text, 5).map(Vec::from_iter);
        assert_eq!(entries("(4)"), Some(vec![4, 5]));
        assert_eq!(entries("( 2 : 3 )"), Some(vec![2, 3]));
        assert_eq!(entries("(:2)"), Some(vec![1, 2]));
        assert_eq!(entries("(::2)"), Some(vec![1, 3, 5]));
        assert_eq!(entries("(5:3:-1)"), Some(vec![5, 4, 3]));
        for text in ["(0)", "(6)", "(3:2)", "(1:5:0)", "(1,2)", "(1", "(1:2:1:1)", "(99999999999999999999)"] {
            assert_eq!(entries(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded::seeded())]

        #[test]
        fn a_printed_real_reads_back_exactly(value in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL) {
            prop_assert_eq!(real(&format!("{value:e}").replace('e', "D")), Some(value));
        }
    }
}
