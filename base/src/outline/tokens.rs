//! The tokens of a text that parses, by position.

use super::{Break, Outline};
use crate::{Source, Span};
use std::ops::Range;

/// Tokens of kind `T`, each bracket with its partner.
pub struct Tokens<'a, T> {
    text: &'a str,
    tokens: Vec<(usize, T, usize)>,
    partners: Vec<usize>,
}

impl<'a, T: Copy + PartialEq> Tokens<'a, T> {
    /// From what a lexer gives a parser, and the pairs of tokens that are brackets.
    pub fn new(source: &'a Source, tokens: Vec<(usize, T, usize)>, brackets: &[(T, T)]) -> Self {
        let (mut partners, mut open): (Vec<_>, _) = ((0..tokens.len()).collect(), Vec::new());
        for (at, (_, token, _)) in tokens.iter().enumerate() {
            if brackets.iter().any(|(opening, _)| opening == token) {
                open.push(at);
            } else if brackets.iter().any(|(_, closing)| closing == token) {
                partners.swap(open.pop().unwrap_or(at), at);
            }
        }
        Tokens { text: source.text(), tokens, partners }
    }

    /// The position of every token.
    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// The position of the first token that starts at `offset` or later.
    pub fn at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|(start, ..)| *start < offset)
    }

    /// The kind of a token, if there are so many.
    pub fn kind(&self, at: usize) -> Option<T> {
        self.tokens.get(at).map(|(_, kind, _)| *kind)
    }

    /// Where a token lies; past the last one, the end of the text.
    pub fn span(&self, at: usize) -> Span {
        let past = Span::new(self.text.len(), self.text.len());
        self.tokens.get(at).map_or(past, |&(start, _, end)| Span::new(start, end))
    }

    /// From the first of these tokens to the last.
    pub fn cover(&self, tokens: Range<usize>) -> Span {
        Span::new(self.span(tokens.start).start, self.span(tokens.end - 1).end)
    }

    /// How a token is written.
    pub fn word(&self, at: usize) -> &'a str {
        &self.text[self.span(at).range()]
    }

    /// The bracket that pairs with this one. Any other token is its own partner.
    pub fn partner(&self, at: usize) -> usize {
        self.partners[at]
    }

    /// Makes a group of these tokens, with so many blanks or such a break before it.
    pub fn item(&self, outline: &mut Outline, tokens: Range<usize>, blanks: usize, breaks: Break) {
        outline.before(self.span(tokens.start).start, blanks, breaks);
        outline.group(self.cover(tokens));
    }

    /// Puts the closing brace at `close` on a line of its own if the items before it are.
    pub fn close(&self, outline: &mut Outline, close: usize) {
        let is_empty = self.partner(close) + 1 == close;
        let (blanks, breaks) = if is_empty { (0, Break::Never) } else { (1, Break::Together) };
        outline.before(self.span(close).start, blanks, breaks);
    }
}
