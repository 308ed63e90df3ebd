//! Evaluating a property in every state of a system, block by block.

mod attractor;
mod block;
pub(crate) mod cycles;
pub(crate) mod game;

use crate::equations::{Equations, Node, Operator};
use crate::{Property, System};
use block::BlockSolver;
use cycles::Fairness;
use fixedbitset::{Block, FixedBitSet};
use game::{Game, Numbers, Vertex};
use rayon::prelude::*;
use reglue_base::{Budget, Result};
use reglue_lts::State;

/// Where a property, and each of its parts, is true.
pub struct Solution<'a> {
    pub(crate) game: Game<'a>,
    values: Vec<FixedBitSet>,
    pub(crate) strategy: Numbers,
    pub(crate) fairness: Option<Fairness<'a>>,
}

impl Property {
    /// Evaluates the property in every state.
    pub fn solve<'a>(&'a self, system: &'a System<'a>, budget: &Budget) -> Result<Solution<'a>> {
        if let Some(place) = &self.awaits_machines {
            return Err(place
                .clone()
                .error("this quantifier needs a model with state machines")
                .into());
        }
        let mut fairness = None;
        if self.is_fair() {
            let assumptions = self.assumptions.iter().map(|assumption| {
                Ok(Solution::new(system, assumption, None, budget)?.states().clone())
            });
            let assumptions = assumptions.collect::<Result<_>>()?;
            fairness = Some(Fairness { lts: system.lts, movers: system.movers(), assumptions });
        }
        Solution::new(system, &self.equations, fairness, budget)
    }

    /// Whether the property is true in the initial state.
    pub fn holds(&self, system: &System, budget: &Budget) -> Result<bool> {
        Ok(self.solve(system, budget)?.holds())
    }
}

impl<'a> Solution<'a> {
    fn new(
        system: &'a System<'a>,
        equations: &'a Equations,
        fairness: Option<Fairness<'a>>,
        budget: &Budget,
    ) -> Result<Self> {
        let game = Game::new(system, equations);
        let (states, transitions) = (game.state_count() as u64, system.lts.edges().len() as u64);
        budget.reserve(states * equations.nodes.len() as u64 / 8)?;
        let mut strategy = Numbers::new(&(0..equations.nodes.len()), game.state_count());
        let mut values = Vec::new();
        for block in &equations.blocks {
            budget.report("evaluating", states, transitions)?;
            if block.is_recursive() {
                budget.reserve(states * block.nodes.len() as u64 * 4)?;
                let solver = BlockSolver::new(&game, block, &values, &mut strategy, budget);
                let solved = solver.solve(fairness.as_ref())?;
                values.extend(solved);
            } else {
                values.push(game.evaluate(block.nodes.start, &values)?);
            }
        }
        Ok(Solution { game, values, strategy, fairness })
    }

    /// Whether the property is true in the initial state.
    pub fn holds(&self) -> bool {
        self.states().contains(self.game.system.lts.initial() as usize)
    }

    /// The states in which it is true. If the property looks backward, this is right only for reachable ones.
    pub fn states(&self) -> &FixedBitSet {
        &self.values[self.game.equations.root]
    }

    #[inline]
    pub(crate) fn value(&self, vertex: Vertex) -> bool {
        self.values[vertex.node()].contains(vertex.state as usize)
    }
}

impl Game<'_> {
    /// The solution of an equation whose operands are solved.
    fn evaluate(&self, node: Node, solved: &[FixedBitSet]) -> Result<FixedBitSet> {
        let equation = &self.equations.nodes[node];
        let constant = |value| {
            let mut states = FixedBitSet::with_capacity(self.state_count());
            states.set_range(.., value);
            states
        };
        Ok(match equation.operator {
            Operator::Constant(value) | Operator::Unsettled(value) => constant(value),
            Operator::Predicate(number, value) => {
                let missing =
                    || equation.origin.clone().error("only SLCO models have state predicates");
                let mut states = constant(!value);
                states.symmetric_difference_with(
                    self.system.predicates.get(number).ok_or_else(missing)?,
                );
                states
            }
            Operator::Fixpoint { .. } => solved[equation.operands[0]].clone(),
            Operator::Junction { all } => {
                equation.operands.iter().fold(constant(all), |mut states, &operand| {
                    if all {
                        states.intersect_with(&solved[operand])
                    } else {
                        states.union_with(&solved[operand])
                    }
                    states
                })
            }
            Operator::Modal { all, action, backward } => {
                let then = &solved[equation.operands[0]];
                self.states_where(|state| {
                    self.steps(action, backward, state)
                        .any(|edge| then.contains(edge.target as usize) != all)
                        != all
                })
            }
        })
    }

    fn states_where(&self, test: impl Fn(State) -> bool + Sync) -> FixedBitSet {
        const WIDTH: usize = Block::BITS as usize;
        const WORDS_WORTH_THREADS: usize = 1 << 12;
        let count = self.state_count();
        let word = |at: usize| {
            let states = at * WIDTH..count.min((at + 1) * WIDTH);
            states.fold(0, |word: Block, state| {
                word | Block::from(test(state as State)) << (state % WIDTH)
            })
        };
        let words = 0..count.div_ceil(WIDTH);
        match words.len() < WORDS_WORTH_THREADS {
            true => FixedBitSet::with_capacity_and_blocks(count, words.map(word)),
            false => FixedBitSet::with_capacity_and_blocks(
                count,
                words.into_par_iter().map(word).collect::<Vec<_>>(),
            ),
        }
    }
}
