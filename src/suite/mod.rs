//! Runs the `expect` lines of a library of transformations.
//!
//! ```
//! use reglue::suite::{Selection, run};
//!
//! let selection = Selection { filter: Some("double_step".into()), ..Selection::default() };
//! let results = run("transformations".as_ref(), &selection, &Default::default(), &Default::default())?;
//! assert_eq!((results.transformations, results.failures().count()), (1, 0));
//! # Ok::<(), reglue::Error>(())
//! ```

mod catalogue;
mod report;

pub use catalogue::{Catalogue, catalogue};

use crate::check::{self, Goal, Settings, Verdict};
use crate::language::Language;
use crate::model::{Model, Reading};
use crate::transform::{self, Library};
use crate::verify::Properties;
use rayon::prelude::*;
use reglue_base::{Budget, Diagnostic, Error, Location, Result, Source};
use reglue_explore::Options;
use reglue_rules::{Claim, Entry, Expectation, Subject};
use std::num::NonZero;
use std::path::Path;
use std::time::{Duration, Instant};

/// Which transformations to test.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only those whose name contains this.
    pub filter: Option<String>,
    /// Only one of several equal shares: which, counted from 1, and of how many.
    pub shard: Option<(NonZero<usize>, NonZero<usize>)>,
}

/// The results of a run. Displays and serialises as the report of `reglue test`.
#[derive(Clone, Debug)]
pub struct Results {
    /// How many transformations were selected.
    pub transformations: usize,
    /// One for each of their `expect` lines, in the order of the files.
    pub cases: Vec<Case>,
    /// What may not be as its author meant it.
    pub warnings: Vec<Diagnostic>,
}

/// The result of one `expect` line.
#[derive(Clone, Debug)]
pub struct Case {
    /// The transformation that it belongs to.
    pub transformation: String,
    /// The line.
    pub at: Location,
    /// `None` if it is as expected, else what was found instead; or why it could not be run.
    pub outcome: Result<Option<String>>,
    /// How long it took.
    pub time: Duration,
}

/// Tests each `.rules` file at or below `path`, in parallel.
pub fn run(
    path: &Path,
    selection: &Selection,
    search: &Options,
    budget: &Budget,
) -> Result<Results> {
    let libraries = read_all(path)?;
    let mut entries: Vec<(&Library, &Entry)> = libraries
        .iter()
        .flat_map(|(library, entries)| entries.iter().map(move |entry| (library, entry)))
        .collect();
    entries.retain(|(_, entry)| {
        selection.filter.as_ref().is_none_or(|part| entry.name.text().contains(part))
    });
    if entries.iter().all(|(_, entry)| entry.expectations.is_empty()) {
        let which = selection
            .filter
            .as_ref()
            .map(|part| format!(" whose name contains `{part}`"))
            .unwrap_or_default();
        return Err(Diagnostic::error(format!(
            "{} has no transformation{which} with an `expect` line",
            path.display()
        ))
        .into());
    }
    if let Some((share, shares)) = selection.shard {
        entries = entries.into_iter().skip(share.get() - 1).step_by(shares.get()).collect();
    }
    let untested = entries.iter().filter(|(_, entry)| entry.expectations.is_empty());
    let warnings = untested
        .map(|(_, entry)| entry.name.clone().warning("this transformation has no `expect` line"))
        .collect();
    let lines: Vec<_> = entries
        .iter()
        .flat_map(|&(library, entry)| {
            entry.expectations.iter().map(move |line| (library, entry, line))
        })
        .collect();
    let cases = lines.into_par_iter().with_max_len(1).map(|(library, entry, line)| {
        let started = Instant::now();
        let outcome = examine(library, entry.name.text(), line, search, budget);
        Case {
            transformation: entry.name.text().to_owned(),
            at: line.at.clone(),
            outcome,
            time: started.elapsed(),
        }
    });
    Ok(Results { transformations: entries.len(), cases: cases.collect(), warnings })
}

/// Reports the errors of all files at once.
fn read_all(path: &Path) -> Result<Vec<(Library, Vec<Entry>)>> {
    let (mut libraries, mut problems) = (Vec::new(), Vec::new());
    let is_rules = |file: &Path| Language::of(file) == Some(Language::Rules);
    for file in if path.is_dir() { crate::files::below(path, is_rules)? } else { vec![path.into()] }
    {
        match Source::read(&file)
            .and_then(|source| transform::parse(&source))
            .and_then(|library| Ok((library.entries()?, library)))
        {
            Ok((entries, library)) => libraries.push((library, entries)),
            Err(Error::Input(found)) => problems.extend(found),
            Err(limit) => return Err(limit),
        }
    }
    if problems.is_empty() { Ok(libraries) } else { Err(Error::Input(problems)) }
}

/// `None` if the line is as expected, else what was found instead.
pub(crate) fn examine(
    library: &Library,
    name: &str,
    line: &Expectation,
    search: &Options,
    budget: &Budget,
) -> Result<Option<String>> {
    let transformation = library.transformation(Some(name), &line.settings)?;
    let properties = match &line.subject {
        Subject::Formula(place) => Some(Properties::parse_at(place)?),
        Subject::File(path) => Some(Properties::parse(&Source::read(path)?)?),
        Subject::Behaviour => None,
    };
    let goal = Goal::new(properties, line.hiding.clone())?;
    let found = match &line.model {
        None => check::for_all_models(&transformation, &goal, budget)?,
        Some(path) => {
            let settings =
                Settings { search: search.clone(), require_holds: true, ..Settings::default() };
            check::for_model(
                &transformation,
                &goal,
                &Model::read_with(path, &Reading::default(), budget)?,
                &settings,
                budget,
            )?
        }
    };
    let is_met = match (line.claim, found.verdict) {
        _ if found.changed_nothing() || found.held_before == Some(false) => false,
        (Claim::Preserves, verdict) => verdict == Verdict::Preserved,
        (Claim::NotPreserves, verdict) => verdict != Verdict::Preserved,
        (Claim::Breaks, Verdict::NotProved) if line.model.is_none() => {
            let witness = crate::evidence::witness(&transformation, &goal, budget)?;
            return Ok(witness
                .is_none()
                .then(|| format!("no model was found on which it breaks\n{found}")));
        }
        (Claim::Breaks, verdict) => verdict == Verdict::Violated,
    };
    Ok((!is_met).then(|| found.to_string()))
}

impl Results {
    /// The cases that are not as expected, each with what was found or why it could not be run.
    pub fn failures(&self) -> impl Iterator<Item = (&Case, String)> {
        self.cases.iter().filter_map(|case| {
            Some((case, case.outcome.clone().unwrap_or_else(|error| Some(error.to_string()))?))
        })
    }

    /// Why some case could not be run.
    pub fn error(&self) -> Option<&Error> {
        self.cases.iter().find_map(|case| case.outcome.as_ref().err())
    }
}
