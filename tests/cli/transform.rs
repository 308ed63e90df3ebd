//! The `check`, `apply`, `test` and `list` commands.

use crate::support::{Folder, Run, run};
use serde_json::{Value, json};

fn rules(body: &str) -> String {
    format!("transformation t {{\n{body}\n}}\n")
}

fn machine(declarations: &str, transitions: &str) -> String {
    format!(
        "model M {{ actions a b classes C {{ variables Byte shared state machines
           S {{ variables {declarations} initial s0 states s1 s2 transitions {transitions} }} }} objects o : C() }}"
    )
}

fn json_of(folder: &Folder, arguments: &[&str]) -> Value {
    folder.run(&[arguments, &["--format", "json"]].concat()).json()
}

fn verdict(body: &str, formula: &str) -> Value {
    let folder = Folder::with(&[("t.rules", &rules(body))]);
    json_of(&folder, &["check", "t.rules", "--formula", formula])["verdict"].take()
}

fn example(name: &str) -> String {
    format!("{}/models/{name}", env!("CARGO_MANIFEST_DIR"))
}

const WEAK: &str = "[true*]<true>true";

#[test]
fn every_expectation_of_the_library_is_met() {
    let done = run(&["test", "transformations", "--format", "json"]);
    assert_eq!((done.status, &done.json()["failures"]), (0, &json!([])), "{}", done.err);
    assert!(done.json()["transformations"].as_u64().unwrap() >= 40);
}

