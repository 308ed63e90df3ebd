//! The `export` and `cover` commands.

use super::explore::Search;
use super::model::ModelFile;
use super::output::{self, Answer};
use super::verify::PropertyOption;
use reglue::export::{self, Content, Settings, Target, View};
use reglue::{Budget, Diagnostic, Result};
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write a model for another checker, as a picture, or as a Java program
    #[command(
        after_help = "Example: reglue export models/lock.slco --to promela --property models/lock.mcf -o lock.pml"
    )]
    Export {
        /// What to write
        #[arg(long, value_name = "TARGET")]
        to: Target,
        /// The file to write, or for Java the folder [default: standard output]
        #[arg(short, long, value_name = "OUT", required_if_eq("to", "java"))]
        output: Option<PathBuf>,
        /// What a picture shows [default: the objects and the machines]
        #[arg(long)]
        view: Option<View>,
        #[command(flatten)]
        property: PropertyOption,
        #[command(flatten)]
        model: ModelFile,
    },
    /// Find a few traces that take every transition of a model, and list those that can never fire
    #[command(after_help = "Example: reglue cover models/client_server.slco -o tests.json")]
    Cover {
        /// Write the traces as JSON, which `--format json` also prints
        #[arg(short, long, value_name = "OUT.json")]
        output: Option<PathBuf>,
        #[command(flatten)]
        search: Search,
        #[command(flatten)]
        model: ModelFile,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Report {
    Text { text: String },
    Files { files: Vec<String> },
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Report::Text { text } => f.write_str(text),
            Report::Files { files } => write!(f, "wrote {}", files.join(", ")),
        }
    }
}

fn refuse_overwriting(model: &ModelFile, output: Option<&Path>) -> Result<()> {
    match output.and_then(|path| path.canonicalize().ok()) {
        Some(path) if model.path.canonicalize().is_ok_and(|input| input == path) => {
            Err(Diagnostic::error(format!(
                "the output would replace the model {}",
                model.path.display()
            ))
            .into())
        }
        _ => Ok(()),
    }
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        let (Command::Export { model, output, .. } | Command::Cover { model, output, .. }) = &self;
        refuse_overwriting(model, output.as_deref())?;
        let model = model.read(budget)?;
        match self {
            Command::Export { to, output, view, property, .. } => {
                let exported = match export::export(
                    &model,
                    to,
                    &Settings { properties: property.read()?, view },
                    budget,
                )? {
                    Ok(exported) => exported,
                    Err(error) => return Ok(Answer::new(false, &error)),
                };
                output::warn(&exported.warnings);
                let report = match (output, exported.content) {
                    (None, Content::File(text)) => Report::Text { text },
                    (path, content) => {
                        let files = content.write(&path.unwrap_or_default())?;
                        Report::Files {
                            files: files.iter().map(|file| file.display().to_string()).collect(),
                        }
                    }
                };
                Ok(Answer::new(true, &report))
            }
            Command::Cover { output, search, .. } => {
                let coverage = match export::cover(&model, &search.options()?, budget)? {
                    Ok(coverage) => coverage,
                    Err(error) => return Ok(Answer::new(false, &error)),
                };
                if let Some(path) = output {
                    reglue_base::write_whole(&path, |out| {
                        Ok(serde_json::to_writer_pretty(out, &coverage)?)
                    })?;
                }
                Ok(Answer::new(true, &coverage))
            }
        }
    }
}
