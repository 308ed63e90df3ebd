//! The `apply` command, and the arguments that steer a rewriting.

use super::model::ModelFile;
use super::output::{self, Answer};
use super::transform::Choice;
use reglue::explain::Steering;
use reglue::transform::{Applied, Pick, Transformation};
use reglue::{Budget, Result};
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write the transformed model, in the format of the input
    #[command(after_help = "Examples:\n  \
        reglue apply sync_to_async models/producer_consumer.slco -o buffered.slco\n  \
        reglue apply split_composite models/lock.slco --diff\n  \
        reglue apply double_step models/detours.aut --step")]
    Apply(Apply),
}

#[derive(clap::Args)]
pub(super) struct Apply {
    /// A .rules file, or the name of a built-in transformation
    rules: PathBuf,
    #[command(flatten)]
    model: ModelFile,
    /// Where to write it; the components of a network go beside it
    #[arg(short, long, value_name = "OUT", required_unless_present_any = ["step", "diff"])]
    output: Option<PathBuf>,
    /// Tell each candidate match: the condition that it fails, or what it deletes and adds
    #[arg(long)]
    step: bool,
    /// Print the changes to an SLCO model as a unified diff
    #[arg(long, conflicts_with = "step")]
    diff: bool,
    #[command(flatten)]
    steered: Steered,
}

/// A transformation of a file, and which of its matches to apply.
#[derive(clap::Args)]
pub(super) struct Steered {
    /// Take only the matches with a rule's states at these states of the model: s0=3,s2=5 or RULE.s0=PROCESS@3
    #[arg(long, value_name = "PLACE")]
    at: Vec<Pick>,
    /// Textbook double-pushout rewriting: shared states are the glue, and only the dangling and identification conditions apply
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    choice: Choice,
}

impl Steered {
    pub(super) fn read(self, rules: &Path) -> Result<(Transformation, Steering)> {
        let Steered { at: picks, plain, choice } = self;
        Ok((choice.read_as(rules, plain)?, Steering { bindings: choice.bindings(), picks, plain }))
    }
}

/// Displays as the diff alone, so that `patch` can read it.
#[derive(serde::Serialize)]
struct WithDiff<'a> {
    #[serde(flatten)]
    applied: Applied<'a>,
    diff: String,
}

impl fmt::Display for WithDiff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diff)
    }
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        let Command::Apply(Apply { rules, model, output, step, diff, steered }) = self;
        let (transformation, steering) = steered.read(&rules)?;
        let model = model.read(budget)?;
        let write = |applied: &Applied| {
            output::warn(applied.warnings());
            output.iter().try_for_each(|path| applied.model.write_like(&model, path))
        };
        if step {
            let rewriting = steering.record(&transformation, &model, output.is_some(), budget)?;
            write(&rewriting.applied).map(|()| Answer::new(true, &rewriting))
        } else if diff {
            let applied = steering.apply(&transformation, &model, budget)?;
            let diff = applied.model.diff(&model)?;
            write(&applied)?;
            output::tell(applied.to_string().trim_end());
            Ok(Answer::new(true, &WithDiff { applied, diff }))
        } else {
            let applied = steering.apply(&transformation, &model, budget)?;
            write(&applied).map(|()| Answer::new(true, &applied))
        }
    }
}
