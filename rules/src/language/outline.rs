//! Says how a `.rules` file is laid out.

use super::lexer::Token;
use super::syntax::{Arrow, Body, Clause, Definition, Item, Part, Rule};
use crate::Side;
use reglue_base::outline::{Break, Outline, Spacing, Tokens};
use reglue_base::{Diagnostic, Location, Source};
use reglue_slco::syntax as slco;

type Done = Result<(), Diagnostic>;

/// The outline of a `.rules` file. Its imports are not read.
pub fn outline(source: &Source) -> Result<Outline, Diagnostic> {
    let (items, whole) = (super::parse_file(source)?, super::whole(source));
    let tokens = super::tokens(&whole)?;
    let is_slco = vec![false; tokens.all().end];
    let mut outliner = Outliner { tokens, is_slco, outline: Outline::new(source) };
    let mut starts = Vec::new();
    for item in &items {
        starts.push(match item {
            Item::Import(path) => outliner.first(path) - 1,
            Item::Definition(definition) => outliner.definition(definition)?,
        });
    }
    outliner.items(&starts, outliner.tokens.all().end, Break::Always);
    let Outliner { tokens, is_slco, mut outline } = outliner;
    for at in tokens.all().filter(|&at| !is_slco[at]) {
        outline.token(tokens.span(at), spacing(tokens.word(at)));
    }
    Ok(outline)
}

fn spacing(word: &str) -> Spacing {
    match word {
        "(" => Spacing::Call,
        ")" => Spacing::Close,
        "{" | "}" => Spacing::Brace,
        "," | ";" => Spacing::Separator,
        "." => Spacing::Joint,
        "*" => Spacing::Infix(1),
        _ => Spacing::Word,
    }
}

struct Outliner<'a> {
    tokens: Tokens<'a, Token<'a>>,
    /// For each token, whether it lies in a piece that SLCO cuts into tokens of its own.
    is_slco: Vec<bool>,
    outline: Outline,
}

