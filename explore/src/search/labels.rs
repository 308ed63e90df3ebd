//! Turns fired steps into the labels of an LTS, writing each text once.

use crate::program::Program;
use reglue_lts::{Label, Labels};
use rustc_hash::FxHashMap;

/// A label that shows one value below this is found without hashing.
const SMALL: usize = 1 << 12;

/// The labels met so far, in the order in which they were met.
pub(crate) struct Labeller<'a> {
    program: &'a Program,
    labels: Labels,
    /// For each step, how many values its label shows.
    shown: Vec<usize>,
    /// For each step, its label if that shows no value, or by its one small value.
    simple: Vec<Vec<Option<Label>>>,
    /// For each step, its label for each other list of values.
    varying: Vec<FxHashMap<Box<[i32]>, Label>>,
}

impl<'a> Labeller<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        let steps = program.steps.len();
        let (simple, varying) = (vec![Vec::new(); steps], vec![FxHashMap::default(); steps]);
        let shown = program.steps.iter().map(|step| step.action.values().count()).collect();
        Labeller { program, labels: Labels::default(), shown, simple, varying }
    }

    /// How many values the label of a step shows.
    #[inline]
    pub(crate) fn values_of(&self, step: usize) -> usize {
        self.shown[step]
    }

    #[inline]
    pub(crate) fn label(&mut self, step: usize, values: &[i32]) -> Label {
        let known = match simple_place(values) {
            Some(place) => self.simple[step].get(place).copied().flatten(),
            None => self.varying[step].get(values).copied(),
        };
        known.unwrap_or_else(|| self.add(step, values))
    }

    #[cold]
    fn add(&mut self, step: usize, values: &[i32]) -> Label {
        let label = self.labels.intern(&self.program.steps[step].action.render(values));
        if let Some(place) = simple_place(values) {
            let simple = &mut self.simple[step];
            simple.resize(simple.len().max(place + 1), None);
            simple[place] = Some(label);
        } else {
            self.varying[step].insert(values.into(), label);
        }
        label
    }

    pub(crate) fn finish(self) -> Labels {
        self.labels
    }
}

#[inline]
fn simple_place(values: &[i32]) -> Option<usize> {
    match *values {
        [] => Some(0),
        [value] => usize::try_from(value).ok().filter(|&value| value < SMALL),
        _ => None,
    }
}
