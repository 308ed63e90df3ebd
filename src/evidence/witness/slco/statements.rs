//! Random expressions and statements, as text. Every variable stays within a few values.

use super::Machines;
use crate::evidence::witness::{one_in, pick, pick_early};
use fastrand::Rng;
use reglue_base::{Source, Span};
use reglue_lts::Term;
use reglue_rules::Action;
use reglue_slco::syntax::{Type, parse_statements};

/// The variable that each machine has of its own.
pub(super) const OWN: &str = "k";
/// The variables that are not integers, for rules that ask for a type.
pub(super) const TYPED: [(&str, Type); 2] = [("flag", Type::Boolean), ("octet", Type::Byte)];
/// The largest number that a variable counts up to.
const MOST_COUNTED: i32 = 64;

/// The statement that `text` is; a silent step if it is none.
pub(super) fn parse(text: &str) -> Action {
    let place = Source::new("", text).at(Span::new(0, text.len()));
    let statement = parse_statements(&place).ok().and_then(|mut all| all.pop());
    statement.map_or(Action::Silent, Action::Statement)
}

impl Machines<'_> {
    /// A variable of a part; with `own`, one that no other machine sees.
    pub(super) fn variable(&self, part: usize, own: bool, rng: &mut Rng) -> String {
        let seat = &self.cast[part];
        let watched = self.watched.iter().filter(|(object, machine, _)| {
            *object == seat.object && machine.as_ref().map_or(!own, |name| *name == seat.machine)
        });
        match rng.choice(watched.collect::<Vec<_>>()) {
            Some((.., reference)) if !one_in(rng, 3) => reference.to_string(),
            _ if own || one_in(rng, 16) => OWN.into(),
            _ if one_in(rng, 8) => "y".into(),
            _ => "x".into(),
        }
    }

    pub(super) fn number(&self, rng: &mut Rng) -> i32 {
        let among = if rng.bool() { 2 } else { self.numbers.len() };
        *pick(rng, &self.numbers[..among])
    }

    pub(super) fn value(&self, part: usize, own: bool, rng: &mut Rng) -> String {
        let variable = self.variable(part, own, rng);
        let counted = self.numbers.iter().filter(|&&number| number < MOST_COUNTED).max();
        match rng.usize(..20) {
            0..3 => "1".into(),
            3..10 => self.number(rng).to_string(),
            10..13 => variable,
            13..16 => format!("1 - {variable}"),
            16..19 => format!("({variable} + 1) % {}", counted.map_or(3, |most| most + 2)),
            _ => format!("1 / {variable}"),
        }
    }

    pub(super) fn guard(&self, part: usize, own: bool, rng: &mut Rng) -> String {
        let (variable, number) = (self.variable(part, own, rng), self.number(rng));
        match rng.usize(..16) {
            0..4 => format!("{variable} = 0"),
            4..12 => format!("{variable} = {number}"),
            12..15 => format!("{variable} {} {number}", pick_early(rng, &["<>", "<", ">"])),
            _ => format!("1 / {variable} = 1"),
        }
    }

    /// With `own`, it touches only the machine's own variables.
    pub(super) fn some_action(&self, part: usize, own: bool, rng: &mut Rng) -> Action {
        let visible = if self.actions.is_empty() || own { 0 } else { 8 };
        let (guard, target) = (self.guard(part, own, rng), self.variable(part, own, rng));
        match rng.usize(..10 + visible) {
            0..4 => Action::Silent,
            4..6 => parse(&guard),
            6..8 => parse(&format!("{target} := {}", self.value(part, own, rng))),
            8..10 => parse(&format!("[{guard}; {target} := {}]", self.value(part, own, rng))),
            _ => Action::Label(self.action_name(rng)),
        }
    }

    pub(super) fn action_name(&self, rng: &mut Rng) -> Term {
        rng.choice(&self.actions).cloned().unwrap_or_else(|| Term::leaf("work"))
    }
}
