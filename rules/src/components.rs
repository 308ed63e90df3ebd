//! Compares two models process by process. Each relation is a congruence, so if every process is related to its
//! original, with whatever it synchronises on kept visible, so are the models.

use crate::slco::conditions::{Changed, check_partners, classes_by_object};
use crate::slco::graph::{ControlGraph, Step};
use crate::slco::{Named, unambiguous};
use crate::{Condition, Observer, Report, Seen, terms};
use reglue_base::{Budget, Result};
use reglue_lts::{Edge, Label, Labels, Lts, Network, State, Term};
use reglue_slco::Scope;
use reglue_slco::syntax::{Class, Machine, Model, Name, Statement, StatementKind};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::hash::Hash;

/// What the comparison found. Only `Related` says anything about the models.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Components {
    /// Every process is related to its original; these are the ones that changed.
    Related(Vec<String>),
    /// This process is not.
    Differs(String),
    /// More than the processes changed, as this clause says.
    Incomparable(String),
}

/// Numbers the kinds of visible step, so that two systems name them alike.
struct Alphabet<Kind> {
    labels: Labels,
    known: FxHashMap<Kind, Label>,
}

impl<Kind: Hash + Eq> Alphabet<Kind> {
    fn new() -> Self {
        Alphabet { labels: Labels::default(), known: FxHashMap::default() }
    }

    /// `None` is the silent step.
    fn label(&mut self, kind: Option<Kind>) -> Label {
        let Some(kind) = kind else { return Label::TAU };
        *self
            .known
            .entry(kind)
            .or_insert_with(|| self.labels.intern(&format!("k{}", self.labels.count())))
    }
}

/// Compares the processes of two networks. Each has its own observer, since new labels may stand for old ones.
pub fn compare_networks(
    networks: [&Network; 2],
    observers: [&Observer; 2],
    budget: &Budget,
) -> Result<Components> {
    #[derive(PartialEq, Eq, Hash)]
    enum Kind<'a> {
        Shared(&'a str),
        Alone(Seen),
    }
    let [before, after] = networks;
    if before.processes.len() != after.processes.len() {
        return Ok(Components::Incomparable("the number of processes changes".into()));
    }
    let name = |side: usize, (process, label): (usize, Label)| {
        networks[side].processes[process].lts.labels().name(label)
    };
    let seen = |side: usize, result: &str| observers[side].see(&terms::of_label(result));
    let [old_laws, new_laws] = [0, 1].map(|side| {
        let joint = networks[side].laws.iter().filter(|law| law.participants.len() > 1);
        let named = joint.map(|law| {
            (
                law.participants.iter().map(|&each| (each.0, name(side, each))).collect::<Vec<_>>(),
                seen(side, &law.result),
            )
        });
        named.collect::<rustc_hash::FxHashSet<_>>()
    });
    if old_laws != new_laws {
        return Ok(Components::Incomparable(
            "the laws by which processes synchronise change".into(),
        ));
    }
    let laws_of = networks.map(|network| {
        let mut laws = vec![Vec::new(); network.processes.len()];
        for law in &network.laws {
            law.participants.iter().for_each(|&own| laws[own.0].push((law, own)));
        }
        laws
    });
    let mut changed = Vec::new();
    for (process, old) in before.processes.iter().enumerate() {
        let mut alphabet = Alphabet::new();
        let [old_steps, new_steps] = [0, 1].map(|side| {
            // An action becomes one step for each way in which it can fire.
            let mut steps =
                vec![BTreeSet::new(); networks[side].processes[process].lts.labels().count()];
            steps[Label::TAU.index()].insert(Label::TAU);
            for &(law, own) in &laws_of[side][process] {
                let kind = match law.participants.len() {
                    1 => Some(seen(side, &law.result))
                        .filter(|seen| *seen != Seen::Hidden)
                        .map(Kind::Alone),
                    _ => Some(Kind::Shared(name(side, own))),
                };
                steps[own.1.index()].insert(alphabet.label(kind));
            }
            steps
        });
        let new = &after.processes[process];
        if old.lts == new.lts && old_steps == new_steps {
            continue;
        }
        let [a, b] = [(&old.lts, &old_steps), (&new.lts, &new_steps)].map(|(lts, steps)| {
            let fired = lts.transitions().flat_map(|(source, edge)| {
                steps[edge.label.index()].iter().map(move |&label| (source, Edge { label, ..edge }))
            });
            Lts::from_transitions(lts.initial(), lts.state_count(), alphabet.labels.clone(), fired)
        });
        if !reglue_bisim::related(a, b, observers[0].relation, budget)? {
            return Ok(Components::Differs(old.name.clone()));
        }
        changed.push(old.name.clone());
    }
    Ok(Components::Related(changed))
}

