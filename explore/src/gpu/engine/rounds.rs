//! Breadth-first search on the device. The host only submits rounds, and makes room when asked.
//!
//! A round is four dispatches: plan a batch, expand it into records, admit those, insert them.

use super::control::*;
use super::device::{Bound, Gpu, Kernel, TABLES, failed};
use super::storage::Shards;
use super::wgsl::{self, FIRST_SHARD, Shape, Steps};
use super::{COMPILING, DeviceKind, GROWING};
use crate::packed::Layout;
use crate::search::job::EXPLORING;
use crate::search::{Counts, Engine, Job};
use bytemuck::Zeroable;
use reglue_base::{Budget, Limit};
use wgpu::{Buffer, CommandEncoder};

/// The rounds of one submission. Those after a pause do nothing, but still take microseconds.
const ROUNDS: std::ops::RangeInclusive<usize> = 8..=1024;
const CONTROL_BYTES: u64 = (size_of::<Control>() + *ROUNDS.end() * size_of::<Round>()) as u64;

/// What a search leaves on the device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    /// The last level, and the earlier ones if the queue happens to hold them.
    Frontier,
    Levels,
    /// Every level, and for each state its position.
    Numbers,
}

/// How a search has ended.
pub(super) struct Swept {
    /// With a stop, the states up to its level, and the rest from before that level.
    pub(super) counts: Counts,
    /// Whether the last level has a state to stop at.
    pub(super) stopped: bool,
    /// The position at which each level starts, and then where the last one ends.
    pub(super) bounds: Vec<u64>,
}

pub(super) struct Search<'a> {
    gpu: &'a Gpu,
    budget: &'a Budget,
    pub(super) shape: Shape,
    steps: Steps,
    initial: Vec<u64>,
    control: Control,
    /// How many states have been queued.
    states: u64,
    /// Whether the queue still holds all of them.
    pub(super) intact: bool,
    /// How many sixteenths of its slots the table may fill.
    load: u64,
    queue: Shards,
    table: Shards,
    buffers: Buffers,
    /// Each is dropped when the shards that it was compiled for change in number.
    expand: Option<[Kernel; 1]>,
    table_kernels: Option<[Kernel; 3]>,
    schedule: [Bound; 2],
}

struct Buffers {
    control: Buffer,
    groups: Buffer,
    records: Buffer,
    tables: Buffer,
}

const COMFORTABLE: u64 = 10;
const CROWDED: u64 = 14;

