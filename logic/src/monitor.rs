//! Properties that one finite run settles, as automata that watch a search.

use crate::Property;
use crate::action::{Action, Pattern, Truth};
use crate::equations::{Equations, Fact, Node, Operator};
use reglue_lts::Term;

/// How many parts the conditions of one monitor may have.
const MOST_PARTS: usize = 200_000;
const MOST_POSITIONS: usize = 256;

/// A nondeterministic automaton over the runs of a model. It starts in position 0.
#[derive(Clone, Debug)]
pub struct Monitor {
    /// The property's truth if some run finishes. If none does, it is the opposite.
    pub verdict: bool,
    /// How many positions there are.
    pub positions: usize,
    /// How it follows a step of the model.
    pub transitions: Vec<Transition>,
    /// Where a run has settled the property.
    pub finishes: Vec<Finish>,
}

/// A move of a [`Monitor`], along with a step of the model.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The position before.
    pub from: usize,
    /// What must hold before the step, where [`Condition::Stuck`] is false.
    pub guard: Condition,
    /// What the step's label must satisfy.
    pub label: LabelTest,
    /// The position after.
    pub to: usize,
}

/// An end of a run that settles the property.
#[derive(Clone, Debug)]
pub struct Finish {
    /// The position.
    pub at: usize,
    /// What must hold there.
    pub guard: Condition,
    /// What that comes to, in the user's terms.
    pub fact: Option<Fact>,
}

/// A condition on one state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The predicate at this position in [`Properties::predicates`](crate::Properties::predicates) has this value.
    Predicate(usize, bool),
    /// No step is possible.
    Stuck,
    /// All of these hold: true if there are none.
    All(Vec<Condition>),
    /// One of these holds: false if there are none.
    Any(Vec<Condition>),
}

/// An action formula.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LabelTest(Action);

impl LabelTest {
    /// Whether it is true of every label.
    pub fn admits_all(&self) -> bool {
        self.0 == Action::Constant(true)
    }

    /// Its truth of a bag of actions, unless that depends on a metavariable.
    pub fn admits(&self, label: &[Term]) -> Option<bool> {
        Some(self.0.truth(label))
            .filter(|&truth| truth != Truth::Maybe)
            .map(|truth| truth == Truth::Yes)
    }

    /// The values of one argument that it tells from the rest. `None` if it also compares arguments with each other.
    pub fn special_values(&self, argument: usize) -> Option<Vec<String>> {
        let (mut values, mut variables) = (Vec::new(), Vec::new());
        self.0.each_atom(&mut |atom| match atom {
            Action::Is(_, value) => values.push(value.to_string()),
            Action::Bag(patterns) if let [Pattern::Node(_, arguments)] = patterns.as_slice() => {
                values.extend(
                    arguments
                        .get(argument)
                        .and_then(Pattern::ground)
                        .map(|value| value.to_string()),
                );
                variables.extend(arguments.iter().enumerate().filter_map(|(at, pattern)| {
                    match pattern {
                        Pattern::Variable(variable) => Some((*variable, at)),
                        _ => None,
                    }
                }));
            }
            _ => {}
        });
        variables.sort_unstable();
        variables.dedup();
        values.sort_unstable();
        values.dedup();
        variables.chunk_by(|a, b| a.0 == b.0).all(|places| places.len() == 1).then_some(values)
    }
}

impl Property {
    /// Its monitor, if it is an invariant, deadlock freedom, a regular safety property, or the negation of one.
    pub fn monitor(&self) -> Option<Monitor> {
        let build = |player| Builder::new(&self.equations, player).build();
        self.awaits_machines.is_none().then(|| build(false).or_else(|| build(true)))?
    }
}

/// Follows the game for a player who makes every choice that leads on, and must win in finitely many moves.
struct Builder<'a> {
    equations: &'a Equations,
    /// For each equation, whether it is a [`Condition`].
    local: Vec<bool>,
    /// The equation of each position.
    starts: Vec<Node>,
    monitor: Monitor,
    fuel: usize,
}

