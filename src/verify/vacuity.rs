//! Warnings that a property may hold, or fail, for another reason than its author had in mind.

use super::watch::templates;
use super::{Task, Verdict};
use crate::model::Model;
use reglue_base::{Diagnostic, Result, nearest};
use reglue_logic::{Mention, Properties, Property, excerpt};
use reglue_lts::Term;
use std::collections::BTreeSet;

const MOST_UNKNOWN: usize = 20;

/// Actions that no step of the model can have.
pub(super) fn unknown_actions(task: &Task, properties: &Properties) -> Vec<Diagnostic> {
    if properties.mentions().is_empty() {
        return Vec::new();
    }
    let labels: BTreeSet<Vec<Term>> = match task.model {
        Model::Lts(lts, _) => {
            lts.labels().iter().map(|(_, label)| Term::parse_bag(label)).collect()
        }
        _ => task.program.steps.iter().flat_map(|step| templates(&step.action)).collect(),
    };
    let mut unknown: Vec<&Mention> = properties.mentions().iter().collect();
    unknown.retain(|mention| !labels.iter().any(|label| mention.may_match(label)));
    // A multi-action, or a quantified action, gives several mentions at one place.
    unknown.dedup_by_key(|mention| mention.place.span);
    unknown.truncate(MOST_UNKNOWN);
    let warning = |mention: &Mention| {
        let warning = mention.place.clone().warning(format!("the model has no action `{mention}`"));
        match suggestion(mention, &labels) {
            Some(near) => warning.help(format!("did you mean `{near}`?")),
            None => warning,
        }
    };
    unknown.into_iter().map(warning).collect()
}

/// The label that is spelt most like it, or else one with the nearest name.
fn suggestion(mention: &Mention, labels: &BTreeSet<Vec<Term>>) -> Option<String> {
    let spelt: Vec<String> =
        labels.iter().map(|label| label.iter().map(spell).collect::<Vec<_>>().join("|")).collect();
    let name = |label: &'_ str| label.split('(').next().unwrap_or(label).to_owned();
    let names: Vec<String> = spelt.iter().map(|label| name(label)).collect();
    let by_name = || {
        let near = nearest(&mention.name, names.iter().map(String::as_str))?;
        spelt.iter().find(|label| name(label) == near).map(String::as_str)
    };
    nearest(&mention.to_string(), spelt.iter().map(String::as_str))
        .or_else(by_name)
        .map(str::to_owned)
}

fn spell(action: &Term) -> String {
    fn without_holes(term: &Term) -> Term {
        match term {
            Term::Hole(_) => Term::leaf("_"),
            Term::Node(name, arguments) => {
                Term::Node(name.clone(), arguments.iter().map(without_holes).collect())
            }
        }
    }
    if action.has_holes() {
        without_holes(action).to_string()
    } else {
        reglue_logic::spell_label(&action.to_string())
    }
}

/// Marks the verdicts that say less than they seem to, and warns of each.
pub(super) fn review(
    properties: &[Property],
    verdicts: &mut [Verdict],
    holds: &dyn Fn(&Property) -> Result<bool>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let place = |warning: &Diagnostic| {
        warning.marks.first().map(|(place, _)| (place.source.path().to_owned(), place.span))
    };
    let mut warned: BTreeSet<_> = warnings.iter().map(place).collect();
    for (property, verdict) in properties.iter().zip(verdicts).filter(|(_, verdict)| verdict.holds)
    {
        let found = idle_part(property, holds)?;
        verdict.vacuous = found.is_some();
        warnings.extend(found.filter(|new| warned.insert(place(new))));
    }
    Ok(())
}

/// Only the first is told, since the triggers behind it cannot happen either.
fn idle_part(
    property: &Property,
    holds: &dyn Fn(&Property) -> Result<bool>,
) -> Result<Option<Diagnostic>> {
    if let Some(some_run) = property.has_fair_run()
        && !holds(&some_run)?
    {
        let warning = property.place().clone().warning("no run is fair");
        return Ok(Some(warning.help(
            "no run makes every assumption true again and again, so liveness holds vacuously",
        )));
    }
    for trigger in property.triggers() {
        if !holds(&trigger)? {
            let message = format!(
                "`{}` never happens where the property looks for it",
                excerpt(trigger.place())
            );
            let warning = trigger.place().clone().warning(message);
            return Ok(Some(
                warning.help("what the property says about that case holds vacuously"),
            ));
        }
    }
    Ok(None)
}
