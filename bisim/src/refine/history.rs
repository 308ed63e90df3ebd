//! The partition after each round, kept as the tree of splits.

/// Past this many rounds, a formula would be nested too deeply to read.
const MOST_ROUNDS: usize = 400;

/// Blocks are numbered as they arise, and a state's block has at most log n ancestors.
pub(crate) struct History {
    /// The block that each block was split off.
    parent: Vec<u32>,
    /// How many blocks there were after each round; round 0 leaves one.
    counts: Vec<u32>,
}

impl History {
    pub(super) fn new() -> Self {
        History { parent: vec![0], counts: vec![1] }
    }

    pub(super) fn add_block(&mut self, parent: u32) {
        self.parent.push(parent);
    }

    /// False once there are too many rounds to keep.
    pub(super) fn end_round(&mut self) -> bool {
        self.counts.push(self.parent.len() as u32);
        self.counts.len() <= MOST_ROUNDS
    }

    /// The block that held the states of `block` after `round`.
    pub(crate) fn ancestor(&self, mut block: u32, round: usize) -> u32 {
        while block >= self.counts[round] {
            block = self.parent[block as usize];
        }
        block
    }

    /// The round that parted two different blocks.
    pub(crate) fn parting(&self, mut a: u32, mut b: u32) -> usize {
        let mut first = a;
        while a != b {
            first = a.max(b);
            (a, b) = (self.parent[first as usize], a.min(b));
        }
        self.counts.partition_point(|&count| count <= first)
    }
}
