//! A search step by step, with the infeasible traces that it knows after each.

use serde::Serialize;

use super::language::Language;
use super::{Alphabet, Automaton, Trace};

pub(super) const MOST_STEPS: usize = 200;
/// The most states that one drawing may have.
pub(super) const MOST_STATES: usize = 150;

#[derive(Serialize)]
pub(crate) struct Timeline {
    pub alphabet: Alphabet,
    /// The first is the state before the search.
    pub steps: Vec<Step>,
    /// For trace abstraction, the view as an unwinding.
    pub unrolling: Option<Unrolling>,
    /// Why the steps are not the whole run.
    pub notice: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Step {
    pub action: String,
    /// How many traces have been refuted so far.
    pub refutations: usize,
    /// IMPACT's unwinding, or the latest interpolant automaton.
    pub automaton: Automaton,
    /// The states that the step is about, the chief one last.
    pub focus: Vec<usize>,
    /// `None` if it is too large.
    pub language: Option<Language>,
    pub regex: Option<String>,
    /// A shortest trace that was known before the step and is no longer.
    pub lost: Option<String>,
}

/// The graph unrolled to a depth.
#[derive(Serialize)]
pub(crate) struct Unrolling {
    pub tree: Automaton,
    /// For each error vertex, the first step whose automaton accepts its path.
    pub excluded_in: Vec<Option<usize>>,
}

/// For each of two languages, a shortest trace that only it has.
#[derive(Debug, PartialEq)]
pub(crate) struct Difference(pub [Option<Trace>; 2]);

impl Timeline {
    pub(super) fn new(alphabet: Alphabet) -> Self {
        Self { alphabet, steps: Vec::new(), unrolling: None, notice: None }
    }

    /// Says whether there is room for another step with so many states, and otherwise leaves a notice.
    pub(super) fn has_room(&mut self, states: usize) -> bool {
        let limit = match () {
            () if self.steps.len() > MOST_STEPS => format!("the run has more than {MOST_STEPS} steps"),
            () if states > MOST_STATES => format!("the next drawing has more than {MOST_STATES} states"),
            () => return true,
        };
        self.notice = Some(format!("Cut off after step {}: {limit}.", self.steps.len() - 1));
        false
    }

    /// A language that was too large once is not worked out again.
    pub(super) fn add(&mut self, mut step: Step, language: impl FnOnce(&Self, &Automaton) -> Option<Language>) {
        let before = self.steps.last().map(|step| step.language.as_ref());
        if before != Some(None) {
            step.language = language(self, &step.automaton);
        }
        if let Some(language) = &step.language {
            step.regex = language.regex(&self.alphabet);
            step.lost = before
                .flatten()
                .and_then(|before| before.shortest_outside(language))
                .map(|lost| self.alphabet.spell(&lost));
        }
        self.steps.push(step);
    }

    /// `None` if the timeline is not the whole run.
    pub fn last(&self) -> Option<&Step> {
        self.steps.last().filter(|_| self.notice.is_none())
    }

    /// The last step before the next refutation.
    pub fn after(&self, refutations: usize) -> Option<&Step> {
        let step = self.steps.iter().rfind(|step| step.refutations == refutations)?;
        (self.notice.is_none() || self.steps.last()?.refutations > refutations).then_some(step)
    }

    /// Compares this timeline at one moment with another at the same. `None` if a language is not known, or the two
    /// searches ended on different graphs.
    pub fn difference(&self, other: &Self, moment: impl Fn(&Self) -> Option<&Step>) -> Option<Difference> {
        let (own, theirs) = (moment(self)?.language.as_ref()?, moment(other)?.language.as_ref()?);
        (self.alphabet == other.alphabet)
            .then(|| Difference([own.shortest_outside(theirs), theirs.shortest_outside(own)]))
    }
}

impl Step {
    pub(super) fn new(action: String, refutations: usize, automaton: Automaton, focus: Vec<usize>) -> Self {
        Self { action, refutations, automaton, focus, language: None, regex: None, lost: None }
    }
}

/// The caption of the last step, whose trace the search examined and did not refute.
pub(super) fn last_action(trace: &str, is_feasible: bool) -> String {
    if is_feasible { format!("Find that {trace} is feasible") } else { format!("Stop at {trace}") }
}
