//! One rule: two patterns over shared states.

use crate::SideCondition;
use reglue_base::Location;
use reglue_lts::{Labels, Term};
use reglue_slco::syntax::{Role, Statement};
use std::fmt;

/// Before or after the transformation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// What is matched.
    Left,
    /// What replaces it.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["left", "right"][*self as usize])
    }
}

/// What a rule does with a state, and what the rest of the process may do there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// Kept; the rest may lead into it.
    In,
    /// Kept; the rest may lead out of it.
    Exit,
    /// Kept; the rest may do both.
    Glue,
    /// On the left only.
    Deleted,
    /// On the right only.
    New,
}

impl Mark {
    /// Whether the rest of the process may lead into the state.
    pub fn is_in(self) -> bool {
        matches!(self, Mark::In | Mark::Glue)
    }

    /// Whether the rest of the process may lead out of the state.
    pub fn is_exit(self) -> bool {
        matches!(self, Mark::Exit | Mark::Glue)
    }
}

/// A state of a [`Rule`].
#[derive(Clone, Debug)]
pub struct PatternState {
    /// Its name; none if it lies between two statements of one transition.
    pub name: Option<String>,
    /// Its part in the rule.
    pub mark: Mark,
    /// Where it is marked, or else first used.
    pub at: Location,
}

impl fmt::Display for PatternState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => f.write_str(name),
            None => write!(f, "the state after `{}`", self.at.text()),
        }
    }
}

/// What a transition of a pattern does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// `tau`, `true`, or nothing.
    Silent,
    /// An action that is local, unless a law names it.
    Label(Term),
    /// An action that synchronises in unknown ways. A lone metavariable stands for any action or statement.
    Opaque(Term),
    /// An SLCO statement other than an action.
    Statement(Statement),
}

impl Action {
    /// The label, unless it is silent or a statement.
    pub fn term(&self) -> Option<&Term> {
        match self {
            Action::Label(term) | Action::Opaque(term) => Some(term),
            Action::Silent | Action::Statement(_) => None,
        }
    }

    /// The metavariables in it, without their `$`.
    pub fn metavariables(&self) -> Vec<&str> {
        let mut found = self.term().map(crate::terms::holes).unwrap_or_default();
        if let Action::Statement(statement) = self {
            statement.names(&mut |_, name| found.extend(name.text.strip_prefix('$')));
        }
        found
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Action::Silent => f.write_str(Labels::TAU),
            Action::Label(term) | Action::Opaque(term) => term.fmt(f),
            Action::Statement(statement) => statement.fmt(f),
        }
    }
}

/// A transition of a pattern or of an added process.
#[derive(Clone, Debug)]
pub struct Arrow {
    /// The index of the state that it leaves.
    pub source: usize,
    /// What it does.
    pub action: Action,
    /// The index of the state that it enters.
    pub target: usize,
    /// Where it was written.
    pub at: Location,
}

/// The machine of an SLCO object in which a rule applies: `in $p` or `in $p.$A`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Host {
    /// The object, usually a metavariable with its `$`.
    pub object: String,
    /// What tells this machine from another of the same object.
    pub machine: Option<String>,
}

/// A double-pushout rule.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its name.
    pub name: String,
    /// Where its name was written.
    pub at: Location,
    /// The states of both patterns.
    pub states: Vec<PatternState>,
    /// The transitions that it replaces.
    pub left: Vec<Arrow>,
    /// The transitions that it puts in their place.
    pub right: Vec<Arrow>,
    /// What must hold of the matched statements.
    pub conditions: Vec<SideCondition>,
    /// Where it applies, if the transformation adds to or replaces parts of an SLCO model.
    pub host: Option<Host>,
}

impl Rule {
    /// The transitions of one pattern.
    pub fn pattern(&self, side: Side) -> &[Arrow] {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }

    /// A short name for a state: `#2` if it lies between two statements.
    pub fn state_name(&self, state: usize) -> String {
        self.states[state].name.clone().unwrap_or_else(|| format!("#{state}"))
    }

    /// The transitions of both patterns.
    pub fn arrows(&self) -> impl Iterator<Item = &Arrow> + Clone {
        self.left.iter().chain(&self.right)
    }

    /// `label`, with its metavariables told apart from those of other rules.
    pub(crate) fn qualify(&self, label: &Term) -> Term {
        crate::terms::map_leaves(label, &|leaf| match leaf {
            Term::Hole(name) => Term::Hole(format!("{}.{name}", self.name)),
            Term::Node(..) => leaf.clone(),
        })
    }

    /// The metavariables that stand for signals, with their `$`.
    pub(crate) fn signals(&self) -> Vec<&str> {
        let mut found = Vec::new();
        for arrow in self.arrows() {
            if let Action::Statement(statement) = &arrow.action {
                statement.names(&mut |role, name| {
                    found.extend(
                        (role == Role::Signal && name.is_metavariable())
                            .then_some(name.text.as_str()),
                    )
                });
            }
        }
        found
    }

    /// The states with a mark that `wanted` accepts.
    pub fn marked(&self, wanted: impl Fn(Mark) -> bool) -> impl Iterator<Item = usize> {
        (0..self.states.len()).filter(move |&state| wanted(self.states[state].mark))
    }
}
