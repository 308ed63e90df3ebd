//! Goes over the places where a left pattern is found, and says what became of each.

use super::guide::{Guide, Pick, Pins, Reach};
use super::independence::Claims;
use super::scene::{Legend, Obstacle, Requirement, scenes};
use super::search::{Flow, Graph, Image, Search};
use super::{Alphabet, MOST_TRIED, Match, Matches, Rejection};
use crate::{Mark, Rule};
use reglue_base::{Budget, Limit};
use reglue_lts::State;

/// How many candidates of one rule in one graph are recorded, and as many matches besides.
const MOST_RECORDED: usize = 60;

/// An [`Attempt`](super::Attempt), in the numbers of the whole graph.
pub(super) struct Finding {
    pub(super) rule: String,
    pub(super) states: Vec<Option<State>>,
    pub(super) edges: Vec<u32>,
    pub(super) added: Vec<([State; 2], String)>,
    pub(super) obstacle: Option<Obstacle>,
}

/// What a [`Guide`] asks of one graph, and what was found there.
pub(super) struct Survey {
    picks: Vec<Pick>,
    legend: Legend,
    surveyed: Vec<String>,
    findings: Vec<Finding>,
    has_more: bool,
}

/// The matches that may be taken.
pub(super) struct Picked(Option<Vec<Option<Pins>>>);

impl Picked {
    pub(super) const ALL: Picked = Picked(None);

    pub(super) fn allows(&self, states: &[State]) -> bool {
        self.0.is_none() || self.fitting(states).next().is_some()
    }

    fn fitting(&self, states: &[State]) -> impl Iterator<Item = usize> {
        let fits = |pins: &Pins| pins.iter().all(|&(state, image)| states[state] == image);
        let each = self.0.iter().flatten().enumerate();
        each.filter_map(move |(pick, pins)| pins.as_ref().is_some_and(fits).then_some(pick))
    }
}

impl Survey {
    pub(super) fn new(guide: &Guide, legend: Legend) -> Self {
        let picks = guide.picks.clone();
        Survey { picks, legend, surveyed: Vec::new(), findings: Vec::new(), has_more: false }
    }

    pub(super) fn picked(&self, rule: &Rule) -> Picked {
        let pins = self.picks.iter().map(|pick| pick.pins(rule, &self.legend));
        Picked((!self.picks.is_empty()).then(|| pins.collect()))
    }

    /// Records the candidates of a rule whose matches have just been taken.
    pub(super) fn add<A: Alphabet>(
        &mut self,
        (graph, claims): (&Graph, &Claims),
        alphabet: &mut A,
        matches: &Matches<A::Instance>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (rule, picked) = (matches.rule, self.picked(matches.rule));
        // Several sets of processes may bind the rule here, and only the first gets its matches.
        if self.surveyed.contains(&rule.name) {
            return Ok(());
        }
        self.surveyed.push(rule.name.clone());
        let left = || rule.marked(|mark| mark != Mark::New);
        let (mut images, mut tried) = (Vec::new(), 0);
        let search = Search::new(graph, rule, alphabet, false).sharing_transitions(graph.plain);
        search.run(budget, |image| {
            if picked.allows(&image.states) {
                let labels = graph.labels_of(image);
                let unproved =
                    alphabet.instance(&labels).is_none().then(|| alphabet.unproved(&labels));
                if unproved != Some(None) {
                    images.push((image.clone(), unproved.flatten()));
                }
                tried += 1;
            }
            let is_enough = images.len() > MOST_RECORDED || tried >= MOST_TRIED;
            self.has_more |= is_enough;
            if is_enough { Flow::Stop } else { Flow::Continue }
        })?;
        for (image, unproved) in images {
            let is_this = |found: Match| {
                found.edges == image.edges && left().all(|it| found.states[it] == image.states[it])
            };
            let judge = Judge { graph, legend: &self.legend, rule, image: &image };
            let obstacle = match judge.condition().or(unproved.map(|it| judge.side_condition(it))) {
                None if matches.iter().any(is_this) => continue,
                obstacle => obstacle.unwrap_or_else(|| judge.overlap(claims)),
            };
            self.reach(picked.fitting(&image.states), Reach::Candidate(obstacle.why.clone()));
            let old = |(&at, state): (&State, &crate::PatternState)| {
                (state.mark != Mark::New).then_some(at)
            };
            self.findings.push(Finding {
                rule: rule.name.clone(),
                states: image.states.iter().zip(&rule.states).map(old).collect(),
                edges: image.edges,
                added: Vec::new(),
                obstacle: Some(obstacle),
            });
        }
        matches.iter().for_each(|found| self.reach(picked.fitting(found.states), Reach::Match));
        self.has_more |= matches.iter().len() > MOST_RECORDED;
        self.findings.extend(matches.iter().take(MOST_RECORDED).map(|found| {
            let ends = rule
                .right
                .iter()
                .map(|arrow| [arrow.source, arrow.target].map(|it| found.states[it]));
            Finding {
                rule: rule.name.clone(),
                states: found.states.iter().copied().map(Some).collect(),
                edges: found.edges.to_vec(),
                added: ends.zip(alphabet.spell(&matches.instances[found.instance])).collect(),
                obstacle: None,
            }
        }));
        Ok(())
    }

