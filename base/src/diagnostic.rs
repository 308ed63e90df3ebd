//! Messages that point at what the user wrote.

use crate::{Location, Source, Span};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use lalrpop_util::ParseError;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::fmt;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The input cannot be used.
    Error,
    /// The input is used, but may not mean what its author thinks.
    Warning,
    /// An explanation.
    Note,
}

/// A message, with the places that it is about. Displays with excerpts of the sources.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The cause, in one sentence.
    pub message: String,
    /// Places with their captions; the first is the primary one.
    pub marks: Vec<(Location, String)>,
    /// What the user could do about it.
    pub help: Vec<String>,
}

impl Diagnostic {
    /// A message that points nowhere yet.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Diagnostic { severity, message: message.into(), marks: Vec::new(), help: Vec::new() }
    }

    /// An error that points nowhere yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// A warning that points nowhere yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    /// Adds a place, with a caption that may be empty.
    pub fn mark(mut self, place: Location, caption: impl Into<String>) -> Self {
        self.marks.push((place, caption.into()));
        self
    }

    /// Adds advice.
    pub fn help(mut self, advice: impl Into<String>) -> Self {
        self.help.push(advice.into());
        self
    }

    /// Suggests the candidate that `name` is most likely a misspelling of.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match crate::nearest(name, candidates) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    /// Words a parser's error. Lexers and grammar actions give their own diagnostics.
    pub fn syntax<Token>(source: &Source, error: ParseError<usize, Token, Diagnostic>) -> Self {
        let found = |start, end| {
            let place = source.at(Span::new(start, end));
            let word: String =
                place.text().lines().next().unwrap_or_default().chars().take(40).collect();
            place.error(format!("unexpected `{word}`"))
        };
        match error {
            ParseError::User { error } => error,
            ParseError::InvalidToken { location } => {
                found(location, source.text().ceil_char_boundary(location + 1))
            }
            ParseError::ExtraToken { token: (start, _, end) } => found(start, end),
            ParseError::UnrecognizedToken { token: (start, _, end), expected } => {
                found(start, end).expecting(&expected)
            }
            ParseError::UnrecognizedEof { location, expected } => source
                .at(Span::new(location, location))
                .error("the text ends too early")
                .expecting(&expected),
        }
    }

    /// Grammars quote their literal tokens and leave token classes, such as `name`, bare.
    fn expecting(self, tokens: &[String]) -> Self {
        const MOST_LISTED: usize = 12;
        let mut words: Vec<String> =
            tokens.iter().take(MOST_LISTED).map(|token| token.replace('"', "`")).collect();
        if tokens.len() > MOST_LISTED {
            words.push("...".into());
        }
        match words.as_slice() {
            [] => self,
            [only] => self.help(format!("expected {only}")),
            _ => self.help(format!("expected one of {}", words.join(", "))),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        let mut kind = AnnotationKind::Primary;
        for marks in
            self.marks.chunk_by(|(a, _), (b, _)| std::ptr::eq(a.source.text(), b.source.text()))
        {
            let source = &marks[0].0.source;
            let shown = around(source.text(), marks.iter().map(|(place, _)| place.span));
            let text = &source.text()[shown.range()];
            let mut snippet = Snippet::source(text)
                .path(source.path().to_string_lossy())
                .line_start(source.line_of(shown.start));
            for (place, caption) in marks {
                let range = text.floor_char_boundary(place.span.start - shown.start)
                    ..text.ceil_char_boundary(place.span.end.saturating_sub(shown.start));
                snippet = snippet.annotation(
                    kind.span(range).label((!caption.is_empty()).then_some(caption.as_str())),
                );
                kind = AnnotationKind::Context;
            }
            group = group.element(snippet);
        }
        group = group.elements(self.help.iter().map(|advice| Level::HELP.message(advice)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

/// The lines that `spans` lie in, and one on either side. Drawing takes time for all the text that it is given.
fn around(text: &str, spans: impl Iterator<Item = Span> + Clone) -> Span {
    let start = text.floor_char_boundary(spans.clone().map(|span| span.start).min().unwrap_or(0));
    let end = text.ceil_char_boundary(spans.map(|span| span.end.max(start)).max().unwrap_or(0));
    Span::new(
        text[..start].rmatch_indices('\n').nth(1).map_or(0, |(at, _)| at + 1),
        text[end..].match_indices('\n').nth(1).map_or(text.len(), |(at, _)| end + at + 1),
    )
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let place = self.marks.first().map(|(place, _)| place);
        let mut fields = out.serialize_struct("Diagnostic", 4)?;
        fields.serialize_field("message", &self.message)?;
        fields
            .serialize_field("file", &place.map(|place| place.source.path().to_string_lossy()))?;
        fields.serialize_field("line", &place.map(Location::line))?;
        fields.serialize_field("help", &self.help)?;
        fields.end()
    }
}
