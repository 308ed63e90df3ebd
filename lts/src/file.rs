//! What the `.aut` and `.exp` formats share: the names of the silent step, and where a system came from.

use crate::action::listed;
use crate::{Labels, action_key};
use reglue_base::{Diagnostic, Location};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// CADP's name for the silent step.
const INTERNAL: &str = "i";
/// How a visible `i` is written: the same action, but not a name of the silent step.
const VISIBLE_I: &str = "i()";

/// The labels that a file uses for the silent step. The default is `tau` and `i`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Silent(Option<BTreeSet<String>>);

impl Silent {
    /// Just the labels of these lists; with none, the default.
    pub fn only(lists: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let keys: BTreeSet<String> =
            lists.into_iter().flat_map(|list| listed(list.as_ref())).collect();
        Silent((!keys.is_empty()).then_some(keys))
    }

    /// What is known before any label is read.
    pub(crate) fn origin(&self) -> Origin {
        Origin { silent_names: self.0.clone().unwrap_or_default(), ..Origin::default() }
    }

    /// The name in a system of a label in a file, or why it can have none.
    pub(crate) fn read<'a>(
        &self,
        label: &'a str,
        origin: &mut Origin,
    ) -> Result<&'a str, &'static str> {
        let label = label.trim();
        let key = action_key(label);
        let silent = match &self.0 {
            _ if key == INTERNAL && label != INTERNAL => return Ok(INTERNAL),
            None if label == INTERNAL => {
                origin.silent_names.insert(INTERNAL.into());
                true
            }
            None => key == Labels::TAU,
            Some(keys) => keys.contains(&*key),
        };
        match &*key {
            _ if silent => Ok(Labels::TAU),
            "" => Err("the label is empty"),
            Labels::TAU => Err("`tau` cannot be a visible action: add it to `--silent`"),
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
    /// The labels that were declared silent, and `i` if it occurs and is silent by default.
    pub silent_names: BTreeSet<String>,
    /// What may not mean what its author thinks.
    pub warnings: Vec<Diagnostic>,
}

impl Origin {
    /// Refuses a rule or property that names, at `place`, a label that was read as `tau`: it would match nothing.
    pub fn refuse_silent_name(&self, label: &str, place: &Location) -> Result<(), Diagnostic> {
        if label == Labels::TAU || !self.silent_names.contains(&*action_key(label)) {
            return Ok(());
        }
        let message = format!("`{label}` is ambiguous: this model uses it as the silent label");
        let help = format!("write `tau`, or make `{label}` visible with `--silent tau`");
        Err(place.clone().error(message).help(help))
    }

    /// What traces call the process of an `.aut` file: the file's name without its extensions.
    pub fn process_name(&self) -> String {
        let Some(path) = self.files.first() else { return "lts".into() };
        let unpacked = if has_extension(path, "gz") { &path.with_extension("") } else { path };
        unpacked.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
