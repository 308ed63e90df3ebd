//! Runs of a program, always rebuilt by the interpreter.

use crate::interpreter::{Interpreter, Successor};
use crate::program::{Fault, Program, Var};
use reglue_lts::{Lts, State};

/// One transition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// An index into [`Program::steps`].
    pub step: usize,
    /// Its position among the transitions out of its source.
    pub choice: usize,
    /// Its label.
    pub label: String,
    /// The variables whose value it changes, in order.
    pub changes: Vec<Change>,
}

/// What a [`Move`] does to one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The variable.
    pub variable: Var,
    /// Its value before.
    pub old: i32,
    /// Its value after.
    pub new: i32,
}

/// A runtime error in one state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The index of the step that raises it; `None` for a goal, a predicate or [`Program::ended`].
    pub step: Option<usize>,
    /// What goes wrong.
    pub fault: Fault,
}

/// A run from the initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The transitions.
    pub moves: Vec<Move>,
    /// The state in which it ends.
    pub last: Vec<i32>,
}

/// A reachable runtime error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelError {
    /// A shortest run to a state with an error.
    pub trace: Trace,
    /// The error in that state.
    pub failure: Failure,
}

impl Move {
    /// The transition from `source` that the interpreter has lent.
    pub fn new(program: &Program, source: &[i32], next: Successor<'_>) -> Self {
        let changes = ((0..).map(Var).zip(source.iter().zip(next.state)))
            .filter(|(_, (old, new))| old != new)
            .map(|(variable, (&old, &new))| Change { variable, old, new })
            .collect();
        let label = program.steps[next.step].action.render(next.label_values);
        Move { step: next.step, choice: next.choice, label, changes }
    }

    /// Turns its source into its target.
    pub fn apply(&self, state: &mut [i32]) {
        self.changes.iter().for_each(|change| state[change.variable.index()] = change.new);
    }
}

impl Trace {
    /// The run that takes, in each state, the transition at the next of these positions.
    ///
    /// `None` if there is no such transition, or a runtime error comes before it.
    pub fn replay(program: &Program, choices: impl IntoIterator<Item = usize>) -> Option<Self> {
        Self::follow(program, choices, |&choice, next| next.choice == choice)
    }

    /// The run through these states, which come after the initial one. `None` if there is none.
    pub fn through(
        program: &Program,
        states: impl IntoIterator<Item = impl AsRef<[i32]>>,
    ) -> Option<Self> {
        Self::follow(program, states, |state, next| next.state == state.as_ref())
    }

    /// The run along a path of the LTS that was built from `program`.
    ///
    /// The path starts in the initial state, and is given by positions in [`Lts::edges`].
    /// `None` if it is no such path.
    pub fn along(
        program: &Program,
        lts: &Lts,
        edges: impl IntoIterator<Item = usize>,
    ) -> Option<Self> {
        let mut state: State = lts.initial();
        let choices = edges.into_iter().map(|edge| {
            let row = lts.row(state);
            row.contains(&edge).then(|| {
                state = lts.edges()[edge].target;
                edge - row.start
            })
        });
        Self::replay(program, choices.collect::<Option<Vec<_>>>()?)
    }

    /// The run that takes, for each clue, the first transition that fits it. `None` if none does.
    pub fn follow<Clue>(
        program: &Program,
        clues: impl IntoIterator<Item = Clue>,
        mut fits: impl FnMut(&Clue, Successor<'_>) -> bool,
    ) -> Option<Self> {
        let mut interpreter = Interpreter::new(program);
        let mut trace = Trace { moves: Vec::new(), last: program.initial() };
        for clue in clues {
            let mut taken = None;
            // An error in a later step leaves the earlier transitions standing.
            let _ = interpreter.for_each_successor(&trace.last, |next| {
                if taken.is_none() && fits(&clue, next) {
                    taken = Some(Move::new(program, &trace.last, next));
                }
            });
            let taken = taken?;
            taken.apply(&mut trace.last);
            trace.moves.push(taken);
        }
        Some(trace)
    }
}
