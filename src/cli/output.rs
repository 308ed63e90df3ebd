//! Printing an answer, or the reason why there is none.

use super::options::Format;
use super::watch;
use indicatif::HumanCount;
use reglue::{Diagnostic, Error, Limit, Progress, Result};
use serde::Serialize;
use serde_json::json;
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

static AS_JSON: AtomicBool = AtomicBool::new(false);

/// Sets the format of every answer.
pub(super) fn choose(format: Format) {
    AS_JSON.store(format == Format::Json, Relaxed);
    // Its buffer is made on first use, which must not be when memory has run out.
    drop(io::stdout().flush());
}

/// A command's result, in the chosen format.
pub(super) struct Answer {
    status: Status,
    text: String,
}

impl Answer {
    /// The answer "yes" or "no", told by `report`.
    pub(super) fn new(yes: bool, report: &(impl Display + Serialize)) -> Self {
        let text = if AS_JSON.load(Relaxed) {
            serde_json::to_string_pretty(report).expect("reports have only text keys")
        } else {
            report.to_string()
        };
        Answer { status: if yes { Status::Yes } else { Status::No }, text }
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
    const MOST_SHOWN: usize = 100;
    let mut warnings = warnings.into_iter();
    warnings.by_ref().take(MOST_SHOWN).for_each(tell);
    if let more @ 1.. = warnings.count() {
        tell(format_args!("warning: {more} more are not shown"));
    }
}

/// Prints a line to standard error, clear of the progress line.
pub(super) fn tell(message: impl Display) {
    // With standard error closed there is nobody left to tell.
    watch::aside(|| drop(io::stderr().write_all(format!("{message}\n").as_bytes())));
}

static WITHHELD: AtomicBool = AtomicBool::new(false);

/// Leaves standard output empty, since another rank prints the answer, or a protocol runs there.
pub(super) fn withhold_answer() {
    WITHHELD.store(true, Relaxed);
}

/// The answer goes to standard error if a file went to standard output.
pub(super) fn print(outcome: Result<Answer>, progress: Progress) -> Status {
    let Answer { status, text } = outcome.unwrap_or_else(|error| refuse(&error, progress));
    if text.is_empty() || WITHHELD.load(Relaxed) {
        return status;
    }
    let end = if text.ends_with('\n') { "" } else { "\n" };
    let out: &mut dyn Write =
        if reglue_base::wrote_standard_output() { &mut io::stderr() } else { &mut io::stdout() };
    match write!(out, "{text}{end}").and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            tell(format_args!("error: cannot write the answer: {cause}"));
            Status::BadInput
        }
        _ => status,
    }
}

/// As [`print`] of a limit, with nothing allocated.
pub(super) fn print_lack_of_memory() {
    const MESSAGE: &str = "the system refused more memory";
    drop(writeln!(io::stderr(), "no answer: {MESSAGE}"));
    if AS_JSON.load(Relaxed) && !WITHHELD.load(Relaxed) {
        drop(writeln!(io::stdout(), r#"{{ "limit": "memory", "message": "{MESSAGE}" }}"#));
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
    let text = if AS_JSON.load(Relaxed) { format!("{json:#}") } else { String::new() };
    Answer { status: Status::of(error), text }
}
