//! Says how SLCO is laid out: a whole model, or a piece inside another file.

use super::lexer::Token;
use super::written::{Block, Item, Section, Written};
use super::*;
use reglue_base::outline::{Break, Outline, Spacing};
use reglue_base::{Source, Span};

/// The outline of a whole model.
pub fn outline_model(source: &Source, dialect: Dialect) -> Result<Outline, Diagnostic> {
    let (model, mut outline) = (parse_model(source, dialect)?, Outline::new(source));
    Outliner::new(&source.at(Span::new(0, source.text().len())), &mut outline)?.model(&model);
    Ok(outline)
}

/// Adds what [`parse_class`] reads. The caller makes a group of it.
pub fn outline_class(place: &Location, outline: &mut Outline) -> Result<(), Diagnostic> {
    let class = parse_class(place)?;
    Outliner::new(place, outline).map(|mut outliner| outliner.class(&class))
}

/// Adds what [`parse_channel`] reads.
pub fn outline_channel(place: &Location, outline: &mut Outline) -> Result<(), Diagnostic> {
    parse_channel(place)?;
    Outliner::new(place, outline).map(drop)
}

/// Adds what [`parse_statements`] reads.
pub fn outline_statements(place: &Location, outline: &mut Outline) -> Result<(), Diagnostic> {
    let statements = parse_statements(place)?;
    let mut outliner = Outliner::new(place, outline)?;
    outliner.statements(&statements, outliner.written.all().end);
    Ok(())
}

struct Outliner<'a> {
    written: Written<'a>,
    outline: &'a mut Outline,
}

impl<'a> Outliner<'a> {
    fn new(place: &'a Location, outline: &'a mut Outline) -> Result<Self, Diagnostic> {
        let written = Written::new(place)?;
        for at in written.all() {
            let Span { start, end } = written.span(at);
            if written.kind(at) == Some(Token::Fixed("state machines")) {
                outline.token(Span::new(start, start + "state".len()), Spacing::Word);
                outline.token(Span::new(end - "machines".len(), end), Spacing::Word);
            } else {
                outline.token(written.span(at), spacing(&written, at));
            }
            if written.word(at) == ":=" {
                outline.before(written.span(at + 1).start, 1, Break::Kept);
            }
        }
        Ok(Outliner { written, outline })
    }

    fn before(&mut self, at: usize, blanks: usize, breaks: Break) {
        self.outline.before(self.written.span(at).start, blanks, breaks);
    }

    fn model(&mut self, model: &Model) {
        let (early, block) = self.written.model(model);
        early.iter().for_each(|actions| self.section(actions, Break::Always, &[]));
        self.written.item(self.outline, block.name - 1..block.close + 1, 1, Break::Always);
        block.sections.iter().for_each(|section| self.section(section, Break::Always, &[]));
        self.written.close(self.outline, block.close);
        if !block.sections.is_empty() {
            self.before(block.close, 1, Break::Always);
        }
        model.classes.iter().for_each(|class| self.class(class));
        for object in model.objects.iter().filter(|_| model.dialect == Dialect::One) {
            self.before(self.written.first(&object.name.at) + 1, 0, Break::Never);
        }
    }

    fn class(&mut self, class: &Class) {
        self.block(&self.written.class(class), &class.variables);
        for machine in &class.machines {
            self.block(&self.written.machine(machine), &machine.variables);
            machine.transitions.iter().for_each(|transition| self.transition(transition));
        }
    }

    fn block(&mut self, block: &Block, variables: &[Variable]) {
        for section in &block.sections {
            let follows_initial = matches!(section.kind, "states" | "final");
            self.section(
                section,
                if follows_initial { Break::Wrap(0) } else { Break::Together },
                variables,
            );
        }
        self.written.close(self.outline, block.close);
    }

    fn section(&mut self, section: &Section, heading: Break, variables: &[Variable]) {
        let end =
            section.items.last().map_or(section.heading.end, |last| last.with_separator().end);
        self.written.item(self.outline, section.heading.start..end, 1, heading);
        let breaks = match section.kind {
            "variables" => return self.variables(&section.items, variables),
            "channels" if section.items.len() == 1 => Break::Together,
            "classes" | "state machines" | "transitions" | "channels" => Break::Always,
            "objects" => Break::Together,
            _ => Break::Wrap(0),
        };
        let mut follows_unseparated = false;
        for item in &section.items {
            let is_apart = section.kind == "objects" && follows_unseparated;
            self.written.item(
                self.outline,
                item.with_separator(),
                1 + usize::from(is_apart),
                breaks,
            );
            follows_unseparated = item.separator.is_none();
        }
    }

    /// A type makes a group with the variables that share it. Two blanks set such groups, and values, apart.
    fn variables(&mut self, items: &[Item], variables: &[Variable]) {
        let mut end = items.last().map_or(0, |last| last.with_separator().end);
        for (number, (item, variable)) in items.iter().zip(variables).enumerate().rev() {
            let start = item.tokens.start;
            let previous = number.checked_sub(1).filter(|&other| items[other].separator.is_none());
            if start == self.written.first(&variable.name.at) {
                let apart = previous.is_some_and(|other| variables[other].initial.is_some());
                self.before(start, 1 + usize::from(apart), Break::Wrap(0));
            } else {
                let blanks = 1 + usize::from(previous.is_some());
                self.written.item(self.outline, start..end, blanks, Break::Together);
                end = start;
            }
        }
    }

    fn transition(&mut self, transition: &Transition) {
        let first = self.written.first(&transition.at);
        let is_negative = self.written.word(first) == "-";
        let number = first + usize::from(is_negative);
        if self.written.kind(number) == Some(Token::Number) {
            self.before(number + 1, 0, Break::Never);
        }
        if is_negative {
            self.before(number, 0, Break::Never);
        }
        let open = self.written.first(&transition.target.at) + 1;
        if self.written.word(open) == "{" {
            let close = self.written.partner(open);
            self.statements(&transition.statements, close);
            self.written.close(self.outline, close);
        }
    }

    fn statements(&mut self, statements: &[Statement], end: usize) {
        for item in self.written.statements(statements, end) {
            self.written.item(self.outline, item.with_separator(), 1, Break::Together);
        }
    }
}

fn spacing(written: &Written, at: usize) -> Spacing {
    let Some(Token::Fixed(sign)) = written.kind(at) else { return Spacing::Word };
    let (follows_name, follows_value) = match at.checked_sub(1).and_then(|at| written.kind(at)) {
        Some(Token::Name) => (true, true),
        Some(Token::Number | Token::Text | Token::Fixed(")" | "]" | "true" | "false")) => {
            (false, true)
        }
        Some(Token::Fixed(word)) => {
            let is_name = lexer::SOFT.contains(&word) || Type::NAMES.contains(&word);
            (is_name, is_name)
        }
        _ => (false, false),
    };
    match sign {
        "(" | "[" if follows_name => Spacing::Call,
        "(" | "[" => Spacing::Open,
        ")" | "]" => Spacing::Close,
        "{" | "}" => Spacing::Brace,
        "," | ";" => Spacing::Separator,
        "." | "@" => Spacing::Joint,
        "-" | "+" if !follows_value => Spacing::Prefix,
        "not" if written.word(at) == "!" => Spacing::Prefix,
        "|" => Spacing::Infix(0),
        _ => (BinaryOp::ALL.iter().find(|operator| operator.symbol() == sign))
            .map_or(Spacing::Word, |operator| Spacing::Infix(1 + operator.precedence())),
    }
}