impl Outliner<'_> {
    /// The token that a place starts in: that of a quotation leaves out the quotes.
    fn first(&self, place: &Location) -> usize {
        self.tokens.at(place.span.start + 1) - 1
    }

    fn before(&mut self, at: usize, blanks: usize, breaks: Break) {
        self.outline.before(self.tokens.span(at).start, blanks, breaks);
    }

    /// Makes groups from each of `starts` to the next. On one line, two blanks set them apart.
    fn items(&mut self, starts: &[usize], end: usize, breaks: Break) {
        for (&start, end) in starts.iter().zip(starts.iter().copied().skip(1).chain([end])) {
            let is_apart = start > 0 && !matches!(self.tokens.word(start - 1), "{" | ";" | ",");
            self.tokens.item(&mut self.outline, start..end, 1 + usize::from(is_apart), breaks);
        }
    }

    fn block(&mut self, open: usize, starts: &[usize], breaks: Break) {
        let close = self.tokens.partner(open);
        self.items(starts, close, breaks);
        self.tokens.close(&mut self.outline, close);
        if breaks == Break::Always && !starts.is_empty() {
            self.before(close, 1, Break::Always);
        }
    }

    fn slco(&mut self, place: &Location, add: fn(&Location, &mut Outline) -> Done) -> Done {
        add(place, &mut self.outline)?;
        self.is_slco[self.tokens.at(place.span.start)..self.tokens.at(place.span.end)].fill(true);
        Ok(())
    }

    /// Returns its first token.
    fn definition(&mut self, definition: &Definition) -> Result<usize, Diagnostic> {
        let open = super::opening_brace(&self.tokens, self.first(&definition.name));
        let mut starts = Vec::new();
        match &definition.body {
            Body::Sequence(calls) => {
                starts.extend(calls.iter().map(|call| self.first(&call.name) - 1))
            }
            Body::Rules(parts) => {
                let mut from = open;
                for part in parts {
                    from = self.part(part, from)?;
                    starts.push(from);
                }
            }
        }
        for line in &definition.expectations {
            starts.push(self.first(&line.at));
            let hidden = line.hiding.first().map(|label| &label.at);
            let set = line.settings.first().map(|(name, _)| name);
            for clause in [hidden, set, line.model.as_ref()].into_iter().flatten() {
                self.before(self.first(clause) - 1, 1, Break::Wrap(0));
            }
        }
        starts.sort_unstable();
        self.block(open, &starts, Break::Always);
        Ok(self.first(&definition.at))
    }

    /// Returns its first token, which comes after `previous`.
    fn part(&mut self, part: &Part, previous: usize) -> Result<usize, Diagnostic> {
        Ok(match part {
            Part::Rule(rule) => self.rule(rule)?,
            Part::Process { name, initial, arrows } => {
                let starts = [vec![self.first(initial) - 1], self.arrows(arrows)?].concat();
                self.block(self.first(name) + 1, &starts, Break::Together);
                self.first(name) - 1
            }
            Part::Laws(_, laws) => {
                let is_start = |&at: &usize| {
                    matches!(
                        [at, at + 1, at + 2].map(|at| self.tokens.word(at)),
                        ["laws", "left" | "right", "{"]
                    )
                };
                let next = |&at: &usize| Some(self.tokens.partner(at) + 1);
                let mut outermost = std::iter::successors(Some(previous + 1), next);
                let start = outermost.find(is_start).expect("it was read");
                let starts: Vec<usize> = laws.iter().map(|law| self.first(&law.at)).collect();
                self.block(start + 2, &starts, Break::Together);
                laws.iter()
                    .for_each(|law| self.before(self.first(&law.result.at) - 1, 1, Break::Wrap(0)));
                start
            }
            Part::ReplaceChannel(place) | Part::AddChannel(place) => {
                self.slco(place, slco::outline_channel)?;
                self.first(place) - 2
            }
            Part::AddObject(place) | Part::AddTo(place) => {
                self.slco(place, slco::outline_class)?;
                self.first(place) - 2
            }
            Part::StandsFor { new, old } => {
                self.before(self.first(&old.at) - 2, 1, Break::Wrap(0));
                self.first(&new.at) - 1
            }
        })
    }

    fn rule(&mut self, rule: &Rule) -> Result<usize, Diagnostic> {
        let mut starts = Vec::new();
        for clause in &rule.clauses {
            starts.push(match clause {
                Clause::Marks(_, states) => self.first(&states[0]) - 1,
                Clause::Opaque(labels) => self.first(&labels[0].at) - 1,
                Clause::Where(conditions) => self.first(&conditions[0].at) - 1,
                Clause::Pattern(side, word, arrows) => {
                    let (open, starts) = (self.first(word) + 1, self.arrows(arrows)?);
                    self.before(open, if *side == Side::Left { 2 } else { 1 }, Break::Never);
                    self.block(open, &starts, Break::Together);
                    open - 1
                }
            });
        }
        self.block(
            super::opening_brace(&self.tokens, self.first(&rule.name)),
            &starts,
            Break::Together,
        );
        for (pair, &start) in rule.clauses.windows(2).zip(starts.iter().skip(1)) {
            if let [Clause::Marks(..), Clause::Marks(..)] = pair {
                self.before(start, 2, Break::Wrap(0));
            }
        }
        Ok(self.first(&rule.name) - 1)
    }

    /// Returns the first token of each.
    fn arrows(&mut self, arrows: &[Arrow]) -> Result<Vec<usize>, Diagnostic> {
        for body in arrows.iter().filter_map(|arrow| arrow.body.as_ref()) {
            let close = self.tokens.at(body.span.end);
            if let Err(not_slco) = self.slco(body, slco::outline_statements) {
                let labels = super::labels_instead(body, not_slco)?;
                let starts: Vec<usize> = labels.iter().map(|label| self.first(&label.at)).collect();
                self.items(&starts, close, Break::Together);
            }
            self.tokens.close(&mut self.outline, close);
        }
        Ok(arrows.iter().map(|arrow| self.first(&arrow.at)).collect())
    }
}
