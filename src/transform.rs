//! Reading transformations, and applying them to models.
//!
//! ```
//! use reglue::model::Model;
//! use reglue::transform::{self, Bindings, Settings};
//!
//! let pad = transform::read("pad".as_ref())?.transformation(None, &Settings::new())?;
//! let model = Model::from(reglue::Lts::from_iter([(0, "a", 0)]));
//! let applied = transform::apply(&pad, &model, &Bindings::new(), &Default::default())?;
//! let Model::Lts(padded, _) = &applied.model else { panic!("the format stays the same") };
//! assert_eq!(padded.state_count(), 2);
//! # Ok::<(), reglue::Error>(())
//! ```

pub use reglue_rules::network::Bindings;
pub use reglue_rules::{
    Condition, Guide, Library, Pick, Report, RuleSystem, Settings, Stage, Transformation,
};

use crate::language::Language;
use crate::model::{Model, Origin};
use reglue_base::{Budget, Diagnostic, Result, Source};
use reglue_explore::{Options, Program};
use reglue_lts::{Label, Lts, Network, Process};
use reglue_rules::slco::{self, Named};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::borrow::Cow;
use std::fmt;
use std::path::Path;

/// The files of the transformations that come with the program, each under its name.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/transformations.rs"));

/// Reads a `.rules` file or, if there is no file of that name, a built-in transformation.
pub fn read(path: &Path) -> Result<Library> {
    if path.is_file()
        || path == Path::new("-")
        || path.extension().is_some()
        || path.components().count() > 1
    {
        return parse(&Language::Rules.read(path)?);
    }
    built_in(&path.to_string_lossy())
}

/// The file of the built-in transformation that is called `name`.
pub fn built_in(name: &str) -> Result<Library> {
    Library::built_in(name, BUILT_IN).unwrap_or_else(|| {
        let problem =
            Diagnostic::error(format!("there is no file or built-in transformation `{name}`"));
        Err(problem
            .suggest(name, BUILT_IN.iter().map(|(name, _)| *name))
            .help("`reglue list` shows the built-in ones")
            .into())
    })
}

/// Reads the text of a `.rules` file.
pub fn parse(source: &Source) -> Result<Library> {
    Library::parse(source, BUILT_IN)
}

/// A transformed model. Displays and serialises as the report of `reglue apply`.
#[derive(Clone, Debug)]
pub struct Applied<'a> {
    /// The result, in the format of the original.
    pub model: Model,
    /// What each stage found.
    pub stages: Vec<(&'a Stage, Report)>,
}

/// Applies each stage in turn. An application condition that fails is reported, and does not stop it.
pub fn apply<'a>(
    transformation: &'a Transformation,
    model: &Model,
    bindings: &Bindings,
    budget: &Budget,
) -> Result<Applied<'a>> {
    apply_watched(transformation, model, bindings, &mut Guide::default(), |_, _| {}, budget)
}

/// `watch` gets the model before and after each stage, and what `guide` recorded of it.
pub(crate) fn apply_watched<'a>(
    transformation: &'a Transformation,
    model: &Model,
    bindings: &Bindings,
    guide: &mut Guide,
    mut watch: impl FnMut([&Model; 2], Vec<reglue_rules::Scene>),
    budget: &Budget,
) -> Result<Applied<'a>> {
    refuse_unknown_rules(transformation, bindings)?;
    let (mut current, mut stages) = (Cow::Borrowed(model), Vec::new());
    for stage in &transformation.stages {
        let (next, report) =
            apply_guided(stage, &current, bindings, &Named::default(), guide, budget)?;
        watch([&current, &next], std::mem::take(&mut guide.scenes));
        current = Cow::Owned(next);
        stages.push((stage, report));
    }
    Ok(Applied { model: current.into_owned(), stages })
}

pub(crate) fn refuse_unknown_rules(
    transformation: &Transformation,
    bindings: &Bindings,
) -> Result<()> {
    let systems = transformation
        .stages
        .iter()
        .filter_map(|stage| if let Stage::Rules(system) = stage { Some(system) } else { None });
    let rules = systems.flat_map(|system| &system.rules).map(|rule| rule.name.as_str());
    match bindings.keys().find(|name| !rules.clone().any(|rule| rule == *name)) {
        Some(unknown) => Err(Diagnostic::error(format!("there is no rule `{unknown}` to bind"))
            .suggest(unknown, rules)
            .into()),
        None => Ok(()),
    }
}

/// A pass counts as one match if it changed the model.
pub(crate) fn apply_stage(
    stage: &Stage,
    model: &Model,
    bindings: &Bindings,
    named: &Named,
    budget: &Budget,
) -> Result<(Model, Report)> {
    apply_guided(stage, model, bindings, named, &mut Guide::default(), budget)
}

