//! The kernels, on whatever device there is, against the interpreter.

use super::device::Room;
use super::*;
use crate::gpu::moving;
use crate::program::{Action, Binary, Expr, Part, Program, Statement, Step, Temp, Var};
use crate::search::tests::{board, counters, essence, unsampled};
use crate::{Counts, Engine, Goal, Options, random};
use reglue_base::{Budget, Limit};
use reglue_lts::random::for_each_seed;

/// So little that a few hundred states take several shards, much growth and many submissions.
const TINY: Room = Room { shard: 4096, shards: 20, start: 64, fuel: 100 };

fn device() -> Option<&'static Gpu> {
    let skip = |problem: &Diagnostic| {
        assert!(std::env::var_os("REGLUE_REQUIRE_TOOLS").is_none(), "{problem}");
        eprintln!("skipped: {}", problem.message);
    };
    adapters::open().inspect_err(skip).ok()
}

fn within(gpu: &Gpu, room: Room) -> Gpu {
    let mut cramped = gpu.clone();
    cramped.room = room;
    cramped
}

fn search(gpu: &Gpu, program: &Program, goal: &Goal) -> Limited<Searched<Finding>> {
    let budget = Budget::default();
    let job = Job::new(program, goal, &[], &budget);
    Ok(find_on(gpu, &job, &mut job.sample())?.unwrap())
}

fn assert_finds_the_same(gpu: &Gpu, program: &Program, goal: &Goal) {
    let expected = crate::find(program, goal, &Engine::Cpu.into(), &Budget::default()).unwrap();
    let (counts, depth) = essence(&expected);
    let counts = counts.map(|counts| Counts { engine: Engine::Gpu, ..counts });
    assert_eq!(essence(&search(gpu, program, goal).unwrap()), (counts, depth));
}

fn assert_builds_the_same(gpu: &Gpu, program: &Program, predicates: &[Expr]) {
    let (goal, budget) = (Goal::default(), Budget::default());
    let job = Job::new(program, &goal, predicates, &budget);
    let built = build_on(gpu, &job, &mut job.sample()).unwrap().unwrap();
    match (built, crate::build(program, predicates, &Engine::Cpu.into(), &budget).unwrap()) {
        (Err(found), Err(expected)) => {
            assert_eq!(found.trace.moves.len(), expected.trace.moves.len());
        }
        (found, mut expected) => {
            expected.iter_mut().for_each(|space| space.counts.engine = Engine::Gpu);
            assert!(found == expected);
        }
    }
}

fn step(body: Vec<Statement>, action: Action) -> Step {
    Step { origin: 0, from: Vec::new(), body, action }
}

#[test]
fn random_programs_stop_at_the_same_depth() {
    let Some(gpu) = device() else { return };
    let gpu = within(gpu, Room { shard: 1 << 16, ..TINY });
    for_each_seed(6, |rng| {
        let program = random::program(rng, 1000);
        assert_finds_the_same(&gpu, &program, &random::goal(rng, &program));
    });
}

#[test]
fn random_programs_give_the_same_lts() {
    let Some(gpu) = device() else { return };
    let gpu = within(gpu, Room { shard: 1 << 16, ..TINY });
    for_each_seed(6, |rng| {
        let program = random::program(rng, 1000);
        let predicates = [random::condition(rng, &program), random::condition(rng, &program)];
        assert_builds_the_same(&gpu, &program, &predicates);
    });
}

#[test]
fn shards_and_growth_lose_no_state_at_any_width() {
    let Some(gpu) = device() else { return };
    for (gap, shard) in [(0, 2048), (1, 8192), (5, 32768)] {
        let (gpu, program) = (within(gpu, Room { shard, ..TINY }), counters(3, 8, gap));
        let at_end = |counter| Expr::binary(Binary::Eq, Var(counter * (gap as u32 + 1)), 7);
        assert_finds_the_same(&gpu, &program, &Goal::state(Expr::all((0..3).map(at_end))));
        if gap == 0 {
            assert_builds_the_same(&gpu, &program, &[at_end(1)]);
        }
    }
}

#[test]
fn an_array_may_lie_in_both_halves() {
    let Some(gpu) = device() else { return };
    assert_builds_the_same(gpu, &board(30, 4), &[]);
}

