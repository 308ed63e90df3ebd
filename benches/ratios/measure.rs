//! The wall time and peak memory of a program.

use crate::{Result, inputs};
use std::io::{Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Short runs are repeated for this long, and the median counts.
const REPEAT_FOR: Duration = Duration::from_millis(500);
const MOST_RUNS: usize = 21;

/// The system's `rusage`, on 64-bit Linux and macOS.
#[repr(C)]
#[derive(Default)]
struct Usage {
    times: [i64; 4],
    peak: i64,
    counters: [i64; 13],
}

// The standard library's `wait` does not tell a child's peak memory.
#[allow(unsafe_code)]
unsafe extern "C" {
    safe fn wait4(child: i32, status: &mut i32, options: i32, usage: &mut Usage) -> i32;
}

pub(crate) struct Measurement {
    pub(crate) seconds: f64,
    pub(crate) peak_bytes: f64,
    /// `None` if it was stopped, so that both figures are lower bounds.
    pub(crate) status: Option<i32>,
    /// Standard output and standard error.
    pub(crate) output: String,
}

pub(crate) fn is_installed(program: &str) -> bool {
    std::env::var_os("PATH").is_some_and(|path| {
        std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
    })
}

/// Runs in the folder of the generated inputs.
pub(crate) fn measure(command: &mut Command, timeout: Duration) -> Result<Measurement> {
    let (start, mut runs) = (Instant::now(), Vec::new());
    while runs.is_empty() || (start.elapsed() < REPEAT_FOR && runs.len() < MOST_RUNS) {
        runs.push(once(command, timeout)?);
    }
    runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(runs.swap_remove(runs.len() / 2))
}

pub(crate) fn once(command: &mut Command, timeout: Duration) -> Result<Measurement> {
    let mut log = tempfile::tempfile()?;
    command
        .current_dir(inputs::folder())
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?);
    let start = Instant::now();
    let mut child = command.spawn()?;
    let (id, (ended, alarm)) = (child.id() as i32, mpsc::channel::<()>());
    let watchdog = std::thread::spawn(move || {
        alarm.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) && child.kill().is_ok()
    });
    let (mut status, mut usage) = (0, Usage::default());
    if wait4(id, &mut status, 0, &mut usage) != id {
        return Err(std::io::Error::last_os_error().into());
    }
    let seconds = start.elapsed().as_secs_f64();
    drop(ended);
    let stopped = watchdog.join().is_ok_and(|killed| killed);
    let status = ExitStatus::from_raw(status).code().unwrap_or(128);
    let mut output = Vec::new();
    log.rewind()?;
    log.take(1 << 16).read_to_end(&mut output)?;
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Ok(Measurement {
        seconds,
        peak_bytes: usage.peak as f64 * unit,
        status: (!stopped).then_some(status),
        output: String::from_utf8_lossy(&output).into_owned(),
    })
}
