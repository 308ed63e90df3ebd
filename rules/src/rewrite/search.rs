//! Finds the images of a left pattern in a graph, by backtracking along its transitions.

use super::Alphabet;
use crate::{Mark, Rule};
use fixedbitset::FixedBitSet;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, Lts, State, memory};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::rc::Rc;

const LOOK_AHEAD: State = 256;
/// Looking ahead gains nothing in a graph of this size.
const CACHED_STATES: usize = 1 << 14;

/// How many transitions must enter and leave a state, where that matters.
type Degrees = (Option<usize>, Option<usize>);

/// The match condition that a [`Candidate`](super::Candidate) fails. States are the rule's; transitions are the graph's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// Two states share an image, and are not both `glue`.
    Identified(usize, usize),
    /// The state is not an in-state, but its image is the initial state.
    Initial(usize),
    /// The state is not an in-state, but this transition from outside the match leads into its image.
    Entered(usize, u32),
    /// The state is not an exit state, but this transition from outside the match leaves its image.
    Left(usize, u32),
}

/// An LTS, with the indices that some patterns need.
pub(super) struct Graph<'a> {
    pub(super) lts: &'a Lts,
    /// Whether its initial state is like any other.
    pub(super) plain: bool,
    in_degrees: OnceCell<Vec<u32>>,
    /// Row `s` lists the transitions into `s`: their positions as labels, their sources as targets.
    incoming: OnceCell<Lts>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(lts: &'a Lts) -> Self {
        Graph { lts, plain: false, in_degrees: OnceCell::new(), incoming: OnceCell::new() }
    }

    /// The state that only an in-state may match.
    fn entry(&self) -> Option<State> {
        (!self.plain).then(|| self.lts.initial())
    }

    /// The source and the target of the transition at this position.
    pub(super) fn ends(&self, edge: u32) -> [State; 2] {
        let source = self.lts.offsets().partition_point(|&start| start <= edge) - 1;
        [source as State, self.lts.edges()[edge as usize].target]
    }

    pub(super) fn labels_of(&self, image: &Image) -> Vec<Label> {
        image.edges.iter().map(|&edge| self.lts.edges()[edge as usize].label).collect()
    }

    /// The states with these degrees. One whose in-degree matters is not initial either, since that is a way in.
    fn with_degrees(&self, (entering, leaving): Degrees) -> FixedBitSet {
        let in_degrees = || {
            let mut degrees = memory::zeroed::<u32>(self.lts.state_count());
            self.lts.edges().iter().for_each(|edge| degrees[edge.target as usize] += 1);
            degrees
        };
        let entering = entering.map(|degree| (degree, self.in_degrees.get_or_init(in_degrees)));
        let mut states = FixedBitSet::with_capacity(self.lts.state_count());
        for state in self.lts.states() {
            let is_entered_so = entering.is_none_or(|(degree, all)| {
                all[state as usize] as usize == degree && Some(state) != self.entry()
            });
            states.set(
                state as usize,
                is_entered_so && leaving.is_none_or(|degree| self.lts.row(state).len() == degree),
            );
        }
        states
    }

    /// The position and the source of each transition into `state`.
    pub(super) fn incoming(&self, state: State) -> impl Iterator<Item = (u32, State)> {
        let incoming = self.incoming.get_or_init(|| {
            let turned = (0..).zip(self.lts.transitions());
            let turned = turned.map(|(position, (source, edge))| {
                (edge.target, Edge { label: Label(position), target: source })
            });
            Lts::from_transitions(0, self.lts.state_count(), Default::default(), turned)
        });
        incoming.outgoing(state).iter().map(|edge| (edge.label.0, edge.target))
    }

    pub(super) fn rejection(&self, rule: &Rule, image: &Image) -> Option<Rejection> {
        let left = || rule.marked(|mark| mark != Mark::New);
        let outside = |edge: &u32| !image.edges.contains(edge);
        left().find_map(|state| {
            let (mark, at) = (rule.states[state].mark, image.states[state]);
            let twin = left().find(|&other| {
                other < state && image.states[other] == at && !may_share(rule, state, other)
            });
            let entered = || {
                self.incoming(at)
                    .map(|(edge, _)| edge)
                    .find(outside)
                    .map(|edge| Rejection::Entered(state, edge))
            };
            let initial = (Some(at) == self.entry()).then_some(Rejection::Initial(state));
            let exit = self
                .lts
                .row(at)
                .map(|edge| edge as u32)
                .find(outside)
                .map(|edge| Rejection::Left(state, edge));
            (twin.map(|other| Rejection::Identified(other, state)))
                .or_else(|| if mark.is_in() { None } else { initial.or_else(entered) })
                .or(exit.filter(|_| !mark.is_exit()))
        })
    }
}

fn may_share(rule: &Rule, a: usize, b: usize) -> bool {
    rule.states[a].mark == Mark::Glue && rule.states[b].mark == Mark::Glue
}

