//! Text for a terminal.

use std::time::Duration;

use anstyle::Style;
use itertools::Itertools;

use super::Report;
use super::json::{Counterexample, Entry, Node};
use crate::report::terminal::{CYAN, RED, YELLOW, remark, section};
use crate::studies::structure::Findings;
use crate::verify::Verdict;

/// The line that a check shows while it runs.
pub(crate) fn progress(findings: &Findings, elapsed: Duration) -> String {
    let state = match (&findings.instances, &findings.failure) {
        (None, _) => "building the search space".into(),
        (_, Some(_)) => "found a failure, and looking for the smallest".into(),
        _ => format!("{} of the space done, {}", percent(findings.share()), count(findings.runs(), "run")),
    };
    format!("{} s  {state}", elapsed.as_secs())
}

impl Report<'_> {
    pub(super) fn text(&self) -> String {
        let warnings =
            self.outcome.findings.warnings.iter().map(|warning| format!("{YELLOW}warning:{YELLOW:#} {warning}\n"));
        let lines = |title, rows: &[String]| section(title, rows.iter().map(|row| format!("  {row}\n")).collect());
        let premises = [lines("Bounds", &self.bounds()), lines("Assumptions", self.assumptions())];
        let sections = [self.failure(), self.instances(), warnings.collect()].into_iter().chain(premises);
        sections.chain([self.summary()]).filter(|section| !section.is_empty()).join("\n")
    }

    fn failure(&self) -> String {
        let (program, Some(violation)) = (self.subject.map(|subject| &subject.program), self.violation()) else {
            return String::new();
        };
        let notes = violation.notes.iter().map(|note| remark(program, &note.place, CYAN, "note", &note.message));
        [remark(program, &violation.place, RED, "error", &violation.message)].into_iter().chain(notes).collect()
    }

    fn instances(&self) -> String {
        let Some(Counterexample { call, returned, before, after }) = self.counterexample() else {
            return String::new();
        };
        let title = if returned { format!("After {call}") } else { format!("When {call} fails") };
        format!(
            "{}\n{}",
            section(&format!("Before {call}"), tree(&before, &before)),
            section(&title, tree(&after, &before))
        )
    }

    fn summary(&self) -> String {
        let (findings, seconds) = (&self.outcome.findings, self.outcome.elapsed.as_secs_f64());
        let Some(instances) = &findings.instances else {
            return format!("Stopped after {seconds:.2} s, before the first run.\n");
        };
        let (instances, runs) = (count(instances, "valid instance"), count(findings.runs(), "run"));
        match self.outcome.verdict {
            Verdict::True => {
                let operations = count(findings.tallies.len(), "operation");
                let visited = self.ratios().find(|&(key, _)| key == "visited_lines");
                let coverage: String =
                    visited.iter().map(|(_, ratio)| format!("Coverage: {ratio} lines visited.\n")).collect();
                let lack = "This result has no certificate, and nothing has checked the search again.";
                format!("Checked {operations} on {instances} with {runs} in {seconds:.2} s.\n{lack}\n{coverage}")
            }
            Verdict::False(_) => format!("Found among {instances} with {runs} in {seconds:.2} s.\n"),
            Verdict::Unknown(_) => format!(
                "Stopped after {runs} and {seconds:.2} s, with {} of {instances} done.\n",
                percent(findings.share())
            ),
        }
    }
}

/// A row for each node, indented below its owner unless that has no other child. What differs from `earlier` stands out.
fn tree(nodes: &[Node], earlier: &[Node]) -> String {
    let mut depths: Vec<usize> = Vec::new();
    let mut text = String::new();
    for node in nodes {
        let is_owner = |other: &Node| owners(other).any(|entry| entry.target.as_ref() == Some(&node.name));
        let owner = nodes.iter().zip(&depths).find(|(other, _)| is_owner(other));
        let depth =
            owner.map_or(1, |(owner, depth)| depth + usize::from(owners(owner).count() > 1 || owner.ty != node.ty));
        depths.push(depth);
        let is_old = |entry| earlier.iter().any(|old| old.name == node.name && old.fields.contains(entry));
        let mut fields = node.fields.iter().map(|entry| {
            let style = if is_old(entry) { Style::new() } else { YELLOW };
            format!("{style}{} = {}{style:#}", entry.name, entry.value)
        });
        text += &format!("{}{}: {}\n", "  ".repeat(depth), node.name, fields.join(", "));
    }
    text
}

fn owners<'a>(node: &'a Node) -> impl Iterator<Item = &'a Entry<'a>> {
    node.fields.iter().filter(|entry| entry.role == "owner")
}

fn count(number: impl ToString, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Rounded down.
fn percent(share: f64) -> String {
    format!("{}%", (100.0 * share) as u32)
}
