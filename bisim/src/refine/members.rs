//! Which states are in which block, and the splitting of blocks.
//!
//! Each block lists its states in a stretch of one array. A round lines its dirty states up at the end of that array
//! and sorts them into groups there, which become the new blocks' lists. A state that moves stays on its old list
//! as a stale entry, until the array is full and all lists are made anew.

use super::{Blocks, History};
use fixedbitset::FixedBitSet;
use reglue_lts::{State, memory};

/// How far ahead a loop prefetches.
const AHEAD: usize = 16;

/// The dirty states of one block, as they follow each other in the line.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) block: u32,
    pub(super) len: u32,
}

#[derive(Clone, Copy)]
struct Block {
    size: u32,
    start: u32,
    /// The length of its list, stale entries included.
    listed: u32,
    /// Scratch for lining up; 0 between rounds.
    cursor: u32,
}

pub(super) struct Members {
    block_of: Vec<u32>,
    blocks: Vec<Block>,
    lists: Vec<State>,
    /// Where this round's line starts in `lists`.
    line: usize,
    /// How many states are *open*: not alone in their block.
    open_states: usize,
    /// The open blocks in the order of their lists, as long as those are sorted and have no stale entries.
    tidy: Option<Vec<u32>>,
    history: Option<History>,
}

impl Members {
    pub(super) fn one_block(states: usize, keeps_history: bool) -> Self {
        let mut lists = memory::with_capacity((2 * states).min(u32::MAX as usize));
        lists.extend(0..states as State);
        let mut blocks = memory::with_capacity(states);
        blocks.push(Block { size: states as u32, start: 0, listed: states as u32, cursor: 0 });
        Members {
            block_of: memory::zeroed(states),
            blocks,
            lists,
            line: 0,
            open_states: states,
            tidy: Some(vec![0]),
            history: keeps_history.then(History::new),
        }
    }

    pub(super) fn into_blocks(self) -> Blocks {
        Blocks { of: self.block_of, count: self.blocks.len(), history: self.history }
    }

    pub(super) fn count(&self) -> u32 {
        self.blocks.len() as u32
    }

    pub(super) fn open_states(&self) -> usize {
        self.open_states
    }

    #[inline]
    pub(super) fn block_of(&self, state: State) -> u32 {
        self.block_of[state as usize]
    }

    #[inline]
    pub(super) fn is_open(&self, state: State) -> bool {
        self.blocks[self.block_of(state) as usize].size > 1
    }

    #[inline]
    pub(super) fn prefetch(&self, state: State) {
        memory::prefetch(&self.block_of, state as usize);
    }

    pub(super) fn separates(&self, [a, b]: [State; 2]) -> bool {
        self.block_of(a) != self.block_of(b)
    }

    /// The list of a block, which is exact if the last round made it.
    #[inline]
    pub(super) fn listed(&self, block: u32) -> &[State] {
        let Block { start, listed, .. } = self.blocks[block as usize];
        &self.lists[start as usize..][..listed as usize]
    }

    /// The block of each state, and the states that are lined up.
    pub(super) fn line(&mut self) -> (&[u32], &mut [State]) {
        (&self.block_of, &mut self.lists[self.line..])
    }

    /// Lines up every open state.
    pub(super) fn line_up_all(&mut self, segments: &mut Vec<Segment>) {
        let mut open = self.tidy.take().unwrap_or_else(|| self.make_lists());
        segments.clear();
        let mut end = 0;
        for block in open.drain(..) {
            let Block { start, size, .. } = self.blocks[block as usize];
            if start as usize != end {
                self.lists.copy_within(start as usize..(start + size) as usize, end);
            }
            end += size as usize;
            segments.push(Segment { block, len: size });
        }
        self.lists.truncate(end);
        self.line = 0;
        self.tidy = Some(open);
    }

