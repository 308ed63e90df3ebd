//! Large searches on the CPU.

use super::fit::{Packed, Sweeper, fit};
use super::job::Job;
use super::sweep::Sweep;
use super::way_back::path_to;
use super::{Counts, Finding, Goal, Limited, Searched, StateSpace, graph};
use crate::packed::Ranges;

/// A search that expects to find a goal keeps this much of its levels for the trace.
///
/// Beyond that it searches again once there is a trace to give, so that a search that finds
/// nothing takes little more memory than counting does.
const HISTORY_BYTES: usize = 64 << 20;

/// The bytes of levels that a first sweep keeps.
pub(crate) fn history_allowance(job: &Job<'_>) -> usize {
    if *job.goal == Goal::default() { 0 } else { HISTORY_BYTES }
}

/// `None` if this machine cannot run generated code.
pub(crate) fn find(job: &Job<'_>, ranges: &mut Ranges<'_>) -> Limited<Option<Searched<Finding>>> {
    Ok(fit(job, ranges, &mut None::<Sweep>)?.map(|(finding, _)| finding))
}

/// `None` if this machine cannot run generated code.
pub(super) fn build(
    job: &Job<'_>,
    ranges: &mut Ranges<'_>,
) -> Limited<Option<Searched<StateSpace>>> {
    let mut last = None::<Sweep>;
    match fit(job, ranges, &mut last)?.zip(last) {
        None => Ok(None),
        Some(((Err(error), _), _)) => Ok(Some(Err(error))),
        Some(((Ok(_), layout), sweep)) => Ok(graph::build(job, &layout, &sweep)?.map(Ok)),
    }
}

/// The last sweep, which is dropped before the next one starts.
impl Sweeper for Option<Sweep> {
    fn sweep(&mut self, packed: Packed<'_>) -> Limited<(Counts, Option<Vec<u64>>)> {
        let Packed { job, layout, expander } = packed;
        *self = None;
        let sweep = self.insert(Sweep::run(job, expander, layout, history_allowance(job))?);
        Ok((sweep.counts, sweep.stop.clone()))
    }

    fn path_to(&mut self, packed: Packed<'_>, stop: Vec<u64>) -> Limited<Vec<Vec<u64>>> {
        let Packed { job, layout, expander } = packed;
        self.take_if(|sweep| sweep.history.is_none());
        let sweep = match self {
            Some(sweep) => sweep,
            None => self.insert(Sweep::run(job, expander, layout, usize::MAX)?),
        };
        let history = sweep.history.take().expect("there was no bound on the history");
        path_to(packed, &sweep.store, &history, stop)
    }
}
