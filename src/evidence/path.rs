//! Follows a [`Story`] through two systems, transition by transition.

use super::story::{self, Ending, States, Story, View};
use reglue_base::{Budget, Limit};
use reglue_lts::{Label, Lts, Relation, State};
use reglue_rules::Side;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// A path of one side that the other cannot follow to a like end.
pub(crate) struct Path {
    pub(crate) side: Side,
    /// For each label of the run, the positions of the transitions up to and including its own.
    pub(crate) legs: Vec<Vec<usize>>,
    /// The silent transitions after the run.
    pub(crate) drift: Vec<usize>,
    pub(crate) end: State,
    /// The step that only this side has, or its silent cycles.
    pub(crate) excess: Vec<usize>,
    /// Where the other side can be: at the start, and after each leg.
    pub(crate) rivals: Vec<States>,
    /// The transitions by which it gets there.
    pub(crate) answers: Vec<Vec<usize>>,
    /// Its transitions, from where it ends, with the label that this side has lost.
    pub(crate) retorts: Vec<usize>,
}

impl Path {
    /// The story is that of the `minimal` systems, as in a [`Failure`](super::Failure); the path is in `systems`, which are bisimilar to them.
    pub(crate) fn find(
        minimal: &[Lts; 2],
        systems: [&Lts; 2],
        relation: Relation,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        Ok(story::find(minimal, relation, budget)?
            .and_then(|story| follow(&story, systems, relation)))
    }
}

fn follow(story: &Story, systems: [&Lts; 2], relation: Relation) -> Option<Path> {
    let (lts, rival) = (systems[story.side as usize], systems[1 - story.side as usize]);
    let (mut own, other) = (View::new(lts, relation), View::new(rival, relation));
    let name = |edge: usize| lts.labels().name(lts.edges()[edge].label);
    let mut came_by = FxHashMap::from_iter([((lts.initial(), 0), None)]);
    let mut open = VecDeque::from([(lts.initial(), 0)]);
    let (end, excess) = loop {
        let (state, done) = open.pop_front()?;
        if done == story.run.len()
            && let Some(excess) = ends_here(&mut own, lts, state, &story.ending)
        {
            break (state, excess);
        }
        for edge in lts.row(state) {
            let (step, is_next) = (lts.edges()[edge], story.run.get(done) == Some(&name(edge)));
            let next = (step.target, done + usize::from(is_next));
            if (is_next || own.is_silent(step.label)) && !came_by.contains_key(&next) {
                came_by.insert(next, Some((edge, (state, done))));
                open.push_back(next);
            }
        }
    };
    let mut legs = vec![Vec::new(); story.run.len() + 1];
    let back =
        std::iter::successors(came_by[&(end, story.run.len())], |(_, before)| came_by[before]);
    back.for_each(|(edge, (_, done))| legs[done].insert(0, edge));
    let leaving = |states: &States, label: Option<Label>| -> Vec<usize> {
        let edges = states.iter().flat_map(|&state| rival.row(state));
        edges.filter(|&edge| Some(rival.edges()[edge].label) == label).collect()
    };
    let silent = other.is_silent(Label::TAU).then_some(Label::TAU);
    let mut rivals = vec![other.closure(&[rival.initial()].into())];
    let mut answers = vec![leaving(&rivals[0], silent)];
    for (done, label) in story.run.iter().enumerate() {
        rivals.push(other.closure(&other.after(&rivals[done], label)));
        answers.push(
            [
                leaving(&rivals[done], rival.labels().find(label)),
                leaving(&rivals[done + 1], silent),
            ]
            .concat(),
        );
    }
    let lost =
        if let Ending::Loses(label) = story.ending { rival.labels().find(label) } else { None };
    let retorts = leaving(&rivals[story.run.len()], lost);
    Some(Path { side: story.side, drift: legs.pop()?, legs, end, excess, rivals, answers, retorts })
}

/// The transitions that show the ending, if it is true of this state.
fn ends_here(view: &mut View, lts: &Lts, state: State, ending: &Ending) -> Option<Vec<usize>> {
    match ending {
        Ending::Does(label) => lts
            .row(state)
            .find(|&edge| lts.labels().name(lts.edges()[edge].label) == *label)
            .map(|edge| vec![edge]),
        Ending::Loses(label) => (!view.offers(state).contains(label)).then(Vec::new),
        Ending::Offers(labels) => view.offers(state).iter().eq(labels).then(Vec::new),
        Ending::Diverges => {
            let returns = |&edge: &usize| {
                let edge = lts.edges()[edge];
                edge.label == Label::TAU && view.closure(&[edge.target].into()).contains(&state)
            };
            let ahead = view.closure(&[state].into()).into_iter().flat_map(|it| lts.row(it));
            Some(ahead.filter(returns).collect()).filter(|cycles: &Vec<usize>| !cycles.is_empty())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use reglue_lts::random::for_each_seed;

    #[test]
    fn every_story_has_a_connected_path_with_its_labels() {
        let (budget, followed) = (Budget::default(), std::cell::Cell::new(0));
        for_each_seed(200, |rng| {
            let given = story::tests::near_twins(rng);
            for relation in Relation::ALL {
                let minimal =
                    given.each_ref().map(|it| reglue_bisim::reduce(it, relation, &budget).unwrap());
                let Some(story) = story::find(&minimal, relation, &budget).unwrap() else {
                    continue;
                };
                let path = follow(&story, given.each_ref(), relation).expect("the story is true");
                let lts = &given[path.side as usize];
                let mut at = lts.initial();
                for &edge in path.legs.iter().flatten().chain(&path.drift) {
                    assert!(lts.row(at).contains(&edge));
                    at = lts.edges()[edge].target;
                }
                let run = path
                    .legs
                    .iter()
                    .map(|leg| lts.labels().name(lts.edges()[leg[leg.len() - 1]].label));
                assert!(
                    at == path.end
                        && run.eq(story.run)
                        && path.rivals.iter().all(|it| !it.is_empty())
                );
                followed.set(followed.get() + 1);
            }
        });
        assert!(followed.get() > 100);
    }
}
