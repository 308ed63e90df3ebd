//! Which variables a step or an expression may read and write.

use super::{ArrayId, Expr, Place, Program, Statement, Step, Var};

/// Variables, in any order and with repeats. A computed index stands for every element.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    pub(crate) reads: Vec<Var>,
    /// With what is written only to be undone.
    pub(crate) writes: Vec<Var>,
}

impl Access {
    /// With the control variables and the label.
    pub(crate) fn of_step(program: &Program, step: &Step) -> Self {
        let mut access = Access::default();
        access.reads.extend(step.from.iter().map(|from| from.0));
        step.body.iter().for_each(|statement| access.add(program, statement));
        step.action.values().for_each(|value| access.read(program, value));
        access
    }

    pub(crate) fn add(&mut self, program: &Program, statement: &Statement) {
        statement.walk(&mut |statement| {
            statement.expressions().for_each(|expr| self.read(program, expr));
            match statement {
                Statement::Assign(Place::Var(variable), _) => self.writes.push(*variable),
                Statement::Assign(Place::Element(array, index), _) => {
                    self.writes.extend(elements(program, *array, index));
                }
                _ => {}
            }
        });
    }

    pub(crate) fn read(&mut self, program: &Program, expr: &Expr) {
        expr.walk(&mut |expr| match expr {
            Expr::Var(variable) => self.reads.push(*variable),
            Expr::Element(array, index) => self.reads.extend(elements(program, *array, index)),
            _ => {}
        });
    }
}

/// The variables that `array[index]` may be.
pub(crate) fn elements(
    program: &Program,
    array: ArrayId,
    index: &Expr,
) -> impl Iterator<Item = Var> + Clone + use<> {
    let array = &program.arrays[array.index()];
    let (skipped, taken) = match index {
        Expr::Const(index) => (*index as u32, 1),
        _ => (0, array.length),
    };
    let start = skipped.min(array.length);
    (array.first.0 + start..array.first.0 + array.length.min(start + taken)).map(Var)
}
