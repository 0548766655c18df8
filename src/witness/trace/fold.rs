//! A trace as a person wants to read it: without the steps that do not matter, and with long loops folded.

use std::ops::Range;

use super::{Action, Step, Trace};
use crate::kernel::program::LocId;

/// How many of a loop's last arrivals at its head stay unfolded. Its first iteration does too.
const KEPT_ARRIVALS: usize = 2;
/// A loop that takes inputs on which the failure depends is not folded, unless they are more than these.
const MOST_UNFOLDED_INPUTS: usize = 64;

/// What a line of the account says about the step at its position.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Step,
    /// Iterations of the loop whose head the step is.
    Folded {
        iterations: usize,
    },
    /// Of the run before this entry, only the inputs were kept.
    Gap,
    /// The steps from here on repeat for ever.
    Cycle,
}

/// One entry into a loop, and the steps at which it came to the head.
struct Activation {
    head: LocId,
    depth: usize,
    arrivals: Vec<usize>,
}

impl Trace {
    /// With `is_whole`, every step; otherwise those that the failure depends on.
    pub fn entries(&self, is_whole: bool) -> Vec<(usize, Entry)> {
        let has_threads = self.steps.iter().any(|step| step.thread > 0);
        let mut folds = if is_whole || has_threads { Vec::new() } else { self.folds() }.into_iter().peekable();
        let is_shown = |step: &Step| is_whole || step.is_relevant;
        let (mut entries, mut index) = (Vec::new(), 0);
        while let Some(step) = self.steps.get(index) {
            entries.extend((self.tail == Some(index)).then_some((index, Entry::Gap)));
            entries.extend(
                (step.repeats && !self.steps[..index].last().is_some_and(|last| last.repeats))
                    .then_some((index, Entry::Cycle)),
            );
            while folds.next_if(|(range, _)| range.start < index).is_some() {}
            if let Some((range, iterations)) = folds.next_if(|(range, _)| range.start == index) {
                let is_worth_a_line = self.steps[range.clone()].iter().any(is_shown);
                entries.extend(is_worth_a_line.then_some((index, Entry::Folded { iterations })));
                index = range.end;
            } else {
                entries.extend((is_shown(step) && step.is_described()).then_some((index, Entry::Step)));
                index += 1;
            }
        }
        entries
    }

    /// The steps to fold and their number of iterations, by their start. Folds may nest.
    fn folds(&self) -> Vec<(Range<usize>, usize)> {
        let (mut open, mut closed) = (Vec::<Activation>::new(), Vec::new());
        for (index, step) in self.steps.iter().enumerate() {
            while let Some(left) = open.pop_if(|activation| activation.depth > step.depth) {
                closed.push(left);
            }
            let Action::LoopHead(head) = step.action else { continue };
            match open.iter().rposition(|activation| (activation.head, activation.depth) == (head, step.depth)) {
                Some(position) => {
                    closed.extend(open.drain(position + 1..));
                    open[position].arrivals.push(index);
                }
                None => open.push(Activation { head, depth: step.depth, arrivals: vec![index] }),
            }
        }
        let folds = closed.into_iter().chain(open).filter_map(|Activation { arrivals, .. }| {
            let last = arrivals.len().checked_sub(KEPT_ARRIVALS).filter(|&last| last > 2)?;
            let middle = arrivals[1]..arrivals[last];
            let inputs = self.steps[middle.clone()].iter().filter(|step| step.is_relevant && step.is_input()).count();
            (!(1..=MOST_UNFOLDED_INPUTS).contains(&inputs)).then_some((middle, last - 1))
        });
        let mut folds: Vec<_> =
            folds.filter(|(range, _)| self.steps[range.start].repeats == self.steps[range.end].repeats).collect();
        folds.sort_by_key(|(range, _)| range.start);
        folds
    }
}
