//! Arithmetic in WGSL.
//!
//! Whatever is constant is folded here, since WGSL refuses a constant expression that overflows.

use super::steps::Writer;
use crate::backend::Arithmetic;
use crate::program::{Binary, Unary};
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

impl Arithmetic for Writer<'_> {
    type Number = Number;
    type Truth = Truth;

    fn constant(value: i32) -> Number {
        Known(value)
    }

    fn known(number: Number) -> Option<i32> {
        if let Known(value) = number { Some(value) } else { None }
    }

    fn zero_or_one(&mut self, truth: Truth) -> Number {
        self.select(truth, Known(1), Known(0))
    }

    fn outside(&mut self, number: Number, least: i32, greatest: i32) -> Truth {
        match (self.calculate(Binary::Sub, number, Known(least)), greatest.abs_diff(least)) {
            _ if least > greatest => Known(true),
            (_, u32::MAX) => Known(false),
            (Known(offset), span) => Known(offset as u32 > span),
            (offset, span) => self.name(format_args!("u32({offset}) > {span}u")),
        }
    }

    fn low_byte(&mut self, number: Number) -> Number {
        match number {
            Known(value) => Known(Unary::Byte.apply(value)),
            _ => self.name(format_args!("{number} & 255")),
        }
    }

    fn calculate(&mut self, operator: Binary, left: Number, right: Number) -> Number {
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

    fn compare(&mut self, operator: Binary, left: Number, right: Number) -> Truth {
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

    fn select(&mut self, condition: Truth, then: Number, otherwise: Number) -> Number {
        match condition {
            Known(true) => then,
            Known(false) => otherwise,
            _ => self.name(format_args!("select({otherwise}, {then}, {condition})")),
        }
    }

    fn not(&mut self, truth: Truth) -> Truth {
        match truth {
            Known(holds) => Known(!holds),
            _ => self.name(format_args!("!{truth}")),
        }
    }

    fn and(&mut self, left: Truth, right: Truth) -> Truth {
        match (left, right) {
            (Known(true), other) | (other, Known(true)) => other,
            (Known(false), _) | (_, Known(false)) => Known(false),
            _ => self.name(format_args!("{left} & {right}")),
        }
    }

    fn or(&mut self, left: Truth, right: Truth) -> Truth {
        match (left, right) {
            (Known(false), other) | (other, Known(false)) => other,
            (Known(true), _) | (_, Known(true)) => Known(true),
            _ => self.name(format_args!("{left} | {right}")),
        }
    }
}
