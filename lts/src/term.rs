//! The structure inside a label: `comm(c, M, 1)`, or the multi-action `lock(f1)|eat`.

use std::fmt;

/// A name with arguments. Displays in one spelling, whatever blanks the label had.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// `name(arguments)`. Text with no such structure is a name without arguments.
    Node(String, Vec<Term>),
    /// A metavariable of a rule, which stands for any term. Labels of models never hold one.
    Hole(String),
}

/// Arguments nested deeper than this are kept as text.
const MAX_DEPTH: usize = 32;

impl Term {
    /// A name without arguments.
    pub fn leaf(name: impl Into<String>) -> Self {
        Term::Node(name.into(), Vec::new())
    }

    /// The structure of one action.
    pub fn parse(action: &str) -> Self {
        Self::parse_at(action, 0)
    }

    /// The actions of a label, sorted, since a multi-action is a bag.
    pub fn parse_bag(label: &str) -> Vec<Self> {
        let parts = split_outside_brackets(label, '|')
            .filter(|parts| parts.iter().all(|part| !part.trim().is_empty()));
        let mut bag: Vec<Term> =
            parts.unwrap_or_else(|| vec![label]).into_iter().map(Self::parse).collect();
        bag.sort();
        bag
    }

    fn parse_at(text: &str, depth: usize) -> Self {
        let text = text.trim();
        let call = text
            .strip_suffix(')')
            .and_then(|rest| rest.split_once('('))
            .filter(|_| depth < MAX_DEPTH);
        if let Some((name, inside)) = call
            && is_name(name.trim_end())
            && let Some(arguments) = split_outside_brackets(inside, ',')
        {
            let given = arguments.into_iter().filter(|_| !inside.trim().is_empty());
            return Term::Node(
                name.trim_end().to_owned(),
                given.map(|part| Self::parse_at(part, depth + 1)).collect(),
            );
        }
        if depth == 0 || text.starts_with('"') {
            Self::leaf(text)
        } else {
            Self::leaf(text.replace(' ', ""))
        }
    }

    /// Whether a metavariable occurs in it.
    pub fn has_holes(&self) -> bool {
        match self {
            Term::Node(_, arguments) => arguments.iter().any(Term::has_holes),
            Term::Hole(_) => true,
        }
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '\''))
}

/// `None` if the brackets or quotes do not pair up.
pub(crate) fn split_outside_brackets(text: &str, separator: char) -> Option<Vec<&str>> {
    let (mut parts, mut start, mut depth, mut quoted) = (Vec::new(), 0, 0usize, false);
    for (at, c) in text.char_indices() {
        match c {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            _ if c == separator && depth == 0 => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    (depth == 0 && !quoted).then_some(parts)
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Term::Hole(name) => write!(f, "${name}"),
            Term::Node(name, arguments) if arguments.is_empty() => f.write_str(name),
            Term::Node(name, arguments) => {
                write!(
                    f,
                    "{name}({})",
                    arguments.iter().map(Term::to_string).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanks_and_the_order_of_a_multi_action_do_not_matter() {
        assert_eq!(Term::parse_bag("b( 1,f( [x, y] ) )|a"), Term::parse_bag("a | b(1, f([x,y]))"));
        assert_eq!(Term::parse("b( 1,f(x) )").to_string(), "b(1, f(x))");
    }

    #[test]
    fn other_text_is_one_name() {
        for label in ["G !f (0, x) !1", "a(1)(2)", "a || b", "open(", "a'"] {
            assert_eq!(Term::parse_bag(label), [Term::leaf(label)]);
        }
    }
}
