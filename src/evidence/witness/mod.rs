//! Searches for a small model on which a transformation breaks its goal.
//!
//! Candidates are the rules' left patterns, set in random surroundings that use the property's own names.
//! Those that show something new are kept and varied. The seed is fixed, so the result is too.

mod networks;
mod search;
mod show;
mod shrink;
mod sketch;
mod slco;
mod trial;
mod vary;

use crate::check::{Goal, Reverification};
use crate::model::{Format, Model};
use crate::transform::{Bindings, Condition, RuleSystem, Stage, Transformation};
use fastrand::Rng;
use reglue_base::{Budget, Diagnostic, Result};
use reglue_lts::Term;
use reglue_rules::Action;
use search::Search;
use sketch::Sketch;

use trial::Judge;

/// How many rounds a search has.
const ROUNDS: usize = 1000;
/// How many more are spent when the only witness so far has a blemish.
const ROUNDS_FOR_BETTER: usize = 100;
/// How many the simpler kind of model has to itself.
const HEAD_START: usize = 16;

/// A model that `check` was run on, with the verdict "violated".
#[derive(Clone, Debug)]
pub struct Witness {
    /// The model.
    pub model: Model,
    /// The position of each rule's process, if the left laws do not fix it.
    pub bindings: Bindings,
    /// The application conditions that it does not meet.
    pub unmet: Vec<(Condition, Diagnostic)>,
    /// What exploring it found, before and after the transformation.
    pub explored: Reverification,
}

/// One kind of model: what its steps can do, and how a sketch becomes one.
trait World: Sync {
    /// A sketch without steps.
    fn blank(&self) -> Sketch;
    /// Adds the left patterns of some rules that belong together.
    fn plant(&self, sketch: &mut Sketch, rng: &mut Rng);
    /// Something for a part to do outside the patterns.
    fn filler(&self, part: usize, rng: &mut Rng) -> Action;
    /// Adds something that ties parts together, or else is particular to this kind of model.
    fn link(&self, sketch: &mut Sketch, rng: &mut Rng);
    /// Another part that can do all that this one does.
    fn twin(&self, part: usize, rng: &mut Rng) -> Option<usize>;
    /// The model, unless the sketch is not a valid one.
    fn build(&self, sketch: &Sketch) -> Option<(Model, Bindings)>;
}

/// A small model that satisfies the goal's properties and no longer does once it is transformed or, with no
/// property, that then behaves differently. `None` proves nothing.
pub fn witness(
    transformation: &Transformation,
    goal: &Goal,
    budget: &Budget,
) -> Result<Option<Model>> {
    Ok(Witness::find(transformation, goal, None, budget)?.map(|found| found.model))
}

impl Witness {
    /// Whether the transformed model reaches a runtime error, rather than losing a property in the usual way.
    pub fn is_by_error(&self) -> bool {
        matches!(self.explored, Reverification::ErrorAfter(..))
    }

    /// Searches as [`witness`] does, in any format or in the given one.
    ///
    /// One that meets the application conditions, and needs no runtime error, is preferred.
    pub fn find(
        transformation: &Transformation,
        goal: &Goal,
        format: Option<Format>,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let in_slco = format.map(|format| matches!(format, Format::Slco(_)));
        let networks =
            networks::Networks::new(transformation, goal, format).filter(|_| in_slco != Some(true));
        let machines = slco::Machines::new(transformation, goal).filter(|_| in_slco != Some(false));
        let worlds = networks.iter().map(|world| world as &dyn World);
        let worlds = worlds.chain(machines.iter().map(|world| world as &dyn World));
        let mut searches: Vec<Search> = worlds.map(Search::new).collect();
        let half = budget.half();
        let [judge, hurried] =
            [budget, &half].map(|budget| Judge::new(transformation, goal, budget));

        let mut best: Option<(usize, &dyn World, Sketch)> = None;
        let (mut round, mut last) = (0, if searches.is_empty() { 0 } else { ROUNDS });
        while round < last {
            let turn = if round < HEAD_START { 0 } else { round % searches.len() };
            let search = &mut searches[turn];
            // Some time is kept back for shrinking and confirming the witness in hand.
            match search.round(if best.is_some() { &hurried } else { &judge }) {
                Ok(Some((count, sketch)))
                    if best.as_ref().is_none_or(|(least, ..)| count < *least) =>
                {
                    last = if count == 0 { round } else { round + ROUNDS_FOR_BETTER };
                    best = Some((count, search.world, sketch));
                }
                Ok(_) => {}
                Err(_) if best.is_some() => break,
                Err(limit) => return Err(limit),
            }
            round += 1;
        }
        let Some((blemishes, world, sketch)) = best else { return Ok(None) };
        let half = budget.half();
        let smaller =
            shrink::shrink(world, &Judge::new(transformation, goal, &half), sketch, blemishes);
        judge.confirm(world, &smaller)
    }
}

fn systems(transformation: &Transformation) -> Vec<&RuleSystem> {
    let stages = transformation.stages.iter();
    stages
        .filter_map(|stage| if let Stage::Rules(system) = stage { Some(&**system) } else { None })
        .collect()
}

/// The labels that the goal tells apart, with `_` for any argument.
fn mentioned(goal: &Goal) -> Vec<Term> {
    let mut labels: Vec<Term> = match goal {
        Goal::Properties(properties) => {
            let texts = properties.mentions().iter().map(ToString::to_string);
            texts.map(|text| Term::parse(text.trim_matches('"'))).collect()
        }
        Goal::Behaviour(hiding) => {
            let visible = ('a'..='z').map(String::from).filter(|name| hiding.rename(name) == *name);
            visible.take(2).map(Term::leaf).collect()
        }
    };
    labels.sort();
    labels.dedup();
    labels
}

fn pick<'a, T>(rng: &mut Rng, options: &'a [T]) -> &'a T {
    &options[rng.usize(..options.len())]
}

/// As [`pick`], but the first option is taken at least half the time.
fn pick_early<'a, T>(rng: &mut Rng, options: &'a [T]) -> &'a T {
    if rng.bool() { &options[0] } else { pick(rng, options) }
}

fn one_in(rng: &mut Rng, count: usize) -> bool {
    rng.usize(..count) == 0
}
