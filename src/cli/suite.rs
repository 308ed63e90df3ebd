//! The `test` and `list` commands.

use super::explore::Search;
use super::output::{self, Answer};
use reglue::suite::{self, Selection};
use reglue::{Budget, Result};
use std::num::NonZero;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Run every `expect` line in a library of transformations
    #[command(after_help = "Example: reglue test transformations --filter pad --junit results.xml")]
    Test {
        /// A folder, searched for .rules files, or one such file
        #[arg(value_name = "DIR", default_value = ".")]
        path: PathBuf,
        /// Only the transformations whose name contains this
        #[arg(long, value_name = "TEXT")]
        filter: Option<String>,
        /// Only share I of N, to spread the work over several jobs
        #[arg(long, value_name = "I/N", value_parser = shard)]
        shard: Option<(NonZero<usize>, NonZero<usize>)>,
        /// Also write the results as JUnit XML
        #[arg(long, value_name = "FILE.xml")]
        junit: Option<PathBuf>,
        /// Also print an annotation for each failure, for GitHub Actions
        #[arg(long)]
        github: bool,
        #[command(flatten)]
        search: Search,
    },
    /// List the built-in transformations, or print one
    #[command(after_help = "Example: reglue list sync_to_async")]
    List {
        /// The transformation whose source to print
        name: Option<String>,
    },
}

fn shard(text: &str) -> std::result::Result<(NonZero<usize>, NonZero<usize>), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(share, shares)| share.trim().parse().ok().zip(shares.trim().parse().ok()));
    numbers
        .filter(|(share, shares)| share <= shares)
        .ok_or("expected a share from 1/N to N/N, such as 2/4")
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        match self {
            Command::List { name } => Ok(Answer::new(true, &suite::catalogue(name.as_deref())?)),
            Command::Test { path, filter, shard, junit, github, search } => {
                let results =
                    suite::run(&path, &Selection { filter, shard }, &search.options()?, budget)?;
                output::warn(&results.warnings);
                results.github_annotations().filter(|_| github).for_each(output::tell);
                junit
                    .map(|path| reglue_base::write_whole(&path, |out| results.write_junit(out)))
                    .transpose()?;
                Ok(Answer::new(results.failures().next().is_none(), &results)
                    .unless(results.error()))
            }
        }
    }
}
