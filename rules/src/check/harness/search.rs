//! Explores a harness, renewing tokens as it goes, and labels its steps.

use super::model::{Harness, Tag, cell_variable, initial_token, token};
use super::statements::Observation;
use crate::check::anatomy::{MOST_NAMED, Notebook};
use crate::check::meaning::Vocabulary;
use crate::check::{Halt, Meaning};
use crate::{Observer, Renaming, RuleSystem, Seen, Side, renaming, terms};
use reglue_base::Budget;
use reglue_explore::Interpreter;
use reglue_lts::{Edge, Label, Labels, Lts, State, Term};
use reglue_slco::Holds;
use reglue_slco::syntax::Type;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

const MAX_STATES: usize = 500_000;

/// Abstracts the labels of one side, in which a channel whose name only a model fixes is the constant `?name`.
pub(super) struct Reader<'a> {
    observer: &'a Observer,
    renaming: Renaming,
    unnamed: Vec<&'a str>,
}

/// The channels whose names only a model fixes.
pub(super) fn unnamed_channels(system: &RuleSystem) -> Vec<&str> {
    let (replaced, added) = (&system.additions.replaced, &system.additions.channels);
    let is_fixed =
        |name: &&str| !name.starts_with('$') && replaced.iter().any(|old| old.name.text == *name);
    let names = replaced.iter().chain(added).map(|channel| channel.name.text.as_str());
    names.filter(|name| !is_fixed(name)).collect()
}

impl<'a> Reader<'a> {
    pub(super) fn new(system: &'a RuleSystem, side: Side, observer: &'a Observer) -> Self {
        let unnamed = unnamed_channels(system);
        let mut reader = Reader { observer, renaming: Renaming::default(), unnamed };
        if side == Side::Right {
            reader.renaming = system
                .renaming
                .with_channels(|name| reader.unnamed.contains(&name).then(|| reader.channel(name)));
        }
        reader
    }

    fn channel(&self, name: &str) -> Term {
        Term::leaf(if self.unnamed.contains(&name) { format!("?{name}") } else { name.to_owned() })
    }

    pub(super) fn see(&self, label: &Term) -> Seen {
        let Some(old) =
            self.renaming.read(label).filter(|_| !self.renaming.depends_on_signals(label))
        else {
            return Seen::Exactly(label.clone(), usize::MAX);
        };
        let old = renaming::map_names(&old, |signal| Term::Hole(format!("name of {signal}")));
        let mut old = terms::map_leaves(&old, &|leaf| match leaf {
            Term::Node(name, _) if name.starts_with('?') => Term::Hole(
                name.strip_prefix("?$")
                    .map_or_else(|| format!("new.{}", &name[1..]), str::to_owned),
            ),
            _ => leaf.clone(),
        });
        // To an observer, a list is all the remaining values.
        if let Term::Node(_, values) = &mut old
            && let Some(list) = values.iter().position(|value| value.to_string().ends_with("..."))
            && list + 1 < values.len()
        {
            let rest: Vec<String> = values.drain(list..).map(|value| value.to_string()).collect();
            values.push(Term::Hole(rest.join(", ")[1..].to_owned() + "..."));
        }
        self.observer.see(&old)
    }
}

/// What one step of the program does besides its statement.
#[derive(Default)]
struct Effect<'a> {
    tag: Option<&'a Tag>,
    /// The variables whose tokens its label shows.
    helpers: Vec<usize>,
    /// The rule whose host may change its own variables in it, or leaves the rule.
    renews: Option<usize>,
}

struct Tokens<'a> {
    harness: &'a Harness<'a>,
    /// The variables that can hold one.
    carriers: Vec<usize>,
    /// For each rule, its cells, each with its token for every turn and then its stale one.
    cells: Vec<Vec<(usize, Vec<i32>)>>,
    /// How labels show each token.
    shown: FxHashMap<String, Term>,
    /// Those that stand for a signal, which as a value is its name in quotes.
    signals: Vec<Term>,
    /// The stale and the initial ones, of which two copies may be different values.
    vague: Vec<Term>,
}

