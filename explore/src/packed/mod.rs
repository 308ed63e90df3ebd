//! States as bits: how wide each variable's field is, and where it lies.
//!
//! Fields are narrowed to the values that a variable is expected to take. That is a guess, so an
//! engine checks each value that it packs, and stops at a state whose successor does not fit.
//! [`Ranges::widen`] then gives a layout in which it does.

mod flow;
mod layout;
mod loose;
mod order;
mod ranges;
mod span;

pub(crate) use layout::{Field, Half, Layout, NARROW_BITS};
pub(crate) use loose::{CANDIDATES, LOOSE_BITS};
pub(crate) use ranges::Ranges;
