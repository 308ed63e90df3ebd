//! Emits a kernel: a loop over some states of a batch that fires steps, or tests conditions.
//!
//! Whether a guard holds is hard to predict. So a cheap step has no branch: it always writes its
//! successor, and moves on in the output only if it fires.

use super::fields::Target;
use super::values::{Number, Truth};
use super::{Marks, Records};
use crate::backend::{Arithmetic, Backend};
use crate::packed::Layout;
use crate::program::{Binary, Expr, Place, Program, Statement, Var};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, MemFlagsData, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;

pub(super) const WRITABLE: MemFlagsData = MemFlagsData::trusted();
pub(super) const READ_ONLY: MemFlagsData = WRITABLE.with_readonly();

/// A guard branches if that can skip more operations than this.
const WORTH_A_BRANCH: usize = 48;

/// What one kernel does with each state.
pub(super) enum Task<'a> {
    /// Fires these steps. The control variable, if given, is known to have this value.
    Fire(Option<(Var, i32)>, &'a [usize]),
    /// Evaluates conditions until one with marks holds, and gives the state those.
    Test(&'a [(&'a Expr, Marks)]),
}

/// The code so far, and what is known at its end.
pub(super) struct Emitter<'a> {
    pub(super) code: FunctionBuilder<'a>,
    pub(super) program: &'a Program,
    pub(super) layout: &'a Layout,
    records: Records,
    /// The address of the current state, and its position in the batch.
    pub(super) source: Value,
    position: Value,
    /// The words of that state that this step has loaded.
    pub(super) words: FxHashMap<u32, Value>,
    pub(super) control: Option<(Var, i32)>,
    pub(super) stores: Vec<(Target, Number)>,
    pub(super) temps: Vec<Number>,
    /// Whether the step has come this far.
    pub(super) active: Truth,
    /// Whether there has been a fault, or a value that does not fit.
    pub(super) trouble: Variable,
    /// Where the next record goes, and the last place at which all steps have room for one.
    out: Variable,
    limit: Value,
    /// Returns that the output is full.
    full: Block,
}

/// The function for `task`, with the signature of [`Entry`](super::native::Entry).
pub(super) fn emit(
    program: &Program,
    layout: &Layout,
    records: Records,
    task: &Task<'_>,
    isa: &dyn TargetIsa,
) -> Function {
    let (mut function, mut context) = (Function::new(), FunctionBuilderContext::new());
    function.signature.call_conv = isa.default_call_conv();
    function.signature.params = vec![AbiParam::new(I64); 6];
    function.signature.returns = vec![AbiParam::new(I64)];
    let mut code = FunctionBuilder::new(&mut function, &mut context);
    let [entry, body, done, full] = [(); 4].map(|()| code.create_block());
    code.append_block_params_for_function_params(entry);
    code.switch_to_block(entry);
    let [states, marks, first, end, start, limit] =
        code.block_params(entry).try_into().expect("six parameters");
    let (out, trouble) = (code.declare_var(I64), code.declare_var(I8));
    code.def_var(out, start);
    code.ins().jump(body, &[first.into()]);

    let cursor = code.append_block_param(body, I64);
    code.switch_to_block(body);
    let position = code.ins().uload16(I64, READ_ONLY, cursor, 0);
    let offset = code.ins().imul_imm_u(position, 8 * layout.stride() as i64);
    let source = code.ins().iadd(states, offset);
    let none = code.ins().iconst(I8, 0);
    code.def_var(trouble, none);
    let mut emitter = Emitter {
        code,
        program,
        layout,
        records,
        source,
        position,
        words: FxHashMap::default(),
        control: None,
        stores: Vec::new(),
        temps: Vec::new(),
        active: Truth::TRUE,
        trouble,
        out,
        limit,
        full,
    };
    let earned = match *task {
        Task::Fire(control, steps) => emitter.fire_all(control, steps),
        Task::Test(conditions) => emitter.test(conditions),
    };
    let mut code = emitter.code;
    let trouble = code.use_var(trouble);
    let trouble = code.ins().imul_imm_u(trouble, i64::from(super::TROUBLE));
    let earned = code.ins().bor(earned, trouble);
    let address = code.ins().iadd(marks, position);
    let old = code.ins().load(I8, WRITABLE, address, 0);
    let new = code.ins().bor(old, earned);
    code.ins().store(WRITABLE, new, address, 0);
    let next = code.ins().iadd_imm_u(cursor, 2);
    let more = code.ins().icmp(IntCC::NotEqual, next, end);
    code.ins().brif(more, body, &[next.into()], done, &[]);

    code.switch_to_block(done);
    let out = code.use_var(out);
    code.ins().return_(&[out]);
    code.switch_to_block(full);
    code.set_cold_block(full);
    let null = code.ins().iconst(I64, 0);
    code.ins().return_(&[null]);
    code.seal_all_blocks();
    code.finalize(isa.frontend_config());
    function
}

