//! A piece of config text, and places in it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use super::limits::FILE_BYTES;

#[derive(Debug)]
pub struct Source {
    /// `None` for an option or a variable, whose text names itself.
    pub file: Option<String>,
    /// Every line ends in a bare line feed.
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    fn new(file: Option<String>, text: String) -> Rc<Self> {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Rc::new(Self { file, text, line_starts })
    }

    pub fn open(path: &Path) -> Result<Rc<Self>, String> {
        Ok(Self::decode(&path.display().to_string(), &read_file(path)?))
    }

    pub fn standard_input() -> Result<Rc<Self>, String> {
        let name = "standard input";
        Ok(Self::decode(name, &read_bounded(name, Ok(io::stdin()))?))
    }

    /// Bytes that are not Unicode become U+FFFD, which is harmless in a comment.
    pub fn decode(name: &str, bytes: &[u8]) -> Rc<Self> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        Self::new(Some(name.into()), text.replace("\r\n", "\n").replace('\r', "\n"))
    }

    pub fn unnamed(text: String) -> Rc<Self> {
        Self::new(None, text)
    }

    pub fn name(&self) -> &str {
        self.file.as_deref().unwrap_or(&self.text)
    }

    pub fn place(self: &Rc<Self>, span: Range<usize>) -> Place {
        Place { source: Rc::clone(self), span }
    }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    read_bounded(&path.display().to_string(), File::open(path))
}

fn read_bounded(name: &str, input: io::Result<impl Read>) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    input
        .and_then(|input| input.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| format!("cannot read {name}: {cause}"))?;
    if bytes.len() > FILE_BYTES {
        return Err(format!(
            "{name} is over {} MiB, the limit for a namelist or level table",
            FILE_BYTES >> 20
        ));
    }
    Ok(bytes)
}

/// A stretch of a source.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Rc<Source>,
    pub span: Range<usize>,
}

impl Place {
    /// Counted from 1.
    pub fn line_number(&self) -> usize {
        self.source.line_starts.partition_point(|&start| start <= self.span.start)
    }

    /// The line on which the place starts, and the place's span within it.
    pub fn line(&self) -> (&str, Range<usize>) {
        let start = self.source.line_starts[self.line_number() - 1];
        let line = self.source.text[start..].split('\n').next().unwrap_or_default();
        (line, self.span.start - start..(self.span.end - start).min(line.len()))
    }

    /// That of a part of a string which stands here, perhaps in quotes and over several lines.
    pub fn of_part(&self, string: &str, part: Range<usize>) -> Self {
        let written = &self.source.text[self.span.clone()];
        let (mut span, mut before) = (self.span.clone(), written.len());
        for (index, character) in string.char_indices().rev().take_while(|&(index, _)| index >= part.start) {
            let Some(found) = written[..before].rfind(character) else { return self.clone() };
            if index + character.len_utf8() == part.end {
                span.end = self.span.start + found + character.len_utf8();
            }
            (span.start, before) = (self.span.start + found, found);
        }
        self.source.place(span)
    }

    /// As `input.nl:12`.
    pub fn file_and_line(&self) -> String {
        format!("{}:{}", self.source.name(), self.line_number())
    }
}
