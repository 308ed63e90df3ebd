//! Fetches the transitions that the device finds, and numbers the states as every engine does.

use super::device::Gpu;
use super::rounds::{Keep, Search};
use super::wgsl::Steps;
use crate::packed::Layout;
use crate::search::graph::{BUILDING, check_capacity};
use crate::search::labels::Labeller;
use crate::search::{Counts, Job, StateSpace};
use fixedbitset::FixedBitSet;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, Labels, Lts, State, memory};
use std::ops::Range;

/// The graph, with each state numbered by its position in the device's queue.
struct Rows<'a> {
    job: &'a Job<'a>,
    labeller: Labeller<'a>,
    offsets: Vec<u32>,
    edges: Vec<Edge>,
    predicates: Vec<FixedBitSet>,
}

/// Builds the state space of a job that fits `layout` and has no runtime error.
pub(super) fn build(
    gpu: &Gpu,
    job: &Job<'_>,
    layout: &Layout,
    counts: Counts,
) -> Result<StateSpace, Limit> {
    check_capacity(&counts)?;
    let (states, transitions) = (counts.states as usize, counts.transitions as usize);
    let graph_bytes = 4 * states + 8 * transitions + job.predicates.len() * states / 8;
    job.budget.reserve(2 * graph_bytes as u64 + 8 * counts.states)?;
    let mut search = Search::new((gpu, job.budget), job, layout, Keep::Numbers)?;
    search.sweep()?;
    let mut rows = Rows {
        job,
        labeller: Labeller::new(job.program),
        offsets: memory::with_capacity(states + 1),
        edges: memory::with_capacity(transitions),
        predicates: vec![FixedBitSet::with_capacity(states); job.predicates.len()],
    };
    rows.offsets.push(0);
    let (tags, record) = (2 * search.shape.words, 2 * search.shape.record);
    search.each_batch(|sources, words| {
        rows.add(sources.clone(), words, tags, record);
        job.budget.report(BUILDING, sources.end.into(), rows.edges.len() as u64)
    })?;
    drop(search);
    rows.renumber(counts, job.budget)
}

impl Rows<'_> {
    /// Adds the rows of `sources`, from records of `length` words whose tags start at `tags`.
    fn add(&mut self, sources: Range<u32>, words: &[u32], tags: usize, length: usize) {
        let records = || words.chunks_exact(length);
        let row = |record: &[u32]| (record[tags] - sources.start) as usize;
        let mut starts = vec![0; sources.len() + 1];
        records().for_each(|record| starts[row(record) + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut sorted = vec![&[][..]; words.len() / length];
        records()
            .for_each(|record| sorted[starts[row(record)] + record[tags + 2] as usize] = record);
        for (source, bounds) in sources.zip(starts.windows(2)) {
            let row = &mut sorted[bounds[0]..bounds[1]];
            row.sort_by_key(|record| record[tags + 1]);
            for record in row {
                let (step, values) = (record[tags + 1] as usize, &record[tags + Steps::TAGS..]);
                if let Some(predicate) = step.checked_sub(self.job.program.steps.len()) {
                    self.predicates[predicate].insert(source as usize);
                    continue;
                }
                let values = &values[..self.labeller.values_of(step)];
                let label = self.labeller.label(step, bytemuck::cast_slice(values));
                self.edges.push(Edge { label, target: record[0] });
            }
            self.offsets.push(self.edges.len() as u32);
        }
    }

    /// Numbers states and labels in the order in which a breadth-first search meets them.
    fn renumber(self, counts: Counts, budget: &Budget) -> Result<StateSpace, Limit> {
        const AHEAD: usize = 8;
        let found = Lts::from_rows(0, self.labeller.finish(), self.offsets, self.edges);
        let states = found.state_count();
        let (mut labels, mut renamed) =
            (Labels::default(), vec![None::<Label>; found.labels().count()]);
        // For each position, one more than the number of its state, or 0 while that has none.
        let mut numbers: Vec<State> = memory::zeroed(states);
        let mut order: Vec<State> = memory::with_capacity(states);
        let (mut offsets, mut edges) =
            (memory::with_capacity(states + 1), memory::with_capacity(found.edges().len()));
        numbers[0] = 1;
        order.push(0);
        offsets.push(0);
        for number in 0..states {
            if let Some(&coming) = order.get(number + AHEAD) {
                memory::prefetch(found.edges(), found.row(coming).start);
            }
            for edge in found.outgoing(order[number]) {
                let target = &mut numbers[edge.target as usize];
                if *target == 0 {
                    order.push(edge.target);
                    *target = order.len() as State;
                }
                let label = *renamed[edge.label.index()]
                    .get_or_insert_with(|| labels.intern(found.labels().name(edge.label)));
                edges.push(Edge { label, target: *target - 1 });
            }
            offsets.push(edges.len() as u32);
            if number % (1 << 16) == 0 {
                budget.check_time()?;
            }
        }
        let renumbered = |holding: &FixedBitSet| {
            let mut set = FixedBitSet::with_capacity(states);
            set.extend(holding.ones().map(|position| numbers[position] as usize - 1));
            set
        };
        let predicates = self.predicates.iter().map(renumbered).collect();
        Ok(StateSpace { lts: Lts::from_rows(0, labels, offsets, edges), predicates, counts })
    }
}
