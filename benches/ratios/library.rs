//! Timing a function of the library, without the start of a process.

use crate::Result;
use reglue::model::Model;
use reglue::verify::{self, Properties};
use reglue::{Budget, explore, relate};
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(crate) const FUNCTIONS: [&str; 6] = ["read", "write", "explore", "verify", "reduce", "compare"];
/// A property that takes the stored state space and a fixpoint.
pub(crate) const PROPERTY: &str = "[true*]<true*.tau>true";

pub(crate) fn output_for(input: &Path) -> PathBuf {
    Path::new("out").with_extension(input.extension().unwrap_or_default())
}

/// Prints the mean time of a call, in seconds.
pub(crate) fn time(function: &str, path: &Path) -> Result<()> {
    let (model, budget, properties) =
        (Model::read(path)?, Budget::default(), Properties::parse_text(PROPERTY)?);
    let copy = output_for(path);
    let (start, mut calls) = (Instant::now(), 0);
    while calls == 0 || start.elapsed() < Duration::from_millis(300) {
        match function {
            "read" => drop(black_box(Model::read(path)?)),
            "write" => model.write(&copy)?,
            "explore" => drop(black_box(explore::count(&model, &Default::default(), &budget)?)),
            "verify" => {
                drop(black_box(verify::verify(&model, &properties, &Default::default(), &budget)?))
            }
            "reduce" => drop(black_box(relate::reduce(&model, &Default::default(), &budget)?)),
            "compare" => {
                drop(black_box(relate::compare(&model, &model, &Default::default(), &budget)?))
            }
            _ => return Err("there is no such function".into()),
        }
        calls += 1;
    }
    println!("{}", start.elapsed().as_secs_f64() / f64::from(calls));
    Ok(())
}
