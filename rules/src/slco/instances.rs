//! Applies a rule system that replaces or adds parts of a model: once for each channel, or machine, that qualifies.
//!
//! The instances are applied one after the other, each with conditions A2 and A7 of its own.

use super::additions::{Naming, ends, is_system_statement, own_class};
use super::conditions::{Changed, Named, check_matches, class_of, port_of, variables};
use super::machine::{Rewritten, Target};
use super::value::{Binding, Value};
use crate::{Action, Condition, Guide, Host, Report, Rule, RuleSystem};
use reglue_base::{Budget, Diagnostic, Limit, Result, Severity};
use reglue_lts::Term;
use reglue_slco::Scope;
use reglue_slco::syntax::{Class, Machine, Model, Name};

const MAX_CANDIDATES: usize = 100_000;

/// A choice of channels and objects, and of the machine if no channel fixes it.
#[derive(Clone, Default)]
struct Candidate {
    given: Binding,
    channels: Vec<Name>,
    machine: Option<Name>,
}

/// A machine in which an instance's rules matched.
struct Edit<'a> {
    host: &'a Host,
    object: Name,
    index: usize,
    rewritten: Rewritten<'a>,
}

pub(super) fn apply_each(
    system: &RuleSystem,
    model: &mut Model,
    named: &Named,
    changed: &mut Changed,
    report: &mut Report,
    guide: &mut Guide,
    budget: &Budget,
) -> Result<()> {
    let mut hosts: Vec<&Host> = Vec::new();
    let mut existing: Vec<Name> = Vec::new();
    for host in system.rules.iter().filter_map(|rule| rule.host.as_ref()) {
        hosts.extend((!hosts.contains(&host)).then_some(host));
    }
    for object in ends(&system.additions.replaced)
        .map(|end| end.object.clone())
        .chain(hosts.iter().map(|host| Name::new(&host.object)))
    {
        existing.extend((!existing.contains(&object)).then_some(object));
    }
    let is_chosen = system.additions.replaced.iter().all(|channel| !channel.name.is_metavariable());
    let (mut gone, mut passed_over) = (Vec::new(), Vec::<(Vec<Name>, usize, Diagnostic)>::new());
    let candidates = candidates(system, &hosts, &existing, model)?;
    if candidates.is_empty()
        && let Some(channel) = system.additions.replaced.first()
    {
        report.notes.push(Diagnostic {
            severity: Severity::Note,
            ..channel.name.at.warning("the model has no channel of this name, kind and direction")
        });
    }
    for candidate in candidates {
        budget.check_time()?;
        if candidate.channels.iter().any(|channel| gone.contains(channel)) {
            continue;
        }
        let naming = Naming::new(&system.additions, &existing, &candidate.given, model, &gone);
        let checkpoint = guide.checkpoint();
        let edits = rewrite(system, &hosts, (&candidate, &naming), model, guide, budget)?;
        if let Some(problem) = unreplaced_use(system, &naming, &edits, model) {
            guide.withdraw(checkpoint, &problem.message);
            let matched = edits.iter().map(|edit| edit.rewritten.matches.len()).sum();
            passed_over.push((candidate.channels, matched, problem));
            continue;
        } else if edits.is_empty() {
            continue;
        }
        for edit in &edits {
            let class = class_of(model, &edit.object).expect("its machine was just rewritten");
            let machine = &class.machines[edit.index];
            check_matches(
                &edit.object,
                (machine, &Scope::new(class, machine)),
                &edit.rewritten,
                named,
                report,
            );
            check_privacy(system, edit, &edits, class, named, report);
            edit.rewritten.count(report);
            changed.insert((edit.object.clone(), edit.rewritten.machine.name.clone()));
        }
        let signals = signals(&edits);
        for edit in edits {
            own_class(model, &edit.object).machines[edit.index] = edit.rewritten.machine;
        }
        naming.install(&system.additions, &signals, model)?;
        let renaming = system
            .renaming
            .with_channels(|channel| Some(Term::leaf(&naming.channels.get(channel)?.text)));
        let signals: Vec<Term> = signals.iter().map(|signal| Term::leaf(&signal.text)).collect();
        let channels = naming.channels.values().map(|name| name.text.as_str()).collect();
        let spelt_out = renaming.with_signals(&signals).without_extinct_steps(&channels, model);
        report.renaming.pairs.extend(spelt_out.pairs.iter().cloned());
        if let Some(action) = spelt_out.first_action_read_otherwise(&report.renaming) {
            let message = format!("`{action}` already stands for a step on another channel");
            report.violate(Condition::A3, system.at.clone().warning(message));
        }
        report.channels.push(candidate.channels.iter().map(Name::to_string).collect());
        gone.extend(candidate.channels);
    }
    // Of the directions in which a channel was tried, the one that came closest explains best.
    passed_over.sort_by_key(|(_, matched, _)| std::cmp::Reverse(*matched));
    for (channels, _, mut problem) in passed_over {
        if !channels.iter().any(|channel| gone.contains(channel)) {
            problem.severity = if is_chosen { Severity::Warning } else { Severity::Note };
            report.notes.push(problem);
            gone.extend(channels);
        }
    }
    Ok(())
}

