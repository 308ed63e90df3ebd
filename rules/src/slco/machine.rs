//! Applies rules to one state machine.

use super::graph::{ControlGraph, Step, Taken, install, ranked, spell};
use super::value::Binding;
use crate::rewrite::{Alphabet, Match, Rewriter};
use crate::{Action, Arrow, Guide, Mark, Report, Rule};
use reglue_base::{Budget, Result};
use reglue_lts::{Label, State};
use reglue_slco::Scope;
use reglue_slco::syntax::{Class, Machine, Name, Origin, Statement};

/// A machine after rewriting, with what the application conditions need to know of its matches.
pub(crate) struct Rewritten<'a> {
    pub(crate) before: ControlGraph,
    pub(crate) machine: Machine,
    pub(crate) matches: Vec<Applied<'a>>,
    /// For each state, the new ones included: whether transitions of different priorities now leave it.
    pub(crate) ranked: Vec<bool>,
    /// Rules that lost a match to an earlier one, with the states of that match.
    conflicts: Vec<(&'a Rule, Vec<State>)>,
}

pub(crate) struct Applied<'a> {
    pub(crate) index: usize,
    pub(crate) rule: &'a Rule,
    pub(crate) binding: Binding,
    pub(crate) states: Vec<State>,
    /// The step of `before` that each left transition replaces.
    pub(crate) steps: Vec<usize>,
}

/// Where rules are applied: a machine, and what they know before they match.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) class: &'a Class,
    pub(crate) machine: &'a Machine,
    pub(crate) scope: &'a Scope<'a>,
    /// The metavariables of replaced channels.
    pub(crate) given: &'a Binding,
}

struct Statements<'a> {
    rule: &'a Rule,
    graph: &'a ControlGraph,
    scope: &'a Scope<'a>,
    given: &'a Binding,
}

impl<'a> Statements<'a> {
    fn new(rule: &'a Rule, graph: &'a ControlGraph, target: Target<'a>) -> Self {
        Statements { rule, graph, scope: target.scope, given: target.given }
    }

    fn bind(&self, binding: &mut Binding, arrow: usize, label: Label) -> bool {
        label != Label::TAU
            && binding.match_action(
                &self.rule.left[arrow].action,
                self.graph.steps[label.index() - 1].statement.as_ref(),
            )
    }

    /// What the left pattern makes of these labels, and the first side condition that then fails.
    fn bind_all(&self, labels: &[Label]) -> Option<(Binding, Option<usize>)> {
        let mut binding = self.given.clone();
        if !labels.iter().enumerate().all(|(arrow, &label)| self.bind(&mut binding, arrow, label)) {
            return None;
        }
        let unproved = self.rule.conditions.iter().position(|condition| {
            !super::side_conditions::holds(condition, &mut binding, self.scope)
        });
        Some((binding, unproved))
    }
}

impl Alphabet for Statements<'_> {
    type Instance = (Binding, Vec<Option<Statement>>);

    fn may_fit(&mut self, arrow: usize, label: Label) -> bool {
        self.bind(&mut self.given.clone(), arrow, label)
    }

    fn instance(&mut self, labels: &[Label]) -> Option<Self::Instance> {
        let (binding, None) = self.bind_all(labels)? else { return None };
        let right = self.rule.right.iter().map(|arrow| {
            Some(binding.action(&arrow.action)?.map(|made| stamp(made, self.rule, arrow)))
        });
        let right = right.collect::<Option<_>>()?;
        Some((binding, right))
    }

    fn unproved(&mut self, labels: &[Label]) -> Option<usize> {
        self.bind_all(labels)?.1
    }

    fn spell(&self, (_, right): &Self::Instance) -> Vec<String> {
        right.iter().map(|statement| spell(statement.as_ref())).collect()
    }
}

/// Records where a statement that the rule made comes from.
fn stamp(statement: Statement, rule: &Rule, arrow: &Arrow) -> Statement {
    match statement.at.0 {
        Some(_) => statement,
        None => Statement {
            at: Origin(Some(arrow.at.clone())),
            rule: Some(rule.name.clone()),
            ..statement
        },
    }
}

