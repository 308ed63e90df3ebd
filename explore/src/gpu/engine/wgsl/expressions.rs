//! Writes expressions without branches. Only the chosen side of a condition can raise a fault.
//!
//! Whatever is constant is folded here, since WGSL refuses a constant expression that overflows.

use super::fields::Target;
use super::steps::Writer;
use crate::program::{ArrayId, Binary, Expr, Unary};
use std::fmt::{self, Display};

/// A constant, or the name of a computed value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value<T> {
    Known(T),
    Named(u32),
}

pub(super) use Value::{Known, Named};
pub(super) type Number = Value<i32>;
pub(super) type Truth = Value<bool>;

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Known(value) => write!(f, "i32({value})"),
            Named(name) => write!(f, "v{name}"),
        }
    }
}

impl Display for Truth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Known(holds) => holds.fmt(f),
            Named(name) => write!(f, "v{name}"),
        }
    }
}

impl Writer<'_> {
    pub(super) fn number(&mut self, expr: &Expr) -> Number {
        match expr {
            Expr::Const(value) => Known(*value),
            Expr::Var(variable) => self.read(Target::Variable(*variable)),
            Expr::Temp(temp) => self.temps[temp.index()],
            Expr::Element(array, index) => {
                self.element(*array, index).map_or(Known(0), |target| self.read(target))
            }
            Expr::Lookup(table, index) => {
                let (entries, index) = (&self.program.tables[table.index()], self.number(index));
                let start = self.table_starts[table.index()];
                match self.check_index(index, entries.len()) {
                    None => Known(0),
                    Some(Known(index)) => Known(entries[index as usize]),
                    Some(index) => self.name(format_args!("tables[{start}u + u32({index})]")),
                }
            }
            Expr::Unary(Unary::Neg, operand) => {
                let operand = self.number(operand);
                self.calculate(Binary::Sub, Known(0), operand)
            }
            Expr::Unary(Unary::Byte, operand) => {
                let operand = self.number(operand);
                self.low_byte(operand)
            }
            Expr::Binary(operator, operands) if !operator.is_logical() => {
                let (left, right) = (self.number(&operands[0]), self.number(&operands[1]));
                let fault = match operator {
                    Binary::Div | Binary::Rem => self.compare(Binary::Eq, right, Known(0)),
                    Binary::Pow => self.compare(Binary::Lt, right, Known(0)),
                    _ => Known(false),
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
                let holds = self.truth(expr);
                self.select(holds, Known(1), Known(0))
            }
        }
    }

    pub(super) fn truth(&mut self, expr: &Expr) -> Truth {
        match (expr, expr.operands()) {
            (Expr::Unary(Unary::Not, _), [operand]) => {
                let operand = self.truth(operand);
                self.not(operand)
            }
            (Expr::Binary(Binary::And, _), [left, right]) => {
                let left = self.truth(left);
                let right = self.given(left, |this| this.truth(right));
                self.and(left, right)
            }
            (Expr::Binary(Binary::Or, _), [left, right]) => {
                let left = self.truth(left);
                let fails = self.not(left);
                let right = self.given(fails, |this| this.truth(right));
                self.or(left, right)
            }
            (Expr::Binary(Binary::Xor, _), [left, right]) => {
                match (self.truth(left), self.truth(right)) {
                    (Known(left), Known(right)) => Known(left != right),
                    (left, right) => self.name(format_args!("{left} != {right}")),
                }
            }
            (Expr::Binary(operator, _), [left, right]) if operator.is_logical() => {
                let (left, right) = (self.number(left), self.number(right));
                self.compare(*operator, left, right)
            }
            _ => {
                let number = self.number(expr);
                self.compare(Binary::Ne, number, Known(0))
            }
        }
    }

    /// Evaluates and checks an index. `None` if it is always out of range.
    pub(super) fn element(&mut self, array: ArrayId, index: &Expr) -> Option<Target> {
        let (elements, index) = (&self.program.arrays[array.index()], self.number(index));
        match self.check_index(index, elements.length as usize)? {
            Known(index) => elements.element(index).map(Target::Variable),
            index => Some(Target::Element(array, index)),
        }
    }

    /// Raises a fault for an index out of range, and returns one that is safe, if there is one.
    pub(super) fn check_index(&mut self, index: Number, length: usize) -> Option<Number> {
        let outside = self.outside(index, 0, length as i32 - 1);
        self.raise(outside);
        (outside != Known(true)).then(|| self.select(outside, Known(0), index))
    }

    pub(super) fn outside(&mut self, number: Number, least: i32, greatest: i32) -> Truth {
        match (self.calculate(Binary::Sub, number, Known(least)), greatest.abs_diff(least)) {
            _ if least > greatest => Known(true),
            (_, u32::MAX) => Known(false),
            (Known(offset), span) => Known(offset as u32 > span),
            (offset, span) => self.name(format_args!("u32({offset}) > {span}u")),
        }
    }

    pub(super) fn low_byte(&mut self, number: Number) -> Number {
        match number {
            Known(value) => Known(Unary::Byte.apply(value)),
            _ => self.name(format_args!("{number} & 255")),
        }
    }

    /// An operator that is not logical. Where it would raise a fault, the result is arbitrary.
    pub(super) fn calculate(&mut self, operator: Binary, left: Number, right: Number) -> Number {
        match (operator, left, right) {
            (_, Known(left), Known(right)) => Known(operator.apply(left, right).unwrap_or(0)),
            (Binary::Add | Binary::Sub, _, Known(0)) => left,
            (Binary::Add, ..) => self.name(format_args!("{left} + {right}")),
            (Binary::Sub, ..) => self.name(format_args!("{left} - {right}")),
            (Binary::Mul, ..) => self.name(format_args!("{left} * {right}")),
            (Binary::Div, ..) => self.name(format_args!("quotient({left}, {right})")),
            (Binary::Rem, ..) => self.name(format_args!("rest({left}, {right})")),
            _ => self.name(format_args!("power({left}, {right})")),
        }
    }

    /// One of the six comparisons.
    pub(super) fn compare(&mut self, operator: Binary, left: Number, right: Number) -> Truth {
        if let (Known(left), Known(right)) = (left, right) {
            return Known(operator.apply(left, right) == Ok(1));
        }
        let symbol = match operator {
            Binary::Eq => "==",
            Binary::Ne => "!=",
            Binary::Lt => "<",
            Binary::Le => "<=",
            Binary::Gt => ">",
            _ => ">=",
        };
        self.name(format_args!("{left} {symbol} {right}"))
    }

    pub(super) fn select(&mut self, condition: Truth, then: Number, otherwise: Number) -> Number {
        match condition {
            Known(true) => then,
            Known(false) => otherwise,
            _ => self.name(format_args!("select({otherwise}, {then}, {condition})")),
        }
    }

    pub(super) fn not(&mut self, truth: Truth) -> Truth {
        match truth {
            Known(holds) => Known(!holds),
            _ => self.name(format_args!("!{truth}")),
        }
    }

    pub(super) fn and(&mut self, left: Truth, right: Truth) -> Truth {
        match (left, right) {
            (Known(true), other) | (other, Known(true)) => other,
            (Known(false), _) | (_, Known(false)) => Known(false),
            _ => self.name(format_args!("{left} & {right}")),
        }
    }

    pub(super) fn or(&mut self, left: Truth, right: Truth) -> Truth {
        match (left, right) {
            (Known(false), other) | (other, Known(false)) => other,
            (Known(true), _) | (_, Known(true)) => Known(true),
            _ => self.name(format_args!("{left} | {right}")),
        }
    }

    /// Notes a fault if `fault` holds and evaluation has come this far.
    pub(super) fn raise(&mut self, fault: Truth) {
        let raised = self.and(self.reached, fault);
        self.faulty = self.or(self.faulty, raised);
    }

    /// Writes what is evaluated only if `condition` holds.
    fn given<T>(&mut self, condition: Truth, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.reached;
        self.reached = self.and(before, condition);
        let result = write(self);
        self.reached = before;
        result
    }
}
