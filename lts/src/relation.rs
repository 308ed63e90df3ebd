//! The relations under which systems are compared.

use std::fmt;

/// A way to compare two systems. Ordered from the coarsest to the finest: each implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// The second system's weak traces are among the first's.
    Traces,
    /// Branching bisimilarity.
    Branching,
    /// Divergence-preserving branching bisimilarity.
    DpBranching,
    /// Strong bisimilarity.
    Strong,
}

impl Relation {
    /// Every relation, from the coarsest to the finest.
    pub const ALL: [Relation; 4] = [Self::Traces, Self::Branching, Self::DpBranching, Self::Strong];

    /// The name in options and in JSON.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Traces => "traces",
            Self::Branching => "branching",
            Self::DpBranching => "dpbranching",
            Self::Strong => "strong",
        }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Traces => "weak trace inclusion",
            Self::Branching => "branching bisimilarity",
            Self::DpBranching => "divergence-preserving branching bisimilarity",
            Self::Strong => "strong bisimilarity",
        })
    }
}
