//! The languages that people write in.

use crate::model::Format;
use reglue_base::outline::Outline;
use reglue_base::{Diagnostic, Source};
use reglue_slco::syntax::Dialect;
use std::path::Path;

const MODEL: &str = "a model";

/// The language of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Transformations: `.rules`.
    Rules,
    /// Models: `.slco` or `.slcotxt`.
    Slco(Dialect),
    /// Properties: `.mcf`.
    Properties,
}

impl Language {
    /// Each of them.
    pub const ALL: [Language; 4] = [
        Language::Rules,
        Language::Slco(Dialect::Two),
        Language::Slco(Dialect::One),
        Language::Properties,
    ];

    /// What its files are called.
    pub fn extension(self) -> &'static str {
        match self {
            Language::Rules => "rules",
            Language::Slco(Dialect::Two) => "slco",
            Language::Slco(Dialect::One) => "slcotxt",
            Language::Properties => "mcf",
        }
    }

    /// The language whose files have this extension, in any case.
    pub fn named(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.extension().eq_ignore_ascii_case(extension))
    }

    /// The language that a file's name stands for.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// Reads a file in this language, unless its name says that it holds something else.
    pub fn read(self, path: &Path) -> reglue_base::Result<Source> {
        let named = Language::of(path).map(Language::content).or(Format::of(path).map(|_| MODEL));
        let Some(other) = named.filter(|&named| named != self.content()) else {
            return Source::read(path);
        };
        let message =
            format!("expected {} here, but {} holds {other}", self.content(), path.display());
        Err(Diagnostic::error(message).help("`--help` shows where each file goes").into())
    }

    fn content(self) -> &'static str {
        match self {
            Language::Rules => "rules",
            Language::Slco(_) => MODEL,
            Language::Properties => "properties",
        }
    }

    /// The first language that reads all of a text, or else the most of it.
    pub(crate) fn guess(source: &Source) -> Self {
        // A property's braces hide whatever is wrong inside them, so it would always read most.
        let starts = ["/", "model", "actions", "transformation", "sequence"];
        let is_no_property =
            starts.iter().any(|start| source.text().trim_start().starts_with(start));
        let reach = |language: &Language| match language.outline(source) {
            Ok(_) => usize::MAX,
            Err(_) if is_no_property && *language == Language::Properties => 0,
            Err(problem) => problem.marks.first().map_or(0, |(place, _)| place.span.start),
        };
        Language::ALL.into_iter().rev().max_by_key(reach).expect("there are languages")
    }

    /// The tokens of a text in this language, and how they nest.
    pub(crate) fn outline(self, source: &Source) -> Result<Outline, Diagnostic> {
        match self {
            Language::Rules => reglue_rules::outline(source),
            Language::Slco(dialect) => reglue_slco::syntax::outline_model(source, dialect),
            Language::Properties => reglue_logic::outline(source),
        }
    }
}
