//! Finds the smallest ways to glue the patterns of two rules so that both match, and conflict.
//!
//! Identifying more states than shared transitions call for can only break a match condition. So each
//! conflict in a model holds an image of one of these: a choice of shared transitions, or else one shared state.

mod gluing;
mod pair;

pub(super) use gluing::Gluing;
pub(super) use pair::Meeting;

use super::shape::World;
use crate::{RuleSystem, Side};
use pair::Pair;
use reglue_base::{Budget, Limit};
use std::rc::Rc;

/// How many states, transitions and parts of labels one search may look at.
const MOST_EFFORT: usize = 20_000_000;

pub(super) struct Gluer<'a> {
    system: &'a RuleSystem,
    world: World,
    budget: &'a Budget,
    effort: usize,
}

impl<'a> Gluer<'a> {
    pub(super) fn new(system: &'a RuleSystem, budget: &'a Budget) -> Self {
        Gluer { system, world: World::of(system), budget, effort: 0 }
    }

    /// Whether the limit has cut a search short.
    pub(super) fn is_spent(&self) -> bool {
        self.effort > MOST_EFFORT
    }

    /// Whether one application's pattern on this `side` may conflict with the left pattern of another's.
    pub(super) fn any_conflict(&mut self, side: Side) -> Result<bool, Limit> {
        for rules in super::ordered_pairs(self.system) {
            if !self.conflicts(rules, side, Meeting::TwoInstances, 1)?.is_empty() || self.is_spent()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Up to `most` conflicts of the first rule's pattern on this `side` with the second's left one.
    ///
    /// With the right side, they are the ways in which the first rule can give the second a match.
    pub(super) fn conflicts(
        &mut self,
        rules: [usize; 2],
        side: Side,
        meeting: Meeting,
        most: usize,
    ) -> Result<Vec<Gluing<'a>>, Limit> {
        self.budget.check_time()?;
        let Some(pair) = Pair::new(self.system, self.world, rules, side, meeting) else {
            return Ok(Vec::new());
        };
        self.effort += pair.size * pair.size.min(50);
        let (apart, mut found) = (Gluing::apart(Rc::new(pair)), Vec::new());
        self.share_steps(&apart, most, &mut found);
        found.sort_by_key(Gluing::shared_steps);
        for states in apart.pair.clashing_states() {
            if found.len() >= most || !self.spend(&apart) {
                break;
            }
            found.extend(apart.sharing_state(states).filter(Gluing::is_conflict));
        }
        Ok(found)
    }

    /// Decides for each transition of the first pattern which of the second's it is, if any.
    fn share_steps(&mut self, apart: &Gluing<'a>, most: usize, found: &mut Vec<Gluing<'a>>) {
        let [steps, partners] = apart.pair.steps();
        let mut open = vec![(apart.clone(), 0)];
        while let Some((gluing, choice)) = open.pop().filter(|_| found.len() < most) {
            if !self.spend(&gluing) {
                return;
            } else if gluing.decided() == steps {
                found.extend(Some(gluing).filter(|it| it.shared_steps() > 0 && it.is_conflict()));
                continue;
            }
            let next = gluing.with_next_step((choice < partners).then_some(choice));
            open.extend((choice < partners).then_some((gluing, choice + 1)));
            open.extend(next.map(|next| (next, 0)));
        }
    }

    fn spend(&mut self, gluing: &Gluing) -> bool {
        self.effort += gluing.size();
        !self.is_spent()
    }
}
