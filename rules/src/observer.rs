//! What a property can see of a label.

use crate::{Renaming, terms};
use reglue_lts::{Hiding, Labels, Relation, Term};
use std::fmt;
use std::sync::Arc;

/// What the instances of a label look like to a property.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Look {
    /// All look like the silent step.
    Hidden,
    /// All are in one class, which this text names and no other class shares.
    Class(String),
    /// They differ.
    Varies,
}

/// A label after abstraction. Equal ones cannot be told apart, whatever their metavariables stand for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Seen {
    /// Like the silent step.
    Hidden,
    /// Like any label of this class.
    Class(String),
    /// Like nothing but itself. The number counts the renamings that it has yet to be read under.
    Exactly(Term, usize),
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Seen::Hidden => f.write_str(Labels::TAU),
            Seen::Class(name) => f.write_str(name),
            Seen::Exactly(label, _) => label.fmt(f),
        }
    }
}

/// The abstraction and the relation under which two systems are compared.
#[derive(Clone)]
pub struct Observer {
    /// The relation that preserves the property.
    pub relation: Relation,
    look: Arc<dyn Fn(&Term) -> Look + Send + Sync>,
    /// Oldest first, each with whether it is certain to apply wherever it fits.
    renamings: Vec<(Renaming, bool)>,
}

impl Observer {
    /// An observer to whom labels look as `look` says.
    pub fn new(relation: Relation, look: impl Fn(&Term) -> Look + Send + Sync + 'static) -> Self {
        Observer { relation, look: Arc::new(look), renamings: Vec::new() }
    }

    /// An observer who tells apart all labels but the hidden ones.
    pub fn hiding(relation: Relation, hiding: Hiding) -> Self {
        Self::new(relation, move |label| {
            let shown = match label {
                Term::Hole(_) => return Look::Varies,
                Term::Node(gate, _) if label.has_holes() => gate.clone(),
                Term::Node(..) => label.to_string(),
            };
            match terms::of_label(&hiding.rename(&shown)) {
                rest if terms::is_tau(&rest) => Look::Hidden,
                _ if label.has_holes() => Look::Varies,
                rest => Look::Class(rest.to_string()),
            }
        })
    }

    /// The same abstraction under another relation.
    pub fn under(&self, relation: Relation) -> Self {
        Observer { relation, ..self.clone() }
    }

    /// This observer of a transformed model, whose labels stand for old ones.
    pub fn after(&self, renaming: &Renaming) -> Self {
        self.with(renaming, true)
    }

    /// This observer of a model in which `renaming` may apply to any of the labels that it fits.
    pub fn perhaps_after(&self, renaming: &Renaming) -> Self {
        self.with(renaming, false)
    }

    fn with(&self, renaming: &Renaming, certain: bool) -> Self {
        let mut observer = self.clone();
        if !renaming.pairs.is_empty() {
            observer.renamings.push((renaming.clone(), certain));
        }
        observer
    }

    /// What is left of a label after abstraction.
    pub fn see(&self, label: &Term) -> Seen {
        self.see_under(label, self.renamings.len())
    }

    /// Whether the steps of one kind on an SLCO channel look alike, whatever messages they carry.
    pub fn ignores_values_on(&self, channel: &str) -> bool {
        crate::renaming::labels_on(Term::leaf(channel))
            .iter()
            .all(|label| !matches!(self.see(label), Seen::Exactly(..)))
    }

    /// Whether no renaming that this observer has beyond those of `earlier` touches an instance of `label`.
    pub(crate) fn reads_like(&self, earlier: &Observer, label: &Term) -> bool {
        let later = self.renamings.iter().skip(earlier.renamings.len());
        !later.flat_map(|(renaming, _)| &renaming.pairs).any(|(new, _)| terms::may_meet(new, label))
    }

    fn see_under(&self, label: &Term, pending: usize) -> Seen {
        if terms::is_tau(label) {
            return Seen::Hidden;
        }
        let Some((renaming, certain)) = self.renamings[..pending].last() else {
            return match (self.look)(label) {
                Look::Hidden => Seen::Hidden,
                Look::Class(name) => Seen::Class(name),
                Look::Varies => Seen::Exactly(label.clone(), 0),
            };
        };
        if *certain && let Some(old) = renaming.read(label) {
            return self.see_under(&old, pending - 1);
        }
        let unrenamed = self.see_under(label, pending - 1);
        let mut renamed = renaming.pairs.iter().filter(|(new, _)| terms::may_meet(new, label));
        let agrees = |old| {
            !matches!(unrenamed, Seen::Exactly(..)) && self.see_under(old, pending - 1) == unrenamed
        };
        if renamed.all(|(_, old)| agrees(old)) {
            unrenamed
        } else {
            Seen::Exactly(label.clone(), pending)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terms::tests::pattern;

    #[test]
    fn a_label_is_hidden_only_if_all_its_instances_are() {
        let observer = Observer::hiding(Relation::Branching, Hiding::parse("log, put(1)"));
        assert_eq!(observer.see(&pattern("log($x)")), Seen::Hidden);
        assert_eq!(observer.see(&pattern("put(1)")), Seen::Hidden);
        assert_eq!(observer.see(&pattern("put($x)")), Seen::Exactly(pattern("put($x)"), 0));
    }

    #[test]
    fn a_label_that_may_be_renamed_is_not_the_old_label_of_that_name() {
        let old = Observer::hiding(Relation::Branching, Hiding::default());
        let renaming = Renaming { pairs: vec![(pattern("b(1)"), pattern("a"))] };
        assert_eq!(old.after(&renaming).see(&pattern("b(1)")), old.see(&pattern("a")));
        assert_ne!(old.after(&renaming).see(&pattern("b($x)")), old.see(&pattern("b($x)")));
        assert_ne!(old.perhaps_after(&renaming).see(&pattern("b(1)")), old.see(&pattern("a")));
    }
}
