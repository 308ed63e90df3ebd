//! Reading and printing properties.

use super::*;
use crate::{MAX_NESTING, Machine};
use reglue_lts::random::for_each_seed;

fn refusal(text: &str) -> String {
    Properties::parse_text(text).expect_err(text).to_string()
}

#[test]
fn operators_group_as_documented() {
    for (text, grouped) in [
        ("[a.b+b.a]false", "[a.b + b.a]false"),
        ("<c+ + a+.d+>true", "<c+ + a+.d+>true"),
        ("<a || b . !d*>true", "<(a || b).(!d)*>true"),
        ("[c] mu X. [a]X && <d>true", "[c](mu X. [a]X && <d>true)"),
        ("true => false => true || false && true", "true => (false => true || false && true)"),
        ("nu X. <a>(mu X. <a>X)", "nu X. <a>(mu X1. <a>X1)"),
        ("mu X.p.M@s || AX X", "mu X. p.M@s || [true]X"),
        ("A[!{ p.x % 2 = 0 } U(<a>@)]", "A[!{ p.x % 2 = 0 } U <a>@]"),
        ("macro N = 1; forall i: 0..N. { p.a[i] = p.i }", "{ p.a[0] = p.i } && { p.a[1] = p.i }"),
        ("macro busy(m) = m@busy; busy(p.M)", "p.M@busy"),
        ("macro on(f) = mu X. f || <a>X; nu X. on(X)", "nu X. mu X1. X || <a>X1"),
        (
            "macro two(r) = r.r; property p = fair <two(a*)>true assuming p.M@s;",
            "property p = fair <a*.a*>true assuming p.M@s",
        ),
    ] {
        assert_eq!(parse(text).to_string(), grouped);
    }
}

#[test]
fn printed_formulas_read_back_the_same() {
    for_each_seed(1000, |rng| {
        let text =
            if rng.bool() { WORDS.formula(rng) } else { super::evaluation::tangle(rng, 3, 0) };
        let (first, printed) = (parse(&text), parse(&text).to_string());
        let second = parse(&printed);
        assert_eq!(second.to_string(), printed);
        let graph = |of: &Properties| -> Vec<_> {
            of.each()[0]
                .equations
                .nodes
                .iter()
                .map(|node| (node.operator.clone(), node.operands.clone()))
                .collect()
        };
        assert_eq!(graph(&first), graph(&second), "{text}");
    });
}

#[test]
fn a_binder_that_mcrl2_ends_earlier_is_warned_of() {
    let warnings = |text| parse(text).warnings().count();
    assert_eq!(
        ["[c] mu X. [a]X && true", "false && mu X. X || true", "<!exists d:D. a(d) && b>true"]
            .map(warnings),
        [1; 3]
    );
    assert_eq!(
        ["[c] mu X. ([a]X && true)", "false || mu X. X && true", "[c](mu X. X && true)"]
            .map(warnings),
        [0; 3]
    );
}

#[test]
fn bad_formulas_are_refused_by_name() {
    for (text, cause) in [
        ("", "no property"),
        ("mu X. !X", "not monotone"),
        ("nu X. X => true", "not monotone"),
        ("nu X. [X?]false", "not monotone"),
        ("deadlock_fre", "did you mean `deadlock_free`"),
        ("<!(a.b)>true", "not a sequence"),
        ("[p.M@s]true", "expected an action"),
        ("forall d: D. <a(d)>true", "finite domain"),
        ("A[true X false]", "expected `U` or `W`"),
        ("macro m = m; m", "only the macros before it"),
        ("macro m(x) = x; m", "takes these arguments"),
        ("property p = true; property p = true", "two properties"),
        ("fair nu X. <a>X && <b>X", "fairness has no meaning"),
        ("forall i: 0..2000000000. true", "expand to more than"),
        ("<\"a>true", "not closed"),
    ] {
        assert!(refusal(text).contains(cause), "{text}: {}", refusal(text));
    }
}

