//! Puts rows of transitions in another order without a second copy of them all.

use crate::{Edge, memory};
use reglue_base::{Budget, Limit};

/// Consecutive transitions that move together.
#[derive(Clone, Copy)]
pub struct Piece {
    /// How many they are.
    pub length: u32,
    /// The position that the first is to have.
    pub to: u32,
}

/// Moves each of `pieces`, which cover `edges` in order, to its place. Their places cover `edges` too.
///
/// Each pass fills the next share of the places by way of a buffer, and slides the other pieces out of the way.
pub fn rearrange(edges: &mut [Edge], mut pieces: Vec<Piece>, budget: &Budget) -> Result<(), Limit> {
    const AHEAD: usize = 16;
    // A pass costs by the piece, and saves memory by the transition.
    let mean_length = (edges.len() + pieces.len() / 2) / pieces.len().max(1);
    let share = edges.len().div_ceil(mean_length.clamp(1, 4));
    let longest = pieces.iter().map(|piece| piece.length as usize).max().unwrap_or(0);
    let room = edges.len().min(share + longest);
    budget.reserve((room * size_of::<Edge>()) as u64)?;
    let mut buffer: Vec<Edge> = memory::zeroed(room);
    let (mut rest, mut pieces, mut placed) = (edges, &mut pieces[..], 0);
    while !rest.is_empty() {
        let (mut unread, mut first_edge, mut first_piece) = (rest.len(), rest.len(), pieces.len());
        for index in (0..pieces.len()).rev() {
            let coming = pieces[index.saturating_sub(AHEAD)].to as usize;
            memory::prefetch(&buffer, (coming - placed).min(share));
            let (length, to) = (pieces[index].length as usize, pieces[index].to as usize - placed);
            unread -= length;
            if to < share {
                buffer[to..][..length].copy_from_slice(&rest[unread..][..length]);
            } else {
                (first_edge, first_piece) = (first_edge - length, first_piece - 1);
                rest.copy_within(unread..unread + length, first_edge);
                pieces[first_piece] = pieces[index];
            }
        }
        rest[..first_edge].copy_from_slice(&buffer[..first_edge]);
        (rest, pieces, placed) =
            (&mut rest[first_edge..], &mut pieces[first_piece..], placed + first_edge);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Label;

    #[test]
    fn pieces_end_up_as_if_they_were_sorted() {
        crate::random::for_each_seed(300, |rng| {
            let longest = rng.u32(1..20);
            let mut rows: Vec<(u32, Vec<Edge>)> = Vec::new();
            let mut sorted = Vec::new();
            for row in 0..rng.u32(..30) {
                let edge = |target| Edge { label: Label(row), target };
                rows.push((sorted.len() as u32, (0..rng.u32(..=longest)).map(edge).collect()));
                sorted.extend_from_slice(&rows[row as usize].1);
            }
            rng.shuffle(&mut rows);
            let pieces = rows.iter().map(|(to, row)| Piece { length: row.len() as u32, to: *to });
            let mut edges: Vec<Edge> = rows.iter().flat_map(|(_, row)| row).copied().collect();
            rearrange(&mut edges, pieces.collect(), &Budget::default()).unwrap();
            assert_eq!(edges, sorted);
        });
    }
}
