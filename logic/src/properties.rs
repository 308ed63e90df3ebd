//! The properties of one file, and all that can be said of them without a model.

use crate::equations::Equations;
use crate::renaming::read_under;
use crate::resolve::{Claim, Files, Names, resolve};
use crate::unfold::unfold;
use crate::{Abstraction, Mention, Need, Predicate, Renaming, relation};
use reglue_base::{Diagnostic, Location, Result, Source, Span};
use reglue_lts::Relation;
use std::fmt;
use std::sync::Arc;

/// What a property needs to know of a state machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    /// Its full name, `object.Machine`.
    pub name: String,
    /// The names of its control states.
    pub states: Vec<String>,
    /// Those in which it has ended.
    pub finals: Vec<String>,
}

/// One or more properties. Displays as a property file that means the same, with its macros expanded.
#[derive(Clone, Debug)]
pub struct Properties {
    files: Arc<Files>,
    properties: Vec<Property>,
    names: Names,
    /// In the order in which they were applied.
    renamings: Vec<Vec<Renaming>>,
}

/// One property. Displays as its formula.
#[derive(Clone, Debug)]
pub struct Property {
    pub(crate) claim: Claim,
    pub(crate) equations: Equations,
    /// What a fair run makes true again and again.
    pub(crate) assumptions: Vec<Equations>,
    pub(crate) awaits_machines: Option<Location>,
}

impl Properties {
    /// Reads a property file.
    pub fn parse(source: &Source) -> Result<Self> {
        Self::parse_at(&source.at(Span::new(0, source.text().len())))
    }

    /// Reads a text that is not a file.
    pub fn parse_text(text: &str) -> Result<Self> {
        Self::parse(&Source::new("formula", text))
    }

    /// Reads properties that stand inside another file.
    pub fn parse_at(place: &Location) -> Result<Self> {
        let properties = Self::resolved(Arc::new(Files::load(&place.source, place.span)?), None)?;
        if properties.properties.is_empty() {
            let start = place.source.at(Span::new(place.span.start, place.span.start));
            return Err(start.error("there is no property here").into());
        }
        Ok(properties)
    }

    fn resolved(files: Arc<Files>, machines: Option<&[Machine]>) -> Result<Self> {
        let (claims, names) = resolve(&files, machines)?;
        let properties = claims.into_iter().map(|claim| {
            Property::new(claim, names.over_machines.clone().filter(|_| machines.is_none()))
        });
        Ok(Properties {
            files,
            properties: properties.collect::<Result<_>>()?,
            names,
            renamings: Vec::new(),
        })
    }

    /// The same properties for a model with these machines: quantifiers over machines, `ended` and
    /// `deadlock_free` become state predicates. An `.aut` or `.exp` model has none.
    pub fn with_machines(&self, machines: &[Machine]) -> Result<Self> {
        let fresh = Self::resolved(self.files.clone(), Some(machines))?;
        self.renamings
            .iter()
            .try_fold(fresh, |properties, renamings| properties.read_under(renamings))
    }

    /// The properties as they read for a model whose labels stand for other ones. The first renaming that fits counts.
    pub fn read_under(&self, renamings: &[Renaming]) -> Result<Self> {
        renamings.iter().try_for_each(Renaming::check)?;
        let mut renamed = self.clone();
        renamed.renamings.push(renamings.to_vec());
        for property in &mut renamed.properties {
            let mut claim = property.claim.clone();
            for formula in
                std::iter::once(&mut claim.formula).chain(claim.fair.iter_mut().flatten())
            {
                formula.each_action(&mut |action| *action = read_under(action, renamings));
            }
            *property = Property::new(claim, property.awaits_machines.take())?;
        }
        for mention in &mut renamed.names.actions {
            mention.read_under(renamings);
        }
        Ok(renamed)
    }

    /// Each property, in the order of the file.
    pub fn each(&self) -> &[Property] {
        &self.properties
    }

    /// What may not mean what its author thinks.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.files.warnings()
    }

    /// The state predicates, each once. Complete only after [`Properties::with_machines`].
    pub fn predicates(&self) -> &[Predicate] {
        &self.names.predicates
    }

    /// The actions that are named, each once.
    pub fn mentions(&self) -> &[Mention] {
        &self.names.actions
    }

    /// The coarsest relation that is known to preserve them all, once labels are abstracted, on every model.
    pub fn need(&self) -> Need {
        let needs = self.properties.iter().map(Property::need);
        needs.rev().max_by_key(|need| need.relation).expect("there is a property")
    }

    /// Why no relation may be relied on, if a property assumes fairness or looks backward.
    pub fn beyond_relations(&self) -> Option<Need> {
        self.properties.iter().find_map(Property::beyond_relations)
    }

    /// What they can see of labels.
    pub fn abstraction(&self) -> Abstraction {
        Abstraction::of(&self.properties)
    }
}

impl Property {
    pub(crate) fn new(claim: Claim, awaits_machines: Option<Location>) -> Result<Self> {
        let equations = unfold(&claim.formula);
        if let Some(fixpoint) = claim.fair.as_ref().and_then(|_| equations.beyond_fairness()) {
            let error = fixpoint.origin.clone().error("fairness has no meaning for this fixpoint");
            let help = "under `fair`, a fixpoint recurs through forward steps, and only through boxes and `&&` or only through diamonds and `||`";
            return Err(error.help(help).into());
        }
        let assumptions = claim.fair.iter().flatten().map(unfold).collect();
        Ok(Property { claim, equations, assumptions, awaits_machines })
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.claim.name.as_deref()
    }

    /// Where it is written.
    pub fn place(&self) -> &Location {
        &self.claim.place
    }

    /// Whether it counts only fair runs.
    pub fn is_fair(&self) -> bool {
        self.claim.fair.is_some()
    }

    /// The coarsest relation that is known to preserve it. See also [`Properties::beyond_relations`].
    pub fn need(&self) -> Need {
        self.beyond_relations().unwrap_or_else(|| relation::need(&self.equations))
    }

    fn beyond_relations(&self) -> Option<Need> {
        let need = |place: &Location, reason| Need {
            relation: Relation::Strong,
            place: place.clone(),
            reason,
        };
        if self.is_fair() {
            return Some(need(
                self.place(),
                "assumes fairness, which no relation between transition systems preserves",
            ));
        }
        let backward = self.equations.nodes.iter().find(|node| node.is_backward())?;
        Some(need(&backward.origin, "looks backward, which no bisimilarity preserves"))
    }

    pub(crate) fn all_equations(&self) -> impl Iterator<Item = &Equations> {
        std::iter::once(&self.equations).chain(&self.assumptions)
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_fair() { "fair " } else { "" }, self.claim.formula)?;
        for (at, assumption) in self.claim.fair.iter().flatten().enumerate() {
            write!(f, "{} {assumption}", if at == 0 { " assuming" } else { "," })?;
        }
        Ok(())
    }
}

impl fmt::Display for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.properties.iter().map(|property| match property.name() {
            Some(name) => format!("property {name} = {property}"),
            None => property.to_string(),
        });
        f.write_str(&lines.collect::<Vec<_>>().join(";\n"))
    }
}
