//! The `verify` and `simulate` commands, and the case studies.

use crate::support::{Folder, Run, run};
use reglue::model::Model;
use reglue::verify::{Outcome, Properties, Settings, verify};
use reglue::{Budget, Error};
use reglue_logic::random::Vocabulary;
use reglue_lts::random::for_each_seed;
use serde_json::{Value, json};
use std::time::Duration;

const RELAY: &str = "model Relay { actions done classes
  A { variables Byte n ports Out state machines
    S { initial Go states Stop transitions
      Go -> Go { [n < 2; n := n + 1]; send M(n, n = 2) to Out }
      Go -> Stop { n = 2 } } }
  B { variables Byte last Boolean end := false ports In state machines
    R { initial Wait states Done transitions
      Wait -> Wait { receive M(last, end) from In }
      Wait -> Done { end; do done } } }
  objects a : A(), b : B()
  channels c(Byte, Boolean) async lossy from a.Out to b.In }";

const SPINNER: &str = "model Spinner { classes C { variables Byte x Byte[2] a state machines
  Spin { initial S transitions S -> S }
  Work { initial W states Done transitions W -> Done { x := 1 } } } objects c : C() }";

fn check(model: &str, formula: &str, more: &[&str]) -> Run {
    let name = if model.starts_with("des") { "m.aut" } else { "m.slco" };
    Folder::with(&[(name, model)]).run(&[&["verify", name, "--formula", formula], more].concat())
}

fn answer(model: &str, formula: &str) -> Value {
    check(model, formula, &["--format", "json"]).json()
}

/// The answer for a case study, and the names of the properties that fail.
fn study(model: &str, properties: &str) -> (Value, Vec<String>) {
    let done = run(&["verify", model, "--property", properties, "--format", "json"]);
    assert_eq!(done.err, "");
    let answer = done.json();
    let failing =
        answer["properties"].as_array().unwrap().iter().filter(|one| one["holds"] == false);
    let failing: Vec<_> = failing.map(|one| one["property"].as_str().unwrap().to_owned()).collect();
    assert_eq!(done.status, i32::from(!failing.is_empty()));
    (answer, failing)
}

#[test]
fn the_spacecraft_transmits_at_39_until_its_guards_are_mended() {
    let (answer, failing) = study("models/spacecraft.slco", "models/spacecraft.mcf");
    assert_eq!(failing, ["silent_below_40"]);
    assert_eq!(answer["state"]["craft.battery"], "39");
    assert_eq!(study("models/spacecraft-mended.slco", "models/spacecraft.mcf").1, [""; 0]);
}

#[test]
fn the_bridge_is_safe_but_can_starve_a_colour() {
    let (answer, failing) = study("models/bridge.slco", "models/bridge.mcf");
    assert_eq!(failing, ["blue_gets_its_turn"]);
    assert!(answer["loop_start"].is_u64());
}

#[test]
fn the_heating_follows_its_requests_under_fairness_only() {
    assert_eq!(study("models/heating.slco", "models/heating.mcf").1, [""; 0]);
    let unfair = include_str!("../../models/heating.mcf").replace("fair ", "");
    assert_eq!(run(&["verify", "models/heating.slco", "--formula", &unfair]).status, 1);
}

#[test]
fn the_generator_handles_every_parameter_unless_one_is_skipped() {
    assert_eq!(study("models/generator.slco", "models/generator.mcf").1, [""; 0]);
    let skipping = include_str!("../../models/generator.slco")
        .replace("Classify -> EmitShared", "Classify -> NextParameter");
    let answer = answer(&skipping, include_str!("../../models/generator.mcf"));
    assert_eq!(answer["properties"][0]["holds"], false);
    assert_eq!(answer["trace"].as_array().unwrap().last().unwrap()["label"], "shared");
}

#[test]
fn reports_speak_of_the_model() {
    let told = |model, formula| {
        let done = check(model, formula, &[]);
        let report = done.out.split("Searched ").next().unwrap();
        format!("--- {formula} (exit {})\n{}{report}", done.status, done.err)
    };
    let divides = SPINNER.replace("x := 1", "x := 2; a[x] := 1");
    let reports = [
        told(RELAY, "[true*.receive(c, M, _, true)]false"),
        told(RELAY, "property ends = deadlock_free; property small = AG { a.n < 3 }"),
        told(RELAY, "AG ({ b.last = 2 } => [~true*.~receive(c, M, 1, _)]false)"),
        told(RELAY, "AG ({ a.n = 3 } => AF b.R@Done) && [true*.receive(c, N, ...)]false"),
        told(RELAY, "AG !b.R@Don"),
        told(SPINNER, "AF c.Work@Done"),
        told(SPINNER, "fair AF c.Work@Done"),
        told(SPINNER, "fair AF false assuming { c.x = 7 }"),
        told(&divides, "AG true && AG { c.x < 9 }"),
        told(SPINNER, "AG { c.a[c.x + 1] = 0 }"),
        told("des (0,3,3)\n(0,a,1)\n(1,b,2)\n(1,c,0)", "[a]([b]false || !<(c.a)>@)"),
        told("des (0,1,2)\n(0,i,1)", "<i>true"),
    ]
    .concat();
    insta::assert_snapshot!(reports);
}

