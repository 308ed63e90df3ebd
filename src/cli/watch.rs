//! A thread beside the job, which draws the progress line and ends a job that has overrun its limits.

use super::output;
use indicatif::{HumanCount, ProgressBar};
use reglue::{Budget, Limit, Result};
use reglue_base::Drafts;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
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

pub(super) fn start(budget: Budget) -> Result<()> {
    let started = watch(budget);
    #[cfg(unix)]
    let started = started.and_then(|()| super::signals::handle());
    Ok(started.map_err(|cause| Limit::Size(format!("the system refused a thread: {cause}")))?)
}

pub(super) fn beside_the_job(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().stack_size(256 << 10).spawn(work).map(drop)
}

fn watch(budget: Budget) -> io::Result<()> {
    let started = Instant::now();
    let mut ticks_over = 0;
    beside_the_job(move || {
        loop {
            thread::sleep(TICK);
            let concluded = CONCLUDED.lock().unwrap_or_else(PoisonError::into_inner);
            if *concluded {
                return;
            }
            match budget.check() {
                Err(limit) if ticks_over >= TICKS_OF_GRACE => {
                    tidy_up();
                    std::process::exit(output::print(Err(limit.into()), budget.progress()) as i32);
                }
                Err(_) => ticks_over += 1,
                Ok(()) => ticks_over = 0,
            }
            if started.elapsed() >= SILENT_FOR {
                draw(&budget, started.elapsed());
            }
        }
    })
}

/// For a program that ends in the middle of its job.
pub(super) fn tidy_up() {
    Drafts::abandon_all();
    LINE.get().inspect(|line| line.finish_and_clear());
}

/// Ends the program without taking any more memory.
#[cold]
pub(super) fn end_without_memory() -> ! {
    static ENDING: AtomicBool = AtomicBool::new(false);
    if ENDING.swap(true, Ordering::Relaxed) {
        // Time for the thread that came first to finish, unless that is this one.
        thread::sleep(Duration::from_secs(2));
    } else {
        Drafts::abandon_all();
        output::print_lack_of_memory();
    }
    std::process::exit(output::Status::NoAnswer as i32)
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
