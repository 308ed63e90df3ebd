//! What a property is evaluated on.

use crate::action::Action;
use fixedbitset::FixedBitSet;
use reglue_lts::{Edge, Lts, Term};
use std::sync::OnceLock;

/// An LTS, with what properties need to know of its states and transitions. Several properties can share one.
pub struct System<'a> {
    pub(crate) lts: &'a Lts,
    pub(crate) predicates: &'a [FixedBitSet],
    movers: Option<&'a Movers>,
    labels: OnceLock<Vec<Vec<Term>>>,
    reversed: OnceLock<Lts>,
    past: OnceLock<Lts>,
}

/// Which machines take part in each transition, for fairness.
#[derive(Clone, Debug, Default)]
pub struct Movers {
    /// How many machines there are.
    pub machine_count: usize,
    /// The machines of each kind of step.
    pub kinds: Vec<Vec<usize>>,
    /// The kind of each transition, in the order of [`Lts::edges`].
    pub kind_of_edge: Vec<u32>,
}

impl Movers {
    pub(crate) fn of(&self, edge: usize) -> &[usize] {
        self.kind_of_edge.get(edge).map_or(&[], |&kind| &self.kinds[kind as usize])
    }
}

impl<'a> System<'a> {
    /// An LTS, and for each of [`Properties::predicates`](crate::Properties::predicates) the states where it is true.
    pub fn new(lts: &'a Lts, predicates: &'a [FixedBitSet]) -> Self {
        System {
            lts,
            predicates,
            movers: None,
            labels: OnceLock::new(),
            reversed: OnceLock::new(),
            past: OnceLock::new(),
        }
    }

    /// Says which machines move where. Without it, no run is unfair to a machine.
    pub fn with_movers(self, movers: &'a Movers) -> Self {
        System { movers: Some(movers), ..self }
    }

    pub(crate) fn movers(&self) -> &'a Movers {
        static NONE: Movers =
            Movers { machine_count: 0, kinds: Vec::new(), kind_of_edge: Vec::new() };
        self.movers.unwrap_or(&NONE)
    }

    pub(crate) fn labels_that_satisfy(&self, action: &Action) -> Vec<bool> {
        if let Action::Constant(value) = action {
            return vec![*value; self.lts.labels().count()];
        }
        let parse = || self.lts.labels().iter().map(|(_, label)| Term::parse_bag(label)).collect();
        self.labels.get_or_init(parse).iter().map(|label| action.holds(label)).collect()
    }

    #[inline]
    pub(crate) fn reversed(&self) -> &Lts {
        self.reversed.get_or_init(|| self.lts.reversed())
    }

    /// The transitions of the reachable states, turned round: the past of a state is only what can lead to it.
    #[inline]
    pub(crate) fn past(&self) -> &Lts {
        self.past.get_or_init(|| {
            let lts = self.lts;
            let mut reached = FixedBitSet::with_capacity(lts.state_count());
            reached.insert(lts.initial() as usize);
            // A sweep in the order of the states, which is mostly that of a search, with a stack for those behind it.
            let mut behind = Vec::new();
            for front in lts.states() {
                behind.extend(reached.contains(front as usize).then_some(front));
                while let Some(state) = behind.pop() {
                    let targets = lts.outgoing(state).iter().map(|edge| edge.target);
                    behind.extend(
                        targets.filter(|&target| !reached.put(target as usize) && target < front),
                    );
                }
            }
            let live = lts.transitions().filter(|(source, _)| reached.contains(*source as usize));
            let turned = live.map(|(source, edge)| (edge.target, Edge { target: source, ..edge }));
            Lts::from_transitions(lts.initial(), lts.state_count(), lts.labels().clone(), turned)
        })
    }
}
