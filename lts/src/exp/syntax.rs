//! The tokens and the syntax tree of an `.exp` file.

use logos::{Lexer, Logos};
use reglue_base::{Diagnostic, Source, Span};

const MOST_NESTING: usize = 200;

#[derive(Clone, Debug, PartialEq, Logos)]
#[logos(skip r"\s+")]
#[logos(skip(r"--[^\r\n]*", allow_greedy = true))]
pub(crate) enum Token {
    #[token("par", ignore(case))]
    Par,
    #[token("using", ignore(case))]
    Using,
    #[token("in", ignore(case))]
    In,
    #[token("end", ignore(case))]
    End,
    #[token("hide", ignore(case))]
    Hide,
    #[token("cut", ignore(case))]
    Cut,
    #[token("rename", ignore(case))]
    Rename,
    #[token("all", ignore(case))]
    All,
    #[token("but", ignore(case))]
    But,
    #[token("gate", ignore(case))]
    Gate,
    #[token("label", ignore(case))]
    #[token("total", ignore(case))]
    Label,
    #[token("*")]
    Star,
    #[token("||")]
    Bars,
    #[token("->")]
    Arrow,
    #[token(",")]
    Comma,
    #[token("_", priority = 5)]
    Idle,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("(*", comment)]
    Comment,
    #[regex(r"[A-Za-z0-9_'./\u{c0}-\u{167f}\u{1e00}-\u{1fff}\u{3040}-\u{d7ff}]+", |word| word.slice().to_owned())]
    #[regex(r#""([^"\\\n]|\\[^\n])*""#, |word| unescape(word.slice()))]
    Name(String),
}

fn comment(lexer: &mut Lexer<Token>) -> Option<()> {
    lexer.bump(lexer.remainder().find("*)")? + 2);
    Some(())
}

/// Only `\"` and `\\` are escapes.
fn unescape(quoted: &str) -> String {
    let pieces = quoted[1..quoted.len() - 1].split(r"\\").map(|piece| piece.replace("\\\"", "\""));
    pieces.collect::<Vec<_>>().join("\\")
}

pub(super) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}

/// A file, a gate or a label.
pub(crate) struct Name {
    pub(super) text: String,
    pub(super) span: Span,
}

/// What a name is compared with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Matching {
    Gate,
    Label,
}

/// `a * _ * b -> c`
pub(crate) struct Vector {
    pub(super) entries: Vec<Option<Name>>,
    pub(super) result: Name,
    pub(super) span: Span,
}

/// The listed actions, or all the others.
pub(crate) struct Selection {
    pub(super) names: Vec<Name>,
    pub(super) all_but: bool,
}

pub(crate) enum Operator {
    Vectors(Vec<Vector>),
    /// All operands take the listed actions together, and any other alone.
    Together(Vec<Name>),
    Hide(Selection),
    Cut(Selection),
    Rename(Vec<(Name, Name)>),
}

pub(crate) enum Behaviour {
    File(Name),
    Composed { matching: Matching, operator: Operator, operands: Vec<Behaviour> },
}

pub(super) fn parse(source: &Source) -> Result<Behaviour, Diagnostic> {
    let (mut depth, mut after_end) = (0usize, false);
    let tokens =
        Token::lexer(source.text()).spanned().filter(|(token, _)| *token != Ok(Token::Comment));
    let tokens = tokens.map(|(token, range)| {
        let place = || source.at(Span::new(range.start, range.end));
        let token = token.map_err(|()| match place().text() {
            "(*" => place().error("the comment is never closed"),
            text if text.starts_with('"') => place().error("the quote is never closed"),
            text => place().error(format!("unexpected `{text}`")),
        })?;
        if matches!(token, Token::Par | Token::Hide | Token::Cut | Token::Rename) {
            depth = if after_end { depth.saturating_sub(1) } else { depth + 1 };
        }
        after_end = token == Token::End;
        if depth > MOST_NESTING {
            return Err(
                place().error(format!("operators are nested more than {MOST_NESTING} deep"))
            );
        }
        Ok((range.start, token, range.end))
    });
    super::grammar::BehaviourParser::new()
        .parse(tokens)
        .map_err(|error| Diagnostic::syntax(source, error))
}
