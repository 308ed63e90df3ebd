//! Handing a model to other tools: as their input, as pictures, as Java, or as traces to test with.

use crate::explore::Options;
use crate::model::Model;
use crate::trace::{Mover, Run, RuntimeError, Stepper, program_for_steps};
use reglue_base::{Budget, Diagnostic, Drafts, Result, is_standard_stream, write_whole};
use reglue_export::{Claims, cover, draw, java, pictures};
use reglue_logic::Properties;
use reglue_slco::Model as Slco;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// A result, or the runtime error that exploring the model reached.
pub type Explored<T> = std::result::Result<T, Box<RuntimeError>>;

/// What a model is exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    /// For SPIN, with the same states and transitions
    Promela,
    /// For the mCRL2 toolset, strongly bisimilar
    Mcrl2,
    /// For NuSMV and nuXmv
    Smv,
    /// A picture, for Graphviz
    Dot,
    /// A picture
    Svg,
    /// A Java 17 program
    Java,
}

/// What a picture shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// The objects of an SLCO model and their channels
    Objects,
    /// Each state machine, or each process of a network
    Machines,
    /// The LTS, if it is small
    States,
}

/// What to export besides the model.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// For Promela, invariants; for SMV, CTL.
    pub properties: Option<Properties>,
    /// For pictures. The default is the objects and then the machines.
    pub view: Option<View>,
}

/// An exported model.
#[derive(Clone, Debug)]
pub struct Exported {
    /// Its text.
    pub content: Content,
    /// Where it differs from the model.
    pub warnings: Vec<Diagnostic>,
}

/// The text of an exported model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// One file, of any name.
    File(String),
    /// Files of a folder, by name.
    Folder(Vec<(String, String)>),
}

impl Content {
    /// Writes the file, or the files into the folder, at `path`. Returns the files.
    pub fn write(&self, path: &Path) -> Result<Vec<PathBuf>> {
        match self {
            Content::File(text) => {
                write_whole(path, |out| out.write_all(text.as_bytes())).map(|()| vec![path.into()])
            }
            Content::Folder(_) if is_standard_stream(path) => {
                Err(Diagnostic::error("several files cannot go to standard output").into())
            }
            Content::Folder(files) => {
                std::fs::create_dir_all(path).map_err(|cause| {
                    Diagnostic::error(format!("cannot make the folder {}: {cause}", path.display()))
                })?;
                let mut drafts = Drafts::default();
                for (name, text) in files {
                    drafts.write(&path.join(name), |out| out.write_all(text.as_bytes()))?;
                }
                drafts.publish()?;
                Ok(files.iter().map(|(name, _)| path.join(name)).collect())
            }
        }
    }
}

/// Exports a model. What the target cannot express is refused.
pub fn export(
    model: &Model,
    target: Target,
    settings: &Settings,
    budget: &Budget,
) -> Result<Explored<Exported>> {
    let is_picture = matches!(target, Target::Dot | Target::Svg);
    if settings.properties.is_some() && !matches!(target, Target::Promela | Target::Smv) {
        return Err(Diagnostic::error("only the Promela and SMV exports carry properties").into());
    }
    if settings.view.is_some() && !is_picture {
        return Err(Diagnostic::error("only the dot and SVG exports have views").into());
    }
    let plain = |content| Exported { content, warnings: Vec::new() };
    if is_picture {
        let graphs = match graphs(model, settings.view, budget)? {
            Ok(graphs) => graphs,
            Err(error) => return Ok(Err(error)),
        };
        let text = if target == Target::Dot { draw::dot(&graphs) } else { draw::svg(&graphs)? };
        return Ok(Ok(plain(Content::File(text))));
    }
    let slco = model.as_slco().ok_or_else(|| {
        Diagnostic::error("only an SLCO model has this export")
            .help("an LTS or a network can be exported to dot and svg")
    })?;
    let bound = settings
        .properties
        .as_ref()
        .map(|properties| crate::verify::bind(model, properties))
        .transpose()?;
    let predicates: Vec<_> =
        bound.iter().flat_map(|bound| &bound.predicates).map(|each| each.expr.clone()).collect();
    let claims = bound
        .as_ref()
        .map(|bound| Claims { properties: &bound.properties, predicates: &predicates });
    let written = match target {
        Target::Promela => reglue_export::promela(slco, claims)?,
        Target::Smv => reglue_export::smv(slco, claims)?,
        Target::Mcrl2 => reglue_export::mcrl2(slco)?,
        _ => {
            return Ok(Ok(plain(Content::Folder(
                java::generate(slco)?.map(|file| (file.name, file.text)).into(),
            ))));
        }
    };
    Ok(Ok(Exported { content: Content::File(written.text), warnings: written.warnings }))
}

