//! Where the time of a search went, and whether more of it would help.

use itertools::Itertools;

use super::items::{Items, Line};
use super::recorder::Record;
use super::summary::Reading;
use crate::kernel::program::{LocId, Program};

/// How many ranges of lines a sentence lists.
const MOST_RANGES: usize = 6;
/// Below this, a search was too short to have a trend.
const SHORTEST_TREND_SECONDS: f64 = 0.5;

pub(super) fn explain(program: &Program, items: &Items, record: &Record, readings: &[Reading]) -> Vec<String> {
    if record.edges.iter().all(|&(visits, _)| visits == 0) {
        return vec!["The search ended before it had visited any line.".to_owned()];
    }
    let recurring = recurring_loop(program, record).or_else(|| busiest_loop(program, record));
    [recurring, unvisited_lines(program, items, record), trend(record, readings)].into_iter().flatten().collect()
}

fn recurring_loop(program: &Program, record: &Record) -> Option<String> {
    let (count, head) = record.recurring_loop.filter(|&(count, _)| count > 1)?;
    let total = record.refinements.max(count);
    Some(format!("The loop at {} recurred in {count} of {total} refinements.", place(program, head)?))
}

/// For engines that do not refine.
fn busiest_loop(program: &Program, record: &Record) -> Option<String> {
    let heads = program.locations.iter_enumerated().filter(|(_, location)| location.loop_keyword.is_some());
    let visits =
        heads.filter_map(|(id, head)| Some((head.outgoing.iter().map(|&edge| record.edges[edge].0).max()?, id)));
    let (count, head) = visits.max().filter(|&(count, _)| count > 1)?;
    Some(format!("The busiest loop was the one at {}, with {count} visits.", place(program, head)?))
}

fn place(program: &Program, head: LocId) -> Option<String> {
    let location = program.locations.get(head)?;
    match location.loop_keyword {
        Some(keyword) => Some(format!("{}:{}", program.files[keyword.file].name, keyword.start.line)),
        None => location.outgoing.first().map(|&edge| program.place(edge)),
    }
}

fn unvisited_lines(program: &Program, items: &Items, record: &Record) -> Option<String> {
    let lines = items.lines.iter().map(|(line, edges)| (*line, edges.iter().any(|&edge| record.edges[edge].0 > 0)));
    let mut ranges: Vec<(Line, Line)> = Vec::new();
    for ((_, is_visited), run) in &lines.chunk_by(|&(line, is_visited)| (line.file, is_visited)) {
        ranges.extend(run.map(|(line, _)| line).minmax().into_option().filter(|_| !is_visited));
    }
    let mut file = None;
    let mut listed = ranges.iter().take(MOST_RANGES).map(|(first, last)| {
        let is_new_file = file.replace(first.file) != Some(first.file);
        let name = if is_new_file { format!("{}:", program.files[first.file].name) } else { String::new() };
        let end = if first == last { String::new() } else { format!("-{}", last.number) };
        format!("{name}{}{end}", first.number)
    });
    let rest = match ranges.len().saturating_sub(MOST_RANGES) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    (!ranges.is_empty()).then(|| format!("The search never reached {}{rest}.", listed.join(", ")))
}

fn trend(record: &Record, readings: &[Reading]) -> Option<String> {
    let total = record.elapsed.as_secs_f64();
    // A reached set shrinks and grows again with each refinement; only a new high is progress.
    let highs = readings.iter().filter_map(|reading| reading.series.iter().rev().max_by_key(|&&(_, value)| value));
    let last_growth = highs.map(|&(time, _)| time).reduce(f64::max).filter(|_| total >= SHORTEST_TREND_SECONDS)?;
    let outlook = if last_growth > total / 2.0 {
        "so more time may help"
    } else {
        "so another --algo is more likely to help than more time"
    };
    Some(format!("Coverage last grew after {last_growth:.2} s of {total:.2} s, {outlook}."))
}
