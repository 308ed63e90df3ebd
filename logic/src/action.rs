//! Action formulas, and their truth of a label that may hold metavariables.

use reglue_lts::{Labels, Term};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    Constant(bool),
    /// A multi-action; `tau` is an action like any other.
    Bag(Vec<Pattern>),
    Not(Box<Action>),
    Junction {
        all: bool,
        operands: Vec<Action>,
    },
    /// Binds the next variable, counted from the outside, to any value at all.
    Exists(Box<Action>),
    /// A variable has this value.
    Is(usize, Term),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pattern {
    Node(String, Vec<Pattern>),
    Variable(usize),
    Any,
    /// All remaining arguments.
    Rest,
}

/// Kleene's three values: `Maybe` is for what depends on a metavariable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    No,
    Maybe,
    Yes,
}

impl Truth {
    fn of(value: bool) -> Self {
        if value { Truth::Yes } else { Truth::No }
    }

    fn all(parts: impl Iterator<Item = Truth>) -> Self {
        parts.min().unwrap_or(Truth::Yes)
    }

    fn any(parts: impl Iterator<Item = Truth>) -> Self {
        parts.max().unwrap_or(Truth::No)
    }
}

/// What a quantified variable is tried at.
#[derive(Clone, Copy, PartialEq)]
enum Value<'a> {
    Term(&'a Term),
    /// A value that occurs nowhere.
    Fresh,
    /// Any value, which covers those hidden in a metavariable.
    Unknown,
}

/// Whether a term is a metavariable for all remaining arguments.
pub(crate) fn is_rest(term: &Term) -> bool {
    matches!(term, Term::Hole(name) if name.ends_with("..."))
}

impl Pattern {
    /// The pattern that matches the instances of a term, and more if a metavariable recurs.
    pub(crate) fn of(term: &Term) -> Self {
        match term {
            Term::Node(name, arguments) => {
                Pattern::Node(name.clone(), arguments.iter().map(Pattern::of).collect())
            }
            hole if is_rest(hole) => Pattern::Rest,
            Term::Hole(_) => Pattern::Any,
        }
    }

    /// The one term that it matches, if there is only one.
    pub(crate) fn ground(&self) -> Option<Term> {
        let Pattern::Node(name, arguments) = self else { return None };
        Some(Term::Node(
            name.clone(),
            arguments.iter().map(Pattern::ground).collect::<Option<_>>()?,
        ))
    }

    fn matches(&self, term: &Term, values: &[Value]) -> Truth {
        match (self, term) {
            (Pattern::Any | Pattern::Rest, _) => Truth::Yes,
            (Pattern::Variable(variable), _) => values[*variable].equals(term),
            (Pattern::Node(..), Term::Hole(_)) => Truth::Maybe,
            (Pattern::Node(name, _), Term::Node(other, _)) if name != other => Truth::No,
            (Pattern::Node(_, patterns), Term::Node(_, terms)) => {
                let mut truth = Truth::Yes;
                for at in 0..patterns.len().max(terms.len()) {
                    match (patterns.get(at), terms.get(at)) {
                        (Some(Pattern::Rest), _) => break,
                        (_, Some(term)) if is_rest(term) => return truth.min(Truth::Maybe),
                        (Some(pattern), Some(term)) => {
                            truth = truth.min(pattern.matches(term, values))
                        }
                        _ => return Truth::No,
                    }
                }
                truth
            }
        }
    }

    /// Adds the parts of `term` that stand where `variable` does.
    fn facing<'a>(&self, variable: usize, term: &'a Term, found: &mut Vec<Value<'a>>) {
        match (self, term) {
            (Pattern::Variable(this), _) if *this == variable && !is_rest(term) => {
                Value::Term(term).add_to(found);
            }
            (Pattern::Node(name, patterns), Term::Node(other, terms)) if name == other => {
                patterns.iter().zip(terms).for_each(|(p, term)| p.facing(variable, term, found));
            }
            _ => {}
        }
    }
}

impl Value<'_> {
    fn equals(self, term: &Term) -> Truth {
        match self {
            Value::Term(own) if own == term => Truth::Yes,
            Value::Term(own) if own.has_holes() || term.has_holes() => Truth::Maybe,
            Value::Unknown => Truth::Maybe,
            Value::Term(_) | Value::Fresh => Truth::No,
        }
    }

    fn add_to(self, values: &mut Vec<Self>) {
        if !values.contains(&self) {
            values.push(self);
        }
    }
}

impl Action {
    /// The formula that is true of one label.
    pub(crate) fn label(text: &str) -> Self {
        Action::Bag(Term::parse_bag(text).iter().map(Pattern::of).collect())
    }

