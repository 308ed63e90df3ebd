//! Cycles of the game on which one player wins, and which are fair runs of the model.

use super::game::{Game, Move, Numbers, Vertex};
use crate::Movers;
use crate::equations::{Node, favoured_by};
use fixedbitset::FixedBitSet;
use reglue_base::{Budget, Limit};
use reglue_lts::{Lts, State};
use std::ops::Range;

/// What an endless run must do again and again: for each machine, move it or find it unable to move; and meet each assumption.
pub(crate) struct Fairness<'a> {
    pub(super) lts: &'a Lts,
    pub(super) movers: &'a Movers,
    pub(super) assumptions: Vec<FixedBitSet>,
}

impl Fairness<'_> {
    /// Every duty: the machines, and then the assumptions.
    pub(crate) fn duties(&self) -> FixedBitSet {
        let mut duties =
            FixedBitSet::with_capacity(self.movers.machine_count + self.assumptions.len());
        duties.insert_range(..);
        duties
    }

    /// Removes the duties that passing through `state` meets.
    pub(crate) fn visit(&self, state: State, duties: &mut FixedBitSet) {
        let mut next = duties.minimum();
        while let Some(duty) = next {
            let met = match duty.checked_sub(self.movers.machine_count) {
                Some(assumption) => self.assumptions[assumption].contains(state as usize),
                None => !self.lts.row(state).any(|edge| self.movers.of(edge).contains(&duty)),
            };
            duties.set(duty, !met);
            next = (duty + 1..duties.len()).find(|&later| duties.contains(later));
        }
    }

    /// The duties that remain after a move.
    pub(crate) fn after(&self, next: Move, mut duties: FixedBitSet) -> FixedBitSet {
        if let Some(edge) = next.edge {
            self.take(edge, &mut duties);
            self.visit(next.to.state, &mut duties);
        }
        duties
    }

    /// Removes the duties that taking a transition meets.
    fn take(&self, edge: u32, duties: &mut FixedBitSet) {
        self.movers.of(edge as usize).iter().for_each(|&machine| duties.remove(machine));
    }
}

/// Marks a vertex whose component is complete.
const DONE: u32 = u32::MAX;

/// Strongly connected vertices, such that a cycle through all of them is fair and a win.
pub(crate) struct Component<'a> {
    pub(crate) vertices: &'a [Vertex],
    /// The lowest priority among them.
    pub(crate) lowest: u32,
    /// Whether that cycle is one that takes no step.
    pub(crate) stepless: bool,
}

/// Calls `found` on components that hold every fair cycle of `allowed` moves among `vertices` that `player` wins.
pub(crate) fn winning_cycles<Vertices: Iterator<Item = Vertex>>(
    (game, nodes, player, fairness): (&Game, &Range<Node>, bool, Option<&Fairness>),
    vertices: impl Fn() -> Vertices,
    allowed: impl Fn(Vertex, Vertex) -> bool,
    mut found: impl FnMut(Component),
    budget: &Budget,
) -> Result<(), Limit> {
    let priority = |vertex: Vertex| game.equations.nodes[vertex.node()].priority();
    let mut priorities: Vec<u32> =
        nodes.clone().filter_map(|node| game.equations.nodes[node].priority()).collect();
    priorities.retain(|&priority| favoured_by(priority) == player);
    priorities.sort_unstable();
    priorities.dedup();
    // A cycle without steps is no run, so fairness does not excuse it.
    let kinds = if fairness.is_some() && game.equations.has_stepless_cycle() { 2 } else { 1 };
    for (lowest, stepless) in
        priorities.into_iter().flat_map(|lowest| (0..kinds).map(move |kind| (lowest, kind == 1)))
    {
        let fairness = fairness.filter(|_| !stepless);
        let allowed = |from: Vertex, to| {
            allowed(from, to)
                && priority(to).is_none_or(|priority| priority >= lowest)
                && !(stepless && game.equations.nodes[from.node()].is_modal())
        };
        // Gabow's path-based search. A vertex's number is its place on `open`, plus one.
        let mut numbers = Numbers::new(nodes, game.state_count());
        let (mut open, mut roots, mut work) = (Vec::new(), Vec::new(), Vec::new());
        let mut ticks = 0u32;
        for start in vertices().filter(|&vertex| priority(vertex) == Some(lowest)) {
            work.push((start, true));
            while let Some((vertex, entering)) = work.pop() {
                ticks = ticks.wrapping_add(1);
                if ticks.is_multiple_of(1 << 16) {
                    budget.check_time()?;
                }
                let number = numbers.get(vertex);
                if entering && number == 0 {
                    open.push(vertex);
                    roots.push(open.len() as u32);
                    *numbers.at(vertex) = open.len() as u32;
                    work.push((vertex, false));
                    game.each_move(vertex, |next| {
                        if allowed(vertex, next.to) {
                            work.push((next.to, true));
                        }
                    });
                } else if entering {
                    while roots.pop_if(|root| *root > number).is_some() {}
                } else if roots.pop_if(|root| *root == number).is_some() {
                    let component = &open[number as usize - 1..];
                    let inside =
                        |from, to| allowed(from, to) && (number..DONE).contains(&numbers.get(to));
                    if component.iter().any(|&vertex| priority(vertex) == Some(lowest))
                        && has_fair_cycle(game, component, inside, fairness)
                    {
                        found(Component { vertices: component, lowest, stepless });
                    }
                    open.drain(number as usize - 1..).for_each(|vertex| *numbers.at(vertex) = DONE);
                }
            }
        }
    }
    Ok(())
}

fn has_fair_cycle(
    game: &Game,
    component: &[Vertex],
    inside: impl Fn(Vertex, Vertex) -> bool,
    fairness: Option<&Fairness>,
) -> bool {
    if let [only] = *component
        && game.equations.nodes[only.node()].operands != [only.node()]
    {
        return false;
    }
    let Some(fairness) = fairness else { return true };
    let mut duties = fairness.duties();
    component.iter().any(|&vertex| {
        fairness.visit(vertex.state, &mut duties);
        game.each_move(vertex, |next| {
            if let Some(edge) = next.edge.filter(|_| inside(vertex, next.to)) {
                fairness.take(edge, &mut duties);
            }
        });
        duties.is_clear()
    })
}
