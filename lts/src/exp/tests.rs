//! The laws that each operator gives, the faults that are named, and the way back from a written network.

use super::*;
use crate::{Network, Origin, Silent};
use reglue_base::{Budget, Result};
use std::path::Path;

/// Reads a network over `p.aut` and `q.aut`, which it writes into `folder`.
fn network_in(folder: &Path, text: &str) -> Result<(Network, Origin)> {
    for (name, labels) in [
        ("p.aut", ["a(1)", "a(2, 3)", "b", "i()"]),
        ("q.aut", ["c(2,3)", "c !1", "b", "say\"\\\""]),
    ] {
        let lines = labels.map(|label| format!("(0,\"{label}\",0)\n")).concat();
        std::fs::write(folder.join(name), format!("des (0,4,1)\n{lines}")).unwrap();
    }
    std::fs::write(folder.join("n.exp"), text).unwrap();
    read(&folder.join("n.exp"), &Silent::default(), &Budget::default())
}

fn network(text: &str) -> Result<(Network, Origin)> {
    network_in(tempfile::tempdir().unwrap().path(), text)
}

fn laws(network: &Network) -> String {
    let laws = network.laws.iter().map(|law| {
        let names = (law.participants.iter()).map(|&(process, label)| {
            format!("{process}.{}", network.processes[process].lts.labels().name(label))
        });
        format!("{} > {}", names.collect::<Vec<_>>().join(" "), law.result)
    });
    laws.collect::<Vec<_>>().join("; ")
}

#[test]
fn operators_flatten_to_laws() {
    for (text, expected) in [
        ("par using a * c -> d in p.aut || q.aut end par", "0.a(2, 3) 1.c(2,3) > d(2, 3)"),
        (
            "\u{feff}-- é\r\ngate par using (* *é* *) \"a\" || _ -> i, tau * _ -> tau in \"p.aut\" || (q.aut) end par",
            "0.a(1) > tau; 0.a(2, 3) > tau",
        ),
        (
            "label par using \"a(1)\" * \"c !1\" -> x, a * b -> y in p.aut || q.aut end par",
            "0.a(1) 1.c !1 > x",
        ),
        ("par using \"a(2,3)\" * b -> x in p.aut || q.aut end par", "0.a(2, 3) 1.b > x"),
        ("cut all but b in par b in p.aut || q.aut || p.aut end par end cut", "0.b 1.b 2.b > b"),
        ("cut all in hide a in p.aut end hide end cut", "0.a(1) > tau; 0.a(2, 3) > tau"),
        (
            "rename a -> b, b -> a, a -> z in total cut \"a(1)\" in p.aut end cut end rename",
            "0.a(2, 3) > b(2, 3); 0.b > a; 0.i > i",
        ),
        (
            "par using x * b -> y in par using b * _ -> x, _ * b -> x, b * b -> tau in p.aut || p.aut end par || q.aut end par",
            "0.b 2.b > y; 1.b 2.b > y; 0.b 1.b > tau",
        ),
    ] {
        assert_eq!(laws(&network(text).unwrap().0), expected, "{text}");
    }
}

#[test]
fn a_multi_action_is_matched_as_a_whole_however_it_is_spelt() {
    for label in ["x(1)|y", "y|x(1)", "y | x(1)"] {
        let inner = format!("rename b -> \"{label}\" in cut all but b in p.aut end cut end rename");
        let hidden = |list| laws(&network(&format!("hide {list} in {inner} end hide")).unwrap().0);
        assert_eq!(hidden("x, y"), format!("0.b > {label}"));
        assert_eq!(hidden("\"y|x(1)\""), "0.b > tau");
    }
}

#[test]
fn each_fault_is_named() {
    let deep = format!("{}p.aut{}", "hide a in ".repeat(100_000), " end hide".repeat(100_000));
    let both = "rename a -> b, \"i()\" -> b in label rename \"a(1)\" -> a, \"a(2,3)\" -> a in p.aut end rename end rename";
    let wide = format!("par b in {} end par", [both; 40].join(" || "));
    for (text, cause) in [
        ("par using a -> a in p.aut || q.aut end par", "1 entries, for 2 operands"),
        ("par using _ -> a in p.aut end par", "names no action"),
        ("par using i * b -> a in p.aut || q.aut end par", "`i` is the silent step"),
        ("total hide \"a.*\" in p.aut end hide", "regular expressions"),
        ("missing.aut", "cannot read"),
        ("p.bcg", "must be an `.aut` file"),
        ("(* p.aut", "never closed"),
        ("\"p.aut", "never closed"),
        ("hide a in p.aut", "ends too early"),
        (&deep, "nested more than"),
        (&wide, "participants in all"),
    ] {
        let found = network(text).unwrap_err().to_string();
        assert!(found.contains(cause) && found.contains("n.exp:1"), "{found}");
    }
    let warnings = network("hide bb in p.aut end hide").unwrap().1.warnings;
    assert_eq!(warnings[0].help, ["did you mean `b`?"]);
}

#[test]
fn a_written_network_reads_back_and_spares_its_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("my out.exp");
    for text in ["cut a in par b in p.aut || q.aut end par end cut", "cut all in p.aut end cut"] {
        let (network, origin) = network_in(folder.path(), text).unwrap();
        let first = save(&network, &out, &origin.files).unwrap();
        assert_eq!(first[0], folder.path().join("my out.1.aut"));
        let (back, origin) = read(&out, &Silent::default(), &Budget::default()).unwrap();
        assert_eq!(
            (&back.laws, &back.processes[0].lts),
            (&network.laws, &network.processes[0].lts)
        );
        assert!(origin.warnings.is_empty() && origin.silent_names.is_empty());
        assert!(save(&back, &out, &origin.files).unwrap().iter().all(|path| !first.contains(path)));
    }
}
