//! Promela with the model's state space, state for state.
//!
//! Promela's channels have no receive guards, loss or priorities, and its processes cannot test each
//! other's guards. So control states and buffers are plain variables, and each step is one `d_step`.

use crate::text::{
    self, Code, Level, Namer, Notation, Sort, Step, Symbolic, Words, all, any, bounds, comment,
    not, put,
};
use crate::{Claims, Export};
use reglue_base::{Diagnostic, Result};
use reglue_explore::{ArrayId, Binary, Expr, Place, Statement, Temp, Var};
use reglue_logic::Ctl;
use reglue_slco::Model;
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// Promela's words, those that this export uses, and macros of C and of SPIN's verifier that a name here could meet.
const RESERVED: &str = "active assert atomic bit bool break byte c_code c_decl c_expr c_state c_track chan \
    d_step D_proctype do else empty enabled eval false fi for full get_priority goto hidden if in init inline \
    int len local ltl mtype nempty never nfull notrace np_ od of pc_value pid print printf printm priority \
    proctype provided return run select set_priority short show skip timeout trace true typedef unless unsigned \
    xr xs always eventually until weakuntil stronguntil implies equivalent release next defined linux unix \
    end monitor message quotient remainder reglue_power now long base exponent result static while \
    st_atime st_ctime st_mtime sa_handler sa_sigaction si_pid si_uid si_addr si_status si_value si_int si_ptr \
    si_fd si_band q_len q_full q_zero enter_critical leave_critical grab_state get_bits onstack_now \
    onstack_put onstack_zap pthread_equal P_tmpdir L_tmpnam L_ctermid";
const MOST_PROCESSES: usize = 254;
const MOST_IN_ONE_STEP: usize = 2000;

const DIVISION: &str = "\
/* C's division traps on the least integer over -1. */
#define quotient(a, b) ((b) == -1 -> -(a) : (a) / (b))
#define remainder(a, b) ((b) == -1 -> 0 : (a) % (b))
";
const POWER: &str = "\
c_code {
  static int reglue_power(unsigned base, unsigned exponent) {
    unsigned result = 1;
    for (; exponent; exponent /= 2, base *= base) if (exponent & 1) result *= base;
    return result;
  }
}
";

/// Writes a model for SPIN. Invariants among `claims` become assertions, as runtime errors do.
pub fn promela(model: &Model, claims: Option<Claims>) -> Result<Export> {
    let instances = &model.layout().instances;
    if instances.len() > MOST_PROCESSES {
        return Err(Diagnostic::error(format!(
            "Promela cannot express more than {MOST_PROCESSES} machines"
        ))
        .into());
    }
    let mut words = Words::new(model, Namer::new(RESERVED), []);
    // A variable is a field of a C structure, and most macros of C are in capitals.
    for name in words.variables.iter_mut().chain(&mut words.arrays) {
        if !name.contains(|c: char| c.is_ascii_lowercase()) {
            *name = words.namer.fresh(&format!("{name}_v"));
        }
    }
    let processes: Vec<String> =
        instances.iter().map(|each| words.namer.fresh(&format!("{}_run", each.name))).collect();
    let writer = Promela { words, in_c: Cell::new(false) };

    let mut options = vec![String::new(); instances.len()];
    let steps = text::steps(model);
    for step in &steps {
        options[step.instance] += &writer.option(step)?;
    }
    // SPIN cannot make a valid end state depend on variables, so with final states the monitor looks for deadlocks.
    let ended = &model.program().ended;
    let end = if *ended == Expr::FALSE { "" } else { "end:\n" };
    let mut body = String::new();
    for (name, options) in processes.iter().zip(options) {
        let options = if options.is_empty() { "  :: false\n" } else { &options };
        put!(body, "\nactive proctype {name}() {{\n{end}  do\n{options}  od\n}}");
    }
    let mut checks = String::new();
    if *ended != Expr::FALSE {
        checks += &writer.assertion("a model that stops has ended", true, ended)?;
    }
    if let Some(claims) = claims {
        checks += &writer.invariants(claims)?;
    }
    if !checks.is_empty() {
        put!(body, "\nactive proctype monitor() {{\nend:\n  do\n{checks}  od\n}}");
    }
    if instances.is_empty() {
        body += "\ninit { false }\n";
    }

    let mut text = String::new();
    put!(
        text,
        "/* The SLCO model {}. For exactly its states and transitions:",
        comment(&model.syntax().name.text)
    );
    put!(
        text,
        "     spin -o1 -o2 -o3 -a FILE && cc -O2 -fwrapv -DSAFETY -DNOREDUCE -o pan pan.c && ./pan */\n"
    );
    text += &writer.declarations();
    if let Some(temps) =
        steps.iter().map(|step| step.step.free_temp().0).max().filter(|&temps| temps > 0)
    {
        put!(text, "hidden int message[{temps}];");
    }
    for (uses, helper) in [(["quotient(", "remainder("], DIVISION), (["(reglue_power)"; 2], POWER)]
    {
        if uses.iter().any(|call| body.contains(call)) {
            put!(text, "\n{}", helper.trim_end());
        }
    }
    Ok(Export { text: text + &body, warnings: Vec::new() })
}

