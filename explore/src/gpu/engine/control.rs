//! The block of words through which the host and the kernels steer a search.

use bytemuck::{Pod, Zeroable};

macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(super) const $name: u32 = $value;)*
        /// The constants above, for the shaders.
        pub(super) const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

shared_constants! {
    /// A status: the next round may start.
    RUNNING = 0;
    /// A status: the queue is empty.
    DONE = 1;
    /// A status: the fuel is spent.
    RESTING = 2;
    /// A status: [`STOP`] or [`CUT_SHORT`] has been raised.
    STOPPED = 3;
    /// A status: the table or the queue might not hold the records.
    NEEDS_ROOM = 4;
    /// A status: one state has more transitions than there are records.
    NEEDS_RECORDS = 5;

    /// A flag: a state is a goal, has a runtime error, or has a successor that does not fit the layout.
    STOP = 1;
    /// A flag: the batch has more transitions than there are records.
    OVERFLOW = 2;
    /// A flag: the device has not run a loop to its end.
    CUT_SHORT = 4;

    /// The threads in a group that expands states.
    EXPAND_GROUP = 128;
    /// The threads in a group that works on the table.
    TABLE_GROUP = 256;
}

/// Positions count the states in the order in which they were queued, and wrap round.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Control {
    /// The queue is a ring of this many states plus one.
    pub(super) queue_mask: u32,
    pub(super) queue_shard_bits: u32,
    pub(super) shard_slots: u32,
    pub(super) record_capacity: u32,
    pub(super) largest_batch: u32,
    /// The position at which the table is full.
    pub(super) table_end: u32,
    /// Whether the ring keeps the earlier levels.
    pub(super) keep: u32,
    /// Whether the records are inserted, and so need room.
    pub(super) inserting: u32,
    /// 2, which the shader compiler does not know.
    pub(super) two: u32,
    /// The states and transitions after which a submission rests, since drivers reset a busy device.
    pub(super) fuel: u32,
    pub(super) status: u32,
    pub(super) level_start: u32,
    pub(super) level_end: u32,
    /// The position of the batch.
    pub(super) head: u32,
    pub(super) batch: u32,
    pub(super) batch_limit: u32,
    /// How many records are to be inserted.
    pub(super) admitted: u32,
    /// How many [`Round`]s follow this block.
    pub(super) logged: u32,
    /// The position of the next new state.
    pub(super) tail: u32,
    /// The transitions and deadlocks of the batch.
    pub(super) records: u32,
    pub(super) deadlocks: u32,
    pub(super) flags: u32,
}

/// A batch that was admitted.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Round {
    /// The position at which its level ends.
    pub(super) level_end: u32,
    pub(super) transitions: u32,
    pub(super) deadlocks: u32,
}
