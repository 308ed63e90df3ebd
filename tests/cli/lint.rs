//! `reglue lint`.

use crate::support::{Folder, run};

/// The line and the message of each warning for one file.
fn warnings(files: &[(&str, &str)]) -> Vec<String> {
    let done = Folder::with(files).run(&["lint", files[0].0, "--format", "json"]);
    let found = done.json()["files"][0]["warnings"].as_array().cloned();
    let found = found.unwrap_or_else(|| panic!("{done:?}"));
    assert_eq!(done.status, i32::from(!found.is_empty()));
    found.iter().map(|it| format!("{}: {}", it["line"], it["message"].as_str().unwrap())).collect()
}

#[test]
fn standard_input_is_linted_as_the_file_would_be() {
    for file in ["models/untidy.slco", "models/lock.mcf", "transformations/double_step.rules"] {
        let (folder, path) = (Folder::with(&[]), format!("{}/{file}", env!("CARGO_MANIFEST_DIR")));
        let [named, piped] = ["", "- <"].map(|way| {
            let done = folder.shell(&format!("reglue lint --format json {way} '{path}'"));
            (done.status, done.json()["files"][0]["warnings"].as_array().unwrap().len())
        });
        assert_eq!(named, piped, "{file}");
    }
    let broken = Folder::with(&[])
        .shell("echo 'model M { classes A { ports } objects a : }' | reglue lint -");
    assert!(broken.status == 2 && !broken.err.contains("transformation"), "{broken:?}");
}

#[test]
fn each_mistake_in_a_model_is_found_once() {
    let model = "model M {
      actions go idle
      classes
        A { variables Integer x spare limit := 3  Byte b
            ports Out Loose Spare Quiet
            state machines S { initial S0 states S1 S2 S3 transitions
              S0 -> S0 { send Ping() to Out; go; [x < limit; x := x + 1; b := x] }
              S0 -> S0 { send Pong() to Out }
              S0 -> S1 { b > 255 }
              S0 -> S2 { limit = 4 }
              S0 -> S3 { send Ping() to Loose } } }
        B { ports In Quiet
            state machines T { initial T0 states T1 transitions
              T0 -> T0 { receive Ping() from In }
              T0 -> T1 { receive Stop() from In } } }
        C { }
      objects a : A(), b : B()
      channels c() async lossless from a.Out to b.In
        d() sync between a.Quiet and b.Quiet
    }";
    let expected = [
        "2: the action `idle` is never used",
        "4: the variable `spare` is never used",
        "5: no channel is connected to `a.Loose`",
        "5: the port `Spare` is never used",
        "6: `S` cannot reach 3 states",
        "8: nothing receives `Pong` on `c`",
        "9: this guard is never true",
        "10: this guard is never true",
        "13: `T` cannot reach the state `T1`",
        "15: nothing sends `Stop` on `c`",
        "16: the class `C` has no object",
        "19: the channel `d` is never used",
    ];
    assert_eq!(warnings(&[("m.slco", model)]), expected);
    let windows = format!("\u{feff}{}", model.replace('\n', "\r\n"));
    assert_eq!(warnings(&[("m.SLCO", &windows)]), expected);
}

#[test]
fn what_one_object_or_a_property_needs_is_no_mistake() {
    let model = "model M { classes
        A { variables Integer id seen  ports Out In
            state machines
              S { initial S0 states S1 transitions S0 -> S1 { id = 1; seen := 1; send Go() to Out } }
              T { variables Integer id := 2 initial T0 states T1 transitions T0 -> T1 { id = 2; receive Go() from In } } }
      objects a : A(), b : A(id := 1)
      channels c() sync from a.Out to a.In  d() sync from b.Out to b.In }";
    assert_eq!(warnings(&[("m.slco", model)]), [""; 0]);
}

/// A statement that lint calls dead is never taken, and a state that it calls unreachable is never entered.
#[test]
fn nothing_that_is_called_dead_happens_in_random_models() {
    let mut called_dead = 0;
    reglue_lts::random::for_each_seed(60, |rng| {
        let text = reglue_slco::random::model(rng).syntax().print(Default::default()).unwrap();
        let source = reglue::Source::new("m.slco", &text);
        let model = reglue_slco::Model::parse(&source).unwrap();
        let findings = reglue::lint::source(&source, &Default::default()).unwrap();
        let marked = |words: &str| -> Vec<_> {
            let found = findings.diagnostics.iter().filter(|it| it.message.contains(words));
            found.flat_map(|it| &it.marks).map(|(place, _)| place.span).collect()
        };
        let (dead, lost) =
            ([marked("never true"), marked("nothing sends")].concat(), marked("cannot reach"));
        called_dead += dead.len() + lost.len();
        let mut interpreter = reglue_explore::Interpreter::new(model.program());
        let mut open = vec![model.program().initial()];
        let mut seen = std::collections::HashSet::new();
        while let Some(state) = open.pop().filter(|_| seen.len() < 300) {
            for step in interpreter.successors(&state).unwrap_or_default() {
                for site in model.sites(model.program().steps[step.step].origin as usize) {
                    let mut declared = site.machine.control_states().into_iter();
                    let from = declared.find(|name| **name == site.transition.source).unwrap();
                    assert!(!lost.contains(&from.at.0.as_ref().unwrap().span), "{from} in {text}");
                    assert!(!dead.contains(&site.location().unwrap().span), "{text}");
                }
                let mut next = state.clone();
                step.apply(&mut next);
                open.extend(seen.insert(next.clone()).then_some(next));
            }
        }
    });
    assert!(called_dead > 30, "{called_dead}");
}

