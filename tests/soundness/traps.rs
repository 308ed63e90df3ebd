//! Transformations that do break a property of a model, each of which only one safeguard keeps from being proved.

use crate::oracle;
use reglue::check::{Goal, Rung, Settings, Verdict, for_all_models, for_edit, for_model};
use reglue::model::Model;
use reglue::verify::Properties;
use reglue::{Budget, Lts, Network, Source};
use reglue_lts::{Law, Process};

pub(crate) fn goal(formula: &str) -> Goal {
    Goal::Properties(Properties::parse_text(formula).unwrap())
}

/// Rules called `r0` and `r1` apply to the first and the second process of a network.
#[track_caller]
pub(crate) fn assert_breaks(rules: &str, model: &Model, formula: &str) {
    let text = format!("transformation t {{ {rules} }}");
    let (transformation, goal) = (oracle::transformation(&text).unwrap(), goal(formula));
    let mut settings = Settings::default();
    if matches!(model, Model::Network(..)) {
        settings.bindings.extend([("r0".into(), "1".into()), ("r1".into(), "2".into())]);
    }
    let found = for_model(&transformation, &goal, model, &settings, &Budget::default()).unwrap();
    assert_eq!(found.verdict, Verdict::Violated, "{found}");
}

/// Two processes. Each law joins one action of both, and gives it a result.
fn network(processes: [&[(u32, &str, u32)]; 2], laws: &[(&str, &str)]) -> Model {
    let processes = processes.map(|edges| Process {
        name: "process".into(),
        lts: Lts::from_iter(edges.iter().copied()),
    });
    let laws = laws.iter().map(|(action, result)| Law {
        participants: (0..2)
            .map(|n| (n, processes[n].lts.labels().find(action).unwrap()))
            .collect(),
        result: result.to_string(),
    });
    Network { laws: laws.collect(), processes: processes.into() }.into()
}

/// Objects `p` and `q`, each with a variable `n` and a port `E`, and with these machines. A machine is its transitions
/// over the states `s`, `t` and `u`; it has a variable `k`, and ends in `done`.
pub(crate) fn slco(machines: [&[&str]; 2], channel: &str) -> Model {
    let [p, q] = machines.map(|machines| {
        let each = machines.iter().zip('A'..).map(|(transitions, name)| {
            let end = if transitions.contains("done") { "final done" } else { "" };
            format!("{name} {{ variables Integer k initial s states t u {end} transitions {transitions} }}")
        });
        format!("{{ variables Integer n ports E F state machines {} }}", each.collect::<String>())
    });
    let text = format!(
        "model m {{ actions a b classes P {p} Q {q} objects p : P(), q : Q() channels {channel} }}"
    );
    reglue_slco::Model::parse(&Source::new("trap.slco", &text)).unwrap().into()
}

pub(crate) const SYNCHRONOUS: &str = "c(Byte) sync from p.E to q.E";
const NEVER_A: &str = "[true*.a]false";

const PAD: &str = "rule r { glue s, t left { s -> t { b } } right { s -> t { b; true } } }";

const FUSE: &str =
    "left { s -> t { [$x := $a; $y := $b] } } right { s -> t { $x := $a; $y := $b } }";

const ACKNOWLEDGE: &str = "
    replace channel $c($T) sync from $p.$Out to $q.$In
    add channel $c($T) async lossless from $p.$Out to $q.$In
    add channel ack() async lossless from $q.Done to $p.Done
    rule sender in $p { in s exit t left { s -> t { send M($v) to $Out } }
                        right { s -> t { send M($v) to $Out; receive Ack() from Done } } }
    rule receiver in $q { glue s, t left { s -> t { receive M($x) from $In } }
                          right { s -> t { receive M($x) from $In; send Ack() to Done } } }
    label receive($c, $m...) stands for comm($c, $m...)  label $c stands for tau  label ack stands for tau";

