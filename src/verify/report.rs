//! The report of a verification, as text and as JSON.

use super::{Outcome, Verdict, Verification};
use crate::trace::{Run, RuntimeError};
use indicatif::HumanCount;
use reglue_base::Diagnostic;
use serde::{Serialize, Serializer};
use std::fmt::{self, Display, Formatter};

impl Verdict {
    fn headline(&self) -> String {
        let word = match (self.holds, self.vacuous) {
            (true, false) => "holds",
            (true, true) => "holds, though a part of it is vacuous",
            (false, _) => "FAILS",
        };
        format!("{word}: {}", self.property)
    }
}

/// Displays as one line, and then the evidence.
impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        match &self.evidence {
            Some(run) if self.holds => write!(f, "Witness: {}.\n{run}", run.summary()),
            Some(run)
                if !run.steps.is_empty()
                    || !run.branches.is_empty()
                    || run.stuck
                    || !run.facts.is_empty() =>
            {
                write!(f, "Counterexample: {}.\n{run}", run.summary())
            }
            _ if self.holds => Ok(()),
            _ => writeln!(f, "No run of the model satisfies it."),
        }
    }
}

impl Display for Verification {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.outcome {
            Outcome::Error(error) => error.fmt(f)?,
            Outcome::Decided(verdicts) if let [only] = verdicts.as_slice() => only.fmt(f)?,
            // Among several verdicts, witnesses would bury the failures.
            Outcome::Decided(verdicts) => {
                verdicts.iter().try_for_each(|verdict| writeln!(f, "{}", verdict.headline()))?;
                verdicts
                    .iter()
                    .filter(|verdict| !verdict.holds)
                    .try_for_each(|verdict| write!(f, "\n{verdict}"))?;
            }
        }
        match self.states {
            Some(states) => writeln!(
                f,
                "Searched {} state{}.",
                HumanCount(states),
                if states == 1 { "" } else { "s" }
            ),
            None => Ok(()),
        }
    }
}

impl Serialize for Verification {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Report<'a> {
            holds: bool,
            #[serde(flatten)]
            error: Option<&'a RuntimeError>,
            #[serde(flatten)]
            run: Option<&'a Run>,
            #[serde(skip_serializing_if = "Option::is_none")]
            states: Option<u64>,
            properties: &'a [Verdict],
            warnings: &'a [Diagnostic],
        }
        let (error, run, properties) = match &self.outcome {
            Outcome::Error(error) => (Some(&**error), None, &[][..]),
            Outcome::Decided(verdicts) => (None, self.run(), &verdicts[..]),
        };
        Report {
            holds: self.holds(),
            error,
            run,
            states: self.states,
            properties,
            warnings: &self.warnings,
        }
        .serialize(out)
    }
}
