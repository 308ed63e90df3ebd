//! The language server, driven as an editor drives it: over the standard streams of the built program.

use crate::support::Folder;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

const MODEL: &str = "model M { actions go classes
  C { variables Byte n /* 𝄞 */ Boolean é ports P
    state machines S {
      variables
        // Hides <b>the</b> other `n`.
        Integer n
      initial A states B transitions
      A -> B { /* 𝄞 é */ é; n := n + 1; go } B -> A { send X(n) to P; receive X(n) from P } } }
  objects a : C(é := false), b : C() channels c(Integer) sync between a.P and b.P }";

const PAD: &str = r#"transformation mine {
  rule each { glue s, t  left { s -> t { $step } }  right { s -> u { $step }  u -> t {} } }
  expect preserves "deadlock_free"
  expect preserves "[true*.a]<b>true" // wrong
}"#;

struct Editor {
    folder: Folder,
    server: Child,
    messages: Receiver<Value>,
    /// The notifications that came while it waited for an answer.
    unread: Vec<Value>,
    requests: u64,
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.kill().and_then(|()| self.server.wait()));
    }
}

fn read_message(from: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        from.read_line(&mut header).ok().filter(|&length| length > 0)?;
    }
    let mut body = Vec::new();
    let length = header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
    from.take(length).read_to_end(&mut body).unwrap();
    Some(serde_json::from_slice(&body).unwrap())
}

/// Where the `^` of `pattern` lies in `text`.
fn position(text: &str, pattern: &str) -> Value {
    let start =
        text.find(&pattern.replace('^', "")).unwrap_or_else(|| panic!("no {pattern} in {text}"));
    let before = &text[..start + pattern.find('^').unwrap()];
    json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
}

impl Editor {
    fn start(files: &[(&str, &str)], options: &[&str]) -> Self {
        let (mut command, folder) =
            (Command::new(env!("CARGO_BIN_EXE_reglue")), Folder::with(files));
        command.env("TMPDIR", folder.path(""));
        let mut server = command
            .arg("lsp")
            .args(options)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut output, (sender, messages)) =
            (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output))
                .try_for_each(|message| sender.send(message))
        });
        let mut editor = Editor { folder, server, messages, unread: Vec::new(), requests: 0 };
        assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32002);
        let answer = editor.request("initialize", json!({ "capabilities": {} }));
        assert_eq!(answer["result"]["capabilities"]["definitionProvider"], true);
        editor.notify("initialized", json!({}));
        editor
    }

    fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn next(&self) -> Value {
        self.messages.recv_timeout(Duration::from_secs(60)).expect("the server is silent")
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params })
                .to_string(),
        );
        loop {
            match self.next() {
                answer if answer["id"] == self.requests => return answer,
                other => self.unread.push(other),
            }
        }
    }

    fn uri(&self, name: &str) -> String {
        let folder = self.folder.path("").canonicalize().unwrap();
        format!("file://{}/{}", folder.display(), name.replace(' ', "%20").replace('é', "%C3%A9"))
    }

    /// The text is not saved.
    fn open(&mut self, name: &str, text: &str) {
        let item = json!({ "uri": self.uri(name), "languageId": "", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    fn change(&mut self, name: &str, version: u32, change: Value) {
        let document = json!({ "uri": self.uri(name), "version": version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }

    /// Waits until this version has diagnostics whose messages start so, and no others.
    fn expect(&mut self, name: &str, version: impl Into<Value>, starts: &[&str]) -> Vec<Value> {
        let (uri, version) = (self.uri(name), version.into());
        loop {
            let message = if self.unread.is_empty() { self.next() } else { self.unread.remove(0) };
            eprintln!("{message}");
            let found = message["params"]["diagnostics"].as_array().unwrap();
            let fits = |(found, start): (&Value, &&str)| {
                found["message"].as_str().unwrap().starts_with(start)
            };
            if (&message["params"]["uri"], &message["params"]["version"])
                == (&uri.as_str().into(), &version)
                && found.len() == starts.len()
                && found.iter().zip(starts).all(fits)
            {
                return found.clone();
            }
        }
    }

    fn ask(&mut self, what: &str, name: &str, position: Value) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        self.request(&format!("textDocument/{what}"), params)["result"].take()
    }

    /// Each pair has the place of a cursor in `text`, and that of its definition in `target`.
    fn jumps(
        &mut self,
        (name, text): (&str, &str),
        (target, its_text): (&str, &str),
        pairs: &[(&str, &str)],
    ) {
        for (from, to) in pairs {
            let found = self.ask("definition", name, position(text, from));
            let found = (&found[0]["uri"], &found[0]["range"]["start"]);
            assert_eq!(found, (&self.uri(target).into(), &position(its_text, to)), "{from}");
        }
    }

    /// Opens the file that a definition lies in, and returns its text from there on.
    fn follow(&mut self, name: &str, position: Value) -> String {
        let found = self.ask("definition", name, position)[0].take();
        let text =
            std::fs::read_to_string(&found["uri"].as_str().unwrap()["file://".len()..]).unwrap();
        let [line, character] = ["line", "character"]
            .map(|key| found["range"]["start"][key].as_u64().unwrap() as usize);
        text.lines().nth(line).unwrap()[character..].to_owned()
    }
}

#[test]
fn diagnostics_follow_the_unsaved_text_in_units_of_utf16() {
    let (mut editor, name) =
        (Editor::start(&[("my é.slco", "not what is open")], &["--stdio"]), "my é.slco");
    let wrong = MODEL.replace("n := n + 1", "n := nn + 1").replace('\n', "\r\n");
    editor.open(name, &wrong);
    let found = editor.expect(name, 1, &["there is no variable `nn`\nhelp: did you mean"]);
    let range = json!({ "start": position(&wrong, "^nn"), "end": position(&wrong, "nn^") });
    assert_eq!((&found[0]["range"], &found[0]["severity"]), (&range, &1.into()));

    editor.change(name, 2, json!({ "range": range, "text": "/* 𝄞 */ )" }));
    let found = editor.expect(name, 2, &["unexpected `)`"]);
    assert_eq!(found[0]["range"]["start"], position(&wrong.replace("nn", "/* 𝄞 */ )"), "*/ ^)"));
    editor.change(name, 3, json!({ "text": "model M { actions idle }" }));
    assert_eq!(editor.expect(name, 3, &["the action `idle` is never used"])[0]["severity"], 2);

    editor.open("p.mcf", "macro m = true;");
    editor.expect("p.mcf", 1, &[]);
    editor.change("p.mcf", 2, json!({ "text": "mu X. !X" }));
    editor.expect("p.mcf", 2, &[""]);
    editor
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("p.mcf") } }));
    editor.expect("p.mcf", Value::Null, &[]);

    editor.send("{ not JSON");
    assert_eq!(editor.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.ask("hover", name, json!({ "line": 99, "character": 99 })), Value::Null);
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
    assert!(editor.messages.recv().is_err(), "nothing but the protocol is written");
}

