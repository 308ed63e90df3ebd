//! Reads `.rules` files and resolves them into transformations.

mod actions;
mod additions;
mod lexer;
mod library;
mod navigate;
mod outline;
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
pub use outline::outline;

use lalrpop_util::ParseError;
use reglue_base::outline::Tokens;
use reglue_base::{Diagnostic, Location, Source, Span};

type Lexed<'a> = Vec<(usize, lexer::Token<'a>, usize)>;
type Parsed<'a, T> = Result<T, ParseError<usize, lexer::Token<'a>, Diagnostic>>;

fn parse<'a, T>(
    place: &'a Location,
    parser: impl FnOnce(&'a Source, Lexed<'a>) -> Parsed<'a, T>,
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

fn tokens(place: &Location) -> Result<Tokens<'_, lexer::Token<'_>>, Diagnostic> {
    let braces = (lexer::Token::Fixed("{"), lexer::Token::Fixed("}"));
    Ok(Tokens::new(&place.source, lexer::tokens(place)?, &[braces]))
}

/// The first `{` from a token on.
fn opening_brace(tokens: &Tokens<lexer::Token>, from: usize) -> usize {
    (from..tokens.all().end).find(|&at| tokens.word(at) == "{").expect("it has a body")
}

/// Reads the body of a transition as labels. If it is not that either, the reading that came further is at fault.
fn labels_instead(body: &Location, not_slco: Diagnostic) -> Result<Vec<syntax::Label>, Diagnostic> {
    let reach = |problem: &Diagnostic| problem.marks.first().map(|(place, _)| place.span.start);
    parse(body, |source, tokens| grammar::LabelsParser::new().parse(source, tokens)).map_err(
        |not_labels| if reach(&not_labels) > reach(&not_slco) { not_labels } else { not_slco },
    )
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
