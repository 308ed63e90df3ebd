//! Extends a pattern with the state `outside`, which stands for the rest of its process.

use super::normal::{Does, Step};
use crate::{Mark, Rule};

/// A transition of an extended pattern. `None` is the state `outside`.
pub(super) struct Move<'a> {
    pub(super) source: Option<usize>,
    pub(super) kind: Kind<'a>,
    pub(super) target: Option<usize>,
}

pub(super) enum Kind<'a> {
    Enter(usize),
    Leave(usize),
    Inside(&'a Does),
}

/// Both patterns, extended.
///
/// With `partners`, the other members of the group move on while this process is at an exit state; coming
/// back in there shows what the pattern can then still do.
pub(super) fn extend<'a>(
    rule: &Rule,
    patterns: &'a [Vec<Step>; 2],
    partners: bool,
) -> [Vec<Move<'a>>; 2] {
    let goes_on = |state: usize| patterns.iter().flatten().any(|step| step.source == state);
    let entries = (0..rule.states.len()).filter(|&state| {
        let mark = rule.states[state].mark;
        mark.is_in() || (partners && mark.is_exit() && goes_on(state))
    });
    patterns.each_ref().map(|steps| {
        let enter = entries.clone().map(|state| Move {
            source: None,
            kind: Kind::Enter(state),
            target: Some(state),
        });
        let inside = steps.iter().map(|step| Move {
            source: Some(step.source),
            kind: Kind::Inside(&step.does),
            target: Some(step.target),
        });
        let leave = rule.marked(Mark::is_exit).map(|state| Move {
            source: Some(state),
            kind: Kind::Leave(state),
            target: None,
        });
        enter.chain(inside).chain(leave).collect()
    })
}
