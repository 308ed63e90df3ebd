//! The library's patterns against their definitions on single runs.

use super::*;
use reglue_lts::Relation;
use reglue_lts::random::for_each_seed;
use std::ops::Range;

/// The events p, q, r, s, t and u, as bits.
type Letter = u8;
const Q: Letter = 1 << 1;
const R: Letter = 1 << 2;
const EVENTS: [(&str, Letter); 4] = [("p", 1), ("s", 1 << 3), ("t", 1 << 4), ("u", 1 << 5)];

/// A maximal run: its letters, the last `period` of which repeat for ever.
struct Word {
    letters: Vec<Letter>,
    period: usize,
}

/// The part of a run that a scope covers.
#[derive(Clone, Copy)]
struct Segment<'a> {
    word: &'a Word,
    start: usize,
    end: usize,
    /// 1 for steps, each of which plays one part; 0 for states.
    next: usize,
}

impl Segment<'_> {
    fn has(&self, at: usize, event: Letter) -> bool {
        let Word { letters, period } = self.word;
        let stem = letters.len() - period;
        letters[if at < letters.len() { at } else { stem + (at - stem) % period }] & event != 0
    }

    /// Enough positions from `from` on to see all that is still to come.
    fn from(&self, from: usize) -> Range<usize> {
        from..self.end.min(from + self.word.letters.len())
    }

    fn each(&self, event: Letter, from: usize) -> impl Iterator<Item = usize> {
        self.from(from).filter(move |&at| self.has(at, event))
    }

    /// Where what follows the first such event starts.
    fn past(&self, event: Letter, from: usize) -> Option<usize> {
        self.each(event, from).next().map(|at| at + self.next)
    }

    fn satisfies(&self, pattern: &str) -> bool {
        let ([a, b, c, d], start, next) = (EVENTS.map(|(_, event)| event), self.start, self.next);
        let in_time = |cause: Option<usize>, effect| {
            self.each(effect, start).all(|at| cause.is_some_and(|end| end <= at))
        };
        match pattern {
            "absence" => self.past(a, start).is_none(),
            "universality" => {
                self.from(start).all(|at| self.has(at, a) || next == 1 && !self.has(at, !0))
            }
            "existence" => self.past(a, start).is_some(),
            "bounded_existence" => {
                let again = |from: usize| {
                    self.past(a, self.from(from).find(|&at| next == 1 || !self.has(at, a))?)
                };
                self.past(a, start).and_then(again).and_then(again).is_none()
            }
            "precedence" => in_time(self.past(a, start), b),
            "precedence_chain_2_1" => {
                in_time(self.past(a, start).and_then(|from| self.past(b, from)), c)
            }
            "precedence_chain_1_2" => self.each(b, start).all(|at| {
                self.past(c, at + next).is_none()
                    || self.past(a, start).is_some_and(|end| end <= at)
            }),
            "response" => self.each(a, start).all(|at| self.past(b, at + next).is_some()),
            "response_chain_1_2" => self
                .each(a, start)
                .all(|at| self.each(b, at + next).any(|at| self.past(c, at + next).is_some())),
            "response_chain_2_1" => self
                .each(a, start)
                .all(|at| self.past(b, at + next).is_none_or(|from| self.past(c, from).is_some())),
            "constrained_chain" => self.each(a, start).all(|at| {
                self.each(b, at + next).any(|first| {
                    self.each(c, first + next)
                        .any(|last| (first + next..last).all(|at| !self.has(at, d)))
                })
            }),
            _ => unreachable!(),
        }
    }
}

fn is_satisfied(word: &Word, pattern: &str, scope: &str, next: usize) -> bool {
    let whole = Segment {
        word,
        start: 0,
        end: if word.period == 0 { word.letters.len() } else { usize::MAX },
        next,
    };
    let starts: Vec<usize> = match scope {
        "" | "_before" | "_until" => vec![0],
        "_after" => whole.past(Q, 0).into_iter().collect(),
        _ => whole
            .each(Q, 0)
            .filter(|&at| next == 1 || !whole.has(at, R))
            .map(|at| at + next)
            .collect(),
    };
    starts.into_iter().all(|start| match (scope, whole.each(R, start).next()) {
        ("_before" | "_between", None) => true,
        ("" | "_after", _) | (_, None) => Segment { start, ..whole }.satisfies(pattern),
        (_, Some(end)) => Segment { start, end, ..whole }.satisfies(pattern),
    })
}

/// A system with few runs, which may share a start, and those runs. A state has the letter of the steps into it.
fn system_of_runs(rng: &mut Rng, on_steps: bool) -> (Lts, Vec<FixedBitSet>, Vec<Word>) {
    let rarity = [0; 6].map(|_| [2, 3, 8][rng.usize(..3)]);
    let letter = |rng: &mut Rng| {
        (0..6).map(|bit| u8::from(rng.u8(..rarity[bit]) == 0) << bit).sum::<Letter>()
    };
    let (mut letters, mut steps, mut words) = (vec![letter(rng)], Vec::new(), Vec::new());
    let mut run = vec![0];
    for _ in 0..rng.u8(1..=2) {
        let own = rng.usize(1..=7);
        for _ in 0..own {
            steps.push((run[run.len() - 1], letters.len()));
            run.push(letters.len());
            letters.push(letter(rng));
        }
        let (period, shared) = (rng.usize(..=own.min(4)), run.len() - own);
        steps.extend((period > 0).then(|| (run[run.len() - 1], run[run.len() - period])));
        words.push(Word {
            letters: run[usize::from(on_steps)..].iter().map(|&state| letters[state]).collect(),
            period,
        });
        run.truncate(shared + rng.usize(..own - period.max(1) + 1));
    }
    let label = |state: usize| match letters[state] {
        0 => "tau".to_owned(),
        letter => format!(
            "e({})",
            (0..6).map(|bit| (letter >> bit & 1).to_string()).collect::<Vec<_>>().join(", ")
        ),
    };
    let lts: Lts = steps
        .into_iter()
        .map(|(source, target)| (source as u32, label(target), target as u32))
        .collect();
    let set = |bit: u8| {
        let mut states = FixedBitSet::with_capacity(letters.len());
        states.extend((0..letters.len()).filter(|&state| letters[state] & (1 << bit) != 0u8));
        states
    };
    (lts, (0..6).map(set).collect(), words)
}

