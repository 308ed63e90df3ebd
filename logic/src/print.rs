//! Formulas as text that reads back as the same formula.

use crate::action::{Action, Pattern};
use crate::formula::{Formula, Regular, Shape};
use crate::syntax::is_name;
use reglue_lts::Term;
use std::fmt::{self, Display, Formatter};

/// A label as an action formula that is true of it: bare where it can be, else quoted.
pub fn spell_label(label: &str) -> String {
    Action::label(label).to_string()
}

/// How tightly the text of a formula holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Choice,
    Sequence,
    Binder,
    Or,
    And,
    Prefix,
}

struct Text(Level, String);

impl Text {
    fn tight(text: impl Display) -> Self {
        Text(Level::Prefix, text.to_string())
    }

    fn at(self, needed: Level) -> String {
        if self.0 >= needed { self.1 } else { format!("({})", self.1) }
    }

    fn junction(all: bool, parts: impl Iterator<Item = Text>) -> Self {
        match all {
            true => Text(Level::And, Self::join(parts, Level::Prefix, " && ")),
            false => Text(Level::Or, Self::join(parts, Level::And, " || ")),
        }
    }

    fn join(parts: impl Iterator<Item = Text>, needed: Level, operator: &str) -> String {
        parts.map(|part| part.at(needed)).collect::<Vec<_>>().join(operator)
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&formula(self).1)
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&action_alone(self).1)
    }
}

fn formula(whole: &Formula) -> Text {
    let operand = |inner: &Formula| formula(inner).at(Level::Prefix);
    match &whole.shape {
        Shape::Constant(value) => Text::tight(value),
        Shape::Predicate(_, p) if p.is_control_state => Text::tight(p.place.text()),
        Shape::Predicate(_, p) => Text::tight(format_args!("{{ {} }}", p.place.text())),
        Shape::Unsettled(text) | Shape::Variable(text) => Text::tight(text),
        Shape::Not(inner) => Text::tight(format_args!("!{}", operand(inner))),
        Shape::Junction { all, operands } => Text::junction(*all, operands.iter().map(formula)),
        Shape::Implies(sides) => {
            Text(Level::Binder, Text::join(sides.iter().map(formula), Level::Or, " => "))
        }
        Shape::Modal { all, path, then } => {
            let (open, close) = if *all { ('[', ']') } else { ('<', '>') };
            Text::tight(format_args!("{open}{}{close}{}", regular(path).1, operand(then)))
        }
        Shape::Loop(path) => Text::tight(format_args!("<{}>@", regular(path).1)),
        Shape::Until { all, weak, operands } => until(*all, *weak, operands),
        Shape::Fixpoint { greatest, name, body } => {
            let word = if *greatest { "nu" } else { "mu" };
            Text(Level::Binder, format!("{word} {name}. {}", formula(body).1))
        }
        Shape::Machines { all, name, body } => {
            let word = if *all { "forall" } else { "exists" };
            Text(Level::Binder, format!("{word} {name}: machines. {}", formula(body).1))
        }
    }
}

fn until(all: bool, weak: bool, [left, right]: &[Formula; 2]) -> Text {
    let paths = if all { 'A' } else { 'E' };
    Text::tight(match (weak, &left.shape, &right.shape) {
        (false, Shape::Constant(true), _) => {
            format!("{paths}F {}", formula(right).at(Level::Prefix))
        }
        (true, _, Shape::Constant(false)) => {
            format!("{paths}G {}", formula(left).at(Level::Prefix))
        }
        _ => format!("{paths}[{left} {} {right}]", if weak { 'W' } else { 'U' }),
    })
}

fn regular(path: &Regular) -> Text {
    let repeated = |part: &Regular, mark: char| match regular(part) {
        Text(_, text) if text.starts_with('!') => Text::tight(format_args!("({text}){mark}")),
        text => Text::tight(format_args!("{}{mark}", text.at(Level::Prefix))),
    };
    match path {
        Regular::Step { action, backward: false, .. } => {
            Text::tight(action_alone(action).at(Level::Prefix))
        }
        Regular::Step { action, .. } => {
            Text::tight(format_args!("~{}", action_alone(action).at(Level::Prefix)))
        }
        Regular::Test(test) => Text::tight(format_args!("({test})?")),
        Regular::Sequence(parts) => {
            Text(Level::Sequence, Text::join(parts.iter().map(regular), Level::Binder, "."))
        }
        Regular::Choice(parts) => {
            Text(Level::Choice, Text::join(parts.iter().map(regular), Level::Sequence, " + "))
        }
        Regular::Star(part) => repeated(part, '*'),
        Regular::Plus(part) => repeated(part, '+'),
    }
}

fn action_alone(whole: &Action) -> Text {
    // Variables are named by a stem that no constant has.
    let mut constants = String::new();
    whole.each_atom(&mut |atom| match atom {
        Action::Bag(patterns) => patterns.iter().for_each(|p| constants += &pattern(p, "")),
        Action::Is(_, term) => constants += &term.to_string(),
        _ => {}
    });
    let mut stem = String::from("x");
    while (0..crate::MAX_OPEN_VARIABLES).any(|level| constants.contains(&format!("{stem}{level}")))
    {
        stem.push('x');
    }
    action(whole, &stem, 0)
}

fn action(whole: &Action, stem: &str, bound: usize) -> Text {
    match whole {
        Action::Constant(value) => Text::tight(value),
        Action::Is(variable, term) => Text::tight(format_args!("({stem}{variable} == {term})")),
        Action::Not(inner) => {
            Text::tight(format_args!("!{}", action(inner, stem, bound).at(Level::Prefix)))
        }
        Action::Junction { all, operands } => {
            Text::junction(*all, operands.iter().map(|operand| action(operand, stem, bound)))
        }
        Action::Exists(body) => Text(
            Level::Binder,
            format!("exists {stem}{bound}: Any. {}", action(body, stem, bound + 1).1),
        ),
        Action::Bag(patterns) => {
            let parts = patterns.iter().map(|part| match part.ground() {
                Some(term) if !is_plain(&term, true) => {
                    format!("\"{}\"", term.to_string().replace('\\', "\\\\").replace('"', "\\\""))
                }
                _ => pattern(part, stem),
            });
            Text::tight(parts.collect::<Vec<_>>().join("|"))
        }
    }
}

fn is_plain(term: &Term, outermost: bool) -> bool {
    let Term::Node(name, arguments) = term else { return false };
    let digits = name.strip_prefix('-').unwrap_or(name);
    let is_literal = matches!(name.as_str(), "true" | "false")
        || !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_name(name) || is_literal && !outermost && arguments.is_empty())
        && arguments.iter().all(|argument| is_plain(argument, false))
}

fn pattern(whole: &Pattern, stem: &str) -> String {
    match whole {
        Pattern::Any => "_".into(),
        Pattern::Rest => "...".into(),
        Pattern::Variable(variable) => format!("{stem}{variable}"),
        Pattern::Node(name, arguments) if arguments.is_empty() => name.clone(),
        Pattern::Node(name, arguments) => {
            let arguments: Vec<String> = arguments.iter().map(|part| pattern(part, stem)).collect();
            format!("{name}({})", arguments.join(", "))
        }
    }
}
