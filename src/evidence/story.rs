//! Finds a short run after which two systems differ in a way that one sentence can say.
//!
//! Each claim is about all the states that a side can be in after the run, so it holds however that side chooses.

use reglue_base::{Budget, Limit};
use reglue_lts::{Label, Labels, Lts, Relation, State};
use reglue_rules::Side;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeSet, VecDeque};

/// How many pairs of sets of states are looked at.
const MOST_PAIRS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Story<'a> {
    /// The labels of a run that both sides have. Silent steps are in it only under strong bisimilarity.
    pub(super) run: Vec<&'a str>,
    /// The side that does what `ending` says. The other cannot.
    pub(super) side: Side,
    pub(super) ending: Ending<'a>,
    /// Whether it gets there only by silent steps after the run.
    pub(super) silently: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ending<'a> {
    /// It can do this.
    Does(&'a str),
    /// It can be where this is not possible any more.
    Loses(&'a str),
    /// It can take silent steps for ever.
    Diverges,
    /// It can be where just these are possible.
    Offers(Vec<&'a str>),
}

pub(super) type States = BTreeSet<State>;
type Offers<'a> = BTreeSet<&'a str>;

pub(super) struct View<'a> {
    lts: &'a Lts,
    is_weak: bool,
    offers: FxHashMap<State, Offers<'a>>,
}

impl<'a> View<'a> {
    pub(super) fn new(lts: &'a Lts, relation: Relation) -> Self {
        View { lts, is_weak: relation != Relation::Strong, offers: FxHashMap::default() }
    }

    pub(super) fn is_silent(&self, label: Label) -> bool {
        self.is_weak && label == Label::TAU
    }

    /// These states, and all that silent steps lead to.
    pub(super) fn closure(&self, states: &States) -> States {
        let (mut found, mut open) = (states.clone(), Vec::from_iter(states.iter().copied()));
        while let Some(state) = open.pop() {
            let silent = self.lts.outgoing(state).iter().filter(|edge| self.is_silent(edge.label));
            open.extend(silent.map(|edge| edge.target).filter(|&target| found.insert(target)));
        }
        found
    }

    pub(super) fn after(&self, states: &States, label: &str) -> States {
        let (label, edges) =
            (self.lts.labels().find(label), states.iter().flat_map(|&it| self.lts.outgoing(it)));
        edges.filter(|edge| Some(edge.label) == label).map(|edge| edge.target).collect()
    }

    /// What a state can do next, after any silent steps.
    pub(super) fn offers(&mut self, state: State) -> Offers<'a> {
        if !self.offers.contains_key(&state) {
            let lts = self.lts;
            let edges = self.closure(&[state].into()).into_iter().flat_map(|it| lts.outgoing(it));
            let visible = edges.filter(|edge| !self.is_silent(edge.label));
            let offers = visible.map(|edge| lts.labels().name(edge.label)).collect();
            self.offers.insert(state, offers);
        }
        self.offers[&state].clone()
    }

    /// In a minimal system, a silent cycle is a silent loop.
    fn diverges(&self, states: &States) -> bool {
        let loops = |&state: &State| {
            let mut edges = self.lts.outgoing(state).iter();
            edges.any(|edge| edge.label == Label::TAU && edge.target == state)
        };
        states.iter().any(loops)
    }
}

/// `systems` are minimal under `relation`. `None` if they differ only in when they choose, or very far on.
pub(super) fn find<'a>(
    systems: &'a [Lts; 2],
    relation: Relation,
    budget: &Budget,
) -> Result<Option<Story<'a>>, Limit> {
    let mut views = systems.each_ref().map(|lts| View::new(lts, relation));
    let start = systems.each_ref().map(|lts| States::from([lts.initial()]));
    let (mut seen, mut open) =
        (FxHashSet::from_iter([start.clone()]), VecDeque::from([(start, Vec::new())]));
    let mut clumsy = None;
    while let Some((arrived, run)) = open.pop_front().filter(|_| seen.len() < MOST_PAIRS) {
        let states = [0, 1].map(|side| views[side].closure(&arrived[side]));
        let mut offers: [Vec<(bool, Offers)>; 2] = Default::default();
        for side in [0, 1] {
            for &state in &states[side] {
                budget.check_time()?;
                offers[side].push((!arrived[side].contains(&state), views[side].offers(state)));
            }
            offers[side].sort();
        }
        let diverges = [0, 1].map(|side| views[side].diverges(&states[side]));
        match ending(&offers, diverges, relation) {
            Some((side, ending @ Ending::Offers(_), silently)) => {
                clumsy.get_or_insert(Story { run: run.clone(), side, ending, silently });
            }
            Some((side, ending, silently)) => {
                return Ok(Some(Story { run, side, ending, silently }));
            }
            None => {}
        }
        for label in possible(&offers[1]) {
            let next = [0, 1].map(|side| views[side].after(&states[side], label));
            if seen.insert(next.clone()) {
                open.push_back((next, [&run[..], &[label]].concat()));
            }
        }
    }
    Ok(clumsy)
}

