//! The sources of the transitions into each state.

use crate::contract::Contracted;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, State, memory};

pub(super) struct Predecessors {
    /// With silent steps to skip, each state has two rows: the visible sources, then the silent ones.
    skips: bool,
    offsets: Vec<u32>,
    sources: Vec<State>,
}

impl Predecessors {
    /// Leaves out the sources that do not matter.
    pub(super) fn new(
        system: &Contracted,
        matters: impl Fn(State) -> bool,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (lts, skips) = (&*system.lts, system.skips);
        let rows = lts.state_count() << u8::from(skips);
        budget.reserve(4 * (rows + lts.edges().len()) as u64)?;
        let row = |edge: &Edge| {
            ((edge.target as usize) << u8::from(skips))
                + usize::from(skips && edge.label == Label::TAU)
        };
        let kept = || lts.states().filter(|&state| matters(state));
        // Shifted by one, each row's fill position ends up as the next row's start.
        let mut offsets: Vec<u32> = memory::zeroed(rows + 2);
        kept().for_each(|source| {
            lts.outgoing(source).iter().for_each(|edge| offsets[row(edge) + 2] += 1)
        });
        let mut total = 0;
        for offset in &mut offsets {
            total += *offset;
            *offset = total;
        }
        let mut sources = memory::zeroed(total as usize);
        for source in kept() {
            for edge in lts.outgoing(source) {
                let next = &mut offsets[row(edge) + 1];
                sources[*next as usize] = source;
                *next += 1;
            }
        }
        Ok(Predecessors { skips, offsets, sources })
    }

    pub(super) fn skips(&self) -> bool {
        self.skips
    }

    /// Starts to load the rows of some of the targets that are coming up.
    #[inline]
    pub(super) fn prefetch(&self, coming: &[State]) {
        const AHEAD: usize = 12;
        if let Some(&far) = coming.get(2 * AHEAD) {
            let row = |target| (target as usize) << u8::from(self.skips);
            memory::prefetch(&self.offsets, row(far));
            memory::prefetch(&self.sources, self.offsets[row(coming[AHEAD])] as usize);
        }
    }

    #[inline]
    pub(super) fn visible(&self, target: State) -> &[State] {
        self.row((target as usize) << u8::from(self.skips))
    }

    #[inline]
    pub(super) fn silent(&self, target: State) -> &[State] {
        if self.skips { self.row(2 * target as usize + 1) } else { &[] }
    }

    #[inline]
    fn row(&self, row: usize) -> &[State] {
        &self.sources[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}
