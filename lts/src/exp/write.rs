//! Writing a network as one `label par` over its components.

use super::syntax::quote;
use crate::file::written;
use crate::{Law, Network, aut};
use reglue_base::{Diagnostic, Drafts, Result, is_standard_stream};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// Writes `path`, and the components beside it as `STEM.N.aut`, whose paths it returns.
///
/// `N` counts from 1, passing over any name that is one of `inputs`.
pub fn save(network: &Network, path: &Path, inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if is_standard_stream(path) {
        let message = "a network is several files, so it cannot go to standard output";
        return Err(Diagnostic::error(message).into());
    }
    let inputs: FxHashSet<PathBuf> =
        inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let names: Vec<String> = (1..)
        .map(|number| format!("{stem}.{number}.aut"))
        .filter(|name| {
            !path.with_file_name(name).canonicalize().is_ok_and(|found| inputs.contains(&found))
        })
        .take(network.processes.len())
        .collect();
    let components: Vec<PathBuf> = names.iter().map(|name| path.with_file_name(name)).collect();
    let mut drafts = Drafts::default();
    for (process, component) in network.processes.iter().zip(&components) {
        drafts.write(component, |out| aut::write(&process.lts, out))?;
    }
    // A component's file names only the labels that its transitions have.
    let used: Vec<Vec<bool>> =
        network.processes.iter().map(|process| process.lts.used_labels()).collect();
    let laws = (network.laws.iter()).filter(|law| {
        law.participants.iter().all(|&(process, label)| used[process][label.index()])
    });
    let operands: Vec<String> = names.iter().map(|name| quote(name)).collect();
    drafts.write(path, |out| {
        write!(out, "label par using")?;
        for (position, law) in laws.enumerate() {
            write!(out, "{}{}", if position == 0 { "" } else { "," }, vector(network, law))?;
        }
        writeln!(out, "\nin\n  {}\nend par", operands.join(" || "))
    })?;
    drafts.publish().map(|()| components)
}

fn vector(network: &Network, law: &Law) -> String {
    let mut entries = vec![Cow::Borrowed("_"); network.processes.len()];
    for &(process, label) in &law.participants {
        entries[process] =
            quote(written(network.processes[process].lts.labels().name(label))).into();
    }
    format!("\n  {} -> {}", entries.join(" * "), quote(written(&law.result)))
}
