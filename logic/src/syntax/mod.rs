//! Property files as they are written. One tree serves every sort of formula, since a macro's argument may be of any.

mod lexer;
mod outline;

pub(crate) use lexer::{is_name, without_comments};
pub use outline::outline;

use crate::MAX_NESTING;
use lalrpop_util::{ParseError, lalrpop_mod};
use lexer::Token;
use reglue_base::{Diagnostic, Source, Span};

lalrpop_mod!(
    #[allow(clippy::all, unreachable_pub)]
    grammar,
    "/syntax/grammar.rs"
);

#[derive(Debug)]
pub(crate) struct File {
    pub(crate) source: Source,
    pub(crate) items: Vec<Item>,
    pub(crate) warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub(crate) enum Item {
    Import(Span),
    Macro(Macro),
    Property(Declaration),
}

impl Item {
    /// Its body, and what it assumes.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let (body, assumed) = match self {
            Item::Import(_) => (None, None),
            Item::Macro(found) => (Some(&found.body), None),
            Item::Property(found) => (Some(&found.body), found.fair.as_ref()),
        };
        body.into_iter().chain(assumed.into_iter().flatten())
    }
}

#[derive(Debug)]
pub(crate) struct Macro {
    pub(crate) name: Span,
    pub(crate) parameters: Vec<(Span, Option<Sort>)>,
    pub(crate) body: Expr,
}

/// What a macro's parameter accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    State,
    Action,
}

#[derive(Debug)]
pub(crate) struct Declaration {
    pub(crate) name: Option<Span>,
    /// Under `fair`, the assumptions.
    pub(crate) fair: Option<Vec<Expr>>,
    pub(crate) body: Expr,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: Kind,
    pub(crate) operands: Vec<Expr>,
    pub(crate) span: Span,
    depth: usize,
    in_parentheses: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Constant(bool),
    /// A name, with the operands as its arguments.
    Call(Span),
    Number,
    Quoted,
    ControlState,
    Braces,
    List,
    Any,
    Rest,
    Range,
    Bag,
    /// `==`, or else `!=`.
    Equal(bool),
    Not,
    And,
    Or,
    Implies,
    Sequence,
    Choice,
    Star,
    Plus,
    Test,
    Back,
    Modal {
        all: bool,
    },
    Loop,
    /// `AG` and its like, by the span of that word.
    Temporal(Span),
    Until {
        all: bool,
        weak: bool,
    },
    Fixpoint {
        greatest: bool,
        name: Span,
    },
    /// Over a domain and a body.
    Quantifier {
        all: bool,
        name: Span,
    },
}

impl Kind {
    /// How loosely a Boolean operator binds.
    fn looseness(self) -> Option<u8> {
        match self {
            Kind::Not | Kind::Modal { .. } => Some(0),
            Kind::And => Some(1),
            Kind::Or => Some(2),
            Kind::Implies => Some(3),
            _ => None,
        }
    }
}

pub(crate) fn parse(source: &Source, span: Span) -> Result<File, Diagnostic> {
    let tokens = lexer::tokens(source, span)?;
    let mut builder = Builder { source, warnings: Vec::new() };
    let items = grammar::ItemsParser::new()
        .parse(&mut builder, tokens.into_iter().map(Ok))
        .map_err(|error| syntax_error(source, error))?;
    Ok(File { source: source.clone(), items, warnings: builder.warnings })
}

/// With a hint for what those who come from other notations write.
fn syntax_error(source: &Source, error: ParseError<usize, Token, Diagnostic>) -> Diagnostic {
    let ParseError::UnrecognizedToken { token: (start, _, end), .. } = error else {
        return Diagnostic::syntax(source, error);
    };
    let (problem, text) = (Diagnostic::syntax(source, error), source.text());
    match (text[..start].trim_end().chars().next_back(), &text[start..end]) {
(Some('['), "]") | (Some('<'), ">") => problem.help("a modality holds actions, as in `[a]f`; \"always\" is `AG f`, and \"eventually\" is `AF f`"),
(Some(last), "<" | ">" | "=") if last.is_alphanumeric() => problem.help("a condition on variables stands in braces: `{ p.x < 3 }`"),
_ => problem,
}
}

type Built<T = Expr> = Result<T, ParseError<usize, Token, Diagnostic>>;

/// What the grammar's actions share.
struct Builder<'a> {
    source: &'a Source,
    warnings: Vec<Diagnostic>,
}

impl Builder<'_> {
    fn node(&mut self, start: usize, kind: Kind, operands: Vec<Expr>, end: usize) -> Built {
        let span = Span::new(start, end);
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        if depth > MAX_NESTING {
            return Err(crate::too_deep(self.source.at(span)).into());
        }
        if let (Some(looseness), Some(last)) = (kind.looseness(), operands.last()) {
            self.warn_of_reach(looseness, last);
        }
        Ok(Expr { kind, operands, span, depth, in_parentheses: false })
    }

    /// `left OP right`, as one flat list however long the chain.
    fn chain(&mut self, mut left: Expr, kind: Kind, right: Expr, span: (usize, usize)) -> Built {
        if left.kind != kind || left.in_parentheses {
            return self.node(span.0, kind, vec![left, right], span.1);
        }
        let mut added = self.node(span.0, kind, vec![right], span.1)?;
        left.operands.append(&mut added.operands);
        Ok(Expr { depth: left.depth.max(added.depth), span: added.span, ..left })
    }

    fn warn_of_reach(&mut self, outer: u8, operand: &Expr) {
        let is_binder = |expr: &Expr| {
            !expr.in_parentheses
                && matches!(expr.kind, Kind::Fixpoint { .. } | Kind::Quantifier { .. })
        };
        let mut body = operand;
        while let Some(inner) = body.operands.last().filter(|_| is_binder(body)) {
            body = inner;
        }
        if is_binder(operand) && !body.in_parentheses && body.kind.looseness() > Some(outer) {
            let message = "this binder reaches as far right as it can; mCRL2 would end it earlier";
            let warning = self.source.at(operand.span).warning(message);
            self.warnings.push(warning.help("put its body in parentheses to say which is meant"));
        }
    }

    fn quantified(
        &mut self,
        (start, end): (usize, usize),
        all: bool,
        groups: Vec<(Vec<Span>, Expr)>,
        mut body: Expr,
    ) -> Built {
        for (names, domain) in groups.into_iter().rev() {
            for name in names.into_iter().rev() {
                let kind = Kind::Quantifier { all, name };
                body = self.node(start, kind, vec![domain.clone(), body], end)?;
            }
        }
        Ok(body)
    }

    /// Whether a word is the first of the two that may stand there.
    fn is_first(&self, word: Span, [first, second]: [&str; 2]) -> Built<bool> {
        let place = self.source.at(word);
        match place.text() {
            text if text == first || text == second => Ok(text == first),
            _ => Err(place.error(format!("expected `{first}` or `{second}`")).into()),
        }
    }
}
