//! Tries to make `check` say "preserved" where exploring both models says otherwise.

mod machines;
mod matching;
mod mutate;
mod networks;
mod oracle;
mod plant;
mod print;
mod random_rules;
mod spellings;
mod traps;
mod trials;

use fastrand::Rng;

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn one_in(rng: &mut Rng, times: u32) -> bool {
    rng.u32(..times) == 0
}
