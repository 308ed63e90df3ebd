//! `fmt` and `completions`.

use crate::scramble::{own_files, scramble, tokens};
use crate::support::{Folder, Run, run};
use fastrand::Rng;
use reglue::language::Language;
use reglue::verify::Properties;
use reglue::{Source, formatting, transform};
use reglue_logic::random::Vocabulary;
use reglue_lts::random::for_each_seed;
use reglue_slco::syntax::{Dialect, parse_model};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const OWN: [&str; 4] = ["models", "templates", "transformations", "logic/library.mcf"];

const ODD_RULES: &str = r#"import "other.rules" sequence rule(to=1,$b){apply rule(to="x y")pass left
expect not preserves behaviour hiding a,b(1,-2) with to=2 on"m.aut"} transformation laws{}
transformation t{laws left{}rule laws{in 0,1 exit in opaque x,y(1)where not local($a),same($a,$b)glue laws
left{from 0 to 1{a(1,$v);"G !1";};in->left}right{}} process left{initial e e->f($v){put($v)}f($v)->e{}}
laws right{laws.a(1)*left."b"->tau,left.x->-1;}label "a" stands for b
add to $p{variables $T x:=-1 $ts... d Byte[2]a:=[1,- 2]}add channel c($ts...)async[2]lossy between $p.A and q.B}"#;

const ODD_MODEL: &str = r#"actions a, b model M{actions c classes A{}B{variables Integer,x=- 1,y Byte[2]to:=[1]z ports send,
state machines S{variables initial state state final,T final transitions -1:state->final T from T to T{}
2:from T to T{a;do b;!(x mod-y==+1)&&not to[- -x]<2**3;[x>0;];receive M([[x]],to[0]|True)from send;
receive M(|x)from send;send send()to send;after 1 ms;}}}objects a:A b:B(x=1,to:=[2,3]),channels}"#;

const ODD_PROPERTIES: &str = r#"macro m(p:state,q)=A[!p U(q)]||E[[a]p W<b>@];macro n=2;
property fair_one=fair AG(M@s=>EF{p.x<1})assuming a.M@s,b;forall i,j:(0)..n,v:{d1,d2}.i!=j=>[a(i,_,...)|b([1,2]).
M@s?. M@t?+~c+ +"x y"*]mu X.<(a+b)+>X;<A>true"#;

fn format(text: &str, language: Language) -> String {
    let formatted = formatting::format(&Source::new("text", text), language);
    formatted.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// What the readers make of a text, without the places in it. `None` if it only parses.
fn meaning(path: &Path, text: &str, language: Language) -> Option<String> {
    let source = Source::new(path, text);
    Some(match language {
        Language::Slco(dialect) => parse_model(&source, dialect).unwrap().to_string(),
        Language::Properties => Properties::parse(&source).ok()?.to_string(),
        Language::Rules => {
            let read =
                transform::parse(&source).ok()?.transformation(None, &Default::default()).ok()?;
            let shown = format!("{read:?}");
            shown
                .split("Span {")
                .map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest))
                .collect()
        }
    })
}

fn survives_a_random_layout(rng: &mut Rng, path: &Path, text: &str, language: Language) {
    let messy = scramble(rng, text, language);
    let tidy = format(&messy, language);
    let visible = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(visible(&tidy), visible(&messy), "{messy}");
    assert_eq!(meaning(path, &tidy, language), meaning(path, text, language), "{messy}");
    let again = format(&tidy, language);
    assert!(again == tidy, "{}", reglue::diff::unified(&Source::new(path, &tidy), &again));
    assert!(tidy.lines().all(|line| line == line.trim_end()) && !tidy.contains("\n\n\n"), "{tidy}");
    assert_eq!(
        tidy.matches("\r\n").count(),
        if messy.contains('\r') { tidy.lines().count() } else { 0 }
    );

    let tokens = tokens(text, language);
    assert_eq!(format(&tokens.join(" \t "), language), format(&tokens.join(" "), language));
}

#[test]
fn any_layout_keeps_its_comments_and_meaning_and_settles_at_once() {
    let (mut own, nowhere) = (own_files(&OWN), Path::new("text"));
    own.retain(|(_, _, text)| text.len() < 5000);
    let words = Vocabulary {
        actions: &["a", "put(1, [2, 3])", "\"G !1\""],
        predicates: &["p.M@s", "{ p.x % 2 = 0 }"],
    };
    for_each_seed(40, |rng| {
        let (path, language, text) = rng.choice(&own).unwrap();
        survives_a_random_layout(rng, path, text, *language);
        let (model, two) =
            (reglue_slco::random::model(rng).syntax().to_string(), Language::Slco(Dialect::Two));
        let formula =
            (0..rng.u32(1..6)).map(|_| words.formula(rng)).collect::<Vec<_>>().join(" && ");
        for (text, language) in [
            (&*model, two),
            (&formula, Language::Properties),
            (ODD_MODEL, two),
            (ODD_RULES, Language::Rules),
            (ODD_PROPERTIES, Language::Properties),
        ] {
            survives_a_random_layout(rng, nowhere, text, language);
        }
    });
}

