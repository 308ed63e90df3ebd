//! Moves the machines, variables and ports of one object into another.

use crate::Pass;
use crate::slco::additions::{names_in, own_class};
use crate::slco::graph::Taken;
use reglue_base::Diagnostic;
use reglue_slco::syntax::{Model, Name, Role};
use rustc_hash::FxHashMap;

/// The positions of the object that stays, and of the one that moves into it.
pub(super) fn positions(pass: &Pass, model: &Model) -> Result<[usize; 2], Diagnostic> {
    let [first, second] = ["first", "second"].map(|parameter| {
        let Some(name) = pass.settings.get(parameter) else {
            return Err(pass
                .at
                .clone()
                .error(format!("the parameter `{parameter}` needs a value"))
                .help(format!("give it one with `--set {parameter}=OBJECT`")));
        };
        let known = model.objects.iter().map(|object| object.name.text.as_str());
        known.clone().position(|other| other == name).ok_or_else(|| {
            pass.at.clone().error(format!("the model has no object `{name}`")).suggest(name, known)
        })
    });
    match [first?, second?] {
        [first, second] if first == second => {
            Err(pass.at.clone().error("an object cannot be merged with itself"))
        }
        positions => Ok(positions),
    }
}

pub(super) fn apply(pass: &Pass, mut model: Model) -> Result<Model, Diagnostic> {
    let [first, second] = positions(pass, &model)?;
    let (kept, gone) = (model.objects[first].name.clone(), model.objects[second].name.clone());
    let mut moved = own_class(&mut model, &gone).clone();
    model.classes.retain(|class| class.name != moved.name);
    let initials = model.objects.remove(second).initials;

    let actions = model.actions.clone();
    let class = own_class(&mut model, &kept);
    let locals =
        moved.machines.iter().flat_map(|machine| &machine.variables).map(|variable| &variable.name);
    let mut taken = Taken::of(names_in(class).chain(locals).chain(&actions));
    let variables: FxHashMap<Name, Name> = moved
        .variables
        .iter()
        .map(|variable| (variable.name.clone(), taken.fresh(&variable.name.text)))
        .collect();
    let ports: FxHashMap<Name, Name> =
        moved.ports.iter().map(|port| (port.clone(), taken.fresh(&port.text))).collect();
    let mut machine_names = Taken::of(class.machines.iter().map(|machine| &machine.name));
    for machine in &mut moved.machines {
        machine.name = machine_names.fresh(&machine.name.text);
        let own: Vec<Name> =
            machine.variables.iter().map(|variable| variable.name.clone()).collect();
        for statement in machine.statements_mut() {
            statement.names_mut(&mut |role, name| match role {
                Role::Port => *name = ports[name].clone(),
                Role::Read | Role::Written if !own.contains(name) => {
                    *name = variables[name].clone()
                }
                _ => {}
            });
        }
    }
    moved
        .variables
        .iter_mut()
        .for_each(|variable| variable.name = variables[&variable.name].clone());
    class.variables.extend(moved.variables);
    class.ports.extend(moved.ports.iter().map(|port| ports[port].clone()));
    class.machines.extend(moved.machines);

    let object =
        model.objects.iter_mut().find(|object| object.name == kept).expect("it was found above");
    object
        .initials
        .extend(initials.into_iter().map(|(name, value)| (variables[&name].clone(), value)));
    for end in model
        .channels
        .iter_mut()
        .flat_map(|channel| [&mut channel.from, &mut channel.to])
        .filter(|end| end.object == gone)
    {
        (end.object, end.port) = (kept.clone(), ports[&end.port].clone());
    }
    Ok(model)
}
