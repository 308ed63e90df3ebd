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

use crate::explore::{ModelError, Options, Searched};
use crate::model::Model;
use indicatif::HumanCount;
use reglue_base::{Budget, Diagnostic, Result};
use reglue_logic::{Properties, System};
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

/// Whether `a` and `b` are bisimilar or, for [`Relation::Traces`], whether `b`'s weak traces are among `a`'s.
///
/// A runtime error comes with the position of its model: 0 or 1.
pub fn compare<'a>(
    a: impl Into<Cow<'a, Model>>,
    b: impl Into<Cow<'a, Model>>,
    settings: &Settings,
    budget: &Budget,
) -> Result<std::result::Result<Comparison, (usize, ModelError)>> {
    let (mut systems, mut labels) = (Vec::new(), Vec::new());
    for model in [a.into(), b.into()] {
        match observe(model, settings, &mut labels, budget)? {
            Ok(lts) => systems.push(lts),
            Err(error) => return Ok(Err((systems.len(), error))),
        }
    }
    let (a, b, relation) = (&*systems[0], &*systems[1], settings.relation);
    let difference =
        reglue_bisim::difference(a, b, relation, budget)?.map(|difference| match difference {
            Difference::Formula(formula) if !separates(&formula, a, b, budget) => {
                Difference::TooLong
            }
            checked => checked,
        });
    let warnings = unused(&settings.hide, &labels);
    Ok(Ok(Comparison { relation, difference, hidden: settings.hide.clone(), warnings }))
}

/// Minimises a model. Given the model and not a reference, it needs less memory.
pub fn reduce<'a>(
    model: impl Into<Cow<'a, Model>>,
    settings: &Settings,
    budget: &Budget,
) -> Result<Searched<Reduction>> {
    let relation = settings.relation;
    if relation == Relation::Traces {
        return Err(Diagnostic::error("a model can be minimised only under a bisimilarity").into());
    }
    let mut labels = Vec::new();
    Ok(match observe(model.into(), settings, &mut labels, budget)? {
        Ok(lts) => {
            let lts = reglue_bisim::reduce(lts, relation, budget)?;
            Ok(Reduction { relation, lts, warnings: unused(&settings.hide, &labels) })
        }
        Err(error) => Err(error),
    })
}

/// A model's behaviour after hiding. Adds the labels that the hiding is applied to.
fn observe<'a>(
    model: Cow<'a, Model>,
    settings: &Settings,
    labels: &mut Vec<String>,
    budget: &Budget,
) -> Result<Searched<Cow<'a, Lts>>> {
    let lts = match model {
        Cow::Owned(Model::Lts(lts, _)) => Cow::Owned(lts),
        Cow::Borrowed(Model::Lts(lts, _)) => Cow::Borrowed(lts),
        model => match model.to_lts(&settings.search, budget)? {
            Ok(lts) => Cow::Owned(lts.into_owned()),
            Err(error) => return Ok(Err(error)),
        },
    };
    if settings.hide.is_empty() {
        return Ok(Ok(lts));
    }
    labels.extend(lts.labels().iter().map(|(_, name)| name.to_owned()));
    Ok(Ok(Cow::Owned(settings.hide.apply(lts.into_owned()))))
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

/// Whether the text of `formula` is shown, within the budget, to be true of `a` and false of `b`.
fn separates(formula: &Formula, a: &Lts, b: &Lts, budget: &Budget) -> bool {
    let truths = Properties::parse_text(&formula.to_string()).and_then(|properties| {
        let holds = |lts| properties.each()[0].holds(&System::new(lts, &[]), budget);
        Ok((holds(a)?, holds(b)?))
    });
    debug_assert!(!matches!(truths, Ok((false, _) | (_, true))), "{formula} gives {truths:?}");
    matches!(truths, Ok((true, false)))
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
