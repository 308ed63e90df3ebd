//! Checking a formula as a user would: its text is parsed as a property, and evaluated on both sides.

use super::Formula;
use crate::contract::{Contracted, DIVERGES};
use reglue_base::Budget;
use reglue_logic::{Properties, System};
use reglue_lts::{Label, Lts, State};

/// Whether `formula` is shown, within the budget and the limits on properties, to be true in the first state and false in the second.
pub(crate) fn confirmed(
    formula: &Formula,
    system: Contracted,
    pair: [State; 2],
    budget: &Budget,
) -> bool {
    let Ok(properties) = Properties::parse_text(&formula.to_string()) else { return false };
    let mut rows = system.lts.into_owned().into_rows();
    rows.3
        .iter_mut()
        .filter(|edge| edge.label == DIVERGES)
        .for_each(|edge| edge.label = Label::TAU);
    for (initial, expected) in pair.into_iter().zip([true, false]) {
        let lts = Lts::from_rows(initial, rows.1, rows.2, rows.3);
        let truth = properties.each()[0].holds(&System::new(&lts, &[]), budget).ok();
        debug_assert_ne!(truth, Some(!expected), "{formula}");
        if truth != Some(expected) {
            return false;
        }
        rows = lts.into_rows();
    }
    true
}
