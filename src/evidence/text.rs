//! The evidence in plain words, within the report of a check.

use super::{Evidence, LeastHidden, Witness};
use crate::check::{Goal, Reverification, quoted, row};
use crate::relate::Difference;
use reglue_lts::Relation;
use std::fmt::{Display, Formatter, Result};

impl Display for Evidence<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let check = self.check;
        match self.witness.as_ref().filter(|_| check.is_for_all_models()) {
            Some(witness) => writeln!(f, "not proved: the model below {}", self.harm(witness))?,
            None => writeln!(f, "{}", check.headline())?,
        }
        check.write_findings(f)?;
        self.write_what_holds(f)?;
        let repairs: String = self.repairs.iter().map(|repair| format!("{repair}\n")).collect();
        row(f, "would pass", repairs)?;
        match (self.searched && self.witness.is_none(), self.cut_short) {
            (true, false) => row(f, "witness", "no small model was found on which it goes wrong")?,
            (true, true) => {
                row(f, "witness", "none found in the time allowed (`--evidence SECONDS`)")?
            }
            (false, true) => {
                row(f, "evidence", "cut short (`--evidence SECONDS` allows more time)")?
            }
            (false, false) => {}
        }
        check.write_conclusion(f)?;
        for failure in &self.failures {
            writeln!(f, "\n{}", failure.explanation)?;
            match &failure.difference {
                Difference::Formula(formula) => {
                    writeln!(f, "A formula that is true of the left side only: {formula}")?;
                }
                trace @ Difference::Trace(_) => {
                    writeln!(f, "A trace that only the right side has: {trace}")?
                }
                Difference::TooLong => {}
            }
        }
        if !self.failures.is_empty() {
            writeln!(
                f,
                "(To enter is to come into a match from the rest of the process, and to leave is to go on outside it.)"
            )?;
        }
        self.witness.iter().try_for_each(|witness| self.write_witness(f, witness))
    }
}

impl Evidence<'_> {
    /// What the transformation does to a witness.
    pub(crate) fn harm(&self, witness: &Witness) -> String {
        match (witness.explored.lost(), self.check.goal.properties()) {
            _ if witness.is_by_error() => {
                "can reach a runtime error only once it is transformed".into()
            }
            (Some(lost), Some(all)) if all.each().len() > 1 => {
                format!("has the property `{}`, and loses it when transformed", lost.property)
            }
            (_, Some(_)) => "has the property, and loses it when transformed".into(),
            (_, None) => "behaves differently once it is transformed".into(),
        }
    }

    fn write_what_holds(&self, f: &mut Formatter<'_>) -> Result {
        if let Some(relation) = self.still_holds {
            let meaning = match relation {
                Relation::Strong => "the two sides match step for step",
                Relation::DpBranching => {
                    "the two sides differ only in how many silent steps they take"
                }
                Relation::Branching => {
                    "all is preserved except divergence (silent steps that go on for ever)"
                }
                Relation::Traces => "the right side adds no new sequence of visible actions",
            };
            let heading = if relation < self.check.relation { "still holds" } else { "strongest" };
            row(f, heading, format_args!("{relation}: {meaning}"))?;
            if relation < self.check.relation {
                row(f, "", self.what_is_safe(relation))?;
            }
        }
        let (Some(LeastHidden { relation, actions }), Goal::Behaviour(hiding)) =
            (&self.least_hidden, self.check.goal)
        else {
            return Ok(());
        };
        let but = if *relation == Relation::Branching { ", divergence aside" } else { "" };
        let passed = self.still_holds >= Some(*relation);
        match &actions[..] {
            [] if hiding.is_empty() => Ok(()),
            [] => row(f, "must hide", format_args!("nothing{but}")),
            _ if passed => row(f, "must hide", format_args!("{}{but}", quoted(actions))),
            _ if *relation == Relation::Branching => row(
                f,
                "must hide",
                format_args!(
                    "{}, which preserves all but divergence (silent steps that go on for ever)",
                    quoted(actions)
                ),
            ),
            _ => row(
                f,
                "must hide",
                format_args!("{}: it passes with `--hide {}`", quoted(actions), actions.join(",")),
            ),
        }
    }

    fn what_is_safe(&self, relation: Relation) -> String {
        let each = self.check.goal.properties().into_iter().flat_map(|all| all.each());
        let safe = each.filter(|property| property.need().relation <= relation);
        let names: Vec<String> = safe
            .map(|it| it.name().map_or_else(|| reglue_logic::excerpt(it.place()), str::to_owned))
            .collect();
        let kind = match relation {
            _ if !names.is_empty() => return format!("so the rules do preserve {}", quoted(names)),
            Relation::Traces => {
                "properties that only forbid sequences of the visible actions are safe"
            }
            Relation::Branching => {
                "safety properties of the visible actions are safe, unless they count steps"
            }
            _ => {
                "properties of the visible actions are safe, unless they speak of the very next step"
            }
        };
        format!("so {kind}")
    }

    fn write_witness(&self, f: &mut Formatter<'_>, witness: &Witness) -> Result {
        writeln!(f, "\nWitness: this model {}.", self.harm(witness))?;
        witness.to_string().lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        if !witness.bindings.is_empty() {
            let options = witness.bindings.iter().map(|(rule, at)| format!("--bind {rule}={at}"));
            writeln!(f, "It takes `{}`.", options.collect::<Vec<_>>().join(" "))?;
        }
        for (_, how) in &witness.unmet {
            writeln!(f, "It is outside what a rule check covers, since {}.", how.message)?;
        }
        match (&witness.explored, witness.explored.run()) {
            (Reverification::ErrorAfter(error, _), _) => write!(f, "{error}"),
            (Reverification::Compared(comparison), _) => match &comparison.difference {
                Some(Difference::Formula(formula)) => {
                    writeln!(f, "True before and false after: {formula}")
                }
                _ => Ok(()),
            },
            (_, Some(run)) => {
                write!(f, "Counterexample once it is transformed: {}\n{run}", run.summary())
            }
            (_, None) => Ok(()),
        }
    }
}
