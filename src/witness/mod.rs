//! Witnesses in the two SV-COMP formats: writing, scoring, validating and showing them.

mod format;
mod relevance;
mod score;
mod table;

pub use format::Kind;
pub use relevance::Relevance;
pub(crate) use relevance::{FEWEST_TRACES, fit_table};
pub use score::{Category, Counts, ElementType, Score, score_file};
pub(crate) use score::{ScoreSet, witness_files};
pub(crate) use table::{Table, rate_table};
