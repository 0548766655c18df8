//! Text for a terminal. It always holds styles; the stream that prints it drops them where they do not belong.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;

use super::run::Run;
use super::witness::{one_line, thoroughness};
use super::{Checker, Report};
use crate::kernel::program::Program;
use crate::task::{Diagnostic, Excerpt, Label, Stop};
use crate::verify::{Check, Place, Verdict};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
pub(super) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default().bold();

/// The most rows of a list; the output files hold the rest.
const MOST_ROWS: usize = 20;
const MOST_PATH_ROWS: usize = 15;
/// How many characters of a source line are shown on each side of a column.
const EXCERPT_REACH: usize = 100;

/// The last line of every command that verifies.
pub(crate) fn result_line(verdict: &Verdict) -> String {
    let style = style_of(verdict);
    format!("Verification result: {style}{verdict}{style:#}\n")
}

/// In a compiler's form, which editors can jump to.
pub(crate) fn diagnostic(diagnostic: &Diagnostic) -> String {
    let Diagnostic { message, excerpt, help } = diagnostic;
    let place = excerpt.as_ref().map_or("mc".into(), |at| format!("{}:{}:{}", at.file, at.line, at.column));
    let source = excerpt.as_ref().map(|Excerpt { line, column, source_line, .. }| quote(*line, *column, source_line));
    let help = help.as_ref().map(|help| format!("{CYAN}help:{CYAN:#} {help}\n"));
    headline(&place, RED, "error", message) + &source.unwrap_or_default() + &help.unwrap_or_default()
}

impl Report<'_> {
    pub(super) fn text(&self) -> String {
        let failures = self.runs.iter().map(|run| self.failure(run));
        let summary = self.summary() + &self.scope() + &self.coverage_line() + &self.witness();
        let rest = [
            self.proof(),
            self.checks(),
            self.vacuity(),
            self.assumptions(),
            self.partial_section(),
            self.advice_section(),
            summary,
        ];
        failures.chain(rest).filter(|section| !section.is_empty()).join("\n")
    }

    fn failure(&self, run: &Run) -> String {
        let violation = &run.failure.violation;
        let mut text = remark(self.program(), &violation.place, RED, "error", &violation.message);
        for note in &violation.notes {
            text += &remark(self.program(), &note.place, CYAN, "note", &note.message);
        }
        text.extend(violation.help.iter().map(|help| format!("{CYAN}help:{CYAN:#} {help}\n")));
        let inputs = violation.inputs.iter().map(|input| {
            let text = match &input.variable {
                Some(variable) => format!("{variable} = {}  {DIM}from {}{DIM:#}", input.value, input.source),
                None => format!("{} = {}", input.source, input.value),
            };
            (input.place.clone(), text)
        });
        let inputs = list("Inputs", inputs.collect());
        let path = run.path();
        let last = &path[path.len().saturating_sub(MOST_PATH_ROWS)..];
        let title = if last.len() < path.len() {
            format!("Path (the last {} of {} steps)", last.len(), path.len())
        } else {
            "Path".into()
        };
        let steps = last.iter().map(|row| (row.place.clone(), row.indent() + &one_line(&row.text, 2 * EXCERPT_REACH)));
        let values =
            run.last_values().iter().map(|value| format!("  {}\n", one_line(value, 2 * EXCERPT_REACH))).join("");
        let harness = (!self.outcome.checks.is_empty()).then(|| format!("Its harness is {}.c.\n", run.harness));
        let turns =
            violation.schedule.iter().map(|turn| (turn.place.clone(), format!("thread {} goes on", turn.thread)));
        [
            text,
            section("Values there", values),
            inputs,
            list("Schedule", turns.collect()),
            list(&title, steps.collect()),
            harness.unwrap_or_default(),
        ]
        .iter()
        .filter(|part| !part.is_empty())
        .join("\n")
    }

    fn witness(&self) -> String {
        let score = self.score().filter(|_| self.validation.is_none());
        let score = score.map(|score| format!("Thoroughness of the witness: {}.\n", thoroughness(score)));
        let unforced = self.unforced_inputs();
        let more = if unforced.len() > 3 { ", and more" } else { "" };
        let unforced = (!unforced.is_empty())
            .then(|| format!("harness.c cannot force {}{more}.\n", unforced.iter().take(3).join(", ")));
        score.into_iter().chain(unforced).collect()
    }

    fn proof(&self) -> String {
        let invariants = self.invariants().filter(|&(_, text)| text != "1");
        list("Loop invariants", invariants.map(|(place, text)| (place, text.to_owned())).collect())
            + &list("Ranking functions", self.ranking_functions())
    }

    fn checks(&self) -> String {
        let checks = &self.outcome.checks;
        let width = checks.iter().map(|check| check.place.to_string().chars().count()).max().unwrap_or(0);
        let row = |Check { label, place, finding }: &Check| {
            let verdict = Verdict::of(finding);
            let (style, text) =
                (style_of(&verdict), if finding.is_ok() { verdict.word() } else { &verdict.to_string() });
            format!("  {place:width$}  {label:16}  {style}{text}{style:#}\n")
        };
        let count = |word| checks.iter().filter(|check| Verdict::of(&check.finding).word() == word).count();
        let totals = ["TRUE", "FALSE", "UNKNOWN"].map(|word| format!("{} {word}", count(word))).join(", ");
        section(&format!("Checks ({totals})"), checks.iter().map(row).collect())
    }

    fn vacuity(&self) -> String {
        let (assertions, program) = (&self.outcome.assertions, self.program());
        let unreached = assertions.iter().filter(|(_, reached)| *reached == Ok(false));
        let mut text = unreached
            .map(|(place, _)| remark(program, place, YELLOW, "warning", "no run reaches this assertion"))
            .join("");
        let mut open = assertions.iter().filter_map(|(place, reached)| Some((place, reached.as_ref().err()?)));
        if let Some((place, stop)) = open.next() {
            let others = Some(open.count()).filter(|&count| count > 0).map(|count| format!(" or {count} more"));
            let advice = if *stop == Stop::Exhausted { "; --vacuity tries harder" } else { "" };
            let message =
                format!("no run was found to reach this assertion{} ({stop}{advice})", others.unwrap_or_default());
            text += &remark(program, place, CYAN, "note", &message);
        }
        if self.outcome.may_be_vacuous {
            text += &headline(
                "mc",
                CYAN,
                "note",
                "no run was found that passes its assumptions and ends, within a small budget",
            );
        }
        text
    }

    /// What a verdict is about. Error labels and the leaks at exit matter only to those who ask for them.
    fn scope(&self) -> String {
        if self.outcome.finding.is_err() {
            return String::new();
        }
        let checked = self.outcome.checked().into_iter().filter(|&(_, count)| count > 0);
        let checked = checked.map(|(label, count)| format!("{label} ({count})")).join(", ");
        let omitted = self
            .outcome
            .not_checked()
            .into_iter()
            .filter(|label| !matches!(label, Label::UnreachLabel | Label::ValidMemcleanup))
            .join(", ");
        let checked = if checked.is_empty() { "nothing in the program can violate the property" } else { &checked };
        format!("Checked: {checked}.\n")
            + &if omitted.is_empty() { omitted } else { format!("Not checked: {omitted}.\n") }
    }

    pub(super) fn assumptions(&self) -> String {
        let assumptions = self.outcome.assumptions().iter().filter(|_| self.outcome.finding.is_ok());
        section("Assumptions", assumptions.map(|assumption| format!("  {assumption}\n")).collect())
    }

    fn summary(&self) -> String {
        let outcome = self.outcome;
        let (engine, seconds) = (&outcome.engine, outcome.elapsed.as_secs_f64());
        match (outcome.proof(), outcome.failure()) {
            (Some(proof), _) => {
                let (method, checker) = (proof.certificate().method(), Checker::of(proof).name());
                let lack = if self.invocation.is_some() { "" } else { "This result has no certificate.\n" };
                format!("Proved by {engine} ({method}) and checked with {checker} in {seconds:.2} s.\n{lack}")
            }
            (_, Some(_)) => format!("Found by {engine} and replayed in {seconds:.2} s.\n"),
            _ => format!("Stopped after {seconds:.2} s.\n"),
        }
    }
}

