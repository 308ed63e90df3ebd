//! How much time and memory a job may take, and how far it has come.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The limit that stopped a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The time that was allowed.
    Time(Duration),
    /// The bytes that were allowed.
    Memory(u64),
    /// A fixed capacity, described in a clause.
    Size(String),
    /// A device or another machine that has failed, described in a clause.
    Outage(String),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Time(allowed) => {
                write!(f, "the time limit of {} s was reached", allowed.as_secs_f64())
            }
            Limit::Memory(bytes) => {
                write!(f, "the memory limit of {} MiB was reached", bytes.div_ceil(1 << 20))
            }
            Limit::Size(clause) | Limit::Outage(clause) => f.write_str(clause),
        }
    }
}

/// What a job is doing, and what it has seen so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The phase, such as "exploring".
    pub doing: &'static str,
    /// States seen in this phase.
    pub states: u64,
    /// Transitions seen in this phase.
    pub transitions: u64,
}

/// The limits of a job. Clones share one clock and one [`Progress`], so another thread can watch.
///
/// Jobs run on the current rayon pool.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    deadline: Option<(Instant, Duration)>,
    memory: Option<u64>,
    states: Option<u64>,
    progress: Arc<Mutex<Progress>>,
}

impl Budget {
    /// Allows `time`, from now.
    pub fn with_timeout(self, time: Duration) -> Self {
        Budget { deadline: Instant::now().checked_add(time).map(|end| (end, time)), ..self }
    }

    /// The same limits, but over within `time` from now at the latest.
    pub fn within(&self, time: Duration) -> Self {
        let own = self.clone().with_timeout(time);
        Budget { deadline: self.deadline.into_iter().chain(own.deadline).min(), ..own }
    }

    /// The same limits, with half of the time that is left.
    pub fn half(&self) -> Self {
        let left = self.deadline.map(|(end, _)| end.saturating_duration_since(Instant::now()));
        self.within(left.map_or(Duration::MAX, |left| left / 2))
    }

    /// Allows the whole process this many bytes. The default is nine tenths of what its machine or container has.
    pub fn with_memory(self, bytes: u64) -> Self {
        Budget { memory: Some(bytes), ..self }
    }

    /// Allows any one phase to report this many states.
    pub fn with_states(self, most: u64) -> Self {
        Budget { states: Some(most), ..self }
    }

    /// Fails once time is up. Cheap enough to call every few thousand steps.
    pub fn check_time(&self) -> Result<(), Limit> {
        match self.deadline {
            Some((end, allowed)) if Instant::now() >= end => Err(Limit::Time(allowed)),
            _ => Ok(()),
        }
    }

    /// Fails if the process cannot take `bytes` more. Call it before a large allocation.
    pub fn reserve(&self, bytes: u64) -> Result<(), Limit> {
        // Asking the system costs more than a small job does.
        const NEGLIGIBLE: u64 = 1 << 20;
        if bytes < NEGLIGIBLE { Ok(()) } else { self.check_memory(bytes) }
    }

    /// Fails if the process has passed either limit.
    pub fn check(&self) -> Result<(), Limit> {
        self.check_time()?;
        self.check_memory(0)
    }

    fn check_memory(&self, more: u64) -> Result<(), Limit> {
        static MACHINE: OnceLock<u64> = OnceLock::new();
        let allowed = self.memory.unwrap_or_else(|| *MACHINE.get_or_init(default_memory));
        let resident = about_this_process(sysinfo::Process::memory).unwrap_or(0);
        if resident.saturating_add(more) > allowed { Err(Limit::Memory(allowed)) } else { Ok(()) }
    }

    /// Records how far the job has come, and fails once time is up or there are too many states.
    pub fn report(&self, doing: &'static str, states: u64, transitions: u64) -> Result<(), Limit> {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) =
            Progress { doing, states, transitions };
        match self.states {
            Some(most) if states > most => {
                Err(Limit::Size(format!("there are more than {most} states")))
            }
            _ => self.check_time(),
        }
    }

    /// The last report.
    pub fn progress(&self) -> Progress {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn default_memory() -> u64 {
    let machine = System::new().map_or(u64::MAX, |mut system| {
        system.refresh_memory();
        system.total_memory()
    });
    let container = about_this_process(sysinfo::Process::cgroup_limits).flatten();
    share_of(machine, container.map(|limits| limits.total_memory))
}

fn share_of(machine: u64, container: Option<u64>) -> u64 {
    container.map_or(machine, |container| container.min(machine)) / 10 * 9
}

fn about_this_process<T>(ask: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let pid = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    let memory_only = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory_only);
    system.process(pid).map(ask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_a_budget_never_outlasts_it() {
        let (spent, hour) =
            (Budget::default().with_timeout(Duration::ZERO), Duration::from_secs(3600));
        assert!(spent.within(hour).check_time().is_err() && spent.half().check_time().is_err());
        assert!(Budget::default().within(Duration::ZERO).check_time().is_err());
        assert!(Budget::default().half().within(hour).half().check_time().is_ok());
    }

    #[test]
    fn the_memory_limit_is_the_containers_and_not_the_hosts() {
        assert_eq!(share_of(64_000, Some(2000)), 1800);
        assert_eq!(share_of(64_000, Some(u64::MAX)), 57_600);
        assert_eq!(share_of(64_000, None), 57_600);
    }

    #[test]
    fn each_limit_is_named_when_reached() {
        assert_eq!(Budget::default().check(), Ok(()));
        assert_eq!(
            Budget::default().with_memory(1 << 30).reserve(1 << 31),
            Err(Limit::Memory(1 << 30))
        );
        assert_eq!(
            Budget::default().with_timeout(Duration::ZERO).check(),
            Err(Limit::Time(Duration::ZERO))
        );
    }
}
