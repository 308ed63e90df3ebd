//! What a property file says in vain: names that nothing uses, and modalities that ask nothing.

use crate::Properties;
use crate::resolve::Files;
use crate::syntax::{self, Expr, Item, Kind, without_comments};
use reglue_base::{Diagnostic, Result, Source, Span};
use rustc_hash::FxHashMap;

/// The warnings for a file of properties, or of macros alone.
pub fn lint(source: &Source) -> Result<Vec<Diagnostic>> {
    let whole = Span::new(0, source.text().len());
    let file = syntax::parse(source, whole)?;
    let is_library = file.items.iter().any(|item| matches!(item, Item::Macro(_)))
        && !file.items.iter().any(|item| matches!(item, Item::Property(_)));
    if is_library {
        Files::load(source, whole)?;
    } else {
        Properties::parse(source)?;
    }
    let mut definitions = FxHashMap::<&str, usize>::default();
    for item in &file.items {
        if let Item::Macro(defined) = item {
            *definitions.entry(&source.text()[defined.name.range()]).or_default() += 1;
        }
    }
    let mut linter = Linter { source, words: words(source), warnings: file.warnings };
    for item in &file.items {
        match item {
            Item::Import(_) => {}
            Item::Macro(defined) => {
                if !is_library && linter.uses(defined.name, whole) == 1 {
                    linter.unused("macro", defined.name);
                }
                // The definitions of one name for several sorts share their parameters.
                let is_only = definitions[source.at(defined.name).text()] == 1;
                for (parameter, _) in defined.parameters.iter().filter(|_| is_only) {
                    linter.require_use("parameter", *parameter, &defined.body);
                }
                linter.walk(&defined.body, false);
            }
            Item::Property(property) => {
                let assumed = property.fair.iter().flatten();
                assumed.chain([&property.body]).for_each(|formula| linter.walk(formula, true));
            }
        }
    }
    Ok(linter.warnings)
}

/// Where each word starts. State predicates are single tokens, so uses are found in the text.
fn words(source: &Source) -> FxHashMap<String, Vec<usize>> {
    let (mut found, mut start) = (FxHashMap::<String, Vec<usize>>::default(), 0);
    for line in source.text().split_inclusive('\n') {
        // A `%` inside braces is an operator, and the braces may have opened on an earlier line.
        let is_comment = without_comments(line).trim().is_empty();
        let mut at = start;
        for piece in line.split_inclusive(ends_word).filter(|_| !is_comment) {
            found.entry(piece.trim_end_matches(ends_word).to_owned()).or_default().push(at);
            at += piece.len();
        }
        start += line.len();
    }
    found
}

fn ends_word(c: char) -> bool {
    !(c.is_alphanumeric() || matches!(c, '_' | '\''))
}

struct Linter<'a> {
    source: &'a Source,
    words: FxHashMap<String, Vec<usize>>,
    warnings: Vec<Diagnostic>,
}

impl Linter<'_> {
    fn uses(&self, name: Span, within: Span) -> usize {
        self.words.get(self.source.at(name).text()).map_or(0, |starts| {
            let before = |offset| starts.partition_point(|&start| start < offset);
            before(within.end) - before(within.start)
        })
    }

    fn unused(&mut self, kind: &str, name: Span) {
        let place = self.source.at(name);
        let message = format!("the {kind} `{}` is never used", place.text());
        self.warnings.push(place.warning(message));
    }

    fn require_use(&mut self, kind: &str, name: Span, body: &Expr) {
        if self.uses(name, body.span) == 0 {
            self.unused(kind, name);
        }
    }

    /// A macro may ask nothing on purpose, to name a trigger.
    fn walk(&mut self, formula: &Expr, is_property: bool) {
        match (formula.kind, formula.operands.last()) {
            (Kind::Fixpoint { name, .. } | Kind::Quantifier { name, .. }, Some(body)) => {
                self.require_use("variable", name, body)
            }
            (Kind::Modal { all }, Some(then))
                if is_property && then.kind == Kind::Constant(all) =>
            {
                let warning = self.source.at(formula.span).warning(format!("this is always {all}"));
                self.warnings.push(
                    warning.help("`<R>true` says that R can happen, `[R]false` that it cannot"),
                );
            }
            _ => {}
        }
        formula.operands.iter().for_each(|operand| self.walk(operand, is_property));
    }
}
