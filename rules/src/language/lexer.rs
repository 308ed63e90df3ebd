//! Cuts a `.rules` file into tokens. SLCO inside it is only skipped over here; the SLCO parser reads it.

use logos::Logos;
use reglue_base::{Diagnostic, Location, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    /// A keyword or a sign that the grammar knows.
    Fixed(&'a str),
    Name,
    Number,
    Text,
    /// A sign that only SLCO knows.
    Other,
}

#[derive(Logos)]
#[logos(skip r"[ \t\r\n\f\u{a0}]+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
enum Shape {
    #[regex(r"[\p{XID_Start}_][\p{XID_Continue}']*")]
    #[regex(r"\$[\p{XID_Start}_]\p{XID_Continue}*(\.\.\.)?")]
    Word,
    #[regex("-?[0-9]+")]
    Number,
    #[regex(r#""[^"]*""#)]
    Text,
    #[regex(r"[(){},;.*=]|->")]
    Sign,
    #[regex(r"[-+/%<>!\[\]:|&@]")]
    Other,
    #[token("/*")]
    Comment,
}

/// All but `from` are also names, wherever a name can stand.
#[rustfmt::skip]
pub(super) const KEYWORDS: [&str; 34] = [
    "from", "to", "import", "transformation", "sequence", "apply", "pass", "rule", "in", "exit", "glue",
    "opaque", "where", "not", "left", "right", "process", "initial", "laws", "replace", "add", "channel",
    "object", "label", "stands", "for", "expect", "preserves", "breaks", "property", "behaviour",
    "hiding", "with", "on",
];

/// Brackets nested deeper than this are refused, which bounds every recursion over terms.
const MAX_NESTING: usize = 256;

pub(super) fn tokens(place: &Location) -> Result<Vec<(usize, Token<'_>, usize)>, Diagnostic> {
    let (mut tokens, mut depth) = (Vec::new(), 0usize);
    let mut lexer = Shape::lexer(place.text());
    while let Some(shape) = lexer.next() {
        let text = lexer.slice();
        let (start, end) =
            (place.span.start + lexer.span().start, place.span.start + lexer.span().end);
        let refuse = |width: usize, message: String| {
            Err(place.source.at(Span::new(start, start + width)).error(message))
        };
        let token = match shape {
            Ok(Shape::Word) if !KEYWORDS.contains(&text) => Token::Name,
            Ok(Shape::Word | Shape::Sign) => Token::Fixed(text),
            Ok(Shape::Number) => Token::Number,
            Ok(Shape::Text) => Token::Text,
            Ok(Shape::Other) => Token::Other,
            Ok(Shape::Comment) => {
                let Some(length) = lexer.remainder().find("*/") else {
                    return refuse(2, "this comment is never closed".into());
                };
                lexer.bump(length + 2);
                continue;
            }
            Err(()) if text.starts_with('"') => {
                return refuse(1, "this quote is never closed".into());
            }
            Err(()) => {
                let found = place.source.text()[start..].chars().next().unwrap_or_default();
                return refuse(
                    found.len_utf8(),
                    format!("unexpected character `{}`", found.escape_debug()),
                );
            }
        };
        match token {
            Token::Fixed("(" | "{") => depth += 1,
            Token::Fixed(")" | "}") => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return refuse(1, format!("brackets are nested more than {MAX_NESTING} deep"));
        }
        tokens.push((start, token, end));
    }
    Ok(tokens)
}
