//! A module for NuSMV and nuXmv whose variables are exactly those of the model that can change.
//!
//! The choice of step is an input, and so no part of the state; all else is a `DEFINE`.

use crate::text::{self, Code, Level, Namer, Notation, Sort, Symbolic, Words, all, comment, put};
use crate::{Claims, Export};
use reglue_base::Result;
use reglue_explore::{ArrayId, Binary, Expr, Statement, Unary, Var};
use reglue_logic::Ctl;
use reglue_slco::Model;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const RESERVED: &str = "MODULE DEFINE MDEFINE CONSTANTS VAR IVAR FROZENVAR INIT TRANS INVAR SPEC CTLSPEC LTLSPEC \
    PSLSPEC COMPUTE NAME INVARSPEC FAIRNESS JUSTICE COMPASSION ISA ASSIGN CONSTRAINT SIMPWFF CTLWFF LTLWFF PSLWFF \
    COMPWFF IN MIN MAX MIRROR PRED PREDICATES FUN ITYPE READ WRITE CONSTARRAY URGENT PARSYNTH VALID SAT SYNTH \
    EX AX EF AF EG AG E F O G H X Y Z A U S V T BU EBF ABF EBG ABG TRUE FALSE Integer Real Word Clock \
    process array of boolean integer real clock word word1 bool signed unsigned extend resize sizeof uwconst \
    swconst toint floor count abs max min pow exp ln sqrt sin cos tan asin acos atan pi typeof time time_since \
    time_until noncontinuous continuous none case esac mod next init union in xor xnor self main running \
    step stutter stuck error";

/// Writes a model in the SMV language, with `claims` as CTL specifications and the absence of runtime errors as an invariant.
pub fn smv(model: &Model, claims: Option<Claims>) -> Result<Export> {
    let (program, steps) = (model.program(), text::steps(model));
    let mut words = Words::new(model, Namer::new(RESERVED), []);
    let mut fresh =
        |prefix: &str, number: usize| words.namer.fresh(&format!("{prefix}{}", number + 1));
    let names: Vec<[String; 2]> =
        (0..steps.len()).map(|at| [fresh("step", at), fresh("can_step", at)]).collect();
    let writer = Smv {
        shared: RefCell::new((words.namer.clone(), FxHashMap::default(), String::new())),
        words,
    };

    let (mut guards, mut errors) = (String::new(), Vec::new());
    let mut cases = vec![String::new(); program.variables.len()];
    for (step, [name, can]) in steps.iter().zip(&names) {
        let run = step.run(&step.step.body)?;
        // A machine with one control state is always in it.
        let places = step.places().zip(&step.step.from);
        let places: Vec<Expr> = places
            .filter(|(_, from)| *program.variables[from.0.index()].range.end() > 0)
            .map(|(at, _)| at)
            .collect();
        let when = |condition| all(places.iter().cloned().chain([condition]));
        put!(
            guards,
            "  -- {}\n  {can} := {};",
            step.caption(),
            writer.condition(&when(run.fires()))
        );
        errors.push(when(run.fails()));
        for (variable, value) in updates(&writer.words, &run)? {
            put!(
                cases[variable.index()],
                "    step = {name} : {};",
                writer.stored(variable, &value)
            );
        }
    }

    let [mut variables, mut fixed, mut assignments] = <[String; 3]>::default();
    for ((variable, declared), cases) in (0..).map(Var).zip(&program.variables).zip(cases) {
        let (name, initial) = (
            &writer.words.variables[variable.index()],
            writer.stored(variable, &declared.initial.into()),
        );
        if cases.is_empty() {
            put!(fixed, "  {name} := {initial};");
            continue;
        }
        put!(variables, "  {name} : {};", writer.type_of(variable));
        put!(
            assignments,
            "  init({name}) := {initial};\n  next({name}) := case\n{cases}    TRUE : {name};\n  esac;"
        );
    }
    let mut specifications = String::new();
    let errors = text::any(errors);
    if errors != Expr::FALSE {
        put!(guards, "  error := {};", writer.condition(&errors));
        put!(specifications, "-- No step raises a runtime error.\nINVARSPEC !error;");
    }
    if let Some(claims) = claims {
        for (property, ctl) in claims.in_ctl("SMV")? {
            let caption = comment(&reglue_logic::excerpt(property.place()));
            put!(
                specifications,
                "-- {caption}\nCTLSPEC {};",
                writer.formula(&ctl, claims.predicates)?
            );
        }
    }

    let mut text =
        format!("-- The SLCO model {}.\nMODULE main\n", comment(&model.syntax().name.text));
    let constants: Vec<&str> = writer.words.constants.iter().map(|(_, name)| &**name).collect();
    let choices: String = names.iter().map(|[name, _]| format!("{name}, ")).collect();
    let possible: String = names.iter().map(|[_, can]| format!("{can} | ")).collect();
    let allowed: String =
        names.iter().map(|[name, can]| format!("  step = {name} : {can};\n")).collect();
    let shared = &writer.shared.borrow().2;
    for (heading, content) in [
        (
            "CONSTANTS",
            if constants.is_empty() {
                String::new()
            } else {
                format!("  {};\n", constants.join(", "))
            },
        ),
        ("VAR", variables),
        ("IVAR", format!("  step : {{{choices}stutter}};\n")),
        ("DEFINE", format!("{fixed}{shared}{guards}  stuck := !({possible}FALSE);\n")),
        (
            "-- Every path must go on for ever, so a state without steps repeats.\nTRANS case",
            format!("{allowed}  TRUE : stuck;\nesac;\n"),
        ),
        ("ASSIGN", assignments),
    ] {
        if !content.is_empty() {
            put!(text, "\n{heading}\n{}", content.trim_end());
        }
    }
    let gap = if specifications.is_empty() { "" } else { "\n" };
    Ok(Export { text: text + gap + &specifications, warnings: Vec::new() })
}

