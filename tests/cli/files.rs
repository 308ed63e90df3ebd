//! Files as people have them: every way of saving one gives the answer of the clean file.

use crate::support::{Folder, Run};
use serde_json::Value;

const SLCO: &str = "// Déjà vu, 日本語.
model Café { actions thé b
  classes C { variables Integer n := 1 String s := \"é\" state machines M { initial S states T transitions
    S -> T { thé; n := 2 - n } // a comment that ends with its line
    T -> S { b }
  } } objects c : C() }
";
const SLCOTXT: &str = "// Déjà vu.
model Old { classes A { variables Integer né = 7 state machines M { initial S state T
  transitions Go from S to T { né := 4 - 2 - 1 } // a comment that ends with its line
    Back from T to S { né == 3 }
} } objects a: A channels }
";
const AUT: &str = "des (1, 3, 3)\n(1, \"thé\", 2)\n(2, i, 0)\n(0, \"b\", 1)\n";
const EXP: &str = "-- Déjà vu.
par thé, b in (* à deux *)
  \"the part.aut\" -- a comment that ends with its line
  || \"the part.aut\"
end par
";
const RULES: &str = "// Déjà vu.
transformation café {
  rule r { glue s, t // a comment that ends with its line
    left { s -> t { thé } } right { s -> t { thé; noté } } }
  expect preserves \"[true*.thé]
    <true*.b>true\"
}
";
const MCF: &str = "% Déjà vu.
property thé = [true*.thé] % a comment that ends with its line
  <true*.b>true;
deadlock_free
";

const MODEL_COMMANDS: &[&str] = &[
    "explore @",
    "verify @ --formula [true*.thé]false",
    "simulate @ --random 4",
    "reduce @",
    "compare m.aut @",
    "cover @",
    "export @ --to dot",
    "apply r.rules @ -o out",
    "check r.rules --hide noté --model @",
    "check --before m.aut --after @",
    "explain r.rules --hide noté --model @ -o out.html",
];
const RULES_COMMANDS: &[&str] = &[
    "check @ --hide noté",
    "apply @ m.aut -o out",
    "explain @ --hide noté -o out.html",
    "test @",
    "lint @",
];
const PROPERTY_COMMANDS: &[&str] = &["verify m.aut --property @", "check r.rules --property @"];

/// Each format with a sample, and the commands that read it as `@`.
const FORMATS: [(&str, &str, &[&str]); 6] = [
    ("slco", SLCO, MODEL_COMMANDS),
    ("slcotxt", SLCOTXT, MODEL_COMMANDS),
    ("aut", AUT, MODEL_COMMANDS),
    ("exp", EXP, MODEL_COMMANDS),
    ("rules", RULES, RULES_COMMANDS),
    ("mcf", MCF, PROPERTY_COMMANDS),
];

fn folder() -> Folder {
    Folder::with(&[("m.aut", AUT), ("the part.aut", AUT), ("r.rules", RULES)])
}

/// The status and the answer, less what tells where something was written.
fn answer(run: &Run) -> (i32, Value) {
    fn without_places(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(without_places),
            Value::Object(fields) => {
                fields.retain(|key, _| !["file", "line", "machine", "state"].contains(&&**key));
                fields.values_mut().for_each(without_places);
            }
            _ => {}
        }
    }
    let mut json = run.json();
    without_places(&mut json);
    (run.status, json)
}

fn run_on(folder: &Folder, command: &str, name: &str, bytes: &[u8]) -> Run {
    std::fs::write(folder.path(name), bytes).unwrap();
    let words = command.split(' ').map(|word| if word == "@" { name } else { word });
    folder.run(&words.chain(["--format", "json"]).collect::<Vec<_>>())
}

#[test]
fn every_command_reads_a_file_from_windows_under_any_name_or_from_a_pipe() {
    let folder = folder();
    for (extension, text, commands) in FORMATS {
        let saved = format!("\u{feff}\r\n{}", text.trim_end().replace('\n', " \r\n\r\n"));
        let name = format!("my é file.{}", extension.to_uppercase());
        for command in commands {
            let clean = run_on(&folder, command, &format!("clean.{extension}"), text.as_bytes());
            assert!(clean.status < 2, "{command} on {extension}: {clean:?}");
            let found = run_on(&folder, command, &name, saved.as_bytes());
            assert_eq!(answer(&found), answer(&clean), "{command} on {name}");
            if cfg!(unix) {
                let read_as =
                    if commands == MODEL_COMMANDS { &format!("--read-as {extension}") } else { "" };
                let command = command.replace('@', "-");
                let piped = folder.shell(&format!(
                    "set -f; cat '{name}' | reglue {command} {read_as} --format json"
                ));
                assert_eq!(answer(&piped), answer(&clean), "{command} on {extension}");
            }
        }
    }
}

