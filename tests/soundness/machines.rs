//! Random SLCO models in which a rule system matches.
//!
//! Objects `p` and `q` each have a machine `A`, and perhaps more. A machine has `k`, `j`, `f` and `w` of its own, and shares `n` and `v`.

use crate::plant::{Graph, fill};
use crate::print::joined;
use crate::{one_in, pick};
use fastrand::Rng;
use reglue::Source;
use reglue::model::Model;
use reglue_lts::Term;
use reglue_rules::{Action, Rule, RuleSystem};
use reglue_slco::syntax::{Role, StatementKind};
use std::collections::{BTreeMap, BTreeSet};

const OBJECTS: [&str; 2] = ["p", "q"];
const OWN_VARIABLES: &str = "variables Byte k Integer j := 1 Boolean f String w";
const KINDS: [&str; 5] = ["sync", "sync", "async lossless", "async lossy", "async[2] lossless"];

/// What a model has plenty of, since one application condition is about it.
#[derive(Clone, Copy, PartialEq)]
enum Hazard {
    None,
    /// Another machine reads and writes `n`.
    Sharing,
    /// A machine of `q` can tell by priority whether `p` is ready to send.
    Ranks,
    /// Two machines use one port.
    Rivals,
    /// Machines end.
    Finals,
}

/// Writes random statements for one model.
struct Writer {
    /// What every channel carries.
    types: Vec<&'static str>,
    /// One variable in so many is shared, or an array element.
    privacy: u32,
    hazard: Hazard,
}

impl Writer {
    fn variable(&self, rng: &mut Rng) -> String {
        let own = ["k", "k", "j", "f"];
        let others = ["n", "n", "n", "n", "v[0]", "v[k % 2]", "v[v[0] % 2]", "v[k]"];
        if one_in(rng, self.privacy) { pick(rng, &others) } else { pick(rng, &own) }.into()
    }

    fn value(&self, rng: &mut Rng) -> String {
        let variable = self.variable(rng);
        match rng.u8(..24) {
            0..=5 => rng.u8(..3).to_string(),
            6 => "257".into(),
            7 => format!("(2 / {variable})"),
            8..=13 => format!("(({variable} + 1) % 3)"),
            14 => format!("({variable} * 1)"),
            _ => variable,
        }
    }

    fn guard(&self, rng: &mut Rng) -> String {
        let (variable, bound) = (self.variable(rng), rng.u8(..3));
        match rng.u8(..16) {
            0 => pick(rng, &["true", "false", "(1 < 2)", "f"]).into(),
            1 => format!("({} or {})", self.guard(rng), self.guard(rng)),
            2 => format!("({} and {})", self.guard(rng), self.guard(rng)),
            3 => format!("({variable} {} {variable})", pick(rng, &["=", "<"])),
            4 => format!("(not (2 / {variable} < {bound}))"),
            _ => format!("({variable} {} {bound})", pick(rng, &["=", "<>", "<=", "<="])),
        }
    }

    fn list(&self, rng: &mut Rng, received: bool) -> String {
        let item = |ty: &&str| match received {
            true if *ty == "String" => "w".into(),
            false if *ty == "String" => pick(rng, &["w", "\"M\"", "\"on\""]).into(),
            true if one_in(rng, 8) => format!("[[{}]]", self.value(rng)),
            true => self.variable(rng),
            false => self.value(rng),
        };
        joined(self.types.iter().map(item), ", ")
    }

    fn assignment(&self, rng: &mut Rng) -> String {
        format!("{} := {}", self.variable(rng), self.value(rng))
    }

    /// A statement of the given object. Between the two runs the channel `e`.
    fn statement(&self, rng: &mut Rng, object: usize) -> String {
        match rng.u8(..if self.hazard == Hazard::Ranks { 24 } else { 16 }) {
            0 => pick(rng, &["", "true", "after 5 ms"]).into(),
            1..=4 => format!("do {}", pick(rng, &["a", "a", "b", "h"])),
            5..=7 => self.guard(rng),
            8..=11 => self.assignment(rng),
            12 => format!("[{}; {}]", self.guard(rng), self.assignment(rng)),
            _ if object == 0 => format!("send M({}) to E", self.list(rng, false)),
            _ => format!("receive M({}) from E", self.list(rng, true)),
        }
    }

    /// The statements of a transition outside the patterns, which often show the value of a variable.
    fn context(&self, rng: &mut Rng, object: usize) -> String {
        match rng.u8(..4) {
            0 => format!("{} <> {}; do a", self.variable(rng), rng.u8(..3)),
            _ => self.statement(rng, object),
        }
    }

