//! Small random changes to a rule system. Some keep its behaviour, and the others are the slips that authors make.

use crate::{one_in, pick};
use fastrand::Rng;
use reglue_lts::Term;
use reglue_rules::{Action, Arrow, Mark, PatternState, Rule, RuleSystem};
use reglue_slco::syntax::{
    BinaryOp, ChannelKind, Expr, Machine, Name, Role, Statement, StatementKind,
};

/// Makes one change, or none if the one that it draws does not apply. The result need not be valid.
pub(crate) fn system(rng: &mut Rng, system: &mut RuleSystem) {
    let additions = &mut system.additions;
    let classes = additions.objects.iter_mut().chain(&mut additions.extensions);
    let mut machines: Vec<&mut Machine> = classes.flat_map(|class| &mut class.machines).collect();
    match rng.u8(..16) {
        0 if !system.right_laws.is_empty() => {
            let law = any(rng, &mut system.right_laws).unwrap();
            match rng.u8(..3) {
                0 if law.participants.len() > 1 => remove_one(rng, &mut law.participants),
                1 => law.result = Term::leaf(pick(rng, &["tau", "h", "a", "m"])),
                _ => remove_one(rng, &mut system.right_laws),
            }
        }
        1 | 2 if !system.processes.is_empty() => {
            let process = any(rng, &mut system.processes).unwrap();
            let states: Vec<usize> = (0..process.states.len()).collect();
            let actions = process.arrows.iter().map(|arrow| arrow.action.clone()).collect();
            rewire(rng, &mut process.arrows, &states, actions);
        }
        0..=3 if !machines.is_empty() => {
            let chosen = any(rng, &mut machines).unwrap();
            machine(rng, chosen)
        }
        4 if !additions.channels.is_empty() => {
            let buffered =
                ChannelKind::Buffered { capacity: rng.u32(1..=2), lossy: one_in(rng, 3) };
            let channel = any(rng, &mut additions.channels).unwrap();
            channel.kind = pick(rng, &[ChannelKind::Synchronous, buffered]);
        }
        5 if !system.renaming.pairs.is_empty() => remove_one(rng, &mut system.renaming.pairs),
        _ => any(rng, &mut system.rules).into_iter().for_each(|chosen| rule(rng, chosen)),
    }
}

fn any<'a, T>(rng: &mut Rng, items: &'a mut [T]) -> Option<&'a mut T> {
    rng.choice(items)
}

fn remove_one<T>(rng: &mut Rng, items: &mut Vec<T>) {
    if !items.is_empty() {
        items.remove(rng.usize(..items.len()));
    }
}

fn rule(rng: &mut Rng, rule: &mut Rule) {
    let kept = |mark| !matches!(mark, Mark::Deleted | Mark::New);
    let Some(chosen) = rng.choice(0..rule.right.len()) else { return };
    let new_state = |rule: &mut Rule| {
        rule.states.push(PatternState { name: None, mark: Mark::New, at: rule.at.clone() });
        rule.states.len() - 1
    };
    match rng.u8(..16) {
        0..=2 => {
            let quiet =
                pick(rng, &[Action::Silent, Action::Silent, Action::Label(Term::leaf("h"))]);
            let middle = new_state(rule);
            let mut second = Arrow { source: middle, ..rule.right[chosen].clone() };
            let first = &mut rule.right[chosen];
            first.target = middle;
            (if one_in(rng, 3) { first } else { &mut second }).action = quiet;
            rule.right.push(second);
        }
        3 => {
            let (original, copy) = (rule.right[chosen].target, new_state(rule));
            let onward = rule.right.iter().filter(|arrow| arrow.source == original);
            let onward: Vec<_> = onward.map(|a| Arrow { source: copy, ..a.clone() }).collect();
            rule.right[chosen].target = copy;
            rule.right.extend(onward);
        }
        4 | 5 => {
            if let Some(state) = rng.choice(rule.marked(kept).collect::<Vec<_>>()) {
                rule.states[state].mark = pick(rng, &[Mark::In, Mark::Exit, Mark::Glue]);
            }
        }
        6 => {
            std::mem::swap(&mut rule.left, &mut rule.right);
            for state in rule.states.iter_mut().filter(|state| !kept(state.mark)) {
                state.mark = if state.mark == Mark::New { Mark::Deleted } else { Mark::New };
            }
        }
        7 | 8 if !rule.conditions.is_empty() => {
            let condition = any(rng, &mut rule.conditions).unwrap();
            match rng.u8(..4) {
                0 => condition.negated ^= true,
                1 => remove_one(rng, &mut condition.arguments),
                _ => remove_one(rng, &mut rule.conditions),
            }
        }
        9..=11 if matches!(rule.right[chosen].action, Action::Statement(_)) => {
            let statements = rule.arrows().filter_map(|arrow| match &arrow.action {
                Action::Statement(statement) => Some(statement),
                _ => None,
            });
            let names = names_in(statements);
            if let Action::Statement(chosen) = &mut rule.right[chosen].action {
                statement(rng, chosen, &names);
            }
        }
        _ => {
            let states: Vec<usize> = rule.marked(|mark| mark != Mark::Deleted).collect();
            let actions = rule.arrows().map(|arrow| arrow.action.clone()).collect();
            rewire(rng, &mut rule.right, &states, actions);
        }
    }
}

