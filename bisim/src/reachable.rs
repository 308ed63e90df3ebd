//! The reachable part of a system, numbered so that neighbours are near each other in memory.

use fixedbitset::FixedBitSet;
use reglue_base::{Budget, Limit};
use reglue_lts::rearrange::{Piece, rearrange};
use reglue_lts::{Edge, Lts, State, memory};
use std::borrow::Cow;

/// The part that the initial state reaches, in which that state is 0.
pub(crate) fn part<'a>(lts: Cow<'a, Lts>, budget: &Budget) -> Result<Cow<'a, Lts>, Limit> {
    if in_discovery_order(&lts) {
        return Ok(lts);
    }
    let copied = if matches!(lts, Cow::Borrowed(_)) { bytes(&lts) } else { 0 };
    budget.reserve(copied + 16 * lts.state_count() as u64)?;
    let (initial, labels, old_offsets, mut edges) = lts.into_owned().into_rows();
    let (number, offsets) = renumber(initial, &old_offsets, &mut edges);
    // The rows of unreachable states go to the end.
    let reached = offsets[offsets.len() - 1];
    let mut spare = reached;
    let pieces = memory::collect(old_offsets.windows(2).zip(number).map(|(row, number)| {
        let length = row[1] - row[0];
        spare += if number == 0 { length } else { 0 };
        Piece {
            length,
            to: if number == 0 { spare - length } else { offsets[number as usize - 1] },
        }
    }));
    drop(old_offsets);
    rearrange(&mut edges, pieces, budget)?;
    edges.truncate(reached as usize);
    edges.shrink_to_fit();
    Ok(Cow::Owned(Lts::from_rows(0, labels, offsets, edges)))
}

/// Numbers the states breadth-first, and writes those numbers into the transitions that it reaches.
///
/// Gives one more than each state's number, or 0 if it has none, and where the rows start in the new order.
fn renumber(initial: State, offsets: &[u32], edges: &mut [Edge]) -> (Vec<u32>, Vec<u32>) {
    let row = |state: State| offsets[state as usize] as usize..offsets[state as usize + 1] as usize;
    let mut found: Vec<u32> = memory::zeroed(offsets.len() - 1);
    // The start of its new row takes the place of each state that has had its turn.
    let mut queue: Vec<State> = memory::with_capacity(offsets.len());
    found[initial as usize] = 1;
    queue.push(initial);
    let (mut next, mut total, mean_row) = (0, 0, edges.len() as f64 / found.len() as f64);
    // In stages over a batch, so that the cache misses of one stage overlap.
    const BATCH: usize = 64;
    while next < queue.len() {
        let batch = next..queue.len().min(next + BATCH);
        next = batch.end;
        queue[batch.clone()].iter().for_each(|&state| memory::prefetch(edges, row(state).start));
        for edge in queue[batch.clone()].iter().flat_map(|&state| &edges[row(state)]) {
            memory::prefetch(&found, edge.target as usize);
            memory::prefetch(offsets, edge.target as usize);
            // Where rows are alike, this guess saves a long path from waiting for each offset.
            memory::prefetch(edges, (mean_row * f64::from(edge.target)) as usize);
        }
        for place in batch {
            let row = row(std::mem::replace(&mut queue[place], total));
            total += row.len() as u32;
            for edge in &mut edges[row] {
                let number = &mut found[edge.target as usize];
                if *number == 0 {
                    queue.push(edge.target);
                    *number = queue.len() as u32;
                }
                edge.target = *number - 1;
            }
        }
    }
    queue.push(total);
    (found, queue)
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
