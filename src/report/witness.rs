//! What `mc witness score`, `relevance` and `validate` print.

use itertools::Itertools;
use serde::Serialize;

use super::terminal::{BOLD, GREEN, RED, YELLOW};
use crate::witness::{ElementType, Judgement, Kind, Relevance, Score, ScoreSet, Strength, Validation, join_rows};

/// One row of a manifest, validated.
#[derive(Serialize)]
pub(crate) struct Pair {
    pub file: String,
    pub producer: Option<String>,
    pub kind: Option<Kind>,
    /// A [`Judgement`], or `error`.
    pub result: String,
    #[serde(skip)]
    pub is_confirmed: bool,
    pub detail: String,
    pub thoroughness: Option<f64>,
    pub strength: Option<Strength>,
    pub seconds: f64,
}

#[derive(Serialize)]
pub(crate) struct Batch {
    #[serde(flatten)]
    total: Rate,
    producers: Vec<Rate>,
    witnesses: Vec<Pair>,
}

#[derive(Serialize)]
struct Rate {
    #[serde(skip_serializing_if = "Option::is_none")]
    producer: Option<String>,
    confirmed: usize,
    total: usize,
    validation_rate: Option<f64>,
    /// The maximum, as for any set.
    thoroughness: Option<f64>,
}

pub(crate) fn scores(set: &ScoreSet) -> String {
    let row = |score: &Score| {
        let counts = ElementType::ALL.map(|element| score.counts[element].to_string());
        let missing = if score.kind == Kind::Correctness {
            "(a correctness witness)".into()
        } else {
            score.missing.iter().join(" ")
        };
        [score.file.clone(), score.property.to_string()]
            .into_iter()
            .chain(counts)
            .chain([percent(score.thoroughness), missing])
            .collect()
    };
    let header = ["Witness", "Property", "FC", "C", "A", "TS", "LH", "Thoroughness", "Missing"];
    let total = format!("Thoroughness: {} (mean {})\n", percent(set.thoroughness), percent(set.mean));
    table(&header, 2..8, set.witnesses.iter().map(row).collect()) + if set.thoroughness.is_some() { &total } else { "" }
}

pub(crate) fn fit(relevance: &Relevance) -> String {
    use ElementType::{Assumption, Condition, FunctionCall, LoopHead, ThreadSpecific};
    let rows = relevance.0.iter().map(|(category, fit)| {
        let elements = [FunctionCall, ThreadSpecific, Assumption, Condition, LoopHead];
        // Adding 0 turns a negative zero into a plain one.
        let coefficients =
            elements.map(|element| format!("{:.3}", (fit.coefficients[&element] * 1e3).round() / 1e3 + 0.0));
        [category.to_string()].into_iter().chain(coefficients).chain([fit.relevant.iter().join(" ")]).collect()
    });
    table(&["Property", "FC", "TS", "A", "C", "LH", "Relevant"], 1..6, rows.collect())
}

/// The lines just before the result line.
pub(crate) fn validation(validation: &Validation) -> String {
    let strength = validation.strength.map(|Strength { loop_heads, suffices }| {
        let suffices = match suffices {
            Some(true) => "they suffice without a search",
            Some(false) => "they do not suffice without a search",
            None => "whether they suffice is not known",
        };
        format!("Invariants at {} of {} reachable loop heads; {suffices}.\n", loop_heads.covered, loop_heads.total)
    });
    let style = match validation.result {
        Judgement::Confirmed => GREEN,
        Judgement::Rejected => RED,
        Judgement::Undecided => YELLOW,
    };
    format!("{}Witness {style}{}{style:#}\n", strength.unwrap_or_default(), validation.result)
}

/// The score of a witness of our own, in words.
pub(super) fn thoroughness(score: &Score) -> String {
    let noun = |element| match element {
        ElementType::FunctionCall => "call or return",
        ElementType::Condition => "branch",
        ElementType::Assumption => "value",
        ElementType::ThreadSpecific => "step of a thread",
        ElementType::LoopHead => "loop head",
    };
    let plural = |element| match element {
        ElementType::FunctionCall => "calls and returns",
        ElementType::Condition => "branches",
        ElementType::Assumption => "values",
        ElementType::ThreadSpecific => "steps of threads",
        ElementType::LoopHead => "loop heads",
    };
    let mut counts = ElementType::ALL.into_iter().filter_map(|element| match score.counts[element] {
        0 => None,
        1 => Some(format!("1 {}", noun(element))),
        count => Some(format!("{count} {}", plural(element))),
    });
    let missing = score.missing.iter().map(|&element| plural(element)).join(", ");
    let rest = if missing.is_empty() { missing } else { format!("; too few {missing}") };
    format!("{} ({}{rest})", percent(score.thoroughness), counts.join(", "))
}

