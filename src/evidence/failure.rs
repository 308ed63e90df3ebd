//! How the two sides of a group differ: as a formula, and in a sentence that points into the rules.

use super::story::{self, Ending, Story};
use super::words::{Words, list};
use crate::check::{GroupCheck, Observer};
use crate::relate::Difference;
use crate::transform::RuleSystem;
use reglue_base::{Budget, Diagnostic, Location, Result, Severity};
use reglue_lts::{Lts, Relation, action_key};
use reglue_rules::{Arrow, Composed, Meaning, Member, Side};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many steps of a run are told.
const LONGEST_RUN: usize = 12;
/// How many places are marked for one step.
const MOST_PLACES: usize = 3;

/// Why one group of rules failed its check.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The names of its rules and added processes.
    pub members: Vec<String>,
    /// A formula that was evaluated as true of the left side and false of the right, or a trace that only the right has.
    pub difference: Difference,
    /// What one side can do and the other cannot, with the places in the rules.
    pub explanation: Diagnostic,
}

impl Failure {
    /// `None` if the two sides of the group are related, or were not built.
    pub(crate) fn of(
        system: &RuleSystem,
        observer: &Observer,
        group: &GroupCheck,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let Some(composed) = &group.composed else { return Ok(None) };
        let reduce = |lts: &Lts| reglue_bisim::reduce(lts, group.relation, budget);
        let minimal = [reduce(&composed.left)?, reduce(&composed.right)?];
        let [left, right] = readable(&minimal, composed, system);
        let Some(difference) = reglue_bisim::difference(left, right, group.relation, budget)?
        else {
            return Ok(None);
        };
        let words = Words::new(system, &group.members, observer);
        let teller =
            Teller { system, members: &group.members, composed, relation: group.relation, words };
        let mut explanation = match story::find(&minimal, group.relation, budget)? {
            Some(story) => teller.tell(&story),
            None => Diagnostic::new(
                Severity::Note,
                "the two sides settle their choices at different moments",
            ),
        };
        if explanation.marks.is_empty() {
            explanation
                .marks
                .extend(teller.rules().map(|it| (system.rules[it].at.clone(), String::new())));
        }
        let members = group.members.iter().map(|&it| system.name_of(it).to_owned()).collect();
        Ok(Some(Failure { members, difference, explanation }))
    }
}

/// The systems with labels in the rules' own names. Labels that would read alike get primes.
fn readable(systems: &[Lts; 2], composed: &Composed, system: &RuleSystem) -> [Lts; 2] {
    let (mut names, mut taken) = (FxHashMap::<String, String>::default(), FxHashSet::default());
    systems.clone().map(|lts| {
        lts.relabel(|label| {
            let Some(meaning) = composed.meaning(label) else { return label.to_owned() };
            let name = || {
                let mut name = meaning.show(system).replace('"', "'");
                while !taken.insert(action_key(&name).into_owned()) {
                    name.push('\'');
                }
                name
            };
            names.entry(label.to_owned()).or_insert_with(name).clone()
        })
    })
}

struct Teller<'a> {
    system: &'a RuleSystem,
    members: &'a [Member],
    composed: &'a Composed,
    relation: Relation,
    words: Words<'a>,
}

