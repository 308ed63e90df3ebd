//! Seeded random programs, for testing one engine or reduction against another.

use crate::program::{
    Action, ArrayId, Binary, Expr, Part, Place, Program, Statement, Step, TableId, Temp, Unary, Var,
};
use crate::search::Goal;
use fastrand::Rng;
use std::ops::RangeInclusive;

/// A program that uses every construct. Some can reach a runtime error, and most cannot.
///
/// Its states are from a few bits to several hundred wide. It has at most `most_states` of them,
/// give or take those beyond an error.
pub fn program(rng: &mut Rng, most_states: usize) -> Program {
    loop {
        let program = Generator::program(rng);
        if states_up_to(&program, most_states + 1) <= most_states {
            return program;
        }
    }
}

/// A goal over the variables of `program`, which may be unreachable.
pub fn goal(rng: &mut Rng, program: &Program) -> Goal {
    let mut rare = || Expr::all([condition(rng, program), condition(rng, program)]);
    let (state, stuck) = (Expr::all([rare(), rare()]), rare());
    match rng.u8(..4) {
        0 => Goal::deadlock(program),
        1 => Goal { state, stuck },
        _ => Goal::state(state),
    }
}

/// A condition on the variables of `program`. Now and then it can raise a runtime error.
pub fn condition(rng: &mut Rng, program: &Program) -> Expr {
    let careless = rng.u8(..16) == 0;
    Generator::new(rng, program, careless).condition(2)
}

fn states_up_to(program: &Program, most: usize) -> usize {
    let mut interpreter = crate::Interpreter::new(program);
    let mut waiting = vec![program.initial()];
    let mut seen: rustc_hash::FxHashSet<Vec<i32>> = waiting.iter().cloned().collect();
    while let Some(state) = waiting.pop().filter(|_| seen.len() < most) {
        let _ = interpreter.for_each_successor(&state, |next| {
            if seen.insert(next.state.to_vec()) {
                waiting.push(next.state.to_vec());
            }
        });
    }
    seen.len()
}

struct Generator<'a> {
    rng: &'a mut Rng,
    program: &'a Program,
    /// How many temporaries are set.
    temps: u32,
    /// Whether to leave out, now and then, what keeps an expression from a runtime error.
    careless: bool,
    /// The variables to choose from.
    visible: Vec<Var>,
}

impl<'a> Generator<'a> {
    fn new(rng: &'a mut Rng, program: &'a Program, careless: bool) -> Self {
        let visible = (0..program.variables.len() as u32).map(Var).collect();
        Generator { rng, program, temps: 0, careless, visible }
    }

    fn program(rng: &mut Rng) -> Program {
        let mut program = Program::default();
        let machines: Vec<Var> = (0..rng.u32(1..=4))
            .map(|number| program.add_variable(format!("m{number}"), 0..=rng.i32(0..=4), 0))
            .collect();
        let (scalars, longest) = if rng.u8(..4) == 0 { (12, 40) } else { (4, 4) };
        for number in 0..rng.u32(1..=scalars) {
            let range = range(rng);
            program.add_variable(format!("x{number}"), range.clone(), value(rng, &range));
        }
        for number in 0..rng.u32(..=2) {
            let range = range(rng);
            let initial: Vec<i32> = (0..rng.u32(1..=longest)).map(|_| value(rng, &range)).collect();
            program.add_array(format!("a{number}"), range, initial);
        }
        program.add_table((0..rng.u32(1..=6)).map(|_| rng.i32(-1..=5)).collect::<Vec<_>>());
        let careless = rng.u8(..4) == 0;
        let mut generator = Generator::new(rng, &program, careless);
        let mut steps = Vec::new();
        let (everything, modular) = (generator.visible.clone(), generator.rng.bool());
        for &machine in &machines {
            for source in program.variables[machine.index()].range.clone() {
                // In a modular program each variable but the first has an owner, and some steps use no other.
                let private = generator.rng.bool();
                let data = everything[machines.len()..].iter().copied();
                let own = data
                    .filter(|variable| variable.index() % (machines.len() + 1) == machine.index());
                let shared = (!private).then_some(Var(machines.len() as u32));
                if modular {
                    generator.visible = own.chain(shared).collect();
                    if generator.visible.is_empty() {
                        generator.visible.push(Var(machines.len() as u32));
                    }
                }
                for _ in 0..generator.rng.u32(1..=2) {
                    steps.push(generator.step(steps.len() as u32, (machine, source), &machines));
                }
            }
        }
        generator.temps = 0;
        program.ended = if generator.rng.bool() { generator.condition(1) } else { Expr::FALSE };
        program.steps = steps;
        rng.shuffle(&mut program.steps);
        program
    }

