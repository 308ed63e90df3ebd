//! Checks that a tree is a model: every name declared once, and every use fitting its declaration.

mod channels;
mod statements;

use crate::Scope;
use crate::lower::constant;
use crate::syntax::{Class, Expr, Initial, Machine, Model, Name, Origin, Type, Variable};
use reglue_base::{Diagnostic, Error, Result, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_ARRAY_LENGTH: u32 = 65_536;
/// Each error costs a search for the nearest name, and nobody reads more than these.
const MAX_ERRORS: usize = 50;

/// Returns the warnings. Bare names of actions become actions, and version 1.0 gets the types that it left out.
pub(crate) fn check(model: &mut Model) -> Result<Vec<Diagnostic>> {
    let mut checker = Checker::default();
    checker.resolve_actions(model);
    checker.infer_channel_types(model);
    checker.model(model);
    if checker.errors.is_empty() { Ok(checker.warnings) } else { Err(Error::Input(checker.errors)) }
}

#[derive(Default)]
struct Checker {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

/// The declarations of one kind in one place.
struct Declared<'a, T> {
    kind: &'static str,
    by_name: FxHashMap<&'a str, &'a T>,
}

impl<'a, T> Declared<'a, T> {
    fn new(
        kind: &'static str,
        items: impl IntoIterator<Item = &'a T>,
        name: impl Fn(&T) -> &Name,
    ) -> Self {
        Declared {
            kind,
            by_name: items.into_iter().map(|item| (&*name(item).text, item)).collect(),
        }
    }
}

impl Checker {
    fn report(&mut self, problem: Diagnostic) {
        match problem.severity {
            Severity::Error if self.is_full() => {}
            Severity::Error => self.errors.push(problem),
            _ => self.warnings.push(problem),
        }
    }

    fn is_full(&self) -> bool {
        self.errors.len() >= MAX_ERRORS
    }

    /// A sink for problems, which points those that have no place of their own at `at`.
    fn reporter<'a>(&'a mut self, at: &'a Origin) -> impl FnMut(Diagnostic) + 'a {
        |problem| self.report(if problem.marks.is_empty() { at.mark(problem, "") } else { problem })
    }

    fn plain_name(&mut self, name: &Name) -> bool {
        if name.is_metavariable() {
            self.report(
                name.at.error(format!("`{name}` is a metavariable, which only a rule can hold")),
            );
        }
        !name.is_metavariable()
    }

    fn plain_type(&mut self, ty: &Type) {
        if let Type::Hole(name) = ty {
            self.report(
                name.at.error(format!("`{name}` is not a type")).suggest(&name.text, Type::NAMES),
            );
        }
    }

    fn declare<'a, T>(
        &mut self,
        kind: &'static str,
        items: &'a [T],
        name: impl Fn(&T) -> &Name,
    ) -> Declared<'a, T> {
        let mut seen = FxHashSet::default();
        for name in items.iter().map(&name) {
            self.plain_name(name);
            if let Some(first) = seen.replace(name) {
                let twice = name.at.error(format!("the {kind} `{name}` is declared twice"));
                self.report(first.at.mark(twice, "first here"));
            }
        }
        Declared::new(kind, items, name)
    }

    fn find<'a, T>(&mut self, declared: &Declared<'a, T>, name: &Name) -> Option<&'a T> {
        let found = declared.by_name.get(&*name.text).copied();
        if found.is_none() && !self.is_full() && self.plain_name(name) {
            let unknown = name.at.error(format!("there is no {} `{name}`", declared.kind));
            self.report(unknown.suggest(&name.text, declared.by_name.keys().copied()));
        }
        found
    }

    fn model(&mut self, model: &Model) {
        for name in std::iter::once(&model.name).chain(&model.actions) {
            self.plain_name(name);
        }
        let actions = Declared::new("action", &model.actions, |name| name);
        let classes = self.declare("class", &model.classes, |class| &class.name);
        model.classes.iter().for_each(|class| self.class(class, &actions));
        let objects = self.declare("object", &model.objects, |object| &object.name);
        for object in &model.objects {
            let Some(class) = self.find(&classes, &object.class) else { continue };
            self.declare("initial value of", &object.initials, |(name, _)| name);
            let variables = Declared::new("variable", &class.variables, |variable| &variable.name);
            for (name, initial) in &object.initials {
                if let Some(variable) = self.find(&variables, name) {
                    self.initial(variable, name, initial);
                }
            }
        }
        self.channels(&model.channels, &objects, &classes);
    }

    fn class(&mut self, class: &Class, actions: &Declared<Name>) {
        self.variables(&class.variables);
        let ports = self.declare("port", &class.ports, |name| name);
        self.declare("state machine", &class.machines, |machine| &machine.name);
        for (machine, scope) in Scope::of_machines(class) {
            self.variables(&machine.variables);
            self.control_states(machine);
            machine.statements().for_each(|each| self.statement(each, &scope, actions, &ports));
        }
    }

    fn control_states(&mut self, machine: &Machine) {
        let mut states = machine.control_states();
        states.retain(|state| self.plain_name(state));
        let states = Declared::new("control state", states, |name| name);
        for transition in &machine.transitions {
            self.find(&states, &transition.source);
            self.find(&states, &transition.target);
        }
    }

    fn variables(&mut self, variables: &[Variable]) {
        self.declare("variable", variables, |variable| &variable.name);
        for variable @ Variable { name, ty, length, initial } in variables {
            self.plain_type(ty);
            if length.is_some_and(|length| !(1..=MAX_ARRAY_LENGTH).contains(&length)) {
                self.report(
                    name.at.error(format!("an array has 1 to {MAX_ARRAY_LENGTH} elements")),
                );
            }
            initial.iter().for_each(|initial| self.initial(variable, name, initial));
        }
    }

    fn initial(&mut self, variable: &Variable, name: &Name, initial: &Initial) {
        let mut report = self.reporter(&name.at);
        match (variable.length, initial) {
            (None, Initial::List(_)) => {
                report(Diagnostic::error(format!(
                    "`{name}` is not an array, so it takes one value"
                )));
            }
            (Some(_), Initial::Value(value)) => report(
                Diagnostic::error(format!("`{name}` is an array, so it takes a list"))
                    .help(format!("write `[{value}, ...]`")),
            ),
            (Some(length), Initial::List(values)) if values.len() > length as usize => {
                report(Diagnostic::warning(format!(
                    "`{name}` has {length} elements but {} initial values; the rest are dropped",
                    values.len()
                )));
            }
            _ => {}
        }
        for value in initial.values() {
            Scope::default().check_fits(value, &variable.ty, &mut report);
            if matches!(value, Expr::Text(_)) {
                continue;
            }
            match constant(value) {
                None => report(Diagnostic::error(format!("`{value}` is not a constant value"))),
                Some(number) if variable.ty == Type::Byte && u8::try_from(number).is_err() => {
                    let kept = number as u8;
                    report(Diagnostic::warning(format!("a `Byte` holds {number} as {kept}")));
                }
                Some(_) => {}
            }
        }
    }
}
