//! Slicing: drops the stores that can affect neither a guard, nor a condition, nor a runtime error.
//!
//! A variable that is never stored into takes no room in a state. Reading it stays harmless, since
//! nothing depends on the value. Each state keeps its transitions, in order, without their labels.

use crate::program::{
    ANY, Access, Action, Binary, Bounds, Expr, Part, Place, Program, Statement, Step, Temp, Unary,
    elements, hull,
};

pub(super) fn slice(program: &Program, conditions: &[&Expr]) -> Program {
    let mut sliced = without_labels(program);
    let mut graph = Graph::new(&sliced);
    conditions.iter().for_each(|condition| graph.need(condition));
    let bodies: Vec<Vec<Fate>> = sliced.steps.iter().map(|step| graph.step(step)).collect();
    let needed = graph.needed();
    for (step, fates) in sliced.steps.iter_mut().zip(bodies) {
        let spare = step.free_temp();
        step.body = prune(std::mem::take(&mut step.body), &mut fates.into_iter(), &needed, spare);
    }
    sliced
}

/// Labels become stores into a temporary, which fail when the labels would.
fn without_labels(program: &Program) -> Program {
    let mut silent = program.clone();
    for number in 0..silent.steps.len() {
        let spare = silent.steps[number].free_temp();
        for part in program.steps[number].action.parts() {
            let value = match part {
                Part::Text(_) => continue,
                Part::Number(value) | Part::Boolean(value) => value.clone(),
                Part::Listed(texts, position) => {
                    Expr::lookup(silent.add_table(vec![0; texts.len()]), position.clone())
                }
            };
            silent.steps[number].body.push(Statement::assign(spare, value));
        }
        silent.steps[number].action = Action::tau();
    }
    silent
}

/// What becomes of an assignment.
struct Fate {
    /// It stays if this node is needed.
    node: usize,
    /// Otherwise its index and its value are still evaluated if they can fail.
    index_can_fail: bool,
    value_can_fail: bool,
}

fn prune(
    body: Vec<Statement>,
    fates: &mut impl Iterator<Item = Fate>,
    needed: &[bool],
    spare: Temp,
) -> Vec<Statement> {
    let mut kept = Vec::new();
    for statement in body {
        match statement {
            Statement::Unless(rival) => {
                kept.push(Statement::Unless(prune(rival, fates, needed, spare)))
            }
            Statement::Assign(place, value) => {
                let fate = fates.next().expect("a fate for each assignment");
                if needed[fate.node] {
                    kept.push(Statement::Assign(place, value));
                    continue;
                }
                if let (Place::Element(array, index), true) = (place, fate.index_can_fail) {
                    kept.push(Statement::assign(spare, Expr::element(array, index)));
                }
                kept.extend(fate.value_can_fail.then(|| Statement::assign(spare, value)));
            }
            other => kept.push(other),
        }
    }
    kept
}

/// What depends on what. The nodes are the variables, the root, and each step's temporaries and assignments.
struct Graph<'a> {
    program: &'a Program,
    /// For each node, those that are needed if it is.
    needs: Vec<Vec<usize>>,
    /// The node that is always needed.
    root: usize,
    /// The node of the current step's first temporary, and the bounds of each.
    first_temp: usize,
    temps: Vec<Bounds>,
    tables: Vec<Bounds>,
}

impl<'a> Graph<'a> {
    fn new(program: &'a Program) -> Self {
        let root = program.variables.len();
        let tables = program.tables.iter().map(|table| hull(table)).collect();
        let needs = vec![Vec::new(); root + 1];
        Graph { program, needs, root, first_temp: 0, temps: Vec::new(), tables }
    }

