//! The `explain` command.

use super::apply::Steered;
use super::explore::Search;
use super::model::Reader;
use super::output::{self, Answer};
use super::verify::PropertyOption;
use reglue::check::Goal;
use reglue::explain::{Page, Question, Settings};
use reglue::{Budget, Result};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write a page that shows the rules, the rewriting and the check, step by step in pictures
    #[command(after_help = "Examples:\n  \
        reglue explain double_step --formula deadlock_free --model models/detours.aut -o double_step.html\n  \
        reglue explain split_composite --property models/lock.mcf --model models/lock.slco -o lock.html")]
    Explain(Box<Explain>),
}

#[derive(clap::Args)]
#[command(
    mut_arg("plain", |plain| plain.conflicts_with_all(["property", "formula", "hide"])),
    mut_arg("at", |at| at.requires("model"))
)]
pub(super) struct Explain {
    /// A .rules file, or the name of a built-in transformation
    rules: PathBuf,
    #[command(flatten)]
    property: PropertyOption,
    /// With no property: the actions that need not be preserved
    #[arg(long, value_name = "a,b")]
    hide: Vec<String>,
    /// Also show the rules at work on this model
    #[arg(long)]
    model: Option<PathBuf>,
    /// Where to write the page
    #[arg(short, long, value_name = "OUT.html")]
    output: PathBuf,
    /// Also write each picture into this folder, as SVG and as TikZ
    #[arg(long, value_name = "DIR")]
    pictures: Option<PathBuf>,
    /// If the rule check fails, how long to search for a model that the transformation breaks
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = super::options::seconds)]
    evidence: Duration,
    #[command(flatten)]
    steered: Steered,
    #[command(flatten)]
    reader: Reader,
    #[command(flatten)]
    search: Search,
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        let Command::Explain(asked) = self;
        let (transformation, steering) = asked.steered.read(&asked.rules)?;
        let goal = Goal::new(asked.property.read()?, asked.hide.iter().collect())?;
        let model = asked.model.map(|path| asked.reader.read(&path, budget)).transpose()?;
        let question =
            Question { transformation: &transformation, goal: &goal, model: model.as_ref() };
        let settings =
            Settings { steering, search: asked.search.options()?, evidence: asked.evidence };
        let page = Page::new(&question, &settings, budget)?;
        output::warn(&page.warnings);
        page.write(&asked.output, asked.pictures.as_deref())?;
        Ok(Answer::new(true, &page))
    }
}
