//! Puts the channels, variables, machines and objects of a rule system into a model, under fresh names.

use super::conditions::{class_of, port_of, variables};
use super::graph::Taken;
use super::unify::type_name;
use super::value::{Binding, Value};
use crate::{Additions, Host};
use reglue_base::Result;
use reglue_slco::syntax::{
    Argument, Channel, Class, End, Machine, Model, Name, Object, Statement, Variable,
};
use std::collections::BTreeMap;

/// The metavariables that matching the replaced channels binds, without their `$`.
pub(crate) fn bound_by_channels(additions: &Additions) -> Vec<&str> {
    let names = additions.replaced.iter().flat_map(|channel| {
        let ends = [
            &channel.name,
            &channel.from.object,
            &channel.from.port,
            &channel.to.object,
            &channel.to.port,
        ];
        ends.into_iter().chain(channel.types.iter().filter_map(type_name))
    });
    names.filter_map(|name| name.text.strip_prefix('$')).collect()
}

pub(crate) fn ends(channels: &[Channel]) -> impl Iterator<Item = &End> {
    channels.iter().flat_map(|channel| [&channel.from, &channel.to])
}

/// Whether a statement of a rule uses a replaced or added channel, or an added variable.
pub(crate) fn is_system_statement(
    additions: &Additions,
    host: &Host,
    statement: &Statement,
) -> bool {
    let mut ends = ends(&additions.replaced).chain(ends(&additions.channels));
    let added = additions
        .extensions
        .iter()
        .filter(|class| class.name.text == host.object)
        .flat_map(|class| &class.variables);
    ends.any(|end| end.object.text == host.object && Some(&end.port) == port_of(statement))
        || added.map(|variable| &variable.name).any(|name| variables(statement).contains(name))
}

/// The names that one instance of a rule system gives to what it adds.
pub(super) struct Naming {
    /// For each object of the rule system: its name in the model, and what the names in its statements stand for.
    pub(super) objects: BTreeMap<String, (Name, Binding)>,
    /// The variables and ports that each of them gains.
    gains: BTreeMap<String, Class>,
    pub(super) channels: BTreeMap<String, Name>,
}

impl Naming {
    /// `given` binds the replaced channels, and each of the `existing` objects.
    /// No channel gets the name of one that is `gone`, since its labels would be read as that one's.
    pub(super) fn new(
        additions: &Additions,
        existing: &[Name],
        given: &Binding,
        model: &Model,
        gone: &[Name],
    ) -> Self {
        let mut naming =
            Naming { objects: BTreeMap::new(), gains: BTreeMap::new(), channels: BTreeMap::new() };
        let mut channels =
            Taken::of(model.channels.iter().map(|channel| &channel.name).chain(gone));
        for channel in additions.replaced.iter().chain(&additions.channels) {
            let is_old = additions.replaced.iter().any(|old| old.name == channel.name);
            let name = given
                .name(&channel.name)
                .filter(|_| is_old)
                .unwrap_or_else(|| channels.fresh(&after_channel(additions, given, &channel.name)));
            naming.channels.insert(channel.name.text.clone(), name);
        }
        let mut objects = Taken::of(model.objects.iter().map(|object| &object.name));
        let added = additions.objects.iter().map(|class| {
            (&class.name, objects.fresh(&after_channel(additions, given, &class.name)))
        });
        // Two objects of the rule system may be one object of the model.
        let mut in_use = BTreeMap::<String, Taken>::new();
        for (written, name) in
            existing.iter().filter_map(|object| Some((object, given.name(object)?))).chain(added)
        {
            let taken = in_use.entry(name.text.clone()).or_insert_with(|| {
                Taken::of(
                    class_of(model, &name).into_iter().flat_map(names_in).chain(&model.actions),
                )
            });
            let (mut binding, mut gain) = (given.clone(), Class::default());
            let is_replaced = |end: &End| ends(&additions.replaced).any(|old| old == end);
            for end in
                ends(&additions.channels).filter(|end| end.object == *written && !is_replaced(end))
            {
                gain.ports.push(taken.fresh(&end.port.text));
                binding
                    .ports
                    .extend(gain.ports.last().map(|port| (end.port.text.clone(), port.clone())));
            }
            for class in additions
                .objects
                .iter()
                .chain(&additions.extensions)
                .filter(|class| class.name == *written)
            {
                gain.variables = declare(&class.variables, &mut binding, taken);
            }
            naming.objects.insert(written.text.clone(), (name, binding));
            naming.gains.insert(written.text.clone(), gain);
        }
        naming
    }

