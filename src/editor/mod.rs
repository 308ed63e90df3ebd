//! A language server: diagnostics, definitions, hover and formatting for rules, models and properties.
//!
//! One thread answers every message and never waits for a verdict. Diagnostics come from another
//! process, which the next keystroke can stop, and which may run out of time or memory on its own.

mod document;
mod examination;
mod findings;
mod navigation;

pub use findings::examine;

use document::Document;
use examination::{Examiner, Progress};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

enum Event {
    Message(Message),
    InputEnded,
    /// From the examination with this number: a line, or `None` at its end.
    Examined(u64, Option<String>),
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<'a> {
    output: &'a mut dyn Write,
    examiner: Examiner<'a>,
    phase: Phase,
    /// By URI.
    documents: BTreeMap<String, (Document, Progress)>,
    built_in: navigation::BuiltIn,
}

/// Serves one editor until it leaves, and says whether it asked to shut down first.
///
/// `examiner` makes the command that runs [`examine`] on its standard input, as the text of a file.
pub fn serve(
    input: impl Read + Send + 'static,
    output: &mut dyn Write,
    examiner: &dyn Fn(&Path) -> io::Result<Command>,
    expect_time: Duration,
) -> bool {
    let (events, inbox) = mpsc::channel();
    let examiner = Examiner::new(examiner, expect_time, events.clone());
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        loop {
            match Message::read(&mut input) {
                Ok(Some(message)) => drop(events.send(Event::Message(message))),
                Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {}
                Ok(None) | Err(_) => return drop(events.send(Event::InputEnded)),
            }
        }
    });
    let (documents, built_in) = Default::default();
    let mut server = Server { output, examiner, phase: Phase::Starting, documents, built_in };
    loop {
        server.attend();
        let alarms = server.documents.values().filter_map(|(_, progress)| progress.alarm());
        let wait =
            alarms.min().map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
        match inbox.recv_timeout(wait) {
            Ok(Event::Message(Message::Request(request))) => server.respond(request),
            Ok(Event::Message(Message::Notification(note))) if note.method == "exit" => break,
            Ok(Event::Message(Message::Notification(note))) => {
                server.notice(&note.method, &note.params)
            }
            Ok(Event::Examined(number, line)) => server.hear(number, line),
            Ok(Event::Message(Message::Response(_))) | Err(RecvTimeoutError::Timeout) => {}
            Ok(Event::InputEnded) | Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    server.phase == Phase::ShutDown
}

type Refusal = (ErrorCode, String);

impl Server<'_> {
    fn send(&mut self, message: impl Into<Message>) {
        // An editor that no longer listens has closed the input too.
        drop(message.into().write(&mut self.output));
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        let answer = catch_unwind(AssertUnwindSafe(|| self.answer(&method, &params)));
        let fault = || Err((ErrorCode::InternalError, format!("a fault in reglue, on {method}")));
        self.send(match answer.unwrap_or_else(|_| fault()) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let uri = params["textDocument"]["uri"].as_str();
        let document = uri.and_then(|uri| self.documents.get(uri)).map(|(document, _)| document);
        let cursor = || {
            let malformed = || (ErrorCode::InvalidParams, "expected a position".to_owned());
            let position =
                serde_json::from_value(params["position"].clone()).map_err(|_| malformed())?;
            Ok(document.map(|document| (document, document.offset(position))))
        };
        Ok(match (self.phase, method) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Serving;
                introduction()
            }
            (Phase::Starting, _) => {
                return Err((ErrorCode::ServerNotInitialized, "initialize first".into()));
            }
            (Phase::ShutDown, _) => {
                return Err((ErrorCode::InvalidRequest, "the server is shut down".into()));
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.documents.clear();
                Value::Null
            }
            (_, "textDocument/definition") => {
                json!(cursor()?.map(|(document, at)| navigation::definition(
                    document,
                    at,
                    &mut self.built_in
                )))
            }
            (_, "textDocument/hover") => {
                json!(cursor()?.and_then(|(document, at)| navigation::hover(document, at)))
            }
            (_, "textDocument/formatting") => json!(document.and_then(Document::formatting)),
            _ => return Err((ErrorCode::MethodNotFound, format!("{method} is not supported"))),
        })
    }

    fn notice(&mut self, method: &str, params: &Value) {
        let about = &params["textDocument"];
        let uri = about["uri"].as_str().unwrap_or_default();
        match method {
            _ if self.phase != Phase::Serving => {}
            "textDocument/didOpen" => {
                self.documents
                    .extend(Document::open(about).map(|new| (uri.into(), (new, Progress::soon()))));
            }
            "textDocument/didChange" => {
                if let Some((document, progress)) = self.documents.get_mut(uri) {
                    document.change(params);
                    *progress = Progress::soon();
                }
            }
            // Any other file may import the saved one, or have an `expect` line about it.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                let others = self.documents.iter_mut().filter(|(other, _)| *other != uri);
                others.for_each(|(_, (document, progress))| progress.outdate(document));
            }
            "textDocument/didClose" if self.documents.remove(uri).is_some() => {
                self.publish(json!({ "uri": uri, "diagnostics": [] }));
            }
            _ => {}
        }
    }

    fn publish(&mut self, diagnostics: Value) {
        self.send(Notification::new("textDocument/publishDiagnostics".into(), diagnostics));
    }

    /// Starts the examinations that are due, and stops those that have gone silent.
    fn attend(&mut self) {
        let mut is_idle = self.documents.values().all(|(_, progress)| progress.alarm().is_none());
        let mut news = Vec::new();
        for (document, progress) in self.documents.values_mut() {
            news.extend(progress.attend(document, &mut self.examiner, is_idle));
            is_idle &= progress.alarm().is_none();
        }
        news.into_iter().for_each(|diagnostics| self.publish(diagnostics));
    }

    fn hear(&mut self, number: u64, line: Option<String>) {
        let heard = (self.documents.values_mut())
            .find_map(|(document, progress)| progress.hear(document, number, line.as_deref()));
        heard.into_iter().for_each(|diagnostics| self.publish(diagnostics));
    }
}

fn introduction() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "reglue", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "definitionProvider": true,
            "hoverProvider": true,
            "documentFormattingProvider": true,
        },
    })
}
