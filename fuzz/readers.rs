//! Feeds text to the reader that `FORMAT` names. It must not panic or hang, and what it accepts must read back once written.

#![no_main]

use reglue_base::{Budget, Result, Source};
use reglue_logic::Properties;
use reglue_lts::{Silent, aut, exp};
use reglue_rules::Library;
use reglue_slco::Model;
use std::path::Path;
use std::sync::LazyLock;

static FORMAT: LazyLock<String> =
    LazyLock::new(|| std::env::var("FORMAT").expect("FORMAT is not set"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Networks find their components here.
    let path = format!("{}/../models/broadcast/input.{}", env!("CARGO_MANIFEST_DIR"), *FORMAT);
    let source = Source::new(path, &String::from_utf8_lossy(bytes));
    let text = source.text();
    let outcome = match FORMAT.as_str() {
        "aut" => lts(bytes),
        // The fuzzer's inventions must name no file outside that folder.
        "exp" if text.contains('/') => Ok(()),
        _ if text.contains("import") && (text.contains("\"/") || text.contains("../")) => Ok(()),
        "exp" => exp::parse(&source, &Silent::default(), &budget()).map(drop),
        "slco" | "slcotxt" => model(&source),
        "rules" => rules(&source),
        "mcf" => properties(&source),
        other => panic!("there is no format {other}"),
    };
    // Drawing the excerpts is part of reading.
    drop(outcome.map_err(|error| error.to_string()));
});

fn budget() -> Budget {
    Budget::default().with_memory(1 << 30)
}

fn lts(bytes: &[u8]) -> Result<()> {
    let read = |bytes: &[u8]| aut::parse(Path::new("input"), bytes, &Silent::default(), &budget());
    let (lts, _) = read(bytes)?;
    if lts.state_count() < 1 << 16 {
        let mut written = Vec::new();
        aut::write(&lts, &mut written).expect("what was read can be written");
        let (again, _) = read(&written).expect("what was written can be read");
        let [old, new] = [&lts, &again].map(|lts| {
            let named = lts
                .transitions()
                .map(|(source, edge)| (source, lts.labels().name(edge.label), edge.target));
            named.collect::<Vec<_>>()
        });
        assert_eq!(old, new);
    }
    Ok(())
}

fn model(source: &Source) -> Result<()> {
    let model = Model::parse(source)?;
    model.warnings().iter().for_each(|warning| drop(warning.to_string()));
    let printed = model.syntax().to_string();
    let again = Model::parse(&Source::new("printed.slco", &printed));
    assert_eq!(printed, again.unwrap_or_else(|error| panic!("{error}")).syntax().to_string());
    Ok(())
}

fn rules(source: &Source) -> Result<()> {
    let library = Library::parse(source, &[])?;
    for entry in library.entries()? {
        let transformation =
            library.transformation(Some(entry.name.text()), &Default::default())?;
        transformation.warnings.iter().for_each(|warning| drop(warning.to_string()));
    }
    Ok(())
}

fn properties(source: &Source) -> Result<()> {
    let properties = Properties::parse(source)?;
    properties.warnings().for_each(|warning| drop(warning.to_string()));
    drop((properties.need(), properties.abstraction(), properties.to_string()));
    properties.with_machines(&[]).map(drop)
}
