//! Cuts text into tokens.

use logos::Logos;
use reglue_base::{Diagnostic, Location, Span};

/// What a text is to be read as. The grammar sees it as the first token, so that one parser serves all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goal {
    Model,
    Class,
    Machine,
    Channel,
    Variables,
    Statements,
    Expression,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Goal(Goal),
    /// A keyword or a sign, in the one spelling that the grammar knows.
    Fixed(&'a str),
    Name,
    Number,
    Text,
}

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[ \t\r\n\f\u{a0}]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
enum Shape {
    #[regex(r"\$?[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    #[regex(r"\$[\p{XID_Start}_]\p{XID_Continue}*\.\.\.")]
    List,
    #[regex("[0-9]+")]
    Number,
    #[regex(r#""[^"\r\n]*""#)]
    Text,
    #[regex(r"[-+*/%=<>!(){}\[\],;:.|@]|:=|->|\*\*|==|!=|<>|<=|>=|&&|\|\|")]
    Sign,
    #[token("/*")]
    Comment,
}

/// Keywords that are also names wherever a name can stand.
pub(super) const SOFT: [&str; 11] =
    ["to", "ms", "do", "send", "receive", "after", "between", "sync", "async", "lossy", "lossless"];

/// Whether SLCO keeps this word for itself, so that nothing can be called by it.
pub fn is_reserved(word: &str) -> bool {
    #[rustfmt::skip]
    const RESERVED: [&str; 24] = [
        "model", "actions", "classes", "variables", "ports", "initial", "states", "transitions",
        "from", "objects", "channels", "Integer", "Byte", "Boolean", "String", "true", "True",
        "false", "False", "and", "or", "xor", "not", "mod",
    ];
    RESERVED.contains(&word)
}

fn usual_spelling(text: &str) -> &str {
    match text {
        "True" => "true",
        "False" => "false",
        "&&" => "and",
        "||" => "or",
        "!" => "not",
        "mod" => "%",
        "==" => "=",
        "!=" => "<>",
        _ => text,
    }
}

/// The tokens at `place`, with their positions in its source.
pub(super) fn tokens(
    place: &Location,
    goal: Goal,
) -> Result<Vec<(usize, Token<'_>, usize)>, Diagnostic> {
    let offset = place.span.start;
    let mut tokens = vec![(offset, Token::Goal(goal), offset)];
    let mut lexer = Shape::lexer(place.text());
    let text = |&(start, _, end): &(usize, Token, usize)| &place.source.text()[start..end];
    while let Some(shape) = lexer.next() {
        let (word, start, end) =
            (lexer.slice(), offset + lexer.span().start, offset + lexer.span().end);
        let refuse = |message: String| Err(place.source.at(Span::new(start, end)).error(message));
        let token = match (shape, tokens.as_mut_slice()) {
            // `state` is an ordinary name but for these two places.
            (Ok(Shape::Word), [.., last]) if word == "machines" && text(last) == "state" => {
                *last = (last.0, Token::Fixed("state machines"), end);
                continue;
            }
            (Ok(Shape::Word), [.., (_, Token::Fixed("initial"), _), _]) if word == "state" => {
                Token::Fixed("states")
            }
            (Ok(Shape::Word), _) if !is_reserved(word) && !SOFT.contains(&word) => Token::Name,
            (Ok(Shape::Word | Shape::Sign), _) => Token::Fixed(usual_spelling(word)),
            (Ok(Shape::List), _) => Token::Name,
            (Ok(Shape::Number), _) => Token::Number,
            (Ok(Shape::Text), _) => Token::Text,
            (Ok(Shape::Comment), _) => {
                let Some(length) = lexer.remainder().find("*/") else {
                    return refuse("this comment is never closed".into());
                };
                lexer.bump(length + 2);
                continue;
            }
            (Err(()), _) if word.starts_with('"') => {
                return refuse("this string is not closed on its line".into());
            }
            (Err(()), _) => {
                let first = place.source.text()[start..].chars().next().unwrap_or_default();
                return refuse(format!("unexpected character `{}`", first.escape_debug()));
            }
        };
        tokens.push((start, token, end));
    }
    Ok(tokens)
}
