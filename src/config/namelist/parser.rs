//! Gathers tokens into groups and assignments, going on after a fault so that all are found.

use super::document::{Assignment, Datum, Document, Group, Item};
use super::lexer::{Kind, Token, tokens};
use super::literal;

pub fn parse(text: &str) -> Document<'_> {
    let tokens = tokens(text);
    let mut parser = Parser { rest: &tokens };
    let mut document = Document::default();
    while let Some(token) = parser.next() {
        if token.kind == Kind::Open {
            document.groups.push(parser.group(token));
        } else if token.starts_line && parser.assigns_to(token) {
            document.strays.push((token.text, token.span.clone()));
        }
    }
    document
}

struct Parser<'t, 'a> {
    rest: &'t [Token<'a>],
}

impl<'t, 'a> Parser<'t, 'a> {
    fn next(&mut self) -> Option<&'t Token<'a>> {
        self.rest.split_off_first()
    }

    fn next_if(&mut self, wanted: impl FnOnce(&Token) -> bool) -> Option<&'t Token<'a>> {
        if self.rest.first().is_some_and(wanted) { self.next() } else { None }
    }

    fn skip_line(&mut self) {
        while self.next_if(|token| !token.starts_line).is_some() {}
    }

    /// Whether `token`, just taken, is the name in an assignment.
    fn assigns_to(&self, token: &Token) -> bool {
        let after_subscript = self.rest.iter().take(2).find(|next| next.kind != Kind::Subscript);
        token.kind == Kind::Word
            && !token.text.starts_with('#')
            && after_subscript.is_some_and(|next| next.kind == Kind::Equals)
    }

    fn group(&mut self, open: &Token<'a>) -> Group<'a> {
        let mut group =
            Group { name: &open.text[1..], span: open.span.clone(), assignments: vec![], faults: vec![] };
        let mut previous = Kind::Open;
        while let Some(token) = self.next_if(|token| token.kind != Kind::Open) {
            if token.kind == Kind::Close && !self.splits_a_value(token) {
                return group;
            } else if self.assigns_to(token) {
                let subscript = self.next_if(|next| next.kind == Kind::Subscript);
                let span = token.span.start..subscript.unwrap_or(token).span.end;
                let subscript = subscript.map(|subscript| subscript.text);
                group.assignments.push(Assignment { name: token.text, span, subscript, items: vec![] });
                self.next();
                previous = Kind::Equals;
                continue;
            }
            match (self.item(token, previous), group.assignments.last_mut()) {
                (Ok(Some(item)), Some(assignment)) => assignment.items.push(item),
                (Ok(None), _) => {}
                (outcome, assignment) => {
                    group
                        .faults
                        .push((token.span.clone(), outcome.err().unwrap_or("expected `key = value`")));
                    if let Some(assignment) = assignment.filter(|_| !token.starts_line) {
                        assignment.items =
                            vec![Item { repeat: 1, datum: Datum::Faulty, span: token.span.clone() }];
                    }
                    self.skip_line();
                }
            }
            previous = token.kind;
        }
        group.faults.push((open.span.clone(), "this group is never closed; end it with `/`"));
        group
    }

    /// Whether this slash is part of `1/2` or `./movies`. Fortran would end the group there, and
    /// drop the keys after it without a word.
    fn splits_a_value(&self, slash: &Token) -> bool {
        self.rest.first().is_some_and(|next| {
            let joined = next.span.start == slash.span.end || literal::real(next.text).is_some();
            slash.text == "/" && !slash.starts_line && !next.starts_line && next.kind == Kind::Word && joined
        })
    }

    /// The item that begins at `token`, or `None` for a comma that only separates.
    fn item(&mut self, token: &Token, previous: Kind) -> Result<Option<Item>, &'static str> {
        let span = token.span.clone();
        let datum = match token.kind {
            Kind::Comma if matches!(previous, Kind::Comma | Kind::Equals) => Datum::Null,
            Kind::Comma => return Ok(None),
            Kind::Quoted => Datum::Quoted(literal::unquote(token.text)),
            Kind::Word if token.text.starts_with('#') => return Err("a comment starts with `!`, not `#`"),
            Kind::Word if token.text.starts_with(['‘', '’', '“', '”']) => {
                return Err("these quotes are typographic; use ' or \"");
            }
            Kind::Word if token.starts_line && previous != Kind::Equals && is_name(token.text) => {
                return Err("expected `key = value`, but this has no `=`");
            }
            Kind::Word => {
                let mut item = Item::from_word(token.text, span);
                let repeated = |next: &Token| next.kind == Kind::Quoted && next.span.start == token.span.end;
                if let Some(string) = self.next_if(|next| item.datum == Datum::Null && repeated(next)) {
                    item.datum = Datum::Quoted(literal::unquote(string.text));
                    item.span.end = string.span.end;
                }
                return Ok(Some(item));
            }
            Kind::Unclosed => return Err("this string is not closed on its line"),
            Kind::Close => {
                return Err("this `/` would end the group; put a path in quotes, and work out a fraction");
            }
            Kind::Equals => return Err("this `=` follows no key"),
            Kind::Subscript | Kind::Open => return Err("expected a value, or a subscript followed by `=`"),
        };
        Ok(Some(Item { repeat: 1, datum, span }))
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic()) && literal::logical(word).is_none()
}
