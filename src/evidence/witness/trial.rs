//! Tries one candidate: quickly while searching, and by the full check before it counts.

use super::sketch::Sketch;
use super::{Witness, World};
use crate::check::{self, Goal, Reverification, Verdict};
use crate::model::{Model, Slco};
use crate::transform::{self, Bindings, Transformation};
use crate::verify::{Bound, Property, bind};
use reglue_base::{Budget, Error, Limit, Result, Source};
use reglue_explore::Options;
use reglue_logic::{Abstraction, System};
use reglue_lts::{Label, Lts, Relation};
use reglue_rules::Renaming;
use rustc_hash::FxBuildHasher;
use std::borrow::Cow;
use std::hash::BuildHasher;

/// How many states a candidate may have before it is transformed.
const MOST_STATES: usize = 500;

/// What a model shows of itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Traits {
    /// A bit for each property that holds. Properties beyond the last bit share bits, as do sights.
    holds: u32,
    /// A bit for each visible label and each state predicate that can be reached.
    sights: u32,
    deadlocks: bool,
    fails: bool,
}

/// A rough account of a candidate, before and after the transformation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Profile {
    before: Traits,
    after: Traits,
    differ: bool,
    /// How many application conditions fail.
    unmet: usize,
}

impl Profile {
    /// How far it is from the most telling kind of witness, if it seems to be a witness at all.
    pub(super) fn blemishes(&self) -> Option<usize> {
        let breaks = self.before.holds & !self.after.holds != 0;
        breaks.then_some(self.unmet + usize::from(self.after.fails))
    }

    /// Higher for a candidate that is likely to be nearer to a witness.
    pub(super) fn promise(&self) -> u32 {
        let differs = self.differ || self.before != self.after;
        4 * u32::from(self.blemishes().is_some() && !self.after.fails)
            + 3 * u32::from(self.unmet == 0 && !self.after.fails)
            + 3 * u32::from(differs)
            + 2 * u32::from(self.before.holds != 0)
            + self.before.sights.count_ones().min(3)
    }
}

