//! `--engine gpu` and `devices`.

use crate::support::{Folder, run};

/// Two processes that take two locks in opposite orders, and count their rounds.
const LOCKS: &str = "model Locks { classes P { variables Boolean a Boolean b Byte n
    state machines
      L { initial S0 states S1 S2 transitions
          S0 -> S1 { [not a; a := true] } S1 -> S2 { [not b; b := true] }
          S2 -> S0 { [a := false; b := false; n := (n + 1) % 50] } }
      R { initial S0 states S1 S2 transitions
          S0 -> S1 { [not b; b := true] } S1 -> S2 { [not a; a := true] }
          S2 -> S0 { [a := false; b := false] } } }
    objects p: P() }";

fn folder() -> Folder {
    Folder::with(&[("m.slco", LOCKS)])
}

#[cfg(feature = "gpu")]
fn has_device() -> bool {
    let listed = run(&["devices", "--format", "json"]);
    let found = !listed.json()["devices"].as_array().unwrap().is_empty();
    assert_eq!(listed.status, i32::from(!found));
    if !found {
        assert!(std::env::var_os("REGLUE_REQUIRE_TOOLS").is_none(), "there is no device");
        eprintln!("skipped: there is no device");
    }
    found
}

#[cfg(feature = "gpu")]
#[test]
fn a_device_gives_the_answers_and_the_lts_of_the_cpu() {
    if !has_device() {
        return;
    }
    let folder = folder();
    let on = |engine, arguments: &[&str]| {
        folder.run(&[arguments, &["m.slco", "--format", "json", "--engine", engine]].concat())
    };
    let mut expected = on("cpu", &["explore", "-o", "cpu.aut"]).json();
    expected["engine"] = "gpu".into();
    assert_eq!(on("gpu", &["explore", "-o", "gpu.aut"]).json(), expected);
    assert_eq!(folder.read("gpu.aut"), folder.read("cpu.aut"));
    for (formula, status) in
        [("deadlock_free", 1), ("[true*]<true*>{p.n = 7}", 1), ("AG {p.n < 50}", 0)]
    {
        let verified = on("gpu", &["verify", "--formula", formula]);
        assert_eq!(verified.status, status, "{verified:?}");
    }
}

#[cfg(all(feature = "gpu", target_os = "linux"))]
#[test]
fn without_a_driver_only_the_gpu_engine_is_refused() {
    let folder = folder();
    let run = |arguments: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_reglue"));
        command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
        let done = command.current_dir(folder.path("")).args(arguments).output().unwrap();
        crate::support::Run::from(done)
    };
    let refused = run(&["explore", "m.slco", "--engine", "gpu"]);
    assert!(refused.status == 2 && refused.err.contains("there is no Vulkan"), "{refused:?}");
    assert_eq!(run(&["devices"]).status, 1);
    assert_eq!(run(&["explore", "m.slco"]).status, 0);
}

#[cfg(not(feature = "gpu"))]
#[test]
fn a_build_without_the_engine_says_so() {
    for refused in [folder().run(&["explore", "m.slco", "--engine", "gpu"]), run(&["devices"])] {
        assert!(refused.status == 2 && refused.err.contains("this build lacks"), "{refused:?}");
    }
}
