//! The `compare` and `reduce` commands.

use crate::support::Folder;
use serde_json::json;

const BUFFER: &str = "des (0,2,2)\n(0,get,1)\n(1,put,0)\n";
/// A buffer that may send again and again before it delivers.
const RETRYING: &str =
    "des (0,4,3)\n(0,\"get\",1)\n(1,\"send(1, 2)\",2)\n(2,\"lose\",1)\n(2,\"put\",0)\n";

fn folder() -> Folder {
    Folder::with(&[("buffer.aut", BUFFER), ("retrying.aut", RETRYING)])
}

#[test]
fn hiding_and_the_relation_decide_the_verdict() {
    let folder = folder();
    let compare = |relation, hide| {
        folder.run(&[
            "compare",
            "buffer.aut",
            "retrying.aut",
            "--relation",
            relation,
            "--hide",
            hide,
        ])
    };
    for (relation, hide, status) in [
        ("branching", "send,lose", 0),
        ("branching", "send(1,2),lose", 0),
        ("branching", "send", 1),
        ("dpbranching", "send,lose", 1),
        ("traces", "send,lose", 0),
        ("strong", "send,lose", 1),
    ] {
        let run = compare(relation, hide);
        assert_eq!((run.status, run.err.as_str()), (status, ""), "{relation} {hide}");
    }
    assert_eq!(
        compare("dpbranching", "send,lose").out,
        "not related under divergence-preserving branching bisimilarity, with send, lose hidden\n\
         this is true of the first model and false of the second:\n  <tau*.get>!<tau>@\n"
    );
    assert!(compare("branching", "sned").err.contains("did you mean `send`?"));
}

#[test]
fn the_evidence_can_be_checked_with_verify() {
    let folder = folder();
    for relation in ["strong", "branching", "dpbranching"] {
        let answer = folder
            .run(&[
                "compare",
                "retrying.aut",
                "buffer.aut",
                "--relation",
                relation,
                "--format",
                "json",
            ])
            .json();
        let formula = answer["formula"].as_str().unwrap();
        let verify = |model| folder.run(&["verify", model, "--formula", formula]).status;
        assert_eq!((verify("retrying.aut"), verify("buffer.aut")), (0, 1), "{formula}");
    }
    let traces = folder.run(&[
        "compare",
        "buffer.aut",
        "retrying.aut",
        "--relation",
        "traces",
        "--format",
        "json",
    ]);
    assert_eq!(
        traces.json(),
        json!({"related": false, "relation": "traces", "trace": ["get", "send(1, 2)"]})
    );
}

#[test]
fn reduce_writes_the_least_system() {
    let folder = folder();
    let run = folder.run(&[
        "reduce",
        "retrying.aut",
        "--hide",
        "send",
        "--hide",
        "lose",
        "-o",
        "least.aut",
        "--format",
        "json",
    ]);
    assert_eq!(run.json(), json!({"states": 2, "transitions": 3, "relation": "dpbranching"}));
    assert_eq!(
        folder.read("least.aut"),
        "des (0,3,2)\n(0,\"get\",1)\n(1,\"tau\",1)\n(1,\"put\",0)\n"
    );
    assert_eq!(folder.run(&["reduce", "buffer.aut", "--relation", "traces"]).status, 2);
    assert_eq!(folder.run(&["reduce", "buffer.aut", "-o", "least.slco"]).status, 2);
}

#[test]
fn a_visible_i_stays_visible_in_what_is_written() {
    let folder = Folder::with(&[("m.aut", "des (0,1,2)\n(0,i,1)\n")]);
    assert!(folder.run(&["reduce", "m.aut"]).out.starts_with("1 state, 0 transitions"));
    assert_eq!(folder.run(&["reduce", "m.aut", "--silent", "tau", "-o", "out.aut"]).status, 0);
    assert!(folder.run(&["reduce", "out.aut"]).out.starts_with("2 states, 1 transition "));
}

/// Explored as it stands, this network has 2^60 states.
#[test]
fn a_network_is_minimised_piece_by_piece() {
    const CELLS: usize = 60;
    let vector = |entries: &[(usize, &str)], result: &str| {
        let mut all = vec!["_"; CELLS];
        entries.iter().for_each(|&(cell, action)| all[cell] = action);
        format!("{} -> {result}", all.join(" * "))
    };
    let mut vectors = vec![vector(&[(0, "get")], "get"), vector(&[(CELLS - 1, "put")], "put")];
    vectors.extend((1..CELLS).map(|cell| vector(&[(cell - 1, "put"), (cell, "get")], "pass")));
    let network = format!(
        "par using {} in {} end par",
        vectors.join(",\n"),
        ["buffer.aut"; CELLS].join(" || ")
    );
    let folder = Folder::with(&[("buffer.aut", BUFFER), ("line.exp", &network)]);
    let run = folder.run(&["reduce", "line.exp", "--hide", "pass", "--timeout", "60"]);
    assert!(run.out.starts_with("61 states, 120 transitions") && run.err.is_empty(), "{run:?}");
}

#[test]
fn slco_is_compared_with_an_lts_unless_it_has_a_runtime_error() {
    let model = |last: &str| {
        format!(
            "model M {{ actions get put classes C {{ variables Integer x state machines S {{ initial a states b
             transitions a -> b {{ get }} b -> a {{ {last} }} }} }} objects c: C() }}"
        )
    };
    let folder = Folder::with(&[
        ("buffer.aut", BUFFER),
        ("good.slco", &model("put")),
        ("bad.slco", &model("x := 1 / x")),
    ]);
    let good = folder.run(&["compare", "buffer.aut", "good.slco"]);
    assert_eq!(good.status, 0, "{good:?}");
    for command in [&["compare", "buffer.aut", "bad.slco"][..], &["reduce", "bad.slco"]] {
        let run = folder.run(command);
        assert!(run.status == 1 && run.out.contains("zero"), "{run:?}");
    }
}
