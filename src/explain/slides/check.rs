//! The rule check of each group: extended patterns, composition, hiding, classes and the distinguishing path.

use super::comparison::Comparison;
use super::rules::{self, MARKS};
use super::{Deck, capitalised};
use crate::check::{Goal, Outcome, StageCheck, quoted};
use crate::evidence::Failure;
use crate::explain::figure::{Key, Panel, STAGE, figure};
use crate::relate::Difference;
use reglue_base::Result;
use reglue_export::draw::{Edge, Graph, Node, Picture, Shape, Tone, series};
use reglue_lts::Relation;
use reglue_rules::{Anatomy, ExtendedStep, Observer, Rule, RuleSystem, Side, dissect};

pub(super) const SILENT: Key = Key::Step(Tone::Silent, "silent");
pub(super) const OUTSIDE: &str = "outside";
const CLASS: Key = Key::State(Shape::Round, Tone::Class(0), "one letter, one class");
const PATH: [Key; 3] = [
    Key::Step(Tone::Matched, "the run so far"),
    Key::State(Shape::Round, Tone::Matched, "where a side can be"),
    Key::Step(Tone::Offending, "what the other side cannot match"),
];

/// A slide that has yet to be laid out, with a graph for each side.
pub(super) struct Step {
    pub(super) title: String,
    pub(super) sentences: Vec<String>,
    pub(super) graphs: [Graph; 2],
    pub(super) keys: &'static [Key],
}

fn extended(rule: &Rule, sides: &[Vec<ExtendedStep>; 2], is_first: bool) -> Step {
    let graphs = Side::BOTH.map(|side| {
        let steps = &sides[side as usize];
        let is_used =
            |at| steps.iter().any(|(source, _, target)| [source, target].contains(&&Some(at)));
        let states = (0..rule.states.len()).map(|at| {
            let node = rules::state(rule, at, false);
            Node {
                hidden: !is_used(at),
                tone: if node.tone == Tone::Kept { node.tone } else { Tone::Plain },
                ..node
            }
        });
        let number = |state: &Option<usize>| state.map_or(0, |state| state + 1);
        let edges = steps.iter().map(|(source, label, target)| Edge {
            tone: if source.and(*target).is_some() { Tone::Plain } else { Tone::Matched },
            ..Edge::new(number(source), label, number(target))
        });
        let outside = Node { initial: true, tone: Tone::Matched, ..Node::new(OUTSIDE) };
        Graph {
            title: String::new(),
            nodes: std::iter::once(outside).chain(states).collect(),
            edges: edges.collect(),
        }
    });
    let why = "The check is for every model at once, so one state, `outside`, stands for all the rest of the process.";
    let how = "A step `enter` leads from `outside` into the pattern, and a step `leave` back from each exit state.";
    let sentences = [why, how].into_iter().skip(usize::from(!is_first)).map(String::from).collect();
    Step { title: format!("`{}`, extended", rule.name), sentences, graphs, keys: &MARKS }
}

fn in_words(relation: Relation) -> &'static str {
    match relation {
        Relation::Strong => "strongly bisimilar",
        Relation::DpBranching => "branching bisimilar, with divergence preserved",
        Relation::Branching | Relation::Traces => "branching bisimilar",
    }
}

