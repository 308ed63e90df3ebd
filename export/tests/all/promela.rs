//! SPIN counts what the explorer counts.

use crate::{counts, installed, model, models, succeed, with_claims};
use reglue_export::promela;

fn spin(text: &str, options: &str, about: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.pml"), text).unwrap();
    succeed(folder.path(), "spin -o1 -o2 -o3 -a m.pml", about);
    succeed(
        folder.path(),
        "cc -w -fwrapv -DSAFETY -DNOREDUCE -DNOFAIR -DVECTORSZ=4096 -o pan pan.c",
        about,
    );
    succeed(folder.path(), &format!("./pan -n -w19 -m300000 {options}"), about)
}

/// The number on the line that has `words`.
fn figure(report: &str, words: &str) -> u64 {
    let (before, after) = report.lines().find_map(|line| line.split_once(words)).expect(report);
    before.trim().parse().or_else(|_| after.trim().parse()).expect(report)
}

#[test]
fn spin_finds_the_same_states_transitions_deadlocks_and_errors() {
    if !installed(&["spin", "cc"], true) {
        return;
    }
    let models = models(3, 200_000);
    for (name, model) in &models {
        let text = promela(model, None).unwrap().text;
        let Some(expected) = counts(model) else {
            assert!(spin(&text, "-E", name).contains("assertion violated"), "{name}");
            continue;
        };
        // A failed assertion, which is how a deadlock shows in a model with final states, is a transition too.
        let asserted = if text.contains("timeout") { expected.deadlocks } else { 0 };
        let report = spin(&text, "-c0", name);
        let found =
            ["states, stored", "transitions (=", "errors:"].map(|words| figure(&report, words));
        assert_eq!(
            found,
            [expected.states, expected.transitions + 1 + asserted, expected.deadlocks],
            "{name}"
        );
    }
    eprintln!("SPIN agrees on {} models", models.len());
}

const COUNTER: &str = "model M { classes C { variables Byte n state machines
    S { initial A states B transitions A -> A { [n < 3; n := n + 1] } A -> B { n = 3 } } } objects c : C() }";

#[test]
fn invariants_become_assertions_and_other_properties_are_refused() {
    let model = model(COUNTER);
    let export = |formula| with_claims(&model, formula, |claims| promela(&model, Some(claims)));
    assert!(export("AF c.S@B").unwrap_err().to_string().contains("only an invariant"));
    assert!(
        export("[true*.a]false").unwrap_err().to_string().contains("cannot express modalities")
    );
    if installed(&["spin", "cc"], true) {
        let formula = "AG (c.S@B => { c.n = 3 }) && [true*]{ c.n <> 1 } && deadlock_free";
        let report = spin(&export(formula).unwrap().text, "-c0", formula);
        assert_eq!(["states, stored", "errors:"].map(|words| figure(&report, words)), [5, 2]);
    }
}
