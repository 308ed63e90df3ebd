//! Breadth-first search over packed states, a level at a time, on every thread.

use super::job::{EXPLORING, Job};
use super::{Counts, Engine};
use crate::compile::{BATCH, Batch, DEADLOCK, Expander, GOAL, TROUBLE};
use crate::packed::Layout;
use crate::store::Store;
use rayon::prelude::*;
use reglue_base::{Budget, Limit};
use reglue_lts::memory;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// A level gets another thread for every so many states.
const STATES_FOR_A_THREAD: usize = 128;
/// Batches shrink until their successors take about this many words, and so stay in the cache.
const BATCH_OUTPUT_WORDS: usize = 1 << 15;

/// A search that has ended.
pub(crate) struct Sweep {
    pub(crate) store: Store,
    /// With a stop, the states up to its level, and the rest from before that level.
    pub(crate) counts: Counts,
    /// The least goal in the first level with a goal or trouble, or else its least troubled state.
    pub(crate) stop: Option<Vec<u64>>,
    /// The levels before the last, if they fitted their allowance.
    pub(crate) history: Option<History>,
}

/// The keys of levels of states, one after the other.
#[derive(Default)]
pub(crate) struct History {
    keys: Vec<u64>,
    ends: Vec<usize>,
}

/// The keys of a level that one thread found, and how many of them have been taken.
#[derive(Default)]
#[repr(align(128))]
struct Share {
    keys: Vec<u64>,
    taken: AtomicUsize,
}

/// What the threads of a level have in common.
struct Level<'a> {
    expander: &'a Expander<'a>,
    budget: &'a Budget,
    words: usize,
    store: Store,
    shares: Vec<Share>,
    transitions: AtomicU64,
    /// The threads are to return, since the store has to grow or a limit is reached.
    paused: AtomicBool,
    /// This level is the last, so its successors do not matter.
    stopping: AtomicBool,
}

#[repr(align(128))]
struct Worker {
    batch: Batch,
    /// Room for the states of a batch, and for the keys of their successors.
    states: Vec<u64>,
    keys: Vec<u64>,
    batch_size: usize,
    /// Whether the successors in `batch` still have to be inserted.
    waiting: bool,
    found: Vec<u64>,
    deadlocks: u64,
    /// The transitions, plus one for each batch, since the last report.
    unreported: u64,
    /// The least state with a mark to stop at. Goals are less than the others.
    stop: Option<(bool, Vec<u64>)>,
}

impl Sweep {
    /// Searches, and keeps up to `history_bytes` of levels.
    pub(crate) fn run(
        job: &Job<'_>,
        expander: &Expander<'_>,
        layout: &Layout,
        history_bytes: usize,
    ) -> Result<Self, Limit> {
        let initial = layout.pack(&job.program.initial()).expect("the initial values are expected");
        let (words, threads) = (layout.stride(), rayon::current_num_threads());
        let mut workers: Vec<Worker> = (0..threads).map(|_| Worker::new()).collect();
        let mut level = Level {
            expander,
            budget: job.budget,
            words,
            store: Store::new(layout)?,
            shares: (0..threads).map(|_| Share::default()).collect(),
            transitions: 0.into(),
            paused: false.into(),
            stopping: false.into(),
        };
        let Worker { keys, found, .. } = &mut workers[0];
        while !level.store.insert(&initial, keys, found) {
            level.store.make_room(1, job.budget)?;
        }
        let (mut counts, mut history) = (Counts::default(), Some(History::default()));
        counts.engine = Engine::Cpu;
        // Only the first few workers and shares are touched while the levels are small.
        let (mut active, mut before) = (1, 1);
        let stop = loop {
            let used = active.max(before);
            let size = level.advance(&mut workers[..used]);
            if size == 0 {
                break None;
            }
            counts.states += size as u64;
            job.before_level.map_or(Ok(()), |check| check(counts.states, size))?;
            (before, active) = (active, size.div_ceil(STATES_FOR_A_THREAD).min(threads));
            level.expand(&mut workers[..active], before)?;
            if *level.stopping.get_mut() {
                break workers.into_iter().filter_map(|worker| worker.stop).min();
            }
            counts.transitions = *level.transitions.get_mut();
            for worker in &mut workers[..active] {
                counts.deadlocks += std::mem::take(&mut worker.deadlocks);
            }
            let shares = &level.shares[..before];
            if let Some(kept) = &mut history
                && !kept.add(shares, history_bytes, job.budget)?
            {
                history = None;
            }
        };
        job.budget.report(EXPLORING, counts.states, counts.transitions)?;
        Ok(Sweep { store: level.store, counts, stop: stop.map(|stop| stop.1), history })
    }
}

