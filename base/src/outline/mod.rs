//! A text as tokens in nested groups, which is all that its layout depends on.
//!
//! A language says where lines may break. Only blanks change: the tokens and comments stay, and so
//! does every break that the author made in such a place, so a second layout changes nothing.

mod breaks;
mod lines;
mod tokens;

pub use tokens::Tokens;

use crate::{Source, Span};

/// Lines are broken, where they can be, to stay within this many characters.
pub const LINE_WIDTH: usize = 120;

/// When a token starts a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Break {
    /// Only if a comment forces it.
    Never,
    /// If the author wrote it so.
    Kept,
    /// Also if the line would be too long. In one group, lower ranks break first.
    Wrap(u8),
    /// With all such tokens of its group, unless they and the rest of the group stand on one line.
    Together,
    /// In any case.
    Always,
}

/// How a token stands between its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// With a blank on both sides.
    Word,
    /// `(`, which starts a group.
    Open,
    /// `(` directly after a name.
    Call,
    /// `)`
    Close,
    /// `{` or `}`, which lines up with the start of its group.
    Brace,
    /// `,`
    Separator,
    /// `and`, with the rank of the break before it.
    Infix(u8),
    /// `!`
    Prefix,
    /// `*`
    Postfix,
    /// `.`
    Joint,
}

/// What stands before a token: so many blanks, or else a line break.
type Gap = (usize, Break);

#[derive(Clone, Copy)]
struct Token {
    span: Span,
    spacing: Spacing,
    gap: Gap,
}

/// The tokens and groups of a text. Both may be added in any order.
pub struct Outline {
    source: Source,
    tokens: Vec<(Span, Spacing)>,
    groups: Vec<Span>,
    gaps: Vec<(usize, Gap)>,
}

impl Outline {
    /// An outline without tokens. All that no token covers must be blanks and comments.
    pub fn new(source: &Source) -> Self {
        Outline { source: source.clone(), tokens: Vec::new(), groups: Vec::new(), gaps: Vec::new() }
    }

    /// Adds a token.
    pub fn token(&mut self, span: Span, spacing: Spacing) {
        self.tokens.push((span, spacing));
    }

    /// Indents the lines that start inside `span` one step more than the line where it starts.
    pub fn group(&mut self, span: Span) {
        self.groups.push(span);
    }

    /// Overrules the [`Spacing`] before the token that starts at `offset`.
    pub fn before(&mut self, offset: usize, blanks: usize, breaks: Break) {
        self.gaps.push((offset, (blanks, breaks)));
    }

    /// The text, laid out.
    pub fn layout(&self) -> String {
        let tokens = self.sorted_tokens();
        let mut groups = self.groups.clone();
        let mut open = Vec::new();
        for token in &tokens {
            match token.spacing {
                Spacing::Open | Spacing::Call => open.push(token.span.start),
                Spacing::Close => {
                    groups.extend(open.pop().map(|start| Span::new(start, token.span.end)));
                }
                _ => {}
            }
        }
        let chances = breaks::chances(self.source.text(), &tokens, groups);
        lines::write(&self.source, &tokens, &chances)
    }

    /// The tokens, and the lines of the comments between them: all that a layout must keep.
    pub fn words(&self) -> Vec<&str> {
        let (text, mut words, mut end) = (self.source.text(), Vec::new(), 0);
        let spans = self.sorted_tokens().into_iter().map(|token| token.span);
        for span in spans.chain([Span::new(text.len(), text.len())]) {
            let between = comments(text, Span::new(end, span.start));
            words.extend(
                between.flat_map(|comment| text[comment.range()].lines().map(str::trim_end)),
            );
            words.push(&text[span.range()]);
            end = span.end;
        }
        words
    }

    fn sorted_tokens(&self) -> Vec<Token> {
        let mut sorted = self.tokens.clone();
        sorted.sort_by_key(|(span, _)| span.start);
        let mut previous = Spacing::Word;
        let mut tokens: Vec<Token> = (sorted.into_iter())
            .map(|(span, spacing)| {
                let gap = usual_gap(std::mem::replace(&mut previous, spacing), spacing);
                Token { span, spacing, gap }
            })
            .collect();
        for &(offset, gap) in &self.gaps {
            let at = tokens.partition_point(|token| token.span.start < offset);
            tokens[at].gap = gap;
        }
        tokens
    }
}

fn usual_gap(before: Spacing, after: Spacing) -> Gap {
    use Spacing::*;
    match (before, after) {
        (Open | Call, Close) | (_, Separator | Postfix | Joint | Call) => (0, Break::Never),
        (Open | Call, _) | (_, Close) => (0, Break::Kept),
        (Prefix | Joint, _) => (0, Break::Never),
        (Separator, _) => (1, Break::Wrap(0)),
        (_, Infix(rank)) => (1, Break::Wrap(rank)),
        (Infix(_), _) => (1, Break::Kept),
        _ => (1, Break::Never),
    }
}

/// The comments in `gap`, which lies between two tokens. All but `/* */` run to the end of their line.
pub fn comments(text: &str, gap: Span) -> impl Iterator<Item = Span> {
    let mut end = gap.start;
    std::iter::from_fn(move || {
        let rest = text[end..gap.end].trim_start();
        let length = match rest.strip_prefix("/*") {
            Some(inside) => inside.find("*/")? + 4,
            None => rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())].trim_end().len(),
        };
        let start = gap.end - rest.len();
        end = start + length;
        (length > 0).then_some(Span::new(start, end))
    })
}
