//! A strictly typed reader of the SMV that is exported, which must find the explorer's state space in it.

use crate::{counts, model, models, with_claims};
use reglue_export::smv;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Value<'a> {
    Boolean(bool),
    Signed(i32),
    Unsigned { bits: u32, value: u32 },
    Symbol(&'a str),
}
use Value::{Boolean, Signed, Symbol, Unsigned};

fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, is_word) = (Vec::new(), |c: char| c.is_ascii_alphanumeric() || c == '_');
    for mut line in text.lines().map(|line| line.split("--").next().unwrap().trim()) {
        while !line.is_empty() {
            let sign = if [":=", "!=", "<=", ">="].iter().any(|two| line.starts_with(two)) {
                2
            } else {
                1
            };
            let (token, rest) =
                line.split_at(line.find(|c| !is_word(c)).unwrap_or(line.len()).max(sign));
            tokens.push(token);
            line = rest.trim_start();
        }
    }
    tokens
}

/// Evaluates as it parses. Every branch is evaluated, so each is checked for types and for division by zero.
#[derive(Clone)]
struct Reader<'a> {
    tokens: &'a [&'a str],
    values: HashMap<&'a str, Value<'a>>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> &'a str {
        self.tokens.split_off_first().unwrap()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.first() == Some(&token) && self.next() == token
    }

    fn expect(&mut self, tokens: &str) {
        tokens.split(' ').for_each(|token| assert_eq!(self.next(), token));
    }

    fn then(&mut self, tokens: &str) -> Value<'a> {
        let value = self.binary(0);
        self.expect(tokens);
        value
    }

    fn choose(test: Value<'a>, then: Value<'a>, otherwise: Value<'a>) -> Value<'a> {
        Self::apply("=", then, otherwise);
        if Self::apply("&", test, test) == Boolean(true) { then } else { otherwise }
    }

    fn apply(operator: &str, left: Value<'a>, right: Value<'a>) -> Value<'a> {
        match (operator, left, right) {
            ("=" | "!=", Unsigned { bits: a, .. }, Unsigned { bits: b, .. }) if a != b => {
                panic!("widths differ")
            }
            ("=" | "!=", ..) if std::mem::discriminant(&left) == std::mem::discriminant(&right) => {
                Boolean((left == right) == (operator == "="))
            }
            ("&", Boolean(a), Boolean(b)) => Boolean(a & b),
            ("|", Boolean(a), Boolean(b)) => Boolean(a | b),
            ("&", Signed(a), Signed(b)) => Signed(a & b),
            ("+", Signed(a), Signed(b)) => Signed(a.wrapping_add(b)),
            ("-", Signed(a), Signed(b)) => Signed(a.wrapping_sub(b)),
            ("*", Signed(a), Signed(b)) => Signed(a.wrapping_mul(b)),
            ("/", Signed(a), Signed(b)) => Signed(a.wrapping_div(b)),
            ("mod", Signed(a), Signed(b)) => Signed(a.wrapping_rem(b)),
            ("<" | ">=", Signed(a), Signed(b)) => Boolean((a < b) == (operator == "<")),
            (">" | "<=", Signed(a), Signed(b)) => Boolean((a > b) == (operator == ">")),
            _ => panic!("{left:?} {operator} {right:?} is ill typed"),
        }
    }

    fn binary(&mut self, level: usize) -> Value<'a> {
        const LEVELS: [&[&str]; 5] =
            [&["|"], &["&"], &["=", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "mod"]];
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut value = self.binary(level + 1);
        while operators.contains(&self.tokens[0]) {
            value = Self::apply(self.next(), value, self.binary(level + 1));
        }
        value
    }

    fn cases(&mut self) -> Value<'a> {
        let mut cases = Vec::new();
        while !self.eat("esac") {
            cases.push((self.then(":"), self.then(";")));
        }
        let (always, last) = cases.pop().unwrap();
        assert_eq!(always, Boolean(true));
        cases.into_iter().rfold(last, |later, (test, value)| Self::choose(test, value, later))
    }

    fn number(&mut self, then: &str) -> u32 {
        let number = self.next().parse().unwrap();
        self.expect(then);
        number
    }

    fn operand(&mut self) -> Value<'a> {
        let value = match self.next() {
            "!" => Self::apply("=", self.operand(), Boolean(false)),
            "-" => Self::apply("-", Signed(0), self.operand()),
            "case" => self.cases(),
            "(" => match (self.binary(0), self.next()) {
                (test, "?") => Self::choose(test, self.then(":"), self.then(")")),
                (value, ")") => value,
                (_, other) => panic!("unexpected `{other}`"),
            },
            call @ ("signed" | "extend") if self.eat("(") => {
                match (call, self.binary(0), self.next()) {
                    ("signed", Unsigned { bits: 32, value }, ")") => Signed(value as i32),
                    ("extend", Unsigned { bits, value }, ",") => {
                        Unsigned { bits: bits + self.number(")"), value }
                    }
                    other => panic!("{other:?} is ill typed"),
                }
            }
            word => match word.split_once('_').filter(|_| word.starts_with('0')) {
                Some(("0sd32", digits)) => Signed(digits.parse().unwrap()),
                Some((kind, digits)) => {
                    let value =
                        u32::from_str_radix(digits, if kind.starts_with("0uh") { 16 } else { 10 })
                            .unwrap();
                    Unsigned { bits: kind[3..].parse().unwrap(), value }
                }
                None => {
                    *self.values.get(word).unwrap_or_else(|| panic!("`{word}` is not declared"))
                }
            },
        };
        if !self.eat("[") {
            return value;
        }
        let (Signed(whole), high, low) = (value, self.number(":"), self.number("]")) else {
            panic!("not a word")
        };
        Unsigned { bits: high - low + 1, value: (whole as u32) << (31 - high) >> (31 - high + low) }
    }

    fn declare(&mut self, name: &'a str, value: Value<'a>) {
        assert!(self.values.insert(name, value).is_none(), "`{name}` is declared twice");
    }
}

