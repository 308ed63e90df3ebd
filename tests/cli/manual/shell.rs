//! A reader's shell: a scratch folder with the repository's examples, and the program on its path.

use crate::support::{Folder, Run};
use std::path::Path;

pub(super) struct Shell {
    folder: Folder,
    last_status: i32,
}

pub(super) struct Done<'a> {
    command: &'a str,
    status: i32,
    /// Standard error and standard output, as a terminal shows them.
    pub(super) output: String,
}

impl Shell {
    pub(super) fn new() -> Self {
        let shell = Shell { folder: Folder::with(&[]), last_status: 0 };
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let examples = ["models", "transformations", "benches/models"].map(|name| root.join(name));
        for entry in examples.iter().flat_map(walkdir::WalkDir::new).map(Result::unwrap) {
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(root).unwrap().to_string_lossy();
                shell.write(&name, &std::fs::read_to_string(entry.path()).unwrap());
            }
        }
        shell
    }

    pub(super) fn write(&self, name: &str, text: &str) {
        let path = self.folder.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub(super) fn run<'a>(&mut self, command: &'a str) -> Done<'a> {
        let script = format!("export HOME=$PWD; exec 2>&1; (exit {}); {command}", self.last_status);
        let Run { status, out, .. } = self.folder.shell(&script);
        self.last_status = status;
        Done { command, status, output: out }
    }
}

impl Done<'_> {
    /// What went wrong, unless the answer was "yes".
    pub(super) fn failure(&self) -> Option<String> {
        let Done { command, status, output } = self;
        (*status != 0).then(|| format!("`{command}` exits with {status}\n{output}"))
    }

    /// What went wrong, unless the answer was "yes" or "no", or needs a feature that was left out.
    pub(super) fn refusal(&self) -> Option<String> {
        self.failure()
            .filter(|_| self.status != 1 && !self.output.starts_with("error: this build "))
    }
}
