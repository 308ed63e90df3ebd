//! Writes a new list in the place of an old one: items that are in both keep what surrounds them.

use super::Reprinter;
use super::copier::Remark;
use crate::syntax::written::{Block, Item, Section};
use crate::syntax::{Dialect, Name};
use reglue_base::outline::LINE_WIDTH;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// A line that is longer than this gets no further declaration.
const FULL: usize = LINE_WIDTH - 20;

/// For each new item, the old one whose place it takes.
pub(super) struct Places {
    pub(super) of_new: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Places {
    pub(super) fn new(old: usize, new: usize) -> Self {
        Places { of_new: vec![None; new], is_taken: vec![false; old] }
    }

    pub(super) fn by_key<'t, T, K: Hash + Eq>(
        old: &'t [T],
        new: &'t [T],
        key: impl Fn(&'t T) -> K,
    ) -> Self {
        Places::new(old.len(), new.len()).then_by_key(old, new, key)
    }

    /// Gives `new` the place of `old`, unless that is taken.
    pub(super) fn claim(&mut self, new: usize, old: usize) {
        if self.is_taken.get_mut(old).is_some_and(|taken| !std::mem::replace(taken, true)) {
            self.of_new[new] = Some(old);
        }
    }

    /// Pairs, in order, the remaining items that have equal keys.
    pub(super) fn then_by_key<'t, T, K: Hash + Eq>(
        mut self,
        old: &'t [T],
        new: &'t [T],
        key: impl Fn(&'t T) -> K,
    ) -> Self {
        let mut free: FxHashMap<K, Vec<usize>> = FxHashMap::default();
        for (at, item) in old.iter().enumerate().rev().filter(|(at, _)| !self.is_taken[*at]) {
            free.entry(key(item)).or_default().push(at);
        }
        for (at, item) in new.iter().enumerate() {
            if self.of_new[at].is_none()
                && let Some(place) = free.get_mut(&key(item)).and_then(Vec::pop)
            {
                self.claim(at, place);
            }
        }
        self
    }

    /// Pairs the remaining items that follow the same item.
    pub(super) fn then_by_position(mut self) -> Self {
        let mut next = 0;
        for at in 0..self.of_new.len() {
            if self.of_new[at].is_none() {
                self.claim(at, next);
            }
            next = self.of_new[at].map_or(next, |place| place + 1);
        }
        self
    }
}

/// The sections of a block that are still to be written.
pub(super) struct Sections<'b> {
    old: &'b [Section<'b>],
    /// Of a new heading.
    indent: String,
}

impl<'b> Sections<'b> {
    pub(super) fn alone(section: &'b Section<'b>) -> Self {
        Sections { old: std::slice::from_ref(section), indent: String::new() }
    }
}

/// The kind of list that is no section.
pub(super) const STATEMENTS: &str = "statements";

