//! The coarsest relation that a formula's syntax is known to respect.
//!
//! A formula is *weak* (`W`) if inert silent steps cannot change it. With `S` for an action formula
//! that `tau` satisfies, `V` for any other, and the duals of `B` and `C` likewise:
//!
//! ```text
//! W ::= true | false | predicate | X | W && W | W || W | mu X. W | nu X. W | mu X. B | nu X. B
//! B ::= a conjunction of one or more [S]X (that binder's X) and any number of C | B && W | B || W
//! C ::= W | [V]W | <S>true | C && C | C || W
//! ```

use crate::equations::{Equations, Node, Operator, favoured_by};
use reglue_base::Location;
use reglue_lts::Relation;
use std::fmt;

/// The relation that preserves some properties, and why no coarser one is used.
#[derive(Clone, Debug)]
pub struct Need {
    /// The relation.
    pub relation: Relation,
    /// The subformula that decided it.
    pub place: Location,
    /// A clause whose subject is that subformula.
    pub reason: &'static str,
}

/// Displays as the subformula and the reason.
impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", crate::excerpt(&self.place), self.reason)
    }
}

/// Which rule of the grammar derives a part. `all` is false for the duals; `step` is a modality to blame.
#[derive(Clone, Copy)]
enum Form {
    Weak,
    /// `C`.
    Local {
        all: bool,
        step: Node,
    },
    /// `B`; while it is `open`, more `C` can be conjoined.
    Closure {
        all: bool,
        binder: Node,
        open: bool,
        step: Node,
    },
}

const ONE_SILENT_STEP: &str = "counts silent steps, so adding or removing one can change it";
const NEXT_STEP: &str = "asks about the very next step, so a silent step in between can change it";

pub(crate) fn need(equations: &Equations) -> Need {
    let need = |relation, node: Node, reason| Need {
        relation,
        place: equations.nodes[node].origin.clone(),
        reason,
    };
    let silent: Vec<bool> = equations.actions.iter().map(|action| action.is_silent()).collect();
    let diverges = match check_weak(equations, &silent) {
        Ok(diverges) => diverges,
        Err(step) => {
            let is_silent = matches!(equations.nodes[step].operator, Operator::Modal { action, .. } if silent[action]);
            return need(
                Relation::Strong,
                step,
                if is_silent { ONE_SILENT_STEP } else { NEXT_STEP },
            );
        }
    };
    if let Some((node, reason)) = diverges {
        return need(Relation::DpBranching, node, reason);
    }
    let beyond_traces =
        equations.nodes.iter().enumerate().filter_map(|(node, equation)| match equation.operator {
            Operator::Modal { all: false, .. } => {
                Some((0, node, "asks what remains possible, which traces do not show"))
            }
            Operator::Predicate(..) | Operator::Unsettled(_) => {
                Some((1, node, "looks at states, which traces do not show"))
            }
            Operator::Junction { all: false } => {
                Some((2, node, "depends on where runs branch, which traces do not show"))
            }
            Operator::Fixpoint { priority } if !favoured_by(priority) => {
                Some((3, node, "is about endless runs, which finite traces do not show"))
            }
            _ => None,
        });
    match beyond_traces.min() {
        Some((_, node, reason)) => need(Relation::Branching, node, reason),
        None => need(Relation::Traces, equations.root, "only forbids sequences of visible actions"),
    }
}

/// For a weak formula, a part that sees divergence, if any. Otherwise the modality that is out of place.
fn check_weak(
    equations: &Equations,
    silent: &[bool],
) -> Result<Option<(Node, &'static str)>, Node> {
    let nodes = &equations.nodes;
    let mut forms = vec![Form::Weak; nodes.len()];
    let mut diverges = None;
    for (node, equation) in nodes.iter().enumerate() {
        forms[node] = match equation.operator {
            Operator::Modal { backward: true, .. } => return Err(node),
            Operator::Modal { all, action, .. } => {
                let then = equation.operands[0];
                match (silent[action], &nodes[then].operator) {
                    (false, _) => weak(forms[then]).map(|()| Form::Local { all, step: node })?,
                    (true, Operator::Fixpoint { .. }) => {
                        Form::Closure { all, binder: then, open: true, step: node }
                    }
                    (true, Operator::Constant(value)) if *value != all => {
                        diverges
                            .get_or_insert((node, "tells a deadlock from an endless silent loop"));
                        Form::Local { all: !all, step: node }
                    }
                    (true, _) => return Err(node),
                }
            }
            Operator::Junction { all } => equation
                .operands
                .iter()
                .try_fold(None, |sum, &operand| match sum {
                    None => Ok(Some(forms[operand])),
                    Some(sum) => join(all, sum, forms[operand]).map(Some),
                })?
                .unwrap_or(Form::Weak),
            _ => Form::Weak,
        };
    }
    for (node, equation) in nodes.iter().enumerate() {
        let Some(priority) = equation.priority() else { continue };
        match forms[equation.operands[0]] {
            Form::Closure { all, binder, .. } if binder == node => {
                if all != favoured_by(priority) {
                    diverges = Some((node, "depends on whether silent steps can go on for ever"));
                }
            }
            form => weak(form)?,
        }
    }
    weak(forms[equations.root]).map(|()| diverges)
}

fn weak(form: Form) -> Result<(), Node> {
    match form {
        Form::Weak => Ok(()),
        Form::Local { step, .. } | Form::Closure { step, .. } => Err(step),
    }
}

/// The form of a conjunction or a disjunction.
fn join(conjunction: bool, left: Form, right: Form) -> Result<Form, Node> {
    use Form::{Closure, Local, Weak};
    match (left, right) {
        (Weak, Closure { all, binder, open, step })
        | (Closure { all, binder, open, step }, Weak) => {
            Ok(Closure { all, binder, open: open && all == conjunction, step })
        }
        (Weak, other) | (other, Weak) => Ok(other),
        (Local { all, .. }, Local { all: same, .. }) if all == conjunction && same == all => {
            Ok(left)
        }
        (Local { all, .. }, closure @ Closure { all: same, open: true, .. })
        | (closure @ Closure { all: same, open: true, .. }, Local { all, .. })
            if all == conjunction && same == all =>
        {
            Ok(closure)
        }
        (
            Closure { all, binder, open: true, .. },
            Closure { all: same, binder: other, open: true, .. },
        ) if all == conjunction && same == all && binder == other => Ok(left),
        (Local { step, .. }, _) | (_, Local { step, .. }) | (Closure { step, .. }, _) => Err(step),
    }
}
