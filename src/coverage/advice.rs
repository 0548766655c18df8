//! Where the time of a search went.

use itertools::Itertools;

use super::items::{Items, Line};
use super::recorder::Record;
use crate::kernel::program::{LocId, Program};

/// How many ranges of lines a sentence lists.
const MOST_RANGES: usize = 6;

pub(super) fn explain(program: &Program, items: &Items, record: &Record) -> Vec<String> {
    if record.edges.iter().all(|&(visits, _)| visits == 0) {
        return vec!["The search ended before it had visited any line.".to_owned()];
    }
    let recurring = recurring_loop(program, record).or_else(|| busiest_loop(program, record));
    [recurring, unvisited_lines(program, items, record)].into_iter().flatten().collect()
}

fn recurring_loop(program: &Program, record: &Record) -> Option<String> {
    let (_, head) = record.recurring_loop.filter(|&(count, _)| count > 1)?;
    Some(format!("The loop at {} recurred in the most refinements.", place(program, head)?))
}

/// For engines that do not refine.
fn busiest_loop(program: &Program, record: &Record) -> Option<String> {
    let heads = program.locations.iter_enumerated().filter(|(_, location)| location.loop_keyword.is_some());
    let visits =
        heads.filter_map(|(id, head)| Some((head.outgoing.iter().map(|&edge| record.edges[edge].0).max()?, id)));
    let (_, head) = visits.max().filter(|&(count, _)| count > 1)?;
    Some(format!("The busiest loop was the one at {}.", place(program, head)?))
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
