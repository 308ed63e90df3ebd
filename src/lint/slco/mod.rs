//! Lints an SLCO model. Each warning is proved from the text.

mod channels;
mod guards;

use super::graphs::out_of_reach;
use channels::Wiring;
use reglue_base::{Budget, Diagnostic, Result};
use reglue_slco::Scope;
use reglue_slco::syntax::{Class, Machine, Model, Name, Role, Statement, Transition, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) fn lint(model: &Model, budget: &Budget) -> Result<Vec<Diagnostic>> {
    let wiring = Wiring::new(model);
    let actions = named(model.classes.iter().flat_map(|class| &class.machines), Role::Action);
    let idle = model.actions.iter().filter(|action| !actions.contains(action));
    let mut found: Vec<Diagnostic> = idle.map(|action| unused("action", action)).collect();
    found.extend(wiring.idle_channels());
    for class in &model.classes {
        let objects = wiring.objects_of(class);
        if objects.is_empty() {
            found.push(class.name.at.warning(format!("the class `{}` has no object", class.name)));
        }
        found.extend(wiring.idle_ports(class));
        found.extend(unused_variables(class));
        let mut guards = guards::Guards::new(class, objects);
        for (machine, scope) in Scope::of_machines(class) {
            let mut stuck = FxHashSet::<*const Statement>::default();
            for statement in machine.statements() {
                budget.check_time()?;
                let never_true = guards.never_true(statement, &scope);
                let (unheard, is_blocked) = wiring.unmatched(class, machine, statement);
                stuck.extend((never_true.is_some() || is_blocked).then_some(&raw const *statement));
                found.extend(never_true.into_iter().chain(unheard));
            }
            let is_stuck = |statement: &Statement| stuck.contains(&&raw const *statement);
            found.extend(unreachable_states(machine, |it| it.statements.iter().any(is_stuck)));
        }
    }
    Ok(found)
}

pub(super) fn unused(kind: &str, name: &Name) -> Diagnostic {
    name.at.warning(format!("the {kind} `{name}` is never used"))
}

/// The names that the statements of these machines have in one role.
fn named<'a>(machines: impl IntoIterator<Item = &'a Machine>, wanted: Role) -> FxHashSet<&'a Name> {
    let mut names = FxHashSet::default();
    for statement in machines.into_iter().flat_map(Machine::statements) {
        statement.names(&mut |role, name| names.extend((role == wanted).then_some(name)));
    }
    names
}

/// The declarations of the variables that a class's statements have in one role.
fn variables(class: &Class, role: Role) -> FxHashSet<*const Variable> {
    let of_machine = |(machine, scope): (&Machine, Scope)| -> Vec<*const Variable> {
        let found = named([machine], role).into_iter().filter_map(|name| scope.find(name));
        found.map(|visible| &raw const *visible.variable).collect()
    };
    Scope::of_machines(class).flat_map(of_machine).collect()
}

/// One that is only written may be there for a property to read.
fn unused_variables(class: &Class) -> impl Iterator<Item = Diagnostic> {
    let used = &variables(class, Role::Read) | &variables(class, Role::Written);
    let all = class.variables.iter().chain(class.machines.iter().flat_map(|it| &it.variables));
    let idle = all.filter(move |&variable| !used.contains(&&raw const *variable));
    idle.map(|variable| unused("variable", &variable.name))
}

/// One warning for the control states that cannot be reached without a transition that `is_stuck`.
pub(super) fn unreachable_states(
    machine: &Machine,
    is_stuck: impl Fn(&Transition) -> bool,
) -> Option<Diagnostic> {
    const MOST_MARKED: usize = 10;
    let states = machine.control_states();
    let number: FxHashMap<&Name, usize> = states.iter().copied().zip(0..).collect();
    let steps = (machine.transitions.iter().filter(|transition| !is_stuck(transition)))
        .filter_map(|it| Some((*number.get(&it.source)?, *number.get(&it.target)?)));
    let lost = out_of_reach(states.len(), [0], steps);
    let which = match lost[..] {
        [] => return None,
        [only] => format!("the state `{}`", states[only]),
        _ => format!("{} states", lost.len()),
    };
    let warning = Diagnostic::warning(format!("`{}` cannot reach {which}", machine.name));
    Some(lost.iter().take(MOST_MARKED).fold(warning, |it, &state| states[state].at.mark(it, "")))
}
