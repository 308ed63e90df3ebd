//! Turns kernels into machine code, and calls it.
#![allow(unsafe_code)]

use super::kernel::{self, Task};
use super::{BATCH, Marks, Records};
use crate::packed::Layout;
use crate::program::Program;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;
use rayon::prelude::*;
use reglue_base::Budget;
use std::marker::PhantomData;
use std::sync::Mutex;

/// Takes the states, their marks, the start and end of a list of positions that is not empty, the
/// output, and the last place in it with room for a record of each step. Returns the new end of
/// the output, or null if a choice found it full.
pub(super) type Entry = unsafe extern "C" fn(
    *const u64,
    *mut Marks,
    *const u16,
    *const u16,
    *mut u64,
    *const u64,
) -> *mut u64;

struct Kernel {
    entry: Entry,
    /// The words that one record of each step takes.
    output: usize,
}

/// The compiled kernels of a program, whose tables they point into.
pub(super) struct Kernels<'a> {
    kernels: Vec<Kernel>,
    words: usize,
    /// Owns the code. The lock only makes this shareable.
    module: Option<Mutex<JITModule>>,
    program: PhantomData<&'a Program>,
}

/// Positions in a batch.
#[derive(Clone, Copy)]
pub(super) struct Positions<'a> {
    list: &'a [u16],
    /// Every position is below this.
    bound: usize,
}

impl<'a> Positions<'a> {
    /// `range`, which lies within a batch.
    #[inline]
    pub(super) fn within(range: std::ops::Range<usize>) -> Self {
        static ALL: [u16; BATCH] = {
            let (mut all, mut at) = ([0; BATCH], 0);
            while at < BATCH {
                all[at] = at as u16;
                at += 1;
            }
            all
        };
        Positions { bound: range.end, list: &ALL[range] }
    }
}

/// Sorts the positions of a batch into classes.
pub(super) struct Classes {
    /// [`ROOM`] places for each class.
    lists: Vec<u16>,
    /// Where the list of each class starts and ends. It grows from its middle in both directions,
    /// so that one position need not wait for the one before.
    starts: [usize; 256],
    ends: [usize; 256],
    count: usize,
    bound: usize,
}

/// The excess keeps the lists in different cache sets.
const ROOM: usize = BATCH + 32;

impl Classes {
    pub(super) fn new() -> Self {
        Classes { lists: Vec::new(), starts: [0; 256], ends: [0; 256], count: 0, bound: 0 }
    }

    /// Puts each position below `bound` into its class, of which only the bits in `mask` count.
    #[inline(never)]
    pub(super) fn sort(&mut self, bound: usize, mask: u8, class: impl Fn(usize) -> u8) {
        let Classes { lists, starts, ends, .. } = self;
        let count = usize::from(mask) + 1;
        lists.resize(lists.len().max(count * ROOM), 0);
        for class in 0..count {
            (starts[class], ends[class]) = (class * ROOM + ROOM / 2, class * ROOM + ROOM / 2);
        }
        let (bound, lists) = (bound.min(BATCH), &mut lists[..]);
        // SAFETY: each class up to `mask` has room for half of a batch in either direction.
        let mut put =
            |at: usize, position| unsafe { *lists.get_unchecked_mut(at) = position as u16 };
        let mut append = |position| {
            let end = &mut ends[usize::from(class(position) & mask)];
            std::mem::replace(end, *end + 1)
        };
        for position in 0..bound / 2 {
            let start = &mut starts[usize::from(class(position) & mask)];
            *start -= 1;
            put(*start, position);
            put(append(bound / 2 + position), bound / 2 + position);
        }
        if bound % 2 == 1 {
            put(append(bound - 1), bound - 1);
        }
        (self.count, self.bound) = (count, bound);
    }

    /// The positions of a class of the last sort.
    #[inline]
    pub(super) fn positions(&self, class: usize) -> Positions<'_> {
        assert!(class < self.count);
        Positions { list: &self.lists[self.starts[class]..self.ends[class]], bound: self.bound }
    }
}

