//! A thread beside the job, which draws the progress line and ends a job that has overrun its limits.

use super::options::Format;
use super::output;
use indicatif::{HumanCount, ProgressBar};
use reglue::Budget;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);
const SILENT_FOR: Duration = Duration::from_secs(1);
/// Jobs check their own limits, and tidy up; this thread is for the stretches between their checks.
const TICKS_OF_GRACE: u32 = 5;

static LINE: OnceLock<ProgressBar> = OnceLock::new();
/// Held while either thread concludes, so that only one of them does.
static CONCLUDED: Mutex<bool> = Mutex::new(false);

pub(super) fn start(budget: Budget, format: Format) {
    let started = Instant::now();
    let mut ticks_over = 0;
    thread::spawn(move || {
        loop {
            thread::sleep(TICK);
            let concluded = CONCLUDED.lock().unwrap_or_else(PoisonError::into_inner);
            if *concluded {
                return;
            }
            match budget.check() {
                Err(limit) if ticks_over >= TICKS_OF_GRACE => {
                    LINE.get().inspect(|line| line.finish_and_clear());
                    std::process::exit(
                        output::print(Err(limit.into()), budget.progress(), format) as i32
                    );
                }
                Err(_) => ticks_over += 1,
                Ok(()) => ticks_over = 0,
            }
            if started.elapsed() >= SILENT_FOR {
                draw(&budget, started.elapsed());
            }
        }
    });
}

fn draw(budget: &Budget, elapsed: Duration) {
    let seen = budget.progress();
    let (doing, seconds) =
        (if seen.doing.is_empty() { "reading" } else { seen.doing }, elapsed.as_secs());
    let counts = format!(
        ": {} states, {} transitions",
        HumanCount(seen.states),
        HumanCount(seen.transitions)
    );
    let counts = if seen.states == 0 { "" } else { &counts };
    LINE.get_or_init(ProgressBar::new_spinner)
        .set_message(format!("{doing}{counts} ({seconds} s)"));
}

pub(super) fn stop() {
    *CONCLUDED.lock().unwrap_or_else(PoisonError::into_inner) = true;
    LINE.get().inspect(|line| line.finish_and_clear());
}

/// Runs `print` with the progress line out of the way.
pub(super) fn aside(print: impl FnOnce()) {
    match LINE.get() {
        Some(line) => line.suspend(print),
        None => print(),
    }
}