    fn step(&mut self, origin: u32, first: (Var, i32), machines: &[Var]) -> Step {
        self.temps = 0;
        let control = |this: &mut Self, machine: Var| {
            this.rng.i32(this.program.variables[machine.index()].range.clone())
        };
        let partner = machines[self.rng.usize(..machines.len())];
        let from = match self.rng.u8(..12) {
            0 => Vec::new(),
            1 | 2 if partner != first.0 => vec![first, (partner, control(self, partner))],
            _ => vec![first],
        };
        let mut body: Vec<Statement> =
            (0..self.rng.u32(..=3)).map(|_| self.statement(machines.len(), true)).collect();
        for &(machine, _) in &from {
            body.push(Statement::assign(machine, control(self, machine)));
        }
        let action = match self.rng.u8(..6) {
            0 => Action::new("a", []),
            1 => Action::new("b", [Part::Text("c".into()), Part::Number(self.number(1))]),
            2 => {
                let texts = ["on", "off"].map(String::from).into();
                let listed = Part::Listed(texts, self.fit(1, &(0..=1)));
                Action::new("c", [Part::Boolean(self.number(1)), listed])
            }
            _ => Action::tau(),
        };
        Step { origin, from, body, action }
    }

    fn statement(&mut self, machines: usize, outermost: bool) -> Statement {
        match self.rng.u8(..14) {
            0..3 => Statement::Require(self.condition(2)),
            3 if outermost => {
                // A slip here could mean billions of choices.
                let careless = std::mem::take(&mut self.careless);
                let (from, to) = (self.fit(1, &(0..=1)), self.fit(1, &(1..=3)));
                self.careless = careless;
                Statement::Choose { temp: self.fresh(), from, to }
            }
            4 if outermost => {
                let temps = self.temps;
                let mut rival: Vec<_> =
                    (0..self.rng.u32(..=2)).map(|_| self.statement(machines, false)).collect();
                rival.push(Statement::Require(self.condition(1)));
                self.temps = temps;
                Statement::Unless(rival)
            }
            5 => {
                let value = self.number(2);
                let old = self.temps > 0 && self.rng.bool();
                let temp = if old { Temp(self.rng.u32(..self.temps)) } else { self.fresh() };
                Statement::assign(temp, value)
            }
            6..9 if !self.program.arrays.is_empty() => {
                let (array, index) = self.element(1);
                let first = self.program.arrays[array.index()].first;
                Statement::Assign(Place::Element(array, index), self.value_for(first))
            }
            _ => {
                let variable = self.variable(machines);
                Statement::assign(variable, self.value_for(variable))
            }
        }
    }

    /// A visible variable from number `first` on, more often an early one.
    fn variable(&mut self, first: usize) -> Var {
        let start = self.visible.iter().take_while(|variable| variable.index() < first).count();
        let last = self.rng.usize(start..self.visible.len());
        self.visible[self.rng.usize(start..=last)]
    }

    fn fresh(&mut self) -> Temp {
        self.temps += 1;
        Temp(self.temps - 1)
    }

    fn value_for(&mut self, variable: Var) -> Expr {
        let range = self.program.variables[variable.index()].range.clone();
        match self.rng.u8(..4) {
            0 => Expr::Const(value(self.rng, &range)),
            1 => {
                let next = Expr::binary(Binary::Add, variable, 1);
                self.confine(Expr::binary(Binary::Rem, next, 7), &range)
            }
            _ => self.fit(2, &range),
        }
    }