impl<'a> Kernels<'a> {
    /// `None` if time is up, or this machine cannot run generated code.
    pub(super) fn compile(
        program: &'a Program,
        layout: &Layout,
        records: Records,
        tasks: &[Task<'_>],
        budget: &Budget,
    ) -> Option<Self> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [("opt_level", "speed"), ("enable_verifier", verify)] {
            flags.set(name, value).expect("a setting that exists");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let compiled: Vec<Vec<u8>> = (tasks.par_iter())
            .map_init(Context::new, |context, task| {
                budget.check_time().ok()?;
                context.clear();
                context.func = kernel::emit(program, layout, records, task, &*isa);
                let code = context.compile(&*isa, &mut ControlPlane::default());
                debug_assert!(code.is_ok(), "{code:?}");
                let code = code.ok().filter(|code| code.buffer.relocs().is_empty())?;
                Some(code.code_buffer().to_vec())
            })
            .collect::<Option<_>>()?;

        let names = cranelift_module::default_libcall_names();
        let mut module = JITModule::new(JITBuilder::with_isa(isa, names));
        let mut functions = Vec::with_capacity(tasks.len());
        for code in &compiled {
            let function = module.declare_anonymous_function(&module.make_signature()).ok()?;
            module.define_function_bytes(function, 64, code, &[]).ok()?;
            functions.push(function);
        }
        module.finalize_definitions().ok()?;
        let kernels = (functions.into_iter().zip(tasks))
            .map(|(function, task)| {
                let address = module.get_finalized_function(function);
                // SAFETY: `kernel::emit` gives every function this signature.
                let entry = unsafe { std::mem::transmute::<*const u8, Entry>(address) };
                let steps = if let Task::Fire(_, steps) = task { steps.len() } else { 0 };
                Kernel { entry, output: steps * records.words }
            })
            .collect();
        let module = Some(Mutex::new(module));
        Some(Kernels { kernels, words: layout.stride(), module, program: PhantomData })
    }

    /// Runs a kernel on the states at `positions`, and returns how many words of `out` it filled.
    ///
    /// `None` if `out` is too short. Running it again does no harm.
    #[inline]
    pub(super) fn run(
        &self,
        kernel: usize,
        states: &[u64],
        positions: Positions<'_>,
        marks: &mut [Marks; BATCH],
        out: &mut [u64],
    ) -> Option<usize> {
        let Kernel { entry, output } = self.kernels[kernel];
        if positions.list.is_empty() {
            return Some(0);
        }
        if out.len() < positions.list.len() * output {
            return None;
        }
        assert!(positions.bound * self.words <= states.len());
        let (list, room) = (positions.list.as_ptr_range(), out.len() - output);
        let start = out.as_mut_ptr();
        // SAFETY: a kernel reads the states and marks at its positions, which are in range, and
        // tables and arrays at clamped indices. Without a choice it writes at most `output` words
        // for each position; with one, at most that many after each check against the limit.
        let end = unsafe {
            entry(states.as_ptr(), marks.as_mut_ptr(), list.start, list.end, start, start.add(room))
        };
        (!end.is_null()).then(|| (end.addr() - start.addr()) / size_of::<u64>())
    }
}

impl Drop for Kernels<'_> {
    fn drop(&mut self) {
        if let Some(Ok(module)) = self.module.take().map(Mutex::into_inner) {
            // SAFETY: the only pointers to the code are in `self.kernels`.
            unsafe { module.free_memory() };
        }
    }
}

/// Called by kernels to copy a long state.
pub(super) unsafe extern "C" fn copy_words(to: *mut u64, from: *const u64, count: usize) -> usize {
    // SAFETY: kernels pass a state of the batch, and room for one in the output.
    unsafe { to.copy_from_nonoverlapping(from, count) };
    count
}
