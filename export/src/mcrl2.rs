//! A linear mCRL2 process that is strongly bisimilar to the model.

use crate::Export;
use crate::text::{
    self, Code, Level, Namer, Notation, Sort, Step, Words, all, bounds, comment, exact_bounds, put,
};
use reglue_base::{Diagnostic, Result};
use reglue_explore::{ArrayId, Binary, Expr, Part, Unary};
use reglue_lts::Labels;
use reglue_slco::Model;
use std::collections::{BTreeMap, BTreeSet};

const KEYWORDS: &str = "act allow block comm cons delay delta dist div end eqn exists false forall glob hide if \
    in init lambda map mod mu nu pbes proc rename sort struct sum tau true val var whr yaled \
    Bag Bool FBag FSet Int List Nat Pos Real Set Name Model";
/// mCRL2's own functions, and those defined here. The variables of their equations end in a prime, as no name does.
const DATA: &str = "abs ceil count exp floor head max min pred rhead round rtail sqrt succ tail pick \
    Bag2Set Set2Bag Int2Nat Int2Pos Int2Real Nat2Int Nat2Pos Nat2Real Pos2Int Pos2Nat Pos2Real Real2Int \
    Real2Nat Real2Pos wrap quotient remainder power at put";

const FUNCTIONS: &str = "\
% Arithmetic wraps at 32 bits, and division truncates toward zero.
map wrap: Int -> Int;
    quotient, remainder, power: Int # Int -> Int;
var a', b': Int;
eqn wrap(a') = (a' + 2147483648) mod 4294967296 - 2147483648;
    b' != 0 -> quotient(a', b') = wrap(if((a' < 0) == (b' < 0), 1, -1) * (abs(a') div Int2Pos(abs(b'))));
    b' != 0 -> remainder(a', b') = if(a' < 0, -1, 1) * (abs(a') mod Int2Pos(abs(b')));
    b' == 0 -> power(a', b') = 1;
    b' > 0 -> power(a', b') = wrap(if(b' mod 2 == 1, a', 1) * power(wrap(a' * a'), b' div 2));
";
const ARRAYS: &str = "\
map at: List(SORT) # Int -> SORT;
    put: List(SORT) # Int # SORT -> List(SORT);
var l': List(SORT); i': Int; e', v': SORT;
eqn i' >= 0 -> at(l', i') = l' . Int2Nat(i');
    i' == 0 -> put(e' |> l', i', v') = v' |> l';
    i' > 0 -> put(e' |> l', i', v') = e' |> put(l', i' - 1, v');
";

/// Writes a model for the mCRL2 toolset. A runtime error is an action `error`, after which nothing happens.
pub fn mcrl2(model: &Model) -> Result<Export> {
    let steps = text::steps(model);
    let labels = || steps.iter().map(|step| &step.step.action);
    let in_labels: BTreeSet<&str> =
        labels().flat_map(|label| &label.arguments).filter_map(fixed).collect();
    let words =
        Words::new(model, Namer::new(&format!("{KEYWORDS} {DATA}")), in_labels.iter().copied());
    let mut namer = Namer::new(KEYWORDS);
    let visible: BTreeSet<&str> = labels().filter_map(|label| fixed(&label.name)).collect();
    let name = |action| {
        (action, if action == Labels::TAU { Labels::TAU.into() } else { namer.fresh(action) })
    };
    let actions: BTreeMap<&str, String> = visible.into_iter().map(name).collect();
    let mut writer =
        Mcrl2 { words, actions, error: namer.fresh("error"), declared: BTreeSet::new() };

    let mut summands = Vec::new();
    for step in &steps {
        summands.extend(writer.summands(step)?);
    }
    let Mcrl2 { words, actions, declared, .. } = &writer;
    let strings =
        words.constants.iter().map(|(name, _)| &**name).filter(|name| name.starts_with('"'));
    let renamed: BTreeSet<String> = (actions.iter().map(|(name, new)| (*name, &**new)))
        .chain(in_labels.into_iter().chain(strings).map(|name| (name, words.constant(name))))
        .filter(|(name, new)| name != new)
        .map(|(name, new)| format!("`{name}` is `{new}`"))
        .collect();
    let note = (!renamed.is_empty())
        .then(|| format!("in mCRL2's labels, {}", Vec::from_iter(renamed).join(", ")));

    let mut text = String::new();
    put!(text, "% The SLCO model {}.", comment(&model.syntax().name.text));
    note.iter().for_each(|note| put!(text, "% Note: {}.", comment(note)));
    if !words.constants.is_empty() {
        let names: Vec<&str> = words.constants.iter().map(|(_, name)| &**name).collect();
        put!(text, "\nsort Name = struct {};", names.join(" | "));
    }
    put!(text, "\n{FUNCTIONS}");
    let arrays = (0..).map(ArrayId).take(words.arrays.len());
    for sort in arrays.map(|array| sort_name(words.sort_of_array(array))).collect::<BTreeSet<_>>() {
        put!(text, "{}", ARRAYS.replace("SORT", sort));
    }
    declared.iter().for_each(|action| put!(text, "act {action};"));
    let (parameters, initial) = writer.parameters();
    let list = |items: Vec<String>| {
        if items.is_empty() { String::new() } else { format!("(\n    {})", items.join(",\n    ")) }
    };
    summands.push("delta".into());
    put!(text, "\nproc Model{} =\n    {};", list(parameters), summands.join(" +\n    "));
    put!(text, "\ninit Model{};", list(initial));
    Ok(Export { text, warnings: note.into_iter().map(Diagnostic::warning).collect() })
}

fn fixed(part: &Part) -> Option<&str> {
    if let Part::Text(text) = part { Some(text) } else { None }
}

fn sort_name(sort: Sort) -> &'static str {
    match sort {
        Sort::Number => "Int",
        Sort::Boolean => "Bool",
        Sort::Named(_) => "Name",
    }
}

struct Mcrl2<'a> {
    words: Words<'a>,
    actions: BTreeMap<&'a str, String>,
    error: String,
    declared: BTreeSet<String>,
}