/// Where the states and the left transitions of a rule lie in a graph.
#[derive(Clone)]
pub(super) struct Image {
    pub(super) states: Vec<State>,
    pub(super) edges: Vec<u32>,
}

/// What the search does after an image.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Continue,
    /// Skips the other images that agree with this one up to the choice for this left transition.
    Abandon(usize),
    Stop,
}

/// One choice of the search.
#[derive(Clone, Copy)]
enum Choice {
    /// Any state, for one that no transition ties to those placed so far.
    Anywhere(usize),
    /// A transition out of its placed source; true if that places its target.
    Forward(usize, bool),
    /// A transition into its placed target, which places its source.
    Backward(usize),
}

/// What the match conditions ask of the image of one state, given the states placed before it.
#[derive(Default)]
struct Demands {
    /// Images of left transitions are distinct, so a state has none from outside the match just if its degree is the pattern's.
    among: Option<Rc<FixedBitSet>>,
    distinct_from: Vec<usize>,
}

pub(super) struct Search<'a> {
    graph: &'a Graph<'a>,
    rule: &'a Rule,
    plan: Vec<Choice>,
    demands: Vec<Demands>,
    /// For each left transition, the labels that its image may have.
    fits: Vec<FixedBitSet>,
    shares_transitions: bool,
}

struct Run<'a, Visit> {
    image: Image,
    visit: Visit,
    expect: &'a dyn Fn(State, usize),
    budget: &'a Budget,
    tries: u64,
    overrun: Option<Limit>,
}

impl<'a> Search<'a> {
    /// A search for matches, or without `conditions` for every image with the right labels.
    pub(super) fn new(
        graph: &'a Graph<'a>,
        rule: &'a Rule,
        alphabet: &mut impl Alphabet,
        conditions: bool,
    ) -> Self {
        let labels = graph.lts.labels();
        let fits = (0..rule.left.len()).map(|arrow| {
            let mut fitting = FixedBitSet::with_capacity(labels.count());
            fitting.extend(
                labels
                    .iter()
                    .filter(|&(label, _)| alphabet.may_fit(arrow, label))
                    .map(|(label, _)| label.index()),
            );
            fitting
        });
        let (plan, order) = plan(rule);
        let mut suitable = FxHashMap::default();
        let mut demands: Vec<Demands> = rule.states.iter().map(|_| Demands::default()).collect();
        for (position, &state) in order.iter().enumerate().filter(|_| conditions) {
            let mark = rule.states[state].mark;
            let degrees = (
                (!mark.is_in())
                    .then(|| rule.left.iter().filter(|arrow| arrow.target == state).count()),
                (!mark.is_exit())
                    .then(|| rule.left.iter().filter(|arrow| arrow.source == state).count()),
            );
            demands[state] = Demands {
                among: (mark != Mark::Glue).then(|| {
                    suitable
                        .entry(degrees)
                        .or_insert_with(|| Rc::new(graph.with_degrees(degrees)))
                        .clone()
                }),
                distinct_from: order[..position]
                    .iter()
                    .copied()
                    .filter(|&other| !may_share(rule, state, other))
                    .collect(),
            };
        }
        Search { graph, rule, plan, demands, fits: fits.collect(), shares_transitions: false }
    }

    /// Whether to visit images in which two left transitions coincide. None of those is a match.
    pub(super) fn sharing_transitions(self, shares_transitions: bool) -> Self {
        Search { shares_transitions, ..self }
    }

    /// Visits the images in a fixed order.
    pub(super) fn run(
        &self,
        budget: &Budget,
        visit: impl FnMut(&Image) -> Flow,
    ) -> Result<(), Limit> {
        self.run_expecting(budget, &|_, _| {}, visit)
    }

    /// Tells `expect` a state and a transition that may be in one of the next images.
    pub(super) fn run_expecting(
        &self,
        budget: &Budget,
        expect: &dyn Fn(State, usize),
        visit: impl FnMut(&Image) -> Flow,
    ) -> Result<(), Limit> {
        if self.plan.is_empty() || self.fits.iter().any(FixedBitSet::is_clear) {
            return Ok(());
        }
        let image = Image {
            states: vec![0; self.rule.states.len()],
            edges: vec![u32::MAX; self.rule.left.len()],
        };
        let mut run = Run { image, visit, expect, budget, tries: 0, overrun: None };
        self.extend(0, &mut run);
        run.overrun.map_or(Ok(()), Err)
    }

