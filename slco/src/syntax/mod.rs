//! The syntax tree of both versions of SLCO, with its reader, printer and traversals.
//!
//! Two trees are equal when they say the same: where they were written is not compared.
//! The patterns of transformation rules use this tree too, so a [`Name`] may be a metavariable.

mod build;
mod expr;
mod lexer;
mod navigate;
mod outline;
mod parse;
mod print;
mod reprint;
mod visit;
mod written;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/syntax/grammar.rs"
);

pub use expr::{BinaryOp, Expr, Reference, UnaryOp};
pub use lexer::is_reserved;
pub use outline::{outline_channel, outline_class, outline_model, outline_statements};
pub use parse::{
    parse_channel, parse_class, parse_expression, parse_machine, parse_model, parse_statements,
    parse_variables,
};
pub(crate) use reprint::reprint;
pub use visit::Role;

use reglue_base::{Diagnostic, Location};
use std::hash::{Hash, Hasher};
use std::path::Path;

/// Implements equality and hashing by the listed fields only.
macro_rules! compare_by {
    ($type:ty: $($field:ident),*) => {
        impl PartialEq for $type {
            fn eq(&self, _other: &Self) -> bool {
                true $(&& self.$field == _other.$field)*
            }
        }
        impl Eq for $type {}
        impl Hash for $type {
            fn hash<H: Hasher>(&self, _state: &mut H) {
                $(self.$field.hash(_state);)*
            }
        }
    };
}

/// A version of the concrete syntax.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// SLCO 1.0 (`.slcotxt`): operators have no precedence and associate to the right.
    One,
    /// SLCO 2.0 (`.slco`).
    #[default]
    Two,
}

impl Dialect {
    /// The version that a file's extension stands for, in any case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "slcotxt" => Some(Dialect::One),
            "slco" => Some(Dialect::Two),
            _ => None,
        }
    }
}

/// Where something was written; nowhere if it was generated. All origins are equal.
#[derive(Clone, Debug, Default)]
pub struct Origin(pub Option<Location>);
compare_by!(Origin:);

impl Origin {
    /// Makes `diagnostic` point here too, if this is anywhere.
    pub fn mark(&self, diagnostic: Diagnostic, caption: &str) -> Diagnostic {
        self.0.iter().fold(diagnostic, |marked, place| marked.mark(place.clone(), caption))
    }

    /// An error that points here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.mark(Diagnostic::error(message), "")
    }

    /// A warning that points here.
    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.mark(Diagnostic::warning(message), "")
    }
}

/// A name, a metavariable (`$x`), or a metavariable for a list of things (`$xs...`).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    /// As written. In a state predicate it may hold dots: `p.SM1.k`.
    pub text: String,
    /// Where it was written.
    pub at: Origin,
}

impl Name {
    /// A name that was written nowhere.
    pub fn new(text: impl Into<String>) -> Self {
        Name { text: text.into(), at: Origin::default() }
    }

    /// Whether it is `$x` or `$xs...`.
    pub fn is_metavariable(&self) -> bool {
        self.text.starts_with('$')
    }

    /// Whether it is `$xs...`.
    pub fn is_list(&self) -> bool {
        self.text.ends_with("...")
    }
}

/// A whole model.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Its name.
    pub name: Name,
    /// The version it was written in; not compared.
    pub dialect: Dialect,
    /// The actions that its machines may do.
    pub actions: Vec<Name>,
    /// Its classes.
    pub classes: Vec<Class>,
    /// The instances of those classes.
    pub objects: Vec<Object>,
    /// The channels between the objects' ports.
    pub channels: Vec<Channel>,
}
compare_by!(Model: name, actions, classes, objects, channels);

/// State machines with the variables and ports that they share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Class {
    /// Its name.
    pub name: Name,
    /// The variables that all its machines see.
    pub variables: Vec<Variable>,
    /// Its ports.
    pub ports: Vec<Name>,
    /// Its state machines.
    pub machines: Vec<Machine>,
}

/// The type of a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// 32-bit two's complement.
    Integer,
    /// 0 to 255.
    Byte,
    /// True or false.
    Boolean,
    /// Text, compared only for equality.
    String,
    /// A metavariable. Among variables, one is read as a type if it comes first or starts with a capital: `$T x`.
    Hole(Name),
}

/// The declaration of a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// Its name.
    pub name: Name,
    /// Its type, or that of its elements.
    pub ty: Type,
    /// How many elements it has, if it is an array.
    pub length: Option<u32>,
    /// What it starts as, if not the default of its type.
    pub initial: Option<Initial>,
}

