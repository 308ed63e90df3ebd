//! What expressions and statements mean as code without branches, for every back end that generates it.
//!
//! Both sides of a condition are computed, but only the chosen one can raise a fault.

use crate::program::{ArrayId, Binary, Expr, Part, Place, Program, Statement, TableId, Unary, Var};

/// What a step reads or stores into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target<Number> {
    Variable(Var),
    /// An element whose index is computed.
    Element(ArrayId, Number),
}

impl<Number> Target<Number> {
    /// A variable with its range, and a field like its own.
    pub(crate) fn representative(self, program: &Program) -> Var {
        match self {
            Target::Variable(variable) => variable,
            Target::Element(array, _) => program.arrays[array.index()].first,
        }
    }
}

/// Emits operations on a back end's values.
pub(crate) trait Arithmetic {
    type Number: Copy;
    type Truth: Copy;

    fn constant(value: i32) -> Self::Number;
    fn known(number: Self::Number) -> Option<i32>;
    fn and(&mut self, left: Self::Truth, right: Self::Truth) -> Self::Truth;
    fn or(&mut self, left: Self::Truth, right: Self::Truth) -> Self::Truth;
    fn not(&mut self, truth: Self::Truth) -> Self::Truth;
    fn select(&mut self, when: Self::Truth, then: Self::Number, or: Self::Number) -> Self::Number;
    fn zero_or_one(&mut self, truth: Self::Truth) -> Self::Number;
    fn outside(&mut self, number: Self::Number, least: i32, greatest: i32) -> Self::Truth;
    fn low_byte(&mut self, number: Self::Number) -> Self::Number;
    /// One of the six comparisons.
    fn compare(&mut self, operator: Binary, left: Self::Number, right: Self::Number)
    -> Self::Truth;
    /// An operator that is not logical. Where it would raise a fault, the result is arbitrary.
    fn calculate(
        &mut self,
        operator: Binary,
        left: Self::Number,
        right: Self::Number,
    ) -> Self::Number;
}

