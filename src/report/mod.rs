//! An outcome as text for people and for programs. Nothing here prints or writes a file.

mod json;
mod sarif;
mod terminal;

pub(crate) use terminal::{diagnostic, result_line};

use crate::coverage::Coverage;
use crate::verify::Outcome;

/// The names of all the files that a verification may leave in its output folder. The result comes last.
pub(crate) const OUTPUT_FILES: [&str; 6] =
    ["witness.graphml", "witness.yml", "harness.c", "coverage.info", "report.html", "result.json"];

/// An outcome, and what several of its renderings share.
pub(crate) struct Report<'a> {
    outcome: &'a Outcome,
    coverage: Option<Coverage>,
}

impl<'a> Report<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let coverage = outcome.subject.as_ref().map(|subject| Coverage::measure(&subject.program, &subject.recorder));
        Self { outcome, coverage }
    }

    /// Those of [`OUTPUT_FILES`] that the verdict has, with their contents.
    pub fn files(&self) -> Vec<(&'static str, String)> {
        vec![("result.json", self.json())]
    }
}
