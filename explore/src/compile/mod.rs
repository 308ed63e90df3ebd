//! The successor function in machine code, for batches of packed states.
//!
//! A batch is sorted by the value of each control variable in turn, and each class goes to the
//! kernel with the steps from there. That replaces a jump for each state, which the processor
//! would mispredict, by a short loop.

mod access;
mod fields;
mod kernel;
mod native;
mod values;

use crate::packed::{Field, Layout};
use crate::program::{Expr, Var};
use crate::search::Job;
use kernel::Task;
use native::{Classes, Kernels, Positions};
use reglue_base::{Budget, Limit};
use std::collections::BTreeMap;
use std::ops::Range;

/// The most states in a batch.
pub(crate) const BATCH: usize = 1024;

/// What expanding a state has shown, as a set of the bits below.
pub(crate) type Marks = u8;
/// It has a transition.
const FIRED: Marks = 1;
/// It has a runtime error, or a successor that does not fit the layout. Its successors are void.
pub(crate) const TROUBLE: Marks = 2;
/// It is a goal. That goes before trouble.
pub(crate) const GOAL: Marks = 4;
/// It is a deadlock.
pub(crate) const DEADLOCK: Marks = 8;

/// Longer kernels compile more slowly, and run no faster.
const MOST_STEPS_IN_A_KERNEL: usize = 16;
/// A wider control variable is tested like any other.
const MOST_CONTROL_BITS: u32 = 20;

/// What is written for each transition.
#[derive(Clone, Copy)]
pub(crate) struct Records {
    /// The length of a record. It starts with the target state.
    ///
    /// With labels, one word follows with the step above bit 32 and the position of the source
    /// below, and then one for each value in the label.
    pub(crate) words: usize,
}

impl Records {
    pub(crate) fn states_only(layout: &Layout) -> Self {
        Records { words: layout.stride() }
    }

    pub(crate) fn labelled(job: &Job<'_>, layout: &Layout) -> Self {
        let values = job.program.steps.iter().map(|step| step.action.values().count());
        Records { words: layout.stride() + 1 + values.max().unwrap_or(0) }
    }
}

/// A control variable, and for each value of its bits the kernels with the steps from there.
struct Dispatch {
    field: Field,
    kernels: Vec<Range<usize>>,
}

/// A job's steps and conditions, compiled for one layout. All threads share it.
pub(crate) struct Expander<'a> {
    kernels: Kernels<'a>,
    words: usize,
    dispatches: Vec<Dispatch>,
    /// The kernels for every state, for states without transitions, and for each predicate.
    always: Range<usize>,
    stuck: usize,
    predicates: Range<usize>,
}

/// One thread's room for expanding states, and the result of doing so.
pub(crate) struct Batch {
    marks: Box<[Marks; BATCH]>,
    states: usize,
    classes: Classes,
    output: Output,
}

#[derive(Default)]
struct Output {
    words: Vec<u64>,
    filled: usize,
}

impl<'a> Expander<'a> {
    /// `None` if this machine cannot run generated code.
    pub(crate) fn new(
        job: &Job<'a>,
        layout: &Layout,
        records: Records,
    ) -> Result<Option<Self>, Limit> {
        let mut groups: BTreeMap<Option<(Var, i32)>, Vec<usize>> = BTreeMap::new();
        for (number, step) in job.program.steps.iter().enumerate() {
            let bits = |control: &(Var, i32)| layout.field(control.0).bits;
            let control =
                step.from.iter().find(|from| (1..=MOST_CONTROL_BITS).contains(&bits(from)));
            groups.entry(control.copied()).or_default().push(number);
        }
        let not_ended = !job.program.ended.clone();
        let when_stuck = [(&job.goal.stuck, GOAL), (&not_ended, DEADLOCK)];
        let predicates: Vec<_> = job.predicates.iter().map(|test| [(test, GOAL)]).collect();
        let watched: Vec<(&Expr, Marks)> = (std::iter::once((&job.goal.state, GOAL)))
            .chain(job.predicates.iter().map(|predicate| (predicate, 0)))
            .filter(|(condition, _)| **condition != Expr::FALSE)
            .collect();

        let mut tasks: Vec<Task<'_>> = predicates.iter().map(|test| Task::Test(test)).collect();
        let stuck = tasks.len();
        tasks.push(Task::Test(&when_stuck));
        tasks.extend((!watched.is_empty()).then_some(Task::Test(&watched)));
        let mut always = stuck + 1..tasks.len();
        let mut dispatches: BTreeMap<Var, Dispatch> = BTreeMap::new();
        for (&control, steps) in &groups {
            let first = tasks.len();
            let kernels =
                steps.chunks(MOST_STEPS_IN_A_KERNEL).map(|some| Task::Fire(control, some));
            let Some((variable, value)) = control else {
                tasks.extend(kernels);
                always.end = tasks.len();
                continue;
            };
            let field = layout.field(variable);
            if let Some(raw) = field.encode(value) {
                tasks.extend(kernels);
                let fresh = || Dispatch { field, kernels: vec![0..0; 1 << field.bits] };
                dispatches.entry(variable).or_insert_with(fresh).kernels[raw as usize] =
                    first..tasks.len();
            }
        }
        let kernels = Kernels::compile(job.program, layout, records, &tasks, job.budget);
        job.budget.check_time()?;
        let (words, dispatches) = (layout.stride(), dispatches.into_values().collect());
        let predicates = 0..stuck;
        Ok(kernels.map(|kernels| Expander {
            kernels,
            words,
            dispatches,
            always,
            stuck,
            predicates,
        }))
    }

