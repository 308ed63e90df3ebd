//! Solving one block of mutually recursive equations.
//!
//! Without alternation one attractor does it, in linear time. Where only one player has choices it comes down to
//! finding cycles, again in linear time for each priority. The rest is Zielonka's algorithm.

use super::attractor::{Attractor, Setting};
use super::cycles::{Component, Fairness, winning_cycles};
use super::game::{Game, Numbers, Region};
use crate::equations::{Block, Node, Operator, favoured_by};
use fixedbitset::FixedBitSet;
use reglue_base::{Budget, Limit};

pub(super) struct BlockSolver<'a> {
    game: &'a Game<'a>,
    block: &'a Block,
    /// The solutions of the earlier blocks.
    solved: &'a [FixedBitSet],
    /// For each equation of the block, those of the block that use it.
    users: Vec<Vec<Node>>,
    /// Where both players choose: the winning move, as its state or else its equation, plus one.
    strategy: &'a mut Numbers,
    budget: &'a Budget,
}

impl<'a> BlockSolver<'a> {
    pub(super) fn new(
        game: &'a Game<'a>,
        block: &'a Block,
        solved: &'a [FixedBitSet],
        strategy: &'a mut Numbers,
        budget: &'a Budget,
    ) -> Self {
        let mut users = vec![Vec::new(); block.nodes.len()];
        for node in block.nodes.clone() {
            for operand in game.equations.nodes[node]
                .operands
                .iter()
                .filter(|operand| block.nodes.contains(operand))
            {
                users[operand - block.nodes.start].push(node);
            }
        }
        BlockSolver { game, block, solved, users, strategy, budget }
    }

    /// The states in which each equation of the block is true.
    pub(super) fn solve(mut self, fairness: Option<&Fairness>) -> Result<Vec<FixedBitSet>, Limit> {
        let block = self.block;
        let chooser = block.chooses(true);
        let fairness = fairness.filter(|_| block.chooses(chooser) && block.wins_for_ever(chooser));
        let needs_cycles = block.alternates() || fairness.is_some();
        let player = if needs_cycles { chooser } else { block.wins_for_ever(false) };
        let mut won = self.attract(player, None, self.exits(player))?;
        if needs_cycles {
            let lost = self.attract(!player, None, self.exits(!player))?;
            let mut open = self.region(true);
            open.remove(&won);
            open.remove(&lost);
            won.add(&match block.has_two_players() {
                true => self.zielonka(player, open)?,
                false => self.reach_cycles(player, &open, fairness)?,
            });
        }
        if !player {
            won.states.iter_mut().for_each(|states| states.toggle_range(..));
        }
        Ok(won.states)
    }

    fn region(&self, full: bool) -> Region {
        Region::new(&self.block.nodes, self.game.state_count(), full)
    }

    /// Where `player` wins at once: by leaving the block, or because the other cannot move.
    fn exits(&self, player: bool) -> Region {
        let mut exits = self.region(false);
        for node in self.block.nodes.clone() {
            let (equation, row) = (&self.game.equations.nodes[node], exits.row_mut(node));
            match equation.operator {
                Operator::Modal { action, backward, .. } if equation.owner() != player => {
                    *row = self.game.states_where(|state| {
                        self.game.steps(action, backward, state).next().is_none()
                    });
                }
                Operator::Junction { .. } if equation.owner() == player => {
                    for states in
                        equation.operands.iter().filter_map(|&operand| self.solved.get(operand))
                    {
                        let mut states = states.clone();
                        if !player {
                            states.toggle_range(..);
                        }
                        row.union_with(&states);
                    }
                }
                _ => {}
            }
        }
        exits
    }

    /// The vertices of `arena` from which `player` can force the play into `won`.
    fn attract(
        &mut self,
        player: bool,
        arena: Option<&Region>,
        won: Region,
    ) -> Result<Region, Limit> {
        let (game, block, budget) = (self.game, self.block, self.budget);
        let strategy = block.has_two_players().then_some(&mut *self.strategy);
        Attractor::new(
            Setting { game, block, solved: self.solved, users: &self.users, player, arena },
            won,
            strategy,
        )
        .run(budget)
    }

    fn reach_cycles(
        &mut self,
        player: bool,
        arena: &Region,
        fairness: Option<&Fairness>,
    ) -> Result<Region, Limit> {
        let mut cycles = self.region(false);
        let allowed = |_, to| arena.contains(to);
        let found = |component: Component| {
            component.vertices.iter().for_each(|&vertex| cycles.insert(vertex))
        };
        let search = (self.game, &self.block.nodes, player, fairness);
        winning_cycles(search, || arena.vertices(), allowed, found, self.budget)?;
        self.attract(player, Some(arena), cycles)
    }

    /// Where `player` wins in an arena without dead ends.
    fn zielonka(&mut self, player: bool, mut arena: Region) -> Result<Region, Limit> {
        let nodes = &self.game.equations.nodes;
        let mut won = self.region(false);
        loop {
            self.budget.check_time()?;
            let present = self.block.nodes.clone().filter(|&node| !arena.row(node).is_clear());
            let Some(lowest) = present.filter_map(|node| nodes[node].priority()).min() else {
                return Ok(won);
            };
            let favoured = favoured_by(lowest);
            let mut decisive = self.region(false);
            for node in
                self.block.nodes.clone().filter(|&node| nodes[node].priority() == Some(lowest))
            {
                decisive.row_mut(node).union_with(arena.row(node));
            }
            let mut rest = arena.clone();
            rest.remove(&self.attract(favoured, Some(&arena), decisive)?);
            let refuge = self.zielonka(!favoured, rest)?;
            if refuge.is_empty() {
                if favoured == player {
                    won.add(&arena);
                }
                return Ok(won);
            }
            let escaped = self.attract(!favoured, Some(&arena), refuge)?;
            if favoured != player {
                won.add(&escaped);
            }
            arena.remove(&escaped);
        }
    }
}
