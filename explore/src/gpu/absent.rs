//! What stands in for the engine in a build without the feature `gpu`.

use super::Device;
use crate::packed::Ranges;
use crate::search::{Finding, Job, Limited, Searched, StateSpace};
use reglue_base::{Diagnostic, Limit, Result};

const LACKING: &str = "this build lacks the GPU engine";

pub(crate) fn require(_: &Job<'_>) -> Result<()> {
    devices().map(drop)
}

pub(super) fn devices() -> Result<Vec<Device>> {
    Err(Diagnostic::error(LACKING).help("build with `--features gpu`").into())
}

pub(super) fn has_card() -> bool {
    false
}

pub(crate) fn find(_: &Job<'_>, _: &mut Ranges<'_>) -> Limited<Option<Searched<Finding>>> {
    Err(Limit::Size(LACKING.into()))
}

pub(crate) fn build(_: &Job<'_>, _: &mut Ranges<'_>) -> Limited<Option<Searched<StateSpace>>> {
    Err(Limit::Size(LACKING.into()))
}