fn graphs(
    model: &Model,
    view: Option<View>,
    budget: &Budget,
) -> Result<Explored<Vec<draw::Graph>>> {
    Ok(Ok(match (model, view) {
        (_, Some(View::States)) | (Model::Lts(..), None | Some(View::Machines)) => {
            match model.to_lts(&Options::default(), budget)? {
                Ok(lts) => vec![pictures::lts("the LTS", &lts)?],
                Err(error) => return Ok(Err(RuntimeError::new(model, &error).into())),
            }
        }
        (Model::Slco(slco), _) => {
            let objects = (view != Some(View::Machines)).then(|| pictures::objects(slco.syntax()));
            let machines = (view != Some(View::Objects)).then(|| pictures::machines(slco.syntax()));
            objects.into_iter().chain(machines.into_iter().flatten()).collect()
        }
        (Model::Network(network, _), None | Some(View::Machines)) => {
            let each =
                network.processes.iter().map(|process| pictures::lts(&process.name, &process.lts));
            each.collect::<std::result::Result<_, _>>()?
        }
        _ => return Err(Diagnostic::error("only an SLCO model has objects").into()),
    }))
}

/// Traces that take every transition of a model that can be taken.
#[derive(Clone, Debug, Serialize)]
pub struct Coverage {
    /// How many transitions the machines of all objects have; for a network or an LTS, how many the LTS has.
    pub transitions: usize,
    /// How many of those the traces take to their end.
    pub covered: usize,
    /// The others, each with its first statement that can never fire.
    pub never_fire: Vec<Mover>,
    /// Runs from the initial state.
    pub traces: Vec<Run>,
}

/// Finds a small set of traces that covers a model.
pub fn cover(model: &Model, options: &Options, budget: &Budget) -> Result<Explored<Coverage>> {
    let found = match model.as_slco() {
        Some(slco) => cover::statements(slco, options, budget)?.map(|(paths, untaken)| {
            let machines = (0..slco.layout().instances.len())
                .map(|instance| machine(slco, instance).transitions.len());
            (
                paths,
                machines.sum(),
                untaken.into_iter().map(|each| untaken_transition(slco, each)).collect(),
            )
        }),
        None => match model.to_lts(options, budget)? {
            Err(error) => Err(error),
            Ok(lts) => {
                let (paths, taken) = cover::edges(&lts, budget)?;
                let process = match model {
                    Model::Lts(_, origin) => origin.process_name(),
                    _ => "state".into(),
                };
                let missed = lts.transitions().zip(taken).filter(|(_, taken)| !taken).map(
                    |((source, edge), _)| Mover {
                        machine: process.clone(),
                        from: source.to_string(),
                        to: edge.target.to_string(),
                        statement: Some(lts.labels().name(edge.label).into()),
                        ..Mover::default()
                    },
                );
                Ok((paths, lts.edges().len(), missed.collect::<Vec<_>>()))
            }
        },
    };
    let (paths, transitions, never_fire) = match found {
        Ok(found) => found,
        Err(error) => return Ok(Err(RuntimeError::new(model, &error).into())),
    };
    let program = program_for_steps(model);
    let mut stepper = Stepper::new(model, &program);
    let traces =
        paths.into_iter().map(|path| budget.check_time().map(|()| stepper.run(path.into_iter())));
    let traces = traces.collect::<std::result::Result<_, _>>()?;
    Ok(Ok(Coverage { transitions, covered: transitions - never_fire.len(), never_fire, traces }))
}

fn machine(model: &Slco, instance: usize) -> &reglue_slco::syntax::Machine {
    let instance = &model.layout().instances[instance];
    &model.syntax().classes[instance.class].machines[instance.machine]
}

fn untaken_transition(model: &Slco, untaken: cover::Untaken) -> Mover {
    let transition = &machine(model, untaken.instance).transitions[untaken.transition];
    let statement = transition.statements.get(untaken.statement);
    let place = statement.map_or(&transition.at, |statement| &statement.at).0.as_ref();
    Mover {
        machine: model.layout().instances[untaken.instance].name.clone(),
        from: transition.source.to_string(),
        to: transition.target.to_string(),
        statement: statement.map(ToString::to_string),
        file: place.map(|place| place.source.path().display().to_string()),
        line: place.map(|place| place.line()),
        rule: transition.rule.clone(),
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Coverage { transitions, covered, never_fire, traces } = self;
        let steps: usize = traces.iter().map(|trace| trace.steps.len()).sum();
        writeln!(
            f,
            "covered {covered} of {transitions} transitions (traces: {}, steps: {steps})",
            traces.len()
        )?;
        for Mover { machine, from, to, statement, file, line, .. } in never_fire {
            write!(f, "never fires: {machine}: {from} -> {to}")?;
            statement.iter().try_for_each(|statement| write!(f, ", at `{statement}`"))?;
            file.iter().zip(line).try_for_each(|(file, line)| write!(f, " ({file}:{line})"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