    fn element(&mut self, depth: u32) -> (ArrayId, Expr) {
        let array = self.rng.usize(..self.program.arrays.len());
        let last = self.program.arrays[array].length as i32 - 1;
        (ArrayId(array as u32), self.fit(depth, &(0..=last)))
    }

    fn fit(&mut self, depth: u32, range: &RangeInclusive<i32>) -> Expr {
        let number = self.number(depth);
        self.confine(number, range)
    }

    fn confine(&mut self, number: Expr, range: &RangeInclusive<i32>) -> Expr {
        let size = range.end().wrapping_sub(*range.start()).wrapping_add(1);
        match size {
            _ if size <= 0 || self.slips() => number,
            256 if *range.start() == 0 => Expr::unary(Unary::Byte, number),
            _ => {
                let offset = Expr::binary(Binary::Rem, Expr::unary(Unary::Byte, number), size);
                Expr::binary(Binary::Add, offset, *range.start())
            }
        }
    }

    fn slips(&mut self) -> bool {
        self.careless && self.rng.u8(..8) == 0
    }

    fn number(&mut self, depth: u32) -> Expr {
        let inner = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 6 } else { 16 }) {
            0 => Expr::Const(value(self.rng, &(i32::MIN..=i32::MAX))),
            1 | 2 if self.temps > 0 => Expr::Temp(Temp(self.rng.u32(..self.temps))),
            1..6 => Expr::Var(self.variable(0)),
            6 | 7 if !self.program.arrays.is_empty() => {
                let (array, index) = self.element(inner);
                Expr::element(array, index)
            }
            8 if !self.program.tables.is_empty() => {
                let last = self.program.tables[0].len() as i32 - 1;
                Expr::lookup(TableId(0), self.fit(inner, &(0..=last)))
            }
            9 => Expr::unary(self.pick([Unary::Neg, Unary::Byte]), self.number(inner)),
            10 => Expr::select(self.condition(inner), self.number(inner), self.number(inner)),
            11 => self.condition(inner),
            12 => {
                let operator = self.pick([Binary::Div, Binary::Rem, Binary::Pow]);
                let right = self.number(inner);
                let result = Expr::binary(operator, self.number(inner), right.clone());
                let test = if operator == Binary::Pow { Binary::Ge } else { Binary::Ne };
                let safe = if self.slips() { Expr::TRUE } else { Expr::binary(test, right, 0) };
                Expr::select(safe, result, 1)
            }
            _ => {
                let operator = self.pick([Binary::Add, Binary::Sub, Binary::Mul]);
                Expr::binary(operator, self.number(inner), self.number(inner))
            }
        }
    }

    fn condition(&mut self, depth: u32) -> Expr {
        use Binary::{And, Eq, Ge, Gt, Le, Lt, Ne, Or, Xor};
        let inner = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 5 } else { 9 }) {
            0..2 => {
                let variable = self.variable(0);
                let value = value(self.rng, &self.program.variables[variable.index()].range);
                Expr::binary(self.pick([Eq, Ne]), variable, value)
            }
            2..5 => {
                let operator = self.pick([Eq, Ne, Lt, Le, Gt, Ge]);
                Expr::binary(operator, self.number(inner), self.number(inner))
            }
            5 => !self.number(inner),
            _ => Expr::binary(
                self.pick([And, Or, Xor]),
                self.condition(inner),
                self.condition(inner),
            ),
        }
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.rng.usize(..N)]
    }
}

fn range(rng: &mut Rng) -> RangeInclusive<i32> {
    match rng.u8(..6) {
        0 => 0..=1,
        1 => 0..=rng.i32(0..=5),
        2 => -2..=3,
        3 | 4 => 0..=255,
        _ => i32::MIN..=i32::MAX,
    }
}

/// A value in `range`: mostly a small one, sometimes one of its ends.
fn value(rng: &mut Rng, range: &RangeInclusive<i32>) -> i32 {
    match rng.u8(..16) {
        0 => *range.start(),
        1 => *range.end(),
        _ => rng.i32(-1..=4).clamp(*range.start(), *range.end()),
    }
}
