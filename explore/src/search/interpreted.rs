//! Breadth-first search on the interpreter and one thread, which starts at no cost.

use super::job::{EXPLORING, Job, Status};
use super::labels::Labeller;
use super::{Counts, Engine, Finding, Searched, StateSpace};
use crate::interpreter::{Interpreter, Successor};
use crate::packed::Ranges;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use reglue_base::Limit;
use reglue_lts::{Edge, Lts, State};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// The result or, if the search took more than its effort, what it has learnt of the variables.
pub(crate) type Attempt<'a, T> = Result<Searched<T>, Box<Ranges<'a>>>;

/// Unpacked states, numbered as they are met.
struct Seen {
    width: usize,
    values: Vec<i32>,
    parents: Vec<State>,
    index: HashTable<State>,
}

impl Seen {
    fn new(initial: &[i32]) -> Self {
        const EXPECTED: usize = 56;
        let mut seen = Seen {
            width: initial.len(),
            values: Vec::with_capacity(EXPECTED * initial.len().min(16)),
            parents: Vec::with_capacity(EXPECTED),
            index: HashTable::with_capacity(EXPECTED),
        };
        seen.insert(initial, 0);
        seen
    }

    fn len(&self) -> usize {
        self.parents.len()
    }

    fn get(&self, number: usize) -> &[i32] {
        &self.values[number * self.width..][..self.width]
    }

    fn insert(&mut self, state: &[i32], parent: State) -> State {
        let get = |&number: &State| &self.values[number as usize * self.width..][..self.width];
        let hash = |state: &[i32]| FxBuildHasher.hash_one(state);
        match self.index.entry(hash(state), |other| get(other) == state, |other| hash(get(other))) {
            Entry::Occupied(found) => *found.get(),
            Entry::Vacant(free) => {
                let number = *free.insert(self.parents.len() as State).get();
                self.values.extend_from_slice(state);
                self.parents.push(parent);
                number
            }
        }
    }

    /// The states after the initial one on the way to `last`.
    fn path_to(&self, last: usize) -> impl Iterator<Item = &[i32]> {
        let back = std::iter::successors(Some(last), |&at| Some(self.parents[at] as usize));
        let numbers: Vec<usize> = back.take_while(|&at| at != 0).collect();
        numbers.into_iter().rev().map(|number| self.get(number))
    }
}

pub(crate) fn find<'a>(job: &Job<'a>, effort: Option<u64>) -> Result<Attempt<'a, Finding>, Limit> {
    search(job, effort, &mut Seen::new(&job.program.initial()), |_, _, _| {})
}

pub(super) fn build<'a>(
    job: &Job<'a>,
    effort: Option<u64>,
) -> Result<Attempt<'a, StateSpace>, Limit> {
    let mut seen = Seen::new(&job.program.initial());
    let mut labeller = Labeller::new(job.program);
    let (mut offsets, mut edges) = (Vec::new(), Vec::new());
    let finding = search(job, effort, &mut seen, |source, next, target| {
        offsets.resize(source + 1, edges.len() as u32);
        edges.push(Edge { label: labeller.label(next.step, next.label_values), target });
    })?;
    let assemble = |Finding { counts, .. }| {
        offsets.resize(seen.len() + 1, edges.len() as u32);
        let predicates = (job.predicates.iter())
            .map(|predicate| {
                let interpreter = Interpreter::new(job.program);
                let mut states = fixedbitset::FixedBitSet::with_capacity(seen.len());
                for number in 0..seen.len() {
                    states.set(number, interpreter.evaluate(predicate, seen.get(number)) != Ok(0));
                }
                states
            })
            .collect();
        StateSpace { lts: Lts::from_rows(0, labeller.finish(), offsets, edges), predicates, counts }
    };
    Ok(finding.map(|searched| searched.map(assemble)))
}

/// `effort` is in transitions, each of which counts for more if the state is wide.
fn search<'a>(
    job: &Job<'a>,
    effort: Option<u64>,
    seen: &mut Seen,
    mut record: impl FnMut(usize, Successor<'_>, State),
) -> Result<Attempt<'a, Finding>, Limit> {
    let most = effort.map_or(u64::MAX, |effort| effort / (1 + seen.width as u64 / 64));
    let mut interpreter = Interpreter::new(job.program);
    let mut counts = Counts { engine: Engine::Cpu, ..Counts::default() };
    let (mut state, mut start, mut next_check) = (job.program.initial(), 0, 1 << 10);
    while start < seen.len() {
        let level = start..seen.len();
        start = level.end;
        counts.states = level.end as u64;
        let (before, mut faulty) = (counts, None);
        for number in level {
            state.copy_from_slice(seen.get(number));
            let status = job.examine(&mut interpreter, &state, |next| {
                counts.transitions += 1;
                record(number, next, seen.insert(next.state, number as State));
            });
            match status {
                Ok(Status::Ordinary) => {}
                Ok(Status::Deadlock) => counts.deadlocks += 1,
                Ok(Status::Goal) => return Ok(Ok(job.conclude(seen.path_to(number), before))),
                Err(_) => faulty = faulty.or(Some(number)),
            }
            if counts.transitions > most {
                let mut ranges = Ranges::new(job.program, job.conditions());
                (0..seen.len()).for_each(|number| ranges.observe(seen.get(number)));
                ranges.wander(&state);
                return Ok(Err(Box::new(ranges)));
            }
            if counts.transitions >= next_check {
                next_check = counts.transitions + counts.transitions / 8;
                job.budget.report(EXPLORING, seen.len() as u64, counts.transitions)?;
                job.budget.reserve(seen.values.len() as u64 + counts.transitions)?;
            }
        }
        if let Some(number) = faulty {
            return Ok(Ok(job.conclude(seen.path_to(number), before)));
        }
    }
    Ok(Ok(Ok(Finding { trace: None, counts })))
}
