//! Reads `.rules` files and resolves them into transformations.

mod actions;
mod additions;
mod lexer;
mod library;
mod parameters;
mod plain;
mod process;
mod rule;
mod syntax;
mod system;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/language/grammar.rs"
);

pub use library::{Entry, Library};

use lalrpop_util::ParseError;
use reglue_base::{Diagnostic, Location, Source, Span};

type Tokens<'a> = Vec<(usize, lexer::Token<'a>, usize)>;
type Parsed<'a, T> = Result<T, ParseError<usize, lexer::Token<'a>, Diagnostic>>;

fn parse<'a, T>(
    place: &'a Location,
    parser: impl FnOnce(&'a Source, Tokens<'a>) -> Parsed<'a, T>,
) -> Result<T, Diagnostic> {
    parser(&place.source, lexer::tokens(place)?).map_err(|mut error| {
        // Where any name will do, listing the keywords that are also names only confuses.
        if let ParseError::UnrecognizedToken { expected, .. }
        | ParseError::UnrecognizedEof { expected, .. } = &mut error
            && expected.iter().any(|token| token == "name")
        {
            expected.retain(|token| {
                !lexer::KEYWORDS.contains(&token.trim_matches('"')) && token != "other"
            });
        }
        Diagnostic::syntax(&place.source, error)
    })
}

fn whole(source: &Source) -> Location {
    source.at(Span::new(0, source.text().len()))
}

fn parse_file(source: &Source) -> Result<Vec<syntax::Item>, Diagnostic> {
    parse(&whole(source), |source, tokens| grammar::FileParser::new().parse(source, tokens))
}

fn parse_labels(place: &Location) -> Result<Vec<syntax::Label>, Diagnostic> {
    parse(place, |source, tokens| grammar::LabelsParser::new().parse(source, tokens))
}

/// Reports each name that is declared for a second time.
fn refuse_repeats<'a>(
    what: &str,
    names: impl IntoIterator<Item = &'a Location>,
    problems: &mut Vec<Diagnostic>,
) {
    let mut seen = rustc_hash::FxHashMap::<&str, &Location>::default();
    for name in names {
        if let Some(first) = seen.insert(name.text(), name) {
            let problem =
                name.clone().error(format!("there is already {what} called `{}`", name.text()));
            problems.push(problem.mark(first.clone(), "first declared here"));
        }
    }
}
