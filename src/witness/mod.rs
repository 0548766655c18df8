//! Witnesses in the two SV-COMP formats: writing, scoring, validating and showing them.

mod automaton;
mod format;
mod landmarks;
mod relevance;
mod score;
mod table;
mod trace;
mod validate;
mod write;

pub(crate) use automaton::Automaton;
pub use format::Kind;
pub(crate) use landmarks::{identifiers, input_files};
pub use relevance::Relevance;
pub(crate) use relevance::{FEWEST_TRACES, fit_table};
pub use score::{Category, Counts, ElementType, Score, score_file};
pub(crate) use score::{ScoreSet, witness_files};
pub(crate) use table::{Row, Table, join_rows, rate_table};
pub(crate) use trace::{Action, Choices, Entry, Trace};
pub(crate) use validate::{Judgement, Strength, Validation, validate};
pub(crate) use write::{
    Build, ENTRY_NAME, Subject, Witnesses, entry_file, harness, includes_header, structure_harness,
};
