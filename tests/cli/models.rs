//! Reading and writing models.

use crate::support::Folder;
use reglue::model::Model;

const OLD: &str = "model Old { classes A { variables Integer n = 7 state machines M {
  initial S final T // déjà vu
  transitions Go from S to T { n := n - 2 - 1; n == 6 }
} } objects a: A channels }";

#[test]
fn the_extension_picks_the_version_in_any_case_and_however_the_file_was_saved() {
    let saved = format!("\u{feff}\r\n{}", OLD.replace('\n', "\r\n\r\n"));
    let folder = Folder::with(&[
        ("m.slcotxt", OLD),
        ("my model.SLCOTXT", &saved),
        ("m.slco", OLD),
        ("m.txt", OLD),
    ]);
    let deadlocks = |arguments: &[&str]| {
        folder.run(&[&["explore", "--format", "json"], arguments].concat()).json()["deadlocks"]
            .clone()
    };
    assert_eq!(deadlocks(&["m.slcotxt"]), 0);
    assert_eq!(deadlocks(&["my model.SLCOTXT"]), 0);
    assert_eq!(deadlocks(&["m.txt", "--read-as", "slcotxt"]), 0);
    assert_eq!(deadlocks(&["m.slco"]), 1, "in version 2.0, `n - 2 - 1` is 4");
    let unknown = folder.run(&["explore", "m.txt"]);
    assert!(unknown.status == 2 && unknown.err.contains("cannot tell the format"), "{unknown:?}");
}

#[test]
fn errors_and_warnings_name_the_file_and_line() {
    let folder = Folder::with(&[
        ("bad.slco", &OLD.replace("n == 6", "m == 6").replace("a: A", "a: B")),
        ("odd.slco", &OLD.replace("Integer n = 7", "Byte n = 263")),
    ]);
    let bad = folder.run(&["explore", "bad.slco", "--format", "json"]);
    let lines: Vec<_> = bad.json()["errors"]
        .as_array()
        .unwrap()
        .iter()
        .map(|error| error["line"].clone())
        .collect();
    assert_eq!((bad.status, lines), (2, vec![3.into(), 4.into()]));
    let odd = folder.run(&["explore", "odd.slco"]);
    assert!(
        odd.status == 0 && odd.err.contains("holds 263 as 7") && odd.err.contains("odd.slco:1"),
        "{odd:?}"
    );
}

#[test]
fn a_model_is_written_in_the_version_that_the_name_says() {
    let folder = Folder::with(&[("m.slcotxt", OLD)]);
    let model = Model::read(folder.path("m.slcotxt")).unwrap();
    for (name, transition) in
        [("same", "Go from S to T {"), ("new.slco", "S -> T { n := n - (2 - 1); n = 6 }")]
    {
        model.write(&folder.path(name)).unwrap();
        assert!(folder.read(name).contains(transition), "{}", folder.read(name));
    }
    assert!(model.write(&folder.path("m.aut")).unwrap_err().to_string().contains("another format"));
}
