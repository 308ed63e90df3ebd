//! The report of a check, in plain words.

use super::{
    Check, Components, Goal, GroupCheck, Outcome, Reverification, Rung, StageCheck, Verdict,
};
use crate::transform::{Condition, RuleSystem, Stage, describe_matches};
use reglue_lts::Relation;
use reglue_rules::{Seen, Side};
use std::collections::BTreeSet;
use std::fmt::{Display, Formatter, Result};

/// Where the text of a [`row`] starts.
pub(crate) const ROW_INDENT: usize = 14;

/// Writes `text` beside a heading, with its further lines indented alike.
pub(crate) fn row(f: &mut Formatter<'_>, heading: &str, text: impl Display) -> Result {
    let text = text.to_string();
    text.lines().enumerate().try_for_each(|(index, line)| {
        writeln!(f, "  {:<1$}{line}", if index == 0 { heading } else { "" }, ROW_INDENT - 2)
    })
}

pub(crate) fn quoted<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

impl Check<'_> {
    pub(crate) fn is_for_all_models(&self) -> bool {
        !self.stages.is_empty() && self.stages.iter().all(|stage| stage.report.is_none())
    }

    pub(crate) fn systems(&self) -> impl Iterator<Item = (&RuleSystem, &StageCheck<'_>)> {
        self.stages.iter().filter_map(|found| {
            if let Stage::Rules(system) = found.stage { Some((&**system, found)) } else { None }
        })
    }

    /// The conditions on which a verdict for all models rests.
    pub fn assumptions(&self) -> BTreeSet<Condition> {
        self.systems().flat_map(|(system, _)| system.conditions()).collect()
    }

    /// The actions of the rules that are `hidden`, or those that are not.
    pub(super) fn actions(&self, hidden: bool) -> BTreeSet<String> {
        let mut actions = BTreeSet::new();
        for (system, found) in self.systems() {
            for (side, observer) in Side::BOTH
                .into_iter()
                .zip([found.observer.clone(), found.observer.after(&system.renaming)])
            {
                let labels = system
                    .labels(side)
                    .into_iter()
                    .filter(|label| (observer.see(label) == Seen::Hidden) == hidden);
                actions.extend(labels.map(|label| label.to_string()));
            }
        }
        actions
    }

    pub(crate) fn headline(&self) -> String {
        let subject = match self.goal.properties() {
            None => "its behaviour",
            Some(properties) if properties.each().len() > 1 => "the properties",
            Some(_) => "the property",
        };
        match (self.verdict, &self.reverification) {
            (Verdict::NotProved, Some(_)) => {
                "not proved: the model can reach a runtime error before it is transformed".into()
            }
            (Verdict::NotProved, None) => {
                format!("not proved: the rules alone do not show that every model keeps {subject}")
            }
            (Verdict::Violated, Some(Reverification::ErrorAfter(..))) => {
                "violated: only the transformed model can reach a runtime error".into()
            }
            (Verdict::Violated, Some(Reverification::Compared(_))) => {
                "violated: the two models behave differently".into()
            }
            (Verdict::Violated, found) => {
                let lost =
                    found.as_ref().and_then(Reverification::lost).map_or("", |lost| &lost.property);
                format!("violated: `{lost}` holds in the model, and fails in the transformed one")
            }
            _ if self.changed_nothing() => {
                "preserved, but only because no rule matched: the model is unchanged".into()
            }
            _ if self.held_before == Some(false) => format!(
                "preserved, but {subject} did not {}hold beforehand",
                if subject.ends_with('s') { "all " } else { "" }
            ),
            _ if self.is_for_all_models() => {
                format!("preserved: every model that meets the conditions below keeps {subject}")
            }
            _ => format!("preserved: this model keeps {subject}"),
        }
    }

    fn write_relation(&self, f: &mut Formatter<'_>) -> Result {
        match self.goal {
            Goal::Properties(properties) if let Some(need) = properties.beyond_relations() => {
                return row(f, "relation", format_args!("none, since {need}"));
            }
            Goal::Properties(properties) => {
                row(f, "relation", format_args!("{}, since {}", self.relation, properties.need()))?
            }
            Goal::Behaviour(_) => {
                row(f, "relation", format_args!("{}, since no property was given", self.relation))?
            }
        }
        if self.relation == Relation::Traces && self.verdict == Verdict::Preserved {
            row(f, "", "one way only: what held still holds, but what failed may hold now")?;
        }
        let (hidden, visible) = (self.actions(true), self.actions(false));
        match self.goal {
            _ if !hidden.is_empty() => row(f, "hidden", quoted(hidden))?,
            Goal::Behaviour(hiding) if !hiding.is_empty() => {
                row(f, "hidden", quoted(hiding.names()))?
            }
            Goal::Behaviour(_) => row(f, "hidden", "nothing")?,
            Goal::Properties(_) if visible.is_empty() => {
                row(f, "hidden", "every action that the property cannot tell from a silent step")?
            }
            Goal::Properties(_) => row(f, "hidden", "none of the rules' actions")?,
        }
        if visible.is_empty() { Ok(()) } else { row(f, "visible", quoted(visible)) }
    }

    fn write_reverification(&self, f: &mut Formatter<'_>, found: &Reverification) -> Result {
        let word = |holds| if holds { "holds" } else { "fails" };
        for (before, after) in found.each() {
            let name = if found.each().count() > 1 {
                format!("`{}` ", before.property)
            } else {
                String::new()
            };
            row(
                f,
                "explored",
                format_args!("{name}{} before, {} after", word(before.holds), word(after.holds)),
            )?;
        }
        match found {
            Reverification::ErrorBefore(error) | Reverification::ErrorAfter(error, _) => {
                write!(f, "\n{error}")
            }
            Reverification::Compared(comparison) if !comparison.related() => {
                write!(f, "\n{comparison}")
            }
            _ => found.run().map_or(Ok(()), |run| {
                write!(f, "\nCounterexample in the transformed model: {}\n{run}", run.summary())
            }),
        }
    }
}

