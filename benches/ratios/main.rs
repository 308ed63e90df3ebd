//! Times the commands and the library, beside whichever peers are on the `PATH`: `cargo bench -- --help`.
//!
//! A child's peak memory counts its parent's, so this process stays small and leaves all heavy work to copies of itself.

mod families;
mod inputs;
mod jobs;
mod library;
mod measure;
mod phases;
mod plot;
mod report;
mod spin;

use clap::Parser;
use reglue::explore::Engine;
use std::path::PathBuf;
use std::time::Duration;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times reglue beside spin, ltsconvert, ltscompare and merc-driver, where they are on the PATH.
#[derive(Parser)]
#[command(
    bin_name = "cargo bench --",
    after_help = "Example: cargo bench -- reduce,compare strong large --plot ratios.svg"
)]
struct Arguments {
    /// Run the jobs whose names have each of these words; `a,b` is either [default: all but `large`]
    words: Vec<String>,
    /// Use the .aut, .exp and .slco files of this folder in place of the generated inputs
    #[arg(long, value_name = "DIR")]
    inputs: Option<PathBuf>,
    /// Stop any run after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u64,
    /// Stop a peer a second after it has taken this many times as long; its ratios are then lower bounds
    #[arg(long, value_name = "RATIO")]
    lead: Option<f64>,
    /// Draw the ratios in this file
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    /// Instead, give this engine's rate on each model of --inputs, and the time of each phase
    #[arg(long, value_parser = ["cpu", "gpu"])]
    engine: Option<String>,
    /// Only name the jobs
    #[arg(long)]
    list: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
    /// Generate the input with this file name.
    #[arg(long, hide = true)]
    make: Option<String>,
    /// Read this model and write it again.
    #[arg(long, hide = true)]
    copy: Option<PathBuf>,
    /// Time a function of the library on a file.
    #[arg(long, hide = true, num_args = 2)]
    call: Vec<String>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(name) = &arguments.make {
        return inputs::make(name);
    }
    if let Some(path) = &arguments.copy {
        return Ok(reglue::model::Model::read(path)?.write(&library::output_for(path))?);
    }
    if let [function, path] = &arguments.call[..] {
        return library::time(function, path.as_ref());
    }
    if let Some(engine) = &arguments.engine {
        let engine = if engine == "gpu" { Engine::Gpu } else { Engine::Cpu };
        let folder = arguments.inputs.unwrap_or_else(|| "benches/models".into());
        let timeout = Duration::from_secs(arguments.timeout);
        return phases::print(engine, &folder, &arguments.words, timeout);
    }
    let mut jobs =
        arguments.inputs.as_deref().map_or_else(|| Ok(jobs::generated()), jobs::in_folder)?;
    let asks_large =
        arguments.words.iter().flat_map(|word| word.split(',')).any(|word| word == "large");
    jobs.retain(|job| {
        let has = |word: &str| {
            job.name.split([' ', '-']).chain(job.name.split(' ')).any(|part| part == word)
        };
        (asks_large || !has("large"))
            && arguments.words.iter().all(|either| either.split(',').any(has))
    });
    if arguments.list {
        jobs.iter().for_each(|job| println!("{}", job.name));
        return Ok(());
    }
    if jobs.is_empty() {
        return Err("no job has these words; `--list` names the jobs".into());
    }
    std::fs::create_dir_all(inputs::folder())?;
    println!("{}", report::HEADER);
    let mut rows = Vec::new();
    for job in jobs {
        rows.push(job.run(Duration::from_secs(arguments.timeout), arguments.lead)?);
        println!("{}", rows[rows.len() - 1]);
    }
    report::print_means(&rows);
    if let Some(path) = &arguments.plot {
        std::fs::write(path, plot::draw(&rows)?)?;
    }
    if rows.iter().all(report::Row::is_sound) {
        Ok(())
    } else {
        Err("a job failed, or a peer gave another answer".into())
    }
}
