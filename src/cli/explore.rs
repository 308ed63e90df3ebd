//! The `explore` command, and the options of every command that explores.

use super::model::ModelFile;
use super::output::Answer;
use reglue::explore::{self, Engine, Options};
use reglue::model::{Format, Model};
use reglue::trace::RuntimeError;
use reglue::{Budget, Result};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Count a model's states, transitions and deadlocks, and write its LTS
    #[command(after_help = "Example: reglue explore models/lock.slco -o lock.aut")]
    Explore {
        #[command(flatten)]
        model: ModelFile,
        /// Write the reachable states as an .aut or .aut.gz file
        #[arg(short, long, value_name = "OUT.aut")]
        output: Option<PathBuf>,
        #[command(flatten)]
        search: Search,
    },
}

/// How to explore.
#[derive(clap::Args)]
pub(super) struct Search {
    /// Where to explore
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineName,
    #[command(flatten)]
    ranks: super::cluster::Ranks,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    Auto,
    Cpu,
    Gpu,
}

impl Search {
    pub(super) fn options(&self) -> Result<Options> {
        let mut options = Options::from(match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Cpu => Engine::Cpu,
            EngineName::Gpu => Engine::Gpu,
        });
        options.cluster = self.ranks.cluster()?;
        Ok(options)
    }
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        let Command::Explore { model, output, search } = self;
        output.iter().try_for_each(|path| Format::Aut.check_name(path))?;
        let (model, options) = (model.read(budget)?, search.options()?);
        let searched = match output {
            None => explore::count(&model, &options, budget)?,
            Some(path) => match explore::build(&model, &options, budget)? {
                Ok((size, lts)) => Model::from(lts).write(&path).map(|()| Ok(size))?,
                Err(error) => Err(error),
            },
        };
        Ok(match searched {
            Ok(size) => Answer::new(true, &size),
            Err(error) => Answer::new(false, &RuntimeError::new(&model, &error)),
        })
    }
}