fn candidates(
    system: &RuleSystem,
    hosts: &[&Host],
    existing: &[Name],
    model: &Model,
) -> Result<Vec<Candidate>> {
    let mut found = vec![Candidate::default()];
    let mut refine = |options: &dyn Fn(&Candidate) -> Vec<Candidate>| {
        found = found.iter().flat_map(options).take(MAX_CANDIDATES + 1).collect();
        let too_many = || {
            Limit::Size(format!(
                "`{}` fits the model in more than {MAX_CANDIDATES} ways",
                system.name
            ))
        };
        if found.len() > MAX_CANDIDATES { Err(too_many()) } else { Ok(()) }
    };
    for pattern in &system.additions.replaced {
        refine(&|so_far| {
            let unused =
                model.channels.iter().filter(|channel| !so_far.channels.contains(&channel.name));
            let tries = unused.flat_map(|channel| [(channel, false), (channel, true)]).filter_map(
                |(channel, turned)| {
                    let mut candidate = so_far.clone();
                    candidate.channels.push(channel.name.clone());
                    candidate.given.match_channel(pattern, channel, turned).then_some(candidate)
                },
            );
            tries.collect()
        })?;
    }
    for pattern in existing {
        refine(&|so_far| {
            // A replaced channel has mostly named the object already.
            let named = so_far.given.name(pattern).filter(|name| !name.is_metavariable());
            let objects = model
                .objects
                .iter()
                .filter(|object| named.as_ref().is_none_or(|name| *name == object.name));
            let tries = objects.filter_map(|object| {
                let mut candidate = so_far.clone();
                candidate.given.bind_name(pattern, &object.name).then_some(candidate)
            });
            tries.collect()
        })?;
    }
    if let ([host], []) = (hosts, &system.additions.replaced[..]) {
        refine(&|so_far| {
            let machines = so_far
                .given
                .name(&Name::new(&host.object))
                .and_then(|object| class_of(model, &object))
                .map(|class| &class.machines);
            machines
                .into_iter()
                .flatten()
                .map(|machine| Candidate { machine: Some(machine.name.clone()), ..so_far.clone() })
                .collect()
        })?;
    }
    Ok(found)
}

/// Each machine goes to the first host whose rules match in it.
fn rewrite<'a>(
    system: &'a RuleSystem,
    hosts: &[&'a Host],
    (candidate, naming): (&Candidate, &Naming),
    model: &Model,
    guide: &mut Guide,
    budget: &Budget,
) -> Result<Vec<Edit<'a>>> {
    let mut edits: Vec<Edit> = Vec::new();
    for &host in hosts {
        let rules: Vec<(usize, &Rule)> = system
            .rules
            .iter()
            .enumerate()
            .filter(|(_, rule)| rule.host.as_ref() == Some(host))
            .collect();
        let (object, given) = &naming.objects[&host.object];
        let class = class_of(model, object).expect("the object was found in the model");
        let is_allowed = |machine: &Machine| {
            candidate.machine.as_ref().is_none_or(|only| *only == machine.name)
                && host
                    .machine
                    .as_ref()
                    .is_none_or(|name| name.starts_with('$') || *name == machine.name.text)
        };
        for (index, (machine, scope)) in
            Scope::of_machines(class).enumerate().filter(|(_, (machine, _))| is_allowed(machine))
        {
            if !edits.iter().any(|edit| edit.object == *object && edit.index == index) {
                let rewritten = Target { class, machine, scope: &scope, given }
                    .rewrite(&rules, guide, budget)?;
                edits.extend(rewritten.map(|rewritten| Edit {
                    host,
                    object: object.clone(),
                    index,
                    rewritten,
                }));
            }
        }
    }
    Ok(edits)
}

