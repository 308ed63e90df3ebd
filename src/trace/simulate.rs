//! Stepping through a model by hand, at random, or along a saved trace.

use super::text::{state_lines, table};
use super::{Run, RuntimeError, Step, Stepper};
use crate::model::Model;
use reglue_explore::Move;

/// A run in the making.
pub struct Simulation<'a> {
    stepper: Stepper<'a>,
    state: Vec<i32>,
    /// Each step taken, with the move that undoes it.
    history: Vec<(Step, Move)>,
}

impl Simulation<'_> {
    /// Lends `drive` a simulation of `model` in its initial state.
    pub fn of<T>(model: &Model, drive: impl FnOnce(&mut Simulation) -> T) -> T {
        let program = super::program_for_steps(model);
        let stepper = Stepper::new(model, &program);
        drive(&mut Simulation { state: stepper.initial(), stepper, history: Vec::new() })
    }

    /// None where a step raises a runtime error.
    fn moves(&mut self) -> Vec<Move> {
        self.stepper.moves(&self.state).unwrap_or_default()
    }

    /// The steps that are possible now.
    pub fn options(&mut self) -> Vec<Step> {
        self.moves().iter().map(|next| self.stepper.describe(&self.state, next)).collect()
    }

    /// [`Simulation::options`] as lines, numbered from 1.
    pub fn menu(&mut self) -> Vec<String> {
        table(&self.options(), 1).concat()
    }

    /// The current state, as lines.
    pub fn state(&self) -> Vec<String> {
        state_lines(&self.stepper.show(&self.state))
    }

    /// Takes the option at this position, if there is one.
    pub fn take(&mut self, option: usize) -> bool {
        self.stepper.nth(&self.state, option).map(|next| self.advance(next)).is_some()
    }

    /// Takes any option, if there is one.
    pub fn take_random(&mut self, rng: &mut fastrand::Rng) -> bool {
        let count = self.stepper.count(&self.state).unwrap_or(0);
        rng.choice(0..count).is_some_and(|option| self.take(option))
    }

    fn advance(&mut self, mut next: Move) {
        let step = self.stepper.describe(&self.state, &next);
        next.apply(&mut self.state);
        next.changes.iter_mut().for_each(|change| change.new = change.old);
        self.history.push((step, next));
    }

    /// Undoes the last step, if there is one.
    pub fn back(&mut self) -> bool {
        self.history.pop().map(|(_, undo)| undo.apply(&mut self.state)).is_some()
    }

    /// Takes the option that is most like a saved step, among those with its label, its machines and their control
    /// states. The model may have been edited since, so statements, values and lines only break ties.
    pub fn take_like(&mut self, saved: &Step) -> bool {
        let pairs = |step: &Step| step.machines.clone().into_iter().zip(&saved.machines);
        let fits = |step: &Step| {
            (&step.label, step.lost, step.backward) == (&saved.label, saved.lost, saved.backward)
                && (saved.machines.is_empty() || step.machines.len() == saved.machines.len())
                && pairs(step)
                    .all(|(a, b)| (&a.machine, &a.from, &a.to) == (&b.machine, &b.from, &b.to))
        };
        let differences = |step: &Step| {
            (
                pairs(step).any(|(a, b)| a.statement != b.statement),
                step.changes != saved.changes,
                pairs(step).any(|(a, b)| a.line != b.line),
            )
        };
        let options = self.options().into_iter().enumerate().filter(|(_, step)| fits(step));
        options
            .min_by_key(|(_, step)| differences(step))
            .is_some_and(|(option, _)| self.take(option))
    }

    /// The run so far, or the runtime error that it has reached.
    pub fn run(&mut self) -> Result<Run, Box<RuntimeError>> {
        let steps = self.history.iter().map(|(step, _)| step.clone()).collect();
        let run = self.stepper.ending_in(steps, &self.state);
        match self.stepper.moves(&self.state) {
            Ok(_) => Ok(run),
            Err(failure) => Err(Box::new(self.stepper.error(run, &failure))),
        }
    }
}
