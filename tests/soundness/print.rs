//! Writes cases as text: a mutated rule system goes through the reader again, and a failure can be repeated by hand.

use reglue::check::Goal;
use reglue::model::Model;
use reglue_lts::{Network, Term};
use reglue_rules::{Action, AddedProcess, Arrow, Mark, Question, Rule, RuleSystem, Side};

pub(crate) fn joined<T: ToString>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(between)
}

pub(crate) fn system(name: &str, system: &RuleSystem) -> String {
    let additions = &system.additions;
    let mut parts: Vec<String> = system.rules.iter().map(rule).collect();
    parts.extend(system.processes.iter().map(process));
    parts.extend(additions.replaced.iter().map(|channel| format!("replace channel {channel}")));
    parts.extend(additions.channels.iter().map(|channel| format!("add channel {channel}")));
    parts.extend(additions.objects.iter().map(|class| format!("add object {class}")));
    parts.extend(additions.extensions.iter().map(|class| format!("add to {class}")));
    for side in Side::BOTH {
        parts.extend(system.laws(side).iter().map(|law| {
            let named = (law.participants.iter())
                .map(|(member, action)| format!("{}.{action}", system.name_of(*member)));
            format!("laws {side} {{ {} -> {} }}", joined(named, " * "), law.result)
        }));
    }
    let pairs = system.renaming.pairs.iter();
    parts.extend(pairs.map(|(new, old)| format!("label {new} stands for {old}")));
    format!("transformation {name} {{\n  {}\n}}\n", parts.join("\n  "))
}

/// What stands between the braces of a transition.
pub(crate) fn action(action: &Action) -> String {
    match action {
        Action::Silent => String::new(),
        Action::Label(any @ Term::Hole(_)) => format!("do {any}"),
        action => action.to_string(),
    }
}

fn arrows(arrows: &[Arrow], state: impl Fn(usize) -> String) -> String {
    let each = arrows.iter().map(|arrow| {
        format!(
            "{} -> {} {{ {} }}",
            state(arrow.source),
            state(arrow.target),
            action(&arrow.action)
        )
    });
    joined(each, "  ")
}

fn rule(rule: &Rule) -> String {
    let mut clauses = Vec::new();
    for (mark, keyword) in [(Mark::In, "in"), (Mark::Exit, "exit"), (Mark::Glue, "glue")] {
        clauses.extend(rule.marked(|m| m == mark).map(|state| format!("{keyword} s{state}")));
    }
    clauses.extend(rule.arrows().filter_map(|arrow| match &arrow.action {
        Action::Opaque(label @ Term::Node(..)) => Some(format!("opaque {label}")),
        _ => None,
    }));
    clauses.extend(rule.conditions.iter().map(|condition| {
        let question = match condition.question {
            Question::CannotBlock => "cannot_block".into(),
            Question::CannotFail => "cannot_fail".into(),
            one_word => format!("{one_word:?}").to_lowercase(),
        };
        let not = if condition.negated { "not " } else { "" };
        format!("where {not}{question}({})", condition.arguments.join(", "))
    }));
    let host = rule.host.iter().map(|host| {
        format!(" in {}", joined(std::iter::once(&host.object).chain(&host.machine), "."))
    });
    let [left, right] = Side::BOTH.map(|side| arrows(rule.pattern(side), |s| format!("s{s}")));
    format!(
        "rule {}{} {{ {}\n    left {{ {left} }}\n    right {{ {right} }} }}",
        rule.name,
        joined(host, ""),
        clauses.join("  ")
    )
}

fn process(process: &AddedProcess) -> String {
    let state = |state: usize| {
        let remembered = process.states[state].1.iter().map(|name| format!("${name}"));
        format!("s{state}({})", joined(remembered, ", "))
    };
    format!("process {} {{ initial s0  {} }}", process.name, arrows(&process.arrows, state))
}

pub(crate) fn goal(goal: &Goal) -> String {
    match goal {
        Goal::Properties(properties) => properties.to_string(),
        Goal::Behaviour(hiding) => format!("--hide {}", joined(hiding.names(), ",")),
    }
}

pub(crate) fn model(model: &Model) -> String {
    match model {
        Model::Slco(model) => model.syntax().to_string(),
        Model::Network(found, _) => network(found),
        Model::Lts(lts, _) => transitions(lts),
    }
}

fn transitions(lts: &reglue::Lts) -> String {
    let each = (lts.transitions()).map(|(source, edge)| {
        format!("({source}, {}, {})", lts.labels().name(edge.label), edge.target)
    });
    joined(each, " ")
}

fn network(network: &Network) -> String {
    let processes = (network.processes.iter())
        .map(|process| format!("{}: {}", process.name, transitions(&process.lts)));
    let laws = network.laws.iter().map(|law| {
        let named = law.participants.iter().map(|&(process, label)| {
            let process = &network.processes[process];
            format!("{}.{}", process.name, process.lts.labels().name(label))
        });
        format!("{} -> {}", joined(named, " * "), law.result)
    });
    joined(processes.chain(laws), "\n")
}
