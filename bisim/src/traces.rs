//! Weak trace inclusion, by a breadth-first search over antichains (Laveaux, Groote and Willemse, 2021).

use fixedbitset::FixedBitSet;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, Lts, State};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::rc::Rc;

/// How many of the sets that a state has met are kept to prune others by. Pruning only saves time.
const ANTICHAIN: usize = 64;

/// A state of the narrower system, with the set of states that the wider one can be in after the same trace.
struct Pair {
    state: State,
    set: u32,
    from: usize,
    label: Label,
}

/// A shortest weak trace of `narrower` that `wider` lacks. Each row of `lts` is sorted.
pub(crate) fn extra_trace(
    lts: &Lts,
    wider: State,
    narrower: State,
    budget: &Budget,
) -> Result<Option<Vec<String>>, Limit> {
    let mut sets = Sets::new(lts);
    let mut pairs =
        vec![Pair { state: narrower, set: sets.closure(vec![wider]), from: 0, label: Label::TAU }];
    let mut antichains: Vec<Vec<u32>> = vec![Vec::new(); lts.state_count()];
    let (mut queue, mut seen, mut next_check) =
        (VecDeque::from([0]), FxHashSet::default(), 1 << 16);
    while let Some(position) = queue.pop_front() {
        let Pair { state, set, .. } = pairs[position];
        let (states, antichain) = (&sets.members[set as usize], &mut antichains[state as usize]);
        // Whatever is met later has a trace no shorter, so a pair may be pruned by any earlier one.
        if states.binary_search(&state).is_ok()
            || !seen.insert((state, set))
            || antichain.iter().any(|&known| is_subset(&sets.members[known as usize], states))
        {
            continue;
        }
        antichain.retain(|&known| !is_subset(states, &sets.members[known as usize]));
        if antichain.len() < ANTICHAIN {
            antichain.push(set);
        }
        for &Edge { label, target } in lts.outgoing(state) {
            let after = if label == Label::TAU { set } else { sets.after(set, label) };
            pairs.push(Pair { state: target, set: after, from: position, label });
            if sets.members[after as usize].is_empty() {
                return Ok(Some(trace_to_last(lts, &pairs)));
            } else if label == Label::TAU {
                queue.push_front(pairs.len() - 1);
            } else {
                queue.push_back(pairs.len() - 1);
            }
        }
        if pairs.len() + sets.work > next_check {
            next_check = pairs.len() + sets.work + (1 << 18);
            budget.report("comparing traces", seen.len() as u64, pairs.len() as u64)?;
            budget.check()?;
        }
    }
    Ok(None)
}

fn trace_to_last(lts: &Lts, pairs: &[Pair]) -> Vec<String> {
    let back = std::iter::successors(Some(pairs.len() - 1), |&at| (at > 0).then(|| pairs[at].from));
    let visible = back.map(|at| pairs[at].label).filter(|&label| label != Label::TAU);
    let mut trace: Vec<String> = visible.map(|label| lts.labels().name(label).to_owned()).collect();
    trace.reverse();
    trace
}

fn is_subset(part: &[State], whole: &[State]) -> bool {
    part.len() <= whole.len() && part.iter().all(|state| whole.binary_search(state).is_ok())
}

/// The subset construction, as far as it is asked for.
struct Sets<'a> {
    lts: &'a Lts,
    /// Each set is sorted, and closed under silent steps.
    members: Vec<Rc<[State]>>,
    numbers: FxHashMap<Rc<[State]>, u32>,
    steps: FxHashMap<(u32, Label), u32>,
    found: FixedBitSet,
    work: usize,
}

impl<'a> Sets<'a> {
    fn new(lts: &'a Lts) -> Self {
        let found = FixedBitSet::with_capacity(lts.state_count());
        Sets {
            lts,
            members: Vec::new(),
            numbers: FxHashMap::default(),
            steps: FxHashMap::default(),
            found,
            work: 0,
        }
    }

    fn after(&mut self, set: u32, label: Label) -> u32 {
        if let Some(&known) = self.steps.get(&(set, label)) {
            return known;
        }
        let sources = &self.members[set as usize];
        self.work += sources.len();
        let reached = self
            .closure(sources.iter().flat_map(|&state| targets(self.lts, state, label)).collect());
        self.steps.insert((set, label), reached);
        reached
    }

    fn closure(&mut self, mut states: Vec<State>) -> u32 {
        states.retain(|&state| !self.found.put(state as usize));
        let mut closed = 0;
        while let Some(&state) = states.get(closed) {
            states.extend(
                targets(self.lts, state, Label::TAU)
                    .filter(|&target| !self.found.put(target as usize)),
            );
            closed += 1;
        }
        states.iter().for_each(|&state| self.found.remove(state as usize));
        states.sort_unstable();
        self.work += states.len();
        *self.numbers.entry(states.into()).or_insert_with_key(|states| {
            self.members.push(states.clone());
            self.members.len() as u32 - 1
        })
    }
}

fn targets(lts: &Lts, state: State, label: Label) -> impl Iterator<Item = State> {
    let row = lts.outgoing(state);
    let from_label = &row[row.partition_point(|edge| edge.label < label)..];
    from_label.iter().take_while(move |edge| edge.label == label).map(|edge| edge.target)
}
