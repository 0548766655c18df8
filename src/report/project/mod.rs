//! The outcome of `mc check`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use serde_json::{Value, json};

use super::html::Page;
use super::json::FORMAT_VERSION;
use super::witness::{one_line, table};
use super::{Forms, diagnostic, sarif, to_json};
use crate::studies::project::{Checked, Job, Standing};
use crate::task::{Diagnostic, Label, Property, Stop};
use crate::verify::Verdict;

const REMARK_WIDTH: usize = 140;
/// How many inputs describe the arguments that a caller must avoid.
const MOST_INPUTS: usize = 4;
const ORDER: [Standing; 4] = [Standing::True, Standing::False, Standing::Conditional, Standing::Unknown];

pub(crate) struct Report<'a> {
    property: &'a Property,
    /// The worst come first.
    functions: Vec<(&'a Job, Checked)>,
    unread: Vec<(PathBuf, Diagnostic)>,
    cached: usize,
    elapsed: Duration,
}

impl<'a> Report<'a> {
    pub fn new(
        property: &'a Property,
        mut functions: Vec<(&'a Job, Checked)>,
        unread: Vec<(PathBuf, Diagnostic)>,
        cached: usize,
        elapsed: Duration,
    ) -> Self {
        functions.sort_by_key(|(job, checked)| (checked.verdict, &job.file, job.line));
        Self { property, functions, unread, cached, elapsed }
    }

    fn count(&self, verdict: Standing) -> usize {
        self.functions.iter().filter(|(_, checked)| checked.verdict == verdict).count()
    }

    fn first_bug(&self) -> Option<&Value> {
        self.functions.first().filter(|(_, checked)| checked.verdict == Standing::False)?.1.violation.as_ref()
    }

    fn document(&self) -> Value {
        let function = |(job, checked): &(&Job, Checked)| {
            let mut entry = json!(Checked { sarif: Vec::new(), entered: Vec::new(), ..checked.clone() });
            (entry["name"], entry["file"], entry["line"], entry["summary"]) =
                (json!(job.name), json!(job.file), json!(job.line), json!(summary(checked)));
            entry
        };
        let unread =
            self.unread.iter().map(|(file, fault)| json!({ "file": file.to_string_lossy(), "reason": fault.message }));
        let mut document = json!({
            "format_version": FORMAT_VERSION,
            "version": env!("CARGO_PKG_VERSION"),
            "verdict": self.verdict().word(),
            "property": self.property.name(),
            "files": self.functions.iter().map(|(job, _)| job.files[0].to_string_lossy()).sorted().dedup().collect_vec(),
            "functions": self.functions.iter().map(function).collect_vec(),
            "unread_files": unread.collect_vec(),
            "statistics": { "cached": self.cached, "seconds": self.elapsed.as_millis() as f64 / 1e3 },
        });
        match (self.verdict(), self.first_bug()) {
            (Verdict::Unknown(stop), _) => document["reason"] = json!(stop.to_string()),
            (_, Some(violation)) => document["violation"] = violation.clone(),
            _ => {}
        }
        document
    }
}

/// What goes wrong and where, or why nothing is known.
fn summary(checked: &Checked) -> String {
    let Some(violation) = &checked.violation else { return checked.reason.clone().unwrap_or_default() };
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let inputs = violation["inputs"].as_array().into_iter().flatten().filter_map(|input| {
        let name = input["variable"].as_str().or(input["source"].as_str()?.strip_prefix("parameter "))?;
        Some(format!("{name} = {}", text(&input["value"])))
    });
    let inputs = inputs.take(MOST_INPUTS).join(", ");
    let inputs = if inputs.is_empty() { inputs } else { format!(", with {inputs}") };
    format!("{}:{}: {}{inputs}", text(&violation["file"]), violation["line"], text(&violation["message"]))
}

impl Forms for Report<'_> {
    fn verdict(&self) -> Verdict {
        let open = self.functions.len() - self.count(Standing::True);
        let reason = match (open, self.unread.len()) {
            _ if let Some(label) =
                self.first_bug().and_then(|violation| Label::named(violation["label"].as_str()?)) =>
            {
                return Verdict::False(label);
            }
            (0, 0) if self.functions.is_empty() => "there is no function to check".into(),
            (0, 0) => return Verdict::True,
            (0, _) => "some files were not read".into(),
            (1, _) => "1 function is not proved".into(),
            _ => format!("{open} functions are not proved"),
        };
        Verdict::Unknown(Stop::Incomplete(reason))
    }

    fn files(&self, _: &Path) -> Vec<(String, String)> {
        let page = Page {
            body: include_str!("page.html"),
            styles: &[include_str!("page.css")],
            scripts: &[include_str!("page.js")],
        };
        vec![("report.html".into(), page.render(&self.document())), ("result.json".into(), self.json())]
    }

    /// The proved functions are counted and not listed, and the worst stand last, where they stay in view.
    fn terminal(&self) -> String {
        let unread = self.unread.iter().map(|(file, fault)| {
            format!("{} was not read:\n{}\n", one_line(&file.to_string_lossy(), REMARK_WIDTH), diagnostic(fault))
        });
        let open = self
            .functions
            .iter()
            .filter(|(_, checked)| checked.verdict != Standing::True)
            .sorted_by_key(|(_, checked)| std::cmp::Reverse(checked.verdict));
        let rows = open.map(|(job, checked)| {
            let remark = if checked.violation.is_some() {
                summary(checked)
            } else {
                format!("{}:{}: {}", job.file, job.line, summary(checked))
            };
            vec![checked.verdict.to_string(), job.name.clone(), one_line(&remark, REMARK_WIDTH)]
        });
        let rows = Some(rows.collect_vec())
            .filter(|rows| !rows.is_empty())
            .map(|rows| table(&["Verdict", "Function", "Why"], 0..0, rows) + "\n");
        let counts = ORDER.map(|verdict| format!("{} {verdict}", self.count(verdict))).join(", ");
        let cached = if self.cached > 0 { format!(", {} of them from the cache", self.cached) } else { String::new() };
        let total = format!(
            "{counts}, in {:.1} s{cached}.\nEach TRUE holds under a precondition, which the report states.\n",
            self.elapsed.as_secs_f64()
        );
        unread.chain(rows).chain([total]).collect()
    }

    fn json(&self) -> String {
        to_json(&self.document())
    }

    /// A failure that several functions share is one result. A conditional one is a note.
    fn sarif(&self) -> String {
        let results = self.functions.iter().flat_map(|(job, checked)| {
            checked.sarif.iter().cloned().map(|mut result| {
                if checked.verdict == Standing::Conditional {
                    let message = format!(
                        "for some arguments of {}: {}",
                        job.name,
                        result["message"]["text"].as_str().unwrap_or_default()
                    );
                    (result["level"], result["message"]["text"]) = (json!("note"), json!(message));
                }
                result
            })
        });
        let results = results.unique_by(|result| (result["ruleId"].clone(), result["locations"].clone()));
        sarif::log(results.collect(), &self.verdict(), self.property, &[])
    }
}
