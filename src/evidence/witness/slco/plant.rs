//! Puts instances of left patterns into state machines, with the channels that the rules replace.

use super::Machines;
use super::channels::Message;
use super::statements::{TYPED, parse};
use crate::evidence::witness::sketch::{Link, Sketch};
use crate::evidence::witness::{World, one_in, pick, pick_early};
use fastrand::Rng;
use reglue_lts::Term;
use reglue_rules::{Action, Host, Question, Rule};
use reglue_slco::syntax::{
    Argument, BinaryOp, Channel, Expr, Name, Role, Statement, StatementKind, Type, UnaryOp,
};
use std::collections::BTreeMap;

/// The text that each metavariable stands for.
type Texts = BTreeMap<String, String>;

/// One rule, being set in one part.
struct Instance<'a> {
    world: &'a Machines<'a>,
    rule: &'a Rule,
    part: usize,
    /// What its sends and receives carry. A list stands for all the values.
    message: &'a Message,
    texts: Texts,
    steps: BTreeMap<&'a str, Action>,
}

impl Machines<'_> {
    /// One rule or, of a system that adds to the model, at least one for each machine that it changes.
    pub(super) fn plant_rules(&self, sketch: &mut Sketch, rng: &mut Rng) {
        let system = (!self.systems.is_empty()).then(|| *pick_early(rng, &self.systems));
        let Some(system) = system.filter(|system| !system.rules.is_empty()) else {
            let part = self.some_part(sketch, rng);
            return (0..3).for_each(|_| sketch.parts[part].attach(self.filler(part, rng), rng));
        };
        let (mut texts, was_empty) = (Texts::new(), sketch.size() == 0);
        let messages: Vec<Message> = (system.additions.replaced.iter())
            .map(|pattern| self.plant_channel(sketch, pattern, &mut texts, rng))
            .collect();
        let message = messages.into_iter().next().unwrap_or_else(|| self.message(None, rng));
        let mut rules: Vec<&Rule> = system.rules.iter().collect();
        rng.shuffle(&mut rules);
        let (mut hosts, alone) = (Vec::<(&Option<Host>, usize)>::new(), !was_empty && rng.bool());
        for rule in rules {
            let known = hosts.iter().find(|(host, _)| **host == rule.host).map(|&(_, part)| part);
            if (known.is_some() || alone && !hosts.is_empty()) && !one_in(rng, 4) {
                continue;
            }
            let part = known.unwrap_or_else(|| match &rule.host {
                None => self.some_part(sketch, rng),
                Some(host) => self.part_for(host, &hosts, &mut texts, rng),
            });
            hosts.push((&rule.host, part));
            let (texts, steps) = (texts.clone(), BTreeMap::new());
            let mut instance =
                Instance { world: self, rule, part, message: &message, texts, steps };
            let actions: Vec<Action> =
                rule.left.iter().map(|arrow| instance.action(&arrow.action, rng)).collect();
            sketch.parts[part].embed(rule, actions.clone(), rng, |rng| self.filler(part, rng));
            for action in &actions {
                if let Action::Statement(statement) = action {
                    self.connect(sketch, part, statement, rng);
                }
            }
        }
    }

    /// The object that a name stands for. Metavariables get distinct ones while there are any.
    fn object(&self, written: &str, texts: &mut Texts, rng: &mut Rng) -> String {
        if !written.starts_with('$') {
            return written.to_owned();
        }
        let mut free = self.objects();
        free.retain(|object| texts.values().all(|taken| taken != object));
        free.extend(free.is_empty().then(|| self.cast[0].object.clone()));
        texts.entry(written.to_owned()).or_insert_with(|| pick_early(rng, &free).clone()).clone()
    }

    fn part_for(
        &self,
        host: &Host,
        taken: &[(&Option<Host>, usize)],
        texts: &mut Texts,
        rng: &mut Rng,
    ) -> usize {
        let parts = self.parts_of(&self.object(&host.object, texts, rng));
        let named = |&&part: &&usize| host.machine.as_ref() == Some(&self.cast[part].machine);
        let mut free = parts.iter().filter(|&&part| taken.iter().all(|&(_, other)| other != part));
        let skipped = usize::from(one_in(rng, 8));
        *parts.iter().find(named).or_else(|| free.nth(skipped)).unwrap_or(&parts[0])
    }

    /// Adds a channel that `pattern` matches, unless the sketch has one of the chosen name.
    fn plant_channel(
        &self,
        sketch: &mut Sketch,
        pattern: &Channel,
        texts: &mut Texts,
        rng: &mut Rng,
    ) -> Message {
        let literal = (!pattern.name.is_metavariable()).then_some(pattern.name.text.as_str());
        let mut message = self.message(literal, rng);
        while literal.is_none() && texts.values().any(|taken| *taken == message.channel) {
            message.channel.push('2');
        }
        texts.insert(pattern.name.text.clone(), message.channel.clone());
        let old = sketch.channels().find(|old| old.name.text == message.channel).cloned();
        let is_list = |ty: &&Type| matches!(ty, Type::Hole(name) if name.is_list());
        let fixed = pattern.types.len() - pattern.types.iter().filter(is_list).count();
        let count = old.as_ref().map_or(message.values.len(), |old| old.types.len());
        let listed = if fixed < pattern.types.len() { count.saturating_sub(fixed) } else { count };
        message.values.resize(listed, "_".into());
        let channel = old.unwrap_or_else(|| {
            let mut channel = Channel { name: Name::new(&message.channel), ..pattern.clone() };
            let types = pattern.types.iter().flat_map(|ty| match ty {
                _ if is_list(&ty) => message.types(),
                Type::Hole(_) => vec![Type::Integer],
                _ => vec![ty.clone()],
            });
            channel.types = types.collect();
            for (end, way) in [(&mut channel.from, "Out"), (&mut channel.to, "In")] {
                end.object = Name::new(self.object(&end.object.text, texts, rng));
                if end.port.is_metavariable() {
                    end.port = Name::new(format!("{}{way}", message.channel));
                }
            }
            sketch.links.push(Link::Channel(channel.clone()));
            channel
        });
        for (written, end) in [(&pattern.from, channel.from), (&pattern.to, channel.to)] {
            texts.insert(written.object.text.clone(), end.object.text);
            texts.insert(written.port.text.clone(), end.port.text);
        }
        message
    }
}

