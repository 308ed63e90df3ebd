//! Why a property holds or fails: the winner's part of the evaluation game, as a run, a lasso or a small tree of runs.

use crate::equations::{Equations, Fact, Operator};
use crate::solve::Solution;
use crate::solve::cycles::{Component, winning_cycles};
use crate::solve::game::{Move, Numbers, Vertex};
use reglue_base::{Budget, Limit};
use reglue_lts::State;
use std::collections::VecDeque;

/// How many branches a tree may have in all.
const MOST_BRANCHES: usize = 16;
/// How many vertices are searched for an end before looking for a loop among them.
const FIRST_SEARCH: usize = if cfg!(test) { 8 } else { 1 << 12 };

/// A run that shows a property's truth or falsity, with what follows it.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// Unless it loops, as short as a run to such an end can be.
    pub steps: Vec<Step>,
    /// If the run goes on for ever, the position in `steps` from which it repeats.
    pub loop_start: Option<usize>,
    /// What matters of the state in which it ends.
    pub facts: Vec<Fact>,
    /// Runs from there, all of which are needed.
    pub branches: Vec<Evidence>,
    /// Whether more branches are needed than are given.
    pub cut: bool,
}

/// A transition of the system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// Its source.
    pub source: State,
    /// Its position among the transitions out of its source.
    pub choice: usize,
    /// Whether the run takes it from its target to its source.
    pub backward: bool,
}

impl Evidence {
    fn after(mut self, first: Vec<Step>) -> Self {
        self.loop_start = self.loop_start.map(|start| start + first.len());
        self.steps.splice(..0, first);
        self
    }
}

impl Solution<'_> {
    /// Why the property has the value that it has in the initial state. `None` if that is a matter of all runs.
    pub fn evidence(&self, budget: &Budget) -> Result<Option<Evidence>, Limit> {
        let (equations, winner) = (self.game.equations, self.holds());
        let shown = shown_by_runs(equations, winner);
        let mut explainer =
            Explainer { solution: self, winner, shown, branched: Vec::new(), budget };
        let root = Vertex::new(equations.root, self.game.system.lts.initial());
        if winner && !explainer.shown[equations.root] {
            return Ok(None);
        }
        explainer.explain(root).map(Some)
    }
}

/// For each equation, whether `winner` picks a step in it or after it, outside any claim about all runs.
fn shown_by_runs(equations: &Equations, winner: bool) -> Vec<bool> {
    let mut shown = vec![false; equations.nodes.len()];
    for block in &equations.blocks {
        let nodes = &equations.nodes[block.nodes.clone()];
        let picks = nodes.iter().any(|node| {
            node.is_modal() && node.owner() == winner
                || node.operands.iter().any(|&operand| shown[operand])
        });
        shown[block.nodes.clone()]
            .fill(picks && (block.chooses(winner) || !block.chooses(!winner)));
    }
    shown
}

struct Explainer<'a> {
    solution: &'a Solution<'a>,
    winner: bool,
    shown: Vec<bool>,
    branched: Vec<Vertex>,
    budget: &'a Budget,
}

/// A breadth-first search in which only transitions count as distance.
struct Search {
    /// Each vertex reached, with the position here of the one before it.
    reached: Vec<(Move, u32)>,
    /// Positions in `reached`, plus one.
    positions: Numbers,
}

impl Search {
    fn path_to(&self, mut position: usize) -> Vec<Move> {
        let mut path = Vec::new();
        while position > 0 {
            path.push(self.reached[position].0);
            position = self.reached[position].1 as usize;
        }
        path.reverse();
        path
    }
}

