//! A formula as a graph of equations: negations pushed inward, CTL and regular modalities unfolded.

use crate::action::Action;
use petgraph::graph::DiGraph;
use reglue_base::Location;
use std::ops::Range;

/// The position of an equation.
pub(crate) type Node = usize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Constant(bool),
    /// A state predicate has this value.
    Predicate(usize, bool),
    /// A condition that waits for a model, with its value on one that has no machines.
    Unsettled(bool),
    Junction {
        all: bool,
    },
    Modal {
        all: bool,
        action: usize,
        backward: bool,
    },
    /// Even priorities are greatest fixpoints. On a cycle, the lowest is the outermost.
    Fixpoint {
        priority: u32,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Equation {
    pub(crate) operator: Operator,
    /// A fixpoint variable is an operand that points back at its binder.
    pub(crate) operands: Vec<Node>,
    pub(crate) origin: Location,
    /// What its truth comes to, if it is the whole of something that the user wrote.
    pub(crate) says: Option<Fact>,
}

/// A part of a property, with its truth in some state.
#[derive(Clone, Debug)]
pub struct Fact {
    /// Where the part is written.
    pub place: Location,
    /// Its truth.
    pub holds: bool,
}

/// Equations in blocks of mutual recursion. A block comes after those it uses, and within
/// a block an equation comes after its operands, fixpoints aside.
#[derive(Clone, Debug)]
pub(crate) struct Equations {
    pub(crate) nodes: Vec<Equation>,
    pub(crate) actions: Vec<Action>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) root: Node,
}

/// The two players of the evaluation game go by the truth value that they are after.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) nodes: Range<Node>,
    /// For each player, whether some play that stays in the block for ever is a win.
    wins_for_ever: [bool; 2],
    /// For each player, whether there is ever more than one way to stay in the block.
    chooses: [bool; 2],
}

impl Block {
    pub(crate) fn wins_for_ever(&self, player: bool) -> bool {
        self.wins_for_ever[usize::from(player)]
    }

    pub(crate) fn chooses(&self, player: bool) -> bool {
        self.chooses[usize::from(player)]
    }

    pub(crate) fn is_recursive(&self) -> bool {
        self.wins_for_ever != [false; 2]
    }

    pub(crate) fn alternates(&self) -> bool {
        self.wins_for_ever == [true; 2]
    }

    pub(crate) fn has_two_players(&self) -> bool {
        self.chooses == [true; 2]
    }
}

impl Equation {
    /// The player who moves here. Where there is only one move it does not matter.
    pub(crate) fn owner(&self) -> bool {
        !matches!(
            self.operator,
            Operator::Junction { all: true } | Operator::Modal { all: true, .. }
        )
    }

    pub(crate) fn priority(&self) -> Option<u32> {
        match self.operator {
            Operator::Fixpoint { priority } => Some(priority),
            _ => None,
        }
    }

    /// What it comes to when the equation has this value.
    pub(crate) fn fact(&self, value: bool) -> Option<Fact> {
        let said = self.says.clone().filter(|_| !matches!(self.operator, Operator::Constant(_)))?;
        Some(Fact { holds: said.holds == value, ..said })
    }

    pub(crate) fn is_modal(&self) -> bool {
        matches!(self.operator, Operator::Modal { .. })
    }

    pub(crate) fn is_backward(&self) -> bool {
        matches!(self.operator, Operator::Modal { backward: true, .. })
    }
}

/// The player who wins a cycle whose lowest priority is this.
pub(crate) fn favoured_by(priority: u32) -> bool {
    priority.is_multiple_of(2)
}

impl Equations {
    /// Sorts into blocks the equations that `root` uses.
    pub(crate) fn new(nodes: Vec<Equation>, actions: Vec<Action>, root: Node) -> Self {
        let mut used = vec![false; nodes.len()];
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut used[node], true) {
                pending.extend(&nodes[node].operands);
            }
        }
        let mut groups = strongly_connected(&nodes, |node| used[node]);
        groups.retain(|group| used[group[0]]);
        let mut position = vec![0; nodes.len()];
        groups.iter().flatten().enumerate().for_each(|(new, &old)| position[old] = new);
        let mut sorted =
            Equations { nodes: Vec::new(), actions, blocks: Vec::new(), root: position[root] };
        for group in groups {
            let range = sorted.nodes.len()..sorted.nodes.len() + group.len();
            let mut block = Block { nodes: range, wins_for_ever: [false; 2], chooses: [false; 2] };
            for old in group {
                let mut node = nodes[old].clone();
                node.operands.iter_mut().for_each(|operand| *operand = position[*operand]);
                let inside =
                    node.operands.iter().filter(|operand| block.nodes.contains(operand)).count();
                block.chooses[usize::from(node.owner())] |= inside > usize::from(!node.is_modal());
                if let Some(priority) = node.priority().filter(|_| inside > 0) {
                    block.wins_for_ever[usize::from(favoured_by(priority))] = true;
                }
                // Part of a recursion means little without its binder.
                node.says
                    .take_if(|_| inside > 0 && !matches!(node.operator, Operator::Fixpoint { .. }));
                sorted.nodes.push(node);
            }
            sorted.blocks.push(block);
        }
        sorted
    }

    pub(crate) fn block_of(&self, node: Node) -> &Block {
        &self.blocks[self.blocks.partition_point(|block| block.nodes.end <= node)]
    }

    /// A fixpoint whose endless plays are not single runs of the model, so that fairness has no meaning for it.
    pub(crate) fn beyond_fairness(&self) -> Option<&Equation> {
        self.blocks.iter().find_map(|block| {
            let nodes = &self.nodes[block.nodes.clone()];
            let is_suspect = block.has_two_players() || nodes.iter().any(Equation::is_backward);
            let is_chosen = |priority| is_suspect && block.chooses(favoured_by(priority));
            nodes.iter().find(|node| node.priority().is_some_and(is_chosen))
        })
    }

    /// Whether a play can go on for ever without taking a step.
    pub(crate) fn has_stepless_cycle(&self) -> bool {
        strongly_connected(&self.nodes, |node| !self.nodes[node].is_modal())
            .iter()
            .any(|group| group.len() > 1)
    }
}

/// The components under the edges out of the nodes that `expands` admits: each sorted, and after those it reaches.
fn strongly_connected(nodes: &[Equation], expands: impl Fn(Node) -> bool) -> Vec<Vec<Node>> {
    let mut graph = DiGraph::<(), (), usize>::default();
    let indices: Vec<_> = nodes.iter().map(|_| graph.add_node(())).collect();
    for (node, equation) in nodes.iter().enumerate().filter(|(node, _)| expands(*node)) {
        graph.extend_with_edges(
            equation.operands.iter().map(|&operand| (indices[node], indices[operand])),
        );
    }
    let sorted = |group: Vec<petgraph::graph::NodeIndex<usize>>| {
        let mut group: Vec<Node> = group.into_iter().map(|index| index.index()).collect();
        group.sort_unstable();
        group
    };
    petgraph::algo::kosaraju_scc(&graph).into_iter().map(sorted).collect()
}
