//! Checks statements against what their machine can see.

use super::{Checker, Declared};
use crate::Scope;
use crate::syntax::{Expr, Model, Name, Role, Statement, StatementKind, Type};
use reglue_lts::Labels;
use rustc_hash::FxHashSet;

impl Checker {
    /// Turns each bare name that is an action, and no variable, into `do name`.
    pub(super) fn resolve_actions(&mut self, model: &mut Model) {
        let actions: FxHashSet<&Name> = model.actions.iter().collect();
        for class in &mut model.classes {
            let shared = Scope::default().with(&class.variables, false);
            for machine in &mut class.machines {
                let own = Scope::default().with(&machine.variables, true);
                for statement in machine.transitions.iter_mut().flat_map(|t| &mut t.statements) {
                    let is_action =
                        |name: &&Name| actions.contains(name) || name.text == Labels::TAU;
                    let Some(name) = statement.as_name().filter(is_action) else { continue };
                    if own.find(name).or(shared.find(name)).is_none() {
                        statement.kind = StatementKind::Action(name.clone());
                    } else {
                        let both =
                            format!("`{name}` is an action too, but here it is the variable");
                        self.report(
                            name.at.warning(both).help(format!("the action is `do {name}`")),
                        );
                    }
                }
            }
        }
    }

    pub(super) fn statement(
        &mut self,
        statement: &Statement,
        scope: &Scope,
        actions: &Declared<Name>,
        ports: &Declared<Name>,
    ) {
        let mut usable = !self.is_full();
        statement.names(&mut |role, name| match role {
            Role::Action if name.text != Labels::TAU => _ = self.find(actions, name),
            Role::Port => _ = self.find(ports, name),
            _ => usable &= self.plain_name(name),
        });
        if !usable {
            return;
        }
        let report = &mut self.reporter(&statement.at);
        if let Some(name) = statement.as_name().filter(|name| scope.find(name).is_none()) {
            let unknown = name.at.error(format!("there is no action or variable `{name}`"));
            let known = scope.names().chain(actions.by_name.keys().copied());
            return report(unknown.suggest(&name.text, known));
        }
        statement.walk(&mut |expr| {
            if let Expr::InState { machine, .. } = expr {
                report(machine.at.error("only a property can ask for a control state"));
            }
        });
        statement.targets().for_each(|target| scope.check_variable(target, report));
        statement.expressions().for_each(|expr| scope.check(expr, report));
        if let Some(guard) = statement.guard() {
            scope.check_fits(guard, &Type::Boolean, report);
        }
        for assignment in statement.as_composite().map_or(&[][..], |(_, assignments)| assignments) {
            if let Some(target) = scope.find(&assignment.target.name) {
                scope.check_fits(&assignment.value, &target.variable.ty, report);
            }
        }
        if let StatementKind::Delay(time) = &statement.kind
            && !matches!(time, Expr::Integer(0..))
        {
            report(statement.at.error(format!("a delay is a number, not `{time}`")));
        }
    }
}
