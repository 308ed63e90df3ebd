//! Searches on several machines, on timely dataflow. Each state belongs to one rank, by its hash.
//!
//! Every rank makes the same calls in the same order, and each call gives all of them the same result.

#[cfg(not(feature = "cluster"))]
mod absent;
#[cfg(not(feature = "cluster"))]
use absent as member;
#[cfg(feature = "cluster")]
mod member;

use member::Member;
use reglue_base::{Diagnostic, Result};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// This process, as one of several that search together.
///
/// The ranks connect at the first search, and part when each has dropped its last clone. The link
/// is neither authenticated nor encrypted.
#[derive(Clone)]
pub struct Cluster(pub(crate) Arc<Member>);

impl Cluster {
    /// Rank `rank` among `peers`, each a `HOST:PORT`. It waits `patience` for the others to arrive.
    ///
    /// Fails in a build without the feature `cluster`.
    pub fn new(peers: &[String], rank: usize, patience: Duration) -> Result<Self> {
        Ok(Cluster(Arc::new(Member::new(peers, rank, patience)?)))
    }
}

impl PartialEq for Cluster {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Cluster {}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").finish_non_exhaustive()
    }
}

/// Why a cluster builds no LTS.
pub(crate) fn no_graph() -> Diagnostic {
    Diagnostic::error("this needs the whole graph in one place, which a cluster does not build")
        .help("a cluster counts states, and checks deadlocks, invariants and safety properties")
}
