// What all kernels share. `Control` mirrors the Rust type of that name.

struct Control {
    queue_mask: u32,
    queue_shard_bits: u32,
    shard_slots: u32,
    record_capacity: u32,
    largest_batch: u32,
    table_end: u32,
    keep: u32,
    inserting: u32,
    two: u32,
    fuel: u32,
    status: u32,
    level_start: u32,
    level_end: u32,
    head: u32,
    batch: u32,
    batch_limit: u32,
    admitted: u32,
    logged: u32,
    tail: atomic<u32>,
    records: atomic<u32>,
    deadlocks: atomic<u32>,
    flags: atomic<u32>,
    log: array<Round>,
}

struct Round {
    level_end: u32,
    transitions: u32,
    deadlocks: u32,
}

@group(0) @binding(0) var<storage, read_write> control: Control;

// Mesa's software device ends all loops of a thread after 65,535 rounds, without a word.
// If that has happened, this loop ends early too.
fn check_loops() {
    if SOFTWARE {
        var value = 1u;
        for (var round = 0u; round < control.two; round++) {
            value = value * value + 1u;
        }
        if value != 5u {
            atomicOr(&control.flags, CUT_SHORT);
        }
    }
}
