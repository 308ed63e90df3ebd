//! Seeded random models, for the tests of everything that reads SLCO.

use crate::Model;
use crate::syntax::BinaryOp;
use fastrand::Rng;
use reglue_base::Source;

/// The variables that [`expression`] and [`silent_statement`] use.
pub const VARIABLES: &str = "Integer n Byte b Boolean f Byte[3] a";

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// The text of an expression over [`VARIABLES`] and `more`. It may raise an error.
pub fn expression(rng: &mut Rng, depth: u32, more: &[&str]) -> String {
    let inner = |rng: &mut Rng| expression(rng, depth - 1, more);
    match rng.u32(..if depth == 0 { 4 } else { 12 }) {
        0 => {
            pick(rng, &["0", "1", "1", "2", "3", "-1", "255", "2147483647", "true", "false"]).into()
        }
        1 if !more.is_empty() => pick(rng, more).into(),
        1..4 => pick(rng, &["n", "n", "b", "b", "f", "a[0]", "a[f]"]).into(),
        4 => format!("a[{}]", inner(rng)),
        5 => format!("{}({})", pick(rng, &["not ", "-"]), inner(rng)),
        _ => {
            let operator = BinaryOp::ALL[rng.usize(..BinaryOp::ALL.len())].symbol();
            format!("({} {operator} {})", inner(rng), inner(rng))
        }
    }
}

fn target(rng: &mut Rng, more: &[&str]) -> String {
    let own = ["n", "b", "f", "a[0]", "a[f]", "a[b % 3]"];
    pick(rng, &[&own, more].concat()).into()
}

/// The text of a guard, an assignment or a composite over [`VARIABLES`] and `more`.
pub fn silent_statement(rng: &mut Rng, depth: u32, more: &[&str]) -> String {
    let guard = rng.bool().then(|| expression(rng, depth, more));
    let assignments = (0..rng.u32(..3))
        .map(|_| format!("{} := {}", target(rng, more), expression(rng, depth, more)));
    format!("[{}]", guard.into_iter().chain(assignments).collect::<Vec<_>>().join("; "))
}

/// A model of two objects, with every kind of statement and channel, priorities and final states.
///
/// About one in four can reach a runtime error. Most have few states, but nothing bounds them.
pub fn model(rng: &mut Rng) -> Model {
    let class = |rng: &mut Rng, name: &str| {
        let machines: String = (0..rng.u32(1..=2)).map(|number| machine(rng, number)).collect();
        format!("{name} {{ variables {VARIABLES} ports P Q state machines\n{machines}}}\n")
    };
    let channel = |rng: &mut Rng, name: &str, port: &str| {
        let ty = pick(rng, &["Integer", "Byte", "Boolean"]);
        let kind =
            pick(rng, &["sync", "sync", "async lossless", "async[2] lossless", "async lossy"]);
        let (before, between) = if rng.u32(..4) == 0 { ("from", "to") } else { ("between", "and") };
        format!("{name}({ty}) {kind} {before} p.{port} {between} q.{port}\n")
    };
    let text = format!(
        "model Random {{ actions go stop classes\n{}{}objects p : A(b := 1), q : {}()\nchannels {}{}}}",
        class(rng, "A"),
        class(rng, "B"),
        pick(rng, &["A", "B", "B"]),
        channel(rng, "c", "P"),
        channel(rng, "d", "Q"),
    );
    Model::parse(&Source::new("random.slco", &text)).expect("generated models are well formed")
}

fn machine(rng: &mut Rng, number: u32) -> String {
    let own = pick(rng, &["", "", "variables Byte b := 2", "variables Boolean spare"]);
    let mut text =
        format!("M{number} {{ {own} initial S {} T transitions\n", pick(rng, &["states", "final"]));
    for position in 0..rng.u32(2..=4) {
        let source = if position == 0 { "S" } else { pick(rng, &["S", "T"]) };
        let (priority, target) = (pick(rng, &["", "", "", "1: ", "2: "]), pick(rng, &["S", "T"]));
        let body: Vec<String> =
            (0..[0, 1, 1, 1, 2][rng.usize(..5)]).map(|_| statement(rng)).collect();
        text += &format!("{priority}{source} -> {target} {{ {} }}\n", body.join("; "));
    }
    text + "}\n"
}

fn statement(rng: &mut Rng) -> String {
    let (signal, port) = (pick(rng, &["M", "M", "N"]), pick(rng, &["P", "P", "Q"]));
    let (value, place) = (format!("{} % 3", expression(rng, 1, &[])), target(rng, &[]));
    match rng.u32(..12) {
        0 => format!("do {}", pick(rng, &["go", "stop"])),
        1 => "after 1 ms".into(),
        2 => expression(rng, 1, &[]),
        3 => format!("{place} := {value}"),
        4 => format!("[{}; {place} := {value}; f := {place} = 0]", expression(rng, 1, &[])),
        5..8 => format!("send {signal}({value}) to {port}"),
        8 => format!("receive {signal}({place} | {place} <> {value}) from {port}"),
        9 => format!("receive {signal}([[{value}]]) from {port}"),
        _ => format!("receive {signal}({place}) from {port}"),
    }
}
