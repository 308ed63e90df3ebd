//! Two systems side by side in one, with their labels matched by name.

use crate::reachable;
use reglue_base::{Budget, Limit};
use reglue_lts::{Edge, Label, Labels, Lts, State, action_key, memory};
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The first spelling of each action.
#[derive(Default)]
struct Spellings<'a>(FxHashMap<Cow<'a, str>, &'a str>);

impl<'a> Spellings<'a> {
    fn first(&mut self, name: &'a str) -> &'a str {
        self.0.entry(action_key(name)).or_insert(name)
    }
}

/// The system with one label for each action.
pub(crate) fn one_spelling(lts: Cow<Lts>) -> Cow<Lts> {
    let mut spellings = Spellings::default();
    if lts.labels().iter().all(|(_, name)| spellings.first(name) == name) {
        return lts;
    }
    let labels = lts.labels().clone();
    let mut spellings = Spellings::default();
    let first: FxHashMap<&str, &str> =
        labels.iter().map(|(_, name)| (name, spellings.first(name))).collect();
    Cow::Owned(lts.into_owned().relabel(|name| first[name]))
}

/// One system that holds what `a` and `b` reach, and their initial states in it.
pub(crate) fn of_reachable_parts(
    a: Cow<Lts>,
    b: Cow<Lts>,
    budget: &Budget,
) -> Result<(Lts, [State; 2]), Limit> {
    const WORTH_THREADS: usize = 100_000;
    let (a, b) = if a.edges().len().min(b.edges().len()) < WORTH_THREADS {
        (reachable::part(a, budget), reachable::part(b, budget))
    } else {
        rayon::join(|| reachable::part(a, budget), || reachable::part(b, budget))
    };
    let (a, b) = (a?, b?);
    let (states, transitions) =
        (a.state_count() + b.state_count(), a.edges().len() + b.edges().len());
    if states.max(transitions) as u64 > Lts::CAPACITY {
        let most = Lts::CAPACITY;
        return Err(Limit::Size(format!(
            "the two systems together have more than {most} states or transitions"
        )));
    }
    budget.reserve(reachable::bytes(&a).max(reachable::bytes(&b)))?;
    let (mut labels, mut spellings) = (Labels::default(), Spellings::default());
    let [in_a, in_b]: [Vec<Label>; 2] = [&a, &b].map(|lts| {
        lts.labels().iter().map(|(_, name)| labels.intern(spellings.first(name))).collect()
    });
    let (mut offsets, mut edges) =
        (memory::with_capacity(states + 1), memory::with_capacity(transitions));
    offsets.push(0);
    let initials = [(a, in_a), (b, in_b)].map(|(lts, shared)| {
        let (first_state, first_edge) = (offsets.len() as State - 1, edges.len() as u32);
        offsets.extend(lts.offsets()[1..].iter().map(|offset| offset + first_edge));
        edges.extend(lts.edges().iter().map(|edge| Edge {
            label: shared[edge.label.index()],
            target: edge.target + first_state,
        }));
        first_state
    });
    Ok((Lts::from_rows(0, labels, offsets, edges), initials))
}
