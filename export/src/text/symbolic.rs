//! Runs statements on an unknown state, so that their guards, errors and effects become expressions over that state.

use reglue_explore::{ArrayId, Binary, Expr, Place, Program, Statement, Temp, Unary, Var};
use std::cell::Cell;
use std::collections::BTreeMap;

/// Substitution can double an expression with each assignment, so the copies of one run are limited.
const MOST_COPIED: usize = 200_000;
/// Whatever writes an expression recurses.
const MOST_DEPTH: usize = 1500;

/// Something that may stop a run. It is safe to evaluate if nothing before it has stopped the run.
#[derive(Clone)]
enum Hurdle {
    /// Blocks unless it holds.
    Test(Expr),
    /// Raises an error if it holds.
    Fault { when: Expr, in_store: bool },
}

#[derive(Clone)]
pub(crate) struct Symbolic<'a> {
    program: &'a Program,
    hurdles: Vec<Hurdle>,
    pub(crate) scalars: BTreeMap<Var, Expr>,
    /// Indices and values, oldest first.
    pub(crate) arrays: BTreeMap<ArrayId, Vec<(Expr, Expr)>>,
    temps: BTreeMap<Temp, Expr>,
    copied: Cell<usize>,
}

/// A value, and when computing it raises an error instead.
type Evaluated = (Expr, Expr);

impl<'a> Symbolic<'a> {
    /// `None` if the expressions grow too large. Errors are looked for only if the statements `can_fail`.
    pub(crate) fn run(
        program: &'a Program,
        statements: &[Statement],
        can_fail: bool,
    ) -> Option<Self> {
        let (hurdles, scalars, arrays, temps, copied) = Default::default();
        let mut run = Symbolic { program, hurdles, scalars, arrays, temps, copied };
        statements.iter().try_for_each(|statement| run.statement(statement, can_fail))?;
        Some(run)
    }

    /// Every statement runs.
    pub(crate) fn fires(&self) -> Expr {
        all(self.hurdles.iter().map(|hurdle| match hurdle {
            Hurdle::Test(test) => test.clone(),
            Hurdle::Fault { when, .. } => not(when.clone()),
        }))
    }

    /// A statement raises an error.
    pub(crate) fn fails(&self) -> Expr {
        self.unless_blocked(Expr::FALSE, |_| true)
    }

    /// The run fires or fails.
    pub(crate) fn ready(&self) -> Expr {
        self.unless_blocked(Expr::TRUE, |_| true)
    }

    /// As [`Symbolic::ready`], for a language in which a test raises its own errors.
    pub(crate) fn ready_or_throws(&self) -> Expr {
        self.unless_blocked(Expr::TRUE, |in_store| in_store)
    }

    fn unless_blocked(&self, at_end: Expr, counts: fn(bool) -> bool) -> Expr {
        let is_test = |hurdle: &Hurdle| matches!(hurdle, Hurdle::Test(_));
        self.hurdles.chunk_by(|a, b| is_test(a) == is_test(b)).rev().fold(at_end, |later, run| {
            let conditions = run.iter().filter_map(|hurdle| match hurdle {
                Hurdle::Test(test) => Some(test.clone()),
                Hurdle::Fault { when, in_store } => counts(*in_store).then(|| when.clone()),
            });
            if is_test(&run[0]) {
                all(conditions.chain([later]))
            } else {
                any(conditions.chain([later]))
            }
        })
    }

