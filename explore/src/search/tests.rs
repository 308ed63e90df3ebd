//! The compiled searches against the interpreted ones, and those against the definitions.

use super::*;
use crate::packed::Ranges;
use crate::program::{Action, Binary, Place, Statement, Step};
use crate::{Interpreter, random};
use reglue_base::{Error, Limit};
use reglue_lts::random::for_each_seed;
use std::time::Duration;

/// With no sample, so that fields are often too narrow at first.
pub(crate) fn unsampled<'a>(job: &Job<'a>) -> Ranges<'a> {
    Ranges::new(job.program, job.conditions())
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// What all engines agree on: the counts, the depth of the stop, and whether it is an error.
pub(crate) fn essence(searched: &Searched<Finding>) -> (Option<Counts>, Option<usize>) {
    match searched {
        Ok(Finding { trace, counts }) => (Some(*counts), trace.as_ref().map(|run| run.moves.len())),
        Err(error) => (None, Some(error.trace.moves.len())),
    }
}

/// `counters` counters modulo `size`, each `gap` variables from the next, which are used as well.
pub(crate) fn counters(counters: usize, size: i32, gap: usize) -> Program {
    let mut program = Program::default();
    for origin in 0..counters as u32 {
        let counter = program.add_variable("c", 0..=255, 0);
        let copies = program.add_array("copies", i32::MIN..=i32::MAX, vec![0; gap]);
        let next = Expr::binary(Binary::Rem, Expr::binary(Binary::Add, counter, 1), size);
        let mut body = vec![Statement::assign(counter, next)];
        body.extend((0..gap as i32).map(|index| {
            let spread = Expr::binary(Binary::Mul, counter, 100_000_007 + index);
            Statement::Assign(Place::Element(copies, index.into()), spread)
        }));
        program.steps.push(Step { origin, from: Vec::new(), body, action: Action::tau() });
    }
    program
}

#[test]
fn compiled_code_builds_the_same_lts() {
    for_each_seed(120, |rng| {
        let program = random::program(rng, 3000);
        let predicates = [random::condition(rng, &program), random::condition(rng, &program)];
        let (goal, budget) = (Goal::default(), Budget::default());
        let job = Job::new(&program, &goal, &predicates, &budget);
        let expected = interpreted::build(&job, None).unwrap().ok().unwrap();
        match (compiled::build(&job, &mut unsampled(&job)).unwrap().unwrap(), expected) {
            (Err(found), Err(expected)) => {
                assert_eq!(found.trace.moves.len(), expected.trace.moves.len());
            }
            (found, expected) => assert_eq!(found, expected),
        }
    });
}

#[test]
fn compiled_code_finds_goals_at_the_same_depth() {
    for_each_seed(120, |rng| {
        let program = random::program(rng, 3000);
        let (goal, budget) = (random::goal(rng, &program), Budget::default());
        let job = Job::new(&program, &goal, &[], &budget);
        let expected = interpreted::find(&job, None).unwrap().ok().unwrap();
        let found = compiled::find(&job, &mut unsampled(&job)).unwrap().unwrap();
        assert_eq!(essence(&found), essence(&expected));
    });
}

#[test]
fn a_trace_is_as_short_as_the_lts_allows_and_paths_replay() {
    for_each_seed(300, |rng| {
        let program = random::program(rng, 300);
        let condition = Expr::all([(); 3].map(|()| random::condition(rng, &program)));
        let (options, budget) = (Options::default(), Budget::default());
        let built = build(&program, std::slice::from_ref(&condition), &options, &budget).unwrap();
        let Ok(StateSpace { lts, predicates, .. }) = built else { return };
        let mut paths: Vec<Option<Vec<usize>>> = vec![None; lts.state_count()];
        paths[0] = Some(Vec::new());
        for (edge, (source, to)) in lts.transitions().enumerate() {
            let path = [&paths[source as usize].as_ref().unwrap()[..], &[edge]].concat();
            paths[to.target as usize].get_or_insert(path);
        }
        let path = predicates[0].minimum().map(|state| paths[state].clone().unwrap());
        let expected = path.map(|path| Trace::along(&program, &lts, path).unwrap());
        let found = find(&program, &Goal::state(condition.clone()), &options, &budget).unwrap();
        let found = found.unwrap().trace;
        assert_eq!(
            found.as_ref().map(|run| run.moves.len()),
            expected.as_ref().map(|run| run.moves.len())
        );
        for run in found.iter().chain(&expected) {
            assert_eq!(Interpreter::new(&program).evaluate(&condition, &run.last), Ok(1));
        }
    });
}

