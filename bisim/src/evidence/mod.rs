//! A short formula that tells two states apart, read off the history of the refinement.
//!
//! Two states were parted because one has a step, after silent steps inside some *region* around it, that the other cannot
//! answer from its own region. The formula takes that step, tells its target from each answer, and guards the way there
//! against the other's exits from its region. All those pairs were parted earlier. Parts that turn out needless are left out.

mod confirm;
mod drafts;
mod formula;

pub(crate) use confirm::confirmed;
pub use formula::{Difference, Formula};

use crate::contract::{Contracted, DIVERGES};
use crate::refine::{Blocks, History};
use drafts::{Draft, Drafts, Node, TRUE};
use fixedbitset::FixedBitSet;
use reglue_base::Budget;
use reglue_lts::{Label, Lts, Relation, State};
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_DEPTH: usize = 200;
/// Up to this many transitions, several steps are tried for each pair and the shortest formula is kept.
const SMALL: usize = 2000;

/// `None` if no formula within the limits is found.
pub(crate) fn formula(
    system: &Contracted,
    blocks: &Blocks,
    [yes, no]: [State; 2],
    relation: Relation,
    budget: &Budget,
) -> Option<Formula> {
    let (lts, history) = (&*system.lts, blocks.history.as_ref()?);
    let widths: &[usize] = if lts.edges().len() <= SMALL { &[6, 1] } else { &[1] };
    widths.iter().find_map(|&width| {
        let mut search = Search {
            lts,
            block: &blocks.of,
            history,
            weak: relation != Relation::Strong,
            width,
            budget,
            drafts: Drafts::new(lts),
            found: FxHashMap::default(),
            in_region: FixedBitSet::with_capacity(lts.state_count()),
            depth: 0,
        };
        let draft = search.apart(yes, no)?;
        Some(search.drafts.finish(draft))
    })
}

struct Search<'a> {
    lts: &'a Lts,
    block: &'a [u32],
    history: &'a History,
    weak: bool,
    /// How many steps to try for each pair.
    width: usize,
    budget: &'a Budget,
    drafts: Drafts<'a>,
    found: FxHashMap<(State, State), Option<Draft>>,
    in_region: FixedBitSet,
    depth: usize,
}

/// What a state reaches by silent steps that stay in its block of some round.
struct Region {
    /// Each state, with the position of the one before it.
    states: Vec<(State, u32)>,
    /// Where the silent steps out of it lead.
    exits: Vec<State>,
    /// For each label and block that a step out of these states has, the first such step.
    steps: FxHashMap<(Label, u32), Step>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    /// The position of its source in the region.
    source: u32,
    label: Label,
    target: State,
}

