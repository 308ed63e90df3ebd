//! Candidates that are networks of LTSs, or one LTS.

use super::sketch::{Link, Sketch};
use super::{World, mentioned, one_in, pick, pick_early, systems};
use crate::check::Goal;
use crate::model::{Format, Model};
use crate::transform::{Bindings, RuleSystem, Transformation};
use fastrand::Rng;
use reglue_base::Budget;
use reglue_lts::{Label, Labels, Law, LtsBuilder, Network, Process, State, Term};
use reglue_rules::{Action, Member, Rule, network};
use std::collections::BTreeMap;

/// How many values the metavariables of labels range over.
const MOST_VALUES: usize = 5;
/// How many instances of one left law are kept.
const MOST_INSTANCES: usize = 1000;

pub(super) struct Networks<'a> {
    /// One for each part but the last, which belongs to no rule.
    rules: Vec<&'a Rule>,
    /// The parts of the rules that laws link.
    groups: Vec<Vec<usize>>,
    /// The parts whose rules must be bound by name.
    bound: Vec<usize>,
    /// The instances of the left laws.
    laws: Vec<Link>,
    /// What the goal can see.
    labels: Vec<Term>,
    values: Vec<Term>,
    /// The format that a model must have.
    format: Option<Format>,
}

/// `term` with a value for each metavariable and each `_`.
fn ground(term: &Term, value: &mut impl FnMut(&str) -> Term) -> Term {
    match term {
        Term::Hole(name) => value(name),
        Term::Node(name, _) if name == "_" || name == "..." => value("_"),
        Term::Node(name, arguments) => {
            Term::Node(name.clone(), arguments.iter().map(|each| ground(each, value)).collect())
        }
    }
}

fn as_action(label: Term) -> Action {
    if label == Term::leaf(Labels::TAU) { Action::Silent } else { Action::Label(label) }
}

impl<'a> Networks<'a> {
    /// `None` if the rules or the properties have a meaning only for SLCO.
    pub(super) fn new(
        transformation: &'a Transformation,
        goal: &Goal,
        format: Option<Format>,
    ) -> Option<Self> {
        let systems = systems(transformation);
        let empty = Model::from(Network::default());
        if systems.len() < transformation.stages.len()
            || systems.iter().any(|system| network::needs_slco(system).is_some())
            || goal.properties().is_some_and(|all| crate::verify::bind(&empty, all).is_err())
        {
            return None;
        }
        let rules: Vec<&Rule> = systems.iter().flat_map(|system| &system.rules).collect();
        let labels = mentioned(goal);
        let in_rules =
            rules.iter().flat_map(|rule| &rule.left).flat_map(|arrow| arrow.action.term());
        let laws =
            systems.iter().flat_map(|system| system.left_laws.iter().chain(&system.right_laws));
        let in_laws = laws.flat_map(|law| &law.participants).map(|(_, term)| term);
        let arguments = labels.iter().chain(in_rules).chain(in_laws).flat_map(|term| match term {
            Term::Node(_, arguments) => &arguments[..],
            Term::Hole(_) => &[],
        });
        let mut values = Vec::new();
        for value in arguments.chain(&[Term::leaf("1"), Term::leaf("2")]) {
            let is_new =
                !values.contains(value) && ground(value, &mut |_| Term::leaf("")) == *value;
            values.extend((is_new && values.len() < MOST_VALUES).then(|| value.clone()));
        }
        let (groups, bound, laws) = Default::default();
        let mut world = Networks { rules, groups, bound, laws, labels, values, format };
        systems.iter().fold(0, |first, system| {
            world.add_system(system, first);
            first + system.rules.len()
        });
        Some(world)
    }

    /// Its rules have the parts from `first` on.
    fn add_system(&mut self, system: &RuleSystem, first: usize) {
        let part = |member: &Member| match member {
            Member::Rule(rule) => Some(first + rule),
            Member::Process(_) => None,
        };
        let unplaced =
            network::apply(system, &Network::default(), &Bindings::new(), &Budget::default())
                .is_err();
        for group in system.groups() {
            let parts: Vec<usize> = group.iter().filter_map(part).collect();
            self.bound.extend(parts.iter().filter(|_| unplaced && parts.len() > 1));
            self.groups.push(parts);
        }
        for law in &system.left_laws {
            // The digits of `number` are the values of the metavariables, in the order in which they are met.
            for number in 0..MOST_INSTANCES {
                let (mut rest, mut chosen) = (number, BTreeMap::new());
                let mut value = |name: &str| {
                    let next = || {
                        let digit = rest % self.values.len();
                        rest /= self.values.len();
                        self.values[digit].clone()
                    };
                    chosen.entry(name.to_owned()).or_insert_with(next).clone()
                };
                let participants = (law.participants.iter())
                    .filter_map(|(member, term)| Some((part(member)?, ground(term, &mut value))));
                let instance = Link::Law(participants.collect(), ground(&law.result, &mut value));
                if rest > 0 {
                    break;
                }
                self.laws.push(instance);
            }
        }
    }

    /// A label that the goal sees, a silent one, or one that it does not name.
    fn label(&self, rng: &mut Rng) -> Term {
        match rng.usize(..10) {
            0 => Term::leaf("other"),
            3.. if !self.labels.is_empty() => {
                ground(pick(rng, &self.labels), &mut |_| pick_early(rng, &self.values).clone())
            }
            _ => Term::leaf(Labels::TAU),
        }
    }

