//! The `fmt`, `lsp` and `completions` commands.

use super::output::{self, Answer};
use clap::CommandFactory;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap_complete::Shell;
use reglue::formatting::{self, Settings};
use reglue::language::Language;
use reglue::{Budget, Error, Result};
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Lay out .rules, .slco and .mcf files in one style, in place
    #[command(after_help = "Example: reglue fmt models transformations --check")]
    Fmt {
        /// Files, folders to search, or `-` to format standard input to standard output
        #[arg(value_name = "FILE", required = true)]
        paths: Vec<PathBuf>,
        /// Write nothing; list the files that would change, and exit with 1 if there are any
        #[arg(long)]
        check: bool,
        /// As --check, but show the changes
        #[arg(long)]
        diff: bool,
        /// The language of a file whose name does not tell [default for `-`: the one that it is in]
        #[arg(long, value_name = "LANGUAGE", value_parser = language())]
        read_as: Option<Language>,
    },
    /// Serve an editor, by the Language Server Protocol on standard input and output
    #[command(after_help = "Example: reglue lsp --expect-time 20")]
    Lsp(Lsp),
    /// Print a script that makes a shell complete these commands
    #[command(after_help = "Example: reglue completions bash")]
    Completions {
        /// The shell that is to load it
        shell: Shell,
    },
}

#[derive(clap::Args)]
pub(super) struct Lsp {
    /// How long to spend on the verdict of each `expect` line
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = super::options::seconds)]
    expect_time: Duration,
    /// Some editors pass this; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
    /// Be the process that examines the unsaved text of this file, for the server
    #[arg(long, hide = true)]
    examine: Option<PathBuf>,
}

fn language() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(Language::ALL.map(Language::extension))
        .try_map(|extension| Language::named(&extension).ok_or("not a language"))
}

#[derive(serde::Serialize)]
struct Completions {
    shell: String,
    script: String,
}

impl fmt::Display for Completions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.script)
    }
}

impl Command {
    pub(super) fn run(self, budget: &Budget) -> Result<Answer> {
        match self {
            Command::Fmt { paths, check, diff, read_as } => {
                let report = formatting::run(&paths, Settings { check, diff, language: read_as })?;
                output::warn(&report.errors);
                let error = (!report.errors.is_empty()).then_some(Error::Input(Vec::new()));
                Ok(Answer::new(report.written || report.changed.is_empty(), &report)
                    .unless(error.as_ref()))
            }
            Command::Lsp(lsp) => lsp.run(budget),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut super::Arguments::command(),
                    "reglue",
                    &mut script,
                );
                let script = String::from_utf8_lossy(&script).into_owned();
                Ok(Answer::new(true, &Completions { shell: shell.to_string(), script }))
            }
        }
    }
}

impl Lsp {
    #[cfg(feature = "editor")]
    fn run(self, budget: &Budget) -> Result<Answer> {
        use reglue::{Source, editor};
        use std::io::{stdin, stdout};

        output::withhold_answer();
        if let Some(path) = self.examine {
            let piped = Source::read("-".as_ref())?;
            let source = Source::new(path, &[piped.byte_order_mark(), piped.text()].concat());
            return editor::examine(&source, self.expect_time, budget, &mut stdout())
                .map(|()| Answer::new(true, &""));
        }
        // The common limits are passed on, and so hold for each examination.
        super::watch::stop();
        let examiner = |path: &std::path::Path| {
            let mut command = std::process::Command::new(std::env::current_exe()?);
            command.args(std::env::args_os().skip(1)).arg("--examine").arg(path);
            Ok(command)
        };
        let was_shut_down = editor::serve(stdin(), &mut stdout(), &examiner, self.expect_time);
        Ok(Answer::new(was_shut_down, &""))
    }

    #[cfg(not(feature = "editor"))]
    fn run(self, _: &Budget) -> Result<Answer> {
        let problem = reglue::Diagnostic::error("this build has no language server");
        Err(problem.help("build reglue with the feature `editor`, which is on by default").into())
    }
}
