//! The `export` and `cover` commands.

use crate::support::Folder;

const DOOR: &str =
    "model Door { actions open jam classes D { variables Byte uses state machines M {
  initial Shut states Open
  transitions
    Shut -> Open { [uses < 2; uses := uses + 1]; open }
    Open -> Shut
    Open -> Open { true; uses > 2; jam }
} } objects d : D() }";

fn folder() -> Folder {
    Folder::with(&[
        ("door.slco", DOOR),
        ("broken.slco", &DOOR.replace("uses > 2", "1 / (uses - 1)")),
        ("a.aut", "des (0, 2, 3)\n(0, \"a<b\", 1)\n(2, \"lost\", 0)\n"),
    ])
}

#[test]
fn each_target_goes_to_standard_output_or_to_a_file() {
    let folder = folder();
    for (target, sign) in [
        ("promela", "active proctype d_M_run()"),
        ("mcrl2", "act open;"),
        ("smv", "d_uses : unsigned word[8];"),
        ("dot", "label=\"D.M\""),
        ("svg", "uses &lt; 2"),
    ] {
        let printed = folder.run(&["export", "door.slco", "--to", target]);
        assert!(printed.status == 0 && printed.out.contains(sign), "{printed:?}");
        let written =
            folder.run(&["export", "door.slco", "--to", target, "-o", "out", "--format", "json"]);
        assert_eq!((&written.json()["files"][0], folder.read("out")), (&"out".into(), printed.out));
    }
    assert_eq!(folder.run(&["export", "door.slco", "--to", "java", "-o", "new/src"]).status, 0);
    assert!(folder.read("new/src/Door.java").contains("protected void jam() {}"));
    assert!(folder.read("new/src/SlcoRuntime.java").contains("abstract class SlcoRuntime"));
}

#[test]
fn properties_and_views_are_carried_along() {
    let folder = folder();
    let smv = folder.run(&["export", "door.slco", "--to", "smv", "--formula", "AG EF d.M@Shut"]);
    assert!(smv.out.ends_with("CTLSPEC (AG (EF (d_M = Shut)));\n"), "{smv:?}");
    let states = folder.run(&["export", "door.slco", "--to", "svg", "--view", "states"]);
    assert_eq!(states.out.matches("text-anchor=\"middle\"").count(), 9);
    assert!(folder.run(&["export", "a.aut", "--to", "svg"]).out.contains(">a&lt;b<"));
    let broken = folder.run(&["export", "broken.slco", "--to", "dot", "--view", "states"]);
    assert!(broken.status == 1 && broken.out.contains("division by zero"), "{broken:?}");
}

#[test]
fn what_a_target_cannot_express_is_refused_by_name() {
    let folder = folder();
    for (arguments, cause) in [
        ("door.slco --to smv --formula [true*.jam]false", "SMV cannot express modalities"),
        ("door.slco --to promela --formula EF(d.M@Open)", "only an invariant"),
        ("door.slco --to mcrl2 --formula true", "only the Promela and SMV exports"),
        ("door.slco --to java", "--output"),
        ("door.slco --to smv -o door.slco", "would replace the model"),
        ("a.aut --to promela", "only an SLCO model"),
        ("a.aut --to dot --view objects", "only an SLCO model has objects"),
    ] {
        let run =
            folder.run(&["export"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>());
        assert!(run.status == 2 && run.err.contains(cause), "{run:?}");
    }
    assert_eq!(folder.read("door.slco"), DOOR);
}

#[test]
fn cover_gives_traces_and_what_never_fires() {
    let folder = folder();
    let run = folder.run(&["cover", "door.slco", "-o", "traces.json"]);
    assert!(run.out.starts_with("covered 2 of 3 transitions"), "{run:?}");
    assert!(
        run.out.ends_with("never fires: d.M: Open -> Open, at `uses > 2` (door.slco:6)\n"),
        "{run:?}"
    );
    let saved: serde_json::Value = serde_json::from_str(&folder.read("traces.json")).unwrap();
    assert_eq!(saved, folder.run(&["cover", "door.slco", "--format", "json"]).json());
    assert_eq!(saved["traces"][0]["trace"][1]["label"], "open");
    assert_eq!(
        folder.run(&["cover", "a.aut", "--format", "json"]).json()["never_fire"][0]["statement"],
        "lost"
    );
    assert_eq!(folder.run(&["cover", "broken.slco"]).status, 1);
}