    /// The first reason why a pick is not applied is the one that is kept.
    fn reach(&mut self, picks: impl Iterator<Item = usize>, reach: Reach) {
        for pick in picks {
            if self.picks[pick].reach == Reach::Nothing || reach == Reach::Match {
                self.picks[pick].reach = reach.clone();
            }
        }
    }

    /// `new_states` are the names of the states that were added, if they have any.
    pub(super) fn hand_in(
        mut self,
        graph: &Graph,
        new_states: Vec<Option<String>>,
        guide: &mut Guide,
    ) {
        for (pick, own) in guide.picks.iter_mut().zip(self.picks) {
            pick.reach = own.reach.max(pick.reach.clone());
        }
        if guide.records {
            self.legend.states.extend(new_states);
            guide.scenes.extend(scenes(graph, &self.legend, self.findings, self.has_more));
        }
    }
}

/// Words what is wrong with one candidate.
struct Judge<'a> {
    graph: &'a Graph<'a>,
    legend: &'a Legend,
    rule: &'a Rule,
    image: &'a Image,
}

impl Judge<'_> {
    fn transition(&self, edge: u32) -> String {
        let [source, target] = self.graph.ends(edge).map(|end| self.legend.state(end));
        let label = self.legend.label(self.graph, edge);
        format!("`{source} -> {target} {{ {label} }}`")
    }

    fn state(&self, state: usize) -> String {
        format!("`{}`", self.legend.state(self.image.states[state]))
    }

    fn name(&self, state: usize) -> String {
        let state = &self.rule.states[state];
        state.name.as_ref().map_or_else(|| state.to_string(), |name| format!("`{name}`"))
    }

    /// The first match condition that fails.
    fn condition(&self) -> Option<Obstacle> {
        let is_deleted = |state: usize| self.rule.states[state].mark == Mark::Deleted;
        let edges = &self.image.edges;
        let twice =
            (0..edges.len()).find(|&at| edges[..at].contains(&edges[at])).map(|at| edges[at]);
        let (requirement, why, states, edge) = match self.graph.rejection(self.rule, self.image) {
            Some(Rejection::Identified(a, b)) => {
                let but = match [a, b].into_iter().find(|&it| is_deleted(it)) {
                    Some(gone) => format!("{} is deleted", self.name(gone)),
                    None => "only `glue` states may share an image".into(),
                };
                let why = format!(
                    "{} and {} both lie at {}, but {but}",
                    self.name(a),
                    self.name(b),
                    self.state(a)
                );
                (Requirement::Identification, why, vec![a, b], None)
            }
            _ if let Some(edge) = twice => {
                let why = format!(
                    "two transitions of the rule lie at {}, and each is deleted",
                    self.transition(edge)
                );
                (Requirement::Identification, why, Vec::new(), twice)
            }
            Some(Rejection::Entered(state, edge) | Rejection::Left(state, edge))
                if is_deleted(state) =>
            {
                let why = format!(
                    "{} would be deleted, and {} left without an end",
                    self.state(state),
                    self.transition(edge)
                );
                (Requirement::Dangling, why, vec![state], Some(edge))
            }
            Some(Rejection::Initial(state)) => {
                let why = format!(
                    "{} is the initial state, but {} is not marked `in` or `glue`",
                    self.state(state),
                    self.name(state)
                );
                (Requirement::In, why, vec![state], None)
            }
            Some(Rejection::Entered(state, edge)) => {
                let why = format!(
                    "{} leads into the match at {}, which is not marked `in` or `glue`",
                    self.transition(edge),
                    self.name(state)
                );
                (Requirement::In, why, vec![state], Some(edge))
            }
            Some(Rejection::Left(state, edge)) => {
                let why = format!(
                    "{} leads out of the match at {}, which is not marked `exit` or `glue`",
                    self.transition(edge),
                    self.name(state)
                );
                (Requirement::Exit, why, vec![state], Some(edge))
            }
            None => return None,
        };
        Some(Obstacle { requirement, why, states, transition: edge.map(|edge| edge as usize) })
    }

    fn side_condition(&self, condition: usize) -> Obstacle {
        Obstacle {
            requirement: Requirement::Where,
            why: format!("`{}` is not met here", self.rule.conditions[condition].at.text()),
            states: Vec::new(),
            transition: None,
        }
    }

    fn overlap(&self, claims: &Claims) -> Obstacle {
        let edge = claims.first_taken(self.image).map(|arrow| self.image.edges[arrow]);
        let state =
            claims.first_clash(&Claims::needs(self.rule), self.image).filter(|_| edge.is_none());
        let why = match (edge, state) {
            (Some(edge), _) => format!("another match replaces {}", self.transition(edge)),
            (None, Some(state)) => format!(
                "it and another match disagree on who may enter, leave or delete {}",
                self.state(state)
            ),
            (None, None) => "another match overlaps it".into(),
        };
        Obstacle {
            requirement: Requirement::Independence,
            why,
            states: state.into_iter().collect(),
            transition: edge.map(|edge| edge as usize),
        }
    }
}
