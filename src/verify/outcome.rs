//! What a verification came to.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use clap::ValueEnum;
use itertools::Itertools;

use super::{Failure, Findings, Place, Subject, Task, Violation};
use crate::explain::{LoopInvariant, RankingFunction, ranking_functions, trivial_invariants};
use crate::kernel::check::{self, CheckedProof};
use crate::kernel::passes;
use crate::kernel::program::Program;
use crate::search::portfolio::{Algorithm, Decision};
use crate::task::{Cancel, Label, Stop};

/// The answer. It prints as `TRUE`, `FALSE(LABEL)` or `UNKNOWN (reason)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A checked proof shows that no run violates the property.
    True,
    /// A replayed run violates it.
    False(Label),
    /// Neither was established.
    Unknown(Stop),
}

/// The result of [`verify`](super::verify).
pub struct Outcome {
    pub(crate) task: Task,
    /// `None` if the program was not loaded.
    pub(crate) subject: Option<Arc<Subject>>,
    pub(crate) finding: Result<Finding, Stop>,
    /// The engine that decided, or else the one that was asked for.
    pub(crate) engine: String,
    /// Each check's own verdict, if that was asked for.
    pub(crate) checks: Vec<Check>,
    /// Whether a run reaches each assertion, if that was tried.
    pub(crate) assertions: Vec<(Place, Result<bool, Stop>)>,
    /// Whether the budget was not enough to show that some run gets past the assumptions.
    pub(crate) may_be_vacuous: bool,
    /// The proof's obligations as SMT-LIB, if they were asked for.
    pub(crate) obligations: Vec<String>,
    pub(crate) elapsed: Duration,
}

/// Checked evidence.
#[derive(Clone)]
pub(crate) enum Finding {
    Proof(Arc<CheckedProof>, Arc<[LoopInvariant]>),
    Failure(Arc<Failure>),
}

/// The violations of one kind at one place in the source.
pub(crate) struct Check {
    pub label: Label,
    pub place: Place,
    pub finding: Result<Finding, Stop>,
}

impl Outcome {
    /// `stop` is the reason for whatever has no result of its own.
    pub(super) fn new(
        task: Task,
        algorithm: Algorithm,
        subject: Option<Arc<Subject>>,
        stop: Stop,
        elapsed: Duration,
    ) -> Self {
        let Findings { decisive, mut checks, mut assertions, may_be_vacuous, obligations } =
            subject.as_ref().map(|subject| std::mem::take(&mut *subject.findings())).unwrap_or_default();
        // Only a limit leaves a question open that was to get all the time.
        let stop = if decisive.is_some() && matches!(stop, Stop::Internal(_)) { Stop::Exhausted } else { stop };
        let undecided = checks.iter_mut().filter_map(|check| check.finding.as_mut().err());
        for reason in undecided.chain(assertions.iter_mut().filter_map(|(_, reached)| reached.as_mut().err())) {
            if *reason == Stop::Exhausted {
                *reason = stop.clone();
            }
        }
        let asked = || algorithm.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        let engine = decisive.as_ref().map_or_else(asked, |&(_, engine)| engine.to_owned());
        let finding = decisive.map(|(finding, _)| finding).ok_or(stop);
        Self { task, subject, finding, engine, checks, assertions, may_be_vacuous, obligations, elapsed }
    }

    /// The answer.
    pub fn verdict(&self) -> Verdict {
        Verdict::of(&self.finding)
    }

    /// For FALSE, what goes wrong, where, and on which inputs.
    pub fn violation(&self) -> Option<&Violation> {
        self.failure().map(|failure| &failure.violation)
    }

    /// What the verdict takes for granted, such as "malloc never fails".
    pub fn assumptions(&self) -> &[String] {
        self.subject.as_ref().map_or(&[], |subject| &subject.program.assumptions)
    }

    /// The labels of the property, each with its number of checks in the program.
    pub fn checked(&self) -> Vec<(Label, usize)> {
        let violations = self.subject.iter().flat_map(|subject| passes::reachable_violations(&subject.program));
        let counts = violations.map(|(_, label)| label).counts();
        let labels = Label::CHECKABLE.into_iter().filter(|&label| self.task.property.forbids(label));
        labels.map(|label| (label, counts.get(&label).copied().unwrap_or(0))).collect()
    }

