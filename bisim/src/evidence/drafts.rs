//! Formulas under construction, which share their parts, and their truth in single states.

use super::Formula;
use crate::contract::DIVERGES;
use reglue_lts::{Label, Lts, State};
use rustc_hash::FxHashMap;

/// An index into [`Drafts`].
pub(super) type Draft = usize;
pub(super) const TRUE: Draft = 0;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Node {
    And(Vec<Draft>),
    Not(Draft),
    Step(Label, Draft),
    /// The guard, the last step and what follows it. A last `tau` is no step, and [`DIVERGES`] is a silent loop.
    Until(Draft, Label, Draft),
}

pub(super) struct Drafts<'a> {
    lts: &'a Lts,
    /// Each node with its size as a tree.
    nodes: Vec<(Node, usize)>,
    numbers: FxHashMap<Node, Draft>,
    /// For a draft and a page of 32 states, two bits a state: whether its truth is known, and what it is.
    known: FxHashMap<(u32, u32), u64>,
    /// The transitions looked at so far.
    pub(super) work: usize,
}

impl<'a> Drafts<'a> {
    /// `lts` has no silent cycle, unless only [`Node::Step`] is used.
    pub(super) fn new(lts: &'a Lts) -> Self {
        let mut drafts = Drafts {
            lts,
            nodes: Vec::new(),
            numbers: FxHashMap::default(),
            known: FxHashMap::default(),
            work: 0,
        };
        drafts.add(Node::And(Vec::new()));
        drafts
    }

    pub(super) fn add(&mut self, node: Node) -> Draft {
        // A guard takes a fixpoint to write, which weighs on a reader.
        const FIXPOINT: usize = 4;
        let size = match node {
            Node::And(ref parts) if parts.len() == 1 => return parts[0],
            Node::And(ref parts) => parts.iter().map(|&part| self.size(part) + 1).sum(),
            Node::Not(opposite) => match self.nodes[opposite] {
                (Node::Not(original), _) => return original,
                (_, size) => size,
            },
            Node::Until(TRUE, Label::TAU, then)
                if matches!(self.nodes[then].0, Node::Until(TRUE, ..)) =>
            {
                return then;
            }
            Node::Step(_, then) | Node::Until(TRUE, _, then) => 1 + self.size(then),
            Node::Until(during, _, then) => FIXPOINT + self.size(during) + self.size(then),
        };
        *self.numbers.entry(node).or_insert_with_key(|node| {
            self.nodes.push((node.clone(), size));
            self.nodes.len() - 1
        })
    }

    pub(super) fn size(&self, draft: Draft) -> usize {
        self.nodes[draft].1
    }

    pub(super) fn holds(&mut self, draft: Draft, state: State) -> bool {
        if let Some(truth) = self.recall(draft, state) {
            return truth;
        }
        let row = self.lts.outgoing(state);
        self.work += 1 + row.len();
        let truth = match self.nodes[draft].0 {
            Node::And(ref parts) => parts.clone().into_iter().all(|part| self.holds(part, state)),
            Node::Not(opposite) => !self.holds(opposite, state),
            Node::Step(label, then) => {
                row.iter().any(|edge| edge.label == label && self.holds(then, edge.target))
            }
            Node::Until(during, label, then) => {
                return self.reaches(draft, (during, label, then), state);
            }
        };
        self.note(draft, state, truth);
        truth
    }

    /// A depth-first search along silent steps.
    fn reaches(
        &mut self,
        draft: Draft,
        (during, label, then): (Draft, Label, Draft),
        start: State,
    ) -> bool {
        let lts = self.lts;
        let (mut path, mut arriving) = (Vec::new(), Some(start));
        loop {
            if let Some(state) = arriving {
                let row = lts.outgoing(state);
                self.work += 1 + row.len();
                let known = self.recall(draft, state);
                let passes = known.is_none() && self.holds(during, state);
                let found = known.unwrap_or_else(|| match label {
                    Label::TAU => self.holds(then, state),
                    _ => {
                        passes
                            && row
                                .iter()
                                .any(|edge| edge.label == label && self.holds(then, edge.target))
                    }
                });
                path.push((state, if passes { row.iter() } else { [].iter() }));
                if found {
                    path.into_iter().for_each(|(state, _)| self.note(draft, state, true));
                    return true;
                }
            }
            let Some((state, rest)) = path.last_mut() else { return false };
            arriving = rest.find(|edge| edge.label == Label::TAU).map(|edge| edge.target);
            if arriving.is_none() {
                self.note(draft, *state, false);
                path.pop();
            }
        }
    }

    fn recall(&self, draft: Draft, state: State) -> Option<bool> {
        if draft == TRUE {
            return Some(true);
        }
        let bits = self.known.get(&(draft as u32, state / 32))? >> (state % 32 * 2);
        (bits & 1 == 1).then_some(bits & 2 == 2)
    }

    fn note(&mut self, draft: Draft, state: State, truth: bool) {
        *self.known.entry((draft as u32, state / 32)).or_default() |=
            (1 + 2 * u64::from(truth)) << (state % 32 * 2);
    }

    pub(super) fn finish(&self, draft: Draft) -> Formula {
        let part = |draft| Box::new(self.finish(draft));
        let name = |label| self.lts.labels().name(label).to_owned();
        match self.nodes[draft].0 {
            Node::And(_) if draft == TRUE => Formula::True,
            Node::And(ref parts) => {
                Formula::And(parts.iter().map(|&draft| self.finish(draft)).collect())
            }
            Node::Not(opposite) => Formula::Not(part(opposite)),
            Node::Step(label, then) => Formula::Step { action: name(label), then: part(then) },
            Node::Until(during, DIVERGES, _) => Formula::Diverges { during: part(during) },
            Node::Until(during, label, then) => {
                let action = (label != Label::TAU).then(|| name(label));
                Formula::Until { during: part(during), action, then: part(then) }
            }
        }
    }
}
