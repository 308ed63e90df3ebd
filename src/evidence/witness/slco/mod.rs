//! Candidates that are SLCO models, with the objects, machines, variables and channels that the property and the rules name.

mod build;
mod channels;
mod plant;
mod statements;

use super::sketch::{Link, Sketch};
use super::{World, mentioned, one_in, pick, systems};
use crate::check::Goal;
use crate::model::Model;
use crate::transform::{Bindings, RuleSystem, Transformation};
use channels::Message;
use fastrand::Rng;
use reglue_lts::Term;
use reglue_rules::{Action, Question};
use reglue_slco::syntax::{Expr, Reference, parse_expression};

pub(super) struct Machines<'a> {
    systems: Vec<&'a RuleSystem>,
    /// The machine of each part. Those that are named come first.
    cast: Vec<Seat>,
    /// The variables that the property names: their object, their machine if it is their own, and how they are used.
    watched: Vec<(String, Option<String>, Reference)>,
    /// The variables that rules name and take for local.
    locals: Vec<&'a str>,
    /// The numbers that statements use, the plainest first.
    numbers: Vec<i32>,
    actions: Vec<Term>,
    messages: Vec<Message>,
}

/// A state machine that a candidate may have.
struct Seat {
    object: String,
    machine: String,
    /// Its control states that the property names.
    states: Vec<String>,
    /// Whether the property makes no sense without it.
    is_named: bool,
}

