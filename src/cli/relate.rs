//! The `compare` and `reduce` commands.

use super::explore::Search;
use super::model::{ModelFile, Reader};
use super::output::{self, Answer};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use reglue::model::{Format, Model};
use reglue::relate::{self, Settings};
use reglue::{Budget, Relation, Result};
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Decide whether two models behave alike, and if not, say how they differ
    #[command(
        after_help = "Example: reglue compare models/producer_consumer.slco models/buffered.slco --hide comm,send,receive"
    )]
    Compare {
        /// A .slco, .slcotxt, .aut or .exp file, or `-` for standard input
        a: PathBuf,
        /// Another
        b: PathBuf,
        /// What counts as alike; `traces` asks whether B's weak traces are among A's
        #[arg(long, default_value = "dpbranching", value_parser = relation(&Relation::ALL))]
        relation: Relation,
        #[command(flatten)]
        view: View,
        #[command(flatten)]
        reader: Reader,
    },
    /// Find the least LTS that behaves as a model does
    #[command(
        after_help = "Example: reglue reduce models/broadcast/system.exp --hide plan,note -o least.aut"
    )]
    Reduce {
        /// What counts as alike
        #[arg(long, default_value = "dpbranching", value_parser = relation(&Relation::ALL[1..]))]
        relation: Relation,
        /// Write the result as an .aut or .aut.gz file
        #[arg(short, long, value_name = "OUT.aut")]
        output: Option<PathBuf>,
        #[command(flatten)]
        view: View,
        #[command(flatten)]
        model: ModelFile,
    },
}

#[derive(clap::Args)]
pub(super) struct View {
    /// Make these actions silent; a bare name stands for that action with any arguments
    #[arg(long, value_name = "ACTIONS")]
    hide: Vec<String>,
    #[command(flatten)]
    search: Search,
}

impl View {
    fn settings(&self, relation: Relation) -> Result<Settings> {
        Ok(Settings { relation, hide: self.hide.iter().collect(), search: self.search.options()? })
    }
}

fn relation(allowed: &'static [Relation]) -> impl TypedValueParser<Value = Relation> {
    let keywords = allowed.iter().map(|relation| PossibleValue::new(relation.keyword()));
    PossibleValuesParser::new(keywords).try_map(|word| {
        allowed.iter().copied().find(|relation| relation.keyword() == word).ok_or("not a relation")
    })
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        match self {
            Command::Compare { a, b, relation, view, reader } => {
                let (a, b) = (reader.read(&a, budget)?, reader.read(&b, budget)?);
                Ok(match relate::compare(a, b, &view.settings(relation)?, budget)? {
                    Ok(comparison) => {
                        output::warn(&comparison.warnings);
                        Answer::new(comparison.related(), &comparison)
                    }
                    Err(error) => Answer::new(false, &error),
                })
            }
            Command::Reduce { model, relation, output, view } => {
                output.iter().try_for_each(|path| Format::Aut.check_name(path))?;
                match relate::reduce(model.read(budget)?, &view.settings(relation)?, budget)? {
                    Ok(reduction) => {
                        output::warn(&reduction.warnings);
                        let answer = Answer::new(true, &reduction);
                        output.map_or(Ok(()), |path| Model::from(reduction.lts).write(&path))?;
                        Ok(answer)
                    }
                    Err(error) => Ok(Answer::new(false, &error)),
                }
            }
        }
    }
}
