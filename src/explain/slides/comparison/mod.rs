//! The two composed systems of one group: their names, labels and classes, and the parts that are shown.

mod steps;

use super::check::OUTSIDE;
use super::counted;
use super::systems::{self, Excerpt, Trail, class_name};
use crate::check::Outcome;
use crate::evidence::Path;
use reglue_base::{Budget, Result};
use reglue_export::draw::{Graph, Node, Tone};
use reglue_lts::{Label, Labels, Lts, State};
use reglue_rules::{Anatomy, Composed, Meaning, RuleSystem, Seen, Side};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// With more members, a state goes by its number.
const MOST_MEMBERS_NAMED: usize = 3;
/// A longer label is drawn without the values that go with it.
const LONGEST_LABEL: usize = 60;

pub(super) struct Comparison<'a> {
    system: &'a RuleSystem,
    anatomy: &'a Anatomy,
    composed: &'a Composed,
    minimal: [Lts; 2],
    /// Of the two composed systems, and then of the two minimal ones.
    classes: [Vec<u32>; 4],
    /// Of each state of each composed system; none if they go by their numbers.
    names: [Vec<String>; 2],
    /// For each label of the composed systems, the actions that abstraction turned into it.
    actions: FxHashMap<&'a str, BTreeSet<&'a str>>,
    /// In the composed systems if they are small, and else in the minimal ones.
    path: Option<Path>,
}

fn names(places: &[Vec<Option<String>>]) -> Vec<String> {
    let mut uses = FxHashMap::<String, usize>::default();
    let name = |members: &Vec<Option<String>>| {
        let outside = if members.len() == 1 { OUTSIDE } else { "-" };
        let name =
            members.iter().map(|it| it.as_deref().unwrap_or(outside)).collect::<Vec<_>>().join(",");
        // States may also differ in the values that are in play.
        match *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name}/{count}"),
        }
    };
    places.iter().filter(|members| members.len() <= MOST_MEMBERS_NAMED).map(name).collect()
}

