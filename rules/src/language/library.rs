//! A `.rules` file with what it imports, and the transformations that it names.

use super::parameters::Parameters;
use super::syntax::{Body, Definition, Item};
use crate::{Expectation, Pass, Settings, Stage, Transformation};
use reglue_base::{Diagnostic, Error, Location, Result, Severity, Source};
use std::path::PathBuf;

const MAX_IMPORT_DEPTH: usize = 32;
/// Sequences may name sequences, so a short file could otherwise ask for millions of stages.
const MAX_STAGES: usize = 1000;
const MAX_SEQUENCE_DEPTH: usize = 32;

/// The transformations of one file. Its sequences may also name imported and built-in ones.
pub struct Library {
    pub(super) source: Source,
    pub(super) own: Vec<Definition>,
    imported: Vec<Definition>,
    pub(super) built_in: &'static [(&'static str, &'static str)],
}

/// A transformation of a [`Library`], before its parameters have values.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its name, as written.
    pub name: Location,
    /// The comment that stands directly above it.
    pub comment: String,
    /// Its parameters, each with its default.
    pub parameters: Vec<(String, Option<String>)>,
    /// Its `expect` lines.
    pub expectations: Vec<Expectation>,
}

impl Library {
    /// Reads a file and its imports. `built_in` holds further files, each under the name of its transformation.
    pub fn parse(
        source: &Source,
        built_in: &'static [(&'static str, &'static str)],
    ) -> Result<Self> {
        let mut library =
            Library { source: source.clone(), own: Vec::new(), imported: Vec::new(), built_in };
        let mut open = vec![source.path().canonicalize().unwrap_or_default()];
        library.own = library.load(source, &mut open, &mut Vec::new())?;
        let mut problems = Vec::new();
        let names = library.imported.iter().chain(&library.own).map(|definition| &definition.name);
        super::refuse_repeats("a transformation", names, &mut problems);
        if problems.is_empty() { Ok(library) } else { Err(Error::Input(problems)) }
    }

    fn load(
        &mut self,
        source: &Source,
        open: &mut Vec<PathBuf>,
        done: &mut Vec<PathBuf>,
    ) -> Result<Vec<Definition>> {
        let mut definitions = Vec::new();
        for item in super::parse_file(source)? {
            let at = match item {
                Item::Import(at) => at,
                Item::Definition(definition) => {
                    definitions.push(definition);
                    continue;
                }
            };
            let path = source.sibling(at.text());
            let file = path.canonicalize().map_err(|cause| {
                at.clone().error(format!("cannot read {}: {cause}", path.display()))
            })?;
            if open.contains(&file) {
                return Err(at
                    .error("this file imports itself, directly or through others")
                    .into());
            } else if open.len() > MAX_IMPORT_DEPTH {
                return Err(at
                    .error(format!("imports are nested more than {MAX_IMPORT_DEPTH} deep"))
                    .into());
            } else if !done.contains(&file) {
                open.push(file);
                let imported = self.load(&Source::read(&path)?, open, done)?;
                self.imported.extend(imported);
                done.extend(open.pop());
            }
        }
        Ok(definitions)
    }