    fn needed(&self) -> Vec<bool> {
        let (mut needed, mut waiting) = (vec![false; self.needs.len()], vec![self.root]);
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut needed[node], true) {
                waiting.extend(&self.needs[node]);
            }
        }
        needed
    }

    fn step(&mut self, step: &Step) -> Vec<Fate> {
        self.first_temp = self.needs.len();
        self.temps = vec![(0, 0); step.free_temp().index()];
        self.needs.resize(self.first_temp + self.temps.len(), Vec::new());
        self.needs[self.root].extend(step.from.iter().map(|from| from.0.index()));
        let mut fates = Vec::new();
        self.statements(&step.body, &mut fates);
        fates
    }

    fn statements(&mut self, body: &[Statement], fates: &mut Vec<Fate>) {
        for statement in body {
            match statement {
                Statement::Assign(place, value) => fates.push(self.assign(place, value)),
                Statement::Require(guard) => self.need(guard),
                Statement::Choose { temp, from, to } => {
                    [from, to].into_iter().for_each(|end| self.need(end));
                    self.temps[temp.index()] = (self.examine(from).0.0, self.examine(to).0.1);
                }
                Statement::Unless(rival) => {
                    let before = self.temps.clone();
                    self.statements(rival, fates);
                    self.temps = before;
                }
            }
        }
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Fate {
        let node = self.needs.len();
        self.needs.push(Vec::new());
        self.depend(node, value);
        let ((least, greatest), value_can_fail) = self.examine(value);
        let (targets, index_can_fail): (Vec<usize>, _) = match place {
            Place::Var(variable) => (vec![variable.index()], false),
            Place::Element(array, index) => {
                self.depend(node, index);
                let length = self.program.arrays[array.index()].length as usize;
                let targets = elements(self.program, *array, index).map(|target| target.index());
                (targets.collect(), self.index_can_fail(index, length))
            }
            Place::Temp(temp) => {
                self.temps[temp.index()] = (least, greatest);
                (vec![self.first_temp + temp.index()], false)
            }
        };
        if let Some(variable) = targets.first().and_then(|&at| self.program.variables.get(at))
            && !(variable.range.contains(&least) && variable.range.contains(&greatest))
        {
            self.needs[self.root].push(node);
        }
        // What is still evaluated relies on the bounds of its temporaries, so they have to be set.
        if value_can_fail {
            self.depend_on_temps(self.root, value);
        }
        if let (Place::Element(_, index), true) = (place, index_can_fail) {
            self.depend_on_temps(self.root, index);
        }
        targets.into_iter().for_each(|target| self.needs[target].push(node));
        Fate { node, index_can_fail, value_can_fail }
    }

    /// The bounds of `expr`, and whether it can fail. What decides that is needed.
    fn examine(&mut self, expr: &Expr) -> (Bounds, bool) {
        let declared = |variable: Option<usize>| {
            let range = variable.map_or(&(0..=0), |at| &self.program.variables[at].range);
            (*range.start(), *range.end())
        };
        match expr {
            Expr::Const(value) => ((*value, *value), false),
            Expr::Var(variable) => (declared(Some(variable.index())), false),
            Expr::Temp(temp) => (self.temps[temp.index()], false),
            Expr::Element(array, index) => {
                let array = &self.program.arrays[array.index()];
                let bounds = declared(array.element(0).map(|first| first.index()));
                (bounds, self.index_can_fail(index, array.length as usize))
            }
            Expr::Lookup(table, index) => {
                let length = self.program.tables[table.index()].len();
                (self.tables[table.index()], self.index_can_fail(index, length))
            }
            Expr::Unary(operator, operand) => {
                let (bounds, can_fail) = self.examine(operand);
                let bounds = match operator {
                    Unary::Not => (0, 1),
                    Unary::Neg => Binary::Sub.bounds((0, 0), bounds),
                    Unary::Byte => (0, 255),
                };
                (bounds, can_fail)
            }
            Expr::Binary(operator, operands) => {
                let [(left, left_fails), (right, right_fails)] =
                    operands.each_ref().map(|operand| self.examine(operand));
                let fails_here = match operator {
                    Binary::Div | Binary::Rem => right.0 <= 0 && right.1 >= 0,
                    Binary::Pow => right.0 < 0,
                    _ => false,
                };
                if fails_here {
                    self.need(&operands[1]);
                }
                if right_fails && matches!(operator, Binary::And | Binary::Or) {
                    self.need(&operands[0]);
                }
                let bounds = if fails_here { ANY } else { operator.bounds(left, right) };
                (bounds, left_fails || right_fails || fails_here)
            }
            Expr::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.examine(part));
                if then.1 || otherwise.1 {
                    self.need(&parts[0]);
                }
                let bounds = (then.0.0.min(otherwise.0.0), then.0.1.max(otherwise.0.1));
                (bounds, condition.1 || then.1 || otherwise.1)
            }
        }
    }

    fn index_can_fail(&mut self, index: &Expr, length: usize) -> bool {
        let ((least, greatest), can_fail) = self.examine(index);
        let outside = least < 0 || greatest as usize >= length;
        if outside {
            self.need(index);
        }
        outside || can_fail
    }

    fn need(&mut self, expr: &Expr) {
        self.depend(self.root, expr);
    }

    fn depend(&mut self, node: usize, on: &Expr) {
        let mut access = Access::default();
        access.read(self.program, on);
        self.needs[node].extend(access.reads.iter().map(|variable| variable.index()));
        self.depend_on_temps(node, on);
    }

    fn depend_on_temps(&mut self, node: usize, on: &Expr) {
        on.walk(&mut |part| {
            if let Expr::Temp(temp) = part {
                self.needs[node].push(self.first_temp + temp.index());
            }
        });
    }
}
