//! The `explore` command.

use crate::support::{Folder, run};
use serde_json::json;

/// `machines` machines that each count up to `limit`, and do `more` as they go.
fn counters(machines: usize, limit: u32, more: &str) -> String {
    let objects: Vec<String> = (0..machines).map(|number| format!("c{number} : C()")).collect();
    format!(
        "model Counters {{ classes C {{ variables Integer x y Byte[3] a state machines M {{
           initial S transitions
           S -> S {{ [x < {limit}; x := x + 1{more}] }} }} }}
         objects {} }}",
        objects.join(", ")
    )
}

#[test]
fn small_and_large_models_are_counted_exactly() {
    for (machines, limit, states, transitions) in [(2, 2, 9, 12), (3, 49, 125_000, 367_500)] {
        let folder = Folder::with(&[("m.slco", &counters(machines, limit, ""))]);
        let answer = folder.run(&["explore", "m.slco", "--format", "json", "--engine", "cpu"]);
        let expected = json!({ "states": states, "transitions": transitions, "deadlocks": 1, "engine": "cpu" });
        assert_eq!((answer.status, answer.json()), (0, expected));
    }
}

#[test]
fn a_value_that_outgrows_its_field_late_loses_no_state() {
    let model =
        counters(2, 9000, "; y := x * x * (x / 8000)").replace("c1 : C()", "c1 : C(x := 8990)");
    let answer = Folder::with(&[("m.slco", &model)]).run(&["explore", "m.slco"]);
    assert_eq!(answer.out, "99,011 states, 189,010 transitions, 1 deadlock\n");
}

#[test]
fn channels_give_the_counts_that_spin_gives() {
    let answer = run(&["explore", "benches/models/sliding_window.slco"]);
    assert_eq!(answer.out, "2,958,968 states, 7,712,661 transitions, 0 deadlocks\n");
}

#[test]
fn the_lts_is_the_same_on_any_threads_and_reads_back() {
    let folder = Folder::with(&[("m.slco", &counters(3, 29, ""))]);
    let counted = folder.run(&["explore", "m.slco", "-o", "one.aut", "--threads", "1"]);
    folder.run(&["explore", "m.slco", "-o", "four.aut", "--threads", "4"]);
    assert!(folder.read("one.aut").starts_with("des (0,78300,27000)"));
    assert!(folder.read("one.aut") == folder.read("four.aut"));
    assert_eq!(folder.run(&["explore", "one.aut"]).out, counted.out);
}

#[test]
fn only_the_reachable_part_of_an_lts_or_a_network_counts() {
    let folder = Folder::with(&[
        ("p.aut", "des (1,3,4)\n(1,\"a\",2)\n(2,\"b\",1)\n(0,\"a\",3)\n"),
        (
            "n.exp",
            "par using \"a\" * \"a\" -> \"c\", \"b\" * _ -> \"b\" in \"p.aut\" || \"p.aut\" end par",
        ),
    ]);
    assert_eq!(folder.run(&["explore", "p.aut"]).out, "2 states, 2 transitions, 0 deadlocks\n");
    assert_eq!(folder.run(&["explore", "n.exp"]).out, "3 states, 2 transitions, 1 deadlock\n");
}

#[test]
fn a_runtime_error_comes_with_a_shortest_trace_and_no_file() {
    for (divisor, steps) in [(1, 2), (40, 119)] {
        let model = counters(3, 200, &format!("; a[x / {divisor}] := 0"));
        let folder = Folder::with(&[("m.slco", &model)]);
        let answer = folder.run(&["explore", "m.slco", "-o", "m.aut", "--format", "json"]);
        let report = answer.json();
        assert_eq!((answer.status, report["trace"].as_array().unwrap().len()), (1, steps));
        assert!(report["error"].as_str().unwrap().contains("index 3 is out of range"), "{report}");
        assert_eq!(report["raised_by"][0]["line"], 3);
        assert!(!folder.path("m.aut").exists());
    }
}

#[test]
fn a_limit_gives_exit_3_and_no_count() {
    let folder = Folder::with(&[("m.slco", &counters(6, 200, ""))]);
    for (option, value, limit) in [("--max-memory", "60M", "memory"), ("--timeout", "0.2", "time")]
    {
        let answer = folder.run(&["explore", "m.slco", "--format", "json", option, value]);
        let report = answer.json();
        assert_eq!((answer.status, &report["limit"]), (3, &json!(limit)));
        assert!(report.get("states").is_none());
    }
}

#[test]
fn an_lts_is_not_written_over_a_model() {
    let model = counters(1, 1, "");
    let folder = Folder::with(&[("m.slco", &model)]);
    assert_eq!(folder.run(&["explore", "m.slco", "-o", "m.slco"]).status, 2);
    assert_eq!(folder.read("m.slco"), model);
}