    /// A machine that no rule is planted in.
    fn bystander(&self, rng: &mut Rng, object: usize) -> Option<String> {
        let receive = format!("s0 -> s0 {{ receive M({}) from E }}", self.list(rng, true));
        let transitions = match (self.hazard, object) {
            (Hazard::Ranks, 1) => format!("{receive} 1: s0 -> s0 {{ do b }}"),
            (Hazard::Sharing, 0) => {
                format!(
                    "s0 -> s0 {{ {}; do b }}",
                    pick(rng, &["n := (n + 1) % 2", "n := 2", "n = 0", "n = 1"])
                )
            }
            (_, 1) if rng.bool() => receive,
            _ => return None,
        };
        Some(format!("Bystander {{ {OWN_VARIABLES} initial s0 transitions {transitions} }}"))
    }

    /// Values for the metavariables of a left pattern, by the place that each has.
    fn instance(
        &self,
        rng: &mut Rng,
        rule: &Rule,
        object: usize,
        values: &mut BTreeMap<String, String>,
    ) {
        let mut places = Vec::new();
        for arrow in &rule.left {
            match &arrow.action {
                Action::Statement(statement) => statement.names(&mut |role, name| {
                    places.extend(
                        name.text.strip_prefix('$').map(|name| (name, role, Some(statement))),
                    )
                }),
                Action::Label(Term::Hole(name)) => places.push((name, Role::Action, None)),
                Action::Opaque(Term::Hole(name)) => places.push((name, Role::Read, None)),
                _ => {}
            }
        }
        places.sort_by_key(|(_, role, statement)| (*role != Role::Written, statement.is_none()));
        for (name, role, statement) in places {
            let in_guard = statement.and_then(|statement| statement.guard()).is_some_and(|guard| {
                let text = guard.to_string();
                text.contains(&format!("${name}")) && !text.contains(['=', '<', '>'])
            });
            let value = match (role, statement.map(|statement| &statement.kind)) {
                (Role::Action, _) => pick(rng, &["a", "b", "h"]).into(),
                (Role::Signal, _) => pick(rng, &["M", "M", "M", "N"]).into(),
                (Role::Port, _) => "E".into(),
                (_, None) => self.statement(rng, object),
                (_, Some(StatementKind::Delay(_))) => "5".into(),
                _ if name.ends_with("...") => self.list(rng, role == Role::Written),
                (Role::Written, _) => self.variable(rng),
                (_, Some(StatementKind::Receive { .. })) if in_guard && rng.bool() => "true".into(),
                _ if in_guard => self.guard(rng),
                _ => self.value(rng),
            };
            values.entry(name.to_owned()).or_insert(value);
        }
    }
}

