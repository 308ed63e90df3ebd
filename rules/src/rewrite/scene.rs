//! The record of a rewriting, as graphs that are small enough to look at.

use super::search::Graph;
use super::survey::Finding;
use reglue_lts::State;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fmt;

/// A graph with at most these states and this [`bulk`] of transitions, the added ones included, is shown whole.
const WHOLE: (usize, usize) = (20, 32);
/// How many ends of transitions fit around one state.
const MOST_ENDS: usize = 12;
/// Of a larger one, a scene shows up to these states and this bulk besides its candidate.
const AROUND: (usize, usize) = (6, 9);

/// The room that a transition takes in a picture.
fn bulk(label: &str) -> usize {
    1 + label.len() / 10
}

/// A process or machine, or the part of it around one candidate, together with what is added to it.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The name of the process or machine.
    pub process: String,
    /// What a [`Pick`](super::Pick) calls it, unless it is the whole model.
    pub address: Option<String>,
    /// If this is only a part: how many states the whole has.
    pub part_of: Option<usize>,
    /// The old states, and then the new ones.
    pub states: Vec<SceneState>,
    /// The old transitions, and then the new ones.
    pub transitions: Vec<SceneTransition>,
    /// The candidates: first those that are turned down, then those that are applied.
    pub attempts: Vec<Attempt>,
    /// Whether the process has candidates that no scene shows. Only its last scene says so.
    pub has_more: bool,
}

/// A state of a [`Scene`].
#[derive(Clone, Debug)]
pub struct SceneState {
    /// Its name or number. `#3` is a point between two statements.
    pub name: String,
    /// Whether the process starts here.
    pub is_initial: bool,
    /// Whether a match adds it.
    pub is_new: bool,
    /// Whether it has transitions that the scene leaves out.
    pub has_more: bool,
}

/// A transition of a [`Scene`].
#[derive(Clone, Debug)]
pub struct SceneTransition {
    /// The state that it leaves.
    pub source: usize,
    /// Its action or statement.
    pub label: String,
    /// The state that it enters.
    pub target: usize,
    /// Whether a match adds it.
    pub is_new: bool,
}

/// A place where a left pattern is found, and what came of it.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// The name of the rule.
    pub rule: String,
    /// The image of each state of the rule. A new state has one only if the match is applied.
    pub states: Vec<Option<usize>>,
    /// The image of each left transition.
    pub matched: Vec<usize>,
    /// The image of each right transition, if the match is applied.
    pub added: Vec<usize>,
    /// Why it is not applied.
    pub obstacle: Option<Obstacle>,
}

/// Why a candidate is not applied.
#[derive(Clone, Debug)]
pub struct Obstacle {
    /// What fails.
    pub requirement: Requirement,
    /// How, in a clause.
    pub why: String,
    /// The states of the rule that are at fault.
    pub states: Vec<usize>,
    /// The transition of the scene that is in the way.
    pub transition: Option<usize>,
}

/// What a candidate must meet in order to be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// No transition outside the match touches a deleted state.
    Dangling,
    /// Only glue states share an image.
    Identification,
    /// Only an in-state is initial, or entered from outside the match.
    In,
    /// Only an exit state is left by a transition outside the match.
    Exit,
    /// The rule's `where` conditions are proved.
    Where,
    /// It does not overlap a match that is applied.
    Independence,
    /// Some rule replaces every use of the channel.
    Channel,
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Scene {
    /// Takes back its matches, since the channel that they belong to stays.
    pub(super) fn withdraw(&mut self, why: &str) {
        self.states.retain(|state| !state.is_new);
        self.transitions.retain(|transition| !transition.is_new);
        for attempt in &mut self.attempts {
            attempt.added.clear();
            attempt.states.iter_mut().for_each(|at| *at = at.filter(|&at| at < self.states.len()));
            attempt.obstacle.get_or_insert_with(|| Obstacle {
                requirement: Requirement::Channel,
                why: why.to_owned(),
                states: Vec::new(),
                transition: None,
            });
        }
    }
}

/// What the parts of a graph are called.
#[derive(Default)]
pub(crate) struct Legend {
    pub(crate) process: String,
    /// Further names of the process, of which [`Scene::address`] is the first.
    pub(crate) addresses: Vec<String>,
    /// Empty if states go by their numbers.
    pub(crate) states: Vec<Option<String>>,
    pub(crate) labels: Vec<String>,
}

impl Legend {
    pub(super) fn is_called(&self, name: &str) -> bool {
        self.process == name || self.addresses.iter().any(|address| address == name)
    }

    pub(super) fn state(&self, state: State) -> String {
        let name = self.states.get(state as usize).cloned().flatten();
        name.unwrap_or_else(|| format!("{}{state}", if self.states.is_empty() { "" } else { "#" }))
    }

    pub(super) fn label(&self, graph: &Graph, edge: u32) -> &str {
        &self.labels[graph.lts.edges()[edge as usize].label.index()]
    }

    pub(super) fn find_state(&self, name: &str) -> Option<State> {
        match self.states.len() as State {
            0 => name.parse().ok(),
            count => (0..count).find(|&state| self.state(state) == name),
        }
    }
}

