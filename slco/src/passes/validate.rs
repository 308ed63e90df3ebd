//! Shows that two models take the same steps, from their programs alone and without exploring them.
//!
//! Each program loses the assignments that nothing can observe. What is left must be equal once
//! variables are numbered in the order in which they occur. Lowering converts every value that
//! it stores, so the ranges of variables play no part.

use crate::Model;
use reglue_explore::{ArrayId, Binary, Expr, Part, Place, Program, Statement, Step, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// What [`same_steps`] could show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// The models are strongly bisimilar. Related states agree on errors, on having ended and on the observations.
    Same,
    /// As [`Likeness::Same`], except that where a label of the first has a string, that of the second
    /// has the string's position in the first's [`Layout::strings`](crate::Layout::strings).
    StringsNumbered,
    /// Nothing; they may still be alike.
    Unknown,
}

/// Compares two models. Each of `observed` is one predicate, compiled for the first and for the second.
pub fn same_steps(first: &Model, second: &Model, observed: &[(Expr, Expr)]) -> Likeness {
    let mut a = Essence::of(first.program(), observed.iter().map(|pair| &pair.0));
    let b = Essence::of(second.program(), observed.iter().map(|pair| &pair.1));
    // Every label lists the model's strings, so those are compared once, and not step by step.
    let lists_strings =
        |step: &Step| step.action.parts().any(|part| matches!(part, Part::Listed(..)));
    if a == b
        && (first.layout().strings == second.layout().strings || !a.steps.iter().any(lists_strings))
    {
        return Likeness::Same;
    }
    for part in a.steps.iter_mut().flat_map(|step| step.action.parts_mut()) {
        if let Part::Listed(_, position) = part {
            *part = Part::Number(std::mem::take(position));
        }
    }
    if a == b { Likeness::StringsNumbered } else { Likeness::Unknown }
}

/// What holds a value. Lowering reaches the elements of an array only through the array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Scalar(Var),
    Array(ArrayId),
    /// All temporaries count as observed.
    Temporary,
}

fn cell_of(place: &Place) -> Cell {
    match *place {
        Place::Var(variable) => Cell::Scalar(variable),
        Place::Element(array, _) => Cell::Array(array),
        Place::Temp(_) => Cell::Temporary,
    }
}

fn read_by<'a>(expressions: impl IntoIterator<Item = &'a Expr>, cells: &mut Vec<Cell>) {
    for expr in expressions {
        expr.walk(&mut |part| match *part {
            Expr::Var(variable) => cells.push(Cell::Scalar(variable)),
            Expr::Element(array, _) => cells.push(Cell::Array(array)),
            _ => {}
        });
    }
}

fn may_fail(program: &Program, statement: &Statement) -> bool {
    let inside = |array: &ArrayId, index: &Expr| matches!(*index, Expr::Const(index) if program.arrays[array.index()].element(index).is_some());
    let mut fails = matches!(statement, Statement::Assign(Place::Element(array, index), _) if !inside(array, index));
    for expr in statement.expressions() {
        expr.walk(&mut |part| {
            fails |= match part {
                Expr::Element(array, index) => !inside(array, index),
                Expr::Binary(Binary::Div | Binary::Rem | Binary::Pow, both) => {
                    !matches!(both[1], Expr::Const(1..))
                }
                Expr::Lookup(..) => true,
                _ => false,
            }
        });
    }
    fails
}

/// The cells on which readiness, labels, errors or the observations depend.
fn observable(program: &Program, observed: &[Expr]) -> FxHashSet<Cell> {
    let mut waiting = vec![Cell::Temporary];
    let mut computed_from: FxHashMap<Cell, Vec<Cell>> = FxHashMap::default();
    read_by(observed, &mut waiting);
    for step in &program.steps {
        waiting.extend(step.from.iter().map(|&(control, _)| Cell::Scalar(control)));
        read_by(step.action.parts().filter_map(Part::value), &mut waiting);
        step.walk(|statement| match statement {
            Statement::Assign(place, _) => {
                waiting.extend(may_fail(program, statement).then(|| cell_of(place)));
                read_by(statement.expressions(), computed_from.entry(cell_of(place)).or_default());
            }
            _ => read_by(statement.expressions(), &mut waiting),
        });
    }
    let mut found = FxHashSet::default();
    while let Some(cell) = waiting.pop() {
        waiting.extend(computed_from.remove(&cell).unwrap_or_default());
        found.insert(cell);
    }
    found
}

/// A program without its names and without what cannot be observed.
#[derive(PartialEq)]
struct Essence {
    steps: Vec<Step>,
    observed: Vec<Expr>,
    /// The initial values of each cell, by its new number.
    initial: Vec<Vec<i32>>,
}

impl Essence {
    fn of<'a>(program: &'a Program, observed: impl Iterator<Item = &'a Expr>) -> Self {
        let mut observed: Vec<Expr> = observed.chain([&program.ended]).cloned().collect();
        let observable = observable(program, &observed);
        let mut renumber =
            Renumber { program, observable, numbers: FxHashMap::default(), initial: Vec::new() };
        let mut steps = program.steps.clone();
        for step in &mut steps {
            for part in step.action.parts_mut() {
                if let Part::Listed(strings, _) = part {
                    *strings = Default::default();
                }
            }
            step.from.iter_mut().for_each(|(control, _)| renumber.scalar(control));
            renumber.statements(&mut step.body);
            step.action
                .parts_mut()
                .filter_map(Part::value_mut)
                .for_each(|value| renumber.expr(value));
        }
        observed.iter_mut().for_each(|expr| renumber.expr(expr));
        Essence { steps, observed, initial: renumber.initial }
    }
}

struct Renumber<'a> {
    program: &'a Program,
    observable: FxHashSet<Cell>,
    numbers: FxHashMap<Cell, u32>,
    initial: Vec<Vec<i32>>,
}

impl Renumber<'_> {
    fn number(&mut self, cell: Cell, variables: impl Iterator<Item = Var>) -> u32 {
        *self.numbers.entry(cell).or_insert_with(|| {
            self.initial
                .push(variables.map(|each| self.program.variables[each.index()].initial).collect());
            self.initial.len() as u32 - 1
        })
    }

    fn scalar(&mut self, variable: &mut Var) {
        variable.0 = self.number(Cell::Scalar(*variable), [*variable].into_iter());
    }

    fn array(&mut self, array: &mut ArrayId) {
        array.0 = self.number(Cell::Array(*array), self.program.arrays[array.index()].elements());
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Var(variable) => self.scalar(variable),
            Expr::Element(array, _) => self.array(array),
            _ => {}
        }
        expr.operands_mut().iter_mut().for_each(|operand| self.expr(operand));
    }

    fn statements(&mut self, statements: &mut Vec<Statement>) {
        statements.retain(|statement| match statement {
            Statement::Assign(place, _) => self.observable.contains(&cell_of(place)),
            other => *other != Statement::Require(Expr::TRUE),
        });
        for statement in statements {
            match statement {
                Statement::Require(condition) => self.expr(condition),
                Statement::Unless(rival) => self.statements(rival),
                Statement::Choose { from, to, .. } => {
                    [from, to].into_iter().for_each(|end| self.expr(end))
                }
                Statement::Assign(place, value) => {
                    match place {
                        Place::Var(variable) => self.scalar(variable),
                        Place::Element(array, index) => {
                            self.array(array);
                            self.expr(index);
                        }
                        Place::Temp(_) => {}
                    }
                    self.expr(value);
                }
            }
        }
    }
}
