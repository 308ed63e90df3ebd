//! Reading and printing.

use crate::place;
use reglue_base::{Source, Span};
use reglue_lts::random::for_each_seed;
use reglue_slco::syntax::*;

fn model(text: &str, dialect: Dialect) -> Model {
    parse_model(&Source::new("test", text), dialect).unwrap_or_else(|error| panic!("{error}"))
}

fn random_expression(rng: &mut fastrand::Rng, depth: u32) -> Expr {
    match rng.u32(..if depth == 0 { 3 } else { 9 }) {
        0 => Expr::Integer([0, 7, -3, i32::MIN][rng.usize(..4)]),
        1 => Expr::Boolean(rng.bool()),
        2 => Name::new("send").into(),
        3 | 4 => {
            let operator = [UnaryOp::Not, UnaryOp::Negate, UnaryOp::Plus][rng.usize(..3)];
            Expr::unary(operator, random_expression(rng, depth - 1))
        }
        _ => Expr::binary(
            BinaryOp::ALL[rng.usize(..15)],
            random_expression(rng, depth - 1),
            random_expression(rng, depth - 1),
        ),
    }
}

#[test]
fn printed_expressions_read_back_in_both_dialects() {
    let frame = "model M { classes C { state machines S { initial A transitions A -> A { x } } } }";
    for_each_seed(500, |rng| {
        let mut tree = model(frame, Dialect::Two);
        let guard = StatementKind::Guard(random_expression(rng, 4));
        tree.classes[0].machines[0].transitions[0].statements = vec![guard.into()];
        for dialect in [Dialect::One, Dialect::Two] {
            assert_eq!(model(&tree.print(dialect).unwrap(), dialect), tree);
        }
    });
}

#[test]
fn only_needed_parentheses_are_printed() {
    let tidy = |text| parse_expression(&place(text)).unwrap().to_string();
    assert_eq!(tidy("((a - b) - (c - d)) == (2 ** (3 ** x))"), "a - b - (c - d) = 2 ** 3 ** x");
    assert_eq!(
        tidy("(2 ** 3) ** x mod 2 || !(p.SM@R0 && p.a[1])"),
        "(2 ** 3) ** x % 2 or not (p.SM@R0 and p.a[1])"
    );
}

#[test]
fn version_one_groups_to_the_right_and_prints_as_version_two() {
    let tree = model(
        "model M { classes C { variables Integer state = 1 String s ports P state machines
           S { initial A state B final F transitions T from A to F { state := 1 - 2 - 3; receive M([[\"x\"]], s) from P } } }
         objects a: C b: C channels c(String, String) async lossy between a.P and b.P }",
        Dialect::One,
    );
    let machine = &tree.classes[0].machines[0];
    assert_eq!(machine.transitions[0].statements[0].to_string(), "state := 1 - (2 - 3)");
    assert_eq!(
        (&machine.states[..], &machine.finals[..]),
        (&[Name::new("B")][..], &[Name::new("F")][..])
    );
    assert_eq!(model(&tree.to_string(), Dialect::Two), tree);
}

#[test]
fn fragments_hold_metavariables_and_know_their_place() {
    let source = Source::new(
        "t.rules",
        "left {\n [$g; $x := $v] ; send $m($vs...) to $p; after $n ms; $s }",
    );
    let statements = parse_statements(&source.at(Span::new(6, source.text().len() - 1))).unwrap();
    let mut names = Vec::new();
    statements.iter().for_each(|statement| statement.names(&mut |_, name| names.push(&name.text)));
    assert_eq!(names, ["$g", "$x", "$v", "$m", "$vs...", "$p", "$n", "$s"]);
    let places: Vec<&str> = statements.iter().map(|s| s.at.0.as_ref().unwrap().text()).collect();
    assert_eq!(places, ["[$g; $x := $v]", "send $m($vs...) to $p", "after $n ms", "$s"]);
    let variables = parse_variables(&place("$t a $b $U c Byte[2] d e")).unwrap();
    let shown: Vec<String> = variables.iter().map(Variable::to_string).collect();
    assert_eq!(shown, ["$t a", "$t $b", "$U c", "Byte[2] d", "Byte[2] e"]);
}

#[test]
fn bad_text_is_refused_with_its_cause() {
    let deep = format!("{}1", "-+".repeat(50_000));
    let long = format!("1{}", "+1".repeat(50_000));
    for (text, cause) in [
        ("x := 2147483648", "does not fit in 32 bits"),
        ("x := 1 /* y", "never closed"),
        ("x := \"y", "not closed"),
        ("x := y # 1", "unexpected character `#`"),
        ("[x := 1; y = 2]", "only the first part"),
        ("x := initial", "`initial` is a keyword"),
        ("x :=", "ends too early"),
        (&deep, "operators deep"),
        (&long, "operators deep"),
    ] {
        let message = parse_statements(&place(text)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