impl<'a> Machines<'a> {
    /// `None` if the rules have a meaning only for networks.
    pub(super) fn new(transformation: &'a Transformation, goal: &Goal) -> Option<Self> {
        let systems = systems(transformation);
        if systems.iter().any(|system| reglue_rules::slco::needs_network(system).is_some()) {
            return None;
        }
        let rules = || systems.iter().flat_map(|system| &system.rules);
        let conditions = rules().flat_map(|rule| &rule.conditions);
        let locals = conditions
            .filter(|condition| condition.question == Question::Local && !condition.negated)
            .flat_map(|condition| condition.arguments.iter().map(String::as_str));
        let labels = mentioned(goal);
        let is_action = |label: &&Term| {
            matches!(label, Term::Node(name, arguments) if arguments.is_empty()
                && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
        };
        let mut world = Machines {
            systems: systems.clone(),
            cast: Vec::new(),
            watched: Vec::new(),
            locals: locals.collect(),
            numbers: vec![0, 1],
            actions: labels.iter().filter(is_action).cloned().collect(),
            messages: labels.iter().filter_map(Message::of_label).collect(),
        };
        for predicate in goal.properties().iter().flat_map(|all| all.predicates()) {
            parse_expression(&predicate.place).ok()?.walk(&mut |expr| world.note(expr));
        }
        let hosts = rules().flat_map(|rule| &rule.host).map(|host| (&host.object, &host.machine));
        let replaced = systems.iter().flat_map(|system| &system.additions.replaced);
        let ends = replaced.flat_map(|channel| [&channel.from, &channel.to]);
        let mut objects: Vec<String> =
            world.watched.iter().map(|(object, ..)| object.clone()).collect();
        for (object, machine) in hosts.chain(ends.map(|end| (&end.object.text, &None))) {
            let machine = machine.as_deref().filter(|name| !name.starts_with('$'));
            match machine {
                _ if object.starts_with('$') => {}
                Some(machine) => drop(world.seat(object, machine)),
                None => objects.push(object.clone()),
            }
        }
        objects.splice(..0, world.objects());
        for (position, object) in objects.iter().map(String::as_str).chain(["p", "q"]).enumerate() {
            if position < objects.len() || world.objects().len() < 2 {
                for machine in ["A", "B"] {
                    if world.parts_of(object).len() < 2 {
                        world.seat(object, machine);
                    }
                }
            }
        }
        Some(world)
    }

    /// Takes up a name or a number of a state predicate.
    fn note(&mut self, expr: &Expr) {
        match expr {
            Expr::Integer(number) => {
                for near in [*number, number.saturating_add(1)] {
                    self.numbers.extend((!self.numbers.contains(&near)).then_some(near));
                }
            }
            Expr::InState { machine, state } => {
                let Some((object, machine)) = machine.text.split_once('.') else { return };
                let seat = self.seat(object, machine);
                seat.is_named = true;
                seat.states
                    .extend((!seat.states.contains(&state.text)).then(|| state.text.clone()));
            }
            Expr::Variable(reference) => {
                let path: Vec<&str> = reference.name.text.split('.').collect();
                let (object, machine, name) = match path[..] {
                    [object, name] => (object, None, name),
                    [object, machine, name] => (object, Some(machine), name),
                    _ => return,
                };
                machine.into_iter().for_each(|machine| self.seat(object, machine).is_named = true);
                let mut reference = reference.clone();
                reference.name.text = name.to_owned();
                self.watched.push((object.to_owned(), machine.map(str::to_owned), reference));
            }
            _ => {}
        }
    }

    fn seat(&mut self, object: &str, machine: &str) -> &mut Seat {
        let is_it = |seat: &Seat| seat.object == object && seat.machine == machine;
        let position = self.cast.iter().position(is_it).unwrap_or_else(|| {
            let (object, machine) = (object.to_owned(), machine.to_owned());
            self.cast.push(Seat { object, machine, states: Vec::new(), is_named: false });
            self.cast.len() - 1
        });
        &mut self.cast[position]
    }

    fn objects(&self) -> Vec<String> {
        let mut objects = Vec::new();
        for seat in &self.cast {
            objects.extend((!objects.contains(&seat.object)).then(|| seat.object.clone()));
        }
        objects
    }

    fn parts_of(&self, object: &str) -> Vec<usize> {
        (0..self.cast.len()).filter(|&part| self.cast[part].object == object).collect()
    }

    /// Mostly one that is named or in use.
    fn some_part(&self, sketch: &Sketch, rng: &mut Rng) -> usize {
        let mut likely = sketch.used();
        likely.extend((0..self.cast.len()).filter(|&part| self.cast[part].is_named));
        let among = if one_in(rng, 3) { self.cast.len() } else { 2 };
        if one_in(rng, 4) { rng.usize(..among) } else { rng.choice(likely).unwrap_or(0) }
    }
}

impl World for Machines<'_> {
    fn blank(&self) -> Sketch {
        let named = self.cast.iter().map(|seat| seat.states.len()).max();
        Sketch::new(self.cast.len(), named.unwrap_or(0))
    }

    fn plant(&self, sketch: &mut Sketch, rng: &mut Rng) {
        self.plant_rules(sketch, rng);
    }

    fn filler(&self, part: usize, rng: &mut Rng) -> Action {
        self.some_action(part, false, rng)
    }

    fn link(&self, sketch: &mut Sketch, rng: &mut Rng) {
        let part = self.some_part(sketch, rng);
        match rng.usize(..6) {
            0 => {
                let steps = sketch.parts[part].steps.iter_mut();
                rng.choice(steps).into_iter().for_each(|step| step.priority ^= 1);
            }
            1 => {
                let name = self.variable(part, false, rng);
                sketch.links.push(Link::Initial(name, *pick(rng, &self.numbers[1..])));
            }
            2 | 3 if self.messages.is_empty() => self.plant_rules(sketch, rng),
            _ => self.add_exchange(sketch, part, rng),
        }
    }

    fn twin(&self, part: usize, rng: &mut Rng) -> Option<usize> {
        let mut others = self.parts_of(&self.cast[part].object);
        others.retain(|&other| other != part);
        rng.choice(others)
    }

    fn build(&self, sketch: &Sketch) -> Option<(Model, Bindings)> {
        let model = reglue_slco::Model::from_syntax(self.tree(sketch)).ok()?;
        Some((model.into(), Bindings::new()))
    }
}