/// A headline with the source that it speaks of.
pub(super) fn remark(program: Option<&Program>, place: &Place, style: Style, kind: &str, message: &str) -> String {
    let files = program.iter().flat_map(|program| &program.files);
    let file = files.into_iter().find(|file| file.name == place.file).filter(|_| place.line > 0);
    let line = file.and_then(|file| file.bytes.split(|&byte| byte == b'\n').nth(place.line as usize - 1));
    let source = line.map(|line| quote(place.line, place.column, &String::from_utf8_lossy(line)));
    headline(&place.to_string(), style, kind, message) + &source.unwrap_or_default()
}

fn style_of(verdict: &Verdict) -> Style {
    match verdict {
        Verdict::True => GREEN,
        Verdict::False(_) => RED,
        Verdict::Unknown(_) => YELLOW,
    }
}

fn headline(place: &str, style: Style, kind: &str, message: &str) -> String {
    format!("{BOLD}{place}:{BOLD:#} {style}{kind}:{style:#} {BOLD}{message}{BOLD:#}\n")
}

/// The line, and a caret under the column.
fn quote(line: u32, column: u32, source: &str) -> String {
    let before = (column as usize).saturating_sub(1);
    let skipped = before.saturating_sub(EXCERPT_REACH);
    let letters = source.trim_start_matches('\u{feff}').trim_end().chars().skip(skipped).take(2 * EXCERPT_REACH);
    let shown: String =
        letters.map(|letter| if letter.is_control() && letter != '\t' { ' ' } else { letter }).collect();
    let indent = shown.chars().take(before - skipped).map(|letter| if letter == '\t' { '\t' } else { ' ' });
    format!("{DIM}{line:5} |{DIM:#} {shown}\n{DIM}      |{DIM:#} {}{GREEN}^{GREEN:#}\n", indent.collect::<String>())
}

fn list(title: &str, rows: Vec<(Place, String)>) -> String {
    let shown = &rows[..rows.len().min(MOST_ROWS)];
    let width = shown.iter().map(|(place, _)| place.to_string().chars().count()).max().unwrap_or(0);
    let rest = (rows.len() > shown.len()).then(|| format!("  and {} more\n", rows.len() - shown.len()));
    section(
        title,
        shown.iter().map(|(place, text)| format!("  {DIM}{place:width$}{DIM:#}  {text}\n")).chain(rest).collect(),
    )
}

pub(super) fn section(title: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("{BOLD}{title}:{BOLD:#}\n{body}") }
}
