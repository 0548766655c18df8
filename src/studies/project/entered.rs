//! Which static functions the runs of a proved function enter.

use std::sync::mpsc;

use itertools::Itertools;

use crate::coverage::Recorder;
use crate::kernel::check::Verdict;
use crate::kernel::passes;
use crate::kernel::program::Function;
use crate::search::portfolio;
use crate::task::Cancel;
use crate::tuning::VACUITY_EFFORT;
use crate::verify::{self, Options, Outcome};

/// Those among `statics`, in the file of the function `entry`, for which a run is found with little effort.
pub(crate) fn entered(outcome: &Outcome, entry: &str, statics: &[String], options: &Options) -> Vec<String> {
    let Some(program) = outcome.subject.as_ref().map(|subject| subject.program.clone()) else { return Vec::new() };
    let file = |function: &Function| function.span.map(|span| span.file);
    let own = program.functions.iter().find(|function| function.name == entry).and_then(file);
    let is_wanted = |function: &&Function| statics.contains(&function.name) && file(function) == own;
    let mut open = program.functions.iter().filter(is_wanted).map(|function| function.entry).collect_vec();
    let (search, (sender, found)) =
        (portfolio::Options { budget: Some(VACUITY_EFFORT), ..options.search() }, mpsc::channel());
    let look = move |cancel: &Cancel| {
        while !open.is_empty() {
            let probed = passes::with_probes(&program, open.iter().copied());
            let decision = portfolio::decide(&probed, &search, &Recorder::new(&probed), cancel);
            let Ok(Verdict::False(run)) = decision.map(|decision| decision.verdict) else { break };
            let reached = probed.edges[run.edge()].from;
            open.retain(|&entry| entry != reached);
            sender.send(program.functions[program.locations[reached].function].name.clone()).ok();
        }
    };
    verify::supervise(&options.limits, &options.interrupt, &mut || {}, look).ok();
    found.try_iter().collect()
}
