//! Tables as people and spreadsheets save them, and the table of validation rates.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::format::unreadable;
use super::score::{ElementType, Score};
use crate::task::Diagnostic;

/// The order of the published table.
pub(super) const TYPE_COLUMNS: [ElementType; 5] = {
    use ElementType::{Assumption, Condition, FunctionCall, LoopHead, ThreadSpecific};
    [FunctionCall, ThreadSpecific, Assumption, Condition, LoopHead]
};

pub(crate) struct Table {
    path: PathBuf,
    bytes: Vec<u8>,
    header: Vec<String>,
    rows: Vec<Cells>,
}

struct Cells {
    offset: usize,
    values: Vec<String>,
}

pub(crate) struct Row<'a> {
    table: &'a Table,
    cells: &'a Cells,
}

impl Table {
    /// The header is the first row that names the required columns, whatever separates them.
    pub fn read(path: &Path, required: &[&str]) -> Result<Self, Diagnostic> {
        let bytes = std::fs::read(path).map_err(|error| unreadable(path, &error))?;
        let mut fewest_missing = required.to_vec();
        for delimiter in [b',', b';', b'\t'] {
            let mut rows = split(&bytes, delimiter).into_iter();
            while let Some(row) = rows.next() {
                let header = row.values.iter().map(|name| column_key(name)).collect_vec();
                let missing = required.iter().copied().filter(|name| !header.contains(&column_key(name))).collect_vec();
                if missing.is_empty() {
                    let rows = rows.filter(|other| other.values != row.values).collect();
                    return Ok(Self { path: path.to_owned(), bytes, header, rows });
                }
                fewest_missing = std::cmp::min_by_key(fewest_missing, missing, Vec::len);
            }
        }
        let missing = fewest_missing.iter().map(|name| format!("`{name}`")).join(", ");
        Err(Diagnostic::new(format!("{} has no column {missing}", path.display())).with_help(format!(
            "it must be UTF-8 text with the columns {}, separated by commas, semicolons or tabs",
            required.join(", ")
        )))
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|cells| Row { table: self, cells })
    }
}

fn column_key(name: &str) -> String {
    name.to_lowercase().replace([' ', '-'], "_")
}

/// The rows that are not blank.
fn split(bytes: &[u8], delimiter: u8) -> Vec<Cells> {
    let reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes);
    let cells = reader.into_byte_records().flatten().map(|record| {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        Cells {
            offset: start + bytes[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count(),
            values: record.iter().map(|value| String::from_utf8_lossy(value).trim().to_owned()).collect(),
        }
    });
    cells.filter(|cells| cells.values.iter().any(|value| !value.is_empty())).collect()
}

impl Row<'_> {
    /// `None` if the table has no such column or the cell is empty.
    pub fn optional(&self, column: &str) -> Option<&str> {
        let key = column_key(column);
        let index = self.table.header.iter().position(|name| *name == key)?;
        self.cells.values.get(index).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn text(&self, column: &str) -> Result<&str, Diagnostic> {
        if self.cells.values.iter().skip(self.table.header.len()).any(|value| !value.is_empty()) {
            return Err(self.fault("the row has more cells than the header".to_owned()));
        }
        self.optional(column).ok_or_else(|| self.fault(format!("the row has no `{column}`")))
    }

    /// A path, relative to the table's folder.
    pub fn path(&self, column: &str) -> Result<PathBuf, Diagnostic> {
        Ok(self.table.path.parent().unwrap_or(Path::new("")).join(self.text(column)?))
    }

    /// A number from 0 to 100, so a comma in it can only be a decimal one.
    pub fn percentage(&self, column: &str) -> Result<f64, Diagnostic> {
        let text = self.text(column)?;
        let number = text.trim_end_matches('%').trim_end().replace(',', ".").parse().ok();
        number
            .filter(|number| (0.0..=100.0).contains(number))
            .ok_or_else(|| self.fault(format!("`{column}` must be a number from 0 to 100, not `{text}`")))
    }

    pub fn flag(&self, column: &str) -> Result<bool, Diagnostic> {
        match self.text(column)?.to_lowercase().as_str() {
            "true" | "yes" => Ok(true),
            "false" | "no" => Ok(false),
            text => match self.percentage(column) {
                Ok(0.0) => Ok(false),
                Ok(1.0) => Ok(true),
                _ => Err(self.fault(format!("`{column}` must be 0 or 1, not `{text}`"))),
            },
        }
    }

    pub fn fault(&self, message: String) -> Diagnostic {
        Diagnostic::new(message).at(&self.table.path.display().to_string(), &self.table.bytes, self.cells.offset)
    }
}

