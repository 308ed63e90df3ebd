//! Comparing and minimising models.
//!
//! ```
//! use reglue::relate::{Hiding, Settings, compare};
//! use reglue::{Budget, Lts, model::Model};
//!
//! let plain = Model::from(Lts::from_iter([(0, "get", 1), (1, "put", 0)]));
//! let logged = Model::from(Lts::from_iter([(0, "get", 1), (1, "log(1)", 2), (2, "put", 0)]));
//! let settings = Settings { hide: Hiding::parse("log"), ..Settings::default() };
//! assert!(compare(&plain, &logged, &settings, &Budget::default())?.unwrap().related());
//! # Ok::<(), reglue::Error>(())
//! ```

mod shrink;

pub use shrink::shrink;

use crate::explore::Options;
use crate::model::Model;
use crate::trace::RuntimeError;
use indicatif::HumanCount;
use reglue_base::{Budget, Diagnostic, Result};
use reglue_lts::{Lts, Relation};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::borrow::Cow;
use std::fmt;

pub use reglue_bisim::{Difference, Formula};
pub use reglue_lts::Hiding;

/// What counts as the same behaviour, and how to find a model's.
#[derive(Clone, Debug)]
pub struct Settings {
    /// By default, divergence-preserving branching bisimilarity.
    pub relation: Relation,
    /// The actions to make silent first.
    pub hide: Hiding,
    /// How to explore a model that is not an LTS.
    pub search: Options,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            relation: Relation::DpBranching,
            hide: Hiding::default(),
            search: Options::default(),
        }
    }
}

/// Whether two models are related, and if not, why.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The relation that was asked for.
    pub relation: Relation,
    /// `None` if they are related. A formula has been evaluated on both models, after hiding.
    pub difference: Option<Difference>,
    /// The actions that were made silent.
    pub hidden: Hiding,
    /// Names to hide that no action has.
    pub warnings: Vec<Diagnostic>,
}

/// The least LTS with a model's behaviour.
#[derive(Clone, Debug)]
pub struct Reduction {
    /// The relation that was asked for.
    pub relation: Relation,
    /// The result, which starts in state 0.
    pub lts: Lts,
    /// Names to hide that no action has.
    pub warnings: Vec<Diagnostic>,
}

/// A result, unless exploring a model reaches a runtime error in it.
pub type Explored<T> = std::result::Result<T, RuntimeError>;

/// Whether `a` and `b` are bisimilar or, for [`Relation::Traces`], whether `b`'s weak traces are among `a`'s.
///
/// Given the models and not references, it needs less memory.
pub fn compare<'a>(
    a: impl Into<Cow<'a, Model>>,
    b: impl Into<Cow<'a, Model>>,
    settings: &Settings,
    budget: &Budget,
) -> Result<Explored<Comparison>> {
    let (relation, mut labels) = (settings.relation, Vec::new());
    let a = match observe(a.into(), settings, &mut labels, budget)? {
        Ok(lts) => lts,
        Err(error) => return Ok(Err(error)),
    };
    let b = match observe(b.into(), settings, &mut labels, budget)? {
        Ok(lts) => lts,
        Err(error) => return Ok(Err(error)),
    };
    let difference = reglue_bisim::difference(a, b, relation, budget)?;
    let warnings = unused(&settings.hide, &labels);
    Ok(Ok(Comparison { relation, difference, hidden: settings.hide.clone(), warnings }))
}

/// Minimises a model. Given the model and not a reference, it needs less memory.
pub fn reduce<'a>(
    model: impl Into<Cow<'a, Model>>,
    settings: &Settings,
    budget: &Budget,
) -> Result<Explored<Reduction>> {
    let (relation, mut labels) = (settings.relation, Vec::new());
    if relation == Relation::Traces {
        return Err(Diagnostic::error("a model can be minimised only under a bisimilarity").into());
    }
    Ok(match observe(model.into(), settings, &mut labels, budget)? {
        Ok(lts) => {
            let lts = reglue_bisim::reduce(lts, relation, budget)?;
            Ok(Reduction { relation, lts, warnings: unused(&settings.hide, &labels) })
        }
        Err(error) => Err(error),
    })
}

