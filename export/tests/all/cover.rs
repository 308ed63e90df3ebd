//! Covering traces are runs, and take all that can be taken.

use crate::models;
use reglue_base::Budget;
use reglue_explore::{Interpreter, Options, Trace};
use reglue_export::cover;
use reglue_lts::Lts;
use reglue_lts::random::{self, for_each_seed};
use std::collections::HashSet;

#[test]
fn traces_fire_every_statement_that_a_full_search_fires() {
    for (name, model) in models(40, 50_000) {
        let found = cover::statements(&model, &Options::default(), &Budget::default()).unwrap();
        let Ok((paths, untaken)) = found else { continue };
        let (program, mut interpreter) = (model.program(), Interpreter::new(model.program()));
        let sites = |step| {
            model
                .sites(step)
                .map(|site| (site.instance, site.transition_index, site.statement_index))
        };
        let (mut seen, mut waiting, mut possible) =
            (HashSet::new(), vec![program.initial()], HashSet::new());
        while let Some(state) = waiting.pop() {
            let visit = |next: reglue_explore::Successor| {
                possible.extend(sites(next.step));
                waiting.extend(seen.insert(next.state.to_vec()).then(|| next.state.to_vec()));
            };
            interpreter.for_each_successor(&state, visit).unwrap();
        }
        let moves = paths.into_iter().flat_map(|path| Trace::replay(program, path).unwrap().moves);
        assert_eq!(
            moves.flat_map(|taken| sites(taken.step)).collect::<HashSet<_>>(),
            possible,
            "{name}"
        );
        for (instance, laid_out) in model.layout().instances.iter().enumerate() {
            let transitions =
                &model.syntax().classes[laid_out.class].machines[laid_out.machine].transitions;
            for (at, transition) in transitions.iter().enumerate() {
                let completes =
                    possible.contains(&(instance, at, transition.statements.len().max(1) - 1));
                assert_ne!(
                    completes,
                    untaken.iter().any(|each| (each.instance, each.transition) == (instance, at))
                );
            }
        }
    }
}

#[test]
fn paths_take_every_edge_of_an_lts_and_a_connected_one_needs_one() {
    for_each_seed(200, |rng| {
        let lts = random::lts(rng, 30, &["a", "b"]);
        let mut taken = HashSet::new();
        for path in cover::edges(&lts, &Budget::default()).unwrap().0 {
            path.into_iter().fold(lts.initial(), |state, choice| {
                taken.insert(lts.row(state).start + choice);
                lts.outgoing(state)[choice].target
            });
        }
        assert_eq!(taken.len(), lts.edges().len());
    });
    let ring: Lts = (0..50)
        .flat_map(|at| [(at, "on", (at + 1) % 50), (at, "back", 0)])
        .chain([(50, "never", 0)])
        .collect();
    let (paths, taken) = cover::edges(&ring, &Budget::default()).unwrap();
    assert_eq!((paths.len(), taken.iter().filter(|&&taken| !taken).count()), (1, 1));
}