/// The new value of each variable and element that a step may change.
fn updates(words: &Words, run: &Symbolic) -> Result<Vec<(Var, Expr)>> {
    let mut updates: Vec<(Var, Expr)> = run.scalars.clone().into_iter().collect();
    for &array in run.arrays.keys() {
        for (variable, index) in words.program().arrays[array.index()].elements().zip(0..) {
            let value = run.element(array, Expr::Const(index)).ok_or_else(text::too_large)?;
            updates.extend((value != Expr::element(array, index)).then_some((variable, value)));
        }
    }
    Ok(updates)
}

struct Smv<'a> {
    words: Words<'a>,
    /// The definitions of expressions that are used more than once: their namer, their names by text, and their lines.
    shared: RefCell<(Namer, FxHashMap<String, String>, String)>,
}

impl Smv<'_> {
    fn share(&self, code: Code) -> Code {
        let (text, (namer, names, lines)) = (code.to_string(), &mut *self.shared.borrow_mut());
        if !text.contains(' ') {
            return code;
        }
        let wanted = format!("value{}", names.len() + 1);
        Code::atom(&*names.entry(text).or_insert_with(|| {
            let name = namer.fresh(&wanted);
            put!(lines, "  {name} := {code};");
            name
        }))
    }

    /// The width of a number that is never negative.
    fn bits(&self, variable: Var) -> Option<u32> {
        let range = &self.words.program().variables[variable.index()].range;
        (self.words.sort_of(variable) == Sort::Number && *range.start() >= 0)
            .then(|| range.end().ilog2() + 1)
    }

    fn type_of(&self, variable: Var) -> String {
        match (self.words.sort_of(variable), self.bits(variable)) {
            (Sort::Boolean, _) => "boolean".into(),
            (Sort::Named(list), _) => format!("{{{}}}", self.words.lists[list].join(", ")),
            (Sort::Number, Some(bits)) => format!("unsigned word[{bits}]"),
            (Sort::Number, None) => "signed word[32]".into(),
        }
    }

    /// `value`, in the type of `variable`.
    fn stored(&self, variable: Var, value: &Expr) -> String {
        match (self.bits(variable), value) {
            (None, _) => self.code(value, self.words.sort_of(variable)).to_string(),
            (Some(bits), Expr::Const(value)) => format!("0ud{bits}_{value}"),
            (Some(8), Expr::Unary(Unary::Byte, whole)) => format!("({})[7:0]", self.number(whole)),
            (Some(bits), _) => format!("({})[{}:0]", self.number(value), bits - 1),
        }
    }

    /// Multiplies the repeated squares of `base` that the bits of `exponent` select.
    fn power(&self, base: &Expr, exponent: &Expr) -> Code {
        let known = if let Expr::Const(value) = *exponent { Some(value.max(0)) } else { None };
        let bits = self.share(self.number(exponent)).at(Level::Atom);
        let times = |a: &Code, b: &Code| Code::arithmetic(Binary::Mul, a, b);
        let (mut square, mut product) = (self.number(base), self.integer(1));
        for bit in (0..31).take_while(|bit| known.is_none_or(|value| value >> bit > 0)) {
            square = self.share(square);
            let larger = times(&product, &square);
            product = match known {
                Some(value) => {
                    if value >> bit & 1 == 1 {
                        self.share(larger)
                    } else {
                        product
                    }
                }
                None => self.share(self.choose(
                    Code::atom(format!("({bits})[{bit}:{bit}] = 0ud1_1")),
                    larger,
                    product,
                )),
            };
            square = times(&square, &square);
        }
        product
    }

    /// A state without steps repeats here, which only `AX` and `EX` could notice.
    fn formula(&self, ctl: &Ctl, predicates: &[Expr]) -> Result<String> {
        const LONGEST: usize = 1 << 22;
        let inner = |part| self.formula(part, predicates);
        let text = match ctl {
            Ctl::Constant(value) => Self::BOOLEANS[usize::from(*value)].into(),
            Ctl::Predicate(number) => {
                let test = [Statement::Require(predicates[*number].clone())];
                let tried =
                    Symbolic::run(self.words.program(), &test, true).ok_or_else(text::too_large)?;
                self.condition(&tried.fires()).at(Level::Atom)
            }
            Ctl::Not(part) => format!("(!{})", inner(part)?),
            Ctl::Junction { all, operands } if operands.is_empty() => inner(&Ctl::Constant(*all))?,
            Ctl::Junction { all, operands } => {
                let parts = operands.iter().map(inner).collect::<Result<Vec<_>>>()?;
                format!("({})", parts.join(if *all { " & " } else { " | " }))
            }
            Ctl::Next { all: true, then } => format!("(stuck | AX {})", inner(then)?),
            Ctl::Next { all: false, then } => format!("(!stuck & EX {})", inner(then)?),
            Ctl::Until { all, weak, operands } => {
                let (path, f, g) =
                    (if *all { 'A' } else { 'E' }, inner(&operands[0])?, inner(&operands[1])?);
                match (weak, &**operands) {
                    (false, [Ctl::Constant(true), _]) => format!("({path}F {g})"),
                    (false, _) => format!("{path} [ {f} U {g} ]"),
                    (true, [_, Ctl::Constant(false)]) => format!("({path}G {f})"),
                    (true, _) if *all => format!("(!E [ !{g} U (!{f} & !{g}) ])"),
                    (true, _) => format!("(E [ {f} U {g} ] | EG {f})"),
                }
            }
        };
        // Each weak until writes an operand twice.
        if text.len() > LONGEST {
            Err(reglue_base::Diagnostic::error("this property is too large for SMV").into())
        } else {
            Ok(text)
        }
    }
}

