//! What is timed, and against what.

use crate::measure::{Measurement, is_installed, measure, once};
use crate::report::Row;
use crate::{Result, inputs, library, spin};
use reglue::Relation;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const REGLUE: &str = env!("CARGO_BIN_EXE_reglue");
const SIZES: [&str; 3] = ["small", "medium", "large"];
/// Sizes that give about a thousand, a million and ten million transitions. The protocol's smallest has 70,000.
const FAMILIES: [(&str, [u32; 3]); 5] = [
    ("abp", [2, 5, 13]),
    ("scheduler", [5, 13, 16]),
    ("chain", [500, 500_000, 5_000_000]),
    ("tauchain", [500, 500_000, 5_000_000]),
    ("fibonacci", [500, 500_000, 9_000_000]),
];

pub(crate) struct Job {
    /// Its first word is the command.
    pub(crate) name: String,
    ours: Contender,
    rivals: Vec<Contender>,
}

enum Contender {
    /// A name for the table, a program, and its arguments.
    Program(&'static str, &'static str, Vec<String>),
    Library(&'static str, String),
    /// A process that reads this model and writes it again.
    Copying(String),
    Spin(PathBuf),
}

fn program(name: &'static str, program: &'static str, arguments: &[&str]) -> Contender {
    Contender::Program(name, program, arguments.iter().map(|&word| word.into()).collect())
}

fn job(name: String, arguments: &[&str], rivals: Vec<Contender>) -> Job {
    Job { name, ours: program("reglue", REGLUE, arguments), rivals }
}

/// `reduce` on `file`, and `compare` of it with `twin`, under each bisimilarity.
fn relating(jobs: &mut Vec<Job>, title: &str, file: &str, twin: &str) {
    for relation in Relation::ALL[1..].iter().map(|relation| relation.keyword()) {
        let equivalence = format!("-e{relation}-bisim").replace("strong-", "");
        let rivals = vec![
            program("merc", "merc-driver", &["reduce", relation, file, "/dev/null"]),
            program("mCRL2", "ltsconvert", &[&equivalence, "--out=aut", file, "/dev/null"]),
        ];
        let ours = ["reduce", file, "--relation", relation, "-o", "/dev/null"];
        jobs.push(job(format!("reduce {relation} {title}"), &ours, rivals));
        let rivals = vec![
            program("merc", "merc-driver", &["compare", relation, file, twin]),
            program("mCRL2", "ltscompare", &[&equivalence, file, twin]),
        ];
        jobs.push(job(
            format!("compare {relation} {title}"),
            &["compare", file, twin, "--relation", relation],
            rivals,
        ));
    }
}

fn exploring(title: &str, model: &Path) -> Job {
    job(
        format!("explore {title}"),
        &["explore", &model.to_string_lossy()],
        vec![Contender::Spin(model.to_owned())],
    )
}

pub(crate) fn in_folder(folder: &Path) -> Result<Vec<Job>> {
    let mut paths: Vec<PathBuf> =
        folder.canonicalize()?.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.sort();
    let mut jobs = Vec::new();
    for path in paths {
        let (title, file) =
            (path.file_stem().unwrap_or_default().to_string_lossy(), path.to_string_lossy());
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("aut") => relating(&mut jobs, &title, &file, &file),
            Some("slco" | "exp") => jobs.push(exploring(&title, &path)),
            _ => {}
        }
    }
    Ok(jobs)
}

/// An argument that starts with `@` names a file to generate.
pub(crate) fn generated() -> Vec<Job> {
    let mut jobs = Vec::new();
    for (step, size) in SIZES.into_iter().enumerate() {
        for (family, sizes) in FAMILIES {
            let name = format!("{family}-{}", sizes[step]);
            let (ordered, shuffled) = (format!("@{name}.aut"), format!("@{name}-shuffled.aut"));
            relating(&mut jobs, &format!("{name} ordered {size}"), &ordered, &ordered);
            if size != "small" {
                relating(&mut jobs, &format!("{name} shuffled {size}"), &shuffled, &ordered);
            }
        }
        other_commands(&mut jobs, step, size);
    }
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/models");
    for mut job in in_folder(&models).expect("the models are beside this file") {
        job.name += " large";
        jobs.push(job);
    }
    jobs
}