#[test]
fn operators_agree_at_the_ends_of_the_range() {
    use Binary::*;
    let Some(gpu) = device() else { return };
    let mut program = Program::default();
    let edges = program.add_table([i32::MIN, i32::MIN + 1, -7, -1, 0, 1, 2, 31, 33, i32::MAX]);
    let [left, right] = [0, 1].map(|temp| Expr::lookup(edges, Temp(temp)));
    for operator in [Add, Sub, Mul, Div, Rem, Pow, Lt, Ge, Xor] {
        let choose = |temp| Statement::Choose { temp: Temp(temp), from: 0.into(), to: 10.into() };
        let defined = match operator {
            Div | Rem => right.clone(),
            Pow => Expr::binary(Ge, right.clone(), 0),
            _ => Expr::TRUE,
        };
        let result = Part::Number(Expr::binary(operator, left.clone(), right.clone()));
        let body = vec![choose(0), choose(1), Statement::Require(defined)];
        program.steps.push(step(body, Action::new(format!("{operator:?}"), [result])));
    }
    assert_builds_the_same(&within(gpu, TINY), &program, &[]);
}

#[test]
fn a_deep_search_gives_its_whole_trace_and_widens_its_layout() {
    let Some(gpu) = device() else { return };
    let mut program = counters(1, 2, 3);
    let x = program.add_variable("x", 0..=i32::MAX, 0);
    let body = vec![Statement::assign(x, Expr::binary(Binary::Add, x, 1))];
    program.steps = vec![step(body, Action::tau())];
    let goal = Goal::state(Expr::binary(Binary::Eq, Expr::binary(Binary::Div, x, 50), 30));
    let budget = Budget::default();
    let job = Job::new(&program, &goal, &[], &budget);
    let found = find_on(gpu, &job, &mut unsampled(&job)).unwrap().unwrap().unwrap();
    assert_eq!((found.trace.unwrap().moves.len(), found.counts.states), (1500, 1501));
}

#[test]
fn a_full_table_is_never_a_count() {
    let Some(gpu) = device() else { return };
    let gpu = within(gpu, Room { shards: 3, ..TINY });
    let limit = search(&gpu, &counters(4, 6, 0), &Goal::default()).unwrap_err();
    assert_eq!(limit.to_string(), "the table has outgrown what this GPU can bind");
}

#[test]
fn a_long_loop_is_run_to_its_end_or_refused() {
    let Some(gpu) = device() else { return };
    let mut program = Program::default();
    let x = program.add_variable("x", 0..=1, 0);
    let choice = Statement::Choose { temp: Temp(0), from: 0.into(), to: 100_000.into() };
    let last = Statement::Require(Expr::binary(Binary::Eq, Temp(0), 99_999));
    program.steps.push(step(vec![choice, last, Statement::assign(x, 1)], Action::tau()));
    match search(gpu, &program, &Goal::default()) {
        Ok(found) => assert_eq!(found.unwrap().counts.states, 2),
        Err(limit) => assert!(limit.to_string().contains("software device"), "{limit}"),
    }
}

#[test]
fn a_search_moves_once_it_is_large_and_comes_back_from_a_full_device() {
    let Some(gpu) = device() else { return };
    let (program, goal, budget) = (counters(4, 6, 0), Goal::default(), Budget::default());
    let job = Job::new(&program, &goal, &[], &budget);
    let count = |large: u64, gpu: &Gpu| -> Result<_, Limit> {
        let on_gpu = |job: &Job<'_>, ranges: &mut Ranges<'_>| find_on(gpu, job, ranges);
        let (ranges, worthwhile) = (&mut unsampled(&job), |states, _| states > large);
        let found = moving(&job, ranges, worthwhile, crate::search::compiled::find, on_gpu)?;
        let counts = found.unwrap().unwrap().counts;
        Ok((counts.states, counts.engine))
    };
    assert_eq!(count(2000, gpu), Ok((1296, Engine::Cpu)));
    assert_eq!(count(100, gpu), Ok((1296, Engine::Gpu)));
    assert_eq!(count(100, &within(gpu, Room { shards: 2, ..TINY })), Ok((1296, Engine::Cpu)));
    let automatic = crate::count(&program, &Options::default(), &budget).unwrap().unwrap();
    assert_eq!((automatic.engine, has_card()), (Engine::Cpu, gpu.kind == DeviceKind::Discrete));
}
