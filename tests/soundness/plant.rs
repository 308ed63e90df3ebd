//! Random graphs with left patterns planted in them: mostly as matches, and sometimes just short of one.

use crate::{one_in, pick, print};
use fastrand::Rng;
use reglue_rules::{Mark, Rule};

/// States are numbered from 0, the initial one.
pub(crate) struct Graph {
    pub(crate) states: u32,
    pub(crate) edges: Vec<(u32, String, u32)>,
    /// The states that the context may lead into and out of.
    open: Vec<u32>,
    /// Whether a planted pattern may break the match conditions.
    careless: bool,
}

impl Graph {
    /// A few states, joined by steps of the context.
    pub(crate) fn new(rng: &mut Rng, context: impl Fn(&mut Rng) -> String) -> Self {
        let states = rng.u32(1..=3);
        let mut edges = Vec::new();
        for target in 1..states {
            edges.push((rng.u32(..target), context(rng), target));
        }
        for _ in 0..rng.u8(..=2) {
            edges.push((rng.u32(..states), context(rng), rng.u32(..states)));
        }
        Graph { states, edges, open: (0..states).collect(), careless: one_in(rng, 4) }
    }

    /// Adds one instance of the left pattern of `rule`, with what `value` gives for each metavariable.
    pub(crate) fn plant(
        &mut self,
        rng: &mut Rng,
        rule: &Rule,
        value: impl Fn(&str) -> String,
        context: impl Fn(&mut Rng) -> String,
    ) {
        let mut images = Vec::new();
        for state in &rule.states {
            let (near, fresh) = (pick(rng, &self.open), self.states);
            if state.mark == Mark::New || (state.mark == Mark::Glue && !one_in(rng, 4)) {
                images.push(near);
                continue;
            } else if self.careless && one_in(rng, 6) {
                images.push(rng.u32(..self.states));
                continue;
            }
            self.states += 1;
            images.push(fresh);
            if state.mark.is_in() || (self.careless && one_in(rng, 8)) {
                self.edges.push((near, context(rng), fresh));
            }
            if state.mark.is_exit() || (self.careless && one_in(rng, 8)) {
                self.edges.push((fresh, context(rng), pick(rng, &self.open)));
            }
            self.open.extend((state.mark == Mark::Glue).then_some(fresh));
        }
        for arrow in &rule.left {
            let action = fill(&print::action(&arrow.action), &value);
            self.edges.push((images[arrow.source], action, images[arrow.target]));
        }
    }
}

/// Replaces each metavariable in `text`. One for an empty list takes a comma with it.
pub(crate) fn fill(text: &str, value: impl Fn(&str) -> String) -> String {
    let mut pieces = text.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let word = piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len());
        let (name, rest) =
            piece.split_at(word + if piece[word..].starts_with("...") { 3 } else { 0 });
        filled += &(value(name) + rest);
    }
    filled.replace("(, ", "(").replace(", )", ")").replace(",  |", " |")
}
