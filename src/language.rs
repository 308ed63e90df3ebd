//! The languages that people write in.

use reglue_slco::syntax::Dialect;
use std::path::Path;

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
}