    /// The transformations that the file itself defines.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        self.own.iter().map(entry).collect()
    }

    /// The transformation called `name`, or else the one that no sequence of the file names.
    pub fn transformation(
        &self,
        name: Option<&str>,
        settings: &Settings,
    ) -> Result<Transformation> {
        let file = self.source.path().display();
        let chosen = match name {
            Some(name) => self.find(name).ok_or_else(|| {
                Diagnostic::error(format!("{file} has no transformation `{name}`"))
                    .suggest(name, self.names())
            })?,
            None => match self
                .own
                .iter()
                .filter(|definition| !self.is_called(definition))
                .collect::<Vec<_>>()[..]
            {
                [only] => only,
                [] => self
                    .own
                    .first()
                    .ok_or_else(|| Diagnostic::error(format!("{file} holds no transformation")))?,
                ref several => {
                    let problem =
                        Diagnostic::error(format!("{file} holds several transformations"));
                    let marked = several.iter().fold(problem, |problem, definition| {
                        problem.mark(definition.name.clone(), "")
                    });
                    return Err(marked.help("pick one with `--transformation NAME`").into());
                }
            },
        };
        let mut transformation = Transformation {
            name: chosen.name.text().to_owned(),
            stages: Vec::new(),
            warnings: Vec::new(),
        };
        self.expand(chosen, settings, 0, &mut transformation)?;
        let errors =
            transformation.warnings.iter().filter(|problem| problem.severity == Severity::Error);
        match errors.cloned().collect::<Vec<_>>() {
            errors if errors.is_empty() => Ok(transformation),
            errors => Err(Error::Input(errors)),
        }
    }

    /// As [`Library::transformation`], but every state that both patterns have is glue, whatever its mark.
    pub fn plain(mut self, name: Option<&str>, settings: &Settings) -> Result<Transformation> {
        self.own.iter_mut().chain(&mut self.imported).for_each(super::plain::mark_shared_states);
        let mut transformation = self.transformation(name, settings)?;
        super::plain::widen_marks(&mut transformation);
        Ok(transformation)
    }

    pub(super) fn find(&self, name: &str) -> Option<&Definition> {
        self.own.iter().chain(&self.imported).find(|definition| definition.name.text() == name)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let defined =
            self.own.iter().chain(&self.imported).map(|definition| definition.name.text());
        defined.chain(self.built_in.iter().map(|(name, _)| *name))
    }

    fn is_called(&self, definition: &Definition) -> bool {
        self.own.iter().any(|caller| match &caller.body {
            Body::Sequence(calls) => {
                calls.iter().any(|call| !call.is_pass && call.name.text() == definition.name.text())
            }
            Body::Rules(_) => false,
        })
    }

    fn expand(
        &self,
        definition: &Definition,
        settings: &Settings,
        depth: usize,
        into: &mut Transformation,
    ) -> Result<()> {
        if depth > MAX_SEQUENCE_DEPTH || into.stages.len() >= MAX_STAGES {
            let limits = format!(
                "a sequence has at most {MAX_STAGES} stages, nested at most {MAX_SEQUENCE_DEPTH} deep"
            );
            return Err(definition
                .name
                .clone()
                .error("this sequence contains itself, or is too long")
                .help(limits)
                .into());
        }
        let parameters = Parameters::new(&definition.name, &definition.parameters, settings)?;
        let calls = match &definition.body {
            Body::Sequence(calls) if calls.is_empty() => {
                return Err(definition.name.clone().error("this sequence is empty").into());
            }
            Body::Sequence(calls) => calls,
            Body::Rules(parts) => {
                let system = super::system::resolve(
                    &definition.name,
                    parts,
                    &parameters,
                    &mut into.warnings,
                );
                into.stages.push(Stage::Rules(Box::new(system)));
                return Ok(());
            }
        };
        for call in calls {
            let (name, settings) = (call.name.text(), parameters.settings(&call.settings)?);
            if call.is_pass && into.stages.len() >= MAX_STAGES {
                let message = format!("a sequence has at most {MAX_STAGES} stages");
                return Err(call.name.clone().error(message).into());
            } else if call.is_pass {
                let pass = Pass { at: call.name.clone(), settings };
                crate::slco::passes::validate_call(&pass)?;
                into.stages.push(Stage::Pass(pass));
            } else if let Some(called) = self.find(name) {
                self.expand(called, &settings, depth + 1, into)?;
            } else if let Some(library) = Self::built_in(name, self.built_in) {
                let library = library?;
                library
                    .find(name)
                    .map_or(Ok(()), |called| library.expand(called, &settings, depth + 1, into))?;
            } else {
                return Err(call
                    .name
                    .clone()
                    .error(format!("there is no transformation `{name}`"))
                    .suggest(name, self.names())
                    .into());
            }
        }
        Ok(())
    }

    /// The built-in file whose transformation is called `name`.
    pub fn built_in(
        name: &str,
        files: &'static [(&'static str, &'static str)],
    ) -> Option<Result<Self>> {
        let (_, text) = files.iter().find(|(known, _)| *known == name)?;
        Some(Self::parse(&Source::new(format!("<built-in>/{name}.rules"), text), files))
    }
}

fn entry(definition: &Definition) -> Result<Entry> {
    let parameters = definition.parameters.iter().map(|(name, default)| {
        (
            name.text().trim_start_matches('$').to_owned(),
            default.as_ref().map(|value| value.term.to_string()),
        )
    });
    let expectations = definition.expectations.iter().map(|written| {
        Ok(Expectation {
            claim: written.claim,
            subject: written.subject.clone(),
            hiding: written.hiding.iter().map(|label| label.term.to_string()).collect(),
            settings: Parameters::none().settings(&written.settings)?,
            model: written.model.as_ref().map(|path| path.source.sibling(path.text())),
            at: written.at.clone(),
        })
    });
    Ok(Entry {
        name: definition.name.clone(),
        comment: definition.at.comment_above("//"),
        parameters: parameters.collect(),
        expectations: expectations.collect::<Result<_>>()?,
    })
}
