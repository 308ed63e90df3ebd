//! Each reduction against the unreduced search.

use super::*;
use crate::program::{Action, Binary, Statement, Step, Temp};
use crate::{count, random};
use reglue_lts::random::for_each_seed;

/// The depth at which a search stops, and whether at an error.
fn stop(searched: &Searched<Finding>) -> Option<(usize, bool)> {
    match searched {
        Ok(finding) => finding.trace.as_ref().map(|trace| (trace.moves.len(), false)),
        Err(error) => Some((error.trace.moves.len(), true)),
    }
}

#[test]
fn reductions_keep_the_verdict_and_the_length_of_the_trace() {
    let (options, budget) = (Options::default(), Budget::default());
    let mut smaller = [0; 3];
    for_each_seed(2500, |rng| {
        let program = random::program(rng, 300);
        let goal = random::goal(rng, &program);
        let search = |program: &Program| find(program, &goal, &options, &budget).unwrap();
        let expected = search(&program);
        assert_eq!(stop(&reach(&program, &goal, &options, &budget).unwrap()), stop(&expected));

        let conditions = [&goal.state, &goal.stuck, &program.ended];
        let sliced = slice::slice(&program, &conditions);
        let reset = reset::reset_dead(sliced.clone(), &conditions);
        let merged = merge::merge_private_steps(&sliced, &conditions).unwrap_or(sliced.clone());
        let [sliced, reset, merged] = [sliced, reset, merged].each_ref().map(search);
        assert_eq!([stop(&sliced), stop(&reset)], [stop(&expected); 2]);
        assert_eq!(stop(&merged).is_some(), stop(&expected).is_some());
        let states = |found: &Searched<Finding>| found.as_ref().map_or(0, |it| it.counts.states);
        let pairs = [(&sliced, &expected), (&reset, &sliced), (&merged, &sliced)];
        for (count, (after, before)) in smaller.iter_mut().zip(pairs) {
            *count += usize::from(stop(&expected).is_none() && states(after) < states(before));
        }
    });
    assert!(smaller.iter().all(|&count| count >= 20), "some reduction seldom applies: {smaller:?}");
}

#[test]
fn workers_with_private_work_shrink_to_their_shared_steps() {
    let mut program = Program::default();
    let lock = program.add_variable("lock", 0..=1, 0);
    for origin in 0..3 {
        let control = program.add_variable("worker", 0..=3, 0);
        let [copy, rounds] = ["copy", "rounds"].map(|name| program.add_variable(name, 0..=255, 0));
        let tally = Expr::binary(Binary::Rem, Expr::binary(Binary::Add, rounds, 1), 4);
        let bodies = [
            [Statement::assign(copy, lock), Statement::assign(lock, !Expr::Var(lock))],
            [
                Statement::Require(Expr::binary(Binary::Le, copy, 1)),
                Statement::assign(rounds, tally),
            ],
            [Statement::Require(Expr::TRUE), Statement::Require(Expr::TRUE)],
        ];
        for (state, body) in (0..).zip(bodies) {
            let body =
                body.into_iter().chain([Statement::assign(control, (state + 1) % 3)]).collect();
            program.steps.push(Step {
                origin,
                from: vec![(control, state)],
                body,
                action: Action::tau(),
            });
        }
    }
    let (options, budget) = (Options::default(), Budget::default());
    assert!(count(&program, &options, &budget).unwrap().unwrap().states > 5000);
    let found = reach(&program, &Goal::deadlock(&program), &options, &budget).unwrap().unwrap();
    assert_eq!((found.trace, found.counts.states), (None, 2));
}

#[test]
fn a_dropped_store_that_can_fail_keeps_its_divisor() {
    let mut program = Program::default();
    let [index, unused] = ["index", "unused"].map(|name| program.add_variable(name, 0..=255, 0));
    let array = program.add_array("array", 0..=255, [7]);
    let quotient = Expr::binary(Binary::Div, Expr::element(array, index), Temp(0));
    let body = vec![Statement::assign(Temp(0), 2), Statement::assign(unused, quotient)];
    program.steps.push(Step { origin: 0, from: Vec::new(), body, action: Action::tau() });
    let found = reach(&program, &Goal::default(), &Options::default(), &Budget::default());
    assert_eq!(found.unwrap().unwrap().counts.states, 1);
}
