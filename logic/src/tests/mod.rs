//! Tests of the whole crate, against definitions that are too slow for use.

mod actions;
mod evaluation;
mod evidence;
mod fairness;
mod language;
mod naive;
mod patterns;
mod relations;

use crate::random::Vocabulary;
use crate::{Properties, System};
use fastrand::Rng;
use fixedbitset::FixedBitSet;
use reglue_base::Budget;
use reglue_lts::Lts;

const LABELS: [&str; 6] = ["a", "b", "c", "d", "tau", "tau"];
const WORDS: Vocabulary = Vocabulary { actions: &["a", "b", "c"], predicates: &["{ p }", "{ q }"] };

fn parse(text: &str) -> Properties {
    Properties::parse_text(text).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// The sets of `{ p }`, `{ q }` and so on, in the order in which `properties` number them.
fn by_name(properties: &Properties, sets: &[FixedBitSet]) -> Vec<FixedBitSet> {
    let set = |name: &str| sets[usize::from(name.as_bytes()[0] - b'p')].clone();
    properties.predicates().iter().map(|predicate| set(predicate.place.text())).collect()
}

fn holds(text: &str, lts: &Lts) -> bool {
    parse(text).each()[0].holds(&System::new(lts, &[]), &Budget::default()).unwrap()
}

fn random_sets(rng: &mut Rng, lts: &Lts, count: usize) -> Vec<FixedBitSet> {
    let mut set = || {
        let mut states = FixedBitSet::with_capacity(lts.state_count());
        states.extend((0..lts.state_count()).filter(|_| rng.bool()));
        states
    };
    (0..count).map(|_| set()).collect()
}