fn rewire(rng: &mut Rng, arrows: &mut Vec<Arrow>, states: &[usize], mut actions: Vec<Action>) {
    actions.push(Action::Silent);
    let Some(chosen) = rng.choice(0..arrows.len()) else { return };
    let (action, state) = (pick(rng, &actions), pick(rng, states));
    let copy = arrows[chosen].clone();
    match rng.u8(..9) {
        0 | 1 => drop(arrows.remove(chosen)),
        2 => arrows.push(copy),
        3 => arrows.push(Arrow { source: state, target: pick(rng, states), action, ..copy }),
        4 => arrows.push(Arrow { source: state, target: state, action, ..copy }),
        5 => arrows[chosen].target = state,
        6 => arrows[chosen].source = state,
        7 => arrows[chosen].action = action,
        _ => {
            let other = any(rng, arrows).unwrap();
            arrows[chosen].action = std::mem::replace(&mut other.action, copy.action);
        }
    }
}

/// Changes a transition of a machine, or one of its statements.
pub(crate) fn machine(rng: &mut Rng, machine: &mut Machine) {
    let names = names_in(machine.statements());
    let state = pick(rng, &machine.control_states()).clone();
    let Some(chosen) = rng.choice(0..machine.transitions.len()) else { return };
    let transition = &mut machine.transitions[chosen];
    match rng.u8(..10) {
        0 => drop(machine.transitions.remove(chosen)),
        1 => transition.target = state,
        2 => {
            let copy = reglue_slco::syntax::Transition { source: state, ..transition.clone() };
            machine.transitions.push(copy);
        }
        3 => remove_one(rng, &mut transition.statements),
        4 => transition.statements.reverse(),
        5 => transition.priority = rng.i32(0..=2),
        6 | 7 => {
            let at = rng.usize(..=transition.statements.len());
            transition.statements.insert(at, StatementKind::Guard(Expr::Boolean(true)).into());
        }
        _ => (any(rng, &mut transition.statements).into_iter())
            .for_each(|chosen| statement(rng, chosen, &names)),
    }
}

fn names_in<'a>(statements: impl Iterator<Item = &'a Statement>) -> Vec<(Role, Name)> {
    let mut names = Vec::new();
    statements.for_each(|each| each.names(&mut |role, name| names.push((role, name.clone()))));
    names
}

fn statement(rng: &mut Rng, statement: &mut Statement, names: &[(Role, Name)]) {
    match (rng.u8(..5), &mut statement.kind) {
        (0, StatementKind::Composite { guard, .. } | StatementKind::Receive { guard, .. }) => {
            *guard = None
        }
        (1, StatementKind::Composite { assignments, .. }) => remove_one(rng, assignments),
        (2, StatementKind::Composite { assignments, .. }) => rng.shuffle(assignments),
        (3, _) => statement.walk_mut(&mut |part| match part {
            Expr::Integer(value) if rng.bool() => *value = rng.i32(0..=2),
            Expr::Binary(BinaryOp::And | BinaryOp::Or, first, second) => match rng.u8(..3) {
                0 => std::mem::swap(first, second),
                1 => *part = (**first).clone(),
                _ => *part = (**second).clone(),
            },
            _ => {}
        }),
        _ => statement.names_mut(&mut |role, name| {
            let is_data = |role| matches!(role, Role::Read | Role::Written);
            let (other_role, other) = pick(rng, names);
            if role == other_role || (is_data(role) && is_data(other_role)) {
                *name = other;
            }
        }),
    }
}
