//! Searches on a graphics card. The queue, the table and the loop over levels are all on the device.
//!
//! The host takes part only to grow buffers, and to pick the least stop and the way back to it from
//! the levels that the device kept.

#[cfg(not(feature = "gpu"))]
mod absent;
#[cfg(not(feature = "gpu"))]
use absent as engine;
#[cfg(feature = "gpu")]
mod engine;

pub(crate) use engine::{build, find, require};

use crate::packed::Ranges;
use crate::search::{Job, Limited};
use reglue_base::{Limit, Result};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Opening a card and compiling for it take about as long as the CPU needs for this many states.
const STATES_WORTH_A_CARD: u64 = 1 << 24;
/// A narrower level leaves most of a card idle.
const LEVEL_WORTH_A_CARD: usize = 1 << 15;

/// Something that can run [`Engine::Gpu`](crate::Engine::Gpu).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    /// What its driver calls it.
    pub name: String,
    /// What it is.
    pub kind: DeviceKind,
    /// `Vulkan`, `Metal` or `Dx12`.
    pub interface: String,
    /// The name and version of its driver.
    pub driver: String,
}

/// What a [`Device`] is, from the most promising to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A card with its own memory. [`Engine::Auto`](crate::Engine::Auto) moves to no other kind.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A virtual GPU, or one that does not say.
    Other,
    /// An imitation on the CPU.
    Software,
}

/// The devices of this machine, the most promising first.
///
/// Searches use the first, or the one whose place in this list is in the variable `REGLUE_DEVICE`.
pub fn devices() -> Result<Vec<Device>> {
    engine::devices()
}

/// Whether a search that has come so far, and has such a level before it, should move to a card.
pub(crate) fn worth_a_card(states: u64, level: usize) -> bool {
    states >= STATES_WORTH_A_CARD && level >= LEVEL_WORTH_A_CARD && engine::has_card()
}

/// Searches on the CPU until `worthwhile`, then on the GPU, and on the CPU again if that fails.
///
/// Each starts from the initial state, with what the one before has learnt of the variables.
pub(crate) fn moving<T>(
    job: &Job<'_>,
    ranges: &mut Ranges<'_>,
    worthwhile: impl Fn(u64, usize) -> bool + Sync,
    on_cpu: impl Fn(&Job<'_>, &mut Ranges<'_>) -> Limited<T>,
    on_gpu: impl FnOnce(&Job<'_>, &mut Ranges<'_>) -> Limited<T>,
) -> Limited<T> {
    let left = AtomicBool::new(false);
    let before_level = |states, level| {
        left.store(worthwhile(states, level), Relaxed);
        if left.load(Relaxed) { Err(Limit::Size(String::new())) } else { Ok(()) }
    };
    let ended = on_cpu(&Job { before_level: Some(&before_level), ..*job }, ranges);
    if !left.load(Relaxed) {
        return ended;
    }
    on_gpu(job, ranges).or_else(|_| job.budget.check_time().and_then(|()| on_cpu(job, ranges)))
}
