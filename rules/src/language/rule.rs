//! Resolves one rule: its states, patterns and side conditions.

use super::parameters::Parameters;
use super::syntax::{self, Clause};
use crate::{Action, Arrow, Host, Mark, PatternState, Question, Rule, Side, SideCondition, terms};
use reglue_base::{Diagnostic, Location};
use reglue_lts::Term;

/// The search for matches recurses once for each transition and state of a left pattern.
const MAX_PATTERN: usize = 1000;

pub(super) fn resolve(
    written: &syntax::Rule,
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) -> Rule {
    let host = written.host.as_ref().map(|(object, machine)| Host {
        object: parameters.text(object.text()),
        machine: machine.as_ref().map(|machine| parameters.text(machine.text())),
    });
    let (name, at) = (written.name.text().to_owned(), written.name.clone());
    let mut rule = Rule {
        name,
        at,
        states: Vec::new(),
        left: Vec::new(),
        right: Vec::new(),
        conditions: Vec::new(),
        host,
    };
    let mut opaque = Vec::new();
    for clause in &written.clauses {
        match clause {
            Clause::Marks(mark, states) => {
                states.iter().for_each(|state| declare(&mut rule, state, *mark))
            }
            Clause::Opaque(labels) => {
                opaque.extend(labels.iter().map(|label| (parameters.term(&label.term), &label.at)))
            }
            Clause::Where(conditions) => {
                let resolved = conditions.iter().map(|written| condition(written, parameters));
                rule.conditions.extend(
                    resolved
                        .filter_map(|found| found.map_err(|problem| problems.push(problem)).ok()),
                );
            }
            Clause::Pattern(..) => {}
        }
    }
    for side in Side::BOTH {
        let mut blocks = written.clauses.iter().filter_map(|clause| match clause {
            Clause::Pattern(which, at, arrows) if *which == side => Some((at, arrows)),
            _ => None,
        });
        match (blocks.next(), blocks.next()) {
            (Some((at, arrows)), None) if arrows.len().max(rule.states.len()) > MAX_PATTERN => {
                problems.push(too_large(at))
            }
            (Some((at, arrows)), None) => {
                arrows
                    .iter()
                    .for_each(|arrow| add_arrow(&mut rule, side, arrow, parameters, problems));
                problems.extend((rule.pattern(side).len() > MAX_PATTERN).then(|| too_large(at)));
            }
            (Some(_), Some((at, _))) => {
                problems.push(at.clone().error(format!("this rule already has a {side} pattern")))
            }
            (None, _) => problems.push(
                rule.at
                    .clone()
                    .error(format!("this rule has no {side} pattern"))
                    .help(format!("an empty one is `{side} {{}}`")),
            ),
        }
    }
    problems.extend(rule.left.iter().filter(|arrow| has_two_lists(&arrow.action)).map(|arrow| {
        arrow.at.clone().error("this has two lists, and nothing says where the first one ends")
    }));
    for (declared, at) in opaque {
        if !make_opaque(&mut rule, &declared) {
            problems.push(
                at.clone()
                    .warning(format!("no transition of this rule has the action `{declared}`")),
            );
        }
    }
    rule
}

fn has_two_lists(action: &Action) -> bool {
    let lists = action.metavariables().into_iter().filter(|name| name.ends_with("..."));
    action.term().map_or(lists.count() > 1, terms::has_two_lists)
}

fn too_large(at: &Location) -> Diagnostic {
    at.clone()
        .error(format!("a pattern may have at most {MAX_PATTERN} transitions and marked states"))
}

fn find(rule: &Rule, name: &Location) -> Option<usize> {
    rule.states.iter().position(|state| state.name.as_deref() == Some(name.text()))
}

fn add_state(rule: &mut Rule, name: Option<&str>, mark: Mark, at: &Location) -> usize {
    rule.states.push(PatternState { name: name.map(str::to_owned), mark, at: at.clone() });
    rule.states.len() - 1
}

fn declare(rule: &mut Rule, name: &Location, mark: Mark) {
    match find(rule, name) {
        Some(state) if rule.states[state].mark != mark => rule.states[state].mark = Mark::Glue,
        Some(_) => {}
        None => drop(add_state(rule, Some(name.text()), mark, name)),
    }
}

