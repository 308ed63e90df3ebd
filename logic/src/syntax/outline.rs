//! Says how a property file is laid out.

use super::lexer::{self, Token};
use super::{Expr, Item, Kind};
use reglue_base::outline::{Break, Outline, Spacing, Tokens};
use reglue_base::{Diagnostic, Source, Span};

const BRACKETS: [(Token, Token); 3] = [
    (Token::Open, Token::Close),
    (Token::OpenBox, Token::CloseBox),
    (Token::OpenDiamond, Token::CloseDiamond),
];

/// The outline of a property file.
pub fn outline(source: &Source) -> Result<Outline, Diagnostic> {
    let whole = Span::new(0, source.text().len());
    let file = super::parse(source, whole)?;
    let tokens = Tokens::new(source, lexer::tokens(source, whole)?, &BRACKETS);
    let mut outliner = Outliner { tokens, outline: Outline::new(source) };
    outliner.tokens();
    for item in &file.items {
        if let Item::Macro(found) = item {
            outliner.attach_bracket(found.name);
        }
        item.formulas().for_each(|formula| outliner.formula(formula));
    }
    Ok(outliner.outline)
}

struct Outliner<'a> {
    tokens: Tokens<'a, Token>,
    outline: Outline,
}

impl Outliner<'_> {
    fn before(&mut self, at: usize, blanks: usize, breaks: Break) {
        self.outline.before(self.tokens.span(at).start, blanks, breaks);
    }

    fn tokens(&mut self) {
        let mut start = 0;
        for at in self.tokens.all() {
            let kind = self.tokens.kind(at).expect("it is one of them");
            self.outline.token(self.tokens.span(at), spacing(kind));
            match kind {
                Token::Defines => self.before(at + 1, 1, Break::Wrap(0)),
                Token::Dot => {
                    // Without blanks, `a . M@s` would be a state of the machine `a.M`.
                    let blanks = usize::from(self.tokens.kind(at + 1) == Some(Token::ControlState));
                    self.before(at, blanks, Break::Wrap(2));
                    self.before(at + 1, blanks, Break::Kept);
                }
                _ => {}
            }
            if kind == Token::Semicolon || at + 1 == self.tokens.all().end {
                self.tokens.item(&mut self.outline, start..at + 1, 1, Break::Always);
                start = at + 1;
            }
        }
    }

    fn attach_bracket(&mut self, name: Span) {
        let next = self.tokens.at(name.end);
        if matches!(self.tokens.kind(next), Some(Token::Open | Token::OpenBox)) {
            self.before(next, 0, Break::Never);
        }
    }

    fn formula(&mut self, formula: &Expr) {
        let first = self.tokens.at(formula.span.start);
        match formula.kind {
            Kind::Call(name) => self.attach_bracket(name),
            Kind::Until { .. } => {
                self.attach_bracket(self.tokens.span(first));
                self.before(self.after(&formula.operands[0]), 1, Break::Wrap(0));
            }
            Kind::Modal { .. } => {
                use Token::*;
                let body = self.tokens.partner(first) + 1;
                let is_word =
                    matches!(self.tokens.kind(body), Some(Mu | Nu | Forall | Exists | Temporal));
                self.before(body, usize::from(is_word), Break::Wrap(7));
            }
            Kind::Fixpoint { name, .. } => self.binder_dot(self.tokens.at(name.end)),
            Kind::Quantifier { .. } => self.binder_dot(self.after(&formula.operands[0])),
            _ => {}
        }
        formula.operands.iter().for_each(|operand| self.formula(operand));
    }

    /// The token after an operand and its parentheses.
    fn after(&self, operand: &Expr) -> usize {
        let rest = self.tokens.at(operand.span.end)..self.tokens.all().end;
        rest.into_iter()
            .find(|&at| self.tokens.kind(at) != Some(Token::Close))
            .expect("more follows")
    }

    fn binder_dot(&mut self, at: usize) {
        if self.tokens.kind(at) == Some(Token::Dot) {
            self.before(at, 0, Break::Never);
            self.before(at + 1, 1, Break::Wrap(6));
        }
    }
}

fn spacing(token: Token) -> Spacing {
    use Token::*;
    match token {
        Open | OpenBox | OpenDiamond => Spacing::Open,
        Close | CloseBox | CloseDiamond => Spacing::Close,
        Comma | Semicolon => Spacing::Separator,
        Not | Back => Spacing::Prefix,
        Star | Plus | Test | Loop | Colon => Spacing::Postfix,
        Dot | Range | Bar => Spacing::Joint,
        Assuming | Choice => Spacing::Infix(1),
        Implies => Spacing::Infix(3),
        Or => Spacing::Infix(4),
        And => Spacing::Infix(5),
        Equal | Unequal => Spacing::Infix(8),
        _ => Spacing::Word,
    }
}
