//! Reads a model, or a piece of SLCO inside another file.

use super::build::{Builder, Fragment};
use super::lexer::{self, Goal, SOFT};
use super::{Channel, Class, Dialect, Expr, Machine, Model, Statement, Variable, grammar};
use lalrpop_util::ParseError;
use reglue_base::{Diagnostic, Location, Source, Span};

fn parse(place: &Location, goal: Goal, dialect: Dialect) -> Result<Fragment, Diagnostic> {
    let tokens = lexer::tokens(place, goal)?;
    let builder = Builder { source: &place.source, dialect };
    grammar::StartParser::new().parse(&builder, tokens).map_err(|mut error| {
        let mut reserved = None;
        if let ParseError::UnrecognizedToken { expected, .. }
        | ParseError::UnrecognizedEof { expected, .. } = &mut error
            && expected.iter().any(|token| token == "name")
        {
            expected.retain(|token| !SOFT.contains(&token.trim_matches('"')));
            if let ParseError::UnrecognizedToken { token: (start, _, end), .. } = error {
                reserved = Some(&place.source.text()[start..end]).filter(|w| lexer::is_reserved(w));
            }
        }
        let problem = Diagnostic::syntax(&place.source, error);
        reserved.into_iter().fold(problem, |problem, word| {
            problem.help(format!("`{word}` is a keyword, and cannot be a name"))
        })
    })
}

/// Reads a whole model.
pub fn parse_model(source: &Source, dialect: Dialect) -> Result<Model, Diagnostic> {
    match parse(&source.at(Span::new(0, source.text().len())), Goal::Model, dialect)? {
        Fragment::Model(model) => Ok(model),
        _ => unreachable!("the goal decides what the parser returns"),
    }
}

macro_rules! fragment {
    ($(#[$doc:meta] $function:ident: $goal:ident -> $type:ty;)*) => {$(
        #[$doc]
        pub fn $function(place: &Location) -> Result<$type, Diagnostic> {
            match parse(place, Goal::$goal, Dialect::Two)? {
                Fragment::$goal(found) => Ok(found),
                _ => unreachable!("the goal decides what the parser returns"),
            }
        }
    )*};
}

fragment! {
    /// Reads `Name { variables ... ports ... state machines ... }`.
    parse_class: Class -> Class;
    /// Reads `Name { variables ... initial ... transitions ... }`.
    parse_machine: Machine -> Machine;
    /// Reads `c(Integer) sync between p.Out and q.In`.
    parse_channel: Channel -> Channel;
    /// Reads what follows the word `variables`.
    parse_variables: Variables -> Vec<Variable>;
    /// Reads what stands between a transition's braces.
    parse_statements: Statements -> Vec<Statement>;
    /// Reads an expression, which may hold dotted names and `p.SM1@R0`.
    parse_expression: Expression -> Expr;
}
