//! Writes the transitions of a machine, changing as few tokens as it can.

use super::Reprinter;
use super::copier::Remark;
use super::lists::{Places, STATEMENTS, Sections};
use crate::syntax::print::{self, In};
use crate::syntax::{Dialect, Statement, StatementKind, Transition};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// What the new transitions of a machine take from its old ones.
struct Manner<'m> {
    /// Whether it has `from A to B`, rather than `A -> B`.
    is_worded: bool,
    /// Whether even one statement has a line of its own.
    is_tall: bool,
    /// By where they start.
    old_statements: FxHashMap<usize, &'m Statement>,
    /// Where those start that the new machine has too.
    surviving: FxHashSet<usize>,
}

impl Reprinter<'_> {
    pub(super) fn transitions(
        &mut self,
        sections: &Sections,
        old: &[Transition],
        new: &[Transition],
    ) {
        let statements = || old.iter().flat_map(|transition| &transition.statements);
        let mut manner = Manner {
            is_worded: old.first().map_or(self.dialect == Dialect::One, |first| {
                self.written.word(self.written.first(&first.source.at) + 1) == "to"
            }),
            is_tall: (statements().next())
                .is_some_and(|first| self.out.indent_of(self.written.first(&first.at)).is_some()),
            old_statements: statements()
                .filter_map(|each| Some((self.offset(&each.at)?, each)))
                .collect(),
            surviving: FxHashSet::default(),
        };
        let new_statements = new.iter().flat_map(|transition| &transition.statements);
        manner.surviving =
            new_statements.filter_map(|each| self.unchanged(each, &manner)).collect();

        self.section(
            sections,
            "transitions",
            &self.places(old, new),
            |this, at, place| match place {
                Some((place, item)) if this.is_same(&old[place], &new[at]) => {
                    this.out.copy(item.tokens.clone())
                }
                Some((place, item)) => {
                    this.transition(item.tokens.clone(), &old[place], &new[at], &manner)
                }
                None => {
                    this.out.push(&print::arrow(this.dialect, &new[at], manner.is_worded));
                    this.body(&new[at].statements, &manner);
                }
            },
        );
    }

    /// A new transition takes the place of the one that its parts were read from, or else of a like one.
    fn places(&self, old: &[Transition], new: &[Transition]) -> Places {
        let spans: Vec<_> = old.iter().filter_map(|each| Some(each.at.0.as_ref()?.span)).collect();
        let mut places = Places::new(old.len(), new.len());
        for (at, transition) in new.iter().enumerate() {
            let mut offset = self.offset(&transition.at);
            for statement in &transition.statements {
                offset = offset.or_else(|| self.offset(&statement.at));
                if offset.is_none() {
                    statement
                        .names(&mut |_, name| offset = offset.or_else(|| self.offset(&name.at)));
                }
            }
            let Some(offset) = offset else { continue };
            let place = spans.partition_point(|span| span.end <= offset);
            if spans.get(place).is_some_and(|span| span.start <= offset) {
                places.claim(at, place);
            }
        }
        places.then_by_key(old, new, |each| each).then_by_key(old, new, |each| &each.source)
    }

    fn transition(
        &mut self,
        tokens: Range<usize>,
        old: &Transition,
        new: &Transition,
        manner: &Manner,
    ) {
        let [source, target] =
            [&old.source, &old.target].map(|state| self.written.first(&state.at));
        let mut first = tokens.start;
        if old.priority != new.priority {
            first =
                (first..source).find(|&at| self.written.word(at) == ":").map_or(first, |at| at + 1);
            self.out.push(&print::priority(new));
        }
        let indent = self.out.indent();
        for at in first..=target {
            if at > first {
                self.out.lead(at);
            }
            let state = [(source, &new.source), (target, &new.target)]
                .into_iter()
                .find(|(of, _)| *of == at);
            self.out
                .replace(at..at + 1, state.map_or(self.written.word(at), |(_, name)| &name.text));
        }
        if target + 1 == tokens.end {
            return self.body(&new.statements, manner);
        }

        let (old, new) = (&old.statements, &new.statements);
        let items = self.written.statements(old, tokens.end - 1);
        let places = Places::by_key(old, new, |each| each).then_by_position();
        let has_moved = |at: usize| {
            manner.surviving.contains(&old[at].at.0.as_ref().map_or(0, |place| place.span.start))
        };
        let remark = |at| if has_moved(at) { Remark::Moved } else { Remark::Stays };
        self.braces(target + 1, &indent, |this| {
            this.list(STATEMENTS, &items, &places, remark, |this, at, place| match place {
                Some((place, item)) if old[place] == new[at] && !this.needs_do(&new[at]) => {
                    this.out.copy(item.tokens.clone());
                }
                _ => {
                    this.statement(&new[at], manner);
                    place.into_iter().for_each(|(_, item)| this.out.tail(item.tokens.clone()));
                }
            });
        });
    }

    /// Writes statements in new braces.
    fn body(&mut self, statements: &[Statement], manner: &Manner) {
        if statements.is_empty() {
            return self.out.push(if self.dialect == Dialect::One { " { }" } else { "" });
        }
        let outer = self.out.indent();
        let is_tall = manner.is_tall || print::needs_lines(self.dialect, statements);
        let space = |this: &mut Self, indent: &str| match is_tall {
            true => this.out.new_line(indent),
            false => this.out.space(" "),
        };
        let inner = outer.clone() + self.out.step;
        for (at, statement) in statements.iter().enumerate() {
            self.out.push(if at == 0 { " {" } else { ";" });
            space(self, &inner);
            self.statement(statement, manner);
        }
        space(self, &outer);
        self.out.push("}");
    }

    /// A statement that has only moved brings its spelling and its comment along.
    fn statement(&mut self, statement: &Statement, manner: &Manner) {
        let place = statement.at.0.as_ref().filter(|_| self.unchanged(statement, manner).is_some());
        let Some(span) = place.map(|place| place.span) else {
            return self.out.push(&In(self.dialect, statement).to_string());
        };
        let tokens = self.written.at(span.start)..self.written.at(span.end);
        self.out.copy(tokens.clone());
        if self.written.word(tokens.end) == ";" {
            self.out.tail(tokens.start..tokens.end + 1);
        }
    }

    /// Where it starts in the old machine, if it still reads as it does there.
    fn unchanged(&self, statement: &Statement, manner: &Manner) -> Option<usize> {
        let is_equal =
            |at: &usize| manner.old_statements.get(at).is_some_and(|old| *old == statement);
        self.offset(&statement.at).filter(|at| is_equal(at) && !self.needs_do(statement))
    }

    /// Whether it is an action that was written as a bare name, which a variable now has.
    fn needs_do(&self, statement: &Statement) -> bool {
        let StatementKind::Action(name) = &statement.kind else { return false };
        self.hidden_actions.contains(name)
            && (self.offset(&name.at))
                .is_none_or(|at| self.written.word(self.written.at(at) - 1) != "do")
    }
}