#[test]
fn mistakes_in_rules_are_found() {
    let rules = "transformation t(spare, time) {
      rule a { glue s, t, typo  left { s -> t { a } }  right { s -> t { after $time ms }  lost -> t {} } }
      rule b { glue s, t  left { s -> t { b } }  right { s -> t { b } } }
    }
    sequence twice { apply t(time = 1)  apply t(time = 2) }";
    let expected = [
        "1: the parameter `spare` is never used",
        "2: `typo` is marked, but is in neither pattern",
        "2: the new state `lost` cannot be reached",
        "3: `b` changes nothing",
    ];
    assert_eq!(warnings(&[("t.rules", rules)]), expected);
}

#[test]
fn mistakes_in_properties_are_found() {
    let properties = "macro spare = a;
      macro soon(x, y) = <true*.x>true;
      property p = soon(a, b) && (nu X. [a]false);
      property q = [a]true;
      property r = forall i: 0..1. AG { p.x[i] % 2 = 0 }";
    let expected = [
        "1: the macro `spare` is never used",
        "2: the parameter `y` is never used",
        "3: the variable `X` is never used",
        "4: this is always true",
    ];
    assert_eq!(warnings(&[("p.mcf", properties)]), expected);
    assert_eq!(warnings(&[("macros.mcf", "macro spare = a;")]), [""; 0]);
}

#[test]
fn graphs_are_told_what_cannot_happen() {
    let process = ("p.aut", "des (0, 3, 3)\n(0, a, 0)\n(0, b, 0)\n(2, a, 1)\n");
    assert_eq!(warnings(&[process]), ["null: p.aut: 2 of 3 states cannot be reached: 1, 2"]);
    let folder =
        Folder::with(&[("n.exp", "par using a * a -> a in p.aut || p.aut end par"), process]);
    let out = folder.run(&["lint", "n.exp"]).out;
    assert!(
        out.contains("no law lets these actions happen: `b`") && out.contains("2 warnings"),
        "{out}"
    );
}

#[test]
fn a_bad_file_does_not_hide_the_others() {
    let folder =
        Folder::with(&[("bad.rules", "transformation {"), ("notes.txt", ""), ("empty.rules", "")]);
    let done = folder.run(&["lint", "bad.rules", "pad", "notes.txt", "missing.mcf", "empty.rules"]);
    assert_eq!(done.status, 2);
    assert!(done.out.starts_with("pad: no critical pairs"), "{done:?}");
    for problem in [
        "bad.rules:1",
        "cannot tell the language of notes.txt",
        "cannot read missing.mcf",
        "empty.rules holds no transformation",
    ] {
        assert!(done.err.contains(problem), "{done:?}");
    }
}

#[test]
fn our_own_files_are_clean_but_for_the_untidy_one() {
    let report =
        run(&["lint", "transformations", "models", "logic/library.mcf", "--format", "json"]).json();
    for file in report["files"].as_array().unwrap() {
        let is_untidy = file["file"].as_str().unwrap().ends_with("untidy.slco");
        assert_eq!(file["warnings"] != serde_json::json!([]), is_untidy, "{file:#}");
    }
}

#[test]
fn the_built_in_transformations_get_the_answers_that_their_rules_call_for() {
    for (name, pairs, order, again) in [
        ("double_step", 1, "yes", "no"),
        ("pad", 0, "no", "yes"),
        ("split_composite", 0, "no", "no"),
        ("sync_to_async", 0, "no", "no"),
        ("reorder_local_steps", 2, "yes", "yes"),
        ("merge_channels", 0, "may", "may"),
    ] {
        let report = run(&["lint", name, "--format", "json"]).json();
        let found = &report["files"][0]["transformations"][0];
        assert_eq!(found["critical_pairs"].as_array().unwrap().len(), pairs, "{found:#}");
        assert_eq!([&found["depends_on_order"], &found["matches_again"]], [order, again], "{name}");
    }
}

/// Random rules replace no channels, so the built-in ones stand in for those that do.
#[test]
fn what_is_said_not_to_match_again_does_not_in_our_models() {
    use reglue::{lint, model::Model, transform};
    let budget = reglue::Budget::default();
    let models =
        ["producer_consumer", "buffered", "client_server", "shared_memory", "lock", "untidy"].map(
            |name| {
                Model::read(format!("{}/models/{name}.slco", env!("CARGO_MANIFEST_DIR"))).unwrap()
            },
        );
    let mut tried = 0;
    for (name, text) in transform::BUILT_IN {
        let source = reglue::Source::new(format!("{name}.rules"), text);
        let systems = lint::source(&source, &budget).unwrap().systems;
        if systems.first().is_none_or(|(_, found)| found.matches_again != lint::Answer::No) {
            continue;
        }
        let rules =
            transform::built_in(name).unwrap().transformation(None, &Default::default()).unwrap();
        let apply = |model: &Model| transform::apply(&rules, model, &Default::default(), &budget);
        for once in models.iter().flat_map(apply).filter(|once| once.stages[0].1.changed()) {
            assert!(!apply(&once.model).unwrap().stages[0].1.changed(), "{name}");
            tried += 1;
        }
    }
    assert!(tried >= 8, "{tried}");
}
