//! Works out the diagnostics of a text: first all that needs no exploring, then each `expect` line.

use super::document::{Range, range, uri_of};
use crate::language::Language;
use crate::{suite, transform};
use reglue_base::{Budget, Diagnostic, Error, Location, Result, Severity, Source, Span};
use reglue_rules::Claim;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io::Write;
use std::time::Duration;

/// An editor shows no more than this to any purpose.
const MOST_SHOWN: usize = 200;

/// One line from the examining process.
#[derive(Deserialize, Serialize)]
pub(super) struct News {
    pub(super) diagnostics: Vec<Value>,
    /// In the first line: where the verdicts will go.
    pub(super) awaited: Vec<Range>,
    /// Whether this line holds the next of those verdicts.
    pub(super) is_verdict: bool,
}

/// Writes the diagnostics of `source` as they are found, in lines of JSON that [`serve`](super::serve) reads.
pub fn examine(
    source: &Source,
    expect_time: Duration,
    budget: &Budget,
    out: &mut dyn Write,
) -> Result<()> {
    let mut tell = |news: News| {
        let written = writeln!(out, "{}", json!(news)).and_then(|()| out.flush());
        written.map_err(|cause| {
            Error::from(Diagnostic::error(format!("the server has gone: {cause}")))
        })
    };
    let start = source.at(Span::default());
    let found =
        crate::lint::source(source, &budget.within(expect_time.max(Duration::from_secs(1))));
    let found = found.map_or_else(
        |error| problems(error, "this file was not examined"),
        |found| found.diagnostics,
    );
    let diagnostics =
        found.iter().take(MOST_SHOWN).map(|found| diagnostic(found, &start)).collect();

    let is_rules = Language::of(source.path()) == Some(Language::Rules);
    let library = is_rules.then(|| transform::parse(source).ok()).flatten();
    let entries = library.iter().flat_map(|library| library.entries().unwrap_or_default());
    let entries: Vec<_> = entries.collect();
    let lines = || {
        entries.iter().flat_map(|entry| entry.expectations.iter().map(move |line| (entry, line)))
    };
    let keyword =
        |at: &Location| source.at(Span::new(at.span.start, at.span.start + "expect".len()));
    let awaited = lines().map(|(_, line)| range(&keyword(&line.at))).collect();
    tell(News { diagnostics, awaited, is_verdict: false })?;

    let Some(library) = library.as_ref() else { return Ok(()) };
    for (entry, line) in lines() {
        let outcome = suite::examine(
            library,
            entry.name.text(),
            line,
            &Default::default(),
            &budget.within(expect_time),
        );
        let (verdicts, place) = match outcome {
            Ok(None) => {
                (vec![Diagnostic::new(Severity::Note, as_expected(line.claim))], keyword(&line.at))
            }
            Ok(Some(instead)) => (
                vec![Diagnostic::error(format!("not as expected: {}", instead.trim_end()))],
                line.at.clone(),
            ),
            Err(error) => (problems(error, "no verdict"), keyword(&line.at)),
        };
        let diagnostics =
            verdicts.iter().take(MOST_SHOWN).map(|found| diagnostic(found, &place)).collect();
        tell(News { diagnostics, awaited: Vec::new(), is_verdict: true })?;
    }
    Ok(())
}

fn as_expected(claim: Claim) -> &'static str {
    match claim {
        Claim::Preserves => "as expected: preserved",
        Claim::NotPreserves => "as expected: not shown to be preserved",
        Claim::Breaks => "as expected: a model loses it",
    }
}

fn problems(error: Error, consequence: &str) -> Vec<Diagnostic> {
    match error {
        Error::Input(problems) => problems,
        Error::Limit(limit) => vec![Diagnostic::warning(format!("{consequence}: {limit}"))],
    }
}

/// What points nowhere in the open file is shown at `otherwise`.
fn diagnostic(found: &Diagnostic, otherwise: &Location) -> Value {
    let own = found.marks.iter().position(|(place, _)| place.source.is(&otherwise.source));
    let mut message = found.message.clone();
    if let Some((elsewhere, _)) = found.marks.first().filter(|_| own != Some(0)) {
        message = format!("{elsewhere}: {message}");
    }
    message.extend(found.help.iter().map(|advice| format!("\nhelp: {advice}")));
    let others = found
        .marks
        .iter()
        .enumerate()
        .filter(|(at, (place, _))| Some(*at) != own && place.source.path().is_absolute());
    let related: Vec<Value> = (others.map(|(_, (place, caption))| {
        let caption = if caption.is_empty() { &found.message } else { caption };
        json!({ "location": { "uri": uri_of(place.source.path()), "range": range(place) }, "message": caption })
    }))
    .collect();
    let mut shown =
        shown(found.severity, range(own.map_or(otherwise, |at| &found.marks[at].0)), &message);
    shown["relatedInformation"] = related.into();
    shown
}

pub(super) fn shown(severity: Severity, range: Range, message: &str) -> Value {
    let severity = match severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    };
    json!({ "range": range, "severity": severity, "source": "reglue", "message": message })
}
