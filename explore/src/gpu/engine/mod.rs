//! The searches of the GPU engine, on wgpu.

mod adapters;
mod control;
mod device;
mod graph;
mod rounds;
mod storage;
#[cfg(test)]
mod tests;
mod way_back;
mod wgsl;

pub(super) use adapters::devices;

use super::{Device, DeviceKind};
use crate::packed::Ranges;
use crate::search::fit::fit;
use crate::search::{Finding, Job, Limited, Searched, StateSpace};
use device::{Gpu, failed};
use reglue_base::Diagnostic;
use way_back::Levels;

/// The phases that only this engine reports.
const OPENING: &str = "opening the GPU";
const COMPILING: &str = "compiling shaders";
const GROWING: &str = "growing the table";
const TRACING: &str = "tracing back";

/// Says what is missing, if there is no device to search on.
pub(crate) fn require(job: &Job<'_>) -> reglue_base::Result<()> {
    job.budget.report(OPENING, 0, 0)?;
    Ok(adapters::open().map(drop)?)
}

pub(super) fn has_card() -> bool {
    // Loading the drivers takes time and memory, and Linux shows without them that there is no card.
    let exists = |node| std::path::Path::new(node).exists();
    let possible = !cfg!(target_os = "linux")
        || ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"].map(exists).contains(&true);
    possible
        && adapters::chosen().is_ok_and(|it| adapters::describe(it).kind == DeviceKind::Discrete)
}

pub(crate) fn find(job: &Job<'_>, ranges: &mut Ranges<'_>) -> Limited<Option<Searched<Finding>>> {
    find_on(open(job)?, job, ranges)
}

pub(crate) fn build(
    job: &Job<'_>,
    ranges: &mut Ranges<'_>,
) -> Limited<Option<Searched<StateSpace>>> {
    build_on(open(job)?, job, ranges)
}

fn open(job: &Job<'_>) -> Limited<&'static Gpu> {
    job.budget.report(OPENING, 0, 0)?;
    adapters::open().map_err(|problem: Diagnostic| failed(problem.message))
}

fn find_on(
    gpu: &Gpu,
    job: &Job<'_>,
    ranges: &mut Ranges<'_>,
) -> Limited<Option<Searched<Finding>>> {
    Ok(fit(job, ranges, &mut Levels::new(gpu, job.budget))?.map(|(finding, _)| finding))
}

fn build_on(
    gpu: &Gpu,
    job: &Job<'_>,
    ranges: &mut Ranges<'_>,
) -> Limited<Option<Searched<StateSpace>>> {
    let fitted = fit(job, ranges, &mut Levels::new(gpu, job.budget))?;
    Ok(match fitted {
        Some((Ok(found), layout)) => Some(Ok(graph::build(gpu, job, &layout, found.counts)?)),
        Some((Err(error), _)) => Some(Err(error)),
        None => None,
    })
}
