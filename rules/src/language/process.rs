//! Resolves an added process, and works out which values each of its states remembers.

use super::parameters::Parameters;
use super::syntax;
use crate::{Action, AddedProcess, Arrow};
use reglue_base::{Diagnostic, Location};
use reglue_lts::Term;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub(super) fn resolve(
    name: &Location,
    initial: &Location,
    written: &[syntax::Arrow],
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) -> AddedProcess {
    let mut states = vec![(initial.text().to_owned(), Vec::new())];
    let mut by_name = FxHashMap::from_iter([(initial.text(), 0)]);
    let mut arrows = Vec::new();
    for arrow in written {
        let [mut source, end] = [&arrow.source, &arrow.target].map(|(name, listed)| {
            let listed: Vec<String> = listed.iter().flatten().map(|value| value.text().trim_start_matches('$').to_owned()).collect();
            let state = *by_name.entry(name.text()).or_insert_with(|| {
                states.push((name.text().to_owned(), listed.clone()));
                states.len() - 1
            });
            if states[state].1 != listed {
                let rule = "a state lists the same metavariables wherever it is written, and the initial state lists none";
                problems.push(name.clone().error(format!("`{}` remembers other values elsewhere", name.text())).help(rule));
            }
            state
        });
        let mut steps = super::actions::steps(arrow, parameters, problems).into_iter().peekable();
        while let Some((action, at)) = steps.next() {
            if !matches!(action, Action::Silent | Action::Label(Term::Node(..))) {
                problems.push(
                    at.clone()
                        .error("the transitions of an added process are named actions or silent"),
                );
            }
            let target = if steps.peek().is_none() {
                end
            } else {
                let mut remembered = states[source].1.clone();
                remembered.extend(action.metavariables().into_iter().map(str::to_owned));
                states.push((format!("{}'", states[source].0), remembered));
                states.len() - 1
            };
            arrows.push(Arrow { source, action, target, at });
            source = target;
        }
    }
    if written.iter().all(|arrow| arrow.source.1.is_none() && arrow.target.1.is_none()) {
        let met = spread(states.len(), &arrows, |arrow| (arrow.source, arrow.target));
        let needed = spread(states.len(), &arrows, |arrow| (arrow.target, arrow.source));
        for (state, (_, remembered)) in states.iter_mut().enumerate() {
            *remembered =
                met[state].intersection(&needed[state]).map(|name| name.to_string()).collect();
        }
    }
    for arrow in &arrows {
        let known = |name: &&String| {
            states[arrow.source].1.contains(name)
                || arrow.action.metavariables().contains(&name.as_str())
        };
        if let Some(unknown) = states[arrow.target].1.iter().find(|name| !known(name)) {
            let target = &states[arrow.target].0;
            let problem = arrow.at.clone().error(format!(
                "`{target}` remembers `${unknown}`, which has no value on this way in"
            ));
            problems.push(
                problem
                    .help("list what each state remembers, as in `empty -> full($v) { put($v) }`"),
            );
        }
    }
    AddedProcess { name: name.text().to_owned(), states, arrows }
}

/// For each state, the metavariables on paths to it, in the given direction, that do not pass the initial state.
fn spread(
    states: usize,
    arrows: &[Arrow],
    ends: impl Fn(&Arrow) -> (usize, usize),
) -> Vec<BTreeSet<&str>> {
    let mut found = vec![BTreeSet::new(); states];
    let mut growing = true;
    while std::mem::take(&mut growing) {
        for arrow in arrows.iter().filter(|arrow| ends(arrow).1 != 0) {
            let (from, to) = ends(arrow);
            for name in found[from].clone().into_iter().chain(arrow.action.metavariables()) {
                growing |= found[to].insert(name);
            }
        }
    }
    found
}
