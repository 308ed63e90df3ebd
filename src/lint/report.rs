//! The report of `reglue lint`, for people and for programs.

use super::{Analysis, CriticalPair, Report};
use crate::transform::RuleSystem;
use reglue_base::{Error, Severity};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use std::fmt;

/// Each excerpt costs a pass over its file.
const MOST_SHOWN: usize = 100;

pub(super) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for findings in self.findings() {
            let mut diagnostics = findings.diagnostics.iter();
            diagnostics.by_ref().take(MOST_SHOWN).try_for_each(|each| writeln!(f, "{each}\n"))?;
            if diagnostics.len() > 0 {
                writeln!(f, "and {} more, which `--format json` lists\n", diagnostics.len())?;
            }
            for (system, analysis) in &findings.systems {
                writeln!(f, "{}", super::rules::summary(system, analysis))?;
            }
        }
        match self.findings().count() {
            0 => Ok(()),
            files => {
                let warnings = counted(self.warning_count(), "warning");
                writeln!(f, "{warnings} in {}", counted(files, "file"))
            }
        }
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let files = self.files.iter().map(|(path, findings)| {
            let file = path.to_string_lossy();
            match findings {
                Ok(findings) => json!({
                    "file": file,
                    "warnings": findings.of(Severity::Warning).collect::<Vec<_>>(),
                    "notes": findings.of(Severity::Note).collect::<Vec<_>>(),
                    "transformations": Value::from_iter(findings.systems.iter().map(of_system)),
                }),
                Err(Error::Input(problems)) => json!({ "file": file, "errors": problems }),
                Err(Error::Limit(limit)) => json!({ "file": file, "limit": limit.to_string() }),
            }
        });
        json!({ "warnings": self.warning_count(), "files": Value::from_iter(files) }).serialize(out)
    }
}

fn of_system((system, analysis): &(RuleSystem, Analysis)) -> Value {
    json!({
        "name": system.name,
        "depends_on_order": analysis.depends_on_order.to_string(),
        "matches_again": analysis.matches_again.to_string(),
        "complete": analysis.complete,
        "critical_pairs": Value::from_iter(analysis.pairs.iter().map(|pair| of_pair(system, pair))),
    })
}

fn of_pair(system: &RuleSystem, pair: &CriticalPair) -> Value {
    let overlap = &pair.overlap;
    let steps = overlap.steps.iter().map(|step| {
        let [from, to] = [step.source, step.target].map(|state| &overlap.states[state].name);
        json!({ "from": from, "action": step.action.to_string(), "to": to })
    });
    json!({
        "rules": pair.rules.map(|rule| &system.rules[rule].name),
        "certain": pair.certain,
        "changes_result": pair.changes_result.to_string(),
        "overlap": Value::from_iter(steps),
        "matches": overlap.matches.each_ref().map(|placement| &placement.steps),
    })
}
