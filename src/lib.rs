//! A software model checker for C. Search is untrusted; every verdict rests on checked evidence.
//!
//! ```
//! use mc::{Label, Options, Property, Task, Turn, Verdict};
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("average.c");
//! std::fs::write(&file, "int average(int a, int b) { return (a + b) / 2; }")?;
//!
//! let task = Task::new([file], Property::named("no-overflow"))?.entry("average");
//! let mut options = Options::default();
//! options.limits.wall_time = std::time::Duration::from_secs(60);
//! let outcome = mc::verify(&task, &options)?;
//!
//! assert_eq!(outcome.verdict(), Verdict::False(Label::NoOverflow));
//! assert_eq!(outcome.violation().map(|violation| violation.inputs.len()), Some(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cli;
mod coverage;
mod explain;
#[cfg(fuzzing)]
pub mod fuzzing;
mod kernel;
mod report;
mod search;
mod studies;
mod task;
mod tuning;
mod verify;
mod witness;

#[doc(hidden)]
pub use cli::main;
pub use search::portfolio::Algorithm;
pub use task::{Cancel, DataModel, Diagnostic, Excerpt, Label, Limits, Property, Stop};
pub use verify::{Input, Note, Options, Outcome, Place, Task, Turn, Verdict, Violation, verify};
pub use witness::{Category, Counts, ElementType, Kind, Relevance, Score, score_file};
