//! Models of every format, behind one type.

use reglue_base::{Budget, Diagnostic, Result, Source};
use reglue_explore::{Options, Program, Searched};
use reglue_lts::{Lts, Network, Process, aut, exp};
use reglue_slco::syntax::Dialect;
use std::borrow::Cow;
use std::path::Path;

pub use reglue_lts::{Origin, Silent};
pub use reglue_slco::Model as Slco;

/// A model of a concurrent system.
#[derive(Clone, Debug)]
pub enum Model {
    /// State machines with data and channels: `.slco` or `.slcotxt`.
    Slco(Box<Slco>),
    /// LTSs under synchronisation laws: `.exp`.
    Network(Network, Origin),
    /// One LTS: `.aut` or `.aut.gz`.
    Lts(Lts, Origin),
}

/// The format of a model's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// SLCO in one of its versions.
    Slco(Dialect),
    /// A network.
    Exp,
    /// An LTS.
    Aut,
}

impl Format {
    /// What a file in this format is called.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Slco(_) => "slco",
            Format::Exp => "exp",
            Format::Aut => "aut",
        }
    }

    /// Refuses the name of an output if it says another format. It may say another version of SLCO.
    pub fn check_name(self, path: &Path) -> Result<()> {
        if Format::of(path).is_none_or(|named| named.extension() == self.extension()) {
            return Ok(());
        }
        let message = format!("the name {} is for another format", path.display());
        Err(Diagnostic::error(message)
            .help(format!("this is written as .{}", self.extension()))
            .into())
    }

    /// The format that a file's name stands for, in any case.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        if name.ends_with(".aut") || name.ends_with(".aut.gz") {
            Some(Format::Aut)
        } else if name.ends_with(".exp") {
            Some(Format::Exp)
        } else {
            Dialect::of(path).map(Format::Slco)
        }
    }
}

/// How to read a model.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The format of a file whose name does not tell. Standard input is otherwise an LTS.
    pub format: Option<Format>,
    /// The labels of `.aut` files that are silent.
    pub silent: Silent,
}

impl Model {
    /// Reads a file in the format that its name says.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(path.as_ref(), &Reading::default(), &Budget::default())
    }

    /// Reads a file, or standard input if the path is `-`.
    pub fn read_with(path: &Path, reading: &Reading, budget: &Budget) -> Result<Self> {
        let piped = reglue_base::is_standard_stream(path);
        let text = || Source::read(path);
        match Format::of(path).or(reading.format).or(piped.then_some(Format::Aut)) {
            Some(Format::Slco(dialect)) => Ok(Slco::parse_as(&text()?, dialect)?.into()),
            Some(Format::Exp) => exp::parse(&text()?, &reading.silent, budget)
                .map(|(network, origin)| Model::Network(network, origin)),
            Some(Format::Aut) => aut::read(path, &reading.silent, budget)
                .map(|(lts, origin)| Model::Lts(lts, origin)),
            None => Err(Diagnostic::error(format!("cannot tell the format of {}", path.display()))
                .help("a model's name ends in .slco, .slcotxt, .aut, .aut.gz or .exp")
                .into()),
        }
    }

    /// Its own format.
    pub fn format(&self) -> Format {
        match self {
            Model::Slco(model) => Format::Slco(model.syntax().dialect),
            Model::Network(..) => Format::Exp,
            Model::Lts(..) => Format::Aut,
        }
    }

    /// What may not mean what its author thinks.
    pub fn warnings(&self) -> &[Diagnostic] {
        match self {
            Model::Slco(model) => model.warnings(),
            Model::Network(_, origin) | Model::Lts(_, origin) => &origin.warnings,
        }
    }

    /// The model, if it is in SLCO.
    pub fn as_slco(&self) -> Option<&Slco> {
        match self {
            Model::Slco(model) => Some(model),
            _ => None,
        }
    }

    /// Its meaning, for the explorer. An LTS is a network of one process.
    pub fn program(&self) -> Cow<'_, Program> {
        match self {
            Model::Slco(model) => Cow::Borrowed(model.program()),
            Model::Network(network, _) => Cow::Owned(Program::from_network(network)),
            Model::Lts(lts, origin) => {
                let alone = Process { name: origin.process_name(), lts: lts.clone() };
                Cow::Owned(Program::from_network(&alone.into()))
            }
        }
    }

    /// Its LTS, or the runtime error that exploring it reaches. An LTS is lent as it is, unreachable states included.
    pub fn to_lts(&self, options: &Options, budget: &Budget) -> Result<Searched<Cow<'_, Lts>>> {
        if let Model::Lts(lts, _) = self {
            return Ok(Ok(Cow::Borrowed(lts)));
        }
        let space = reglue_explore::build(&self.program(), &[], options, budget)?;
        Ok(space.map(|space| Cow::Owned(space.lts)))
    }

    /// Writes it in its own format; SLCO in the version that the file's name says, if it says one.
    ///
    /// A network's components go beside it, as `STEM.N.aut`.
    pub fn write(&self, path: &Path) -> Result<()> {
        self.format().check_name(path)?;
        match self {
            Model::Slco(model) => {
                let text =
                    model.syntax().print(Dialect::of(path).unwrap_or(model.syntax().dialect))?;
                reglue_base::write_whole(path, |out| out.write_all(text.as_bytes()))
            }
            Model::Network(network, origin) => exp::save(network, path, &origin.files).map(drop),
            Model::Lts(lts, _) => aut::save(lts, path),
        }
    }

    /// As [`Model::write`], but SLCO keeps the comments and layout of all that it shares with `original`.
    pub fn write_like(&self, original: &Model, path: &Path) -> Result<()> {
        let Some((new, old)) = self.as_slco().zip(original.as_slco()) else {
            return self.write(path);
        };
        self.format().check_name(path)?;
        let text = new.print_like(old, Dialect::of(path).unwrap_or(new.syntax().dialect))?;
        reglue_base::write_whole(path, |out| out.write_all(text.as_bytes()))
    }

    /// What [`Model::write_like`] would change in the file of `original`, as a unified diff.
    pub fn diff(&self, original: &Model) -> Result<String> {
        let texts = self
            .as_slco()
            .zip(original.as_slco())
            .and_then(|(new, old)| Some((new, old, old.source()?)));
        let (new, old, source) = texts.ok_or_else(|| {
            Diagnostic::error("only a model that was read from SLCO text has a diff")
                .help("the states of an LTS are numbered anew; `--step` tells what changes")
        })?;
        Ok(crate::diff::unified(source, &new.print_like(old, old.syntax().dialect)?))
    }
}

impl From<Slco> for Model {
    fn from(model: Slco) -> Self {
        Model::Slco(Box::new(model))
    }
}

impl From<Network> for Model {
    fn from(network: Network) -> Self {
        Model::Network(network, Origin::default())
    }
}

impl From<Lts> for Model {
    fn from(lts: Lts) -> Self {
        Model::Lts(lts, Origin::default())
    }
}
