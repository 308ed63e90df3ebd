//! The queue and the table of a search. Each is a row of equal shards, and grows on the device.

use super::control::TABLE_GROUP;
use super::device::{Bound, Gpu};
use super::wgsl::Shape;
use reglue_base::{Budget, Limit};
use std::ops::Range;
use wgpu::Buffer;

/// The most bytes that are copied to the host at a time.
const LONGEST_READ: u64 = 32 << 20;

/// Equal buffers, each with so many states or slots.
#[derive(Clone)]
pub(super) struct Shards {
    pub(super) buffers: Vec<Buffer>,
    pub(super) each: u64,
}

impl Shards {
    pub(super) fn capacity(&self) -> u64 {
        self.each * self.buffers.len() as u64
    }

    /// A ring for at least `states` states, in a power of two of at most `most` shards.
    pub(super) fn queue(
        (gpu, shape, budget): (&Gpu, Shape, &Budget),
        states: u64,
        most: usize,
    ) -> Result<Self, Limit> {
        let states = states.next_power_of_two();
        let each = states.min(1 << (gpu.room.shard / shape.state_bytes()).max(1).ilog2());
        let count = (states / each) as usize;
        if count > most || states > 1 << 31 {
            return Err(Limit::Size("the queue has outgrown what this GPU can bind".into()));
        }
        Ok(Shards { buffers: gpu.allocate(count, each * shape.state_bytes(), budget)?, each })
    }

    /// A table of `slots` slots or, if that takes more than `most` shards, of what those hold.
    pub(super) fn table(
        (gpu, shape, budget): (&Gpu, Shape, &Budget),
        slots: Range<u64>,
        most: usize,
    ) -> Result<Self, Limit> {
        let largest = (gpu.room.shard / shape.slot_bytes()).max(1);
        let wanted = slots.end.min(largest * most as u64);
        if wanted < slots.start {
            return Err(Limit::Size("the table has outgrown what this GPU can bind".into()));
        }
        let count = wanted.div_ceil(largest);
        let each = wanted.div_ceil(count);
        let buffers = gpu.allocate(count as usize, each * shape.slot_bytes(), budget)?;
        Ok(Shards { buffers, each })
    }

    /// Fills this ring with copies of a smaller one, so that every position keeps its state.
    pub(super) fn repeat(&self, gpu: &Gpu, smaller: &Shards) -> Result<(), Limit> {
        let (mut commands, bytes) = (gpu.encoder(), smaller.buffers[0].size());
        let places = (self.buffers.iter())
            .flat_map(|to| (0..to.size() / bytes).map(move |piece| (to, piece * bytes)));
        for ((to, offset), from) in places.zip(smaller.buffers.iter().cycle()) {
            commands.copy_buffer_to_buffer(from, 0, to, offset, bytes);
        }
        gpu.run(commands)
    }

    /// Runs the kernel `refill` over each shard of this table, and lets go of it.
    pub(super) fn drain(self, gpu: &Gpu, refill: impl Fn(&Buffer) -> Bound) -> Result<(), Limit> {
        let groups = self.each.div_ceil(TABLE_GROUP.into()) as u32;
        let across = groups.min(gpu.groups);
        self.buffers.into_iter().try_for_each(|shard| {
            let mut commands = gpu.encoder();
            refill(&shard)
                .select(&mut commands.begin_compute_pass(&Default::default()))
                .dispatch_workgroups(across, groups.div_ceil(across), 1);
            gpu.run(commands)
        })
    }

    /// The states at `positions` of this ring, each padded with zeros to `stride` words.
    pub(super) fn states(
        &self,
        (gpu, shape, budget): (&Gpu, Shape, &Budget),
        mut positions: Range<u64>,
        stride: usize,
    ) -> Result<Vec<u64>, Limit> {
        let (bytes, length) = (shape.state_bytes(), (positions.end - positions.start) as usize);
        budget.reserve((8 * length * stride) as u64)?;
        let mut states = vec![0u64; length * stride];
        let mut places = states.chunks_exact_mut(stride);
        while !positions.is_empty() {
            let at = positions.start % self.capacity();
            let (shard, first) = (&self.buffers[(at / self.each) as usize], at % self.each);
            let most = (self.each - first).min(LONGEST_READ.div_ceil(bytes));
            let count = most.min(positions.end - positions.start);
            gpu.read(gpu.encoder(), shard, (first * bytes, count * bytes), |read| {
                for (state, place) in read.chunks_exact(bytes as usize).zip(&mut places) {
                    bytemuck::cast_slice_mut(&mut place[..shape.words]).copy_from_slice(state);
                }
            })?;
            positions.start += count;
        }
        Ok(states)
    }
}