fn apply_guided(
    stage: &Stage,
    model: &Model,
    bindings: &Bindings,
    named: &Named,
    guide: &mut Guide,
    budget: &Budget,
) -> Result<(Model, Report)> {
    budget.report("applying", 0, 0)?;
    match (stage, model) {
        (Stage::Rules(system), Model::Slco(old)) => {
            slco::apply_guided(system, old, named, guide, budget)
                .map(|(new, report)| (new.into(), report))
        }
        (Stage::Pass(pass), Model::Slco(old)) => {
            let (new, renaming) = slco::passes::apply(pass, old)?;
            let report = Report {
                matches: vec![usize::from(new.syntax() != old.syntax())],
                renaming,
                ..Report::default()
            };
            Ok((new.into(), report))
        }
        (Stage::Pass(pass), _) => {
            Err(pass.at.clone().error("this pass applies only to SLCO models").into())
        }
        (Stage::Rules(system), Model::Network(_, origin) | Model::Lts(_, origin)) => {
            refuse_silent_names(system, origin)?;
            let old = as_network(model).expect("it is made of LTSs");
            let (new, report) =
                reglue_rules::network::apply_guided(system, &old, bindings, guide, budget)?;
            let origin = Origin { warnings: Vec::new(), ..origin.clone() };
            let new = if matches!(model, Model::Lts(..)) {
                Model::Lts(as_lts(new, budget)?, origin)
            } else {
                Model::Network(new, origin)
            };
            Ok((new, report))
        }
    }
}

fn refuse_silent_names(system: &RuleSystem, origin: &Origin) -> Result<()> {
    let arrows = system
        .rules
        .iter()
        .flat_map(|rule| rule.arrows())
        .chain(system.processes.iter().flat_map(|process| &process.arrows));
    let in_arrows = arrows.filter_map(|arrow| Some((arrow.action.term()?, &arrow.at)));
    let in_laws =
        system.left_laws.iter().chain(&system.right_laws).map(|law| (&law.result, &law.at));
    let mut named = in_arrows.chain(in_laws);
    Ok(named.try_for_each(|(term, place)| origin.refuse_silent_name(&term.to_string(), place))?)
}

/// An LTS is a network of one process.
pub(crate) fn as_network(model: &Model) -> Option<Cow<'_, Network>> {
    match model {
        Model::Slco(_) => None,
        Model::Network(network, _) => Some(Cow::Borrowed(network)),
        Model::Lts(lts, _) => {
            Some(Cow::Owned(Process { name: "the LTS".into(), lts: lts.clone() }.into()))
        }
    }
}

/// One process whose actions each fire in one way keeps its states and their order.
fn as_lts(mut network: Network, budget: &Budget) -> Result<Lts> {
    if let [process] = &network.processes[..] {
        let labels = process.lts.labels();
        let results: rustc_hash::FxHashMap<&str, &str> = network
            .laws
            .iter()
            .map(|law| (labels.name(law.participants[0].1), law.result.as_str()))
            .collect();
        if results.len() == network.laws.len()
            && labels.iter().all(|(label, name)| label == Label::TAU || results.contains_key(name))
        {
            let renamed: rustc_hash::FxHashMap<String, String> = results
                .into_iter()
                .filter(|(a, b)| a != b)
                .map(|(a, b)| (a.into(), b.into()))
                .collect();
            let lts = network.processes.remove(0).lts;
            return Ok(if renamed.is_empty() {
                lts
            } else {
                lts.relabel(|name| renamed.get(name).map_or(name, String::as_str).to_owned())
            });
        }
    }
    let space =
        reglue_explore::build(&Program::from_network(&network), &[], &Options::default(), budget)?;
    Ok(space.expect("a network raises no errors").lts)
}

/// How often each rule of a stage was applied, or whether a pass changed anything.
pub(crate) fn describe_matches(stage: &Stage, report: &Report) -> String {
    let Stage::Rules(system) = stage else {
        return if report.changed() { "changed the model" } else { "changed nothing" }.into();
    };
    if !report.changed() {
        return "no rule matched".into();
    }
    let counts = system.rules.iter().zip(&report.matches).map(|(rule, count)| {
        format!("{count} match{} of `{}`", if *count == 1 { "" } else { "es" }, rule.name)
    });
    let channels: Vec<String> =
        report.channels.concat().iter().map(|name| format!("`{name}`")).collect();
    let on = if channels.is_empty() {
        String::new()
    } else {
        format!(", replacing {}", channels.join(", "))
    };
    format!("applied {}{on}", counts.collect::<Vec<_>>().join(", "))
}

/// The matches of one stage, for JSON.
pub(crate) fn summarise_matches(stage: &Stage, report: &Report) -> serde_json::Value {
    let mut summary = serde_json::json!({
        "name": stage.name(),
        "matches": report.matches.iter().sum::<usize>(),
        "failed_conditions": report.violations.iter().map(|(condition, _)| condition.to_string()).collect::<Vec<_>>(),
    });
    if let Stage::Rules(system) = stage {
        summary["rules"] = system
            .rules
            .iter()
            .zip(&report.matches)
            .map(|(rule, &count)| (rule.name.clone(), count))
            .collect();
        summary["channels"] = report.channels.concat().into();
    }
    summary
}

impl Applied<'_> {
    /// The application conditions that fail, matches that were left out, and why a rule did not match.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.stages.iter().flat_map(|(_, report)| {
            report.violations.iter().map(|(_, how)| how).chain(&report.notes)
        })
    }
}

impl fmt::Display for Applied<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stages.iter().try_for_each(|(stage, report)| {
            writeln!(f, "{}: {}", stage.name(), describe_matches(stage, report))
        })
    }
}

impl Serialize for Applied<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut object = out.serialize_map(None)?;
        object.serialize_entry(
            "matches",
            &self.stages.iter().flat_map(|(_, report)| &report.matches).sum::<usize>(),
        )?;
        object.serialize_entry(
            "stages",
            &self
                .stages
                .iter()
                .map(|(stage, report)| summarise_matches(stage, report))
                .collect::<Vec<_>>(),
        )?;
        object.end()
    }
}
