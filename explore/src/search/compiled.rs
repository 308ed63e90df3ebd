//! Large searches on the CPU: finds a layout that fits, sweeps, and traces the way back.

use super::job::Job;
use super::sweep::{History, Sweep};
use super::{Finding, Goal, Searched, StateSpace, graph};
use crate::compile::{BATCH, Batch, Expander, Records};
use crate::packed::{Layout, Ranges};
use rayon::prelude::*;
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
        let initial = layout.pack(&job.program.initial()).expect("the initial values are expected");
        let allowance = if *job.goal == Goal::default() { 0 } else { HISTORY_BYTES };
        let mut sweep = Sweep::run(job, &expander, &initial, allowance)?;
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
            sweep = Sweep::run(job, &expander, &initial, usize::MAX)?;
        }
        let history = sweep.history.take().expect("there was no bound on the history");
        let path = path_to(job, &expander, &history, stop)?;
        let finding =
            job.conclude(path.iter().rev().map(|state| layout.unpack(state)), sweep.counts);
        return Ok(Some(Ended { layout, sweep, finding }));
    }
}

/// The states from `stop` back to just after the initial one, each the least that will do.
fn path_to(
    job: &Job<'_>,
    expander: &Expander<'_>,
    history: &History,
    stop: Vec<u64>,
) -> Result<Vec<Vec<u64>>, Limit> {
    if history.is_empty() {
        return Ok(Vec::new());
    }
    let (words, mut path, mut batch) = (stop.len(), vec![stop], Batch::new());
    for level in history.backwards() {
        job.budget.check_time()?;
        let target = &path[path.len() - 1];
        let search = |batch: &mut Batch, states| least_source(job, expander, batch, states, target);
        let source = if level.len() <= BATCH * words {
            search(&mut batch, level)?
        } else {
            let sources = level.par_chunks(BATCH * words).map_init(Batch::new, search);
            sources.try_reduce(|| None, |left, right| Ok(left.into_iter().chain(right).min()))?
        };
        path.push(source.expect("each state has a source in the level before").to_vec());
    }
    Ok(path)
}

fn least_source<'a>(
    job: &Job<'_>,
    expander: &Expander<'_>,
    batch: &mut Batch,
    states: &'a [u64],
    target: &[u64],
) -> Result<Option<&'a [u64]>, Limit> {
    let words = target.len();
    expander.expand(states, batch, job.budget)?;
    if !batch.records().chunks_exact(words).any(|next| next[0] == target[0] && next == target) {
        return Ok(None);
    }
    if states.len() == words {
        return Ok(Some(states));
    }
    let (left, right) = states.split_at(states.len() / words / 2 * words);
    let left = least_source(job, expander, batch, left, target)?;
    Ok(left.into_iter().chain(least_source(job, expander, batch, right, target)?).min())
}
