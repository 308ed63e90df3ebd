//! What is proved about statements, and that the interpreter never disagrees.

use crate::{model, one_machine, place};
use fastrand::Rng;
use reglue_explore::Interpreter;
use reglue_lts::random::for_each_seed;
use reglue_slco::syntax::{Expr, Statement, parse_expression, parse_statements, parse_variables};
use reglue_slco::{Scope, random};

fn run(text: &str) -> Vec<Statement> {
    parse_statements(&place(text)).unwrap()
}

fn expr(text: &str) -> Expr {
    parse_expression(&place(text)).unwrap()
}

fn with_types(test: impl FnOnce(&Scope)) {
    test(&Scope::default().with(&parse_variables(&place(random::VARIABLES)).unwrap(), true));
}

#[test]
fn statements_are_the_same_for_all_types_and_metavariables() {
    let same = |a, b| Scope::default().same_statement(&run(a)[0], &run(b)[0]);
    for (a, b) in [
        ("not (x < 3)", "x >= 3"),
        ("x < 3", "x <= 2"),
        ("x <= y", "x < y or x = y"),
        ("z := (y)*1+x-1", "z := y+x-1"),
        ("z := 2 * (x + y)", "z := y + x + x + y"),
        ("not ($g and $h)", "not $g or not $h"),
        ("[$g]", "$g and true"),
        ("[$g; $x := $v + 0]", "[not not $g; $x := $v]"),
        ("[x := 1; y := 2]", "[y := 2; x := 1]"),
        ("[x = 5; y := x]", "[5 = x; y := 5]"),
        ("x := x", "after 5 ms"),
        ("tau", "true"),
        ("go", "do go"),
        ("send $m(x + x, $v...) to P", "send $m(2 * x, $v...) to P"),
        ("receive M(x | true) from P", "receive M(x) from P"),
    ] {
        assert!(same(a, b), "{a} is {b}");
    }
    for (a, b) in [
        ("x + 1 > x", "true"),
        ("$g and $h", "$h and $g"),
        ("$g or true", "true"),
        ("x := 0 * a[i]", "x := 0"),
        ("x := y / y", "x := 1"),
        ("i < 3 and a[i] = 0", "a[i] = 0 and i < 3"),
        ("[x := 256; y := x]", "[x := 256; y := 256]"),
        ("[$x := 1; $y := 2]", "[$y := 2; $x := 1]"),
        ("[x := 1; y := $e]", "[y := $e; x := 1]"),
        ("[$x := 1; y := z]", "[y := z; $x := 1]"),
        ("[$x := 1; $x := 0]", "$x := 0"),
        ("[a[i] := 1; a[j] := 0]", "[a[j] := 0; a[i] := 1]"),
        ("go", "[go]"),
        ("$s", "$t"),
        ("send M(x) to P", "send M(x) to Q"),
        ("send M(x) to P", "send M(x, 0) to P"),
        ("receive M(x | x = y) from P", "receive M([[y]]) from P"),
    ] {
        assert!(!same(a, b), "{a} is not {b}");
    }
}

#[test]
fn runs_fuse_unless_they_would_commit_at_another_point() {
    with_types(|scope| {
        let same = |a, b| scope.same_effect(&run(a), &run(b));
        assert!(same("b < 9; b := b + 1; b := b + 1", "[b < 9; b := b + 2]"));
        assert!(same("n := n + 1; n := n - 1", ""));
        assert!(same("a[0] := b; b := a[1]; a[1] := a[0]", "[a[0] := b; b := a[1]; a[1] := a[0]]"));
        assert!(same("$g; $x := $v", "[$g; $x := $v]"));
        assert!(!same("n := 1; f", "[f; n := 1]"));
        assert!(!same("b := n; n := b", "b := n"));
        assert!(!same("$s; true", "$s"));
    });
}

