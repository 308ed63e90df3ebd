//! Finds the files that a folder stands for.

use reglue_base::{Diagnostic, Result};
use std::path::{Path, PathBuf};

/// The wanted files at or below `path`, in order. Hidden files and folders are passed over.
pub(crate) fn below(path: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let is_visible = |found: &walkdir::DirEntry| {
        found.depth() == 0 || !found.file_name().to_string_lossy().starts_with('.')
    };
    let mut files = Vec::new();
    for found in
        walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible)
    {
        let found = found.map_err(|cause| {
            Diagnostic::error(format!("cannot read {}: {cause}", path.display()))
        })?;
        files.extend(Some(found.into_path()).filter(|file| is_wanted(file) && file.is_file()));
    }
    Ok(files)
}