/// A2. A channel with a use that no rule replaces is left alone, since that use would lose its partner.
fn unreplaced_use(
    system: &RuleSystem,
    naming: &Naming,
    edits: &[Edit],
    model: &Model,
) -> Option<Diagnostic> {
    let mut patterns = system
        .additions
        .replaced
        .iter()
        .flat_map(|channel| [(channel, &channel.from), (channel, &channel.to)]);
    patterns.find_map(|(channel, pattern)| {
        let end = naming.end(pattern);
        class_of(model, &end.object)?.machines.iter().enumerate().find_map(|(index, machine)| {
            let edit = edits.iter().find(|edit| edit.object == end.object && edit.index == index && edit.host.object == pattern.object.text);
            let names_port = |action: &Action| matches!(action, Action::Statement(statement) if port_of(statement) == Some(&pattern.port));
            let pairs = edit.iter().flat_map(|edit| &edit.rewritten.matches).flat_map(|applied| applied.rule.left.iter().zip(&applied.steps));
            let replaced: rustc_hash::FxHashSet<usize> = pairs.filter(|(arrow, _)| names_port(&arrow.action)).map(|(_, &step)| step).collect();
            let steps = machine.transitions.iter().flat_map(|t| (0..t.statements.len().max(1)).map(|index| t.statements.get(index)));
            let mut uses = steps.enumerate().filter_map(|(step, statement)| statement.filter(|_| !replaced.contains(&step)));
            let statement = uses.find(|statement| port_of(statement) == Some(&end.port))?;
            let message = format!("the channel `{}` is left as it is: `{}` does not match every use of it", naming.channels[&channel.name.text], system.name);
            Some(statement.at.mark(Diagnostic::warning(message), &format!("no rule replaces this, in {}.{}", end.object, machine.name)))
        })
    })
}

/// A7.
fn check_privacy(
    system: &RuleSystem,
    edit: &Edit,
    edits: &[Edit],
    class: &Class,
    named: &Named,
    report: &mut Report,
) {
    let (object, machine) = (&edit.object, &class.machines[edit.index]);
    if let Some(rival) =
        edits.iter().find(|other| other.host == edit.host && other.index != edit.index)
    {
        let message = format!(
            "{object}.{} and {object}.{} are at the same end, so one may take what is meant for the other",
            machine.name, rival.rewritten.machine.name
        );
        report.violate(Condition::A7, edit.rewritten.matches[0].rule.at.clone().warning(message));
    }
    let scope = Scope::new(class, machine);
    let is_shared = |variable: &Name| {
        let others = class.machines.iter().filter(|other| {
            other.name != machine.name && !other.variables.iter().any(|own| own.name == *variable)
        });
        !scope.find(variable).is_some_and(|found| found.own)
            && others.flat_map(Machine::statements).any(|other| variables(other).contains(variable))
    };
    for applied in &edit.rewritten.matches {
        let arrows = applied.rule.arrows().filter(|arrow| matches!(&arrow.action, Action::Statement(s) if is_system_statement(&system.additions, edit.host, s)));
        for (arrow, name) in arrows.flat_map(|arrow| {
            arrow.action.metavariables().into_iter().map(move |name| (arrow, name))
        }) {
            let Some(used) = applied.binding.get(&format!("${name}")).and_then(Value::as_use)
            else {
                continue;
            };
            let fault = variables(&used).into_iter().find_map(|variable| {
                let named = named
                    .has_variable(object, machine, &scope, &variable)
                    .then_some("which the property names");
                Some(format!(
                    "uses `{variable}`, {}",
                    named.or(is_shared(&variable).then_some("which another machine uses too"))?
                ))
            });
            if let Some(fault) = fault.or_else(|| {
                scope
                    .can_fail(&super::side_conditions::unambiguous(used))
                    .then(|| "may raise an error".into())
            }) {
                let step = applied
                    .steps
                    .first()
                    .map(|&step| edit.rewritten.before.steps[step].place().clone())
                    .unwrap_or_default();
                let problem = step
                    .warning(format!("what {object}.{} passes as `${name}` {fault}", machine.name));
                report.violate(Condition::A7, problem.mark(arrow.at.clone(), "in this statement"));
            }
        }
    }
}

/// The signals that the rules' metavariables stand for.
fn signals(edits: &[Edit]) -> Vec<Name> {
    let mut signals = Vec::new();
    for applied in edits.iter().flat_map(|edit| &edit.rewritten.matches) {
        for metavariable in applied.rule.signals() {
            signals.extend(
                applied
                    .binding
                    .name(&Name::new(metavariable))
                    .filter(|name| !signals.contains(name)),
            );
        }
    }
    signals
}