#[test]
fn each_expect_line_gets_its_verdict_and_again_when_a_file_that_it_names_is_saved() {
    let mut editor = Editor::start(&[("p.mcf", "<tau>true &&")], &["--expect-time", "60"]);
    editor.open("t.rules", PAD);
    let found = editor.expect("t.rules", 1, &["as expected: preserved", "not as expected: "]);
    assert_eq!([&found[0]["severity"], &found[1]["severity"]], [3, 1]);
    let line = json!({ "start": position(PAD, "^expect preserves \"["), "end": position(PAD, "^ // wrong") });
    assert_eq!(found[1]["range"], line);

    let changed = PAD
        .replace("\"deadlock_free", "\"[a]]")
        .replace("\"[true*.a]<b>true\"", "property \"p.mcf\"");
    editor.change("t.rules", 2, json!({ "text": changed }));
    let found = editor.expect("t.rules", 2, &["unexpected `]`", "/"]);
    assert_eq!(found[0]["range"]["start"], position(&changed, "[a]^]"));
    assert_eq!(found[1]["relatedInformation"][0]["location"]["uri"], editor.uri("p.mcf"));

    std::fs::write(editor.folder.path("p.mcf"), "<true*.a>true").unwrap();
    editor
        .notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri("p.mcf") } }));
    editor.expect("t.rules", 2, &["unexpected `]`", "as expected"]);
}

#[test]
fn a_verdict_that_takes_long_holds_nothing_up() {
    let endless =
        "model M { classes C { variables Integer n state machines S { initial A transitions
        A -> A { [n <> -1; n := n + 1] } } } objects c : C() }";
    let rules = "sequence s { apply split_composite\n expect preserves \"AG { c.n <> -7 }\" on \"endless.slco\" }";
    let mut patient =
        Editor::start(&[("endless.slco", endless)], &["--expect-time", "3600", "--threads", "1"]);
    patient.open("t.rules", rules);
    patient.expect("t.rules", 1, &[]);
    assert!(patient.ask("hover", "t.rules", position(rules, "^split")).is_object());
    patient.change("t.rules", 2, json!({ "text": "sequence" }));
    patient.expect("t.rules", 2, &["the text ends too early"]);
    drop(patient.server.stdin.take());
    assert_eq!(patient.server.wait().unwrap().code(), Some(1), "it was not shut down");

    for limit in [["--expect-time", "0.2"], ["--max-memory", "1M"]] {
        let mut hasty = Editor::start(&[("endless.slco", endless)], &limit);
        hasty.open("t.rules", rules);
        let found = hasty.expect("t.rules", 1, &[""]);
        assert!(
            found[0]["severity"] == 2 && found[0]["message"].as_str().unwrap().contains("limit"),
            "{found:?}"
        );
    }
}

