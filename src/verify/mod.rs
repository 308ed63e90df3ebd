//! Checking properties on one model.
//!
//! ```
//! use reglue::model::Model;
//! use reglue::verify::{Outcome, Properties, Settings, verify};
//!
//! let model = Model::from(reglue::Lts::from_iter([(0, "open", 1), (1, "close", 0), (1, "jam", 2)]));
//! let properties = Properties::parse_text("deadlock_free")?;
//! let found = verify(&model, &properties, &Settings::default(), &Default::default())?;
//! let Outcome::Decided(verdicts) = &found.outcome else { panic!("an LTS raises no errors") };
//! assert!(!found.holds());
//! assert_eq!(verdicts[0].evidence.as_ref().unwrap().steps[1].label, "jam");
//! # Ok::<(), reglue::Error>(())
//! ```

mod bind;
mod engine;
mod on_the_fly;
mod report;
mod shrunk;
mod stored;
mod vacuity;
mod watch;

pub use bind::{Bound, bind};
pub use reglue_logic::{LIBRARY, Properties, Property};

use crate::model::Model;
use crate::trace::{Run, RuntimeError, program_for_steps};
use engine::Explorer;
use reglue_base::{Budget, Diagnostic, Result};
use reglue_explore::{Expr, Options, Program, Searched};
use stored::Space;

/// How to verify. Start from the default, since more may be added.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// How to explore.
    pub search: Options,
    /// Explore the whole model even if a short run settles every property, so that no runtime error goes unseen.
    pub find_errors: bool,
    /// Warn of a property that holds only because its trigger never happens, or because no run is fair.
    pub vacuity: bool,
}

/// What [`verify`] found. Displays and serialises as the report of `reglue verify`.
#[derive(Clone, Debug)]
pub struct Verification {
    /// The answer.
    pub outcome: Outcome,
    /// How many states were searched, unless the model is an LTS. Reductions and monitors change that from the model's own count.
    pub states: Option<u64>,
    /// Actions that the model lacks, and vacuous truths.
    pub warnings: Vec<Diagnostic>,
}

/// The answer for all properties together.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// A verdict for each property, in order.
    ///
    /// No runtime error is reachable, unless finite runs settled them all and [`Settings::find_errors`] is off.
    Decided(Vec<Verdict>),
    /// The model can reach a runtime error.
    Error(Box<RuntimeError>),
}

/// The answer for one property.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Verdict {
    /// Its name, or else its text.
    pub property: String,
    /// Whether it is true in the initial state.
    pub holds: bool,
    /// Whether it holds only because a trigger never happens, or because no run is fair.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub vacuous: bool,
    /// A counterexample if it fails; a witness if some runs show that it holds.
    #[serde(flatten)]
    pub evidence: Option<Run>,
}

impl Verification {
    /// Whether every property holds.
    pub fn holds(&self) -> bool {
        matches!(&self.outcome, Outcome::Decided(verdicts) if verdicts.iter().all(|verdict| verdict.holds))
    }

    /// The run to a runtime error, else the first counterexample, else the first witness.
    pub fn run(&self) -> Option<&Run> {
        match &self.outcome {
            Outcome::Error(error) => Some(&error.run),
            Outcome::Decided(verdicts) => {
                let telling = verdicts.iter().filter(|verdict| verdict.holds == self.holds());
                telling.filter_map(|verdict| verdict.evidence.as_ref()).next()
            }
        }
    }
}

impl Verdict {
    fn new(property: &Property, holds: bool, evidence: Option<Run>) -> Self {
        let title =
            property.name().map_or_else(|| reglue_logic::excerpt(property.place()), str::to_owned);
        Verdict { property: title, holds, vacuous: false, evidence }
    }
}

struct Decided {
    verdicts: Vec<Verdict>,
    /// The most that a search saw.
    states: Option<u64>,
}

/// What the ways of checking share.
struct Task<'a> {
    model: &'a Model,
    program: &'a Program,
    predicates: &'a [Expr],
    explorer: Explorer<'a>,
    budget: &'a Budget,
}

/// Checks all properties on one exploration of the model.
///
/// If finite runs can settle them all, the search stores no transitions and stops as soon as they are settled.
pub fn verify(
    model: &Model,
    properties: &Properties,
    settings: &Settings,
    budget: &Budget,
) -> Result<Verification> {
    let Bound { properties, predicates } = bind(model, properties)?;
    let predicates: Vec<Expr> = predicates.into_iter().map(|predicate| predicate.expr).collect();
    let program = program_for_steps(model);
    let explorer = Explorer::new(&settings.search, budget);
    let task = Task { model, program: &program, predicates: &predicates, explorer, budget };
    let mut warnings = vacuity::unknown_actions(&task, &properties);
    let decided = match shrunk::decide(&task, &properties, settings, &mut warnings)? {
        Some(decided) => Ok(decided),
        None => task.decide(properties.each(), settings, &mut warnings)?,
    };
    let (outcome, states) = match decided {
        Ok(Decided { verdicts, states }) => (Outcome::Decided(verdicts), states),
        Err(error) => (Outcome::Error(Box::new(RuntimeError::new(model, &error))), None),
    };
    Ok(Verification { outcome, states, warnings })
}

impl Task<'_> {
    fn decide(
        &self,
        properties: &[Property],
        settings: &Settings,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Searched<Decided>> {
        let mut review = |mut decided: Decided, holds: &dyn Fn(&Property) -> Result<bool>| {
            if settings.vacuity {
                vacuity::review(properties, &mut decided.verdicts, holds, warnings)?;
            }
            Ok(Ok(decided))
        };
        match on_the_fly::decide(self, properties, settings.find_errors)? {
            Some(Ok(decided)) => {
                return review(decided, &|trigger| on_the_fly::may_hold(self, trigger));
            }
            Some(error) => return Ok(error),
            None => {}
        }
        let space = match Space::of(self, properties.iter().any(Property::is_fair))? {
            Ok(space) => space,
            Err(error) => return Ok(Err(error)),
        };
        let system = space.system();
        let verdicts = properties.iter().map(|property| space.decide(self, &system, property));
        let decided =
            Decided { verdicts: verdicts.collect::<Result<_>>()?, states: space.explored() };
        review(decided, &|trigger| trigger.holds(&system, self.budget))
    }
}
