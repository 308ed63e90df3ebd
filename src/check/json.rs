//! The report of a check, for programs.

use super::{Check, Reverification, Verdict};
use crate::relate::Difference;
use crate::transform::summarise_matches;
use serde::{Serialize, Serializer};
use serde_json::json;

impl Serialize for Check<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let stages = self.stages.iter().map(|found| {
            let mut stage = found.report.as_ref().map_or_else(
                || json!({ "name": found.stage.name() }),
                |report| summarise_matches(found.stage, report),
            );
            stage["rule_check"] = json!(found.groups.as_ref().map(|_| found.rules_pass()));
            stage["decided_by"] = json!(found.settled_by);
            stage
        });
        let mut object = json!({
            "verdict": self.verdict,
            "decided_by": self.decided_by,
            "relation": self.relation,
            "hidden": self.actions(true),
            "stages": stages.collect::<Vec<_>>(),
        });
        let found = self.reverification.as_ref();
        let is_general = self.verdict == Verdict::Preserved && self.is_for_all_models();
        let formula = match found {
            Some(Reverification::Compared(comparison)) => comparison
                .difference
                .as_ref()
                .filter(|found| matches!(found, Difference::Formula(_))),
            _ => None,
        };
        let error = match found {
            Some(Reverification::ErrorBefore(error) | Reverification::ErrorAfter(error, _)) => {
                Some(json!(error)["error"].take())
            }
            _ => None,
        };
        let each = found.into_iter().flat_map(Reverification::each);
        let each: Vec<_> = each.map(|(before, after)| json!({ "property": before.property, "before": before.holds, "after": after.holds })).collect();
        let optional = [
            (
                "assumes",
                is_general.then(|| self.assumptions().iter().map(ToString::to_string).collect()),
            ),
            ("reads_as", self.reads_as.as_ref().map(|properties| json!(properties.to_string()))),
            ("before", self.held_before.map(Into::into)),
            ("after", found.and_then(Reverification::after).map(Into::into)),
            ("properties", (each.len() > 1).then(|| each.into())),
            ("formula", formula.map(|formula| json!(formula.to_string()))),
            ("error", error),
        ];
        let fields = object.as_object_mut().expect("it was made as an object");
        fields
            .extend(optional.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        if let serde_json::Value::Object(run) = json!(found.and_then(Reverification::run)) {
            fields.extend(run);
        }
        object.serialize(out)
    }
}
