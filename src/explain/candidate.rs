//! One place where a left pattern is found, in words that the terminal and the page share.

use crate::check::quoted;
use reglue_rules::{Attempt, Mark, Obstacle, Rule, RuleSystem, Scene};
use serde_json::{Value, json};

/// An attempt, with all that is needed to speak of it.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    /// Counted from 1, through a stage.
    pub(super) number: usize,
    pub(super) system: &'a RuleSystem,
    pub(super) rule: &'a Rule,
    pub(super) scene: &'a Scene,
    pub(super) attempt: &'a Attempt,
}

/// The candidates of each scene.
pub(super) fn by_scene<'a>(system: &'a RuleSystem, scenes: &'a [Scene]) -> Vec<Vec<Candidate<'a>>> {
    let mut number = 0;
    let mut candidate = |scene, attempt: &'a Attempt| {
        number += 1;
        let rule = system.rules.iter().find(|rule| rule.name == attempt.rule);
        Candidate { number, system, rule: rule.expect("a rule of this stage"), scene, attempt }
    };
    scenes
        .iter()
        .map(|scene| scene.attempts.iter().map(|it| candidate(scene, it)).collect())
        .collect()
}

pub(super) fn failure(obstacle: &Obstacle) -> String {
    format!("the {} condition fails: {}", obstacle.requirement, obstacle.why)
}

impl Candidate<'_> {
    /// As `--at` takes it.
    pub(super) fn place(&self) -> String {
        let mut rule = (self.system.rules.len() > 1).then(|| format!("{}.", self.rule.name));
        let mut process = self.scene.address.as_ref().map(|address| format!("{address}@"));
        let mut states: Vec<usize> = self.rule.marked(|mark| mark != Mark::New).collect();
        let ends = || self.rule.left.iter().flat_map(|arrow| [arrow.source, arrow.target]);
        states.sort_by_cached_key(|&state| ends().position(|end| end == state));
        let pins = states.into_iter().filter_map(|state| {
            let (name, image) =
                (self.rule.states[state].name.as_ref()?, self.attempt.states[state]?);
            let [rule, process] = [rule.take(), process.take()].map(Option::unwrap_or_default);
            Some(format!("{rule}{name}={process}{}", self.scene.states[image].name))
        });
        pins.collect::<Vec<_>>().join(",")
    }

    /// The images of the states with this mark.
    pub(super) fn images(&self, wanted: Mark) -> impl Iterator<Item = usize> {
        self.rule.marked(move |mark| mark == wanted).filter_map(|state| self.attempt.states[state])
    }

    fn states(&self, mark: Mark) -> Vec<&str> {
        self.images(mark).map(|state| self.scene.states[state].name.as_str()).collect()
    }

    fn transitions(&self, which: &[usize]) -> Vec<String> {
        let name = |state: usize| &self.scene.states[state].name;
        let each = which.iter().map(|&at| &self.scene.transitions[at]);
        each.map(|it| format!("{} -> {} {{ {} }}", name(it.source), name(it.target), it.label))
            .collect()
    }

    fn parts(&self, mark: Mark, transitions: &[usize]) -> String {
        let states = match &self.states(mark)[..] {
            [] => None,
            [one] => Some(format!("the state `{one}`")),
            several => Some(format!("the states {}", quoted(several))),
        };
        let transitions = (!transitions.is_empty()).then(|| quoted(self.transitions(transitions)));
        let parts: Vec<String> = states.into_iter().chain(transitions).collect();
        if parts.is_empty() { "nothing".into() } else { parts.join(" and ") }
    }

    /// The transitions of the match.
    pub(super) fn matched(&self) -> String {
        match &self.attempt.matched[..] {
            [] => "no transition".into(),
            matched => quoted(self.transitions(matched)),
        }
    }

    /// What the context lacks.
    pub(super) fn deleted(&self) -> String {
        self.parts(Mark::Deleted, &self.attempt.matched)
    }

    /// What the result has beyond the context.
    pub(super) fn added(&self) -> String {
        self.parts(Mark::New, &self.attempt.added)
    }

    pub(super) fn json(&self) -> Value {
        let mut step = json!({
            "transformation": self.system.name,
            "rule": self.rule.name,
            "process": self.scene.process,
            "at": self.place(),
            "matched": self.transitions(&self.attempt.matched),
            "applied": self.attempt.obstacle.is_none(),
        });
        if let Some(obstacle) = &self.attempt.obstacle {
            step["condition"] = obstacle.requirement.to_string().into();
            step["why"] = obstacle.why.clone().into();
            step["offending"] = self.transitions(obstacle.transition.as_slice()).pop().into();
        } else {
            step["deleted_states"] = self.states(Mark::Deleted).into();
            step["new_states"] = self.states(Mark::New).into();
            step["added"] = self.transitions(&self.attempt.added).into();
        }
        step
    }
}
