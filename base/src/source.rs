//! Text that a user wrote, and places in it.

use crate::{Diagnostic, Result, open, unreadable};
use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The longest text that is read whole. `.aut` files are not.
const MOST_MIB: u64 = 256;

/// A range of bytes in a [`Source`]. The default, empty at 0, marks generated syntax.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

impl Span {
    /// The bytes from `start` up to `end`.
    pub fn new(start: usize, end: usize) -> Self {
        Span { start, end }
    }

    /// Whether a cursor at `offset` is in these bytes, or just after them.
    pub fn touches(self, offset: usize) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    /// The same bytes, for slicing.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// A named text. Clones share it.
#[derive(Clone)]
pub struct Source(Arc<Text>);

struct Text {
    path: PathBuf,
    text: String,
    byte_order_mark: &'static str,
    first_line: usize,
    line_ends: OnceLock<Vec<usize>>,
}

impl Source {
    /// A text under the name that messages will give it.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self::excerpt(path, text, 1)
    }

    /// Some lines of a file that is too large to keep, starting at `first_line`.
    pub fn excerpt(path: impl Into<PathBuf>, text: &str, first_line: usize) -> Self {
        let byte_order_mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let mut text = text[byte_order_mark.len()..].to_owned();
        // A CR alone ends a line, and so a comment. No position moves.
        if text.match_indices('\r').any(|(at, _)| !text[at..].starts_with("\r\n")) {
            let lines: Vec<_> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
            text = lines.join("\r\n");
        }
        let (path, line_ends) = (path.into(), OnceLock::new());
        Source(Arc::new(Text { path, text, byte_order_mark, first_line, line_ends }))
    }

    /// Reads a text file, or standard input if the path is `-`.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = open(path)?.take((MOST_MIB << 20) + 1).read_to_end(&mut bytes);
        if read.map_err(|cause| unreadable(path, &cause))? as u64 > MOST_MIB << 20 {
            let message = format!("{} is longer than {MOST_MIB} MiB", path.display());
            return Err(Diagnostic::error(message).into());
        }
        match std::str::from_utf8(&bytes) {
            Ok(text) => Ok(Self::new(path, text)),
            Err(fault) => {
                let start = String::from_utf8_lossy(&bytes[..=fault.valid_up_to()]);
                let source = Self::new(path, &start);
                let end = source.text().len();
                let place = source.at(Span::new(end - '\u{fffd}'.len_utf8(), end));
                Err(place.error("this is not UTF-8 text").help("save the file as UTF-8").into())
            }
        }
    }

    /// The file's path, or the name of a text that has no file.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The path of a file that this one names.
    pub fn sibling(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.path().parent().unwrap_or(Path::new("")).join(relative)
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// What the file has before its text: a byte-order mark, or nothing.
    pub fn byte_order_mark(&self) -> &'static str {
        self.0.byte_order_mark
    }

    /// Whether `other` is a clone of this source.
    pub fn is(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The place of `span` in this text.
    pub fn at(&self, span: Span) -> Location {
        Location { source: self.clone(), span }
    }

    pub(crate) fn line_of(&self, offset: usize) -> usize {
        let ends = self
            .0
            .line_ends
            .get_or_init(|| self.text().match_indices('\n').map(|(at, _)| at).collect());
        self.0.first_line + ends.partition_point(|&end| end < offset)
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({})", self.path().display())
    }
}

/// A place in a source. Displays as `file:line`.
#[derive(Clone, Debug)]
pub struct Location {
    /// The text that the place is in.
    pub source: Source,
    /// Its bytes there.
    pub span: Span,
}

impl Location {
    /// The line where the place starts, counted from 1.
    pub fn line(&self) -> usize {
        self.source.line_of(self.span.start)
    }

    /// What is written there.
    pub fn text(&self) -> &str {
        self.source.text().get(self.span.range()).unwrap_or_default()
    }

    /// The comments that stand directly above its line, without their `marker`.
    pub fn comment_above(&self, marker: &str) -> String {
        let above = self.source.text()[..self.span.start].rsplit('\n').skip(1);
        let mut lines: Vec<&str> =
            above.map_while(|line| Some(line.trim().strip_prefix(marker)?.trim())).collect();
        lines.reverse();
        lines.join("\n")
    }

    /// An error that points here.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).mark(self, "")
    }

    /// A warning that points here.
    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(message).mark(self, "")
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.path().display(), self.line())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_ignore_a_byte_order_mark_and_line_end_style() {
        let source = Source::new("m.slco", "\u{feff}one\r\ntwo\rthree\n");
        let start = source.text().find("three").unwrap();
        assert_eq!(source.at(Span::new(start, start + 5)).to_string(), "m.slco:3");
        assert_eq!(source.at(Span::new(0, 3)).text(), "one");
    }
}
