//! Checking properties on a smaller network that they cannot tell from the model.

use super::{Decided, Settings, Task};
use crate::model::Model;
use reglue_base::{Diagnostic, Result};
use reglue_logic::{Abstraction, Properties, Property, Sight};
use reglue_lts::{Labels, Network};
use rustc_hash::FxHashMap;

/// The verdicts, if the model is a network that shrinks and none of them needs a run: a run of the smaller one is not the model's.
pub(super) fn decide(
    task: &Task,
    properties: &Properties,
    settings: &Settings,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Decided>> {
    let wants_witness =
        |property: &Property| property.monitor().is_some_and(|monitor| monitor.verdict);
    let Model::Network(network, _) = task.model else { return Ok(None) };
    if properties.beyond_relations().is_some() || properties.each().iter().any(wants_witness) {
        return Ok(None);
    }
    let triggers: Vec<Property> = properties
        .each()
        .iter()
        .filter(|_| settings.vacuity)
        .flat_map(Property::triggers)
        .collect();
    let asked = || properties.each().iter().chain(&triggers);
    let abstraction = Abstraction::of(asked());
    let relation =
        asked().map(|property| property.need().relation).fold(properties.need().relation, Ord::max);

    // The first label of each class stands for it, so that the properties read as before.
    let mut first = FxHashMap::from_iter([(Sight::Hidden, Labels::TAU)]);
    for law in &network.laws {
        first.entry(abstraction.of_label(&law.result)).or_insert(&law.result);
    }
    let rename = |label: &str| first[&abstraction.of_label(label)].to_owned();
    let smaller = crate::relate::shrink(network, rename, relation, task.budget)?;
    if size(&smaller) + 1.0 > size(network) {
        return Ok(None);
    }
    let model = Model::from(smaller);
    let (program, mut found) = (model.program(), warnings.clone());
    let decided = Task { model: &model, program: &program, ..*task }.decide(
        properties.each(),
        settings,
        &mut found,
    )?;
    let decided = decided
        .ok()
        .filter(|decided| decided.verdicts.iter().all(|verdict| verdict.evidence.is_none()));
    Ok(decided.inspect(|_| *warnings = found))
}

/// The binary logarithm of how many states it can have.
fn size(network: &Network) -> f64 {
    network.processes.iter().map(|process| (process.lts.state_count() as f64).log2()).sum()
}
