//! Printing an answer, or the reason why there is none.

use super::options::Format;
use super::watch;
use indicatif::HumanCount;
use reglue::{Diagnostic, Error, Limit, Progress, Result};
use serde::Serialize;
use serde_json::{Value, json};
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub(super) enum Status {
    Yes = 0,
    No = 1,
    BadInput = 2,
    NoAnswer = 3,
}

/// A command's result, ready for either format.
pub(super) struct Answer {
    status: Status,
    text: String,
    json: Value,
}

impl Answer {
    /// The answer "yes" or "no", told by `report`.
    pub(super) fn new(yes: bool, report: &(impl Display + Serialize)) -> Self {
        let json = serde_json::to_value(report).expect("reports have only text keys");
        Answer {
            status: if yes { Status::Yes } else { Status::No },
            text: report.to_string(),
            json,
        }
    }

    /// The same report, with the status of `error` if a part of the job ended in one.
    pub(super) fn unless(self, error: Option<&Error>) -> Self {
        Answer { status: error.map_or(self.status, Status::of), ..self }
    }
}

impl Status {
    fn of(error: &Error) -> Self {
        match error {
            Error::Input(_) => Status::BadInput,
            Error::Limit(_) => Status::NoAnswer,
        }
    }
}

pub(super) fn warn<'a>(warnings: impl IntoIterator<Item = &'a Diagnostic>) {
    warnings.into_iter().for_each(tell);
}

/// Prints a line to standard error, clear of the progress line.
pub(super) fn tell(message: impl Display) {
    // With standard error closed there is nobody left to tell.
    watch::aside(|| drop(writeln!(io::stderr(), "{message}")));
}

static WITHHELD: AtomicBool = AtomicBool::new(false);

/// Leaves standard output empty, since another rank prints the answer.
pub(super) fn withhold_answer() {
    WITHHELD.store(true, Relaxed);
}

pub(super) fn print(outcome: Result<Answer>, progress: Progress, format: Format) -> Status {
    let Answer { status, text, json } = outcome.unwrap_or_else(|error| refuse(&error, progress));
    let text = match format {
        _ if WITHHELD.load(Relaxed) => String::new(),
        Format::Text => text,
        Format::Json => format!("{json:#}"),
    };
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match write!(io::stdout(), "{text}{end}").and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            tell(format_args!("error: cannot write the answer: {cause}"));
            Status::BadInput
        }
        _ => status,
    }
}

fn refuse(error: &Error, progress: Progress) -> Answer {
    tell(error);
    let json = match error {
        Error::Input(problems) => json!({ "errors": problems }),
        Error::Limit(limit) => {
            let Progress { doing, states, transitions } = progress;
            if states > 0 {
                let (states, transitions) = (HumanCount(states), HumanCount(transitions));
                tell(format_args!(
                    "seen so far while {doing}: {states} states, {transitions} transitions"
                ));
            }
            let kind = match limit {
                Limit::Time(_) => "time",
                Limit::Memory(_) => "memory",
                Limit::Size(_) => "size",
                Limit::Outage(_) => "outage",
            };
            let seen = json!({ "doing": doing, "states": states, "transitions": transitions });
            json!({ "limit": kind, "message": limit.to_string(), "seen": seen })
        }
    };
    Answer { status: Status::of(error), text: String::new(), json }
}
