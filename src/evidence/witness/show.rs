//! A witness on the screen and in a file.

use super::Witness;
use crate::model::{Format, Model};
use reglue_base::Result;
use reglue_lts::{Label, Law, Lts, Network};
use std::fmt;
use std::path::{Path, PathBuf};

impl Witness {
    /// The extension of a file in its format.
    pub fn extension(&self) -> &'static str {
        self.model.format().extension()
    }

    /// Writes the model, and returns where: a name that tells no format gets the right extension.
    pub fn write(&self, path: &Path) -> Result<PathBuf> {
        let is_told = Format::of(path).is_some();
        let path = if is_told { path.into() } else { path.with_added_extension(self.extension()) };
        self.model.write(&path)?;
        Ok(path)
    }
}

/// SLCO as it is written; LTSs and laws in the notation of rules.
impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.model {
            Model::Slco(model) => model.syntax().fmt(f),
            Model::Lts(lts, _) => writeln!(f, "{}", transitions(lts)),
            Model::Network(network, _) => write_network(f, network),
        }
    }
}

fn transitions(lts: &Lts) -> String {
    let each = lts.transitions().map(|(source, edge)| match edge.label {
        Label::TAU => format!("  {source} -> {} {{}}", edge.target),
        label => format!("  {source} -> {} {{ {} }}", edge.target, lts.labels().name(label)),
    });
    format!("initial {}{}", lts.initial(), each.collect::<String>())
}

fn write_network(f: &mut fmt::Formatter<'_>, network: &Network) -> fmt::Result {
    let name =
        |(process, label): (usize, Label)| network.processes[process].lts.labels().name(label);
    let full_name =
        |action: (usize, Label)| format!("{}.{}", network.processes[action.0].name, name(action));
    let uses =
        |action| network.laws.iter().filter(move |law| law.participants.contains(&action)).count();
    let is_plain = |law: &&Law| matches!(law.participants[..], [only] if name(only) == law.result && uses(only) == 1);
    for process in &network.processes {
        writeln!(f, "process {} {{ {} }}", process.name, transitions(&process.lts))?;
    }
    for law in network.laws.iter().filter(|law| !is_plain(law)) {
        let participants: Vec<String> = law.participants.iter().copied().map(full_name).collect();
        writeln!(f, "law {} -> {}", participants.join(" * "), law.result)?;
    }
    let actions = network.processes.iter().enumerate().flat_map(|(index, process)| {
        process.lts.labels().iter().map(move |(label, _)| (index, label))
    });
    for action in actions.filter(|&action| action.1 != Label::TAU && uses(action) == 0) {
        writeln!(f, "// {} has no partner, and never fires", full_name(action))?;
    }
    Ok(())
}
