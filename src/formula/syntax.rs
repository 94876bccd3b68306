//! From a formula's text to its terms, each after its operands.

use std::ops::Range;

use winnow::ascii::{digit0, digit1, multispace0};
use winnow::combinator::{Infix, Prefix, alt, expression, not, opt, peek, preceded, separated, terminated};
use winnow::error::{ErrMode, ParserError};
use winnow::prelude::*;
use winnow::stream::{LocatingSlice, Location, Stateful};
use winnow::token::{one_of, take_while};

use crate::config::Complaint;
use crate::config::limits::{FORMULA_LENGTH, FORMULA_NESTING};
use crate::config::namelist::literal;

type Span = Range<usize>;

/// What is wrong with these bytes of a formula.
#[derive(Debug)]
pub struct Mistake {
    pub span: Span,
    pub complaint: Complaint,
}

#[derive(Debug)]
pub enum Term<'a> {
    Number(f64),
    Name(&'a str),
    /// A function or an operator, and the number of its operands.
    Call(&'a str, usize),
}

#[derive(Debug, Default)]
struct Progress<'a> {
    terms: Vec<(Term<'a>, Span)>,
    depth: usize,
}

type Text<'a> = Stateful<LocatingSlice<&'a str>, Progress<'a>>;
type Parsed<T> = ModalResult<T, Mistake>;

impl ParserError<Text<'_>> for Mistake {
    type Inner = Self;

    fn from_input(text: &Text) -> Self {
        Self { span: next_character(text), complaint: "this cannot stand here".into() }
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

pub fn parse(formula: &str) -> Result<Vec<(Term<'_>, Span)>, Mistake> {
    if let Some((at, _)) = formula.char_indices().nth(FORMULA_LENGTH) {
        let message = format!("a formula has at most {FORMULA_LENGTH} characters");
        return Err(Mistake {
            span: at..formula.len(),
            complaint: Complaint::new(message, "name its parts with `define`"),
        });
    }
    let mut text = Stateful { input: LocatingSlice::new(formula), state: Progress::default() };
    let parsed = whole(&mut text).and_then(|_| if text.is_empty() { Ok(()) } else { Err(stray(&text)) });
    parsed.map(|()| text.state.terms).map_err(|mistake| mistake.into_inner().expect("the text is all there"))
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(is_in_name)
        && !matches!(text, "and" | "or")
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// An operator between two operands, with its binding power.
macro_rules! between {
    ($side:ident $power:literal $name:literal) => {
        Infix::$side($power, |text: &mut Text, a: Span, b: Span| {
            Ok(note(text, Term::Call($name, 2), a.start..b.end))
        })
    };
}

/// With the blanks round it.
fn whole(text: &mut Text) -> Parsed<Span> {
    let word = |word| terminated(word, not(one_of(is_in_name)));
    let comparison = alt((
        "<=".value(between!(Neither 5 "<=")),
        ">=".value(between!(Neither 5 ">=")),
        "==".value(between!(Neither 5 "==")),
        alt(("!=", "/=")).value(between!(Neither 5 "!=")),
        "<".value(between!(Neither 5 "<")),
        ">".value(between!(Neither 5 ">")),
    ));
    let infix = alt((
        word("or").value(between!(Left 1 "or")),
        word("and").value(between!(Left 3 "and")),
        comparison,
        alt(("^", "**")).value(between!(Right 13 "^")),
        "+".value(between!(Left 7 "+")),
        "-".value(between!(Left 7 "-")),
        "*".value(between!(Left 9 "*")),
        "/".value(between!(Left 9 "/")),
    ));
    let prefix = alt((
        "-".value(Prefix(11, |text: &mut Text, a: Span| Ok(note(text, Term::Call("-", 1), a)))),
        "+".value(Prefix(11, |_, a| Ok(a))),
        |text: &mut Text| Err(lacks_operand(text)),
    ));
    let operand = preceded(multispace0, terminated(alt((number, named, grouped)), multispace0));
    expression(operand).prefix(preceded(multispace0, prefix)).infix(infix).parse_next(text)
}

fn number(text: &mut Text) -> Parsed<Span> {
    let digits = alt(((digit1, opt((".", digit0))).void(), (".", digit1).void()));
    let exponent = (one_of(['e', 'E', 'd', 'D']), opt(one_of(['+', '-'])), digit1);
    let (written, span) = (digits, opt(exponent)).take().with_span().parse_next(text)?;
    Ok(note(text, Term::Number(literal::real(written).unwrap_or(f64::INFINITY)), span))
}

fn named(text: &mut Text) -> Parsed<Span> {
    let name = (one_of(|first: char| first.is_ascii_alphabetic()), take_while(0.., (is_in_name, '.')));
    let (name, span) = name.take().with_span().parse_next(text)?;
    if opt((multispace0, peek("("))).parse_next(text)?.is_none() {
        return Ok(note(text, Term::Name(name), span));
    }
    let (operands, list) = in_parentheses(text)?;
    note(text, Term::Call(name, operands), span.clone());
    Ok(span.start..list.end)
}

fn grouped(text: &mut Text) -> Parsed<Span> {
    match in_parentheses(text)? {
        (1, span) => Ok(span),
        (_, span) => Err(cut(span, "a list needs a function before it, and a number has a decimal point")),
    }
}

/// The number of operands in a list.
fn in_parentheses(text: &mut Text) -> Parsed<(usize, Span)> {
    let opening = "(".span().parse_next(text)?;
    text.state.depth += 1;
    if text.state.depth > FORMULA_NESTING {
        return Err(cut(opening, format!("parentheses nest at most {FORMULA_NESTING} deep")));
    }
    let operands = separated(1.., whole, ",").parse_next(text)?;
    text.state.depth -= 1;
    match opt(")".span()).parse_next(text)? {
        Some(closing) => Ok((operands, opening.start..closing.end)),
        None if text.is_empty() => Err(cut(opening, "this `(` is never closed")),
        None => Err(stray(text)),
    }
}

fn note<'a>(text: &mut Text<'a>, term: Term<'a>, span: Span) -> Span {
    text.state.terms.push((term, span.clone()));
    span
}

fn next_character(text: &Text) -> Span {
    let at = text.current_token_start();
    at..at + text.chars().next().map_or(0, char::len_utf8)
}

fn cut(span: Span, complaint: impl Into<Complaint>) -> ErrMode<Mistake> {
    ErrMode::Cut(Mistake { span, complaint: complaint.into() })
}

fn lacks_operand(text: &Text) -> ErrMode<Mistake> {
    match text.chars().next() {
        Some(found) if !found.is_ascii() => stray(text),
        Some(found) => cut(
            next_character(text),
            format!("a number, a name or `(` should stand here, not `{}`", found.escape_default()),
        ),
        None => cut(next_character(text), "the formula ends too soon"),
    }
}

/// The complaint about what follows a whole operand, and is no operator.
fn stray(text: &Text) -> ErrMode<Mistake> {
    let complaint = match text.chars().next().unwrap_or_default() {
        ')' => "this `)` closes nothing".into(),
        '<' | '>' => Complaint::new("comparisons cannot be chained", "join them with `and`"),
        '=' => Complaint::new("`=` is no operator", "one comparison is written `==`"),
        ',' => Complaint::new("a comma stands outside every function", "a number has a decimal point"),
        found if is_in_name(found) || found == '(' => {
            Complaint::new("an operator is missing here", "a product needs its `*`")
        }
        found => Complaint::new(
            format!("`{}` has no meaning in a formula", found.escape_debug()),
            "formulas are plain ASCII, and their operators are + - * / ^ < <= > >= == != and or",
        ),
    };
    cut(next_character(text), complaint)
}
