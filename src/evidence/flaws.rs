//! Rules that can never match, or that change nothing.

use crate::transform::RuleSystem;
use reglue_base::Diagnostic;
use reglue_rules::{Arrow, Mark, Question, Rule, SideCondition, network, slco};

/// A warning for each rule that can never match, or changes nothing where it does.
pub fn flaws(system: &RuleSystem) -> Vec<Diagnostic> {
    let of_rules = system.rules.iter().enumerate().filter_map(|(index, rule)| {
        (out_of_reach(rule).or_else(|| contradiction(rule)))
            .or_else(|| shadowed(system, index))
            .or_else(|| idle(system, index))
    });
    fits_no_model(system).into_iter().chain(of_rules).collect()
}

fn fits_no_model(system: &RuleSystem) -> Option<Diagnostic> {
    let place = |problem: Diagnostic| Some(problem.marks.into_iter().next()?.0);
    let (slco, network) =
        (place(network::needs_slco(system)?)?, place(slco::needs_network(system)?)?);
    let warning = Diagnostic::warning(format!("`{}` fits no kind of model", system.name));
    Some(
        warning
            .mark(slco, "this needs an SLCO model")
            .mark(network, "this needs an .aut or .exp model"),
    )
}

/// Only the pattern's own transitions may lead into a state that is not an in-state.
fn out_of_reach(rule: &Rule) -> Option<Diagnostic> {
    let mut reached: Vec<bool> = rule.states.iter().map(|state| state.mark.is_in()).collect();
    while let Some(arrow) = rule.left.iter().find(|it| reached[it.source] && !reached[it.target]) {
        reached[arrow.target] = true;
    }
    let lost = || rule.marked(|mark| mark != Mark::New).filter(|&state| !reached[state]);
    let is_start = |&state: &usize| rule.left.iter().all(|arrow| arrow.target != state);
    let state = &rule.states[lost().find(is_start).or(lost().next())?];
    let message =
        format!("`{}` can never match in a part of a model that can be reached", rule.name);
    let mark = if state.mark.is_exit() { "glue" } else { "in" };
    Some(
        Diagnostic::warning(message)
            .mark(state.at.clone(), format!("no way leads to {state}"))
            .help(format!("to let the rest of the process lead into it, write `{mark} {state}`")),
    )
}

fn contradiction(rule: &Rule) -> Option<Diagnostic> {
    let excludes = |a: &SideCondition, b: &SideCondition| match (a.negated, b.negated) {
        (false, true) if a.question == b.question => match a.question {
            Question::Local | Question::CannotBlock | Question::CannotFail => {
                b.arguments.iter().all(|name| a.arguments.contains(name))
            }
            _ => a.arguments == b.arguments,
        },
        (false, false) => {
            matches!(a.question, Question::Always | Question::CannotBlock)
                && b.question == Question::Never
                && a.arguments.contains(&b.arguments[0])
        }
        _ => false,
    };
    let mut pairs =
        rule.conditions.iter().flat_map(|a| rule.conditions.iter().map(move |b| (a, b)));
    let (a, b) = pairs.find(|(a, b)| excludes(a, b))?;
    let warning = Diagnostic::warning(format!("`{}` can never match", rule.name));
    Some(warning.mark(a.at.clone(), "where this holds").mark(b.at.clone(), "this does not"))
}

fn shadowed(system: &RuleSystem, index: usize) -> Option<Diagnostic> {
    let rule = &system.rules[index];
    let takes_all = |&earlier: &usize| {
        let first = &system.rules[earlier];
        let same_state = |a: usize, b: usize| a == b && first.states[a].mark == rule.states[b].mark;
        let same = |(a, b): (&Arrow, &Arrow)| {
            a.action == b.action && same_state(a.source, b.source) && same_state(a.target, b.target)
        };
        let size = |rule: &Rule| (rule.left.len(), rule.marked(|mark| mark != Mark::New).count());
        first.conditions.is_empty()
            && (first.host == rule.host && size(first) == size(rule))
            && first.left.iter().zip(&rule.left).all(same)
            && !system.is_in_laws(earlier)
    };
    let could_be = !rule.left.is_empty() && !system.is_in_laws(index);
    let first = &system.rules[(0..index).filter(|_| could_be).find(takes_all)?];
    let warning = rule.at.clone().warning(format!("`{}` can never match", rule.name));
    Some(warning.mark(first.at.clone(), "this rule has the same left pattern, and goes first"))
}

/// A rule that is part of a larger change may well leave its own process as it is.
fn idle(system: &RuleSystem, index: usize) -> Option<Diagnostic> {
    let rule = &system.rules[index];
    let stands_alone = system.additions.is_empty() && !system.is_in_laws(index);
    (stands_alone && rule.changes_nothing()).then(|| {
        let message = format!("`{}` changes nothing", rule.name);
        Diagnostic::warning(message).mark(rule.at.clone(), "its two patterns are the same")
    })
}
