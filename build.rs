//! Builds the files of `transformations/` into the program.

use std::fmt::Write;
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=transformations");
    let mut files = Vec::new();
    for entry in
        Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("transformations").read_dir()?
    {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rules"));
    files.sort();
    let mut table = String::new();
    for file in files {
        write!(table, "({:?}, include_str!({file:?})),", file.file_stem().unwrap_or_default())?;
    }
    Ok(std::fs::write(
        Path::new(&std::env::var("OUT_DIR")?).join("transformations.rs"),
        format!("&[{table}]"),
    )?)
}