impl Emitter<'_> {
    fn test(&mut self, conditions: &[(&Expr, Marks)]) -> Value {
        let mut earned = self.code.ins().iconst(I8, 0);
        for &(condition, marks) in conditions {
            let holds = self.truth(condition);
            if marks != 0 {
                let trouble = Truth::of(self.code.use_var(self.trouble));
                let sound = self.not(trouble);
                let reached = self.and(self.active, sound);
                let (met, fails) = (self.and(reached, holds), self.not(holds));
                let met = self.flag(met);
                let marks = self.code.ins().imul_imm_u(met, i64::from(marks));
                earned = self.code.ins().bor(earned, marks);
                self.require(fails);
            }
        }
        earned
    }

    fn fire_all(&mut self, control: Option<(Var, i32)>, steps: &[usize]) -> Value {
        self.control = control;
        let before = self.code.use_var(self.out);
        if steps.iter().any(|&step| self.program.steps[step].chooses()) {
            self.check_room();
        }
        for &number in steps {
            let step = &self.program.steps[number];
            self.words.clear();
            self.stores.clear();
            self.temps = vec![Number::constant(0); step.free_temp().index()];
            self.active = Truth::TRUE;
            for &(control, value) in &step.from {
                let there = self.holds(control, value);
                self.require(there);
            }
            let next = self.code.create_block();
            self.fire(number, &step.body, next);
            self.code.switch_to_block(next);
        }
        let after = self.code.use_var(self.out);
        const { assert!(super::FIRED == 1) };
        self.code.ins().icmp(IntCC::NotEqual, before, after)
    }

    /// Emits `rest`, the tail of a step, and goes on at `next`.
    fn fire(&mut self, step: usize, rest: &[Statement], next: Block) {
        let mut remaining = self.records.words + rest.iter().map(cost).sum::<usize>();
        for (at, statement) in rest.iter().enumerate() {
            self.branch_if_worthwhile(remaining, next);
            remaining -= cost(statement);
            match statement {
                Statement::Choose { temp, from, to } => {
                    let again = self.begin_choice(temp.index(), from, to, next);
                    return self.fire(step, &rest[at + 1..], again);
                }
                _ => self.execute(statement),
            }
        }
        self.branch_if_worthwhile(remaining, next);
        if self.active.known() != Some(false) {
            self.write_record(step);
        }
        self.code.ins().jump(next, &[]);
    }

    fn branch_if_worthwhile(&mut self, remaining: usize, blocked: Block) {
        if remaining > WORTH_A_BRANCH && self.active.known().is_none() {
            let (active, onward) = (self.flag(self.active), self.code.create_block());
            self.code.ins().brif(active, onward, &[], blocked, &[]);
            self.code.switch_to_block(onward);
            self.active = Truth::TRUE;
        }
    }

    /// Opens a loop that leaves to `next`, and returns the block that starts its next round.
    fn begin_choice(&mut self, temp: usize, from: &Expr, to: &Expr, next: Block) -> Block {
        let (from, to) = (self.number(from), self.number(to));
        let some = self.compare(Binary::Lt, from, to);
        let some = self.and(self.active, some);
        let (some, first, end) = (self.flag(some), self.value(from), self.value(to));
        let [round, again] = [(); 2].map(|()| self.code.create_block());
        let chosen = self.code.append_block_param(round, I32);
        self.code.ins().brif(some, round, &[first.into()], next, &[]);

        self.code.switch_to_block(again);
        let following = self.code.ins().iadd_imm_u(chosen, 1);
        let more = self.code.ins().icmp(IntCC::SignedLessThan, following, end);
        self.code.ins().brif(more, round, &[following.into()], next, &[]);

        self.code.switch_to_block(round);
        self.check_room();
        let (least, greatest) = (from.least, to.greatest.saturating_sub(1));
        self.temps[temp] = Number::new(chosen, (least, greatest.max(least)));
        self.active = Truth::TRUE;
        again
    }

    fn write_record(&mut self, step: usize) {
        let out = self.code.use_var(self.out);
        let mut extras = vec![self.code.ins().bor_imm_u(self.position, (step as i64) << 32)];
        for part in self.program.steps[step].action.parts() {
            extras.extend(self.show(part).map(|number| self.wide(number)));
        }
        self.write_state(out);
        for (word, extra) in (self.layout.stride()..self.records.words).zip(extras) {
            self.code.ins().store(WRITABLE, extra, out, 8 * word as i32);
        }
        let fired = self.zero_or_one(self.active);
        let fired = self.wide(fired);
        let advance = self.code.ins().imul_imm_u(fired, 8 * self.records.words as i64);
        let out = self.code.ins().iadd(out, advance);
        self.code.def_var(self.out, out);
    }

    fn check_room(&mut self) {
        let (out, onward) = (self.code.use_var(self.out), self.code.create_block());
        let full = self.code.ins().icmp(IntCC::UnsignedGreaterThan, out, self.limit);
        self.code.ins().brif(full, self.full, &[], onward, &[]);
        self.code.switch_to_block(onward);
    }
}

/// Roughly how many operations a statement takes.
fn cost(statement: &Statement) -> usize {
    let mut total = 0;
    statement.walk(&mut |statement| {
        total += if let Statement::Assign(Place::Element(..), _) = statement { 5 } else { 2 };
        for expr in statement.expressions() {
            expr.walk(&mut |expr| {
                total += match expr {
                    Expr::Const(_) | Expr::Temp(_) => 0,
                    Expr::Binary(Binary::Div | Binary::Rem | Binary::Pow, _) => 6,
                    Expr::Element(..) | Expr::Lookup(..) => 4,
                    _ => 2,
                }
            });
        }
    });
    total
}