#[test]
fn nesting_is_limited_and_length_is_not() {
    let lts = Lts::from_iter([(0, "a", 0)]);
    for (open, close) in [
        ("<a>", ""),
        ("!!", ""),
        ("mu X. <a>", ""),
        ("(true && ", ")"),
        ("AG ", ""),
        ("<(", ")?>true"),
        ("forall b: {1}. ", ""),
    ] {
        let nested = |depth: usize| format!("{}true{}", open.repeat(depth), close.repeat(depth));
        let deepest = (1..=MAX_NESTING)
            .rev()
            .step_by(10)
            .find(|&depth| Properties::parse_text(&nested(depth)).is_ok())
            .unwrap();
        assert!(deepest > MAX_NESTING / 3 && holds(&nested(deepest), &lts), "{open}");
        assert!(!parse(&nested(deepest)).to_string().is_empty());
        assert!(refusal(&nested(20_000)).contains("nests more than"));
    }
    assert!(holds(&format!("<{}a>true{}", "a.".repeat(20_000), " && true".repeat(20_000)), &lts));
    let doubling: String = (0..40).map(|n| format!("macro m{} = m{n} && m{n};", n + 1)).collect();
    assert!(refusal(&format!("macro m0 = true; {doubling} m40")).contains("expand to more than"));
}

#[test]
fn quantifiers_over_machines_wait_for_a_model() {
    let machine = |name: &str, state: &str| Machine {
        name: name.into(),
        states: vec![state.into()],
        finals: vec![state.into()],
    };
    let machines = [machine("p.A", "cs"), machine("p.B", "cs"), machine("q.C", "idle")];
    let properties = parse("forall m, n: machines. m != n => !(m@cs && { n.k = 1 }); ended");
    assert!(properties.predicates().is_empty());
    for properties in [parse(&properties.to_string()), properties] {
        let bound = properties.with_machines(&machines).unwrap();
        let named: Vec<_> =
            bound.predicates().iter().map(|predicate| predicate.place.text()).collect();
        assert_eq!(
            named,
            ["p.A@cs", "{ p.A.k = 1 }", "{ p.B.k = 1 }", "{ q.C.k = 1 }", "p.B@cs", "q.C@idle"]
                .map(|text| text.trim_matches(['{', '}', ' ']))
        );
    }
    let unknown = parse("exists m: machines. m@idel").with_machines(&machines).unwrap_err();
    assert!(unknown.to_string().contains("did you mean `idle`"));
}

#[test]
fn imports_bring_macros_once_and_never_themselves() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        Properties::parse(&reglue_base::Source::read(&folder.path().join(name)).unwrap())
            .map_err(|error| error.to_string())
    };
    read("base.mcf", "\u{feff}macro can(a) = <a>true; % café\r\nfalse").unwrap();
    read("my terms.mcf", "import \"base.mcf\"; macro both = can(a) && can(b); true").unwrap();
    assert_eq!(
        read("main.mcf", "import \"base.mcf\"; import \"my terms.mcf\"; both").unwrap().to_string(),
        "<a>true && <b>true"
    );
    assert!(
        read("base.mcf", "import \"main.mcf\"; true").unwrap_err().contains("leads back to itself")
    );
    assert!(read("lost.mcf", "import \"none.mcf\"; true").unwrap_err().contains("cannot read"));
}

#[test]
fn damaged_text_is_read_or_refused_without_a_panic() {
    let whole = [
        "macro m ( x , y : action ) = forall i : 0 .. 2 . [ true * . y ] { p.a[i] = x } ; property n = fair m ( 1 , a ( _ , ... ) ) assuming p.M@s",
        "AG exists m , n : machines . m != n && m@s => < ~ ( \"é\" | b ( [ 1 , 2 ] ) ) + . ended ? > @",
        "response_between ( a , exists d : D . b ( d ) && d == 1 , c , tau ) || nu X . A [ X W forall v : {x,y} . < v > true ]",
    ];
    let words: Vec<&str> = whole
        .iter()
        .flat_map(|text| text.split(' '))
        .chain(["{}", "{(}", "\"\"", "-1", "{ é }"])
        .collect();
    let machines = [Machine { name: "p.M".into(), states: vec!["s".into()], finals: vec![] }];
    let mut read = 0;
    let runs = for_each_seed(5000, |rng| {
        let mut text: Vec<&str> = whole[rng.usize(..whole.len())].split(' ').collect();
        for _ in 0..rng.u8(..3) {
            let at = rng.usize(..text.len());
            text.splice(
                at..at + rng.usize(..2),
                rng.choice(&words).copied().filter(|_| rng.u8(..4) > 0),
            );
        }
        match Properties::parse_text(&text.join(" "))
            .and_then(|parsed| parsed.with_machines(&machines))
        {
            Ok(properties) => {
                let again = parse(&properties.to_string());
                assert_eq!(again.need().relation, properties.need().relation);
                read += 1;
            }
            Err(error) => assert!(error.to_string().contains("--> formula:1:")),
        }
    });
    assert!(runs / 4 < read && read < runs * 3 / 4);
}
