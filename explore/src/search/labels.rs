//! Turns fired steps into the labels of an LTS, writing each text once.

use crate::program::Program;
use reglue_lts::{Label, Labels};
use rustc_hash::FxHashMap;

/// The labels met so far, in the order in which they were met.
pub(crate) struct Labeller<'a> {
    program: &'a Program,
    labels: Labels,
    /// For each step, its label if that shows no value.
    fixed: Vec<Option<Label>>,
    /// For each step, its label for each list of values.
    varying: Vec<FxHashMap<Box<[i32]>, Label>>,
}

impl<'a> Labeller<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        let steps = program.steps.len();
        let (fixed, varying) = (vec![None; steps], vec![FxHashMap::default(); steps]);
        Labeller { program, labels: Labels::default(), fixed, varying }
    }

    /// The label of a step that shows no value, once it has been met.
    #[inline]
    pub(crate) fn fixed(&self, step: usize) -> Option<Label> {
        self.fixed[step]
    }

    /// How many values the label of a step shows.
    pub(crate) fn values_of(&self, step: usize) -> usize {
        self.program.steps[step].action.values().count()
    }

    #[inline]
    pub(crate) fn label(&mut self, step: usize, values: &[i32]) -> Label {
        (self.fixed[step].or_else(|| self.varying[step].get(values).copied()))
            .unwrap_or_else(|| self.add(step, values))
    }

    #[cold]
    fn add(&mut self, step: usize, values: &[i32]) -> Label {
        let label = self.labels.intern(&self.program.steps[step].action.render(values));
        if values.is_empty() {
            self.fixed[step] = Some(label);
        } else {
            self.varying[step].insert(values.into(), label);
        }
        label
    }

    pub(crate) fn finish(self) -> Labels {
        self.labels
    }
}