impl Search<'_> {
    /// A formula that is true in `yes` and false in `no`.
    fn apart(&mut self, yes: State, no: State) -> Option<Draft> {
        if let Some(&known) = self.found.get(&(yes, no)) {
            return known;
        }
        let most_work = (1 << 22) + 64 * self.lts.edges().len();
        if self.depth == MOST_DEPTH
            || self.drafts.work > most_work
            || self.budget.check_time().is_err()
        {
            return None;
        }
        self.depth += 1;
        let round = self.parting(yes, no);
        // The wider the regions, the fewer exits need a guard. The narrowest always have a step that differs.
        let mut regions = if self.weak { vec![0, round - 1, round] } else { vec![round - 1] };
        regions.dedup();
        let (mut tried, mut best) = (0, None);
        for inner in regions {
            if tried >= self.width || (tried > 0 && inner == round) {
                break;
            }
            let sides = [yes, no].map(|state| self.region(state, inner, round));
            for (side, step) in self.unanswered(&sides, round).into_iter().take(self.width - tried)
            {
                tried += 1;
                let draft = self.take_step(step, &sides[side], &sides[1 - side]);
                let draft = draft
                    .map(|draft| if side == 0 { draft } else { self.drafts.add(Node::Not(draft)) });
                best = best.into_iter().chain(draft).min_by_key(|&draft| self.drafts.size(draft));
            }
        }
        self.depth -= 1;
        let best = best.filter(|&draft| self.drafts.size(draft) <= Formula::MOST_OPERATORS);
        self.found.insert((yes, no), best);
        best
    }

    fn parting(&self, a: State, b: State) -> usize {
        self.history.parting(self.block[a as usize], self.block[b as usize])
    }

    fn block_after(&self, round: usize, state: State) -> u32 {
        self.history.ancestor(self.block[state as usize], round)
    }

    /// The region of `start` in its block after round `inner`, with the blocks that `round` saw as its steps' targets.
    fn region(&mut self, start: State, inner: usize, round: usize) -> Region {
        let mut region =
            Region { states: vec![(start, 0)], exits: Vec::new(), steps: FxHashMap::default() };
        let (home, signed) = (self.block_after(inner, start), self.block_after(round - 1, start));
        let mut source = 0;
        while let Some(&(state, _)) = region.states.get(source as usize) {
            self.drafts.work += 1 + self.lts.row(state).len();
            for edge in self.lts.outgoing(state) {
                let (label, target) = (edge.label, edge.target);
                let mut block = self.block_after(round - 1, target);
                if self.weak && label == Label::TAU {
                    if self.in_region.put(target as usize) {
                        continue;
                    } else if self.block_after(inner, target) == home {
                        region.states.push((target, source));
                    } else {
                        region.exits.push(target);
                    }
                    if block == signed {
                        if inner < round || self.block_after(round, target) == home {
                            continue;
                        }
                        block = self.block_after(round, target);
                    }
                }
                region.steps.entry((label, block)).or_insert(Step { source, label, target });
            }
            source += 1;
        }
        region.all_states().for_each(|state| self.in_region.remove(state as usize));
        region
    }

    /// The steps of either side that the other lacks, the most promising first.
    fn unanswered(&self, sides: &[Region; 2], round: usize) -> Vec<(usize, Step)> {
        let mut found = Vec::new();
        for side in 0..2 {
            let (own, other) = (&sides[side], &sides[1 - side]);
            // Standing still answers a silent step, and no guard can shut an exit that leads to the very state that it admits.
            let [here, there] =
                [own, other].map(|region| self.block_after(round, region.states[0].0));
            if other.exits.iter().any(|&exit| self.block_after(round, exit) == here) {
                continue;
            }
            let mut answers: FxHashMap<Label, usize> = FxHashMap::default();
            other.steps.keys().for_each(|&(label, _)| *answers.entry(label).or_default() += 1);
            for (&(label, block), &step) in
                own.steps.iter().filter(|(key, _)| !other.steps.contains_key(key))
            {
                let stands = self.weak && label == Label::TAU;
                if !(stands && block == there) {
                    found.push((
                        answers.get(&label).unwrap_or(&0) + usize::from(stands),
                        side,
                        step,
                    ));
                }
            }
        }
        found.sort_unstable();
        found.into_iter().map(|(_, side, step)| (side, step)).collect()
    }

    /// A formula that says that `step` can be taken, and is false at the start of `other`.
    fn take_step(&mut self, step: Step, own: &Region, other: &Region) -> Option<Draft> {
        let answers: Vec<State> = if self.weak && step.label == Label::TAU {
            other.all_states().collect()
        } else {
            let edges = other.states.iter().flat_map(|&(state, _)| self.lts.outgoing(state));
            edges.filter(|edge| edge.label == step.label).map(|edge| edge.target).collect()
        };
        let then = self.apart_from_all(step.target, answers)?;
        if !self.weak {
            return Some(self.drafts.add(Node::Step(step.label, then)));
        }
        // Where the other side has silent loops too, its region has no exits, and this loop differs in where it is.
        if step.label == DIVERGES && then != TRUE {
            let spins = self.drafts.add(Node::Until(then, DIVERGES, TRUE));
            return Some(self.drafts.add(Node::Until(TRUE, Label::TAU, spins)));
        }
        let back = std::iter::successors(Some(step.source), |&at| {
            (at > 0).then(|| own.states[at as usize].1)
        });
        let path: Vec<State> = back.map(|at| own.states[at as usize].0).collect();
        let (mut guards, mut until) =
            (Vec::new(), self.drafts.add(Node::Until(TRUE, step.label, then)));
        for &exit in &other.exits {
            if self.drafts.holds(until, exit) {
                let elsewhere = self.apart_from_all(exit, path.clone())?;
                guards.push(self.drafts.add(Node::Not(elsewhere)));
                let during = self.all_of(&guards)?;
                until = self.drafts.add(Node::Until(during, step.label, then));
            }
        }
        Some(until)
    }

    /// A formula that is true in `yes` and false in each of `others`.
    fn apart_from_all(&mut self, yes: State, mut others: Vec<State>) -> Option<Draft> {
        // What tells a state from its nearest neighbour often tells it from the others too.
        let mut seen = FxHashSet::default();
        others.retain(|&other| seen.insert(other));
        others.sort_by_cached_key(|&other| std::cmp::Reverse(self.parting(yes, other)));
        let mut parts: Vec<Draft> = Vec::new();
        for &other in &others {
            if parts.iter().all(|&part| self.drafts.holds(part, other)) {
                parts.push(self.apart(yes, other)?);
                self.all_of(&parts)?;
            }
        }
        for position in (0..parts.len().saturating_sub(1)).rev() {
            let part = parts.remove(position);
            if others.iter().any(|&other| parts.iter().all(|&part| self.drafts.holds(part, other)))
            {
                parts.insert(position, part);
            }
        }
        self.all_of(&parts)
    }

    fn all_of(&mut self, parts: &[Draft]) -> Option<Draft> {
        let all = self.drafts.add(Node::And(parts.to_vec()));
        (self.drafts.size(all) <= Formula::MOST_OPERATORS).then_some(all)
    }
}

impl Region {
    fn all_states(&self) -> impl Iterator<Item = State> {
        self.states.iter().map(|&(state, _)| state).chain(self.exits.iter().copied())
    }
}
