//! Files as people have them, files that are wrong, and the way back from a written one.

use super::*;
use crate::random::{self, for_each_seed};
use crate::{Lts, Origin, Silent, State};
use reglue_base::{Budget, Error, Result};
use std::path::Path;

fn parse_with(text: &[u8], silent: &Silent) -> Result<(Lts, Origin)> {
    parse(Path::new("m.aut"), text, silent, &Budget::default())
}

fn lines(lts: &Lts) -> Vec<(State, &str, State)> {
    lts.transitions()
        .map(|(source, edge)| (source, lts.labels().name(edge.label), edge.target))
        .collect()
}

fn refusal(text: &str) -> (usize, String) {
    match parse_with(text.as_bytes(), &Silent::default()) {
        Err(Error::Input(problems)) => (problems[0].marks[0].0.line(), problems[0].message.clone()),
        other => panic!("{text:?} gave {other:?}"),
    }
}

#[test]
fn spacing_line_ends_and_quotes_do_not_matter() {
    let text = "\u{feff}\r\nDES ( 2 , 6 , 4 )     \r\n\r\n(2, G !f (0, x) !1 ,0)\r\n ( 0 , \"é, l'a(\" , 1 ) \n\n\
                (2,i,2)\n(1,\"say(\"x\")\",0)\n(0, \"p(1, 2)\", 0)\n(0,\"p(1,2)\",0)";
    let (lts, origin) = parse_with(text.as_bytes(), &Silent::default()).unwrap();
    let expected = [
        (0, "é, l'a(", 1),
        (0, "p(1, 2)", 0),
        (0, "p(1, 2)", 0),
        (1, "say(\"x\")", 0),
        (2, "G !f (0, x) !1", 0),
        (2, "tau", 2),
    ];
    assert_eq!(lines(&lts), expected);
    assert_eq!((lts.initial(), lts.state_count(), origin.silent_names.contains("i")), (2, 4, true));
}

#[test]
fn the_silent_labels_can_be_chosen() {
    let text = b"des (0,3,1)\n(0,i,0)\n(0,tau,0)\n(0,skip,0)\n";
    let (lts, origin) = parse_with(text, &Silent::only(["tau", "skip"])).unwrap();
    assert_eq!(
        (lines(&lts), origin.silent_names.contains("i")),
        (vec![(0, "i", 0), (0, "tau", 0), (0, "tau", 0)], false)
    );
    let spelt = b"des (0,3,1)\n(0,i( ),0)\n(0,tau(),0)\n(0,\"f(1, 2)\",0)\n";
    let (lts, _) = parse_with(spelt, &Silent::only(["tau,i,f(1,2)"])).unwrap();
    assert_eq!(lines(&lts), [(0, "i", 0), (0, "tau", 0), (0, "tau", 0)]);
    let refused = parse_with(text, &Silent::only(["i"])).unwrap_err().to_string();
    assert!(refused.contains("`tau` cannot be a visible action") && refused.contains("m.aut:3"));
}

#[test]
fn each_fault_is_named_with_its_line() {
    for (text, line, cause) in [
        ("", 1, "expected the header"),
        ("(0,a,1)\n", 1, "expected the header"),
        ("des (0,100000000000000,2)\n", 1, "claims 100000000000000 transitions, and the most"),
        ("des (0,4000000000,2)\n(0,a,1)\n", 1, "but the file has 1: is it cut off?"),
        ("des (0,0,2)\n(0,a,1)\n", 1, "claims 0 transitions, but the file has 1"),
        ("des (0,1,2)\r(0,a,1)\r", 1, "CR alone"),
        ("des (2,0,2)\n", 1, "there is no state 2"),
        ("des (0 1/2 1,0,2)\n", 1, "probabilistic"),
        ("des (0,1,2)\n(0,\"a\",0 1/3 1)\n", 2, "probabilistic"),
        ("des (0,2,2)\n(0,\"a\",1)\n\n(0,\"a\",2)\n", 4, "there is no state 2"),
        ("des (0,2,2)\n(0,\"a\",1)\n(0,\"a\",4294967296)\n", 3, "there is no state 4294967296"),
        ("des (0,2,2)\n(0,\"a\",1)\n(0,\"a\",1", 3, "cut off"),
        ("des (0,1,2)\n(0,\"a,1)\n", 2, "quotes"),
        ("des (0,1,2)\n(0,\"\",1)\n", 2, "empty"),
        ("des (0,1,2)\n(0,\"a\",1) (1,\"b\",0)\n", 2, "one transition on each line"),
        ("des (0,1,2)\n(-1,a,1)\n", 2, "number of a state"),
    ] {
        let found = refusal(text);
        assert!(found.0 == line && found.1.contains(cause), "{text:?} gave {found:?}");
    }
    let good = "(0,\"a\",0)\n".repeat(300);
    assert_eq!(refusal(&format!("des (0,602,1)\n{good}oops\n{good}oops\n")).0, 302);
}

#[test]
fn states_that_a_header_only_claims_take_no_memory() {
    let budget = Budget::default().with_memory(1 << 30);
    let read = |line| {
        let text = format!("des (0,1,4000000000)\n{line}");
        parse(Path::new("m.aut"), text.as_bytes(), &Silent::default(), &budget)
    };
    assert_eq!(read("(0,a,7)").unwrap().0.state_count(), 8);
    assert!(matches!(read("(0,a,3999999999)"), Err(Error::Limit(_))));
}

#[test]
fn the_fast_path_reads_numbers_of_every_length() {
    let mut block = block::Block::default();
    let numbers = [0, 7, 10, 909, 1234, 99999, 100000, 7654321, 98765432, 123456789, 4000000000];
    block.text = numbers.map(|number| format!("({number},\"a\",{number})\n")).concat().into_bytes();
    block.parse(u32::MAX).unwrap();
    assert!(block.edges.iter().map(|edge| edge.target).eq(numbers));
    assert!(block.runs.iter().map(|run| run.source).eq(numbers));
}

#[test]
fn what_is_written_reads_back_in_any_order_of_sources() {
    let labels = [
        "tau",
        "i",
        "a",
        "\"q\"",
        "x\",1",
        "fifteen_letters",
        "sixteen__letters",
        "a(1, d)|b",
        "\\",
    ];
    for_each_seed(300, |rng| {
        let lts = random::lts(rng, 120, &labels);
        let mut text = Vec::new();
        write(&lts, &mut text).unwrap();
        let (back, origin) = parse_with(&text, &Silent::default()).unwrap();
        assert_eq!(
            (lines(&back), back.state_count(), origin.silent_names.contains("i")),
            (lines(&lts), lts.state_count(), false)
        );

        let mut shuffled: Vec<&[u8]> = text.split_inclusive(|&byte| byte == b'\n').collect();
        rng.shuffle(&mut shuffled[1..]);
        let back = parse_with(&shuffled.concat(), &Silent::default()).unwrap().0;
        let [mut found, mut expected] = [lines(&back), lines(&lts)];
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    });
}

#[test]
fn a_packed_file_reads_back_unless_it_is_cut_off() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my model.AUT.GZ");
    let lts = Lts::from_iter([(0, "a", 1), (1, "tau", 0)]);
    save(&lts, &path).unwrap();
    assert_eq!(read(&path, &Silent::default(), &Budget::default()).unwrap().0, lts);
    let packed = std::fs::read(&path).unwrap();
    assert_eq!(packed[..2], [0x1f, 0x8b]);
    std::fs::write(&path, &packed[..packed.len() - 6]).unwrap();
    assert!(read(&path, &Silent::default(), &Budget::default()).is_err());
}