/// Keeps the channel and its receiver, and adds `extra`.
fn around_the_channel(extra: &str) -> String {
    format!(
        "replace channel $c($T) sync from $p.$Out to $q.$In  add channel $c($T) sync from $p.$Out to $q.$In
         rule receiver in $q {{ glue s, t left {{ s -> t {{ receive M($x) from $In }} }}
                                right {{ s -> t {{ receive M($x) from $In }} }} }} {extra}"
    )
}

#[test]
fn two_rules_that_are_at_their_exits_at_once() {
    let first =
        [(0, "go", 1), (1, "down", 2), (2, "up", 1), (2, "tau", 1), (1, "fin", 3), (1, "c", 4)];
    let second =
        [(0, "go", 2), (2, "down", 1), (1, "up", 2), (2, "tau", 1), (2, "fin", 3), (1, "c", 4)];
    let laws = [("go", "h"), ("down", "h"), ("up", "h"), ("fin", "a"), ("c", "c")];
    let no_c_while_a_is_on_offer = "nu X. [true*.a]false || ([c]false && [true]X)";
    assert_breaks(
        crate::random_rules::TURNS_AT_THE_EXITS,
        &network([&first, &second], &laws),
        no_c_while_a_is_on_offer,
    );
}

#[test]
fn opaque_steps_that_fire_together() {
    let process = [(0, "o", 1), (0, "tau", 0)];
    assert_breaks(
        crate::random_rules::LOCKED_OPAQUE_STEPS,
        &network([&process; 2], &[("o", "a")]),
        "<true*.a>true",
    );
}

#[test]
fn a_partner_that_sees_readiness_by_priority() {
    let sender = ["s -> t { do b } t -> u { send M(0) to E }"];
    let watcher = ["s -> t { receive M(k) from E } 1: s -> t { do a }"];
    assert_breaks(PAD, &slco([&sender, &watcher], SYNCHRONOUS), "[true*.b.true*.a]false");
}

#[test]
fn a_local_variable_that_the_property_names() {
    let rule = format!("rule r {{ glue s, t where local($y, $b) {FUSE} }}");
    let model = slco([&["s -> t { [n := 1; k := 1] }"], &[""]], SYNCHRONOUS);
    assert_breaks(&rule, &model, "AG { p.n = p.A.k }");
}

#[test]
fn a_shared_variable_between_two_steps() {
    let model =
        slco([&["s -> t { [n := 1; n := 0] }", "s -> t { n = 1; do a }"], &[""]], SYNCHRONOUS);
    assert_breaks(&format!("rule r {{ glue s, t {FUSE} }}"), &model, NEVER_A);
}

#[test]
fn an_added_machine_that_never_ends() {
    let rules = "add to $p { state machines Idle { initial s } }
                 rule r in $p { glue s, t left { s -> t { b } } right { s -> t { b } } }";
    let model = slco([&["s -> t { do b } t -> done { do a }"], &["s -> done { }"]], SYNCHRONOUS);
    assert_breaks(rules, &model, "deadlock_free");
}

#[test]
fn a_sender_that_takes_the_acknowledgement_of_another() {
    let senders = ["s -> t { send M(1) to E } t -> u { do a }", "s -> t { send M(2) to E }"];
    let model = slco([&senders, &["s -> t { receive M(k) from E }"]], SYNCHRONOUS);
    assert_breaks(ACKNOWLEDGE, &model, "[(!comm(c, M, 1))*.a]false");
}

#[test]
fn a_buffered_value_of_a_shared_variable() {
    let senders = ["s -> t { send M(n) to E }", "s -> t { n := 1; do b }"];
    let model = slco([&senders, &["s -> t { receive M(k) from E }"]], SYNCHRONOUS);
    assert_breaks(ACKNOWLEDGE, &model, "[true*.b.true*.comm(c, M, 0)]false");
}

#[test]
fn an_error_in_a_value_that_was_never_sent() {
    let model = slco(
        [&["s -> t { send M(1 / k) to E }"], &["t -> u { receive M(k) from E }"]],
        SYNCHRONOUS,
    );
    assert_breaks(ACKNOWLEDGE, &model, NEVER_A);
}