#[test]
fn threads_change_no_result_at_any_width() {
    for gap in [0, 1, 3, 8] {
        let program = counters(5, 9, gap);
        let (options, budget) = (Options::default(), Budget::default());
        let at_seven =
            |counter| Expr::binary(Binary::Eq, crate::Var(counter * (gap as u32 + 1)), 7);
        let goal =
            Goal::state(Expr::any([0, 2].map(|first| Expr::all((first..first + 3).map(at_seven)))));
        let [alone, together] = [1, 5].map(|threads| {
            on_threads(threads, || {
                let found = find(&program, &goal, &options, &budget).unwrap().unwrap();
                (found, build(&program, &[], &options, &budget).unwrap().unwrap())
            })
        });
        assert!(alone == together);
        assert_eq!(alone.0.trace.unwrap().moves.len(), 21);
        assert_eq!((alone.1.counts.states, alone.1.counts.transitions), (59_049, 295_245));
    }
}

#[test]
fn a_limit_is_never_a_count() {
    let limit = |budget: Budget| match count(&counters(8, 100, 0), &Options::default(), &budget) {
        Err(Error::Limit(limit)) => (limit, budget.progress().states > 0),
        other => panic!("{other:?}"),
    };
    let (time, bytes) = (Duration::from_millis(300), 1 << 20);
    assert_eq!(limit(Budget::default().with_timeout(time)).0, Limit::Time(time));
    assert_eq!(limit(Budget::default().with_memory(bytes)), (Limit::Memory(bytes), true));
}

/// A walker that flips the cell under it, on a board that is most of a wide state.
pub(crate) fn board(cells: i32, digits: i32) -> Program {
    let mut program = Program::default();
    let board = program.add_array("board", 0..=digits - 1, vec![0; cells as usize]);
    let at = program.add_variable("at", 0..=255, 0);
    let moves = program.add_variable("moves", 0..=255, 0);
    for stride in [1, 7, cells / 2] {
        let modulo = |value: Expr, more: i32, size: i32| {
            Expr::binary(Binary::Rem, Expr::binary(Binary::Add, value, more), size)
        };
        let flipped = modulo(Expr::element(board, at), digits - 1, digits);
        let body = vec![
            Statement::Require(Expr::binary(Binary::Lt, moves, 7)),
            Statement::assign(moves, Expr::binary(Binary::Add, moves, 1)),
            Statement::Assign(Place::Element(board, at.into()), flipped),
            Statement::assign(at, modulo(at.into(), stride, cells)),
        ];
        program.steps.push(Step { origin: 0, from: Vec::new(), body, action: Action::tau() });
    }
    program
}

#[test]
fn an_array_that_is_most_of_the_state_lies_in_both_halves() {
    for (cells, digits) in [(30, 4), (21, 8), (41, 4), (64, 2)] {
        let (program, goal, budget) = (board(cells, digits), Goal::default(), Budget::default());
        let job = Job::new(&program, &goal, &[], &budget);
        let layout = job.sample().layout();
        let in_first = layout.fields()[..cells as usize].iter().filter(|field| field.word == 0);
        assert_eq!((layout.words(), in_first.count()), (2, (cells as usize).div_ceil(2)));
        let expected = interpreted::build(&job, None).unwrap().ok().unwrap();
        assert_eq!(compiled::build(&job, &mut unsampled(&job)).unwrap().unwrap(), expected);
    }
}
