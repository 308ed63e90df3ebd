//! Takes the steps of any model one at a time, and puts them in the model's words.

use super::{Change, Mover, Run, RuntimeError, Step};
use crate::model::Model;
use reglue_explore::{Failure, Interpreter, Move, Place, Program, Statement, Var};
use reglue_lts::{Lts, State};
use reglue_slco::{Holds, Site};
use std::borrow::Cow;

/// What a [`Stepper`] runs. An LTS is stepped as it is, so it needs no program.
pub(crate) fn program_for_steps(model: &Model) -> Cow<'_, Program> {
    match model {
        Model::Lts(..) => Cow::Owned(Program::default()),
        _ => model.program(),
    }
}

pub(crate) struct Stepper<'a> {
    model: &'a Model,
    program: &'a Program,
    interpreter: Interpreter<'a>,
}

impl<'a> Stepper<'a> {
    pub(crate) fn new(model: &'a Model, program: &'a Program) -> Self {
        Stepper { model, program, interpreter: Interpreter::new(program) }
    }

    pub(crate) fn initial(&self) -> Vec<i32> {
        match self.model {
            Model::Lts(lts, _) => vec![lts.initial() as i32],
            _ => self.program.initial(),
        }
    }

    pub(crate) fn moves(&mut self, state: &[i32]) -> Result<Vec<Move>, Failure> {
        let Model::Lts(lts, _) = self.model else { return self.interpreter.successors(state) };
        Ok((0..).map_while(|choice| along(lts, state, choice)).collect())
    }

    /// How many moves there are; cheaper than listing them.
    pub(crate) fn count(&mut self, state: &[i32]) -> Result<usize, Failure> {
        if let Model::Lts(lts, _) = self.model {
            return Ok(lts.outgoing(state[0] as State).len());
        }
        let mut count = 0;
        self.interpreter.for_each_successor(state, |_| count += 1).map(|()| count)
    }

    /// The move at this position, if there is one and no move raises an error.
    pub(crate) fn nth(&mut self, state: &[i32], choice: usize) -> Option<Move> {
        if let Model::Lts(lts, _) = self.model {
            return along(lts, state, choice);
        }
        let (program, mut chosen) = (self.program, None);
        let tried = self.interpreter.for_each_successor(state, |next| {
            if next.choice == choice {
                chosen = Some(Move::new(program, state, next));
            }
        });
        tried.ok().and(chosen)
    }

    /// Takes a step that a search has found.
    pub(crate) fn take(&mut self, state: &mut [i32], choice: usize) -> Step {
        let taken = &self.nth(state, choice).expect("a search finds only steps of the model");
        let step = self.describe(state, taken);
        taken.apply(state);
        step
    }

    /// The run from the initial state that makes these choices.
    pub(crate) fn run(&mut self, choices: impl Iterator<Item = usize>) -> Run {
        let mut state = self.initial();
        let steps = choices.map(|choice| self.take(&mut state, choice)).collect();
        self.ending_in(steps, &state)
    }

    pub(crate) fn ending_in(&mut self, steps: Vec<Step>, state: &[i32]) -> Run {
        let stuck = self.count(state).is_ok_and(|count| count == 0);
        Run { steps, state: self.show(state), stuck, ..Run::default() }
    }

    pub(crate) fn show(&self, state: &[i32]) -> Vec<(String, String)> {
        match self.model {
            Model::Slco(model) => model
                .show(state)
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            _ => (0..state.len())
                .map(|process| (self.name_of(process), (state[process] as State).to_string()))
                .collect(),
        }
    }

    fn name_of(&self, process: usize) -> String {
        match self.model {
            Model::Lts(_, origin) => origin.process_name(),
            _ => self.program.variables[process].name.clone(),
        }
    }

    /// The machines, or the processes, that take part in a step of the program.
    pub(crate) fn movers(&self, step: usize) -> Vec<usize> {
        let assigned = |statement: &Statement| match statement {
            Statement::Assign(Place::Var(process), _) => Some(process.index()),
            _ => None,
        };
        match self.model {
            Model::Slco(model) => model.sites(step).map(|site| site.instance).collect(),
            Model::Network(..) => {
                self.program.steps[step].body.iter().filter_map(assigned).collect()
            }
            Model::Lts(..) => vec![0],
        }
    }

    pub(crate) fn describe(&self, before: &[i32], taken: &Move) -> Step {
        let mut after = before.to_vec();
        taken.apply(&mut after);
        let mut step = Step {
            label: taken.label.clone(),
            machines: Vec::new(),
            changes: Vec::new(),
            lost: false,
            backward: false,
        };
        let Model::Slco(model) = self.model else {
            let mover = |process: usize| {
                let [from, to] =
                    [before, &after].map(|state| (state[process] as State).to_string());
                Mover { machine: self.name_of(process), from, to, ..Mover::default() }
            };
            step.machines = self.movers(taken.step).into_iter().map(mover).collect();
            return step;
        };
        step.machines = model.sites(taken.step).map(|site| mover_at(model, site)).collect();
        step.lost = model.loses_message(taken.step);
        let changes = model
            .changes(before, &after)
            .into_iter()
            .filter(|change| !matches!(change.holds, Holds::Control(_)));
        step.changes = changes
            .map(|change| Change { name: change.name.to_owned(), old: change.old, new: change.new })
            .collect();
        step
    }

    /// `failure`, in the state in which `run` ends.
    pub(crate) fn error(&self, run: Run, failure: &Failure) -> RuntimeError {
        let raised_by = match (self.model, failure.step) {
            (Model::Slco(model), Some(step)) => {
                model.sites(step).map(|site| mover_at(model, site)).collect()
            }
            _ => Vec::new(),
        };
        RuntimeError { message: failure.fault.to_string(), raised_by, run }
    }
}

fn along(lts: &Lts, state: &[i32], choice: usize) -> Option<Move> {
    let edge = lts.outgoing(state[0] as State).get(choice)?;
    let change =
        reglue_explore::Change { variable: Var(0), old: state[0], new: edge.target as i32 };
    Some(Move {
        step: 0,
        choice,
        label: lts.labels().name(edge.label).to_owned(),
        changes: vec![change],
    })
}

/// A machine part-way through a transition is shown with `..` for the state that has no name.
fn mover_at(model: &reglue_slco::Model, site: Site) -> Mover {
    let named = |is_named: bool, state: &dyn ToString| {
        if is_named { state.to_string() } else { "..".to_owned() }
    };
    let is_last = site.statement_index + 1 >= site.transition.statements.len();
    Mover {
        machine: model.layout().instances[site.instance].name.clone(),
        from: named(site.statement_index == 0, &site.transition.source),
        to: named(is_last, &site.transition.target),
        statement: site.statement.map(ToString::to_string),
        file: site.location().map(|place| place.source.path().display().to_string()),
        line: site.location().map(|place| place.line()),
        rule: site.rule().map(str::to_owned),
    }
}
