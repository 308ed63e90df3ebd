//! Searching the states of a model.

use crate::model::Model;
use indicatif::HumanCount;
use reglue_base::{Budget, Result};
use reglue_lts::Lts;
use serde::Serialize;
use std::fmt;

pub use reglue_explore::{Cluster, Engine, ModelError, Options, Searched};

/// The size of a model's state space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Size {
    /// Reachable states.
    pub states: u64,
    /// Steps fired from them. Two with the same label and target count twice.
    pub transitions: u64,
    /// States without a step, other than those in which the model has ended.
    pub deadlocks: u64,
    /// The name of the engine that explored it.
    pub engine: &'static str,
}

/// Counts the reachable states, transitions and deadlocks, or finds the nearest runtime error.
pub fn count(model: &Model, options: &Options, budget: &Budget) -> Result<Searched<Size>> {
    Ok(reglue_explore::count(&model.program(), options, budget)?.map(Size::from))
}

/// As [`count`], with the LTS of the reachable states, numbered breadth-first.
pub fn build(model: &Model, options: &Options, budget: &Budget) -> Result<Searched<(Size, Lts)>> {
    let built = reglue_explore::build(&model.program(), &[], options, budget)?;
    Ok(built.map(|space| (space.counts.into(), space.lts)))
}

impl From<reglue_explore::Counts> for Size {
    fn from(counts: reglue_explore::Counts) -> Self {
        let reglue_explore::Counts { states, transitions, deadlocks, engine } = counts;
        Size { states, transitions, deadlocks, engine: engine.name() }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.states, "state"),
            (self.transitions, "transition"),
            (self.deadlocks, "deadlock"),
        ];
        let counts = counts.map(|(count, what)| {
            format!("{} {what}{}", HumanCount(count), if count == 1 { "" } else { "s" })
        });
        f.write_str(&counts.join(", "))
    }
}
