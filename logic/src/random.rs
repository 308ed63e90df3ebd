//! Seeded random formulas, for tests of whatever claims to preserve them.

use crate::Properties;
use fastrand::Rng;
use reglue_lts::Relation;

/// What random formulas may name.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary<'a> {
    /// Action formulas that `tau` fails, such as `a` or `comm(c, M, _)`. At least one.
    pub actions: &'a [&'a str],
    /// State predicates, as they are written in a property.
    pub predicates: &'a [&'a str],
}

impl Vocabulary<'_> {
    /// The text of a closed, monotone formula. Each of the four relations is needed by a fair share of them.
    pub fn formula(self, rng: &mut Rng) -> String {
        let (style, depth) = (Relation::ALL[rng.usize(..4)], rng.u32(1..=3));
        let slips = rng.u8(..4) == 0;
        Writer { words: self, rng, style, slips, variables: Vec::new() }.state(depth)
    }

    /// A formula that needs exactly this relation.
    pub fn formula_needing(self, rng: &mut Rng, relation: Relation) -> String {
        let fits = |text: &String| {
            Properties::parse_text(text).is_ok_and(|parsed| parsed.need().relation == relation)
        };
        std::iter::repeat_with(|| self.formula(rng)).find(fits).expect("the stream is endless")
    }
}

struct Writer<'a> {
    words: Vocabulary<'a>,
    rng: &'a mut Rng,
    /// The relation to aim at.
    style: Relation,
    /// Whether to step just outside the weak formulas now and then, where a wrong classification would show.
    slips: bool,
    variables: Vec<String>,
}

