//! The form in which a system is refined: no silent cycles, and silent steps lead to lower numbers.

use crate::reachable;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, Lts, Relation, State, memory};
use std::borrow::Cow;

/// The label of a loop that stands for a silent cycle. It counts as visible, and has no name.
pub(crate) const DIVERGES: Label = Label(u32::MAX - 1);

pub(crate) struct Contracted<'a> {
    pub(crate) lts: Cow<'a, Lts>,
    /// Whether there are silent steps that the relation may skip.
    pub(crate) skips: bool,
    /// What became of each original state, if any changed.
    image: Option<Vec<State>>,
}

impl<'a> Contracted<'a> {
    pub(crate) fn new(
        lts: Cow<'a, Lts>,
        relation: Relation,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let has_tau = |lts: &Lts| lts.edges().iter().any(|edge| edge.label == Label::TAU);
        if relation == Relation::Strong || !has_tau(&lts) {
            return Ok(Contracted { lts, skips: false, image: None });
        }
        budget.report("minimising", lts.state_count() as u64, lts.edges().len() as u64)?;
        budget.reserve(reachable::bytes(&lts) + 4 * lts.state_count() as u64)?;
        let Components { mark: mut image, offsets, mut edges, .. } =
            Components::of(&lts, relation == Relation::DpBranching);
        image.iter_mut().for_each(|mark| *mark = !*mark);
        edges.iter_mut().for_each(|edge| edge.target = image[edge.target as usize]);
        let lts =
            Lts::from_rows(image[lts.initial() as usize], lts.labels().clone(), offsets, edges);
        Ok(Contracted { skips: has_tau(&lts), lts: Cow::Owned(lts), image: Some(image) })
    }

    pub(crate) fn image(&self, original: State) -> State {
        self.image.as_ref().map_or(original, |image| image[original as usize])
    }

    /// The image of each original state.
    pub(crate) fn images(&self) -> impl Iterator<Item = State> {
        let originals = self.image.as_ref().map_or(self.lts.state_count(), Vec::len);
        (0..originals as State).map(|state| self.image(state))
    }
}

/// The strongly connected components of the silent steps, by Tarjan's search with one word a state (after Pearce).
struct Components<'a> {
    lts: &'a Lts,
    keeps_divergence: bool,
    /// 0 before the search arrives; then the lowest place on `open` that the state is known to reach, counted from 1;
    /// at last the complement of its component, which is higher than any place.
    mark: Vec<u32>,
    /// The states that are in no component yet.
    open: Vec<State>,
    /// The components' transitions, still with the original targets.
    offsets: Vec<u32>,
    edges: Vec<Edge>,
}

impl<'a> Components<'a> {
    fn of(lts: &'a Lts, keeps_divergence: bool) -> Self {
        let mut search = Components {
            lts,
            keeps_divergence,
            mark: memory::zeroed(lts.state_count()),
            open: memory::with_capacity(lts.state_count()),
            offsets: memory::with_capacity(lts.state_count() + 1),
            edges: memory::with_capacity(lts.edges().len()),
        };
        search.offsets.push(0);
        let mut path = memory::with_capacity(lts.state_count());
        for root in lts.states() {
            if search.mark[root as usize] == 0 {
                search.visit(root, &mut path);
            }
        }
        search
    }

    /// `path` holds each waiting state with the transition that it follows.
    fn visit(&mut self, root: State, path: &mut Vec<(State, u32)>) {
        let edges = self.lts.edges();
        let (mut state, mut next) = self.enter(root);
        loop {
            let (mut low, end) = (self.mark[state as usize], self.lts.row(state).end);
            while next < end {
                let Edge { label, target } = edges[next];
                let mark = if label == Label::TAU { self.mark[target as usize] } else { u32::MAX };
                if mark == 0 {
                    break;
                }
                low = low.min(mark);
                next += 1;
            }
            self.mark[state as usize] = low;
            if next < end {
                path.push((state, next as u32));
                (state, next) = self.enter(edges[next].target);
                continue;
            }
            if self.open[low as usize - 1] == state {
                self.close(low as usize - 1);
            }
            let Some((waiting, followed)) = path.pop() else { return };
            (state, next) = (waiting, followed as usize);
        }
    }

    fn enter(&mut self, state: State) -> (State, usize) {
        self.open.push(state);
        self.mark[state as usize] = self.open.len() as u32;
        (state, self.lts.row(state).start)
    }

    /// Makes a component of the open states from position `first` on.
    fn close(&mut self, first: usize) {
        let (members, row_start) = (&self.open[first..], self.edges.len());
        let mut own = !(self.offsets.len() as u32 - 1);
        members.iter().for_each(|&member| self.mark[member as usize] = own);
        let mut diverges = false;
        for &member in members {
            for &edge in self.lts.outgoing(member) {
                if edge.label == Label::TAU && self.mark[edge.target as usize] == own {
                    diverges = true;
                } else {
                    self.edges.push(edge);
                }
            }
        }
        if diverges && self.keeps_divergence {
            self.edges.push(Edge { label: DIVERGES, target: members[0] });
        }
        // What can only take one silent step is bisimilar to where that leads.
        if let [Edge { label: Label::TAU, target }] = self.edges[row_start..] {
            own = self.mark[target as usize];
            members.iter().for_each(|&member| self.mark[member as usize] = own);
            self.edges.pop();
        } else {
            self.offsets.push(self.edges.len() as u32);
        }
        self.open.truncate(first);
    }
}
