//! The problems and notices that loading a config collects, and their wording.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::source::Place;
use crate::error::{Error, Result};

/// A file that is no namelist at all has a problem on every line.
const MOST_SHOWN: usize = 40;

/// What is wrong, and what to try.
#[derive(Clone, Debug)]
pub struct Complaint {
    pub message: String,
    pub help: Option<String>,
}

impl Complaint {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: Some(help.into()) }
    }
}

impl<T: Into<String>> From<T> for Complaint {
    fn from(message: T) -> Self {
        Self { message: message.into(), help: None }
    }
}

#[derive(Default)]
pub struct Report {
    problems: Vec<(Option<Place>, Complaint)>,
    notices: Vec<String>,
}

impl Report {
    pub fn problem(&mut self, place: impl Into<Option<Place>>, complaint: impl Into<Complaint>) {
        self.problems.push((place.into(), complaint.into()));
    }

    pub fn notice(&mut self, notice: impl Into<String>) {
        self.notices.push(notice.into());
    }

    /// The notices, or one error with every problem of the config called `name`, in line order.
    pub fn into_notices(mut self, name: &str) -> Result<Vec<String>> {
        if self.problems.is_empty() {
            return Ok(self.notices);
        }
        self.problems.sort_by_cached_key(|(place, _)| {
            let position =
                place.as_ref().and_then(|place| Some((place.source.file.clone()?, place.span.start)));
            (position.is_none(), position)
        });
        let count = self.problems.len();
        let mut text = format!("{name}: {}", counted(count, "problem"));
        if count > MOST_SHOWN {
            text += &format!("; the first {MOST_SHOWN} follow");
        }
        for (place, complaint) in self.problems.iter().take(MOST_SHOWN) {
            text += "\n\n";
            text += &render(place.as_ref(), complaint);
        }
        Err(Error::Input(text))
    }
}

fn render(place: Option<&Place>, complaint: &Complaint) -> String {
    let snippet = place.map(|place| {
        let (line, span) = place.line();
        Snippet::source(line)
            .path(place.source.file.as_deref())
            .line_numbering(place.source.file.is_some())
            .line_start(place.line_number())
            .annotation(AnnotationKind::Primary.span(span))
    });
    let group = Group::with_title(Level::ERROR.no_name().primary_title(&complaint.message))
        .elements(snippet)
        .elements(complaint.help.as_ref().map(|help| Level::HELP.message(help)));
    Renderer::plain().render(&[group])
}

/// The candidate that `typed` most likely misspells.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_ascii_lowercase();
    let reach = (typed.len() / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= reach)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= reach)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// The user's text, cut short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
