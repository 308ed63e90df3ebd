//! The command line: reads arguments, calls the library, prints the answer and picks the exit status.

mod allocator;
mod apply;
mod cluster;
mod devices;
mod edit;
mod explain;
mod explore;
mod export;
mod init;
mod lint;
mod model;
mod options;
mod output;
mod relate;
#[cfg(unix)]
mod signals;
mod suite;
mod transform;
mod usage;
mod verify;
mod watch;

use clap::Parser;
use options::Common;
use output::{Answer, Status};
use reglue::{Budget, Result};
use std::process::ExitCode;

/// Checks that a model transformation preserves a property: for every model, or else for yours.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 yes, 1 no, 2 bad input or usage, 3 a limit was reached."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Transform(transform::Command),
    #[command(flatten)]
    Apply(apply::Command),
    #[command(flatten)]
    Explain(explain::Command),
    #[command(flatten)]
    Suite(suite::Command),
    #[command(flatten)]
    Lint(lint::Command),
    #[command(flatten)]
    Init(init::Command),
    #[command(flatten)]
    Verify(verify::Command),
    #[command(flatten)]
    Explore(explore::Command),
    #[command(flatten)]
    Relate(relate::Command),
    #[command(flatten)]
    Export(export::Command),
    #[command(flatten)]
    Edit(edit::Command),
    #[command(flatten)]
    Devices(devices::Command),
}

impl Command {
    fn run(self, budget: &Budget) -> Result<Answer> {
        match self {
            Command::Transform(command) => command.run(budget),
            Command::Apply(command) => command.run(budget),
            Command::Explain(command) => command.run(budget),
            Command::Suite(command) => command.run(budget),
            Command::Lint(command) => command.run(budget),
            Command::Init(command) => command.run(),
            Command::Verify(command) => command.run(budget),
            Command::Explore(command) => command.run(budget),
            Command::Relate(command) => command.run(budget),
            Command::Export(command) => command.run(budget),
            Command::Edit(command) => command.run(budget),
            Command::Devices(command) => command.run(),
        }
    }
}

pub(crate) fn run() -> ExitCode {
    allocator::give_back_large_blocks();
    options::widen_stacks();
    let Arguments { command, common } =
        Arguments::try_parse().unwrap_or_else(|error| usage::with_tip(error).exit());
    let budget = common.budget();
    output::choose(common.format);
    let started = watch::start(budget.clone()).and_then(|()| common.start_threads());
    let outcome = started.and_then(|()| command.run(&budget));
    watch::stop();
    let status: Status = output::print(outcome, budget.progress());
    ExitCode::from(status as u8)
}
