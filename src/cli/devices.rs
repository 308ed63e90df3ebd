//! The `devices` command.

use super::output::Answer;
use reglue::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the devices on which `--engine gpu` can explore
    #[command(after_help = "Example: reglue devices")]
    Devices,
}

impl Command {
    pub(super) fn run(self) -> Result<Answer> {
        let found = reglue::devices::list()?;
        Ok(Answer::new(!found.devices.is_empty(), &found))
    }
}
