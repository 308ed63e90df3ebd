//! Starts, hears and stops the process that examines a document.

use super::Event;
use super::document::{Document, Range};
use super::findings::{News, shown};
use crate::language::Language;
use reglue_base::Severity;
use serde_json::{Value, json};
use std::collections::{HashSet, VecDeque};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

/// How long the keys must rest before an examination starts, and how long its findings are gathered for.
const PAUSE: Duration = Duration::from_millis(100);
/// How long a process may overrun its own time limit.
const GRACE: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_secs(86_400);

pub(super) struct Examiner<'a> {
    command: &'a dyn Fn(&Path) -> io::Result<Command>,
    patience: Duration,
    events: Sender<Event>,
    started: u64,
}

/// How far the diagnostics of a document are.
pub(super) enum Progress {
    Due(Instant),
    Running(Examination),
    /// Another file has changed. This one waits until nothing else runs.
    Outdated,
    Done,
}

/// Dropping it stops the process.
pub(super) struct Examination {
    number: u64,
    process: Child,
    patience: Duration,
    last_heard: Instant,
    /// Set while there are findings that the editor does not have.
    publish_at: Option<Instant>,
    diagnostics: Vec<Value>,
    seen: HashSet<String>,
    /// `None` until the first line has come.
    awaited: Option<VecDeque<Range>>,
}

impl Drop for Examination {
    fn drop(&mut self) {
        drop(self.process.kill().and_then(|()| self.process.wait()));
    }
}

impl<'a> Examiner<'a> {
    pub(super) fn new(
        command: &'a dyn Fn(&Path) -> io::Result<Command>,
        expect_time: Duration,
        events: Sender<Event>,
    ) -> Self {
        Examiner { command, patience: expect_time.min(LONGEST_WAIT) + GRACE, events, started: 0 }
    }

    fn start(&mut self, document: &Document) -> io::Result<Examination> {
        let mut command = (self.command)(document.source.path())?;
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut input, output) =
            process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        self.started += 1;
        let (number, events, source) = (self.started, self.events.clone(), document.source.clone());
        let (patience, last_heard) = (self.patience, Instant::now());
        let examination = Examination {
            number,
            process,
            patience,
            last_heard,
            publish_at: None,
            diagnostics: Vec::new(),
            seen: HashSet::new(),
            awaited: None,
        };
        std::thread::Builder::new().spawn(move || {
            // If the process has ended, so has its output.
            drop(write!(input, "{}{}", source.byte_order_mark(), source.text()));
            drop(input);
            for line in BufReader::new(output).lines().map_while(Result::ok).map(Some).chain([None])
            {
                drop(events.send(Event::Examined(number, line)));
            }
        })?;
        Ok(examination)
    }
}

fn published(document: &Document, diagnostics: &[Value]) -> Value {
    json!({ "uri": document.uri, "version": document.version, "diagnostics": diagnostics })
}

impl Progress {
    pub(super) fn soon() -> Self {
        Progress::Due(Instant::now() + PAUSE)
    }

    /// A model depends on no other file.
    pub(super) fn outdate(&mut self, document: &Document) {
        if !matches!(self, Progress::Due(_)) && !matches!(document.language, Language::Slco(_)) {
            *self = Progress::Outdated;
        }
    }

    /// When it next needs attention, if it is under way.
    pub(super) fn alarm(&self) -> Option<Instant> {
        match self {
            Progress::Due(time) => Some(*time),
            Progress::Running(running) => {
                running.publish_at.or(Some(running.last_heard + running.patience))
            }
            Progress::Outdated | Progress::Done => None,
        }
    }

    /// Returns what is to be published.
    pub(super) fn attend(
        &mut self,
        document: &Document,
        examiner: &mut Examiner,
        is_idle: bool,
    ) -> Option<Value> {
        let is_time = self.alarm().map_or(is_idle, |alarm| alarm <= Instant::now());
        match self {
            Progress::Running(running) if is_time => Some(match running.publish_at.take() {
                Some(_) => published(document, &running.diagnostics),
                None => self.end(document, "it took too long"),
            }),
            Progress::Due(_) | Progress::Outdated if is_time => match examiner.start(document) {
                Ok(examination) => {
                    *self = Progress::Running(examination);
                    None
                }
                Err(cause) => {
                    *self = Progress::Done;
                    Some(published(document, &[unexamined(&cause.to_string())]))
                }
            },
            _ => None,
        }
    }

    /// Takes a line of the examination with this number, if that is its own. Returns what is to be published.
    pub(super) fn hear(
        &mut self,
        document: &Document,
        number: u64,
        line: Option<&str>,
    ) -> Option<Value> {
        let running = match self {
            Progress::Running(running) if running.number == number => running,
            _ => return None,
        };
        let Some(news) = line.and_then(|line| serde_json::from_str::<News>(line).ok()) else {
            return Some(self.end(document, "its process reached a limit, or failed"));
        };
        running.last_heard = Instant::now();
        running.publish_at.get_or_insert(running.last_heard + PAUSE);
        let awaited = running.awaited.get_or_insert(news.awaited.into());
        if news.is_verdict {
            awaited.pop_front();
        }
        // Each `expect` line would repeat an error in its transformation.
        let is_new = |diagnostic: &Value| running.seen.insert(diagnostic.to_string());
        running.diagnostics.extend(news.diagnostics.into_iter().filter(is_new));
        None
    }

    /// All that was found, with a warning for whatever was not examined.
    fn end(&mut self, document: &Document, cause: &str) -> Value {
        let Progress::Running(mut ended) = std::mem::replace(self, Progress::Done) else {
            unreachable!("only what runs can end")
        };
        let no_verdict = |range| shown(Severity::Warning, range, &format!("no verdict: {cause}"));
        match ended.awaited.take() {
            None => ended.diagnostics.push(unexamined(cause)),
            Some(awaited) => ended.diagnostics.extend(awaited.into_iter().map(no_verdict)),
        }
        published(document, &ended.diagnostics)
    }
}

fn unexamined(cause: &str) -> Value {
    shown(Severity::Warning, Range::default(), &format!("this file was not examined: {cause}"))
}