/// `None` if what comes out is no valid model, as when a pattern sends more values than the channel carries.
pub(crate) fn model_for(rng: &mut Rng, system: &RuleSystem) -> Option<Model> {
    let replaced = &system.additions.replaced;
    let is_list = replaced.iter().any(|channel| channel.to_string().contains("..."));
    let arity = if is_list { pick(rng, &[0, 1, 1, 2]) } else { 1 };
    let hazards = [
        Hazard::None,
        Hazard::None,
        Hazard::Sharing,
        Hazard::Sharing,
        Hazard::Ranks,
        Hazard::Rivals,
        Hazard::Finals,
    ];
    let hazard = pick(rng, &hazards);
    let types =
        &["Byte", "Byte", "Byte", "Integer", "Boolean", "String"][..5 + usize::from(is_list)];
    let writer = Writer {
        hazard,
        types: (0..arity).map(|_| pick(rng, types)).collect(),
        privacy: if hazard == Hazard::Sharing { 2 } else { pick(rng, &[4, 64, 64]) },
    };

    let mut given = BTreeMap::<String, String>::new();
    let mut ports = [BTreeSet::from(["E".to_owned()]), BTreeSet::from(["E".to_owned()])];
    let mut owners = BTreeMap::<&str, usize>::new();
    let together = one_in(rng, 5);
    let mut owner = |object| {
        let next = if together { 0 } else { owners.len() % 2 };
        *owners.entry(object).or_insert(next)
    };
    let mut channels = vec![format!(
        "e({}) {} from p.E to q.E",
        writer.types.join(", "),
        if hazard == Hazard::Ranks { "sync" } else { pick(rng, &KINDS) }
    )];
    for (channel, name) in replaced.iter().zip(["c", "d", "g"]) {
        let mut bind = |pattern: &str, value: &str| match pattern.strip_prefix('$') {
            Some(metavariable) => given.entry(metavariable.into()).or_insert(value.into()).clone(),
            None => pattern.to_owned(),
        };
        bind(&channel.name.text, name);
        for (end, side) in [(&channel.from, "Out"), (&channel.to, "In")] {
            let object = owner(&end.object.text);
            bind(&end.object.text, OBJECTS[object]);
            ports[object].insert(bind(&end.port.text, &format!("{side}_{name}")));
        }
        let types = writer.types.join(", ");
        channels.push(fill(&channel.to_string(), |name| given.get(name).unwrap_or(&types).clone()));
    }

    let mut graphs: [Vec<Graph>; 2] = Default::default();
    let mut homes = Vec::new();
    for rule in &system.rules {
        let object =
            rule.host.as_ref().map_or(usize::from(one_in(rng, 4)), |host| owner(&host.object));
        let context = |rng: &mut Rng| writer.context(rng, object);
        let earlier = homes.iter().find(|(host, home, _)| (*host, *home) == (&rule.host, object));
        let machine = match earlier {
            Some(&(_, _, machine)) if rule.host.is_some() || !one_in(rng, 6) => machine,
            _ => {
                graphs[object].push(Graph::new(rng, context));
                graphs[object].len() - 1
            }
        };
        let is_first = earlier.is_none();
        let times: &[usize] = if is_first { &[1, 1, 2] } else { &[0, 0, 1] };
        homes.push((&rule.host, object, machine));
        let mut places = vec![machine; pick(rng, times)];
        if hazard == Hazard::Rivals && is_first && rng.bool() {
            places.push(graphs[object].len());
            graphs[object].push(Graph::new(rng, context));
        }
        for machine in places {
            let mut values = given.clone();
            writer.instance(rng, rule, object, &mut values);
            graphs[object][machine].plant(rng, rule, |name| values[name].clone(), context);
        }
    }
    for (object, graphs) in graphs.iter_mut().enumerate() {
        if graphs.is_empty() || one_in(rng, 8) {
            graphs.push(Graph::new(rng, |rng| writer.context(rng, object)));
        }
    }

    let (ranks, ends) = (one_in(rng, 5), hazard == Hazard::Finals);
    let classes = graphs.iter().zip(ports).zip(["P", "Q"]).enumerate().map(
        |(object, ((graphs, ports), name))| {
            let bystander = writer.bystander(rng, object);
            let machines = graphs
                .iter()
                .zip('A'..)
                .map(|(graph, name)| machine(rng, name, graph, ranks, ends));
            format!(
                "{name} {{ variables Byte n Byte[2] v {} ports {} state machines {} }}",
                // An added variable must not capture one of these.
                "Byte data bit phase tag",
                joined(ports, " "),
                joined(machines.chain(bystander), "\n")
            )
        },
    );
    let text = format!(
        "model Random {{ actions a b h classes {} Spare {{ }} objects p : P(), q : Q(){} channels {} }}",
        joined(classes, "\n"),
        if one_in(rng, 8) { ", r : P(n := 1)" } else { "" },
        channels.join("\n")
    );
    let text = if one_in(rng, 4) {
        own_variable_called(&text, pick(rng, &["data", "bit", "phase", "tag"]))
    } else {
        text
    };
    reglue_slco::Model::parse(&Source::new("random.slco", &text)).ok().map(Model::from)
}

fn own_variable_called(text: &str, name: &str) -> String {
    text.split_inclusive(|c: char| !c.is_alphanumeric())
        .map(|word| {
            match word.strip_prefix('j').filter(|rest| !rest.starts_with(char::is_alphanumeric)) {
                Some(rest) => format!("{name}{rest}"),
                None => word.to_owned(),
            }
        })
        .collect()
}

fn machine(rng: &mut Rng, name: char, graph: &Graph, ranks: bool, ends: bool) -> String {
    let last = graph.states.max(2) - u32::from(ends);
    let states = (1..last).map(|state| format!("s{state}"));
    let transitions = graph.edges.iter().map(|(source, statement, target)| {
        let priority = if ranks && one_in(rng, 3) { "1: " } else { "" };
        format!("{priority}s{source} -> s{target} {{ {statement} }}")
    });
    format!(
        "{name} {{ {OWN_VARIABLES} initial s0 states {} {} transitions\n{} }}",
        joined(states, " "),
        if ends { format!("final s{last}") } else { String::new() },
        joined(transitions, "\n")
    )
}
