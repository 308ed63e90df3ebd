//! What properties can see of a label: which of their action formulas are true of it.

use crate::Property;
use crate::action::{Action, Pattern, Truth};
use crate::equations::Operator;
use reglue_base::Location;
use reglue_lts::{Labels, Lts, Term};
use std::fmt;

/// Sorts labels into the classes that some properties cannot tell apart.
#[derive(Clone, Debug)]
pub struct Abstraction {
    /// The action formulas, each negated if need be so that `tau` fails it.
    actions: Vec<(Action, String)>,
}

/// What properties see of a label.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sight {
    /// They cannot tell it from `tau`.
    Hidden,
    /// They see its class.
    Visible(Class),
    /// It has metavariables, and its instances may fall into different classes.
    Differs,
}

/// Labels that no action formula tells apart. Displays as the formulas that tell them from `tau`;
/// no other class displays alike, and none as `tau`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Class(String);

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Abstraction {
    /// What these properties can see.
    pub fn of<'a>(properties: impl IntoIterator<Item = &'a Property>) -> Self {
        let formulas =
            properties.into_iter().flat_map(Property::all_equations).flat_map(|equations| {
                equations.nodes.iter().filter_map(|node| match node.operator {
                    Operator::Modal { action, .. } => Some(&equations.actions[action]),
                    _ => None,
                })
            });
        let visible = formulas.map(|action| {
            if action.is_silent() { action.clone().negated() } else { action.clone() }
        });
        let mut actions: Vec<_> =
            visible.map(|action| (action.clone(), action.to_string())).collect();
        actions.sort_by(|a, b| a.1.cmp(&b.1));
        actions.dedup();
        Abstraction { actions }
    }

    /// What is seen of a model's label. Never [`Sight::Differs`].
    pub fn of_label(&self, label: &str) -> Sight {
        self.of_bag(&Term::parse_bag(label))
    }

    /// What is seen of all instances of a label. A metavariable stands for any argument; alone, for any label;
    /// and if its name ends in `...`, for all remaining arguments.
    pub fn of_term(&self, label: &Term) -> Sight {
        if label.has_holes() {
            self.of_bag(std::slice::from_ref(label))
        } else {
            self.of_label(&label.to_string())
        }
    }

    fn of_bag(&self, label: &[Term]) -> Sight {
        let mut satisfied = Vec::new();
        for (action, text) in &self.actions {
            match action.truth(label) {
                Truth::Yes => satisfied.push(text.as_str()),
                Truth::Maybe => return Sight::Differs,
                Truth::No => {}
            }
        }
        if satisfied.is_empty() {
            Sight::Hidden
        } else {
            Sight::Visible(Class(satisfied.join("; ")))
        }
    }

    /// The system with each label replaced by its class, or by `tau`.
    pub fn apply(&self, lts: Lts) -> Lts {
        lts.relabel(|label| match self.of_label(label) {
            Sight::Visible(class) => class.0,
            _ => Labels::TAU.to_owned(),
        })
    }
}

/// An action that a property names.
#[derive(Clone, Debug)]
pub struct Mention {
    /// Its name, without arguments.
    pub name: String,
    /// Where it is first written.
    pub place: Location,
    pattern: Action,
}

impl Mention {
    /// One for each action of a multi-action, `tau` aside.
    pub(crate) fn new(bag: &Action, place: Location) -> Vec<Self> {
        fn loosened(pattern: &Pattern) -> Pattern {
            match pattern {
                Pattern::Node(name, arguments) => {
                    Pattern::Node(name.clone(), arguments.iter().map(loosened).collect())
                }
                Pattern::Variable(_) => Pattern::Any,
                other => other.clone(),
            }
        }
        let Action::Bag(patterns) = bag else { return Vec::new() };
        let pattern = Action::Bag(patterns.iter().map(loosened).collect());
        let names = patterns.iter().filter_map(|part| match part {
            Pattern::Node(name, _) if name != Labels::TAU => Some(name.clone()),
            _ => None,
        });
        names.map(|name| Mention { name, place: place.clone(), pattern: pattern.clone() }).collect()
    }

    pub(crate) fn read_under(&mut self, renamings: &[crate::Renaming]) {
        self.pattern = crate::renaming::read_under(&self.pattern, renamings);
    }

    /// Whether it can be true of some instance of a label, given as a bag of actions.
    pub fn may_match(&self, label: &[Term]) -> bool {
        self.pattern.truth(label) != Truth::No
    }
}

/// Displays as the whole multi-action that it is part of, with `_` for variables.
impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pattern.fmt(f)
    }
}