#[test]
fn each_built_in_transformation_is_named_after_its_file_and_described() {
    let listed = run(&["list", "--format", "json"]).json();
    let listed = listed["transformations"].as_array().unwrap();
    let names: Vec<&str> = listed.iter().map(|entry| entry["name"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        reglue::transform::BUILT_IN.iter().map(|(name, _)| *name).collect::<Vec<_>>()
    );
    let manual = include_str!("../../docs/library.md");
    assert!(listed.iter().all(|entry| entry["description"] != ""));
    assert!(names.iter().all(|name| manual.contains(&format!("`{name}`"))));
}

#[test]
fn each_rung_decides_what_the_one_above_cannot() {
    let swap = rules("rule r { glue s, t  left { s -> t { a } }  right { s -> t { b } } }");
    let folder = Folder::with(&[
        ("t.rules", &swap),
        ("twins.aut", "des (0,4,3)\n(0,a,1)\n(0,b,1)\n(2,a,2)\n(1,c,0)\n"),
        ("shadow.aut", "des (0,2,3)\n(0,b,1)\n(2,a,2)\n"),
    ]);
    let decided = |model, formula| {
        let answer =
            json_of(&folder, &["check", "t.rules", "--model", model, "--formula", formula]);
        format!(
            "{} {}",
            answer["verdict"].as_str().unwrap(),
            answer["decided_by"].as_str().unwrap()
        )
    };
    assert_eq!(decided("twins.aut", "<true*.c>true"), "preserved rules");
    assert_eq!(decided("shadow.aut", "<true*.b>true"), "preserved components");
    assert_eq!(
        decided("twins.aut", "<true*.a>true || <true*.b.true*.c>true"),
        "preserved reverification"
    );
    assert_eq!(decided("twins.aut", "<true*.a>true"), "violated reverification");
}

#[test]
fn a_property_that_never_held_is_preserved_unless_it_is_required() {
    let words = ["check", "pad", "--model", &example("lock.slco"), "--formula", "<true*.x>true"];
    assert_eq!(run(&words).status, 0);
    let required = run(&[&words[..], &["--require-holds"]].concat());
    assert_eq!(required.status, 1);
    assert!(required.out.contains("did not hold beforehand"), "{required:?}");
}

#[test]
fn an_error_is_violated_if_it_is_new_and_not_proved_if_it_is_not() {
    let divide = rules(
        "rule r { glue s, t  left { s -> t { a } }  right { s -> t { a; shared := 1 / shared } } }",
    );
    let folder = Folder::with(&[
        ("t.rules", &divide),
        ("good.slco", &machine("", "s0 -> s1 { do a }")),
        ("bad.slco", &machine("", "s0 -> s1 { 1 / shared = 0; do a }")),
    ]);
    let check =
        |model| json_of(&folder, &["check", "t.rules", "--model", model, "--formula", "false"]);
    assert_eq!(check("good.slco")["verdict"], "violated");
    assert_eq!(check("bad.slco")["verdict"], "not-proved");
}

#[test]
fn statements_are_the_same_step_only_if_that_is_proved() {
    let replace = |old: &str, new: &str| {
        verdict(
            &format!(
                "rule r {{ glue s, t  left {{ s -> t {{ {old} }} }}  right {{ s -> t {{ {new} }} }} }}"
            ),
            "<tau>true",
        )
    };
    assert_eq!(replace("not (x < 3)", "x >= 3"), "preserved");
    assert_eq!(replace("z := (y)*1+x-1", "z := y+x-1"), "preserved");
    assert_eq!(replace("x + 1 > x", "true"), "not-proved");
    assert_eq!(replace("z := $e * 0", "z := 0"), "not-proved");
    assert_eq!(replace("$s; $s", "$s"), "not-proved");
}

#[test]
fn a_run_is_one_step_only_on_local_variables_that_the_property_does_not_name() {
    let fuse = |condition: &str| {
        format!(
            "rule r {{ glue s, t  {condition}  left {{ s -> t {{ x := x + 1; x := x + 1 }} }}  right {{ s -> t {{ [x := x + 1; x := x + 1] }} }} }}"
        )
    };
    assert_eq!(verdict(&fuse("where local(x)"), WEAK), "preserved");
    assert_eq!(verdict(&fuse(""), WEAK), "not-proved");
    let folder = Folder::with(&[
        ("t.rules", &rules(&fuse("where local(x)"))),
        ("m.slco", &machine("Byte x", "s0 -> s1 { x := x + 1; x := x + 1 }")),
    ]);
    let answer = json_of(
        &folder,
        &["check", "t.rules", "--model", "m.slco", "--formula", "EF { o.S.x = 1 }"],
    );
    assert_eq!(
        (&answer["verdict"], &answer["stages"][0]["failed_conditions"]),
        (&json!("violated"), &json!(["A6"]))
    );
}

#[test]
fn side_conditions_pick_their_statements() {
    let model = machine(
        "Byte own Boolean flag",
        "s0 -> s1 { own := 1; shared := own; flag := true; 1 / own = 1 }",
    );
    let matches = |condition: &str, pattern: &str| {
        let rule = format!(
            "rule r {{ glue s, t  where {condition}  left {{ s -> t {{ {pattern} }} }}  right {{ s -> t {{}} }} }}"
        );
        json_of(
            &Folder::with(&[("t.rules", &rules(&rule)), ("m.slco", &model)]),
            &["apply", "t.rules", "m.slco", "-o", "out.slco"],
        )["matches"]
            .take()
    };
    assert_eq!(matches("local($s)", "$s"), 3);
    assert_eq!(matches("cannot_block($s), not local($s)", "$s"), 1);
    assert_eq!(matches("not cannot_fail($s)", "$s"), 1);
    assert_eq!(matches("reads($s, own)", "$s"), 2);
    assert_eq!(matches("writes($s, own)", "$s"), 1);
    assert_eq!(matches("type($x, Boolean)", "$x := $e"), 1);
}

#[test]
fn one_shared_symbol_does_not_stand_for_all_values_in_a_law() {
    let with_right_law = |law: &str| {
        let rules = format!(
            "rule p {{ glue s, t  left {{ s -> t {{ snd($v) }} }}  right {{ s -> t {{ put($v) }} }} }}
             rule q {{ glue s, t  left {{ s -> t {{ rcv($v) }} }}  right {{ s -> t {{ get($v) }} }} }}
             laws left {{ p.snd($v) * q.rcv($v) -> msg }}  laws right {{ {law} -> msg }}"
        );
        verdict(&rules, "[true*.msg]false")
    };
    assert_eq!(with_right_law("p.put($v) * q.get($v)"), "preserved");
    assert_eq!(with_right_law("p.put($v) * q.get($w)"), "not-proved");
}

#[test]
fn right_transitions_inherit_the_priority_and_statements_stay_in_their_transition() {
    let folder = Folder::with(&[(
        "m.slco",
        &machine("", "2: s0 -> s1 { do b; do a; shared := 1 }  3: s0 -> s2 { do a }"),
    )]);
    let words = ["apply", "refine_action", "m.slco", "-o", "out.slco", "--set", "action=a"];
    assert!(folder.run(&words).err.contains("condition A4 fails"));
    let text = folder.read("out.slco");
    assert!(text.contains("2: s0 -> s1 { do b; do start; do finish; shared := 1 }"), "{text}");
    assert!(text.contains("3: s0 -> s2 { do start; do finish }"), "{text}");
}

#[test]
fn a_refined_model_satisfies_the_property_as_it_now_reads() {
    let (model, property) = (example("producer_consumer.slco"), example("producer_consumer.mcf"));
    let written = std::fs::read_to_string(&property).unwrap();
    for name in ["sync_to_async", "sync_to_async_general", "names_to_arguments", "explicit_sender"]
    {
        let folder = Folder::with(&[]);
        let answer = json_of(&folder, &["check", name, "--model", &model, "--property", &property]);
        assert_eq!(answer["decided_by"], "rules", "{name}");
        assert_eq!(folder.run(&["apply", name, &model, "-o", "new.slco"]).status, 0);
        let verified = folder.run(&[
            "verify",
            "new.slco",
            "--formula",
            answer["reads_as"].as_str().unwrap_or(&written),
        ]);
        assert_eq!(verified.status, 0, "{name}: {verified:?}");
        assert!(!verified.err.contains("never happens"), "{name}: {verified:?}");
    }
}

#[test]
fn a_shared_variable_in_a_message_fails_a7() {
    let text = std::fs::read_to_string(example("producer_consumer.slco")).unwrap();
    let shared = text.replace("variables Byte next", "").replace("ports Out\n      state machines", "variables Byte next ports Out state machines Reset { initial R transitions R -> R { next := 0 } }");
    let answer = json_of(
        &Folder::with(&[("m.slco", &shared)]),
        &["check", "sync_to_async", "--model", "m.slco"],
    );
    assert_eq!(
        (&answer["verdict"], &answer["stages"][0]["failed_conditions"]),
        (&json!("violated"), &json!(["A7"]))
    );
}

#[test]
fn a_parameter_may_pick_a_channel_that_has_the_name_of_an_added_one() {
    let text = std::fs::read_to_string(example("producer_consumer.slco")).unwrap();
    let answer = json_of(
        &Folder::with(&[("m.slco", &text.replace("channels c(", "channels ack("))]),
        &["check", "sync_to_async", "--model", "m.slco", "--set", "channel=ack"],
    );
    assert_eq!(
        (&answer["verdict"], &answer["decided_by"], &answer["stages"][0]["channels"]),
        (&json!("preserved"), &json!("rules"), &json!(["ack"]))
    );
}

#[test]
fn a_parameter_picks_one_channel() {
    let folder = Folder::with(&[]);
    let words = ["apply", "sync_to_async", &example("rover.slco"), "-o", "out.slco"];
    assert_eq!(
        json_of(&folder, &[&words[..], &["--set", "channel=heading"]].concat())["stages"][0]["channels"],
        json!(["heading"])
    );
    assert_eq!(
        json_of(&folder, &words)["stages"][0]["channels"],
        json!(["speed", "heading", "reports"])
    );
}

#[test]
fn rules_that_only_right_laws_link_are_bound_by_the_user() {
    let lock = rules(
        "rule one { glue s, t  left { s -> t { plan } }  right { s -> t { plan; take } } }
         rule two { glue s, t  left { s -> t { ready } }  right { s -> t { ready; give } } }
         laws right { one.take * two.give -> handed }",
    );
    let folder = Folder::with(&[("t.rules", &lock)]);
    let words = ["apply", "t.rules", &example("broadcast/system.exp"), "-o", "out.exp"];
    assert!(folder.run(&words).err.contains("--bind one=PROCESS"));
    assert_eq!(
        folder.run(&[&words[..], &["--bind", "one=leader", "--bind", "two=3"]].concat()).status,
        0
    );
    assert_eq!(folder.run(&["verify", "out.exp", "--formula", "<true*.handed>true"]).status, 0);
}

#[test]
fn an_edit_by_hand_is_decided_without_rules() {
    let folder = Folder::with(&[
        ("old.slco", &machine("", "s0 -> s1 { not (shared < 3); do a }  s0 -> s2 { do b }")),
        ("tidy.slco", &machine("", "s0 -> s1 { shared >= 3; true; do a }  s0 -> s2 { do b }")),
        ("wrong.slco", &machine("", "s0 -> s1 { shared < 3; do a }  s0 -> s2 { do b }")),
    ]);
    let check = |after| {
        json_of(
            &folder,
            &["check", "--before", "old.slco", "--after", after, "--formula", "[true*.a]false"],
        )
    };
    assert_eq!(
        (&check("tidy.slco")["verdict"], &check("tidy.slco")["decided_by"]),
        (&json!("preserved"), &json!("components"))
    );
    assert_eq!(check("wrong.slco")["verdict"], "violated");
}

#[test]
fn sequences_name_imported_and_built_in_transformations() {
    let folder = Folder::with(&[
        (
            "lib.rules",
            "transformation rename(new) { rule r { glue s, t  left { s -> t { a } }  right { s -> t { $new } } } }",
        ),
        (
            "main.rules",
            "\u{feff}import \"lib.rules\"\r\nsequence both(name = b) { apply rename(new = $name)  apply pad }",
        ),
        ("loop.rules", "import \"loop.rules\""),
        ("m.aut", "des (0,1,1)\n(0,a,0)\n"),
    ]);
    assert_eq!(
        folder.run(&["apply", "main.rules", "m.aut", "-o", "out.aut", "--set", "name=é"]).status,
        0
    );
    assert_eq!(folder.read("out.aut").replace(' ', ""), "des(0,2,2)\n(0,\"é\",1)\n(1,\"tau\",0)\n");
    assert!(folder.run(&["check", "loop.rules"]).err.contains("imports itself"));
}

#[test]
fn bad_rules_get_their_line_and_cause() {
    for (body, cause) in [
        (
            "rule r { in s  left { s -> t { a } }  right { s -> t { a } } }",
            "`t` is in both patterns, but has no mark",
        ),
        (
            "rule r { glue s  left { s -> s { a } }  right { s -> s { $b } } }",
            "`$b` is not in the left pattern",
        ),
        ("rule r { glue s  left { s -> s { x := } }  right {} }", "the text ends too early"),
        ("rule r { glue s  left {} }", "no right pattern"),
        ("rule r { glue s  where locl(x)  left {}  right {} }", "did you mean `local`"),
        (
            "rule r { glue s  opaque a  left { s -> s { a } }  right {} }  laws left { r.a -> b }",
            "no law may name an opaque action",
        ),
        ("rule r { glue s  left {}  right {} }  laws left { q.a -> b }", "no rule or process `q`"),
        ("process p { initial e }", "no law links this process"),
    ] {
        let Run { status, err, .. } =
            Folder::with(&[("t.rules", &rules(body))]).run(&["check", "t.rules"]);
        assert!(status == 2 && err.contains(cause) && err.contains("t.rules:2"), "{body}\n{err}");
    }
}

#[test]
fn a_failing_expectation_is_reported_in_every_form() {
    let text = "transformation a { rule r { glue s, t  left { s -> t { x } }  right {} }\n  expect preserves \"<x>true && <y>true\" }
                sequence b { apply pad  expect preserves behaviour }";
    let folder = Folder::with(&[("t.rules", text)]);
    let done = folder.run(&["test", "--github", "--junit", "r.xml", "--format", "json"]);
    assert_eq!(
        (done.status, &done.json()["passed"], &done.json()["failed"]),
        (1, &json!(1), &json!(1))
    );
    assert!(done.err.starts_with("::error file=./t.rules,line=2,"), "{}", done.err);
    assert!(folder.read("r.xml").contains("&lt;x&gt;true &amp;&amp;"));
    assert_eq!(
        [["--shard", "1/2"], ["--shard", "2/2"], ["--filter", "b"], ["--filter", "z"]]
            .map(|option| folder.run(&[&["test"], &option[..]].concat()).status),
        [1, 0, 0, 2]
    );
}

#[test]
fn a_value_that_skips_the_channel_is_not_the_converted_value() {
    // Through a channel of bytes, 257 arrives as 1.
    let shortcut = "replace channel $c($T) async lossless from $p.$Out to $p.$In
        add to $p { variables Boolean ok }
        rule r in $p { glue s, t
          left  { s -> t { send M($v) to $Out; receive M($x) from $In } }
          right { s -> t { true; [ok; $x := $v] } } }";
    assert_eq!(verdict(shortcut, "[true*.a]false"), "not-proved");
}
