//! Two rules side by side: their states in one numbering, and their metavariables told apart.

use crate::critical::Clash;
use crate::critical::shape::{self, World};
use crate::critical::unify::{Unifier, size};
use crate::rewrite::independence::{HOLDS, LEADS_IN, Use, clash, use_of};
use crate::slco::{bound_by_channels, ends};
use crate::{Action, Arrow, Mark, Question, Rule, RuleSystem, Side, terms};
use reglue_lts::Term;
use reglue_slco::syntax::Channel;

/// What two matches have in common, if the rule system replaces channels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::critical) enum Meeting {
    /// They belong to one application, to the same channels.
    OneInstance,
    /// They belong to two, on channels of their own.
    TwoInstances,
}

pub(super) struct Pair<'a> {
    pub(super) world: World,
    pub(super) rules: [&'a Rule; 2],
    /// The pattern of each that is glued.
    pub(super) sides: [Side; 2],
    /// Whether swapping the two matches gives the same conflict.
    pub(super) is_symmetric: bool,
    /// The transitions of each rule, on each side.
    pub(super) shapes: [[Vec<Term>; 2]; 2],
    /// For each state; those of the second rule come after those of the first.
    pub(super) marks: Vec<Mark>,
    pub(super) uses: Vec<Use>,
    /// Terms that are never equal where both rules match.
    distinct: Vec<[Term; 2]>,
    pub(super) size: usize,
}

impl<'a> Pair<'a> {
    /// `None` if they never apply to one machine.
    pub(super) fn new(
        system: &'a RuleSystem,
        world: World,
        indices: [usize; 2],
        side: Side,
        meeting: Meeting,
    ) -> Option<Self> {
        let rules = indices.map(|rule| &system.rules[rule]);
        let is_one = meeting == Meeting::OneInstance;
        if is_one && rules[0].host != rules[1].host {
            return None;
        }
        let [first, second] = rules.map(|rule| shape::of_rule(rule, world));
        let given = bound_by_channels(&system.additions);
        let all = first.iter().chain(&second).flatten();
        let taken: Vec<&str> = all.clone().flat_map(terms::holes).chain(given.clone()).collect();
        let suffix = (2..).map(|number| format!("_{number}"));
        let suffix = suffix.clone().find(|end| !taken.iter().any(|name| name.contains(end)))?;
        let apart = |term: &Term| {
            shape::renamed(term, &|name| match name.strip_suffix("...") {
                _ if is_one && given.contains(&name) => name.to_owned(),
                Some(list) => format!("{list}{suffix}..."),
                None => format!("{name}{suffix}"),
            })
        };
        let renamed = second.each_ref().map(|side| side.iter().map(apart).collect::<Vec<_>>());

        let (replaced, added) = (&system.additions.replaced, &system.additions.channels);
        let mut distinct = Vec::new();
        for mine in ports(replaced, rules[0]).chain(ports(added, rules[0]).filter(|_| !is_one)) {
            let others = ports(replaced, rules[1]).map(|port| apart(&port));
            let others = others.filter(|other| !is_one || *other != mine);
            distinct.extend(others.map(|other| [mine.clone(), other]));
        }
        for (rule, shapes) in rules.iter().zip([&first[0], &renamed[0]]) {
            let visible = rule.left.iter().zip(shapes);
            let visible = visible.filter(|(arrow, _)| matches!(arrow.action, Action::Label(_)));
            distinct.extend(visible.map(|(_, label)| [label.clone(), terms::of_label("tau")]));
        }
        if side == Side::Left {
            distinct.extend(opposed_conditions(rules).map(|[a, b]| [a, apart(&b)]));
        }
        let states =
            rules.into_iter().flat_map(|rule| (0..rule.states.len()).map(move |at| (rule, at)));
        let (marks, uses): (_, Vec<Use>) =
            states.map(|(rule, at)| (rule.states[at].mark, use_of(rule, at))).unzip();
        Some(Pair {
            world,
            rules,
            sides: [side, Side::Left],
            is_symmetric: indices[0] == indices[1] && side == Side::Left && is_one,
            size: uses.len() + all.map(size).sum::<usize>(),
            shapes: [first, renamed],
            marks,
            uses,
            distinct,
        })
    }

    /// How many transitions each glued pattern has.
    pub(super) fn steps(&self) -> [usize; 2] {
        [0, 1].map(|who| self.rules[who].pattern(self.sides[who]).len())
    }

    /// The number of a rule's first state.
    pub(super) fn base(&self, who: usize) -> usize {
        who * self.rules[0].states.len()
    }

    /// The source and target of a transition of one rule.
    pub(super) fn ends(&self, who: usize, arrow: &Arrow) -> [usize; 2] {
        [arrow.source, arrow.target].map(|state| self.base(who) + state)
    }

    /// The states of one pattern of a rule.
    pub(super) fn states(&self, who: usize, side: Side) -> impl Iterator<Item = usize> {
        let absent = if side == Side::Left { Mark::New } else { Mark::Deleted };
        self.rules[who].marked(move |mark| mark != absent).map(move |state| self.base(who) + state)
    }

    /// A state of each glued pattern, which independent matches cannot share.
    pub(super) fn clashing_states(&self) -> impl Iterator<Item = [usize; 2]> {
        let firsts = self.states(0, self.sides[0]);
        let all = firsts.flat_map(|a| self.states(1, Side::Left).map(move |b| [a, b]));
        all.filter(|&[a, b]| {
            let is_mirrored = self.is_symmetric && a > b - self.base(1);
            !is_mirrored && self.clash([a, b]).is_some()
        })
    }

    /// The kind of clash, if independent matches cannot share these states.
    pub(super) fn clash(&self, states: [usize; 2]) -> Option<fn(usize) -> Clash> {
        let [a, b] = states.map(|state| self.uses[state]);
        match clash(a, b) | clash(b, a) {
            0 => None,
            bits if bits & HOLDS != 0 => Some(Clash::Deleted),
            bits if bits & LEADS_IN != 0 => Some(Clash::Entered),
            _ => Some(Clash::Left),
        }
    }

    pub(super) fn allows(&self, unifier: &Unifier) -> bool {
        self.distinct.iter().all(|[a, b]| unifier.resolve(a) != unifier.resolve(b))
    }
}

/// The ports at which these channels meet the object of `rule`.
fn ports(channels: &[Channel], rule: &Rule) -> impl Iterator<Item = Term> {
    let object = rule.host.as_ref().map(|host| &host.object);
    let own = ends(channels).filter(move |end| Some(&end.object.text) == object);
    own.map(|end| shape::of_name(&end.port.text))
}

/// The arguments of each question that one rule needs answered "yes" and the other "no".
fn opposed_conditions([first, second]: [&Rule; 2]) -> impl Iterator<Item = [Term; 2]> {
    let pairs = first.conditions.iter().flat_map(|a| second.conditions.iter().map(move |b| [a, b]));
    let opposed = pairs.filter(|[a, b]| {
        a.question == b.question && a.negated != b.negated && a.question != Question::Simplified
    });
    opposed.map(|both| {
        both.map(|condition| {
            let arguments = condition.arguments.iter().map(|name| shape::of_name(name));
            Term::Node(String::new(), arguments.collect())
        })
    })
}
