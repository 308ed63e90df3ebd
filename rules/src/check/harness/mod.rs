//! Composes a rule system that replaces or adds SLCO channels, variables and machines.
//!
//! Each side becomes an SLCO model, with a machine for each host that runs its extended patterns, and gets its
//! meaning from the one lowering. What the rules' metavariables pass along is never looked at, so it is
//! followed as a *token* that names where it came from, and one run stands for all values:
//!
//! - A host's own variables change only in steps that stay visible: entering a match, an opaque statement,
//!   and testing or storing a passed value. Each of those gives its metavariables new tokens.
//! - A copy of the token that was replaced turns *stale*. The left side need never show one, so the check
//!   fails if the right side can deliver an outdated value.
//! - If the left side has buffers, a few tokens take turns. The context chooses which, and can always choose one that
//!   the left side does not hold.

mod model;
mod search;
mod statements;

use super::anatomy::Notebook;
use super::cycles::SilentSteps;
use super::extend::{Kind, Move, extend};
use super::meaning::Vocabulary;
use super::normal::{self, Does, Effort};
use super::{Built, Halt, Outcome};
use crate::slco::is_system_statement;
use crate::{Action, Mark, Observer, RuleSystem, Seen, Side, terms};
use model::Harness;
use reglue_base::{Budget, Diagnostic};
use reglue_lts::{Relation, Term};
use reglue_slco::syntax::ChannelKind;

/// Each message that the left side can hold takes a token of its own.
const MAX_HELD: u64 = 64;

pub(super) fn build(
    system: &RuleSystem,
    observer: &Observer,
    effort: Effort,
    notes: &mut Notebook,
    budget: &Budget,
) -> Result<Built, Halt> {
    refuse_matching_new_labels(system)?;
    refuse_actions_with_several_meanings(system)?;
    let patterns: Vec<_> = (system.rules.iter())
        .map(|rule| {
            normal::patterns(
                rule,
                |statement| {
                    rule.host
                        .iter()
                        .any(|host| is_system_statement(&system.additions, host, statement))
                },
                effort,
                budget,
            )
        })
        .collect::<Result<_, _>>()?;
    let extended: Vec<[Vec<Move>; 2]> = system
        .rules
        .iter()
        .zip(&patterns)
        .map(|(rule, patterns)| extend(rule, patterns, true))
        .collect();
    for (index, (rule, sides)) in system.rules.iter().zip(&extended).enumerate() {
        notes.note_patterns(index, rule, sides);
    }
    let held_on_the_left: u64 = (system.additions.replaced.iter())
        .map(|channel| match channel.kind {
            ChannelKind::Synchronous => 0,
            ChannelKind::Buffered { capacity, .. } => {
                u64::from(capacity) << u32::from(channel.two_way)
            }
        })
        .sum();
    if held_on_the_left > MAX_HELD {
        let reason = format!(
            "the check handles replaced channels that hold at most {MAX_HELD} messages in all"
        );
        return Err(system.at.clone().warning(reason).into());
    }
    // One more is the current token, and one more is free.
    let turns = if held_on_the_left == 0 { 1 } else { held_on_the_left as usize + 2 };
    // To choose a free token, the context must know the state of the left side, which a trace does not tell.
    let relation =
        if turns > 1 { observer.relation.max(Relation::Branching) } else { observer.relation };

    let (mut vocabulary, mut systems, mut glue_cycles) = (Vocabulary::default(), Vec::new(), None);
    for side in Side::BOTH {
        let moves: Vec<&[Move]> = extended.iter().map(|sides| &sides[side as usize][..]).collect();
        let harness = Harness::new(system, side, &moves, turns)?;
        let reader = search::Reader::new(system, side, observer);
        glue_cycles = glue_cycles.or_else(|| find_glue_cycles(system, side, &moves, &reader));
        systems.push(search::explore(&harness, &reader, &mut vocabulary, notes, budget)?);
    }
    Ok(Built {
        composed: vocabulary.finish(
            system,
            systems.try_into().expect("there are two sides"),
            budget,
        )?,
        relation,
        glue_cycles,
    })
}

/// Instances are applied one after the other, so a later one could match an action that an earlier one made.
/// The left side would be read as if that stood for itself.
fn refuse_matching_new_labels(system: &RuleSystem) -> Result<(), Diagnostic> {
    let is_new = |label| system.renaming.actions().any(|new| terms::may_meet(new, label));
    let mut left = system.rules.iter().flat_map(|rule| &rule.left);
    let reason =
        "this can match an action that stands for another, once the transformation has made one";
    left.find(|arrow| matches!(&arrow.action, Action::Label(label) if is_new(label)))
        .map_or(Ok(()), |arrow| Err(arrow.at.clone().warning(reason)))
}

/// An action keeps its name in every instance, so it cannot stand for a step on a channel that each has of its own.
fn refuse_actions_with_several_meanings(system: &RuleSystem) -> Result<(), Diagnostic> {
    let unnamed = search::unnamed_channels(system);
    let in_general =
        system.renaming.with_channels(|name| unnamed.contains(&name).then(|| Term::leaf("")));
    let Some(action) = system.renaming.first_action_read_otherwise(&in_general) else {
        return Ok(());
    };
    let reason = format!("`{action}` would stand for another label each time that this is applied");
    Err(system.at.clone().warning(reason))
}

fn find_glue_cycles(
    system: &RuleSystem,
    side: Side,
    moves: &[&[Move]],
    reader: &search::Reader,
) -> Option<Outcome> {
    system.rules.iter().find_map(|first| {
        let mut silent = SilentSteps::default();
        for (rule, moves) in
            moves.iter().enumerate().filter(|(rule, _)| system.rules[*rule].host == first.host)
        {
            for step in *moves {
                let joint = match step.kind {
                    Kind::Inside(Does::System(_)) => true,
                    Kind::Inside(Does::Silent) => false,
                    Kind::Inside(Does::Label(action)) if reader.see(action) == Seen::Hidden => {
                        false
                    }
                    _ => continue,
                };
                step.source.zip(step.target).into_iter().for_each(|(source, target)| {
                    silent.add((rule, 0, source), (rule, 0, target), joint)
                });
            }
        }
        let (rule, _, state) = silent
            .glue_cycles(|(rule, _, state)| system.rules[rule].states[state].mark == Mark::Glue)?;
        Some(Outcome::GlueCycles { rule, side, state })
    })
}
