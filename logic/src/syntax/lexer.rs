//! The tokens of a property file.

use logos::Logos;
use reglue_base::{Diagnostic, Source, Span};

/// Tokens carry no text: their spans give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"\s+")]
#[logos(skip(r"%[^\r\n]*", allow_greedy = true))]
#[logos(subpattern name = r"[\p{Alphabetic}_][\p{Alphabetic}\p{M}0-9_']*")]
pub(crate) enum Token {
    #[regex("(?&name)")]
    Name,
    #[regex("-?[0-9]+")]
    Number,
    #[regex(r#""([^"\\\n]|\\.)*""#)]
    Quoted,
    #[regex(r"((?&name)\.)?(?&name)[ \t]*@[ \t]*(?&name)")]
    ControlState,
    #[regex(r#"\{([^}"]|"[^"\n]*")*\}"#)]
    Braces,
    #[token("true")]
    True,
    #[token("false")]
    False,
    #[token("mu")]
    Mu,
    #[token("nu")]
    Nu,
    #[token("forall")]
    Forall,
    #[token("exists")]
    Exists,
    #[regex("[AE][GFX]", priority = 10)]
    Temporal,
    #[token("_", priority = 10)]
    Any,
    #[token("...")]
    Rest,
    #[token("..")]
    Range,
    #[token(".")]
    Dot,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenBox,
    #[token("]")]
    CloseBox,
    #[token("<")]
    OpenDiamond,
    #[token(">")]
    CloseDiamond,
    #[token("!")]
    Not,
    #[token("&&")]
    And,
    #[token("||")]
    Or,
    #[token("|")]
    Bar,
    #[token("=>")]
    Implies,
    #[token("=")]
    Defines,
    #[token("==")]
    Equal,
    #[token("!=")]
    Unequal,
    #[token("*")]
    Star,
    #[token("+")]
    Plus,
    #[token("?")]
    Test,
    #[token("~")]
    Back,
    #[token("@")]
    Loop,
    /// A `+` with an operand after it.
    Choice,
    // These are keywords only outside brackets, so that actions may have their names.
    Import,
    Macro,
    Property,
    Fair,
    Assuming,
}

impl Token {
    fn starts_an_operand(self) -> bool {
        use Token::*;
        matches!(self, Name | Number | Quoted | ControlState | Braces | True | False | Temporal)
            || matches!(self, Mu | Nu | Forall | Exists | Open | OpenBox | OpenDiamond | Not | Back)
    }
}

/// Whether `text` reads as one name wherever an action can stand.
pub(crate) fn is_name(text: &str) -> bool {
    let mut lexer = Token::lexer(text);
    lexer.next() == Some(Ok(Token::Name)) && lexer.span() == (0..text.len())
}

/// The tokens of `span`, each between its first byte and its end.
pub(super) fn tokens(
    source: &Source,
    span: Span,
) -> Result<Vec<(usize, Token, usize)>, Diagnostic> {
    let mut tokens = Vec::new();
    for (token, at) in Token::lexer(&source.text()[span.range()]).spanned() {
        let (start, end) = (span.start + at.start, span.start + at.end);
        tokens.push((start, token.map_err(|()| stray(source, start))?, end));
    }
    let mut depth = 0usize;
    for at in 0..tokens.len() {
        let operand_follows = tokens.get(at + 1).is_some_and(|next| next.1.starts_an_operand());
        let (start, token, end) = &mut tokens[at];
        match token {
            Token::Open | Token::OpenBox | Token::OpenDiamond => depth += 1,
            Token::Close | Token::CloseBox | Token::CloseDiamond => depth = depth.saturating_sub(1),
            Token::Plus if operand_follows => *token = Token::Choice,
            Token::Temporal if !operand_follows => *token = Token::Name,
            Token::Name if depth == 0 && operand_follows => {
                *token = match &source.text()[*start..*end] {
                    "import" => Token::Import,
                    "macro" => Token::Macro,
                    "property" => Token::Property,
                    "fair" => Token::Fair,
                    "assuming" => Token::Assuming,
                    _ => Token::Name,
                }
            }
            _ => {}
        }
    }
    Ok(tokens)
}

fn stray(source: &Source, start: usize) -> Diagnostic {
    let place = source.at(Span::new(start, source.text().ceil_char_boundary(start + 1)));
    match place.text().to_owned().as_str() {
        "\"" => place.error("this quotation is not closed on its line"),
        "{" => place.error("this `{` is not closed"),
        "/" | "#" => place.error("unexpected character").help("a comment starts with `%`"),
        "&" => place.error("unexpected `&`").help("conjunction is `&&`"),
        "-" if source.text()[start..].starts_with("->") => {
            place.error("unexpected `-`").help("implication is `=>`")
        }
        "-" => place
            .error("unexpected `-`")
            .help("a name has `_` between its words, and arithmetic stands in braces"),
        other => place.error(format!("unexpected `{}`", other.escape_debug())),
    }
}

/// `text` with a blank for whatever separates two tokens.
pub(crate) fn without_comments(text: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for (_, at) in Token::lexer(text).spanned() {
        kept += if at.start > end { " " } else { "" };
        end = at.end;
        kept += &text[at];
    }
    kept
}
