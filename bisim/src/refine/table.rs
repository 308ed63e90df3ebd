//! The distinct signatures of one block, each of which stands for a group of its states.

use reglue_lts::memory;

/// A label in the high half, and a block or group in the low.
pub(super) type Step = u64;
/// The high half of a silent step inside the block. It sorts last.
pub(super) const INERT: Step = (u32::MAX as Step) << 32;
/// The group of the states that are not dirty.
pub(super) const CLEAN: u32 = 0;

/// Groups count from 1.
#[derive(Default)]
pub(super) struct Signatures {
    steps: Vec<Step>,
    /// Indexed by group. Each one's steps start where those of the one before end.
    groups: Vec<Group>,
    /// Open addressing: a signature's hash with its group, or zeros.
    table: Vec<[u32; 2]>,
    hashed: usize,
}

#[derive(Clone, Copy, Default)]
struct Group {
    end: u32,
    /// The first group whose last step leads to this one, or 0. It is found from here, which is in the cache, and is not hashed.
    first_above: u32,
}

impl Signatures {
    /// Makes room for the steps of a large block at once.
    pub(super) fn clear(&mut self, states: usize) {
        if states > self.groups.capacity() {
            self.groups = memory::with_capacity(states + 1);
            self.steps = memory::with_capacity(4 * states);
        }
        self.steps.clear();
        self.groups.clear();
        self.groups.push(Group::default());
        self.table.clear();
        self.table.resize((4 * states).next_power_of_two().min(64), [0; 2]);
        self.hashed = 0;
    }

    pub(super) fn count(&self) -> usize {
        self.groups.len() - 1
    }

    pub(super) fn is_large(&self) -> bool {
        self.table.len() > 1 << 15
    }

    /// Starts to load the place of a signature with these steps, if none of them repeats.
    pub(super) fn prefetch(&self, steps: &[Step]) {
        memory::prefetch(&self.table, hash(steps) as usize & (self.table.len() - 1));
    }

    /// The group of a state with these steps, which are sorted and distinct.
    #[inline]
    pub(super) fn group(&mut self, signature: &[Step]) -> u32 {
        // A group that the state could join has steps to all its other groups, so it is the last of them.
        if let Some((&last, others)) = signature.split_last()
            && last > INERT
        {
            let (below, steps_below) = (last as u32, self.of(last as u32));
            if others.len() <= steps_below.len()
                && others.iter().all(|step| steps_below.binary_search(step).is_ok())
            {
                return below;
            }
            match self.groups[below as usize].first_above {
                0 => {
                    self.groups[below as usize].first_above = self.groups.len() as u32;
                    return self.add(signature);
                }
                above if self.of(above).iter().eq(signature) => return above,
                _ => {}
            }
        }
        let (hash, mask) = (hash(signature), self.table.len() - 1);
        let mut slot = hash as usize & mask;
        while let [found, group @ (1..)] = self.table[slot] {
            if found == hash && self.of(group).iter().eq(signature) {
                return group;
            }
            slot = (slot + 1) & mask;
        }
        self.table[slot] = [hash, self.groups.len() as u32];
        self.hashed += 1;
        if 2 * self.hashed > mask {
            self.grow();
        }
        self.add(signature)
    }

    #[inline]
    fn of(&self, group: u32) -> &[Step] {
        &self.steps
            [self.groups[group as usize - 1].end as usize..self.groups[group as usize].end as usize]
    }

    #[inline]
    fn add(&mut self, signature: &[Step]) -> u32 {
        self.steps.extend(signature.iter().copied());
        self.groups.push(Group { end: self.steps.len() as u32, first_above: 0 });
        self.count() as u32
    }

    #[cold]
    fn grow(&mut self) {
        let mut table: Vec<[u32; 2]> = memory::zeroed(2 * self.table.len());
        let mask = table.len() - 1;
        for &entry in self.table.iter().filter(|[_, group]| *group != 0) {
            let mut slot = entry[0] as usize & mask;
            while table[slot][1] != 0 {
                slot = (slot + 1) & mask;
            }
            table[slot] = entry;
        }
        self.table = table;
    }
}

/// The order of the steps does not matter. Tests make most hashes collide.
#[inline]
fn hash(steps: &[Step]) -> u32 {
    let mix = |word: u64| {
        let product = u128::from(word ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(steps.iter().fold(0, |sum: u64, &step| sum.wrapping_add(mix(step)))) as u32
        & if cfg!(test) { 3 } else { !0 }
}
