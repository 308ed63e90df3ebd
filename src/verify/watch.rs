//! Building monitors into a step program, so that every engine can search for their finishes.
//!
//! Each position of a monitor is a Boolean variable, which every step updates. Nothing is blocked or added,
//! so the steps out of a state, and their order, are the model's own.

use reglue_explore::{
    Action, Binary, Expr, Goal, Interpreter, Part, Program, Statement, Step, Temp,
};
use reglue_logic::{Condition, LabelTest, Monitor};
use reglue_lts::Term;
use std::borrow::Cow;

/// Each variable can double the states, so beyond this many it is safer to store the transitions.
const MOST_VARIABLES: usize = 32;
/// How many cases of a label's values may be told apart.
const MOST_CASES: usize = 4096;

/// A model's program with monitors.
pub(super) struct Watched<'a> {
    pub(super) program: Cow<'a, Program>,
    predicates: &'a [Expr],
    /// With the truth of each of their positions.
    monitors: Vec<(&'a Monitor, Vec<Expr>)>,
}

impl<'a> Watched<'a> {
    /// `None` if the monitors are too large, or test labels in a way that no expression can.
    pub(super) fn new(
        model: &'a Program,
        predicates: &'a [Expr],
        monitors: impl Iterator<Item = &'a Monitor>,
    ) -> Option<Self> {
        let mut watched =
            Watched { program: Cow::Borrowed(model), predicates, monitors: Vec::new() };
        for monitor in monitors {
            let positions = (0..monitor.positions)
                .map(|position| watched.position(monitor, position))
                .collect();
            watched.monitors.push((monitor, positions));
        }
        match watched.program.variables.len() - model.variables.len() {
            0 => {}
            1..=MOST_VARIABLES => {
                let steps =
                    model.steps.iter().map(|step| watched.step(step)).collect::<Option<_>>()?;
                watched.program.to_mut().steps = steps;
            }
            _ => return None,
        }
        Some(watched)
    }

    /// An invariant needs no variable: its one position is never left.
    fn position(&mut self, monitor: &Monitor, position: usize) -> Expr {
        let stays = monitor.transitions.iter().any(|next| {
            (next.from, next.to) == (0, 0)
                && next.label.admits_all()
                && next.guard == Condition::All(Vec::new())
        });
        if position == 0 && stays {
            return Expr::TRUE;
        }
        let name = format!("monitor{}.{position}", self.monitors.len());
        self.program.to_mut().add_variable(name, 0..=1, i32::from(position == 0)).into()
    }

    fn step(&mut self, original: &Step) -> Option<Step> {
        let mut step = original.clone();
        let mut temps = (step.free_temp().0..).map(Temp);
        let (mut before, mut after, mut stores) = (Vec::new(), Vec::new(), Vec::new());
        for (monitor, positions) in &self.monitors {
            for (to, position) in positions.iter().enumerate() {
                let &Expr::Var(variable) = position else { continue };
                let mut ways = Vec::new();
                for next in monitor.transitions.iter().filter(|next| next.to == to) {
                    let label = label_test(&next.label, &step.action, self.program.to_mut())?;
                    let mut guard = condition(&next.guard, self.predicates, false);
                    if label != Expr::FALSE && !matches!(guard, Expr::Const(_)) {
                        let temp = temps.next()?;
                        before.push(Statement::assign(
                            temp,
                            std::mem::replace(&mut guard, temp.into()),
                        ));
                    }
                    ways.push(junction(true, [positions[next.from].clone(), label, guard]));
                }
                let value = junction(false, ways);
                if value != *position {
                    let temp = temps.next()?;
                    after.push(Statement::assign(temp, value));
                    stores.push(Statement::assign(variable, temp));
                }
            }
        }
        let is_guard = |statement: &&Statement| {
            matches!(statement, Statement::Require(_) | Statement::Unless(_))
        };
        let guards = step.body.iter().take_while(is_guard).count();
        step.body.splice(guards..guards, before);
        step.body.extend(after.into_iter().chain(stores));
        Some(step)
    }

    /// For each monitor, when each of its finishes is reached.
    fn finish_conditions(&self, stuck: bool) -> impl Iterator<Item = Vec<Expr>> {
        self.monitors.iter().map(move |(monitor, positions)| {
            let reached = |finish: &reglue_logic::Finish| {
                junction(
                    true,
                    [
                        positions[finish.at].clone(),
                        condition(&finish.guard, self.predicates, stuck),
                    ],
                )
            };
            monitor.finishes.iter().map(reached).collect()
        })
    }

    /// The states in which some monitor finishes.
    pub(super) fn goal(&self) -> Goal {
        let [state, stuck] =
            [false, true].map(|stuck| junction(false, self.finish_conditions(stuck).flatten()));
        // A predicate's error counts in every state, as it does when the states are stored.
        let risky = self.predicates.iter().filter(|predicate| can_fail(predicate));
        let tried =
            risky.map(|predicate| Expr::binary(Binary::And, predicate.clone(), Expr::FALSE));
        let stuck = if stuck == state { Expr::FALSE } else { stuck };
        Goal { state: Expr::any(tried.chain([state])), stuck }
    }

    /// For each monitor, the finish that it has reached in `state`, if any.
    pub(super) fn finishes(&self, state: &[i32], stuck: bool) -> Vec<Option<usize>> {
        let interpreter = Interpreter::new(&self.program);
        let is_true =
            |condition: &Expr| interpreter.evaluate(condition, state).is_ok_and(|value| value != 0);
        self.finish_conditions(stuck).map(|finishes| finishes.iter().position(is_true)).collect()
    }
}

