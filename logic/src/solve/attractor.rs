//! The vertices from which one player can force the play into a set, found backward from that set in linear time.

use super::game::{Game, Numbers, Region, Vertex};
use crate::equations::{Block, Node, Operator};
use fixedbitset::FixedBitSet;
use reglue_base::{Budget, Limit};
use reglue_lts::memory::prefetch;

/// How many vertices ahead their transitions are fetched.
const AHEAD: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) game: &'a Game<'a>,
    pub(super) block: &'a Block,
    /// The solutions of the earlier blocks.
    pub(super) solved: &'a [FixedBitSet],
    /// For each equation of the block, those of the block that use it.
    pub(super) users: &'a [Vec<Node>],
    pub(super) player: bool,
    /// Where the play stays; `None` for the whole block.
    pub(super) arena: Option<&'a Region>,
}

pub(super) struct Attractor<'a> {
    setting: Setting<'a>,
    won: Region,
    strategy: Option<&'a mut Numbers>,
    /// For the other player's modalities, how many moves do not yet lead into `won`.
    escapes: Numbers,
    /// Won vertices whose users in the same state are still to be looked at.
    fresh: Vec<Vertex>,
    /// Modalities, each with a state in which its operand has been won.
    pending: Vec<Vertex>,
}

impl Setting<'_> {
    #[inline]
    fn admits(&self, vertex: Vertex) -> bool {
        self.arena.is_none_or(|arena| arena.contains(vertex))
    }

    /// The action formula of a modality, and whether it looks backward.
    #[inline]
    fn modality(&self, node: Node) -> Option<(usize, bool)> {
        match self.game.equations.nodes[node].operator {
            Operator::Modal { action, backward, .. } => Some((action, backward)),
            _ => None,
        }
    }
}

impl<'a> Attractor<'a> {
    pub(super) fn new(
        setting: Setting<'a>,
        won: Region,
        strategy: Option<&'a mut Numbers>,
    ) -> Self {
        let escapes = Numbers::new(&setting.block.nodes, setting.game.state_count());
        Attractor { setting, won, strategy, escapes, fresh: Vec::new(), pending: Vec::new() }
    }

    pub(super) fn run(mut self, budget: &Budget) -> Result<Region, Limit> {
        for seed in self.won.clone().vertices() {
            self.fresh.push(seed);
            self.spread_within_state();
        }
        let (setting, mut round, mut ticks) = (self.setting, Vec::new(), 0u32);
        let mut counted = false;
        while !self.pending.is_empty() {
            std::mem::swap(&mut round, &mut self.pending);
            if !counted && setting.arena.is_none() && round.len() > setting.game.state_count() / 256
            {
                self.count_all_escapes();
                counted = true;
            }
            for (at, &target) in round.iter().enumerate() {
                ticks = ticks.wrapping_add(1);
                if ticks.is_multiple_of(1 << 16) {
                    budget.check_time()?;
                }
                if let Some(later) = round.get(at + AHEAD)
                    && let Some((_, backward)) = setting.modality(later.node())
                {
                    prefetch(setting.game.transitions(!backward).outgoing(later.state), 0);
                }
                self.spread_along_steps(target);
                self.spread_within_state();
            }
            round.clear();
        }
        Ok(self.won)
    }

    /// Once much of the system is involved, counting in the order of the states is cheaper than counting on demand.
    fn count_all_escapes(&mut self) {
        let Setting { game, block, player, .. } = self.setting;
        for node in block.nodes.clone().filter(|&node| game.equations.nodes[node].owner() != player)
        {
            let Some((action, backward)) = self.setting.modality(node) else { continue };
            for state in game.system.lts.states() {
                let left = self.escapes.at(Vertex::new(node, state));
                if *left == 0 {
                    *left = game.steps(action, backward, state).count() as u32;
                }
            }
        }
    }

    #[inline]
    fn claim(&mut self, vertex: Vertex, by: Option<u32>) {
        self.won.insert(vertex);
        self.fresh.push(vertex);
        if let (Some(strategy), Some(by)) = (&mut self.strategy, by) {
            *strategy.at(vertex) = by + 1;
        }
    }

    fn spread_along_steps(&mut self, target: Vertex) {
        let (setting, node) = (self.setting, target.node());
        let Some((action, backward)) = setting.modality(node) else { return };
        let equation = &setting.game.equations.nodes[node];
        let is_own = equation.owner() == setting.player;
        for edge in setting.game.steps(action, !backward, target.state) {
            let source = Vertex::new(node, edge.target);
            if self.won.contains(source) || !setting.admits(source) {
                continue;
            } else if !is_own {
                let left = self.escapes.at(source);
                if *left == 0 {
                    let steps = setting.game.steps(action, backward, source.state);
                    *left = steps
                        .filter(|step| {
                            setting.admits(Vertex::new(equation.operands[0], step.target))
                        })
                        .count() as u32;
                }
                *left -= 1;
                if *left > 0 {
                    continue;
                }
            }
            self.claim(source, is_own.then_some(target.state));
        }
    }

    fn spread_within_state(&mut self) {
        let setting = self.setting;
        while let Some(target) = self.fresh.pop() {
            for &node in &setting.users[target.node() - setting.block.nodes.start] {
                let (equation, source) =
                    (&setting.game.equations.nodes[node], Vertex::new(node, target.state));
                let is_own = equation.owner() == setting.player;
                let is_no_escape = |&operand: &Node| match setting.solved.get(operand) {
                    Some(states) => states.contains(source.state as usize) == setting.player,
                    None => {
                        let next = Vertex::new(operand, source.state);
                        self.won.contains(next) || !setting.admits(next)
                    }
                };
                if equation.is_modal() {
                    self.pending.push(source);
                } else if !self.won.contains(source)
                    && setting.admits(source)
                    && (is_own || equation.operands.iter().all(is_no_escape))
                {
                    self.claim(source, is_own.then_some(target.node() as u32));
                }
            }
        }
    }
}
