//! Input past a limit is refused quickly, input at a limit works, and no way of ending leaves a part of a file.
#![cfg(unix)]

use crate::support::{Folder, Run};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

const LOOP: &str = "des (0,2,2)\n(0,a,1)\n(1,b,0)\n";

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn nested(depth: usize, [before, inside, after]: [&str; 3]) -> String {
    format!("{}{inside}{}", before.repeat(depth), after.repeat(depth))
}

fn slco(variables: &str, statements: &str, channels: &str) -> String {
    format!(
        "model M {{ classes C {{ variables {variables} ports P Q state machines S {{
           initial s transitions s -> s {{ {statements} }} }} }} objects o : C() channels {channels} }}"
    )
}

fn rule(left: &str, right: &str, more: &str) -> String {
    format!(
        "transformation t(p) {{ rule r {{ glue s, t left {{ s -> t {{ {left} }} }}
           right {{ s -> t {{ {right} }} }} }} {more} }}"
    )
}

/// Rules that all take one step together, and then go on as `then` says.
fn linked(count: usize, action: &str, then: &str) -> String {
    let pattern = format!("{{ s -> t {{ {action}{then} }} }}");
    let rules = each(count, |i| {
        format!("rule r{i} {{ glue s, t opaque x left {pattern} right {pattern} }}")
    });
    let law: Vec<_> =
        (0..count).map(|i| format!("r{i}.{}", action.replace('$', &format!("$r{i}")))).collect();
    format!(
        "transformation t {{ {rules} laws left {{ {0} -> a }} laws right {{ {0} -> a }} }}",
        law.join(" * ")
    )
}

/// Runs the command that suits a file, under a cap on memory and on processor time.
fn capped(folder: &Folder, name: &str, text: &str) -> Run {
    std::fs::write(folder.path(name), text).unwrap();
    let command = match name.rsplit('.').next() {
        Some("mcf") => "verify m.aut --property",
        Some("rules") => "check --evidence 0",
        _ => "explore",
    };
    folder.shell(&format!("ulimit -v 2000000; ulimit -t 60; reglue {command} {name} --threads 2"))
}

#[test]
fn input_past_a_limit_is_refused_with_that_limit() {
    let folder = Folder::with(&[("m.aut", LOOP)]);
    for i in 0..40 {
        for extension in ["mcf", "rules"] {
            let text = format!("import \"i{}.{extension}\"", i + 1);
            std::fs::write(folder.path(&format!("i{i}.{extension}")), text).unwrap();
        }
    }
    let doubling = "macro m0 = <a>true;".to_owned()
        + &each(60, |i| format!("macro m{} = m{i} && m{i};", i + 1));
    let calls = |call: &str| {
        let sequences = each(30, |i| {
            format!("sequence s{}(p = 1) {{ {} }}", i + 1, call.replace('#', &i.to_string()))
        });
        rule("a", "b($p)", "").replace("t(p)", "s0(p)") + &sequences
    };
    let buffer = "c() async[1025] lossless from o.P to o.Q";
    let arrays = format!("Integer[65536] {}", each(33, |i| format!("x{i} ")));
    for (name, text, limit) in [
        ("x.aut", "des (0,100000000000000,1)\n".into(), "the most is 4294967294"),
        ("x.aut", format!("des (0,1,1)\n(0,{},0)\n", "a".repeat(2 << 20)), "longer than 1 MiB"),
        ("x.exp", nested(201, ["hide a in ", "m.aut", " end hide"]), "more than 200 deep"),
        ("x.exp", format!("par m.aut{} end par", " || m.aut".repeat(10_000)), "10000 processes"),
        (
            "x.slco",
            slco("Integer x", &nested(20_000, ["-(", "x", ")"]), ""),
            "more than 500 operators",
        ),
        (
            "x.slcotxt",
            slco("Integer x", &nested(20_000, ["x + ", "x", ""]), ""),
            "more than 500 operators",
        ),
        ("x.slco", slco("Integer[65537] x", "", ""), "1 to 65536 elements"),
        ("x.slco", slco("Integer x", "", buffer), "1 to 1024 places"),
        ("x.slco", slco(&arrays, "", ""), "more than 2097152 values"),
        ("x.mcf", nested(20_000, ["[a]", "true", ""]), "more than 500 deep"),
        ("x.mcf", doubling + "m60", "more than 1000000 operators"),
        ("x.mcf", "forall i: 0..2000000000. <a(i)>true".into(), "more than 1000000 operators"),
        ("x.mcf", "import \"i0.mcf\"".into(), "more than 32 deep"),
        ("x.mcf", "import \"./x.mcf\"".into(), "leads back to itself"),
        ("x.rules", "import \"i0.rules\"".into(), "more than 32 deep"),
        ("x.rules", "import \"./x.rules\"".into(), "imports itself"),
        ("x.rules", rule(&nested(20_000, ["a(", "1", ")"]), "", ""), "more than 256 deep"),
        ("x.rules", rule(&nested(1000, ["a; ", "a", ""]), "", ""), "at most 1000 transitions"),
        ("x.rules", calls("apply s# apply s#"), "at most 1000 stages"),
        (
            "x.rules",
            format!("sequence s {{ {} }}", "pass clone_classes ".repeat(1001)),
            "at most 1000 stages",
        ),
        ("x.rules", calls("apply s#(p = f($p, $p, $p))"), "longer than 10000 bytes"),
    ] {
        let run = capped(&folder, name, &text);
        assert!(run.status == 2 && run.err.contains(limit), "{limit}: {run:?}");
    }
    let endless = folder.shell("yes | reglue check pad --property -");
    assert!(endless.status == 2 && endless.err.contains("longer than 256 MiB"), "{endless:?}");
}