impl Writer<'_> {
    fn pick<'t>(&mut self, options: &[&'t str]) -> &'t str {
        options[self.rng.usize(..options.len())]
    }

    fn slip(&mut self) -> bool {
        self.slips && self.rng.u8(..5) == 0
    }

    fn visible(&mut self) -> String {
        let (a, b) = (self.pick(self.words.actions), self.pick(self.words.actions));
        match self.rng.u8(..8) {
            _ if self.slip() => "true".into(),
            0 => format!("({a} || {b})"),
            1 => format!("(!tau && !{a})"),
            _ => a.into(),
        }
    }

    fn silent(&mut self) -> String {
        match self.rng.u8(..6) {
            _ if self.slip() => self.visible(),
            0 | 1 => "true".into(),
            2 => "tau".into(),
            3 => format!("(tau || {})", self.visible()),
            _ => format!("(!{})", self.visible()),
        }
    }

    fn path(&mut self, depth: u32) -> String {
        if self.style == Relation::Strong {
            return match self.rng.u8(..if depth == 0 { 2 } else { 6 }) {
                0 => self.silent(),
                1 => self.visible(),
                2 => format!("({}.{})", self.path(depth - 1), self.path(depth - 1)),
                3 => format!("({} + {})", self.path(depth - 1), self.path(depth - 1)),
                _ => format!("{}{}", self.path(depth - 1), self.pick(&["*", "*", "+"])),
            };
        }
        match self.rng.u8(..if depth == 0 { 4 } else { 8 }) {
            0 => format!("{}*", self.silent()),
            1..=3 => format!("({}*.{})", self.silent(), self.visible()),
            4 | 5 => format!("({}.{})", self.path(depth - 1), self.path(depth - 1)),
            6 => format!("({} + {})", self.path(depth - 1), self.path(depth - 1)),
            _ => format!("{}{}", self.path(depth - 1), self.pick(&["*", "+"])),
        }
    }

    fn leaf(&mut self) -> String {
        let safety = self.style == Relation::Traces;
        match self.rng.u8(..6) {
            0..=2 if !self.variables.is_empty() => {
                self.variables[self.rng.usize(..self.variables.len())].clone()
            }
            _ if safety => format!("[{}*.{}]false", self.silent(), self.visible()),
            0..=3 if !self.words.predicates.is_empty() => {
                format!("{}{}", self.pick(&["", "!"]), self.pick(self.words.predicates))
            }
            4 => self.pick(&["true", "false"]).into(),
            _ => format!("{}<{}*.{}>true", self.pick(&["", "!"]), self.silent(), self.visible()),
        }
    }

    /// A formula without free variables, which may be negated.
    fn closed(&mut self, depth: u32) -> String {
        let outer = std::mem::take(&mut self.variables);
        let formula = self.state(depth);
        self.variables = outer;
        formula
    }

    fn state(&mut self, depth: u32) -> String {
        let Some(less) = depth.checked_sub(1) else { return self.leaf() };
        let kinds = match self.style {
            Relation::Traces => 5,
            Relation::Branching => 11,
            Relation::DpBranching => 15,
            Relation::Strong => 17,
        };
        match self.rng.u8(..kinds) {
            0 | 1 => format!("[{}]{}", self.path(1), self.state(less)),
            2 => format!("({} && {})", self.state(less), self.state(less)),
            3 | 4 | 11 | 12 => self.closure(less),
            5 | 6 => format!("<{}>{}", self.path(1), self.state(less)),
            7 => format!("({} || {})", self.state(less), self.state(less)),
            8 => format!("({} => {})", self.closed(less), self.state(less)),
            9 => format!("{}({})", self.pick(&["AG", "EF", "!AG !", "!EF !"]), self.state(less)),
            10 => format!(
                "{}[{} {} {}]",
                self.pick(&["A", "E"]),
                self.state(less),
                self.pick(&["U", "W"]),
                self.state(less)
            ),
            13 => format!("{}({})", self.pick(&["AF", "EG"]), self.state(less)),
            14 => format!("{}<{}>@", self.pick(&["", "!"]), self.path(1)),
            15 => format!("{}({})", self.pick(&["AX", "EX"]), self.state(less)),
            _ => {
                let binder = self.bind(false);
                let (inner, operator) = (self.bind(false), self.pick(&["&&", "||"]));
                let body = format!("{} {operator} {}", self.state(depth), self.state(less));
                self.variables.truncate(self.variables.len() - 2);
                format!("({binder} {inner} {body})")
            }
        }
    }

    fn bind(&mut self, greatest: bool) -> String {
        let name = format!("X{}", self.variables.len());
        self.variables.push(name.clone());
        format!("{} {name}.", if greatest { "nu" } else { self.pick(&["mu", "nu"]) })
    }

    /// A fixpoint that looks through silent steps.
    fn closure(&mut self, depth: u32) -> String {
        let safety = self.style == Relation::Traces;
        let all = safety || self.rng.bool();
        let (open, close, same, other) =
            if all { ('[', ']', "&&", "||") } else { ('<', '>', "||", "&&") };
        let mut binder = self.bind(safety);
        if self.style == Relation::Branching {
            binder.replace_range(..2, if all { "nu" } else { "mu" });
        }
        let mut body = format!("{open}{}{close}X{}", self.silent(), self.variables.len() - 1);
        for _ in 0..self.rng.u8(1..=2) {
            let mut local = match self.rng.u8(..4) {
                0 if self.style >= Relation::DpBranching && all => {
                    format!("<{}>true", self.silent())
                }
                0 if self.style >= Relation::DpBranching => format!("[{}]false", self.silent()),
                _ => format!("{open}{}{close}{}", self.visible(), self.state(depth)),
            };
            if !safety && self.rng.u8(..4) == 0 {
                local = format!("({local} {other} {})", self.leaf());
            } else if self.slip() {
                local = format!("({local} {other} {open}{}{close}{})", self.visible(), self.leaf());
            }
            body = format!("({body} {} {local})", if self.slip() { other } else { same });
            if self.slip() {
                body = format!("({body} {other} {})", self.leaf());
            }
        }
        if !safety && self.rng.bool() {
            body = format!("({body} {} {})", self.pick(&[same, other]), self.state(depth));
        }
        self.variables.pop();
        format!("({binder} {body})")
    }
}