fn other_commands(jobs: &mut Vec<Job>, step: usize, size: &str) {
    let scheduler = format!("@scheduler-{}", FAMILIES[1].1[step]);
    let [aut, exp, slco] =
        ["aut", "exp", "slco"].map(|extension| format!("{scheduler}.{extension}"));
    let ring = format!("@ring-{}.slco", [10, 1000, 10_000][step]);
    let protocol = format!("@abp-{}.exp", FAMILIES[0].1[step]);
    let countdown = format!("@countdown-{}.aut", [500, 50_000, 500_000][step]);
    let broadcast = format!("@broadcast-{}.rules", [2, 5, 8][step]);
    let [chain, shuffled] =
        ["", "-shuffled"].map(|order| format!("@chain-{}{order}.aut", FAMILIES[2].1[step]));
    let (pad, swap, live) = ("@pad-1.rules", "@swap-1.rules", "[true*]<true>true");
    let own = |name, arguments: &[&str]| vec![program(name, REGLUE, arguments)];
    let copying = |file: &str| vec![Contender::Copying(file.into())];
    let traces = vec![
        program("merc", "merc-driver", &["compare", "traces", &aut, &aut]),
        program("mCRL2", "ltscompare", &["-pweak-trace-ac", &aut, &aut]),
    ];
    let steady = vec![program(
        "mCRL2",
        "ltsconvert",
        &["-edpbranching-bisim", "--out=aut", &countdown, "/dev/null"],
    )];
    let table: Vec<(&str, Vec<&str>, Vec<Contender>)> = vec![
        ("compare traces", vec!["compare", &aut, &aut, "--relation", "traces"], traces),
        ("reduce countdown", vec!["reduce", &countdown, "-o", "/dev/null"], steady),
        ("reduce network", vec!["reduce", &protocol], vec![]),
        ("explore slco", vec!["explore", &slco], vec![]),
        ("explore network", vec!["explore", &exp], own("as SLCO", &["explore", &slco])),
        (
            "explore output",
            vec!["explore", &exp, "-o", "out.aut"],
            vec![program("cp", "cp", &[&aut, "out.aut"])],
        ),
        ("verify deadlock", vec!["verify", &slco, "--formula", live], vec![]),
        ("verify fixpoint", vec!["verify", &slco, "--formula", library::PROPERTY], vec![]),
        ("check broadcast", vec!["check", &broadcast], vec![]),
        ("check model", vec!["check", pad, "--formula", live, "--model", &ring], vec![]),
        (
            "check again",
            vec!["check", pad, "--formula", "<true><true>true", "--model", &slco],
            vec![],
        ),
        ("apply few", vec!["apply", "@few-1.rules", &aut, "-o", "out.aut"], copying(&aut)),
        ("apply chain", vec!["apply", swap, &chain, "-o", "out.aut"], copying(&chain)),
        ("apply shuffled", vec!["apply", swap, &shuffled, "-o", "out.aut"], copying(&shuffled)),
        ("apply slco", vec!["apply", pad, &ring, "-o", "out.slco"], copying(&ring)),
        ("explain slco", vec!["explain", pad, "--model", &ring, "-o", "out.html"], vec![]),
        ("fmt slco", vec!["fmt", "--check", &ring], vec![]),
        ("lint slco", vec!["lint", &ring], vec![]),
        ("cover slco", vec!["cover", &ring], vec![]),
        ("export promela", vec!["export", &ring, "--to", "promela", "-o", "out.pml"], vec![]),
        ("export java", vec!["export", &ring, "--to", "java", "-o", "java"], vec![]),
    ];
    jobs.extend(
        table
            .into_iter()
            .map(|(name, arguments, rivals)| job(format!("{name} {size}"), &arguments, rivals)),
    );
    if size == "small" {
        jobs.push(job(
            "test built-in small".into(),
            &["test", concat!(env!("CARGO_MANIFEST_DIR"), "/transformations")],
            vec![],
        ));
    }
    for function in library::FUNCTIONS {
        let file = if matches!(function, "explore" | "verify") { &slco } else { &aut };
        let ours = Contender::Library(function, file.clone());
        jobs.push(Job { name: format!("library {function} {size}"), ours, rivals: Vec::new() });
    }
}

impl Job {
    /// With a `lead`, a rival is stopped a second after it has taken that many times as long.
    pub(crate) fn run(self, timeout: Duration, lead: Option<f64>) -> Result<Row> {
        let ours = self.ours.run(None, timeout)?;
        let mut rivals = Vec::new();
        for rival in &self.rivals {
            let name = match rival {
                Contender::Program(name, program, _) if is_installed(program) => name,
                Contender::Spin(_) if is_installed("spin") && is_installed("cc") => "SPIN",
                Contender::Copying(_) => "reading and writing",
                _ => continue,
            };
            let timeout = match (rival, lead) {
                (Contender::Program(..), Some(lead)) => {
                    timeout.min(Duration::from_secs_f64(lead * ours.seconds + 1.0))
                }
                _ => timeout,
            };
            match rival.run(Some(&ours), timeout) {
                Ok(measured) => rivals.push((name, measured)),
                Err(cause) => eprintln!("{}: {name} did not run: {cause}", self.name),
            }
        }
        Ok(Row { name: self.name, ours, rivals })
    }
}

impl Contender {
    fn run(&self, ours: Option<&Measurement>, timeout: Duration) -> Result<Measurement> {
        let provided = |argument: &String| match argument.strip_prefix('@') {
            Some(name) => inputs::provide(name).map(|()| name.to_owned()),
            None => Ok(argument.clone()),
        };
        match self {
            Contender::Program(_, program, arguments) => {
                let arguments: Vec<String> =
                    arguments.iter().map(provided).collect::<Result<_>>()?;
                measure(Command::new(program).args(arguments), timeout)
            }
            Contender::Library(function, file) => {
                let mut call = Command::new(std::env::current_exe()?);
                let run = once(call.args(["--call", function, &provided(file)?]), timeout)?;
                Ok(Measurement { seconds: run.output.trim().parse().unwrap_or(run.seconds), ..run })
            }
            Contender::Copying(file) => measure(
                Command::new(std::env::current_exe()?).args(["--copy", &provided(file)?]),
                timeout,
            ),
            Contender::Spin(model) => spin::search(
                model,
                ours.and_then(crate::report::our_states).ok_or("the size is unknown")?,
                timeout,
            ),
        }
    }
}
