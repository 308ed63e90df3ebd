//! One way to glue two patterns, and the graph that it makes.

use super::pair::Pair;
use crate::critical::likeness::are_alike;
use crate::critical::unify::Unifier;
use crate::critical::{Clash, Overlap, OverlapState, Step, decode};
use crate::{Action, Arrow, Mark, Side};
use reglue_lts::Term;
use std::rc::Rc;

#[derive(Clone)]
pub(in crate::critical) struct Gluing<'a> {
    pub(super) pair: Rc<Pair<'a>>,
    /// For each state, the lowest one that it is identified with.
    class: Vec<usize>,
    /// For the transitions of the first pattern so far, the one of the second that each is.
    partners: Vec<Option<usize>>,
    unifier: Unifier,
}

impl<'a> Gluing<'a> {
    pub(super) fn apart(pair: Rc<Pair<'a>>) -> Self {
        let class = (0..pair.uses.len()).collect();
        Gluing { pair, class, partners: Vec::new(), unifier: Unifier::default() }
    }

    pub(super) fn size(&self) -> usize {
        self.pair.size + self.unifier.size()
    }

    pub(super) fn decided(&self) -> usize {
        self.partners.len()
    }

    pub(super) fn shared_steps(&self) -> usize {
        self.partners.iter().flatten().count()
    }

