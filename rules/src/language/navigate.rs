//! Finds what the name at a position in a `.rules` file stands for.

use super::Library;
use super::lexer::Token;
use super::syntax::{Arrow, Body, Clause, Definition, Part, Setting};
use reglue_base::outline::Tokens;
use reglue_base::{Declaration, Location, Span};
use reglue_slco::syntax as slco;

impl Library {
    /// The declaration of the name, or the file, at `offset` in the library's own text.
    pub fn declaration_at(&self, offset: usize) -> Option<Declaration> {
        let whole = super::whole(&self.source);
        let tokens = super::tokens(&whole).ok()?;
        let is_word = |&at: &usize| {
            tokens.span(at).touches(offset)
                && tokens.word(at).starts_with(|c: char| c.is_alphanumeric() || "$_\"".contains(c))
        };
        let next = tokens.at(offset + 1);
        let at = (next.saturating_sub(2)..next).rfind(is_word)?;
        if tokens.kind(at) == Some(Token::Text) {
            let names_file = matches!(tokens.word(at - 1), "import" | "property" | "on");
            let path = self.source.sibling(tokens.word(at).trim_matches('"'));
            return names_file.then(|| Declaration::file(path));
        }
        let definition = self.own.iter().rfind(|definition| definition.at.span.start <= offset)?;
        Cursor { library: self, definition, word: self.source.at(tokens.span(at)), tokens }
            .declaration()
    }
}

struct Cursor<'a> {
    library: &'a Library,
    tokens: Tokens<'a, Token<'a>>,
    definition: &'a Definition,
    word: Location,
}

