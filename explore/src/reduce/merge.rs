//! Partial-order reduction: a machine's private steps run at once after the step before them.
//!
//! A control state is private if the steps from it neither affect nor depend on another machine or
//! a condition. Such a step can move back past the steps of others in any run (Lipton, "Reduction:
//! a method of proving properties of parallel programs"), or be added at its end. So a goal or a
//! runtime error is reachable with merged steps exactly if one is without.

use super::machines::{self, Common, source, target};
use crate::program::{Access, Binary, Expr, Program, Statement, Step, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many private steps in a row are merged.
const LONGEST_CHAIN: usize = 8;
/// The most steps that one step becomes.
const MOST_VARIANTS: usize = 8;

/// `None` if nothing merges. `program` has no labels that show values.
pub(super) fn merge_private_steps(program: &Program, conditions: &[&Expr]) -> Option<Program> {
    let private = private_states(program, conditions);
    let (mut steps, mut merged) = (Vec::new(), false);
    for step in &program.steps {
        let (mut variants, mut ended) = (vec![step.clone()], Vec::new());
        for &(control, start) in &step.from {
            let mut passed = vec![start];
            for _ in 0..LONGEST_CHAIN {
                let mut left = variants.len();
                let round = std::mem::take(&mut variants);
                let reached: Vec<i32> =
                    round.iter().filter_map(|step| target(step, control)).collect();
                for (variant, &state) in round.into_iter().zip(&reached) {
                    left -= 1;
                    let room = MOST_VARIANTS - (variants.len() + ended.len() + left);
                    match private.get(&(control, state)) {
                        Some(next) if next.len() < room && !passed.contains(&state) => {
                            merged = true;
                            variants.extend(next.iter().map(|next| followed_by(&variant, next)));
                            ended.extend(blocked_after(variant, next));
                        }
                        _ => variants.push(variant),
                    }
                }
                passed.extend(reached);
            }
        }
        steps.extend(variants.into_iter().chain(ended));
    }
    merged.then(|| Program { steps, ..program.clone() })
}

/// Each sets its temporaries before it reads them, so they can share numbers.
fn followed_by(first: &Step, second: &Step) -> Step {
    Step { body: [&first.body[..], &second.body].concat(), ..first.clone() }
}

/// `first`, for when none of `next` can follow. `None` if one always can.
fn blocked_after(mut first: Step, next: &[&Step]) -> Option<Step> {
    for step in next {
        let guard = step.body.iter().rposition(|part| !matches!(part, Statement::Assign(..)))?;
        first.body.push(Statement::Unless(step.body[..=guard].to_vec()));
    }
    Some(first)
}

/// Who reads and writes what.
struct Sharing {
    readers: Vec<Common>,
    writers: Vec<Common>,
    /// The values that a variable is compared with by those who read no more of it than that.
    tested: FxHashSet<(Var, i32)>,
}

/// The private control states, each with its steps.
fn private_states<'a>(
    program: &'a Program,
    conditions: &[&Expr],
) -> FxHashMap<(Var, i32), Vec<&'a Step>> {
    let controls = machines::controls(program);
    let nobody = vec![Common::default(); program.variables.len()];
    let mut sharing =
        Sharing { readers: nobody.clone(), writers: nobody, tested: FxHashSet::default() };
    let mut states: FxHashMap<(Var, i32), Vec<&Step>> = FxHashMap::default();
    let is_control = |variable: Var| controls[variable.index()];
    let mut machine = vec![false; program.variables.len()];
    for step in &program.steps {
        for &from in step.from.iter().filter(|from| is_control(from.0)) {
            states.entry(from).or_default().push(step);
            machine[from.0.index()] = true;
        }
    }
    conditions.iter().for_each(|condition| sharing.read(program, &machine, None, condition));
    for step in &program.steps {
        step.from.iter().for_each(|from| sharing.readers[from.0.index()].add(step));
        step.walk(|statement| {
            statement
                .expressions()
                .for_each(|expr| sharing.read(program, &machine, Some(step), expr));
        });
        let written = Access::of_step(program, step).writes;
        written.iter().for_each(|variable| sharing.writers[variable.index()].add(step));
    }
    states.retain(|&(control, _), steps| {
        steps.iter().all(|step| sharing.is_private(program, step, control))
    });
    states
}

impl Sharing {
    /// Notes what `reader`, or else a condition, reads in `expr`.
    fn read(&mut self, program: &Program, machine: &[bool], reader: Option<&Step>, expr: &Expr) {
        match (expr, expr.operands()) {
            (
                Expr::Binary(Binary::Eq | Binary::Ne, _),
                [Expr::Var(control), Expr::Const(state)],
            ) if machine[control.index()] => {
                self.tested.insert((*control, *state));
            }
            (Expr::Var(_) | Expr::Element(..), _) => {
                let mut access = Access::default();
                access.read(program, expr);
                for variable in access.reads {
                    match reader {
                        Some(step) => self.readers[variable.index()].add(step),
                        None => self.readers[variable.index()].share(),
                    }
                }
            }
            (_, operands) => {
                operands.iter().for_each(|operand| self.read(program, machine, reader, operand));
            }
        }
    }

    fn is_private(&self, program: &Program, step: &Step, control: Var) -> bool {
        let Access { reads, writes } = Access::of_step(program, step);
        let ends = [source(step, control), target(step, control)];
        let noticed = |state| self.tested.contains(&(control, state));
        step.from.len() == 1
            && !step.chooses()
            && (ends[0] == ends[1] || !ends.into_iter().flatten().any(noticed))
            && reads.iter().chain(&writes).all(|used| self.writers[used.index()].within(control))
            && writes.iter().all(|written| self.readers[written.index()].within(control))
    }
}