#[test]
fn guards_are_decided_and_expressions_shortened() {
    with_types(|scope| {
        for (guard, truth) in [
            ("b < 256", Some(true)),
            ("n < 3 and n > 5", Some(false)),
            ("n = 1 and n = 2", Some(false)),
            ("b >= 3 or a[b] >= 0", Some(true)),
            ("a[b] >= 0", None),
            ("n + 1 > n", None),
        ] {
            assert_eq!(scope.truth(&expr(guard)), truth, "{guard}");
        }
        for (long, short) in [
            ("(n)*1+b-1", "n + b - 1"),
            ("not (n < 3)", "n >= 3"),
            ("n - 1 - 1", "n - 2"),
            ("-(-n) + (b - b)", "n"),
            ("not not f and 1 < 5", "f"),
            ("not not n", "not not n"),
            ("a[n + 0] * 0", "a[n] * 0"),
        ] {
            assert_eq!(scope.simplify(&expr(long)).to_string(), short);
        }
        let (blocks, fails) =
            (|text| scope.can_block(&run(text)[0]), |text| scope.can_fail(&run(text)[0]));
        assert!(
            blocks("f") && blocks("$s") && !blocks("go") && !blocks("[f or not f; n := 1 / n]")
        );
        assert!(fails("a[b] := 0") && fails("$s") && !fails("[b < 3; a[b] := n / 2]"));
    });
}

/// For each of some states: how far the run gets, and the values that it leaves if it ends.
fn outcomes(text: &str, seed: u64) -> Vec<(&'static str, Vec<i32>)> {
    let model = model(&one_machine(random::VARIABLES, &format!("S -> T {{ {text} }}")));
    let (mut interpreter, mut rng) = (Interpreter::new(model.program()), Rng::with_seed(seed));
    let control = model.layout().instances[0].control.index();
    let mut outcome = || {
        let mut value =
            |most: i32| [0, 1, 2, 3, -1, 255, i32::MAX, i32::MIN][rng.usize(..8)] & most;
        let mut state =
            vec![value(-1), value(255), value(1), value(255), value(255), value(255), 0];
        while state[control] != 1 {
            match interpreter.successors(&state).as_deref() {
                Err(_) => return ("fails", Vec::new()),
                Ok([]) => {
                    return (if state[control] == 0 { "waits" } else { "is stuck" }, Vec::new());
                }
                Ok([taken, ..]) => taken.apply(&mut state),
            }
        }
        ("ends", state)
    };
    (0..60).map(|_| outcome()).collect()
}

#[test]
fn every_instance_of_what_is_proved_runs_alike() {
    let mut proved = 0;
    for_each_seed(4000, |rng| {
        let more: &[&str] = if rng.bool() { &["$x", "$y"] } else { &[] };
        let depth = rng.u32(..2);
        let [a, b] = [(); 2].map(|()| random::silent_statement(rng, depth, more));
        let first = format!("{a}; {b}");
        let second =
            [format!("{b}; {a}"), first.replace("]; [", "; "), a, b][rng.usize(..4)].clone();
        let Ok(other) = parse_statements(&place(&second)) else { return };
        let mut same = Scope::default().same_effect(&run(&first), &other);
        with_types(|scope| same |= scope.same_effect(&run(&first), &other));
        if same {
            proved += 1;
            let [x, y] = [(); 2].map(|()| ["n", "b", "f", "a[b]", "a[a[0]]"][rng.usize(..5)]);
            let fill = |text: &str| text.replace("$x", x).replace("$y", y);
            let seed = rng.u64(..);
            assert!(
                outcomes(&fill(&first), seed) == outcomes(&fill(&second), seed),
                "{first} is not {second}"
            );
        }
    });
    assert!(proved > 500, "only {proved} pairs were proved");
}

#[test]
fn simplifying_and_the_analyses_agree_with_the_interpreter() {
    for_each_seed(300, |rng| {
        let text = random::silent_statement(rng, 3, &[]);
        let (statement, seen) = (&run(&text)[0], outcomes(&text, 1));
        with_types(|scope| {
            let simpler = scope.simplify_statement(statement).to_string();
            assert!(outcomes(&simpler, 1) == seen, "{text} is not {simpler}");
            assert!(scope.can_fail(statement) || seen.iter().all(|(course, _)| *course != "fails"));
            assert!(
                scope.can_block(statement) || seen.iter().all(|(course, _)| *course != "waits")
            );
        });
    });
}
