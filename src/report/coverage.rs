//! Coverage for lcov, and in a few lines for the terminal.

use std::fmt::Write;
use std::time::Duration;

use itertools::Itertools;

use super::Report;
use super::terminal::section;
use crate::coverage::{self, Coverage, Domain, Items, Measure, Ratio};
use crate::kernel::program::Program;
use crate::task::Stop;
use crate::verify::Outcome;

const MOST_OPEN_CHECKS: usize = 10;
use crate::verify::Subject;

/// The measures that the terminal has room for.
const HEADLINES: [(&str, &str); 3] = [
    ("visited_lines", "lines visited"),
    ("predicate_abstraction_variables", "variables in predicates"),
    ("predicate_considered_locations", "locations considered"),
];

/// The line that a search shows while it runs.
pub(crate) fn progress(subject: &Subject, items: &Items, elapsed: Duration) -> String {
    let recorder = &subject.recorder;
    let ratios = headlines(coverage::current_ratios(&subject.program, items, recorder));
    format!("{} s  {}  {} refinements  {ratios}", elapsed.as_secs(), recorder.engine(), recorder.refinements())
}

fn headlines(ratios: Vec<(&Measure, Ratio)>) -> String {
    let mut shown = HEADLINES.iter().filter_map(|(key, words)| {
        ratios.iter().find(|(measure, _)| measure.key == *key).map(|(_, ratio)| format!("{ratio} {words}"))
    });
    shown.join(", ")
}

impl Report<'_> {
    pub(super) fn coverage_line(&self) -> String {
        let readings = self.coverage.iter().flat_map(|coverage| &coverage.readings);
        let ratios = headlines(readings.map(|reading| (reading.measure, reading.ratio())).collect());
        if ratios.is_empty() { ratios } else { format!("Coverage: {ratios}.\n") }
    }

    /// If the search was cut short: where its time went, and the options that may give an answer.
    pub(super) fn advice(&self) -> Vec<String> {
        let Outcome { finding, task, checks, engine, .. } = self.outcome;
        let is_cut_short = matches!(finding, Err(stop) if !matches!(stop, Stop::Unsupported(_) | Stop::Undefined(_) | Stop::Internal(_) | Stop::SafeUpTo(_) | Stop::Vacuous(_)));
        let (Some(coverage), Some(program)) = (&self.coverage, self.program()) else { return Vec::new() };
        let has_several_checks = || self.outcome.checked().iter().map(|(_, count)| count).sum::<usize>() > 1;
        let has_loop = || program.locations.iter().any(|location| location.loop_keyword.is_some());
        if !is_cut_short || self.validation.is_some() {
            return Vec::new();
        }
        let options = [
            (engine != "auto", "Without --algo, all the engines take turns."),
            (task.unwind.is_some(), "A smaller --unwind gives an answer sooner."),
            (
                task.unwind.is_none() && checks.is_empty() && has_loop(),
                "--unwind N gives an answer for the runs that go round no loop more than N times.",
            ),
            (
                task.unwind.is_none() && checks.is_empty() && has_several_checks(),
                "--keep-going gives each check its own verdict.",
            ),
        ];
        let options = options
            .into_iter()
            .filter(|(helps, _)| *helps && engine != "recheck")
            .map(|(_, sentence)| sentence.to_owned());
        coverage.advice.iter().cloned().chain(options).collect()
    }

    /// What was shown short of a verdict.
    pub(super) fn partial_section(&self) -> String {
        let bound = self
            .outcome
            .safe_up_to()
            .map(|most| format!("  No run fails that goes round no loop more than {most} times.\n"));
        let checks = self.outcome.open_checks().map(|(proved, open)| {
            let listed =
                open.iter().take(MOST_OPEN_CHECKS).map(|(label, place)| format!("    {place}  {label}\n")).join("");
            let rest =
                (open.len() > MOST_OPEN_CHECKS).then(|| format!("    and {} more\n", open.len() - MOST_OPEN_CHECKS));
            format!("  {proved} checks are proved. These are open:\n{listed}{}", rest.unwrap_or_default())
        });
        section("What was shown", bound.into_iter().chain(checks).collect())
    }

    pub(super) fn advice_section(&self) -> String {
        section("Where the search got to", self.advice().iter().map(|sentence| format!("  {sentence}\n")).collect())
    }
}

/// A tracefile whose counts are visits by the analysis. Paths are absolute, so that `genhtml` runs anywhere.
pub(super) fn lcov(measured: Option<(&Program, &Coverage)>) -> String {
    let mut text = String::new();
    let Some((program, coverage)) = measured else { return "TN:\n".into() };
    let visits = coverage.readings.iter().filter(|reading| reading.measure.domain == Domain::Lines).take(1);
    let lines = coverage.items.lines.iter().map(|&(line, _)| line).zip(visits.flat_map(|reading| &reading.weights));
    for (file, lines) in &lines.chunk_by(|(line, _)| line.file) {
        // That text is in no file.
        if program.entry_harness().is_some_and(|(harness, _)| harness == file) {
            continue;
        }
        let name = &program.files[file].name;
        let path = std::path::absolute(name).map_or_else(|_| name.clone(), |path| path.display().to_string());
        let lines = lines.collect_vec();
        writeln!(text, "TN:\nSF:{}", path.replace(['\n', '\r'], " ")).ok();
        for (line, count) in &lines {
            writeln!(text, "DA:{},{count}", line.number).ok();
        }
        let hit = lines.iter().filter(|&&(_, &count)| count > 0).count();
        writeln!(text, "LF:{}\nLH:{hit}\nend_of_record", lines.len()).ok();
    }
    text
}
