//! The system whose states are the blocks of a stable partition.

use crate::contract::{Contracted, DIVERGES};
use crate::reachable;
use crate::refine::Blocks;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, Lts, State, memory};

/// A number for each block, in the order of the original states, and how many there are.
pub(crate) fn number_blocks(system: &Contracted, blocks: &Blocks) -> (Vec<State>, usize) {
    let mut number = memory::collect(std::iter::repeat_n(State::MAX, blocks.count));
    let mut count = 0;
    for state in system.images() {
        let number = &mut number[blocks.of[state as usize] as usize];
        if *number == State::MAX {
            *number = count;
            count += 1;
        }
    }
    (number, count as usize)
}

/// The quotient, and what the `followed` states become in it.
pub(crate) fn quotient<const N: usize>(
    system: &Contracted,
    blocks: &Blocks,
    followed: [State; N],
    budget: &Budget,
) -> Result<(Lts, [State; N]), Limit> {
    let lts = &*system.lts;
    budget.reserve(reachable::bytes(lts) / lts.state_count() as u64 * blocks.count as u64)?;
    let (number, count) = number_blocks(system, blocks);
    let class = |state: State| number[blocks.of[state as usize] as usize];
    // The lowest state of a block has no silent step inside it, so it has every transition of the block.
    let mut lowest: Vec<State> = memory::zeroed(count);
    lts.states().rev().for_each(|state| lowest[class(state) as usize] = state);
    let (mut offsets, mut edges) =
        (memory::with_capacity(count + 1), memory::with_capacity(lts.edges().len()));
    offsets.push(0);
    let mut row = Vec::new();
    for state in lowest {
        row.clear();
        row.extend(lts.outgoing(state).iter().map(|edge| Edge {
            label: if edge.label == DIVERGES { Label::TAU } else { edge.label },
            target: class(edge.target),
        }));
        row.sort_unstable();
        row.dedup();
        edges.extend_from_slice(&row);
        offsets.push(edges.len() as u32);
    }
    edges.shrink_to_fit();
    Ok((
        Lts::from_rows(class(lts.initial()), lts.labels().clone(), offsets, edges),
        followed.map(class),
    ))
}