impl<'a> Builder<'a> {
    fn new(equations: &'a Equations, player: bool) -> Self {
        let mut local = vec![false; equations.nodes.len()];
        for block in equations.blocks.iter().filter(|block| !block.is_recursive()) {
            let equation = &equations.nodes[block.nodes.start];
            local[block.nodes.start] = match equation.operator {
                Operator::Modal { action, backward, .. } => {
                    (equation.owner(), backward) == (!player, false)
                        && equations.actions[action] == Action::Constant(true)
                        && equations.nodes[equation.operands[0]].operator
                            == Operator::Constant(!player)
                }
                _ => equation.operands.iter().all(|&operand| local[operand]),
            };
        }
        let monitor = Monitor {
            verdict: player,
            positions: 0,
            transitions: Vec::new(),
            finishes: Vec::new(),
        };
        Builder { equations, local, starts: vec![equations.root], monitor, fuel: MOST_PARTS }
    }

    fn build(mut self) -> Option<Monitor> {
        if self.equations.blocks.iter().any(|block| block.wins_for_ever(self.monitor.verdict)) {
            return None;
        }
        while let Some(&start) = self.starts.get(self.monitor.positions) {
            self.follow(start, &mut Vec::new(), &mut Vec::new())?;
            self.monitor.positions += 1;
            if self.starts.len() > MOST_POSITIONS {
                return None;
            }
        }
        Some(self.monitor)
    }

    /// Adds every way from `node` to a step or a finish. `path` leads here from the current position, under `guards`.
    fn follow(&mut self, node: Node, path: &mut Vec<Node>, guards: &mut Vec<Node>) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1).filter(|_| path.len() < crate::MAX_NESTING)?;
        if path.contains(&node) {
            return Some(());
        }
        let (equation, player, here) =
            (&self.equations.nodes[node], self.monitor.verdict, self.monitor.positions);
        let (operands, known) = (&equation.operands, guards.len());
        path.push(node);
        match equation.operator {
            _ if self.local[node] => {
                guards.push(node);
                let guard = self.conjunction(guards)?;
                self.monitor.finishes.push(Finish { at: here, guard, fact: equation.fact(player) });
            }
            Operator::Modal { action, backward: false, .. } if equation.owner() == player => {
                let to = self.starts.iter().position(|&start| start == operands[0]).unwrap_or_else(
                    || {
                        self.starts.push(operands[0]);
                        self.starts.len() - 1
                    },
                );
                let (guard, label) =
                    (self.conjunction(guards)?, LabelTest(self.equations.actions[action].clone()));
                self.monitor.transitions.push(Transition { from: here, guard, label, to });
            }
            Operator::Modal { .. } => return None,
            Operator::Junction { .. } if equation.owner() != player => {
                let (local, onward): (Vec<Node>, Vec<Node>) =
                    operands.iter().partition(|&&operand| self.local[operand]);
                let [onward] = onward[..] else { return None };
                guards.extend(local);
                self.follow(onward, path, guards)?;
            }
            _ => operands.iter().try_for_each(|&operand| self.follow(operand, path, guards))?,
        }
        guards.truncate(known);
        path.pop().map(drop)
    }

    fn conjunction(&mut self, nodes: &[Node]) -> Option<Condition> {
        self.conditions(nodes, 0).map(Condition::All)
    }

    /// When the player wins at each of some local equations.
    fn conditions(&mut self, nodes: &[Node], depth: usize) -> Option<Vec<Condition>> {
        self.fuel = self.fuel.checked_sub(nodes.len()).filter(|_| depth < crate::MAX_NESTING)?;
        let player = self.monitor.verdict;
        let condition = |&node: &Node| {
            let equation = &self.equations.nodes[node];
            Some(match equation.operator {
                Operator::Constant(value) | Operator::Unsettled(value) if value == player => {
                    Condition::All(Vec::new())
                }
                Operator::Constant(_) | Operator::Unsettled(_) => Condition::Any(Vec::new()),
                Operator::Predicate(number, value) => Condition::Predicate(number, value == player),
                Operator::Modal { .. } => Condition::Stuck,
                _ if equation.owner() == player => {
                    Condition::Any(self.conditions(&equation.operands, depth + 1)?)
                }
                _ => Condition::All(self.conditions(&equation.operands, depth + 1)?),
            })
        };
        nodes.iter().map(condition).collect()
    }
}