impl Batch {
    pub fn new(witnesses: Vec<Pair>) -> Self {
        let groups = witnesses.iter().into_group_map_by(|pair| pair.producer.as_deref().unwrap_or("unknown"));
        let producers =
            groups.into_iter().sorted_by_key(|&(name, _)| name).map(|(name, pairs)| Rate::of(Some(name), &pairs));
        Self { total: Rate::of(None, &witnesses.iter().collect_vec()), producers: producers.collect(), witnesses }
    }

    pub fn terminal(&self) -> String {
        let pairs = self.witnesses.iter().map(|pair| {
            let Pair { file, result, thoroughness, seconds, detail, .. } = pair;
            vec![file.clone(), result.clone(), percent(*thoroughness), format!("{seconds:.2}"), detail.clone()]
        });
        let rates = self.producers.iter().map(|rate| {
            let (name, count) =
                (rate.producer.clone().unwrap_or_default(), format!("{}/{}", rate.confirmed, rate.total));
            vec![name, count, percent(rate.validation_rate), percent(rate.thoroughness)]
        });
        let Rate { confirmed, total, validation_rate, thoroughness, .. } = self.total;
        format!(
            "{}\n{}\nValidation rate: {} ({confirmed}/{total}); thoroughness: {}\n",
            table(&["Witness", "Result", "Thoroughness", "Seconds", "Verdict"], 2..4, pairs.collect()),
            table(&["Producer", "Confirmed", "Validation rate", "Thoroughness"], 1..4, rates.collect()),
            percent(validation_rate),
            percent(thoroughness),
        )
    }

    pub fn csv(&self) -> String {
        let rows = self.witnesses.iter().map(|pair| {
            let thoroughness = pair.thoroughness.map(|share| share.to_string()).unwrap_or_default();
            // An absolute path means the same wherever the table is saved, and is no formula to a spreadsheet.
            let file = std::path::absolute(&pair.file).unwrap_or_default().display().to_string();
            vec![file, pair.result.clone(), thoroughness, pair.seconds.to_string()]
        });
        join_rows(
            [["file", "result", "thoroughness", "seconds"].map(String::from).into()].into_iter().chain(rows).collect(),
        )
    }
}

impl Rate {
    fn of(producer: Option<&str>, pairs: &[&Pair]) -> Self {
        let (confirmed, total) = (pairs.iter().filter(|pair| pair.is_confirmed).count(), pairs.len());
        Self {
            producer: producer.map(str::to_owned),
            confirmed,
            total,
            validation_rate: (total > 0).then(|| 100.0 * confirmed as f64 / total as f64),
            thoroughness: pairs.iter().filter_map(|pair| pair.thoroughness).reduce(f64::max),
        }
    }
}

fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".into(), |share| format!("{}%", (share * 10.0).round() / 10.0))
}

/// Others' text without control characters, cut to a width.
pub(crate) fn one_line(text: &str, width: usize) -> String {
    let text = text.split(|letter: char| letter.is_whitespace() || letter.is_control()).filter(|word| !word.is_empty());
    let mut letters = Itertools::intersperse(text, " ").flat_map(str::chars);
    let mut line: String = letters.by_ref().take(width).collect();
    line.extend(letters.next().map(|_| '…'));
    line
}

/// The columns in `numbers` are aligned to the right.
pub(super) fn table(header: &[&str], numbers: std::ops::Range<usize>, rows: Vec<Vec<String>>) -> String {
    let header = header.iter().map(|&name| name.to_owned()).collect_vec();
    let width = |column: usize| rows.iter().chain([&header]).map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = (0..header.len()).map(width).collect_vec();
    let line = |row: &Vec<String>| {
        let mut cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if numbers.contains(&column) { format!("{cell:>width$}") } else { format!("{cell:width$}") }
        });
        cells.join("  ").trim_end().replace(char::is_control, " ")
    };
    format!("{BOLD}{}{BOLD:#}\n{}", line(&header), rows.iter().map(|row| line(row) + "\n").join(""))
}
