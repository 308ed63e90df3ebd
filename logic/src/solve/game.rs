//! The evaluation game: a vertex is an equation in a state, and the players go by the truth value they are after.

use crate::System;
use crate::equations::{Equations, Node, Operator};
use fixedbitset::FixedBitSet;
use reglue_lts::{Edge, Lts, State, memory};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Vertex {
    node: u32,
    pub(crate) state: State,
}

impl Vertex {
    #[inline]
    pub(crate) fn new(node: Node, state: State) -> Self {
        Vertex { node: node as u32, state }
    }

    #[inline]
    pub(crate) fn node(self) -> Node {
        self.node as Node
    }
}

/// A move, with the position of its transition if it takes one: among the reversed transitions if it goes backward.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub(crate) to: Vertex,
    pub(crate) edge: Option<u32>,
}

pub(crate) struct Game<'a> {
    pub(crate) system: &'a System<'a>,
    pub(crate) equations: &'a Equations,
    /// For each action formula, its truth of each label.
    admits: Vec<Vec<bool>>,
    looks_back: bool,
}

impl<'a> Game<'a> {
    pub(super) fn new(system: &'a System<'a>, equations: &'a Equations) -> Self {
        let admits = equations.actions.iter().map(|action| system.labels_that_satisfy(action));
        let looks_back = equations.nodes.iter().any(|node| node.is_backward());
        Game { system, equations, admits: admits.collect(), looks_back }
    }

    pub(crate) fn state_count(&self) -> usize {
        self.system.lts.state_count()
    }

    #[inline]
    pub(crate) fn transitions(&self, backward: bool) -> &'a Lts {
        match (backward, self.looks_back) {
            (false, _) => self.system.lts,
            (true, false) => self.system.reversed(),
            (true, true) => self.system.past(),
        }
    }

    /// The transitions out of, or into, a state that satisfy an action formula.
    #[inline]
    pub(super) fn steps(
        &self,
        action: usize,
        backward: bool,
        state: State,
    ) -> impl Iterator<Item = &Edge> {
        let admits = &self.admits[action];
        self.transitions(backward).outgoing(state).iter().filter(|edge| admits[edge.label.index()])
    }

    #[inline]
    pub(crate) fn each_move(&self, from: Vertex, mut visit: impl FnMut(Move)) {
        let equation = &self.equations.nodes[from.node()];
        if let Operator::Modal { action, backward, .. } = equation.operator {
            let lts = self.transitions(backward);
            for (position, edge) in lts.row(from.state).zip(lts.outgoing(from.state)) {
                if self.admits[action][edge.label.index()] {
                    visit(Move {
                        to: Vertex::new(equation.operands[0], edge.target),
                        edge: Some(position as u32),
                    });
                }
            }
        } else {
            for &operand in &equation.operands {
                visit(Move { to: Vertex::new(operand, from.state), edge: None });
            }
        }
    }
}

/// A set of vertices of one block.
#[derive(Clone)]
pub(super) struct Region {
    first: Node,
    pub(super) states: Vec<FixedBitSet>,
}

impl Region {
    pub(super) fn new(nodes: &Range<Node>, state_count: usize, full: bool) -> Self {
        let mut states = FixedBitSet::with_capacity(state_count);
        states.set_range(.., full);
        Region { first: nodes.start, states: vec![states; nodes.len()] }
    }

    #[inline]
    pub(super) fn contains(&self, vertex: Vertex) -> bool {
        let row = self.states.get(vertex.node().wrapping_sub(self.first));
        row.is_some_and(|states| states.contains(vertex.state as usize))
    }

    #[inline]
    pub(super) fn insert(&mut self, vertex: Vertex) {
        self.row_mut(vertex.node()).insert(vertex.state as usize);
    }

    pub(super) fn row(&self, node: Node) -> &FixedBitSet {
        &self.states[node - self.first]
    }

    #[inline]
    pub(super) fn row_mut(&mut self, node: Node) -> &mut FixedBitSet {
        &mut self.states[node - self.first]
    }

    pub(super) fn add(&mut self, other: &Region) {
        self.states.iter_mut().zip(&other.states).for_each(|(own, other)| own.union_with(other));
    }

    pub(super) fn remove(&mut self, other: &Region) {
        self.states
            .iter_mut()
            .zip(&other.states)
            .for_each(|(own, other)| own.difference_with(other));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.states.iter().all(FixedBitSet::is_clear)
    }

    pub(super) fn vertices(&self) -> impl Iterator<Item = Vertex> {
        let rows = (self.first..).zip(&self.states);
        rows.flat_map(|(node, states)| {
            states.ones().map(move |state| Vertex::new(node, state as State))
        })
    }
}

/// A number for each vertex, 0 until it is set. An equation takes room only once one of its vertices is set.
pub(crate) struct Numbers {
    first: Node,
    state_count: usize,
    rows: Vec<Vec<u32>>,
}

impl Numbers {
    pub(crate) fn new(nodes: &Range<Node>, state_count: usize) -> Self {
        Numbers { first: nodes.start, state_count, rows: vec![Vec::new(); nodes.len()] }
    }

    #[inline]
    pub(crate) fn get(&self, vertex: Vertex) -> u32 {
        self.rows[vertex.node() - self.first].get(vertex.state as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn at(&mut self, vertex: Vertex) -> &mut u32 {
        let row = &mut self.rows[vertex.node() - self.first];
        if row.is_empty() {
            *row = memory::zeroed(self.state_count);
        }
        &mut row[vertex.state as usize]
    }
}
