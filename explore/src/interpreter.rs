//! Runs a step program on one state at a time. This defines what a program means.

use crate::program::{ArrayId, Binary, Expr, Fault, Part, Place, Program, Statement, Step, Var};
use crate::trace::{Failure, Move};

/// Boxed, so that the result of an expression fits in registers.
type Outcome<T> = Result<T, Box<Fault>>;

/// Evaluates expressions and fires steps. It keeps its buffers, so reuse it.
#[derive(Clone, Debug)]
pub struct Interpreter<'a> {
    program: &'a Program,
    /// The first control variable and value of each step that has one, with the step; sorted.
    dispatch: Vec<(Var, i32, u32)>,
    /// Where the entries of each control variable end in `dispatch`.
    controls: Vec<(Var, usize)>,
    unconditional: Vec<u32>,
    candidates: Vec<u32>,
    /// The variables, then the temporaries.
    values: Vec<i32>,
    undo: Vec<(usize, i32)>,
    label_values: Vec<i32>,
    fired: usize,
}

/// A transition, as [`Interpreter::for_each_successor`] lends it.
#[derive(Clone, Copy, Debug)]
pub struct Successor<'a> {
    /// An index into [`Program::steps`].
    pub step: usize,
    /// Its position among the transitions out of its source.
    pub choice: usize,
    /// What [`Action::render`](crate::Action::render) needs for the label.
    pub label_values: &'a [i32],
    /// The state after the step.
    pub state: &'a [i32],
}

impl<'a> Interpreter<'a> {
    /// An interpreter of `program`.
    pub fn new(program: &'a Program) -> Self {
        let (mut dispatch, mut unconditional, mut temps) = (Vec::new(), Vec::new(), 0);
        for (number, step) in (0..).zip(&program.steps) {
            temps = temps.max(step.free_temp().index());
            match step.from.first() {
                Some(&(control, value)) => dispatch.push((control, value, number)),
                None => unconditional.push(number),
            }
        }
        dispatch.sort_unstable();
        let mut end = 0;
        let controls = (dispatch.chunk_by(|left, right| left.0 == right.0))
            .map(|entries| {
                end += entries.len();
                (entries[0].0, end)
            })
            .collect();
        Interpreter {
            program,
            dispatch,
            controls,
            unconditional,
            candidates: Vec::new(),
            values: vec![0; program.variables.len() + temps],
            undo: Vec::new(),
            label_values: Vec::new(),
            fired: 0,
        }
    }

    /// The value in `state` of an expression without temporaries.
    pub fn evaluate(&self, expr: &Expr, state: &[i32]) -> Result<i32, Fault> {
        evaluate(self.program, expr, state).map_err(|fault| *fault)
    }

    /// The transitions out of `state`, in the order of the steps and their choices.
    pub fn successors(&mut self, state: &[i32]) -> Result<Vec<Move>, Failure> {
        let (program, mut moves) = (self.program, Vec::new());
        self.for_each_successor(state, |next| moves.push(Move::new(program, state, next)))?;
        Ok(moves)
    }

