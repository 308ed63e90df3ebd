//! Composes a group's extended patterns and added processes under its laws.
//!
//! Where metavariables meet in laws, a rule's instances are alternatives behind its one `outside`, over the
//! constants of the group and as many further values as can be in play at once. Only equality is ever tested
//! of a value, so these stand for all.

use super::anatomy::{self, Notebook};
use super::cycles::SilentSteps;
use super::extend::{Kind, extend};
use super::meaning::{Meaning, Vocabulary};
use super::normal::{self, Does, Effort};
use super::{Built, Halt, Outcome, too_large};
use crate::laws::{GroundArrow, GroundLaw, constants, ground_process, some_ground_laws};
use crate::system::rules_of;
use crate::terms::{self, Values};
use crate::{Action, Arrow, Mark, Member, Observer, RuleSystem, Seen, Side};
use reglue_base::{Budget, Diagnostic, Error, Limit};
use reglue_explore::{Options, Program};
use reglue_lts::{Labels, Law, LtsBuilder, Network, Process, State, Term};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const MAX_INSTANCES: usize = 4096;
const MAX_LAWS: usize = 100_000;
const MAX_STATES: u64 = 500_000;

/// One member on one side.
#[derive(Default)]
struct Component {
    builder: LtsBuilder,
    /// The actions that laws govern. The one at position `n` has the label `a<n>`.
    alphabet: Vec<Term>,
    positions: FxHashMap<Term, usize>,
    /// The labels that fire alone and keep their names.
    free: BTreeSet<String>,
    /// The transitions inside a pattern: instance, source, action if it is not silent, target.
    inside: Vec<(usize, usize, Option<usize>, usize)>,
}

impl Component {
    fn add_action(&mut self, source: State, action: Option<Term>, target: State) -> Option<usize> {
        let position = action.map(|term| {
            *self.positions.entry(term).or_insert_with_key(|term| {
                self.alphabet.push(term.clone());
                self.alphabet.len() - 1
            })
        });
        self.builder.add(
            source,
            &position.map_or(Labels::TAU.into(), |position| format!("a{position}")),
            target,
        );
        position
    }

    fn add_free(&mut self, source: State, label: String, target: State) {
        self.builder.add(source, &label, target);
        self.free.insert(label);
    }
}

pub(super) fn build(
    system: &RuleSystem,
    group: &[Member],
    observer: &Observer,
    effort: Effort,
    notes: &mut Notebook,
    budget: &Budget,
) -> Result<Built, Halt> {
    let rules = rules_of(group);
    let passed: Vec<BTreeSet<&str>> =
        rules.iter().map(|&rule| passed_through_laws(system, rule)).collect::<Result<_, _>>()?;
    let domain = domain(system, group, &passed)?;
    let mut vocabulary = Vocabulary::default();
    let mut sides: [Vec<Component>; 2] = Default::default();
    for (&rule, passed) in rules.iter().zip(&passed) {
        if domain.len().saturating_pow(passed.len() as u32) > MAX_INSTANCES {
            let message =
                format!("the check would need more than {MAX_INSTANCES} instances of this rule");
            return Err(system.rules[rule].at.clone().warning(message).into());
        }
        let instances = terms::assignments(Values::new(), passed.iter().copied(), &domain);
        let patterns = normal::patterns(&system.rules[rule], |_| false, effort, budget)?;
        let components = rule_components(
            system,
            rule,
            &instances,
            group.len() > 1,
            &patterns,
            &mut vocabulary,
            notes,
        );
        sides.iter_mut().zip(components).for_each(|(side, component)| side.push(component));
    }
    let mut added = Vec::new();
    for &member in &group[rules.len()..] {
        let Member::Process(process) = member else { unreachable!("rules come first") };
        let (arrows, mut component) =
            (ground_process(&system.processes[process], &domain)?, Component::default());
        let actions: Vec<_> = arrows
            .iter()
            .map(|arrow| component.add_action(arrow.source, arrow.action.clone(), arrow.target))
            .collect();
        added.push(actions.into_iter().zip(arrows).collect::<Vec<_>>());
        sides[1].push(component);
    }

    let (mut systems, mut glue_cycles) = (Vec::new(), None);
    for (side, components) in Side::BOTH.into_iter().zip(sides) {
        let observer =
            if side == Side::Left { observer.clone() } else { observer.after(&system.renaming) };
        let alphabets: Vec<Vec<Term>> =
            components.iter().map(|component| component.alphabet.clone()).collect();
        let laws = some_ground_laws(system, side, &group[..components.len()], &alphabets, MAX_LAWS)
            .ok_or_else(|| too_large(system, MAX_LAWS, "instances of a law"))?;
        if side == Side::Right {
            refuse_invented_values(&laws, &alphabets, &added)?;
        }
        let seen: Vec<Seen> = laws.iter().map(|law| observer.see(&law.result)).collect();
        glue_cycles = glue_cycles
            .or_else(|| find_glue_cycles(system, &rules, side, &components, &laws, &seen));
        let results = laws.iter().zip(seen).map(|(law, seen)| {
            (law, notes.label(vocabulary.label(Meaning::Seen(seen)), || cause(law, &alphabets)))
        });
        let program = Program::from_network(&network(components, results));
        let bounded = budget.clone().with_states(MAX_STATES);
        let lts = match reglue_explore::build(&program, &[], &Options::default(), &bounded) {
            Err(Error::Limit(Limit::Size(_))) => {
                return Err(too_large(system, MAX_STATES, "states"));
            }
            space => space?.expect("a network raises no errors").lts,
        };
        if notes.is_open {
            let vectors = anatomy::vectors(&program, &lts);
            notes.places.push(vectors.iter().map(|it| places(system, group, &added, it)).collect());
        }
        systems.push(lts);
    }
    let composed =
        vocabulary.finish(system, systems.try_into().expect("there are two sides"), budget)?;
    Ok(Built { composed, relation: observer.relation, glue_cycles })
}

