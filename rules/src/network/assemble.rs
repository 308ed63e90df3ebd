//! Builds the transformed network: right actions renamed apart, right laws, and added processes.

use super::labels::{Component, RightLabel};
use super::{Bound, LawIndex};
use crate::laws::{constants, ground_laws, ground_process};
use crate::rewrite::Rewriter;
use crate::{Member, RuleSystem, Side};
use reglue_base::{Budget, Result};
use reglue_lts::{Edge, Label, Labels, Law, LtsBuilder, Network, Process, Term};
use rustc_hash::{FxHashMap, FxHashSet};

/// The labels of a changed process.
struct NewLabels {
    table: Labels,
    by_term: FxHashMap<Term, Label>,
    /// Those that fire alone under their own names, and that any local action of that name may therefore share.
    local: FxHashSet<Label>,
}

impl NewLabels {
    fn new(process: usize, component: &Component, model_laws: &LawIndex) -> Self {
        let table = component.process.lts.labels().clone();
        let labels = || table.iter().map(|(label, _)| label);
        let is_local = |label: &Label| match model_laws.get(&(process, *label)).map(Vec::as_slice) {
            Some([law]) => {
                law.participants.len() == 1
                    && crate::terms::of_label(&law.result) == component.terms[label.index()]
            }
            _ => false,
        };
        NewLabels {
            by_term: component.terms.iter().cloned().zip(labels()).collect(),
            local: labels().filter(is_local).collect(),
            table,
        }
    }

    /// A label that the process does not have yet, as close to `term` as can be.
    fn fresh(&mut self, term: &Term) -> Label {
        let Term::Node(name, arguments) = term else {
            unreachable!("a match gives every metavariable a value")
        };
        let numbered =
            (2..).map(|number| Term::Node(format!("{name}_{number}"), arguments.clone()));
        let is_free = |term: &Term| {
            !self.by_term.contains_key(term) && self.table.find(&term.to_string()).is_none()
        };
        let free = std::iter::once(term.clone())
            .chain(numbered)
            .find(is_free)
            .expect("the numbers never end");
        let label = self.table.intern(&free.to_string());
        self.by_term.insert(free, label);
        label
    }

    /// The label of a local action, and whether it still needs its law.
    fn local(&mut self, term: &Term) -> (Label, bool) {
        match self.by_term.get(term) {
            Some(&label) if self.local.contains(&label) => (label, false),
            taken => {
                let keeps_its_name = taken.is_none();
                let label = self.fresh(term);
                self.local.extend(keeps_its_name.then_some(label));
                (label, true)
            }
        }
    }
}

/// The transformed network, whose first processes stand for the original's.
pub(super) fn assemble(
    system: &RuleSystem,
    network: &Network,
    components: &[Component],
    model_laws: &LawIndex,
    (rewriters, applied): (&[Rewriter], &[Bound]),
    budget: &Budget,
) -> Result<Network> {
    let mut labels: Vec<NewLabels> = components
        .iter()
        .enumerate()
        .map(|(index, component)| NewLabels::new(index, component, model_laws))
        .collect();
    let mut added = Network { processes: Vec::new(), laws: network.laws.clone() };
    // For each process, its matches, with the label of each right transition in each instance.
    let mut rewrites = vec![Vec::new(); components.len()];
    for bound in applied {
        let fresh = add_laws(system, bound, &mut labels, &mut added)?;
        for ((&process, matches), fresh) in bound.processes.iter().zip(&bound.matches).zip(fresh) {
            let own = &components[process].terms;
            let mut label_of = |right: &RightLabel| match right {
                RightLabel::Kept(label) => *label,
                RightLabel::Fresh(term) => fresh[term],
                RightLabel::Opaque(term) => own
                    .iter()
                    .position(|other| other == term)
                    .map_or_else(|| labels[process].fresh(term), |index| Label(index as u32)),
            };
            let right: Vec<Vec<Label>> = matches
                .instances
                .iter()
                .map(|instance| instance.iter().map(&mut label_of).collect())
                .collect();
            rewrites[process].push((matches, right));
        }
    }
    let mut processes = Vec::new();
    for (((old, rewriter), labels), rewrites) in
        network.processes.iter().zip(rewriters).zip(labels).zip(&rewrites)
    {
        let transitions = rewrites.iter().flat_map(|(matches, right)| {
            matches.iter().flat_map(move |found| {
                matches.rule.right.iter().zip(&right[found.instance]).map(move |(arrow, &label)| {
                    (found.states[arrow.source], Edge { label, target: found.states[arrow.target] })
                })
            })
        });
        let count = rewrites
            .iter()
            .map(|(matches, _)| matches.iter().len() * matches.rule.right.len())
            .sum();
        processes.push(Process {
            name: old.name.clone(),
            lts: rewriter.pushout(labels.table, transitions, count, budget)?,
        });
    }
    processes.extend(added.processes);
    Ok(Network { processes, laws: added.laws })
}

