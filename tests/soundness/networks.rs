//! Random networks in which a rule system matches, and whose laws are mostly the ones that it assumes.

use crate::plant::{Graph, fill};
use crate::{one_in, pick};
use fastrand::Rng;
use reglue::model::Model;
use reglue::transform::Bindings;
use reglue_lts::{Label, Law, LtsBuilder, Network, Process};
use reglue_rules::{Action, Member, RuleSystem, Side};
use std::collections::{BTreeMap, BTreeSet};

const VALUES: [&str; 3] = ["1", "2", "3"];

pub(crate) fn model_for(rng: &mut Rng, system: &RuleSystem) -> (Model, Bindings) {
    let groups = system.groups();
    let is_rule = |member: &&Member| matches!(member, Member::Rule(_));
    let widest = groups.iter().map(|group| group.iter().filter(is_rule).count()).max();
    let count = widest.unwrap_or(1) + usize::from(one_in(rng, 3));
    let mut homes = vec![0; system.rules.len()];
    for group in &groups {
        let mut order: Vec<usize> = (0..count).collect();
        rng.shuffle(&mut order);
        for (member, process) in group.iter().zip(order) {
            if let Member::Rule(rule) = member {
                homes[*rule] = process;
            }
        }
    }

    // The context may also have actions that the right side introduces, or that the left laws name.
    let has_strays = one_in(rng, 3);
    let strays = system.rules.iter().filter(|_| has_strays).flat_map(|rule| rule.arrows());
    let strays = strays.filter_map(|arrow| arrow.action.term());
    let strays: Vec<String> = strays.map(|term| fill(&term.to_string(), |_| "1".into())).collect();
    let context = |rng: &mut Rng| match rng.choice(&strays) {
        Some(stray) if one_in(rng, 8) => stray.clone(),
        _ => pick(rng, &["c", "c", "e", "b", "tau"]).to_owned(),
    };
    let mut graphs: Vec<Graph> = (0..count).map(|_| Graph::new(rng, context)).collect();
    let (mut local, variety) = (BTreeSet::new(), rng.usize(1..=VALUES.len()));
    for (rule, &home) in system.rules.iter().zip(&homes) {
        for _ in 0..pick(rng, &[0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3]) {
            let mut values = BTreeMap::new();
            for arrow in &rule.left {
                let is_action =
                    arrow.action.term().is_some_and(|term| term.to_string().starts_with('$'));
                for name in arrow.action.metavariables() {
                    let value =
                        if is_action { context(rng) } else { pick(rng, &VALUES[..variety]).into() };
                    values.entry(name).or_insert(value);
                }
            }
            let value = |name: &str| values[name].clone();
            graphs[home].plant(rng, rule, value, context);
            local.extend(rule.left.iter().filter_map(|arrow| match &arrow.action {
                Action::Label(term) => Some((home, fill(&term.to_string(), value))),
                _ => None,
            }));
        }
    }
    let processes = graphs.iter().enumerate().map(|(index, graph)| {
        let mut builder = LtsBuilder::default();
        for (source, label, target) in &graph.edges {
            let label = label.trim_start_matches("do ");
            builder.add(*source, if label.is_empty() { "tau" } else { label }, *target);
        }
        Process { name: format!("p{index}"), lts: builder.build(0) }
    });
    let mut network = Network { processes: processes.collect(), laws: Vec::new() };
    let governed = add_left_laws(system, &homes, &mut network);
    add_other_laws(rng, &local, &governed, &mut network);

    let is_told = system.rules.len() > 1 && (system.left_laws.is_empty() || one_in(rng, 3));
    let told = system.rules.iter().zip(homes).filter(|_| is_told);
    let bindings = told.map(|(rule, home)| (rule.name.clone(), format!("p{home}"))).collect();
    if count == 1 && system.left_laws.is_empty() && rng.bool() {
        return (network.processes.remove(0).lts.into(), bindings);
    }
    (network.into(), bindings)
}

/// Returns the actions that the left laws name, whether or not their partners exist.
fn add_left_laws(
    system: &RuleSystem,
    homes: &[usize],
    network: &mut Network,
) -> BTreeSet<(usize, Label)> {
    let mut governed = BTreeSet::new();
    for law in system.laws(Side::Left) {
        for (v, w) in VALUES.iter().flat_map(|v| VALUES.map(|w| (*v, w))) {
            let ground = |term: &reglue_lts::Term| {
                fill(&term.to_string(), |name| if name == "w" { w } else { v }.into())
            };
            let mut participants: Vec<_> = (law.participants.iter())
                .filter_map(|(member, term)| {
                    let Member::Rule(rule) = *member else { return None };
                    let labels = network.processes[homes[rule]].lts.labels();
                    Some((homes[rule], labels.find(&ground(term))?))
                })
                .collect();
            participants.sort();
            governed.extend(participants.iter().copied());
            let complete = participants.len() == law.participants.len();
            let law = Law { participants, result: ground(&law.result) };
            if complete && !network.laws.contains(&law) {
                network.laws.push(law);
            }
        }
    }
    governed
}

fn add_other_laws(
    rng: &mut Rng,
    local: &BTreeSet<(usize, String)>,
    governed: &BTreeSet<(usize, Label)>,
    network: &mut Network,
) {
    let mut free = Vec::new();
    for (index, process) in network.processes.iter().enumerate() {
        for (label, name) in process.lts.labels().iter().filter(|(label, _)| *label != Label::TAU) {
            let is_governed = governed.contains(&(index, label));
            let is_fixed = is_governed || local.contains(&(index, name.to_owned()));
            let is_free = !is_fixed || one_in(rng, 24);
            if !is_governed && (!is_free || !one_in(rng, 4)) {
                let renamed = is_free && one_in(rng, 4);
                let result = if renamed { pick(rng, &["tau", "a", "h"]) } else { name };
                network
                    .laws
                    .push(Law { participants: vec![(index, label)], result: result.into() });
            }
            free.extend(is_free.then_some((index, label)));
        }
    }
    // Actions of one name fire together, so that the context of one rule can wait for that of another.
    if rng.bool() {
        let mut by_name = BTreeMap::<&str, Vec<_>>::new();
        for &(process, label) in &free {
            let name = network.processes[process].lts.labels().name(label);
            by_name.entry(name).or_default().push((process, label));
        }
        let joint = by_name.into_values().filter(|participants| participants.len() > 1);
        network.laws.extend(joint.map(|participants| Law { participants, result: "b".into() }));
    }
    for _ in 0..free.len() / 2 {
        let mut participants: Vec<_> = (0..rng.u8(2..=3)).map(|_| pick(rng, &free)).collect();
        participants.sort();
        participants.dedup_by_key(|(process, _)| *process);
        if participants.len() > 1 {
            network
                .laws
                .push(Law { participants, result: pick(rng, &["a", "b", "e", "tau"]).into() });
        }
    }
    if !network.laws.is_empty() && one_in(rng, 24) {
        network.laws.remove(rng.usize(..network.laws.len()));
    }
}
