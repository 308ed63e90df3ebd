//! Whole models side by side, the witness, and counterexamples as sequence diagrams.

use super::rules::{DELETED, NEW};
use super::{Deck, capitalised};
use crate::check::Reverification;
use crate::evidence::Witness;
use crate::explain::Question;
use crate::explain::figure::{Panel, STAGE, figure};
use crate::model::Model;
use crate::relate::Difference;
use crate::trace::{Diagram, Run};
use crate::transform;
use reglue_base::Result;
use reglue_export::draw::{Edge, Graph, Picture, Tone, series};
use reglue_export::pictures;

/// How many steps of a run go on one slide.
const STEPS_PER_SLIDE: usize = 8;
const MOST_STEPS: usize = 200;

/// A figure for each version of a model, in which graphs of one title keep their places.
pub(super) fn gallery(versions: &[Vec<Graph>]) -> Result<Vec<Picture>> {
    let mut titles: Vec<&String> = Vec::new();
    for graph in versions.iter().flatten() {
        titles.extend((!titles.contains(&&graph.title)).then_some(&graph.title));
    }
    let rows = (titles.len() as f64 / 3.0).sqrt().ceil().max(1.0) as usize;
    let columns = titles.len().div_ceil(rows).max(1);
    let mut panels = vec![Vec::new(); versions.len()];
    for title in titles {
        let each = versions
            .iter()
            .map(|all| all.iter().find(|it| it.title == *title).cloned().unwrap_or_default());
        let graphs: Vec<Graph> = each.collect();
        let pictures = series(&graphs, STAGE * rows as f64 / columns as f64)?;
        for ((panels, picture), graph) in panels.iter_mut().zip(pictures).zip(graphs) {
            let panel = Panel::new(title, "", picture);
            panels.push(if graph.nodes.is_empty() { panel.blank("") } else { panel });
        }
    }
    Ok(panels.into_iter().map(|panels| figure(panels, columns, &[])).collect())
}

/// Gives a tone to what `graph` has and `other` lacks.
fn mark_own(graph: &mut Graph, other: &Graph, tone: Tone) {
    let key = |graph: &Graph, edge: &Edge| {
        [&graph.nodes[edge.from].label, &edge.label, &graph.nodes[edge.to].label].map(String::clone)
    };
    let others: rustc_hash::FxHashSet<_> =
        other.edges.iter().map(|edge| key(other, edge)).collect();
    for edge in 0..graph.edges.len() {
        if !others.contains(&key(graph, &graph.edges[edge])) {
            graph.edges[edge].tone = tone;
        }
    }
    let own =
        graph.nodes.iter_mut().filter(|node| other.nodes.iter().all(|it| it.label != node.label));
    own.for_each(|node| node.tone = tone);
}

fn mark_changes(old: &mut Graph, new: &mut Graph) {
    mark_own(old, new, Tone::Deleted);
    mark_own(new, old, Tone::New);
}

pub(super) fn before_and_after([mut old, mut new]: [Graph; 2]) -> Result<Picture> {
    mark_changes(&mut old, &mut new);
    let pictures = series(&[old, new], STAGE / 2.0)?;
    let panels = ["before", "after"]
        .into_iter()
        .zip(pictures)
        .map(|(title, it)| Panel::new(title, "objects and channels", it));
    Ok(figure(panels.collect(), 2, &[(0, 1, "", Tone::Plain)]))
}

fn graphs(model: &Model) -> Result<Vec<Graph>> {
    let Some(network) = transform::as_network(model) else {
        return Ok(model
            .as_slco()
            .map(|model| pictures::machines(model.syntax()))
            .unwrap_or_default());
    };
    let each = network.processes.iter().map(|process| pictures::lts(&process.name, &process.lts));
    Ok(each.collect::<std::result::Result<_, _>>()?)
}

impl Deck<'_> {
    /// `harm` says what the transformation does to it.
    pub(super) fn witness(
        &mut self,
        question: &Question,
        witness: &Witness,
        harm: &str,
    ) -> Result<()> {
        let after = transform::apply(
            question.transformation,
            &witness.model,
            &witness.bindings,
            self.budget,
        )?
        .model;
        let (mut old, mut new) = (graphs(&witness.model)?, graphs(&after)?);
        // An LTS is numbered afresh, so its names do not tell what is new.
        let is_slco = after.as_slco().is_some();
        for old in old.iter_mut().filter(|_| is_slco) {
            if let Some(new) = new.iter_mut().find(|new| new.title == old.title) {
                mark_changes(old, new);
            }
        }
        new.truncate(if is_slco { usize::MAX } else { old.len() });
        let keys = if is_slco { &[DELETED, NEW][..] } else { &[] };
        let [old, new] = gallery(&[old, new])?.try_into().expect("there are two versions");
        let slide = self.add("A witness")?;
        slide.say(format!("This model, found in a search of small ones, {harm}.")).show(old, keys);
        let text = witness.to_string();
        let laws: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("law ")).collect();
        slide.sentences.extend(
            (!laws.is_empty()).then(|| format!("Its laws: {}.", crate::check::quoted(laws))),
        );
        slide
            .sentences
            .extend(witness.unmet.iter().map(|(_, how)| capitalised(&how.message) + "."));
        let slide = self.add("The witness, transformed")?;
        slide.say("Its processes once the rules are applied.").show(new, keys);
        if let Reverification::Compared(comparison) = &witness.explored
            && let Some(Difference::Formula(formula)) = &comparison.difference
        {
            slide.say(format!("True before and false after: `{formula}`"));
        }
        if is_slco {
            self.add("The witness in full")?
                .say("With its variables, objects and channels.")
                .listing = text;
        }
        witness
            .explored
            .run()
            .map_or(Ok(()), |run| self.counterexample("the transformed witness", run))
    }

    pub(super) fn counterexample(&mut self, model: &str, run: &Run) -> Result<()> {
        let (diagram, count) = (Diagram::from(run), run.steps.len());
        let parts = count.div_ceil(STEPS_PER_SLIDE).max(1);
        let length = count.div_ceil(parts).max(1);
        for part in 0..parts {
            let steps = part * length..count.min((part + 1) * length);
            if steps.start >= MOST_STEPS / 2 && steps.end + MOST_STEPS / 2 <= count {
                continue;
            }
            let which = if parts > 1 {
                format!(", steps {} to {}", steps.start + 1, steps.end)
            } else {
                String::new()
            };
            let slide = self.add(format!("A counterexample in {model}{which}"))?;
            slide.say(format!("A run that goes wrong: {}. Time runs downward, and an arrow is a message or a joint step.", run.summary()));
            slide.show(diagram.picture(steps), &[]);
        }
        Ok(())
    }
}