    /// Lends each transition out of `state` to `visit`, in order, up to the first runtime error.
    pub fn for_each_successor(
        &mut self,
        state: &[i32],
        mut visit: impl FnMut(Successor<'_>),
    ) -> Result<(), Failure> {
        self.values[..state.len()].copy_from_slice(state);
        self.undo.clear();
        self.fired = 0;
        self.collect_candidates(state);
        for position in 0..self.candidates.len() {
            let number = self.candidates[position] as usize;
            let step = &self.program.steps[number];
            if step.from.iter().all(|&(control, value)| state[control.index()] == value) {
                self.fire(number, step, &step.body, &mut visit)
                    .map_err(|fault| Failure { step: Some(number), fault: *fault })?;
            }
        }
        Ok(())
    }

    fn collect_candidates(&mut self, state: &[i32]) {
        self.candidates.clone_from(&self.unconditional);
        let mut start = 0;
        for &(control, end) in &self.controls {
            let (entries, value) = (&self.dispatch[start..end], state[control.index()]);
            let from_here = &entries[entries.partition_point(|entry| entry.1 < value)..];
            let here = from_here.iter().take_while(|entry| entry.1 == value);
            self.candidates.extend(here.map(|entry| entry.2));
            start = end;
        }
        self.candidates.sort_unstable();
    }

    /// Runs `rest`, the tail of a step, in every way, and undoes it.
    fn fire(
        &mut self,
        number: usize,
        step: &Step,
        rest: &[Statement],
        visit: &mut impl FnMut(Successor<'_>),
    ) -> Outcome<()> {
        let mark = self.undo.len();
        match self.run_to_choice(rest)? {
            None => {}
            Some([Statement::Choose { temp, from, to }, rest @ ..]) => {
                let slot = self.program.variables.len() + temp.index();
                let before = self.values[slot];
                for value in self.value(from)?..self.value(to)? {
                    self.values[slot] = value;
                    self.fire(number, step, rest, visit)?;
                }
                self.values[slot] = before;
            }
            Some(_) => {
                self.evaluate_label(step)?;
                let state = &self.values[..self.program.variables.len()];
                let label_values = &self.label_values;
                visit(Successor { step: number, choice: self.fired, label_values, state });
                self.fired += 1;
            }
        }
        self.roll_back(mark);
        Ok(())
    }

    /// The statements from the first choice on, or `None` if the step is blocked before it.
    fn run_to_choice<'s>(&mut self, body: &'s [Statement]) -> Outcome<Option<&'s [Statement]>> {
        for (position, statement) in body.iter().enumerate() {
            match statement {
                Statement::Require(condition) => {
                    if self.value(condition)? == 0 {
                        return Ok(None);
                    }
                }
                Statement::Assign(place, value) => self.assign(place, value)?,
                Statement::Choose { .. } => return Ok(Some(&body[position..])),
                Statement::Unless(rival) => {
                    let mark = self.undo.len();
                    let blocked = matches!(self.run_to_choice(rival), Ok(None));
                    self.roll_back(mark);
                    if !blocked {
                        return Ok(None);
                    }
                }
            }
        }
        Ok(Some(&[]))
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Outcome<()> {
        let slot = match place {
            Place::Var(variable) => variable.index(),
            Place::Element(array, index) => element(self.program, *array, self.value(index)?)?,
            Place::Temp(temp) => self.program.variables.len() + temp.index(),
        };
        let value = self.value(value)?;
        if let Some(variable) = self.program.variables.get(slot)
            && !variable.range.contains(&value)
        {
            return Err(Fault::Range { variable: variable.name.clone(), value }.into());
        }
        self.undo.push((slot, std::mem::replace(&mut self.values[slot], value)));
        Ok(())
    }

    fn evaluate_label(&mut self, step: &Step) -> Outcome<()> {
        self.label_values.clear();
        for part in step.action.parts() {
            let Some(expr) = part.value() else { continue };
            let value = self.value(expr)?;
            if let Part::Listed(texts, _) = part
                && texts.get(value as usize).is_none()
            {
                return Err(out_of_range("a list of texts", value, texts.len()));
            }
            self.label_values.push(value);
        }
        Ok(())
    }

    fn roll_back(&mut self, mark: usize) {
        for (slot, value) in self.undo.drain(mark..).rev() {
            self.values[slot] = value;
        }
    }

    #[inline]
    fn value(&self, expr: &Expr) -> Outcome<i32> {
        evaluate(self.program, expr, &self.values)
    }
}

#[inline]
fn evaluate(program: &Program, expr: &Expr, values: &[i32]) -> Outcome<i32> {
    match expr {
        Expr::Const(value) => Ok(*value),
        Expr::Var(variable) => Ok(values[variable.index()]),
        Expr::Temp(temp) => Ok(values[program.variables.len() + temp.index()]),
        _ => evaluate_compound(program, expr, values),
    }
}

fn evaluate_compound(program: &Program, expr: &Expr, values: &[i32]) -> Outcome<i32> {
    let value = |expr| evaluate(program, expr, values);
    Ok(match expr {
        Expr::Const(_) | Expr::Var(_) | Expr::Temp(_) => value(expr)?,
        Expr::Element(array, index) => values[element(program, *array, value(index)?)?],
        Expr::Lookup(table, index) => {
            let (table, index) = (&program.tables[table.index()], value(index)?);
            *table.get(index as usize).ok_or_else(|| out_of_range("a table", index, table.len()))?
        }
        Expr::Unary(operator, operand) => operator.apply(value(operand)?),
        Expr::Binary(operator, operands) => match (operator, value(&operands[0])?) {
            (Binary::And, 0) => 0,
            (Binary::Or, left) if left != 0 => 1,
            (_, left) => operator.apply(left, value(&operands[1])?)?,
        },
        Expr::If(parts) => value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }])?,
    })
}

#[inline]
fn element(program: &Program, array: ArrayId, index: i32) -> Outcome<usize> {
    let array = &program.arrays[array.index()];
    (array.element(index).map(Var::index))
        .ok_or_else(|| out_of_range(&array.name, index, array.length as usize))
}

#[cold]
fn out_of_range(array: &str, index: i32, length: usize) -> Box<Fault> {
    Box::new(Fault::Index { array: array.to_owned(), index, length })
}