    /// Removes the replaced channels, and adds all else. `signals` are those that the rules pass on.
    pub(super) fn install(
        &self,
        additions: &Additions,
        signals: &[Name],
        model: &mut Model,
    ) -> Result<()> {
        for class in &additions.objects {
            let name = self.objects[&class.name.text].0.clone();
            let class = Taken::of(model.classes.iter().map(|class| &class.name))
                .fresh(&capitalised(&name.text));
            model.objects.push(Object { name, class: class.clone(), initials: Vec::new() });
            model.classes.push(Class { name: class, ..Class::default() });
        }
        let can_end = model
            .classes
            .iter()
            .flat_map(|class| &class.machines)
            .any(|machine| !machine.finals.is_empty());
        for (written, (object, binding)) in &self.objects {
            let class = own_class(model, object);
            class.variables.extend(self.gains[written].variables.iter().cloned());
            class.ports.extend(self.gains[written].ports.iter().cloned());
            let templates = additions
                .objects
                .iter()
                .chain(&additions.extensions)
                .filter(|template| template.name.text == *written);
            for template in templates.flat_map(|template| &template.machines) {
                let mut machine = machine(template, class, binding.clone(), signals)?;
                // Final states are not standard SLCO 2.0, and mean nothing in a model that cannot end.
                if !can_end {
                    machine
                        .states
                        .extend(machine.finals.drain(..).filter(|state| *state != machine.initial));
                }
                class.machines.push(machine);
            }
        }
        let is_replaced = |channel: &Channel| {
            additions.replaced.iter().any(|old| self.channels[&old.name.text] == channel.name)
        };
        let position = model.channels.iter().position(is_replaced).unwrap_or(model.channels.len());
        model.channels.retain(|channel| !is_replaced(channel));
        let added: Vec<Channel> =
            additions.channels.iter().map(|channel| self.channel(channel)).collect();
        for old in ends(&additions.replaced)
            .map(|end| self.end(end))
            .filter(|old| !ends(&added).any(|new| new == old))
        {
            let class = own_class(model, &old.object);
            if !class
                .machines
                .iter()
                .flat_map(Machine::statements)
                .any(|statement| port_of(statement) == Some(&old.port))
            {
                class.ports.retain(|port| *port != old.port);
            }
        }
        model.channels.splice(position..position, added);
        Ok(())
    }

    pub(super) fn end(&self, pattern: &End) -> End {
        let (object, binding) = &self.objects[&pattern.object.text];
        End {
            object: object.clone(),
            port: binding.port(&pattern.port).unwrap_or_else(|| pattern.port.clone()),
        }
    }

    fn channel(&self, pattern: &Channel) -> Channel {
        let (_, binding) = &self.objects[&pattern.from.object.text];
        Channel {
            name: self.channels[&pattern.name.text].clone(),
            types: pattern.types.iter().flat_map(|ty| binding.types(ty)).collect(),
            from: self.end(&pattern.from),
            to: self.end(&pattern.to),
            ..pattern.clone()
        }
    }
}

/// `c_ack` for the `ack` that comes with the replaced channel `c`.
fn after_channel(additions: &Additions, given: &Binding, name: &Name) -> String {
    let replaced = additions.replaced.first().and_then(|channel| given.name(&channel.name));
    replaced.map_or_else(|| name.text.clone(), |channel| format!("{channel}_{name}"))
}

fn capitalised(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

pub(super) fn names_in(class: &Class) -> impl Iterator<Item = &Name> {
    let variables =
        class.variables.iter().chain(class.machines.iter().flat_map(|machine| &machine.variables));
    variables.map(|variable| &variable.name).chain(&class.ports)
}

/// The class of `object`, copied first if another object has it too.
pub(super) fn own_class<'a>(model: &'a mut Model, object: &Name) -> &'a mut Class {
    let owner = model
        .objects
        .iter()
        .position(|candidate| candidate.name == *object)
        .expect("the object was found in the model");
    let name = model.objects[owner].class.clone();
    let mut index =
        model.classes.iter().position(|class| class.name == name).expect("the model was checked");
    if model.objects.iter().filter(|other| other.class == name).count() > 1 {
        let name = Taken::of(model.classes.iter().map(|class| &class.name))
            .fresh(&format!("{name}_{object}"));
        model.objects[owner].class = name.clone();
        model.classes.insert(index + 1, Class { name, ..model.classes[index].clone() });
        index += 1;
    }
    &mut model.classes[index]
}

/// A variable whose type stands for a list becomes one variable for each of its types.
fn declare(templates: &[Variable], binding: &mut Binding, taken: &mut Taken) -> Vec<Variable> {
    let mut declared = Vec::new();
    for template in templates {
        let fresh = binding.types(&template.ty).into_iter().map(|ty| Variable {
            name: taken.fresh(&template.name.text),
            ty,
            ..template.clone()
        });
        let fresh: Vec<Variable> = fresh.collect();
        let value = match type_name(&template.ty) {
            Some(types) if types.is_list() => Value::List(
                fresh
                    .iter()
                    .map(|variable| Argument::Store(variable.name.clone().into()))
                    .collect(),
            ),
            _ => Value::Expr(fresh[0].name.clone().into()),
        };
        binding.set(&template.name.text, value);
        declared.extend(fresh);
    }
    declared
}

fn machine(
    template: &Machine,
    class: &Class,
    mut binding: Binding,
    signals: &[Name],
) -> Result<Machine> {
    let mut machine = super::signals::expand(template, signals)?;
    machine.name =
        Taken::of(class.machines.iter().map(|machine| &machine.name)).fresh(&template.name.text);
    machine.variables = declare(
        &template.variables,
        &mut binding,
        &mut Taken::of(class.variables.iter().map(|variable| &variable.name)),
    );
    for statement in machine.statements_mut() {
        statement.kind = binding
            .statement(statement)
            .ok_or_else(|| statement.at.error("a list stands where one value is needed"))?;
    }
    Ok(machine)
}
