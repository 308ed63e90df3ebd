//! New labels that stand for old ones.

use crate::terms::{self, Values};
use crate::{Condition, Report, RuleSystem};
use reglue_lts::{Labels, Term};
use reglue_slco::syntax::{ChannelKind, Model};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const CHANNEL_STEPS: [&str; 3] = ["send", "receive", "comm"];

/// How the labels of a transformed model read in the terms of the original. The first pair that fits a label counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Renaming {
    /// Each new label, with the old one that it stands for.
    pub pairs: Vec<(Term, Term)>,
}

impl Renaming {
    /// Calls silent each kind of step that these channels do not have in `model`, which keeps it out of a renamed property.
    ///
    /// That is true of this model alone: a later stage may bring such a step back.
    pub fn of_extinct_steps(channels: &BTreeSet<&str>, model: &Model) -> Self {
        let kinds: FxHashMap<&str, ChannelKind> =
            model.channels.iter().map(|channel| (&*channel.name.text, channel.kind)).collect();
        let extinct = channels.iter().flat_map(|&channel| {
            let [send, receive, comm] = labels_on(Term::leaf(channel));
            match kinds.get(channel) {
                Some(ChannelKind::Synchronous) => vec![send, receive],
                Some(ChannelKind::Buffered { .. }) => vec![comm],
                None => vec![send, receive, comm],
            }
        });
        Renaming { pairs: extinct.map(|label| (label, Term::leaf(Labels::TAU))).collect() }
    }

    /// Without the pairs for kinds of step that these channels lack in `model`, which would catch those of a later stage.
    pub(crate) fn without_extinct_steps(
        mut self,
        channels: &BTreeSet<&str>,
        model: &Model,
    ) -> Self {
        let extinct = Self::of_extinct_steps(channels, model).pairs;
        self.pairs
            .retain(|(new, _)| !extinct.iter().any(|(step, _)| terms::is_instance(step, new)));
        self
    }

    /// The new labels that can be actions of an SLCO model, rather than steps on its channels.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &Term> {
        self.pairs.iter().map(|(new, _)| new).filter(|new| terms::arguments(new).is_empty())
    }

    /// The first of [`Renaming::actions`] that stands for another label in `other`.
    pub(crate) fn first_action_read_otherwise(&self, other: &Renaming) -> Option<&Term> {
        self.actions().find(|action| self.read(action) != other.read(action))
    }

    /// The label that `label` stands for; `None` if that depends on the values of its metavariables.
    pub(crate) fn read(&self, label: &Term) -> Option<Term> {
        for (new, old) in &self.pairs {
            let mut values = Values::new();
            if terms::bind(new, label, &mut values) {
                return Some(terms::substitute(old, &values));
            }
            if label.has_holes() && terms::may_meet(new, label) {
                return None;
            }
        }
        Some(label.clone())
    }

    /// Whether a pair may take `label` in a model but not here, since the string `"M"` and `name($signal)` may be one value there.
    pub(crate) fn depends_on_signals(&self, label: &Term) -> bool {
        let is_text =
            |value: &Term| named_signal(value).is_some() || value.to_string().starts_with('"');
        let any_text = |new: &Term| {
            let Term::Node(kind, values) = new else { return new.clone() };
            let open = |value: &Term| {
                if is_text(value) { Term::Hole("text".into()) } else { value.clone() }
            };
            Term::Node(kind.clone(), values.iter().map(open).collect())
        };
        let mut earlier = self.pairs.iter().take_while(|(new, _)| !terms::is_instance(new, label));
        earlier.any(|(new, _)| terms::may_meet(&any_text(new), label))
    }

    /// The old label that a label of a model stands for.
    pub fn old_label(&self, label: &str) -> String {
        let term = terms::of_label(label);
        self.read(&term)
            .filter(|old| *old != term)
            .map_or_else(|| label.to_owned(), |old| old.to_string())
    }

    /// The same pairs, with each that speaks of the name of a signal spelt out for each of `signals`.
    pub(crate) fn with_signals(&self, signals: &[Term]) -> Self {
        let spelt_out = |(new, old): &(Term, Term)| {
            let named =
                terms::arguments(new).iter().filter_map(named_signal).flat_map(terms::holes);
            let fill = |label, values: &Values| {
                map_names(&terms::substitute(label, values), |signal| {
                    Term::leaf(format!("\"{signal}\""))
                })
            };
            terms::assignments(Values::new(), named, signals)
                .iter()
                .map(|values| (fill(new, values), fill(old, values)))
                .collect::<Vec<_>>()
        };
        Renaming { pairs: self.pairs.iter().flat_map(spelt_out).collect() }
    }

    /// The same pairs, with the channels of SLCO labels called as `rename` says. It is given metavariables with their `$`.
    pub(crate) fn with_channels(&self, rename: impl Fn(&str) -> Option<Term>) -> Self {
        let map = |label| with_channel(label, &rename);
        Renaming { pairs: self.pairs.iter().map(|(new, old)| (map(new), map(old))).collect() }
    }
}

/// The same label, with its channel called as `rename` says if it is that of a step on an SLCO channel.
pub(crate) fn with_channel(label: &Term, rename: impl Fn(&str) -> Option<Term>) -> Term {
    match label {
        Term::Node(kind, arguments)
            if CHANNEL_STEPS.contains(&kind.as_str()) && !arguments.is_empty() =>
        {
            let channel = rename(&arguments[0].to_string()).unwrap_or_else(|| arguments[0].clone());
            Term::Node(
                kind.clone(),
                std::iter::once(channel).chain(arguments[1..].iter().cloned()).collect(),
            )
        }
        _ => label.clone(),
    }
}

/// Condition A3: none of the labels that the model had, which may hold metavariables, would be read as another.
pub(crate) fn check_is_new(
    system: &RuleSystem,
    old_labels: impl Iterator<Item = Term>,
    report: &mut Report,
) {
    let clashes =
        |old: &Term| report.renaming.pairs.iter().any(|(new, _)| terms::may_meet(new, old));
    if let Some(old) = old_labels.take_while(|_| !report.renaming.pairs.is_empty()).find(clashes) {
        report.violate(
            Condition::A3,
            system.at.clone().warning(format!(
                "the model already has the label `{old}`, which now stands for another"
            )),
        );
    }
}

/// Patterns for all the labels of the steps on an SLCO channel.
pub(crate) fn labels_on(channel: Term) -> [Term; 3] {
    CHANNEL_STEPS
        .map(|kind| Term::Node(kind.into(), vec![channel.clone(), Term::Hole("message...".into())]))
}

/// `name(M)` stands for the string `"M"`, in the label of a step on an SLCO channel.
pub(crate) fn name_of(signal: Term) -> Term {
    Term::Node("name".into(), vec![signal])
}

fn named_signal(value: &Term) -> Option<&Term> {
    terms::arguments(value).first().filter(|&signal| *value == name_of(signal.clone()))
}

/// Replaces each value of `label` that is the name of a signal.
pub(crate) fn map_names(label: &Term, replace: impl Fn(&Term) -> Term) -> Term {
    let Term::Node(kind, values) = label else { return label.clone() };
    Term::Node(
        kind.clone(),
        values
            .iter()
            .map(|value| named_signal(value).map_or_else(|| value.clone(), &replace))
            .collect(),
    )
}