    fn statement(&mut self, statement: &Statement, can_fail: bool) -> Option<()> {
        let (fault, test) = match statement {
            // As one test, each operand's error would repeat all the operands before it.
            Statement::Require(Expr::Binary(Binary::And, both)) => {
                return both.iter().try_for_each(|each| {
                    self.statement(&Statement::Require(each.clone()), can_fail)
                });
            }
            Statement::Require(condition) => {
                self.evaluate(condition).map(|(holds, fault)| (fault, holds))?
            }
            Statement::Assign(place, value) => (self.assign(place, value)?, Expr::TRUE),
            Statement::Unless(rival) => {
                let mut attempt = Symbolic { hurdles: Vec::new(), ..self.clone() };
                rival.iter().try_for_each(|statement| attempt.statement(statement, true))?;
                (Expr::FALSE, not(attempt.ready()))
            }
            Statement::Choose { .. } => unreachable!("SLCO is lowered without choices"),
        };
        if can_fail && fault != Expr::FALSE {
            self.hurdles.push(Hurdle::Fault {
                when: fault,
                in_store: matches!(statement, Statement::Assign(..)),
            });
        }
        self.hurdles.extend((test != Expr::TRUE).then_some(Hurdle::Test(test)));
        Some(())
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Option<Expr> {
        let (value, fault) = self.evaluate(value)?;
        match place {
            Place::Var(variable) => drop(self.scalars.insert(*variable, value)),
            Place::Temp(temp) => drop(self.temps.insert(*temp, value)),
            Place::Element(array, index) => {
                let (index, outside) = self.index(*array, index)?;
                self.arrays.entry(*array).or_default().push((index, value));
                return Some(any([outside, fault]));
            }
        }
        Some(fault)
    }

    fn copy(&self, expr: &Expr) -> Option<Expr> {
        fn measure(expr: &Expr, size: &mut usize) -> usize {
            *size += 1;
            1 + expr.operands().iter().map(|operand| measure(operand, size)).max().unwrap_or(0)
        }
        let mut size = self.copied.get();
        let depth = measure(expr, &mut size);
        self.copied.set(size);
        (size <= MOST_COPIED && depth <= MOST_DEPTH).then(|| expr.clone())
    }

    fn index(&self, array: ArrayId, index: &Expr) -> Option<Evaluated> {
        let (index, fault) = self.evaluate(index)?;
        let length = self.program.arrays[array.index()].length as i32;
        let outside =
            [self.compare(&index, Binary::Lt, 0)?, self.compare(&index, Binary::Ge, length)?];
        Some((index, any([fault].into_iter().chain(outside))))
    }

    /// `value operator limit`, or false where the bounds of `value` rule that out.
    fn compare(&self, value: &Expr, operator: Binary, limit: i32) -> Option<Expr> {
        let (low, high) = bounds(self.program, value);
        let candidates = [low, high, limit.clamp(low, high)];
        let possible = candidates.iter().any(|&each| operator.apply(each, limit) == Ok(1));
        Some(if possible { binary(operator, self.copy(value)?, limit.into()) } else { Expr::FALSE })
    }

    /// The element at an index that is already an expression over the first state.
    pub(crate) fn element(&self, array: ArrayId, index: Expr) -> Option<Expr> {
        let mut value = Expr::element(array, self.copy(&index)?);
        for (place, stored) in self.arrays.get(&array).into_iter().flatten() {
            value = match (place, &index) {
                (Expr::Const(here), Expr::Const(wanted)) if here != wanted => continue,
                (Expr::Const(_), Expr::Const(_)) => self.copy(stored)?,
                _ => {
                    let same = binary(Binary::Eq, self.copy(place)?, self.copy(&index)?);
                    Expr::select(same, self.copy(stored)?, self.copy(&value)?)
                }
            };
        }
        Some(value)
    }

    /// An expression at this point of the run.
    pub(crate) fn evaluate(&self, expr: &Expr) -> Option<Evaluated> {
        let known = |value: Option<&Expr>| Some((self.copy(value.unwrap_or(expr))?, Expr::FALSE));
        match expr {
            Expr::Var(variable) => known(self.scalars.get(variable)),
            Expr::Temp(temp) => known(self.temps.get(temp)),
            Expr::Element(array, index) => {
                let (index, fault) = self.index(*array, index)?;
                Some((self.element(*array, index)?, fault))
            }
            Expr::Unary(operator, operand) => {
                self.evaluate(operand).map(|(value, fault)| match value {
                    Expr::Const(value) => (operator.apply(value).into(), fault),
                    _ => (Expr::unary(*operator, value), fault),
                })
            }
            Expr::Binary(operator, both) => {
                self.operate(*operator, self.evaluate(&both[0])?, self.evaluate(&both[1])?)
            }
            _ => known(None),
        }
    }

    fn operate(&self, operator: Binary, left: Evaluated, right: Evaluated) -> Option<Evaluated> {
        let later = match operator {
            Binary::And | Binary::Or if right.1 == Expr::FALSE => Expr::FALSE,
            Binary::And => all([self.copy(&left.0)?, right.1]),
            Binary::Or => all([not(self.copy(&left.0)?), right.1]),
            Binary::Div | Binary::Rem => any([right.1, self.compare(&right.0, Binary::Eq, 0)?]),
            Binary::Pow => any([right.1, self.compare(&right.0, Binary::Lt, 0)?]),
            _ => right.1,
        };
        Some((binary(operator, left.0, right.0), any([left.1, later])))
    }
}

fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    match (&left, &right) {
        (&Expr::Const(a), &Expr::Const(b)) if let Ok(value) = operator.apply(a, b) => value.into(),
        _ => Expr::binary(operator, left, right),
    }
}

pub(crate) fn not(condition: Expr) -> Expr {
    use Binary::{Eq, Ge, Gt, Le, Lt, Ne};
    const OPPOSITES: [(Binary, Binary); 6] =
        [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)];
    match condition {
        Expr::Const(value) => (value == 0).into(),
        Expr::Unary(Unary::Not, inner) => inner.truth(),
        Expr::Binary(operator, both)
            if let Some(pair) = OPPOSITES.iter().find(|pair| pair.0 == operator) =>
        {
            Expr::Binary(pair.1, both)
        }
        _ => !condition,
    }
}

