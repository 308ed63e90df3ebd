//! Which tokens each part of a syntax tree was read from.

use super::lexer::{self, Goal, Token};
use super::{Class, Machine, Model, Origin, Statement, Type, Variable};
use reglue_base::outline::Tokens;
use reglue_base::{Diagnostic, Location};
use std::ops::{Deref, Range};

/// The tokens of a text that parses.
pub(super) struct Written<'a>(Tokens<'a, Token<'a>>);

/// One element of a list. The items of a section follow each other without a gap.
#[derive(Clone)]
pub(super) struct Item {
    pub(super) tokens: Range<usize>,
    /// The `,` or `;` after those.
    pub(super) separator: Option<usize>,
}

/// A heading, such as `variables`, and what it lists.
pub(super) struct Section<'a> {
    /// In the spelling of version 2.0.
    pub(super) kind: &'a str,
    pub(super) heading: Range<usize>,
    pub(super) items: Vec<Item>,
}

/// A model, class or machine: `Name { sections }`.
pub(super) struct Block<'a> {
    pub(super) name: usize,
    pub(super) sections: Vec<Section<'a>>,
    pub(super) close: usize,
}

#[rustfmt::skip]
const HEADINGS: [&str; 10] = [
    "actions", "classes", "objects", "channels", "variables", "ports", "state machines", "initial",
    "states", "transitions",
];

impl<'a> Deref for Written<'a> {
    type Target = Tokens<'a, Token<'a>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Item {
    pub(super) fn with_separator(&self) -> Range<usize> {
        self.tokens.start..self.separator.map_or(self.tokens.end, |at| at + 1)
    }
}

impl<'a> Written<'a> {
    pub(super) fn new(place: &'a Location) -> Result<Self, Diagnostic> {
        let mut tokens = lexer::tokens(place, Goal::Model)?;
        tokens.remove(0);
        Ok(Written(Tokens::new(&place.source, tokens, &[(Token::Fixed("{"), Token::Fixed("}"))])))
    }

    /// The first token of something that was read from this text.
    pub(super) fn first(&self, origin: &Origin) -> usize {
        self.at(origin.0.as_ref().expect("it was read from this text").span.start)
    }

    /// With the `actions` that stand before `model`, if there are any.
    pub(super) fn model(&self, model: &Model) -> (Option<Section<'a>>, Block<'a>) {
        let names = (model.actions.iter())
            .chain(model.classes.iter().map(|class| &class.name))
            .chain(model.objects.iter().map(|object| &object.name))
            .chain(model.channels.iter().map(|channel| &channel.name));
        let mut starts = names.map(|name| self.first(&name.at)).peekable();
        let name = self.first(&model.name.at);
        let early =
            self.sections(0..name - 1, std::iter::from_fn(|| starts.next_if(|&at| at < name)));
        (early.into_iter().next(), self.block(name, starts))
    }

    pub(super) fn class(&self, class: &Class) -> Block<'a> {
        let names = class.ports.iter().chain(class.machines.iter().map(|machine| &machine.name));
        let variables = class.variables.iter().map(|variable| self.variable(variable));
        self.block(
            self.first(&class.name.at),
            variables.chain(names.map(|name| self.first(&name.at))),
        )
    }

    pub(super) fn machine(&self, machine: &Machine) -> Block<'a> {
        let states = [&machine.initial].into_iter().chain(&machine.states).chain(&machine.finals);
        let rest = (states.map(|state| &state.at))
            .chain(machine.transitions.iter().map(|transition| &transition.at));
        let variables = machine.variables.iter().map(|variable| self.variable(variable));
        self.block(self.first(&machine.name.at), variables.chain(rest.map(|at| self.first(at))))
    }

    /// Statements that follow each other up to the token at `end`.
    pub(super) fn statements(&self, statements: &[Statement], end: usize) -> Vec<Item> {
        let starts: Vec<usize> = statements.iter().map(|each| self.first(&each.at)).collect();
        let ends = starts.iter().copied().skip(1).chain([end]);
        starts.iter().zip(ends).map(|(&start, end)| self.listed(start..end)).collect()
    }

    /// The first token of a variable: its type, unless it shares that with the one before.
    fn variable(&self, variable: &Variable) -> usize {
        let name = self.first(&variable.name.at);
        let last = name - if self.word(name - 1) == "," { 2 } else { 1 };
        let ty = last - if variable.length.is_some() && self.word(last) == "]" { 3 } else { 0 };
        let is_own = match &variable.ty {
            Type::Hole(hole) => self.first(&hole.at) == ty,
            _ => Type::NAMES.contains(&self.word(ty)),
        };
        if is_own { ty } else { name }
    }

    fn block(&self, name: usize, starts: impl Iterator<Item = usize>) -> Block<'a> {
        let close = self.partner(name + 1);
        Block { name, sections: self.sections(name + 2..close, starts), close }
    }

    /// Cuts `tokens` at the headings, and at the `starts` of items.
    fn sections(
        &self,
        tokens: Range<usize>,
        starts: impl Iterator<Item = usize>,
    ) -> Vec<Section<'a>> {
        let mut starts = starts.peekable();
        let mut cuts: Vec<(usize, Option<&'a str>)> = Vec::new();
        let (mut at, mut kind) = (tokens.start, "");
        while at < tokens.end {
            if starts.next_if_eq(&at).is_some() {
                cuts.push((at, None));
            } else if let Some(heading) = self.heading(at, kind) {
                kind = heading;
                cuts.push((at, Some(kind)));
            }
            at = self.partner(at) + 1;
        }
        let ends = cuts.iter().map(|(at, _)| *at).skip(1).chain([tokens.end]);
        let mut sections: Vec<Section> = Vec::new();
        for (&(start, heading), end) in cuts.iter().zip(ends) {
            match (heading, sections.last_mut()) {
                (Some(kind), _) => {
                    sections.push(Section { kind, heading: start..end, items: Vec::new() });
                }
                (None, section) => {
                    section.expect("items have a heading").items.push(self.listed(start..end));
                }
            }
        }
        sections
    }

    fn heading(&self, at: usize, under: &str) -> Option<&'a str> {
        match self.kind(at)? {
            Token::Fixed(word) => HEADINGS.contains(&word).then_some(word),
            _ => (matches!(under, "initial" | "states") && self.word(at) == "final")
                .then_some("final"),
        }
    }

    fn listed(&self, tokens: Range<usize>) -> Item {
        let separator = Some(tokens.end - 1).filter(|&last| matches!(self.word(last), "," | ";"));
        Item { tokens: tokens.start..separator.unwrap_or(tokens.end), separator }
    }
}
