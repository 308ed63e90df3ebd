//! Reads the examples and the links of a Markdown page.

use std::path::Path;

/// A fenced block.
pub(super) struct Block<'a> {
    pub(super) line: usize,
    pub(super) language: &'a str,
    pub(super) file: Option<&'a str>,
    pub(super) is_ignored: bool,
    pub(super) text: String,
}

pub(super) fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut lines, mut found) = ((1..).zip(page.lines()), Vec::new());
    while let Some((line, opening)) = lines.find(|(_, text)| text.trim_start().starts_with("```")) {
        let (indent, info) = opening.split_once("```").unwrap();
        let inside = lines.by_ref().map(|(_, text)| text).take_while(|text| text.trim() != "```");
        let words: Vec<&str> = info.split_whitespace().collect();
        found.push(Block {
            line,
            language: words.first().unwrap_or(&""),
            file: words.iter().find_map(|word| word.strip_prefix("file=")),
            is_ignored: words.contains(&"ignore"),
            text: inside
                .flat_map(|text| [text.strip_prefix(indent).unwrap_or(text), "\n"])
                .collect(),
        });
    }
    found
}

/// Each command of a `console` block, with the lines under it.
pub(super) fn transcript(text: &str) -> Vec<(String, Vec<&str>)> {
    let mut exchanges: Vec<(String, Vec<&str>)> = Vec::new();
    for line in text.lines() {
        match (line.strip_prefix("$ "), exchanges.last_mut()) {
            (Some(command), _) => exchanges.push((command.to_owned(), Vec::new())),
            (None, Some((command, _))) if command.ends_with('\\') => command.extend(["\n", line]),
            (None, Some((_, shown))) => shown.push(line),
            (None, None) => panic!("a console block starts with a command, not with `{line}`"),
        }
    }
    exchanges
}

/// A line `...` stands for any lines.
pub(super) fn is_shown_by(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|at| is_shown_by(rest, &printed[at..])),
        ([first, rest @ ..], [line, more @ ..]) => {
            fits(first.trim_end(), line.trim_end()) && is_shown_by(rest, more)
        }
        _ => printed.is_empty() && shown.iter().all(|line| line.is_empty()),
    }
}

/// Within a line, `...` stands for any text.
fn fits(shown: &str, line: &str) -> bool {
    let Some((start, rest)) = shown.split_once("...") else { return shown == line };
    line.strip_prefix(start).is_some_and(|line| {
        (0..=line.len()).any(|at| line.get(at..).is_some_and(|end| fits(rest, end)))
    })
}

/// The links to files and headings that are not there, each after its line number.
pub(super) fn broken_links(path: &Path, page: &str) -> Vec<String> {
    let is_there = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { path.to_owned() } else { path.with_file_name(file) };
        let has_anchor =
            |text: String| text.lines().any(|line| anchor_of(line).as_deref() == Some(anchor));
        target.exists()
            && (anchor.is_empty() || std::fs::read_to_string(target).is_ok_and(has_anchor))
    };
    let is_local = |link: &&str| {
        !link.contains("://")
            && (link.contains(".md") || link.contains(".svg") || link.starts_with(['#', '.']))
    };
    let of_line = |(number, line): (usize, &str)| -> Vec<String> {
        let links = line.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        let broken = links.filter(is_local).filter(|link| !is_there(link));
        broken.map(|link| format!("{number}: the link to {link} leads nowhere")).collect()
    };
    (1..).zip(page.lines()).flat_map(of_line).collect()
}

fn anchor_of(heading: &str) -> Option<String> {
    let title = heading.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    Some(
        title.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', ""),
    )
}
