//! The arguments that name a model and say how to read it.

use super::output;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use reglue::model::{Format, Model, Reading, Silent};
use reglue::{Budget, Result};
use std::path::{Path, PathBuf};

/// How to read the models that a command is given.
#[derive(clap::Args)]
pub(super) struct Reader {
    /// The labels of .aut files that are silent [default: tau,i]
    #[arg(long, value_name = "LABELS")]
    silent: Vec<String>,
    /// The format of a model whose name does not tell, such as `-` [default for `-`: aut]
    #[arg(long, value_name = "FORMAT", value_parser = format())]
    read_as: Option<Format>,
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["slco", "slcotxt", "aut", "exp"]).try_map(|extension| {
        Format::of(&Path::new("model").with_extension(extension)).ok_or("not a format")
    })
}

impl Reader {
    /// Reads a model, and prints its warnings.
    pub(super) fn read(&self, path: &Path, budget: &Budget) -> Result<Model> {
        let reading = Reading { format: self.read_as, silent: Silent::only(&self.silent) };
        let model = Model::read_with(path, &reading, budget)?;
        output::warn(model.warnings());
        Ok(model)
    }
}

/// The one model that a command works on.
#[derive(clap::Args)]
pub(super) struct ModelFile {
    /// A .slco, .slcotxt, .aut or .exp file, or `-` for standard input
    #[arg(value_name = "MODEL")]
    pub(super) path: PathBuf,
    #[command(flatten)]
    reader: Reader,
}

impl ModelFile {
    /// Reads the model, and prints its warnings.
    pub(super) fn read(&self, budget: &Budget) -> Result<Model> {
        self.reader.read(&self.path, budget)
    }
}
