//! The steps that show the two composed systems of one group.

use super::check::{OUTSIDE, SILENT, Step};
use super::counted;
use super::systems::{self, Excerpt, Trail, class_name, silence};
use crate::check::{Goal, Outcome, quoted};
use crate::evidence::Path;
use crate::explain::figure::Key;
use reglue_base::{Budget, Result};
use reglue_export::draw::{Graph, Node, Tone};
use reglue_lts::{Label, Labels, Lts, State};
use reglue_rules::{Anatomy, Composed, Meaning, RuleSystem, Side};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// With more members, a state goes by its number.
const MOST_MEMBERS_NAMED: usize = 3;
/// A longer label is drawn without the values that go with it.
const LONGEST_LABEL: usize = 60;
/// A longer run is shown only at its end.
const MOST_LEGS_STEPPED: usize = 8;

pub(super) struct Comparison<'a> {
    system: &'a RuleSystem,
    anatomy: &'a Anatomy,
    composed: &'a Composed,
    minimal: [Lts; 2],
    /// Of the two composed systems, and then of the two minimal ones.
    classes: [Vec<u32>; 4],
    /// Of each state of each composed system; none if they go by their numbers.
    names: [Vec<String>; 2],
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
        let mut it = Comparison { system, anatomy, composed, minimal, classes, names, path: None };
        if matches!(anatomy.check.outcome, Outcome::Differ) {
            it.path = Path::find(
                &it.minimal,
                Side::BOTH.map(|side| it.lts(side, !it.is_small())),
                relation,
                budget,
            )?;
        }
        Ok(Some(it))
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

    /// The transitions to show, unless all are: those of the path, or else of one round through the patterns.
    fn part(&self, side: Side, minimal: bool) -> Option<Vec<usize>> {
        let lts = self.lts(side, minimal);
        let depth = |label| match self.meaning(lts, label) {
            Some(Meaning::Enter { .. }) => 1,
            Some(Meaning::Leave { .. }) => -1,
            _ => 0,
        };
        (!self.is_whole(minimal)).then(|| match self.path.as_ref().filter(|_| minimal) {
            Some(path) => Trail::new(path, side, lts, usize::MAX).edges,
            None => systems::round(lts, depth),
        })
    }

    /// A label as the property sees it.
    fn label(&self, lts: &Lts, edge: usize) -> String {
        let meaning = self.meaning(lts, lts.edges()[edge].label);
        meaning.map_or_else(|| Labels::TAU.into(), |meaning| meaning.show(self.system))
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
            Excerpt::new(lts, self.part(side, minimal).as_deref())
                .graph(|state| node(side, state, Node::new(name(state))), edge)
        })
    }

    pub(super) fn composition(&self, members: &str) -> Step {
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

    pub(super) fn hiding(&self, goal: &Goal) -> Step {
        let graphs = self.graphs(
            false,
            |_, _, node| node,
            |_, lts, edge| (self.label(lts, edge), silence(lts, edge)),
        );
        let (mut hidden, mut visible) = (BTreeSet::new(), BTreeSet::new());
        for side in Side::BOTH {
            let causes =
                self.anatomy.causes[side as usize].iter().zip(self.lts(side, false).edges());
            for (cause, edge) in causes.filter_map(|(cause, edge)| Some((cause.as_deref()?, edge)))
            {
                let is_silent = cause.split(' ').next() == Some(Labels::TAU);
                if edge.label == Label::TAU { &mut hidden } else { &mut visible }
                    .extend((!is_silent).then_some(cause));
            }
        }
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
            list(hidden),
            list(visible)
        );
        Step { title: title.into(), sentences: vec![reason, lists], graphs, keys: &[SILENT] }
    }

    pub(super) fn classes(&self, minimal: bool) -> [Graph; 2] {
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
    pub(super) fn path(&self, ending: Vec<String>, keys: &'static [Key]) -> Vec<Step> {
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