#[test]
fn a_value_that_is_kept_from_an_earlier_send() {
    let rules = around_the_channel(
        "add to $p { variables $T data  Boolean kept := false }
         rule sender in $p { in s exit t left { s -> t { send M($v) to $Out } }
           right { s -> t { [not kept; data := $v; kept := true]; send M(data) to $Out }
                   s -> t { [kept]; send M(data) to $Out } } }",
    );
    let sender = ["s -> t { send M(k) to E } t -> s { k := 1 }"];
    let model = slco([&sender, &["s -> s { receive M(k) from E }"]], SYNCHRONOUS);
    assert_breaks(&rules, &model, "<true*.comm(c, M, 1)>true");
}

#[test]
fn a_value_that_no_longer_passes_through_the_type_of_its_channel() {
    let rules = "replace channel $c($T) async lossless from $p.$Out to $p.$In  add to $p { variables Boolean ok }
                 rule r in $p { glue s, t left { s -> t { send M($v) to $Out; receive M($x) from $In } }
                                right { s -> t { true; [ok; $x := $v] } } }";
    let machine = ["s -> t { send M(257) to E; receive M(k) from F } t -> u { k = 257; do a }"];
    assert_breaks(
        rules,
        &slco([&machine, &[""]], "c(Byte) async lossless from p.E to p.F"),
        NEVER_A,
    );
}

#[test]
fn a_string_that_is_the_name_of_a_signal() {
    let rules = r#"
        replace channel $c($T) sync from $p.$Out to $q.$In  add channel $c($T) sync from $p.$Out to $q.$In
        add channel log(String) sync from $q.Log to $p.Log  add to $p { variables String text }
        rule sender in $p { in s exit t left { s -> t { send $M($v) to $Out } }
                            right { s -> t { send $M($v) to $Out; receive Note(text) from Log } } }
        rule receiver in $q { in s exit t left { s -> t { receive $M($x) from $In } }
                              right { s -> t { receive $M($x) from $In; send Note("M") to Log } } }
        label comm(log, Note, name($signal)) stands for a"#;
    let machines =
        ["s -> t {} t -> u { send M(0) to E }", "s -> t {} t -> u { receive M(k) from E }"];
    assert_breaks(rules, &slco([&machines[..1], &machines[1..]], SYNCHRONOUS), NEVER_A);
}

#[test]
fn rules_at_the_limits_get_an_answer() {
    let ors = ["$g"; 400].join(" or ");
    for (rules, passes) in [
        ("add object spare { }".to_owned(), true),
        (
            "replace channel $c($T) async[4000000000] lossless between $p.$Out and $q.$In
          rule r in $p { glue s left { s -> s { send M($v) to $Out } } right {} }"
                .to_owned(),
            false,
        ),
        (
            format!("rule r {{ glue s left {{ s -> s {{ {ors} }} }} right {{ s -> s {{ a }} }} }}"),
            false,
        ),
    ] {
        let transformation =
            oracle::transformation(&format!("transformation t {{ {rules} }}")).unwrap();
        assert_eq!(
            oracle::passes_for_all_models(&transformation, &goal(NEVER_A)),
            passes,
            "{rules}"
        );
    }
}

#[test]
fn a_label_on_a_channel_that_the_check_knows_by_another_name_is_refused() {
    let text = format!("transformation t {{ {ACKNOWLEDGE} label send(c_ack, Ack) stands for a }}");
    assert!(
        oracle::transformation(&text)
            .is_err_and(|error| error.to_string().contains("added channel"))
    );
}

const NEW_CHANNEL: &str = "replace channel $old($T) sync from $p.$Out to $q.$In  add channel c($T) sync from $p.$Out to $q.$In
    rule sender in $p { glue s, t left { s -> t { send M($v) to $Out } } right { s -> t { send M($v) to $Out } } }
    rule receiver in $q { glue s, t left { s -> t { receive M($x) from $In } } right { s -> t { receive M($x) from $In } } }";