    /// The labels that the property leaves out, other than those of defined behaviour.
    pub fn not_checked(&self) -> Vec<Label> {
        Label::CHECKABLE
            .into_iter()
            .filter(|&label| !self.task.property.forbids(label) && !Label::OPTIONAL.contains(&label))
            .collect()
    }

    /// For UNKNOWN, the most iterations of each loop within which no run is known to fail.
    pub fn safe_up_to(&self) -> Option<u32> {
        let known = self.subject.as_ref().filter(|_| self.finding.is_err())?.partial.safe_up_to()?;
        Some(known.min(self.task.unwind.unwrap_or(known)))
    }

    /// For UNKNOWN, if some checks are proved: how many, and the label and the place of each that is not.
    pub(crate) fn open_checks(&self) -> Option<(usize, Vec<(Label, Place)>)> {
        let subject = self.subject.as_ref().filter(|_| self.finding.is_err() && self.task.unwind.is_none())?;
        let (open, violations) =
            (subject.partial.open.get()?, passes::reachable_violations(&subject.program).into_iter());
        let (open, proved): (Vec<_>, Vec<_>) = violations.partition(|(edge, _)| open.contains(edge));
        let places = open.into_iter().map(|(edge, label)| (label, Place::of_edge(&subject.program, edge)));
        let places = places.sorted_by_key(|(label, place)| (place.clone(), label.to_string())).dedup().collect_vec();
        (!proved.is_empty() && !places.is_empty()).then_some((proved.len(), places))
    }

    pub(crate) fn failure(&self) -> Option<&Failure> {
        self.finding.as_ref().ok()?.failure()
    }

    pub(crate) fn proof(&self) -> Option<&CheckedProof> {
        if let Ok(Finding::Proof(proof, _)) = &self.finding { Some(proof) } else { None }
    }

    /// For a proof of termination by ranks, one for each loop and recursive function.
    pub(crate) fn ranking_functions(&self) -> Vec<RankingFunction> {
        let proved = self.subject.as_ref().zip(self.proof());
        proved.map(|(subject, proof)| ranking_functions(&subject.program, proof.certificate())).unwrap_or_default()
    }

    /// For TRUE, one for each loop of the source that a run may reach.
    pub(crate) fn loop_invariants(&self) -> Option<&[LoopInvariant]> {
        if let Ok(Finding::Proof(_, invariants)) = &self.finding { Some(invariants) } else { None }
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Outcome").field("verdict", &self.verdict()).finish_non_exhaustive()
    }
}

impl Finding {
    /// Gives the engine too. `program` is the variant of the subject's that a failing run is one of.
    pub(super) fn new(
        subject: &Subject,
        program: &Arc<Program>,
        decision: Decision,
        cancel: &Cancel,
    ) -> Result<(Self, &'static str), Stop> {
        let finding = match decision.verdict {
            check::Verdict::True(proof) => {
                let invariants = decision.loop_invariants.unwrap_or_else(|| trivial_invariants(&subject.program));
                Self::Proof(Arc::new(proof), invariants.into())
            }
            check::Verdict::False(counterexample) => Self::Failure(
                Failure::explain(program.clone(), &subject.faults, &subject.entry, counterexample, cancel)?.into(),
            ),
        };
        Ok((finding, decision.engine))
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Failure(failure) = self { Some(failure) } else { None }
    }
}

impl Verdict {
    pub(crate) fn of(finding: &Result<Finding, Stop>) -> Self {
        match finding {
            Ok(Finding::Proof(..)) => Self::True,
            Ok(Finding::Failure(failure)) => Self::False(failure.violation.label),
            Err(stop) => Self::Unknown(stop.clone()),
        }
    }

    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::True => "TRUE",
            Self::False(_) => "FALSE",
            Self::Unknown(_) => "UNKNOWN",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::True => f.write_str("TRUE"),
            Self::False(label) => write!(f, "FALSE({label})"),
            // A reason may quote a file's name, and must not end the line.
            Self::Unknown(stop) => write!(f, "UNKNOWN ({})", stop.to_string().replace(char::is_control, " ")),
        }
    }
}
