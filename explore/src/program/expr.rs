//! Expressions in wrapping 32-bit arithmetic.

use super::{ArrayId, Fault, TableId, Temp, Var};

/// An expression. A truth value is 0 or 1, and every number but 0 counts as true.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A number.
    Const(i32),
    /// The value of a variable.
    Var(Var),
    /// The value of a temporary that the step has set before.
    Temp(Temp),
    /// An element of an array. An index out of range is a [`Fault`].
    Element(ArrayId, Box<Expr>),
    /// An entry of a constant table. An index out of range is a [`Fault`].
    Lookup(TableId, Box<Expr>),
    /// An operator on one value.
    Unary(Unary, Box<Expr>),
    /// An operator on two values, evaluated left to right.
    Binary(Binary, Box<[Expr; 2]>),
    /// A condition, the value if it holds, and the value otherwise. Only the chosen one is evaluated.
    If(Box<[Expr; 3]>),
}

/// An operator on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// 1 for 0, else 0.
    Not,
    /// Negation.
    Neg,
    /// The low eight bits, 0 to 255.
    Byte,
}

/// An operator on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Sum.
    Add,
    /// Difference.
    Sub,
    /// Product.
    Mul,
    /// Quotient, truncated toward zero. A divisor of 0 is a [`Fault`].
    Div,
    /// Remainder, with the sign of the dividend. A divisor of 0 is a [`Fault`].
    Rem,
    /// Power. A negative exponent is a [`Fault`].
    Pow,
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Less.
    Lt,
    /// Less or equal.
    Le,
    /// Greater.
    Gt,
    /// Greater or equal.
    Ge,
    /// Both are true. The right one is evaluated only if the left one is true.
    And,
    /// Either is true. The right one is evaluated only if the left one is false.
    Or,
    /// Exactly one is true.
    Xor,
}

impl Unary {
    /// The result for this operand.
    #[inline]
    pub fn apply(self, value: i32) -> i32 {
        match self {
            Unary::Not => i32::from(value == 0),
            Unary::Neg => value.wrapping_neg(),
            Unary::Byte => value & 0xff,
        }
    }
}

impl Binary {
    /// The result for these operands.
    #[inline]
    pub fn apply(self, left: i32, right: i32) -> Result<i32, Fault> {
        Ok(match self {
            Binary::Div | Binary::Rem if right == 0 => return Err(Fault::DivisionByZero),
            Binary::Pow if right < 0 => return Err(Fault::NegativeExponent(right)),
            Binary::Add => left.wrapping_add(right),
            Binary::Sub => left.wrapping_sub(right),
            Binary::Mul => left.wrapping_mul(right),
            Binary::Div => left.wrapping_div(right),
            Binary::Rem => left.wrapping_rem(right),
            Binary::Pow => left.wrapping_pow(right as u32),
            Binary::Eq => i32::from(left == right),
            Binary::Ne => i32::from(left != right),
            Binary::Lt => i32::from(left < right),
            Binary::Le => i32::from(left <= right),
            Binary::Gt => i32::from(left > right),
            Binary::Ge => i32::from(left >= right),
            Binary::And => i32::from(left != 0 && right != 0),
            Binary::Or => i32::from(left != 0 || right != 0),
            Binary::Xor => i32::from((left != 0) != (right != 0)),
        })
    }

    /// Whether the result is a truth value.
    pub fn is_logical(self) -> bool {
        use Binary::{Add, Div, Mul, Pow, Rem, Sub};
        !matches!(self, Add | Sub | Mul | Div | Rem | Pow)
    }
}

impl Expr {
    /// The truth value true.
    pub const TRUE: Expr = Expr::Const(1);
    /// The truth value false.
    pub const FALSE: Expr = Expr::Const(0);

    /// `operator` on `operand`.
    pub fn unary(operator: Unary, operand: impl Into<Expr>) -> Self {
        Expr::Unary(operator, Box::new(operand.into()))
    }

    /// `operator` on `left` and `right`.
    pub fn binary(operator: Binary, left: impl Into<Expr>, right: impl Into<Expr>) -> Self {
        Expr::Binary(operator, Box::new([left.into(), right.into()]))
    }

    /// `array[index]`.
    pub fn element(array: ArrayId, index: impl Into<Expr>) -> Self {
        Expr::Element(array, Box::new(index.into()))
    }

    /// `table[index]`.
    pub fn lookup(table: TableId, index: impl Into<Expr>) -> Self {
        Expr::Lookup(table, Box::new(index.into()))
    }

    /// `then` if `condition` holds, else `otherwise`.
    pub fn select(condition: Expr, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Self {
        Expr::If(Box::new([condition, then.into(), otherwise.into()]))
    }

    /// 1 if this is true, else 0.
    pub fn truth(self) -> Self {
        match self {
            Expr::Const(value) => Expr::from(value != 0),
            Expr::Unary(Unary::Not, _) => self,
            Expr::Binary(operator, _) if operator.is_logical() => self,
            _ => Expr::binary(Binary::Ne, self, 0),
        }
    }

    /// Whether all hold, tried in order. The tree is balanced, so any number is safe.
    pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Self {
        Self::balanced(Binary::And, conditions.into_iter().collect()).unwrap_or(Expr::TRUE)
    }

    /// Whether any holds, tried in order. The tree is balanced, so any number is safe.
    pub fn any(conditions: impl IntoIterator<Item = Expr>) -> Self {
        Self::balanced(Binary::Or, conditions.into_iter().collect()).unwrap_or(Expr::FALSE)
    }

    fn balanced(operator: Binary, mut operands: Vec<Expr>) -> Option<Self> {
        if operands.len() < 2 {
            return operands.pop().map(Expr::truth);
        }
        let right = Self::balanced(operator, operands.split_off(operands.len() / 2))?;
        Some(Expr::binary(operator, Self::balanced(operator, operands)?, right))
    }

    /// The expressions directly inside this one.
    pub fn operands(&self) -> &[Expr] {
        match self {
            Expr::Const(_) | Expr::Var(_) | Expr::Temp(_) => &[],
            Expr::Element(_, one) | Expr::Lookup(_, one) | Expr::Unary(_, one) => {
                std::slice::from_ref(one)
            }
            Expr::Binary(_, two) => &two[..],
            Expr::If(three) => &three[..],
        }
    }

    /// The expressions directly inside this one, to change.
    pub fn operands_mut(&mut self) -> &mut [Expr] {
        match self {
            Expr::Const(_) | Expr::Var(_) | Expr::Temp(_) => &mut [],
            Expr::Element(_, one) | Expr::Lookup(_, one) | Expr::Unary(_, one) => {
                std::slice::from_mut(one)
            }
            Expr::Binary(_, two) => &mut two[..],
            Expr::If(three) => &mut three[..],
        }
    }

    /// Calls `visit` on this expression and on every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands().iter().for_each(|operand| operand.walk(visit));
    }
}

impl Default for Expr {
    fn default() -> Self {
        Expr::FALSE
    }
}

impl std::ops::Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        Expr::unary(Unary::Not, self)
    }
}

impl From<i32> for Expr {
    fn from(value: i32) -> Self {
        Expr::Const(value)
    }
}

impl From<bool> for Expr {
    fn from(value: bool) -> Self {
        Expr::Const(value.into())
    }
}

impl From<Var> for Expr {
    fn from(variable: Var) -> Self {
        Expr::Var(variable)
    }
}

impl From<Temp> for Expr {
    fn from(temporary: Temp) -> Self {
        Expr::Temp(temporary)
    }
}
