//! `mc check`: each function of a project on its own, under the precondition of its harness.

mod blame;
mod decide;
mod entered;
mod plan;
mod taint;

use serde::{Deserialize, Serialize};

pub(crate) use decide::decide;
pub(crate) use entered::entered;
pub(crate) use plan::{Job, needed_for, plan};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Standing {
    False,
    /// Some arguments make it fail, and it may be for its callers to avoid them.
    Conditional,
    Unknown,
    True,
}

/// What is known of one function. The cache holds these.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Checked {
    pub verdict: Standing,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// As in `result.json`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub violation: Option<serde_json::Value>,
    /// The precondition is among them.
    pub assumptions: Vec<String>,
    /// The failing run's own output folder, within the project's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<String>,
    pub seconds: f64,
    /// For TRUE, the static functions that some run is known to enter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entered: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sarif: Vec<serde_json::Value>,
}

impl Checked {
    pub fn unknown(reason: String) -> Self {
        let (violation, assumptions, details, seconds, entered, sarif) = Default::default();
        Self {
            verdict: Standing::Unknown,
            reason: Some(reason),
            violation,
            assumptions,
            details,
            seconds,
            entered,
            sarif,
        }
    }

    /// The file, line and column of the failure.
    fn place(&self) -> Option<[&serde_json::Value; 3]> {
        self.violation.as_ref().map(|violation| ["file", "line", "column"].map(|key| &violation[key]))
    }
}

impl std::fmt::Display for Standing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(["FALSE", "CONDITIONAL", "UNKNOWN", "TRUE"][*self as usize])
    }
}

/// Lets the callers decide what a function's own check has left open. `results` has `None` for another shard's jobs.
pub(crate) fn consult_callers(jobs: &[Job], results: &mut [Option<Checked>]) {
    let is = |result: &Option<Checked>, verdict| result.as_ref().is_some_and(|own| own.verdict == verdict);
    // A caller's job comes after its callee's, unless they are recursive.
    for (position, job) in jobs.iter().enumerate().rev() {
        let callers = || job.callers.iter().map(|&caller| &results[caller]);
        let place = results[position].as_ref().and_then(Checked::place);
        let fails_here = |caller: &&Option<Checked>| {
            is(caller, Standing::False) && caller.as_ref().and_then(Checked::place) == place
        };
        if is(&results[position], Standing::Conditional)
            && let Some(caller) = callers().find(fails_here)
        {
            results[position] = caller.clone();
        } else if job.is_private
            && (is(&results[position], Standing::Conditional) || is(&results[position], Standing::Unknown))
            && callers().all(|caller| is(caller, Standing::True))
            && let entered = callers().flatten().flat_map(|caller| caller.entered.clone()).collect::<Vec<_>>()
            // The callers' proofs say nothing of a function that none of their runs comes to.
            && entered.contains(&job.name)
        {
            let names = itertools::join(job.callers.iter().map(|&caller| format!("`{}`", jobs[caller].name)), ", ");
            let assumptions = vec![format!("it is called only by {names}, under what is assumed there")];
            results[position] = Some(Checked {
                verdict: Standing::True,
                reason: None,
                assumptions,
                entered,
                ..Checked::unknown(String::new())
            });
        }
    }
}
