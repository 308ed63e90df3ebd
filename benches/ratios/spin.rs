//! SPIN's best search of a model, with the time to compile it left out.
//!
//! The Promela is `NAME.pml` beside the model if there is one, and else the model's export. `NAME.pan` may hold the options
//! to use, such as `-DBFS -w26`; without it, a depth-first and a breadth-first search are sized to the model and both tried.

use crate::Result;
use crate::measure::{Measurement, measure, once};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub(crate) fn search(model: &Path, states: u64, timeout: Duration) -> Result<Measurement> {
    let mut promela = model.with_extension("pml");
    if !promela.is_file() {
        promela = "model.pml".into();
        let mut export = Command::new(env!("CARGO_BIN_EXE_reglue"));
        prepare(export.arg("export").arg(model).args(["--to", "promela", "-o"]).arg(&promela))?;
    }
    prepare(Command::new("spin").args(["-o1", "-o2", "-o3", "-a"]).arg(&promela))?;
    let table = format!("-w{}", states.max(1 << 10).ilog2() + 2);
    let searches = match std::fs::read_to_string(model.with_extension("pan")) {
        Ok(options) => vec![options],
        Err(_) => vec![format!("-m{states} {table}"), format!("-DBFS {table}")],
    };
    let mut found = Vec::new();
    for options in &searches {
        let (defines, settings): (Vec<&str>, Vec<&str>) =
            options.split_whitespace().partition(|option| option.starts_with("-D"));
        let fastest = if defines.contains(&"-DBFS") { "-DNOCOMP" } else { "-DNOBOUNDCHECK" };
        let flags = ["-O2", "-w", "-fwrapv", "-DSAFETY", "-DNOREDUCE", "-DNOFAIR", fastest];
        match prepare(Command::new("cc").args(flags).args(defines).args(["-o", "pan", "pan.c"])) {
            // SPIN has no breadth-first search for models with hidden variables.
            Err(_) if !found.is_empty() => continue,
            compiled => compiled?,
        }
        let mut pan = Command::new(crate::inputs::folder().join("pan"));
        found.push(measure(
            pan.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1").args(["-c0", "-n"]).args(settings),
            timeout,
        )?);
    }
    let complete = |run: &Measurement| {
        !["Search not completed", "depth too small"].iter().any(|sign| run.output.contains(sign))
    };
    let best = found.into_iter().filter(complete).min_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(best.ok_or("no search was complete")?)
}

fn prepare(command: &mut Command) -> Result<()> {
    let run = once(command, Duration::from_secs(600))?;
    if run.status == Some(0) { Ok(()) } else { Err(run.output.into()) }
}
