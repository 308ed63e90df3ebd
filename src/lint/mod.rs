//! Finds what is probably a mistake in a file, without exploring any model.
//!
//! ```
//! let text = "model M { actions unused }";
//! let findings = reglue::lint::source(&reglue::Source::new("m.slco", text), &Default::default())?;
//! assert_eq!(findings.diagnostics[0].message, "the action `unused` is never used");
//! # Ok::<(), reglue::Error>(())
//! ```

mod graphs;
mod report;
mod rules;
mod slco;

pub use reglue_rules::critical::{Analysis, Answer, CriticalPair};

use crate::language::Language;
use crate::model::{Format, Model, Reading, Silent, Slco};
use crate::transform::{self, RuleSystem};
use rayon::prelude::*;
use reglue_base::{Budget, Diagnostic, Error, Result, Severity, Source, is_standard_stream};
use std::path::{Path, PathBuf};

/// What there is to say of one file.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Warnings, the reader's own among them, and notes, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// The rule systems that it defines, each with its critical pairs.
    pub systems: Vec<(RuleSystem, Analysis)>,
}

/// The findings for several files. Displays and serialises as the report of `reglue lint`.
#[derive(Clone, Debug)]
pub struct Report {
    /// Each file with its findings, or with the reason why it has none.
    pub files: Vec<(PathBuf, Result<Findings>)>,
}

/// Lints files, the files below folders, built-in transformations, and standard input (`-`), whose language is guessed.
pub fn run(paths: &[PathBuf], budget: &Budget) -> Result<Report> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() { files.extend(files_below(path)?) } else { files.push(path.clone()) }
    }
    let files = files.into_par_iter().map(|path| {
        let findings = file(&path, budget);
        (path, findings)
    });
    Ok(Report { files: files.collect() })
}

/// Lints a text, in the language that its name says: rules, SLCO, properties or a network.
pub fn source(source: &Source, budget: &Budget) -> Result<Findings> {
    let path = source.path();
    match Language::of(path) {
        Some(language) => of_text(source, language, budget),
        None if Format::of(path) == Some(Format::Exp) => {
            let (network, origin) = reglue_lts::exp::parse(source, &Silent::default(), budget)?;
            of_model(&Model::Network(network, origin), path, budget)
        }
        None => Err(unknown_kind(path)),
    }
}

fn file(path: &Path, budget: &Budget) -> Result<Findings> {
    budget.check_time()?;
    match Format::of(path) {
        Some(_) => of_model(&Model::read_with(path, &Reading::default(), budget)?, path, budget),
        None if is_standard_stream(path) => {
            let source = Source::read(path)?;
            of_text(&source, Language::guess(&source), budget)
        }
        None if path.extension().is_none() => rules::lint(&transform::read(path)?, budget),
        None if is_known(path) => source(&Source::read(path)?, budget),
        None => Err(unknown_kind(path)),
    }
}

fn of_text(source: &Source, language: Language, budget: &Budget) -> Result<Findings> {
    match language {
        Language::Slco(dialect) => {
            of_model(&Slco::parse_as(source, dialect)?.into(), source.path(), budget)
        }
        Language::Properties => Ok(reglue_logic::lint(source)?.into()),
        Language::Rules => rules::lint(&transform::parse(source)?, budget),
    }
}

fn of_model(model: &Model, path: &Path, budget: &Budget) -> Result<Findings> {
    let mut found = match model {
        Model::Slco(model) => slco::lint(model.syntax(), budget)?,
        Model::Network(network, _) => graphs::of_network(network, path),
        Model::Lts(lts, _) => graphs::of_lts(lts, &path.to_string_lossy()).into_iter().collect(),
    };
    found.extend_from_slice(model.warnings());
    Ok(found.into())
}

fn is_known(path: &Path) -> bool {
    Format::of(path).is_some() || Language::of(path).is_some()
}

fn unknown_kind(path: &Path) -> Error {
    let problem = Diagnostic::error(format!("cannot tell the language of {}", path.display()));
    problem.help("lint reads .rules, .slco, .slcotxt, .mcf, .exp and .aut files").into()
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = crate::files::below(folder, is_known)?;
    if files.is_empty() {
        let message = format!("there is nothing to lint in {}", folder.display());
        return Err(Diagnostic::error(message).into());
    }
    Ok(files)
}

impl From<Vec<Diagnostic>> for Findings {
    fn from(mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.sort_by_key(|it| it.marks.first().map(|(place, _)| place.span.start));
        Findings { diagnostics, systems: Vec::new() }
    }
}

impl Findings {
    /// Its diagnostics of one severity.
    pub fn of(&self, severity: Severity) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(move |it| it.severity == severity)
    }
}

impl Report {
    /// How many warnings there are in all.
    pub fn warning_count(&self) -> usize {
        self.findings().map(|findings| findings.of(Severity::Warning).count()).sum()
    }

    /// Why files could not be linted.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.files.iter().filter_map(|(_, findings)| findings.as_ref().err())
    }

    fn findings(&self) -> impl Iterator<Item = &Findings> {
        self.files.iter().flat_map(|(_, findings)| findings)
    }
}
