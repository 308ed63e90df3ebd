//! Running the program in a scratch folder.

use std::path::{Path, PathBuf};
use std::process::Command;

/// A folder that is removed when the test ends.
pub(crate) struct Folder(tempfile::TempDir);

/// What one run of the program gave.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Folder {
    /// A folder holding these files.
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, text) in files {
            std::fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a shell script in this folder, in which `reglue` is the program.
    pub(crate) fn shell(&self, script: &str) -> Run {
        let programs = Path::new(env!("CARGO_BIN_EXE_reglue")).parent().unwrap();
        let script = format!("PATH='{}':$PATH\n{script}", programs.display());
        Command::new("sh").current_dir(self.0.path()).args(["-c", &script]).output().unwrap().into()
    }

    /// Runs the program in this folder.
    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        run_in(self.0.path(), arguments)
    }
}

/// Runs the program in the repository, where `models/` and `transformations/` are.
pub(crate) fn run(arguments: &[&str]) -> Run {
    run_in(Path::new(env!("CARGO_MANIFEST_DIR")), arguments)
}

fn run_in(folder: &Path, arguments: &[&str]) -> Run {
    Command::new(env!("CARGO_BIN_EXE_reglue"))
        .current_dir(folder)
        .args(arguments)
        .output()
        .unwrap()
        .into()
}

impl From<std::process::Output> for Run {
    fn from(done: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: done.status.code().expect("ended by a signal"),
            out: text(done.stdout),
            err: text(done.stderr),
        }
    }
}

impl Run {
    /// The answer of a run with `--format json`.
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}