/// Emits the parts of a step, given a back end's way to reach the state.
pub(crate) trait Backend<'a>: Arithmetic {
    fn program(&self) -> &'a Program;
    fn temps(&mut self) -> &mut [Self::Number];
    /// Whether evaluation has come this far.
    fn reached(&mut self) -> &mut Self::Truth;
    /// Notes a fault if `fault` holds and evaluation has come this far.
    fn raise(&mut self, fault: Self::Truth);
    /// Raises a fault for an index out of range. Gives one that this back end may use, if there is one.
    fn check_index(&mut self, index: Self::Number, length: usize) -> Option<Self::Number>;
    /// The value after the stores so far.
    fn read(&mut self, target: Target<Self::Number>) -> Self::Number;
    fn read_entry(&mut self, table: TableId, index: Self::Number) -> Self::Number;
    fn store(&mut self, target: Target<Self::Number>, number: Self::Number);
    /// Whether `rival` gets to its end or to a fault. It leaves no other trace.
    fn try_out(&mut self, rival: &[Statement]) -> Self::Truth;
    /// Whether `variable` has `value`.
    fn holds(&mut self, variable: Var, value: i32) -> Self::Truth;

    /// Any statement but a choice.
    fn execute(&mut self, statement: &Statement) {
        let onward = match statement {
            Statement::Assign(place, value) => return self.assign(place, value),
            Statement::Require(condition) => self.truth(condition),
            Statement::Unless(rival) => {
                let ready = self.try_out(rival);
                self.not(ready)
            }
            Statement::Choose { .. } => unreachable!("a rival makes no choice"),
        };
        self.require(onward);
    }

    fn require(&mut self, condition: Self::Truth) {
        let before = *self.reached();
        *self.reached() = self.and(before, condition);
    }

    fn assign(&mut self, place: &Place, value: &Expr) {
        let target = match place {
            Place::Temp(temp) => {
                self.temps()[temp.index()] = self.number(value);
                return;
            }
            Place::Var(variable) => Some(Target::Variable(*variable)),
            Place::Element(array, index) => self.element(*array, index),
        };
        let Some(target) = target else { return };
        let (number, program) = (self.number(value), self.program());
        let declared = &program.variables[target.representative(program).index()].range;
        let outside = self.outside(number, *declared.start(), *declared.end());
        self.raise(outside);
        self.store(target, number);
    }

    fn number(&mut self, expr: &Expr) -> Self::Number {
        let zero = Self::constant(0);
        match expr {
            Expr::Const(value) => Self::constant(*value),
            Expr::Var(variable) => self.read(Target::Variable(*variable)),
            Expr::Temp(temp) => self.temps()[temp.index()],
            Expr::Element(array, index) => {
                self.element(*array, index).map_or(zero, |target| self.read(target))
            }
            Expr::Lookup(table, index) => {
                let (entries, index) = (&self.program().tables[table.index()], self.number(index));
                let Some(index) = self.check_index(index, entries.len()) else { return zero };
                match Self::known(index) {
                    Some(index) => Self::constant(entries[index as usize]),
                    None => self.read_entry(*table, index),
                }
            }
            Expr::Unary(Unary::Neg, operand) => {
                let operand = self.number(operand);
                self.calculate(Binary::Sub, zero, operand)
            }
            Expr::Unary(Unary::Byte, operand) => {
                let operand = self.number(operand);
                self.low_byte(operand)
            }
            Expr::Binary(operator, operands) if !operator.is_logical() => {
                let (left, right) = (self.number(&operands[0]), self.number(&operands[1]));
                let faulty_if = match operator {
                    Binary::Div | Binary::Rem => Some(Binary::Eq),
                    Binary::Pow => Some(Binary::Lt),
                    _ => None,
                };
                if let Some(comparison) = faulty_if {
                    let fault = self.compare(comparison, right, zero);
                    self.raise(fault);
                }
                self.calculate(*operator, left, right)
            }
            Expr::If(parts) => {
                let holds = self.truth(&parts[0]);
                let fails = self.not(holds);
                let then = self.given(holds, |this| this.number(&parts[1]));
                let otherwise = self.given(fails, |this| this.number(&parts[2]));
                self.select(holds, then, otherwise)
            }
            Expr::Unary(Unary::Not, _) | Expr::Binary(..) => {
                let truth = self.truth(expr);
                self.zero_or_one(truth)
            }
        }
    }

    fn truth(&mut self, expr: &Expr) -> Self::Truth {
        match expr {
            Expr::Unary(Unary::Not, operand) => {
                let operand = self.truth(operand);
                self.not(operand)
            }
            Expr::Binary(operator, operands) if operator.is_logical() => {
                self.logical(*operator, &operands[0], &operands[1])
            }
            _ => {
                let number = self.number(expr);
                self.compare(Binary::Ne, number, Self::constant(0))
            }
        }
    }

    fn logical(&mut self, operator: Binary, left: &Expr, right: &Expr) -> Self::Truth {
        match (operator, named(self.program(), left), right) {
            (Binary::And, ..) => {
                let left = self.truth(left);
                let right = self.given(left, |this| this.truth(right));
                self.and(left, right)
            }
            (Binary::Or, ..) => {
                let left = self.truth(left);
                let fails = self.not(left);
                let right = self.given(fails, |this| this.truth(right));
                self.or(left, right)
            }
            (Binary::Xor, ..) => {
                let (left, right) = (self.truth(left), self.truth(right));
                let (left, right) = (self.zero_or_one(left), self.zero_or_one(right));
                self.compare(Binary::Ne, left, right)
            }
            (Binary::Eq, Some(variable), Expr::Const(value)) => self.holds(variable, *value),
            (Binary::Ne, Some(variable), Expr::Const(value)) => {
                let equal = self.holds(variable, *value);
                self.not(equal)
            }
            _ => {
                let (left, right) = (self.number(left), self.number(right));
                self.compare(operator, left, right)
            }
        }
    }

    /// Evaluates and checks an index. `None` if it is always out of range.
    fn element(&mut self, array: ArrayId, index: &Expr) -> Option<Target<Self::Number>> {
        let (elements, index) = (&self.program().arrays[array.index()], self.number(index));
        let index = self.check_index(index, elements.length as usize)?;
        match Self::known(index) {
            Some(index) => elements.element(index).map(Target::Variable),
            None => Some(Target::Element(array, index)),
        }
    }

    /// The value that a part of a label shows, if it shows one.
    fn show(&mut self, part: &Part) -> Option<Self::Number> {
        let number = self.number(part.value()?);
        if let Part::Listed(texts, _) = part {
            self.check_index(number, texts.len());
        }
        Some(number)
    }

    /// Emits what is evaluated only if `condition` holds.
    fn given<T>(&mut self, condition: Self::Truth, emit: impl FnOnce(&mut Self) -> T) -> T {
        let before = *self.reached();
        self.require(condition);
        let result = emit(self);
        *self.reached() = before;
        result
    }
}

/// The variable that `expr` is, if that is plain from its text.
fn named(program: &Program, expr: &Expr) -> Option<Var> {
    match (expr, expr.operands()) {
        (Expr::Var(variable), _) => Some(*variable),
        (Expr::Element(array, _), [Expr::Const(index)]) => {
            program.arrays[array.index()].element(*index)
        }
        _ => None,
    }
}
