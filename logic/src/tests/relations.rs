//! The choice of relation.

use super::*;
use reglue_lts::Relation::{self, *};

#[test]
fn known_formulas_land_in_their_rows() {
    let rows: [(Relation, &[&str]); 4] = [
        (
            Traces,
            &["[true*.a.(!b)*.c]false", "[true*.(a + b)]false && [(!a)*.b]false", "AG [a]false"],
        ),
        (
            Branching,
            &[
                "[true*.a.(!b)*]<(!b)*.b>true",
                "AG !p.M@s",
                "EF <a>true",
                "nu X. ([true*.a]false || ([c]false && [true]X))",
                "AG forall m, n: machines. m != n => !(m@s && n@s)",
            ],
        ),
        (
            DpBranching,
            &[
                "[true*]<true>true",
                "[true*.a]mu X. [!b]X && <true>true",
                "nu X. mu Y. [a]X && [!a]Y",
                "deadlock_free",
                "AF p.M@s",
                "<tau>@",
            ],
        ),
        (
            Strong,
            &[
                "<a>true",
                "[true*.a.b]false",
                "[true*.!a]false",
                "AG <a>true",
                "[true*]([a]false || [b]false)",
                "AG exists m: machines. [a]m@s",
            ],
        ),
    ];
    for (relation, formulas) in rows {
        for text in formulas {
            assert_eq!(parse(text).need().relation, relation, "{text}");
            assert!(parse(text).beyond_relations().is_none());
        }
    }
}

#[test]
fn the_reason_names_the_deciding_subformula() {
    assert_eq!(
        parse("[true*.a]false; [true*.a] % then\n <b>true").need().to_string(),
        "`<b>true` asks about the very next step, so a silent step in between can change it"
    );
    assert!(parse("true; fair AF p.M@s").beyond_relations().unwrap().reason.contains("fairness"));
    assert!(parse("AG [~a]false").beyond_relations().unwrap().reason.contains("backward"));
}
