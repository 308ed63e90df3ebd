//! Finds what the name at a position in a property stands for.

use super::macros::{BUILT_IN, Files};
use crate::syntax::{self, Expr, Item, Kind, Macro};
use reglue_base::{Declaration, Location, Source, Span};

/// The declarations of the name at `offset`, in the properties at `place`. A macro may have several.
pub fn declarations_at(place: &Location, offset: usize) -> Vec<Declaration> {
    let Ok(file) = syntax::parse(&place.source, place.span) else { return Vec::new() };
    let source = &place.source;
    for (number, item) in file.items.iter().enumerate() {
        let mut bound = Vec::new();
        match item {
            Item::Import(path) if path.touches(offset) => {
                return vec![Declaration::file(
                    source.sibling(super::unquoted(source.at(*path).text())),
                )];
            }
            Item::Macro(found) if found.name.touches(offset) => {
                return vec![of_macro(source, found)];
            }
            Item::Macro(found) => {
                let head = Span::new(found.name.start, found.body.span.start);
                bound.extend(found.parameters.iter().map(|(name, _)| ("parameter", *name, head)));
            }
            _ => {}
        }
        let used = item.formulas().find_map(|formula| name_at(source, formula, offset, &mut bound));
        let parameter = bound.iter().find(|(_, name, _)| name.touches(offset));
        let Some((name, arguments)) = used.or(parameter.map(|(_, name, _)| (*name, None))) else {
            continue;
        };
        let word = &source.text()[name.range()];
        if let Some(&(kind, name, head)) =
            bound.iter().rfind(|(_, name, _)| source.at(*name).text() == word)
        {
            let head = source.at(head);
            let text =
                head.text().trim_end_matches(|c: char| c.is_whitespace() || "(=".contains(c));
            return vec![Declaration::new(kind, &source.at(name), text)];
        }
        return arguments.map_or_else(Vec::new, |count| macros(place, number, word, count));
    }
    Vec::new()
}

/// A name that is bound around some place: its kind, where it is written, and the text that binds it.
type Bound = (&'static str, Span, Span);

/// The name at `offset`, and how many arguments it has if it could be a macro. Adds the binders around it.
fn name_at(
    source: &Source,
    formula: &Expr,
    offset: usize,
    bound: &mut Vec<Bound>,
) -> Option<(Span, Option<usize>)> {
    if !formula.span.touches(offset) {
        return None;
    }
    let outer = bound.len();
    match formula.kind {
        Kind::Call(name) if name.touches(offset) => {
            return Some((name, Some(formula.operands.len())));
        }
        Kind::ControlState | Kind::Braces => {
            let (before, after) = source.text().split_at_checked(offset)?;
            let start = before.trim_end_matches(super::data::in_name).len();
            let end = source.text().len() - after.trim_start_matches(super::data::in_name).len();
            return Some((Span::new(start, end), None));
        }
        Kind::Fixpoint { name, .. } => bound.push(("fixpoint variable", name, formula.span)),
        Kind::Quantifier { name, .. } => {
            bound.push((
                "variable",
                name,
                Span::new(formula.span.start, formula.operands[0].span.end),
            ));
        }
        _ => {}
    }
    if let Some((_, name, _)) = bound.get(outer).filter(|(_, name, _)| name.touches(offset)) {
        return Some((*name, None));
    }
    let found = formula.operands.iter().find_map(|operand| name_at(source, operand, offset, bound));
    if found.is_none() {
        bound.truncate(outer);
    }
    found
}

/// The definitions that item `number` of the file sees, and that take so many arguments if any do.
fn macros(place: &Location, number: usize, word: &str, arguments: usize) -> Vec<Declaration> {
    let Ok(files) = Files::load(&place.source, place.span) else { return Vec::new() };
    let horizon = (files.files.len() - 1, number);
    let mut found: Vec<_> = files.named(word).filter(|(at, ..)| *at < horizon).collect();
    let fits = |found: &Macro| found.parameters.len() == arguments;
    if found.is_empty() && !word.starts_with('_') {
        // Without its arguments, the name of a built-in macro is an action.
        found.extend(BUILT_IN.named(word).filter(|(.., found)| arguments > 0 || fits(found)));
    }
    if found.iter().any(|(.., found)| fits(found)) {
        found.retain(|(.., found)| fits(found));
    }
    found.into_iter().map(|(_, source, found)| of_macro(source, found)).collect()
}

fn of_macro(source: &Source, found: &Macro) -> Declaration {
    let rest = &source.text()[found.body.span.end..];
    let brackets =
        rest.len() - rest.trim_start_matches(|c: char| c == ')' || c.is_whitespace()).len();
    let text = source.text()[found.name.start..found.body.span.end + brackets].trim_end();
    Declaration::new("macro", &source.at(found.name), format!("macro {text}"))
}