/// A model's behaviour after hiding, up to the relation. Adds the labels that the hiding is applied to.
fn observe<'a>(
    model: Cow<'a, Model>,
    settings: &Settings,
    labels: &mut Vec<String>,
    budget: &Budget,
) -> Result<Explored<Cow<'a, Lts>>> {
    let Settings { relation, hide, search } = settings;
    let mut model = model;
    if let Model::Network(network, _) = &*model {
        labels.extend(network.laws.iter().map(|law| law.result.clone()));
        model = Cow::Owned(
            shrink(network, |label| hide.rename(label).into(), *relation, budget)?.into(),
        );
    }
    let lts = match model {
        Cow::Owned(Model::Lts(lts, _)) => Cow::Owned(lts),
        Cow::Borrowed(Model::Lts(lts, _)) => Cow::Borrowed(lts),
        model => match model.to_lts(search, budget)? {
            Ok(lts) if matches!(*model, Model::Network(..)) => {
                return Ok(Ok(Cow::Owned(lts.into_owned())));
            }
            Ok(lts) => Cow::Owned(lts.into_owned()),
            Err(error) => return Ok(Err(RuntimeError::new(&model, &error))),
        },
    };
    if hide.is_empty() {
        return Ok(Ok(lts));
    }
    labels.extend(lts.labels().iter().map(|(_, name)| name.to_owned()));
    Ok(Ok(Cow::Owned(hide.apply(lts.into_owned()))))
}

fn unused(hiding: &Hiding, labels: &[String]) -> Vec<Diagnostic> {
    let unused = hiding.unused(labels.iter().map(String::as_str)).into_iter();
    // A file's `i` is silent before anything is hidden.
    (unused.filter(|&(name, _)| name != "i"))
        .map(|(name, near)| {
            Diagnostic::warning(format!("there is no action `{name}` to hide")).suggest(name, near)
        })
        .collect()
}

impl From<Model> for Cow<'_, Model> {
    fn from(model: Model) -> Self {
        Cow::Owned(model)
    }
}

impl<'a> From<&'a Model> for Cow<'a, Model> {
    fn from(model: &'a Model) -> Self {
        Cow::Borrowed(model)
    }
}

impl Comparison {
    /// The verdict.
    pub fn related(&self) -> bool {
        self.difference.is_none()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}related under {}", if self.related() { "" } else { "not " }, self.relation)?;
        if !self.hidden.is_empty() {
            write!(f, ", with {} hidden", self.hidden.names().collect::<Vec<_>>().join(", "))?;
        }
        match &self.difference {
            None => Ok(()),
            Some(Difference::Formula(formula)) => {
                write!(f, "\nthis is true of the first model and false of the second:\n  {formula}")
            }
            Some(Difference::Trace(trace)) => {
                f.write_str("\nthe second model has this trace, and the first does not:")?;
                trace.iter().try_for_each(|action| write!(f, "\n  {action}"))
            }
            Some(too_long) => write!(f, "\n{too_long}"),
        }
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry("related", &self.related())?;
        fields.serialize_entry("relation", &self.relation)?;
        match &self.difference {
            None => {}
            Some(Difference::Formula(formula)) => {
                fields.serialize_entry("formula", &formula.to_string())?
            }
            Some(Difference::Trace(trace)) => fields.serialize_entry("trace", trace)?,
            Some(Difference::TooLong) => fields.serialize_entry("formula", &())?,
        }
        fields.end()
    }
}

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [states, transitions] =
            [(self.lts.state_count(), "state"), (self.lts.edges().len(), "transition")].map(
                |(count, what)| {
                    format!(
                        "{} {what}{}",
                        HumanCount(count as u64),
                        if count == 1 { "" } else { "s" }
                    )
                },
            );
        write!(f, "{states}, {transitions} under {}", self.relation)
    }
}

impl Serialize for Reduction {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry("states", &self.lts.state_count())?;
        fields.serialize_entry("transitions", &self.lts.edges().len())?;
        fields.serialize_entry("relation", &self.relation)?;
        fields.end()
    }
}