impl<'a> Comparison<'a> {
    /// `None` if the check was declined.
    pub(super) fn new(
        system: &'a RuleSystem,
        anatomy: &'a Anatomy,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let (Some(composed), relation) = (&anatomy.check.composed, anatomy.check.relation) else {
            return Ok(None);
        };
        let reduce = |lts| reglue_bisim::reduce(lts, relation, budget);
        let minimal = [reduce(&composed.left)?, reduce(&composed.right)?];
        let classes = systems::classes(
            [&composed.left, &composed.right, &minimal[0], &minimal[1]],
            relation,
            budget,
        )?;
        let names = [0, 1].map(|side| names(&anatomy.places[side]));
        let mut actions = FxHashMap::<_, BTreeSet<_>>::default();
        for (lts, causes) in [&composed.left, &composed.right].into_iter().zip(&anatomy.causes) {
            for (edge, cause) in lts.edges().iter().zip(causes) {
                let action =
                    cause.as_deref().filter(|it| it.split(' ').next() != Some(Labels::TAU));
                actions.entry(lts.labels().name(edge.label)).or_default().extend(action);
            }
        }
        let mut it =
            Comparison { system, anatomy, composed, minimal, classes, names, actions, path: None };
        if matches!(anatomy.check.outcome, Outcome::Differ) {
            it.path = Path::find(
                &it.minimal,
                Side::BOTH.map(|side| it.lts(side, !it.is_small())),
                relation,
                budget,
            )?;
        }
        it.number_classes_as_shown();
        Ok(Some(it))
    }

    /// So that the classes in one picture get the first letters, and colours of their own.
    fn number_classes_as_shown(&mut self) {
        let shown =
            [false, true].into_iter().flat_map(|minimal| Side::BOTH.map(|side| (side, minimal)));
        let shown = shown.flat_map(|(side, minimal)| {
            let states = self.excerpt(side, minimal).states;
            states.into_iter().map(|state| self.class(side, minimal, state)).collect::<Vec<_>>()
        });
        let mut numbers = FxHashMap::default();
        for class in shown.chain(self.classes.concat()) {
            let next = numbers.len() as u32;
            numbers.entry(class).or_insert(next);
        }
        self.classes.iter_mut().flatten().for_each(|class| *class = numbers[class]);
    }

    pub(super) fn is_small(&self) -> bool {
        self.is_whole(false)
    }

    /// Whether the composed systems, or the minimal ones, are both shown whole.
    pub(super) fn is_whole(&self, minimal: bool) -> bool {
        Side::BOTH.into_iter().all(|side| systems::is_small(self.lts(side, minimal)))
    }

    pub(super) fn is_of_one_pattern(&self) -> bool {
        let is_plain = |names: &Vec<String>| names.iter().all(|name| !name.contains([',', '/']));
        self.anatomy.check.members.len() == 1 && self.is_small() && self.names.iter().all(is_plain)
    }

    fn lts(&self, side: Side, minimal: bool) -> &Lts {
        if minimal {
            &self.minimal[side as usize]
        } else {
            [&self.composed.left, &self.composed.right][side as usize]
        }
    }

    pub(super) fn sizes(&self, minimal: bool) -> [String; 2] {
        Side::BOTH.map(|side| {
            let lts = self.lts(side, minimal);
            format!(
                "{}{}",
                if self.is_whole(minimal) { "" } else { "part of " },
                counted(lts.state_count(), "state")
            )
        })
    }

    fn meaning(&self, lts: &Lts, label: Label) -> Option<&Meaning> {
        self.composed.meaning(lts.labels().name(label))
    }

    /// The whole if it is small; else the path, or one round through the patterns.
    fn excerpt(&self, side: Side, minimal: bool) -> Excerpt<'_> {
        let lts = self.lts(side, minimal);
        let depth = |label| match self.meaning(lts, label) {
            Some(Meaning::Enter { .. }) => 1,
            Some(Meaning::Leave { .. }) => -1,
            _ => 0,
        };
        let part =
            (!self.is_whole(minimal)).then(|| match self.path.as_ref().filter(|_| minimal) {
                Some(path) => Trail::new(path, side, lts, usize::MAX).edges,
                None => systems::round(lts, depth),
            });
        Excerpt::new(lts, part.as_deref())
    }

    /// A label as the property sees it. A class of actions goes by those that the rules have, if they are few.
    fn label(&self, lts: &Lts, edge: usize) -> String {
        let label = lts.edges()[edge].label;
        let actions = self
            .actions
            .get(lts.labels().name(label))
            .map(|all| Vec::from_iter(all.iter().copied()).join(" or "));
        match self.meaning(lts, label) {
            None => Labels::TAU.into(),
            Some(Meaning::Seen(Seen::Class(_)))
                if let Some(few) = actions.filter(|it| it.len() <= LONGEST_LABEL) =>
            {
                few
            }
            Some(meaning) => meaning.show(self.system),
        }
    }

    fn cause(&self, side: Side, edge: usize) -> String {
        self.anatomy.causes[side as usize][edge]
            .clone()
            .unwrap_or_else(|| self.label(self.lts(side, false), edge))
    }

    fn class(&self, side: Side, minimal: bool, state: State) -> u32 {
        self.classes[side as usize + 2 * usize::from(minimal)][state as usize]
    }

    fn graphs(
        &self,
        minimal: bool,
        node: impl Fn(Side, State, Node) -> Node,
        edge: impl Fn(Side, &Lts, usize) -> (String, Tone),
    ) -> [Graph; 2] {
        Side::BOTH.map(|side| {
            let lts = self.lts(side, minimal);

            let name = |state: State| match self.names[side as usize].get(state as usize) {
                _ if minimal => class_name(self.class(side, true, state)),
                Some(name) => name.clone(),
                None => state.to_string(),
            };
            let edge = |at: usize| {
                let (label, tone) = edge(side, lts, at);
                let label = match label.split_once(" with ").filter(|_| label.len() > LONGEST_LABEL)
                {
                    Some((step, _)) => format!("{step} with …"),
                    None => label,
                };
                // With its rule's name in it, this is too wide for one line.
                let is_crossing = matches!(
                    self.meaning(lts, lts.edges()[at].label),
                    Some(Meaning::Enter { .. } | Meaning::Leave { .. })
                );
                (
                    if is_crossing && self.system.rules.len() > 1 {
                        label.replacen('(', "\n(", 1)
                    } else {
                        label
                    },
                    tone,
                )
            };
            self.excerpt(side, minimal)
                .graph(|state| node(side, state, Node::new(name(state))), edge)
        })
    }
}