#[test]
fn a_composition_that_is_too_large_is_not_proved() {
    let folder = Folder::with(&[]);
    for (rules, limit) in [
        (linked(4, "a($x, $y)", ""), "100000 instances of a law"),
        (linked(8, "a", "; x"), "100000 joint opaque steps"),
        (linked(16, "a", ""), "500000 states"),
    ] {
        let run = capped(&folder, "x.rules", &rules);
        assert!(run.status == 1 && run.out.contains(limit), "{limit}: {run:?}");
    }
}

#[test]
fn input_at_a_limit_fits_on_the_stack_of_any_thread() {
    let deep = [nested(245, ["[b]!", "true", ""]), nested(490, ["mu X. ", "true", ""])];
    let expectations = deep.map(|formula| format!("expect preserves \"{formula}\"\n")).concat();
    let folder = Folder::with(&[("m.aut", LOOP), ("r.rules", &rule("a", "a", &expectations))]);
    let tested = folder.run(&["test", "r.rules"]);
    assert_eq!(tested.status, 0, "{tested:?}");
    for (name, text) in [
        ("x.slco", slco("Byte x Byte[2] v", &nested(498, ["v[", "0", "]"]), "")),
        ("x.exp", nested(200, ["hide all in ", "m.aut", " end hide"])),
        ("x.exp", format!("par a, b in m.aut{} end par", " || m.aut".repeat(9999))),
    ] {
        let run = capped(&folder, name, &text);
        assert_eq!(run.status, 0, "{name}: {run:?}");
    }
}

