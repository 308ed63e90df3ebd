//! Builds a whole model around an overlap, and applies the rules to it.

use super::likeness::{Edge, are_alike};
use super::shape::World;
use super::{Overlap, Placement};
use crate::slco::graph::ControlGraph;
use crate::{Action, Mark, Rule, RuleSystem, network, slco, terms};
use reglue_base::{Budget, Error, Result};
use reglue_lts::{Lts, Process, State, Term};
use reglue_slco::syntax::{
    self, Assignment, Class, Expr, Machine, Name, Object, Role, Statement, StatementKind,
    Transition, Type, Variable,
};
use rustc_hash::FxHashSet;

/// Matching is exponential in the size of a pattern, so a model is not tried if a rule may have more images in it.
const MOST_IMAGES: usize = 2000;

/// A process that starts in state 0.
pub(super) type Graph = Vec<Edge<Action>>;

/// Whether letting one match or the other go first gives two results.
pub(super) fn order_matters(
    system: &RuleSystem,
    rules: [usize; 2],
    overlap: &Overlap,
    budget: &Budget,
) -> Result<bool> {
    let run = |who: usize| {
        let reordered = starting_with(system, [rules[who], rules[1 - who]]);
        apply(&reordered, &host(overlap, &overlap.matches[who]), budget)
    };
    let results = run(0)?.zip(run(1)?);
    Ok(results.is_some_and(|(first, second)| are_alike([&first, &second], [0]) == Some(false)))
}

/// Whether the rules match in `overlap`, and then in what they make of it.
pub(super) fn matches_twice(
    system: &RuleSystem,
    overlap: &Overlap,
    budget: &Budget,
) -> Result<bool> {
    let Some(once) = apply(system, &host(overlap, &overlap.matches[0]), budget)? else {
        return Ok(false);
    };
    Ok(apply(system, &once, budget)?.is_some())
}

fn starting_with(system: &RuleSystem, first: [usize; 2]) -> RuleSystem {
    let mut order: Vec<usize> = (0..system.rules.len()).collect();
    order.sort_by_key(|rule| first.iter().position(|wanted| wanted == rule).unwrap_or(2));
    let rules = order.into_iter().map(|rule| system.rules[rule].clone()).collect();
    RuleSystem { rules, ..system.clone() }
}

/// The overlap with a way in and out wherever it allows one, numbered so that the search meets `favoured` early.
pub(super) fn host(overlap: &Overlap, favoured: &Placement) -> Graph {
    let sources = favoured.steps.iter().map(|&step| overlap.steps[step].source);
    let states =
        in_order(sources.chain(favoured.states.iter().flatten().copied()), overlap.states.len());
    let number = |state| 1 + states.iter().take_while(|&&other| other != state).count();
    let steps = in_order(favoured.steps.iter().copied(), overlap.steps.len()).into_iter();
    let mut graph: Graph = (steps.map(|step| &overlap.steps[step]))
        .map(|step| (number(step.source), instance(&step.action), number(step.target)))
        .collect();
    for (index, state) in overlap.states.iter().enumerate() {
        let way = |name: &str| Action::Label(Term::leaf(format!("{name}_{index}")));
        graph.extend(state.is_in.then(|| (0, way("enter"), number(index))));
        graph.extend(state.is_exit.then(|| (number(index), way("leave"), 0)));
    }
    graph
}

/// The numbers below `count`, with `first` in front.
fn in_order(first: impl Iterator<Item = usize>, count: usize) -> Vec<usize> {
    let mut seen = FxHashSet::default();
    first.chain(0..count).filter(|&number| seen.insert(number)).collect()
}

fn constant(metavariable: &str) -> String {
    format!("some_{}", metavariable.trim_matches(['$', '.']))
}

/// Each metavariable becomes a name of its own. One for a whole step stays opaque.
fn instance(action: &Action) -> Action {
    let ground = |term: &Term| {
        terms::map_leaves(term, &|leaf| match leaf {
            Term::Hole(name) => Term::leaf(constant(name)),
            Term::Node(..) => leaf.clone(),
        })
    };
    match action {
        Action::Silent => Action::Silent,
        Action::Opaque(any @ Term::Hole(_)) => Action::Opaque(ground(any)),
        Action::Label(term) | Action::Opaque(term) => Action::Label(ground(term)),
        Action::Statement(statement) => {
            let mut statement = statement.clone();
            if let StatementKind::Delay(time @ Expr::Variable(_)) = &mut statement.kind {
                *time = Expr::Integer(1);
            }
            statement.names_mut(&mut |_, name| {
                if name.is_metavariable() {
                    name.text = constant(&name.text);
                }
            });
            Action::Statement(statement)
        }
    }
}

/// The result, unless no rule matches or one process is not enough to try the rules on.
pub(super) fn apply(system: &RuleSystem, graph: &Graph, budget: &Budget) -> Result<Option<Graph>> {
    let needs_partners = (0..system.rules.len()).any(|rule| system.is_in_laws(rule));
    let is_large = system.rules.iter().any(|rule| images(rule, graph) > MOST_IMAGES);
    if is_large || needs_partners || !system.additions.is_empty() {
        return Ok(None);
    }
    let result = match World::of(system) {
        World::Lts => apply_to_lts(system, graph, budget),
        World::Slco => apply_to_machine(system, graph, budget),
    };
    if let Err(Error::Input(_)) = result { Ok(None) } else { result }
}

