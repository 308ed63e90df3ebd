//! Transformations of a whole model, which no local rule can express.

mod validate;
mod variables;

pub use validate::{Likeness, same_steps};

use crate::Model;
use crate::syntax::{self, Class, Expr, Initial, Name, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// A transformation of a whole model. Validate each application with [`same_steps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    /// Removes the variables on which no guard, message or error depends, with the assignments to them.
    RemoveUnusedVariables,
    /// Removes the channels on which no statement sends or receives, and then the ports that nothing names.
    RemoveUnusedChannels,
    /// Removes the classes that have no object.
    RemoveUnusedClasses,
    /// Moves each variable of a class that only one machine uses into that machine.
    MakeVariablesLocal,
    /// Gives each object a class of its own.
    CloneClasses,
    /// Replaces each string by its position in [`Layout::strings`](crate::Layout::strings).
    StringsToIntegers,
}

impl Pass {
    /// Every pass.
    pub const ALL: [Pass; 6] = [
        Pass::RemoveUnusedVariables,
        Pass::RemoveUnusedChannels,
        Pass::RemoveUnusedClasses,
        Pass::MakeVariablesLocal,
        Pass::CloneClasses,
        Pass::StringsToIntegers,
    ];

    /// The name by which users know it.
    pub fn name(self) -> &'static str {
        match self {
            Pass::RemoveUnusedVariables => "remove_unused_variables",
            Pass::RemoveUnusedChannels => "remove_unused_channels",
            Pass::RemoveUnusedClasses => "remove_unused_classes",
            Pass::MakeVariablesLocal => "make_variables_local",
            Pass::CloneClasses => "clone_classes",
            Pass::StringsToIntegers => "strings_to_integers",
        }
    }

    /// The transformed tree.
    pub fn apply(self, model: &Model) -> syntax::Model {
        let mut tree = model.syntax().clone();
        match self {
            Pass::RemoveUnusedVariables => variables::remove_unused(&mut tree),
            Pass::RemoveUnusedChannels => remove_unused_channels(&mut tree),
            Pass::RemoveUnusedClasses => {
                let used: FxHashSet<&Name> =
                    tree.objects.iter().map(|object| &object.class).collect();
                tree.classes.retain(|class| used.contains(&class.name));
            }
            Pass::MakeVariablesLocal => variables::make_local(&mut tree),
            Pass::CloneClasses => clone_classes(&mut tree),
            Pass::StringsToIntegers => strings_to_integers(&mut tree, model),
        }
        tree
    }
}

fn remove_unused_channels(tree: &mut syntax::Model) {
    let class_of: FxHashMap<&Name, &Name> =
        tree.objects.iter().map(|o| (&o.name, &o.class)).collect();
    let port_of = |end: &syntax::End| (class_of[&end.object].clone(), end.port.clone());
    let mut used = FxHashSet::default();
    for class in &tree.classes {
        let ports =
            class.machines.iter().flat_map(|each| each.statements()).filter_map(|each| each.port());
        used.extend(ports.map(|port| (class.name.clone(), port.clone())));
    }
    tree.channels.retain(|channel| {
        [&channel.from, &channel.to].iter().any(|end| used.contains(&port_of(end)))
    });
    used.extend(
        tree.channels.iter().flat_map(|channel| [port_of(&channel.from), port_of(&channel.to)]),
    );
    for Class { name, ports, .. } in &mut tree.classes {
        ports.retain(|port| used.contains(&(name.clone(), port.clone())));
    }
}

fn clone_classes(tree: &mut syntax::Model) {
    let mut positions: FxHashMap<Name, usize> =
        tree.classes.iter().map(|c| c.name.clone()).zip(0..).collect();
    let mut taken = FxHashSet::default();
    for object in tree.objects.iter_mut().filter(|object| !taken.insert(object.class.clone())) {
        let mut clone = tree.classes[positions[&object.class]].clone();
        clone.name.text = format!("{}_{}", object.class, object.name);
        while positions.contains_key(&clone.name) {
            clone.name.text.push('_');
        }
        positions.insert(clone.name.clone(), tree.classes.len());
        object.class = clone.name.clone();
        tree.classes.push(clone);
    }
}

fn strings_to_integers(tree: &mut syntax::Model, model: &Model) {
    let number = &mut |expr: &mut Expr| {
        if let Expr::Text(text) = expr {
            *expr = Expr::Integer(model.layout().number_of_string(text));
        }
    };
    let (mut types, mut initials): (Vec<&mut Type>, Vec<&mut Initial>) = Default::default();
    types.extend(tree.channels.iter_mut().flat_map(|channel| &mut channel.types));
    initials.extend(
        tree.objects.iter_mut().flat_map(|object| &mut object.initials).map(|(_, given)| given),
    );
    for class in &mut tree.classes {
        let statements = class.machines.iter_mut().flat_map(|machine| machine.statements_mut());
        statements.for_each(|statement| statement.walk_mut(number));
        let own = class.machines.iter_mut().flat_map(|machine| &mut machine.variables);
        for variable in class.variables.iter_mut().chain(own) {
            types.push(&mut variable.ty);
            initials.extend(&mut variable.initial);
        }
    }
    types.into_iter().filter(|ty| **ty == Type::String).for_each(|ty| *ty = Type::Integer);
    for initial in initials {
        match initial {
            Initial::Value(only) => number(only),
            Initial::List(values) => values.iter_mut().for_each(&mut *number),
        }
    }
}
