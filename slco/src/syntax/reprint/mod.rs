//! Writes a changed model as an edit of the text that its original was read from.

mod copier;
mod lists;
mod transitions;

use super::print::{self, In};
use super::written::{Block, Item, Written};
use super::*;
use copier::Copier;
use lists::{Places, Sections};
use reglue_base::{Source, Span};
use rustc_hash::{FxHashMap, FxHashSet};

/// The text of `new`, in which all that it shares with `old` stands as in `source`, which `old` was read from.
pub(crate) fn reprint(source: &Source, old: &Model, new: &Model) -> Result<String, Diagnostic> {
    let whole = source.at(Span::new(0, source.text().len()));
    let written = Written::new(&whole)?;
    let variables: FxHashSet<&Name> = new.variables().map(|variable| &variable.name).collect();
    let silent = Name::new(reglue_lts::Labels::TAU);
    let mut reprinter = Reprinter {
        source,
        written: &written,
        dialect: old.dialect,
        out: Copier::new(&written, source.text()),
        hidden_actions: (new.actions.iter().chain([&silent]))
            .filter(|a| variables.contains(a))
            .collect(),
        classes: FxHashMap::default(),
        machines: FxHashMap::default(),
        variables: FxHashMap::default(),
    };
    reprinter.index(old);
    reprinter.model(old, new);
    Ok([source.byte_order_mark(), &reprinter.out.finish()].concat())
}

struct Reprinter<'a> {
    source: &'a Source,
    written: &'a Written<'a>,
    dialect: Dialect,
    out: Copier<'a>,
    /// The actions that have the name of some variable.
    hidden_actions: FxHashSet<&'a Name>,
    // What may have been copied or moved, by where its name was written.
    // A machine, which may have been renamed, goes by its initial state, and so does its class.
    classes: FxHashMap<usize, &'a Class>,
    machines: FxHashMap<usize, &'a Machine>,
    variables: FxHashMap<usize, Item>,
}

impl<'a> Reprinter<'a> {
    /// Where something starts, if it was read from the old text.
    fn offset(&self, origin: &Origin) -> Option<usize> {
        origin.0.as_ref().filter(|place| place.source.is(self.source)).map(|place| place.span.start)
    }

    /// Whether the text of `old` will do for `new`.
    fn is_same<T: PartialEq>(&self, old: &T, new: &T) -> bool {
        self.hidden_actions.is_empty() && old == new
    }

    fn index(&mut self, old: &'a Model) {
        for class in &old.classes {
            self.classes.extend(self.offset(&class.name.at).map(|at| (at, class)));
            self.index_variables(self.written.class(class), &class.variables);
            for machine in &class.machines {
                let at = self.offset(&machine.initial.at);
                self.classes.extend(at.map(|at| (at, class)));
                self.machines.extend(at.map(|at| (at, machine)));
                if !machine.variables.is_empty() {
                    self.index_variables(self.written.machine(machine), &machine.variables);
                }
            }
        }
    }

    /// They come first in a block.
    fn index_variables(&mut self, block: Block, variables: &[Variable]) {
        let items = block.sections.into_iter().flat_map(|section| section.items);
        for (variable, item) in variables.iter().zip(items) {
            self.variables.extend(self.offset(&variable.name.at).map(|at| (at, item)));
        }
    }

    fn model(&mut self, old: &Model, new: &Model) {
        let (early, block) = self.written.model(old);
        let (mut old_actions, mut new_actions) = (&old.actions[..], &new.actions[..]);
        if let Some(early) = &early {
            let listed: FxHashSet<&Name> = old.actions[..early.items.len()].iter().collect();
            let is_only = block.sections.first().is_none_or(|first| first.kind != "actions");
            let count =
                new.actions.iter().take_while(|&name| is_only || listed.contains(name)).count();
            let (old_early, new_early);
            (old_early, old_actions) = old_actions.split_at(early.items.len());
            (new_early, new_actions) = new_actions.split_at(count);
            self.names(&Sections::alone(early), "actions", old_early, new_early);
        }
        self.out.keep(block.name - 1..block.name);
        self.out.lead(block.name);
        self.block(&block, &new.name, |this, sections| {
            this.names(sections, "actions", old_actions, new_actions);
            this.classes(sections, &old.classes, &new.classes);
            this.objects(sections, &old.objects, &new.objects);
            let (old, new) = (&old.channels, &new.channels);
            let places = Places::by_key(old, new, |channel| &channel.name).then_by_position();
            this.section(sections, "channels", &places, |this, at, place| match place {
                Some((place, item)) if old[place] == new[at] => this.out.copy(item.tokens.clone()),
                _ => this.print(place, &new[at].to_string()),
            });
        });
    }

