//! The `where` conditions of a rule on SLCO statements.

use reglue_base::Location;

/// What a [`SideCondition`] asks of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Each touches only variables of its own machine, and is no action, send or receive.
    Local,
    /// Each statement is ready in every state.
    CannotBlock,
    /// None can raise a runtime error.
    CannotFail,
    /// Neither of two writes a variable that the other touches.
    Independent,
    /// The guard is true in every state.
    Always,
    /// The guard is false in every state.
    Never,
    /// Two statements are proved to be the same.
    Same,
    /// The second is the first with its expressions simplified, and differs from it. Gives the second its value.
    Simplified,
    /// The first reads the variable that the second names.
    Reads,
    /// The first writes the variable that the second names.
    Writes,
    /// The expression has the named type.
    Type,
}

impl Question {
    /// Each question with its keyword, and how many arguments it takes if that is fixed.
    pub(crate) const ALL: [(Question, &'static str, Option<usize>); 11] = [
        (Question::Local, "local", None),
        (Question::CannotBlock, "cannot_block", None),
        (Question::CannotFail, "cannot_fail", None),
        (Question::Independent, "independent", Some(2)),
        (Question::Always, "always", Some(1)),
        (Question::Never, "never", Some(1)),
        (Question::Same, "same", Some(2)),
        (Question::Simplified, "simplified", Some(2)),
        (Question::Reads, "reads", Some(2)),
        (Question::Writes, "writes", Some(2)),
        (Question::Type, "type", Some(2)),
    ];
}

/// A condition that a match must meet, and that the check may therefore assume.
#[derive(Clone, Debug)]
pub struct SideCondition {
    /// What it asks.
    pub question: Question,
    /// Whether the answer must not be a proved "yes". The check assumes nothing from such a condition.
    pub negated: bool,
    /// Variables, and metavariables with their `$`.
    pub arguments: Vec<String>,
    /// Where it was written.
    pub at: Location,
}