#[test]
fn an_added_channel_that_would_get_the_name_of_a_replaced_one() {
    let text = format!(
        "transformation t {{ {NEW_CHANNEL} label comm(c, $m...) stands for comm($old, $m...) }}"
    );
    let model = slco(
        [
            &["s -> t { send M(1) to E; send M(2) to F }"],
            &["s -> t { receive M(k) from E; receive M(k) from F }"],
        ],
        "d_c(Byte) sync from p.E to q.E  d(Byte) sync from p.F to q.F",
    );
    let (transformation, goal) =
        (oracle::transformation(&text).unwrap(), goal("<true*.comm(d, M, 2)>true"));
    let judged = oracle::judge(&transformation, &goal, &model, &Default::default());
    assert_eq!(judged, Ok(oracle::Judged::Decided(Rung::Rules)));
}

const RENAMES_AN_ACTION: &str = "label z stands for a
    rule sender in $p { glue s, t left { s -> t { send M($v) to $Out } } right { s -> t { send M($v) to $Out } } }
    rule renames in $p { glue s, t left { s -> t { a } } right { s -> t { z } } }";

#[test]
fn an_action_that_one_instance_makes_and_the_next_one_matches() {
    let drops = "rule drops in $p { glue s, t left { s -> t { z } } right { s -> t { } } }";
    let model = slco(
        [
            &["s -> t { send M(1) to E; send M(2) to F; do a }"],
            &["s -> t { receive M(k) from E; receive M(k) from F }"],
        ],
        "c(Byte) sync from p.E to q.E  d(Byte) sync from p.F to q.F",
    );
    assert_breaks(
        &around_the_channel(&format!("{RENAMES_AN_ACTION} {drops}")),
        &model,
        "<true*.a>true",
    );
}

#[test]
fn a_verdict_for_all_models_asks_that_a_renamed_action_is_new() {
    for (rules, asks) in
        [(around_the_channel(RENAMES_AN_ACTION), true), (ACKNOWLEDGE.into(), false)]
    {
        let (transformation, goal) = (
            oracle::transformation(&format!("transformation t {{ {rules} }}")).unwrap(),
            goal(NEVER_A),
        );
        let found = for_all_models(&transformation, &goal, &Budget::default()).unwrap();
        assert_eq!(
            (found.verdict, found.to_string().contains("A3")),
            (Verdict::Preserved, asks),
            "{found}"
        );
    }
}

#[test]
fn a_replaced_channel_that_has_the_name_of_an_added_one() {
    let model =
        slco([&["s -> t { send M(1) to E }"], &["s -> t { receive M(k) from E }"]], SYNCHRONOUS);
    assert_breaks(NEW_CHANNEL, &model, "<true*.comm(c, M, 1)>true");
}

#[test]
fn a_name_that_the_property_uses_and_the_transformation_takes_away() {
    let joins = "sequence t { pass join_transitions }";
    let model = slco([&["s -> t { do a } t -> u { do b }"], &["s -> t { do a }"]], SYNCHRONOUS);
    let check = |rules: &str, formula: &str| {
        let (transformation, goal) = (oracle::transformation(rules).unwrap(), goal(formula));
        let found =
            for_model(&transformation, &goal, &model, &Settings::default(), &Budget::default());
        found.map(|found| found.verdict).map_err(|error| error.to_string())
    };
    assert_eq!(check(joins, "EF forall m: machines. m@t"), Ok(Verdict::Violated));
    let deletes = "transformation t { rule r { in s exit u left { s -> t { a } t -> u { b } } right { s -> u { a; b } } } }";
    for (rules, formula) in [
        (joins, "EF p.A@t"),
        (deletes, "AG (p.A@t => !p.A@s)"),
        ("sequence t { pass remove_unused_variables }", "AG { p.n = 0 }"),
    ] {
        assert!(check(rules, formula).unwrap_err().contains("must also make sense"), "{rules}");
    }
}

#[test]
fn a_silent_step_before_a_named_state() {
    let [before, after] = ["s -> t { do a }", "s -> t { do a; true }"]
        .map(|machine| slco([&[machine], &[""]], SYNCHRONOUS));
    let goal = goal("[true*.a]p.A@t");
    let found = for_edit(&before, &after, &goal, &Settings::default(), &Budget::default()).unwrap();
    assert_eq!(found.verdict, Verdict::Violated, "{found}");
}