impl Notation for Smv<'_> {
    const BOOLEANS: [&'static str; 2] = ["FALSE", "TRUE"];
    const AND: &'static str = "&";
    const OR: &'static str = "|";
    const EQUAL: &'static str = "=";

    fn words(&self) -> &Words<'_> {
        &self.words
    }

    fn variable(&self, variable: Var) -> Code {
        let name = &self.words.variables[variable.index()];
        Code::atom(
            self.bits(variable)
                .map_or(name.clone(), |bits| format!("signed(extend({name},{}))", 32 - bits)),
        )
    }

    /// An index out of range gives the last element, in a step that cannot fire.
    fn element(&self, array: ArrayId, index: &Expr) -> Code {
        let array = &self.words.program().arrays[array.index()];
        let last = Var(array.first.0 + array.length - 1);
        if let Expr::Const(index) = *index {
            return self.variable(array.element(index).unwrap_or(last));
        }
        let index = self.share(self.number(index)).at(Level::Sum);
        let others = array.elements().take_while(|&element| element != last).zip(0..);
        let cases: String = others
            .map(|(each, at)| format!("{index} = {} : {}; ", self.integer(at), self.variable(each)))
            .collect();
        self.share(Code::atom(format!("case {cases}TRUE : {}; esac", self.variable(last))))
    }

    fn integer(&self, value: i32) -> Code {
        Code::atom(match value {
            i32::MIN => "signed(0uh32_80000000)".into(),
            _ if value < 0 => format!("(-0sd32_{})", -value),
            _ => format!("0sd32_{value}"),
        })
    }

    fn arithmetic(&self, _: &Expr, operator: Binary, left: &Expr, right: &Expr) -> Code {
        if operator == Binary::Pow {
            return self.power(left, right);
        }
        let (a, mut b) = (self.number(left), self.number(right));
        // The checker refuses a divisor that is 0 in any state, even one in which the step cannot fire.
        if matches!(operator, Binary::Div | Binary::Rem)
            && !matches!(right, Expr::Const(value) if *value != 0)
        {
            let divisor = self.share(b);
            let is_zero = Code::infix(&divisor, "=", &self.integer(0), Level::Comparison);
            b = self.choose(is_zero, self.integer(1), divisor);
        }
        match operator {
            Binary::Rem => Code::infix(&a, "mod", &b, Level::Product),
            _ => Code::arithmetic(operator, &a, &b),
        }
    }
}
