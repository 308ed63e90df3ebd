//! Puts the shaders together: fixed parts, the accessors of sharded buffers, and a model's steps.

mod fields;
mod steps;
mod values;

pub(super) use steps::Steps;

use super::control::CONSTANTS;

/// The binding of the first shard of the queue. Those of the table follow the queue's.
pub(super) const FIRST_SHARD: u32 = 3;
/// Records of more words do not stay in registers.
const LONGEST_STAGED: usize = 8;
/// Every device gives a group 16 KiB.
const STAGE_WORDS: usize = 2000;

/// The sizes that are compiled into the shaders.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The 64-bit words of a state, and of what is written for a transition.
    pub(super) words: usize,
    pub(super) record: usize,
    /// Whether a slot also holds the position of its state.
    pub(super) numbered: bool,
    pub(super) software: bool,
}

impl Shape {
    /// The 32-bit words of a key.
    fn key(self) -> usize {
        if self.words == 1 { 2 } else { (64 * self.words).div_ceil(31) }
    }

    pub(super) fn slot_bytes(self) -> u64 {
        4 * (self.key() as u64 + u64::from(self.numbered))
    }

    pub(super) fn state_bytes(self) -> u64 {
        8 * self.words as u64
    }

    pub(super) fn record_bytes(self) -> u64 {
        8 * self.record as u64
    }

    /// The kernel `expand`.
    pub(super) fn expand(self, steps: &Steps, queue_shards: usize) -> String {
        let output = match self.record {
            ..=LONGEST_STAGED => include_str!("../shaders/staged.wgsl"),
            _ => include_str!("../shaders/direct.wgsl"),
        };
        let fixed = include_str!("../shaders/expand.wgsl");
        [&self.sizes(), &prelude(self.software), &queue(queue_shards), fixed, output, &steps.code]
            .concat()
    }

    /// The kernels `insert`, `locate` and `refill`.
    pub(super) fn table(self, queue_shards: usize, table_shards: usize) -> String {
        let first = FIRST_SHARD as usize + queue_shards;
        let each = |statement: &str| switch("shard", table_shards, statement);
        let claim = "let claim = atomicCompareExchangeWeak(&table#[at], 0u, bits);
            return vec2(claim.old_value, u32(claim.exchanged));";
        let table = format!(
            "const TABLE_SHARDS = {table_shards}u;\n{}\
            fn table_load(shard: u32, at: u32) -> u32 {{ {} }}\n\
            fn table_store(shard: u32, at: u32, bits: u32) {{ {} }}\n\
            fn table_claim(shard: u32, at: u32, bits: u32) -> vec2<u32> {{ {} }}\n",
            bindings("table", "atomic<u32>", first, table_shards),
            each("return atomicLoad(&table#[at]);"),
            each("atomicStore(&table#[at], bits);"),
            each(claim),
        );
        let fixed = include_str!("../shaders/table.wgsl");
        [&self.sizes(), &prelude(self.software), &queue(queue_shards), &table, fixed].concat()
    }

    fn sizes(self) -> String {
        constants([
            ("WORDS", self.words as u32),
            ("RECORD", self.record as u32),
            ("KEY", self.key() as u32),
            ("SLOT", self.slot_bytes() as u32 / 4),
            ("STAGE", (STAGE_WORDS / self.record) as u32),
        ])
    }
}

/// The kernels `plan` and `admit`.
pub(super) fn schedule() -> String {
    prelude(false) + include_str!("../shaders/schedule.wgsl")
}

fn prelude(software: bool) -> String {
    let (shared, control) =
        (constants(CONSTANTS.iter().copied()), include_str!("../shaders/control.wgsl"));
    format!("const SOFTWARE = {software};\n{shared}{control}")
}

fn constants<'a>(values: impl IntoIterator<Item = (&'a str, u32)>) -> String {
    values.into_iter().map(|(name, value)| format!("const {name} = {value}u;\n")).collect()
}

fn queue(shards: usize) -> String {
    let shard = "(position & control.queue_mask) >> control.queue_shard_bits";
    let at = "let at = (position & ((1u << control.queue_shard_bits) - 1u)) * WORDS + word;";
    format!(
        "{}fn queue_load(position: u32, word: u32) -> vec2<u32> {{ {at} {} }}\n\
        fn queue_store(position: u32, word: u32, bits: vec2<u32>) {{ {at} {} }}\n",
        bindings("queue", "vec2<u32>", FIRST_SHARD as usize, shards),
        switch(shard, shards, "return queue#[at];"),
        switch(shard, shards, "queue#[at] = bits;"),
    )
}

fn bindings(name: &str, element: &str, first: usize, shards: usize) -> String {
    let declare = |shard| {
        let binding = first + shard;
        format!(
            "@group(0) @binding({binding}) var<storage, read_write> {name}{shard}: array<{element}>;\n"
        )
    };
    (0..shards).map(declare).collect()
}

/// Runs `statement` with the number of the shard in place of `#`.
fn switch(selector: &str, shards: usize, statement: &str) -> String {
    let on = |shard: usize| statement.replace('#', &shard.to_string());
    if shards == 1 {
        return on(0);
    }
    let cases: String =
        (1..shards).map(|shard| format!("case {shard}u {{ {} }}\n", on(shard))).collect();
    format!("switch {selector} {{\n{cases}default {{ {} }} }}", on(0))
}