impl<'a> Tokens<'a> {
    fn new(harness: &'a Harness<'a>) -> Self {
        let (layout, program) = (harness.model.layout(), harness.model.program());
        let number = |text: &str| {
            layout
                .strings
                .iter()
                .position(|known| known == text)
                .map_or(-1, |position| position as i32)
        };
        let is_text = |variable: &usize| {
            layout.holds[*variable] == Holds::Data(Type::String)
                && !program.variables[*variable].name.contains('\n')
        };
        let mut carriers: Vec<usize> = (0..program.variables.len()).filter(is_text).collect();
        for queue in &layout.queues {
            let places = queue
                .values
                .iter()
                .zip(&harness.model.syntax().channels[queue.channel].types)
                .filter(|(_, ty)| **ty == Type::String);
            carriers.extend(
                places
                    .flat_map(|(array, _)| program.arrays[array.index()].elements())
                    .map(|variable| variable.index()),
            );
        }
        let initial = [false, true]
            .map(initial_token)
            .map(|token| (token.to_owned(), Term::Hole(token.trim_start().to_owned())));
        let mut tokens = Tokens {
            harness,
            carriers,
            cells: Vec::new(),
            vague: initial.iter().map(|(_, shown)| shown.clone()).collect(),
            shown: initial.into_iter().collect(),
            signals: Vec::new(),
        };
        for (rule, (machine, cells)) in harness.cells.iter().enumerate() {
            let mut own = Vec::new();
            for cell in cells {
                let turns = 0..=harness.turns;
                let name = |turn| {
                    let age =
                        if turn == harness.turns { ".outdated".into() } else { "'".repeat(turn) };
                    format!("{}{age}.{}", harness.system.rules[rule].name, &cell[1..])
                };
                tokens.shown.extend(
                    turns.clone().map(|turn| (token(rule, cell, turn), Term::Hole(name(turn)))),
                );
                tokens.vague.push(Term::Hole(name(harness.turns)));
                if harness.system.rules[rule].signals().contains(&cell.as_str()) {
                    tokens.signals.extend(turns.clone().map(|turn| Term::Hole(name(turn))));
                }
                own.push((
                    tokens.variable(machine, &cell_variable(rule, cell)),
                    turns.map(|turn| number(&token(rule, cell, turn))).collect(),
                ));
            }
            tokens.cells.push(own);
        }
        tokens
    }

    fn variable(&self, machine: &str, name: &str) -> usize {
        let full = format!("{machine}.{name}");
        self.harness
            .model
            .program()
            .variables
            .iter()
            .position(|variable| variable.name == full)
            .expect("the harness declares it")
    }

    fn effect(&self, step: usize) -> Effect<'a> {
        let mut effect = Effect::default();
        for site in self.harness.model.sites(step) {
            let key = (
                site.object.name.text.clone(),
                site.machine.name.text.clone(),
                site.transition_index,
            );
            match self.harness.tags.get(&key) {
                Some(Tag::System(_, observations)) if observations.is_empty() => {}
                Some(tag @ Tag::System(rule, observations)) => {
                    let helpers =
                        observations.iter().filter_map(|observation| observation.helper.as_ref());
                    effect = Effect {
                        tag: Some(tag),
                        helpers: helpers
                            .map(|helper| self.variable(&self.harness.cells[*rule].0, helper))
                            .collect(),
                        renews: Some(*rule),
                    };
                }
                Some(tag @ Tag::Visible(rule, _)) => {
                    effect = Effect { tag: Some(tag), renews: Some(*rule), ..effect }
                }
                Some(tag @ Tag::Action(_)) => effect.tag = Some(tag),
                None => {}
            }
        }
        effect
    }

    /// Gives a rule's cells their tokens for `turn`, or empties them.
    fn renew(&self, state: &mut [i32], rule: usize, turn: Option<usize>) {
        for (cell, tokens) in &self.cells[rule] {
            let fresh = turn.map(|turn| tokens[turn]);
            self.carriers.iter().for_each(|&carrier| {
                if Some(state[carrier]) == fresh {
                    state[carrier] = tokens[self.harness.turns]
                }
            });
            state[*cell] = fresh.unwrap_or(0);
        }
    }

    fn show(&self, text: &str) -> Term {
        self.shown.get(text).cloned().unwrap_or_else(|| Term::leaf(format!("\"{text}\"")))
    }

    /// The label that a step of the program has in a model.
    fn label(&self, step: usize, values: &[i32], reader: &Reader) -> Term {
        use reglue_explore::Part;
        let action = &self.harness.model.program().steps[step].action;
        let mut values = values.iter();
        let mut parts: Vec<Term> =
            (action.parts().map(|part| match (part, part.value().and_then(|_| values.next())) {
                (Part::Text(text), _) => Term::leaf(text),
                (Part::Listed(..), Some(&value)) => {
                    self.show(&self.harness.model.layout().strings[value as usize])
                }
                (Part::Boolean(_), Some(&value)) => Term::leaf((value != 0).to_string()),
                (_, value) => {
                    Term::leaf(value.expect("a part that is not fixed has a value").to_string())
                }
            }))
            .collect();
        let name = parts.remove(0).to_string();
        if let Some(channel) = parts.first().map(|channel| channel.to_string().replace('?', "$")) {
            parts[0] = reader.channel(&channel);
            let open = self.harness.open_channels.contains(&channel);
            for value in parts
                .iter_mut()
                .skip(2 + usize::from(open))
                .filter(|value| self.signals.contains(value))
            {
                *value = renaming::name_of(value.clone());
            }
            if open {
                parts.remove(1);
            }
        }
        self.tell_vague_apart(&Term::Node(name, parts))
    }

    /// Renames each repeat of a vague token, since an observer takes a metavariable that recurs for one value.
    fn tell_vague_apart(&self, label: &Term) -> Term {
        let met = RefCell::new(Vec::<String>::new());
        terms::map_leaves(label, &|leaf| match leaf {
            Term::Hole(name) if self.vague.contains(leaf) => {
                let repeats = met.borrow().iter().filter(|&earlier| earlier == name).count();
                met.borrow_mut().push(name.clone());
                Term::Hole("another ".repeat(repeats) + name)
            }
            _ => leaf.clone(),
        })
    }

    fn meaning(
        &self,
        effect: &Effect,
        label: Term,
        seen: &[i32],
        turn: usize,
        reader: &Reader,
    ) -> Meaning {
        let choice = if turn == 0 { String::new() } else { format!("value {}", turn + 1) };
        match effect.tag {
            None => Meaning::Seen(reader.see(&label)),
            Some(Tag::Action(action)) => Meaning::Seen(reader.see(action)),
            Some(Tag::Visible(_, Meaning::Enter { rule, state, .. })) => {
                Meaning::Enter { rule: *rule, state: *state, values: choice }
            }
            Some(Tag::Visible(rule, Meaning::Opaque(steps))) => {
                Meaning::Opaque(vec![(*rule, steps[0].1.clone(), choice)])
            }
            Some(Tag::Visible(_, meaning)) => meaning.clone(),
            Some(Tag::System(rule, observations)) => {
                let mut seen = seen
                    .iter()
                    .map(|&value| self.show(&self.harness.model.layout().strings[value as usize]));
                let mut describe = |Observation { text, helper }: &Observation| match helper
                    .as_ref()
                    .and_then(|_| seen.next())
                {
                    Some(value) => format!("{text} {value}"),
                    None => text.clone(),
                };
                let parts: Vec<String> = observations
                    .iter()
                    .map(&mut describe)
                    .chain((turn > 0).then_some(choice))
                    .collect();
                Meaning::Data(
                    reader.see(&label),
                    format!("{}: {}", self.harness.system.rules[*rule].name, parts.join(", ")),
                )
            }
        }
    }
}

