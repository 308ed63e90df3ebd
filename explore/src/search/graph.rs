//! Builds the LTS of states that a sweep has stored, numbered as the interpreter would number them.
//!
//! Threads expand waves of states and look up the ranks of the targets. One thread then hands out
//! numbers in order, which makes the result independent of timing.

use super::job::Job;
use super::labels::Labeller;
use super::sweep::{Sweep, reserve};
use super::{Counts, StateSpace};
use crate::compile::{BATCH, Batch, Expander, GOAL, Records};
use crate::packed::Layout;
use crate::store::{AHEAD, Ranks, Store};
use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Lts, State, memory};
use std::hint::select_unpredictable;

pub(crate) const BUILDING: &str = "building the graph";
const SWEPT: &str = "the sweep has been there";
const BATCHES_FOR_A_THREAD: usize = 8;

/// The transitions out of one batch of states.
struct Rows {
    batch: Batch,
    room: Vec<u64>,
    /// For each predicate, the positions of the states in which it holds.
    holding: Vec<Vec<u16>>,
    /// Where the transitions of each state end in `order`.
    ends: Vec<u32>,
    /// Each transition's step and record, in the interpreter's order.
    order: Vec<(u32, u32)>,
    /// In that order, the key and the rank of each target.
    keys: Vec<u64>,
    ranks: Vec<u32>,
}

/// What the rows are added to.
struct Graph<'a> {
    labeller: Labeller<'a>,
    /// For each rank, one more than the number of its state, or 0 while that has none.
    numbers: Vec<State>,
    numbered: State,
    /// The keys of the states that were numbered last, in order.
    found: Vec<u64>,
    offsets: Vec<u32>,
    edges: Vec<Edge>,
    predicates: Vec<FixedBitSet>,
}

#[derive(Clone, Copy)]
struct Shape {
    state: usize,
    record: usize,
}

/// `None` if this machine cannot run generated code.
pub(super) fn build(
    job: &Job<'_>,
    layout: &Layout,
    Sweep { store, counts, .. }: &Sweep,
) -> Result<Option<StateSpace>, Limit> {
    check_capacity(counts)?;
    let records = Records::labelled(job, layout);
    let Some(expander) = Expander::new(job, layout, records)? else { return Ok(None) };
    let shape = Shape { state: layout.stride(), record: records.words };
    let (states, transitions) = (counts.states as usize, counts.transitions as usize);
    let bytes = 8 * (states + transitions) + job.predicates.len() * states / 8;
    let ranks = store.ranks(job.budget)?;
    job.budget.reserve(bytes as u64)?;
    let mut graph = Graph {
        labeller: Labeller::new(job.program),
        numbers: memory::zeroed(states),
        numbered: 1,
        found: Vec::new(),
        offsets: memory::with_capacity(states + 1),
        edges: memory::with_capacity(transitions),
        predicates: vec![FixedBitSet::with_capacity(states); job.predicates.len()],
    };
    graph.offsets.push(0);
    let initial = layout.pack(&job.program.initial()).expect(SWEPT);
    graph.found.extend(store.keys(&initial, shape.state, &mut Vec::new()).expect(SWEPT));
    let mut rank = Vec::new();
    ranks.of(&graph.found, &mut rank);
    graph.numbers[rank[0] as usize] = 1;

    let wave_size = BATCHES_FOR_A_THREAD * rayon::current_num_threads();
    let wave = || (0..wave_size).map(|_| Rows::new(job.predicates.len())).collect::<Vec<_>>();
    let (mut filling, mut filled, mut level) = (wave(), wave(), Vec::new());
    let fill = |(rows, states): (&mut Rows, &[u64])| {
        rows.fill(&expander, (store, &ranks), shape, states, job.budget)
    };
    while !graph.found.is_empty() {
        std::mem::swap(&mut level, &mut graph.found);
        graph.found.clear();
        if level.len() <= BATCH {
            fill((&mut filled[0], &level))?;
            graph.add(&filled[..1], shape, job.budget)?;
            continue;
        }
        let mut ready = 0;
        for states in level.chunks(wave_size * BATCH) {
            let (added, expanded) = rayon::join(
                || graph.add(&filled[..ready], shape, job.budget),
                || filling.par_iter_mut().zip(states.par_chunks(BATCH)).try_for_each(fill),
            );
            added.and(expanded)?;
            std::mem::swap(&mut filling, &mut filled);
            ready = states.len().div_ceil(BATCH);
        }
        graph.add(&filled[..ready], shape, job.budget)?;
    }
    let Graph { labeller, offsets, edges, predicates, .. } = graph;
    let lts = Lts::from_rows(0, labeller.finish(), offsets, edges);
    Ok(Some(StateSpace { lts, predicates, counts: *counts }))
}

pub(crate) fn check_capacity(counts: &Counts) -> Result<(), Limit> {
    let most = Lts::CAPACITY;
    if counts.states.max(counts.transitions) > most {
        return Err(Limit::Size(format!("an LTS holds at most {most} states and transitions")));
    }
    Ok(())
}

