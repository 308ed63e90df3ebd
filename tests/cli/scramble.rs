//! The same tokens in a random layout, with comments anywhere.

use fastrand::Rng;
use reglue::Source;
use reglue::language::Language;
use std::path::PathBuf;

/// The repository's own files in these folders that are in some language.
pub(crate) fn own_files(folders: &[&str]) -> Vec<(PathBuf, Language, String)> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let found = folders
        .iter()
        .flat_map(|folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name());
    let files = found.map(|entry| entry.unwrap().into_path()).filter_map(|path| {
        let (language, text) = (Language::of(&path)?, std::fs::read_to_string(&path).unwrap());
        Some((path, language, text))
    });
    files.collect()
}

/// Without its line comments.
pub(crate) fn tokens(text: &str, language: Language) -> Vec<String> {
    let source = Source::new("text", text);
    let (outline, marker) = match language {
        Language::Rules => (reglue_rules::outline(&source), "//"),
        Language::Slco(dialect) => (reglue_slco::syntax::outline_model(&source, dialect), "//"),
        Language::Properties => (reglue_logic::outline(&source), "%"),
    };
    let outline = outline.unwrap_or_else(|problem| panic!("{problem}"));
    let words =
        outline.words().into_iter().filter(|word| !word.is_empty() && !word.starts_with(marker));
    words.map(str::to_owned).collect()
}

/// Each comment holds `#N#`, with a number of its own.
pub(crate) fn scramble(rng: &mut Rng, text: &str, language: Language) -> String {
    let (busy, chatty) = (rng.u32(1..12), rng.u32(2..40));
    let (mut out, mut comments) = (String::new(), 0);
    let tokens = tokens(text, language);
    for at in 0..=tokens.len() {
        let blanks = |rng: &mut Rng| match rng.u32(..busy) {
            0 => *rng
                .choice(&["\n", "\n  ", "\n\t", " \n\n\n", "\n            ", "   ", "\u{a0}"])
                .unwrap(),
            _ => " ",
        };
        let may_touch = |token: Option<&String>| token.is_none_or(|token| "(){},;".contains(token));
        if rng.bool() || !(may_touch(tokens.get(at)) || may_touch(tokens.get(at.wrapping_sub(1)))) {
            out += blanks(rng);
        }
        while rng.u32(..chatty) == 0 {
            comments += 1;
            out += &match rng.u32(..4) {
                _ if language == Language::Properties => format!("% #{comments}# [é {{ \"\n"),
                0 => format!("/* #{comments}# // }} */"),
                1 => format!("/*#{comments}# é  \n   \" */"),
                _ => format!("// #{comments}# /* {{ 𝄞 \n"),
            };
            out += blanks(rng);
        }
        out += tokens.get(at).map_or("", String::as_str);
    }
    if rng.u32(..4) == 0 { format!("\u{feff}{}", out.replace('\n', "\r\n")) } else { out }
}

/// The numbers of the comments that [`scramble`] wrote.
pub(crate) fn comment_numbers(text: &str) -> Vec<usize> {
    text.split('#').skip(1).step_by(2).map(|number| number.parse().unwrap()).collect()
}
