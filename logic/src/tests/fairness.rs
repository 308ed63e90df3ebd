//! Weak fairness, against trying every set of transitions as the one that a run repeats.

use super::*;
use crate::Movers;
use reglue_lts::random::{self, for_each_seed};

struct Case {
    lts: Lts,
    movers: Movers,
    /// `{ p }` and the assumption `{ q }`.
    sets: Vec<FixedBitSet>,
}

impl Case {
    fn ends(&self, edge: usize) -> (u32, u32) {
        self.lts.transitions().nth(edge).map(|(source, edge)| (source, edge.target)).unwrap()
    }

    fn reaches(&self, edges: &[usize], from: u32, to: u32) -> bool {
        let grow = |set: u32, _| {
            edges
                .iter()
                .map(|&edge| self.ends(edge))
                .fold(set, |set, (a, b)| set | (set >> a & 1) << b)
        };
        self.lts.states().fold(1 << from, grow) >> to & 1 == 1
    }

    fn is_fair(&self, repeated: &[usize]) -> bool {
        let moves = |edge: usize, machine| self.movers.of(edge).contains(&machine);
        let rests =
            |edge: usize, machine| !self.lts.row(self.ends(edge).0).any(|out| moves(out, machine));
        (0..3).all(|machine| {
            repeated.iter().any(|&edge| moves(edge, machine) || rests(edge, machine))
        }) && repeated.iter().any(|&edge| self.sets[1].contains(self.ends(edge).0 as usize))
    }

    /// Whether a fair run takes only `allowed` transitions, and repeats a `wanted` one.
    fn has_run(&self, allowed: &[usize], wanted: impl Fn(usize) -> bool) -> bool {
        (1..1u32 << allowed.len()).any(|mask| {
            let repeated: Vec<usize> =
                (0..allowed.len()).filter(|at| mask >> at & 1 == 1).map(|at| allowed[at]).collect();
            let hub = self.ends(repeated[0]).0;
            let on_cycle = |&edge: &usize| {
                self.reaches(&repeated, hub, self.ends(edge).0)
                    && self.reaches(&repeated, self.ends(edge).1, hub)
            };
            repeated.iter().any(|&edge| wanted(edge))
                && self.is_fair(&repeated)
                && repeated.iter().all(on_cycle)
                && self.reaches(allowed, 0, hub)
        })
    }

    /// The truth of a formula under fairness, whose lasso, if it has one, must be fair.
    fn holds(&self, formula: &str) -> bool {
        let properties = parse(&format!("fair {formula} assuming {{ q }}"));
        let (predicates, budget) = (by_name(&properties, &self.sets), Budget::default());
        let system = System::new(&self.lts, &predicates).with_movers(&self.movers);
        let solution = properties.each()[0].solve(&system, &budget).unwrap();
        if let Some(evidence) = solution.evidence(&budget).unwrap()
            && let Some(start) = evidence.loop_start
        {
            let edges = evidence.steps[start..]
                .iter()
                .map(|step| self.lts.row(step.source).start + step.choice);
            assert!(self.is_fair(&edges.collect::<Vec<_>>()), "{formula}");
        }
        solution.holds()
    }
}

#[test]
fn only_fair_runs_count() {
    let mut excused = 0;
    let runs = for_each_seed(1500, |rng| {
        let lts = random::lts(rng, 4, &["a", "b"]);
        let kind_of_edge = lts.edges().iter().map(|_| rng.u32(..4)).collect();
        let movers = Movers {
            machine_count: 3,
            kinds: vec![vec![0], vec![1], vec![2], vec![0, 1]],
            kind_of_edge,
        };
        let case = Case { sets: random_sets(rng, &lts, 2), lts, movers };
        let (lts, all) = (&case.lts, Vec::from_iter(0..case.lts.edges().len()));

        let recurs = case.has_run(&all, |edge| lts.labels().name(lts.edges()[edge].label) == "a");
        assert_eq!(case.holds("<true*.a>@"), recurs);
        assert_eq!(case.holds("mu X. nu Y. [a]X && [!a]Y"), !recurs);
        excused += u64::from(recurs != holds("<true*.a>@", lts));
        assert!(case.holds("<a*>@"));

        let avoids = |state: u32| !case.sets[0].contains(state as usize);
        let within: Vec<usize> =
            all.into_iter().filter(|&edge| avoids(case.ends(edge).0)).collect();
        let stops = lts.states().any(|state| {
            avoids(state) && lts.row(state).is_empty() && case.reaches(&within, 0, state)
        });
        assert_eq!(case.holds("AF { p }"), !stops && !case.has_run(&within, |_| true));
    });
    assert!(excused > runs / 10);
}
