//! Equations that hold in wrapping 32-bit arithmetic, and saturation under them.

use super::bounds::{Graph, Range, propagate};
use super::term::Term;
use egg::{ConditionalApplier, Id, Pattern, Rewrite, Runner, SimpleScheduler, Subst, Var};
use std::sync::LazyLock;
use std::time::Duration;

/// `?p` and `?q` stand only for truth values, `?k` and `?l` only for constants, and `?x` and `?y` for no constant.
const EQUATIONS: &[(&str, &str)] = &[
    ("(+ ?a ?b)", "(+ ?b ?a)"),
    ("(+ (+ ?x ?a) ?b)", "(+ ?x (+ ?a ?b))"),
    ("(+ ?a 0)", "?a"),
    ("(* ?a ?b)", "(* ?b ?a)"),
    ("(* (* ?x ?a) ?b)", "(* ?x (* ?a ?b))"),
    ("(* ?a 1)", "?a"),
    ("(* (+ ?x ?a) ?b)", "(+ (* ?x ?b) (* ?a ?b))"),
    ("(+ (* ?x ?a) (* ?x ?b))", "(* ?x (+ ?a ?b))"),
    ("(+ (* ?x ?k) ?x)", "(* ?x (+ ?k 1))"),
    ("(+ ?x ?x)", "(* ?x 2)"),
    ("(/ ?a 1)", "?a"),
    ("(% (% ?a ?b) ?b)", "(% ?a ?b)"),
    ("(** ?a 0)", "1"),
    ("(** ?a 1)", "?a"),
    ("(** ?a 2)", "(* ?a ?a)"),
    ("(byte (+ (byte ?a) ?b))", "(byte (+ ?a ?b))"),
    ("(byte (* (byte ?a) ?b))", "(byte (* ?a ?b))"),
    ("(byte (% ?a 256))", "(byte ?a)"),
    ("(if ?p ?a ?a)", "?a"),
    ("(= ?a ?b)", "(= ?b ?a)"),
    ("(= (+ ?x ?k) ?l)", "(= ?x (+ ?l (* ?k -1)))"),
    ("(= (+ ?x ?a) ?x)", "(= ?a 0)"),
    ("(= (+ ?x ?a) (+ ?x ?b))", "(= ?a ?b)"),
    ("(= (+ ?x (* ?y -1)) 0)", "(= ?x ?y)"),
    ("(= ?p 0)", "(not ?p)"),
    ("(= ?p 1)", "?p"),
    ("(< ?a ?a)", "0"),
    ("(< ?x ?y)", "(and (not (< ?y ?x)) (not (= ?x ?y)))"),
    ("(not (not ?p))", "?p"),
    ("(and ?p 1)", "?p"),
    ("(and 1 ?p)", "?p"),
    ("(and ?p ?p)", "?p"),
    ("(and ?p (or ?p ?q))", "?p"),
    ("(or ?p 0)", "?p"),
    ("(or 0 ?p)", "?p"),
    ("(or ?p ?p)", "?p"),
    ("(or ?p (and ?p ?q))", "?p"),
];

fn admits(variable: Var) -> fn(Range) -> bool {
    match &*variable.to_string() {
        "?p" | "?q" => |range| range.is_within(Range::TRUTH),
        "?k" | "?l" => |range| range.value().is_some(),
        "?x" | "?y" => |range| range.value().is_none(),
        _ => |_| true,
    }
}

fn pattern(text: &str) -> Pattern<Term> {
    text.parse().expect("the equations are well formed")
}

static REWRITES: LazyLock<Vec<Rewrite<Term, super::bounds::Bounds>>> = LazyLock::new(|| {
    let rewrite = |&(left, right): &(&str, &str)| {
        let searcher = pattern(left);
        let tests: Vec<_> = searcher.vars().into_iter().map(|each| (each, admits(each))).collect();
        let condition = move |graph: &mut Graph, _: Id, matched: &Subst| {
            graph.total_size() < MOST_TERMS
                && tests.iter().all(|(each, admits)| admits(graph[matched[*each]].data))
        };
        Rewrite::new(left, searcher, ConditionalApplier { condition, applier: pattern(right) })
            .expect("each right side uses only variables of its left side")
    };
    EQUATIONS.iter().map(rewrite).collect()
});

pub(super) const MOST_TERMS: usize = 2000;

/// Applies the equations until nothing changes, a contradiction shows, or the graph has grown by `growth` terms.
///
/// No limit is on time, so the result is the same on every machine.
pub(super) fn saturate(graph: Graph, growth: usize) -> Graph {
    const MOST_ROUNDS: usize = 8;
    let mut graph = Runner::<_, _, ()>::new(graph.analysis.clone())
        .with_scheduler(SimpleScheduler)
        .with_time_limit(Duration::MAX)
        .with_iter_limit(MOST_ROUNDS)
        .with_node_limit(graph.total_size() + growth)
        .with_egraph(graph)
        .with_hook(|runner| {
            propagate(&mut runner.egraph);
            if runner.egraph.analysis.contradictory { Err(String::new()) } else { Ok(()) }
        })
        .run(&*REWRITES)
        .egraph;
    propagate(&mut graph);
    graph
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use egg::{ENodeOrVar, Language, PatternAst};
    use reglue_explore::{Expr, Interpreter, Program, Unary};
    use reglue_lts::random::for_each_seed;

    pub(in crate::prove) fn awkward(rng: &mut fastrand::Rng) -> i32 {
        let edge = [0, 0, 0, 256, -256, 1 << 16, i32::MAX, rng.i32(..)][rng.usize(..8)];
        edge.wrapping_add(rng.i32(-2..=2))
    }

    fn instance(side: &PatternAst<Term>, at: Id, value: &dyn Fn(Var) -> i32) -> Expr {
        let term = match &side[at] {
            ENodeOrVar::Var(variable) => return value(*variable).into(),
            ENodeOrVar::ENode(term) => term,
        };
        let part = |position: usize| instance(side, term.children()[position], value);
        match term {
            Term::Number(number) => (*number).into(),
            Term::Not(_) => !part(0),
            Term::Byte(_) => Expr::unary(Unary::Byte, part(0)),
            Term::If(_) => Expr::select(part(0), part(1), part(2)),
            _ => Expr::binary(term.operator().unwrap(), part(0), part(1)),
        }
    }

    #[test]
    fn each_equation_holds_for_the_explorers_evaluator() {
        let program = Program::default();
        let interpreter = Interpreter::new(&program);
        let sides: Vec<_> =
            EQUATIONS.iter().map(|(left, right)| [pattern(left), pattern(right)]).collect();
        for_each_seed(2000, |rng| {
            for [left, right] in &sides {
                let mut draw = |each: Var| {
                    if matches!(&*each.to_string(), "?p" | "?q") {
                        rng.i32(0..2)
                    } else {
                        awkward(rng)
                    }
                };
                let values: Vec<(Var, i32)> =
                    left.vars().into_iter().map(|each| (each, draw(each))).collect();
                let value = |wanted| values.iter().find(|(each, _)| *each == wanted).unwrap().1;
                let [a, b] = [left, right].map(|side| {
                    interpreter.evaluate(&instance(&side.ast, side.ast.root(), &value), &[])
                });
                assert_eq!(a, b, "{left} = {right} with {values:?}");
            }
        });
    }
}
