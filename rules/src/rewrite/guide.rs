//! What a user asks of one rewriting beyond the rules: which matches to take, and a record of each candidate.
//!
//! No verdict rests on a guided rewriting.

use super::scene::{Legend, Scene};
use crate::{Mark, Rule};
use reglue_base::{Diagnostic, Result};
use reglue_lts::State;
use std::fmt;
use std::str::FromStr;

/// Steers a rewriting, and keeps its record. The default does neither.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// If there are any, only matches that fit one of them are looked at.
    pub picks: Vec<Pick>,
    /// Whether the initial state is like any other, as in textbook graph rewriting.
    pub plain: bool,
    /// Whether to fill `scenes`.
    pub records: bool,
    /// Each graph in which a left pattern was found.
    pub scenes: Vec<Scene>,
}

/// Where some states of a rule must lie: `s0=3,s2=5`, or in full `RULE.s0=PROCESS@3`.
#[derive(Clone, Debug, Default)]
pub struct Pick {
    text: String,
    rules: Vec<String>,
    processes: Vec<String>,
    images: Vec<(String, String)>,
    pub(super) reach: Reach,
}

/// The best that a [`Pick`] has been found to fit.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    #[default]
    Nothing,
    /// A candidate that is not applied, for this reason.
    Candidate(String),
    Match,
}

/// States of a rule, each with the image that it must have.
pub(super) type Pins = Vec<(usize, State)>;

impl FromStr for Pick {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let mut pick = Pick { text: text.to_owned(), ..Pick::default() };
        for pin in text.split(',') {
            let (state, image) = pin.split_once('=').unwrap_or_default();
            let unqualified = |name: &str, separator, owners: &mut Vec<String>| {
                let (owner, name) =
                    name.rsplit_once(separator).map_or((None, name), |(a, b)| (Some(a), b));
                owners.extend(owner.map(|owner| owner.trim().to_owned()));
                Some(name.trim().to_owned()).filter(|name| !name.is_empty())
            };
            let state = unqualified(state, '.', &mut pick.rules);
            let pair = state.zip(unqualified(image, '@', &mut pick.processes));
            pick.images.push(
                pair.ok_or(
                    "expected a state of a rule, `=` and a state of the model, as in `s0=3`",
                )?,
            );
        }
        Ok(pick)
    }
}

impl fmt::Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Pick {
    /// `None` if it is about another rule or graph.
    pub(super) fn pins(&self, rule: &Rule, legend: &Legend) -> Option<Pins> {
        let is_here = self.rules.iter().all(|name| *name == rule.name)
            && self.processes.iter().all(|name| legend.is_called(name));
        let pin = |(state, image): &(String, String)| {
            let mut left = rule.marked(|mark| mark != Mark::New);
            let state = left.find(|&it| rule.states[it].name.as_ref() == Some(state))?;
            Some((state, legend.find_state(image)?))
        };
        is_here.then(|| self.images.iter().map(pin).collect())?
    }
}

impl Guide {
    /// How far it has come, for [`Guide::withdraw`].
    pub(crate) fn checkpoint(&self) -> (usize, Vec<Pick>) {
        (self.scenes.len(), self.picks.clone())
    }

    /// Takes back the matches since a checkpoint, because their channel stays.
    pub(crate) fn withdraw(&mut self, (scenes, picks): (usize, Vec<Pick>), why: &str) {
        self.scenes[scenes..].iter_mut().for_each(|scene| scene.withdraw(why));
        for (pick, before) in self.picks.iter_mut().zip(picks) {
            if pick.reach == Reach::Match && before.reach != Reach::Match {
                pick.reach = Reach::Candidate(why.to_owned());
            }
        }
    }

    /// Refuses a pick that has fitted no candidate or, with `needs_match`, none that was applied.
    pub fn refuse_idle_picks(&self, needs_match: bool) -> Result<()> {
        let problem = self.picks.iter().find_map(|pick| match &pick.reach {
            Reach::Nothing => Some(
                Diagnostic::error(format!("no left pattern is found at `{pick}`"))
                    .help("`reglue apply --step` lists the candidates, each with its place"),
            ),
            Reach::Candidate(why) if needs_match => {
                Some(Diagnostic::error(format!("nothing is applied at `{pick}`: {why}")))
            }
            Reach::Candidate(_) | Reach::Match => None,
        });
        problem.map_or(Ok(()), |problem| Err(problem.into()))
    }
}
