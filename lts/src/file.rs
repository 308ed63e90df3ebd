//! What the `.aut` and `.exp` formats share: the names of the silent step, and where a system came from.

use crate::Labels;
use reglue_base::Diagnostic;
use std::path::{Path, PathBuf};

/// CADP's name for the silent step.
const INTERNAL: &str = "i";
/// How a visible `i` is written: the same action, but not a name of the silent step.
const VISIBLE_I: &str = "i()";

/// The labels that a file uses for the silent step. The default is `tau` and `i`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Silent(Option<Vec<String>>);

impl Silent {
    /// Just these labels; with none, the default.
    pub fn only(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        Silent((!names.is_empty()).then_some(names))
    }

    /// The name in a system of a label in a file, or why it can have none.
    pub(crate) fn read<'a>(
        &self,
        label: &'a str,
        origin: &mut Origin,
    ) -> Result<&'a str, &'static str> {
        let label = label.trim();
        origin.silent_i |= self.0.is_none() && label == INTERNAL;
        let silent = match &self.0 {
            None => label == Labels::TAU || label == INTERNAL,
            Some(names) => names.iter().any(|name| name.trim() == label),
        };
        match label {
            _ if silent => Ok(Labels::TAU),
            "" => Err("the label is empty"),
            Labels::TAU => Err("`tau` cannot be a visible action: add it to `--silent`"),
            VISIBLE_I => Ok(INTERNAL),
            _ => Ok(label),
        }
    }
}

/// A label as files spell it.
pub(crate) fn written(label: &str) -> &str {
    if label == INTERNAL { VISIBLE_I } else { label }
}

/// What reading found besides the system.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Whether `i` occurs and was taken as silent by default, so that naming it is ambiguous.
    pub silent_i: bool,
    /// What may not mean what its author thinks.
    pub warnings: Vec<Diagnostic>,
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
