//! The options that every command takes.

use reglue::{Budget, Diagnostic, Result};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options", next_display_order = 100)]
pub(super) struct Common {
    /// How to print the answer
    #[arg(long, global = true, value_enum, default_value = "text")]
    pub(super) format: Format,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Give up beyond this much memory, such as 512M or 8G [default: 90% of the machine's or container's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = bytes)]
    max_memory: Option<u64>,
    /// Give up after this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl Common {
    pub(super) fn budget(&self) -> Budget {
        let budget = self.timeout.into_iter().fold(Budget::default(), Budget::with_timeout);
        self.max_memory.into_iter().fold(budget, Budget::with_memory)
    }

    pub(super) fn start_threads(&self) -> Result<()> {
        let Some(threads) = self.threads else { return Ok(()) };
        let started = rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global();
        started.map_err(|cause| {
            Diagnostic::error(format!("cannot start {threads} threads: {cause}")).into()
        })
    }
}

/// Gives threads that start later room for the deepest input that is allowed. Call it before any thread starts.
#[allow(unsafe_code)]
pub(super) fn widen_stacks() {
    // Setting it on the pool instead would start the pool's threads for every small job.
    // SAFETY: no other thread exists yet to read the environment.
    unsafe { std::env::set_var("RUST_MIN_STACK", (16 << 20).to_string()) }
}

fn bytes(text: &str) -> std::result::Result<u64, String> {
    parse_size::Config::new()
        .with_binary()
        .parse_size(text)
        .map_err(|_| "expected a size such as 512M or 8G".into())
}

pub(super) fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| "expected a number of seconds".into())
}
