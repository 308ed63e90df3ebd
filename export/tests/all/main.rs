//! Each export, against the tool that reads it.
//!
//! With `REGLUE_CORPUS` naming a folder, the models in it are exported too.

mod cover;
mod draw;
mod java;
mod mcrl2;
mod promela;
mod smv;

use reglue_base::{Budget, Source};
use reglue_explore::{Counts, Interpreter, Options};
use reglue_logic::Properties;
use reglue_lts::random::for_each_seed;
use reglue_slco::Model;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn model(text: &str) -> Model {
    Model::parse(&Source::new("test.slco", text)).unwrap_or_else(|error| panic!("{error}"))
}

fn awkward() -> Model {
    model(include_str!("awkward.slco"))
}

/// The awkward model, some small random ones, and those of the corpus with at most `most_states`; each with a name.
fn models(random: u64, most_states: usize) -> Vec<(String, Model)> {
    let mut models = vec![("awkward".to_owned(), awkward())];
    for_each_seed(random, |rng| {
        let mut drawn = std::iter::repeat_with(|| reglue_slco::random::model(rng));
        let lively = drawn.find(|model| (10..2000).contains(&states_up_to(model, 2000))).unwrap();
        models.push((lively.syntax().to_string(), lively));
    });
    let mut waiting: Vec<PathBuf> =
        std::env::var_os("REGLUE_CORPUS").map(PathBuf::from).into_iter().collect();
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if reglue_slco::syntax::Dialect::of(&path).is_some() {
            let model = Model::read(&path).unwrap();
            if most_states == usize::MAX || states_up_to(&model, most_states + 1) <= most_states {
                models.push((path.display().to_string(), model));
            }
        }
    }
    models
}

fn states_up_to(model: &Model, most: usize) -> usize {
    let (mut interpreter, mut waiting) =
        (Interpreter::new(model.program()), vec![model.program().initial()]);
    let mut seen: rustc_hash::FxHashSet<Vec<i32>> = HashSet::from_iter(waiting.clone());
    while let Some(state) = waiting.pop().filter(|_| seen.len() < most) {
        let found = interpreter.for_each_successor(&state, |next| {
            waiting.extend((!seen.contains(next.state)).then(|| next.state.to_vec()));
            seen.insert(next.state.to_vec());
        });
        if found.is_err() {
            break;
        }
    }
    seen.len()
}

/// `None` if the model reaches a runtime error.
fn counts(model: &Model) -> Option<Counts> {
    reglue_explore::count(model.program(), &Options::default(), &Budget::default()).unwrap().ok()
}

/// Calls `export` with a property, as it reads for a model without final states.
fn with_claims<T>(
    model: &Model,
    formula: &str,
    export: impl FnOnce(reglue_export::Claims) -> T,
) -> T {
    let machine = |instance: &reglue_slco::Instance| reglue_logic::Machine {
        name: instance.name.clone(),
        states: instance.states.clone(),
        finals: Vec::new(),
    };
    let machines: Vec<_> = model.layout().instances.iter().map(machine).collect();
    let properties = Properties::parse_text(formula).unwrap().with_machines(&machines).unwrap();
    let predicates: Vec<_> = properties
        .predicates()
        .iter()
        .map(|each| model.predicate(&each.place).unwrap().expr)
        .collect();
    export(reglue_export::Claims { properties: &properties, predicates: &predicates })
}

/// Whether the programs are installed. If not, the test is skipped, unless `REGLUE_REQUIRE_TOOLS` is set and they are `required`.
fn installed(programs: &[&str], required: bool) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let has =
        |program: &&&str| std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    let Some(missing) = programs.iter().find(|program| !has(program)) else { return true };
    assert!(
        !required || std::env::var_os("REGLUE_REQUIRE_TOOLS").is_none(),
        "{missing} is not installed"
    );
    eprintln!("skipped: {missing} is not installed");
    false
}

fn run(folder: &Path, command: &str) -> Output {
    let mut words = command.split_whitespace();
    let program = words.next().unwrap();
    let program = if program.starts_with("./") { folder.join(program) } else { program.into() };
    Command::new(program).args(words).current_dir(folder).output().unwrap()
}

/// The output of a command that must succeed.
fn succeed(folder: &Path, command: &str, about: &str) -> String {
    let Output { status, stdout, stderr } = run(folder, command);
    let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(status.success(), "`{command}` failed on {about}\n{out}{err}");
    out
}
