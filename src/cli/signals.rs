//! Ctrl-C and its kin end the program as they would any other, once no half-written file is left.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use std::ffi::c_int;
use std::io;

pub(super) fn handle() -> io::Result<()> {
    let wanted = [SIGHUP, SIGINT, SIGTERM, SIGXFSZ];
    let mut signals = Signals::new(wanted.into_iter().filter(|&signal| !is_ignored(signal)))?;
    super::watch::beside_the_job(move || {
        // Past `ulimit -f`, the write itself fails and says so.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            super::watch::tidy_up();
            drop(signal_hook::low_level::emulate_default_handler(signal));
        }
    })
}

/// As `nohup` arranges, for one.
#[allow(unsafe_code)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
