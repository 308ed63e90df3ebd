//! Mistakes that other checkers have made, and odd but valid files that could draw a false "yes".

use crate::support::{Folder, Run};
use serde_json::json;

fn aut(transitions: &[(u32, &str, u32)]) -> String {
    let lines = transitions.iter().map(|(from, label, to)| format!("({from},\"{label}\",{to})\n"));
    format!("des (0,{},9)\n{}", transitions.len(), lines.collect::<String>())
}

fn slco(transitions: &str) -> String {
    format!(
        "model M {{ actions a b c classes C {{ variables Integer x state machines S {{
           initial s0 states s1 s2 s3 transitions {transitions} }} }} objects o : C() }}"
    )
}

/// Verifies one system as an LTS, a network and an SLCO model, which take different ways through the program.
fn verify(transitions: &[(u32, &str, u32)], formula: &str) -> [Run; 3] {
    let steps =
        transitions.iter().map(|(from, label, to)| format!("s{from} -> s{to} {{ {label} }} "));
    let machine = slco(&steps.collect::<String>());
    let folder =
        Folder::with(&[("m.aut", &aut(transitions)), ("m.exp", "m.aut"), ("m.slco", &machine)]);
    ["m.aut", "m.exp", "m.slco"]
        .map(|model| folder.run(&["verify", model, "--formula", formula, "--format", "json"]))
}

fn status(transitions: &[(u32, &str, u32)], formula: &str) -> i32 {
    let statuses = verify(transitions, formula).map(|run| run.status);
    assert_eq!(statuses, [statuses[0]; 3], "{formula}");
    statuses[0]
}

#[test]
fn two_silent_steps_to_one_state_are_not_divergence() {
    let joining = [(0, "tau", 1), (0, "tau", 1), (0, "tau", 2), (2, "tau", 1), (1, "a", 3)];
    let looping = [&joining[..], &[(1, "tau", 2)]].concat();
    assert_eq!(status(&joining, "<true*><tau>@"), 1);
    assert_eq!(status(&looping, "<true*><tau>@"), 0);
    let folder = Folder::with(&[
        ("joining.aut", &aut(&joining)),
        ("looping.aut", &aut(&looping)),
        ("plain.aut", &aut(&[(0, "a", 1)])),
    ]);
    assert_eq!(folder.run(&["compare", "joining.aut", "plain.aut"]).status, 0);
    assert_eq!(folder.run(&["compare", "looping.aut", "plain.aut"]).status, 1);
}

#[test]
fn a_deadlock_in_the_initial_state_has_an_empty_trace() {
    for formula in ["deadlock_free", "[true*]<true>true"] {
        for run in verify(&[(1, "a", 0)], formula) {
            assert_eq!((run.status, &run.json()["trace"]), (1, &json!([])), "{run:?}");
        }
    }
}

#[test]
fn a_choice_is_between_whole_sequences() {
    // Read as `a.(b+b).a`, it would allow the first two.
    assert_eq!(status(&[(0, "a", 1), (1, "b", 2)], "[a.b+b.a]false"), 1);
    assert_eq!(status(&[(0, "b", 1), (1, "a", 2)], "[a.b+b.a]false"), 1);
    assert_eq!(status(&[(0, "a", 1), (1, "a", 2), (0, "b", 3)], "[a.b+b.a]false"), 0);
}

#[test]
fn a_reused_fixpoint_variable_belongs_to_the_nearest_binder() {
    assert_eq!(status(&[(0, "a", 0)], "nu X. mu X. <a>X"), 1);
    assert_eq!(status(&[(0, "a", 0)], "mu X. nu X. <a>X"), 0);
    assert_eq!(status(&[(0, "a", 0)], "nu X. (!(mu X. <a>X) && <a>X)"), 0);
    assert_eq!(status(&[(0, "a", 0)], "macro on(f) = mu X. <a>f; nu X. on(X)"), 0);
}

#[test]
fn a_formula_that_is_not_monotone_is_refused() {
    let hidden = "macro no(f) = !f; mu X. no(X)";
    for formula in
        ["mu X. !X", "nu X. (X => false)", "nu X. [X?]false", "mu X. !nu Y. <a>X", hidden]
    {
        assert_eq!(status(&[(0, "a", 0)], formula), 2, "{formula}");
    }
    assert_eq!(status(&[(0, "a", 0)], "nu X. ![a]!X"), 0);
}

#[test]
fn a_full_table_is_never_a_yes() {
    let folder = Folder::with(&[
        ("m.slco", &slco("s0 -> s0 { x := 4 * x + 1 } s0 -> s0 { x := x + 3 } s0 -> s0 { a }")),
        ("n.aut", &aut(&[(0, "a", 0)])),
    ]);
    for command in [
        "explore m.slco",
        "explore m.slco -o out.aut",
        "verify m.slco --formula AG{o.x/2<>2147483647}",
        "reduce m.slco",
        "compare m.slco n.aut",
        "check --before m.slco --after n.aut",
        "cover m.slco",
    ] {
        let limited = command.split(' ').chain(["--max-memory", "24M", "--format", "json"]);
        let run = folder.run(&limited.collect::<Vec<_>>());
        assert_eq!((run.status, &run.json()["limit"]), (3, &json!("memory")), "{command}: {run:?}");
    }
    assert!(!folder.path("out.aut").exists());
}

#[test]
fn a_label_that_is_read_as_silent_cannot_be_named() {
    let rules = "transformation t { rule r { glue s, t left { s -> t { a } } right { s -> t { a; skip } } } }";
    let folder = Folder::with(&[
        ("m.aut", &aut(&[(0, "a", 1), (1, "i", 2), (2, "skip", 0)])),
        ("m.exp", "m.aut"),
        ("r.rules", rules),
    ]);
    for command in [
        "verify m.aut --formula [true*.i]false",
        "verify m.exp --formula [true*.\"i()\"]false",
        "verify m.aut --formula [true*.i]false --silent tau,i",
        "verify m.exp --formula [true*.skip]false --silent tau,skip",
        "check r.rules --model m.aut --silent tau,skip",
    ] {
        let run = folder.run(&command.split(' ').collect::<Vec<_>>());
        assert!(run.status == 2 && run.err.contains("ambiguous"), "{command}: {run:?}");
    }
}

#[test]
fn a_label_of_any_spelling_stays_one_argument() {
    let rules = "transformation t { rule r { glue s, t
        left { s -> t { do $x } } right { s -> u { do $x } u -> t { note($x) } } } }";
    let emptied = rules.replace("do $x", "a($x, $y)");
    for (rules, label, never) in [
        (rules, "x, y", "note(_, _)"),
        (rules, "x) |b(y", "note(_)|b(_)"),
        (&emptied, "a(,)", "note"),
    ] {
        let folder = Folder::with(&[("m.aut", &aut(&[(0, label, 1)])), ("r.rules", rules)]);
        let formula = format!("[true.{never}]false");
        assert_eq!(folder.run(&["apply", "r.rules", "m.aut", "-o", "out.aut"]).status, 0);
        assert_eq!(folder.run(&["verify", "out.aut", "--formula", &formula]).status, 0, "{label}");
        assert_eq!(folder.run(&["verify", "out.aut", "--formula", "<true.note(_)>true"]).status, 0);
    }
}