impl<'a> Target<'a> {
    /// `None` if no rule matches.
    pub(crate) fn rewrite<'r>(
        self,
        rules: &[(usize, &'r Rule)],
        guide: &mut Guide,
        budget: &Budget,
    ) -> Result<Option<Rewritten<'r>>> {
        let before = ControlGraph::new(&self.class.name, self.machine);
        let mut rewriter = Rewriter::guided(&before.lts, guide, || before.legend());
        let mut machine = Machine {
            transitions: Vec::new(),
            variables: self.machine.variables.clone(),
            ..header(self.machine)
        };
        let (mut names, mut taken) =
            (before.names.clone(), Taken::of(before.names.iter().flatten()));
        let (mut applied, mut conflicts) = (Vec::new(), Vec::new());
        // New steps go where the first step that they replace was, so that the text keeps its order.
        let mut placed: Vec<(usize, Step)> = Vec::new();
        for &(index, rule) in rules {
            let mut matches =
                rewriter.take(rule, &mut Statements::new(rule, &before, self), budget)?;
            conflicts.extend(matches.conflict.take().map(|states| (rule, states)));
            names.resize(rewriter.state_count(), None);
            for found in matches.iter() {
                for state in rule.marked(|mark| mark == Mark::New) {
                    let name = rule.states[state].name.as_ref().map(|wish| taken.fresh(wish));
                    machine.states.extend(name.clone());
                    names[found.states[state] as usize] = name;
                }
                let steps: Vec<usize> =
                    found.edges.iter().map(|&edge| before.step_at(edge)).collect();
                let (binding, right) = &matches.instances[found.instance];
                let position = steps.iter().copied().min().unwrap_or(usize::MAX);
                placed.extend(rule.right.iter().zip(right).map(|(arrow, statement)| {
                    let (source, target) = (found.states[arrow.source], found.states[arrow.target]);
                    let written = (None, Origin(Some(arrow.at.clone())), Some(rule.name.clone()));
                    let priority = inherited_priority(&before, rule, found, arrow);
                    let is_carried_over =
                        statement.is_none() && matches!(arrow.action, Action::Opaque(_));
                    let written = if is_carried_over {
                        before.steps[position].written.clone()
                    } else {
                        written
                    };
                    (
                        position,
                        Step { source, statement: statement.clone(), target, priority, written },
                    )
                }));
                applied.push(Applied {
                    index,
                    rule,
                    binding: binding.clone(),
                    states: found.states.to_vec(),
                    steps,
                });
            }
        }
        let new_states = names[before.names.len()..].iter();
        rewriter.hand_in(guide, new_states.map(|name| name.as_ref().map(Name::to_string)));
        if applied.is_empty() {
            return Ok(None);
        }
        let kept = rewriter.removed().zeroes().map(|position| before.step_at(position as u32));
        placed.extend(kept.map(|step| (step, before.steps[step].clone())));
        placed.sort_by_key(|(position, _)| *position);
        let steps: Vec<Step> = placed.into_iter().map(|(_, step)| step).collect();

        let gone: rustc_hash::FxHashSet<&Name> =
            (before.lts.states().filter(|&state| rewriter.deletes(state)))
                .filter_map(|state| before.names[state as usize].as_ref())
                .collect();
        machine.states.retain(|state| !gone.contains(state));
        let ranked = ranked(names.len(), &steps);
        install(&mut machine, names, &steps, &mut taken);
        Ok(Some(Rewritten { before, machine, matches: applied, ranked, conflicts }))
    }

    pub(crate) fn note_near_miss(
        self,
        rule: &Rule,
        report: &mut Report,
        budget: &Budget,
    ) -> Result<()> {
        let graph = ControlGraph::new(&self.class.name, self.machine);
        let found = Rewriter::new(&graph.lts).candidates(
            rule,
            &mut Statements::new(rule, &graph, self),
            1,
            budget,
        )?;
        found.iter().for_each(|candidate| report.note_near_miss(rule, candidate, &graph));
        Ok(())
    }
}

/// The machine's name and control states.
pub(crate) fn header(machine: &Machine) -> Machine {
    let Machine { name, initial, states, finals, .. } = machine;
    Machine {
        name: name.clone(),
        initial: initial.clone(),
        states: states.clone(),
        finals: finals.clone(),
        ..Machine::default()
    }
}

/// That of the replaced transition out of the same state, or else of any transition out of it.
fn inherited_priority(graph: &ControlGraph, rule: &Rule, found: Match, arrow: &Arrow) -> i32 {
    if rule.states[arrow.source].mark == Mark::New {
        return 0;
    }
    let replaced =
        rule.left.iter().zip(found.edges).filter(|(left, _)| left.source == arrow.source);
    let closest =
        replaced.min_by_key(|(left, _)| (left.action != arrow.action, left.target != arrow.target));
    let closest = closest.map(|(_, &edge)| &graph.steps[graph.step_at(edge)]);
    closest
        .or_else(|| graph.leaving(found.states[arrow.source]).next())
        .map_or(0, |step| step.priority)
}

impl Rewritten<'_> {
    pub(crate) fn count(&self, report: &mut Report) {
        self.matches.iter().for_each(|applied| report.matches[applied.index] += 1);
        self.conflicts
            .iter()
            .for_each(|(rule, states)| report.note_conflict(rule, states, &self.before));
    }
}
