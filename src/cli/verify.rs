//! The `verify` and `simulate` commands, and the options that name a property.

use super::explore::Search;
use super::model::ModelFile;
use super::output::{self, Answer};
use reglue::language::Language;
use reglue::trace::{Diagram, Run, Simulation, Step};
use reglue::verify::{self, Properties, Settings};
use reglue::{Budget, Diagnostic, Result, Source};
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Check whether a model satisfies a property, and show why not
    #[command(
        after_help = "Example: reglue verify models/bridge.slco --formula deadlock_free",
        mut_group("PropertyOption", |group| group.required(true))
    )]
    Verify {
        #[command(flatten)]
        model: ModelFile,
        #[command(flatten)]
        property: PropertyOption,
        /// Explore everything even if a short run settles the property, so that no runtime error goes unseen
        #[arg(long)]
        find_errors: bool,
        #[command(flatten)]
        diagram: DiagramOption,
        #[command(flatten)]
        search: Search,
    },
    /// Step through a model by hand, at random, or along a saved trace
    #[command(after_help = "Example: reglue simulate models/bridge.slco --random 20")]
    Simulate {
        #[command(flatten)]
        model: ModelFile,
        /// Follow the trace in this file, as `--format json` prints it
        #[arg(long, value_name = "TRACE.json")]
        replay: Option<PathBuf>,
        /// Take up to this many steps at random
        #[arg(long, value_name = "STEPS")]
        random: Option<u32>,
        /// Where the random choices start
        #[arg(long, value_name = "N", default_value = "0")]
        seed: u64,
        /// After --replay or --random, go on by hand
        #[arg(short, long)]
        interactive: bool,
        #[command(flatten)]
        diagram: DiagramOption,
    },
}

/// A property, if one is given.
#[derive(clap::Args)]
#[group(multiple = false)]
pub(super) struct PropertyOption {
    /// A file of one or more properties
    #[arg(long, value_name = "FILE.mcf")]
    property: Option<PathBuf>,
    /// A property, such as '[true*.request] AF p.M@done'
    #[arg(long, value_name = "TEXT")]
    formula: Option<String>,
}

impl PropertyOption {
    /// Reads the properties, and prints their warnings.
    pub(super) fn read(&self) -> Result<Option<Properties>> {
        let source = match (&self.property, &self.formula) {
            (Some(path), _) if path.extension().is_none() && !path.exists() && path != "-" => {
                let problem = Diagnostic::error(format!("there is no file {}", path.display()));
                return Err(problem
                    .help("`--property` takes a file, and `--formula` the property itself")
                    .into());
            }
            (Some(path), _) => Language::Properties.read(path)?,
            (None, Some(text))
                if Language::of(text.as_ref()) == Some(Language::Properties)
                    && Path::new(text).is_file() =>
            {
                let problem = Diagnostic::error(format!("{text} is a file, not a formula"));
                return Err(problem.help(format!("write `--property {text}`")).into());
            }
            (None, Some(text)) => Source::new("--formula", text),
            (None, None) => return Ok(None),
        };
        let properties = Properties::parse(&source)?;
        output::warn(properties.warnings());
        Ok(Some(properties))
    }
}

/// Where to draw a trace.
#[derive(clap::Args)]
pub(super) struct DiagramOption {
    /// Also write the trace as a sequence diagram: FILE.svg, or FILE.mmd for Mermaid
    #[arg(long, value_name = "FILE", value_parser = diagram_file)]
    diagram: Option<(PathBuf, Draw)>,
}

type Draw = fn(&Diagram) -> String;

fn diagram_file(name: &str) -> std::result::Result<(PathBuf, Draw), &'static str> {
    let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("svg") => Ok((name.into(), Diagram::svg)),
        Some("mmd" | "mermaid") => Ok((name.into(), Diagram::mermaid)),
        _ => Err("the name must end in .svg or .mmd"),
    }
}

