//! A few paths that between them take every transition that can be taken.
//!
//! Each path goes on greedily to the nearest edge that does something new, for as long as one can be reached.

use reglue_base::{Budget, Limit, Result};
use reglue_explore::{Action, Options, Searched};
use reglue_lts::{Lts, State};
use reglue_slco::{Model, Site};
use rustc_hash::{FxHashMap, FxHashSet};

/// Paths from the initial state. Each step is its position among the transitions out of its source.
pub type Paths = Vec<Vec<usize>>;

/// A transition of a machine of an object that is never taken to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Untaken {
    /// The position of the machine in [`Layout::instances`](reglue_slco::Layout::instances).
    pub instance: usize,
    /// The position of the transition in the machine.
    pub transition: usize,
    /// The position of its first statement that never fires.
    pub statement: usize,
}

/// Paths that fire every statement that can fire, in each object, and the transitions that they cannot complete.
pub fn statements(
    model: &Model,
    options: &Options,
    budget: &Budget,
) -> Result<Searched<(Paths, Vec<Untaken>)>> {
    // With its number for a label, each edge tells which step it is.
    let mut program = model.program().clone();
    program
        .steps
        .iter_mut()
        .for_each(|step| step.action = Action::new(step.origin.to_string(), []));
    let lts = match reglue_explore::build(&program, &[], options, budget)? {
        Ok(space) => space.lts,
        Err(error) => return Ok(Err(error)),
    };
    let mut goals: FxHashMap<(usize, usize, usize), usize> = FxHashMap::default();
    let mut goal = |site: Site| {
        let next = goals.len();
        *goals.entry((site.instance, site.transition_index, site.statement_index)).or_insert(next)
    };
    let mut goals_of = |step: &str| {
        step.parse().map_or(Vec::new(), |step| model.sites(step).map(&mut goal).collect())
    };
    let by_label: Vec<Vec<usize>> = lts.labels().iter().map(|(_, step)| goals_of(step)).collect();
    let (paths, met) = tour(
        &lts,
        goals.len(),
        |edge| by_label[lts.edges()[edge].label.index()].iter().copied(),
        budget,
    )?;

    let fired: FxHashSet<_> =
        goals.into_iter().filter(|&(_, goal)| met[goal]).map(|(site, _)| site).collect();
    let mut untaken = Vec::new();
    for (instance, laid_out) in model.layout().instances.iter().enumerate() {
        let machine = &model.syntax().classes[laid_out.class].machines[laid_out.machine];
        for (transition, written) in machine.transitions.iter().enumerate() {
            let stuck = (0..written.statements.len().max(1))
                .find(|&at| !fired.contains(&(instance, transition, at)));
            untaken.extend(stuck.map(|statement| Untaken { instance, transition, statement }));
        }
    }
    Ok(Ok((paths, untaken)))
}

/// Paths that take every reachable edge, and whether they take each of [`Lts::edges`].
pub fn edges(lts: &Lts, budget: &Budget) -> Result<(Paths, Vec<bool>)> {
    Ok(tour(lts, lts.edges().len(), std::iter::once, budget)?)
}

/// A breadth-first search that can be started again cheaply.
struct Search<'a> {
    lts: &'a Lts,
    /// In the order of their discovery, each with the position here of the state, and the edge, that led to it.
    found: Vec<(State, u32, u32)>,
    seen: Vec<bool>,
    /// The position in `found` of the state whose edges are next.
    next: usize,
    /// How many of that state's edges were offered already.
    offered: usize,
}

impl<'a> Search<'a> {
    fn new(lts: &'a Lts) -> Self {
        Search { lts, found: Vec::new(), seen: vec![false; lts.state_count()], next: 0, offered: 0 }
    }

    fn start(&mut self, state: State) {
        self.found.drain(..).for_each(|(state, ..)| self.seen[state as usize] = false);
        self.found.push((state, 0, 0));
        (self.seen[state as usize], self.next, self.offered) = (true, 0, 0);
    }

    /// A shortest way to, and over, the next edge that is `wanted`, among the first `effort` edges that it looks at.
    fn next(&mut self, mut effort: usize, wanted: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
        loop {
            let Some(edge) = self.lts.row(self.found.get(self.next)?.0).nth(self.offered) else {
                (self.next, self.offered) = (self.next + 1, 0);
                continue;
            };
            (self.offered, effort) = (self.offered + 1, effort.checked_sub(1)?);
            let target = self.lts.edges()[edge].target;
            if !std::mem::replace(&mut self.seen[target as usize], true) {
                self.found.push((target, self.next as u32, edge as u32));
            }
            if wanted(edge) {
                let back =
                    std::iter::successors(Some(self.next), |&at| Some(self.found[at].1 as usize));
                let mut way: Vec<usize> =
                    back.take_while(|&at| at != 0).map(|at| self.found[at].2 as usize).collect();
                way.reverse();
                way.push(edge);
                return Some(way);
            }
        }
    }
}

/// Paths that meet every goal that a reachable edge has, and whether each goal is met.
fn tour<Goals: Iterator<Item = usize>>(
    lts: &Lts,
    goals: usize,
    goals_of: impl Fn(usize) -> Goals,
    budget: &Budget,
) -> std::result::Result<(Paths, Vec<bool>), Limit> {
    // A path ends when nothing new is near, so all the looking ahead costs a fixed multiple of the LTS.
    let effort = (64 * lts.edges().len() / goals.max(1)).max(4096);
    budget.reserve(26 * lts.state_count() as u64)?;
    let (mut met, mut paths, mut steps) = (vec![false; goals], Vec::new(), 0);
    let (mut from_start, mut onward) = (Search::new(lts), Search::new(lts));
    from_start.start(lts.initial());
    while let Some(mut way) =
        from_start.next(usize::MAX, |edge| goals_of(edge).any(|goal| !met[goal]))
    {
        let (mut path, mut state) = (Vec::new(), lts.initial());
        loop {
            for edge in way {
                goals_of(edge).for_each(|goal| met[goal] = true);
                path.push(edge - lts.row(state).start);
                state = lts.edges()[edge].target;
            }
            budget.report("covering", lts.state_count() as u64, (steps + path.len()) as u64)?;
            onward.start(state);
            match onward.next(effort, |edge| goals_of(edge).any(|goal| !met[goal])) {
                Some(further) => way = further,
                None => break,
            }
        }
        steps += path.len();
        paths.push(path);
    }
    Ok((paths, met))
}
