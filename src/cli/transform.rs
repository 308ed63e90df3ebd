//! The `check` command, and the arguments that name a transformation.

use super::explore::Search;
use super::model::Reader;
use super::output::{self, Answer};
use super::verify::{DiagramOption, PropertyOption};
use reglue::check::{self, Goal, Settings, Verdict};
use reglue::evidence::{self, Evidence};
use reglue::model::Format;
use reglue::transform::{self, Bindings, Stage, Transformation};
use reglue::{Budget, Diagnostic, Result, Severity};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Check that a transformation preserves a property: for all models, or else for one
    #[command(after_help = "Examples:\n  reglue check pad --formula deadlock_free\n  \
        reglue check split_composite --property models/lock.mcf --model models/lock.slco")]
    Check(Box<Check>),
}

#[derive(clap::Args)]
pub(super) struct Check {
    /// A .rules file, or the name of a built-in transformation
    #[arg(required_unless_present = "before")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    property: PropertyOption,
    /// With no property: the actions that need not be preserved
    #[arg(long, value_name = "a,b")]
    hide: Vec<String>,
    /// Check the application conditions on this model, and explore it if nothing cheaper decides
    #[arg(long, group = "given")]
    model: Option<PathBuf>,
    /// In place of rules: a model before it was edited by hand
    #[arg(
        long,
        value_name = "MODEL",
        group = "given",
        requires = "after",
        conflicts_with = "rules"
    )]
    before: Option<PathBuf>,
    /// The same model after the edit
    #[arg(long, value_name = "MODEL", requires = "before")]
    after: Option<PathBuf>,
    /// Also fail if no rule matches, or if the property does not hold in the model to begin with
    #[arg(long, requires = "given")]
    require_holds: bool,
    /// If the rule check fails, write a small model that the transformation breaks; the extension chooses the format
    #[arg(long, value_name = "FILE", conflicts_with = "before")]
    witness: Option<PathBuf>,
    /// How long to spend on explaining a failed rule check and searching for such a model; 0 for not at all
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = super::options::seconds)]
    evidence: Duration,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    reader: Reader,
    #[command(flatten)]
    diagram: DiagramOption,
    #[command(flatten)]
    search: Search,
}

/// Which transformation of a file to use, and how.
#[derive(clap::Args)]
pub(super) struct Choice {
    /// The transformation to use, if the file has several
    #[arg(long, value_name = "NAME")]
    transformation: Option<String>,
    /// Give a parameter a value
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    set: Vec<(String, String)>,
    /// Apply a rule to this process of a network, by name or position
    #[arg(long, value_name = "RULE=PROCESS", value_parser = pair)]
    bind: Vec<(String, String)>,
}

fn pair(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .filter(|(_, value)| !value.trim().is_empty())
        .ok_or("expected a name, `=` and a value")?;
    Ok((name.trim().trim_start_matches('$').to_owned(), value.trim().to_owned()))
}

impl Choice {
    /// Reads the transformation, and prints its warnings.
    pub(super) fn read(&self, rules: &Path) -> Result<Transformation> {
        self.read_as(rules, false)
    }

    /// The same; if `plain`, with the states that both patterns have as glue.
    pub(super) fn read_as(&self, rules: &Path, plain: bool) -> Result<Transformation> {
        let (library, name) = (transform::read(rules)?, self.transformation.as_deref());
        let settings = self.set.iter().cloned().collect();
        let transformation = if plain {
            library.plain(name, &settings)
        } else {
            library.transformation(name, &settings)
        }?;
        output::warn(&transformation.warnings);
        Ok(transformation)
    }

    pub(super) fn bindings(&self) -> Bindings {
        self.bind.iter().cloned().collect()
    }
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        match self {
            Command::Check(check) => check.run(budget),
        }
    }
}

impl Check {
    fn run(self, budget: &Budget) -> Result<Answer> {
        let transformation =
            self.rules.as_deref().map(|rules| self.choice.read(rules)).transpose()?;
        for stage in transformation.iter().flat_map(|transformation| &transformation.stages) {
            if let Stage::Rules(system) = stage {
                output::warn(&evidence::flaws(system));
            }
        }
        let goal = Goal::new(self.property.read()?, self.hide.iter().collect())?;
        let settings = Settings {
            search: self.search.options()?,
            bindings: self.choice.bindings(),
            require_holds: self.require_holds,
        };
        let models = [&self.model, &self.before, &self.after]
            .into_iter()
            .flatten()
            .map(|path| self.reader.read(path, budget));
        let found = match (&transformation, &models.collect::<Result<Vec<_>>>()?[..]) {
            (Some(transformation), []) => check::for_all_models(transformation, &goal, budget)?,
            (Some(transformation), [model]) => {
                check::for_model(transformation, &goal, model, &settings, budget)?
            }
            (None, [before, after]) => check::for_edit(before, after, &goal, &settings, budget)?,
            _ => unreachable!("clap allows no other combination"),
        };
        output::warn(
            found
                .stages
                .iter()
                .flat_map(|stage| &stage.report)
                .flat_map(|report| &report.notes)
                .chain(&found.warnings),
        );
        self.diagram.write(found.reverification.as_ref().and_then(|explored| explored.run()))?;
        let evidence = self.gather(&found, budget)?;
        Ok(Answer::new(
            if self.require_holds {
                found.is_preserved_in_earnest()
            } else {
                found.verdict == Verdict::Preserved
            },
            &evidence,
        ))
    }

    /// Gathers the evidence, and writes the witness if that is asked for.
    fn gather<'a>(&self, found: &'a check::Check<'a>, budget: &Budget) -> Result<Evidence<'a>> {
        // There is a verdict now, which no limit may take away.
        super::watch::stop();
        let settings = evidence::Settings {
            always_search: self.witness.is_some(),
            format: self.witness.as_deref().and_then(Format::of),
        };
        let evidence = match self.evidence {
            Duration::ZERO => Evidence::none(found),
            time => Evidence::gather(found, &settings, &budget.within(time)),
        };
        if let Some(path) = &self.witness {
            let note = match &evidence.witness {
                Some(witness) => format!("the witness is in {}", witness.write(path)?.display()),
                None if evidence.searched && settings.format.is_some() => format!(
                    "{} is not written, since no witness was found in that format; a name without an extension allows any",
                    path.display()
                ),
                None => format!("{} is not written, since there is no witness", path.display()),
            };
            output::warn([&Diagnostic::new(Severity::Note, note)]);
        }
        Ok(evidence)
    }
}
