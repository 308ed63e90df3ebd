//! Shows how a text would change.

use reglue_base::Source;
use similar::{Algorithm, TextDiff};
use std::time::Duration;

/// After this long the rest is reported as replaced: still a right diff, but not the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

/// A unified diff that turns the file of `old` into `new`. Empty if they are equal.
pub fn unified(old: &Source, new: &str) -> String {
    let (name, old) = (old.path().to_string_lossy(), [old.byte_order_mark(), old.text()].concat());
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .timeout(PATIENCE)
        .diff_lines(&*old, new);
    diff.unified_diff().header(&name, &name).to_string()
}