/// About how many ways there are to place a left pattern, by its labels and the branching of the graph alone.
fn images(rule: &Rule, graph: &Graph) -> usize {
    let mut placed = FxHashSet::default();
    let choices = rule.left.iter().map(|arrow| {
        let fitting =
            graph.iter().filter(|(_, action, _)| match (arrow.action.term(), action.term()) {
                (Some(wanted), Some(label)) => terms::may_meet(wanted, label),
                (Some(wanted), None) => wanted.has_holes(),
                (None, label) => label.is_none() || matches!(action, Action::Opaque(_)),
            });
        let is_new = [arrow.source, arrow.target].map(|state| placed.insert(state));
        let mut anchors: Vec<usize> = fitting
            .map(|&(source, _, target)| match is_new {
                [false, _] => source,
                [true, false] => target,
                [true, true] => 0,
            })
            .collect();
        anchors.sort_unstable();
        anchors.chunk_by(|a, b| a == b).map(<[usize]>::len).max().unwrap_or(1)
    });
    let along_steps = choices.fold(1, usize::saturating_mul);
    let states = graph.iter().map(|edge| edge.0.max(edge.2) + 1).max().unwrap_or(1);
    let alone = rule.marked(|mark| mark != Mark::New).filter(|state| !placed.contains(state));
    alone.fold(along_steps, |count, _| count.saturating_mul(states))
}

pub(super) fn process(graph: &Graph) -> Process {
    let edges =
        graph.iter().map(|(from, action, to)| (*from as State, action.to_string(), *to as State));
    Process { name: String::new(), lts: Lts::from_iter(edges) }
}

fn apply_to_lts(system: &RuleSystem, graph: &Graph, budget: &Budget) -> Result<Option<Graph>> {
    let (result, report) =
        network::apply(system, &process(graph).into(), &Default::default(), budget)?;
    let edges = result.processes[0].lts.transitions().map(|(source, edge)| {
        let law = result.laws.iter().find(|law| law.participants == [(0, edge.label)]);
        let action = law.map_or(Action::Silent, |law| Action::Label(terms::of_label(&law.result)));
        (source as usize, action, edge.target as usize)
    });
    Ok(report.changed().then(|| edges.collect()))
}

fn apply_to_machine(system: &RuleSystem, graph: &Graph, budget: &Budget) -> Result<Option<Graph>> {
    let model = reglue_slco::Model::from_syntax(model(graph))?;
    let (result, report) = slco::apply(system, &model, &Default::default(), budget)?;
    let class = &result.syntax().classes[0];
    let steps = ControlGraph::new(&class.name, &class.machines[0]).steps.into_iter();
    let edges = steps.map(|step| {
        let action =
            step.statement.map_or(Action::Silent, |it| Action::Statement(one_spelling(it)));
        (step.source as usize, action, step.target as usize)
    });
    Ok(report.changed().then(|| edges.collect()))
}

fn one_spelling(statement: Statement) -> Statement {
    match statement.as_composite() {
        Some((guard, assignments)) if !matches!(statement.kind, StatementKind::Delay(_)) => {
            StatementKind::Composite { guard: guard.cloned(), assignments: assignments.to_vec() }
                .into()
        }
        _ => statement,
    }
}

/// One machine, which owns every variable. An opaque step is an assignment, which meets most side conditions.
pub(super) fn model(graph: &Graph) -> syntax::Model {
    let state = |number: usize| Name::new(format!("s{number}"));
    let transitions = graph.iter().map(|(source, action, target)| {
        let statement = match action {
            Action::Silent => None,
            Action::Label(name) => Some(StatementKind::Action(Name::new(name.to_string())).into()),
            Action::Opaque(name) => {
                let target = Name::new(name.to_string()).into();
                Some(StatementKind::Assign(Assignment { target, value: Expr::Integer(1) }).into())
            }
            Action::Statement(statement) => Some(statement.clone()),
        };
        let statements = statement.into_iter().collect();
        Transition {
            source: state(*source),
            target: state(*target),
            statements,
            ..Default::default()
        }
    });
    let last = graph.iter().map(|edge| edge.0.max(edge.2)).max().unwrap_or(0);
    let mut machine = Machine {
        name: Name::new("M"),
        initial: state(0),
        states: (1..=last).map(state).collect(),
        transitions: transitions.collect(),
        ..Machine::default()
    };
    let named = |wanted: &[Role]| {
        let mut names: Vec<Name> = Vec::new();
        for statement in machine.statements() {
            statement.names(&mut |role, name| {
                names
                    .extend((wanted.contains(&role) && !names.contains(name)).then(|| name.clone()))
            });
        }
        names
    };
    let mut arrays = FxHashSet::default();
    for statement in machine.statements() {
        let mut note =
            |it: &syntax::Reference| arrays.extend(it.index.as_ref().map(|_| it.name.clone()));
        statement.targets().for_each(&mut note);
        statement.walk(&mut |expr| {
            if let Expr::Variable(reference) = expr {
                note(reference);
            }
        });
    }
    let (actions, ports) = (named(&[Role::Action]), named(&[Role::Port]));
    let declare = |name: Name| {
        let length = arrays.contains(&name).then_some(2);
        Variable { name, ty: Type::Integer, length, initial: None }
    };
    machine.variables = named(&[Role::Read, Role::Written]).into_iter().map(declare).collect();
    let class =
        Class { name: Name::new("C"), ports, machines: vec![machine], variables: Vec::new() };
    let object = Object { name: Name::new("c"), class: class.name.clone(), initials: Vec::new() };
    syntax::Model { actions, classes: vec![class], objects: vec![object], ..Default::default() }
}