/// States, transitions and states without steps; `None` if `error` holds somewhere.
fn explore(text: &str) -> Option<[u64; 3]> {
    let all = tokens(text);
    let after = |heading| {
        &all[all.iter().position(|token| *token == heading).map_or(all.len(), |at| at + 1)..]
    };
    let listed = |tokens: &[_]| {
        tokens.iter().copied().take_while(|token| *token != ";").step_by(2).collect::<Vec<&str>>()
    };
    let mut start = Reader {
        tokens: after("ASSIGN"),
        values: [("TRUE", Boolean(true)), ("FALSE", Boolean(false))].into(),
    };
    let choices = listed(&after("IVAR")[3..]);
    listed(after("CONSTANTS"))
        .iter()
        .chain(&choices)
        .for_each(|symbol| start.declare(symbol, Symbol(symbol)));
    let (mut variables, mut initial) = (Vec::new(), Vec::new());
    while start.eat("init") {
        start.expect("(");
        let name = start.next();
        start.expect(") :=");
        initial.push(start.then(&format!("; next ( {name} ) := case")));
        variables.push((name, start.tokens));
        let next = start.tokens.windows(2).position(|pair| pair == ["esac", ";"]).unwrap();
        start.tokens = &start.tokens[next + 2..];
    }
    let (mut seen, mut waiting, mut transitions, mut stuck) =
        (HashSet::from([initial.clone()]), vec![initial], 0, 0);
    while let Some(state) = waiting.pop() {
        let mut reader = Reader { tokens: after("DEFINE"), ..start.clone() };
        variables.iter().zip(&state).for_each(|((name, _), value)| reader.declare(name, *value));
        while !reader.eat("TRANS") {
            let (name, (), value) = (reader.next(), reader.expect(":="), reader.then(";"));
            reader.declare(name, value);
        }
        if reader.values.get("error") == Some(&Boolean(true)) {
            return None;
        }
        let allowed = reader.tokens;
        for &choice in &choices {
            reader.values.insert("step", Symbol(choice));
            reader.tokens = allowed;
            if reader.operand() == Boolean(true) {
                let next = variables.iter().map(|&(_, cases)| {
                    reader.tokens = cases;
                    reader.cases()
                });
                let next: Vec<Value> = next.collect();
                *(if choice == "stutter" { &mut stuck } else { &mut transitions }) += 1;
                waiting.extend(seen.insert(next.clone()).then_some(next));
            }
        }
    }
    Some([seen.len() as u64, transitions, stuck])
}

#[test]
fn the_module_has_the_state_space_of_the_model() {
    let models = models(30, 2000);
    for (name, model) in &models {
        let expected = counts(model).map(|counts| {
            let lts = reglue_explore::build(
                model.program(),
                &[],
                &Default::default(),
                &Default::default(),
            );
            let lts = lts.unwrap().unwrap().lts;
            [
                counts.states,
                counts.transitions,
                lts.states().filter(|&state| lts.row(state).is_empty()).count() as u64,
            ]
        });
        assert_eq!(explore(&smv(model, None).unwrap().text), expected, "{name}");
    }
    eprintln!("the SMV of {} models has their state space", models.len());
}

#[test]
fn what_never_changes_is_no_variable_and_ctl_allows_for_states_without_steps() {
    let model = model(
        "model M { classes C { variables Boolean on Byte[2] limit state machines
           Switch { initial Run transitions Run -> Run { [limit[on] = 0; on := not on] } } } objects c : C() }",
    );
    let export = |formula| with_claims(&model, formula, |claims| smv(&model, Some(claims)));
    let text = export("AG ({ c.on } => AX EF { c.on }) && E[{ c.on } W <true>true]").unwrap().text;
    assert!(text.contains("\nVAR\n  c_on : boolean;\n\n"), "{text}");
    let until = "(E [ c_on U (!stuck & EX TRUE) ] | EG c_on)";
    assert!(
        text.ends_with(&format!("CTLSPEC ((AG ((!c_on) | (stuck | AX (EF c_on)))) & {until});\n")),
        "{text}"
    );
    assert!(
        export("mu X. [true]X").unwrap_err().to_string().contains("SMV cannot express fixpoints")
    );
}