/// Compares the state machines of two SLCO models, with the control states that are `named` as state labels.
pub fn compare_machines(
    models: [&Model; 2],
    observers: [&Observer; 2],
    named: &Named,
    budget: &Budget,
) -> Result<Components> {
    let [before, after] = models;
    let objects = |model: &'_ Model| {
        model
            .objects
            .iter()
            .map(|object| (object.name.clone(), object.initials.clone()))
            .collect::<Vec<_>>()
    };
    if objects(before) != objects(after) || before.channels != after.channels {
        return Ok(Components::Incomparable("objects or channels change".into()));
    }
    for label in before
        .channels
        .iter()
        .flat_map(|channel| crate::renaming::labels_on(Term::leaf(&channel.name.text)))
    {
        if !observers[1].reads_like(observers[0], &label) {
            return Ok(Components::Incomparable("the labels of a channel stand for others".into()));
        }
    }
    let (mut changed, mut titles) = (Changed::default(), Vec::new());
    let classes = models.map(classes_by_object);
    for object in &before.objects {
        let [old, new] = classes.each_ref().map(|classes| classes[&object.name]);
        let declarations = |class: &'_ Class| {
            class
                .machines
                .iter()
                .map(|machine| (machine.name.clone(), machine.variables.clone()))
                .collect::<Vec<_>>()
        };
        if old.variables != new.variables || declarations(old) != declarations(new) {
            return Ok(Components::Incomparable(format!(
                "the variables or machines of {} change",
                object.name
            )));
        }
        for ((first, scope), second) in Scope::of_machines(old).zip(&new.machines) {
            let actions = || {
                first.statements().filter_map(|s| {
                    if let StatementKind::Action(name) = &s.kind {
                        Some(Term::leaf(&name.text))
                    } else {
                        None
                    }
                })
            };
            if first == second
                && actions().all(|action| observers[1].reads_like(observers[0], &action))
            {
                continue;
            }
            let title = format!("{}.{}", object.name, first.name);
            if !machines_related(&object.name, [first, second], &scope, observers, named, budget)? {
                return Ok(Components::Differs(title));
            }
            changed.insert((object.name.clone(), first.name.clone()));
            titles.push(title);
        }
    }
    let mut report = Report::default();
    models.into_iter().for_each(|model| check_partners(model, &changed, &mut report));
    if !report.meets(Condition::A5) {
        return Ok(Components::Incomparable(
            "a machine can tell by priority whether a changed one is ready (condition A5)".into(),
        ));
    }
    Ok(Components::Related(titles))
}

/// What the rest of a model, or the property, can tell of a control state.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct StateLabel<'a> {
    name: Option<&'a Name>,
    is_final: bool,
    /// Then each step out of it counts with its rank, and none is silent.
    is_ranked: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Deed {
    Action(Seen),
    Statement(Statement),
}

