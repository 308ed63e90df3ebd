//! Reads rules as a textbook does: the states that both patterns have are the glue.

use super::syntax::{Body, Clause, Definition, Part, Rule};
use crate::{Mark, Side, Stage, Transformation};
use reglue_base::Location;

/// Marks each shared state, so that none needs a mark of its own.
pub(super) fn mark_shared_states(definition: &mut Definition) {
    let Body::Rules(parts) = &mut definition.body else { return };
    for part in parts {
        let Part::Rule(rule) = part else { continue };
        let right: rustc_hash::FxHashSet<&str> =
            states(rule, Side::Right).map(Location::text).collect();
        let shared = states(rule, Side::Left)
            .filter(|state| right.contains(state.text()))
            .cloned()
            .collect();
        rule.clauses.push(Clause::Marks(Mark::Glue, shared));
    }
}

fn states(rule: &Rule, side: Side) -> impl Iterator<Item = &Location> {
    let arrows = rule.clauses.iter().flat_map(move |clause| match clause {
        Clause::Pattern(which, _, arrows) if *which == side => &arrows[..],
        _ => &[],
    });
    arrows.flat_map(|arrow| [&arrow.source.0, &arrow.target.0])
}

/// Makes glue of each `in` and `exit` state.
pub(super) fn widen_marks(transformation: &mut Transformation) {
    for stage in &mut transformation.stages {
        let Stage::Rules(system) = stage else { continue };
        let states = system.rules.iter_mut().flat_map(|rule| &mut rule.states);
        states
            .filter(|state| matches!(state.mark, Mark::In | Mark::Exit))
            .for_each(|state| state.mark = Mark::Glue);
    }
}
