//! The steps that a model takes.

use crate::{behaviour, model, one_machine};
use reglue_explore::Interpreter;
use reglue_lts::random::for_each_seed;
use reglue_slco::{Model, random};

/// Every transition, as `source label target`, with states numbered breadth-first.
fn steps(model: &Model) -> String {
    let lts = behaviour(model.program(), 100).unwrap();
    let shown = lts.transitions().map(|(source, edge)| {
        format!("{source} {} {}", lts.labels().name(edge.label), edge.target)
    });
    shown.collect::<Vec<_>>().join("; ")
}

/// Two objects with one machine each, joined by `channel`.
fn pair(first: &str, second: &str, channel: &str) -> Model {
    let class = |transitions| {
        format!(
            "{{ variables Integer x Byte[2] a ports P state machines M {{ initial S final T transitions {transitions} }} }}"
        )
    };
    let (first, second) = (class(first), class(second));
    model(&format!(
        "model M {{ actions go classes A {first} B {second} objects p : A(), q : B() channels {channel} }}"
    ))
}

#[test]
fn arithmetic_wraps_and_stores_convert() {
    for claim in [
        "-7 / 2 = -3 and -7 % 2 = -1 and 2 ** 3 ** 2 = 512 and -2 ** 2 = 4",
        "2147483647 + 1 = -2147483648 and -2147483648 / -1 < 0",
        "f and n = 0 and (2 xor 1) = false and (true or 1 / 0)",
        "[b := -1; f := 256; n := f + b]; n = 256",
    ] {
        let model =
            model(&one_machine("Integer n Byte b Boolean f", &format!("S -> T {{ {claim}; go }}")));
        assert!(steps(&model).contains("go"), "{claim}");
    }
}

#[test]
fn an_outranked_transition_neither_fires_nor_fails() {
    let steps = |transitions| steps(&model(&one_machine("Integer n", transitions)));
    assert_eq!(steps("2: S -> S { 1 / n } 1: S -> T { go } S -> S { n > 0 }"), "0 go 1");
    assert_eq!(steps("S -> S { 1 / n } 1: S -> T { go }"), "0 error 0");
    assert_eq!(steps("S -> T { true; false } 1: S -> T { go }"), "0 tau 1");
}

#[test]
fn a_joint_step_needs_the_guard_and_both_priorities() {
    let joint =
        |first, second| steps(&pair(first, second, "c(Byte, Boolean) sync between q.P and p.P"));
    let send = "S -> T { send M(257, 5) to P } 1: S -> S { go }";
    assert_eq!(
        joint(send, "S -> T { receive M(x, a[x] | a[1] = 1) from P }"),
        "0 comm(c, M, 1, true) 1; 1 ended 1"
    );
    assert_eq!(joint(send, "S -> T { receive M([[2]], x) from P }"), "0 go 0");
    assert_eq!(joint(send, "1: S -> T { receive M(x, x) from P } S -> S"), "0 tau 0");
}

#[test]
fn buffers_keep_order_and_a_full_lossy_one_still_loses() {
    let (send, receive) =
        ("S -> T { send M(1) to P; send N(2) to P }", "S -> T { receive N(x) from P }");
    assert_eq!(
        steps(&pair(send, receive, "c(Byte) async[2] lossless from p.P to q.P")),
        "0 send(c, M, 1) 1; 1 send(c, N, 2) 2"
    );
    assert_eq!(
        steps(&pair(send, receive, "c(Byte) async lossy between q.P and p.P")),
        "0 send(c, M, 1) 1; 0 send(c, M, 1) 2; 1 send(c, N, 2) 3; 2 send(c, N, 2) 4; \
         2 send(c, N, 2) 5; 4 receive(c, N, 2) 6; 6 ended 6"
    );
    let backwards = pair(send, receive, "c(Byte) async lossy from q.P to p.P");
    assert_eq!((steps(&backwards), backwards.warnings().len()), (String::new(), 3));
}

#[test]
fn a_step_leads_back_to_its_statement_and_shows_what_it_changed() {
    let model =
        pair("S -> T {\n send M(7) to P; go }", "", "c(Byte) async[2] lossless from p.P to q.P");
    let (before, mut after) = (model.program().initial(), model.program().initial());
    let taken = &Interpreter::new(model.program()).successors(&before).unwrap()[0];
    taken.apply(&mut after);
    let site = model.sites(taken.step).next().unwrap();
    assert_eq!(site.location().unwrap().to_string(), "test.slco:2");
    let changes = model.changes(&before, &after);
    let changes: Vec<_> =
        changes.iter().map(|change| (change.name, &*change.old, &*change.new)).collect();
    assert_eq!(changes, [("p.M", "S", "S->T#1"), ("c", "[]", "[M(7)]")]);
}

#[test]
fn printed_models_read_back_to_the_same_program() {
    for_each_seed(200, |rng| {
        let original = random::model(rng);
        let again = model(&original.syntax().to_string());
        assert!(again.syntax() == original.syntax() && again.program() == original.program());
    });
}