    fn glued(&self, who: usize) -> &'a [Arrow] {
        self.pair.rules[who].pattern(self.pair.sides[who])
    }

    /// `None` if the match conditions already rule that out.
    pub(super) fn with_next_step(&self, partner: Option<usize>) -> Option<Self> {
        let (pair, step) = (&*self.pair, self.decided());
        if partner.is_some() && self.partners.contains(&partner) {
            return None;
        }
        let mut next = self.clone();
        next.partners.push(partner);
        if let Some(other) = partner {
            let shapes = [&pair.shapes[0][pair.sides[0] as usize][step], &pair.shapes[1][0][other]];
            let [a, b] =
                [(0, step), (1, other)].map(|(who, at)| pair.ends(who, &self.glued(who)[at]));
            let fits = next.identify([a[0], b[0]])
                && next.identify([a[1], b[1]])
                && next.unifier.unify(shapes[0], shapes[1]);
            fits.then_some(())?;
        }
        next.spares(1).then_some(next)
    }

    pub(super) fn sharing_state(&self, states: [usize; 2]) -> Option<Self> {
        let mut next = Gluing { partners: vec![None; self.glued(0).len()], ..self.clone() };
        (next.identify(states) && next.spares(1)).then_some(next)
    }

    /// Within one pattern, only `glue` states may share an image.
    fn identify(&mut self, states: [usize; 2]) -> bool {
        let [a, b] = states.map(|state| self.class[state]);
        let (kept, gone) = (a.min(b), a.max(b));
        self.class.iter_mut().filter(|class| **class == gone).for_each(|class| *class = kept);
        [0, 1].into_iter().all(|who| {
            let members = || self.members(who, kept).map(|state| self.pair.marks[state]);
            members().count() < 2 || members().all(|mark| mark == Mark::Glue)
        })
    }

    fn members(&self, who: usize, class: usize) -> impl Iterator<Item = usize> {
        self.pair.states(who, self.pair.sides[who]).filter(move |&state| self.class[state] == class)
    }

    /// Whether the transitions that the other pattern has to itself keep clear of what this one's marks close.
    fn spares(&self, who: usize) -> bool {
        let (mut is_in, mut is_exit) = (vec![true; self.class.len()], vec![true; self.class.len()]);
        for state in self.pair.states(who, self.pair.sides[who]) {
            is_in[self.class[state]] &= self.pair.marks[state].is_in();
            is_exit[self.class[state]] &= self.pair.marks[state].is_exit();
        }
        let mut unshared = match who {
            0 => self.inverse(),
            _ => self.partners.clone(),
        }
        .into_iter()
        .zip(self.glued(1 - who))
        .filter(|(partner, _)| partner.is_none());
        unshared.all(|(_, arrow)| {
            let [source, target] = self.pair.ends(1 - who, arrow);
            is_exit[self.class[source]] && is_in[self.class[target]]
        })
    }

    /// For each transition of the second pattern, the one of the first that it is.
    fn inverse(&self) -> Vec<Option<usize>> {
        let mut inverse = vec![None; self.glued(1).len()];
        for (step, partner) in self.partners.iter().enumerate() {
            partner.iter().for_each(|&other| inverse[other] = Some(step));
        }
        inverse
    }

    /// Whether both patterns match, as two matches, and in the one order that counts.
    pub(super) fn is_conflict(&self) -> bool {
        let pair = &*self.pair;
        let is_one_match = || {
            self.partners.iter().enumerate().all(|(step, partner)| *partner == Some(step))
                && (pair.states(0, Side::Left))
                    .all(|state| self.class[state] == self.class[pair.base(1) + state])
        };
        let is_repeat = pair.is_symmetric && (self.partners > self.inverse() || is_one_match());
        !is_repeat && self.spares(0) && pair.allows(&self.unifier)
    }

    fn action(&self, who: usize, side: Side, step: usize) -> Option<Action> {
        let shape = self.unifier.resolve(&self.pair.shapes[who][side as usize][step]);
        decode::action(&shape, self.pair.world)
    }

    /// Whether its labels are known to have an instance.
    pub(in crate::critical) fn is_exact(&self) -> bool {
        let fits = |who: usize| {
            (0..self.glued(who).len()).all(|step| self.action(who, Side::Left, step).is_some())
        };
        !self.unifier.is_loose && fits(0) && fits(1)
    }

    /// Whether the two matches conflict with just the same others, and have the same result.
    pub(in crate::critical) fn is_interchangeable(&self) -> bool {
        let pair = &*self.pair;
        let claim = |who: usize, class: usize| {
            self.members(who, class).fold(0, |all, state| all | pair.uses[state])
        };
        let right = |who: usize| {
            let arrows = pair.rules[who].right.iter().enumerate();
            let edges = arrows.map(|(step, arrow)| {
                let [source, target] = pair.ends(who, arrow).map(|state| self.class[state]);
                // In a network, an opaque action keeps the model's laws and a local one does not.
                let is_local = matches!(arrow.action, Action::Label(_));
                Some((source, (self.action(who, Side::Right, step)?, is_local), target))
            });
            edges.collect::<Option<Vec<_>>>()
        };
        let matched = || [0, 1].into_iter().flat_map(|who| pair.states(who, Side::Left));
        let classes = || matched().map(|state| self.class[state]);
        pair.steps() == [self.shared_steps(); 2]
            && classes().all(|class| claim(0, class) == claim(1, class))
            && (right(0).zip(right(1)))
                .is_some_and(|(a, b)| are_alike([&a, &b], classes()) == Some(true))
    }

    /// The graph of two left patterns, and what they clash over.
    pub(in crate::critical) fn overlap(&self) -> (Overlap, Clash) {
        let overlap = self.before();
        let step = self.partners.iter().position(Option::is_some).map(Clash::Step);
        let state = || {
            let mut clashing = self.pair.clashing_states();
            let states = clashing.find(|&[a, b]| self.class[a] == self.class[b])?;
            let kind = self.pair.clash(states)?;
            overlap.matches[0].states[states[0]].map(kind)
        };
        let clash =
            step.or_else(state).expect("a conflict shares a transition or a clashing state");
        (overlap, clash)
    }

    /// The glued graph before either rule is applied. What the first rule would make is left out.
    pub(in crate::critical) fn before(&self) -> Overlap {
        let (pair, mut graph) = (&*self.pair, Overlap::default());
        let mut number = vec![None; self.class.len()];
        for (who, rule) in pair.rules.iter().enumerate() {
            graph.matches[who].states = vec![None; rule.states.len()];
            for state in pair.states(who, Side::Left) {
                let own = state - pair.base(who);
                if self.class[state] == state {
                    let name = rule.states[own].name.clone().unwrap_or_else(|| {
                        let earlier = rule.states[..own].iter().filter(|it| it.name.is_none());
                        format!("#{}", earlier.count() + 1)
                    });
                    let name = name + ["", "'"][who];
                    number[state] = Some(graph.states.len());
                    graph.states.push(OverlapState { name, is_in: true, is_exit: true });
                }
                graph.matches[who].states[own] = number[self.class[state]];
                if let Some(at) = number[self.class[state]] {
                    graph.states[at].is_in &= pair.marks[state].is_in();
                    graph.states[at].is_exit &= pair.marks[state].is_exit();
                }
            }
        }
        let inverse = self.inverse();
        for (who, rule) in pair.rules.iter().enumerate() {
            for (step, arrow) in rule.left.iter().enumerate() {
                let ends = pair.ends(who, arrow).map(|state| number[self.class[state]]);
                let shared = if who == 1 { inverse[step] } else { None };
                if let (None, [Some(source), Some(target)]) = (shared, ends) {
                    let action = self.action(who, Side::Left, step);
                    let action = action.unwrap_or_else(|| arrow.action.clone());
                    graph.matches[who].steps.push(graph.steps.len());
                    graph.steps.push(Step { source, action, target });
                } else if pair.sides[0] == Side::Left {
                    graph.matches[who].steps.extend(shared);
                } else {
                    continue;
                }
                let last = graph.matches[who].steps.last().map(|&at| &mut graph.steps[at].action);
                if let (Action::Label(_), Some(action)) = (&arrow.action, last)
                    && let Action::Opaque(visible @ Term::Hole(_)) = action
                {
                    *action = Action::Label(visible.clone());
                }
            }
        }
        graph
    }
}
