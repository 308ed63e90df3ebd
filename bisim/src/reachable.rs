//! The reachable part of a system, numbered so that neighbours are near each other in memory.

use fixedbitset::FixedBitSet;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Lts, State, memory};
use std::borrow::Cow;

/// The part that the initial state reaches, in which that state is 0.
pub(crate) fn part<'a>(lts: Cow<'a, Lts>, budget: &Budget) -> Result<Cow<'a, Lts>, Limit> {
    if in_discovery_order(&lts) {
        return Ok(lts);
    }
    budget.reserve(bytes(&lts) + 8 * lts.state_count() as u64)?;
    // One more than each state's new number, and 0 until it has one.
    let mut found: Vec<u32> = memory::zeroed(lts.state_count());
    let mut queue: Vec<State> = memory::with_capacity(lts.state_count());
    let mut offsets: Vec<u32> = memory::with_capacity(lts.state_count() + 1);
    let mut edges: Vec<Edge> = memory::with_capacity(lts.edges().len());
    found[lts.initial() as usize] = 1;
    queue.push(lts.initial());
    offsets.push(0);
    // In stages over a batch, so that the cache misses of one stage overlap.
    const BATCH: usize = 64;
    while offsets.len() <= queue.len() {
        let batch = &queue[offsets.len() - 1..queue.len().min(offsets.len() - 1 + BATCH)];
        let first = edges.len();
        batch.iter().for_each(|&state| memory::prefetch(lts.edges(), lts.row(state).start));
        for &state in batch {
            for &edge in lts.outgoing(state) {
                memory::prefetch(&found, edge.target as usize);
                memory::prefetch(lts.offsets(), edge.target as usize);
                edges.push(edge);
            }
            offsets.push(edges.len() as u32);
        }
        for edge in &mut edges[first..] {
            let number = &mut found[edge.target as usize];
            if *number == 0 {
                queue.push(edge.target);
                *number = queue.len() as u32;
            }
            edge.target = *number - 1;
        }
    }
    Ok(Cow::Owned(Lts::from_rows(0, lts.labels().clone(), offsets, edges)))
}

/// Whether the initial state is 0 and each other one has a transition from a lower one, as in any explorer's output.
fn in_discovery_order(lts: &Lts) -> bool {
    let mut found = FixedBitSet::with_capacity(lts.state_count());
    found.insert(0);
    lts.initial() == 0
        && lts.states().all(|state| {
            let reached = found.contains(state as usize);
            lts.outgoing(state).iter().for_each(|edge| found.insert(edge.target as usize));
            reached
        })
}

/// The memory that a copy would take.
pub(crate) fn bytes(lts: &Lts) -> u64 {
    (size_of_val(lts.edges()) + size_of_val(lts.offsets())) as u64
}
