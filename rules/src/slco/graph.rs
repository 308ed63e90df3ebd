//! A state machine as a labelled graph with one transition for each statement, and back.

use crate::report::Naming;
use crate::rewrite::Legend;
use reglue_lts::{Edge, Labels, Lts, State};
use reglue_slco::syntax::{Machine, Name, Origin, Statement, Transition};
use rustc_hash::{FxHashMap, FxHashSet};

/// One statement, or one empty transition, between two control states.
#[derive(Clone)]
pub(crate) struct Step {
    pub(crate) source: State,
    pub(crate) statement: Option<Statement>,
    pub(crate) target: State,
    /// That of its transition if it comes first there, else the default.
    pub(crate) priority: i32,
    /// The name, place and rule of its transition.
    pub(crate) written: (Option<Name>, Origin, Option<String>),
}

/// The control flow of a machine.
pub(crate) struct ControlGraph {
    /// `Class.Machine`, for messages.
    pub(crate) title: String,
    /// Each control state; none between two statements of a transition. State 0 is initial.
    pub(crate) names: Vec<Option<Name>>,
    /// In the order of the text.
    pub(crate) steps: Vec<Step>,
    /// Step `n` has the label `n + 1`.
    pub(crate) lts: Lts,
    ranked: Vec<bool>,
}

impl ControlGraph {
    pub(crate) fn new(owner: &Name, machine: &Machine) -> Self {
        let declared = machine.control_states();
        let number: FxHashMap<&Name, State> = declared.iter().copied().zip(0..).collect();
        let mut names: Vec<Option<Name>> = declared.into_iter().cloned().map(Some).collect();
        let mut steps = Vec::new();
        for transition in &machine.transitions {
            let mut source = number[&transition.source];
            let count = transition.statements.len().max(1);
            for index in 0..count {
                let target = if index + 1 == count {
                    number[&transition.target]
                } else {
                    names.push(None);
                    names.len() as State - 1
                };
                steps.push(Step {
                    source,
                    statement: transition.statements.get(index).cloned(),
                    target,
                    priority: if index == 0 { transition.priority } else { 0 },
                    written: (
                        transition.name.clone(),
                        transition.at.clone(),
                        transition.rule.clone(),
                    ),
                });
                source = target;
            }
        }
        let mut labels = Labels::default();
        let edges = steps.iter().enumerate().map(|(index, step)| {
            (step.source, Edge { label: labels.intern(&index.to_string()), target: step.target })
        });
        let edges: Vec<_> = edges.collect();
        let lts = Lts::from_transitions(0, names.len(), labels, edges.into_iter());
        let ranked = ranked(names.len(), &steps);
        ControlGraph { title: format!("{owner}.{}", machine.name), names, steps, lts, ranked }
    }

    /// The index of the step at this position in [`Lts::edges`].
    pub(crate) fn step_at(&self, position: u32) -> usize {
        self.lts.edges()[position as usize].label.index() - 1
    }

    pub(crate) fn leaving(&self, state: State) -> impl Iterator<Item = &Step> + Clone {
        self.lts.outgoing(state).iter().map(|edge| &self.steps[edge.label.index() - 1])
    }

    pub(crate) fn legend(&self) -> Legend {
        let statements = self.steps.iter().map(|step| spell(step.statement.as_ref()));
        Legend {
            process: self.title.clone(),
            addresses: vec![self.title.clone()],
            states: self.names.iter().map(|name| name.as_ref().map(Name::to_string)).collect(),
            labels: std::iter::once(spell(None)).chain(statements).collect(),
        }
    }

    /// Whether transitions of different priorities leave this state.
    pub(crate) fn is_ranked(&self, state: State) -> bool {
        self.ranked[state as usize]
    }
}

/// For each state, whether steps of different priorities leave it.
pub(crate) fn ranked(states: usize, steps: &[Step]) -> Vec<bool> {
    let (mut first, mut ranked) = (vec![None; states], vec![false; states]);
    for step in steps {
        ranked[step.source as usize] |=
            *first[step.source as usize].get_or_insert(step.priority) != step.priority;
    }
    ranked
}

/// A statement, or the lack of one, as the label of a transition.
pub(crate) fn spell(statement: Option<&Statement>) -> String {
    statement.map_or_else(|| Labels::TAU.into(), Statement::to_string)
}

impl Naming for ControlGraph {
    fn process(&self) -> String {
        self.title.clone()
    }

