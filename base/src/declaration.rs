//! What a name stands for, as an editor shows it.

use crate::{Location, Source, Span};
use std::path::PathBuf;

/// The place that gives a name its meaning.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// What it is, such as "macro".
    pub kind: &'static str,
    /// The name there.
    pub name: Location,
    /// The declaration, in its language.
    pub text: String,
}

impl Declaration {
    /// A declaration that is shown as `text`.
    pub fn new(kind: &'static str, name: &Location, text: impl Into<String>) -> Self {
        Declaration { kind, name: name.clone(), text: text.into() }
    }

    /// One that is shown as it is written in `span`, without the indentation of its first line.
    pub fn written(kind: &'static str, name: &Location, span: Span) -> Self {
        let text = name.source.text();
        let first = text[..span.start].rsplit('\n').next().unwrap_or_default();
        let indent = &first[..first.len() - first.trim_start().len()];
        let lines =
            text[span.range()].lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
        Self::new(kind, name, lines.collect::<Vec<_>>().join("\n"))
    }

    /// One that is shown by the line that `name` is on.
    pub fn on_its_line(kind: &'static str, name: &Location) -> Self {
        let text = name.source.text();
        let start = text[..name.span.start].rfind('\n').map_or(0, |at| at + 1);
        Self::new(kind, name, text[start..].lines().next().unwrap_or_default().trim())
    }

    /// The start of a file, which is not read.
    pub fn file(path: PathBuf) -> Self {
        let text = path.display().to_string();
        Declaration { kind: "file", name: Source::new(path, "").at(Span::default()), text }
    }
}
