//! What every engine over packed states does: sweeps until its layout fits, and traces the way back.

use super::{Counts, Finding, Job, Limited, Searched};
use crate::compile::{Expander, Records};
use crate::packed::{Layout, Ranges};

/// A job's steps, compiled for a layout that may turn out too narrow.
#[derive(Clone, Copy)]
pub(crate) struct Packed<'a> {
    pub(crate) job: &'a Job<'a>,
    pub(crate) layout: &'a Layout,
    pub(crate) expander: &'a Expander<'a>,
}

/// A breadth-first search over packed states.
pub(crate) trait Sweeper {
    /// Searches up to the first level with a goal or trouble. Gives the counts as
    /// [`Finding::counts`] has them, and that level's least goal or else its least troubled state.
    fn sweep(&mut self, packed: Packed<'_>) -> Limited<(Counts, Option<Vec<u64>>)>;

    /// The states from the last sweep's `stop` back to just after the initial one.
    fn path_to(&mut self, packed: Packed<'_>, stop: Vec<u64>) -> Limited<Vec<Vec<u64>>>;
}

/// The result, and the layout of the last sweep. `None` if this machine cannot run generated code.
pub(crate) fn fit(
    job: &Job<'_>,
    ranges: &mut Ranges<'_>,
    sweeper: &mut impl Sweeper,
) -> Limited<Option<(Searched<Finding>, Layout)>> {
    loop {
        let layout = ranges.layout();
        let Some(expander) = Expander::new(job, &layout, Records::states_only(&layout))? else {
            return Ok(None);
        };
        let packed = Packed { job, layout: &layout, expander: &expander };
        let (counts, stop) = sweeper.sweep(packed)?;
        let Some(stop) = stop else {
            return Ok(Some((Ok(Finding { trace: None, counts }), layout)));
        };
        let state = layout.unpack(&stop);
        if job.stops_at(&state) {
            let path = sweeper.path_to(packed, stop)?;
            let finding = job.conclude(path.iter().rev().map(|state| layout.unpack(state)), counts);
            return Ok(Some((finding, layout)));
        }
        ranges.widen(&layout, &state);
    }
}
