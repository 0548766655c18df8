//! Invariants for the witness of a proof that has none, such as an exhausted bound. A validator would have to start again.

use rustc_hash::FxHashMap;

use super::{Finding, Subject};
use crate::explain::LoopInvariant;
use crate::kernel::passes;
use crate::search::portfolio;
use crate::task::Cancel;

/// Takes them from abstract interpretation, once the kernel has checked that they hold. That also gives the invariants
/// before the tests of `do` loops.
pub(super) fn add_cheap_ones(subject: &Subject, cancel: &Cancel) {
    let Some((Finding::Proof(_, own), _)) = subject.findings().decisive.clone() else { return };
    let (program, tests) = (&subject.program, subject.program.tests_of_do_loops());
    if program.has_threads
        || program.termination_checks().next().is_some()
        || own.iter().all(|invariant| !invariant.is_trivial() && !tests.contains_key(&invariant.head))
    {
        return;
    }
    let heads =
        own.iter().filter_map(|own| tests.get(&own.head).copied().zip(program.locations[own.head].loop_keyword));
    let found = portfolio::cheap_invariants(&passes::with_heads_at(program, heads), cancel);
    let found: FxHashMap<_, _> = found.into_iter().map(|invariant| (invariant.head, invariant.text)).collect();
    let completed = own.iter().map(|own| LoopInvariant {
        head: own.head,
        text: found.get(&own.head).filter(|_| own.is_trivial()).unwrap_or(&own.text).clone(),
        before_test: tests.get(&own.head).and_then(|test| found.get(test)).cloned(),
    });
    if let Some((Finding::Proof(_, invariants), _)) = &mut subject.findings().decisive {
        *invariants = completed.collect();
    }
}
