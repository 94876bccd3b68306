//! Cuts any text into tokens. No token crosses a line, so a fault never spreads past its own.

use super::document::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// `&name` or `$name`.
    Open,
    /// `/`, `&end` or `$end`.
    Close,
    Comma,
    Equals,
    /// `(...)`.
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
    let mut line_end = 0;
    for line in text.split_inclusive('\n') {
        line_end += line.len();
        let mut rest = line.trim_start();
        let mut starts_line = true;
        while !rest.is_empty() && !rest.starts_with('!') {
            let may_open = starts_line || tokens.last().is_some_and(|last| last.kind == Kind::Close);
            let (kind, length) = first_token(rest, may_open);
            let start = line_end - rest.len();
            tokens.push(Token { kind, text: &rest[..length], span: start..start + length, starts_line });
            rest = rest[length..].trim_start();
            starts_line = false;
        }
    }
    tokens
}

/// The kind and length of the token that begins the rest of a line.
fn first_token(rest: &str, may_open: bool) -> (Kind, usize) {
    match rest.as_bytes()[0] {
        b'/' => (Kind::Close, 1),
        b',' => (Kind::Comma, 1),
        b'=' => (Kind::Equals, 1),
        b'(' => (Kind::Subscript, rest.find(')').map_or_else(|| rest.trim_end().len(), |at| at + 1)),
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