struct Promela<'a> {
    words: Words<'a>,
    /// Whether the expression being written is inside a `c_expr`.
    in_c: Cell<bool>,
}

impl Promela<'_> {
    fn declarations(&self) -> String {
        let (words, mut text) = (&self.words, String::new());
        let numbers: FxHashMap<&str, i32> =
            words.constants.iter().map(|(_, name)| &**name).zip(0..).collect();
        words
            .constants
            .iter()
            .for_each(|(_, name)| put!(text, "#define {name} {}", numbers[&**name]));
        text.push('\n');
        for (first, array) in words.slots() {
            let (variable, sort) =
                (&words.program().variables[first.index()], words.sort_of(first));
            let (low, high) = match sort {
                Sort::Named(_) => (0, numbers.len() as i32),
                _ => variable.range.clone().into_inner(),
            };
            let ty = if sort == Sort::Boolean {
                "bool"
            } else if low >= 0 && high < 256 {
                "byte"
            } else {
                "int"
            };
            let value = |value: i32| self.code(&value.into(), sort).to_string();
            let Some(array) = array else {
                put!(text, "{ty} {} = {};", self.variable(first), value(variable.initial));
                continue;
            };
            let values = words.initial_values(array);
            // A list takes no minus sign, but wraps what is too large for an `int`.
            let listed =
                |&each: &i32| if each < 0 { (each as u32).to_string() } else { value(each) };
            let initial = match values.iter().all(|&each| each == variable.initial) {
                true => value(variable.initial),
                false => {
                    format!("{{ {} }}", values.iter().map(listed).collect::<Vec<_>>().join(", "))
                }
            };
            put!(text, "{ty} {}[{}] = {initial};", words.arrays[array.index()], values.len());
        }
        text
    }

    fn option(&self, step: &Step) -> Result<String> {
        let body = &step.step.body;
        if body.len() > MOST_IN_ONE_STEP / 2 {
            let message = format!("Promela cannot express a step as long as `{}`", step.caption());
            return Err(Diagnostic::error(message).into());
        }
        let tests = body
            .iter()
            .rposition(|each| !matches!(each, Statement::Assign(..)))
            .map_or(0, |at| at + 1);
        let tried = step.run(&body[..tests])?;
        let assertion = |fails: Expr| {
            (fails != Expr::FALSE).then(|| format!("assert({})", self.condition(&not(fails))))
        };
        let mut effects: Vec<String> = assertion(tried.fails()).into_iter().collect();
        for (position, statement) in body.iter().enumerate() {
            let Statement::Assign(place, value) = statement else { continue };
            if position >= tests {
                effects.extend(assertion(step.run(std::slice::from_ref(statement))?.fails()));
            }
            let (target, sort) = match place {
                Place::Var(variable) => (self.variable(*variable), self.words.sort_of(*variable)),
                Place::Element(array, index) => {
                    (self.element(*array, index), self.words.sort_of_array(*array))
                }
                Place::Temp(temp) => (self.temporary(*temp), message_sort(step, *temp)),
            };
            effects.push(format!("{target} = {}", self.code(value, sort)));
        }
        let guard = self.condition(&all(step.places().chain([tried.ready()])));
        let effects = if effects.is_empty() { "skip".into() } else { effects.join("; ") };
        Ok(format!("  /* {} */\n  :: d_step {{ {guard} -> {effects} }}\n", step.caption()))
    }

    /// An option that can fire only where `holds` is false, so that it adds no transition elsewhere.
    fn assertion(&self, caption: &str, only_if_stuck: bool, holds: &Expr) -> Result<String> {
        let tried = Symbolic::run(self.words.program(), &[Statement::Require(holds.clone())], true);
        let broken = self.condition(&not(tried.ok_or_else(text::too_large)?.fires()));
        let guard =
            format!("{}{}", if only_if_stuck { "timeout && " } else { "" }, broken.at(Level::And));
        Ok(format!("  /* {} */\n  :: atomic {{ {guard} -> assert(false) }}\n", comment(caption)))
    }

    fn invariants(&self, claims: Claims) -> Result<String> {
        let mut checks = String::new();
        for (property, ctl) in claims.in_ctl("an assertion in Promela")? {
            let mut waiting = vec![&ctl];
            while let Some(part) = waiting.pop() {
                let cases = match part {
                    Ctl::Junction { all: true, operands } => {
                        waiting.extend(operands.iter().rev());
                        continue;
                    }
                    Ctl::Until { all: true, weak: true, operands }
                        if operands[1] == Ctl::Constant(false) =>
                    {
                        let case = |can_step| condition(&operands[0], claims.predicates, can_step);
                        case(true).zip(case(false))
                    }
                    _ => None,
                };
                let Some((moving, stuck)) =
                    cases.filter(|(moving, stuck)| moving == stuck || *moving == Expr::TRUE)
                else {
                    let refusal = property
                        .place()
                        .clone()
                        .error("only an invariant can be an assertion in Promela");
                    return Err(refusal
                        .help("an invariant is `AG` over state predicates, or `deadlock_free`")
                        .into());
                };
                checks += &self.assertion(
                    &reglue_logic::excerpt(property.place()),
                    moving != stuck,
                    &stuck,
                )?;
            }
        }
        Ok(checks)
    }
}

