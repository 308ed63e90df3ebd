//! Rewrites a statement on a rule system's channels and variables so that it passes tokens, and declines one
//! that could tell tokens apart.

use super::model::{cell_variable, plain};
use crate::slco::unify::{stored_name, type_name};
use reglue_base::Diagnostic;
use reglue_slco::syntax::{
    Argument, Assignment, BinaryOp, Channel, Expr, Name, Statement, StatementKind, Type, Variable,
};
use std::collections::BTreeSet;

/// What a variable, or a place in a message, holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    /// A number or a Boolean, which is explored as it is.
    Computed,
    /// One value that is only passed along.
    One,
    /// A list of them.
    List,
}

pub(super) fn slot_of(ty: &Type) -> Slot {
    match type_name(ty) {
        Some(name) if name.is_list() => Slot::List,
        None if *ty != Type::String => Slot::Computed,
        _ => Slot::One,
    }
}

/// Whose statement it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Rule(usize),
    Added,
}

/// A test or a store that only the host's own variables decide, and that therefore stays visible.
#[derive(Clone)]
pub(super) struct Observation {
    pub(super) text: String,
    /// The variable in which the step leaves the token that this is about.
    pub(super) helper: Option<String>,
}

pub(super) struct Encoder<'a> {
    owner: Owner,
    object: &'a str,
    /// The added variables of the object, and of the machine.
    variables: [&'a [Variable]; 2],
    channels: &'a [Channel],
    open_channels: &'a BTreeSet<String>,
    /// The string variables that the rewritten statements need.
    pub(super) helpers: BTreeSet<String>,
    observations: Vec<Observation>,
}

/// The signal of every message on a channel that carries its real signal as a value.
const ANY_SIGNAL: &str = "message";

type Encoded<T> = Result<T, String>;

