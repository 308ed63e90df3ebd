//! The choice of relation.

use super::*;
use crate::Sight;
use reglue_lts::Relation::{self, *};
use reglue_lts::random::{self, for_each_seed};

#[test]
fn known_formulas_land_in_their_rows() {
    let rows: [(Relation, &[&str]); 4] = [
        (
            Traces,
            &["[true*.a.(!b)*.c]false", "[true*.(a + b)]false && [(!a)*.b]false", "AG [a]false"],
        ),
        (
            Branching,
            &[
                "[true*.a.(!b)*]<(!b)*.b>true",
                "AG !p.M@s",
                "EF <a>true",
                "nu X. ([true*.a]false || ([c]false && [true]X))",
                "AG forall m, n: machines. m != n => !(m@s && n@s)",
            ],
        ),
        (
            DpBranching,
            &[
                "[true*]<true>true",
                "[true*.a]mu X. [!b]X && <true>true",
                "nu X. mu Y. [a]X && [!a]Y",
                "deadlock_free",
                "AF p.M@s",
                "<tau>@",
            ],
        ),
        (
            Strong,
            &[
                "<a>true",
                "[true*.a.b]false",
                "[true*.!a]false",
                "AG <a>true",
                "[true*]([a]false || [b]false)",
                "AG exists m: machines. [a]m@s",
            ],
        ),
    ];
    for (relation, formulas) in rows {
        for text in formulas {
            assert_eq!(parse(text).need().relation, relation, "{text}");
            assert!(parse(text).beyond_relations().is_none());
        }
    }
}

#[test]
fn the_reason_names_the_deciding_subformula() {
    assert_eq!(
        parse("[true*.a]false; [true*.a] % then\n <b>true").need().to_string(),
        "`<b>true` asks about the very next step, so a silent step in between can change it"
    );
    assert!(parse("true; fair AF p.M@s").beyond_relations().unwrap().reason.contains("fairness"));
    assert!(parse("AG [~a]false").beyond_relations().unwrap().reason.contains("backward"));
}

/// Many small systems side by side, so that some states are related by chance, and others by silent detours.
fn crowd(rng: &mut Rng) -> (Lts, Vec<FixedBitSet>) {
    let (mut transitions, mut values) = (Vec::new(), Vec::new());
    let variety = rng.u8(1..=4);
    for _ in 0..8 {
        let part = random::lts(rng, 4, &LABELS);
        let own: Vec<u8> = part.states().map(|_| rng.u8(..variety)).collect();
        for detours in 0..3 {
            let first = values.len() as u32;
            values.extend(&own);
            for (source, edge) in part.transitions() {
                let mut target = first + edge.target;
                if rng.u8(..3) < detours {
                    let detour = values.len() as u32;
                    values.push(own[edge.target as usize]);
                    transitions.push((detour, "tau".to_owned(), target));
                    transitions
                        .extend((rng.u8(..4) == 0).then(|| (detour, "tau".to_owned(), detour)));
                    target = detour;
                }
                transitions.push((
                    first + source,
                    part.labels().name(edge.label).to_owned(),
                    target,
                ));
            }
        }
    }
    let lts = Lts::from_iter(transitions);
    let set = |bit: u8| {
        let mut states = FixedBitSet::with_capacity(lts.state_count());
        states.extend((0..lts.state_count()).filter(|&state| values[state] >> bit & 1 == 1));
        states
    };
    let sets = vec![set(0), set(1)];
    (lts, sets)
}

/// The system as the properties see it. Each state shows its predicates on a loop, and a step that changes them is visible.
fn seen(properties: &Properties, lts: &Lts, predicates: &[FixedBitSet]) -> Lts {
    let abstraction = properties.abstraction();
    let values = |state: u32| {
        predicates
            .iter()
            .map(|set| if set.contains(state as usize) { '1' } else { '0' })
            .collect::<String>()
    };
    let steps = lts.transitions().map(|(source, edge)| {
        let label = match abstraction.of_label(lts.labels().name(edge.label)) {
            Sight::Visible(class) => format!("class {class}"),
            _ if values(source) != values(edge.target) => "change".to_owned(),
            _ => "tau".to_owned(),
        };
        (source, label, edge.target)
    });
    steps.chain(lts.states().map(|state| (state, format!("is {}", values(state)), state))).collect()
}

/// Whether `relation` carries the property from each state to all that are related to it.
fn is_preserved(
    properties: &Properties,
    relation: Relation,
    (lts, sets): &(Lts, Vec<FixedBitSet>),
    rng: &mut Rng,
) -> bool {
    let (budget, predicates) = (Budget::default(), by_name(properties, sets));
    let system = System::new(lts, &predicates);
    let solution = properties.each()[0].solve(&system, &budget).unwrap();
    let truth = |state: usize| solution.states().contains(state);
    let seen = seen(properties, lts, &predicates);
    if relation == Traces {
        let from = |state: usize| {
            Lts::from_transitions(
                state as u32,
                seen.state_count(),
                seen.labels().clone(),
                seen.transitions(),
            )
        };
        return (0..40).all(|_| {
            let (left, right) = (rng.usize(..lts.state_count()), rng.usize(..lts.state_count()));
            !truth(left)
                || truth(right)
                || !reglue_bisim::related(from(left), from(right), Traces, &budget).unwrap()
        });
    }
    let partition = reglue_bisim::partition(&seen, relation, &budget).unwrap();
    let mut truths = vec![None; partition.count];
    (0..lts.state_count()).all(|state| {
        *truths[partition.class[state] as usize].get_or_insert(truth(state)) == truth(state)
    })
}

#[test]
fn abstraction_and_the_chosen_relation_preserve_each_formula() {
    let (mut needed, mut broken_by_coarser) = ([0; 4], [0; 4]);
    let runs = for_each_seed(4000, |rng| {
        let text = WORDS.formula(rng);
        let (properties, systems) = (parse(&text), crowd(rng));
        let row = properties.need().relation as usize;
        assert!(is_preserved(&properties, Relation::ALL[row], &systems, rng), "{text}");
        needed[row] += 1;
        broken_by_coarser[row] +=
            u64::from(row > 0 && !is_preserved(&properties, Relation::ALL[row - 1], &systems, rng));
    });
    assert!(needed.iter().all(|&count| count > runs / 10), "{needed:?}");
    // The systems are sharp enough to expose a row that is too coarse.
    assert!(
        (1..4).all(|row| broken_by_coarser[row] > needed[row] / 5),
        "{broken_by_coarser:?} of {needed:?}"
    );
}
