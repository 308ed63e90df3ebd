//! The evidence for programs: further keys in the report of a check.

use super::{Evidence, Failure, Witness};
use crate::relate::Difference;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

impl Serialize for Evidence<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let repairs: Vec<String> = self.repairs.iter().map(ToString::to_string).collect();
        let more = [
            (
                "failures",
                (!self.failures.is_empty()).then(|| self.failures.iter().map(failure).collect()),
            ),
            ("strongest_relation", self.still_holds.map(|relation| json!(relation))),
            ("least_hidden", self.least_hidden.as_ref().map(|least| json!(least))),
            ("would_pass", (!repairs.is_empty()).then(|| repairs.into())),
            ("witness", self.searched.then(|| self.witness.as_ref().map(witness).into())),
            ("evidence_cut_short", self.cut_short.then_some(Value::Bool(true))),
        ];
        let mut object = json!(self.check);
        for (key, value) in more.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            object[key] = value;
        }
        object.serialize(out)
    }
}

fn failure(failure: &Failure) -> Value {
    let places = failure.explanation.marks.iter().map(|(place, caption)| {
        json!({ "file": place.source.path().to_string_lossy(), "line": place.line(), "caption": caption })
    });
    let mut object = json!({
        "rules": failure.members,
        "message": failure.explanation.message,
        "places": places.collect::<Value>(),
    });
    match &failure.difference {
        Difference::Formula(formula) => object["formula"] = formula.to_string().into(),
        Difference::Trace(trace) => object["trace"] = json!(trace),
        Difference::TooLong => {}
    }
    object
}

fn witness(witness: &Witness) -> Value {
    let unmet = witness.unmet.iter().map(|(condition, _)| condition.to_string());
    json!({
        "format": witness.extension(),
        "model": witness.to_string(),
        "bind": witness.bindings,
        "failed_conditions": unmet.collect::<Value>(),
        "runtime_error": witness.is_by_error(),
        "counterexample": witness.explored.run(),
    })
}
