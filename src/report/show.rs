//! A failing run, or what a witness claims, beside the source.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Report;
use super::terminal::{BOLD, CYAN, DIM, RED};
use super::witness::{one_line, validation};
use crate::kernel::program::{FileId, Program};
use crate::verify::{Place, Verdict};
use crate::witness::{self, Action, Automaton, Entry, Kind, Trace, Validation};

/// Deeper calls are not indented further.
const DEEPEST_INDENT: usize = 12;
const SOURCE_WIDTH: usize = 56;
const REMARK_WIDTH: usize = 400;

/// A line of a listing.
pub(super) struct Row {
    pub file: FileId,
    pub place: Place,
    pub depth: usize,
    pub text: String,
    pub is_violation: bool,
}

/// The steps of a run, with its loops folded unless `is_whole`.
pub(super) fn rows(program: &Program, trace: &Trace, is_whole: bool) -> Vec<Row> {
    let (mut rows, mut follows_gap) = (Vec::new(), false);
    for entry in trace.entries(is_whole) {
        let (step, text) = match entry {
            Entry::Step(step) => (step, step.describe(program).unwrap_or_default()),
            Entry::Folded { head, iterations } => (head, format!("… {iterations} more iterations …")),
            Entry::Gap => {
                follows_gap = true;
                continue;
            }
        };
        let gap = std::mem::take(&mut follows_gap).then(|| "… the run is long, and only its end follows …".to_owned());
        rows.extend(gap.into_iter().chain([text]).map(|text| Row {
            file: step.span.file,
            place: Place::new(program, step.span, step.function),
            depth: step.depth.saturating_sub(1),
            text,
            is_violation: matches!(step.action, Action::Violation(_)),
        }));
    }
    rows
}

impl Row {
    pub fn indent(&self) -> String {
        "| ".repeat(self.depth.min(DEEPEST_INDENT))
    }
}

impl Report<'_> {
    /// The run that confirms a violation witness, or else the witness's own claims.
    pub fn beside_source(&self, witness: &Automaton, result: &Validation, is_whole: bool) -> String {
        let reason = match self.outcome.verdict() {
            Verdict::Unknown(stop) => {
                format!("{BOLD}Not confirmed:{BOLD:#} {}\n", one_line(&stop.to_string(), REMARK_WIDTH))
            }
            _ => String::new(),
        };
        let Some(program) = self.program() else { return reason };
        let mut rows = match (&self.trace, result.kind) {
            (Some(trace), Kind::Violation) => rows(program, trace, is_whole),
            _ => {
                let file =
                    witness::input_files(program, &self.outcome.task.files).first().copied().unwrap_or(FileId::new(0));
                let row = |(line, text)| Row {
                    file,
                    place: Place { line, ..Place::default() },
                    depth: 0,
                    text,
                    is_violation: false,
                };
                witness.claims().into_iter().map(row).collect()
            }
        };
        if let (Some(last), Some(violation), Kind::Violation) = (rows.last_mut(), self.outcome.violation(), result.kind)
        {
            last.text = violation.message.clone();
        }
        listing(program, &rows) + "\n" + &reason + &validation(result)
    }
}

/// Each source line stands once, beside the first of the steps that it makes.
fn listing(program: &Program, rows: &[Row]) -> String {
    let mut lines = FxHashMap::<FileId, Vec<&[u8]>>::default();
    let sources = rows.iter().map(|row| {
        let lines = lines
            .entry(row.file)
            .or_insert_with(|| program.files[row.file].bytes.split(|&byte| byte == b'\n').collect());
        let line = lines.get((row.place.line as usize).wrapping_sub(1)).copied().unwrap_or_default();
        row.indent() + &one_line(&String::from_utf8_lossy(line), SOURCE_WIDTH)
    });
    let sources = sources.collect_vec();
    let width = sources.iter().map(|source| source.chars().count()).max().unwrap_or(0);
    let (mut text, mut last) = (String::new(), None);
    for (row, source) in rows.iter().zip(&sources) {
        let here = (row.file, row.place.line, row.depth);
        let previous = last.replace(here);
        if previous.is_none_or(|(file, ..)| file != row.file) {
            text += &format!("{BOLD}{}{BOLD:#}\n", one_line(&program.files[row.file].name, REMARK_WIDTH));
        }
        let (number, source) =
            if previous == Some(here) { (String::new(), &row.indent()) } else { (row.place.line.to_string(), source) };
        let (style, remark) = (if row.is_violation { RED } else { CYAN }, one_line(&row.text, usize::MAX));
        text += &format!("{DIM}{number:>6}{DIM:#}  {source:width$}  {style}{remark}{style:#}\n");
    }
    text
}