#[test]
fn names_in_a_model_lead_to_their_declarations() {
    let (mut editor, model) = (Editor::start(&[], &[]), ("m.slco", MODEL));
    editor.open("m.slco", MODEL);
    let pairs = [
        ("*/ ^é;", "Boolean ^é"),
        ("n := n^ + 1", "Integer ^n"),
        ("; g^o", "actions ^go"),
        ("A -> ^B", "states ^B"),
        ("to ^P", "ports ^P"),
        ("b.^P", "ports ^P"),
        ("and ^b", "^b : C"),
        ("b : ^C", "^C {"),
        ("C(^é", "Boolean ^é"),
    ];
    editor.jumps(model, model, &pairs);
    assert_eq!(editor.ask("definition", "m.slco", position(MODEL, "send ^X")), json!([]));
    let shown = editor.ask("hover", "m.slco", position(MODEL, "^n := n"));
    assert_eq!(
        shown["contents"]["value"],
        "```slco\nInteger n\n```\n*variable*\n\nHides \\<b\\>the\\<\\/b\\> other `n`."
    );
}

#[test]
fn names_in_rules_and_properties_lead_through_imports_and_into_the_built_in_files() {
    let shared = "% Never p.\nmacro never(p) = [true*.p]false;\nmacro never(p, q) = never(p || q);";
    let formulas = "import \"shared é.mcf\";\nmacro m(s) = forall x: machines. mu X. x@s || <a>X || mu X. [b]X;
        property one = never(a, b) && m(idle) && response(a, b) && <after>true";
    let rules = r#"import "base.rules"
        sequence all(time) { apply mine  apply add_delays(time = $time)  expect preserves "livelock_free" on "m.slco" }
        transformation own { rule r { glue p  left { p -> p { put($v) } }  right { p -> q { get($v) }  q -> p {} } }
          laws left { r.put($v) -> put($v) } }"#;
    let mut editor =
        Editor::start(&[("shared é.mcf", shared), ("base.rules", PAD), ("m.slco", MODEL)], &[]);
    let (properties, own) = (("p.mcf", formulas), ("r.rules", rules));
    editor.open("p.mcf", formulas);
    editor.open("r.rules", rules);

    let bound = [
        ("x@^s", "m(^s)"),
        ("^x@s", "^x: m"),
        ("<a>^X", "mu ^X. x"),
        ("[b]^X", "mu ^X. [b"),
        ("^m(idle", "^m(s)"),
    ];
    editor.jumps(properties, properties, &bound);
    editor.jumps(
        properties,
        ("shared é.mcf", shared),
        &[("^never(a", "^never(p, q)"), ("sha^red", "^% Never")],
    );
    assert!(
        editor.follow("p.mcf", position(formulas, "^response")).starts_with("response(p, s) = ")
    );
    assert_eq!(editor.ask("definition", "p.mcf", position(formulas, "^after")), json!([]));

    let local = [
        ("= ^$time", "all(^time"),
        ("get($^v", "{ put(^$v"),
        ("^q -> p", "-> ^q {"),
        ("q -> ^p", "glue ^p"),
        ("^r.put", "rule ^r"),
        ("-> put(^$v", "r.put(^$v"),
    ];
    editor.jumps(own, own, &local);
    editor.jumps(
        own,
        ("base.rules", PAD),
        &[("apply ^mine", "^mine"), ("^base", "^transformation")],
    );
    editor.jumps(own, ("m.slco", MODEL), &[("m.^slco", "^model")]);
    assert!(editor.follow("r.rules", position(rules, "(^time = ")).starts_with("time = "));
    assert!(editor.follow("r.rules", position(rules, "^livelock")).starts_with("livelock_free = "));
    let shown =
        editor.ask("hover", "r.rules", position(rules, "add_^delays"))["contents"]["value"].take();
    assert!(
        shown.as_str().unwrap().starts_with("```rules\ntransformation add_delays(time"),
        "{shown}"
    );
}

#[test]
fn a_buffer_without_a_file_is_formatted() {
    let mut editor = Editor::start(&[], &[]);
    let (document, text) = (json!({ "uri": "untitled:1" }), "< a >true\r\n&&<\"𝄞\">true");
    let item = json!({ "uri": "untitled:1", "languageId": "mcf", "version": 1, "text": text });
    editor.notify("textDocument/didOpen", json!({ "textDocument": item }));
    let edits =
        editor.request("textDocument/formatting", json!({ "textDocument": document }))["result"]
            .take();
    let range = json!({ "start": position(text, "^< a"), "end": position(text, "\">true^") });
    assert_eq!(edits, json!([{ "range": range, "newText": "<a>true\r\n  && <\"𝄞\">true\r\n" }]));
}
