//! `result.json`, which the page draws too. Scripts read it: fields may be added, but none changes its name or meaning.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Report;
use crate::coverage::Ratio;
use crate::report::json::FORMAT_VERSION;
use crate::studies::structure::{Content, Field, Instance, Role, Subject, node_name};
use crate::task::DataModel;
use crate::verify::{self, Verdict, Violation};

#[derive(Serialize)]
pub(super) struct Document<'a> {
    format_version: u32,
    version: &'static str,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violation: Option<&'a Violation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counterexample: Option<Counterexample<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Proof>,
    property: String,
    files: Vec<String>,
    data_model: DataModel,
    algo: &'static str,
    bounds: Vec<String>,
    assumptions: &'a [String],
    warnings: &'a [String],
    operations: Vec<Operation<'a>>,
    statistics: Statistics<'a>,
    coverage: BTreeMap<&'static str, Ratio>,
}

/// As for `mc verify`. The search leaves no evidence that could be checked again.
#[derive(Serialize)]
struct Proof {
    method: &'static str,
    checked_with: (),
    has_certificate: bool,
}

#[derive(Serialize)]
pub(super) struct Counterexample<'a> {
    pub call: String,
    /// If not, `after` is the structure at the moment of the failure.
    pub returned: bool,
    pub before: Vec<Node<'a>>,
    pub after: Vec<Node<'a>>,
}

#[derive(Serialize)]
pub(super) struct Node<'a> {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: &'a str,
    pub fields: Vec<Entry<'a>>,
}

#[derive(Serialize, PartialEq, Eq)]
pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub role: &'static str,
    pub value: String,
    /// The name of the node that a pointer leads into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

#[derive(Serialize)]
struct Operation<'a> {
    name: &'a str,
    runs: u64,
    share_done: f64,
}

#[derive(Serialize)]
struct Statistics<'a> {
    /// `None` if the check stopped before it had the search space.
    instances: Option<&'a str>,
    runs: u64,
    refinements: u64,
    solver_queries: u64,
    seconds: f64,
    peak_memory_bytes: Option<u64>,
}

impl<'a> Report<'a> {
    pub(super) fn document(&self) -> Document<'a> {
        let (outcome, findings) = (self.outcome, &self.outcome.findings);
        let operations = self.subject.iter().flat_map(|subject| &subject.model.operations).zip(&findings.tallies);
        let operations = operations.map(|(operation, tally)| Operation {
            name: &operation.callee.name,
            runs: tally.runs,
            share_done: tally.share,
        });
        Document {
            format_version: FORMAT_VERSION,
            version: env!("CARGO_PKG_VERSION"),
            verdict: outcome.verdict.word(),
            reason: if let Verdict::Unknown(stop) = &outcome.verdict { Some(stop.to_string()) } else { None },
            violation: self.violation(),
            counterexample: self.counterexample(),
            proof: (outcome.verdict == Verdict::True).then_some(Proof {
                method: "every instance within the bounds",
                checked_with: (),
                has_certificate: false,
            }),
            property: outcome.task.property.name(),
            files: outcome.task.files.iter().map(|file| file.display().to_string()).collect(),
            data_model: outcome.task.frontend.machine.data_model,
            algo: "structure",
            bounds: self.bounds(),
            assumptions: self.assumptions(),
            warnings: &findings.warnings,
            operations: operations.collect(),
            statistics: Statistics {
                instances: findings.instances.as_deref(),
                runs: findings.runs(),
                refinements: 0,
                solver_queries: 0,
                seconds: outcome.elapsed.as_micros() as f64 / 1e6,
                peak_memory_bytes: verify::peak_memory_bytes(),
            },
            coverage: self.ratios().collect(),
        }
    }

    pub(super) fn counterexample(&self) -> Option<Counterexample<'a>> {
        let (subject, (failure, _)) = self.subject.zip(self.outcome.findings.failure.as_ref())?;
        let [before, after] = [&failure.before, &failure.after].map(|instance| nodes(subject, instance));
        Some(Counterexample { call: failure.call(subject), returned: failure.has_returned(), before, after })
    }
}

fn nodes<'a>(Subject { program, model, .. }: &'a Subject, instance: &Instance) -> Vec<Node<'a>> {
    let entry = |(field, &content): (&'a Field, &Content)| Entry {
        name: &field.path,
        role: match field.role {
            Role::Number(_) => "number",
            Role::Owner(_) => "owner",
            Role::Link(_) => "link",
            Role::Ghost { .. } => "ghost",
        },
        value: instance.describe(model, program, field, content),
        target: if let Content::Node { node, .. } = content { Some(node_name(node)) } else { None },
    };
    let nodes = instance.nodes.iter().map(|node| {
        let layout = &model.layouts[&node.ty];
        let fields = layout.fields.iter().zip(&node.contents).map(entry).collect();
        Node { name: node_name(node.number), ty: &layout.name, fields }
    });
    nodes.collect()
}