    pub(crate) fn negated(self) -> Self {
        match self {
            Action::Constant(value) => Action::Constant(!value),
            Action::Not(inner) => *inner,
            other => Action::Not(Box::new(other)),
        }
    }

    /// A conjunction or disjunction, flat and without constants.
    pub(crate) fn junction(all: bool, parts: impl IntoIterator<Item = Action>) -> Self {
        let mut operands = Vec::new();
        for part in parts {
            match part {
                Action::Constant(value) if value == all => {}
                Action::Constant(_) => return part,
                Action::Junction { all: same, operands: more } if same == all => {
                    operands.extend(more)
                }
                _ => operands.push(part),
            }
        }
        match operands.len() {
            0 | 1 => operands.pop().unwrap_or(Action::Constant(all)),
            _ => Action::Junction { all, operands },
        }
    }

    /// Whether `tau` satisfies it.
    pub(crate) fn is_silent(&self) -> bool {
        self.holds(&[Term::leaf(Labels::TAU)])
    }

    /// Its truth of a label without metavariables.
    pub(crate) fn holds(&self, label: &[Term]) -> bool {
        self.truth(label) == Truth::Yes
    }

    /// Its truth of all instances of a label, which is a bag of actions.
    pub(crate) fn truth(&self, label: &[Term]) -> Truth {
        self.truth_with(label, &mut Vec::new())
    }

    fn truth_with<'a>(&'a self, label: &'a [Term], values: &mut Vec<Value<'a>>) -> Truth {
        match self {
            Action::Constant(value) => Truth::of(*value),
            Action::Is(variable, term) => values[*variable].equals(term),
            Action::Bag(patterns) => match (patterns.as_slice(), label) {
                (_, [Term::Hole(_)]) => Truth::Maybe,
                ([pattern], [action]) => pattern.matches(action, values),
                _ => Truth::of(pair_off(patterns, label, values)),
            },
            Action::Not(inner) => match inner.truth_with(label, values) {
                Truth::Maybe => Truth::Maybe,
                known => Truth::of(known == Truth::No),
            },
            Action::Junction { all, operands } => {
                let parts = operands.iter().map(|operand| operand.truth_with(label, values));
                if *all { Truth::all(parts) } else { Truth::any(parts) }
            }
            Action::Exists(body) => {
                let variable = values.len();
                let other =
                    if label.iter().any(Term::has_holes) { Value::Unknown } else { Value::Fresh };
                let mut candidates = vec![Value::Fresh];
                other.add_to(&mut candidates);
                body.each_atom(&mut |atom| match atom {
                    Action::Is(this, term) if *this == variable => {
                        Value::Term(term).add_to(&mut candidates)
                    }
                    Action::Bag(patterns) => {
                        for pattern in patterns {
                            label.iter().for_each(|action| {
                                pattern.facing(variable, action, &mut candidates)
                            });
                        }
                    }
                    _ => {}
                });
                Truth::any(candidates.into_iter().map(|candidate| {
                    values.push(candidate);
                    let truth = body.truth_with(label, values);
                    values.pop();
                    truth
                }))
            }
        }
    }

    /// Calls `visit` on each multi-action, comparison and constant in it.
    pub(crate) fn each_atom<'a>(&'a self, visit: &mut impl FnMut(&'a Action)) {
        match self {
            Action::Not(inner) | Action::Exists(inner) => inner.each_atom(visit),
            Action::Junction { operands, .. } => {
                operands.iter().for_each(|part| part.each_atom(visit))
            }
            atom => visit(atom),
        }
    }
}

/// Whether each pattern can be given an action of its own, by augmenting paths.
fn pair_off(patterns: &[Pattern], actions: &[Term], values: &[Value]) -> bool {
    fn place(
        pattern: usize,
        fits: &impl Fn(usize, usize) -> bool,
        owners: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        (0..owners.len()).any(|action| {
            let free = fits(pattern, action)
                && !std::mem::replace(&mut tried[action], true)
                && owners[action].is_none_or(|owner| place(owner, fits, owners, tried));
            if free {
                owners[action] = Some(pattern);
            }
            free
        })
    }
    if patterns.len() != actions.len() {
        return false;
    }
    let fits = |pattern: usize, action: usize| {
        patterns[pattern].matches(&actions[action], values) == Truth::Yes
    };
    let mut owners = vec![None; actions.len()];
    (0..patterns.len())
        .all(|pattern| place(pattern, &fits, &mut owners, &mut vec![false; actions.len()]))
}
