//! The states that belong to one rank, and the threads that expand them and take in successors.

use super::link::Parcel;
use crate::compile::{BATCH, Batch, DEADLOCK, GOAL, TROUBLE};
use crate::search::Limited;
use crate::search::fit::Packed;
use crate::search::sweep::reserve;
use crate::store::Store;
use rayon::prelude::*;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The states that a thread inserts at a time.
const PIECE: usize = 4 * BATCH;

/// The least state to stop at. Goals, with `false`, are less than the others.
pub(super) type Stop = Option<(bool, Vec<u64>)>;

pub(super) struct Share {
    pub(super) store: Store,
    hands: Vec<Hand>,
}

/// What expanding has shown.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) transitions: u64,
    pub(super) deadlocks: u64,
    pub(super) stop: Stop,
}

/// One thread's room and results.
#[repr(align(128))]
struct Hand {
    batch: Batch,
    states: Vec<u64>,
    keys: Vec<u64>,
    /// For each rank, the successors that belong to it.
    outgoing: Vec<Vec<u64>>,
    /// The keys of new states.
    found: Vec<u64>,
    tally: Tally,
}

/// The rank to which a state belongs. The store's hash is another, so that its table fills evenly.
///
/// States of one word that differ only in the `loose` bits share a slot, and so a rank.
#[inline]
pub(super) fn owner(state: &[u64], loose: u64, ranks: usize) -> usize {
    let firm = if state.len() == 1 { !loose } else { u64::MAX };
    let hash = state.iter().fold(0x2545_f491_4f6c_dd1d_u64, |hash, word| {
        let product = u128::from(hash ^ word & firm) * 0xa076_1d64_78bd_642f;
        product as u64 ^ (product >> 64) as u64
    });
    (((hash.wrapping_mul(0xe703_7ed1_a0b4_28db) >> 32) * ranks as u64) >> 32) as usize
}

impl Share {
    pub(super) fn new(packed: Packed<'_>, ranks: usize) -> Limited<Self> {
        let hand = |_| Hand {
            batch: Batch::new(),
            states: Vec::new(),
            keys: Vec::new(),
            outgoing: vec![Vec::new(); ranks],
            found: Vec::new(),
            tally: Tally::default(),
        };
        let hands = (0..rayon::current_num_threads()).map(hand).collect();
        Ok(Share { store: Store::new(packed.layout)?, hands })
    }

    /// The successors of the states with these keys, each in a parcel for its rank.
    pub(super) fn expand(&mut self, packed: Packed<'_>, keys: &[u64]) -> Limited<Vec<Parcel>> {
        let batches: Vec<&[u64]> = keys.chunks(BATCH / packed.layout.words().min(16)).collect();
        let store = &self.store;
        let expand =
            |hand: &mut Hand, keys: &[u64]| hand.expand(packed, store, keys).map(|()| true);
        share_out(&mut self.hands, &batches, expand)?;
        let outgoing = self.hands.iter_mut().flat_map(|hand| hand.outgoing.iter_mut().enumerate());
        let parcels = outgoing.filter(|(_, words)| !words.is_empty()).map(|(rank, words)| {
            let next = Vec::with_capacity(words.len() + words.len() / 4);
            (rank, std::mem::replace(words, next))
        });
        Ok(parcels.collect())
    }

    pub(super) fn insert(&mut self, packed: Packed<'_>, parcels: &[Parcel]) -> Limited<()> {
        let (words, budget) = (packed.layout.words(), packed.job.budget);
        let mut pieces: Vec<&[u64]> =
            parcels.iter().flat_map(|parcel| parcel.1.chunks(PIECE * words)).collect();
        loop {
            let store = &self.store;
            let insert = |hand: &mut Hand, piece: &[u64]| hand.insert(packed, store, piece);
            pieces = share_out(&mut self.hands, &pieces, insert)?;
            if pieces.is_empty() {
                return Ok(());
            }
            let at_once = pieces.iter().take(2 * self.hands.len()).map(|piece| piece.len() / words);
            let longest = pieces.iter().map(|piece| piece.len() / words).max();
            self.store.make_room(at_once.sum::<usize>() + longest.unwrap_or(0), budget)?;
        }
    }

