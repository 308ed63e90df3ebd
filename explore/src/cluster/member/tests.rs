//! Ranks on threads of this process, linked over loopback, against the search of one rank.

use crate::program::{Binary, Expr, Step, Var};
use crate::search::tests::{counters, essence};
use crate::{Cluster, Engine, Goal, Options, find, random};
use reglue_base::{Budget, Error, Limit};
use reglue_lts::random::for_each_seed;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// Free ports, below those that the system hands to outgoing connections.
fn addresses(count: usize) -> Vec<String> {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let next = || (std::process::id() % 100 * 100 + NEXT.fetch_add(1, Ordering::Relaxed)) % 10_000;
    let all = std::iter::repeat_with(|| format!("127.0.0.1:{}", 10_000 + next()));
    all.filter(|address| TcpListener::bind(address).is_ok()).take(count).collect()
}

/// Runs `work` on each rank, with from one to three threads.
fn on_ranks<T: Send>(ranks: usize, work: impl Fn(usize, &Options) -> T + Sync) -> Vec<T> {
    let peers = addresses(ranks);
    let be = |rank: usize| {
        let cluster = Some(Cluster::new(&peers, rank, PATIENCE).unwrap());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1 + rank % 3).build().unwrap();
        pool.install(|| work(rank, &Options { cluster, ..Options::default() }))
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..ranks).map(|rank| scope.spawn(move || be(rank))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn random_programs_stop_at_the_same_depth_on_every_rank() {
    for_each_seed(6, |rng| {
        let mut case = || {
            let program = random::program(rng, 1000);
            (random::goal(rng, &program), program)
        };
        let cases: Vec<_> = std::iter::repeat_with(&mut case).take(5).collect();
        let search = |options: &Options| -> Vec<_> {
            let one =
                |(goal, program): &_| find(program, goal, options, &Budget::default()).unwrap();
            cases.iter().map(one).collect()
        };
        let found = on_ranks(rng.usize(1..=4), |_, options| search(options));
        assert!(found.iter().all(|other| *other == found[0]));
        let expected = search(&Engine::Cpu.into());
        assert!(found[0].iter().map(essence).eq(expected.iter().map(essence)));
    });
}

#[test]
fn levels_of_many_rounds_give_the_trace_of_one_machine() {
    for (size, gap) in [(10, 0), (7, 9)] {
        let program = counters(6, size, gap);
        let at_end = |counter| Expr::binary(Binary::Eq, Var(counter * (gap as u32 + 1)), size - 1);
        let goal = Goal::state(Expr::all((0..6).map(at_end)));
        let search =
            |options: &Options| find(&program, &goal, options, &Budget::default()).unwrap();
        let expected = search(&Engine::Cpu.into());
        assert!(on_ranks(2, |_, options| search(options)).iter().all(|found| *found == expected));
    }
}

#[test]
fn a_trace_crosses_levels_of_which_a_rank_has_no_wide_state() {
    let mut program = counters(2, 4, 9);
    let from_each = |step: &Step| {
        [0, 1, 2, 3].map(|at| Step { from: vec![(Var(10 * step.origin), at)], ..step.clone() })
    };
    program.steps = program.steps.iter().flat_map(from_each).collect();
    let goal = Goal::state(Expr::all([0, 10].map(|at| Expr::binary(Binary::Eq, Var(at), 3))));
    let found = on_ranks(4, |_, options| find(&program, &goal, options, &Budget::default()));
    assert!(found.into_iter().all(|found| essence(&found.unwrap()).1 == Some(6)));
}

#[test]
fn one_rank_at_its_limit_stops_all_with_the_reason() {
    let ended = on_ranks(3, |rank, options| {
        let budget = Budget::default().with_memory(if rank == 1 { 1 << 20 } else { u64::MAX });
        let count = || crate::count(&counters(8, 100, 0), options, &budget).unwrap_err();
        assert_eq!(count().to_string(), count().to_string());
        count()
    });
    assert!(matches!(ended[1], Error::Limit(Limit::Memory(_))));
    for other in [0, 2].map(|rank| ended[rank].to_string()) {
        assert!(
            other.starts_with("no answer: rank 1") && other.contains("memory limit"),
            "{other}"
        );
    }
}

#[test]
fn a_rank_that_has_finished_leaves_no_count_to_the_others() {
    let ended = on_ranks(2, |rank, options| {
        let count = |_| crate::count(&counters(2, 3, 0), options, &Budget::default());
        (0..=rank).map(count).collect::<Result<Vec<_>, _>>()
    });
    assert_eq!(ended[0].as_ref().unwrap()[0].as_ref().unwrap().states, 9);
    assert!(ended[1].as_ref().unwrap_err().to_string().ends_with("has left"));
}

#[test]
fn a_stranger_is_ignored_and_another_version_is_refused() {
    let peers = addresses(2);
    let options =
        Options { cluster: Some(Cluster::new(&peers, 0, PATIENCE).unwrap()), ..Options::default() };
    let call = |greeting: &str| {
        let mut socket =
            std::iter::repeat_with(|| TcpStream::connect(&peers[0])).flatten().next().unwrap();
        socket.write_all(format!("{greeting:96}").as_bytes()).unwrap();
        socket.read_to_end(&mut Vec::new()).unwrap();
    };
    std::thread::scope(|scope| {
        scope.spawn(|| ["GET / HTTP/1.0", "reglue 0.0.1 7 1"].map(call));
        let refused = crate::count(&counters(1, 2, 0), &options, &Budget::default()).unwrap_err();
        assert!(refused.to_string().contains("rank 1 runs version 0.0.1"), "{refused}");
    });
}
