//! The label of a step, with values filled in when the step fires.

use super::Expr;
use reglue_lts::Labels;
use std::fmt::Write;
use std::sync::Arc;

/// A label template: `name`, or `name(argument, argument)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    /// The name or, without arguments, the whole label.
    pub name: Part,
    /// The arguments.
    pub arguments: Vec<Part>,
}

/// The name or an argument of an [`Action`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Fixed text.
    Text(String),
    /// A value in decimal.
    Number(Expr),
    /// A value as `true` or `false`.
    Boolean(Expr),
    /// The text at this position in a list. A position out of range is a [`Fault`](super::Fault).
    Listed(Arc<[String]>, Expr),
}

impl Part {
    /// What it shows, unless it is fixed.
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Part::Text(_) => None,
            Part::Number(value) | Part::Boolean(value) | Part::Listed(_, value) => Some(value),
        }
    }

    /// What it shows, to change.
    pub fn value_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Part::Text(_) => None,
            Part::Number(value) | Part::Boolean(value) | Part::Listed(_, value) => Some(value),
        }
    }
}

impl Action {
    /// The silent label.
    pub fn tau() -> Self {
        Self::new(Labels::TAU, [])
    }

    /// `name(arguments)`, or just `name`.
    pub fn new(name: impl Into<String>, arguments: impl IntoIterator<Item = Part>) -> Self {
        Action { name: Part::Text(name.into()), arguments: arguments.into_iter().collect() }
    }

    /// The name, then the arguments.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        std::iter::once(&self.name).chain(&self.arguments)
    }

    /// The name, then the arguments, to change.
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        std::iter::once(&mut self.name).chain(&mut self.arguments)
    }

    /// The values that it shows, in order.
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        self.parts().filter_map(Part::value)
    }

    /// The label, given the value of each part that is not fixed.
    pub fn render(&self, values: &[i32]) -> String {
        let mut values = values.iter().copied();
        let mut next = || values.next().expect("a value for each part that is not fixed");
        let mut label = String::new();
        for (position, part) in self.parts().enumerate() {
            label.push_str(["", "(", ", "][position.min(2)]);
            match part {
                Part::Text(text) => label.push_str(text),
                Part::Number(_) => write!(label, "{}", next()).expect("a string takes any text"),
                Part::Boolean(_) => label.push_str(if next() != 0 { "true" } else { "false" }),
                Part::Listed(texts, _) => label.push_str(&texts[next() as usize]),
            }
        }
        if !self.arguments.is_empty() {
            label.push(')');
        }
        label
    }
}
