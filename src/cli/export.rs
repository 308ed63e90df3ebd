//! The `export` commands.

use super::output::Answer;
use reglue::{Budget, Result};

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _budget: &Budget) -> Result<Answer> {
        match self {}
    }
}