impl Rows {
    fn new(predicates: usize) -> Self {
        Rows {
            batch: Batch::new(),
            room: Vec::new(),
            keys: Vec::new(),
            holding: vec![Vec::new(); predicates],
            ends: Vec::new(),
            order: Vec::new(),
            ranks: Vec::new(),
        }
    }

    fn fill(
        &mut self,
        expander: &Expander<'_>,
        (store, ranks): (&Store, &Ranks<'_>),
        shape: Shape,
        keys: &[u64],
        budget: &Budget,
    ) -> Result<(), Limit> {
        let states = store.states(keys, &mut self.room);
        for (predicate, holding) in self.holding.iter_mut().enumerate() {
            expander.test(predicate, states, &mut self.batch);
            let marked = (0..).zip(self.batch.marks());
            holding.clear();
            holding.extend(marked.filter(|(_, marks)| *marks & GOAL != 0).map(|(at, _)| at));
        }
        expander.expand(states, &mut self.batch, budget)?;
        self.sort(shape);
        let keys = store.keys(self.batch.records(), shape.record, &mut self.room).expect(SWEPT);
        self.keys.clear();
        self.keys.extend(self.order.iter().map(|&(_, record)| keys[record as usize]));
        self.ranks.clear();
        ranks.of(&self.keys, &mut self.ranks);
        Ok(())
    }

    /// A counting sort by source. The few steps of each source are then nearly always in order.
    fn sort(&mut self, shape: Shape) {
        let tags = self.batch.records().chunks_exact(shape.record).map(|words| words[shape.state]);
        self.ends.clear();
        self.ends.resize(self.batch.marks().len(), 0);
        tags.clone().for_each(|tag| self.ends[tag as u32 as usize] += 1);
        let mut total = 0;
        self.ends.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        self.order.resize(total as usize, (0, 0));
        for (record, tag) in (0..).zip(tags) {
            let end = &mut self.ends[tag as u32 as usize];
            self.order[*end as usize] = ((tag >> 32) as u32, record);
            *end += 1;
        }
        let mut start = 0;
        for &end in &self.ends {
            self.order[std::mem::replace(&mut start, end as usize)..end as usize].sort_unstable();
        }
    }
}

impl Graph<'_> {
    fn add(&mut self, wave: &[Rows], shape: Shape, budget: &Budget) -> Result<(), Limit> {
        let states = self.offsets.len();
        for rows in wave {
            let (first_state, first_edge) = (self.offsets.len() - 1, self.edges.len());
            for (set, holding) in self.predicates.iter_mut().zip(&rows.holding) {
                holding.iter().for_each(|&at| set.insert(first_state + usize::from(at)));
            }
            self.offsets.extend(rows.ends.iter().map(|end| first_edge as u32 + end));
            rows.ranks
                .iter()
                .take(AHEAD)
                .for_each(|&rank| memory::prefetch(&self.numbers, rank as usize));
            self.add_labels(rows, shape);
            reserve(&mut self.found, rows.keys.len(), budget)?;
            self.number_targets(rows, first_edge);
        }
        if self.offsets.len() / BATCH != states / BATCH {
            budget.report(BUILDING, self.numbered.into(), self.edges.len() as u64)?;
        }
        Ok(())
    }

    fn add_labels(&mut self, rows: &Rows, shape: Shape) {
        let (labeller, mut values) = (&mut self.labeller, Vec::new());
        self.edges.extend(rows.order.iter().map(|&(step, record)| {
            let step = step as usize;
            let first = record as usize * shape.record + shape.state + 1;
            let label = match rows.batch.records()[first..][..labeller.values_of(step)] {
                [] => labeller.label(step, &[]),
                [value] => labeller.label(step, &[value as i32]),
                ref shown => {
                    values.clear();
                    values.extend(shown.iter().map(|&value| value as i32));
                    labeller.label(step, &values)
                }
            };
            Edge { label, target: 0 }
        }));
    }

    /// Whether a target is new is hard to predict, so this does the same either way.
    fn number_targets(&mut self, rows: &Rows, first_edge: usize) {
        let (known, mut numbered) = (self.found.len(), self.numbered);
        self.found.resize(known + rows.keys.len(), 0);
        let (numbers, found, before) = (&mut self.numbers[..], &mut self.found[known..], numbered);
        let targets = rows.ranks.iter().zip(&rows.keys).zip(&mut self.edges[first_edge..]);
        for (at, ((&rank, &key), edge)) in targets.enumerate() {
            if let Some(&later) = rows.ranks.get(at + AHEAD) {
                memory::prefetch(numbers, later as usize);
            }
            let number = &mut numbers[rank as usize];
            found[(numbered - before) as usize] = key;
            numbered += State::from(*number == 0);
            *number = select_unpredictable(*number == 0, numbered, *number);
            edge.target = *number - 1;
        }
        self.found.truncate(known + (numbered - before) as usize);
        self.numbered = numbered;
    }
}