/// One scene for a small graph, or else one for each of the first few findings.
pub(super) fn scenes(
    graph: &Graph,
    legend: &Legend,
    mut findings: Vec<Finding>,
    mut has_more: bool,
) -> Vec<Scene> {
    const MOST_PARTS: usize = 8;
    let (states, transitions) = (graph.lts.state_count(), graph.lts.edges().len());
    findings.sort_by_key(|finding| finding.obstacle.is_none());
    let mut scenes = Vec::new();
    if findings.is_empty() {
        return scenes;
    } else if is_small(graph, legend, &findings) {
        let all = (graph.lts.states().collect(), (0..transitions as u32).collect());
        scenes.push(scene(graph, legend, all, &findings));
    } else {
        let mut shown = FxHashMap::<(&str, bool), usize>::default();
        for finding in &findings {
            let count = shown.entry((&finding.rule, finding.obstacle.is_none())).or_default();
            *count += 1;
            has_more |= *count > MOST_PARTS;
            if *count <= MOST_PARTS {
                let part = scene(
                    graph,
                    legend,
                    around(graph, legend, finding),
                    std::slice::from_ref(finding),
                );
                scenes.push(Scene { part_of: Some(states), ..part });
            }
        }
    }
    scenes.last_mut().into_iter().for_each(|last| last.has_more = has_more);
    scenes
}

/// Whether the graph, with all that is added to it, makes a clear picture.
fn is_small(graph: &Graph, legend: &Legend, findings: &[Finding]) -> bool {
    let old = (0..graph.lts.edges().len().min(WHOLE.1 + 1) as u32)
        .map(|edge| (graph.ends(edge), legend.label(graph, edge)));
    let added = findings
        .iter()
        .flat_map(|finding| &finding.added)
        .map(|(ends, label)| (*ends, label.as_str()));
    let (ends, labels): (Vec<[State; 2]>, Vec<&str>) = old.chain(added).unzip();
    let images = findings.iter().flat_map(|finding| finding.states.iter().flatten());
    let states =
        images.fold(graph.lts.state_count(), |count, &state| count.max(state as usize + 1));
    let degree = |state| ends.iter().flatten().filter(|&&end| end == state).count();
    states <= WHOLE.0
        && labels.into_iter().map(bulk).sum::<usize>() <= WHOLE.1
        && (0..states as State).all(|state| degree(state) <= MOST_ENDS)
}

/// The states and transitions of a finding, and the nearest others.
fn around(graph: &Graph, legend: &Legend, finding: &Finding) -> (Vec<State>, Vec<u32>) {
    let in_the_way = finding.obstacle.iter().flat_map(|obstacle| obstacle.transition);
    let mut edges: Vec<u32> =
        finding.edges.iter().copied().chain(in_the_way.map(|edge| edge as u32)).collect();
    let images = finding.states.iter().flatten().copied();
    let mut states: Vec<State> = (images.chain(edges.iter().flat_map(|&edge| graph.ends(edge))))
        .filter(|state| graph.lts.states().contains(state))
        .collect();
    for list in [&mut states, &mut edges] {
        list.sort_unstable();
        list.dedup();
    }
    let (most_states, mut taken) = (states.len() + AROUND.0, 0);
    let mut open: VecDeque<State> = states.iter().copied().collect();
    while let Some(state) = open.pop_front() {
        // A few each way, so that one busy state leaves room for the others.
        let leaving =
            graph.lts.row(state).map(|edge| edge as u32).filter(|edge| !edges.contains(edge));
        let entering =
            graph.incoming(state).map(|(edge, _)| edge).filter(|edge| !edges.contains(edge));
        for edge in leaving.take(2).chain(entering.take(2)).collect::<Vec<_>>() {
            let far = graph.ends(edge).into_iter().find(|end| !states.contains(end));
            if taken < AROUND.1
                && !edges.contains(&edge)
                && (far.is_none() || states.len() < most_states)
            {
                taken += bulk(legend.label(graph, edge));
                edges.push(edge);
                states.extend(far);
                open.extend(far);
            }
        }
    }
    (states, edges)
}

fn scene(
    graph: &Graph,
    legend: &Legend,
    (mut states, edges): (Vec<State>, Vec<u32>),
    findings: &[Finding],
) -> Scene {
    let is_new = |state: State| !graph.lts.states().contains(&state);
    states.extend(
        findings
            .iter()
            .flat_map(|finding| finding.states.iter().flatten())
            .filter(|&&it| is_new(it)),
    );
    let number: FxHashMap<State, usize> = states.iter().copied().zip(0..).collect();
    let position: FxHashMap<u32, usize> = edges.iter().copied().zip(0..).collect();
    let transition = |[source, target]: [State; 2], label: &str, is_new| SceneTransition {
        source: number[&source],
        label: label.to_owned(),
        target: number[&target],
        is_new,
    };
    let old =
        edges.iter().map(|&edge| transition(graph.ends(edge), legend.label(graph, edge), false));
    let mut transitions: Vec<SceneTransition> = old.collect();
    let attempts = findings.iter().map(|finding| {
        let first_added = transitions.len();
        transitions
            .extend(finding.added.iter().map(|(ends, label)| transition(*ends, label, true)));
        Attempt {
            rule: finding.rule.clone(),
            states: finding.states.iter().map(|state| state.map(|state| number[&state])).collect(),
            matched: finding.edges.iter().map(|edge| position[edge]).collect(),
            added: (first_added..transitions.len()).collect(),
            obstacle: finding.obstacle.clone().map(|obstacle| Obstacle {
                transition: obstacle.transition.map(|edge| position[&(edge as u32)]),
                ..obstacle
            }),
        }
    });
    let attempts = attempts.collect();
    let has_more = |state: State| {
        let leaving = graph.lts.row(state).map(|edge| edge as u32);
        leaving
            .chain(graph.incoming(state).map(|(edge, _)| edge))
            .any(|edge| !position.contains_key(&edge))
    };
    let states = states.iter().map(|&state| SceneState {
        name: legend.state(state),
        is_initial: state == graph.lts.initial(),
        is_new: is_new(state),
        has_more: !is_new(state) && has_more(state),
    });
    Scene {
        process: legend.process.clone(),
        address: legend.addresses.first().cloned(),
        states: states.collect(),
        transitions,
        attempts,
        ..Scene::default()
    }
}
