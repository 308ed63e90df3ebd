//! Writes expressions in a language like C, converting between numbers and Booleans where it must.

use super::{Sort, Words};
use reglue_explore::{ArrayId, Binary, Expr, Temp, Unary, Var};
use std::fmt;

/// How tightly a piece of code binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// In parentheses wherever it is an operand.
    Loose,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone)]
pub(crate) struct Code {
    text: String,
    level: Level,
}

impl Code {
    pub(crate) fn atom(text: impl Into<String>) -> Self {
        Code { text: text.into(), level: Level::Atom }
    }

    /// The text, in parentheses unless it binds as tightly as `level`.
    pub(crate) fn at(&self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    pub(crate) fn prefix(symbol: &str, operand: &Code) -> Self {
        Code { text: format!("{symbol}{}", operand.at(Level::Atom)), level: Level::Prefix }
    }

    pub(crate) fn infix(left: &Code, symbol: &str, right: &Code, level: Level) -> Self {
        let (on_left, on_right) = match level {
            Level::Or | Level::And => (level, level),
            Level::Comparison => (Level::Sum, Level::Sum),
            Level::Sum => (level, Level::Product),
            _ => (level, Level::Prefix),
        };
        Code { text: format!("{} {symbol} {}", left.at(on_left), right.at(on_right)), level }
    }

    /// `left operator right`, for the operators that C has.
    pub(crate) fn arithmetic(operator: Binary, left: &Code, right: &Code) -> Self {
        let (symbol, level) = match operator {
            Binary::Add => ("+", Level::Sum),
            Binary::Sub => ("-", Level::Sum),
            Binary::Mul => ("*", Level::Product),
            Binary::Div => ("/", Level::Product),
            Binary::Rem => ("%", Level::Product),
            _ => unreachable!("each language writes powers in its own way"),
        };
        Code::infix(left, symbol, right, level)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A language's expressions. Each method's default is Java's.
pub(crate) trait Notation {
    const BOOLEANS: [&str; 2] = ["false", "true"];
    const AND: &str = "&&";
    const OR: &str = "||";
    const EQUAL: &str = "==";

    fn words(&self) -> &Words<'_>;

    /// `whole` is `left operator right`, where the operator gives a number.
    fn arithmetic(&self, whole: &Expr, operator: Binary, left: &Expr, right: &Expr) -> Code;

    fn variable(&self, variable: Var) -> Code {
        Code::atom(&self.words().variables[variable.index()])
    }

    fn element(&self, array: ArrayId, index: &Expr) -> Code {
        Code::atom(format!("{}[{}]", self.words().arrays[array.index()], self.number(index)))
    }

    fn temporary(&self, temp: Temp) -> Code {
        Code::atom(format!("message[{}]", temp.0))
    }

    fn integer(&self, value: i32) -> Code {
        let digits = Code::atom(value.unsigned_abs().to_string());
        if value < 0 { Code::prefix("-", &digits) } else { digits }
    }

    fn negate(&self, operand: &Expr) -> Code {
        Code::prefix("-", &self.number(operand))
    }

    fn low_byte(&self, operand: &Expr) -> Code {
        Code {
            text: format!("{} & {}", self.number(operand).at(Level::Prefix), self.integer(255)),
            level: Level::Loose,
        }
    }

    fn choose(&self, test: Code, then: Code, otherwise: Code) -> Code {
        Code::atom(format!("({test} ? {then} : {otherwise})"))
    }

    fn one_or_zero(&self, test: Code) -> Code {
        self.choose(test, self.integer(1), self.integer(0))
    }

    fn number(&self, expr: &Expr) -> Code {
        self.code(expr, Sort::Number)
    }

    fn condition(&self, expr: &Expr) -> Code {
        self.code(expr, Sort::Boolean)
    }

    /// The sort of an expression; none for a constant, which takes any.
    fn sort(&self, expr: &Expr) -> Option<Sort> {
        Some(match expr {
            Expr::Const(_) => return None,
            Expr::Var(variable) => self.words().sort_of(*variable),
            Expr::Element(array, _) => self.words().sort_of_array(*array),
            Expr::Unary(Unary::Not, _) => Sort::Boolean,
            Expr::Binary(operator, _) if operator.is_logical() => Sort::Boolean,
            Expr::If(parts) => {
                let named = |part| self.sort(part).filter(|sort| matches!(sort, Sort::Named(_)));
                return named(&parts[1]).or_else(|| named(&parts[2]));
            }
            _ => Sort::Number,
        })
    }

    fn code(&self, expr: &Expr, wanted: Sort) -> Code {
        let natural = match expr {
            Expr::Const(value) => match wanted {
                Sort::Number => return self.integer(*value),
                Sort::Boolean => return Code::atom(Self::BOOLEANS[usize::from(*value != 0)]),
                Sort::Named(list) => return Code::atom(&self.words().lists[list][*value as usize]),
            },
            Expr::If(parts) => {
                let [test, then, otherwise] = &**parts;
                return self.choose(
                    self.condition(test),
                    self.code(then, wanted),
                    self.code(otherwise, wanted),
                );
            }
            Expr::Var(variable) => self.variable(*variable),
            Expr::Temp(temp) => self.temporary(*temp),
            Expr::Element(array, index) => self.element(*array, index),
            Expr::Lookup(..) => unreachable!("SLCO is lowered without tables"),
            Expr::Unary(Unary::Not, operand) => Code::prefix("!", &self.condition(operand)),
            Expr::Unary(Unary::Neg, operand) => self.negate(operand),
            Expr::Unary(Unary::Byte, operand) => self.low_byte(operand),
            Expr::Binary(operator, both) if operator.is_logical() => self.logical(*operator, both),
            Expr::Binary(operator, both) => self.arithmetic(expr, *operator, &both[0], &both[1]),
        };
        match (self.sort(expr), wanted) {
            (Some(Sort::Boolean), Sort::Number) => self.one_or_zero(natural),
            (Some(Sort::Number), Sort::Boolean) => {
                Code::infix(&natural, "!=", &self.integer(0), Level::Comparison)
            }
            _ => natural,
        }
    }

    fn logical(&self, operator: Binary, [left, right]: &[Expr; 2]) -> Code {
        let is_truth_value = |expr: &Expr| {
            matches!(expr, Expr::Const(0 | 1)) || self.sort(expr) == Some(Sort::Boolean)
        };
        let sorts = [left, right].map(|side| self.sort(side));
        let named = sorts.into_iter().flatten().find(|sort| matches!(sort, Sort::Named(_)));
        // A property may compare a variable with a string that the model does not have.
        if named.is_some() && [left, right].contains(&&Expr::Const(-1)) {
            return self.condition(&(operator == Binary::Ne).into());
        }
        if let (Binary::Eq | Binary::Ne, Some(Sort::Boolean), &Expr::Const(value @ (0 | 1))) =
            (operator, sorts[0], right)
        {
            let holds = self.condition(left);
            return if (operator == Binary::Eq) == (value == 1) {
                holds
            } else {
                Code::prefix("!", &holds)
            };
        }
        let alike = if is_truth_value(left) && is_truth_value(right) {
            Sort::Boolean
        } else {
            Sort::Number
        };
        let (symbol, sort, level) = match operator {
            Binary::And => (Self::AND, Sort::Boolean, Level::And),
            Binary::Or => (Self::OR, Sort::Boolean, Level::Or),
            Binary::Xor => ("!=", Sort::Boolean, Level::Comparison),
            Binary::Eq => (Self::EQUAL, named.unwrap_or(alike), Level::Comparison),
            Binary::Ne => ("!=", named.unwrap_or(alike), Level::Comparison),
            Binary::Lt => ("<", Sort::Number, Level::Comparison),
            Binary::Le => ("<=", Sort::Number, Level::Comparison),
            Binary::Gt => (">", Sort::Number, Level::Comparison),
            _ => (">=", Sort::Number, Level::Comparison),
        };
        Code::infix(&self.code(left, sort), symbol, &self.code(right, sort), level)
    }
}