    /// The keys of the states that were new, and the tally, since the last call.
    pub(super) fn take(&mut self, packed: Packed<'_>) -> Limited<(Vec<u64>, Tally)> {
        let (mut level, mut total) = (Vec::new(), Tally::default());
        reserve(
            &mut level,
            self.hands.iter().map(|hand| hand.found.len()).sum(),
            packed.job.budget,
        )?;
        for hand in &mut self.hands {
            level.append(&mut hand.found);
            total.add(std::mem::take(&mut hand.tally));
        }
        Ok((level, total))
    }
}

impl Tally {
    pub(super) fn add(&mut self, other: Tally) {
        self.transitions += other.transitions;
        self.deadlocks += other.deadlocks;
        self.stop = self.stop.take().into_iter().chain(other.stop).min();
    }
}

/// Has the threads `work` on the pieces, each until it is refused one. Returns those that are left.
fn share_out<'a>(
    hands: &mut [Hand],
    pieces: &[&'a [u64]],
    work: impl Fn(&mut Hand, &[u64]) -> Limited<bool> + Sync,
) -> Limited<Vec<&'a [u64]>> {
    let next = AtomicUsize::new(0);
    let toil = |hand: &mut Hand| {
        while let Some(&piece) = pieces.get(next.fetch_add(1, Relaxed)) {
            if !work(hand, piece)? {
                return Ok(Some(piece));
            }
        }
        Ok(None)
    };
    let busy = hands.len().min(pieces.len());
    let refused: Vec<_> =
        hands[..busy].par_iter_mut().with_max_len(1).map(toil).collect::<Limited<_>>()?;
    let untouched = pieces.get(next.into_inner()..).unwrap_or(&[]);
    Ok(refused.into_iter().flatten().chain(untouched.iter().copied()).collect())
}

impl Hand {
    fn expand(&mut self, packed: Packed<'_>, store: &Store, keys: &[u64]) -> Limited<()> {
        let (words, stride) = (packed.layout.words(), packed.layout.stride());
        let states = store.states(keys, &mut self.states);
        packed.expander.expand(states, &mut self.batch, packed.job.budget)?;
        let (marks, records) = (self.batch.marks(), self.batch.records());
        let mut tally = Tally { transitions: (records.len() / stride) as u64, ..Tally::default() };
        if marks.iter().fold(0, |any, marks| any | marks) & (GOAL | TROUBLE | DEADLOCK) != 0 {
            tally.deadlocks = self.batch.deadlocks();
            tally.stop = (self.batch.least_stop(states))
                .map(|(troubled, state)| (troubled, state[..words].to_vec()));
        }
        self.tally.add(tally);
        let (loose, ranks) = (packed.layout.loose_bits(), self.outgoing.len());
        match words {
            // This level is the last, so its successors do not matter.
            _ if self.tally.stop.is_some() => {}
            1 => records
                .iter()
                .for_each(|&state| self.outgoing[owner(&[state], loose, ranks)].push(state)),
            // The key after a wide state means nothing to another store.
            _ => records.chunks_exact(stride).map(|record| &record[..words]).for_each(|state| {
                self.outgoing[owner(state, loose, ranks)].extend_from_slice(state);
            }),
        }
        Ok(())
    }

    /// False if the store has to grow first.
    fn insert(&mut self, packed: Packed<'_>, store: &Store, piece: &[u64]) -> Limited<bool> {
        let (words, stride) = (packed.layout.words(), packed.layout.stride());
        reserve(&mut self.found, piece.len() / words, packed.job.budget)?;
        if words == stride {
            return Ok(store.insert(piece, &mut self.keys, &mut self.found));
        }
        self.states.clear();
        self.states.resize(piece.len() / words * stride, 0);
        let places = self.states.chunks_exact_mut(stride).zip(piece.chunks_exact(words));
        places.for_each(|(place, state)| place[..words].copy_from_slice(state));
        Ok(store.insert(&self.states, &mut self.keys, &mut self.found))
    }
}
