//! SARIF 2.1.0, for code review tools.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use super::run::Run;
use crate::task::{Label, Property};
use crate::verify::{Place, Verdict, Violation};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const UNREACHED_RULE: &str = "unreachable-assertion";
const UNREACHED_MEANING: &str = "Some run reaches each assertion";
/// GitHub refuses a result with more than 10,000 steps, and shows the first 1,000 of one with fewer.
const MOST_STEPS: usize = 1_000;
/// How many of those are a longer run's first.
const FIRST_STEPS: usize = 200;

impl Report<'_> {
    pub(crate) fn sarif_results(&self) -> Vec<Value> {
        let unreached = self.outcome.assertions.iter().filter(|(_, reached)| *reached == Ok(false));
        let warnings = unreached.map(|(place, _)| {
            json!({
                "ruleId": UNREACHED_RULE,
                "level": "warning",
                "message": message("no run reaches this assertion"),
                "locations": [location(place, None)],
            })
        });
        let steps = |run: &Run| run.path().into_iter().map(|row| (row.place, row.text));
        self.runs.iter().map(|run| result(&run.failure.violation, steps(run))).chain(warnings).collect()
    }
}

pub(super) fn log(results: Vec<Value>, verdict: &Verdict, property: &Property, assumptions: &[String]) -> String {
    let rules = results.iter().map(|result| &result["ruleId"]).unique().filter_map(Value::as_str).map(rule);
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

fn rule(id: &str) -> Value {
    let label = Label::CHECKABLE.into_iter().chain([Label::Invariant]).find(|label| label.to_string() == id);
    let meaning = label.map_or(UNREACHED_MEANING, meaning);
    let help = match label {
        Some(_) => {
            "mc found a run that breaks this rule, and replayed it. The harness in its output folder shows the failure under gcc."
        }
        None => "An assertion that no run reaches proves nothing. Look for an assumption that is too strong.",
    };
    json!({
        "id": id,
        "shortDescription": { "text": meaning },
        "fullDescription": { "text": format!("{meaning}.") },
        "help": { "text": help },
        "defaultConfiguration": { "level": if label.is_some() { "error" } else { "warning" } },
    })
}

fn meaning(label: Label) -> &'static str {
    match label {
        Label::UnreachCall => "No error function is called",
        Label::UnreachLabel => "No error label is reached",
        Label::Assertion => "Each assertion holds",
        Label::NoOverflow => "The result of a signed operation fits its type",
        Label::DivisionByZero => "No integer is divided by zero",
        Label::ValidShift => "A shift's count is below the width of its operand, and not negative",
        Label::ValidDeref => "Each access lies within a live object",
        Label::ValidFree => "Only the start of a live heap block is freed",
        Label::ValidMemtrack => "The last pointer to a live heap block is never lost",
        Label::ValidMemcleanup => "Each heap block is freed before the program ends",
        Label::Initialised => "No uninitialised value decides a branch or an address, or leaves the program",
        Label::ValidPointer => "Pointer arithmetic and comparisons stay within one object",
        Label::Alignment => "Each access is aligned as its type requires",
        Label::ValidConversion => "A value fits the type that it is converted to or read as",
        Label::ValidCall => "Each call meets its function's type and preconditions",
        Label::UndefinedBehaviour => "The program has no other undefined behaviour",
        Label::Abort => "The program does not end abnormally",
        Label::Invariant => "Each operation leaves the data structure valid",
        Label::NoDataRace => "No two threads access one location at once, unless both only read or both are atomic",
        Label::NoDeadlock => "The threads never all wait",
        Label::Contract => "Each function, call and loop keeps to its contract",
        Label::UnsignedOverflow => "No unsigned operation wraps",
        Label::LossyConversion => "No conversion between integers changes a value",
        Label::FloatOverflow => "No operation makes an infinity of finite floats, or a NaN of numbers",
        Label::Termination => "Each run, and each operation on a data structure, ends",
    }
}

pub(super) fn result(violation: &Violation, steps: impl IntoIterator<Item = (Place, String)>) -> Value {
    let mut steps = steps.into_iter().chain([(violation.place.clone(), violation.message.clone())]).collect_vec();
    if steps.len() > MOST_STEPS {
        let middle = FIRST_STEPS..steps.len() - (MOST_STEPS - FIRST_STEPS - 1);
        let gap = (steps[middle.start].0.clone(), format!("… {} steps are left out …", middle.len()));
        steps.splice(middle, [gap]);
    }
    let flow =
        steps.into_iter().map(|(place, text)| json!({ "location": location(&place, Some(&text)) })).collect_vec();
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
        location["physicalLocation"] = json!({
            "artifactLocation": { "uri": uri(&place.file) },
            "region": { "startLine": place.line, "startColumn": place.column.max(1) },
        });
    }
    if let Some(text) = text {
        location["message"] = message(text);
    }
    location
}

/// A code review tool looks for the file from the root of the repository, and finds none by a path with `..`.
fn uri(file: &str) -> String {
    static ROOT: LazyLock<std::path::PathBuf> = LazyLock::new(|| {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here).to_owned()
    });
    let path = Path::new(file).canonicalize().unwrap_or_else(|_| file.into());
    let path = path.strip_prefix(&*ROOT).unwrap_or(&path);
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED_IN_PATHS))
}

/// In a message, square brackets would begin a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}
