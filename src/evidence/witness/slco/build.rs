//! Turns a sketch into the tree of a model, which declares just what it uses.

use super::statements::{OWN, TYPED};
use super::{Machines, Seat};
use crate::evidence::witness::sketch::{Link, Part, Sketch};
use reglue_rules::Action;
use reglue_slco::syntax::{
    Class, Expr, Initial, Machine, Model, Name, Object, Reference, StatementKind, Transition, Type,
    Variable,
};

impl Machines<'_> {
    pub(super) fn tree(&self, sketch: &Sketch) -> Model {
        let mut tree = Model { name: Name::new("Witness"), ..Model::default() };
        tree.channels = sketch.channels().cloned().collect();
        for object in self.objects() {
            let (first, rest) = object.split_at(object.ceil_char_boundary(1));
            let mut class =
                Class { name: Name::new(first.to_uppercase() + rest), ..Class::default() };
            let ends = tree.channels.iter().flat_map(|channel| [&channel.from, &channel.to]);
            class.ports =
                ends.filter(|end| end.object.text == object).map(|end| end.port.clone()).collect();
            let watched = || self.watched.iter().filter(|(owner, ..)| *owner == object);
            for (.., reference) in watched().filter(|(_, machine, _)| machine.is_none()) {
                declare(&mut class.variables, reference, sketch);
            }
            for part in self.parts_of(&object) {
                let (seat, part) = (&self.cast[part], &sketch.parts[part]);
                if part.steps.is_empty() && !seat.is_named {
                    continue;
                }
                let mut machine = machine(seat, part);
                let mut own = Vec::new();
                for (.., reference) in watched().filter(|it| it.1.as_ref() == Some(&seat.machine)) {
                    declare(&mut own, reference, sketch);
                }
                for statement in machine.statements() {
                    let mut used: Vec<Reference> = statement.targets().cloned().collect();
                    statement.walk(&mut |expr| {
                        if let Expr::Variable(reference) = expr {
                            used.push(reference.clone());
                        }
                    });
                    for reference in &used {
                        let name = reference.name.text.as_str();
                        let is_own = name == OWN
                            || self.locals.contains(&name)
                            || own.iter().any(|variable| variable.name == reference.name);
                        declare(
                            if is_own { &mut own } else { &mut class.variables },
                            reference,
                            sketch,
                        );
                    }
                    if let StatementKind::Action(name) = &statement.kind {
                        tree.actions.extend((!tree.actions.contains(name)).then(|| name.clone()));
                    }
                }
                machine.variables = own;
                class.machines.push(machine);
            }
            if class != (Class { name: class.name.clone(), ..Class::default() }) {
                let (name, initials) = (Name::new(object), Vec::new());
                tree.objects.push(Object { name, class: class.name.clone(), initials });
                tree.classes.push(class);
            }
        }
        tree
    }
}

fn machine(seat: &Seat, part: &Part) -> Machine {
    let mut unnamed =
        (0..).map(|number| format!("s{number}")).filter(|it| !seat.states.contains(it));
    let name = |&state: &usize| seat.states.get(state).cloned().or_else(|| unnamed.next());
    let mut states: Vec<Name> = part.states().iter().filter_map(name).map(Name::new).collect();
    let transitions = part.numbered().into_iter().map(|(source, step, target)| Transition {
        priority: step.priority,
        source: states[source].clone(),
        target: states[target].clone(),
        statements: match &step.action {
            Action::Silent => Vec::new(),
            Action::Statement(statement) => vec![statement.clone()],
            action => vec![StatementKind::Action(Name::new(action.to_string())).into()],
        },
        ..Transition::default()
    });
    let transitions = transitions.collect();
    for named in seat.states.iter().map(Name::new) {
        states.extend((!states.contains(&named)).then_some(named));
    }
    let initial = states.remove(0);
    Machine { name: Name::new(&seat.machine), initial, states, transitions, ..Machine::default() }
}

/// Declares a variable, long enough for this use if it is an array.
fn declare(variables: &mut Vec<Variable>, used: &Reference, sketch: &Sketch) {
    let length = used.index.as_deref().map(|index| match index {
        Expr::Integer(position) => position.unsigned_abs().max(1) + 1,
        _ => 2,
    });
    if let Some(known) = variables.iter_mut().find(|known| known.name == used.name) {
        known.length = known.length.max(length);
        return;
    }
    let typed = TYPED.into_iter().find(|(name, _)| *name == used.name.text);
    let initial = sketch.links.iter().rev().find_map(|link| match link {
        Link::Initial(name, value) if *name == used.name.text => Some(Expr::Integer(*value)),
        _ => None,
    });
    variables.push(Variable {
        name: used.name.clone(),
        ty: typed.map_or(Type::Integer, |(_, ty)| ty),
        length,
        initial: initial.map(Initial::Value),
    });
}
