//! The most general values of metavariables under which terms are equal.

use crate::terms::{self, Values};
use reglue_lts::Term;

/// A chain of equations can double a value with each link.
const LARGEST_VALUE: usize = 2000;

/// A substitution. It never refuses an equation that has a solution, but may pass over a hard one.
#[derive(Clone, Default)]
pub(super) struct Unifier {
    /// No value holds a metavariable that has one.
    values: Values,
    /// Whether an equation was passed over.
    pub(super) is_loose: bool,
}

pub(super) fn is_list(term: &Term) -> bool {
    matches!(term, Term::Hole(name) if name.ends_with("..."))
}

pub(super) fn size(term: &Term) -> usize {
    1 + terms::arguments(term).iter().map(size).sum::<usize>()
}

impl Unifier {
    pub(super) fn resolve(&self, term: &Term) -> Term {
        terms::substitute(term, &self.values)
    }

    /// What a copy of it costs.
    pub(super) fn size(&self) -> usize {
        self.values.values().map(size).sum()
    }

    /// Where both are metavariables, the one in `first` remains.
    pub(super) fn unify(&mut self, first: &Term, second: &Term) -> bool {
        let is_bound =
            |term: &Term| matches!(term, Term::Hole(name) if self.values.contains_key(name));
        match (first, second) {
            _ if is_bound(first) => self.unify(&self.resolve(first), second),
            _ if is_bound(second) => self.unify(first, &self.resolve(second)),
            (Term::Hole(a), Term::Hole(b)) if a == b => true,
            (value, Term::Hole(name)) | (Term::Hole(name), value) => self.bind(name, value),
            (Term::Node(a, first), Term::Node(b, second)) => a == b && self.lists(first, second),
        }
    }

    fn lists(&mut self, first: &[Term], second: &[Term]) -> bool {
        if !first.iter().chain(second).any(is_list) {
            return first.len() == second.len()
                && first.iter().zip(second).all(|(a, b)| self.unify(a, b));
        }
        let list = |items: &[Term]| Term::Node(String::new(), items.to_vec());
        let [first, second] = [first, second].map(|items| self.resolve(&list(items)));
        match (terms::arguments(&first), terms::arguments(&second)) {
            (first, second) if first == second => true,
            ([a, first @ ..], [b, second @ ..]) | ([first @ .., a], [second @ .., b])
                if !is_list(a) && !is_list(b) =>
            {
                self.unify(a, b) && self.lists(first, second)
            }
            (items, [all @ Term::Hole(name)]) | ([all @ Term::Hole(name)], items)
                if is_list(all) && !items.contains(all) =>
            {
                self.bind(name, &list(items))
            }
            // What is left here is shorter than the other side: it is empty, or a list that is among the other's items.
            (short @ ([] | [_]), items) | (items, short @ ([] | [_]))
                if short.iter().all(is_list) && !items.iter().all(is_list) =>
            {
                false
            }
            _ => {
                self.is_loose = true;
                true
            }
        }
    }

    fn bind(&mut self, name: &str, value: &Term) -> bool {
        let value = self.resolve(value);
        if terms::holes(&value).contains(&name) {
            return false;
        }
        let weight = size(&value);
        let only = Values::from([(name.to_owned(), value)]);
        let uses = |old: &Term| terms::holes(old).into_iter().filter(|hole| *hole == name).count();
        if self.values.values().any(|old| size(old) + uses(old) * weight > LARGEST_VALUE)
            || weight > LARGEST_VALUE
        {
            self.is_loose = true;
            return true;
        }
        self.values.values_mut().for_each(|old| *old = terms::substitute(old, &only));
        self.values.extend(only);
        true
    }
}