    /// Writes new text, in the place of an old item if there is one.
    fn print(&mut self, place: Option<(usize, &Item)>, text: &str) {
        self.out.push_printed(text);
        place.into_iter().for_each(|(_, item)| self.out.tail(item.tokens.clone()));
    }

    fn objects(&mut self, sections: &Sections, old: &[Object], new: &[Object]) {
        let places = Places::by_key(old, new, |object| &object.name);
        self.section(sections, "objects", &places, |this, at, place| match place {
            Some((place, Item { tokens, .. })) if old[place].initials == new[at].initials => {
                let class = this.written.first(&old[place].class.at);
                this.out.copy(tokens.start..class);
                this.out.lead(class);
                this.out.replace(class..class + 1, &new[at].class.text);
                if class + 1 < tokens.end {
                    this.out.keep(class + 1..tokens.end);
                }
            }
            _ => this.print(place, &In(this.dialect, &new[at]).to_string()),
        });
    }

    fn classes(&mut self, sections: &Sections, old: &[Class], new: &[Class]) {
        let places = Places::by_key(old, new, |class| &class.name);
        self.section(sections, "classes", &places, |this, at, place| {
            let new = &new[at];
            let mut names =
                [&new.name].into_iter().chain(new.machines.iter().map(|each| &each.initial));
            let copied = names.find_map(|name| this.classes.get(&this.offset(&name.at)?).copied());
            let Some(old) = place.map(|(place, _)| &old[place]).or(copied) else {
                return this.print(None, &In(this.dialect, new).to_string());
            };
            this.block(&this.written.class(old), &new.name, |this, sections| {
                this.variables(sections, &old.variables, &new.variables);
                this.names(sections, "ports", &old.ports, &new.ports);
                this.machines(sections, &old.machines, &new.machines);
            });
        });
    }

    fn machines(&mut self, sections: &Sections, old: &[Machine], new: &[Machine]) {
        let places = Places::by_key(old, new, |machine| &machine.name);
        self.section(sections, "state machines", &places, |this, at, place| {
            let new = &new[at];
            let moved = this.offset(&new.initial.at).and_then(|at| this.machines.get(&at).copied());
            match (place, place.map(|(place, _)| &old[place]).or(moved)) {
                (Some((_, item)), Some(old)) if this.is_same(old, new) => {
                    this.out.copy(item.tokens.clone())
                }
                (_, Some(old)) => {
                    this.block(&this.written.machine(old), &new.name, |this, sections| {
                        let initial = |machine| std::slice::from_ref::<Name>(machine);
                        this.variables(sections, &old.variables, &new.variables);
                        this.names(
                            sections,
                            "initial",
                            initial(&old.initial),
                            initial(&new.initial),
                        );
                        this.names(sections, "states", &old.states, &new.states);
                        this.names(sections, "final", &old.finals, &new.finals);
                        this.transitions(sections, &old.transitions, &new.transitions);
                    })
                }
                (_, None) => this.print(None, &In(this.dialect, new).to_string()),
            }
        });
    }

    fn variables(&mut self, sections: &Sections, old: &[Variable], new: &[Variable]) {
        let places = Places::by_key(old, new, |variable| &variable.name);
        let same_type = |a: &Variable, b: &Variable| (&a.ty, a.length) == (&b.ty, b.length);
        self.section(sections, "variables", &places, |this, at, place| {
            let variable = &new[at];
            let (ty, rest) = print::declaration(this.dialect, variable);
            let Some((place, Item { tokens, .. })) = place else {
                this.out.push(&format!("{ty} {rest}"));
                let moved = this.offset(&variable.name.at).and_then(|at| this.variables.get(&at));
                return moved.into_iter().for_each(|item| this.out.tail(item.with_separator()));
            };
            let name = this.written.first(&old[place].name.at);
            if tokens.start < name && same_type(&old[place], variable) {
                this.out.copy(tokens.start..name);
                this.out.lead(name);
            } else if tokens.start < name || at == 0 || !same_type(&new[at - 1], variable) {
                this.out.push(&format!("{ty} "));
            }
            if old[place].initial == variable.initial {
                this.out.copy(name..tokens.end);
            } else {
                this.out.replace(name..tokens.end, &rest);
            }
        });
    }
}