/// The result of a law; for a silent one, with the action that it hides.
fn cause(law: &GroundLaw, alphabets: &[Vec<Term>]) -> String {
    match law.participants[0] {
        (member, action) if terms::is_tau(&law.result) => {
            format!("{} ({})", law.result, alphabets[member][action])
        }
        _ => law.result.to_string(),
    }
}

/// The name of the state that each member of a group is in.
fn places(
    system: &RuleSystem,
    group: &[Member],
    added: &[Vec<(Option<usize>, GroundArrow)>],
    states: &[i32],
) -> Vec<Option<String>> {
    let each =
        group.iter().zip(states).enumerate().map(|(position, (&member, &state))| match member {
            Member::Rule(rule) => {
                let rule = &system.rules[rule];
                Some(rule.state_name((state as usize).checked_sub(1)? % rule.states.len()))
            }
            Member::Process(process) => {
                let mut arrows =
                    added[position + added.len() - group.len()].iter().map(|(_, arrow)| arrow);
                let written = arrows
                    .find(|arrow| arrow.target == state as State)
                    .map_or(0, |it| it.pattern.target);
                Some(system.processes[process].states[written].0.clone())
            }
        });
    each.collect()
}

/// The metavariables of a rule whose values decide which laws apply.
fn passed_through_laws(system: &RuleSystem, rule: usize) -> Result<BTreeSet<&str>, Diagnostic> {
    let in_laws = |term: &Term| {
        Side::BOTH
            .into_iter()
            .flat_map(|side| system.in_laws(side, Member::Rule(rule)))
            .any(|(_, named)| terms::may_meet(named, term))
    };
    let mut passed = BTreeSet::new();
    for arrow in system.rules[rule].arrows() {
        if let Action::Label(term) = &arrow.action
            && in_laws(term)
        {
            refuse_nested(term, &arrow.at)?;
            passed.extend(terms::holes(term));
        }
    }
    Ok(passed)
}

/// A made-up value has no structure, so it cannot stand for one that a pattern takes apart.
fn refuse_nested(term: &Term, at: &reglue_base::Location) -> Result<(), Diagnostic> {
    let is_plain = |argument: &Term| {
        !argument.has_holes() || matches!(argument, Term::Hole(name) if !name.ends_with("..."))
    };
    match term {
        Term::Node(_, arguments) if arguments.iter().all(is_plain) => Ok(()),
        _ => Err(at.clone().warning(
            "where laws are involved, the check handles a metavariable only as one whole argument",
        )),
    }
}

fn domain(
    system: &RuleSystem,
    group: &[Member],
    passed: &[BTreeSet<&str>],
) -> Result<Vec<Term>, Diagnostic> {
    let mut in_play: usize = passed.iter().map(BTreeSet::len).sum();
    for &member in group {
        for (law, term) in Side::BOTH.into_iter().flat_map(|side| system.in_laws(side, member)) {
            refuse_nested(term, &law.at)?;
        }
        let Member::Process(process) = member else { continue };
        let process = &system.processes[process];
        process.arrows.iter().try_for_each(|arrow| {
            arrow.action.term().map_or(Ok(()), |term| refuse_nested(term, &arrow.at))
        })?;
        let at_once = |arrow: &Arrow| {
            process.states[arrow.source]
                .1
                .iter()
                .map(String::as_str)
                .chain(arrow.action.metavariables())
                .collect::<BTreeSet<_>>()
                .len()
        };
        in_play += process.arrows.iter().map(at_once).max().unwrap_or(0);
    }
    let actions = rules_of(group)
        .into_iter()
        .flat_map(|rule| system.rules[rule].arrows())
        .filter_map(|arrow| arrow.action.term());
    Ok(constants(system, group, actions)
        .into_iter()
        .chain((1..=in_play).map(|number| Term::Hole(number.to_string())))
        .collect())
}

