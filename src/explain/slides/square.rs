//! Each candidate match in the double-pushout square: why it is turned down, or its match, context and result.

use super::rules::{self, ASPECT, DELETED, KEPT, NEW, SPAN};
use super::{Deck, capitalised, counted};
use crate::explain::candidate::{self, Candidate};
use crate::explain::figure::{Key, Link, Panel, figure, padded};
use crate::explain::rewriting::Record;
use crate::transform::{Report, Stage, describe_matches};
use reglue_base::Result;
use reglue_export::draw::{Edge, Graph, Node, Picture, Tone, series};
use reglue_rules::{Mark, Scene};
use std::collections::btree_map::{BTreeMap, Entry};

/// How many scenes of one stage are shown.
const MOST_SCENES: usize = 24;
const MATCHED: Key = Key::Step(Tone::Matched, "matched");
pub(super) const OFFENDING: Key = Key::Step(Tone::Offending, "in the way");

/// The scene before any match is applied.
fn original(scene: &Scene) -> Graph {
    let nodes = scene.states.iter().map(|state| Node {
        initial: state.is_initial,
        hidden: state.is_new,
        ..Node::new(if state.has_more { format!("{}…", state.name) } else { state.name.clone() })
    });
    let edges = scene
        .transitions
        .iter()
        .map(|it| Edge { hidden: it.is_new, ..Edge::new(it.source, &it.label, it.target) });
    Graph { title: String::new(), nodes: nodes.collect(), edges: edges.collect() }
}

fn deleted<'a>(it: &'a Candidate) -> (impl Iterator<Item = usize>, &'a [usize]) {
    (it.images(Mark::Deleted), &it.attempt.matched)
}

fn added<'a>(it: &'a Candidate) -> (impl Iterator<Item = usize>, &'a [usize]) {
    (it.images(Mark::New), &it.attempt.added)
}

/// Shows these states and transitions in a tone, or with none hides them.
fn paint(
    graph: &mut Graph,
    (states, transitions): (impl Iterator<Item = usize>, &[usize]),
    tone: Option<Tone>,
) {
    let look = (tone.is_none(), tone.unwrap_or_default());
    states.for_each(|at| (graph.nodes[at].hidden, graph.nodes[at].tone) = look);
    transitions.iter().for_each(|&at| (graph.edges[at].hidden, graph.edges[at].tone) = look);
}

/// The graph with the images of the rule's states in a tone, and tagged with their names.
fn tagged(graph: &Graph, it: &Candidate, tone: Tone) -> Graph {
    let mut graph = graph.clone();
    rules::tag_images(&mut graph, it.rule, &it.attempt.states, tone);
    graph
}

fn found(graph: &Graph, it: &Candidate) -> Graph {
    let mut graph = tagged(graph, it, Tone::Matched);
    paint(&mut graph, (std::iter::empty(), &it.attempt.matched), Some(Tone::Matched));
    if let Some(obstacle) = &it.attempt.obstacle {
        let states = obstacle.states.iter().filter_map(|&state| it.attempt.states[state]);
        paint(&mut graph, (states, obstacle.transition.as_slice()), Some(Tone::Offending));
    }
    graph
}

/// For each candidate the match; for one that is applied also G, D and H. Last, the scene before and after them all.
fn frames(scene: &Scene, candidates: &[Candidate]) -> Vec<Graph> {
    let (mut current, mut before, mut frames) = (original(scene), original(scene), Vec::new());
    let applied = || candidates.iter().filter(|it| it.attempt.obstacle.is_none());
    for it in candidates {
        frames.push(found(&current, it));
        if it.attempt.obstacle.is_none() {
            let mut frame = tagged(&current, it, Tone::Kept);
            paint(&mut frame, deleted(it), Some(Tone::Deleted));
            frames.push(frame.clone());
            paint(&mut frame, deleted(it), None);
            frames.push(frame.clone());
            paint(&mut frame, added(it), Some(Tone::New));
            frames.push(frame);
            paint(&mut current, deleted(it), None);
            paint(&mut current, added(it), Some(Tone::Plain));
        }
    }
    applied().for_each(|it| paint(&mut before, deleted(it), Some(Tone::Deleted)));
    applied().for_each(|it| paint(&mut current, added(it), Some(Tone::New)));
    frames.extend([before, current]);
    frames
}

/// The square, as far as `shown` of G, D and H go. `gap` stands in the place of the next.
fn square(span: &[Picture], scene: &Scene, shown: &[&Picture], gap: &str) -> Picture {
    let mut panels = rules::span_panels(span.to_vec());
    let whole = if scene.part_of.is_some() {
        format!("part of {}", scene.process)
    } else {
        scene.process.clone()
    };
    for (at, (title, remark)) in
        [("G", whole.as_str()), ("D", "context"), ("H", "result")].into_iter().enumerate()
    {
        let panel = Panel::new(title, remark, (*shown.get(at).unwrap_or(&shown[0])).clone());
        panels.push(if at < shown.len() {
            panel
        } else {
            panel.blank(if at == shown.len() { gap } else { "" })
        });
    }
    let arrows = [(0, 3, "m", 1), (1, 4, "", 2), (4, 3, "", 2), (2, 5, "", 3), (4, 5, "", 3)];
    let arrows = arrows.into_iter().filter(|&(.., needs)| needs <= shown.len());
    let links: Vec<Link> = SPAN
        .into_iter()
        .chain(arrows.map(|(from, to, name, _)| (from, to, name, Tone::Plain)))
        .collect();
    figure(panels, 3, &links)
}