impl Deck<'_> {
    pub(super) fn rule_check(
        &mut self,
        system: &RuleSystem,
        stage: &StageCheck,
        goal: &Goal,
    ) -> Result<()> {
        if stage.groups.is_none() {
            return Ok(());
        }
        let mut groups = dissect(system, &stage.observer, self.budget)?;
        // With a model, the check may have passed only for the channels that were in fact replaced.
        let channels = stage.report.iter().flat_map(|report| &report.channels).next();
        let narrowed =
            channels.filter(|_| stage.rules_pass() && !groups.iter().all(|it| it.check.passed()));
        let narrowed = narrowed.map(|names| system.for_channels(names));
        if let Some(system) = &narrowed {
            groups = dissect(system, &stage.observer, self.budget)?;
        }
        let system = narrowed.as_ref().unwrap_or(system);
        groups.iter().try_for_each(|group| self.group(system, group, &stage.observer, goal))
    }

    fn group(
        &mut self,
        system: &RuleSystem,
        group: &Anatomy,
        observer: &Observer,
        goal: &Goal,
    ) -> Result<()> {
        let members = quoted(group.check.members.iter().map(|&member| system.name_of(member)));
        let each = group.extended.iter().enumerate();
        let patterns =
            each.map(|(at, (rule, sides))| extended(&system.rules[*rule], sides, at == 0));
        let (mut patterns, comparison) =
            (patterns.collect::<Vec<_>>(), Comparison::new(system, group, self.budget)?);
        // The composition of a lone rule is its extended pattern, so the two share a layout.
        let lone =
            patterns.pop_if(|_| comparison.as_ref().is_some_and(Comparison::is_of_one_pattern));
        patterns
            .into_iter()
            .try_for_each(|step| self.steps(vec![step], true, Default::default()))?;
        let Some(comparison) = comparison else {
            let Outcome::Declined(reason) = &group.check.outcome else { return Ok(()) };
            self.add(format!("No rule check for {members}"))?.listing = reason.to_string();
            return Ok(());
        };
        let is_lone = lone.is_some();
        let mut steps: Vec<Step> = lone.into_iter().collect();
        steps.extend([comparison.composition(&members), comparison.hiding(goal)]);
        let relation = group.check.relation;
        let outcome = match (&group.check.outcome, relation) {
            (Outcome::Differ, Relation::Traces) => "What counts here is traces, and the right side has one that the left side lacks: the check fails.".into(),
            (_, Relation::Traces) => "What counts here is traces, and each trace of the right side is one of the left side: the check passes.".into(),
            (Outcome::Differ, _) => "The two initial states are in different classes, so the check fails.".into(),
            (Outcome::GlueCycles { .. }, _) => format!("The two initial states are in one class, but the check {}.", crate::check::failure(system, &group.check)),
            _ => "The two initial states are in one class, so the check passes.".to_owned(),
        };
        let sentences = vec![
            format!("States with the same letter, on either side, are {}.", in_words(relation)),
            outcome,
        ];
        steps.push(Step {
            title: "The equivalence classes".into(),
            sentences,
            graphs: comparison.classes(false),
            keys: &[CLASS, SILENT],
        });

        let failure = Failure::of(system, observer, &group.check, self.budget)?;
        let ending = failure.map(|failure| {
            let formula = match &failure.difference {
                Difference::Formula(formula) => {
                    Some(format!("True of the left side only: `{formula}`"))
                }
                Difference::Trace(_) | Difference::TooLong => None,
            };
            std::iter::once(capitalised(&failure.explanation.message) + ".")
                .chain(formula)
                .collect::<Vec<_>>()
        });
        let mut path = comparison.path(ending.clone().unwrap_or_default(), &PATH);
        if let Some(last) = steps.last_mut().filter(|_| path.is_empty()) {
            last.sentences.extend(ending.into_iter().flatten());
        }
        if comparison.is_small() {
            steps.append(&mut path);
        }
        self.steps(steps, is_lone, comparison.sizes(false))?;
        if !comparison.is_small() && comparison.is_whole(true) {
            let sentences =
                vec!["With one state for each class, both sides can be shown whole.".into()];
            let graphs = comparison.classes(true);
            path.insert(
                0,
                Step {
                    title: "Both sides, minimised".into(),
                    sentences,
                    graphs,
                    keys: &[CLASS, SILENT],
                },
            );
        }
        if !path.is_empty() {
            self.steps(path, false, comparison.sizes(true))?;
        }
        Ok(())
    }

    /// Lays each side out once for all these steps; if `sides_alike`, once for both.
    fn steps(&mut self, steps: Vec<Step>, sides_alike: bool, remarks: [String; 2]) -> Result<()> {
        let side = |side: usize| {
            steps.iter().map(move |step| step.graphs[side].clone()).collect::<Vec<_>>()
        };
        let (left, right): (Vec<Picture>, Vec<Picture>) = if sides_alike {
            let mut left = series(&[side(0), side(1)].concat(), STAGE / 2.0)?;
            let right = left.split_off(steps.len());
            (left, right)
        } else {
            // The larger side gets more of the width.
            let [left, right] =
                [0, 1].map(|side| (steps[0].graphs[side].edges.len() as f64 + 1.0).sqrt());
            (
                series(&side(0), STAGE * left / (left + right))?,
                series(&side(1), STAGE * right / (left + right))?,
            )
        };
        for (step, (left, right)) in steps.into_iter().zip(left.into_iter().zip(right)) {
            let panels = vec![
                Panel::new("left", &remarks[0], left),
                Panel::new("right", &remarks[1], right),
            ];
            self.add(step.title)?.show(figure(panels, 2, &[]), step.keys).sentences =
                step.sentences;
        }
        Ok(())
    }
}