impl<'a> Encoder<'a> {
    pub(super) fn new(
        owner: Owner,
        object: &'a str,
        variables: [&'a [Variable]; 2],
        channels: &'a [Channel],
        open_channels: &'a BTreeSet<String>,
    ) -> Self {
        Encoder {
            owner,
            object,
            variables,
            channels,
            open_channels,
            helpers: BTreeSet::new(),
            observations: Vec::new(),
        }
    }

    pub(super) fn statement(
        &mut self,
        statement: &Statement,
    ) -> Result<(StatementKind, Vec<Observation>), Diagnostic> {
        let kind = self.kind(statement).map_err(|reason| {
            let advice = "a passed value may be sent, received, or assigned as a whole, between places of the replaced channel's type";
            statement.at.warning(format!("the check cannot follow this statement for all values: {reason}")).help(advice)
        })?;
        Ok((kind, std::mem::take(&mut self.observations)))
    }

    fn kind(&mut self, statement: &Statement) -> Encoded<StatementKind> {
        Ok(match &statement.kind {
            StatementKind::Send { signal, arguments, port } => {
                let (slots, open) = self.message(port, arguments.len())?;
                let first = open.then(|| self.signal(signal));
                let values = arguments
                    .iter()
                    .zip(slots)
                    .map(|(value, slot)| self.value(value, slot))
                    .collect::<Encoded<Vec<_>>>()?;
                let signal = if open { Name::new(ANY_SIGNAL) } else { signal.clone() };
                StatementKind::Send {
                    signal,
                    arguments: first.into_iter().chain(values).collect(),
                    port: plain(port),
                }
            }
            StatementKind::Receive { signal, arguments, guard, port } => {
                let (slots, open) = self.message(port, arguments.len())?;
                let first = open.then(|| match self.owner {
                    Owner::Rule(_) => self.observe(format!("{signal} =")),
                    Owner::Added => self.signal_variable(signal),
                });
                let mut targets: Vec<Argument> =
                    first.into_iter().map(|name| Argument::Store(name.into())).collect();
                for (argument, slot) in arguments.iter().zip(slots) {
                    targets.push(self.argument(argument, slot)?);
                }
                let signal = if open { Name::new(ANY_SIGNAL) } else { signal.clone() };
                StatementKind::Receive {
                    signal,
                    arguments: targets,
                    guard: self.guard(guard.as_ref(), None)?,
                    port: plain(port),
                }
            }
            _ => {
                let (guard, written) = statement.as_composite().ok_or("it is an action")?;
                let mut assignments = Vec::new();
                let guard = self.guard(guard, Some(&mut assignments))?;
                let mut has_stored = false;
                for Assignment { target, value } in written {
                    if has_stored && self.metavariable(value.as_name()).is_some() {
                        return Err(format!(
                            "`{value}` may have changed in the assignment before it"
                        ));
                    }
                    let stored =
                        self.metavariable(Some(&target.name).filter(|_| target.index.is_none()));
                    has_stored |= stored.is_some();
                    if stored.is_some() {
                        self.refuse_unconverted(value)?;
                    }
                    let slot = stored.map_or_else(|| self.slot(&target.name), slot_for);
                    let value = self.value(value, slot)?;
                    let Argument::Store(target) =
                        self.argument(&Argument::Store(target.clone()), slot)?
                    else {
                        unreachable!("a store stays one")
                    };
                    assignments.push(Assignment { target, value });
                }
                StatementKind::Composite { guard, assignments }
            }
        })
    }

    /// What the channel at `port` carries, and whether that includes the signal.
    fn message(&self, port: &Name, values: usize) -> Encoded<(Vec<Slot>, bool)> {
        let is_here = |channel: &&Channel| {
            [&channel.from, &channel.to]
                .iter()
                .any(|end| end.object.text == self.object && end.port == *port)
        };
        let channel = self.channels.iter().find(is_here).ok_or_else(|| {
            format!("on this side, `{port}` is no end of a replaced or added channel")
        })?;
        if channel.types.len() != values {
            return Err(format!("its values are not one for each type of `{}`", channel.name));
        }
        Ok((
            channel.types.iter().map(slot_of).collect(),
            self.open_channels.contains(&channel.name.text),
        ))
    }

    fn slot(&self, name: &Name) -> Slot {
        let declared = self
            .variables
            .iter()
            .rev()
            .flat_map(|variables| *variables)
            .find(|variable| variable.name == *name);
        declared.map_or(Slot::Computed, |variable| slot_of(&variable.ty))
    }

    fn metavariable<'n>(&self, name: Option<&'n Name>) -> Option<&'n Name> {
        name.filter(|name| name.is_metavariable() && self.owner != Owner::Added)
    }

    /// A token stands for a value as the channel's type has converted it, so it shows only after it has been in such a place.
    fn refuse_unconverted(&self, value: &Expr) -> Encoded<()> {
        match self.metavariable(value.as_name()) {
            Some(name) => {
                Err(format!("`{name}` is used without passing a channel or an added variable"))
            }
            None => Ok(()),
        }
    }

    fn signal(&mut self, signal: &Name) -> Expr {
        match self.owner {
            Owner::Rule(rule) => Name::new(cell_variable(rule, &signal.text)).into(),
            Owner::Added => self.signal_variable(signal).into(),
        }
    }

    fn signal_variable(&mut self, signal: &Name) -> Name {
        let name = format!("signal {signal}");
        self.helpers.insert(name.clone());
        Name::new(name)
    }

    /// A variable whose token the step's label will show, after `text`.
    fn observe(&mut self, text: String) -> Name {
        let Owner::Rule(rule) = self.owner else {
            unreachable!("only rules have metavariables for values")
        };
        let helper = format!("seen {rule} {}", self.observations.len());
        self.helpers.insert(helper.clone());
        self.observations.push(Observation { text, helper: Some(helper.clone()) });
        Name::new(helper)
    }

    fn value(&self, value: &Expr, slot: Slot) -> Encoded<Expr> {
        match (value, value.as_name(), self.owner) {
            _ if slot == Slot::Computed => self.computed(value),
            (_, Some(name), Owner::Rule(rule))
                if name.is_metavariable() && slot_for(name) == slot =>
            {
                Ok(Name::new(cell_variable(rule, &name.text)).into())
            }
            (_, Some(name), _) if self.slot(name) == slot => Ok(value.clone()),
            (Expr::Text(_), ..) if slot == Slot::One => Ok(value.clone()),
            _ => Err(format!("`{value}` does not fit its place")),
        }
    }

    fn argument(&mut self, argument: &Argument, slot: Slot) -> Encoded<Argument> {
        let (name, relation) = match argument {
            Argument::Store(_) => (stored_name(argument), ":="),
            Argument::Match(value) => (value.as_name(), "="),
        };
        match (argument, self.metavariable(name)) {
            (_, Some(name)) if slot_for(name) == slot => {
                Ok(Argument::Store(self.observe(format!("{name} {relation}")).into()))
            }
            (Argument::Store(target), _) if slot == Slot::Computed => {
                self.computed(&Expr::Variable(target.clone())).map(|_| argument.clone())
            }
            (Argument::Match(value), _) if slot == Slot::Computed => {
                self.computed(value).map(Argument::Match)
            }
            (Argument::Store(_), _) if name.is_some_and(|name| self.slot(name) == slot) => {
                Ok(argument.clone())
            }
            _ => Err("it compares a passed value, or stores one where it does not fit".into()),
        }
    }

    /// The conjuncts that can be computed. A metavariable is left to the context, as is its comparison with a passed
    /// value if that can be added to `copies`.
    fn guard(
        &mut self,
        guard: Option<&Expr>,
        mut copies: Option<&mut Vec<Assignment>>,
    ) -> Encoded<Option<Expr>> {
        let Some(guard) = guard else { return Ok(None) };
        if let Some(name) = self.metavariable(guard.as_name()) {
            self.observations.push(Observation { text: format!("if {name}"), helper: None });
            return Ok(None);
        }
        match guard {
            Expr::Binary(BinaryOp::And, first, second) => {
                let first = self.guard(Some(first), copies.as_deref_mut())?;
                Ok(first
                    .into_iter()
                    .chain(self.guard(Some(second), copies)?)
                    .reduce(|a, b| Expr::binary(BinaryOp::And, a, b)))
            }
            Expr::Binary(BinaryOp::Equal, passed, wanted)
                if let (Some(name), Some(copies)) =
                    (self.metavariable(wanted.as_name()), copies) =>
            {
                self.refuse_unconverted(passed)?;
                let value = self.value(passed, Slot::One)?;
                copies.push(Assignment { target: self.observe(format!("{name} =")).into(), value });
                Ok(None)
            }
            _ => self.computed(guard).map(Some),
        }
    }

    fn computed(&self, expr: &Expr) -> Encoded<Expr> {
        let mut passed = None;
        expr.names(&mut |_, name| {
            passed = passed
                .or((name.is_metavariable() || self.slot(name) != Slot::Computed).then_some(name))
        });
        passed.map_or_else(|| Ok(expr.clone()), |name| Err(format!("it computes with `{name}`")))
    }
}

fn slot_for(metavariable: &Name) -> Slot {
    if metavariable.is_list() { Slot::List } else { Slot::One }
}