impl Level<'_> {
    /// Makes what the workers found the current level, and returns how many states it has.
    fn advance(&mut self, workers: &mut [Worker]) -> usize {
        let mut size = 0;
        for (share, worker) in self.shares.iter_mut().zip(workers) {
            std::mem::swap(&mut share.keys, &mut worker.found);
            worker.found.clear();
            *share.taken.get_mut() = 0;
            size += share.keys.len();
        }
        size
    }

    /// Expands the first `shares` shares.
    fn expand(&mut self, workers: &mut [Worker], shares: usize) -> Result<(), Limit> {
        loop {
            let work = |(number, worker): (usize, &mut Worker)| {
                let order = (number..number + shares).map(|at| &self.shares[at % shares]);
                worker.work(self, order).inspect_err(|_| self.paused.store(true, Relaxed))
            };
            match workers {
                [only] => work((0, only))?,
                _ => workers.par_iter_mut().with_max_len(1).enumerate().try_for_each(work)?,
            }
            if !std::mem::take(self.paused.get_mut()) {
                return Ok(());
            }
            let pending = workers.iter().map(|worker| worker.batch.records().len() / self.words);
            // Twice that, so that a nearly full store grows now rather than pausing again.
            self.store.make_room(2 * pending.sum::<usize>(), self.budget)?;
        }
    }
}

impl Worker {
    fn new() -> Self {
        Worker {
            batch: Batch::new(),
            states: Vec::new(),
            keys: Vec::new(),
            batch_size: 16,
            waiting: false,
            found: Vec::new(),
            deadlocks: 0,
            unreported: 0,
            stop: None,
        }
    }

    fn work<'a>(
        &mut self,
        level: &Level<'_>,
        shares: impl Iterator<Item = &'a Share>,
    ) -> Result<(), Limit> {
        if self.waiting {
            self.insert(level)?;
        }
        for share in shares {
            while !level.paused.load(Relaxed) && share.taken.load(Relaxed) < share.keys.len() {
                let size = self.batch_size;
                let rest = share.keys.get(share.taken.fetch_add(size, Relaxed)..).unwrap_or(&[]);
                self.expand(level, &rest[..size.min(rest.len())])?;
                self.insert(level)?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, level: &Level<'_>, keys: &[u64]) -> Result<(), Limit> {
        let mut room = std::mem::take(&mut self.states);
        let states = level.store.states(keys, &mut room);
        level.expander.expand(states, &mut self.batch, level.budget)?;
        let (marks, output) = (self.batch.marks(), self.batch.records().len());
        if marks.iter().fold(0, |any, marks| any | marks) & (GOAL | TROUBLE | DEADLOCK) != 0 {
            self.note_marks(level, states);
        }
        self.states = room;
        if output > BATCH_OUTPUT_WORDS {
            self.batch_size = self.batch_size.div_ceil(2);
        } else if 2 * output < BATCH_OUTPUT_WORDS && keys.len() == self.batch_size {
            self.batch_size = BATCH.min(2 * self.batch_size);
        }
        let fired = (output / level.words) as u64;
        let transitions = level.transitions.fetch_add(fired, Relaxed);
        self.unreported += output as u64 + 1;
        if self.unreported >= 1 << 16 {
            self.unreported = 0;
            level.budget.report(EXPLORING, level.store.len() as u64, transitions)?;
        }
        Ok(())
    }

    fn note_marks(&mut self, level: &Level<'_>, states: &[u64]) {
        self.deadlocks += self.batch.deadlocks();
        if let Some(candidate) = self.batch.least_stop(states)
            && self.stop.as_ref().is_none_or(|stop| candidate < (stop.0, &stop.1))
        {
            self.stop = Some((candidate.0, candidate.1.to_vec()));
            level.stopping.store(true, Relaxed);
        }
    }

    fn insert(&mut self, level: &Level<'_>) -> Result<(), Limit> {
        self.waiting = false;
        if !level.stopping.load(Relaxed) {
            let successors = self.batch.records();
            reserve(&mut self.found, successors.len() / level.words, level.budget)?;
            if !level.store.insert(successors, &mut self.keys, &mut self.found) {
                self.waiting = true;
                level.paused.store(true, Relaxed);
            }
        }
        Ok(())
    }
}

impl History {
    /// Adds a level, unless that takes more than `allowance` bytes in all, or more than there are.
    fn add(&mut self, shares: &[Share], allowance: usize, budget: &Budget) -> Result<bool, Limit> {
        let more: usize = shares.iter().map(|share| share.keys.len()).sum();
        if (self.keys.len() + more) * size_of::<u64>() > allowance {
            return Ok(false);
        }
        match reserve(&mut self.keys, more, budget).and(reserve(&mut self.ends, 1, budget)) {
            Err(limit) if allowance == usize::MAX => return Err(limit),
            Err(_) => return Ok(false),
            Ok(()) => {}
        }
        shares.iter().for_each(|share| self.keys.extend_from_slice(&share.keys));
        self.ends.push(self.keys.len());
        Ok(true)
    }

    /// The levels, from the last back to the one after the initial state.
    pub(crate) fn backwards(&self) -> impl Iterator<Item = &[u64]> {
        self.ends.windows(2).rev().map(|ends| &self.keys[ends[0]..ends[1]])
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }
}

/// Makes room in `items` for `more`, within the budget and on huge pages.
#[inline]
pub(crate) fn reserve<T: Copy>(
    items: &mut Vec<T>,
    more: usize,
    budget: &Budget,
) -> Result<(), Limit> {
    if items.capacity() - items.len() < more {
        let capacity = (items.len() + more).max(2 * items.capacity());
        budget.reserve((capacity * size_of::<T>()) as u64)?;
        let mut larger = memory::with_capacity(capacity);
        larger.extend_from_slice(items);
        *items = larger;
    }
    Ok(())
}
