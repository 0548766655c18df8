//! SARIF 2.1.0, for code review tools.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use crate::task::Property;
use crate::verify::{Place, Verdict, Violation};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const UNREACHED_RULE: &str = "unreachable-assertion";

impl Report<'_> {
    pub(super) fn sarif_results(&self) -> Vec<Value> {
        let unreached = self.outcome.assertions.iter().filter(|(_, reached)| *reached == Ok(false));
        let warnings = unreached.map(|(place, _)| {
            json!({
                "ruleId": UNREACHED_RULE,
                "level": "warning",
                "message": message("no run reaches this assertion"),
                "locations": [location(place, None)],
            })
        });
        let steps = |failure| self.path(failure).into_iter().map(|row| (row.place, row.text));
        self.failures().map(|failure| result(&failure.violation, steps(failure))).chain(warnings).collect()
    }
}

pub(super) fn log(results: Vec<Value>, verdict: &Verdict, property: &Property, assumptions: &[String]) -> String {
    let rules = results.iter().map(|result| &result["ruleId"]).unique().map(|id| json!({ "id": id }));
    let reason = if let Verdict::Unknown(stop) = verdict { Some(stop) } else { None };
    let notifications =
        reason.map(|stop| json!({ "level": "error", "message": message(&format!("no verdict: {stop}")) }));
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "mc", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect_vec() } },
            "invocations": [{
                "executionSuccessful": reason.is_none(),
                "toolExecutionNotifications": notifications.as_slice(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results,
            "properties": {
                "verdict": verdict.word(),
                "property": property.name(),
                "assumptions": assumptions,
            },
        }],
    });
    format!("{log:#}\n")
}

pub(super) fn result(violation: &Violation, steps: impl IntoIterator<Item = (Place, String)>) -> Value {
    let steps = steps.into_iter().chain([(violation.place.clone(), violation.message.clone())]);
    let flow = steps.map(|(place, text)| json!({ "location": location(&place, Some(&text)) })).collect_vec();
    let related = violation.notes.iter().map(|note| location(&note.place, Some(&note.message))).unique();
    json!({
        "ruleId": violation.label.to_string(),
        "level": "error",
        "message": message(&violation.message),
        "locations": [location(&violation.place, None)],
        "relatedLocations": related.collect_vec(),
        "codeFlows": [{ "threadFlows": [{ "locations": flow }] }],
    })
}

fn location(place: &Place, text: Option<&str>) -> Value {
    let mut location = json!({ "logicalLocations": [{ "name": place.function, "kind": "function" }] });
    if place.line > 0 {
        let scheme = if place.file.starts_with('/') { "file://" } else { "" };
        location["physicalLocation"] = json!({
            "artifactLocation": { "uri": format!("{scheme}{}", utf8_percent_encode(&place.file, ESCAPED_IN_PATHS)) },
            "region": { "startLine": place.line, "startColumn": place.column.max(1) },
        });
    }
    if let Some(text) = text {
        location["message"] = message(text);
    }
    location
}

/// In a message, square brackets would begin a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]") })
}
