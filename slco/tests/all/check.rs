//! What is wrong with a model, or with a predicate over it.

use crate::{model, one_machine, place};
use reglue_base::{Error, Source};
use reglue_explore::Interpreter;
use reglue_slco::Model;
use reglue_slco::syntax::Dialect;

fn errors(text: &str) -> Vec<String> {
    match Model::parse(&Source::new("m.slco", text)) {
        Err(Error::Input(errors)) => errors.iter().map(ToString::to_string).collect(),
        _ => panic!("accepted: {text}"),
    }
}

#[test]
fn each_mistake_is_one_error_with_its_place() {
    for (variables, transitions, cause) in [
        ("Integer count", "S -> T { cuont := 1 }", "did you mean `count`?"),
        ("", "S -> U", "there is no control state `U`"),
        ("", "S -> T { og }", "did you mean `go`?"),
        ("", "S -> T { do stop }", "there is no action `stop`"),
        ("", "S -> T { send M() to Q }", "there is no port `Q`"),
        ("", "S -> T { $s }", "only a rule can hold"),
        ("", "S -> T { c.SM@S }", "only a property"),
        ("Byte x x", "", "declared twice"),
        ("Byte[2] a", "S -> T { a := 1 }", "needs an index"),
        ("Byte x", "S -> T { x[0] = 1 }", "is not an array"),
        ("String s", "S -> T { s < 1 }", "is a string"),
        ("String s", "S -> T { s := 1 }", "is not a string"),
        ("Byte x y := x", "", "not a constant"),
        ("Byte x := 1 / 0", "", "not a constant"),
        ("Byte x := [1]", "", "takes one value"),
        ("Byte[0] x", "", "an array has 1 to"),
        ("Integer[4000000000] x", "", "an array has 1 to"),
        ("integer x", "", "did you mean `Integer`?"),
    ] {
        let errors = errors(&one_machine(variables, transitions));
        assert!(
            matches!(&errors[..], [only] if only.contains(cause) && only.contains("m.slco:")),
            "{errors:#?}"
        );
    }
}

#[test]
fn all_errors_of_objects_and_channels_are_collected() {
    let errors = errors(
        "model M { classes C { ports P Q state machines S { initial A transitions A -> A { send M(1, 2) to P } } }
         objects a : C(x := 1), b : D()
         channels c(Byte) sync between a.P and a.Q  d() async[0] lossy from a.Q to e.R }",
    );
    let causes = [
        "no variable `x`",
        "no class `D`",
        "1 to 1024 places",
        "connected twice",
        "no object `e`",
        "1 value, not 2",
    ];
    assert_eq!(errors.len(), causes.len(), "{errors:#?}");
    errors.iter().zip(causes).for_each(|(error, cause)| assert!(error.contains(cause), "{error}"));
}

#[test]
fn a_state_too_wide_is_refused() {
    let names: Vec<String> = (0..1000).map(|number| format!("a{number}")).collect();
    let errors = errors(&one_machine(&format!("Byte[65536] {}", names.join(" ")), ""));
    assert!(errors[0].contains("values in its state"));
}

#[test]
fn lenient_readings_come_with_a_warning() {
    let lenient =
        model(&one_machine("Byte[2] a := [300, 2, 3] b := [7] Boolean go", "S -> T { go }"));
    let warnings: Vec<&str> = lenient.warnings().iter().map(|warning| &*warning.message).collect();
    assert_eq!(
        warnings,
        [
            "`go` is an action too, but here it is the variable",
            "`a` has 2 elements but 3 initial values; the rest are dropped",
            "a `Byte` holds 300 as 44"
        ]
    );
    assert_eq!(lenient.program().initial(), [44, 2, 7, 0, 1, 0]);
    assert!(
        lenient.syntax().print(Dialect::One).unwrap_err().message.contains("1.0 has no actions")
    );
}

#[test]
fn predicates_name_variables_and_control_states() {
    let model = model(&one_machine("Byte[2] buffer := [4, 5] String s", "S -> T"));
    let predicate = model.predicate(&place("c.buffer[1] = 5 && c.SM@S && c.s <> \"new\"")).unwrap();
    let program = model.program();
    assert_eq!(Interpreter::new(program).evaluate(&predicate.expr, &program.initial()), Ok(1));
    assert_eq!(predicate.variables, ["c.buffer", "c.s"]);
    assert_eq!(predicate.control_states, [("c.SM".into(), "S".into())]);
    for (text, advice) in [
        ("buffer[0]", "`c.buffer`?"),
        ("c.MS@S", "`c.SM`?"),
        ("c.SM@t", "`T`?"),
        ("c.s", "is a string"),
    ] {
        let error = model.predicate(&place(text)).unwrap_err().to_string();
        assert!(error.contains(advice), "{error}");
    }
}