#[test]
fn proofs_about_many_statements_end_with_the_time_that_is_allowed() {
    let steps = |form: &str| each(900, |i| form.replace('#', &(i + 2).to_string())) + "x := 0";
    let text = rule(&steps("x := x * # + y / #; "), &steps("x := y / # + # * x; "), "");
    let rules = reglue::transform::parse(&reglue::Source::new("r.rules", &text)).unwrap();
    let transformation = rules.transformation(None, &Default::default()).unwrap();
    let goal = reglue::check::Goal::Behaviour(Default::default());
    let budget = reglue::Budget::default().with_timeout(Duration::from_millis(50));
    let started = std::time::Instant::now();
    let outcome = reglue::check::for_all_models(&transformation, &goal, &budget);
    assert!(matches!(outcome, Err(reglue::Error::Limit(_))) && started.elapsed().as_secs() < 20);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_is_a_limit() {
    let folder = Folder::with(&[("m.aut", "des (0,1,300000000)\n(0,a,299999999)\n")]);
    let run = folder.shell("ulimit -v 1000000; reglue reduce m.aut --max-memory 8G --format json");
    assert_eq!((run.status, &run.json()["limit"]), (3, &"memory".into()), "{run:?}");
}

fn files_in(folder: &Folder, below: &str) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path(below)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A folder in which `apply` writes its first component and then waits for ever, since the second is a pipe.
fn stalling() -> Folder {
    let folder = Folder::with(&[("m.aut", LOOP), ("n.exp", "par m.aut || m.aut end par")]);
    assert_eq!(folder.shell("mkdir out; echo old > out/n.1.aut; mkfifo out/n.2.aut").status, 0);
    folder
}

fn assert_untouched(folder: &Folder) {
    assert_eq!(files_in(folder, "out"), ["n.1.aut", "n.2.aut"]);
    assert_eq!(folder.read("out/n.1.aut"), "old\n");
}

#[test]
fn a_signal_or_a_timeout_in_the_middle_of_writing_leaves_nothing() {
    let folder = stalling();
    // A test that runs in the background inherits an ignored SIGINT, which the program respects.
    let hears_ctrl_c =
        Command::new("sh").args(["-c", "kill -INT $$"]).status().unwrap().signal().is_some();
    for signal in [libc::SIGTERM].into_iter().chain(hears_ctrl_c.then_some(libc::SIGINT)) {
        let mut program = Command::new(env!("CARGO_BIN_EXE_reglue"))
            .current_dir(folder.path(""))
            .args(["apply", "pad", "n.exp", "-o", "out/n.exp", "--timeout", "60"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while files_in(&folder, "out").len() == 2 && program.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        folder.shell(&format!("kill -{signal} {}", program.id()));
        assert_eq!(program.wait().unwrap().signal(), Some(signal));
        assert_untouched(&folder);
    }
    assert_eq!(folder.shell("reglue apply pad n.exp -o out/n.exp --timeout 0.3").status, 3);
    assert_untouched(&folder);
}

#[test]
fn a_full_disk_leaves_no_part_of_an_output() {
    let long = format!("des (0,300,301)\n{}", each(300, |i| format!("({i},a,{})\n", i + 1)));
    let folder = Folder::with(&[
        ("m.aut", LOOP),
        ("long.aut", &long),
        ("n.exp", "par m.aut || long.aut end par"),
        ("m.slco", &slco("Byte x", "x := x + 1", "")),
    ]);
    for command in [
        "explore m.slco -o out/m.aut",
        "apply pad n.exp -o out/n.exp",
        "export m.slco --to java -o out",
    ] {
        let run = folder.shell(&format!("mkdir -p out; ulimit -f 2; reglue {command}"));
        assert!(run.status == 2 && run.err.contains("cannot write"), "{command}: {run:?}");
        assert!(files_in(&folder, "out").is_empty(), "{command}");
    }
    if cfg!(target_os = "linux") {
        for command in
            ["explore m.aut -o /dev/full", "explore m.aut -o - > /dev/full", "list > /dev/full"]
        {
            let run = folder.shell(&format!("reglue {command}"));
            assert!(run.status == 2 && run.err.contains("cannot write"), "{command}: {run:?}");
        }
    }
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let folder = Folder::with(&[("m.aut", LOOP)]);
    for (command, status) in [
        ("explore m.aut -o -", 0),
        ("verify m.aut --formula [c]true&&false --format json", 1),
        ("explore missing.aut", 2),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = Command::new(env!("CARGO_BIN_EXE_reglue"))
            .current_dir(folder.path(""))
            .args(command.split(' '))
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status();
        assert_eq!(ended.unwrap().code(), Some(status), "{command}");
    }
}