fn machines_related(
    object: &Name,
    machines: [&Machine; 2],
    scope: &Scope,
    observers: [&Observer; 2],
    named: &Named,
    budget: &Budget,
) -> Result<bool> {
    let graphs = machines.map(|machine| ControlGraph::new(object, machine));
    let mut proofs = Proofs::new(machines, scope);
    let mut alphabet = Alphabet::new();
    let mut initial_labels = Vec::new();
    let transitions = [0, 1].map(|side| {
        let (graph, machine) = (&graphs[side], machines[side]);
        let state_label = |state: State| {
            let name = graph.names[state as usize].as_ref();
            let is_final = name.is_some_and(|name| machine.finals.contains(name));
            StateLabel {
                name: name.filter(|name| named.has_state(object, machine, name)),
                is_final,
                is_ranked: graph.is_ranked(state),
            }
        };
        let state_labels: Vec<StateLabel> = graph.lts.states().map(state_label).collect();
        initial_labels.push(state_labels[0].clone());
        let edge = |step| {
            let Step { source, target, priority, statement, .. }: &Step = step;
            let (from, to) = (&state_labels[*source as usize], &state_labels[*target as usize]);
            let deed = match statement.as_ref().map(|statement| (statement, &statement.kind)) {
                Some((_, StatementKind::Action(name))) => {
                    Some(observers[side].see(&Term::leaf(&name.text)))
                        .filter(|seen| *seen != Seen::Hidden)
                        .map(Deed::Action)
                }
                Some((statement, _)) => proofs.representative(statement)?.map(Deed::Statement),
                None => None,
            };
            let rank = from
                .is_ranked
                .then(|| graph.leaving(*source).filter(|other| other.priority < *priority).count());
            let kind = (deed, rank, (from != to).then(|| to.clone()));
            Some((
                *source,
                Edge {
                    label: alphabet.label(Some(kind).filter(|kind| *kind != (None, None, None))),
                    target: *target,
                },
            ))
        };
        graph.steps.iter().filter_map(edge).collect::<Vec<_>>()
    });
    let [a, b] = [0, 1].map(|side| {
        Lts::from_transitions(
            0,
            graphs[side].names.len(),
            alphabet.labels.clone(),
            transitions[side].iter().copied(),
        )
    });
    // With fewer steps out of a state, one of a lower priority may fire that could not before.
    let is_ranked =
        graphs.iter().any(|graph| graph.lts.states().any(|state| graph.is_ranked(state)));
    let relation = if is_ranked {
        observers[0].relation.max(reglue_lts::Relation::Branching)
    } else {
        observers[0].relation
    };
    Ok(initial_labels[0] == initial_labels[1] && reglue_bisim::related(a, b, relation, budget)?)
}

/// Proves the statements that only one of two machines has the same as others.
struct Proofs<'a> {
    scope: &'a Scope<'a>,
    /// `None` never fires, and `Some(None)` is silent.
    known: FxHashMap<&'a Statement, Option<Option<Statement>>>,
    unshared: Vec<&'a Statement>,
}

impl<'a> Proofs<'a> {
    /// Each proof takes about a millisecond, and there is one for each pair.
    const MOST_UNSHARED: usize = 64;

    fn new(machines: [&'a Machine; 2], scope: &'a Scope<'a>) -> Self {
        let [old, new] =
            machines.map(|machine| machine.statements().collect::<rustc_hash::FxHashSet<_>>());
        let mut unshared: Vec<&Statement> = machines
            .iter()
            .flat_map(|machine| machine.statements())
            .filter(|s| old.contains(s) != new.contains(s))
            .collect();
        unshared.truncate(Self::MOST_UNSHARED);
        Proofs { scope, known: FxHashMap::default(), unshared }
    }

    fn representative(&mut self, statement: &'a Statement) -> Option<Option<Statement>> {
        let prove = || {
            let plain = unambiguous(statement.clone());
            let composite = statement.as_composite();
            if matches!(
                composite,
                Some((None | Some(reglue_slco::syntax::Expr::Boolean(true)), []))
            ) {
                return Some(None);
            } else if !self.unshared.contains(&statement) {
                return Some(Some(statement.clone()));
            } else if composite.and_then(|(guard, _)| self.scope.truth(guard?)) == Some(false) {
                return None;
            } else if self.scope.same_effect(std::slice::from_ref(&plain), &[]) {
                return Some(None);
            }
            let first = self
                .unshared
                .iter()
                .find(|&&other| self.scope.same_statement(&unambiguous(other.clone()), &plain));
            Some(Some((*first.unwrap_or(&statement)).clone()))
        };
        self.known.entry(statement).or_insert_with(prove).clone()
    }
}
