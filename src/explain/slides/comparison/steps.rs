//! The steps that show a comparison: composition, hiding, classes and the distinguishing path.

use super::Comparison;
use crate::check::{Goal, quoted};
use crate::explain::figure::Key;
use crate::explain::slides::check::{SILENT, Step};
use crate::explain::slides::systems::{Trail, class_name, silence};
use reglue_export::draw::{Graph, Node, Tone};
use reglue_lts::Labels;
use reglue_rules::Side;
use std::collections::BTreeSet;

/// A longer run is shown only at its end.
const MOST_LEGS_STEPPED: usize = 8;

impl Comparison<'_> {
    pub(in crate::explain::slides) fn composition(&self, members: &str) -> Step {
        let graphs = self.graphs(
            false,
            |_, _, node| node,
            |side, _, edge| (self.cause(side, edge), Tone::Plain),
        );
        let mut sentences = vec![match self.anatomy.check.members.len() {
            1 => format!(
                "Nothing links {members} to another rule, so each side is what its extended pattern can reach."
            ),
            _ => format!(
                "On each side, {members} run side by side, and synchronise as that side says."
            ),
        }];
        let remarks = [
            (
                self.names.iter().flatten().any(|name| name.contains(',')),
                "A state says where each of them is, with `-` for outside.",
            ),
            (!self.is_small(), "Only one round is shown, from entering to leaving."),
        ];
        sentences
            .push(remarks.iter().filter(|it| it.0).map(|it| it.1).collect::<Vec<_>>().join(" "));
        Step { title: "The composition".into(), sentences, graphs, keys: &[] }
    }

    pub(in crate::explain::slides) fn hiding(&self, goal: &Goal) -> Step {
        let graphs = self.graphs(
            false,
            |_, _, node| node,
            |_, lts, edge| (self.label(lts, edge), silence(lts, edge)),
        );
        let actions = |are_hidden: bool| {
            let chosen =
                self.actions.iter().filter(|(label, _)| (**label == Labels::TAU) == are_hidden);
            chosen.flat_map(|(_, actions)| actions).copied().collect()
        };
        let list = |labels: BTreeSet<&str>| match labels.len() {
            0 => "nothing".into(),
            1..=6 => quoted(labels),
            count => format!("{} and {} more", quoted(labels.into_iter().take(5)), count - 5),
        };
        let (title, reason) = match goal.properties() {
            Some(properties) if properties.each().len() == 1 => (
                "What the property hides",
                format!(
                    "What `{}` cannot tell from a silent step becomes one.",
                    reglue_logic::excerpt(properties.each()[0].place())
                ),
            ),
            Some(_) => (
                "What the properties hide",
                "What no property can tell from a silent step becomes one.".into(),
            ),
            None => (
                "What is hidden",
                "With no property, only what `--hide` names becomes a silent step.".into(),
            ),
        };
        let lists = format!(
            "Hidden: {}. Still seen: {}. Entering, leaving and opaque steps always stay.",
            list(actions(true)),
            list(actions(false))
        );
        Step { title: title.into(), sentences: vec![reason, lists], graphs, keys: &[SILENT] }
    }

    pub(in crate::explain::slides) fn classes(&self, minimal: bool) -> [Graph; 2] {
        let node = |side, state, node| {
            let class = self.class(side, minimal, state);
            Node {
                tone: Tone::Class(class as usize),
                tag: if minimal { String::new() } else { class_name(class) },
                ..node
            }
        };
        self.graphs(minimal, node, |_, lts, edge| (self.label(lts, edge), silence(lts, edge)))
    }

    /// A step for each label of the run, and one for its `ending`.
    pub(in crate::explain::slides) fn path(
        &self,
        ending: Vec<String>,
        keys: &'static [Key],
    ) -> Vec<Step> {
        let (Some(path), minimal) = (&self.path, !self.is_small()) else { return Vec::new() };
        let (own, count) = (self.lts(path.side, minimal), path.legs.len());
        let run: Vec<String> =
            path.legs.iter().filter_map(|leg| Some(self.label(own, *leg.last()?))).collect();
        let step = |legs: usize| {
            let trails =
                Side::BOTH.map(|side| Trail::new(path, side, self.lts(side, minimal), legs));
            let graphs = self.graphs(
                minimal,
                |side, state, node| Node { tone: trails[side as usize].state_tone(state), ..node },
                |side, lts, edge| (self.label(lts, edge), trails[side as usize].edge_tone(edge)),
            );
            if legs > count {
                return Step {
                    title: "Where the two sides part".into(),
                    sentences: ending.clone(),
                    graphs,
                    keys,
                };
            }
            let sentences = vec![
                format!("The {} side takes {}.", path.side, quoted(&run[..legs])),
                format!(
                    "The other side follows in every way that it can.{}",
                    if minimal { " Each state here is a whole class." } else { "" }
                ),
            ];
            Step {
                title: format!("The distinguishing path, step {legs} of {count}"),
                sentences,
                graphs,
                keys: &keys[..2],
            }
        };
        (if count > MOST_LEGS_STEPPED { count } else { 1 }..=count + 1).map(step).collect()
    }
}