#[test]
fn other_encodings_and_line_ends_are_read_or_refused_by_name() {
    let folder = folder();
    for (extension, text, commands) in FORMATS {
        let run = |bytes: &[u8]| run_on(&folder, commands[0], &format!("x.{extension}"), bytes);
        let clean = answer(&run(text.as_bytes()));
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            let wide: Vec<u8> =
                format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect();
            assert_eq!(answer(&run(&wide)), clean, "{extension} in UTF-16");
        }
        let old_mac = run(text.replace('\n', "\r").as_bytes());
        assert!(answer(&old_mac) == clean || old_mac.err.contains("CR alone"), "{old_mac:?}");
        let latin = run(&text.chars().map(|c| c as u8).collect::<Vec<_>>());
        let line = if extension == "aut" { 2 } else { 1 };
        assert!(latin.status == 2 && latin.err.contains("save the file as UTF-8"), "{latin:?}");
        assert_eq!(latin.json()["errors"][0]["line"], line);
        assert_eq!(run(b"").status, 2, "an empty {extension}");
    }
}

#[test]
fn an_lts_is_read_however_its_tool_wrote_it() {
    let odd = "des (2, 6, 5)                    \n(2, G !f (0, x) !1, 0)\n(0, \"l'a, b\", 1)\n\
               (0,\"l'a, b\",1)\n( 1 , put(1, 2) , 2 )\n(4, lost, 3)\n(3, i, 3)\n";
    let folder = Folder::with(&[("m.aut", odd)]);
    let formula = r#"<"G !f (0, x) !1"."l'a, b".put(1,2)>@ && [true*.(lost || tau)]false"#;
    assert_eq!(folder.run(&["verify", "m.aut", "--formula", formula]).status, 0);
    assert_eq!(folder.run(&["reduce", "m.aut", "-o", "least.AUT.GZ"]).status, 0);
    let least = folder.run(&["explore", "least.AUT.GZ", "--format", "json"]).json();
    assert_eq!((&least["states"], &least["transitions"]), (&3.into(), &3.into()));
    // A browser may unpack a download, and leave its name.
    std::fs::copy(folder.path("m.aut"), folder.path("plain.aut.gz")).unwrap();
    assert_eq!(folder.run(&["compare", "plain.aut.gz", "least.AUT.GZ"]).status, 0);
}

#[test]
fn a_cut_off_or_probabilistic_lts_is_refused_by_name_even_as_a_component() {
    for (text, cause) in [
        ("des (0,3,2)\n(0,a,1)\n(1,b,0)\n", "claims 3 transitions, but the file has 2"),
        ("des (0,2,2)\n(0,a,1)\n(1,\"b", "cut off"),
        ("des (0,1,2)\n(0,a,0 1/2 1)\n", "probabilistic"),
    ] {
        let folder = Folder::with(&[("m.aut", text), ("n.exp", "m.aut")]);
        for file in ["m.aut", "n.exp"] {
            let run = folder.run(&["verify", file, "--formula", "true"]);
            assert!(
                run.status == 2 && run.err.contains(cause) && run.err.contains("m.aut:"),
                "{run:?}"
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn commands_can_be_joined_by_pipes() {
    let folder = folder();
    let joined =
        folder.shell("reglue apply r.rules m.aut -o - | gzip | reglue compare - m.aut --hide noté");
    assert!(joined.status == 0 && joined.err.contains("1 match"), "{joined:?}");
    let twice = folder.shell("echo true | reglue verify - --property -");
    assert!(twice.status == 2 && twice.err.contains("only one file"), "{twice:?}");
    let several = folder.shell("echo m.aut | reglue apply pad - --read-as exp -o -");
    assert!(several.status == 2 && several.err.contains("several files"), "{several:?}");
}

#[cfg(unix)]
#[test]
fn an_output_keeps_the_link_and_the_permissions_of_the_file_that_it_replaces() {
    let script = "touch real.aut; chmod 600 real.aut; ln -s real.aut link.aut
        reglue reduce m.aut -o link.aut >&2; ls -l real.aut; head -n 1 real.aut";
    let run = folder().shell(script);
    assert!(run.out.starts_with("-rw-------") && run.out.ends_with("des (0,2,2)\n"), "{run:?}");
}
