//! Lints the transformations of a `.rules` file.

use super::graphs::out_of_reach;
use super::{Analysis, Answer, CriticalPair, Findings};
use crate::transform::{Library, RuleSystem, Settings, Stage, Transformation};
use reglue_base::{Budget, Diagnostic, Location, Result, Severity};
use reglue_rules::critical::{self, Clash};
use reglue_rules::{Action, Entry, Mark, Rule};
use reglue_slco::syntax::{Machine, Statement};

pub(super) fn lint(library: &Library, budget: &Budget) -> Result<Findings> {
    let (entries, mut found, mut systems) = (library.entries()?, Vec::new(), Vec::new());
    if entries.is_empty() {
        // This fails, in the words that every command has for such a file.
        library.transformation(None, &Settings::new())?;
    }
    for (index, entry) in entries.iter().enumerate() {
        found.extend(unused_parameters(entry, entries.get(index + 1)));
        let Transformation { stages, warnings, .. } = resolve(library, entry)?;
        // What a sequence applies is linted where it is defined.
        let is_own = |at: &Location| at.span == entry.name.span && at.text() == entry.name.text();
        if let Some(Stage::Rules(system)) = stages.into_iter().next()
            && is_own(&system.at)
        {
            let analysis = critical::analyse(&system, budget)?;
            found.extend(warnings);
            found.extend(crate::evidence::flaws(&system));
            found.extend(system.rules.iter().flat_map(idle_states));
            found.extend(idle_additions(&system));
            found.extend(analysis.pairs.iter().map(|pair| note(&system, pair)));
            systems.push((*system, analysis));
        }
    }
    Ok(Findings { systems, ..found.into() })
}

/// A parameter that cannot stay open gets the value of an `expect` line, or else its own name.
fn resolve(library: &Library, entry: &Entry) -> Result<Transformation> {
    let with = |settings: &Settings| library.transformation(Some(entry.name.text()), settings);
    with(&Settings::new()).or_else(|problem| {
        let open = entry.parameters.iter().filter(|(_, default)| default.is_none());
        let named: Settings = open.map(|(name, _)| (name.clone(), name.clone())).collect();
        let expected = entry.expectations.iter().map(|line| &line.settings);
        expected.chain([&named]).find_map(|settings| with(settings).ok()).ok_or(problem)
    })
}

fn unused_parameters(entry: &Entry, next: Option<&Entry>) -> impl Iterator<Item = Diagnostic> {
    let text = entry.name.source.text();
    let text = &text[entry.name.span.end..next.map_or(text.len(), |next| next.name.span.start)];
    let is_used = move |name: &str| {
        let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        text.split('$')
            .skip(1)
            .filter_map(|rest| rest.strip_prefix(name))
            .any(|rest| !goes_on(rest))
    };
    entry.parameters.iter().filter(move |(name, _)| !is_used(name)).map(|(name, _)| {
        let warning = entry.name.clone().warning(format!("the parameter `{name}` is never used"));
        warning.help(format!("it is written `${name}` where it is used"))
    })
}

fn idle_states(rule: &Rule) -> Vec<Diagnostic> {
    let is_alone =
        |state: &usize| rule.arrows().all(|it| it.source != *state && it.target != *state);
    let alone = (0..rule.states.len()).filter(is_alone).map(|state| {
        let state = &rule.states[state];
        state.at.clone().warning(format!("`{state}` is marked, but is in neither pattern"))
    });
    let kept = rule.marked(|mark| mark != Mark::New);
    let steps = rule.right.iter().map(|arrow| (arrow.source, arrow.target));
    let lost = out_of_reach(rule.states.len(), kept, steps).into_iter();
    let lost = lost.map(|state| &rule.states[state]).filter(|state| state.name.is_some());
    let lost =
        lost.map(|it| it.at.clone().warning(format!("the new state `{it}` cannot be reached")));
    alone.chain(lost).collect()
}

fn idle_additions(system: &RuleSystem) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for process in &system.processes {
        let steps = process.arrows.iter().map(|arrow| (arrow.source, arrow.target));
        let lost = out_of_reach(process.states.len(), [0], steps);
        let first = process.arrows.iter().find(|arrow| lost.binary_search(&arrow.source).is_ok());
        found.extend(first.map(|arrow| {
            arrow.at.clone().warning(format!("`{}` can never take this step", process.name))
        }));
    }
    let additions = &system.additions;
    let machines =
        || additions.objects.iter().chain(&additions.extensions).flat_map(|it| &it.machines);
    found.extend(machines().flat_map(|it| super::slco::unreachable_states(it, |_| false)));
    let in_rules = system.rules.iter().flat_map(|rule| &rule.right).filter_map(|arrow| {
        if let Action::Statement(statement) = &arrow.action { Some(statement) } else { None }
    });
    let statements = in_rules.chain(machines().flat_map(Machine::statements));
    let ports: Vec<_> = statements.filter_map(Statement::port).collect();
    let idle = (additions.channels.iter()).filter(|channel| {
        !ports.contains(&&channel.from.port) && !ports.contains(&&channel.to.port)
    });
    found.extend(idle.map(|channel| super::slco::unused("added channel", &channel.name)));
    found
}

fn note(system: &RuleSystem, pair: &CriticalPair) -> Diagnostic {
    let mut note = Diagnostic::new(Severity::Note, pair.describe(system));
    for (index, placement) in pair.rules.iter().zip(&pair.overlap.matches) {
        let rule = &system.rules[*index];
        let place = match pair.clash {
            Clash::Step(step) => {
                placement.steps.iter().position(|&at| at == step).map(|own| &rule.left[own].at)
            }
            Clash::Deleted(state) | Clash::Entered(state) | Clash::Left(state) => {
                let own = placement.states.iter().position(|&at| at == Some(state));
                own.map(|own| &rule.states[own].at)
            }
        };
        let place = place.unwrap_or(&rule.at);
        if note.marks.iter().all(|(known, _)| known.span != place.span) {
            note = note.mark(place.clone(), "");
        }
    }
    let [first, second] = pair.rules;
    let decider = match first == second {
        true => "the order in the model decides which is applied".to_owned(),
        false => format!("`{}` is written first, and wins", system.rules[first].name),
    };
    note.help(format!("the smallest overlap is  {}", pair.overlap)).help(
        match pair.changes_result {
            Answer::No => "either gives the same result".to_owned(),
            Answer::May => format!("the results may differ; {decider}"),
            Answer::Yes => format!("the results differ; {decider}"),
        },
    )
}

/// What the critical pairs of a rule system come to, in a line.
pub(super) fn summary(system: &RuleSystem, analysis: &Analysis) -> String {
    let pairs = super::report::counted(analysis.pairs.len(), "critical pair");
    let pairs =
        if analysis.complete { pairs } else { format!("{pairs} before the search's limit") };
    let depends = ["does not depend", "may depend", "depends"][analysis.depends_on_order as usize];
    let why = analysis.proviso.map(|reason| format!(" ({reason})")).unwrap_or_default();
    let again = ["finds no match", "may match", "can match"][analysis.matches_again as usize];
    format!(
        "{}: {pairs}; the result {depends} on the order of matches{why}; applying it again {again}",
        system.name
    )
}
