//! Go to definition, and hover.

use super::document::{Document, range, uri_of};
use crate::language::Language;
use reglue_base::{Declaration, Source, Span};
use reglue_rules::Subject;
use serde_json::{Value, json};
use std::path::PathBuf;

/// A longer declaration is cut short in a hover.
const MOST_LINES: usize = 24;

fn declarations(Document { language, source, .. }: &Document, offset: usize) -> Vec<Declaration> {
    match *language {
        Language::Slco(dialect) => {
            let model = reglue_slco::syntax::parse_model(source, dialect).ok();
            Vec::from_iter(model.and_then(|model| model.declaration_at(offset)))
        }
        Language::Properties => {
            reglue_logic::declarations_at(&source.at(Span::new(0, source.text().len())), offset)
        }
        Language::Rules => {
            let Ok(library) = crate::transform::parse(source) else { return Vec::new() };
            let lines = library
                .entries()
                .unwrap_or_default()
                .into_iter()
                .flat_map(|entry| entry.expectations);
            for line in lines {
                if let Subject::Formula(place) = line.subject
                    && place.span.touches(offset)
                {
                    return reglue_logic::declarations_at(&place, offset);
                }
            }
            Vec::from_iter(library.declaration_at(offset))
        }
    }
}

/// Copies of the built-in files, for an editor to open. They go when the server does.
#[derive(Default)]
pub(super) struct BuiltIn(Option<tempfile::TempDir>);

impl BuiltIn {
    /// All that has no absolute path is built in.
    fn file_of(&mut self, source: &Source) -> Option<PathBuf> {
        if source.path().is_absolute() {
            return Some(source.path().to_owned());
        } else if self.0.is_none() {
            self.0 = tempfile::TempDir::with_prefix("reglue-built-in-").ok();
        }
        let copy = self.0.as_ref()?.path().join(source.path().file_name()?);
        if !copy.exists() {
            std::fs::write(&copy, source.text()).ok()?;
        }
        Some(copy)
    }
}

pub(super) fn definition(document: &Document, offset: usize, built_in: &mut BuiltIn) -> Vec<Value> {
    let places =
        declarations(document, offset).into_iter().filter_map(|Declaration { name, .. }| {
            let uri = match name.source.is(&document.source) {
                true => document.uri.clone(),
                false => uri_of(&built_in.file_of(&name.source).filter(|path| path.is_file())?),
            };
            Some(json!({ "uri": uri, "range": range(&name) }))
        });
    places.collect()
}

pub(super) fn hover(document: &Document, offset: usize) -> Option<Value> {
    let parts: Vec<String> = declarations(document, offset).iter().map(describe).collect();
    (!parts.is_empty())
        .then(|| json!({ "contents": { "kind": "markdown", "value": parts.join("\n\n---\n\n") } }))
}

fn describe(Declaration { kind, name, text }: &Declaration) -> String {
    let mut lines: Vec<&str> = text.lines().take(MOST_LINES + 1).collect();
    lines.iter_mut().skip(MOST_LINES).for_each(|more| *more = "...");
    let language = Language::of(name.source.path());
    let comment =
        name.comment_above(if language == Some(Language::Properties) { "%" } else { "//" });
    let fence = "`".repeat(3 + text.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    let tag = language.map_or("", Language::extension);
    format!("{fence}{tag}\n{}\n{fence}\n*{kind}*\n\n{}", lines.join("\n"), as_markdown(&comment))
        .trim_end()
        .into()
}

/// Text stays text, but what stands between backticks is code.
fn as_markdown(comment: &str) -> String {
    let (mut escaped, mut in_code) = (String::new(), false);
    let has_code = comment.matches('`').count().is_multiple_of(2) && !comment.contains("``");
    for c in comment.chars() {
        if c == '`' && has_code {
            in_code = !in_code;
        } else if c.is_ascii_punctuation() && !in_code && !",.;:'\"?".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
