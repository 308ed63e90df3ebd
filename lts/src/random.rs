//! Seeded random systems, and the harness that every crate's random tests share.

use crate::{Lts, LtsBuilder};
use fastrand::Rng;
use std::time::{Duration, Instant};

/// An LTS of 1 to `most_states` states, with up to about twice as many transitions over `labels`.
pub fn lts(rng: &mut Rng, most_states: u32, labels: &[&str]) -> Lts {
    let states = rng.u32(1..=most_states);
    let mut builder = LtsBuilder::default();
    let mut add = |rng: &mut Rng, source, target| {
        builder.add(source, labels[rng.usize(..labels.len())], target);
    };
    for target in 1..states {
        let source = rng.u32(..target);
        add(rng, source, target);
    }
    for _ in 0..rng.u32(..=states + 1) {
        let (source, target) = (rng.u32(..states), rng.u32(..states));
        add(rng, source, target);
    }
    builder.build(0)
}

/// Runs `case` on the seeds from 0 up to `quick`, and returns how many ran. A panic names its seed.
///
/// `REGLUE_TEST_SECONDS` keeps each such test going for that long; `REGLUE_TEST_SEED` sets the first seed.
pub fn for_each_seed(quick: u64, mut case: impl FnMut(&mut Rng)) -> u64 {
    struct NameOnPanic(u64);
    impl Drop for NameOnPanic {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("failed with REGLUE_TEST_SEED={}", self.0);
            }
        }
    }
    let setting = |name| std::env::var(name).ok().and_then(|value| value.parse().ok()).unwrap_or(0);
    let first = setting("REGLUE_TEST_SEED");
    let end = Instant::now() + Duration::from_secs(setting("REGLUE_TEST_SECONDS"));
    let mut done = 0;
    while done < quick || Instant::now() < end {
        let seed = NameOnPanic(first + done);
        case(&mut Rng::with_seed(seed.0));
        done += 1;
    }
    done
}
