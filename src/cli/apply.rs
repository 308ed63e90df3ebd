//! The `apply` command.

use super::model::ModelFile;
use super::output::{self, Answer};
use super::transform::Choice;
use reglue::{Budget, Result, transform};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write the transformed model, in the format of the input
    #[command(
        after_help = "Example: reglue apply sync_to_async models/producer_consumer.slco -o buffered.slco"
    )]
    Apply(Apply),
}

#[derive(clap::Args)]
pub(super) struct Apply {
    /// A .rules file, or the name of a built-in transformation
    rules: PathBuf,
    #[command(flatten)]
    model: ModelFile,
    /// Where to write it; the components of a network go beside it
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    choice: Choice,
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        let Command::Apply(Apply { rules, model, output, choice }) = self;
        let transformation = choice.read(&rules)?;
        let applied =
            transform::apply(&transformation, &model.read(budget)?, &choice.bindings(), budget)?;
        output::warn(applied.warnings());
        applied.model.write(&output)?;
        Ok(Answer::new(true, &applied))
    }
}