impl Deck<'_> {
    pub(super) fn rewriting(
        &mut self,
        stage: &Stage,
        report: &Report,
        record: &Record,
    ) -> Result<()> {
        if let Stage::Rules(system) = stage {
            let scenes = candidate::by_scene(system, &record.scenes);
            scenes.iter().take(MOST_SCENES).try_for_each(|candidates| self.scene(candidates))?;
        }
        let objects = record.objects.clone().filter(|[old, new]| old != new);
        let is_partial =
            record.scenes.len() > MOST_SCENES || record.scenes.iter().any(|scene| scene.has_more);
        if objects.is_none() && !is_partial && report.changed() && report.violations.is_empty() {
            return Ok(());
        }
        let mut rows = vec![("matches", describe_matches(stage, report))];
        rows.extend(
            is_partial.then(|| {
                ("not shown", "there are further candidates; `--at` shows any one".into())
            }),
        );
        rows.extend(report.violations.iter().map(|(_, how)| ("warning", how.message.clone())));
        let slide = self.add(format!("What `{}` did", stage.name()))?;
        if let Some(objects) = objects {
            slide.sentences = rows.iter().map(|(_, text)| capitalised(text) + ".").collect();
            slide.show(super::models::before_and_after(objects)?, &[DELETED, NEW]);
        } else {
            slide.table =
                rows.into_iter().map(|(heading, text)| (heading.into(), vec![text])).collect();
        }
        Ok(())
    }

    fn scene(&mut self, candidates: &[Candidate]) -> Result<()> {
        let scene = candidates[0].scene;
        let mut spans = BTreeMap::new();
        for it in candidates {
            if let Entry::Vacant(span) = spans.entry(&it.rule.name) {
                span.insert(rules::span(it.rule, self.plain)?);
            }
        }
        // With one size for all rules, G stays where it is.
        let size = spans
            .values()
            .flatten()
            .fold((0.0, 0.0), |(width, height), it| (it.width.max(width), it.height.max(height)));
        spans
            .values_mut()
            .flatten()
            .for_each(|picture| *picture = padded(std::mem::take(picture), size));
        let pictures = series(&frames(scene, candidates), ASPECT)?;
        let mut rest = pictures.iter();
        let mut next = || rest.next().expect("each step has its frame");
        let part = scene
            .part_of
            .map(|states| format!(" G has {}; those with `…` go on.", counted(states, "state")));
        for it in candidates {
            let (span, name) = (&spans[&it.rule.name], format!("Candidate {}", it.number));

            let part = part.as_deref().unwrap_or_default();
            if let Some(obstacle) = &it.attempt.obstacle {
                let slide =
                    self.add(format!("{name} fails the {} condition", obstacle.requirement))?;
                slide
                    .say(format!(
                        "The left pattern of `{}` is found at `{}`.{part}",
                        it.rule.name,
                        it.place()
                    ))
                    .say(format!("It is not applied, since {}.", obstacle.why));
                slide.show(square(span, scene, &[next()], "not applied"), &[MATCHED, OFFENDING]);
                continue;
            }
            let [matched, before, context, result] = [next(), next(), next(), next()];
            let slide = self.add(format!("{name}: the match"))?;
            slide.say(format!("The match m finds the left pattern of `{}` at `{}`, and meets every condition.{part}", it.rule.name, it.place()));
            slide.say(
                "The small name in a state of G is that of the rule's state which lies there.",
            );
            slide.show(square(span, scene, &[matched], ""), &[MATCHED]);
            let slide = self.add(format!("{name}: the context"))?;
            slide.say(
                "The context D is G without what L has and K lacks. The left square is a pushout.",
            );
            slide.say(format!("This deletes {}.", it.deleted()));
            slide.show(square(span, scene, &[before, context], ""), &[KEPT, DELETED]);
            let slide = self.add(format!("{name}: the result"))?;
            slide.say(
                "The result H is D with R glued on along K. The right square is a pushout too.",
            );
            slide.say(format!("This adds {}.", it.added()));
            slide.show(square(span, scene, &[before, context, result], ""), &[KEPT, DELETED, NEW]);
        }
        let applied = candidates.iter().filter(|it| it.attempt.obstacle.is_none()).count();
        if applied > 1 && scene.part_of.is_none() {
            let panels =
                ["before", "after"].map(|title| Panel::new(title, &scene.process, next().clone()));
            let slide = self.add(format!("{} before and after", subject(scene)))?;
            slide.say(format!("Of {} candidates, {applied} are applied.", candidates.len()));
            slide.say("The matches are independent, so any order of them gives this result.");
            slide.show(figure(panels.into(), 2, &[(0, 1, "", Tone::Plain)]), &[DELETED, NEW]);
        }
        Ok(())
    }
}

fn subject(scene: &Scene) -> String {
    if scene.address.is_some() { format!("`{}`", scene.process) } else { "The model".into() }
}