/// Adds a group's processes and right laws to `added`. Returns, for each of its rules, the labels of its right actions.
fn add_laws(
    system: &RuleSystem,
    bound: &Bound,
    labels: &mut [NewLabels],
    added: &mut Network,
) -> Result<Vec<FxHashMap<Term, Label>>> {
    let mut alphabets: Vec<Vec<Term>> = (bound.matches.iter())
        .map(|matches| {
            let mut seen = FxHashSet::default();
            let fresh = matches.instances.iter().flatten().filter_map(|right| {
                if let RightLabel::Fresh(term) = right { Some(term) } else { None }
            });
            fresh.filter(|&term| seen.insert(term)).cloned().collect()
        })
        .collect();
    let domain = constants(system, bound.group, alphabets.iter().flatten());
    let mut processes = bound.processes.clone();
    for &member in bound.group {
        let Member::Process(process) = member else { continue };
        let (mut builder, mut alphabet) = (LtsBuilder::default(), Vec::new());
        let mut seen = FxHashSet::default();
        for arrow in ground_process(&system.processes[process], &domain)? {
            builder.add(
                arrow.source,
                &arrow.action.as_ref().map_or(Labels::TAU.into(), Term::to_string),
                arrow.target,
            );
            alphabet.extend(arrow.action.filter(|term| seen.insert(term.clone())));
        }
        alphabets.push(alphabet);
        processes.push(labels.len() + added.processes.len());
        added
            .processes
            .push(Process { name: system.processes[process].name.clone(), lts: builder.build(0) });
    }

    let laws = ground_laws(system, Side::Right, bound.group, &alphabets);
    let local: FxHashSet<(usize, usize)> =
        laws.iter().filter(|law| law.pattern.is_none()).map(|law| law.participants[0]).collect();
    let mut named = vec![FxHashMap::default(); alphabets.len()];
    let mut has_its_law = FxHashSet::default();
    for (member, alphabet) in alphabets.iter().enumerate() {
        for (action, term) in alphabet.iter().enumerate() {
            let (label, needs_law) = match processes[member].checked_sub(labels.len()) {
                Some(new) => (
                    added.processes[new]
                        .lts
                        .labels()
                        .find(&term.to_string())
                        .expect("it was just added"),
                    true,
                ),
                None if local.contains(&(member, action)) => labels[processes[member]].local(term),
                None => (labels[processes[member]].fresh(term), true),
            };
            has_its_law.extend((!needs_law).then_some((member, action)));
            named[member].insert(term.clone(), label);
        }
    }
    for law in laws.iter().filter(|law| !has_its_law.contains(&law.participants[0])) {
        let mut participants: Vec<_> = law
            .participants
            .iter()
            .map(|&(member, action)| (processes[member], named[member][&alphabets[member][action]]))
            .collect();
        participants.sort();
        added.laws.push(Law { participants, result: law.result.to_string() });
    }
    Ok(named)
}
