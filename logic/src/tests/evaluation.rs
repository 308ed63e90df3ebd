//! The solver against the textbook.

use super::naive::{Naive, set_of};
use super::*;
use reglue_lts::random::{self, for_each_seed};

fn agrees(rng: &mut Rng, text: &str) {
    let properties = parse(text);
    let property = &properties.each()[0];
    for _ in 0..3 {
        let lts = random::lts(rng, 9, &LABELS);
        let predicates = random_sets(rng, &lts, 2);
        let expected = Naive { lts: &lts, predicates: &predicates, variables: vec![] }
            .states(&property.claim.formula);
        let system = System::new(&lts, &predicates);
        let solution = property.solve(&system, &Budget::default()).unwrap();
        assert_eq!(set_of(solution.states()), expected, "{text} on {lts:?}");
    }
}

/// Fixpoints in deep alternation, with backward steps and tests.
pub(super) fn tangle(rng: &mut Rng, depth: u32, bound: usize) -> String {
    let step =
        ["a", "b", "!a", "true", "~true", "~!b", "{ p }?.true", "(a + { q }?)*"][rng.usize(..8)];
    let less = depth.saturating_sub(1);
    match rng.u8(..8) {
        _ if bound < 3 && rng.u8(..4) > bound as u8 => format!(
            "({} X{bound}. {})",
            ["mu", "nu"][rng.usize(..2)],
            tangle(rng, depth, bound + 1)
        ),
        0 | 1 if depth == 0 || bound == 0 => "{ p }".into(),
        _ if depth == 0 && bound > 0 => format!("X{}", rng.usize(..bound)),
        0 | 1 => format!("({} && {})", tangle(rng, less, bound), tangle(rng, less, bound)),
        2 | 3 => format!("({} || {})", tangle(rng, less, bound), tangle(rng, less, bound)),
        4 | 5 => format!("[{step}]{}", tangle(rng, less, bound)),
        _ => format!("<{step}>{}", tangle(rng, less, bound)),
    }
}

#[test]
fn evaluation_agrees_with_iteration() {
    for_each_seed(2000, |rng| {
        let text = WORDS.formula(rng);
        agrees(rng, &text);
    });
}

#[test]
fn evaluation_agrees_with_iteration_under_alternation() {
    for_each_seed(3000, |rng| {
        let text = tangle(rng, 4, 0);
        agrees(rng, &text);
    });
}

#[test]
fn long_chains_need_no_recursion() {
    let lts: Lts =
        (0..200_000).map(|state| (state, "a", state + 1)).chain([(200_000, "b", 0)]).collect();
    assert!(holds("nu X. mu Y. [b]X && [!b]Y", &lts));
    assert!(holds("nu X. mu Y. <b>X || ([a]Y && <a>true)", &lts));
    assert!(holds("AG EF <b>true && !<true*.a>[true]false", &lts));
}

#[test]
fn unreachable_states_are_not_the_past() {
    assert!(holds(
        "[~true]false && [a][~b]false",
        &Lts::from_iter([(0, "a", 1), (2, "b", 1), (2, "b", 0)])
    ));
}
