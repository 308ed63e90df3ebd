//! A property file with the files that it imports, and the macros that they and the library define.

use crate::syntax::{self, File, Item, Macro};
use reglue_base::{Diagnostic, Result, Source, Span};
use rustc_hash::FxHashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

/// The text of the built-in macros.
pub const LIBRARY: &str = include_str!("../../library.mcf");

const MAX_IMPORT_DEPTH: usize = 32;

pub(super) static BUILT_IN: LazyLock<Files> = LazyLock::new(|| {
    let source = Source::new("library.mcf", LIBRARY);
    Files::load(&source, Span::new(0, LIBRARY.len())).expect("the library is tested")
});

/// Files, each after those that it imports.
#[derive(Debug, Default)]
pub(crate) struct Files {
    pub(super) files: Vec<File>,
    /// Each definition of a name, by its file and its position there.
    macros: FxHashMap<String, Vec<Position>>,
}

pub(super) type Position = (usize, usize);

impl Files {
    pub(crate) fn load(source: &Source, span: Span) -> Result<Self> {
        let mut files = Files::default();
        let open = &mut source.path().canonicalize().into_iter().collect();
        files.add(source, span, open, &mut Vec::new())?;
        Ok(files)
    }

    fn add(
        &mut self,
        source: &Source,
        span: Span,
        open: &mut Vec<PathBuf>,
        done: &mut Vec<PathBuf>,
    ) -> Result<()> {
        let file = syntax::parse(source, span)?;
        for item in &file.items {
            let Item::Import(name) = item else { continue };
            let place = source.at(*name);
            let path = source.sibling(super::unquoted(place.text()));
            let identity = path.canonicalize().map_err(|cause| {
                place.clone().error(format!("cannot read {}: {cause}", path.display()))
            })?;
            if open.contains(&identity) {
                return Err(place.error("this import leads back to itself").into());
            } else if open.len() > MAX_IMPORT_DEPTH {
                return Err(place
                    .error(format!("imports nest more than {MAX_IMPORT_DEPTH} deep"))
                    .into());
            } else if !done.contains(&identity) {
                let imported = Source::read(&path)?;
                open.push(identity);
                self.add(&imported, Span::new(0, imported.text().len()), open, done)?;
                done.extend(open.pop());
            }
        }
        self.files.push(file);
        Ok(self.index_last()?)
    }

    fn index_last(&mut self) -> std::result::Result<(), Diagnostic> {
        let number = self.files.len() - 1;
        let file = &self.files[number];
        for (at, item) in file.items.iter().enumerate() {
            let Item::Macro(new) = item else { continue };
            let place = file.source.at(new.name);
            let sorts =
                |of: &Macro| of.parameters.iter().map(|(_, sort)| *sort).collect::<Vec<_>>();
            let twin = self.named(place.text()).find(|(_, _, old)| sorts(old) == sorts(new));
            if let Some((_, source, old)) = twin {
                let message = format!("the macro `{}` is defined twice", place.text());
                return Err(place.error(message).mark(source.at(old.name), "first here"));
            }
            self.macros.entry(place.text().to_owned()).or_default().push((number, at));
        }
        Ok(())
    }

    /// The definitions of a name, in order.
    pub(super) fn named(
        &self,
        name: &str,
    ) -> impl Iterator<Item = (Position, &Source, &Macro)> + use<'_> {
        self.macros.get(name).into_iter().flatten().filter_map(|&(file, item)| {
            let Item::Macro(found) = &self.files[file].items[item] else { return None };
            Some(((file, item), &self.files[file].source, found))
        })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.macros.keys().map(String::as_str).filter(|name| !name.starts_with('_'))
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.files.iter().flat_map(|file| &file.warnings)
    }
}
