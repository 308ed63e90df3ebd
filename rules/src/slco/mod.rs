//! Applies a rule system to an SLCO model.

mod additions;
pub(crate) mod conditions;
pub(crate) mod graph;
mod instances;
mod instantiate;
mod machine;
pub mod passes;
mod side_conditions;
mod signals;
pub(crate) mod unify;
mod value;

pub(crate) use additions::{bound_by_channels, ends, is_system_statement};
pub use conditions::Named;
pub(crate) use side_conditions::unambiguous;

use crate::{Action, Guide, Report, Rule, RuleSystem, terms};
use conditions::Changed;
use machine::Target;
use reglue_base::{Budget, Diagnostic, Error, Result};
use reglue_lts::Term;
use reglue_slco::syntax::{self, Machine, StatementKind};
use reglue_slco::{Model, Scope};
use value::Binding;

/// The transformed model, and what applying the rules found.
///
/// `named` is what a property names in it. Only the report depends on that, so a check speaks of the model that `apply` writes.
pub fn apply(
    system: &RuleSystem,
    model: &Model,
    named: &Named,
    budget: &Budget,
) -> Result<(Model, Report)> {
    apply_guided(system, model, named, &mut Guide::default(), budget)
}

/// As [`apply`], but as `guide` says.
pub fn apply_guided(
    system: &RuleSystem,
    model: &Model,
    named: &Named,
    guide: &mut Guide,
    budget: &Budget,
) -> Result<(Model, Report)> {
    if guide.plain {
        let problem =
            Diagnostic::error("plain rewriting is for labelled graphs, and this model is in SLCO");
        return Err(problem.help("`reglue explore MODEL -o FILE.aut` writes its LTS").into());
    }
    if let Some(problem) = needs_network(system) {
        return Err(problem.into());
    }
    let (mut tree, mut report, mut changed) =
        (model.syntax().clone(), Report::new(system), Changed::default());
    if system.additions.is_empty() {
        rewrite_classes(system, &mut tree, named, &mut changed, &mut report, guide, budget)?;
        report.renaming.pairs.extend(
            system
                .renaming
                .pairs
                .iter()
                .filter(|_| report.matches.iter().any(|&count| count > 0))
                .cloned(),
        );
    } else {
        instances::apply_each(system, &mut tree, named, &mut changed, &mut report, guide, budget)?;
    }
    declare_actions(&mut tree);
    for version in [model.syntax(), &tree] {
        conditions::check_partners(version, &changed, &mut report);
    }
    crate::renaming::check_is_new(
        system,
        surviving_labels(model.syntax(), &report.channels.concat()),
        &mut report,
    );
    match Model::from_syntax(tree) {
        Ok(transformed) => Ok((transformed, report)),
        Err(Error::Input(problems)) => {
            let why = format!("this is in the model that `{}` makes", system.name);
            Err(Error::Input(problems.into_iter().map(|problem| problem.help(&why)).collect()))
        }
        Err(limit) => Err(limit),
    }
}

/// Rules that add nothing are applied to each class once, whatever objects it has.
fn rewrite_classes(
    system: &RuleSystem,
    tree: &mut syntax::Model,
    named: &Named,
    changed: &mut Changed,
    report: &mut Report,
    guide: &mut Guide,
    budget: &Budget,
) -> Result<()> {
    let rules: Vec<(usize, &Rule)> = system.rules.iter().enumerate().collect();
    let given = &Binding::default();
    let (objects, mut replacements) = (conditions::objects_by_class(&tree.objects), Vec::new());
    for (class_index, class) in tree.classes.iter().enumerate() {
        let objects = || objects.get(&class.name).into_iter().flatten().copied();
        for (index, (machine, scope)) in Scope::of_machines(class).enumerate() {
            let scope = &scope;
            let Some(rewritten) =
                Target { class, machine, scope, given }.rewrite(&rules, guide, budget)?
            else {
                continue;
            };
            rewritten.count(report);
            for object in objects() {
                conditions::check_matches(object, (machine, scope), &rewritten, named, report);
                changed.insert((object.clone(), machine.name.clone()));
            }
            replacements.push((class_index, index, rewritten.machine));
        }
    }
    for &(_, rule) in
        rules.iter().filter(|(index, _)| report.matches[*index] == 0).collect::<Vec<_>>()
    {
        for class in &tree.classes {
            for (machine, scope) in Scope::of_machines(class) {
                Target { class, machine, scope: &scope, given }
                    .note_near_miss(rule, report, budget)?;
            }
        }
    }
    for (class, index, machine) in replacements {
        tree.classes[class].machines[index] = machine;
    }
    Ok(())
}

fn declare_actions(tree: &mut syntax::Model) {
    let mut declared: rustc_hash::FxHashSet<_> = tree.actions.iter().cloned().collect();
    for statement in
        tree.classes.iter().flat_map(|class| &class.machines).flat_map(Machine::statements)
    {
        if let StatementKind::Action(name) = &statement.kind
            && declared.insert(name.clone())
        {
            tree.actions.push(name.clone());
        }
    }
}

/// The labels of the old model, but for those of channels that were replaced.
fn surviving_labels<'a>(
    old: &'a syntax::Model,
    replaced: &'a [String],
) -> impl Iterator<Item = Term> + 'a {
    let statements =
        old.classes.iter().flat_map(|class| &class.machines).flat_map(Machine::statements);
    let actions = statements.filter_map(|statement| {
        if let StatementKind::Action(name) = &statement.kind {
            Some(Term::leaf(&name.text))
        } else {
            None
        }
    });
    let replaced: rustc_hash::FxHashSet<_> = replaced.iter().collect();
    let kept = old.channels.iter().filter(move |channel| !replaced.contains(&channel.name.text));
    actions
        .chain(kept.flat_map(|channel| crate::renaming::labels_on(Term::leaf(&channel.name.text))))
}

/// The first thing in `system` that has a meaning only on networks of LTSs.
pub fn needs_network(system: &RuleSystem) -> Option<Diagnostic> {
    if let Some(law) = system.left_laws.iter().chain(&system.right_laws).next() {
        let problem = law
            .at
            .clone()
            .error("laws apply only to .aut and .exp models; SLCO's actions do not synchronise");
        return Some(problem.help("for SLCO, use `replace channel` and `add channel`"));
    }
    let is_no_name = |term: &Term| match term {
        Term::Hole(_) => false,
        Term::Node(name, _) => {
            let is_word = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            !is_word || syntax::is_reserved(name) || !terms::arguments(term).is_empty()
        }
    };
    let arrow = system
        .rules
        .iter()
        .flat_map(|rule| &rule.right)
        .find(|arrow| Action::term(&arrow.action).is_some_and(is_no_name))?;
    Some(arrow.at.clone().error(format!(
        "`{}` cannot be an action of an SLCO model, where actions are plain names",
        arrow.action
    )))
}