impl Cursor<'_> {
    fn is(&self, name: &Location) -> bool {
        name.span == self.word.span
    }

    fn is_in(&self, span: Span) -> bool {
        span.start <= self.word.span.start && self.word.span.end <= span.end
    }

    fn declaration(&self) -> Option<Declaration> {
        let own = self.definition;
        let is_set = |settings: &[Setting]| settings.iter().any(|(name, _)| self.is(name));
        let is_metavariable = self.word.text().starts_with('$');
        if self.is(&own.name) {
            return Some(of_definition(own));
        } else if let Some(found) = self.parameter(own)
            && (is_metavariable
                || self.is(&found.name)
                || own.expectations.iter().any(|line| is_set(&line.settings)))
        {
            return Some(found);
        }
        match &own.body {
            Body::Sequence(calls) => {
                let call =
                    calls.iter().find(|call| self.is(&call.name) || is_set(&call.settings))?;
                let name = Some(call.name.text()).filter(|_| !call.is_pass)?;
                let built_in = Library::built_in(name, self.library.built_in).and_then(Result::ok);
                let called = self.library.find(name).or_else(|| built_in.as_ref()?.find(name))?;
                if self.is(&call.name) {
                    Some(of_definition(called))
                } else {
                    self.parameter(called)
                }
            }
            Body::Rules(parts) if is_metavariable => self.metavariable(parts),
            Body::Rules(parts) => parts.iter().find_map(|part| self.in_part(part, parts)),
        }
    }

    fn parameter(&self, of: &Definition) -> Option<Declaration> {
        let bare = |name: &Location| name.text().trim_start_matches('$').to_owned();
        let (name, _) = of.parameters.iter().find(|(name, _)| bare(name) == bare(&self.word))?;
        Some(Declaration::new("parameter", name, of_definition(of).text))
    }

    /// It is bound where it first stands: in a replaced channel, or else in its own rule, law or line.
    fn metavariable(&self, parts: &[Part]) -> Option<Declaration> {
        let replaced = parts.iter().filter_map(|part| match part {
            Part::ReplaceChannel(place) => Some(place.span),
            _ => None,
        });
        let own = parts.iter().flat_map(|part| self.scopes(part)).filter(|&span| self.is_in(span));
        let first = replaced.chain(own).find_map(|span| {
            let bare = |word: &'_ str| word.trim_end_matches('.').to_owned();
            let mut inside = self.tokens.at(span.start)..self.tokens.at(span.end);
            inside.find(|&at| bare(self.tokens.word(at)) == bare(self.word.text()))
        })?;
        Some(Declaration::on_its_line(
            "metavariable",
            &self.word.source.at(self.tokens.span(first)),
        ))
    }

    /// Where the metavariables of a part may be bound, in the order of preference.
    fn scopes(&self, part: &Part) -> Vec<Span> {
        match part {
            Part::Rule(rule) => vec![self.block(&rule.name)],
            Part::Process { name, .. } => vec![self.block(name)],
            Part::Laws(_, laws) => laws.iter().map(|law| law.at.span).collect(),
            Part::StandsFor { new, old } => vec![Span::new(new.at.span.start, old.at.span.end)],
            Part::ReplaceChannel(place)
            | Part::AddChannel(place)
            | Part::AddObject(place)
            | Part::AddTo(place) => vec![place.span],
        }
    }

    /// From the keyword before `name` to the end of its braces.
    fn block(&self, name: &Location) -> Span {
        let first = self.tokens.at(name.span.start) - 1;
        self.tokens.cover(first..self.tokens.partner(super::opening_brace(&self.tokens, first)) + 1)
    }

    fn in_part(&self, part: &Part, parts: &[Part]) -> Option<Declaration> {
        match part {
            Part::Rule(rule) if self.is(&rule.name) => self.member(parts),
            Part::Process { name, .. } if self.is(name) => self.member(parts),
            Part::Rule(rule) => {
                let (mut marked, mut drawn) = (Vec::new(), Vec::new());
                for clause in &rule.clauses {
                    match clause {
                        Clause::Marks(_, states) => marked.extend(states),
                        Clause::Pattern(_, _, arrows) => drawn.extend(ends(arrows)),
                        _ => {}
                    }
                }
                self.state(&[marked, drawn].concat())
            }
            Part::Process { initial, arrows, .. } => {
                self.state(&[initial].into_iter().chain(ends(arrows)).collect::<Vec<_>>())
            }
            Part::Laws(_, laws) => {
                laws.iter()
                    .flat_map(|law| &law.participants)
                    .find(|(member, _)| self.is(member))?;
                self.member(parts)
            }
            Part::AddObject(place) | Part::AddTo(place) if self.is_in(place.span) => {
                let alone = slco::Model {
                    classes: vec![slco::parse_class(place).ok()?],
                    ..Default::default()
                };
                alone.declaration_at(self.word.span.start)
            }
            Part::AddChannel(place) if self.is_in(place.span) => self.member(parts),
            _ => None,
        }
    }

    /// The rule, process or added object of this name.
    fn member(&self, parts: &[Part]) -> Option<Declaration> {
        parts.iter().find_map(|part| {
            let (kind, name) = match part {
                Part::Rule(rule) => ("rule", rule.name.clone()),
                Part::Process { name, .. } => ("process", name.clone()),
                Part::AddObject(place) => {
                    ("object", place.source.at(self.tokens.span(self.tokens.at(place.span.start))))
                }
                _ => return None,
            };
            (name.text() == self.word.text())
                .then(|| Declaration::written(kind, &name, self.block(&name)))
        })
    }

    fn state(&self, mentions: &[&Location]) -> Option<Declaration> {
        mentions.iter().find(|state| self.is(state))?;
        let first = mentions.iter().find(|state| state.text() == self.word.text())?;
        Some(Declaration::on_its_line("state", first))
    }
}

fn ends(arrows: &[Arrow]) -> impl Iterator<Item = &Location> {
    arrows.iter().flat_map(|arrow| [&arrow.source.0, &arrow.target.0])
}

fn of_definition(definition: &Definition) -> Declaration {
    let parameters = definition.parameters.iter().map(|(name, default)| match default {
        Some(value) => format!("{} = {}", name.text(), value.at.text()),
        None => name.text().to_owned(),
    });
    let list = parameters.collect::<Vec<_>>().join(", ");
    let list = if list.is_empty() { list } else { format!("({list})") };
    let text = format!("{} {}{list}", definition.at.text(), definition.name.text());
    Declaration::new("transformation", &definition.name, text)
}
