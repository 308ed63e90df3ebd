//! Large searches on the CPU: finds a layout that fits, sweeps, and traces the way back.

use super::job::Job;
use super::sweep::Sweep;
use super::way_back::path_to;
use super::{Finding, Goal, Searched, StateSpace, graph};
use crate::compile::{Expander, Records};
use crate::packed::{Layout, Ranges};
use reglue_base::Limit;

/// A search that expects to find a goal keeps this much of its levels for the trace.
///
/// Beyond that it searches again once there is a trace to give, so that a search that finds
/// nothing takes little more memory than counting does.
const HISTORY_BYTES: usize = 64 << 20;

/// `None` if this machine cannot run generated code.
pub(super) fn find(job: &Job<'_>, ranges: Ranges<'_>) -> Result<Option<Searched<Finding>>, Limit> {
    Ok(sweep(job, ranges)?.map(|ended| ended.finding))
}

/// `None` if this machine cannot run generated code.
pub(super) fn build(
    job: &Job<'_>,
    ranges: Ranges<'_>,
) -> Result<Option<Searched<StateSpace>>, Limit> {
    match sweep(job, ranges)? {
        None => Ok(None),
        Some(Ended { finding: Err(error), .. }) => Ok(Some(Err(error))),
        Some(Ended { layout, sweep, .. }) => Ok(graph::build(job, &layout, &sweep)?.map(Ok)),
    }
}

struct Ended {
    layout: Layout,
    sweep: Sweep,
    finding: Searched<Finding>,
}

fn sweep(job: &Job<'_>, mut ranges: Ranges<'_>) -> Result<Option<Ended>, Limit> {
    loop {
        let layout = ranges.layout();
        let Some(expander) = Expander::new(job, &layout, Records::states_only(&layout))? else {
            return Ok(None);
        };
        let allowance = if *job.goal == Goal::default() { 0 } else { HISTORY_BYTES };
        let mut sweep = Sweep::run(job, &expander, &layout, allowance)?;
        let Some(stop) = sweep.stop.clone() else {
            let finding = Ok(Finding { trace: None, counts: sweep.counts });
            return Ok(Some(Ended { layout, sweep, finding }));
        };
        let state = layout.unpack(&stop);
        if !job.stops_at(&state) {
            ranges.widen(&layout, &state);
            continue;
        }
        if sweep.history.is_none() {
            drop(sweep);
            sweep = Sweep::run(job, &expander, &layout, usize::MAX)?;
        }
        let history = sweep.history.take().expect("there was no bound on the history");
        let path = path_to(job, &expander, &sweep.store, &history, stop)?;
        let finding =
            job.conclude(path.iter().rev().map(|state| layout.unpack(state)), sweep.counts);
        return Ok(Some(Ended { layout, sweep, finding }));
    }
}
