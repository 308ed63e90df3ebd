//! Goes down the ladder: the rule check, then the changed processes, then both whole models.

use super::goal::read_under;
use super::reverify::{holds, reverify};
use super::{Check, Components, Goal, GroupCheck, Observer, Rung, Settings, StageCheck, Verdict};
use crate::model::Model;
use crate::transform::{self, Condition, Report, RuleSystem, Stage, Transformation};
use crate::verify::{Bound, bind};
use reglue_base::{Budget, Error, Result};
use reglue_rules::components::{compare_machines, compare_networks};
use reglue_rules::slco::{Named, passes};
use reglue_rules::{Renaming, check};
use reglue_slco::Likeness;
use reglue_slco::syntax::Type;
use std::borrow::Cow;

/// The rule check alone. "Preserved" then holds of every model that meets [`RuleSystem::conditions`].
pub fn for_all_models<'a>(
    transformation: &'a Transformation,
    goal: &'a Goal,
    budget: &Budget,
) -> Result<Check<'a>> {
    let mut result = Check::new(goal);
    let mut observer = goal.observer();
    for stage in &transformation.stages {
        let mut found = StageCheck::new(stage, &observer);
        if let Stage::Rules(system) = stage {
            found.groups =
                goal.allows_relations().then(|| check(system, &observer, budget)).transpose()?;
            observer = observer.perhaps_after(&system.renaming_in_any_model());
        }
        found.settled_by = found.rules_pass().then_some(Rung::Rules);
        result.stages.push(found);
    }
    if result.stages.iter().all(|stage| stage.settled_by.is_some()) {
        result.verdict = Verdict::Preserved;
    }
    if let ([Stage::Rules(system)], Some(properties)) =
        (&transformation.stages[..], goal.properties())
        && system.additions.is_empty()
    {
        result.reads_as = Some(read_under(properties, std::slice::from_ref(&system.renaming))?)
            .filter(|read| read.to_string() != properties.to_string());
    }
    Ok(result)
}

/// Applies the transformation to `model`, and explores only if nothing cheaper settles every stage.
pub fn for_model<'a>(
    transformation: &'a Transformation,
    goal: &'a Goal,
    model: &Model,
    settings: &Settings,
    budget: &Budget,
) -> Result<Check<'a>> {
    transform::refuse_unknown_rules(transformation, &settings.bindings)?;
    let mut result = Check::new(goal);
    let (mut current, mut observer, mut renamings) =
        (Cow::Borrowed(model), goal.observer(), Vec::new());
    let mut bound = bind_goal(goal, model)?;
    for stage in &transformation.stages {
        let named = named(bound.as_ref());
        let (next, mut report) =
            transform::apply_stage(stage, &current, &settings.bindings, &named, budget)?;
        let next_bound =
            bind_goal(goal, &next).map_err(|error| in_new_model(error, stage.name()))?;
        let next_observer = observer.after(&report.renaming);
        let change = Change {
            models: [&current, &next],
            bound: [bound.as_ref(), next_bound.as_ref()],
            observers: [&observer, &next_observer],
        };
        let mut found = StageCheck::new(stage, &observer);
        if goal.allows_relations() {
            match stage {
                Stage::Rules(system) => {
                    change.settle_rules(system, &mut report, &mut found, budget)?
                }
                Stage::Pass(pass) => {
                    found.components = Some({
                        let aligned = current
                            .as_slco()
                            .map(|old| passes::aligned(pass, old))
                            .transpose()?
                            .flatten()
                            .map(Model::from);
                        let old = aligned.as_ref().unwrap_or(&current);
                        let old_bound = bind_goal(goal, old)?;
                        Change {
                            models: [old, &next],
                            bound: [old_bound.as_ref(), next_bound.as_ref()],
                            ..change
                        }
                        .validate(&report.renaming, budget)?
                    })
                }
            }
        }
        if matches!(found.components, Some(Components::Related(_)))
            || (found.settled_by.is_none() && !report.changed())
        {
            found.settled_by = Some(Rung::Components);
        }
        renamings.push(report.renaming.clone());
        result.stages.push(StageCheck { report: Some(report), ..found });
        (current, observer, bound) = (Cow::Owned(next), next_observer, next_bound);
    }
    let reports = result.stages.iter().flat_map(|stage| &stage.report);
    let renaming = reports.filter(|report| !report.renaming.pairs.is_empty());
    let replaced = renaming.flat_map(|report| report.channels.iter().flatten());
    let replaced = replaced.map(String::as_str).collect();
    renamings
        .extend(current.as_slco().map(|last| Renaming::of_extinct_steps(&replaced, last.syntax())));
    let rung =
        result.stages.iter().map(|stage| stage.settled_by.unwrap_or(Rung::Reverification)).max();
    result.conclude(rung.unwrap_or(Rung::Rules), [model, &current], &renamings, settings, budget)
}