#[test]
fn a_deadlock_in_the_initial_state_has_an_empty_trace() {
    let stuck = SPINNER.replace("S -> S", "S -> S { false }").replace("x := 1", "x = 1");
    for model in [&stuck, "des (0,0,1)"] {
        let answer = answer(model, "deadlock_free");
        assert_eq!((&answer["holds"], &answer["trace"]), (&json!(false), &json!([])));
    }
    let ended = stuck
        .replace("initial S", "initial S final S")
        .replace("states Done", "states Done final W");
    assert_eq!(answer(&ended, "deadlock_free")["holds"], true);
    assert_eq!(answer(&ended, "[true*]<true>true")["holds"], false);
}

#[test]
fn only_a_finite_witness_settles_a_property_before_an_error() {
    let faulty = SPINNER.replace("x := 1", "x := 2; x := 3; a[x] := 1");
    assert_eq!(check(&faulty, "EF { c.x = 2 }", &[]).status, 0);
    for (formula, more) in [
        ("EF { c.x = 2 }", &["--find-errors"][..]),
        ("true", &[]),
        ("[a]false", &[]),
        ("EG true", &[]),
    ] {
        let done = check(&faulty, formula, more);
        assert!(
            done.status == 1 && done.out.contains("index 3 is out of range"),
            "{formula}: {done:?}"
        );
    }
}

#[test]
fn fairness_covers_the_processes_of_a_network() {
    let folder = Folder::with(&[
        ("spin.aut", "des (0,1,1)\n(0,a,0)"),
        ("work.aut", "des (0,1,2)\n(0,b,1)"),
        ("n.exp", "par using a * _ -> a, _ * b -> b in \"spin.aut\" || \"work.aut\" end par"),
    ]);
    let status = |formula| folder.run(&["verify", "n.exp", "--formula", formula]).status;
    assert_eq!(
        ["existence(b)", "fair existence(b)", "precedence(a, b)", "at_most_one_in(s)"].map(status),
        [1, 0, 1, 2]
    );
}

#[test]
fn a_saved_trace_replays_until_the_model_no_longer_allows_it() {
    let trace = check(RELAY, "[true*.done]false", &["--format", "json"]);
    let changed = RELAY.replace("end; do done", "not end; do done");
    let folder =
        Folder::with(&[("m.slco", RELAY), ("changed.slco", &changed), ("t.json", &trace.out)]);
    let again = folder.run(&["simulate", "m.slco", "--replay", "t.json", "--format", "json"]);
    assert_eq!((again.status, &again.json()["trace"]), (0, &trace.json()["trace"]));
    let broken = folder.run(&["simulate", "changed.slco", "--replay", "t.json"]);
    assert!(
        broken.status == 1 && broken.err.contains("step 6 of the trace is not possible"),
        "{broken:?}"
    );
    assert_eq!(folder.run(&["simulate", "m.slco", "--replay", "m.slco"]).status, 2);
    assert!(
        folder.run(&["simulate", "m.slco", "--random", "99"]).out.contains("no step is possible")
    );
}

#[test]
fn a_simulation_by_hand_takes_and_undoes_steps() {
    let folder = Folder::with(&[("m.slco", SPINNER), ("typed", "2\nb\n7\n1\n2\ns\nq\n")]);
    let done = std::process::Command::new(env!("CARGO_BIN_EXE_reglue"))
        .args(["simulate".as_ref(), folder.path("m.slco").as_os_str(), "--format=json".as_ref()])
        .stdin(std::fs::File::open(folder.path("typed")).unwrap())
        .output()
        .unwrap();
    let answer: Value = serde_json::from_slice(&done.stdout).unwrap();
    let movers: Vec<_> = answer["trace"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| &step["machines"][0]["machine"])
        .collect();
    assert_eq!(movers, ["c.Spin", "c.Work"]);
    assert!(String::from_utf8_lossy(&done.stderr).contains("c.x = 1, c.a[0] = 0"));
}

