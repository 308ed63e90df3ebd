//! Rewritings of a whole SLCO model. No rule check covers them, so each application is validated.

mod exclusive;
mod merge;
mod regroup;

use crate::{Pass, Renaming};
use reglue_base::{Diagnostic, Result};
use reglue_slco::Model;

const EXCLUSIVE_CHANNELS: &str = "exclusive_channels";
const MERGE_OBJECTS: &str = "merge_objects";
const SPLIT_TRANSITIONS: &str = "split_transitions";
const JOIN_TRANSITIONS: &str = "join_transitions";

fn names() -> impl Iterator<Item = &'static str> + Clone {
    reglue_slco::Pass::ALL.into_iter().map(reglue_slco::Pass::name).chain([
        EXCLUSIVE_CHANNELS,
        MERGE_OBJECTS,
        SPLIT_TRANSITIONS,
        JOIN_TRANSITIONS,
    ])
}

pub(crate) fn validate_call(pass: &Pass) -> std::result::Result<(), Diagnostic> {
    let name = pass.at.text();
    if !names().any(|known| known == name) {
        let problem =
            pass.at.clone().error(format!("there is no pass `{name}`")).suggest(name, names());
        return Err(
            problem.help(format!("the passes are {}", names().collect::<Vec<_>>().join(", ")))
        );
    }
    let known: &[&str] = if name == MERGE_OBJECTS { &["first", "second"] } else { &[] };
    match pass.settings.keys().find(|key| !known.contains(&key.as_str())) {
        Some(unknown) => {
            Err(pass.at.clone().error(format!("`{name}` has no parameter `{unknown}`")))
        }
        None => Ok(()),
    }
}

/// The rewritten model, and how its labels read in the terms of the old one.
pub fn apply(pass: &Pass, model: &Model) -> Result<(Model, Renaming)> {
    let mut renaming = Renaming::default();
    let tree = match reglue_slco::Pass::ALL.into_iter().find(|known| known.name() == pass.at.text())
    {
        Some(known) => known.apply(model),
        None if pass.at.text() == EXCLUSIVE_CHANNELS => {
            exclusive::apply(model.syntax().clone(), &mut renaming)
        }
        None if pass.at.text() == SPLIT_TRANSITIONS => regroup::split(model.syntax().clone()),
        None if pass.at.text() == JOIN_TRANSITIONS => regroup::join(model.syntax().clone()),
        None => merge::apply(pass, model.syntax().clone())?,
    };
    Ok((Model::from_syntax(tree)?, renaming))
}

/// `model` with its objects in the order in which the pass will leave their machines, if that is another.
/// Their order means nothing, but validation compares steps in order.
pub fn aligned(pass: &Pass, model: &Model) -> Result<Option<Model>> {
    if pass.at.text() != MERGE_OBJECTS {
        return Ok(None);
    }
    let mut tree = model.syntax().clone();
    let [first, second] = merge::positions(pass, &tree)?;
    let moved = tree.objects.remove(second);
    tree.objects.insert(first + usize::from(first < second), moved);
    Model::from_syntax(tree).map(Some)
}
