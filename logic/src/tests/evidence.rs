//! Evidence, taken as a system of its own, must give the same verdict.

use super::*;
use crate::Evidence;
use reglue_lts::LtsBuilder;
use reglue_lts::random::{self, for_each_seed};

/// The evidence as a system, with the original of each of its states.
struct Unwound<'a> {
    lts: &'a Lts,
    builder: LtsBuilder,
    originals: Vec<u32>,
    cut: bool,
}

impl Unwound<'_> {
    fn add(&mut self, evidence: &Evidence, mut here: u32) {
        let mut loop_state = None;
        for (at, step) in evidence.steps.iter().enumerate() {
            let edge = self.lts.outgoing(step.source)[step.choice];
            let (from, to) =
                if step.backward { (edge.target, step.source) } else { (step.source, edge.target) };
            assert_eq!(self.originals[here as usize], from);
            loop_state = loop_state.or((evidence.loop_start == Some(at)).then_some(here));
            let next = loop_state.filter(|_| at + 1 == evidence.steps.len()).unwrap_or_else(|| {
                self.originals.push(to);
                self.originals.len() as u32 - 1
            });
            assert_eq!(self.originals[next as usize], to);
            self.builder.add(here, self.lts.labels().name(edge.label), next);
            here = next;
        }
        self.cut |= evidence.cut;
        evidence.branches.iter().for_each(|branch| self.add(branch, here));
    }
}

fn unwind<'a>(lts: &'a Lts, evidence: &Evidence) -> Unwound<'a> {
    let mut unwound =
        Unwound { lts, builder: LtsBuilder::default(), originals: vec![0], cut: false };
    unwound.add(evidence, 0);
    unwound
}

/// A formula that stays true when transitions are added.
fn existential(rng: &mut Rng, depth: u32, bound: usize) -> String {
    let less = depth.saturating_sub(1);
    let path = ["a", "b", "!a", "true*", "(a + b)*.c", "true.true"][rng.usize(..6)];
    match rng.u8(..9) {
        0..6 if depth == 0 && bound > 0 => format!("X{}", rng.usize(..bound)),
        _ if depth == 0 => ["{ p }", "{ q }", "<true*.a>@"][rng.usize(..3)].into(),
        0 | 1 if bound < 3 => format!(
            "({} X{bound}. {})",
            ["mu", "nu"][rng.usize(..2)],
            existential(rng, depth, bound + 1)
        ),
        2 if bound == 0 => {
            format!("({} && {})", existential(rng, less, 0), existential(rng, less, 0))
        }
        2 => format!("({{ p }} && {})", existential(rng, less, bound)),
        3 | 4 => {
            format!("({} || {})", existential(rng, less, bound), existential(rng, less, bound))
        }
        _ => format!("<{path}>{}", existential(rng, less, bound)),
    }
}

#[test]
fn a_witness_or_counterexample_is_enough_by_itself() {
    let (mut lassos, mut trees) = (0, 0);
    let runs = for_each_seed(4000, |rng| {
        let (formula, verdict) = match (rng.u8(..8), rng.bool()) {
            (0, verdict) => {
                ("mu X. { p } && { q } || <a>X && <!a>X || { p } && <true>X".to_owned(), verdict)
            }
            (_, verdict) => (existential(rng, 3, 0), verdict),
        };
        let properties = parse(&format!("{}({formula})", if verdict { "" } else { "!" }));
        let (property, budget, lts) =
            (&properties.each()[0], Budget::default(), random::lts(rng, 7, &["a", "b", "c"]));
        let predicates = random_sets(rng, &lts, 2);
        let system = System::new(&lts, &predicates);
        let solution = property.solve(&system, &budget).unwrap();
        if solution.holds() != verdict {
            return;
        }
        let evidence = solution.evidence(&budget).unwrap().unwrap_or_default();
        let Unwound { builder, originals, cut, .. } = unwind(&lts, &evidence);
        let inherited = predicates.iter().map(|set| {
            let mut states = FixedBitSet::with_capacity(originals.len());
            states.extend(
                (0..originals.len()).filter(|&state| set.contains(originals[state] as usize)),
            );
            states
        });
        let again = property
            .holds(&System::new(&builder.build(0), &inherited.collect::<Vec<_>>()), &budget);
        assert!(cut || again.unwrap() == verdict, "{formula} on {lts:?}: {evidence:?}");
        lassos += u64::from(evidence.loop_start.is_some());
        trees += u64::from(!evidence.branches.is_empty() && !cut);
    });
    assert!(lassos > runs / 30 && trees > runs / 100, "{lassos} lassos, {trees} trees");
}

#[test]
fn every_failure_has_evidence_made_of_runs() {
    for_each_seed(4000, |rng| {
        let text =
            if rng.bool() { WORDS.formula(rng) } else { super::evaluation::tangle(rng, 4, 0) };
        let (properties, budget, lts) =
            (parse(&text), Budget::default(), random::lts(rng, 7, &LABELS));
        let predicates = random_sets(rng, &lts, 2);
        let system = System::new(&lts, &predicates);
        let solution = properties.each()[0].solve(&system, &budget).unwrap();
        match solution.evidence(&budget).unwrap() {
            Some(evidence) => drop(unwind(&lts, &evidence)),
            None => assert!(solution.holds(), "{text}"),
        }
    });
}