/// The table that `relevance` reads: a row for each property and producer of violation witnesses.
///
/// `validation` has the columns `file` and `result`. Without it, the rates are left empty.
pub(crate) fn rate_table(scores: &[Score], validation: Option<&Path>) -> Result<String, Diagnostic> {
    let results = validation.map(Results::read).transpose()?;
    let mut groups = BTreeMap::<_, Vec<&Score>>::new();
    for score in scores.iter().filter(|score| score.thoroughness.is_some()) {
        groups.entry((score.property, score.producer.as_deref().unwrap_or("unknown"))).or_default().push(score);
    }
    let columns = ["property".to_owned(), "verifier".to_owned()].into_iter();
    let columns = columns.chain(TYPE_COLUMNS.map(|element| element.to_string()));
    let mut rows = vec![columns.chain(["validation_rate", "thoroughness", "traces"].map(str::to_owned)).collect_vec()];
    for ((property, producer), group) in groups {
        let mut row = vec![property.to_string(), as_spreadsheet_text(producer)];
        let contained = TYPE_COLUMNS.map(|element| group.iter().any(|score| score.counts.contains(element)));
        row.extend(contained.map(|contained| u8::from(contained).to_string()));
        let rate = results.as_ref().map(|results| results.rate(&group)).transpose()?;
        let best = group.iter().filter_map(|score| score.thoroughness).reduce(f64::max);
        row.extend([rate, best].map(|value| value.map(|value| two_decimals(value).to_string()).unwrap_or_default()));
        row.push(group.len().to_string());
        rows.push(row);
    }
    Ok(join_rows(rows))
}

pub(crate) fn join_rows(rows: Vec<Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("rows have one length, and memory takes any write");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// A witness chooses its producer's name, which a spreadsheet must not take for a formula.
fn as_spreadsheet_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.to_owned() }
}

fn two_decimals(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// Whether a validator confirmed each witness.
struct Results {
    path: PathBuf,
    confirmed: FxHashMap<PathBuf, bool>,
}

impl Results {
    fn read(path: &Path) -> Result<Self, Diagnostic> {
        let mut confirmed = FxHashMap::default();
        for row in Table::read(path, &["file", "result"])?.rows() {
            let is_confirmed = match row.text("result")?.to_lowercase().as_str() {
                "confirmed" => true,
                "rejected" | "undecided" | "error" => false,
                other => {
                    return Err(row.fault(format!("`{other}` is none of confirmed, rejected, undecided and error")));
                }
            };
            let as_given = Path::new(row.text("file")?);
            if let Ok(file) = row.path("file")?.canonicalize().or_else(|_| as_given.canonicalize()) {
                *confirmed.entry(file).or_default() |= is_confirmed;
            }
        }
        Ok(Self { path: path.to_owned(), confirmed })
    }

    /// The percentage of confirmed witnesses among those with a result.
    fn rate(&self, group: &[&Score]) -> Result<f64, Diagnostic> {
        let result = |score: &&Score| self.confirmed.get(&Path::new(&score.file).canonicalize().ok()?).copied();
        let results = group.iter().filter_map(result).collect_vec();
        if results.is_empty() {
            return Err(Diagnostic::new(format!("{} has no result for {}", self.path.display(), group[0].file))
                .with_help("each property and producer needs at least one result"));
        }
        Ok(100.0 * results.iter().filter(|&&confirmed| confirmed).count() as f64 / results.len() as f64)
    }
}
