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
    // Replacing a large file can take longer than writing it.
    drop(std::fs::remove_file(inputs::folder().join("out.aut")));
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
    let (status, peak) = wait(id)?;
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
        peak_bytes: peak as f64 * unit,
        status: (!stopped).then_some(status),
        output: String::from_utf8_lossy(&output).into_owned(),
    })
}

/// The status and the peak memory of a child. The standard library's `wait` does not tell the second.
#[allow(unsafe_code)]
fn wait(child: i32) -> std::io::Result<(i32, i64)> {
    // SAFETY: a `rusage` is plain numbers, and `wait4` writes only to the two places that it is given.
    unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        if libc::wait4(child, &mut status, 0, &mut usage) == child {
            Ok((status, usage.ru_maxrss))
        } else {
            Err(std::io::Error::last_os_error())
        }
    }
}
