//! SARIF 2.1.0, for code review tools.

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use crate::verify::{Failure, Place};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const UNREACHED_RULE: &str = "unreachable-assertion";

impl Report<'_> {
    pub fn sarif(&self) -> String {
        let unreached = self.outcome.assertions.iter().filter(|(_, reached)| *reached == Ok(false));
        let warnings = unreached.map(|(place, _)| {
            json!({
                "ruleId": UNREACHED_RULE,
                "level": "warning",
                "message": message("no run reaches this assertion"),
                "locations": [location(place, None)],
            })
        });
        let results = self.failures().map(|failure| self.result(failure)).chain(warnings).collect_vec();
        let rules = results.iter().map(|result| &result["ruleId"]).unique().map(|id| json!({ "id": id }));
        let reason = self.outcome.finding.as_ref().err();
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
                    "verdict": self.outcome.verdict().word(),
                    "property": self.outcome.task.property.name(),
                    "assumptions": self.outcome.assumptions(),
                },
            }],
        });
        format!("{log:#}\n")
    }

    fn result(&self, failure: &Failure) -> Value {
        let violation = &failure.violation;
        let steps = self
            .path(failure)
            .into_iter()
            .map(|row| (row.place, row.text))
            .chain([(violation.place.clone(), violation.message.clone())]);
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