const PATTERNS: [(&str, usize); 11] = [
    ("absence", 1),
    ("universality", 1),
    ("bounded_existence", 1),
    ("precedence", 2),
    ("precedence_chain_2_1", 3),
    ("precedence_chain_1_2", 3),
    ("existence", 1),
    ("response", 2),
    ("response_chain_1_2", 3),
    ("response_chain_2_1", 3),
    ("constrained_chain", 4),
];
const SCOPES: [(&str, &[&str]); 6] = [
    ("", &[]),
    ("_before", &["r"]),
    ("_until", &["r"]),
    ("_after", &["q"]),
    ("_between", &["q", "r"]),
    ("_after_until", &["q", "r"]),
];

/// Each pattern in each scope, over steps and over states.
fn calls() -> Vec<(&'static str, &'static str, bool, Properties)> {
    let mut calls = Vec::new();
    for ((pattern, arity), (scope, bounds)) in
        PATTERNS.into_iter().flat_map(|pattern| SCOPES.map(|scope| (pattern, scope)))
    {
        for on_steps in [true, false] {
            let spell = |name: &str| match on_steps {
                true => {
                    format!("e({}1, ...)", "_, ".repeat(usize::from(name.as_bytes()[0] - b'p')))
                }
                false => format!("{{ {name} }}"),
            };
            let names = EVENTS[..arity].iter().map(|(name, _)| name).chain(bounds);
            let text = format!(
                "{pattern}{scope}({})",
                names.map(|name| spell(name)).collect::<Vec<_>>().join(", ")
            );
            parse(&format!("fair {text}"));
            calls.push((pattern, scope, on_steps, parse(&text)));
        }
    }
    calls
}

#[test]
fn each_pattern_means_what_its_definition_says() {
    let calls = calls();
    let mut held = vec![0; calls.len()];
    let runs = for_each_seed(600, |rng| {
        let systems = [false, true].map(|on_steps| system_of_runs(rng, on_steps));
        for ((pattern, scope, on_steps, properties), held) in calls.iter().zip(&mut held) {
            let (lts, sets, words) = &systems[usize::from(*on_steps)];
            let expected =
                words.iter().all(|word| is_satisfied(word, pattern, scope, usize::from(*on_steps)));
            let found = properties.each()[0]
                .holds(&System::new(lts, &by_name(properties, sets)), &Budget::default());
            assert_eq!(found.unwrap(), expected, "{}", properties.each()[0].place().text());
            *held += u64::from(expected);
        }
    });
    for ((pattern, scope, on_steps, _), held) in calls.iter().zip(held) {
        assert!(0 < held && held < runs, "{pattern}{scope} {on_steps} always has one value");
    }
}

#[test]
fn each_pattern_needs_the_coarsest_relation_that_is_right_for_it() {
    for (pattern, scope, on_steps, properties) in calls() {
        let is_live = PATTERNS[6..].iter().any(|(live, _)| *live == pattern)
            && !matches!(scope, "_before" | "_between");
        let expected = match (is_live, on_steps) {
            (true, _) => Relation::DpBranching,
            (false, true) => Relation::Traces,
            (false, false) => Relation::Branching,
        };
        assert_eq!(properties.need().relation, expected, "{pattern}{scope}: {}", properties.need());
        assert_eq!(properties.each()[0].monitor().is_some(), !is_live, "{pattern}{scope}");
    }
    for mixed in
        ["response(a, p.M@s)", "response(p.M@s, a)", "existence_after(a, p.M@s)", "livelock_free"]
    {
        assert_eq!(parse(mixed).need().relation, Relation::DpBranching, "{mixed}");
    }
}

#[test]
fn triggers_are_the_users_own_words() {
    let triggers = |text| -> Vec<String> {
        parse(text).each()[0]
            .triggers()
            .iter()
            .map(|trigger| trigger.place().text().to_owned())
            .collect()
    };
    assert_eq!(triggers("response_between(a, b, c, d)"), ["c", "a", "d"]);
    assert_eq!(triggers("response({ p }, { q })"), ["{ p }"]);
    assert_eq!(triggers("absence_before(a, b) && precedence(c, d)"), ["b", "d"]);
    assert_eq!(
        triggers("[true*.a.(!b)*.c.d]false && AG ({ p } => [e]AF { q })"),
        ["a", "{ p }", "e"]
    );
    assert_eq!(triggers("[true*.a]false && bounded_existence(a) && deadlock_free"), [""; 0]);
}
