//! Finds the path to a state by expanding the levels before it again, so that no parents are stored.

use super::fit::Packed;
use super::job::Job;
use super::sweep::History;
use crate::compile::{BATCH, Batch, Expander};
use crate::store::Store;
use rayon::prelude::*;
use reglue_base::Limit;

/// The states from `stop` back to just after the initial one, each the least that will do.
pub(super) fn path_to(
    packed: Packed<'_>,
    store: &Store,
    history: &History,
    stop: Vec<u64>,
) -> Result<Vec<Vec<u64>>, Limit> {
    if history.is_empty() {
        return Ok(Vec::new());
    }
    let (mut path, mut sources) = (vec![stop], Sources::new(packed, store));
    for level in history.backwards() {
        let source = sources.least(level, &path[path.len() - 1])?;
        path.push(source.expect("each state has a source in the level before"));
    }
    Ok(path)
}

/// Looks for sources among the states of a store.
pub(crate) struct Sources<'a> {
    packed: Packed<'a>,
    store: &'a Store,
    room: (Batch, Vec<u64>),
}

impl<'a> Sources<'a> {
    pub(crate) fn new(packed: Packed<'a>, store: &'a Store) -> Self {
        Sources { packed, store, room: (Batch::new(), Vec::new()) }
    }

    /// Of the states with the keys `level`, the least with a transition to `target`.
    pub(crate) fn least(
        &mut self,
        level: &[u64],
        target: &[u64],
    ) -> Result<Option<Vec<u64>>, Limit> {
        let (Packed { job, expander, .. }, store) = (self.packed, self.store);
        job.budget.check_time()?;
        let search = |(batch, states): &mut (Batch, Vec<u64>), keys| {
            let source = least_source(job, expander, batch, store.states(keys, states), target)?;
            Ok(source.map(<[u64]>::to_vec))
        };
        if level.len() <= BATCH {
            return search(&mut self.room, level);
        }
        let sources = level.par_chunks(BATCH).map_init(|| (Batch::new(), Vec::new()), search);
        sources.try_reduce(|| None, |left, right| Ok(left.into_iter().chain(right).min()))
    }
}

/// Halves `states` as long as `target` is among their successors.
pub(crate) fn least_source<'a>(
    job: &Job<'_>,
    expander: &Expander<'_>,
    batch: &mut Batch,
    states: &'a [u64],
    target: &[u64],
) -> Result<Option<&'a [u64]>, Limit> {
    // The key after a wide state is left out.
    let (stride, words) = (target.len(), target.len().max(2) - 1);
    expander.expand(states, batch, job.budget)?;
    let mut successors = batch.records().chunks_exact(stride);
    if !successors.any(|next| (0..words).all(|word| next[word] == target[word])) {
        return Ok(None);
    }
    if states.len() == stride {
        return Ok(Some(states));
    }
    let (left, right) = states.split_at(states.len() / stride / 2 * stride);
    let left = least_source(job, expander, batch, left, target)?;
    Ok(left.into_iter().chain(least_source(job, expander, batch, right, target)?).min())
}
