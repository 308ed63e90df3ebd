//! The generated input files. A name such as `abp-5.aut` or `abp-5-shuffled.aut` says what is in one.

use crate::{Result, families};
use reglue::model::Model;
use reglue::{Budget, Lts};
use std::path::{Path, PathBuf};

/// Where they are kept between runs, and where every job runs.
pub(crate) fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("ratios")
}

/// Generates the file with this name unless it is there.
pub(crate) fn provide(name: &str) -> Result<()> {
    let mut maker = std::process::Command::new(std::env::current_exe()?);
    if folder().join(name).exists() || maker.args(["--make", name]).status()?.success() {
        Ok(())
    } else {
        Err(format!("cannot generate {name}").into())
    }
}

pub(crate) fn make(name: &str) -> Result<()> {
    let path = folder().join(name);
    let words: Vec<&str> = name.split(['-', '.']).collect();
    let size = words[1].parse()?;
    let model: Model = match (words[0], words[words.len() - 1]) {
        ("scheduler", "slco") => {
            return Ok(std::fs::write(path, families::scheduler_in_slco(size))?);
        }
        ("ring", "slco") => return Ok(std::fs::write(path, families::ring_in_slco(size))?),
        ("pad" | "few" | "swap" | "broadcast", "rules") => {
            return Ok(std::fs::write(path, rules(words[0], size))?);
        }
        ("abp", _) => families::abp(size).into(),
        ("scheduler", _) => families::scheduler(size).into(),
        ("chain", _) => families::chain(size).into(),
        ("tauchain", _) => families::tauchain(size).into(),
        ("fibonacci", _) => families::fibonacci(size).into(),
        ("countdown", _) => families::countdown(size).into(),
        _ => return Err("there is no such family".into()),
    };
    if name.ends_with(".exp") {
        return Ok(model.write(&path)?);
    }
    let lts =
        model.to_lts(&Default::default(), &Budget::default())?.map_err(|_| "a runtime error")?;
    if words[2] == "shuffled" {
        write_shuffled(&lts, &path)
    } else {
        Ok(reglue_lts::aut::save(&lts, &path)?)
    }
}

/// Writes the same lines with the states, but for the initial one, renumbered at random.
fn write_shuffled(lts: &Lts, path: &Path) -> Result<()> {
    let mut number: Vec<u32> = lts.states().collect();
    fastrand::Rng::with_seed(1).shuffle(&mut number[1..]);
    Ok(reglue_base::write_whole(path, |out| {
        writeln!(out, "des (0,{},{})", lts.edges().len(), lts.state_count())?;
        lts.transitions().try_for_each(|(source, edge)| {
            let (source, target) = (number[source as usize], number[edge.target as usize]);
            writeln!(out, "({source},\"{}\",{target})", lts.labels().name(edge.label))
        })
    })?)
}

/// `pad` puts a silent step after every step, `few` after one action of the scheduler, `swap` exchanges the steps of a chain,
/// and `broadcast` pads an action that all `parties` share.
fn rules(kind: &str, parties: u32) -> String {
    let rule = |name: &str, step: &str| {
        format!(
            "rule {name} {{ glue s, t  left {{ s -> t {{ {step} }} }}  right {{ s -> m {{ {step} }}  m -> t {{}} }} }}\n"
        )
    };
    let body = match kind {
        "pad" => rule("each", "$step"),
        "few" => rule("first", "start(0)"),
        "swap" => "rule pair { in s  exit t  left { s -> m { a }  m -> t {} }  right { s -> n {}  n -> t { a } } }\n".into(),
        _ => {
            let rules: String =
                (0..parties).map(|party| rule(&format!("p{party}"), "hear")).collect();
            let law =
                (0..parties).map(|party| format!("p{party}.hear")).collect::<Vec<_>>().join(" * ");
            format!("{rules}laws left {{ {law} -> news }}\nlaws right {{ {law} -> news }}\n")
        }
    };
    format!("transformation {kind} {{\n{body}}}\n")
}