/// Compares a model with a version that was edited by hand.
pub fn for_edit<'a>(
    before: &Model,
    after: &Model,
    goal: &'a Goal,
    settings: &Settings,
    budget: &Budget,
) -> Result<Check<'a>> {
    let mut result = Check::new(goal);
    let (old, new, observer) = (bind_goal(goal, before)?, bind_goal(goal, after)?, goal.observer());
    let change = Change {
        models: [before, after],
        bound: [old.as_ref(), new.as_ref()],
        observers: [&observer; 2],
    };
    if goal.allows_relations() {
        result.edit = Some(change.validate(&Renaming::default(), budget)?);
    }
    let rung = if matches!(result.edit, Some(Components::Related(_))) {
        Rung::Components
    } else {
        Rung::Reverification
    };
    result.conclude(rung, [before, after], &[], settings, budget)
}

fn bind_goal(goal: &Goal, model: &Model) -> Result<Option<Bound>> {
    goal.properties().map(|properties| bind(model, properties)).transpose()
}

pub(crate) fn named(bound: Option<&Bound>) -> Named {
    let predicates = || bound.iter().flat_map(|bound| &bound.predicates);
    Named {
        control_states: predicates()
            .flat_map(|predicate| predicate.control_states.iter().cloned())
            .collect(),
        variables: predicates().flat_map(|predicate| predicate.variables.iter().cloned()).collect(),
    }
}

fn in_new_model(error: Error, stage: &str) -> Error {
    let Error::Input(problems) = error else { return error };
    let why = format!("the property must also make sense in the model that `{stage}` makes");
    Error::Input(problems.into_iter().map(|problem| problem.help(&why)).collect())
}

