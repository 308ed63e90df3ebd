//! Tips for the mistakes that newcomers make on the command line.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use reglue::language::Language;
use reglue::model::Format;
use std::path::Path;

/// Names the option that a stray file belongs after, if the command has that option.
pub(super) fn with_tip(mut error: clap::Error) -> clap::Error {
    let stray = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    let tip = stray.filter(|_| error.kind() == ErrorKind::UnknownArgument).and_then(|stray| {
        let option = option_for(stray.as_ref()).filter(|option| is_offered(option))?;
        Some(format!("write '--{option} {stray}'"))
    });
    if let Some(tip) = tip {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

fn option_for(file: &Path) -> Option<&'static str> {
    match Language::of(file) {
        Some(Language::Properties) => Some("property"),
        _ => Format::of(file).map(|_| "model"),
    }
}

fn is_offered(option: &str) -> bool {
    let program = <super::Arguments as clap::CommandFactory>::command();
    let command = std::env::args_os().skip(1).find_map(|word| program.find_subcommand(word));
    command
        .is_some_and(|command| command.get_arguments().any(|each| each.get_long() == Some(option)))
}