    /// Lines up the open states of `dirty`. The states of one block keep their order.
    pub(super) fn line_up(&mut self, dirty: &[State], segments: &mut Vec<Segment>) {
        if self.lists.len() + dirty.len() > self.lists.capacity() {
            self.make_lists();
        }
        self.tidy = None;
        self.line = self.lists.len();
        segments.clear();
        for (position, &state) in dirty.iter().enumerate() {
            if let Some(&coming) = dirty.get(position + AHEAD) {
                memory::prefetch(&self.blocks, self.block_of(coming) as usize);
            }
            let number = self.block_of(state);
            let block = &mut self.blocks[number as usize];
            if block.size > 1 {
                if block.cursor == 0 {
                    segments.push(Segment { block: number, len: 0 });
                }
                block.cursor += 1;
                self.lists.push(state);
            }
        }
        let mut end = self.line as u32;
        for segment in segments.iter_mut() {
            segment.len = std::mem::replace(&mut self.blocks[segment.block as usize].cursor, end);
            end += segment.len;
        }
        if segments.len() > 1 {
            for &state in dirty {
                let block = &mut self.blocks[self.block_of[state as usize] as usize];
                if block.size > 1 {
                    self.lists[block.cursor as usize] = state;
                    block.cursor += 1;
                }
            }
        }
        segments.iter().for_each(|segment| self.blocks[segment.block as usize].cursor = 0);
    }

    /// Makes the lists of the open blocks anew, and gives those blocks.
    fn make_lists(&mut self) -> Vec<u32> {
        let (mut open, mut end) = (Vec::new(), 0);
        for (number, block) in (0..).zip(&mut self.blocks).filter(|(_, block)| block.size > 1) {
            (block.start, block.listed) = (end, 0);
            end += block.size;
            open.push(number);
        }
        self.lists.truncate(end as usize);
        for (state, &block) in (0..).zip(&self.block_of) {
            let block = &mut self.blocks[block as usize];
            if block.size > 1 {
                self.lists[(block.start + block.listed) as usize] = state;
                block.listed += 1;
            }
        }
        open
    }

    /// Splits each lined-up block into its clean states and its groups, whose `sizes` follow each other as in the line.
    /// Gives the number of states that moved.
    pub(super) fn split(
        &mut self,
        segments: &[Segment],
        mut sizes: &[u32],
        dirty: Option<&FixedBitSet>,
    ) -> usize {
        let (mut start, mut moved) = (self.line as u32, 0);
        for &Segment { block, len } in segments {
            let (mut count, mut covered, mut largest) = (0, 0, 0);
            while covered < len {
                covered += sizes[count];
                largest = if sizes[count] > sizes[largest] { count } else { largest };
                count += 1;
            }
            let groups = sizes.split_off(..count).unwrap_or_default();
            let old = self.blocks[block as usize];
            let clean = old.size - len;
            let stays = (groups[largest] > clean).then_some(largest);
            self.blocks[block as usize].size = clean;
            for (group, &size) in groups.iter().enumerate() {
                let number = if stays == Some(group) {
                    self.blocks[block as usize] = Block { size, start, listed: size, cursor: 0 };
                    block
                } else {
                    self.add_block(block, start, size)
                };
                if let Some(open) = self.tidy.as_mut().filter(|_| size > 1) {
                    open.push(number);
                }
                self.open_states -= usize::from(size == 1);
                start += size;
            }
            if let Some(is_dirty) = dirty.filter(|_| stays.is_some() && clean > 0) {
                let mut end = old.start as usize;
                for position in old.start as usize..(old.start + old.listed) as usize {
                    let state = self.lists[position];
                    self.lists[end] = state;
                    end += usize::from(
                        self.block_of(state) == block && !is_dirty.contains(state as usize),
                    );
                }
                self.add_block(block, old.start, clean);
            }
            self.open_states -= usize::from(clean == 1);
            moved += (old.size - self.blocks[block as usize].size) as usize;
        }
        self.history.take_if(|history| !history.end_round());
        moved
    }

    #[inline]
    fn add_block(&mut self, parent: u32, start: u32, size: u32) -> u32 {
        let number = self.count();
        self.blocks.push(Block { size, start, listed: size, cursor: 0 });
        for &state in &self.lists[start as usize..][..size as usize] {
            self.block_of[state as usize] = number;
        }
        if let Some(history) = &mut self.history {
            history.add_block(parent);
        }
        number
    }
}
