//! State predicates: expressions over a whole model, as properties write them.

use crate::layout::Slots;
use crate::lower::Names;
use crate::syntax::{self, Name, Origin, Role, Type, Variable};
use crate::{Model, Scope};
use reglue_base::{Diagnostic, Error, Location, Result};
use reglue_explore::Expr;

/// A condition on the states of one model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Predicate {
    /// 1 where it holds, else 0.
    pub expr: Expr,
    /// The control states that it names, as `("p.SM1", "R0")`.
    pub control_states: Vec<(String, String)>,
    /// The variables that it names, as `p.x` or `p.SM1.k`.
    pub variables: Vec<String>,
}

impl Model {
    /// Compiles the text at `place`, such as `p.x < 40 && p.SM1.k = 0` or `p.SM1@R0`.
    pub fn predicate(&self, place: &Location) -> Result<Predicate> {
        self.predicate_of(&syntax::parse_expression(place)?, &Origin(Some(place.clone())))
    }

    /// Compiles an expression that was written `at` some place.
    pub fn predicate_of(&self, expr: &syntax::Expr, at: &Origin) -> Result<Predicate> {
        let (mut variables, mut control_states) = (Vec::new(), Vec::new());
        expr.names(&mut |role, name| {
            variables.extend((role == Role::Read).then(|| name.text.clone()))
        });
        variables.sort();
        variables.dedup();

        let (declarations, slots) = self.qualified_variables();
        let scope = Scope::default().with(&declarations, false);
        let mut errors = Vec::new();
        let mut report = |problem: Diagnostic| {
            errors.push(if problem.marks.is_empty() { at.mark(problem, "") } else { problem });
        };
        scope.check(expr, &mut report);
        scope.check_fits(expr, &Type::Boolean, &mut report);
        expr.walk(&mut |part| {
            if let syntax::Expr::InState { machine, state } = part {
                self.check_control_state(machine, state).unwrap_or_else(&mut report);
                control_states.push((machine.text.clone(), state.text.clone()));
            }
        });
        if !errors.is_empty() {
            return Err(Error::Input(errors));
        }
        let expr = Names { layout: self.layout(), slots: [&slots; 2] }.value(expr).truth();
        Ok(Predicate { expr, control_states, variables })
    }

    /// Every variable of every object and machine, under its dotted name.
    fn qualified_variables(&self) -> (Vec<Variable>, Slots) {
        let layout = self.layout();
        let objects =
            self.syntax().objects.iter().map(|object| &object.name.text).zip(&layout.shared);
        let machines = layout.instances.iter().map(|instance| (&instance.name, &instance.own));
        let (mut declarations, mut slots) = (Vec::new(), Slots::default());
        for (owner, owned) in objects.chain(machines) {
            for (name, (slot, ty)) in owned {
                let (path, length) = (format!("{owner}.{name}"), slot.length(self.program()));
                declarations.push(Variable {
                    name: Name::new(&path),
                    ty: ty.clone(),
                    length,
                    initial: None,
                });
                slots.insert(path, (*slot, ty.clone()));
            }
        }
        (declarations, slots)
    }

    fn check_control_state(
        &self,
        machine: &Name,
        state: &Name,
    ) -> std::result::Result<(), Diagnostic> {
        let Some(instance) = self.layout().instance(machine) else {
            let known = self.layout().instances.iter().map(|instance| &*instance.name);
            let unknown = machine.at.error(format!("there is no state machine `{machine}`"));
            return Err(unknown.suggest(&machine.text, known));
        };
        if instance.states.contains(&state.text) {
            return Ok(());
        }
        let declared =
            instance.states.iter().map(|name| &**name).filter(|name| !name.contains('#'));
        let unknown = state.at.error(format!("`{machine}` has no control state `{state}`"));
        Err(unknown.suggest(&state.text, declared))
    }
}
