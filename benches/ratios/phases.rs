//! The rate of one engine on each model, and the time of each phase of its search.

use crate::Result;
use reglue::Budget;
use reglue::explore::{self, Engine};
use reglue::model::Model;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Millions of states a second for GPUexplore 3 on a Titan RTX (Wijs, FACS 2023, table 2).
const PUBLISHED: [(&str, f64); 4] =
    [("anderson.6", 31.57), ("frogs.5", 10.31), ("lamport.8", 34.92), ("peterson.6", 33.58)];
/// How often the phase is looked up.
const SAMPLE: Duration = Duration::from_micros(200);

/// Prints a table of the models in `folder` whose names have one of `words`, or of all.
pub(crate) fn print(
    engine: Engine,
    folder: &Path,
    words: &[String],
    timeout: Duration,
) -> Result<()> {
    let mut paths: Vec<PathBuf> =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "slco" || end == "exp"));
    paths.sort();
    if engine == Engine::Gpu {
        print!("{}", reglue::devices::list()?);
    }
    println!(
        "| model | states | seconds | M states/s | without set-up | × GPUexplore | phases, in seconds |"
    );
    println!("| --- | --: | --: | --: | --: | --: | --- |");
    for path in paths {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if !words.is_empty()
            && !words.iter().flat_map(|any| any.split(',')).any(|word| name.contains(word))
        {
            continue;
        }
        let (model, budget) = (Model::read(&path)?, Budget::default().with_timeout(timeout));
        let (counted, phases) = timed(&budget, || explore::count(&model, &engine.into(), &budget));
        let states = counted?.map_err(|_| format!("{name} has a runtime error"))?.states;
        let seconds: f64 = phases.iter().map(|phase| phase.1).sum();
        let searching =
            phases.iter().filter(|phase| ["exploring", "growing the table"].contains(&phase.0));
        let searching: f64 = searching.map(|phase| phase.1).sum();
        let [rate, bare] = [seconds, searching].map(|seconds| states as f64 / seconds / 1e6);
        let published = PUBLISHED.iter().find(|row| name.starts_with(row.0));
        let ratio = published.map_or(String::new(), |row| format!("{:.2}", bare / row.1));
        let phases: Vec<String> =
            phases.iter().map(|(doing, time)| format!("{doing} {time:.3}")).collect();
        let phases = phases.join(", ");
        println!(
            "| {name} | {states} | {seconds:.3} | {rate:.1} | {bare:.1} | {ratio} | {phases} |"
        );
    }
    Ok(())
}

/// The result of `work`, and the seconds for which `budget` reported each phase.
fn timed<T: Send>(
    budget: &Budget,
    work: impl FnOnce() -> T + Send,
) -> (T, Vec<(&'static str, f64)>) {
    std::thread::scope(|scope| {
        let (mut phases, mut last) = (Vec::<(&str, f64)>::new(), Instant::now());
        let working = scope.spawn(work);
        while !working.is_finished() {
            let doing = Some(budget.progress().doing).filter(|doing| !doing.is_empty());
            let doing = doing.unwrap_or("preparing");
            std::thread::sleep(SAMPLE);
            let since = std::mem::replace(&mut last, Instant::now());
            let seconds = (last - since).as_secs_f64();
            match phases.iter_mut().find(|phase| phase.0 == doing) {
                Some(phase) => phase.1 += seconds,
                None => phases.push((doing, seconds)),
            }
        }
        (working.join().expect("a search does not panic"), phases)
    })
}
