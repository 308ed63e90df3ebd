//! The results of a run, for people and for CI systems.

use super::{Case, Results};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::{Serialize, Serializer};
use serde_json::json;
use std::fmt;
use std::io::{self, Write};

impl Case {
    /// Its `expect` line, on one line.
    pub fn claim(&self) -> String {
        self.at.text().split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl Results {
    /// Writes JUnit XML, with one suite for each transformation.
    pub fn write_junit(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut report = Report::new("reglue");
        for cases in self.cases.chunk_by(|a, b| a.transformation == b.transformation) {
            let mut suite = TestSuite::new(cases[0].transformation.as_str());
            for case in cases {
                let problem = match &case.outcome {
                    Ok(found) => found.clone().map(|found| (NonSuccessKind::Failure, found)),
                    Err(error) => Some((NonSuccessKind::Error, error.to_string())),
                };
                let status = problem.map_or_else(TestCaseStatus::success, |(kind, text)| {
                    let mut status = TestCaseStatus::non_success(kind);
                    status
                        .set_message(format!(
                            "{}: {}",
                            case.at,
                            text.lines().next().unwrap_or_default()
                        ))
                        .set_description(text);
                    status
                });
                let mut test = TestCase::new(case.claim(), status);
                test.set_classname(case.transformation.as_str()).set_time(case.time);
                suite.add_test_case(test);
            }
            report.add_test_suite(suite);
        }
        report.serialize(out).map_err(io::Error::other)
    }

    /// One GitHub Actions workflow command for each failure, which marks its line in a pull request.
    pub fn github_annotations(&self) -> impl Iterator<Item = String> {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let property = move |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        self.failures().map(move |(case, found)| {
            let (file, title) =
                (property(&case.at.source.path().to_string_lossy()), property(&case.claim()));
            format!(
                "::error file={file},line={},title={title}::{}",
                case.at.line(),
                data(found.trim_end())
            )
        })
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (case, found) in self.failures() {
            writeln!(f, "FAILED {} ({})\n  {}", case.transformation, case.at, case.claim())?;
            found
                .lines()
                .try_for_each(|line| writeln!(f, "{}", format!("    {line}").trim_end()))?;
            writeln!(f)?;
        }
        let (failed, plural) =
            (self.failures().count(), if self.transformations == 1 { "" } else { "s" });
        writeln!(
            f,
            "{} transformation{plural}: {} passed, {failed} failed",
            self.transformations,
            self.cases.len() - failed
        )
    }
}

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let failures: Vec<_> = (self.failures())
            .map(|(case, found)| {
                let file = case.at.source.path().to_string_lossy();
                json!({ "transformation": case.transformation, "file": file, "line": case.at.line(), "expect": case.claim(), "found": found })
            })
            .collect();
        let (failed, passed) = (failures.len(), self.cases.len() - failures.len());
        json!({ "transformations": self.transformations, "passed": passed, "failed": failed, "failures": failures }).serialize(out)
    }
}
