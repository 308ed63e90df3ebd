//! Picks the state to stop at, and the way back from it, out of the levels that the device has kept.
//!
//! The device queues states in no fixed order. Picking the least gives the same trace on every run.

use super::TRACING;
use super::device::{Gpu, failed};
use super::rounds::{Keep, Search};
use crate::compile::{BATCH, Batch};
use crate::search::fit::{Packed, Sweeper};
use crate::search::way_back::least_source;
use crate::search::{Counts, Limited};
use rayon::prelude::*;
use reglue_base::{Budget, Limit};

/// Narrow levels are fetched together, up to this many states.
const WINDOW: u64 = 1 << 18;

/// The last sweep on a device.
pub(super) struct Levels<'a> {
    gpu: &'a Gpu,
    budget: &'a Budget,
    search: Option<Search<'a>>,
    /// The position at which each level starts, and then where the last one ends.
    bounds: Vec<u64>,
}

impl<'a> Levels<'a> {
    pub(super) fn new(gpu: &'a Gpu, budget: &'a Budget) -> Self {
        Levels { gpu, budget, search: None, bounds: Vec::new() }
    }

    /// The counts, and whether the sweep has met a state to stop at.
    fn run(&mut self, packed: Packed<'_>, keep: Keep) -> Limited<(Counts, bool)> {
        self.search = None;
        let search = Search::new((self.gpu, self.budget), packed.job, packed.layout, keep)?;
        let swept = self.search.insert(search).sweep()?;
        self.bounds = swept.bounds;
        Ok((swept.counts, swept.stopped))
    }

    fn fetch(&self, packed: Packed<'_>, levels: std::ops::Range<usize>) -> Limited<Vec<u64>> {
        let positions = self.bounds[levels.start]..self.bounds[levels.end];
        self.search.as_ref().expect("swept").states(positions, packed.layout.stride())
    }
}

impl Sweeper for Levels<'_> {
    fn sweep(&mut self, packed: Packed<'_>) -> Limited<(Counts, Option<Vec<u64>>)> {
        let (counts, stopped) = self.run(packed, Keep::Frontier)?;
        if !stopped {
            return Ok((counts, None));
        }
        let (last, stride) = (self.bounds.len() - 2, packed.layout.stride());
        let level = self.fetch(packed, last..last + 1)?;
        let stop = least(&level, stride, |batch, states| {
            packed.expander.expand(states, batch, self.budget)?;
            Ok(batch.least_stop(states))
        })?;
        Ok((counts, Some(stop.1.to_vec())))
    }

    fn path_to(&mut self, packed: Packed<'_>, stop: Vec<u64>) -> Limited<Vec<Vec<u64>>> {
        let (mut depth, stride) = (self.bounds.len() - 2, packed.layout.stride());
        if depth == 0 {
            return Ok(Vec::new());
        }
        if !self.search.as_ref().is_some_and(|search| search.intact) {
            self.run(packed, Keep::Levels)?;
        }
        let mut path = vec![stop];
        while depth > 1 {
            self.budget.report(TRACING, self.bounds[depth], 0)?;
            let near = self.bounds.partition_point(|&start| start + WINDOW < self.bounds[depth]);
            let first = near.clamp(1, depth - 1);
            let window = self.fetch(packed, first..depth)?;
            let offset = |position: u64| (position - self.bounds[first]) as usize * stride;
            for bounds in self.bounds[first..=depth].windows(2).rev() {
                let level = &window[offset(bounds[0])..offset(bounds[1])];
                let target = &path[path.len() - 1];
                let source = least(level, stride, |batch, states| {
                    least_source(packed.job, packed.expander, batch, states, target)
                })?;
                path.push(source.to_vec());
            }
            depth = first;
        }
        Ok(path)
    }
}

/// The least of what `pick` finds in the batches of `level`. The device has said that there is one.
fn least<'a, T: Ord + Send>(
    level: &'a [u64],
    stride: usize,
    pick: impl Fn(&mut Batch, &'a [u64]) -> Result<Option<T>, Limit> + Send + Sync,
) -> Limited<T> {
    let picks = level.par_chunks(BATCH * stride).map_init(Batch::new, pick);
    let least = picks.try_reduce(|| None, |left, right| Ok(left.into_iter().chain(right).min()))?;
    least.ok_or_else(|| failed("the CPU does not confirm its result"))
}