#[test]
fn every_construct_has_its_layout() {
    let comments = "model M { // one\nclasses /* two */ C { variables Byte a // three\n Integer long // four\n\n\n\
        state machines S { initial A transitions\n      A -> A { a := 1; // five\n a := 2 }\n      // A -> A {}\n  }\n// six\n} }";
    insta::assert_snapshot!(
        [
            format(ODD_RULES, Language::Rules),
            format(ODD_MODEL, Language::Slco(Dialect::Two)),
            format(ODD_PROPERTIES, Language::Properties),
            format(comments, Language::Slco(Dialect::Two)),
        ]
        .join("\n")
    );
}

#[test]
fn long_lines_break_at_the_loosest_operators() {
    let formula = vec!["[true*.request(1, 2)] mu X. ([!grant]X && <true>true)"; 30].join(" && ");
    let tidy = format(&formula, Language::Properties);
    assert!(
        tidy.lines().skip(1).all(|line| line.starts_with("  && [true*") && line.len() <= 120),
        "{tidy}"
    );

    let deep = format!("{}true{}", "(\n".repeat(20_000), "\n)".repeat(20_000));
    assert!(format(&deep, Language::Properties).lines().all(|line| line.len() <= 120));
}

#[test]
fn the_files_of_the_repository_are_formatted() {
    let checked = run(&[&["fmt", "--diff"], &OWN[..]].concat());
    assert!(checked.status == 0, "run `reglue fmt` on these:\n{}{}", checked.out, checked.err);
}

#[test]
fn files_and_folders_are_checked_and_rewritten_and_a_bad_file_is_left_alone() {
    let (messy, bad) = (
        "\u{feff}<a>true&&\r\n<b>true % ü",
        "transformation t { rule r { left { s -> t { x := } } } }",
    );
    let folder = Folder::with(&[
        ("my p.MCF", messy),
        ("tidy.mcf", "true\n"),
        (".hidden.mcf", messy),
        ("notes.txt", "[a] b"),
    ]);
    let checked = folder.run(&["fmt", ".", "--check", "--format", "json"]);
    assert_eq!((checked.status, &checked.json()["files"]), (1, &2.into()));
    assert!(folder.run(&["fmt", "--diff", "my p.MCF"]).out.contains("+  <b>true % ü\r\n"));
    assert_eq!(folder.read("my p.MCF"), messy);

    std::fs::write(folder.path("bad.rules"), bad).unwrap();
    let done = folder.run(&["fmt", "."]);
    assert!(
        done.status == 2 && done.err.contains("bad.rules:1") && done.out.contains("my p.MCF"),
        "{done:?}"
    );
    assert_eq!(folder.read("my p.MCF"), "\u{feff}<a>true &&\r\n  <b>true % ü\r\n");
    assert_eq!([folder.read("bad.rules"), folder.read(".hidden.mcf")], [bad, messy]);
    assert_eq!(folder.run(&["fmt", "--check", "my p.MCF", "tidy.mcf"]).status, 0);

    assert!(folder.run(&["fmt", "notes.txt"]).err.contains("cannot tell the language"));
    assert!(folder.run(&["fmt", "absent.slco"]).err.contains("cannot read"));
    assert_eq!(folder.run(&["fmt", "notes.txt", "--read-as", "mcf"]).status, 0);
    assert_eq!(folder.read("notes.txt"), "[a]b\n");
}

#[test]
fn standard_input_is_formatted_in_the_language_that_it_is_in() {
    let piped = |text: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reglue"));
        let command = command.args(["fmt", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        Run::from(child.wait_with_output().unwrap())
    };
    for (messy, tidy) in [
        ("model M{ }", "model M {}\n"),
        ("sequence s{pass p}", "sequence s {\n  pass p\n}\n"),
        ("< a > true", "<a>true\n"),
        ("", ""),
    ] {
        let done = piped(messy);
        assert_eq!((done.status, &*done.out, &*done.err), (0, tidy, ""));
    }
    let broken = piped("model M {\n classes C { ports 1 } }");
    assert!(
        broken.status == 2 && broken.out.is_empty() && broken.err.contains("unexpected `1`"),
        "{broken:?}"
    );
}

#[test]
fn bash_completes_commands_and_their_options() {
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(run(&["completions", shell]).out.contains("require-holds"), "{shell}");
    }
    let ask =
        "COMP_WORDS=(reglue fmt --ch); COMP_CWORD=2; _reglue reglue --ch fmt; echo ${COMPREPLY[*]}";
    let folder = Folder::with(&[("ask.bash", &(run(&["completions", "bash"]).out + ask))]);
    match Command::new("bash").arg(folder.path("ask.bash")).output() {
        Ok(answer) => assert_eq!(Run::from(answer).out, "--check\n"),
        Err(cause) if std::env::var_os("REGLUE_REQUIRE_TOOLS").is_none() => {
            eprintln!("skipped: bash: {cause}")
        }
        Err(cause) => panic!("bash: {cause}"),
    }
}

#[test]
#[cfg(not(feature = "editor"))]
fn a_build_without_the_language_server_says_so() {
    let refused = run(&["lsp"]);
    assert!(refused.status == 2 && refused.err.contains("feature `editor`"), "{refused:?}");
}