impl<'a> Instance<'a> {
    /// The arguments of the rule's condition that asks `question` of a metavariable.
    fn asked(&self, question: Question, name: &str) -> Option<&'a [String]> {
        let asks = self.rule.conditions.iter().filter(|it| it.question == question && !it.negated);
        asks.map(|it| &it.arguments[..]).find(|arguments| arguments.iter().any(|it| it == name))
    }

    fn action(&mut self, pattern: &'a Action, rng: &mut Rng) -> Action {
        match pattern {
            Action::Statement(statement) => self.statement(statement, rng),
            Action::Label(Term::Hole(name)) => {
                let choose = || Action::Label(self.world.action_name(rng));
                self.steps.entry(name).or_insert_with(choose).clone()
            }
            Action::Opaque(Term::Hole(name)) => {
                let step = self.steps.get(name.as_str()).cloned();
                let step = step.unwrap_or_else(|| self.step(&format!("${name}"), rng));
                self.steps.insert(name, step.clone());
                step
            }
            _ => pattern.clone(),
        }
    }

    /// A whole statement for a metavariable.
    fn step(&mut self, name: &str, rng: &mut Rng) -> Action {
        let partners = self.asked(Question::Same, name).into_iter().flatten();
        if let Some(same) = partners.filter_map(|other| self.steps.get(&other[1..])).next() {
            return same.clone();
        }
        let is_guard = |question| self.asked(question, name).is_some();
        let in_guard = statements(self.rule).any(|statement| is_test(statement, name));
        if in_guard || is_guard(Question::Always) || is_guard(Question::Never) {
            let text = self.texts.get(name).cloned().unwrap_or_else(|| self.test(name, rng));
            self.texts.insert(name.to_owned(), text.clone());
            return parse(&text);
        }
        let own = self.asked(Question::Local, name).is_some();
        match self.asked(Question::Simplified, name) {
            Some(_) => parse(&format!("{} + 0", self.world.guard(self.part, own, rng))),
            None => self.world.some_action(self.part, own, rng),
        }
    }

    fn test(&self, name: &str, rng: &mut Rng) -> String {
        match [Question::Always, Question::Never].map(|question| self.asked(question, name)) {
            [Some(_), _] => "0 < 1".into(),
            [_, Some(_)] => "false".into(),
            _ => self.world.guard(self.part, self.asked(Question::Local, name).is_some(), rng),
        }
    }

    fn statement(&mut self, pattern: &Statement, rng: &mut Rng) -> Action {
        let mut statement = pattern.clone();
        let is_empty = |name: &Name| name.is_list() && self.message.values.is_empty();
        match &mut statement.kind {
            StatementKind::Send { arguments, .. } => {
                arguments.retain(|value| !value.as_name().is_some_and(is_empty));
            }
            StatementKind::Receive { arguments, .. } => {
                arguments
                    .retain(|it| !matches!(it, Argument::Store(target) if is_empty(&target.name)));
            }
            _ => {}
        }
        statement.names_mut(&mut |role, name| {
            if name.is_metavariable() {
                let known = self.texts.get(&name.text).cloned();
                let text = known.unwrap_or_else(|| self.choose(pattern, role, name, rng));
                self.texts.insert(std::mem::replace(&mut name.text, text.clone()), text);
            }
        });
        parse(&statement.to_string())
    }

    /// The text for a metavariable that is first met in `within`.
    fn choose(&self, within: &Statement, role: Role, name: &Name, rng: &mut Rng) -> String {
        let (world, part, text) = (self.world, self.part, name.text.as_str());
        let on_channel = within.port().is_some();
        let own = self.asked(Question::Local, text).is_some() || on_channel && rng.bool();
        let (mut is_stored, mut is_array) = (false, false);
        for statement in statements(self.rule) {
            let targets: Vec<_> = statement.targets().filter(|it| it.name == *name).collect();
            is_stored |= !targets.is_empty();
            is_array |= targets.iter().any(|target| target.index.is_some());
            statement.walk(&mut |expr| {
                is_array |= matches!(expr, Expr::Variable(it) if it.name == *name && it.index.is_some());
            });
        }
        let wanted = self.asked(Question::Type, text).map(|arguments| &arguments[1]);
        let typed = TYPED.iter().find(|(_, ty)| wanted == Some(&ty.to_string()));
        let values = 0..if name.is_list() { self.message.values.len() } else { 1 };
        let sends = matches!(within.kind, StatementKind::Send { .. });
        match role {
            Role::Signal => self.message.signal.clone(),
            Role::Port => if sends { "Out" } else { "In" }.into(),
            Role::Action | Role::Control => world.action_name(rng).to_string(),
            _ if matches!(within.kind, StatementKind::Delay(_)) => "1".into(),
            _ if is_array => "cells".into(),
            _ if let Some((variable, _)) = typed => (*variable).into(),
            _ if is_stored => {
                values.map(|_| world.variable(part, own, rng)).collect::<Vec<_>>().join(", ")
            }
            _ if is_test(within, text) && on_channel => {
                (*pick(rng, &["true", "true", "k = 0"])).into()
            }
            _ if is_test(within, text) => format!("({})", self.test(text, rng)),
            _ if on_channel => {
                let sent = values.map(|at| world.sent(part, self.message.values.get(at), rng));
                sent.collect::<Vec<_>>().join(", ")
            }
            _ => format!("({})", world.value(part, own, rng)),
        }
    }
}

fn statements(rule: &Rule) -> impl Iterator<Item = &Statement> {
    rule.arrows().filter_map(|arrow| match &arrow.action {
        Action::Statement(statement) => Some(statement),
        _ => None,
    })
}

/// Whether a statement uses a metavariable as a truth value.
fn is_test(statement: &Statement, name: &str) -> bool {
    let is_it = |expr: &Expr| expr.as_name().is_some_and(|found| found.text == name);
    let mut found = statement.guard().is_some_and(is_it);
    statement.walk(&mut |expr| {
        use BinaryOp::{And, Or, Xor};
        let is_logical =
            matches!(expr, Expr::Unary(UnaryOp::Not, _) | Expr::Binary(And | Or | Xor, ..));
        found |= is_logical && expr.children().any(is_it);
    });
    found
}
