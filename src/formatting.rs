//! Lays out rules, models and properties in one style. Only blanks and line breaks change.
//!
//! ```
//! use reglue::{Source, formatting, language::Language};
//!
//! let source = Source::new("p.mcf", "[ true* . a ]mu X.<b>true||<c>X   % why");
//! assert_eq!(formatting::format(&source, Language::Properties)?, "[true*.a] mu X. <b>true || <c>X % why\n");
//! # Ok::<(), reglue::Error>(())
//! ```

use crate::language::Language;
use reglue_base::{Diagnostic, Error, Result, Source, is_standard_stream, write_whole};
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// What to do with the files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Write nothing, and only say which files would change.
    pub check: bool,
    /// As `check`, with a diff.
    pub diff: bool,
    /// The language of files whose names do not tell. That of standard input is otherwise guessed.
    pub language: Option<Language>,
}

/// What a run found. Displays and serialises as the report of `reglue fmt`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// How many files it looked at.
    pub files: usize,
    /// Those that were not formatted before.
    pub changed: Vec<String>,
    /// Why some could not be formatted. They are left as they were.
    pub errors: Vec<Diagnostic>,
    /// The changes, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Whether the changes were made.
    pub written: bool,
}

/// The text of `source`, formatted. It needs to parse, but not to make sense.
pub fn format(source: &Source, language: Language) -> Result<String> {
    let before = language.outline(source)?;
    let text = before.layout();
    let after = language.outline(&Source::new(source.path(), &text));
    if after.is_ok_and(|after| after.words() == before.words()) {
        return Ok(text);
    }
    let message = format!("formatting would change the tokens of {}", source.path().display());
    Err(Diagnostic::error(message)
        .help("this is a fault in reglue; the file is left as it was")
        .into())
}

/// Formats files in place, the files below folders, and standard input (`-`) to standard output.
pub fn run(paths: &[PathBuf], settings: Settings) -> Result<Report> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let found = crate::files::below(path, |file| Language::of(file).is_some())?;
        if found.is_empty() {
            return Err(refuse(format!("there is nothing to format in {}", path.display())));
        }
        files.extend(found);
    }
    let (diff, written) = (settings.diff.then(String::new), !settings.check && !settings.diff);
    let mut report = Report { files: files.len(), diff, written, ..Report::default() };
    for path in &files {
        match report.add(path, settings.language) {
            Err(Error::Input(problems)) => report.errors.extend(problems),
            outcome => outcome?,
        }
    }
    Ok(report)
}

fn refuse(message: String) -> Error {
    Diagnostic::error(message).help("fmt reads .rules, .slco, .slcotxt and .mcf files").into()
}

impl Report {
    fn add(&mut self, path: &Path, language: Option<Language>) -> Result<()> {
        let (language, is_piped) = (Language::of(path).or(language), is_standard_stream(path));
        if language.is_none() && !is_piped && path.exists() {
            return Err(refuse(format!("cannot tell the language of {}", path.display())));
        }
        let source = Source::read(path)?;
        let text = format(&source, language.unwrap_or_else(|| Language::guess(&source)))?;
        let differs = text[source.byte_order_mark().len()..] != *source.text();
        if self.written && (differs || is_piped) {
            write_whole(path, |out| out.write_all(text.as_bytes()))?;
        }
        if differs {
            self.changed.push(path.display().to_string());
            self.diff.iter_mut().for_each(|diff| *diff += &crate::diff::unified(&source, &text));
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(diff) = &self.diff {
            return f.write_str(diff);
        }
        self.changed.iter().try_for_each(|path| match self.written {
            true if is_standard_stream(path.as_ref()) => Ok(()),
            true => writeln!(f, "formatted {path}"),
            false => writeln!(f, "{path} is not formatted"),
        })
    }
}
