//! Action formulas: their truth, the classes of labels, and reading them under a renaming.

use super::*;
use crate::{Renaming, Sight};
use reglue_lts::Term;
use reglue_lts::random::for_each_seed;

fn admits(action: &str, label: &str) -> bool {
    holds(&format!("<{action}>true"), &Lts::from_iter([(0, label, 1)]))
}

/// Reads `$x` as a metavariable.
fn term(text: &str) -> Term {
    fn holed(term: Term) -> Term {
        match term {
            Term::Node(name, _) if name.starts_with('$') => Term::Hole(name[1..].into()),
            Term::Node(name, arguments) => {
                Term::Node(name, arguments.into_iter().map(holed).collect())
            }
            hole => hole,
        }
    }
    holed(Term::parse(text))
}

fn random_action(rng: &mut Rng, depth: u32, bound: usize) -> String {
    let argument = |rng: &mut Rng| match rng.usize(..4 + 2 * bound) {
        at @ 0..4 => ["0", "1", "_", "f(0)"][at].to_owned(),
        at if rng.u8(..4) == 0 => format!("f(v{})", at % bound),
        at => format!("v{}", at % bound),
    };
    let name = ["a", "b"][rng.usize(..2)];
    match rng.u8(..if depth == 0 { 5 } else { 12 }) {
        0 if bound > 0 => format!("v{} == 1", rng.usize(..bound)),
        0 => "tau".into(),
        1 => format!("{name}({}, ...)", argument(rng)),
        2 => format!("{name}({})", argument(rng)),
        3 | 4 => format!("{name}({}, {})", argument(rng), argument(rng)),
        5 => format!("!({})", random_action(rng, depth - 1, bound)),
        6..=8 => format!(
            "({} {} {})",
            random_action(rng, depth - 1, bound),
            ["&&", "||"][rng.usize(..2)],
            random_action(rng, depth - 1, bound)
        ),
        _ => format!(
            "({} v{bound}: D. {})",
            ["exists", "forall"][rng.usize(..2)],
            random_action(rng, depth - 1, bound + 1)
        ),
    }
}

const VALUES: [&str; 5] = ["0", "1", "2", "f(0)", "f(1)"];

#[test]
fn labels_match_by_structure() {
    for (action, label, expected) in [
        ("a(1,d1)", "a( 1, d1 )", true),
        ("a", "a(1)", false),
        ("a(...)", "a", true),
        ("a(_)|a(1)", "a(1)|a(2)", true),
        ("a(1)|a(1)", "a(1)|a(2)", false),
        ("a", "a|b", false),
        ("exists d: D. a(d)|b(d)", "b(2)|a(2)", true),
        ("exists d: D. a(d, d)", "a(1, 2)", false),
        ("exists d: 0..1. a(d)", "a(2)", false),
        ("a(-1, true, [x, y], \"s t\")", "a(-1, true, [x,y], \"s t\")", true),
        ("\"G !f (0, x) !1\"", "G !f (0, x) !1", true),
        ("AG || fair || U", "fair", true),
    ] {
        assert_eq!(admits(action, label), expected, "{action} of {label}");
    }
    for label in
        ["true", "G !\"x\\\" !1", "mu(1)|a", "a(mu)", "é(1)", "1", "a(1.5)", "_", "a(_)", "AG(1)"]
    {
        assert!(
            admits(&crate::spell_label(label), label)
                && !admits(&crate::spell_label(label), "a(z)"),
            "{label}"
        );
    }
}

#[test]
fn an_open_quantifier_is_one_over_enough_values() {
    for_each_seed(1500, |rng| {
        let action = random_action(rng, 3, 0);
        let label = format!("a({}, {})", VALUES[rng.usize(..5)], VALUES[rng.usize(..5)]);
        let finite = action.replace(": D", ": {0, 1, 2, 3, f(0), f(1)}");
        assert_eq!(admits(&action, &label), admits(&finite, &label), "{action} of {label}");
    });
}

#[test]
fn a_label_with_metavariables_has_a_class_only_if_all_instances_have_it() {
    let mut settled = 0;
    let runs = for_each_seed(1500, |rng| {
        let action = random_action(rng, 2, 0);
        let abstraction = parse(&format!("<{action}>true")).abstraction();
        let label =
            ["a($x, $y)", "a($x, $x)", "a(0, $y)", "b(f($x))", "a(1, $z...)", "$w"][rng.usize(..6)];
        let sight = abstraction.of_term(&term(label));
        if sight != Sight::Differs {
            settled += 1;
            for (x, y) in VALUES.iter().flat_map(|x| VALUES.map(|y| (x, y))) {
                for rest in ["", ", $y", ", $x, $y"] {
                    let instance = label
                        .replace(", $z...", rest)
                        .replace("$w", if rest.is_empty() { "tau" } else { "a($x, $y)" });
                    let instance = instance.replace("$x", x).replace("$y", y);
                    assert_eq!(abstraction.of_label(&instance), sight, "{action} of {instance}");
                }
            }
        }
    });
    assert!(settled > runs / 3);
    let abstraction = parse("[true*.exists v: D. comm(c, M, v)]false").abstraction();
    assert_eq!(abstraction.of_term(&term("comm(c, M, $v)")), abstraction.of_label("comm(c, M, 7)"));
    assert_eq!(abstraction.of_term(&term("comm(d, $s, $v...)")), Sight::Hidden);
}

#[test]
fn a_renamed_formula_reads_each_label_as_what_it_stands_for() {
    let pairs = [("r(1, $v...)", "a(0, $v...)"), ("r($x, $y)", "b($y, $x)"), ("b(0, $y)", "tau")];
    let renamings = pairs.map(|(new, old)| Renaming { new: term(new), old: term(old) });
    for_each_seed(1500, |rng| {
        let action = random_action(rng, 3, 0);
        let renamed = parse(&format!("<{action}>true")).read_under(&renamings).unwrap().to_string();
        let (x, y) = (VALUES[rng.usize(..3)], VALUES[rng.usize(..5)]);
        let (new, old) = match (rng.u8(..4), x) {
            (0, "1") => ("r(1)".into(), "a(0)".into()),
            (1, "1") => (format!("r(1, {y})"), format!("a(0, {y})")),
            (0 | 1, _) => (format!("r({x}, {y})"), format!("b({y}, {x})")),
            (2, "0") => (format!("b(0, {y})"), "tau".into()),
            (2, _) => (format!("b({x}, {y})"), format!("b({x}, {y})")),
            _ => ("tau".to_owned(), "tau".to_owned()),
        };
        assert_eq!(
            holds(&renamed, &Lts::from_iter([(0, &new, 1)])),
            admits(&action, &old),
            "{action} as {renamed} of {new}"
        );
    });
}

#[test]
fn a_label_that_now_stands_for_another_is_not_mentioned() {
    let pairs = [("r($v...)", "c($v...)"), ("c($v...)", "tau")];
    let renamings = pairs.map(|(new, old)| Renaming { new: term(new), old: term(old) });
    let renamed = parse("<c(M, _)>true").read_under(&renamings).unwrap();
    assert_eq!(renamed.to_string(), "<r(M, _)>true");
}