fn rule_components(
    system: &RuleSystem,
    index: usize,
    instances: &[Values],
    partners: bool,
    patterns: &[Vec<normal::Step>; 2],
    vocabulary: &mut Vocabulary,
    notes: &mut Notebook,
) -> [Component; 2] {
    let rule = &system.rules[index];
    let extended = extend(rule, patterns, partners);
    notes.note_patterns(index, rule, &extended);
    extended.map(|moves| {
        let mut component = Component::default();
        for (instance, values) in instances.iter().enumerate() {
            let number = |state: Option<usize>| {
                state.map_or(0, |state| (1 + instance * rule.states.len() + state) as State)
            };
            let fill = |term: &Term| {
                terms::map_leaves(term, &|leaf| match leaf {
                    Term::Hole(name) if let Some(value) = values.get(name) => value.clone(),
                    _ => rule.qualify(leaf),
                })
            };
            for step in &moves {
                let (source, target) = (number(step.source), number(step.target));
                let meaning = match step.kind {
                    Kind::Enter(state) => {
                        let values = values
                            .iter()
                            .map(|(name, value)| format!("${name} = {value}"))
                            .collect::<Vec<_>>()
                            .join(", ");
                        Meaning::Enter { rule: index, state, values }
                    }
                    Kind::Leave(state) => Meaning::Leave { rule: index, state },
                    Kind::Inside(Does::Opaque(run)) => {
                        Meaning::Opaque(vec![(index, run.clone(), String::new())])
                    }
                    Kind::Inside(does) => {
                        let action = component.add_action(
                            source,
                            if let Does::Label(term) = does { Some(fill(term)) } else { None },
                            target,
                        );
                        component.inside.extend(
                            step.source
                                .zip(step.target)
                                .map(|(source, target)| (instance, source, action, target)),
                        );
                        continue;
                    }
                };
                component.add_free(source, vocabulary.label(meaning), target);
            }
        }
        component
    })
}

/// In a model an added process ranges over the values that the rules pass, so it must take each value from a partner.
fn refuse_invented_values(
    laws: &[GroundLaw],
    alphabets: &[Vec<Term>],
    added: &[Vec<(Option<usize>, GroundArrow)>],
) -> Result<(), Diagnostic> {
    let first_added = alphabets.len() - added.len();
    let mut acquiring = FxHashMap::<(usize, usize), Vec<(&Term, &Arrow)>>::default();
    for (member, arrows) in (first_added..).zip(added) {
        for (action, arrow) in arrows.iter().filter_map(|(action, arrow)| Some(((*action)?, arrow)))
        {
            acquiring.entry((member, action)).or_default().extend(
                arrow
                    .acquired
                    .iter()
                    .filter(|value| value.has_holes())
                    .map(|value| (value, arrow.pattern)),
            );
        }
    }
    for law in laws {
        let acquired = |participant| acquiring.get(participant).into_iter().flatten();
        for (value, arrow) in law.participants.iter().flat_map(acquired) {
            let supplies = |participant: &(usize, usize)| {
                terms::arguments(&alphabets[participant.0][participant.1]).contains(value)
                    && !acquiring
                        .get(participant)
                        .into_iter()
                        .flatten()
                        .any(|(other, _)| other == value)
            };
            if !law.participants.iter().any(supplies) {
                return Err(arrow.at.clone().warning("an added process would make up a value here, rather than get it from a partner"));
            }
        }
    }
    Ok(())
}

fn find_glue_cycles(
    system: &RuleSystem,
    rules: &[usize],
    side: Side,
    components: &[Component],
    laws: &[GroundLaw],
    seen: &[Seen],
) -> Option<Outcome> {
    let mut needs_partner = FxHashMap::<(usize, usize), bool>::default();
    for (law, _) in laws.iter().zip(seen).filter(|(_, seen)| **seen == Seen::Hidden) {
        law.participants.iter().for_each(|&participant| {
            *needs_partner.entry(participant).or_default() |= law.participants.len() > 1
        });
    }
    rules.iter().zip(components).enumerate().find_map(|(member, (&rule, component))| {
        let mut silent = SilentSteps::default();
        for &(instance, source, action, target) in &component.inside {
            if let Some(joint) =
                action.map_or(Some(false), |action| needs_partner.get(&(member, action)).copied())
            {
                silent.add((rule, instance, source), (rule, instance, target), joint);
            }
        }
        let (_, _, state) = silent
            .glue_cycles(|(_, _, state)| system.rules[rule].states[state].mark == Mark::Glue)?;
        Some(Outcome::GlueCycles { rule, side, state })
    })
}

fn network<'a>(
    components: Vec<Component>,
    laws: impl Iterator<Item = (&'a GroundLaw<'a>, String)>,
) -> Network {
    let mut network = Network::default();
    for (index, component) in components.into_iter().enumerate() {
        let lts = component.builder.build(0);
        let alone = |label: String| {
            Some(Law { participants: vec![(index, lts.labels().find(&label)?)], result: label })
        };
        network.laws.extend(component.free.into_iter().filter_map(alone));
        network.processes.push(Process { name: index.to_string(), lts });
    }
    for (law, result) in laws {
        let label = |member: usize, action| {
            network.processes[member]
                .lts
                .labels()
                .find(&format!("a{action}"))
                .expect("a transition has it")
        };
        let mut participants: Vec<_> = law
            .participants
            .iter()
            .map(|&(member, action)| (member, label(member, action)))
            .collect();
        participants.sort();
        network.laws.push(Law { participants, result });
    }
    network
}
