//! What the text of a program says about the values of its variables.

use super::span::Span;
use crate::program::{ArrayId, Binary, Expr, Place, Program, Statement, Unary, Var, hull};

/// Follows constants through copies, without regard to guards or order.
///
/// The nodes are the variables, then the temporaries of each step. An array that is indexed by a
/// computed value is one node, its first element.
#[derive(Clone)]
pub(super) struct Flow {
    /// For each variable, its node.
    pub(super) node: Vec<usize>,
    /// For each node, the values that it is known or expected to take.
    pub(super) spans: Vec<Span>,
    /// For each node, whether arithmetic can give it other values.
    pub(super) open: Vec<bool>,
    /// For each node, those into which it is copied.
    copies: Vec<Vec<usize>>,
}

impl Flow {
    /// `conditions` are what a search evaluates besides the steps.
    pub(super) fn new<'a>(
        program: &'a Program,
        conditions: impl IntoIterator<Item = &'a Expr>,
    ) -> Self {
        let mut evaluated: Vec<&Expr> = conditions.into_iter().collect();
        let mut indexed = vec![false; program.arrays.len()];
        let mut note = |array: ArrayId, index: &Expr| {
            indexed[array.index()] |= !matches!(index, Expr::Const(_));
        };
        for step in &program.steps {
            evaluated.extend(step.action.values());
            step.walk(|statement| {
                evaluated.extend(statement.expressions());
                if let Statement::Assign(Place::Element(array, index), _) = statement {
                    note(*array, index);
                }
            });
        }
        for expr in &evaluated {
            expr.walk(&mut |expr| {
                if let Expr::Element(array, index) = expr {
                    note(*array, index);
                }
            });
        }
        let mut node: Vec<usize> = (0..program.variables.len()).collect();
        for (array, _) in program.arrays.iter().zip(indexed).filter(|(_, indexed)| *indexed) {
            array.elements().for_each(|element| node[element.index()] = array.first.index());
        }
        let mut flow = Flow { node, spans: Vec::new(), open: Vec::new(), copies: Vec::new() };
        flow.add_nodes(program.variables.len());
        flow.observe(&program.initial());
        flow.read_steps(program);
        flow.propagate();
        flow.expect_bounds(program);
        flow
    }

    /// Expects the values of `state`.
    #[inline]
    pub(super) fn observe(&mut self, state: &[i32]) {
        for (&node, &value) in self.node.iter().zip(state) {
            self.spans[node].absorb(Span::of(value));
        }
    }

    /// Expects each value wherever it can be copied to.
    pub(super) fn propagate(&mut self) {
        let mut changed: Vec<usize> = (0..self.spans.len()).rev().collect();
        while let Some(source) = changed.pop() {
            let (span, open) = (self.spans[source], self.open[source]);
            for &target in &self.copies[source] {
                if self.spans[target].absorb(span) | (open && !self.open[target]) {
                    self.open[target] |= open;
                    changed.push(target);
                }
            }
        }
    }

    fn add_nodes(&mut self, count: usize) -> usize {
        let first = self.spans.len();
        self.spans.resize(first + count, Span::EMPTY);
        self.open.resize(first + count, false);
        self.copies.resize(first + count, Vec::new());
        first
    }

    fn read_steps(&mut self, program: &Program) {
        let tables: Vec<Span> =
            program.tables.iter().map(|table| Span::between(hull(table))).collect();
        for step in &program.steps {
            let temps = self.add_nodes(step.free_temp().index());
            let scope = Scope { program, tables: &tables, temps };
            step.walk(|statement| match statement {
                Statement::Assign(place, value) => {
                    let target = match place {
                        Place::Var(variable) => Some(self.node[variable.index()]),
                        Place::Element(array, index) => self.element(program, *array, index),
                        Place::Temp(temp) => Some(temps + temp.index()),
                    };
                    target.into_iter().for_each(|target| self.assign(&scope, target, value));
                }
                Statement::Choose { temp, .. } => self.open[temps + temp.index()] = true,
                Statement::Require(_) | Statement::Unless(_) => {}
            });
        }
    }

    fn assign(&mut self, scope: &Scope<'_>, target: usize, value: &Expr) {
        let mut span = Span::EMPTY;
        match value {
            Expr::Const(value) => span = Span::of(*value),
            Expr::Temp(temp) => self.copies[scope.temps + temp.index()].push(target),
            Expr::Var(_) | Expr::Element(..) => {
                let source = self.read_by(scope.program, value);
                source.into_iter().for_each(|source| self.copies[source].push(target));
            }
            Expr::Lookup(table, _) => span = scope.tables[table.index()],
            Expr::Unary(Unary::Not, _) => span = Span::between((0, 1)),
            Expr::Binary(operator, _) if operator.is_logical() => span = Span::between((0, 1)),
            Expr::Unary(Unary::Byte, operand) => {
                self.assign(scope, target, operand);
                self.open[target] = true;
            }
            Expr::If(parts) => parts[1..].iter().for_each(|part| self.assign(scope, target, part)),
            Expr::Unary(..) | Expr::Binary(..) => self.open[target] = true,
        }
        self.spans[target].absorb(span);
    }

    /// A counter that a guard compares with a constant probably gets there.
    fn expect_bounds(&mut self, program: &Program) {
        let mut expect = |expr: &Expr| {
            if let Expr::Binary(Binary::Eq | Binary::Lt | Binary::Le, operands) = expr
                && let [counter, Expr::Const(bound)] = &**operands
                && let Some(node) = self.read_by(program, counter)
                && self.open[node]
                && program.variables[node].range.contains(bound)
            {
                self.spans[node].absorb(Span::of(*bound));
            }
        };
        for statement in program.steps.iter().flat_map(|step| &step.body) {
            if let Statement::Require(guard) = statement {
                guard.walk(&mut expect);
            }
        }
    }

    fn read_by(&self, program: &Program, expr: &Expr) -> Option<usize> {
        match expr {
            Expr::Var(variable) => Some(self.node[variable.index()]),
            Expr::Element(array, index) => self.element(program, *array, index),
            _ => None,
        }
    }

    fn element(&self, program: &Program, array: ArrayId, index: &Expr) -> Option<usize> {
        let index = if let Expr::Const(index) = index { *index } else { 0 };
        program.arrays[array.index()].element(index).map(|Var(at)| self.node[at as usize])
    }
}

/// What the expressions of one step refer to.
struct Scope<'a> {
    program: &'a Program,
    tables: &'a [Span],
    /// The node of the step's first temporary.
    temps: usize,
}