fn add_arrow(
    rule: &mut Rule,
    side: Side,
    written: &syntax::Arrow,
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) {
    let unshared = if side == Side::Left { Mark::Deleted } else { Mark::New };
    let [mut source, end] = [&written.source, &written.target].map(|(name, remembered)| {
        if remembered.is_some() {
            problems.push(name.clone().error("only the states of an added process take values"));
        }
        let state = find(rule, name).unwrap_or_else(|| add_state(rule, Some(name.text()), unshared, name));
        if side == Side::Right && rule.states[state].mark == Mark::Deleted {
            let problem = name.clone().error(format!("`{}` is in both patterns, but has no mark", name.text()));
            let advice = "mark it `in`, `exit` or `glue` to keep it, or call it something else on the right to replace it";
            problems.push(problem.mark(rule.states[state].at.clone(), "on the left").help(advice));
            rule.states[state].mark = Mark::Glue;
        }
        state
    });
    let mut steps = super::actions::steps(written, parameters, problems).into_iter().peekable();
    while let Some((action, at)) = steps.next() {
        let target =
            if steps.peek().is_some() { add_state(rule, None, unshared, &at) } else { end };
        let arrows = if side == Side::Left { &mut rule.left } else { &mut rule.right };
        arrows.push(Arrow { source, action, target, at });
        source = target;
    }
}

/// A bare name covers that action with any arguments. Returns whether any transition was covered.
fn make_opaque(rule: &mut Rule, declared: &Term) -> bool {
    let mut found = false;
    for arrow in rule.left.iter_mut().chain(&mut rule.right) {
        let Some(term) = arrow.action.term() else { continue };
        let same_gate = matches!(term, Term::Node(gate, _) if *declared == Term::leaf(gate));
        if same_gate || terms::is_instance(declared, term) {
            arrow.action = Action::Opaque(term.clone());
            found = true;
        }
    }
    found
}

fn condition(
    written: &syntax::Condition,
    parameters: &Parameters,
) -> Result<SideCondition, Diagnostic> {
    let name = written.name.text();
    let Some(&(question, _, arity)) = Question::ALL.iter().find(|(_, keyword, _)| *keyword == name)
    else {
        let known = Question::ALL.map(|(_, keyword, _)| keyword);
        let problem = written.name.clone().error(format!("there is no condition `{name}`"));
        return Err(problem
            .suggest(name, known)
            .help(format!("the conditions are {}", known.join(", "))));
    };
    if let Some(arity) = arity.filter(|&arity| arity != written.arguments.len()) {
        return Err(written.at.clone().error(format!(
            "`{name}` takes {arity} argument{}",
            if arity == 1 { "" } else { "s" }
        )));
    }
    if let Some(nested) =
        written.arguments.iter().find(|argument| !terms::arguments(&argument.term).is_empty())
    {
        return Err(nested.at.clone().error("a condition is about metavariables and variables"));
    }
    let arguments: Vec<String> = written
        .arguments
        .iter()
        .map(|argument| parameters.term(&argument.term).to_string())
        .collect();
    // The result would otherwise replace the model's variable of that name throughout the right pattern.
    if question == Question::Simplified && !arguments[1].starts_with('$') {
        let result = written.arguments[1].at.clone();
        return Err(result.error("`simplified` gives its result to a metavariable"));
    }
    Ok(SideCondition { question, negated: written.negated, arguments, at: written.at.clone() })
}

/// Reports each metavariable that neither the left pattern nor anything in `given` gives a value.
pub(super) fn refuse_unbound(
    rule: &Rule,
    given: &[&str],
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) {
    let mut bound: Vec<&str> = rule
        .left
        .iter()
        .flat_map(|arrow| arrow.action.metavariables())
        .chain(given.iter().copied())
        .collect();
    let mut require = |bound: &[&str], name: &str, at: &Location| {
        if bound.contains(&name) {
        } else if parameters.open.iter().any(|open| open == name) {
            let problem = at.clone().error(format!("the parameter `{name}` needs a value"));
            problems.push(problem.help(format!("give it one with `--set {name}=VALUE`")));
        } else {
            let problem = at
                .clone()
                .error(format!("`${name}` is not in the left pattern, so it stands for nothing"));
            problems.push(problem.suggest(name, bound.iter().copied()));
        }
    };
    for condition in &rule.conditions {
        let defines = condition.question == Question::Simplified && !condition.negated;
        for (position, argument) in condition.arguments.iter().enumerate() {
            match argument.strip_prefix('$') {
                Some(name) if defines && position == 1 => bound.push(name),
                Some(name) => require(&bound, name, &condition.at),
                None => {}
            }
        }
    }
    for arrow in &rule.right {
        arrow.action.metavariables().into_iter().for_each(|name| require(&bound, name, &arrow.at));
    }
}
