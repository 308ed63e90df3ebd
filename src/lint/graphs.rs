//! Lints LTSs and networks, and finds what a graph cannot reach.

use fixedbitset::FixedBitSet;
use reglue_base::{Diagnostic, Severity};
use reglue_lts::{Edge, Label, Labels, Lts, Network, State};
use rustc_hash::FxHashSet;
use std::path::Path;

const MOST_LISTED: usize = 5;

/// Those of `count` states to which no path leads from the `starts`.
pub(super) fn out_of_reach(
    count: usize,
    starts: impl IntoIterator<Item = usize>,
    steps: impl Iterator<Item = (usize, usize)> + Clone,
) -> Vec<usize> {
    let edge = |target: usize| Edge { label: Label::TAU, target: target as State };
    let steps = steps.map(|(source, target)| (source as State, edge(target)));
    let graph = Lts::from_transitions(0, count, Labels::default(), steps);
    reach(&graph, starts).zeroes().collect()
}

fn reach(lts: &Lts, starts: impl IntoIterator<Item = usize>) -> FixedBitSet {
    let mut open: Vec<usize> = starts.into_iter().collect();
    let mut reached = FixedBitSet::with_capacity(lts.state_count());
    reached.extend(open.iter().copied());
    while let Some(state) = open.pop() {
        let targets = lts.outgoing(state as State).iter().map(|edge| edge.target as usize);
        open.extend(targets.filter(|&target| !reached.put(target)));
    }
    reached
}

fn listed(mut items: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = items.by_ref().take(MOST_LISTED).collect();
    shown.extend(items.next().map(|_| "...".to_owned()));
    shown.join(", ")
}

pub(super) fn of_lts(lts: &Lts, name: &str) -> Option<Diagnostic> {
    let reached = reach(lts, [lts.initial() as usize]);
    let (lost, all) = (reached.count_zeroes(..), lts.state_count());
    (lost > 0).then(|| {
        let which = listed(reached.zeroes().map(|state| state.to_string()));
        Diagnostic::warning(format!("{name}: {lost} of {all} states cannot be reached: {which}"))
    })
}

/// An action in no law gets only a note, since `cut` blocks actions on purpose.
pub(super) fn of_network(network: &Network, path: &Path) -> Vec<Diagnostic> {
    let in_laws: FxHashSet<_> = network.laws.iter().flat_map(|law| &law.participants).collect();
    let mut found = Vec::new();
    for (index, process) in network.processes.iter().enumerate() {
        let name = format!("{}, process {} ({})", path.display(), index + 1, process.name);
        found.extend(of_lts(&process.lts, &name));
        let used = process.lts.used_labels();
        let blocked = process.lts.labels().iter().filter(|&(label, _)| {
            label != Label::TAU && used[label.index()] && !in_laws.contains(&(index, label))
        });
        let blocked = listed(blocked.map(|(_, action)| format!("`{action}`")));
        if !blocked.is_empty() {
            let message = format!("{name}: no law lets these actions happen: {blocked}");
            found.push(Diagnostic::new(Severity::Note, message));
        }
    }
    found
}