/// A formula about one state, given whether a step is possible there.
fn condition(formula: &Ctl, predicates: &[Expr], can_step: bool) -> Option<Expr> {
    let inner = |part| condition(part, predicates, can_step);
    Some(match formula {
        Ctl::Constant(value) => (*value).into(),
        Ctl::Predicate(number) => predicates[*number].clone(),
        Ctl::Not(part) => not(inner(part)?),
        Ctl::Junction { all: every, operands } => {
            let parts = operands.iter().map(inner).collect::<Option<Vec<_>>>()?;
            if *every { all(parts) } else { any(parts) }
        }
        Ctl::Next { all, then } if **then == Ctl::Constant(!all) => (can_step != *all).into(),
        _ => return None,
    })
}

/// The label of a step shows each value of its message, after the channel and the signal.
fn message_sort(step: &Step, temp: Temp) -> Sort {
    Sort::of_part(&step.step.action.arguments[2 + temp.index()])
}

impl Notation for Promela<'_> {
    fn words(&self) -> &Words<'_> {
        &self.words
    }

    fn variable(&self, variable: Var) -> Code {
        Code::atom(format!("{}{}", self.state(), self.words.variables[variable.index()]))
    }

    fn element(&self, array: ArrayId, index: &Expr) -> Code {
        Code::atom(format!(
            "{}{}[{}]",
            self.state(),
            self.words.arrays[array.index()],
            self.number(index)
        ))
    }

    fn integer(&self, value: i32) -> Code {
        Code::atom(match value {
            i32::MIN => "(-2147483647 - 1)".into(),
            _ if value < 0 => format!("({value})"),
            _ => value.to_string(),
        })
    }

    fn choose(&self, test: Code, then: Code, otherwise: Code) -> Code {
        Code::atom(format!(
            "({test} {} {then} : {otherwise})",
            if self.in_c.get() { "?" } else { "->" }
        ))
    }

    fn one_or_zero(&self, test: Code) -> Code {
        test
    }

    fn arithmetic(&self, _: &Expr, operator: Binary, left: &Expr, right: &Expr) -> Code {
        if operator == Binary::Pow {
            return self.power(left, right);
        }
        let (a, b) = (self.number(left), self.number(right));
        let [dividend, divisor] = [left, right].map(|side| bounds(self.words.program(), side));
        let may_trap = dividend.0 == i32::MIN && (divisor.0..=divisor.1).contains(&-1);
        match operator {
            Binary::Div | Binary::Rem if may_trap && self.in_c.get() => {
                let wide = Code::prefix("(long long) ", &a);
                Code::prefix("(int) ", &Code::arithmetic(operator, &wide, &b))
            }
            Binary::Div if may_trap => Code::atom(format!("quotient({a}, {b})")),
            Binary::Rem if may_trap => Code::atom(format!("remainder({a}, {b})")),
            _ => Code::arithmetic(operator, &a, &b),
        }
    }
}

impl Promela<'_> {
    fn state(&self) -> &str {
        if self.in_c.get() { "now." } else { "" }
    }

    /// Promela has no power and no loop inside a guard, so all but the plainest are left to C.
    fn power(&self, base: &Expr, exponent: &Expr) -> Code {
        if let (Expr::Var(_), &Expr::Const(times @ 1..=4)) = (base, exponent) {
            let base = self.number(base);
            return (1..times)
                .fold(base.clone(), |product, _| Code::arithmetic(Binary::Mul, &product, &base));
        }
        let was_in_c = self.in_c.replace(true);
        // SPIN takes `name(` in a `c_expr` for a call with side effects; this one has none.
        let call = format!("(reglue_power)({}, {})", self.number(base), self.number(exponent));
        self.in_c.set(was_in_c);
        Code::atom(if was_in_c { call } else { format!("(c_expr {{ {call} }})") })
    }
}