impl Mcrl2<'_> {
    /// The declaration and the initial value of each parameter.
    fn parameters(&self) -> (Vec<String>, Vec<String>) {
        let words = &self.words;
        let parameter = |(first, array): (_, Option<ArrayId>)| {
            let sort = words.sort_of(first);
            let value = |value: i32| self.code(&value.into(), sort).to_string();
            let Some(array) = array else {
                let initial = words.program().variables[first.index()].initial;
                return (format!("{}: {}", self.variable(first), sort_name(sort)), value(initial));
            };
            let values: Vec<String> = words.initial_values(array).into_iter().map(value).collect();
            (
                format!("{}: List({})", words.arrays[array.index()], sort_name(sort)),
                format!("[{}]", values.join(", ")),
            )
        };
        words.slots().into_iter().map(parameter).unzip()
    }

    fn summands(&mut self, step: &Step) -> Result<Vec<String>> {
        let (run, label) = (step.run(&step.step.body)?, &step.step.action);
        let (mut sorts, mut arguments) = (Vec::new(), Vec::new());
        for part in &label.arguments {
            let Some(value) = part.value() else {
                sorts.push("Name");
                arguments.extend(fixed(part).map(|name| self.words.constant(name).to_owned()));
                continue;
            };
            let (value, _) = run.evaluate(value).ok_or_else(text::too_large)?;
            sorts.push(sort_name(Sort::of_part(part)));
            arguments.push(self.code(&value, Sort::of_part(part)).to_string());
        }
        let mut action = self.actions[fixed(&label.name).unwrap_or_default()].clone();
        if !sorts.is_empty() {
            self.declared.insert(format!("{action}: {}", sorts.join(" # ")));
            action += &format!("({})", arguments.join(", "));
        } else if action != Labels::TAU {
            self.declared.insert(action.clone());
        }

        let scalars = run.scalars.iter().map(|(&variable, value)| {
            format!(
                "{} = {}",
                self.variable(variable),
                self.code(value, self.words.sort_of(variable))
            )
        });
        let arrays = run.arrays.iter().map(|(&array, stores)| {
            let (name, sort) = (&self.words.arrays[array.index()], self.words.sort_of_array(array));
            let rest = stores.iter().map(|(index, value)| {
                format!(", {}, {})", self.number(index), self.code(value, sort))
            });
            format!("{name} = {}{name}{}", "put(".repeat(stores.len()), rest.collect::<String>())
        });
        let updates = scalars.chain(arrays).collect::<Vec<_>>().join(", ");
        let when = |condition: Expr| self.condition(&all(step.places().chain([condition])));
        let mut summands = vec![format!(
            "% {}\n    ({}) -> {action} . Model({updates})",
            step.caption(),
            when(run.fires())
        )];
        if run.fails() != Expr::FALSE {
            summands.push(format!("({}) -> {} . delta", when(run.fails()), self.error));
            self.declared.insert(self.error.clone());
        }
        Ok(summands)
    }

    fn wrapped(&self, whole: &Expr, exact: Code) -> Code {
        if exact_bounds(self.words.program(), whole).is_some() {
            exact
        } else {
            Code::atom(format!("wrap({exact})"))
        }
    }
}

impl Notation for Mcrl2<'_> {
    fn words(&self) -> &Words<'_> {
        &self.words
    }

    fn element(&self, array: ArrayId, index: &Expr) -> Code {
        Code::atom(format!("at({}, {})", self.words.arrays[array.index()], self.number(index)))
    }

    fn negate(&self, operand: &Expr) -> Code {
        self.wrapped(
            &Expr::unary(Unary::Neg, operand.clone()),
            Code::prefix("-", &self.number(operand)),
        )
    }

    fn low_byte(&self, operand: &Expr) -> Code {
        Code::atom(format!("({} mod 256)", self.number(operand).at(Level::Atom)))
    }

    fn choose(&self, test: Code, then: Code, otherwise: Code) -> Code {
        Code::atom(format!("if({test}, {then}, {otherwise})"))
    }

    fn arithmetic(&self, whole: &Expr, operator: Binary, left: &Expr, right: &Expr) -> Code {
        let (a, b) = (self.number(left), self.number(right));
        let is_natural =
            bounds(self.words.program(), left).0 >= 0 && matches!(right, Expr::Const(1..));
        Code::atom(match operator {
            Binary::Div if is_natural => format!("({} div {b})", a.at(Level::Atom)),
            Binary::Rem if is_natural => format!("({} mod {b})", a.at(Level::Atom)),
            Binary::Div => format!("quotient({a}, {b})"),
            Binary::Rem => format!("remainder({a}, {b})"),
            Binary::Pow => format!("power({a}, {b})"),
            _ => return self.wrapped(whole, Code::arithmetic(operator, &a, &b)),
        })
    }
}