#[test]
fn diagrams_show_messages_and_keep_text_as_text() {
    let folder = Folder::with(&[("m.slco", RELAY), ("m.aut", "des (0,1,1)\n(0,\"<b>&;#\",0)")]);
    folder.run(&["verify", "m.slco", "--formula", "[true*.done]false", "--diagram", "t.mmd"]);
    insta::assert_snapshot!(folder.read("t.mmd"));
    for (name, text) in [("odd.svg", "&lt;b"), ("odd.mmd", "#60;b")] {
        folder.run(&["verify", "m.aut", "--formula", "AF false", "--diagram", name]);
        assert!(folder.read(name).contains(text) && folder.read(name).contains("for ever"));
    }
}

#[test]
fn the_search_agrees_with_the_stored_state_space() {
    let words = Vocabulary {
        actions: &[
            "go",
            "comm(c, M, 1)",
            "send(_, M, true)",
            "receive(c, ...)",
            "(exists v: D. send(c, M, v) && v != 0)",
            "comm(_, _, 0)",
        ],
        predicates: &["p.M0@T", "{ p.f }", "{ q.n = 0 }", "ended"],
    };
    let mut settings = Settings::default();
    settings.find_errors = true;
    let (mut compared, mut traced) = (0, 0);
    let runs = for_each_seed(600, |rng| {
        let model = Model::from(reglue_slco::random::model(rng));
        let mut searchable = || loop {
            let text = format!(
                "{}({})",
                ["", "!", "deadlock_free && "][rng.usize(..3)],
                words.formula(rng)
            );
            if Properties::parse_text(&text).unwrap().each()[0].monitor().is_some() {
                break text;
            }
        };
        let text = format!("{}; {}", searchable(), searchable());
        let outcome = |text: &str| {
            let budget = Budget::default().with_timeout(Duration::from_millis(300));
            match verify(&model, &Properties::parse_text(text).unwrap(), &settings, &budget)
                .map(|found| found.outcome)
            {
                Ok(Outcome::Decided(verdicts)) => {
                    let length = |run: &Option<reglue::trace::Run>| {
                        run.as_ref().map_or(0, |run| run.steps.len())
                    };
                    Some(Ok([0, 1].map(|at| (verdicts[at].holds, length(&verdicts[at].evidence)))))
                }
                Ok(Outcome::Error(error)) => Some(Err(error.run.steps.len())),
                Err(Error::Limit(_)) => None,
                Err(error) => panic!("{text}\n{error}"),
            }
        };
        // No monitor can check the third property.
        if let Some((searched, stored)) = outcome(&text)
            .and_then(|searched| Some((searched, outcome(&format!("{text}; <true>@"))?)))
        {
            assert_eq!(searched, stored, "{text}");
            compared += 1;
            traced += u64::from(
                searched.is_ok_and(|verdicts| verdicts.iter().any(|(_, length)| *length > 0)),
            );
        }
    });
    assert!(compared > runs / 2 && traced > runs / 10, "{compared} compared, {traced} with traces");
}

#[test]
fn a_network_that_is_shrunk_has_the_verdicts_of_its_state_space() {
    use reglue_lts::{Law, Network, Process, random};
    let words = Vocabulary { actions: &["a", "b", "c"], predicates: &[] };
    let (mut settings, budget, mut shrunk) = (Settings::default(), Budget::default(), 0);
    settings.vacuity = true;
    let runs = for_each_seed(60, |rng| {
        let mut network = Network::default();
        while network.processes.iter().map(|process| process.lts.state_count()).product::<usize>()
            < 5000
        {
            let (lts, number) = (random::lts(rng, 12, &["x", "y", "tau"]), network.processes.len());
            for label in ["x", "y"].into_iter().filter_map(|name| lts.labels().find(name)) {
                let result = ["a", "b", "c", "d", "e", "f"][rng.usize(..6)].to_owned();
                let participants = vec![(number, label)];
                match network.laws.last_mut().filter(|law| {
                    law.participants.iter().all(|(other, _)| *other < number) && rng.bool()
                }) {
                    Some(law) => law.participants.extend(participants),
                    None => network.laws.push(Law { participants, result }),
                }
            }
            network.processes.push(Process { name: format!("p{number}"), lts });
        }
        let model = Model::from(network);
        let whole = model.to_lts(&settings.search, &budget).unwrap().unwrap().into_owned();
        let states = whole.state_count() as u64;
        let properties = Properties::parse_text(&words.formula(rng)).unwrap();
        let [found, expected] = [model, whole.into()]
            .map(|model| verify(&model, &properties, &settings, &budget).unwrap());
        assert_eq!(found.holds(), expected.holds(), "{properties}");
        shrunk += u64::from(found.run().is_none() && found.states < Some(states));
    });
    assert!(shrunk > runs / 10, "{shrunk}");
}
