//! Finds what the name at a position stands for, even in a model that does not pass its checks.

use super::*;
use crate::Scope;
use reglue_base::Declaration;

fn is_at(name: &Name, offset: usize) -> bool {
    name.at.0.as_ref().is_some_and(|place| place.span.touches(offset))
}

fn declare(kind: &'static str, name: &Name, text: impl ToString) -> Option<Declaration> {
    Some(Declaration::new(kind, name.at.0.as_ref()?, text.to_string()))
}

impl Model {
    /// The declaration of the name at `offset` in the text that the model was read from.
    pub fn declaration_at(&self, offset: usize) -> Option<Declaration> {
        let here = |name: &&Name| is_at(name, offset);
        let class = |name: &Name| self.classes.iter().find(|class| class.name == *name);
        let object = |name: &Name| self.objects.iter().find(|object| object.name == *name);
        let ends = || self.channels.iter().flat_map(|channel| [&channel.from, &channel.to]);

        let classes = self.classes.iter().map(|class| &class.name);
        let objects = self.objects.iter().map(|object| &object.name);
        if let Some(name) =
            classes.chain(self.objects.iter().map(|object| &object.class)).find(here)
        {
            return class(name).and_then(|class| declare("class", &class.name, class));
        } else if let Some(name) = objects.chain(ends().map(|end| &end.object)).find(here) {
            return object(name).and_then(|object| declare("object", &object.name, object));
        } else if let Some(end) = ends().find(|end| is_at(&end.port, offset)) {
            return self.port(class(&object(&end.object)?.class)?, &end.port);
        } else if let Some(channel) = self.channels.iter().find(|each| is_at(&each.name, offset)) {
            return declare("channel", &channel.name, channel);
        } else if let Some(name) = self.actions.iter().find(here) {
            return self.action(name);
        }
        for Object { class: of, initials, .. } in &self.objects {
            if let Some(name) = initials.iter().map(|(name, _)| name).find(here) {
                return variable(&Scope::default().with(&class(of)?.variables, false), name);
            }
        }
        self.classes.iter().find_map(|class| self.inside(class, offset))
    }

    fn inside(&self, class: &Class, offset: usize) -> Option<Declaration> {
        let here = |name: &&Name| is_at(name, offset);
        let own = class.machines.iter().flat_map(|machine| &machine.variables);
        if let Some(found) =
            class.variables.iter().chain(own).find(|each| is_at(&each.name, offset))
        {
            return declare("variable", &found.name, found);
        } else if let Some(name) = class.ports.iter().find(here) {
            return self.port(class, name);
        }
        class.machines.iter().find_map(|machine| {
            let listed =
                [&machine.initial].into_iter().chain(&machine.states).chain(&machine.finals);
            let ends = machine.transitions.iter().flat_map(|each| [&each.source, &each.target]);
            if is_at(&machine.name, offset) {
                return declare("state machine", &machine.name, machine);
            } else if let Some(name) = listed.chain(ends).find(here) {
                return state(machine, name);
            }
            let mut used = None;
            for statement in machine.statements() {
                statement.names(&mut |role, name| {
                    used = used.or(here(&name).then_some((role, name)));
                });
            }
            match used? {
                (Role::Port, name) => self.port(class, name),
                (Role::Action, name) => self.action(name),
                (Role::Read | Role::Written, name) => {
                    variable(&Scope::new(class, machine), name).or_else(|| self.action(name))
                }
                (Role::Signal | Role::Control, _) => None,
            }
        })
    }

    fn action(&self, name: &Name) -> Option<Declaration> {
        declare(
            "action",
            self.actions.iter().find(|action| *action == name)?,
            format!("actions {name}"),
        )
    }

    /// Shown with the channels that it has in the objects of its class.
    fn port(&self, class: &Class, name: &Name) -> Option<Declaration> {
        let objects = self.objects.iter().filter(|object| object.class == class.name);
        let objects: rustc_hash::FxHashSet<&Name> = objects.map(|object| &object.name).collect();
        let is_it = |end: &End| end.port == *name && objects.contains(&end.object);
        let channels = self.channels.iter().filter(|each| is_it(&each.from) || is_it(&each.to));
        let text: String = channels.map(|channel| format!("\n{channel}")).collect();
        declare(
            "port",
            class.ports.iter().find(|port| *port == name)?,
            format!("ports {name}{text}"),
        )
    }
}

fn variable(scope: &Scope, name: &Name) -> Option<Declaration> {
    scope.find(name).and_then(|found| declare("variable", &found.variable.name, found.variable))
}

/// Shown with the transitions that leave it.
fn state(machine: &Machine, name: &Name) -> Option<Declaration> {
    let declared = machine.control_states().into_iter().find(|state| *state == name)?;
    let heading = match declared {
        _ if machine.initial == *name => "initial",
        _ if machine.finals.contains(name) => "final",
        _ => "states",
    };
    let leaving = machine.transitions.iter().filter(|transition| transition.source == *name);
    let text: String = leaving.map(|transition| format!("\n{transition}")).collect();
    declare("control state", declared, format!("{heading} {name}{text}"))
}
