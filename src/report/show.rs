//! A failing run, or what a witness claims, beside the source.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Report;
use super::run::RowKind;
use super::terminal::{BOLD, CYAN, DIM, RED};
use super::witness::{one_line, validation};
use crate::kernel::program::{FileId, Program};
use crate::verify::Verdict;
use crate::witness::{self, Automaton, Kind, Validation};

const SOURCE_WIDTH: usize = 56;
const REMARK_WIDTH: usize = 400;

/// What is said beside a line of the source.
struct Remark {
    file: FileId,
    line: u32,
    indent: String,
    text: String,
    is_violation: bool,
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
        let rows = match (self.chief_run(), result.kind) {
            (Some(run), Kind::Violation) => {
                let remarks = run.rows(is_whole).into_iter().map(|row| {
                    let (indent, is_violation) = (row.indent(), row.kind == RowKind::Violation);
                    Remark { file: row.span.file, line: row.place.line, indent, text: row.text, is_violation }
                });
                remarks.collect_vec()
            }
            _ => {
                let file =
                    witness::input_files(program, &self.outcome.task.files).first().copied().unwrap_or(FileId::new(0));
                let remark = |(line, text)| Remark { file, line, indent: String::new(), text, is_violation: false };
                witness.claims().into_iter().map(remark).collect()
            }
        };
        listing(program, &rows) + "\n" + &reason + &validation(result)
    }
}

/// Each source line stands once, beside the first of the steps that it makes.
fn listing(program: &Program, rows: &[Remark]) -> String {
    let mut lines = FxHashMap::<FileId, Vec<&[u8]>>::default();
    let sources = rows.iter().map(|row| {
        let lines = lines
            .entry(row.file)
            .or_insert_with(|| program.files[row.file].bytes.split(|&byte| byte == b'\n').collect());
        let line = lines.get((row.line as usize).wrapping_sub(1)).copied().unwrap_or_default();
        row.indent.clone() + &one_line(&String::from_utf8_lossy(line), SOURCE_WIDTH)
    });
    let sources = sources.collect_vec();
    let width = sources.iter().map(|source| source.chars().count()).max().unwrap_or(0);
    let (mut text, mut last) = (String::new(), None);
    for (row, source) in rows.iter().zip(&sources) {
        let here = (row.file, row.line, &row.indent);
        let previous = last.replace(here);
        if previous.is_none_or(|(file, ..)| file != row.file) {
            text += &format!("{BOLD}{}{BOLD:#}\n", one_line(&program.files[row.file].name, REMARK_WIDTH));
        }
        let (number, source) =
            if previous == Some(here) { (String::new(), &row.indent) } else { (row.line.to_string(), source) };
        let (style, remark) = (if row.is_violation { RED } else { CYAN }, one_line(&row.text, usize::MAX));
        text += &format!("{DIM}{number:>6}{DIM:#}  {source:width$}  {style}{remark}{style:#}\n");
    }
    text
}