    /// Marks up to [`BATCH`] states, and writes a record for each transition out of them.
    ///
    /// The records of one state and step are in the interpreter's order; the others in none.
    pub(crate) fn expand(
        &self,
        states: &[u64],
        batch: &mut Batch,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let count = self.begin(states, batch);
        if count == 0 {
            return Ok(());
        }
        let Batch { marks, classes, output, .. } = batch;
        let mut run = |kernels: Range<usize>, positions: Positions<'_>, marks: &mut _| {
            kernels.into_iter().try_for_each(|kernel| {
                output.append(budget, |out| self.kernels.run(kernel, states, positions, marks, out))
            })
        };
        run(self.always.clone(), Positions::within(0..count), marks)?;
        for Dispatch { field, kernels } in &self.dispatches {
            let (words, stride, shift) = (&states[field.word as usize..], self.words, field.shift);
            let bits = move |at: usize| words[at * stride] >> shift;
            if field.bits <= u8::BITS && count >= 2 * kernels.len() {
                classes.sort(count, field.mask() as u8, move |at| bits(at) as u8);
                for (class, kernels) in kernels.iter().enumerate() {
                    run(kernels.clone(), classes.positions(class), marks)?;
                }
            } else {
                for at in 0..count {
                    let kernels = &kernels[(bits(at) & field.mask()) as usize];
                    run(kernels.clone(), Positions::within(at..at + 1), marks)?;
                }
            }
        }
        if marks[..count].iter().fold(FIRED, |all, marks| all & marks) == 0 {
            classes.sort(count, 1, |at| u8::from(marks[at] == 0));
            run(self.stuck..self.stuck + 1, classes.positions(1), marks)?;
        }
        Ok(())
    }

    /// Marks with [`GOAL`] those of up to [`BATCH`] states in which a predicate of the job holds.
    pub(crate) fn test(&self, predicate: usize, states: &[u64], batch: &mut Batch) {
        let all = Positions::within(0..self.begin(states, batch));
        self.kernels.run(self.predicates.start + predicate, states, all, &mut batch.marks, &mut []);
    }

    fn begin(&self, states: &[u64], batch: &mut Batch) -> usize {
        batch.states = states.len() / self.words;
        batch.marks[..batch.states].fill(0);
        batch.output.filled = 0;
        batch.states
    }
}

impl Output {
    #[inline]
    fn append(
        &mut self,
        budget: &Budget,
        mut write: impl FnMut(&mut [u64]) -> Option<usize>,
    ) -> Result<(), Limit> {
        loop {
            if let Some(written) = write(&mut self.words[self.filled..]) {
                self.filled += written;
                return Ok(());
            }
            self.grow(budget)?;
        }
    }

    #[cold]
    fn grow(&mut self, budget: &Budget) -> Result<(), Limit> {
        let more = self.words.len().max(64);
        budget.check_time()?;
        budget.reserve(8 * more as u64)?;
        self.words.resize(self.words.len() + more, 0);
        Ok(())
    }
}

impl Batch {
    pub(crate) fn new() -> Self {
        let marks = Box::new([0; BATCH]);
        Batch { marks, states: 0, classes: Classes::new(), output: Output::default() }
    }

    /// The marks of each state.
    #[inline]
    pub(crate) fn marks(&self) -> &[Marks] {
        &self.marks[..self.states]
    }

    /// How many of the states are deadlocks.
    pub(crate) fn deadlocks(&self) -> u64 {
        self.marks().iter().filter(|&marks| marks & DEADLOCK != 0).count() as u64
    }

    /// The least goal among the expanded `states`, with `false`, or else their least troubled one.
    pub(crate) fn least_stop<'a>(&self, states: &'a [u64]) -> Option<(bool, &'a [u64])> {
        let marked = self.marks().iter().zip(states.chunks_exact(states.len() / self.states));
        let stops = marked.filter(|(marks, _)| *marks & (GOAL | TROUBLE) != 0);
        stops.map(|(marks, state)| (marks & GOAL == 0, state)).min()
    }

    /// A record for each transition.
    #[inline]
    pub(crate) fn records(&self) -> &[u64] {
        &self.output.words[..self.output.filled]
    }
}
