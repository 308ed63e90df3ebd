//! Writing a network as one `label par` over its components.

use super::syntax::quote;
use crate::file::written;
use crate::{Law, Network, aut};
use reglue_base::{Result, write_whole};
use std::path::{Path, PathBuf};

/// Writes `path`, and the components beside it as `STEM.N.aut`, whose paths it returns.
///
/// `N` counts from 1, passing over any name that is one of `inputs`.
pub fn save(network: &Network, path: &Path, inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let inputs: Vec<PathBuf> =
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
    for (process, component) in network.processes.iter().zip(&components) {
        aut::save(&process.lts, component)?;
    }
    // A component's file names only the labels that its transitions have.
    let used: Vec<Vec<bool>> =
        network.processes.iter().map(|process| process.lts.used_labels()).collect();
    let vectors: Vec<String> = (network.laws.iter())
        .filter(|law| law.participants.iter().all(|&(process, label)| used[process][label.index()]))
        .map(|law| vector(network, law))
        .collect();
    let operands: Vec<String> = names.iter().map(|name| quote(name)).collect();
    let (vectors, operands) = (vectors.join(","), operands.join(" || "));
    write_whole(path, |out| writeln!(out, "label par using{vectors}\nin\n  {operands}\nend par"))?;
    Ok(components)
}

fn vector(network: &Network, law: &Law) -> String {
    let mut entries = vec!["_".to_owned(); network.processes.len()];
    for &(process, label) in &law.participants {
        entries[process] = quote(written(network.processes[process].lts.labels().name(label)));
    }
    format!("\n  {} -> {}", entries.join(" * "), quote(written(&law.result)))
}
