//! Modal formulas: their syntax, what they can see, which relation preserves them, and their evaluation.
//!
//! ```
//! use reglue_logic::{Properties, Sight, System};
//! use reglue_lts::{Lts, Relation};
//!
//! let properties = Properties::parse_text("[true*.request] mu X. ([!grant]X && <true>true)")?;
//! assert_eq!(properties.need().relation, Relation::DpBranching);
//! assert_eq!(properties.abstraction().of_label("log(1)"), Sight::Hidden);
//!
//! let lts = Lts::from_iter([(0, "request", 1), (1, "log(1)", 2), (2, "grant", 0)]);
//! assert!(properties.each()[0].holds(&System::new(&lts, &[]), &Default::default())?);
//! # Ok::<(), reglue_base::Error>(())
//! ```

mod abstraction;
mod action;
mod ctl;
mod equations;
mod evidence;
mod formula;
mod lint;
mod monitor;
mod print;
mod properties;
pub mod random;
mod relation;
mod renaming;
mod resolve;
mod solve;
mod syntax;
mod system;
#[cfg(test)]
mod tests;
mod unfold;
mod vacuity;

pub use abstraction::{Abstraction, Class, Mention, Sight};
pub use ctl::Ctl;
pub use equations::Fact;
pub use evidence::{Evidence, Step};
pub use formula::Predicate;
pub use lint::lint;
pub use monitor::{Condition, Finish, LabelTest, Monitor, Transition};
pub use print::spell_label;
pub use properties::{Machine, Properties, Property};
pub use relation::Need;
pub use renaming::Renaming;
pub use resolve::{LIBRARY, declarations_at};
pub use solve::Solution;
pub use syntax::outline;
pub use system::{Movers, System};

use reglue_base::{Diagnostic, Location};

/// How deeply operators may nest, macros included. Chains of `&&`, `||`, `.` or `+` count as one level.
pub const MAX_NESTING: usize = 500;
/// How many operators the properties of a file may expand to.
const MAX_SIZE: usize = 1_000_000;
/// How many quantifiers over all values may nest in one action formula.
const MAX_OPEN_VARIABLES: usize = 8;
/// How many actions a multi-action may have.
const MAX_BAG: usize = 256;

fn too_deep(place: Location) -> Diagnostic {
    let start = reglue_base::Span::new(place.span.start, place.span.start + 1);
    place.source.at(start).error(format!("the formula nests more than {MAX_NESTING} deep"))
}

/// What is written at a place, on one line, without comments, and cut short if it is long.
pub fn excerpt(place: &Location) -> String {
    const LONGEST: usize = 100;
    let text =
        syntax::without_comments(place.text()).split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{} ...", &text[..end]),
        None => text,
    }
}
