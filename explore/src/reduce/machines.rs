//! Recognises the state machines in a program, and the variables that only one of them uses.

use crate::program::{Access, Expr, Place, Program, Statement, Step, Var};

/// The control variables of all of some steps. `None` while there are no steps.
#[derive(Clone, Default)]
pub(super) struct Common(Option<Vec<Var>>);

impl Common {
    pub(super) fn add(&mut self, step: &Step) {
        match &mut self.0 {
            Some(controls) => controls.retain(|&control| source(step, control).is_some()),
            None => self.0 = Some(step.from.iter().map(|from| from.0).collect()),
        }
    }

    /// Adds a use that belongs to no machine.
    pub(super) fn share(&mut self) {
        self.0 = Some(Vec::new());
    }

    /// Whether the machine with this control variable takes part in all the steps.
    pub(super) fn within(&self, control: Var) -> bool {
        self.0.as_ref().is_none_or(|controls| controls.contains(&control))
    }

    pub(super) fn controls(&self) -> &[Var] {
        self.0.as_deref().unwrap_or(&[])
    }
}

/// For each variable, whether it controls a machine: only steps from one of its values change it,
/// and only to constants.
pub(super) fn controls(program: &Program) -> Vec<bool> {
    let mut controls = vec![true; program.variables.len()];
    for step in &program.steps {
        for statement in &step.body {
            if let Statement::Assign(Place::Var(variable), Expr::Const(_)) = statement {
                controls[variable.index()] &= source(step, *variable).is_some();
            } else {
                let mut access = Access::default();
                access.add(program, statement);
                access.writes.iter().for_each(|variable| controls[variable.index()] = false);
            }
        }
    }
    controls
}

/// The state that a step needs a machine to be in.
pub(super) fn source(step: &Step, control: Var) -> Option<i32> {
    step.from.iter().find(|from| from.0 == control).map(|from| from.1)
}

/// The state in which a step leaves a machine that takes part in it.
pub(super) fn target(step: &Step, control: Var) -> Option<i32> {
    let moved = step.body.iter().rev().find_map(|statement| match statement {
        Statement::Assign(Place::Var(variable), Expr::Const(state)) if *variable == control => {
            Some(*state)
        }
        _ => None,
    });
    moved.or(source(step, control))
}
