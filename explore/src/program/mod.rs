//! The step program: the one form to which every model is lowered, and which every engine reads.

mod access;
mod action;
mod bounds;
mod expr;

pub(crate) use access::{Access, elements};
pub use action::{Action, Part};
pub(crate) use bounds::{ANY, Bounds, hull};
pub use expr::{Binary, Expr, Unary};

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

macro_rules! index_type {
    ($(#[$doc:meta] $name:ident),*) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The position that it stands for.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

index_type! {
    /// An index into [`Program::variables`], and into a state.
    Var,
    /// An index into [`Program::arrays`].
    ArrayId,
    /// An index into [`Program::tables`].
    TableId,
    /// A value that lasts for one step and is no part of the state. Each step numbers its own, from 0.
    Temp
}

/// Guarded steps over a state. A state is one `i32` for each variable.
///
/// Control states, buffers and the elements of arrays are all variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    /// What a state consists of.
    pub variables: Vec<Variable>,
    /// The runs of variables that can be indexed. They do not overlap.
    pub arrays: Vec<Array>,
    /// Constant tables.
    pub tables: Vec<Arc<[i32]>>,
    /// The steps. Each way in which one completes is a transition.
    pub steps: Vec<Step>,
    /// Where this holds, a state without transitions has ended and is no deadlock. False by default.
    pub ended: Expr,
}

/// One value of the state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// What traces call it, such as `p.x` or `p.buffer[2]`.
    pub name: String,
    /// The values that it can hold. Storing another is a [`Fault`], so convert first.
    pub range: RangeInclusive<i32>,
    /// Its value in the initial state.
    pub initial: i32,
}

/// Consecutive variables with one range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    /// What messages call it.
    pub name: String,
    /// Element 0.
    pub first: Var,
    /// The number of elements.
    pub length: u32,
}

/// An atomic step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The front end's own number for the source of this step. Engines ignore it.
    pub origin: u32,
    /// The control variable of each machine that takes part, with the value that it must have.
    ///
    /// Engines dispatch on the first. The body moves the machines, by ordinary assignments.
    pub from: Vec<(Var, i32)>,
    /// What it does, in order. Each statement sees the effects of the earlier ones.
    pub body: Vec<Statement>,
    /// Its label, evaluated after the body. Keep in a [`Temp`] what the body overwrites.
    pub action: Action,
}

/// A part of a [`Step`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    /// Unless this holds, the step is blocked: it does not fire, and what it has assigned is undone.
    Require(Expr),
    /// Stores a value. An element's index is evaluated and checked first.
    Assign(Place, Expr),
    /// Runs the rest of the step once for each value from `from` up to, but without, `to`.
    Choose {
        /// Holds the value.
        temp: Temp,
        /// The first value.
        from: Expr,
        /// The end.
        to: Expr,
    },
    /// Tries these statements and undoes them. The step goes on only if they are blocked.
    ///
    /// This expresses priority: the statements say when a rival is ready. A [`Fault`] among them
    /// counts as ready and is not raised here, since the rival raises it if it may fire.
    /// They hold no [`Statement::Choose`].
    Unless(Vec<Statement>),
}

/// Where a value is stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A variable.
    Var(Var),
    /// An element of an array.
    Element(ArrayId, Expr),
    /// A temporary.
    Temp(Temp),
}

/// A runtime error in a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An index outside an array, a table or a list of texts.
    Index {
        /// The name of what was indexed.
        array: String,
        /// The index.
        index: i32,
        /// The number of elements.
        length: usize,
    },
    /// A division or remainder by zero.
    DivisionByZero,
    /// A power with this exponent.
    NegativeExponent(i32),
    /// A value outside the range of the variable in which it was stored.
    Range {
        /// The name of the variable.
        variable: String,
        /// The value.
        value: i32,
    },
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Index { array, index, length } => {
                write!(f, "index {index} is out of range for {array}, whose length is {length}")
            }
            Fault::DivisionByZero => f.write_str("division by zero"),
            Fault::NegativeExponent(exponent) => write!(f, "the exponent {exponent} is negative"),
            Fault::Range { variable, value } => write!(f, "{variable} cannot hold {value}"),
        }
    }
}

impl Program {
    /// Adds a variable.
    pub fn add_variable(
        &mut self,
        name: impl Into<String>,
        range: RangeInclusive<i32>,
        initial: i32,
    ) -> Var {
        debug_assert!(range.contains(&initial));
        self.variables.push(Variable { name: name.into(), range, initial });
        Var(self.variables.len() as u32 - 1)
    }

    /// Adds an array with one variable, named `name[i]`, for each initial value.
    pub fn add_array(
        &mut self,
        name: impl Into<String>,
        range: RangeInclusive<i32>,
        initial: impl IntoIterator<Item = i32>,
    ) -> ArrayId {
        let (name, first) = (name.into(), Var(self.variables.len() as u32));
        for (index, value) in initial.into_iter().enumerate() {
            self.add_variable(format!("{name}[{index}]"), range.clone(), value);
        }
        self.arrays.push(Array { name, first, length: self.variables.len() as u32 - first.0 });
        ArrayId(self.arrays.len() as u32 - 1)
    }

    /// Adds a constant table.
    pub fn add_table(&mut self, entries: impl Into<Arc<[i32]>>) -> TableId {
        self.tables.push(entries.into());
        TableId(self.tables.len() as u32 - 1)
    }

    /// The initial state.
    pub fn initial(&self) -> Vec<i32> {
        self.variables.iter().map(|variable| variable.initial).collect()
    }
}

impl Array {
    /// The variable that is element `index`, if there is one.
    #[inline]
    pub fn element(&self, index: i32) -> Option<Var> {
        ((index as u32) < self.length).then(|| Var(self.first.0 + index as u32))
    }

    /// Every element.
    pub fn elements(&self) -> impl Iterator<Item = Var> + Clone + use<> {
        (self.first.0..self.first.0 + self.length).map(Var)
    }
}

impl Statement {
    /// `place := value`.
    pub fn assign(place: impl Into<Place>, value: impl Into<Expr>) -> Self {
        Statement::Assign(place.into(), value.into())
    }

    /// Calls `visit` on this statement and on every one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        visit(self);
        if let Statement::Unless(rival) = self {
            rival.iter().for_each(|statement| statement.walk(visit));
        }
    }

    /// The expressions that this statement itself evaluates, in order.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let pair = match self {
            Statement::Assign(Place::Element(_, first), second)
            | Statement::Choose { from: first, to: second, .. } => [Some(first), Some(second)],
            Statement::Require(only) | Statement::Assign(_, only) => [Some(only), None],
            Statement::Unless(_) => [None, None],
        };
        pair.into_iter().flatten()
    }
}

impl Step {
    /// Calls `visit` on every statement of the body, however deep.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(&'a Statement)) {
        self.body.iter().for_each(|statement| statement.walk(&mut visit));
    }

    /// Whether it can have more than one successor.
    pub fn chooses(&self) -> bool {
        self.body.iter().any(|statement| matches!(statement, Statement::Choose { .. }))
    }

    /// The first temporary above all that this step sets.
    pub fn free_temp(&self) -> Temp {
        let mut free = 0;
        self.walk(|statement| {
            if let Statement::Assign(Place::Temp(temp), _) | Statement::Choose { temp, .. } =
                statement
            {
                free = free.max(temp.0 + 1);
            }
        });
        Temp(free)
    }
}

impl From<Var> for Place {
    fn from(variable: Var) -> Self {
        Place::Var(variable)
    }
}

impl From<Temp> for Place {
    fn from(temporary: Temp) -> Self {
        Place::Temp(temporary)
    }
}