    fn state(&self, state: State) -> String {
        match (&self.names[state as usize], self.leaving(state).next()) {
            (Some(name), _) => name.to_string(),
            (None, next) => {
                format!("the point before `{}`", next.map(Step::text).unwrap_or_default())
            }
        }
    }

    fn transition(&self, position: u32) -> String {
        let step = &self.steps[self.step_at(position)];
        let place = step.place().0.as_ref().map(|place| format!(" ({place})"));
        format!("`{{ {} }}`{}", step.text(), place.unwrap_or_default())
    }
}

impl Step {
    pub(crate) fn text(&self) -> String {
        self.statement.as_ref().map(Statement::to_string).unwrap_or_default()
    }

    pub(crate) fn place(&self) -> &Origin {
        self.statement.as_ref().map_or(&self.written.1, |statement| &statement.at)
    }
}

/// Names that are in use.
#[derive(Default)]
pub(crate) struct Taken {
    names: FxHashSet<String>,
    next_number: FxHashMap<String, usize>,
}

impl Taken {
    pub(crate) fn of<'a>(names: impl IntoIterator<Item = &'a Name>) -> Self {
        Taken {
            names: names.into_iter().map(|name| name.text.clone()).collect(),
            ..Taken::default()
        }
    }

    /// `wish` as an SLCO name, numbered if it is in use.
    pub(crate) fn fresh(&mut self, wish: &str) -> Name {
        let mut stem = wish.trim_start_matches('$').replace(|c: char| !c.is_alphanumeric(), "_");
        if !stem.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || reglue_slco::syntax::is_reserved(&stem)
            || stem == "state"
            || stem == "final"
        {
            stem.insert(0, '_');
        }
        let number = self.next_number.entry(stem.clone()).or_insert(1);
        loop {
            let name = if *number == 1 { stem.clone() } else { format!("{stem}_{number}") };
            *number += 1;
            if self.names.insert(name.clone()) {
                return Name::new(name);
            }
        }
    }
}

/// For each state that only leads from one statement to the next, the index of that next step.
pub(crate) fn links(states: usize, steps: &[Step]) -> Vec<Option<usize>> {
    let (mut entering, mut leaving) = (vec![Vec::new(); states], vec![Vec::new(); states]);
    for (index, step) in steps.iter().enumerate() {
        entering[step.target as usize].push(index);
        leaving[step.source as usize].push(index);
    }
    let link = |(entering, leaving): (Vec<usize>, Vec<usize>)| match (&entering[..], &leaving[..]) {
        (&[before], &[after]) => {
            (steps[before].statement.is_some() && steps[after].statement.is_some()).then_some(after)
        }
        _ => None,
    };
    entering.into_iter().zip(leaving).map(link).collect()
}

/// Gives `machine` these steps, joined into one transition wherever they meet in a state without a name.
///
/// Its named states must already be declared; the others are named and declared only where that cannot be avoided.
pub(crate) fn install(
    machine: &mut Machine,
    mut names: Vec<Option<Name>>,
    steps: &[Step],
    taken: &mut Taken,
) {
    let next = links(names.len(), steps);
    let mut declare =
        |name: &mut Option<Name>| machine.states.push(name.insert(taken.fresh("mid")).clone());
    for state in steps.iter().flat_map(|step| [step.source as usize, step.target as usize]) {
        if names[state].is_none() && next[state].is_none() {
            declare(&mut names[state]);
        }
    }

    let mut done = vec![false; steps.len()];
    let mut transitions = Vec::new();
    // What the first round leaves are cycles of unnamed states.
    for first_round in [true, false] {
        for (index, first) in steps.iter().enumerate() {
            let source = &mut names[first.source as usize];
            if done[index] || (first_round && source.is_none()) {
                continue;
            } else if source.is_none() {
                declare(source);
            }
            let (source, mut statements, mut last) =
                (source.clone().expect("it was just named"), Vec::new(), index);
            let target = loop {
                done[last] = true;
                statements.extend(steps[last].statement.clone());
                match &names[steps[last].target as usize] {
                    Some(name) => break name.clone(),
                    None => {
                        last = next[steps[last].target as usize].expect("any other state was named")
                    }
                }
            };
            let (name, at, rule) = first.written.clone();
            transitions.push(Transition {
                name,
                priority: first.priority,
                source,
                target,
                statements,
                at,
                rule,
            });
        }
    }
    machine.transitions = transitions;
}
