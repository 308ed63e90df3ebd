//! The `init` command.

use super::output::Answer;
use reglue::Result;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Start a project: a model, its properties, a transformation and a CI workflow
    #[command(after_help = "Example: reglue init shop")]
    Init {
        /// Where to write them; no file is overwritten
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
}

impl Command {
    pub(super) fn run(self) -> Result<Answer> {
        let Command::Init { folder } = self;
        Ok(Answer::new(true, &reglue::init::init(&folder)?))
    }
}
