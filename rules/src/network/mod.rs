//! Applies a rule system to a network of LTSs.

mod assemble;
mod binding;
mod conditions;
mod labels;

pub use binding::Bindings;

use crate::rewrite::{Matches, Rewriter};
use crate::system::rules_of;
use crate::{Action, Guide, Member, Report, Rule, RuleSystem, terms};
use labels::{Component, RightLabel};
use reglue_base::{Budget, Diagnostic, Result, Severity};
use reglue_lts::{Label, Law, Network};
use reglue_slco::syntax::StatementKind;
use rustc_hash::FxHashMap;

/// The laws that use each action of each process.
type LawIndex<'a> = FxHashMap<(usize, Label), Vec<&'a Law>>;

/// A group, bound to a set of processes.
struct Bound<'a> {
    group: &'a [Member],
    /// The process of each of its rules.
    processes: Vec<usize>,
    /// The applied matches of each of its rules.
    matches: Vec<Matches<'a, Vec<RightLabel>>>,
}

/// The transformed network, with the original's processes first, and what applying the rules found.
pub fn apply(
    system: &RuleSystem,
    network: &Network,
    chosen: &Bindings,
    budget: &Budget,
) -> Result<(Network, Report)> {
    apply_guided(system, network, chosen, &mut Guide::default(), budget)
}

/// As [`apply`], but as `guide` says.
pub fn apply_guided(
    system: &RuleSystem,
    network: &Network,
    chosen: &Bindings,
    guide: &mut Guide,
    budget: &Budget,
) -> Result<(Network, Report)> {
    refuse_slco(system)?;
    let components: Vec<Component> = network.processes.iter().map(Component::new).collect();
    let mut rewriters: Vec<Rewriter> = (network.processes.iter().enumerate())
        .map(|(index, process)| {
            Rewriter::guided(&process.lts, guide, || labels::legend(network, index))
        })
        .collect();
    let groups = system.groups();
    let mut applied = Vec::new();
    for group in &groups {
        let has_match = |rule: usize, process: usize| {
            let (rule, component) = (&system.rules[rule], &components[process]);
            Ok(Rewriter::new(&component.process.lts)
                .take(rule, &mut component.for_rule(rule), budget)?
                .iter()
                .len()
                > 0)
        };
        let bindings = binding::bind(system, group, network, &components, chosen, has_match)?;
        applied.extend(bindings.into_iter().map(|processes| Bound {
            group,
            processes,
            matches: Vec::new(),
        }));
    }

    let mut report = Report::new(system);
    for (index, rule) in system.rules.iter().enumerate() {
        let mut tried = Vec::new();
        for bound in applied.iter_mut().filter(|bound| bound.group.contains(&Member::Rule(index))) {
            let process = bound.processes[bound.matches.len()];
            let matches =
                rewriters[process].take(rule, &mut components[process].for_rule(rule), budget)?;
            matches
                .conflict
                .iter()
                .for_each(|states| report.note_conflict(rule, states, &components[process]));
            report.matches[index] += matches.iter().len();
            bound.matches.push(matches);
            tried.push(process);
        }
        if tried.is_empty() {
            report.note(rule, format!("`{}` applies nowhere: the model has no law with the actions that the left laws name", rule.name));
        }
        for process in tried.into_iter().filter(|_| report.matches[index] == 0).collect::<Vec<_>>()
        {
            for candidate in rewriters[process].candidates(
                rule,
                &mut components[process].for_rule(rule),
                1,
                budget,
            )? {
                report.note_near_miss(rule, &candidate, &components[process]);
            }
        }
    }
    for (rewriter, process) in rewriters.iter_mut().zip(&network.processes) {
        rewriter.hand_in(guide, std::iter::empty());
        if rewriter.deletes(process.lts.initial()) {
            let message = format!(
                "the initial state of {} is deleted, so the result starts in its state 0",
                process.name
            );
            report.notes.push(Diagnostic::new(Severity::Note, message));
        }
    }
    applied.retain(|bound| bound.matches.iter().any(|matches| matches.iter().len() > 0));
    debug_assert!(applied.iter().all(|bound| bound.matches.len() == rules_of(bound.group).len()));

    let mut model_laws = LawIndex::default();
    for law in &network.laws {
        law.participants
            .iter()
            .for_each(|&participant| model_laws.entry(participant).or_default().push(law));
    }
    applied.iter().for_each(|bound| {
        conditions::check_laws(system, bound, &components, &model_laws, &mut report)
    });
    if report.changed() {
        report.renaming = system.renaming.clone();
        crate::renaming::check_is_new(
            system,
            network.laws.iter().map(|law| terms::of_label(&law.result)),
            &mut report,
        );
    }
    Ok((
        assemble::assemble(
            system,
            network,
            &components,
            &model_laws,
            (&rewriters, &applied),
            budget,
        )?,
        report,
    ))
}

/// The first thing in `system` that has a meaning only on SLCO models.
pub fn needs_slco(system: &RuleSystem) -> Option<Diagnostic> {
    let is_slco = |action: &Action| matches!(action, Action::Statement(statement) if !matches!(statement.kind, StatementKind::Delay(_)));
    let statements = system
        .rules
        .iter()
        .flat_map(Rule::arrows)
        .filter(|arrow| is_slco(&arrow.action))
        .map(|arrow| &arrow.at);
    let conditions =
        system.rules.iter().flat_map(|rule| &rule.conditions).map(|condition| &condition.at);
    let additions = (!system.additions.is_empty()).then_some(&system.at);
    let first = additions.into_iter().chain(statements).chain(conditions).next()?;
    Some(
        first
            .clone()
            .error("this applies only to SLCO models, and the model is made of LTSs")
            .help("a label that is not a plain term goes in quotes"),
    )
}

fn refuse_slco(system: &RuleSystem) -> Result<()> {
    needs_slco(system).map_or(Ok(()), |problem| Err(problem.into()))
}
