//! The least and greatest value of each class of equal terms, and what follows from them.

use super::term::Term;
use egg::{Analysis, DidMerge, Id, Language};

pub(super) type Graph = egg::EGraph<Term, Bounds>;

/// The values from `low` to `high`, which are wider than a value so that no bound wraps round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub(super) low: i64,
    pub(super) high: i64,
}

impl Range {
    const ANY: Range = Range { low: i32::MIN as i64, high: i32::MAX as i64 };
    const BYTE: Range = Range { low: 0, high: 255 };
    pub(super) const TRUTH: Range = Range { low: 0, high: 1 };

    pub(super) fn only(value: i32) -> Self {
        Range { low: value.into(), high: value.into() }
    }

    pub(super) fn value(self) -> Option<i32> {
        (self.low == self.high).then_some(self.low as i32)
    }

    pub(super) fn is_within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    fn meet(self, other: Range) -> Option<Range> {
        let both = Range { low: self.low.max(other.low), high: self.high.min(other.high) };
        (both.low <= both.high).then_some(both)
    }

    /// The range of exact results, unless one of them wraps round.
    fn around(results: &[i64]) -> Range {
        let (low, high) =
            results.iter().fold((i64::MAX, i64::MIN), |(l, h), &r| (l.min(r), h.max(r)));
        Some(Range { low, high }).filter(|range| range.is_within(Range::ANY)).unwrap_or(Range::ANY)
    }

    fn without(self, value: i32) -> Range {
        let is = |end: i64| i64::from(end == i64::from(value));
        Range { low: self.low + is(self.low), high: self.high - is(self.high) }
    }

    /// The range of a term, from those of its operands.
    pub(super) fn of(term: &Term, range: impl Fn(Id) -> Range) -> Range {
        if let Some(value) = term.evaluate(|id| range(id).value()) {
            return Range::only(value);
        }
        let operand = |at: usize| term.children().get(at).map_or(Range::ANY, |&id| range(id));
        let (a, b) = (operand(0), operand(1));
        let corners = |f: fn(i64, i64) -> i64| {
            Range::around(&[f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)])
        };
        let either_is = |value| a.value() == Some(value) || b.value() == Some(value);
        match term {
            Term::Add(_) => corners(|a, b| a + b),
            Term::Mul(_) => corners(|a, b| a * b),
            Term::Div(_) if b.low > 0 => corners(|a, b| a / b),
            Term::Rem(_) if b.low > 0 => {
                Range { low: a.low.clamp(1 - b.high, 0), high: a.high.clamp(0, b.high - 1) }
            }
            Term::Eq(_) if a.meet(b).is_none() => Range::only(0),
            Term::Lt(_) if a.high < b.low => Range::only(1),
            Term::Lt(_) if a.low >= b.high => Range::only(0),
            Term::And(_) if either_is(0) => Range::only(0),
            Term::Or(_) if either_is(1) => Range::only(1),
            Term::Byte(_) if a.is_within(Range::BYTE) => a,
            Term::Byte(_) => Range::BYTE,
            Term::If(_) => Range::around(&[b.low, b.high, operand(2).low, operand(2).high]),
            _ if term.is_truth_value() => Range::TRUTH,
            _ => Range::ANY,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Bounds {
    /// Whether some class can have no value, so that the graph's assumptions cannot all hold.
    pub(super) contradictory: bool,
    computed: usize,
}

impl Analysis<Term> for Bounds {
    type Data = Range;

    fn make(graph: &mut Graph, term: &Term, _: Id) -> Range {
        // Once `x = x + 1` is assumed, the bounds of `x` would creep together one by one.
        const MOST_COMPUTED: usize = 50_000;
        graph.analysis.computed += 1;
        let tired = graph.analysis.computed > MOST_COMPUTED;
        Range::of(term, |id| if tired { Range::ANY } else { graph[id].data })
    }

    fn merge(&mut self, kept: &mut Range, other: Range) -> DidMerge {
        let both = kept.meet(other);
        self.contradictory |= both.is_none();
        let Some(both) = both else { return DidMerge(false, false) };
        DidMerge(std::mem::replace(kept, both) != both, other != both)
    }

    fn modify(graph: &mut Graph, id: Id) {
        if let Some(value) = graph[id].data.value().filter(|_| !graph.analysis.contradictory) {
            let number = graph.add(Term::Number(value));
            graph.union(id, number);
        }
    }
}

/// Assumes that a class lies in `range`. Returns whether that is news.
pub(super) fn assume(graph: &mut Graph, id: Id, range: Range) -> bool {
    match graph[id].data.meet(range) {
        Some(both) if both == graph[id].data => return false,
        Some(both) => graph.set_analysis_data(id, both),
        None => graph.analysis.contradictory = true,
    }
    true
}

/// Carries what is known of terms down to their operands, and leaves the graph rebuilt.
pub(super) fn propagate(graph: &mut Graph) {
    // Assuming `x < y` and `y < x` narrows both by one in each round.
    const MOST_ROUNDS: usize = 24;
    graph.rebuild();
    for _ in 0..MOST_ROUNDS {
        let terms: Vec<(Id, Term)> = (graph.classes())
            .flat_map(|class| class.iter().map(|term| (class.id, term)))
            .filter(|(_, term)| {
                term.is_truth_value() || matches!(term, Term::If(_) | Term::Byte(_))
            })
            .map(|(id, term)| (id, term.clone()))
            .collect();
        let news = terms.iter().fold(false, |news, (id, term)| learn(graph, *id, term) | news);
        graph.rebuild();
        if !news || graph.analysis.contradictory {
            return;
        }
    }
}

fn learn(graph: &mut Graph, id: Id, term: &Term) -> bool {
    let range = |id: Id| graph[id].data;
    let (up_to, from) = (|high| Range { high, ..Range::ANY }, |low| Range { low, ..Range::ANY });
    let facts = match (term, range(id).value()) {
        (&Term::If([test, then, otherwise]), _) => {
            let chosen = range(test).value().map(|test| if test != 0 { then } else { otherwise });
            return chosen.is_some_and(|chosen| graph.union(id, chosen));
        }
        (&Term::Byte(inner), _) => {
            return range(inner).is_within(Range::BYTE) && graph.union(id, inner);
        }
        (&Term::Eq([a, b]), _) if graph.find(a) == graph.find(b) => [(id, Range::only(1)); 2],
        (&Term::Eq([a, b]), Some(1)) => return graph.union(a, b),
        (&Term::Eq([a, b]), Some(0)) => [(a, b), (b, a)].map(|(one, other)| {
            (one, range(other).value().map_or(Range::ANY, |value| range(one).without(value)))
        }),
        (&Term::Lt([a, b]), Some(1)) => {
            [(a, up_to(range(b).high - 1)), (b, from(range(a).low + 1))]
        }
        (&Term::Lt([a, b]), Some(0)) => [(a, from(range(b).low)), (b, up_to(range(a).high))],
        (&Term::Not(inner), Some(value)) => [(inner, Range::only((value == 0).into())); 2],
        (&Term::And([a, b]), Some(value @ 1)) | (&Term::Or([a, b]), Some(value @ 0)) => {
            [(a, Range::only(value)), (b, Range::only(value))]
        }
        _ => return false,
    };
    facts.into_iter().fold(false, |news, (id, range)| assume(graph, id, range) | news)
}
