//! The one account of a failing run, on which the terminal, `mc witness show`, SARIF and the report all draw.

use itertools::Itertools;

use crate::explain::Shown;
use crate::kernel::program::{EdgeId, Program, Span};
use crate::verify::{Failure, Place};
use crate::witness::{Action, Choices, Entry, Trace, identifiers};

/// Deeper calls are not indented further.
const DEEPEST_INDENT: usize = 12;
/// How many parts of values the steps of all runs show, roughly.
const PARTS: usize = 60_000;

pub(super) struct Run<'a> {
    pub failure: &'a Failure,
    pub trace: Trace,
    pub choices: Choices,
    /// The name of its harness, without `.c`.
    pub harness: String,
}

/// A line of the account.
pub(super) struct Row {
    /// The position of its step in the trace.
    pub step: usize,
    pub span: Span,
    pub edge: EdgeId,
    pub place: Place,
    pub depth: usize,
    /// `None` in a program without threads.
    pub thread: Option<u64>,
    pub text: String,
    pub kind: RowKind,
    pub values: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RowKind {
    Cause,
    /// A step that the failure does not depend on.
    Aside,
    /// It stands for steps that are left out.
    Gap,
    Violation,
}

impl<'a> Run<'a> {
    /// With `are_numbered`, each has a harness under its number.
    pub fn all(failures: &[&'a Failure], are_numbered: bool) -> Vec<Self> {
        let run = |(number, &failure)| Self {
            failure,
            trace: Trace::account(failure, PARTS / failures.len()),
            choices: Choices::record(failure),
            harness: if are_numbered { format!("harness-{number}") } else { "harness".into() },
        };
        (1_usize..).zip(failures).map(run).collect()
    }

    pub fn program(&self) -> &'a Program {
        &self.failure.program
    }

    /// With `is_whole`, every step; otherwise those that the failure depends on, with loops folded.
    pub fn rows(&self, is_whole: bool) -> Vec<Row> {
        let (program, trace) = (self.program(), &self.trace);
        let row = |(index, entry): (usize, Entry)| {
            let step = &trace.steps[index];
            let (kind, text) = match entry {
                Entry::Step if matches!(step.action, Action::Violation(_)) => {
                    (RowKind::Violation, self.failure.violation.message.clone())
                }
                Entry::Step => (
                    if step.is_relevant { RowKind::Cause } else { RowKind::Aside },
                    step.describe(program).unwrap_or_default(),
                ),
                Entry::Folded { iterations } => (RowKind::Gap, format!("… {iterations} more iterations …")),
                Entry::Cycle => (RowKind::Gap, "… and from here on the run repeats for ever:".into()),
                Entry::Gap => {
                    (RowKind::Gap, format!("… {} operations are left out, but for the inputs above …", trace.left_out))
                }
            };
            let (place, depth) = (Place::new(program, step.span, step.function), step.depth.saturating_sub(1));
            let values = step.values.filter(|_| kind != RowKind::Gap);
            let thread = program.has_threads.then_some(step.thread);
            Row { step: index, span: step.span, edge: step.edge, place, depth, thread, text, kind, values }
        };
        trace.entries(is_whole).into_iter().map(row).collect()
    }

    /// The steps that the failure depends on, less the failure itself.
    pub fn path(&self) -> Vec<Row> {
        let mut rows = self.rows(false);
        rows.pop_if(|row| row.kind == RowKind::Violation);
        rows
    }

    /// The variables that the failing statement names, as `name = value`.
    pub fn last_values(&self) -> Vec<String> {
        let Some((last, scope)) = self.trace.steps.last().and_then(|last| Some((last, last.values?))) else {
            return Vec::new();
        };
        let (values, statement) = (&self.trace.values, self.program().files[last.span.file].text(last.statement));
        let named = identifiers(&statement).collect_vec();
        let variables =
            values[scope].2.iter().map(|&part| &values[part]).filter(|variable| named.contains(&&*variable.0));
        let describe = |Shown(name, text, parts): &Shown| {
            let mut members = parts.iter().map(|&part| &values[part]).map(|part| format!("{} = {}", part.0, part.1));
            match text.starts_with('&') && !text.contains(": \"") && !parts.is_empty() {
                true => format!("{name} = {text}, which holds {}", members.join(", ")),
                false => format!("{name} = {text}"),
            }
        };
        variables.map(describe).collect()
    }

    pub fn unforced_inputs(&self) -> Vec<String> {
        self.choices.unforced_inputs(self.program())
    }
}

impl Row {
    pub fn indent(&self) -> String {
        self.thread.map(|thread| format!("thread {thread}: ")).unwrap_or_default()
            + &"| ".repeat(self.depth.min(DEEPEST_INDENT))
    }
}
