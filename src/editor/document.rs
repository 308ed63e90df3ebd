//! A text that is open in the editor, and places in it as the protocol gives them.

use crate::language::Language;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use reglue_base::{Location, Source, Span};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

pub(super) struct Document {
    pub(super) uri: String,
    pub(super) version: Value,
    pub(super) language: Language,
    /// Its path is absolute, and has the extension of its language.
    pub(super) source: Source,
}

/// Both count from 0, and `character` in units of UTF-16.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct Position {
    line: usize,
    character: usize,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct Range {
    start: Position,
    end: Position,
}

impl Document {
    /// `None` if it is in no language of ours.
    pub(super) fn open(item: &Value) -> Option<Self> {
        let uri = item["uri"].as_str()?;
        let mut path = path_of(uri).or_else(|| std::path::absolute("untitled").ok())?;
        let language = Language::of(&path).or_else(|| {
            let language =
                Language::named(item["languageId"].as_str()?.trim_start_matches("reglue-"))?;
            path.add_extension(language.extension());
            Some(language)
        })?;
        let source = Source::new(path, item["text"].as_str()?);
        Some(Document { uri: uri.into(), version: item["version"].clone(), language, source })
    }

    pub(super) fn change(&mut self, params: &Value) {
        self.version = params["textDocument"]["version"].clone();
        for change in params["contentChanges"].as_array().into_iter().flatten() {
            let (old, new) = (self.source.text(), change["text"].as_str().unwrap_or_default());
            let text = match Range::deserialize(&change["range"]) {
                Ok(range) => {
                    let (start, end) = (self.offset(range.start), self.offset(range.end));
                    let is_before_mark = (range.start.line, range.start.character) == (0, 0);
                    let mark = if is_before_mark { "" } else { self.source.byte_order_mark() };
                    [mark, &old[..start], new, &old[end.max(start)..]].concat()
                }
                Err(_) => new.to_owned(),
            };
            self.source = Source::new(self.source.path(), &text);
        }
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub(super) fn offset(&self, Position { line, character }: Position) -> usize {
        let text = self.source.text();
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        let mut column = margin(&self.source, line);
        let before = text[start..].lines().next().unwrap_or_default().chars().take_while(|c| {
            column += c.len_utf16();
            column <= character
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    /// The edits that format it, if it parses.
    pub(super) fn formatting(&self) -> Option<Vec<Value>> {
        let text = crate::formatting::format(&self.source, self.language).ok()?;
        let (old, new) = (self.source.text(), &text[self.source.byte_order_mark().len()..]);
        let range =
            Range { start: position(&self.source, 0), end: position(&self.source, old.len()) };
        Some(Vec::from_iter((old != new).then(|| json!({ "range": range, "newText": new }))))
    }
}

/// A byte-order mark is a character to an editor that sends it.
fn margin(source: &Source, line: usize) -> usize {
    usize::from(line == 0 && !source.byte_order_mark().is_empty())
}

fn position(source: &Source, offset: usize) -> Position {
    let offset = source.text().floor_char_boundary(offset);
    let line = source.at(Span::new(offset, offset)).line() - 1;
    let before = source.text()[..offset].rsplit('\n').next().unwrap_or_default();
    Position { line, character: margin(source, line) + before.encode_utf16().count() }
}

pub(super) fn range(place: &Location) -> Range {
    let start = place.span.start;
    let end = start + place.text().trim_end().len();
    Range { start: position(&place.source, start), end: position(&place.source, end) }
}

fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let path =
        percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8_lossy();
    Some(match path.strip_prefix('/') {
        Some(with_drive) if cfg!(windows) => with_drive.into(),
        Some(_) => path.as_ref().into(),
        None => format!("//{path}").into(),
    })
}

pub(super) fn uri_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    // An import may lead through `..`, which an editor would take for another file.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let text =
        path.to_string_lossy().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(text.trim_start_matches('/'), ESCAPED))
}