#[derive(Clone, Copy)]
enum TableKernel {
    Insert,
    Locate,
    Refill,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        (gpu, budget): (&'a Gpu, &'a Budget),
        job: &Job<'_>,
        layout: &Layout,
        keep: Keep,
    ) -> Result<Self, Limit> {
        let (numbered, start) = (keep == Keep::Numbers, gpu.room.start);
        budget.report(COMPILING, 0, 0)?;
        let steps = Steps::new(job, layout, numbered)?;
        let software = gpu.kind == DeviceKind::Software;
        let shape = Shape { words: layout.words(), record: steps.record, numbered, software };
        let buffers = Buffers {
            control: gpu.buffer(CONTROL_BYTES, budget)?,
            groups: gpu.buffer(12, budget)?,
            records: gpu.buffer(start.next_multiple_of(shape.record_bytes()), budget)?,
            tables: gpu.buffer(4 * steps.tables.len().max(1) as u64, budget)?,
        };
        gpu.write(&buffers.tables, &steps.tables);
        let bindings = [(0, &buffers.control), (1, &buffers.groups)];
        let schedule = gpu.compile(&wgsl::schedule(), ["plan", "admit"], &bindings)?;
        let schedule = schedule.map(|kernel| gpu.bind(&kernel, &bindings));
        let queue = Shards::queue((gpu, shape, budget), start.div_ceil(shape.state_bytes()), 1)?;
        let slots = 2..start.div_ceil(shape.slot_bytes()).max(2);
        let table = Shards::table((gpu, shape, budget), slots, gpu.room.shards - 1)?;
        let keep = u32::from(keep != Keep::Frontier);
        Ok(Search {
            gpu,
            budget,
            shape,
            steps,
            initial: layout.pack(&job.program.initial()).expect("the initial values are expected"),
            control: Control { keep, two: 2, batch_limit: 1 << 10, ..Control::zeroed() },
            states: 0,
            intact: true,
            load: COMFORTABLE,
            queue,
            table,
            buffers,
            expand: None,
            table_kernels: None,
            schedule,
        })
    }

    /// Searches from the initial state, until the queue is empty or a level has a state to stop at.
    pub(super) fn sweep(&mut self) -> Result<Swept, Limit> {
        self.start()?;
        let mut counts = Counts { engine: Engine::Gpu, ..Counts::default() };
        let (mut before, mut bounds, mut rounds) = (counts, vec![0], *ROUNDS.start());
        loop {
            self.compile()?;
            self.budget.report(EXPLORING, self.states, counts.transitions)?;
            let log = self.submit(rounds, TableKernel::Insert)?;
            rounds = (2 * log.len()).clamp(*ROUNDS.start(), *ROUNDS.end());
            let current = Round { level_end: self.control.level_end, ..Round::zeroed() };
            for round in log.iter().chain([&current]) {
                let size = round.level_end.wrapping_sub(counts.states as u32);
                if size > 0 {
                    counts.states += u64::from(size);
                    before = counts;
                    bounds.push(counts.states);
                }
                counts.transitions += u64::from(round.transitions);
                counts.deadlocks += u64::from(round.deadlocks);
            }
            match self.control.status {
                DONE => return Ok(Swept { counts, stopped: false, bounds }),
                STOPPED => return Ok(Swept { counts: before, stopped: true, bounds }),
                NEEDS_ROOM => self.make_room(counts.transitions)?,
                _ => {}
            }
        }
    }

    /// After a whole sweep that kept numbers, lends `take` the labelled records of one run of states
    /// after the other. A record starts with the position of its target.
    pub(super) fn each_batch(
        &mut self,
        mut take: impl FnMut(std::ops::Range<u32>, &[u32]) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        (self.control.head, self.control.inserting) = (0, 0);
        while u64::from(self.control.head) < self.states {
            let first = self.control.head;
            let log = self.submit(1, TableKernel::Locate)?;
            if self.control.status == STOPPED || self.control.tail != self.control.level_end {
                return Err(failed("two passes over the same states disagree"));
            }
            let Some(round) = log.first() else { continue };
            let (sources, records) = (first..self.control.head, &self.buffers.records);
            match u64::from(round.transitions) * self.shape.record_bytes() {
                0 => take(sources, &[])?,
                bytes => self.gpu.read(self.gpu.encoder(), records, (0, bytes), |read| {
                    take(sources, bytemuck::cast_slice(read))
                })??,
            }
        }
        Ok(())
    }

    /// The states at `positions`, each padded with zeros to `stride` words.
    pub(super) fn states(
        &self,
        positions: std::ops::Range<u64>,
        stride: usize,
    ) -> Result<Vec<u64>, Limit> {
        self.queue.states(self.context(), positions, stride)
    }

    fn context(&self) -> (&'a Gpu, Shape, &'a Budget) {
        (self.gpu, self.shape, self.budget)
    }

    fn start(&mut self) -> Result<(), Limit> {
        self.compile()?;
        self.gpu.write(&self.buffers.records, &self.initial[..self.shape.words]);
        (self.control.admitted, self.control.inserting) = (1, 1);
        self.upload();
        let mut commands = self.gpu.encoder();
        self.on_table(TableKernel::Insert, &self.buffers.records)
            .select(&mut commands.begin_compute_pass(&Default::default()))
            .dispatch_workgroups(1, 1, 1);
        self.download(commands).map(drop)
    }

    fn submit(&mut self, rounds: usize, last: TableKernel) -> Result<Vec<Round>, Limit> {
        if self.control.status == NEEDS_RECORDS {
            self.grow_records()?;
        }
        self.upload();
        let [expand] = self.expand.as_ref().expect("compiled");
        let expand = self.gpu.bind(expand, &self.expand_bindings());
        let sized = [expand, self.on_table(last, &self.buffers.records)];
        let mut commands = self.gpu.encoder();
        let mut pass = commands.begin_compute_pass(&Default::default());
        for (sizer, kernel) in self.schedule.iter().zip(&sized).cycle().take(2 * rounds) {
            sizer.select(&mut pass).dispatch_workgroups(1, 1, 1);
            kernel.select(&mut pass).dispatch_workgroups_indirect(&self.buffers.groups, 0);
        }
        drop(pass);
        self.download(commands)
    }

    fn upload(&mut self) {
        let room = (self.table.capacity() * self.load / 16 - self.states).min(1 << 31);
        let largest_batch = self.gpu.groups * EXPAND_GROUP;
        self.control = Control {
            queue_mask: (self.queue.capacity() - 1) as u32,
            queue_shard_bits: self.queue.each.ilog2(),
            shard_slots: self.table.each as u32,
            record_capacity: self.record_capacity(),
            largest_batch: largest_batch.min(self.record_capacity()),
            table_end: self.control.tail.wrapping_add(room as u32),
            fuel: self.gpu.room.fuel,
            status: RUNNING,
            logged: 0,
            ..self.control
        };
        self.gpu.write(&self.buffers.control, &[self.control]);
    }

    fn download(&mut self, commands: CommandEncoder) -> Result<Vec<Round>, Limit> {
        let parse = |bytes: &[u8]| {
            let (control, log) = bytes.split_at(size_of::<Control>());
            let control: Control = *bytemuck::from_bytes(control);
            (control, bytemuck::cast_slice(log)[..control.logged as usize].to_vec())
        };
        let (control, log) =
            self.gpu.read(commands, &self.buffers.control, (0, CONTROL_BYTES), parse)?;
        if control.flags & CUT_SHORT != 0 {
            let clause = "one state takes more loop rounds than this software device allows";
            return Err(Limit::Size(clause.into()));
        }
        self.states += u64::from(control.tail.wrapping_sub(self.control.tail));
        self.intact &= self.states <= self.queue.capacity();
        self.control = control;
        Ok(log)
    }

    fn record_capacity(&self) -> u32 {
        let records = self.buffers.records.size() / self.shape.record_bytes();
        (records as u32).min(self.gpu.groups * TABLE_GROUP)
    }

    fn grow_records(&mut self) -> Result<(), Limit> {
        let before = self.record_capacity();
        self.buffers.records = self.gpu.buffer(2 * self.buffers.records.size(), self.budget)?;
        if self.record_capacity() == before {
            return Err(Limit::Size(format!("on a GPU, a state has at most {before} transitions")));
        }
        Ok(())
    }

    /// Grows the queue and the table until each could take all the waiting records as new states.
    fn make_room(&mut self, transitions: u64) -> Result<(), Limit> {
        self.budget.report(GROWING, self.states, transitions)?;
        let Control { records, tail, level_start, keep, .. } = self.control;
        let queued = if keep == 0 { tail.wrapping_sub(level_start).into() } else { self.states };
        if queued + u64::from(records) > self.queue.capacity() {
            let most = self.gpu.room.shards - self.table.buffers.len();
            let larger = Shards::queue(self.context(), queued + u64::from(records), most)?;
            larger.repeat(self.gpu, &self.queue)?;
            if larger.buffers.len() != self.queue.buffers.len() {
                (self.expand, self.table_kernels) = (None, None);
            }
            self.queue = larger;
        }
        let (needed, slots) = (self.states + u64::from(records), self.table.capacity());
        if needed <= slots * self.load / 16 {
            return Ok(());
        }
        // Small tables cost little memory, so they skip sizes.
        let factor = if self.table.buffers[0].size() <= self.gpu.room.start { 4 } else { 2 };
        let least = (16 * needed).div_ceil(CROWDED);
        let wanted = (slots * factor).max(2 * needed);
        let most = self.gpu.room.shards - self.queue.buffers.len();
        let table = |slots| Shards::table(self.context(), least..slots, most);
        let larger = match table(wanted) {
            Ok(larger) if larger.capacity() > slots => larger,
            _ if least <= slots => {
                self.load = CROWDED;
                return Ok(());
            }
            _ => table(least + least / 4)?,
        };
        let roomy = needed <= larger.capacity() * COMFORTABLE / 16;
        self.load = if roomy { COMFORTABLE } else { CROWDED };
        self.move_table(larger, transitions)
    }

    fn move_table(&mut self, larger: Shards, transitions: u64) -> Result<(), Limit> {
        let old = std::mem::replace(&mut self.table, larger);
        if old.buffers.len() != self.table.buffers.len() {
            self.table_kernels = None;
        }
        self.compile()?;
        self.budget.report(GROWING, self.states, transitions)?;
        self.upload();
        old.drain(self.gpu, |shard| self.on_table(TableKernel::Refill, shard))?;
        self.download(self.gpu.encoder()).map(drop)
    }

    /// Compiles what is missing.
    fn compile(&mut self) -> Result<(), Limit> {
        let (queue, table) = (self.queue.buffers.len(), self.table.buffers.len());
        if self.table_kernels.is_none() {
            self.budget.report(COMPILING, self.states, 0)?;
            let (source, names) = (self.shape.table(queue, table), ["insert", "locate", "refill"]);
            let bindings = self.table_bindings(&self.buffers.records);
            self.table_kernels = Some(self.gpu.compile(&source, names, &bindings)?);
        }
        if self.expand.is_none() {
            let source = self.shape.expand(&self.steps, queue);
            self.expand = Some(self.gpu.compile(&source, ["expand"], &self.expand_bindings())?);
        }
        Ok(())
    }

    fn on_table(&self, kernel: TableKernel, input: &Buffer) -> Bound {
        let kernels = self.table_kernels.as_ref().expect("compiled");
        self.gpu.bind(&kernels[kernel as usize], &self.table_bindings(input))
    }

    fn expand_bindings(&self) -> Vec<(u32, &Buffer)> {
        let Buffers { control, records, tables, .. } = &self.buffers;
        let fixed = [(0, control), (1, records), (TABLES, tables)];
        fixed.into_iter().chain((FIRST_SHARD..).zip(&self.queue.buffers)).collect()
    }

    fn table_bindings<'b>(&'b self, input: &'b Buffer) -> Vec<(u32, &'b Buffer)> {
        let shards = (FIRST_SHARD..).zip(self.queue.buffers.iter().chain(&self.table.buffers));
        [(0, &self.buffers.control), (1, input)].into_iter().chain(shards).collect()
    }
}