    fn extend(&self, depth: usize, run: &mut Run<impl FnMut(&Image) -> Flow>) -> Flow {
        run.tries += 1;
        if run.tries.is_multiple_of(1 << 22)
            && let Err(limit) = run.budget.report("matching", 0, 0).and(run.budget.check())
        {
            run.overrun = Some(limit);
            return Flow::Stop;
        }
        let lts = self.graph.lts;
        match self.plan.get(depth) {
            None => (run.visit)(&run.image),
            Some(&Choice::Anywhere(state)) => {
                let mut flows = lts.states().map(|at| {
                    if at.is_multiple_of(LOOK_AHEAD) && lts.state_count() > CACHED_STATES {
                        self.look_ahead(at, depth, run.expect);
                    }
                    if self.place(state, at, &mut run.image) {
                        self.extend(depth + 1, run)
                    } else {
                        Flow::Continue
                    }
                });
                flows.find(|&flow| flow != Flow::Continue).unwrap_or(Flow::Continue)
            }
            Some(&Choice::Forward(arrow, places)) => {
                let (source, target) = (self.rule.left[arrow].source, self.rule.left[arrow].target);
                let options = lts
                    .row(run.image.states[source])
                    .map(|edge| (edge as u32, lts.edges()[edge].target));
                self.choose(depth, arrow, (target, places), options, run)
            }
            Some(&Choice::Backward(arrow)) => {
                let (source, target) = (self.rule.left[arrow].source, self.rule.left[arrow].target);
                self.choose(
                    depth,
                    arrow,
                    (source, true),
                    self.graph.incoming(run.image.states[target]),
                    run,
                )
            }
        }
    }

    /// Tries each of `options`, a transition with its far end, as the image of `arrow`.
    fn choose(
        &self,
        depth: usize,
        arrow: usize,
        (far_end, places): (usize, bool),
        options: impl Iterator<Item = (u32, State)>,
        run: &mut Run<impl FnMut(&Image) -> Flow>,
    ) -> Flow {
        for (edge, at) in options {
            let image = &mut run.image;
            if self.fits[arrow].contains(self.graph.lts.edges()[edge as usize].label.index())
                && (self.shares_transitions || !image.edges.contains(&edge))
                && if places { self.place(far_end, at, image) } else { image.states[far_end] == at }
            {
                image.edges[arrow] = edge;
                let flow = self.extend(depth + 1, run);
                run.image.edges[arrow] = u32::MAX;
                if flow != Flow::Continue && flow != Flow::Abandon(arrow) {
                    return flow;
                }
            }
        }
        Flow::Continue
    }

    fn place(&self, state: usize, at: State, image: &mut Image) -> bool {
        let demands = &self.demands[state];
        image.states[state] = at;
        demands.among.as_ref().is_none_or(|states| states.contains(at as usize))
            && demands.distinct_from.iter().all(|&other| image.states[other] != at)
    }

    /// Fetches what lies up to two steps beyond the next few states together, since in a large LTS each is a cache miss.
    fn look_ahead(&self, from: State, depth: usize, expect: &dyn Fn(State, usize)) {
        let lts = self.graph.lts;
        let [Choice::Forward(first, _), Choice::Forward(second, _), ..] = self.plan[depth + 1..]
        else {
            return;
        };
        if self.rule.left[second].source != self.rule.left[first].target {
            return;
        }
        let last = from.saturating_add(LOOK_AHEAD).min(lts.states().end) - 1;
        let edges = &lts.edges()[lts.row(from).start..lts.row(last).end];
        let fitting = edges.iter().filter(|edge| self.fits[first].contains(edge.label.index()));
        let targets: Vec<State> = fitting.map(|edge| edge.target).collect();
        targets.iter().for_each(|&target| memory::prefetch(lts.offsets(), target as usize));
        targets.iter().for_each(|&target| memory::prefetch(lts.edges(), lts.row(target).start));
        for target in targets {
            let start = lts.row(target).start;
            expect(target, start);
            lts.outgoing(target).first().inspect(|edge| expect(edge.target, start));
        }
    }
}

/// The choices, forwards wherever possible, and the order in which they place the left states.
fn plan(rule: &Rule) -> (Vec<Choice>, Vec<usize>) {
    let (mut plan, mut placed) = (Vec::new(), Vec::new());
    let mut is_placed = vec![false; rule.states.len()];
    let mut open: Vec<usize> = (0..rule.left.len()).collect();
    loop {
        let forward = open.iter().position(|&arrow| is_placed[rule.left[arrow].source]);
        let backward = || open.iter().position(|&arrow| is_placed[rule.left[arrow].target]);
        let (choice, state) = if let Some(next) = forward {
            let arrow = open.remove(next);
            (Choice::Forward(arrow, !is_placed[rule.left[arrow].target]), rule.left[arrow].target)
        } else if let Some(next) = backward() {
            let arrow = open.remove(next);
            (Choice::Backward(arrow), rule.left[arrow].source)
        } else {
            let sources = open.iter().map(|&arrow| rule.left[arrow].source);
            let Some(state) = sources
                .chain(rule.marked(|mark| mark != Mark::New))
                .find(|&state| !is_placed[state])
            else {
                return (plan, placed);
            };
            (Choice::Anywhere(state), state)
        };
        plan.push(choice);
        if !std::mem::replace(&mut is_placed[state], true) {
            placed.push(state);
        }
    }
}
