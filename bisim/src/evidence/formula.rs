//! The evidence for a difference, and its text in the syntax of properties.

use reglue_logic::spell_label;
use reglue_lts::Labels;
use std::fmt;

/// Why two systems are not related.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Difference {
    /// A formula that is true of the first system and false of the second.
    Formula(Formula),
    /// A shortest sequence of visible actions that the second system can do and the first cannot.
    Trace(Vec<String>),
    /// No formula of at most [`Formula::MOST_OPERATORS`] operators was found in reasonable time.
    TooLong,
}

/// A statement about a state, on which bisimilar states agree. Displays as a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// Always holds.
    True,
    /// The opposite. It never wraps another `Not`.
    Not(Box<Formula>),
    /// All of two or more.
    And(Vec<Formula>),
    /// One step, silent or not. Only strong bisimilarity has this.
    Step {
        /// The step's label.
        action: String,
        /// What holds after it.
        then: Box<Formula>,
    },
    /// Any number of silent steps, and then perhaps a visible one.
    Until {
        /// What holds in each state from which one of these steps is taken.
        during: Box<Formula>,
        /// The visible step's label.
        action: Option<String>,
        /// What holds at the end.
        then: Box<Formula>,
    },
    /// Silent steps for ever.
    Diverges {
        /// What holds in each state on the way.
        during: Box<Formula>,
    },
}

impl Formula {
    /// The size past which a formula is not given.
    pub const MOST_OPERATORS: usize = 1000;

    /// The text of the formula or of its opposite, with negations pushed inward. Only an `operand` needs brackets.
    fn text(&self, holds: bool, operand: bool) -> String {
        let (and, or, least, greatest) =
            if holds { ("&&", "||", "mu", "nu") } else { ("||", "&&", "nu", "mu") };
        let modal = |path: &str, then: &str| {
            if holds { format!("<{path}>{then}") } else { format!("[{path}]{then}") }
        };
        let inner = |formula: &Formula| formula.text(holds, true);
        // Each variable occurs only beside its binder, so one name serves all.
        let again = || modal(Labels::TAU, "X");
        let mut rest = self;
        let mut path = Vec::new();
        while let Some((steps, then)) = rest.first_steps() {
            path.push(steps);
            rest = then;
        }
        let text = match self {
            _ if !path.is_empty() => return modal(&path.join("."), &inner(rest)),
            Formula::Not(opposite) => return opposite.text(!holds, operand),
            Formula::And(parts) => {
                parts.iter().map(inner).collect::<Vec<_>>().join(&format!(" {and} "))
            }
            Formula::Until { during, action: Some(action), then } => {
                let last = modal(&spell_label(action), &inner(then));
                format!("{least} X. ({} {and} ({last} {or} {}))", inner(during), again())
            }
            Formula::Until { during, then, .. } => {
                format!("{least} X. ({} {or} ({} {and} {}))", inner(then), inner(during), again())
            }
            Formula::Diverges { during } if **during == Formula::True => {
                return format!("{}<tau>@", if holds { "" } else { "!" });
            }
            Formula::Diverges { during } => {
                format!("{greatest} X. ({} {and} {})", inner(during), again())
            }
            Formula::True | Formula::Step { .. } => return holds.to_string(),
        };
        if operand { format!("({text})") } else { text }
    }

    /// The regular formula of a modality that needs no fixpoint, and its operand.
    fn first_steps(&self) -> Option<(String, &Formula)> {
        match self {
            Formula::Step { action, then } => Some((spell_label(action), then)),
            Formula::Until { during, action, then } if **during == Formula::True => {
                let visible = action.as_deref().map(|action| format!(".{}", spell_label(action)));
                Some((format!("tau*{}", visible.unwrap_or_default()), then))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(true, false))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Difference::Formula(formula) => formula.fmt(f),
            Difference::Trace(trace) => f.write_str(&trace.join(" . ")),
            Difference::TooLong => f.write_str("no formula that is short enough was found"),
        }
    }
}
