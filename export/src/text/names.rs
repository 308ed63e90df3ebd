//! The model's names as identifiers of another language.

use reglue_explore::{ArrayId, Part, Program, Var};
use reglue_slco::syntax::Type;
use reglue_slco::{Holds, Model};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Hands out distinct identifiers, each as close to a wanted name as the language allows.
#[derive(Clone)]
pub(crate) struct Namer {
    taken: FxHashSet<String>,
    /// The names of the scopes around this one.
    outer: Vec<Rc<FxHashSet<String>>>,
    /// The number to try next for each name that is taken.
    tried: FxHashMap<String, usize>,
}

impl Namer {
    /// `reserved` is a list of words, with blanks between them.
    pub(crate) fn new(reserved: &str) -> Self {
        Namer {
            taken: reserved.split_whitespace().map(String::from).collect(),
            outer: Vec::new(),
            tried: FxHashMap::default(),
        }
    }

    /// A namer for a scope inside this one, which avoids the names that are taken so far.
    pub(crate) fn inner(&mut self) -> Self {
        if !self.taken.is_empty() {
            self.outer.push(Rc::new(std::mem::take(&mut self.taken)));
        }
        Namer { outer: self.outer.clone(), ..Self::new("") }
    }

    pub(crate) fn fresh(&mut self, wanted: &str) -> String {
        let mut plain = String::new();
        for c in deunicode::deunicode(wanted).chars() {
            match c {
                _ if c.is_ascii_alphanumeric() || c == '_' => plain.push(c),
                _ if plain.ends_with('_') || matches!(c, ']' | ')') => {}
                _ => plain.push('_'),
            }
        }
        // C and its preprocessor keep names that start with an underscore.
        if !plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
            plain.insert(0, 'x');
        }
        let mut name = plain.clone();
        while self.outer.iter().any(|outer| outer.contains(&name))
            || !self.taken.insert(name.clone())
        {
            let number = self.tried.entry(plain.clone()).or_default();
            *number += 1;
            name = if *number == 1 { format!("{plain}_") } else { format!("{plain}_{number}") };
        }
        name
    }
}

/// What kind of value an expression has in a typed language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Number,
    Boolean,
    /// One of the names in the list at this position of [`Words::lists`].
    Named(usize),
}

impl Sort {
    /// The sort of the value that a part of a label shows.
    pub(crate) fn of_part(part: &Part) -> Self {
        match part {
            Part::Boolean(_) => Sort::Boolean,
            Part::Listed(..) => Words::STRINGS,
            Part::Number(_) | Part::Text(_) => Sort::Number,
        }
    }
}

/// An identifier for each variable, array and named value of a model.
pub(crate) struct Words<'a> {
    pub(crate) model: &'a Model,
    pub(crate) namer: Namer,
    pub(crate) variables: Vec<String>,
    pub(crate) arrays: Vec<String>,
    /// The strings, then each machine's control states, then each queue's signals.
    pub(crate) lists: Vec<Vec<String>>,
    /// Each named value once, with what the model calls it.
    pub(crate) constants: Vec<(String, String)>,
    by_name: FxHashMap<String, usize>,
}

impl<'a> Words<'a> {
    pub(crate) const STRINGS: Sort = Sort::Named(0);

    /// The names in `first` have the first choice of identifiers.
    pub(crate) fn new<'n>(
        model: &'a Model,
        namer: Namer,
        first: impl IntoIterator<Item = &'n str>,
    ) -> Self {
        let (variables, arrays, lists, constants, by_name) = Default::default();
        let mut words = Words { model, namer, variables, arrays, lists, constants, by_name };
        first.into_iter().for_each(|name| drop(words.declare(name)));
        let (program, layout) = (model.program(), model.layout());
        words.arrays = program.arrays.iter().map(|array| words.namer.fresh(&array.name)).collect();
        words.variables =
            program.variables.iter().map(|each| words.namer.fresh(&each.name)).collect();
        let has_strings = layout.holds.contains(&Holds::Data(Type::String))
            || model.syntax().channels.iter().any(|channel| channel.types.contains(&Type::String));
        let strings = (0..layout.strings.len() as i32).filter(|_| has_strings);
        let strings: Vec<String> = strings.map(|at| layout.show_value(&Type::String, at)).collect();
        let lists = std::iter::once(&strings)
            .chain(layout.instances.iter().map(|instance| &instance.states))
            .chain(layout.queues.iter().map(|queue| &queue.signals));
        words.lists =
            lists.map(|list| list.iter().map(|name| words.declare(name)).collect()).collect();
        words
    }

    fn declare(&mut self, name: &str) -> String {
        if !self.by_name.contains_key(name) {
            let string =
                name.strip_prefix('"').map(|rest| format!("text_{}", rest.trim_end_matches('"')));
            self.by_name.insert(name.into(), self.constants.len());
            self.constants.push((name.into(), self.namer.fresh(string.as_deref().unwrap_or(name))));
        }
        self.constant(name).into()
    }

    /// The identifier of a named value.
    pub(crate) fn constant(&self, name: &str) -> &str {
        &self.constants[self.by_name[name]].1
    }

    pub(crate) fn program(&self) -> &'a Program {
        self.model.program()
    }

    pub(crate) fn sort_of_array(&self, array: ArrayId) -> Sort {
        self.sort_of(self.program().arrays[array.index()].first)
    }

    pub(crate) fn sort_of(&self, variable: Var) -> Sort {
        let layout = self.model.layout();
        let ty = match &layout.holds[variable.index()] {
            Holds::Control(instance) => return Sort::Named(1 + instance),
            Holds::Data(ty) => ty,
            Holds::Queue(number) => {
                let queue = &layout.queues[*number];
                let has = |array: &ArrayId| {
                    let array = &self.program().arrays[array.index()];
                    array.element(variable.0 as i32 - array.first.0 as i32).is_some()
                };
                match queue.values.iter().position(has) {
                    Some(position) => &self.model.syntax().channels[queue.channel].types[position],
                    None if variable == queue.length => return Sort::Number,
                    None => return Sort::Named(1 + layout.instances.len() + number),
                }
            }
        };
        match ty {
            Type::Boolean => Sort::Boolean,
            Type::String => Self::STRINGS,
            _ => Sort::Number,
        }
    }

    /// The state, in order: each array, and each variable that is in none.
    pub(crate) fn slots(&self) -> Vec<(Var, Option<ArrayId>)> {
        let (program, mut slots) = (self.program(), Vec::new());
        let mut arrays = program.arrays.iter().zip((0..).map(ArrayId)).peekable();
        let mut next = Var(0);
        while next.index() < program.variables.len() {
            let array = arrays.next_if(|(array, _)| array.first == next);
            slots.push((next, array.map(|(_, id)| id)));
            next.0 += array.map_or(1, |(array, _)| array.length);
        }
        slots
    }

    pub(crate) fn initial_values(&self, array: ArrayId) -> Vec<i32> {
        let elements = self.program().arrays[array.index()].elements();
        elements.map(|element| self.program().variables[element.index()].initial).collect()
    }
}
