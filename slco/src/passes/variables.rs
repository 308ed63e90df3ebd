//! The passes that remove and move variables.

use crate::Scope;
use crate::syntax::{Assignment, Class, Model, Name, Statement, StatementKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// A variable of a class: the position of the machine that declares it, if one does, and its name.
type Key = (Option<usize>, Name);

fn key(scope: &Scope, machine: usize, name: &Name) -> Key {
    (scope.find(name).filter(|visible| visible.own).map(|_| machine), name.clone())
}

fn keys(scope: &Scope, machine: usize, statement: &Statement) -> Vec<Key> {
    scope.accesses(statement).iter().map(|access| key(scope, machine, access.name)).collect()
}

pub(super) fn remove_unused(tree: &mut Model) {
    let mut used_in = FxHashMap::default();
    for class in &mut tree.classes {
        let original = class.clone();
        let used = used_variables(&original);
        class.variables.retain(|variable| used.contains(&(None, variable.name.clone())));
        let scopes = Scope::of_machines(&original).map(|(_, scope)| scope);
        for (number, (machine, scope)) in class.machines.iter_mut().zip(scopes).enumerate() {
            machine
                .variables
                .retain(|variable| used.contains(&(Some(number), variable.name.clone())));
            for statement in machine.statements_mut() {
                let (guard, all) = statement.as_composite().unwrap_or_default();
                let matters =
                    |each: &&Assignment| used.contains(&key(&scope, number, &each.target.name));
                let needed: Vec<Assignment> = all.iter().filter(matters).cloned().collect();
                if needed.len() < all.len() {
                    statement.kind = StatementKind::silent(guard.cloned(), needed);
                }
            }
        }
        used_in.insert(original.name.clone(), used);
    }
    for object in &mut tree.objects {
        object.initials.retain(|(name, _)| used_in[&object.class].contains(&(None, name.clone())));
    }
}

fn used_variables(class: &Class) -> FxHashSet<Key> {
    let mut waiting = Vec::new();
    let mut computed_from: FxHashMap<Key, Vec<Key>> = FxHashMap::default();
    for (number, (machine, scope)) in Scope::of_machines(class).enumerate() {
        for statement in machine.statements() {
            let Some((guard, assignments)) = statement.as_composite() else {
                waiting.extend(keys(&scope, number, statement));
                continue;
            };
            guard.iter().for_each(|guard| {
                guard.names(&mut |_, name| waiting.push(key(&scope, number, name)))
            });
            for assignment in assignments {
                let target = key(&scope, number, &assignment.target.name);
                let alone = StatementKind::Assign(assignment.clone()).into();
                waiting.extend(scope.can_fail(&alone).then(|| target.clone()));
                computed_from.entry(target).or_default().extend(keys(&scope, number, &alone));
            }
        }
    }
    let mut used = FxHashSet::default();
    while let Some(variable) = waiting.pop() {
        waiting.extend(computed_from.remove(&variable).unwrap_or_default());
        used.insert(variable);
    }
    used
}

pub(super) fn make_local(tree: &mut Model) {
    // An object can give an initial value only to a variable of its class.
    let initialised: FxHashSet<(&Name, &Name)> = (tree.objects.iter())
        .flat_map(|object| object.initials.iter().map(|(name, _)| (&object.class, name)))
        .collect();
    for class in &mut tree.classes {
        let mut only_user: FxHashMap<Name, Option<usize>> = FxHashMap::default();
        for (number, (machine, scope)) in Scope::of_machines(class).enumerate() {
            let accesses = machine.statements().flat_map(|statement| scope.accesses(statement));
            for shared in accesses.filter(|access| !access.own) {
                only_user
                    .entry(shared.name.clone())
                    .or_insert(Some(number))
                    .take_if(|user| *user != number);
            }
        }
        for variable in std::mem::take(&mut class.variables) {
            let name = &variable.name;
            let stays = initialised.contains(&(&class.name, name));
            match only_user.get(name) {
                Some(&Some(user)) if !stays => class.machines[user].variables.push(variable),
                _ => class.variables.push(variable),
            }
        }
    }
}
