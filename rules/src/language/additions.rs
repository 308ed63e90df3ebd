//! Resolves the channels, variables, machines and objects that a transformation replaces or adds.

use super::parameters::Parameters;
use super::syntax::Part;
use crate::{Additions, RuleSystem};
use reglue_base::{Diagnostic, Location};
use reglue_slco::syntax::{self as slco, Channel, Class, Initial, Name};
use std::collections::BTreeMap;

/// Returns the added channels that got another name, since a parameter gives theirs to a replaced one.
pub(super) fn resolve(
    system: &mut RuleSystem,
    parts: &[Part],
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) -> BTreeMap<String, String> {
    let additions = &mut system.additions;
    for part in parts {
        let outcome = match part {
            Part::ReplaceChannel(at) => {
                channel(at, parameters).map(|found| additions.replaced.push(found))
            }
            Part::AddChannel(at) => {
                channel(at, parameters).map(|found| additions.channels.push(found))
            }
            Part::AddObject(at) => {
                class(at, parameters, problems).map(|found| additions.objects.push(found))
            }
            Part::AddTo(at) => {
                class(at, parameters, problems).map(|found| additions.extensions.push(found))
            }
            _ => Ok(()),
        };
        problems.extend(outcome.err());
    }
    let renamed = rename_apart(additions);
    let has_laws = parts.iter().any(|part| matches!(part, Part::Laws(..) | Part::Process { .. }));
    if has_laws && !additions.is_empty() {
        problems.push(system.at.clone().error("a transformation has laws and processes, for networks, or adds to SLCO models; not both"));
    }
    for rule in system.rules.iter().filter(|rule| rule.host.is_some() == additions.is_empty()) {
        problems.push(rule.at.clone().error(match rule.host {
            Some(_) => "a rule says which object it is `in` only if its transformation replaces or adds something",
            None => "this rule must say which object it is in, as in `rule sender in $p`",
        }));
    }
    refuse_repeats("a channel", additions.channels.iter().map(|channel| &channel.name), problems);
    refuse_repeats(
        "a replaced channel",
        additions.replaced.iter().map(|channel| &channel.name),
        problems,
    );
    refuse_repeats(
        "an object",
        additions.objects.iter().chain(&additions.extensions).map(|class| &class.name),
        problems,
    );
    refuse_unknown_names(system, problems);
    renamed
}

fn rename_apart(additions: &mut Additions) -> BTreeMap<String, String> {
    fn written(name: &Name) -> &str {
        name.at.0.as_ref().map_or(&name.text, Location::text)
    }
    let given =
        additions.replaced.iter().map(|old| &old.name).filter(|name| written(name) != name.text);
    let given: Vec<String> = given.map(Name::to_string).collect();
    let renamed = additions.apart_from(&given, written);
    for Channel { name, .. } in &mut additions.channels {
        name.text = renamed.get(written(name)).unwrap_or(&name.text).clone();
    }
    renamed
}

fn refuse_repeats<'a>(
    what: &str,
    names: impl Iterator<Item = &'a Name>,
    problems: &mut Vec<Diagnostic>,
) {
    super::refuse_repeats(what, names.filter_map(|name| name.at.0.as_ref()), problems);
}

fn refuse_unknown_names(system: &RuleSystem, problems: &mut Vec<Diagnostic>) {
    let Additions { replaced, channels, objects, extensions } = &system.additions;
    let ends = |channels: &'_ [Channel]| -> Vec<Name> {
        channels
            .iter()
            .flat_map(|channel| [channel.from.object.clone(), channel.to.object.clone()])
            .collect()
    };
    let hosts = system.rules.iter().filter_map(|rule| Some(Name::new(&rule.host.as_ref()?.object)));
    let existing: Vec<Name> = ends(replaced).into_iter().chain(hosts).collect();
    let added = |name: &Name| objects.iter().any(|object| object.name == *name);
    let used = ends(channels)
        .into_iter()
        .filter(|name| !added(name))
        .chain(extensions.iter().map(|class| class.name.clone()));
    for unknown in used.filter(|name| !existing.contains(name)) {
        let problem = unknown.at.error(format!("`{unknown}` is not an added object, an end of a replaced channel, or where a rule applies"));
        problems
            .push(problem.suggest(&unknown.text, existing.iter().map(|name| name.text.as_str())));
    }
    for object in objects
        .iter()
        .filter(|object| object.name.is_metavariable() || existing.contains(&object.name))
    {
        problems.push(
            object
                .name
                .at
                .error("an added object has a name of its own")
                .help("`add to` extends an existing object"),
        );
    }
    let kept = |channel: &Channel| replaced.iter().any(|old| old.name == channel.name);
    for channel in
        channels.iter().filter(|channel| channel.name.is_metavariable() && !kept(channel))
    {
        problems.push(
            channel
                .name
                .at
                .error(format!("`{}` is not the name of a replaced channel", channel.name)),
        );
    }
}

fn channel(at: &Location, parameters: &Parameters) -> Result<Channel, Diagnostic> {
    let mut channel = slco::parse_channel(at)?;
    let Channel { name, from, to, .. } = &mut channel;
    [name, &mut from.object, &mut from.port, &mut to.object, &mut to.port]
        .into_iter()
        .for_each(|name| parameters.name(name));
    Ok(channel)
}

fn class(
    at: &Location,
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) -> Result<Class, Diagnostic> {
    let mut class = slco::parse_class(at)?;
    parameters.name(&mut class.name);
    for machine in &mut class.machines {
        machine.statements_mut().for_each(|statement| parameters.statement(statement, problems));
    }
    let variables = class
        .variables
        .iter_mut()
        .chain(class.machines.iter_mut().flat_map(|machine| &mut machine.variables));
    for initial in variables.filter_map(|variable| variable.initial.as_mut()) {
        match initial {
            Initial::Value(value) => parameters.expression(value, problems),
            Initial::List(values) => {
                values.iter_mut().for_each(|value| parameters.expression(value, problems))
            }
        }
    }
    Ok(class)
}
