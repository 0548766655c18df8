//! The table, the wrong covering and the languages, for a terminal.

use itertools::Itertools;

use super::{Entry, Report};
use crate::report::terminal::{DIM, section};
use crate::report::witness::table;
use crate::studies::compare::{Difference, Method, Row, Step, Timeline, WrongCovering};

const PAIRS: [[Method; 2]; 3] = [
    [Method::Impact, Method::TraceAbstraction],
    [Method::Impact, Method::Canonical],
    [Method::Impact3, Method::Canonical],
];

impl Report<'_> {
    pub(super) fn text(&self) -> String {
        let entries = self.entries();
        let header =
            ["method", "verdict", "refinements", "states", "covered", "undone", "checks", "queries", "seconds"];
        let reasons = entries.iter().filter_map(|entry| {
            Some(format!("  {}: {}\n", entry.algo, entry.reason.as_ref()?.replace(char::is_control, " ")))
        });
        let stepped = self.comparison.rows.iter().filter(|_| self.shows_steps);
        let sections = stepped.filter_map(steps).chain([
            self.letters(),
            table(&header, 2..header.len(), entries.iter().map(cells).collect()),
            section("Why UNKNOWN", reasons.collect()),
            entries.iter().filter_map(|entry| entry.wrong_covering).map(wrong_covering).collect(),
            self.languages(),
        ]);
        let relations = PAIRS.into_iter().filter_map(|pair| self.relations(pair));
        sections
            .chain(relations)
            .chain([self.chief.assumptions()])
            .filter(|section| !section.is_empty())
            .map(|section| section + "\n")
            .collect()
    }

    fn letters(&self) -> String {
        let Some(timeline) = self.comparison.row(Method::Impact).timeline().filter(|_| self.shows_steps) else {
            return String::new();
        };
        let (letters, places) = (&timeline.alphabet.letters, &timeline.alphabet.places);
        let rows = letters
            .iter()
            .map(|own| [&own.name, &places[own.from], &places[own.to], &own.text].map(String::clone).into());
        table(&["letter", "from", "to", "source"], 0..0, rows.collect())
    }

    /// Rows with the same language share a line.
    fn languages(&self) -> String {
        let known = self.comparison.rows.iter().filter_map(|row| {
            let timeline = row.timeline()?;
            Some((timeline.last().map_or("(the run is too large to follow to its end)", language), row.method.name()))
        });
        let known = known.collect_vec();
        let line = |text: &str| {
            let methods = known.iter().filter(|(own, _)| *own == text).map(|(_, method)| method).join(", ");
            format!("  {DIM}{methods}:{DIM:#}\n    {text}\n")
        };
        section("Infeasible traces known at the end", known.iter().map(|&(text, _)| text).unique().map(line).collect())
    }

    /// Without the steps, only the first number of refutations after which the languages differ.
    fn relations(&self, pair: [Method; 2]) -> Option<String> {
        let (own, other) = (self.comparison.row(pair[0]).timeline()?, self.comparison.row(pair[1]).timeline()?);
        let course = (1..).map_while(|count| Some((count, own.difference(other, |timeline| timeline.after(count))?)));
        let course = course.filter(|(_, difference)| self.shows_steps || difference.0 != [None, None]);
        let moments = course.take(if self.shows_steps { usize::MAX } else { 1 });
        let moments = moments.map(|(count, difference)| (format!("after refutation {count}"), difference));
        let end = own.difference(other, Timeline::last).map(|difference| ("at the end".into(), difference));
        let lines = moments.chain(end).map(|(moment, Difference(only))| {
            let relation = match &only {
                [None, None] => "equal".into(),
                [Some(_), Some(_)] => "neither includes the other".into(),
                [own, _] => format!("that of {} includes the other", pair[usize::from(own.is_none())].name()),
            };
            let traces = pair.iter().zip(only).filter_map(|(method, trace)| {
                Some(format!("    {DIM}only {} knows{DIM:#} {}\n", method.name(), own.alphabet.spell(&trace?)))
            });
            format!("  {moment}: {relation}\n{}", traces.collect::<String>())
        });
        Some(section(&format!("Languages of {} and {}", pair[0].name(), pair[1].name()), lines.collect()))
    }
}

fn cells(entry: &Entry) -> Vec<String> {
    fn count(count: Option<impl ToString>) -> String {
        count.map_or("-".into(), |count| count.to_string())
    }
    vec![
        format!("{}{}", entry.algo, if entry.sound { "" } else { " (unsound)" }),
        entry.verdict.into(),
        entry.refinements.to_string(),
        count(entry.states),
        count(entry.coverings_made),
        count(entry.coverings_undone),
        count(entry.implication_checks),
        entry.solver_queries.to_string(),
        format!("{:.3}", entry.seconds),
    ]
}

fn wrong_covering(WrongCovering { vertex, by, trace, label, covering_label, unproved }: &WrongCovering) -> String {
    let body = format!(
        "  v{vertex}, after {trace}, has the label {label}.\n  It is covered by v{by}, whose label is {covering_label}.\n  \
         Nothing shows that {unproved} holds at v{vertex}.\n"
    );
    section("The proof of impact-1 fails its check, because of this covering", body)
}

fn steps(row: &Row) -> Option<String> {
    let timeline = row.timeline()?;
    let lines = timeline.steps.iter().enumerate().skip(1).zip(&timeline.steps).map(|((number, step), before)| {
        let known =
            (step.language != before.language).then(|| format!("       {DIM}knows{DIM:#} {}\n", language(step)));
        let lost = step.lost.as_ref().map(|lost| format!("       {DIM}no longer knows{DIM:#} {lost}\n"));
        format!("  {number:3}  {}\n{}{}", step.action, known.unwrap_or_default(), lost.unwrap_or_default())
    });
    let notice = timeline.notice.iter().map(|notice| format!("  {notice}\n"));
    Some(section(&format!("Steps of {}", row.method.name()), lines.chain(notice).collect()))
}

fn language(step: &Step) -> &str {
    step.regex.as_deref().unwrap_or("(a language too large to write out)")
}