impl DiagramOption {
    /// Writes the diagram, if one was asked for.
    pub(super) fn write(&self, run: Option<&Run>) -> Result<()> {
        let Some((path, draw)) = &self.diagram else { return Ok(()) };
        let Some(run) = run else {
            output::warn([&Diagnostic::warning(format!(
                "there is no trace, so {} is not written",
                path.display()
            ))]);
            return Ok(());
        };
        reglue_base::write_whole(path, |out| out.write_all(draw(&run.into()).as_bytes()))
    }
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        match self {
            Command::Verify { model, property, find_errors, diagram, search } => {
                let properties = property.read()?.expect("clap requires one");
                let mut settings = Settings::default();
                (settings.search, settings.find_errors, settings.vacuity) =
                    (search.options()?, find_errors, true);
                let found = verify::verify(&model.read(budget)?, &properties, &settings, budget)?;
                output::warn(&found.warnings);
                diagram.write(found.run())?;
                Ok(Answer::new(found.holds(), &found))
            }
            Command::Simulate { model, replay, random, seed, interactive, diagram } => {
                let saved = replay.as_deref().map(saved_steps).transpose()?;
                let by_hand = interactive || saved.is_none() && random.is_none();
                Simulation::of(&model.read(budget)?, |simulation| {
                    let mut rng = fastrand::Rng::with_seed(seed);
                    let refused =
                        saved.iter().flatten().position(|step| !simulation.take_like(step));
                    if let Some(at) = refused {
                        output::warn([&Diagnostic::warning(format!(
                            "step {} of the trace is not possible in this model",
                            at + 1
                        ))]);
                    }
                    for taken in 0..random.unwrap_or(0) {
                        budget.report("simulating", taken.into(), taken.into())?;
                        if !simulation.take_random(&mut rng) {
                            break;
                        }
                    }
                    if by_hand {
                        super::watch::stop();
                        // The dialogue ends with its input or its output; the run so far is still the answer.
                        drop(converse(simulation, &mut rng));
                    }
                    match simulation.run() {
                        Ok(run) => {
                            diagram.write(Some(&run)).map(|()| Answer::new(refused.is_none(), &run))
                        }
                        Err(error) => {
                            diagram.write(Some(&error.run)).map(|()| Answer::new(false, &*error))
                        }
                    }
                })
            }
        }
    }
}

fn saved_steps(path: &Path) -> Result<Vec<Step>> {
    #[derive(serde::Deserialize)]
    struct Saved {
        trace: Vec<Step>,
    }
    match serde_json::from_str::<Saved>(Source::read(path)?.text()) {
        Ok(saved) => Ok(saved.trace),
        Err(cause) => Err(Diagnostic::error(format!("{} is not a trace: {cause}", path.display()))
            .help("save one with `reglue verify MODEL --property FILE --format json`")
            .into()),
    }
}

/// Talks on standard error, so that standard output holds only the run.
fn converse(simulation: &mut Simulation, rng: &mut fastrand::Rng) -> io::Result<()> {
    const HELP: &str =
        "Type a step's number, r for a random step, b to go back, s for the state, or q to finish.";
    let (mut out, mut lines) = (io::stderr(), io::stdin().lock().lines());
    writeln!(out, "{HELP}")?;
    loop {
        let menu = simulation.menu();
        if menu.is_empty() {
            writeln!(
                out,
                "{}",
                simulation
                    .run()
                    .map_or_else(|error| error.to_string(), |_| "No step is possible.".into())
            )?;
        }
        menu.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        write!(out, "> ")?;
        let done = match lines.next().transpose()?.as_deref().map(str::trim) {
            None | Some("q") => return writeln!(out),
            Some("r") => simulation.take_random(rng),
            Some("b") => simulation.back(),
            Some("s") => writeln!(out, "{}", simulation.state().join("\n")).is_ok(),
            Some(number) => {
                number.parse().is_ok_and(|number: usize| simulation.take(number.wrapping_sub(1)))
            }
        };
        if !done {
            writeln!(out, "That is not possible here. {HELP}")?;
        }
    }
}