impl Reprinter<'_> {
    /// Writes `name { ... }`, from after the lead of the old name.
    pub(super) fn block(
        &mut self,
        old: &Block,
        name: &Name,
        sections: impl FnOnce(&mut Self, &Sections),
    ) {
        let outer = self.out.indent();
        let indent = old.sections.first().and_then(|first| self.out.indent_of(first.heading.start));
        let indent = indent.map_or_else(|| outer.clone() + self.out.step, str::to_owned);
        self.out.replace(old.name..old.name + 1, &name.text);
        self.braces(old.name + 1, &outer, |this| {
            sections(this, &Sections { old: &old.sections, indent })
        });
    }

    /// Writes the old braces that start at `open`, around `content`.
    pub(super) fn braces(&mut self, open: usize, indent: &str, content: impl FnOnce(&mut Self)) {
        let close = self.written.partner(open);
        self.out.keep(open..open + 1);
        let before = self.out.line();
        content(self);
        let was_one_line =
            !self.source.text()[self.written.cover(open..close + 1).range()].contains('\n');
        if was_one_line && self.out.line().0 != before.0 {
            self.out.new_line(indent);
        } else if self.written.span(open).end == self.written.span(close).start
            && self.out.line() != before
        {
            self.out.space(" ");
        } else {
            self.out.lead(close);
        }
        self.out.copy(close..close + 1);
    }

    /// Writes a heading if the new list needs one, and that list.
    pub(super) fn section(
        &mut self,
        sections: &Sections,
        kind: &str,
        places: &Places,
        mut write: impl FnMut(&mut Self, usize, Option<(usize, &Item)>),
    ) {
        let old = sections.old.iter().find(|section| section.kind == kind);
        let is_needed = !places.of_new.is_empty();
        match old {
            Some(old) if is_needed || old.items.is_empty() => self.out.keep(old.heading.clone()),
            Some(old) => self.out.skip(old.heading.clone(), Remark::WithItsLine),
            None if is_needed => {
                match (kind, self.dialect) {
                    ("states" | "final", Dialect::Two) => self.out.space(" "),
                    _ => self.out.new_line(&sections.indent),
                }
                self.out.push(if (kind, self.dialect) == ("states", Dialect::One) {
                    "state"
                } else {
                    kind
                });
            }
            None => return,
        }
        let items = old.map_or(&[][..], |old| &old.items);
        self.list(kind, items, places, |_| Remark::WithItsLine, &mut write);
    }

    /// `write` gets the position of a new item, and the old one in whose place it stands.
    pub(super) fn list(
        &mut self,
        kind: &str,
        old: &[Item],
        places: &Places,
        remark: impl Fn(usize) -> Remark,
        mut write: impl FnMut(&mut Self, usize, Option<(usize, &Item)>),
    ) {
        let indent_of = |item: Option<&Item>| self.out.indent_of(item?.tokens.start);
        let inner =
            indent_of(old.first()).map_or_else(|| self.out.indent() + self.out.step, str::to_owned);
        let own_lines = match kind {
            "classes" | "state machines" | "transitions" | "channels" => true,
            "variables" => indent_of(old.first()).is_some(),
            _ => indent_of(old.last()).is_some(),
        };
        let leaves_heading = own_lines
            && old.len() == 1
            && places.of_new.len() > 1
            && indent_of(old.first()).is_none();
        let is_airy =
            old.get(1).is_some_and(|second| self.out.follows_blank_line(second.tokens.start));
        let separator = if kind == STATEMENTS { ";" } else { "," };
        let is_separated = match old {
            [first, _, ..] => first.separator.is_some(),
            _ => kind == STATEMENTS || (kind, self.dialect) == ("objects", Dialect::Two),
        };
        let ends_separated = old.last().is_some_and(|last| last.separator.is_some());

        let mut next = 0;
        let mut skip_to = |this: &mut Self, end: usize| {
            for at in (next..end).filter(|&at| !places.is_taken[at]) {
                this.out.skip(old[at].tokens.clone(), remark(at));
                old[at]
                    .separator
                    .iter()
                    .for_each(|&sign| this.out.skip(sign..sign + 1, remark(at)));
            }
            next = next.max(end);
        };
        for (at, &place) in places.of_new.iter().enumerate() {
            match place {
                Some(place) => {
                    skip_to(self, place);
                    self.out.lead(old[place].tokens.start);
                    if leaves_heading {
                        self.out.break_line(&inner);
                    }
                }
                None if own_lines || (kind != STATEMENTS && self.out.line().1 > FULL) => {
                    if is_airy && at > 0 {
                        self.out.new_line("");
                    }
                    self.out.new_line(&inner);
                }
                None => self.out.space(if kind == "variables" && at > 0 { "  " } else { " " }),
            }
            write(self, at, place.map(|place| (place, &old[place])));
            let written = place.and_then(|place| old[place].separator);
            let is_wanted = match place {
                _ if at + 1 == places.of_new.len() => ends_separated,
                Some(place) if place + 1 < old.len() => written.is_some(),
                _ => is_separated,
            };
            match written {
                Some(at) if is_wanted => self.out.keep(at..at + 1),
                Some(at) => self.out.skip(at..at + 1, Remark::Stays),
                None if is_wanted => self.out.push(separator),
                None => {}
            }
        }
        skip_to(self, old.len());
    }

    pub(super) fn names(&mut self, sections: &Sections, kind: &str, old: &[Name], new: &[Name]) {
        let places = Places::by_key(old, new, |name| name);
        let places = if kind == "initial" { places.then_by_position() } else { places };
        self.section(sections, kind, &places, |this, at, place| match place {
            Some((_, item)) => this.out.replace(item.tokens.clone(), &new[at].text),
            None => this.out.push(&new[at].text),
        });
    }
}
