//! Cuts any text into tokens. Only a string that is plainly continued crosses a line, so a fault does not spread.

use super::document::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// `&name` or `$name`.
    Open,
    /// `/`, `&end` or `$end`.
    Close,
    Comma,
    Equals,
    /// `(...)` or `(...)(...)`.
    Subscript,
    Quoted,
    /// A string that runs off its line.
    Unclosed,
    Word,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let end_of_line = |from: usize| text[from..].find('\n').map_or(text.len(), |at| from + at + 1);
    let (mut line_end, mut in_group) = (0, false);
    while line_end < text.len() {
        let line_start = line_end;
        line_end = end_of_line(line_start);
        let mut rest = text[line_start..line_end].trim_start();
        let mut starts_line = true;
        while !rest.is_empty() && !rest.starts_with('!') {
            let may_open = starts_line || tokens.last().is_some_and(|last| last.kind == Kind::Close);
            let (mut kind, mut length) = first_token(rest, may_open);
            let start = line_end - rest.len();
            if kind == Kind::Unclosed
                && in_group
                && let Some(whole) = continued_length(&text[start..])
            {
                (kind, length, line_end) = (Kind::Quoted, whole, end_of_line(start + whole));
            }
            in_group = (in_group || kind == Kind::Open) && kind != Kind::Close;
            let span = start..start + length;
            rest = text[span.end..line_end].trim_start();
            tokens.push(Token { kind, text: &text[span.clone()], span, starts_line });
            starts_line = false;
        }
    }
    tokens
}

/// The length of a string that goes on over lines, unless its first quote looks like one left open:
/// the next then begins another value, or stands in a comment or a later group.
fn continued_length(text: &str) -> Option<usize> {
    let (string, after) = text.split_at(quoted_length(text)?);
    let is_separated = after.chars().next().is_none_or(|c| c.is_whitespace() || ",/!".contains(c));
    let is_namelist = |line: &str| {
        let line = ["==", "<=", ">=", "!=", "/="]
            .iter()
            .fold(line.to_owned(), |line, comparison| line.replace(comparison, "<"));
        line.contains(['=', '!']) || line.trim() == "/" || line.trim().starts_with('&')
    };
    (is_separated && !string.lines().skip(1).any(is_namelist)).then_some(string.len())
}

/// The kind and length of the token that begins the rest of a line.
fn first_token(rest: &str, may_open: bool) -> (Kind, usize) {
    match rest.as_bytes()[0] {
        b'/' => (Kind::Close, 1),
        b',' => (Kind::Comma, 1),
        b'=' => (Kind::Equals, 1),
        b'(' => {
            let last = rest.match_indices(')').take(2).find(|(at, _)| !rest[at + 1..].starts_with('('));
            (Kind::Subscript, last.map_or_else(|| rest.trim_end().len(), |(at, _)| at + 1))
        }
        b'\'' | b'"' => match quoted_length(rest) {
            Some(length) => (Kind::Quoted, length),
            None => (Kind::Unclosed, rest.trim_end().len()),
        },
        _ => {
            // The parentheses of the placeholder `$(NAME)` are no subscript.
            let stops = if rest.starts_with("$(") { ",/=!" } else { ",/=!'\"(" };
            let length = rest.find(|c: char| c.is_whitespace() || stops.contains(c)).unwrap_or(rest.len());
            let kind = match rest[..length].strip_prefix(['&', '$']) {
                Some(name) if name.eq_ignore_ascii_case("end") => Kind::Close,
                Some(name) if may_open && name.starts_with(|c: char| c.is_ascii_alphabetic()) => Kind::Open,
                _ => Kind::Word,
            };
            (kind, length)
        }
    }
}

/// The length of the string that begins `text`, quotes included. A doubled quote stands for one.
pub fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|c| matches!(c, '\'' | '"'))?;
    let mut end = 0;
    while text[end..].starts_with(quote) {
        end += text[end + 1..].find(quote)? + 2;
    }
    Some(end)
}