pub(super) fn explore(
    harness: &Harness,
    reader: &Reader,
    vocabulary: &mut Vocabulary,
    notes: &mut Notebook,
    budget: &Budget,
) -> Result<Lts, Halt> {
    let (program, tokens) = (harness.model.program(), Tokens::new(harness));
    let effects: Vec<Effect> = (0..program.steps.len()).map(|step| tokens.effect(step)).collect();
    let mut interpreter = Interpreter::new(program);
    let mut states: Vec<Rc<[i32]>> = vec![program.initial().into()];
    let mut numbers = FxHashMap::from_iter([(states[0].clone(), 0)]);
    let (mut labels, mut offsets, mut edges) = (Labels::default(), vec![0], Vec::new());
    let (mut known, mut key, mut next) =
        (FxHashMap::<Vec<i32>, Label>::default(), Vec::new(), Vec::new());
    while let Some(source) = states.get(offsets.len() - 1).cloned() {
        if states.len() > MAX_STATES {
            return Err(harness.system.at.clone().warning(format!("the channels and machines of this transformation have more than {MAX_STATES} states")).into());
        }
        budget.check_time()?;
        let stepped = interpreter.for_each_successor(&source, |successor| {
            let effect = &effects[successor.step];
            let leaves = matches!(effect.tag, Some(Tag::Visible(_, Meaning::Leave { .. })));
            let has_choice =
                !leaves && effect.renews.is_some_and(|rule| !tokens.cells[rule].is_empty());
            for turn in 0..if has_choice { harness.turns } else { 1 } {
                next.clear();
                next.extend_from_slice(successor.state);
                key.clear();
                key.extend(effect.helpers.iter().map(|&helper| std::mem::take(&mut next[helper])));
                key.extend(
                    successor
                        .label_values
                        .iter()
                        .copied()
                        .chain([turn as i32, successor.step as i32]),
                );
                let label = known.get(&key).copied().unwrap_or_else(|| {
                    let label = tokens.label(successor.step, successor.label_values, reader);
                    let meaning = tokens.meaning(effect, label.clone(), &key, turn, reader);
                    let label = labels.intern(&match meaning {
                        Meaning::Seen(_) => notes.label(vocabulary.label(meaning), || {
                            label.to_string().replace('?', "")
                        }),
                        _ => vocabulary.label(meaning),
                    });
                    known.insert(key.clone(), label);
                    label
                });
                effect
                    .renews
                    .into_iter()
                    .for_each(|rule| tokens.renew(&mut next, rule, (!leaves).then_some(turn)));
                let target = numbers.get(&next[..]).copied().unwrap_or_else(|| {
                    states.push(next[..].into());
                    numbers.insert(states[states.len() - 1].clone(), states.len() as State - 1);
                    states.len() as State - 1
                });
                edges.push(Edge { label, target });
            }
        });
        if let Err(failure) = stepped {
            let place = failure
                .step
                .into_iter()
                .flat_map(|step| harness.model.sites(step))
                .find_map(|site| site.location())
                .unwrap_or(&harness.system.at);
            return Err(place
                .clone()
                .warning("this can raise a runtime error, in any model that uses it")
                .into());
        }
        offsets.push(edges.len() as u32);
    }
    let named = states.iter().filter(|_| states.len() <= MOST_NAMED);
    notes.places.extend(notes.is_open.then(|| named.map(|state| harness.places(state)).collect()));
    Ok(Lts::from_rows(0, labels, offsets, edges))
}