pub(super) struct Judge<'a> {
    transformation: &'a Transformation,
    goal: &'a Goal,
    abstraction: Option<Abstraction>,
    relation: Relation,
    budget: &'a Budget,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        transformation: &'a Transformation,
        goal: &'a Goal,
        budget: &'a Budget,
    ) -> Self {
        let abstraction = goal.properties().map(|properties| properties.abstraction());
        Judge { transformation, goal, abstraction, relation: goal.observer().relation, budget }
    }

    /// `None` for a candidate that is not valid, is large, has a runtime error, or is not changed by the transformation.
    pub(super) fn profile(&self, world: &dyn World, sketch: &Sketch) -> Result<Option<Profile>> {
        self.budget.check_time()?;
        let Some((model, bindings)) = world.build(sketch) else { return Ok(None) };
        pass_over(self.compare(&model, &bindings))
    }

    fn compare(&self, model: &Model, bindings: &Bindings) -> Result<Option<Profile>> {
        let bind = |model| self.goal.properties().map(|all| bind(model, all)).transpose();
        let (bound, mut current, mut reports) = (bind(model)?, Cow::Borrowed(model), Vec::new());
        let named = check::named(bound.as_ref());
        for stage in &self.transformation.stages {
            let (next, report) =
                transform::apply_stage(stage, &current, bindings, &named, self.budget)?;
            current = Cow::Owned(next);
            reports.push(report);
        }
        if !reports.iter().any(|report| report.changed()) {
            return Ok(None);
        }
        let small =
            self.observe(model, bound, &[])?.filter(|(lts, _)| lts.state_count() <= MOST_STATES);
        let Some((old, before)) = small else { return Ok(None) };
        let renamings: Vec<&Renaming> =
            reports.iter().rev().map(|report| &report.renaming).collect();
        let (differ, mut after) = match self.observe(&current, bind(&current)?, &renamings)? {
            Some((new, after)) => {
                (!reglue_bisim::related(old, new, self.relation, self.budget)?, after)
            }
            None => (true, Traits { fails: true, ..Traits::default() }),
        };
        if differ && self.goal.properties().is_none() {
            after.holds = 0;
        }
        let mut profile = Profile {
            before,
            after,
            differ,
            unmet: reports.iter().map(|report| report.violations.len()).sum(),
        };
        if self.assumes_fairness() {
            let found = self.check(model, bindings)?.reverification;
            let bit = |holds: Option<bool>| u32::from(holds == Some(true));
            profile.before.holds = bit(found.as_ref().and_then(Reverification::before));
            profile.after.holds = bit(found.as_ref().and_then(Reverification::after));
        }
        Ok(Some(profile))
    }

    /// Fairness is judged by who moves, which an LTS does not tell.
    fn assumes_fairness(&self) -> bool {
        self.goal.properties().is_some_and(|all| all.each().iter().any(Property::is_fair))
    }

    /// The model's LTS as the goal sees it, unless it reaches a runtime error.
    fn observe(
        &self,
        model: &Model,
        bound: Option<Bound>,
        renamings: &[&Renaming],
    ) -> Result<Option<(Lts, Traits)>> {
        let (lts, predicates) = match model {
            Model::Lts(lts, _) => (lts.clone(), Vec::new()),
            _ => {
                let wanted = bound.iter().flat_map(|bound| &bound.predicates);
                let wanted: Vec<_> = wanted.map(|predicate| predicate.expr.clone()).collect();
                let options = Options::default();
                match reglue_explore::build(&model.program(), &wanted, &options, self.budget)? {
                    Ok(space) => (space.lts, space.predicates),
                    Err(_) => return Ok(None),
                }
            }
        };
        let renamings = renamings.iter().filter(|renaming| !renaming.pairs.is_empty());
        let lts = renamings.fold(lts, |lts, renaming| lts.relabel(|new| renaming.old_label(new)));
        let mut traits = Traits { holds: u32::from(bound.is_none()), ..Traits::default() };
        let system = System::new(&lts, &predicates);
        let properties = bound.iter().flat_map(|bound| bound.properties.each());
        for (bit, property) in (0..).zip(properties).filter(|_| !self.assumes_fairness()) {
            traits.holds |= u32::from(property.holds(&system, self.budget)?).rotate_left(bit);
        }
        let lts = match (self.goal, &self.abstraction) {
            (Goal::Behaviour(hiding), _) => hiding.apply(lts),
            (_, abstraction) => abstraction.as_ref().expect("there are properties").apply(lts),
        };
        for (bit, states) in (0..).zip(&predicates) {
            traits.sights |= u32::from(!states.is_clear()).rotate_left(bit);
        }
        for edge in lts.edges().iter().filter(|edge| edge.label != Label::TAU) {
            let hash = FxBuildHasher.hash_one(lts.labels().name(edge.label));
            traits.sights |= 1 << (hash % u64::from(u32::BITS));
        }
        traits.deadlocks = lts.states().any(|state| lts.outgoing(state).is_empty());
        Ok(Some((lts, traits)))
    }

    fn check(&self, model: &Model, bindings: &Bindings) -> Result<check::Check<'a>> {
        let settings = check::Settings { bindings: bindings.clone(), ..Default::default() };
        check::for_model(self.transformation, self.goal, model, &settings, self.budget)
    }

    /// The witness, if the whole check finds the model violated. An SLCO model is read back from its text first.
    pub(super) fn confirm(&self, world: &dyn World, sketch: &Sketch) -> Result<Option<Witness>> {
        let Some((model, bindings)) = world.build(sketch) else { return Ok(None) };
        pass_over(self.confirm_model(model, bindings))
    }

    fn confirm_model(&self, mut model: Model, bindings: Bindings) -> Result<Option<Witness>> {
        if let Some(tree) = model.as_slco().map(Slco::syntax) {
            model = Slco::parse(&Source::new("witness.slco", &tree.to_string()))?.into();
        }
        let found = self.check(&model, &bindings)?;
        let reports = found.stages.into_iter().flat_map(|stage| stage.report);
        let unmet = reports.flat_map(|report| report.violations).collect();
        let explored = found.reverification.filter(|_| found.verdict == Verdict::Violated);
        Ok(explored.map(|explored| Witness { model, bindings, unmet, explored }))
    }
}

/// A candidate that is refused, or too large for a fixed capacity, is just no witness.
fn pass_over<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    match result {
        Err(Error::Input(_) | Error::Limit(Limit::Size(_))) => Ok(None),
        other => other,
    }
}