/// A model before and after one stage, with the property as it applies to each.
struct Change<'a> {
    models: [&'a Model; 2],
    bound: [Option<&'a Bound>; 2],
    observers: [&'a Observer; 2],
}

impl Change<'_> {
    /// False if the property ranges over machines or their states, and those have changed.
    fn keeps_the_formula(&self) -> bool {
        let [old, new] = self.bound.map(|bound| bound.map(|bound| bound.properties.to_string()));
        old == new
    }

    fn settle_rules(
        &self,
        system: &RuleSystem,
        report: &mut Report,
        found: &mut StageCheck,
        budget: &Budget,
    ) -> Result<()> {
        if !self.keeps_the_formula() {
            report.violate(Condition::A6, system.at.clone().warning("the property ranges over machines or control states, and this changes which there are"));
        }
        let mut groups = check(system, self.observers[0], budget)?;
        // The property may see less of the channels that were in fact replaced than of channels in general.
        if !groups.iter().all(GroupCheck::passed)
            && report.channels.iter().any(|names| !names.is_empty())
        {
            let each = report
                .channels
                .iter()
                .map(|names| check(&system.for_channels(names), self.observers[0], budget));
            let each = each.collect::<Result<Vec<_>>>()?.concat();
            groups = if each.iter().all(GroupCheck::passed) { each } else { groups };
        }
        found.groups = Some(groups);
        if found.rules_pass() && report.violations.is_empty() {
            found.settled_by = Some(Rung::Rules);
        } else if report.changed() && report.meets(Condition::A4) && report.meets(Condition::A5) {
            found.components = Some(self.compare_components(budget)?);
        }
        Ok(())
    }

    fn compare_components(&self, budget: &Budget) -> Result<Components> {
        match (self.models.map(Model::as_slco), self.models.map(transform::as_network)) {
            _ if !self.keeps_the_formula() => Ok(Components::Incomparable(
                "the machines or states that the property ranges over change".into(),
            )),
            ([Some(old), Some(new)], _) => compare_machines(
                [old.syntax(), new.syntax()],
                self.observers,
                &named(self.bound[0]),
                budget,
            ),
            (_, [Some(old), Some(new)]) => compare_networks([&old, &new], self.observers, budget),
            _ => Ok(Components::Incomparable("only one of the models is in SLCO".into())),
        }
    }

    /// The second rung for a change that no rules describe.
    fn validate(&self, renaming: &Renaming, budget: &Budget) -> Result<Components> {
        if self.keeps_the_formula() && self.has_same_steps(renaming) {
            Ok(Components::Related(Vec::new()))
        } else {
            self.compare_components(budget)
        }
    }

    /// Whether the two step programs show the models to be strongly bisimilar.
    fn has_same_steps(&self, renaming: &Renaming) -> bool {
        let ([Some(old), Some(new)], []) = (self.models.map(Model::as_slco), &renaming.pairs[..])
        else {
            return false;
        };
        let [a, b] = self.bound.map(|bound| {
            bound
                .into_iter()
                .flat_map(|bound| &bound.predicates)
                .map(|predicate| predicate.expr.clone())
        });
        match reglue_slco::same_steps(old, new, &a.zip(b).collect::<Vec<_>>()) {
            Likeness::Same => true,
            Likeness::StringsNumbered => {
                let mut with_strings = old
                    .syntax()
                    .channels
                    .iter()
                    .filter(|channel| channel.types.contains(&Type::String));
                with_strings.all(|channel| self.observers[0].ignores_values_on(&channel.name.text))
            }
            Likeness::Unknown => false,
        }
    }
}

impl<'a> StageCheck<'a> {
    fn new(stage: &'a Stage, observer: &Observer) -> Self {
        StageCheck {
            stage,
            observer: observer.clone(),
            groups: None,
            report: None,
            components: None,
            settled_by: None,
        }
    }
}

impl<'a> Check<'a> {
    fn new(goal: &'a Goal) -> Self {
        Check {
            verdict: Verdict::NotProved,
            decided_by: Rung::Rules,
            goal,
            relation: goal.observer().relation,
            stages: Vec::new(),
            edit: None,
            reads_as: None,
            reverification: None,
            held_before: None,
            warnings: Vec::new(),
        }
    }

    fn conclude(
        mut self,
        rung: Rung,
        models: [&Model; 2],
        renamings: &[Renaming],
        settings: &Settings,
        budget: &Budget,
    ) -> Result<Self> {
        let properties = self.goal.properties();
        let renamed = properties.map(|properties| read_under(properties, renamings)).transpose()?;
        (self.verdict, self.decided_by) = (Verdict::Preserved, rung);
        if rung == Rung::Reverification {
            let found =
                reverify(models, self.goal, renamed.as_ref(), renamings, &settings.search, budget)?;
            (self.verdict, self.held_before) = (found.verdict(), found.before());
            self.warnings.extend(found.warnings().iter().cloned());
            self.reverification = Some(found);
        } else if let Some(properties) = properties.filter(|_| settings.require_holds) {
            self.held_before =
                Some(holds(models[0], properties, &settings.search, budget)?.holds());
        }
        self.reads_as = renamed
            .filter(|renamed| Some(renamed.to_string()) != properties.map(ToString::to_string));
        Ok(self)
    }
}
