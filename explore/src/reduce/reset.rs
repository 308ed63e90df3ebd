//! Gives a machine's own variable its initial value wherever it will be written before it is read.
//!
//! States that differ only in such values become one. Each keeps its transitions, in order.

use super::machines::{self, Common, source, target};
use crate::program::{Access, Expr, Place, Program, Statement, Step, Var};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// More variables of one machine, which can only be a large array, would make its steps slow.
const MOST_LOCALS: usize = 256;

/// `program` has no labels that show values.
pub(super) fn reset_dead(mut program: Program, conditions: &[&Expr]) -> Program {
    let controls = machines::controls(&program);
    let mut users = vec![Common::default(); program.variables.len()];
    let mut steps_of: FxHashMap<Var, Vec<usize>> = FxHashMap::default();
    for (number, step) in program.steps.iter().enumerate() {
        let Access { reads, writes } = Access::of_step(&program, step);
        reads.iter().chain(&writes).for_each(|variable| users[variable.index()].add(step));
        step.from.iter().for_each(|from| steps_of.entry(from.0).or_default().push(number));
    }
    let mut observed = Access::default();
    conditions.iter().for_each(|condition| observed.read(&program, condition));
    observed.reads.iter().chain(steps_of.keys()).for_each(|seen| users[seen.index()].share());

    let mut locals: BTreeMap<Var, Vec<Var>> = BTreeMap::new();
    for (variable, users) in (0..).map(Var).zip(&users) {
        if let Some(&owner) = users.controls().iter().find(|control| controls[control.index()]) {
            locals.entry(owner).or_default().push(variable);
        }
    }
    for (control, mut locals) in locals {
        locals.truncate(MOST_LOCALS);
        reset_machine(&mut program, control, &steps_of[&control], &locals);
    }
    program
}

/// What a step does to one machine. The sets hold positions among its own variables.
struct Effect {
    source: i32,
    target: i32,
    /// Read before they are surely written.
    used: FixedBitSet,
    surely_written: FixedBitSet,
    written: FixedBitSet,
}

fn reset_machine(program: &mut Program, control: Var, steps: &[usize], locals: &[Var]) {
    let effects: Vec<Effect> = steps
        .iter()
        .map(|&step| Effect::new(program, &program.steps[step], control, locals))
        .collect();
    let mut entering: FxHashMap<i32, Vec<&Effect>> = FxHashMap::default();
    let mut live: FxHashMap<i32, FixedBitSet> = FxHashMap::default();
    for effect in &effects {
        entering.entry(effect.target).or_default().push(effect);
        live.extend([effect.source, effect.target].map(|state| (state, FixedBitSet::new())));
    }
    let mut waiting: Vec<&Effect> = effects.iter().collect();
    while let Some(effect) = waiting.pop() {
        let mut before = live[&effect.target].clone();
        before.difference_with(&effect.surely_written);
        before.union_with(&effect.used);
        let known = live.get_mut(&effect.source).expect("every state has a set");
        if !before.is_subset(known) {
            known.union_with(&before);
            waiting.extend(entering.get(&effect.source).into_iter().flatten());
        }
    }
    for (&step, effect) in steps.iter().zip(&effects) {
        let dead = (&live[&effect.source] | &effect.written).into_ones();
        for variable in dead.filter(|&at| !live[&effect.target].contains(at)).map(|at| locals[at]) {
            let initial = program.variables[variable.index()].initial;
            program.steps[step].body.push(Statement::assign(variable, initial));
        }
    }
}

impl Effect {
    fn new(program: &Program, step: &Step, control: Var, locals: &[Var]) -> Self {
        let ends = source(step, control).zip(target(step, control));
        let (source, target) = ends.expect("the machine takes part");
        let [mut used, mut surely_written, mut written] =
            [(); 3].map(|()| FixedBitSet::with_capacity(locals.len()));
        let own = |variables: Vec<Var>| {
            variables.into_iter().filter_map(|variable| locals.binary_search(&variable).ok())
        };
        for statement in &step.body {
            let mut access = Access::default();
            access.add(program, statement);
            used.extend(own(access.reads).filter(|&at| !surely_written.contains(at)));
            written.extend(own(access.writes.clone()));
            if let Statement::Assign(Place::Var(_) | Place::Element(_, Expr::Const(_)), _) =
                statement
            {
                surely_written.extend(own(access.writes));
            }
        }
        Effect { source, target, used, surely_written, written }
    }
}
