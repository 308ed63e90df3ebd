//! The `lint` command.

use super::output::{self, Answer};
use reglue::{Budget, Result, lint};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Find likely mistakes in rules, models and properties, and the critical pairs of rules
    #[command(
        after_help = "Examples:\n  reglue lint double_step\n  reglue lint models/untidy.slco"
    )]
    Lint {
        /// .rules, .slco, .slcotxt, .mcf, .exp and .aut files, folders of them, built-in transformations, or `-` for rules, SLCO or properties on standard input
        #[arg(value_name = "FILE", required = true)]
        paths: Vec<PathBuf>,
    },
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        let Command::Lint { paths } = self;
        let report = lint::run(&paths, budget)?;
        report.errors().for_each(output::tell);
        Ok(Answer::new(report.warning_count() == 0, &report).unless(report.errors().next()))
    }
}
