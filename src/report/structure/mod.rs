//! The outcome of checking a data structure.

mod json;
mod terminal;

use std::path::Path;

use itertools::Itertools;

pub(crate) use terminal::progress;

use super::html::{File, GRAPH_SCRIPTS, Page, SOURCE_SCRIPTS};
use super::{Forms, coverage, header_for, sarif, to_json};
use crate::coverage::{Coverage, Ratio};
use crate::studies::structure::{Outcome, Role, Subject};
use crate::verify::{Verdict, Violation};
use crate::witness::structure_harness;

pub(crate) struct Report<'a> {
    outcome: &'a Outcome,
    /// `None` if the files were not loaded.
    subject: Option<&'a Subject>,
    coverage: Option<Coverage>,
}

impl<'a> Report<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let subject = outcome.findings.subject.as_deref();
        let coverage = subject.map(|subject| Coverage::measure(&subject.program, &subject.recorder));
        Self { outcome, subject, coverage }
    }

    fn violation(&self) -> Option<&'a Violation> {
        self.outcome.findings.failure.as_ref().map(|(_, violation)| violation)
    }

    fn assumptions(&self) -> &'a [String] {
        self.subject.map_or(&[], |subject| &subject.program.assumptions)
    }

    fn ratios(&self) -> impl Iterator<Item = (&'static str, Ratio)> {
        let readings = self.coverage.iter().flat_map(|coverage| &coverage.readings);
        readings.map(|reading| (reading.measure.key, reading.ratio()))
    }

    /// A phrase for each bound that has an effect.
    fn bounds(&self) -> Vec<String> {
        let Some(Subject { model, .. }) = self.subject else { return Vec::new() };
        let request = &self.outcome.request;
        let height = request.height().map(|height| format!("height at most {height}"));
        let objects = request.objects.map(|objects| format!("at most {objects} objects of each type"));
        let fields = model.layouts.values().flat_map(|layout| &layout.fields).filter_map(|field| match &field.role {
            Role::Number(range) => Some((range, field.name())),
            _ => None,
        });
        let parameters = model.operations.iter().flat_map(|operation| &operation.parameters);
        let named =
            fields.chain(parameters.map(|parameter| (&parameter.range, &*parameter.name))).unique().collect_vec();
        let ranges = named.iter().map(|&(range, _)| range).unique().map(|range| {
            let mut names = named.iter().filter(|(own, _)| *own == range).map(|(_, name)| name);
            format!("{} in {}..{}", names.join(", "), range.start(), range.end())
        });
        height.into_iter().chain(objects).filter(|_| model.has_nodes()).chain(ranges).collect()
    }

    fn html(&self) -> String {
        let scripts = &[&GRAPH_SCRIPTS[..], &SOURCE_SCRIPTS, &[include_str!("page.js")]].concat();
        let files = File::all_of(self.subject.map(|subject| &subject.program));
        let data = serde_json::json!({ "result": self.document(), "files": files });
        Page { body: include_str!("page.html"), styles: &[include_str!("page.css")], scripts }.render(&data)
    }
}

impl Forms for Report<'_> {
    fn verdict(&self) -> Verdict {
        self.outcome.verdict.clone()
    }

    fn files(&self, folder: &Path) -> Vec<(String, String)> {
        let lcov = coverage::lcov(self.subject.map(|subject| &subject.program).zip(self.coverage.as_ref()));
        let always = [("coverage.info", lcov), ("report.html", self.html()), ("result.json", self.json())];
        let harness = structure_harness(self.outcome, folder).map(|text| ("harness.c", text));
        let header = harness.as_ref().and(self.subject).and_then(|subject| header_for(&subject.program));
        header.into_iter().chain(harness.into_iter().chain(always).map(|(name, text)| (name.into(), text))).collect()
    }

    fn terminal(&self) -> String {
        self.text()
    }

    fn json(&self) -> String {
        to_json(&self.document())
    }

    fn sarif(&self) -> String {
        let results = self.violation().map(|violation| sarif::result(violation, [])).into_iter().collect();
        sarif::log(results, &self.outcome.verdict, &self.outcome.task.property, self.assumptions())
    }
}
