//! A rule system: rules, the laws that link them, and what it adds to a model.

use crate::slco::graph::Taken;
use crate::{Action, Arrow, Condition, Renaming, Rule, Side};
use petgraph::unionfind::UnionFind;
use reglue_base::Location;
use reglue_lts::Term;
use reglue_slco::syntax::{Channel, Class, Name};
use std::collections::BTreeMap;

/// A rule or an added process, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Member {
    /// In [`RuleSystem::rules`].
    Rule(usize),
    /// In [`RuleSystem::processes`].
    Process(usize),
}

/// Actions of distinct members that fire together.
#[derive(Clone, Debug)]
pub struct LawPattern {
    /// Each member with its action.
    pub participants: Vec<(Member, Term)>,
    /// The label of the joint step.
    pub result: Term,
    /// Where it was written.
    pub at: Location,
}

/// A process that a transformation adds to a network. It starts in state 0.
#[derive(Clone, Debug)]
pub struct AddedProcess {
    /// Its name.
    pub name: String,
    /// Each state's name, with the metavariables whose values it remembers.
    pub states: Vec<(String, Vec<String>)>,
    /// Its transitions, each silent or a label.
    pub arrows: Vec<Arrow>,
}

/// The channels that a transformation replaces in an SLCO model, and what it adds there.
#[derive(Clone, Debug, Default)]
pub struct Additions {
    /// Patterns for the channels that go, with every use of them.
    pub replaced: Vec<Channel>,
    /// New channels. One with the name of a replaced channel keeps that name.
    pub channels: Vec<Channel>,
    /// New objects, each with a class of its own.
    pub objects: Vec<Class>,
    /// Variables and machines for existing objects, each under the object's name or metavariable.
    pub extensions: Vec<Class>,
}

impl Additions {
    /// Whether the transformation only rewrites state machines.
    pub fn is_empty(&self) -> bool {
        self.replaced.is_empty()
            && self.channels.is_empty()
            && self.objects.is_empty()
            && self.extensions.is_empty()
    }

    /// Another name for each added channel that is `written` as one of these channels of a model is called.
    /// It would otherwise be taken to keep that channel's name, and so its labels.
    pub(crate) fn apart_from(
        &self,
        names: &[String],
        written: fn(&Name) -> &str,
    ) -> BTreeMap<String, String> {
        let added = self.channels.iter().map(|channel| &channel.name);
        let of_model: Vec<Name> = names.iter().map(Name::new).collect();
        let mut taken = Taken::of(added.clone().chain(&of_model));
        let clashes = added.map(written).filter(|added| names.iter().any(|name| name == added));
        clashes.map(|added| (added.to_owned(), taken.fresh(added).text)).collect()
    }
}

/// Rules that are applied at once, with their parameters filled in.
#[derive(Clone, Debug)]
pub struct RuleSystem {
    /// Its name.
    pub name: String,
    /// Where its name was written.
    pub at: Location,
    /// Its rules; an earlier one wins a conflict.
    pub rules: Vec<Rule>,
    /// The processes that it adds to a network.
    pub processes: Vec<AddedProcess>,
    /// How the left patterns' actions synchronise in the model.
    pub left_laws: Vec<LawPattern>,
    /// How the right patterns' actions and the added processes will.
    pub right_laws: Vec<LawPattern>,
    /// What it replaces in, and adds to, an SLCO model.
    pub additions: Additions,
    /// New labels that stand for old ones.
    pub renaming: Renaming,
}

impl RuleSystem {
    /// The laws of one side.
    pub fn laws(&self, side: Side) -> &[LawPattern] {
        match side {
            Side::Left => &self.left_laws,
            Side::Right => &self.right_laws,
        }
    }

    /// The actions of `member` that the laws of one side name, each with its law.
    pub(crate) fn in_laws(
        &self,
        side: Side,
        member: Member,
    ) -> impl Iterator<Item = (&LawPattern, &Term)> {
        let named = self
            .laws(side)
            .iter()
            .flat_map(|law| law.participants.iter().map(move |(who, term)| (law, who, term)));
        named.filter(move |(_, who, _)| **who == member).map(|(law, _, term)| (law, term))
    }

    /// Whether a law of either side names the rule with this index.
    pub fn is_in_laws(&self, rule: usize) -> bool {
        Side::BOTH.iter().any(|&side| self.in_laws(side, Member::Rule(rule)).next().is_some())
    }

    /// A member's name.
    pub fn name_of(&self, member: Member) -> &str {
        match member {
            Member::Rule(rule) => &self.rules[rule].name,
            Member::Process(process) => &self.processes[process].name,
        }
    }