/// Whether all hold, tried in order.
pub(crate) fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    undecided(conditions, false).map_or(Expr::FALSE, Expr::all)
}

/// Whether any holds, tried in order.
pub(crate) fn any(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    undecided(conditions, true).map_or(Expr::TRUE, Expr::any)
}

/// The conditions that are not constant, unless a constant one is `decisive`.
fn undecided(conditions: impl IntoIterator<Item = Expr>, decisive: bool) -> Option<Vec<Expr>> {
    let mut open = Vec::new();
    for condition in conditions {
        match condition {
            Expr::Const(value) if (value != 0) == decisive => return None,
            Expr::Const(_) => {}
            _ if open.last() == Some(&condition) => {}
            _ => open.push(condition),
        }
    }
    Some(open)
}

/// The least and the greatest value that an expression can have.
pub(crate) fn bounds(program: &Program, expr: &Expr) -> (i32, i32) {
    exact_bounds(program, expr).unwrap_or((i32::MIN, i32::MAX))
}

/// As [`bounds`], but `None` if the outermost operator may wrap round, or nothing is known.
pub(crate) fn exact_bounds(program: &Program, expr: &Expr) -> Option<(i32, i32)> {
    let declared =
        |variable: Var| Some(program.variables[variable.index()].range.clone().into_inner());
    match expr {
        Expr::Const(value) => Some((*value, *value)),
        Expr::Var(variable) => declared(*variable),
        Expr::Element(array, _) => declared(program.arrays[array.index()].first),
        Expr::Unary(Unary::Byte, _) => Some((0, 255)),
        Expr::Unary(Unary::Not, _) => Some((0, 1)),
        Expr::Binary(operator, _) if operator.is_logical() => Some((0, 1)),
        Expr::Unary(Unary::Neg, operand) => {
            let (low, high) = bounds(program, operand);
            high.checked_neg().zip(low.checked_neg())
        }
        Expr::Binary(operator, both) => {
            let (a, b) = (bounds(program, &both[0]), bounds(program, &both[1]));
            let apply = match operator {
                Binary::Add => i32::checked_add,
                Binary::Sub => i32::checked_sub,
                Binary::Mul => i32::checked_mul,
                Binary::Div if b.0 > 0 => i32::checked_div,
                Binary::Rem if b.0 > 0 => {
                    return Some((a.0.clamp(1 - b.1, 0), a.1.clamp(0, b.1 - 1)));
                }
                _ => return None,
            };
            let corners = [apply(a.0, b.0)?, apply(a.0, b.1)?, apply(a.1, b.0)?, apply(a.1, b.1)?];
            corners.into_iter().min().zip(corners.into_iter().max())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use reglue_explore::Interpreter;
    use reglue_lts::random::for_each_seed;

    #[test]
    fn each_step_as_expressions_does_what_the_interpreter_does() {
        for_each_seed(300, |rng| {
            let model = reglue_slco::random::model(rng);
            let (program, steps) = (model.program(), crate::text::steps(&model));
            let runs: Vec<Symbolic> =
                steps.iter().map(|step| step.run(&step.step.body).unwrap()).collect();
            let (mut interpreter, mut state) = (Interpreter::new(program), program.initial());
            for _ in 0..30 {
                let moves = interpreter.successors(&state);
                let value =
                    |expr: &Expr| interpreter.evaluate(expr, &state).expect("errors are guarded");
                let here = || {
                    steps
                        .iter()
                        .zip(&runs)
                        .filter(|(step, _)| step.places().all(|at| value(&at) == 1))
                };
                assert_eq!(here().any(|(_, run)| value(&run.fails()) == 1), moves.is_err());
                let Ok(moves) = moves else { return };
                let firing: Vec<&Symbolic> =
                    here().map(|(_, run)| run).filter(|run| value(&run.fires()) == 1).collect();
                assert_eq!(firing.len(), moves.len());
                assert_eq!(here().filter(|(_, run)| value(&run.ready()) == 1).count(), moves.len());
                let Some(chosen) = rng.choice(0..moves.len()) else { return };
                let mut next = state.clone();
                firing[chosen]
                    .scalars
                    .iter()
                    .for_each(|(variable, new)| next[variable.index()] = value(new));
                for (array, stores) in &firing[chosen].arrays {
                    for (index, new) in stores {
                        next[program.arrays[array.index()]
                            .element(value(index))
                            .unwrap()
                            .index()] = value(new);
                    }
                }
                moves[chosen].apply(&mut state);
                assert_eq!(next, state);
            }
        });
    }
}
