//! What stands in for a rank in a build without the feature `cluster`.

use crate::search::{Finding, Job, Searched};
use reglue_base::{Diagnostic, Result};
use std::time::Duration;

pub(crate) enum Member {}

impl Member {
    pub(super) fn new(_: &[String], _: usize, _: Duration) -> Result<Self> {
        let lacking = Diagnostic::error("this build lacks the search on several machines");
        Err(lacking.help("build with `--features cluster`").into())
    }

    pub(crate) fn find(&self, _: &Job<'_>) -> Result<Searched<Finding>> {
        match *self {}
    }
}
