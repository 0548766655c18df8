//! Makes the threads take the turns that they took in the run.
//!
//! The calls that synchronise are counted, and so is each access unless a sanitizer needs the hooks for itself. Without
//! those, a thread runs on to its next such call.

use super::{Detector, table};
use crate::explain::Failure;
use crate::task::Label;
use crate::witness::trace::schedule::{self, Progress, SYNCHRONISING};

/// For the program's files alone, so that the sanitizer's library is not linked.
const FLAGS: &str = " -fsanitize=thread --param=tsan-instrument-func-entry-exit=0";

/// The names for `--wrap`, and the definitions.
pub(super) fn scheduler(failure: &Failure, detector: &mut Detector) -> (Vec<String>, String) {
    let (turns, has_hooks) = (schedule::turns(failure), detector.allows_hooks() && detector.hooks.is_empty());
    let rows = table(turns.iter().map(|(thread, end)| match end {
        Some(Progress { calls, reads, writes }) => format!("{{{thread}, {calls}, {reads}, {writes}}},"),
        None => format!("{{{thread}, -1, 0, 0}},"),
    }));
    let standstill = match failure.violation.label {
        Label::NoDeadlock => r#""deadlock: no thread has gone on for a second\n", 1"#,
        _ => r#""the run has left its schedule\n", 0"#,
    };
    let text = format!(
        "static const struct {{ unsigned long thread, calls, reads, writes; }} mc_turns[] = {{
{rows}}};
#define MC_THREADS {}
#define MC_STANDSTILL {standstill}

{}{}",
        1 + turns.iter().map(|turn| turn.0).max().unwrap_or(0),
        include_str!("threads.c"),
        if has_hooks { include_str!("accesses.c") } else { "" }
    );
    if has_hooks {
        detector.hooks = FLAGS;
    }
    (SYNCHRONISING.into_iter().chain(["pthread_detach"]).map(String::from).collect(), text)
}
