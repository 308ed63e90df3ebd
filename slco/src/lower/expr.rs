//! Lowers expressions and what statements do to variables, and converts values to the types that store them.

use crate::layout::{Layout, Slot, Slots};
use crate::syntax::{
    self, Argument, Assignment, BinaryOp, Reference, StatementKind, Type, UnaryOp,
};
use reglue_explore::{Binary, Expr, Interpreter, Place, Program, Statement, Temp, Unary};

/// What the names of a checked expression stand for.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub(crate) layout: &'a Layout,
    /// Searched in order.
    pub(crate) slots: [&'a Slots; 2],
}

impl Names<'_> {
    fn slot(&self, reference: &Reference) -> &(Slot, Type) {
        let found = self.slots.iter().find_map(|slots| slots.get(&reference.name.text));
        found.expect("the checker found every name")
    }

    fn place(&self, reference: &Reference) -> Place {
        match (self.slot(reference).0, &reference.index) {
            (Slot::Array(array), Some(index)) => Place::Element(array, self.value(index)),
            (Slot::Scalar(variable), None) => Place::Var(variable),
            _ => unreachable!("the checker saw that exactly the arrays are indexed"),
        }
    }

    pub(crate) fn value(&self, expr: &syntax::Expr) -> Expr {
        match expr {
            syntax::Expr::Integer(value) => (*value).into(),
            syntax::Expr::Boolean(value) => (*value).into(),
            syntax::Expr::Text(text) => self.layout.number_of_string(text).into(),
            syntax::Expr::Variable(reference) => match self.place(reference) {
                Place::Var(variable) => variable.into(),
                Place::Element(array, index) => Expr::element(array, index),
                Place::Temp(temp) => temp.into(),
            },
            syntax::Expr::Unary(UnaryOp::Plus, operand) => self.value(operand),
            syntax::Expr::Unary(UnaryOp::Not, operand) => !self.value(operand),
            syntax::Expr::Unary(UnaryOp::Negate, operand) => {
                Expr::unary(Unary::Neg, self.value(operand))
            }
            syntax::Expr::Binary(operator, left, right) => match (&**left, &**right) {
                // A property may name strings that the model does not, and those share one number.
                (syntax::Expr::Text(left), syntax::Expr::Text(right)) => {
                    ((left == right) == (*operator == BinaryOp::Equal)).into()
                }
                _ => Expr::binary((*operator).into(), self.value(left), self.value(right)),
            },
            syntax::Expr::InState { machine, state } => {
                self.layout.in_state(machine, state).expect("the checker found every control state")
            }
        }
    }

    /// The value of `expr`, as a variable of type `to` holds it.
    fn value_as(&self, expr: &syntax::Expr, to: &Type) -> Expr {
        let from = match expr {
            syntax::Expr::Variable(reference) => &self.slot(reference).1,
            _ => &Type::Integer,
        };
        convert(self.value(expr), from, to)
    }

    fn assign(&self, Assignment { target, value }: &Assignment) -> Statement {
        Statement::Assign(self.place(target), self.value_as(value, &self.slot(target).1))
    }

    /// What a statement does to variables and to its [`message`], whose values have these `types`.
    pub(crate) fn body(&self, statement: &syntax::Statement, types: &[Type]) -> Vec<Statement> {
        let slots = message().zip(types.iter().chain(std::iter::repeat(&Type::Integer)));
        let (mut body, mut stores) = (Vec::new(), Vec::new());
        match &statement.kind {
            StatementKind::Send { arguments, .. } => body.extend(
                slots
                    .zip(arguments)
                    .map(|((temp, ty), value)| Statement::assign(temp, self.value_as(value, ty))),
            ),
            StatementKind::Receive { arguments, .. } => {
                for ((temp, ty), argument) in slots.zip(arguments) {
                    match argument {
                        Argument::Match(value) => {
                            body.push(Statement::Require(Expr::binary(
                                Binary::Eq,
                                temp,
                                self.value(value),
                            )));
                        }
                        Argument::Store(target) => {
                            let value = convert(temp.into(), ty, &self.slot(target).1);
                            stores.push(Statement::Assign(self.place(target), value));
                        }
                    }
                }
            }
            _ => {}
        }
        body.extend(stores);
        body.extend(statement.guard().map(|guard| Statement::Require(self.value(guard))));
        body.extend(
            statement.as_composite().unwrap_or_default().1.iter().map(|each| self.assign(each)),
        );
        body
    }
}

/// The temporaries that hold a message's values during a step.
pub(super) fn message() -> impl Iterator<Item = Temp> {
    (0..).map(Temp)
}

fn convert(value: Expr, from: &Type, to: &Type) -> Expr {
    match (from, to, value) {
        (Type::Boolean, _, value) | (Type::Byte, Type::Byte, value) => value,
        (_, Type::Boolean, value) => value.truth(),
        (_, Type::Byte, Expr::Const(value)) => Unary::Byte.apply(value).into(),
        (_, Type::Byte, value) => Expr::unary(Unary::Byte, value),
        (_, _, value) => value,
    }
}

/// The value of an expression of numbers and Booleans. `None` if it has names, strings or an error.
pub(crate) fn constant(expr: &syntax::Expr) -> Option<i32> {
    use syntax::Expr::{InState, Text, Variable};
    let mut closed = true;
    expr.walk(&mut |part| closed &= !matches!(part, Text(_) | Variable(_) | InState { .. }));
    let none = Slots::default();
    let names = Names { layout: &Layout::default(), slots: [&none; 2] };
    match closed.then(|| names.value(expr))? {
        Expr::Const(value) => Some(value),
        compound => Interpreter::new(&Program::default()).evaluate(&compound, &[]).ok(),
    }
}

/// What a variable of type `ty` starts as, given a checked initial value or none.
pub(super) fn initial_value(layout: &Layout, ty: &Type, given: Option<&syntax::Expr>) -> i32 {
    let number = match given {
        None => return i32::from(*ty == Type::Boolean),
        Some(syntax::Expr::Text(text)) => return layout.number_of_string(text),
        Some(value) => constant(value).expect("the checker evaluated every initial value"),
    };
    match convert(number.into(), &Type::Integer, ty) {
        Expr::Const(stored) => stored,
        _ => unreachable!("a converted constant is a constant"),
    }
}

impl From<BinaryOp> for Binary {
    fn from(operator: BinaryOp) -> Self {
        match operator {
            BinaryOp::Or => Binary::Or,
            BinaryOp::And => Binary::And,
            BinaryOp::Xor => Binary::Xor,
            BinaryOp::Equal => Binary::Eq,
            BinaryOp::NotEqual => Binary::Ne,
            BinaryOp::Less => Binary::Lt,
            BinaryOp::LessOrEqual => Binary::Le,
            BinaryOp::Greater => Binary::Gt,
            BinaryOp::GreaterOrEqual => Binary::Ge,
            BinaryOp::Add => Binary::Add,
            BinaryOp::Subtract => Binary::Sub,
            BinaryOp::Multiply => Binary::Mul,
            BinaryOp::Divide => Binary::Div,
            BinaryOp::Remainder => Binary::Rem,
            BinaryOp::Power => Binary::Pow,
        }
    }
}