    fn is_free(&self, part: usize) -> bool {
        self.groups.iter().all(|group| group.len() == 1 || !group.contains(&part))
    }

    fn name(&self, part: usize) -> String {
        self.rules.get(part).map_or("rest".into(), |rule| rule.name.clone())
    }
}

impl World for Networks<'_> {
    fn blank(&self) -> Sketch {
        Sketch::new(self.rules.len() + 1, 0)
    }

    fn plant(&self, sketch: &mut Sketch, rng: &mut Rng) {
        let Some(group) = rng.choice(&self.groups) else { return };
        let only = (group.iter().all(|&rule| !sketch.parts[rule].steps.is_empty()) && rng.bool())
            .then(|| rng.choice(group))
            .flatten();
        let (usual, mut opaque) = (pick_early(rng, &self.values), Vec::new());
        for &index in group.iter().filter(|&rule| only.is_none_or(|only| only == rule)) {
            let rule = self.rules[index];
            let shared = rng.choice(sketch.used()).filter(|_| self.is_free(index) && rng.bool());
            let part = shared.unwrap_or(index);
            let mut chosen = BTreeMap::new();
            let actions = rule.left.iter().map(|arrow| {
                let Some(term) = arrow.action.term() else { return Action::Silent };
                let label = ground(term, &mut |name| {
                    let choose = || match term {
                        Term::Hole(_) => self.label(rng),
                        _ if one_in(rng, 4) => pick(rng, &self.values).clone(),
                        _ => usual.clone(),
                    };
                    chosen.entry(name.to_owned()).or_insert_with(choose).clone()
                });
                if matches!(arrow.action, Action::Opaque(Term::Node(..))) {
                    opaque.push((part, label.clone()));
                }
                as_action(label)
            });
            let actions = actions.collect();
            sketch.parts[part].embed(rule, actions, rng, |rng| self.filler(part, rng));
        }
        rng.shuffle(&mut opaque);
        if rng.bool() {
            opaque.sort_by_key(|&(part, _)| part);
            opaque.dedup_by_key(|&mut (part, _)| part);
            sketch.links.extend((!opaque.is_empty()).then(|| Link::Law(opaque, self.label(rng))));
        } else {
            let alone = opaque.into_iter().map(|action| Link::Law(vec![action], self.label(rng)));
            sketch.links.extend(alone);
        }
    }

    fn filler(&self, _: usize, rng: &mut Rng) -> Action {
        as_action(self.label(rng))
    }

    /// Two parts get a joint step, of actions that are new or that they have outside the laws.
    fn link(&self, sketch: &mut Sketch, rng: &mut Rng) {
        let mut parts = sketch.used();
        if parts.len() < 2 || one_in(rng, 4) {
            parts.extend((!parts.contains(&self.rules.len())).then_some(self.rules.len()));
        }
        rng.shuffle(&mut parts);
        let new = Term::leaf(format!("meet{}", sketch.links.len() + 1));
        let participants = parts.into_iter().take(2).map(|index| {
            let part = &mut sketch.parts[index];
            let old = rng.choice(&part.steps).and_then(|step| step.action.term()).cloned();
            let action = old.filter(|_| one_in(rng, 4)).unwrap_or_else(|| {
                part.attach(Action::Label(new.clone()), rng);
                new.clone()
            });
            (index, action)
        });
        let law = Link::Law(participants.collect(), self.label(rng));
        sketch.links.push(law);
    }

    fn twin(&self, part: usize, _: &mut Rng) -> Option<usize> {
        (self.is_free(part) && part < self.rules.len()).then_some(self.rules.len())
    }

    fn build(&self, sketch: &Sketch) -> Option<(Model, Bindings)> {
        let used = sketch.used();
        let position = |part: usize| used.iter().position(|&other| other == part);
        let mut network = Network::default();
        for &part in &used {
            let mut builder = LtsBuilder::default();
            for (source, step, target) in sketch.parts[part].numbered() {
                builder.add(source as State, &step.action.to_string(), target as State);
            }
            network.processes.push(Process { name: self.name(part), lts: builder.build(0) });
        }
        let mut governed = Vec::new();
        for link in self.laws.iter().chain(&sketch.links) {
            let Link::Law(wanted, result) = link else { continue };
            let find = |(part, action): &(usize, Term)| {
                let process = position(*part)?;
                Some((process, network.processes[process].lts.labels().find(&action.to_string())?))
            };
            let mut participants: Vec<(usize, Label)> = wanted.iter().filter_map(find).collect();
            participants.sort();
            governed.extend(participants.iter().copied());
            if participants.len() == wanted.len() {
                network.laws.push(Law { participants, result: result.to_string() });
            }
        }
        for (index, process) in network.processes.iter().enumerate() {
            let labels = process.lts.labels().iter();
            let alone = labels
                .filter(|&(label, _)| label != Label::TAU && !governed.contains(&(index, label)));
            network.laws.extend(alone.map(|(label, name)| Law {
                participants: vec![(index, label)],
                result: name.to_owned(),
            }));
        }
        network.laws.sort();
        network.laws.dedup();
        let bindings = (self.bound.iter())
            .map(|&part| Some((self.name(part), (position(part)? + 1).to_string())))
            .collect::<Option<Bindings>>()?;
        let model = match &network.processes[..] {
            [] => return None,
            _ if self.format == Some(Format::Exp) => network.into(),
            [only] if Network::from(only.clone()) == network => only.lts.clone().into(),
            _ if self.format == Some(Format::Aut) => return None,
            _ => network.into(),
        };
        Some((model, bindings))
    }
}
