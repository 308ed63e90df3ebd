//! Runs the examples of README.md, docs/ and `--help`.
//!
//! Each page has a scratch folder with `models/` and `transformations/`. Its blocks are taken in order:
//!
//! - `console`: each `$ command` runs, and must print the lines under it, where `...` stands for anything.
//! - `sh`: each command that starts with `reglue` runs.
//! - `rules`, `slco`, `mcf`, `exp`, `aut`: it must be read without an error, and meet its `expect` lines.
//!
//! A command must exit with 0 or 1, unless `$ echo $?` follows. After the language, `file=NAME` writes the
//! block to a file, and `ignore` leaves it unchecked. `REGLUE_PAGE=rules` runs only the pages with that in their path.

mod page;
mod shell;

use page::{Block, blocks, is_shown_by, transcript};
use rayon::prelude::*;
use shell::Shell;
use std::path::Path;

const LANGUAGES: [&str; 5] = ["rules", "slco", "mcf", "exp", "aut"];

#[test]
fn the_manual_shows_what_the_program_does() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let wanted = std::env::var("REGLUE_PAGE").unwrap_or_default();
    let files =
        walkdir::WalkDir::new(root.join("docs")).into_iter().map(|it| it.unwrap().into_path());
    let pages: Vec<_> = (files.chain([root.join("README.md")]))
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| path.strip_prefix(root).unwrap().to_owned())
        .filter(|path| path.to_string_lossy().contains(&wanted))
        .collect();
    assert!(!pages.is_empty());
    let faults = pages.par_iter().flat_map_iter(|page| {
        let text = std::fs::read_to_string(root.join(page)).unwrap();
        let links = page::broken_links(&root.join(page), &text);
        faults(&text)
            .into_iter()
            .chain(links)
            .map(move |fault| format!("{}:{fault}", page.display()))
    });
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

#[test]
fn every_command_has_an_example_that_runs() {
    let overview = crate::support::run(&["--help"]).out;
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let names: Vec<&str> = names.filter(|name| *name != "help").collect();
    assert!(names.contains(&"check"), "{overview}");
    let faults = names.par_iter().flat_map_iter(|name| {
        let help = crate::support::run(&[name, "--help"]).out;
        let examples = help.split_once("\nExample").unwrap_or_default().1;
        let commands = examples.lines().filter_map(|line| Some(&line[line.find("reglue ")?..]));
        let commands: Vec<&str> = commands.collect();
        let is_missing = !commands.iter().any(|it| it.starts_with(&format!("reglue {name}")));
        let mut shell = Shell::new();
        let failed = commands.into_iter().filter_map(|command| shell.run(command).refusal());
        let missing = is_missing.then(|| format!("`{name} --help` has no example"));
        failed.chain(missing).collect::<Vec<_>>()
    });
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

#[test]
fn a_wrong_page_is_caught() {
    for (page, is_wrong) in [
        (
            "```aut file=a.aut\ndes (0, 0, 1)\n```\n```console\n$ reglue explore a.aut\n1 state...\n```",
            false,
        ),
        ("```console\n$ reglue explore models/loop.aut\n5 states...\n```", true),
        ("```console\n$ reglue explore models/loop.aut\n```", true),
        ("```console\n$ reglue explore none.aut\n...\n```", true),
        ("```console\n$ reglue explore none.aut\n...\n$ echo $?\n2\n```", false),
        ("```sh\nreglue explore \\\n  none.aut\n```", true),
        ("```sh ignore\nreglue explore none.aut\n```", false),
        ("```rules\ntransformation {\n```", true),
        ("```rules\nsequence s { apply pad  expect not preserves behaviour }\n```", true),
        ("```\nno language\n```", true),
    ] {
        assert_eq!(!faults(page).is_empty(), is_wrong, "{page}");
    }
}

/// What is wrong with the examples of a page, each after its line number.
fn faults(text: &str) -> Vec<String> {
    let mut shell = Shell::new();
    let of_block = |block: Block| {
        let line = block.line;
        check(&block, &mut shell).into_iter().map(move |fault| format!("{line}: {fault}"))
    };
    blocks(text).into_iter().flat_map(of_block).collect()
}

/// How much `check` finds in its default time depends on the machine's load. With time to spare, it finds the same everywhere.
fn with_time_for_evidence(command: &str) -> String {
    if command.contains("--evidence") {
        command.to_owned()
    } else {
        command.replace("reglue check ", "reglue check --evidence 600 ")
    }
}

fn check(block: &Block, shell: &mut Shell) -> Vec<String> {
    let unnamed = format!("line-{}.{}", block.line, block.language);
    let file = block.file.unwrap_or(&unnamed);
    let is_input = LANGUAGES.contains(&block.language);
    if block.file.is_some() || is_input {
        shell.write(file, &block.text);
    }
    match block.language {
        "" => vec!["this block names no language".to_owned()],
        _ if block.is_ignored => Vec::new(),
        "rules" if block.text.contains("  expect ") => {
            Vec::from_iter(shell.run(&format!("reglue test '{file}'")).failure())
        }
        _ if is_input => Vec::from_iter(shell.run(&format!("reglue lint '{file}'")).refusal()),
        "sh" => {
            let joined = block.text.replace("\\\n", "");
            let commands = joined.lines().filter(|line| line.starts_with("reglue "));
            commands.filter_map(|command| shell.run(command).refusal()).collect()
        }
        "console" => {
            let exchanges = transcript(&block.text);
            let checked = exchanges.iter().enumerate().filter_map(|(at, (command, shown))| {
                let patient = with_time_for_evidence(command);
                let done = shell.run(&patient);
                let shows_status = exchanges.get(at + 1).is_some_and(|(next, _)| next == "echo $?");
                let differs =
                    !is_shown_by(shown, &done.output.trim_end().lines().collect::<Vec<_>>());
                let difference = differs.then(|| format!("`{command}` prints\n{}", done.output));
                difference.or(done.refusal().filter(|_| !shows_status))
            });
            checked.collect()
        }
        _ => Vec::new(),
    }
}
