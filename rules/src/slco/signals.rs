//! Gives an added machine that passes on any signal, `$M`, one copy of its states for each signal.
//!
//! A receive of `$M` takes any of them, and a later send of `$M` repeats the one that was last received.

use super::graph::{ControlGraph, Step, Taken, install};
use reglue_base::{Limit, Result};
use reglue_lts::State;
use reglue_slco::syntax::{Machine, Name, StatementKind};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

const MAX_STATES: usize = 100_000;

/// The metavariable that a step has for its signal, and whether the step receives it.
fn open_signal(step: &Step) -> Option<(&str, bool)> {
    match &step.statement.as_ref()?.kind {
        StatementKind::Send { signal, .. } if signal.is_metavariable() => {
            Some((&signal.text, false))
        }
        StatementKind::Receive { signal, .. } if signal.is_metavariable() => {
            Some((&signal.text, true))
        }
        _ => None,
    }
}

pub(super) fn expand(template: &Machine, signals: &[Name]) -> Result<Machine> {
    let declared = template.control_states();
    if let Some(unknown) = template
        .transitions
        .iter()
        .flat_map(|t| [&t.source, &t.target])
        .find(|state| !declared.contains(state))
    {
        return Err(unknown
            .at
            .error(format!("`{}` has no control state `{unknown}`", template.name))
            .into());
    }
    let graph = ControlGraph::new(&template.name, template);
    let needed = needed(&graph);
    if let Some(signal) = needed[0].first() {
        return Err(template
            .name
            .at
            .error(format!("this machine may send `{signal}` before it has received one"))
            .into());
    }
    let mut states = vec![(0, BTreeMap::<&str, &str>::new())];
    let mut numbers = FxHashMap::from_iter([(states[0].clone(), 0)]);
    let mut steps = Vec::new();
    for source in 0.. {
        let Some((state, held)) = states.get(source).cloned() else { break };
        if source > MAX_STATES {
            return Err(Limit::Size(format!(
                "the added machine `{}` has more than {MAX_STATES} states",
                template.name
            ))
            .into());
        }
        for step in graph.leaving(state) {
            let options = match open_signal(step) {
                Some((name, true)) => {
                    signals.iter().map(|signal| Some((name, signal.text.as_str()))).collect()
                }
                Some((name, false)) => vec![Some((name, held[name]))],
                None => vec![None],
            };
            for chosen in options {
                let (mut step, mut held) = (step.clone(), held.clone());
                held.extend(chosen);
                held.retain(|name, _| needed[step.target as usize].contains(name));
                if let Some(
                    StatementKind::Send { signal, .. } | StatementKind::Receive { signal, .. },
                ) = step.statement.as_mut().map(|s| &mut s.kind)
                    && let Some((_, value)) = chosen
                {
                    signal.text = value.to_owned();
                }
                let target = *numbers.entry((step.target, held)).or_insert_with_key(|key| {
                    states.push(key.clone());
                    states.len() as State - 1
                });
                steps.push(Step { source: source as State, target, ..step });
            }
        }
    }
    let mut machine = Machine { name: template.name.clone(), ..Machine::default() };
    let mut taken = Taken::default();
    let names = states.iter().enumerate().map(|(number, (state, held))| {
        let written = graph.names[*state as usize].as_ref()?;
        let name = taken.fresh(
            &held.values().fold(written.text.clone(), |name, signal| format!("{name}_{signal}")),
        );
        machine.finals.extend(template.finals.contains(written).then(|| name.clone()));
        match number {
            0 => machine.initial = name.clone(),
            _ => machine.states.extend((!template.finals.contains(written)).then(|| name.clone())),
        }
        Some(name)
    });
    let names = names.collect();
    install(&mut machine, names, &steps, &mut taken);
    Ok(machine)
}

/// For each state, the signals that may be sent from there on before they are received again.
fn needed(graph: &ControlGraph) -> Vec<BTreeSet<&str>> {
    let mut needed = vec![BTreeSet::new(); graph.names.len()];
    let mut growing = true;
    while std::mem::take(&mut growing) {
        for step in &graph.steps {
            let mut before = needed[step.target as usize].clone();
            match open_signal(step) {
                Some((name, true)) => drop(before.remove(name)),
                Some((name, false)) => drop(before.insert(name)),
                None => {}
            }
            before
                .into_iter()
                .for_each(|name| growing |= needed[step.source as usize].insert(name));
        }
    }
    needed
}
