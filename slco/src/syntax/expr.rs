//! Expressions and their operators.

use super::Name;

/// An expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A number; a minus sign directly before it is part of it.
    Integer(i32),
    /// `true` or `false`.
    Boolean(bool),
    /// A string, without its quotes.
    Text(String),
    /// A variable, an element of an array, or a metavariable.
    Variable(Reference),
    /// An operator before its operand.
    Unary(UnaryOp, Box<Expr>),
    /// An operator between its operands.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `p.SM1@R0`, in a state predicate.
    InState {
        /// `p.SM1`
        machine: Name,
        /// `R0`
        state: Name,
    },
}

/// `name` or `name[index]`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// The variable.
    pub name: Name,
    /// Which element, if it is an array.
    pub index: Option<Box<Expr>>,
}

impl From<Name> for Reference {
    fn from(name: Name) -> Self {
        Reference { name, index: None }
    }
}

impl From<Name> for Expr {
    fn from(name: Name) -> Self {
        Expr::Variable(name.into())
    }
}

impl Expr {
    /// `operator operand`
    pub fn unary(operator: UnaryOp, operand: Expr) -> Self {
        Expr::Unary(operator, Box::new(operand))
    }

    /// `left operator right`
    pub fn binary(operator: BinaryOp, left: Expr, right: Expr) -> Self {
        Expr::Binary(operator, Box::new(left), Box::new(right))
    }

    /// The name, if the expression is nothing else.
    pub fn as_name(&self) -> Option<&Name> {
        match self {
            Expr::Variable(Reference { name, index: None }) => Some(name),
            _ => None,
        }
    }
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `not`
    Not,
    /// `-`
    Negate,
    /// `+`
    Plus,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "`symbol` says what each is")]
pub enum BinaryOp {
    Or,
    And,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl BinaryOp {
    /// Every operator, loosest first.
    pub const ALL: [BinaryOp; 15] = {
        use BinaryOp::*;
        [
            Or,
            And,
            Xor,
            Equal,
            NotEqual,
            Less,
            LessOrEqual,
            Greater,
            GreaterOrEqual,
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            Power,
        ]
    };

    /// How version 2.0 writes it.
    pub fn symbol(self) -> &'static str {
        ["or", "and", "xor", "=", "<>", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "**"]
            [self as usize]
    }

    /// How tightly it binds in version 2.0.
    pub(super) fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            Or => 0,
            And => 1,
            Xor => 2,
            Equal | NotEqual => 3,
            Less | LessOrEqual | Greater | GreaterOrEqual => 4,
            Add | Subtract => 5,
            Multiply | Divide | Remainder => 6,
            Power => 7,
        }
    }

    /// Whether its result is a Boolean.
    pub fn gives_boolean(self) -> bool {
        self.precedence() < BinaryOp::Add.precedence()
    }
}