fn write_stage(f: &mut Formatter<'_>, found: &StageCheck) -> Result {
    if let Some(report) = &found.report {
        row(f, "matches", describe_matches(found.stage, report))?;
    }
    match (found.stage, &found.groups) {
        (Stage::Pass(_), _) if found.report.is_none() => {
            row(f, "pass", "it is validated each time that it is applied, so it needs a model")?
        }
        (Stage::Rules(_), Some(_)) if found.rules_pass() => row(f, "rule check", "passed")?,
        (Stage::Rules(system), Some(groups)) => groups
            .iter()
            .filter(|group| !group.passed())
            .try_for_each(|group| row(f, "rule check", failure(system, group)))?,
        _ => {}
    }
    for (_, how) in found.report.iter().flat_map(|report| &report.violations) {
        let place = how.marks.first().map(|(place, _)| format!(" ({place})")).unwrap_or_default();
        row(f, "conditions", format_args!("{}{place}", how.message))?;
    }
    found.components.iter().try_for_each(|components| write_components(f, components))
}

pub(crate) fn failure(system: &RuleSystem, group: &GroupCheck) -> String {
    let names = quoted(group.members.iter().map(|&member| system.name_of(member)));
    match &group.outcome {
        Outcome::Declined(reason) => format!("cannot be made for {names}\n{reason}"),
        Outcome::GlueCycles { rule, side, state } => {
            let rule = &system.rules[*rule];
            format!(
                "failed: on the {side} of `{}`, {} and another `glue` state each have a silent cycle;\nif both match one state, the cycles can take turns for ever ({})",
                rule.name, rule.states[*state], rule.states[*state].at,
            )
        }
        Outcome::Differ | Outcome::Related => {
            format!("failed: the left and right sides of {names} behave differently")
        }
    }
}

fn write_components(f: &mut Formatter<'_>, components: &Components) -> Result {
    row(
        f,
        "components",
        match components {
            Components::Related(changed) if changed.is_empty() => {
                "the two models have the same steps".into()
            }
            Components::Related(changed) => {
                format!("each changed process behaves as it did: {}", changed.join(", "))
            }
            Components::Differs(name) => {
                format!("{name}, taken alone, no longer behaves as it did")
            }
            Components::Incomparable(why) => format!("not compared, since {why}"),
        },
    )
}

impl Display for Check<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        writeln!(f, "{}", self.headline())?;
        self.write_findings(f)?;
        self.write_conclusion(f)
    }
}

impl Check<'_> {
    /// What was compared, and what each stage found.
    pub(crate) fn write_findings(&self, f: &mut Formatter<'_>) -> Result {
        self.write_relation(f)?;
        for (position, found) in (1..).zip(&self.stages) {
            if self.stages.len() > 1 {
                row(f, &format!("stage {position}"), format_args!("`{}`", found.stage.name()))?;
            }
            write_stage(f, found)?;
        }
        self.edit.iter().try_for_each(|components| write_components(f, components))?;
        self.reads_as.iter().try_for_each(|properties| row(f, "now reads", properties))
    }

    /// What decided, and what that rests on or found.
    pub(crate) fn write_conclusion(&self, f: &mut Formatter<'_>) -> Result {
        if self.verdict == Verdict::NotProved && self.is_for_all_models() {
            return row(
                f,
                "next",
                "your own model may be unaffected: add `--model FILE` to find out",
            );
        }
        row(
            f,
            "decided by",
            match self.decided_by {
                Rung::Rules if self.is_for_all_models() => "the rules alone",
                Rung::Rules => "the rules, without exploring; the model meets their conditions",
                Rung::Components => {
                    "comparing each changed process with its original, without exploring"
                }
                Rung::Reverification => "exploring both models",
            },
        )?;
        if self.is_for_all_models() {
            let conditions = self
                .assumptions()
                .into_iter()
                .map(|condition| format!("{condition}: {}\n", condition.meaning()));
            row(f, "assumes", conditions.collect::<String>() + "(`--model FILE` checks these)")?;
        }
        self.reverification.iter().try_for_each(|found| self.write_reverification(f, found))
    }
}