fn possible<'a>(offers: &[(bool, Offers<'a>)]) -> Offers<'a> {
    offers.iter().flat_map(|(_, offers)| offers).copied().collect()
}

/// `offers` has, for each state of each side, whether only silent steps lead to it, and what it can do.
fn ending<'a>(
    offers: &[Vec<(bool, Offers<'a>)>; 2],
    diverges: [bool; 2],
    relation: Relation,
) -> Option<(Side, Ending<'a>, bool)> {
    let views = [(Side::Right, &offers[1], &offers[0]), (Side::Left, &offers[0], &offers[1])];
    let views = &views[..if relation == Relation::Traces { 1 } else { 2 }];
    let does = views.iter().flat_map(|&(side, own, other)| {
        let extra = &possible(own) - &possible(other);
        extra.into_iter().map(move |label| (side, Ending::Does(label), false))
    });
    // Of a new silent step and what it delays, the second tells more.
    let does = does.min_by_key(|(_, ending, _)| *ending == Ending::Does(Labels::TAU));
    if relation == Relation::Traces {
        return does;
    }
    let states =
        || views.iter().flat_map(|&(side, own, other)| own.iter().map(move |it| (side, it, other)));
    let loses = || {
        states().find_map(|(side, (silently, own), other)| {
            let is_kept = |label: &&&str| other.iter().all(|(_, offers)| offers.contains(**label));
            let lost = other.first()?.1.difference(own).find(is_kept)?;
            Some((side, Ending::Loses(lost), *silently))
        })
    };
    let diverging = if diverges[1] { Side::Right } else { Side::Left };
    let differ_in_divergence = relation == Relation::DpBranching && diverges[0] != diverges[1];
    let unmatched = || {
        let (side, (silently, own), _) =
            states().find(|(_, (_, own), other)| other.iter().all(|(_, offers)| offers != own))?;
        Some((side, Ending::Offers(own.iter().copied().collect()), *silently))
    };
    (does.or_else(loses))
        .or(differ_in_divergence.then_some((diverging, Ending::Diverges, false)))
        .or_else(unmatched)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use reglue_logic::{Properties, System};
    use reglue_lts::random::for_each_seed;

    /// Two small systems that differ in a transition or two.
    pub(crate) fn near_twins(rng: &mut fastrand::Rng) -> [Lts; 2] {
        let mut step = || (rng.u32(..4), ["a", "b", "tau"][rng.usize(..3)], rng.u32(..4));
        let steps: Vec<_> = (0..8).map(|_| step()).collect();
        [&steps[..7], &steps[1..]].map(|it| it.iter().copied().collect())
    }

    /// The story as a formula that is true of its side only.
    fn formula(story: &Story, relation: Relation) -> String {
        let skip = if relation == Relation::Strong { "" } else { "<tau*>" };
        let can = |label: &str| format!("{skip}<{label}>true");
        let ending = match &story.ending {
            Ending::Does(label) => can(label),
            Ending::Loses(label) => format!("!{}", can(label)),
            Ending::Diverges => "<tau>@".into(),
            Ending::Offers(labels) => {
                let all =
                    ["a", "b", "tau"].into_iter().filter(|&it| it != "tau" || skip.is_empty());
                let each = all.map(|it| {
                    format!("{}{}", if labels.contains(&it) { "" } else { "!" }, can(it))
                });
                each.collect::<Vec<_>>().join(" && ")
            }
        };
        let run: String = story.run.iter().map(|label| format!("{skip}<{label}>")).collect();
        format!("{run}{skip}({ending})")
    }

    #[test]
    fn a_story_is_true_of_its_side_only() {
        let (budget, told) = (Budget::default(), std::cell::Cell::new(0));
        for_each_seed(300, |rng| {
            let given = near_twins(rng);
            for relation in Relation::ALL {
                let minimal =
                    given.each_ref().map(|it| reglue_bisim::reduce(it, relation, &budget).unwrap());
                let related =
                    reglue_bisim::related(&given[0], &given[1], relation, &budget).unwrap();
                let Some(story) = find(&minimal, relation, &budget).unwrap() else {
                    assert!(related || relation != Relation::Traces);
                    continue;
                };
                let claim = Properties::parse_text(&formula(&story, relation)).unwrap();
                let holds = |lts| claim.each()[0].holds(&System::new(lts, &[]), &budget).unwrap();
                assert_eq!(
                    given.each_ref().map(holds),
                    Side::BOTH.map(|it| it == story.side),
                    "{story:?}"
                );
                assert!(!related);
                told.set(told.get() + 1);
            }
        });
        assert!(told.get() > 200);
    }
}
