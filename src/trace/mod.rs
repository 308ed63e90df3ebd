//! Runs of a model in its own terms: machines, statements with their lines, and variables.

mod diagram;
mod simulate;
mod stepper;
mod text;

pub use diagram::Diagram;
pub use simulate::Simulation;
pub(crate) use stepper::{Stepper, program_for_steps};

use crate::model::Model;
use reglue_explore::ModelError;
use serde::{Deserialize, Serialize};

/// A run, which may end in a loop or in a tree of further runs. Each step was replayed on the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Run {
    /// The steps, in order.
    #[serde(rename = "trace")]
    pub steps: Vec<Step>,
    /// If the run goes on for ever, the position in `steps` from which it repeats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loop_start: Option<usize>,
    /// The state in which it ends, as names and values.
    #[serde(serialize_with = "as_map")]
    pub state: Vec<(String, String)>,
    /// Whether no step is possible there.
    pub stuck: bool,
    /// The parts of a property that matter there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Fact>,
    /// Runs from there, all of which are needed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<Run>,
    /// Whether more branches are needed than are given.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

/// One step of a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Its label; `tau` if it is silent.
    pub label: String,
    /// Who moves: in SLCO one machine, or a sender and then a receiver.
    #[serde(default)]
    pub machines: Vec<Mover>,
    /// The variables and buffers that change.
    #[serde(default)]
    pub changes: Vec<Change>,
    /// Whether it is a send whose message is lost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lost: bool,
    /// Whether the run takes it from its end to its start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub backward: bool,
}

/// What one machine, or one process of a network, does in a [`Step`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mover {
    /// Its name.
    pub machine: String,
    /// Its control state before.
    pub from: String,
    /// Its control state after.
    pub to: String,
    /// The statement that it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statement: Option<String>,
    /// The file in which that is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its line there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The rule that introduced it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

/// What a [`Step`] does to one variable or buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Its name.
    pub name: String,
    /// Its value before.
    pub old: String,
    /// Its value after.
    pub new: String,
}

/// A part of a property, with its truth in one state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fact {
    /// The part, as it is written.
    pub formula: String,
    /// Its truth.
    pub holds: bool,
}

/// A runtime error that a model can reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RuntimeError {
    /// What goes wrong.
    #[serde(rename = "error")]
    pub message: String,
    /// The statements that raise it: none if a state predicate does.
    pub raised_by: Vec<Mover>,
    /// A shortest run to the state in which they do.
    #[serde(flatten)]
    pub run: Run,
}

impl RuntimeError {
    /// Tells an error that a search of [`Model::program`] reached.
    pub fn new(model: &Model, error: &ModelError) -> Self {
        let program = program_for_steps(model);
        let mut stepper = Stepper::new(model, &program);
        let run = stepper.run(error.trace.moves.iter().map(|taken| taken.choice));
        stepper.error(run, &error.failure)
    }
}

impl From<&reglue_logic::Fact> for Fact {
    fn from(fact: &reglue_logic::Fact) -> Self {
        Fact { formula: reglue_logic::excerpt(&fact.place), holds: fact.holds }
    }
}

fn as_map<S: serde::Serializer>(pairs: &[(String, String)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}
