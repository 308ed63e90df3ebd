//! The application conditions A1 and A2, on a network.

use super::labels::Component;
use super::{Bound, LawIndex};
use crate::laws::ground_laws;
use crate::{Action, Condition, Report, RuleSystem, Side, terms};
use reglue_base::Diagnostic;
use reglue_lts::{Label, Law, Term};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A law, with its result in one spelling.
type LawKey = (Vec<(usize, Label)>, Term);

/// A1 and A2 for one group on one set of processes.
pub(super) fn check_laws(
    system: &RuleSystem,
    bound: &Bound,
    components: &[Component],
    model_laws: &LawIndex,
    report: &mut Report,
) {
    let labels: Vec<Vec<Label>> = (bound.processes.iter())
        .map(|&process| components[process].visible_labels().collect())
        .collect();
    let alphabets: Vec<Vec<Term>> = (labels.iter().zip(&bound.processes))
        .map(|(labels, &process)| {
            labels.iter().map(|label| components[process].terms[label.index()].clone()).collect()
        })
        .collect();
    let mut assumed = FxHashMap::<(usize, Label), BTreeSet<LawKey>>::default();
    for law in ground_laws(system, Side::Left, &bound.group[..bound.processes.len()], &alphabets) {
        let mut participants: Vec<_> = law
            .participants
            .iter()
            .map(|&(member, action)| (bound.processes[member], labels[member][action]))
            .collect();
        participants.sort();
        for &participant in &participants {
            assumed
                .entry(participant)
                .or_default()
                .insert((participants.clone(), law.result.clone()));
        }
    }
    // A law with an action that no transition has never fires, so it may be there or not.
    let can_fire = |law: &&&Law| {
        law.participants.iter().all(|&(process, label)| components[process].has(label))
    };

    for (position, (&process, matches)) in bound.processes.iter().zip(&bound.matches).enumerate() {
        let (rule, component) = (matches.rule, &components[process]);
        let edges = component.process.lts.edges();
        let mut replaced = vec![(0, None); component.terms.len()];
        for (index, arrow) in rule
            .left
            .iter()
            .enumerate()
            .filter(|(_, arrow)| matches!(arrow.action, Action::Label(_)))
        {
            for found in matches.iter() {
                let entry = &mut replaced[edges[found.edges[index] as usize].label.index()];
                *entry = (entry.0 + 1, Some(arrow));
            }
        }
        for &label in &labels[position] {
            let (count, arrow) = replaced[label.index()];
            let (name, place) = (component.name(label), &component.process.name);
            if let Some(arrow) = arrow {
                let actual =
                    model_laws.get(&(process, label)).into_iter().flatten().filter(can_fire);
                let actual: BTreeSet<LawKey> = actual
                    .map(|law| (law.participants.clone(), terms::of_label(&law.result)))
                    .collect();
                let expected = assumed.remove(&(process, label)).unwrap_or_default();
                let caption = match (
                    actual.difference(&expected).next(),
                    expected.difference(&actual).next(),
                ) {
                    (Some(extra), _) => Some(format!(
                        "the model has the law {}, which the rules do not",
                        show(extra, components)
                    )),
                    (None, Some(missing)) => {
                        Some(format!("the model lacks the law {}", show(missing, components)))
                    }
                    (None, None) => None,
                };
                if let Some(caption) = caption {
                    let problem = Diagnostic::warning(format!(
                        "`{name}` in {place} does not fire as the transformation assumes"
                    ));
                    report.violate(Condition::A1, problem.mark(arrow.at.clone(), caption));
                }
            }
            let mut laws = system.in_laws(Side::Left, bound.group[position]);
            let shared = laws.find(|(law, pattern)| {
                law.participants.len() > 1
                    && terms::is_instance(pattern, &component.terms[label.index()])
            });
            if let Some((law, _)) = shared.filter(|_| report.meets(Condition::A2)) {
                let total = component.occurrences[label.index()];
                if count < total {
                    let message = format!(
                        "`{}` replaces only {count} of the {total} `{name}` transitions in {place}",
                        rule.name
                    );
                    report.violate(
                        Condition::A2,
                        Diagnostic::warning(message)
                            .mark(law.at.clone(), "the others lose their partner in this law"),
                    );
                }
            }
        }
    }
}

fn show((participants, result): &LawKey, components: &[Component]) -> String {
    let named = participants.iter().map(|&(process, label)| {
        format!("{} in {}", components[process].name(label), components[process].process.name)
    });
    format!("`{} -> {result}`", named.collect::<Vec<_>>().join(" * "))
}
