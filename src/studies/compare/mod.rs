//! IMPACT, its variations and trace abstraction on one program, and each seen as the other.

mod alphabet;
mod automaton;
mod canonical;
mod iterations;
mod language;
mod regex;
mod run;
#[cfg(test)]
mod tests;
mod timeline;
mod unwinding;
mod variations;

use std::sync::mpsc;
use std::time::Duration;

use itertools::Itertools;

pub(crate) use alphabet::{Alphabet, Trace};
pub(crate) use automaton::Automaton;
pub(crate) use run::Record;
pub(crate) use timeline::{Difference, Step, Timeline};
pub(crate) use unwinding::WrongCovering;

use crate::search::engines::Order;
use crate::task::{Diagnostic, Stop};
use crate::verify::{self, Options, Outcome, Subject, Task};

/// How long a search that was stopped may take to hand over its record.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Predicate,
    Impact,
    Impact1,
    Impact2,
    Impact3,
    TraceAbstraction,
    Canonical,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct Settings {
    /// What one letter of a trace stands for
    #[arg(long, value_enum, default_value_t)]
    pub encoding: Letters,
    /// Where interpolants come from
    #[arg(long, value_enum, default_value_t, value_name = "KIND")]
    pub interpolants: Interpolants,
    /// What IMPACT takes up next. Trace abstraction takes a shortest trace, unless this is depth-first
    #[arg(long, value_enum, default_value_t)]
    pub order: Order,
    /// A trace for IMPACT to refute before all others, as letters with spaces between; repeatable
    #[arg(long, value_name = "TRACE")]
    pub refute_first: Vec<String>,
    /// Let impact and impact-2 create coverings by interpolation, as `mc verify` does
    #[arg(long)]
    pub forced_covering: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Letters {
    /// All the paths from one loop head to the next, as in `mc verify`
    #[default]
    Blocks,
    /// One path from a loop head to the next
    Paths,
    /// One edge
    Edges,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Interpolants {
    /// Invariants of the loops that a trace goes round, where they can be found, as in `mc verify`
    #[default]
    Generalised,
    /// The one trace alone, with inequalities in place of disequalities
    Plain,
}

pub(crate) struct Row {
    pub method: Method,
    pub outcome: Outcome,
    /// `None` if the search did not begin, or did not answer the request to stop.
    pub record: Option<Record>,
}

/// A row for each of [`Method::ALL`].
pub(crate) struct Comparison {
    pub settings: Settings,
    pub rows: Vec<Row>,
}

impl Method {
    pub const ALL: [Self; 7] = [
        Self::Predicate,
        Self::Impact,
        Self::Impact1,
        Self::Impact2,
        Self::Impact3,
        Self::TraceAbstraction,
        Self::Canonical,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Predicate => "predicate",
            Self::Impact => "impact",
            Self::Impact1 => "impact-1",
            Self::Impact2 => "impact-2",
            Self::Impact3 => "impact-3",
            Self::TraceAbstraction => "trace-abstraction",
            Self::Canonical => "trace-abstraction-canonical",
        }
    }

    pub fn is_sound(self) -> bool {
        self != Self::Impact1
    }

    pub fn has_coverings(self) -> bool {
        matches!(self, Self::Impact | Self::Impact1 | Self::Impact2 | Self::Impact3)
    }
}

/// Runs one row after another. Each has the limits to itself.
pub(crate) fn compare(
    task: &Task,
    settings: Settings,
    options: &Options,
    watch: &mut dyn FnMut(&Subject),
) -> Result<Comparison, Diagnostic> {
    let rows = Method::ALL.into_iter().map(|method| Row::run(method, task, &settings, options, watch));
    let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
    if !rows.iter().filter(|row| row.outcome.finding.is_ok()).map(|row| row.outcome.verdict().word()).all_equal() {
        rows.iter_mut()
            .for_each(|row| row.outcome.finding = Err(Stop::Internal("two checked verdicts disagree".into())));
    }
    Ok(Comparison { settings, rows })
}

impl Row {
    fn run(
        method: Method,
        task: &Task,
        settings: &Settings,
        options: &Options,
        watch: &mut dyn FnMut(&Subject),
    ) -> Result<Self, Diagnostic> {
        let ((sender, receiver), settings) = (mpsc::channel(), settings.clone());
        let mut outcome = verify::run(task, options, watch, move |subject, cancel| {
            run::search(method, &settings, subject, cancel, &|record| _ = sender.send(record))
        })?;
        outcome.engine = method.name().into();
        tracing::info!(method = method.name(), verdict = %outcome.verdict(), "ended");
        let record = outcome.subject.as_ref().and_then(|_| receiver.recv_timeout(PATIENCE).ok());
        Ok(Self { method, outcome, record: record.transpose()? })
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.record.as_ref()?.timeline.as_ref()
    }
}

impl Comparison {
    pub fn row(&self, method: Method) -> &Row {
        &self.rows[method as usize]
    }

    /// The outcome that stands for all: the first with a verdict, or else the one with the gravest reason.
    pub fn outcome(&self) -> &Outcome {
        let rank = |outcome: &&Outcome| match outcome.finding {
            Ok(_) => 0,
            Err(Stop::Internal(_)) => 1,
            Err(Stop::Interrupted) => 2,
            Err(_) => 3,
        };
        self.rows.iter().map(|row| &row.outcome).min_by_key(rank).expect("there are seven rows")
    }
}