/// An initial value, in constant expressions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Initial {
    /// `3`
    Value(Expr),
    /// `[1, 0, 0]`
    List(Vec<Expr>),
}

/// A state machine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Machine {
    /// Its name.
    pub name: Name,
    /// Its own variables, which hide the class's.
    pub variables: Vec<Variable>,
    /// The control state that it starts in.
    pub initial: Name,
    /// Further control states.
    pub states: Vec<Name>,
    /// Further control states, in which it has ended.
    pub finals: Vec<Name>,
    /// Its transitions.
    pub transitions: Vec<Transition>,
}

impl Machine {
    /// Every control state once, the initial one first.
    pub fn control_states(&self) -> Vec<&Name> {
        let mut seen = rustc_hash::FxHashSet::default();
        let listed = std::iter::once(&self.initial).chain(&self.states).chain(&self.finals);
        listed.filter(|&state| seen.insert(state)).collect()
    }
}

/// A sequence of statements from one control state to another.
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// Its name in version 1.0, which means nothing; not compared.
    pub name: Option<Name>,
    /// A lower number goes first.
    pub priority: i32,
    /// The control state that it leaves.
    pub source: Name,
    /// The control state that it enters.
    pub target: Name,
    /// One step each; none is one silent step.
    pub statements: Vec<Statement>,
    /// Where it was written.
    pub at: Origin,
    /// The rule that introduced it; not compared.
    pub rule: Option<String>,
}
compare_by!(Transition: priority, source, target, statements);

/// One step of a machine.
#[derive(Clone, Debug)]
pub struct Statement {
    /// What it does.
    pub kind: StatementKind,
    /// Where it was written.
    pub at: Origin,
    /// The rule that introduced it; not compared.
    pub rule: Option<String>,
}
compare_by!(Statement: kind);

impl From<StatementKind> for Statement {
    fn from(kind: StatementKind) -> Self {
        Statement { kind, at: Origin::default(), rule: None }
    }
}

/// What a [`Statement`] does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StatementKind {
    /// `do a`
    Action(Name),
    /// `after 5 ms`: a number, or a metavariable.
    Delay(Expr),
    /// An expression, which waits until it is true.
    ///
    /// A bare name is read as this. Checking a model turns one that names an action into [`StatementKind::Action`].
    Guard(Expr),
    /// `x := e`
    Assign(Assignment),
    /// `[g; x := e; ...]`
    Composite {
        /// What it waits for.
        guard: Option<Expr>,
        /// What it then does, in order.
        assignments: Vec<Assignment>,
    },
    /// `send M(es) to P`
    Send {
        /// `M`
        signal: Name,
        /// `es`
        arguments: Vec<Expr>,
        /// `P`
        port: Name,
    },
    /// `receive M(xs | g) from P`
    Receive {
        /// `M`
        signal: Name,
        /// `xs`
        arguments: Vec<Argument>,
        /// `g`
        guard: Option<Expr>,
        /// `P`
        port: Name,
    },
}

/// `target := value`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assignment {
    /// Where the value goes.
    pub target: Reference,
    /// The value.
    pub value: Expr,
}

/// What a receive does with one value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// Stores it.
    Store(Reference),
    /// `[[e]]`: accepts only the value that `e` has before anything is stored.
    Match(Expr),
}

/// An instance of a class.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Object {
    /// Its name.
    pub name: Name,
    /// Its class.
    pub class: Name,
    /// Variables of the class that start differently in this object.
    pub initials: Vec<(Name, Initial)>,
}

/// A connection between two ports.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    /// Its name.
    pub name: Name,
    /// The types of every message's values.
    pub types: Vec<Type>,
    /// How it carries messages.
    pub kind: ChannelKind,
    /// Written `between a and b`, rather than `from a to b`.
    pub two_way: bool,
    /// The first end, which sends if the channel is one-way.
    pub from: End,
    /// The second end.
    pub to: End,
}

/// How a [`Channel`] carries messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChannelKind {
    /// A send and a receive are one joint step.
    Synchronous,
    /// Through a queue, one for each direction.
    Buffered {
        /// How many messages a queue holds.
        capacity: u32,
        /// Whether a send may lose its message.
        lossy: bool,
    },
}

/// `object.port`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct End {
    /// The object.
    pub object: Name,
    /// A port of its class.
    pub port: Name,
}