impl Explainer<'_> {
    fn explain(&mut self, start: Vertex) -> Result<Evidence, Limit> {
        if self.is_end(start) {
            return self.end(start);
        }
        let allowed = |from, to| self.is_onward(from, to);
        // A loop near the start is found without searching all that lies beyond it.
        let mut most = FIRST_SEARCH;
        loop {
            match self.search(start, most, allowed, |next| self.is_end(next.to))? {
                Ok(path) => {
                    let last = path.last().map_or(start, |last| last.to);
                    return Ok(self.end(last)?.after(self.steps(start, &path)));
                }
                Err(search) => match self.lasso(start, &search)? {
                    Some(lasso) => return Ok(lasso),
                    None => {
                        assert!(search.reached.len() == most, "a winner who never ends has a cycle")
                    }
                },
            }
            most *= 8;
        }
    }

    /// The operands of the loser's junction that a run has to show: in a recursion, those that continue it.
    fn duties(&self, vertex: Vertex) -> impl Iterator<Item = usize> {
        let equations = self.solution.game.equations;
        let (operands, block) =
            (&equations.nodes[vertex.node()].operands, equations.block_of(vertex.node()));
        let is_line = block.is_recursive() && !block.has_two_players();
        operands.iter().copied().filter(move |operand| {
            self.shown[*operand] && (!is_line || block.nodes.contains(operand))
        })
    }

    /// Whether a single run goes no further.
    fn is_end(&self, vertex: Vertex) -> bool {
        let equation = &self.solution.game.equations.nodes[vertex.node()];
        !self.shown[vertex.node()]
            || equation.owner() != self.winner
                && (equation.is_modal() || self.duties(vertex).count() != 1)
    }

    fn is_onward(&self, from: Vertex, to: Vertex) -> bool {
        let equations = self.solution.game.equations;
        let equation = &equations.nodes[from.node()];
        if self.solution.value(to) != self.winner {
            return false;
        } else if equation.owner() != self.winner || equation.priority().is_some() {
            return equation.operands.len() == 1
                || self.duties(from).any(|operand| operand == to.node());
        }
        let block = equations.block_of(from.node());
        // Where the loser chooses too, only the strategy makes progress.
        match self.solution.strategy.get(from).checked_sub(1) {
            _ if !block.has_two_players() || !block.wins_for_ever(!self.winner) => true,
            None => !block.nodes.contains(&to.node()),
            Some(choice) => choice == if equation.is_modal() { to.state } else { to.node() as u32 },
        }
    }

    /// A shortest path of at least one move, whose last is a goal; or else the nearest `most` vertices.
    fn search(
        &self,
        start: Vertex,
        most: usize,
        allowed: impl Fn(Vertex, Vertex) -> bool,
        mut is_goal: impl FnMut(Move) -> bool,
    ) -> Result<Result<Vec<Move>, Search>, Limit> {
        let game = &self.solution.game;
        let positions = Numbers::new(&(0..game.equations.nodes.len()), game.state_count());
        let mut search = Search { reached: Vec::new(), positions };
        let mut pending = VecDeque::from([(Move { to: start, edge: None }, 0)]);
        while let Some((next, before)) = pending.pop_front() {
            if !search.reached.is_empty() && is_goal(next) {
                return Ok(Ok([search.path_to(before as usize), vec![next]].concat()));
            } else if search.positions.get(next.to) > 0 {
                continue;
            } else if search.reached.len() == most {
                break;
            }
            let position = search.reached.len() as u32;
            if position.is_multiple_of(1 << 16) {
                self.budget.check_time()?;
            }
            search.reached.push((next, before));
            *search.positions.at(next.to) = position + 1;
            game.each_move(next.to, |onward| match onward.edge {
                _ if !allowed(next.to, onward.to) => {}
                Some(_) => pending.push_back((onward, position)),
                None => pending.push_front((onward, position)),
            });
        }
        Ok(Err(search))
    }

    fn lasso(&self, start: Vertex, search: &Search) -> Result<Option<Evidence>, Limit> {
        let (game, fairness) = (&self.solution.game, self.solution.fairness.as_ref());
        let nodes = 0..game.equations.nodes.len();
        let (mut nearest, mut component, mut is_run) = (u32::MAX, Vec::new(), true);
        let found = |Component { vertices, lowest, stepless }: Component| {
            let anchors = vertices
                .iter()
                .filter(|at| game.equations.nodes[at.node()].priority() == Some(lowest));
            if let Some(nearer) =
                anchors.map(|&at| search.positions.get(at) - 1).min().filter(|&at| at < nearest)
            {
                (nearest, component, is_run) = (nearer, vertices.to_vec(), !stepless);
            }
        };
        let vertices = || search.reached.iter().map(|(next, _)| next.to);
        let onward = |from, to| search.positions.get(to) > 0 && self.is_onward(from, to);
        winning_cycles(
            (game, &nodes, self.winner, fairness),
            vertices,
            onward,
            found,
            self.budget,
        )?;
        let Some(&(Move { to: anchor, .. }, _)) = search.reached.get(nearest as usize) else {
            return Ok(None);
        };

        let mut members = Numbers::new(&nodes, game.state_count());
        component.into_iter().for_each(|vertex| *members.at(vertex) = 1);
        let mut steps = self.steps(start, &search.path_to(nearest as usize));
        let mut cycle =
            if is_run { self.steps(anchor, &self.cycle(anchor, &members)?) } else { Vec::new() };
        // The run may have entered the loop before the game did.
        let shared = steps.iter().rev().zip(cycle.iter().rev()).take_while(|(a, b)| a == b).count();
        steps.truncate(steps.len() - shared);
        cycle.rotate_right(shared);
        let loop_start = (!cycle.is_empty()).then_some(steps.len());
        steps.append(&mut cycle);
        Ok(Some(Evidence { steps, loop_start, ..Evidence::default() }))
    }

    /// A fair cycle from `anchor` among strongly connected `members`.
    fn cycle(&self, anchor: Vertex, members: &Numbers) -> Result<Vec<Move>, Limit> {
        let inside = |from, to| members.get(to) > 0 && self.is_onward(from, to);
        let end = |cycle: &[Move]| cycle.last().map_or(anchor, |last| last.to);
        let connected = "a fair component has a way to each of its duties, and back";
        let mut cycle = Vec::new();
        if let Some(fairness) = &self.solution.fairness {
            let mut duties = fairness.duties();
            fairness.visit(anchor.state, &mut duties);
            while !duties.is_clear() {
                let helps = |next| fairness.after(next, duties.clone()) != duties;
                let path =
                    self.search(end(&cycle), usize::MAX, inside, helps)?.ok().expect(connected);
                duties = path.iter().fold(duties, |duties, &next| fairness.after(next, duties));
                cycle.extend(path);
            }
        }
        if cycle.is_empty() || end(&cycle) != anchor {
            cycle.extend(
                self.search(end(&cycle), usize::MAX, inside, |next| next.to == anchor)?
                    .ok()
                    .expect(connected),
            );
        }
        Ok(cycle)
    }

    /// What is left to say where a single run ends.
    fn end(&mut self, vertex: Vertex) -> Result<Evidence, Limit> {
        let mut evidence = Evidence::default();
        let equation = &self.solution.game.equations.nodes[vertex.node()];
        evidence.facts.extend(equation.fact(self.winner));
        if !self.shown[vertex.node()] || self.branched.contains(&vertex) {
            evidence.cut = self.shown[vertex.node()];
            return Ok(evidence);
        }
        let mut moves = Vec::new();
        self.solution.game.each_move(vertex, |next| moves.push(next));
        for next in moves.into_iter().filter(|next| self.shown[next.to.node()]).collect::<Vec<_>>()
        {
            if self.branched.len() == MOST_BRANCHES {
                evidence.cut = true;
                break;
            }
            self.branched.push(vertex);
            let mut branch = self.explain(next.to)?.after(self.steps(vertex, &[next]));
            if branch.steps.is_empty() {
                evidence.cut |= branch.cut;
                evidence.branches.append(&mut branch.branches);
            } else {
                evidence.branches.push(branch);
            }
        }
        let is_one_run = evidence.branches.len() == 1 && !evidence.cut && evidence.facts.is_empty();
        Ok(if is_one_run { evidence.branches.remove(0) } else { evidence })
    }

    fn steps(&self, mut from: Vertex, path: &[Move]) -> Vec<Step> {
        let (game, mut steps) = (&self.solution.game, Vec::new());
        let lts = game.system.lts;
        for next in path {
            match (next.edge.map(|edge| edge as usize), &game.equations.nodes[from.node()].operator)
            {
                (None, _) => {}
                (Some(edge), Operator::Modal { backward: true, .. }) => {
                    let (source, label) =
                        (next.to.state, game.transitions(true).edges()[edge].label);
                    let choice = lts
                        .outgoing(source)
                        .iter()
                        .position(|out| (out.label, out.target) == (label, from.state));
                    steps.extend(choice.map(|choice| Step { source, choice, backward: true }));
                }
                (Some(edge), _) => {
                    steps.push(Step {
                        source: from.state,
                        choice: edge - lts.row(from.state).start,
                        backward: false,
                    });
                }
            }
            from = next.to;
        }
        steps
    }
}