fn can_fail(predicate: &Expr) -> bool {
    let mut risky = false;
    predicate.walk(&mut |part| {
        risky |= matches!(
            part,
            Expr::Element(..)
                | Expr::Lookup(..)
                | Expr::Binary(Binary::Div | Binary::Rem | Binary::Pow, _)
        );
    });
    risky
}

/// A conjunction or disjunction without constant operands.
fn junction(all: bool, operands: impl IntoIterator<Item = Expr>) -> Expr {
    let operands: Vec<Expr> =
        operands.into_iter().filter(|operand| *operand != Expr::from(all)).collect();
    match &operands[..] {
        _ if operands.contains(&Expr::from(!all)) => Expr::from(!all),
        [only] => only.clone(),
        _ if all => Expr::all(operands),
        _ => Expr::any(operands),
    }
}

fn condition(whole: &Condition, predicates: &[Expr], stuck: bool) -> Expr {
    let parts = |parts: &[Condition]| {
        parts.iter().map(|part| condition(part, predicates, stuck)).collect::<Vec<_>>()
    };
    match whole {
        Condition::Predicate(number, true) => predicates[*number].clone(),
        Condition::Predicate(number, false) => !predicates[*number].clone(),
        Condition::Stuck => stuck.into(),
        Condition::All(operands) => junction(true, parts(operands)),
        Condition::Any(operands) => junction(false, parts(operands)),
    }
}

/// The labels of a step as bags of actions, one for each of its names, with a metavariable for each value.
pub(super) fn templates(action: &Action) -> Vec<Vec<Term>> {
    let names = match &action.name {
        Part::Text(name) => std::slice::from_ref(name),
        Part::Listed(names, _) => names,
        _ => return vec![vec![Term::Hole("label".into())]],
    };
    let argument = |(at, part): (usize, &Part)| match part {
        Part::Text(text) => argument_term(text),
        _ => Term::Hole(at.to_string()),
    };
    let template = |name: &String| match action.arguments.is_empty() {
        true => Term::parse_bag(name),
        false => vec![Term::Node(
            name.clone(),
            action.arguments.iter().enumerate().map(argument).collect(),
        )],
    };
    names.iter().map(template).collect()
}

fn argument_term(text: &str) -> Term {
    match Term::parse(&format!("f({text})")) {
        Term::Node(_, mut arguments) if arguments.len() == 1 => arguments.remove(0),
        _ => Term::leaf(text),
    }
}

/// When the label of a step satisfies `test`.
fn label_test(test: &LabelTest, action: &Action, program: &mut Program) -> Option<Expr> {
    let mut templates = templates(action);
    if let [label] = templates.as_mut_slice() {
        return by_cases(test, action, label, &mut { MOST_CASES });
    }
    let table = templates
        .iter()
        .map(|label| test.admits(label).map(i32::from))
        .collect::<Option<Vec<_>>>()?;
    if table.iter().all(|&entry| entry == table[0]) {
        return Some(Expr::Const(table.first().copied().unwrap_or(0)));
    }
    Some(Expr::lookup(program.add_table(table), action.name.value()?.clone()))
}

/// Splits on the first value of `label` that is still a metavariable, until the test's truth is known.
fn by_cases(test: &LabelTest, action: &Action, label: &[Term], fuel: &mut usize) -> Option<Expr> {
    *fuel = fuel.checked_sub(1)?;
    if let Some(known) = test.admits(label) {
        return Some(known.into());
    }
    let [Term::Node(name, arguments)] = label else { return None };
    let at = arguments.iter().position(Term::has_holes)?;
    let mut case = |value: &str| {
        let mut arguments = arguments.clone();
        arguments[at] = argument_term(value);
        by_cases(test, action, &[Term::Node(name.clone(), arguments)], fuel)
    };
    let otherwise = case("\"another value\n\"")?;
    let (mut special, mut wanted) = (Vec::new(), Vec::new());
    for value in test.special_values(at)? {
        let Some(is_value) = shows(&action.arguments[at], &value) else { continue };
        let then = case(&value)?;
        if then != otherwise {
            special.push(is_value.clone());
            wanted.push(junction(true, [is_value, then]));
        }
    }
    let is_other = if special.is_empty() { Expr::TRUE } else { !junction(false, special) };
    Some(junction(false, wanted.into_iter().chain([junction(true, [is_other, otherwise])])))
}

/// When a part of a label shows this text, if it ever can.
fn shows(part: &Part, text: &str) -> Option<Expr> {
    let is = |value: &Expr, number: i32| Expr::binary(Binary::Eq, value.clone(), number);
    match part {
        Part::Text(_) => None,
        Part::Number(value) => text
            .parse()
            .ok()
            .filter(|number: &i32| number.to_string() == text)
            .map(|number| is(value, number)),
        Part::Boolean(value) => {
            text.parse().ok().map(|truth: bool| is(&value.clone().truth(), truth.into()))
        }
        Part::Listed(texts, value) => {
            let alike =
                (0..).zip(texts.iter()).filter(|(_, own)| argument_term(own).to_string() == text);
            Some(junction(false, alike.map(|(number, _)| is(value, number))))
        }
    }
}