    /// The transitions that a member has on one side.
    pub fn arrows_of(&self, member: Member, side: Side) -> &[Arrow] {
        match (member, side) {
            (Member::Rule(rule), _) => self.rules[rule].pattern(side),
            (Member::Process(_), Side::Left) => &[],
            (Member::Process(process), Side::Right) => &self.processes[process].arrows,
        }
    }

    /// The labels that its steps have in a model, but for those of opaque actions and statements.
    pub fn labels(&self, side: Side) -> Vec<Term> {
        let members = self.groups().concat();
        let local = members.iter().flat_map(|&member| {
            let is_local = move |term: &&Term| {
                !self.in_laws(side, member).any(|(_, named)| crate::terms::is_instance(named, term))
            };
            let labels = self.arrows_of(member, side).iter().filter_map(|arrow| {
                if let Action::Label(term) = &arrow.action { Some(term) } else { None }
            });
            labels.filter(is_local)
        });
        local
            .chain(self.laws(side).iter().map(|law| &law.result))
            .filter(|term| !crate::terms::is_tau(term))
            .cloned()
            .collect()
    }

    /// The same system for these channels alone, one for each that it replaces.
    pub fn for_channels(&self, names: &[String]) -> Self {
        let replaced = self.additions.replaced.iter().map(|old| old.name.text.clone());
        let mut chosen = self.additions.apart_from(names, |added| &added.text);
        chosen.extend(replaced.zip(names.iter().cloned()));
        let chosen = |written: &str| chosen.get(written);
        let mut system = self.clone();
        for channel in system.additions.replaced.iter_mut().chain(&mut system.additions.channels) {
            channel.name.text = chosen(&channel.name.text).unwrap_or(&channel.name.text).clone();
        }
        system.renaming = self.renaming.with_channels(|written| chosen(written).map(Term::leaf));
        system
    }

    /// Its renaming, for a model that is not known: an added channel may have any name.
    pub fn renaming_in_any_model(&self) -> Renaming {
        let is_added = |written: &str| {
            self.additions.channels.iter().any(|channel| channel.name.text == written)
        };
        let named = self.renaming.with_channels(|written| {
            is_added(written).then(|| Term::Hole(written.trim_start_matches('$').to_owned()))
        });
        let open = |label| crate::renaming::map_names(label, Term::clone);
        Renaming { pairs: named.pairs.iter().map(|(new, old)| (open(new), open(old))).collect() }
    }

    /// The conditions that a model must meet for the check to speak of it.
    pub fn conditions(&self) -> Vec<Condition> {
        let (for_slco, for_networks) = (
            crate::slco::needs_network(self).is_none(),
            crate::network::needs_slco(self).is_none(),
        );
        let has_partners = self.left_laws.iter().any(|law| law.participants.len() > 1);
        let renames_actions = self.renaming.actions().next().is_some()
            || self.additions.is_empty() && !self.renaming.pairs.is_empty();
        [
            (
                Condition::A1,
                for_networks
                    && self
                        .rules
                        .iter()
                        .flat_map(|rule| &rule.left)
                        .any(|arrow| matches!(arrow.action, Action::Label(_))),
            ),
            (Condition::A2, has_partners || !self.additions.replaced.is_empty()),
            (Condition::A3, renames_actions),
            (Condition::A4, for_slco),
            (Condition::A5, for_slco),
            (Condition::A6, for_slco),
            (Condition::A7, !self.additions.is_empty()),
        ]
        .into_iter()
        .filter_map(|(condition, applies)| applies.then_some(condition))
        .collect()
    }

    /// The members that laws link, group by group. Rules come first in each, in their order.
    pub fn groups(&self) -> Vec<Vec<Member>> {
        let rules = (0..self.rules.len()).map(Member::Rule);
        let members: Vec<Member> =
            rules.chain((0..self.processes.len()).map(Member::Process)).collect();
        if !self.additions.is_empty() && !members.is_empty() {
            return vec![members];
        }
        let position = |member| match member {
            Member::Rule(rule) => rule,
            Member::Process(process) => self.rules.len() + process,
        };
        let mut linked = UnionFind::new(members.len());
        for law in self.left_laws.iter().chain(&self.right_laws) {
            for pair in law.participants.windows(2) {
                linked.union(position(pair[0].0), position(pair[1].0));
            }
        }
        let mut groups: Vec<Vec<Member>> = Vec::new();
        let mut group_of = vec![None; members.len()];
        for member in members {
            let group = *group_of[linked.find_mut(position(member))].get_or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[group].push(member);
        }
        groups
    }
}

/// The indices of a group's rules.
pub(crate) fn rules_of(group: &[Member]) -> Vec<usize> {
    group
        .iter()
        .filter_map(|&member| if let Member::Rule(rule) = member { Some(rule) } else { None })
        .collect()
}
