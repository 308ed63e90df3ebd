//! Emits expressions. Both sides of a condition are computed, but only the chosen one can raise a fault.

use super::fields::Target;
use super::kernel::{Emitter, READ_ONLY};
use super::values::{Arithmetic, Number, Truth};
use crate::program::{ANY, ArrayId, Binary, Expr, Unary, Var, hull};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{I32, I64};

impl Emitter<'_> {
    pub(super) fn number(&mut self, expr: &Expr) -> Number {
        match expr {
            Expr::Const(value) => Number::constant(*value),
            Expr::Var(variable) => self.read(*variable),
            Expr::Temp(temp) => self.temps[temp.index()],
            Expr::Element(array, index) => match self.element(*array, index) {
                Some(Target::Variable(variable)) => self.read(variable),
                Some(Target::Element(array, index)) => self.read_element(array, index),
                None => Number::constant(0),
            },
            Expr::Lookup(table, index) => {
                let index = self.number(index);
                self.look_up(&self.program.tables[table.index()], index)
            }
            Expr::Unary(Unary::Neg, operand) => {
                let operand = self.number(operand);
                self.calculate(Binary::Sub, Number::constant(0), operand)
            }
            Expr::Unary(Unary::Byte, operand) => {
                let operand = self.number(operand);
                self.low_byte(operand)
            }
            Expr::Binary(operator, operands) if !operator.is_logical() => {
                let (left, right) = (self.number(&operands[0]), self.number(&operands[1]));
                let fault = match operator {
                    Binary::Div | Binary::Rem => {
                        self.compare(Binary::Eq, right, Number::constant(0))
                    }
                    Binary::Pow => self.compare(Binary::Lt, right, Number::constant(0)),
                    _ => Truth::False,
                };
                self.raise(fault);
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

    pub(super) fn truth(&mut self, expr: &Expr) -> Truth {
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
                self.compare(Binary::Ne, number, Number::constant(0))
            }
        }
    }

    fn logical(&mut self, operator: Binary, left: &Expr, right: &Expr) -> Truth {
        match (operator, self.named(left), right) {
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

    /// The variable that `expr` is, if that is plain from its text.
    fn named(&self, expr: &Expr) -> Option<Var> {
        match (expr, expr.operands()) {
            (Expr::Var(variable), _) => Some(*variable),
            (Expr::Element(array, _), [Expr::Const(index)]) => self.array(*array).element(*index),
            _ => None,
        }
    }

    /// Evaluates and checks an index. `None` if it is always out of range.
    pub(super) fn element(&mut self, array: ArrayId, index: &Expr) -> Option<Target> {
        let (elements, index) = (self.array(array), self.number(index));
        self.check_index(index, elements.length as usize);
        match index.known() {
            Some(index) => elements.element(index).map(Target::Variable),
            None => (elements.length > 0).then_some(Target::Element(array, index)),
        }
    }

    pub(super) fn check_index(&mut self, index: Number, length: usize) {
        let outside = self.outside(index, 0, length as i32 - 1);
        self.raise(outside);
    }

    fn look_up(&mut self, table: &[i32], index: Number) -> Number {
        const SHORT: usize = 1 << 12;
        self.check_index(index, table.len());
        if table.is_empty() || index.known().is_some() {
            return Number::constant(table.get(index.least as usize).copied().unwrap_or(0));
        }
        let index = self.value(index);
        let index = self.clamp(index, table.len());
        let index = self.code.ins().uextend(I64, index);
        let offset = self.code.ins().ishl_imm_u(index, 2);
        let address = self.code.ins().iadd_imm_u(offset, table.as_ptr().expose_provenance() as i64);
        let entry = self.code.ins().load(I32, READ_ONLY, address, 0);
        Number::new(entry, if table.len() > SHORT { ANY } else { hull(table) })
    }

    /// Emits what is evaluated only if `condition` holds.
    fn given<T>(&mut self, condition: Truth, emit: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.active;
        self.active = self.and(before, condition);
        let result = emit(self);
        self.active = before;
        result
    }
}
