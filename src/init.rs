//! Starts a project: a model, its properties, a transformation, and a workflow that checks them.

use reglue_base::{Diagnostic, Drafts, Result};
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

const FILES: [(&str, &str); 4] = [
    ("model.slco", include_str!("../templates/model.slco")),
    ("properties.mcf", include_str!("../templates/properties.mcf")),
    ("transformation.rules", include_str!("../templates/transformation.rules")),
    (".github/workflows/reglue.yml", include_str!("../templates/workflow.yml")),
];

/// A new project. Displays and serialises as the report of `reglue init`.
#[derive(Clone, Debug, Serialize)]
pub struct Project {
    /// The files that were written.
    pub files: Vec<String>,
}

/// Writes the files into `folder`, which is made if need be. If one of them exists, it writes none.
pub fn init(folder: &Path) -> Result<Project> {
    let folder = if folder == Path::new(".") { Path::new("") } else { folder };
    let paths: [PathBuf; 4] = FILES.map(|(name, _)| folder.join(name));
    // A link that leads nowhere is somebody's too.
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        let problem = Diagnostic::error(format!("{} already exists", taken.display()));
        return Err(problem
            .help("nothing was written; `reglue init DIR` takes another folder")
            .into());
    }
    let mut drafts = Drafts::default();
    for (path, (_, text)) in paths.iter().zip(FILES) {
        let parent = path.parent().unwrap_or(folder);
        std::fs::create_dir_all(parent).map_err(|cause| {
            Diagnostic::error(format!("cannot make the folder {}: {cause}", parent.display()))
        })?;
        drafts.write(path, |out| out.write_all(text.as_bytes()))?;
    }
    drafts.publish()?;
    Ok(Project { files: paths.iter().map(|path| path.display().to_string()).collect() })
}

impl fmt::Display for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|file| writeln!(f, "wrote {file}"))?;
        f.write_str(
            "\nIn that folder, try:\n  \
            reglue verify model.slco --property properties.mcf\n  \
            reglue check transformation.rules --property properties.mcf\n  \
            reglue apply transformation.rules model.slco -o logging.slco\n  \
            reglue test\n\n\
            The workflow needs REGLUE_REPOSITORY, the Git address that you install reglue from.",
        )
    }
}