impl Teller<'_> {
    fn rules(&self) -> impl Iterator<Item = usize> {
        let members = self.members.iter();
        members
            .filter_map(|member| if let Member::Rule(rule) = member { Some(*rule) } else { None })
    }

    fn tell(&self, story: &Story) -> Diagnostic {
        let say = |label: &str, past| self.words.step(self.composed.meaning(label), past);
        let mut run: Vec<String> = story.run.iter().map(|label| say(label, true)).collect();
        if run.len() > LONGEST_RUN {
            let skipped = LONGEST_RUN / 2..run.len() + 1 - LONGEST_RUN / 2;
            run.splice(skipped.clone(), [format!("{} more steps", skipped.len())]);
        }
        run.extend(story.silently.then(|| "a silent step".into()));
        let when = if run.is_empty() {
            "at the start".into()
        } else {
            format!("after {}", list(run, "and"))
        };
        let (side, other) = (story.side, opposite(story.side));
        let what = match &story.ending {
            Ending::Does(label) => {
                let soon =
                    if self.relation == Relation::Strong { " as its very next step" } else { "" };
                format!("can {}{soon}, and the {other} side cannot", say(label, false))
            }
            Ending::Loses(label) if story.silently => {
                format!("can no longer {}; the {other} side always can", say(label, false))
            }
            Ending::Loses(label) => {
                format!("may be unable to {}; the {other} side always can", say(label, false))
            }
            Ending::Diverges => {
                format!("can take silent steps for ever, and the {other} side cannot")
            }
            Ending::Offers(labels) if labels.is_empty() => {
                format!("may be stuck; the {other} side never is")
            }
            Ending::Offers(labels) => format!(
                "may be able only to {}; the {other} side never has just that choice",
                list(labels.iter().map(|label| say(label, false)), "or"),
            ),
        };
        let mut told = Diagnostic::new(Severity::Note, format!("{when}, the {side} side {what}"));
        if told.message.contains("$1") {
            told = told.help("`$1`, `$2` and so on stand for any distinct values");
        }
        for (place, caption) in self.marks(story) {
            match told.marks.iter_mut().find(|(known, _)| known.span == place.span) {
                Some((_, known)) if !known.contains(&caption) => {
                    *known = format!("{caption}; {known}")
                }
                Some(_) => {}
                None => told.marks.push((place, caption)),
            }
        }
        told
    }

    /// The places of the ending, and then those where the run enters.
    fn marks(&self, story: &Story) -> Vec<(Location, String)> {
        let (side, mut marks) = (story.side, Vec::new());
        let mut mark = |places: Vec<Location>, caption: String| {
            marks.extend(places.into_iter().take(MOST_PLACES).map(|it| (it, caption.clone())));
        };
        let meanings = || story.run.iter().filter_map(|label| self.composed.meaning(label));
        let silent = |wanted: &dyn Fn(usize, &Arrow) -> bool| {
            let each = self.rules().flat_map(|rule| {
                self.words.silent(rule, side).into_iter().filter(move |arrow| wanted(rule, arrow))
            });
            each.map(|arrow| arrow.at.clone()).collect::<Vec<_>>()
        };
        match story.ending {
            Ending::Does(label) | Ending::Loses(label) => {
                let able = if story.ending == Ending::Does(label) { side } else { opposite(side) };
                match self.composed.meaning(label) {
                    Some(meaning @ Meaning::Leave { .. }) => {
                        mark(
                            self.words.places(meaning, able),
                            format!("only the {able} side can then leave here"),
                        );
                    }
                    Some(meaning) => {
                        mark(
                            self.words.places(meaning, able),
                            format!("only the {able} side can then do this"),
                        );
                    }
                    None if able == side => mark(silent(&|_, _| true), "a silent step".into()),
                    None => {}
                }
            }
            Ending::Diverges => {
                let on_cycle =
                    |rule, arrow: &Arrow| is_on_cycle(arrow, &self.words.silent(rule, side));
                mark(silent(&on_cycle), "silent, and can be repeated".into());
            }
            Ending::Offers(_) => {}
        }
        if story.silently {
            // Only straight after entering is it known which state a rule is in.
            let entries = meanings().rev().take_while(|it| matches!(it, Meaning::Enter { .. }));
            let entries: Vec<&Meaning> = entries.collect();
            let is_next = |at: usize, arrow: &Arrow| {
                entries.iter().any(|entry| matches!(entry, Meaning::Enter { rule, state, .. } if (*rule, *state) == (at, arrow.source)))
            };
            mark(silent(&is_next), "a silent step".into());
        }
        for entry in meanings().filter(|it| matches!(it, Meaning::Enter { .. })) {
            let Meaning::Enter { rule, state, .. } = *entry else { continue };
            let caption = match self.system.rules[rule].states[state].mark.is_in() {
                true => "entered here",
                false => "entered here, having waited while the others moved on",
            };
            mark(self.words.places(entry, side), caption.into());
        }
        marks
    }
}

fn opposite(side: Side) -> Side {
    if side == Side::Left { Side::Right } else { Side::Left }
}

fn is_on_cycle(arrow: &Arrow, arrows: &[&Arrow]) -> bool {
    let mut reached = FxHashSet::from_iter([arrow.target]);
    while arrows.iter().any(|it| reached.contains(&it.source) && reached.insert(it.target)) {}
    reached.contains(&arrow.source)
}
