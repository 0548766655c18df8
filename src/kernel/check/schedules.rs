//! Proof by visiting every state of a program with threads, breadth first, as SPIN does (Holzmann, 1997).
//!
//! States are compared between yields, by 128 bits of their SHA-256. From each, every thread is run to its next yield on
//! every input. A wide input gets only the values 0 and 1, so the search may then find a failure, but no proof.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Counterexample;
use crate::kernel::exec::{Checkpoint, Checkpoints, Ending, Interpreter, Observer, Oracle, Request, Threads};
use crate::kernel::logic::Meter;
use crate::kernel::passes::threads::promote;
use crate::kernel::program::{Choice, EdgeId, Op, Program};
use crate::task::Stop;
use crate::tuning::{LARGEST_FRONTIER, LONGEST_ENUMERATED_RUN, MOST_STATES_OF_THREADS, STEPS_PER_EFFORT};

/// An input of more bits is not tried with every value.
const WIDEST_INPUT: u8 = 8;

/// What one thread was given on the way from one state to the next.
struct Turn {
    earlier: Option<usize>,
    thread: Option<u64>,
    answers: Vec<u8>,
}

/// Gives one thread its turn, with answers that count up from one try to the next.
struct Answers<'p> {
    program: &'p Program,
    thread: Option<u64>,
    /// Each answer with the largest that it can be.
    digits: Vec<(u8, u8)>,
    given: usize,
    /// Why some runs are left out.
    gap: Option<Stop>,
}

/// A failing run, or `None` if there is none.
pub(super) fn explore(
    original: &Program,
    observer: &mut impl Observer,
    meter: &Meter,
) -> Result<Option<Counterexample>, Stop> {
    // A variable is much cheaper to save than an object.
    let program = &mut original.clone();
    promote(program);
    let program = &*program;
    let (mut interpreter, mut checkpoints) = (Interpreter::new(program), Checkpoints::new(program));
    let mut answers = Answers { program, thread: None, digits: Vec::new(), given: 0, gap: None };
    let (mut seen, mut turns, mut room) = (FxHashSet::default(), Vec::<Turn>::new(), LARGEST_FRONTIER);
    let mut frontier = VecDeque::<Option<(usize, Checkpoint)>>::from([None]);
    while let Some(state) = frontier.pop_front() {
        let threads: Vec<_> = state.as_ref().map_or(vec![None], |(_, own)| own.threads().numbers().map(Some).collect());
        for thread in threads {
            loop {
                (answers.thread, answers.given) = (thread, 0);
                let run = if state.is_some() { Interpreter::resume } else { Interpreter::run };
                state.iter().for_each(|(_, checkpoint)| interpreter.restore(&checkpoints, checkpoint));
                let outcome = run(&mut interpreter, &mut answers, observer, LONGEST_ENUMERATED_RUN, meter.cancel);
                meter.charge(8 + outcome.steps / STEPS_PER_EFFORT)?;
                let turn = || Turn {
                    earlier: state.as_ref().map(|state| state.0),
                    thread,
                    answers: answers.digits.iter().map(|digit| digit.0).collect(),
                };
                match outcome.ending {
                    Ending::Violation { .. } => {
                        turns.push(turn());
                        return failing_run(original, &turns, meter).map(Some);
                    }
                    Ending::Abandoned => {
                        if let Some(checkpoint) = interpreter.checkpoint(&mut checkpoints, |print| seen.insert(print)) {
                            room = room
                                .checked_sub(checkpoint.footprint())
                                .filter(|_| seen.len() < MOST_STATES_OF_THREADS)
                                .ok_or(Stop::Exhausted)?;
                            frontier.push_back(Some((turns.len(), checkpoint)));
                            turns.push(turn());
                            if turns.len().is_power_of_two() {
                                tracing::debug!(states = turns.len(), waiting = frontier.len(), gap = ?answers.gap);
                            }
                        }
                    }
                    ending if ending.is_safe() => {}
                    ending => answers.leave_out(ending.into_stop(program)),
                }
                if !answers.advance() {
                    break;
                }
            }
        }
        room += state.map_or(0, |(_, checkpoint)| checkpoint.footprint());
    }
    answers.gap.map_or(Ok(None), Err)
}

/// Runs the program from its start, along the turns that lead to the last.
fn failing_run(program: &Program, turns: &[Turn], meter: &Meter) -> Result<Counterexample, Stop> {
    let path: Vec<_> = std::iter::successors(turns.last(), |turn| turns.get(turn.earlier?)).collect();
    let mut script = Script {
        threads: path.iter().filter_map(|turn| turn.thread).collect(),
        answers: path.iter().flat_map(|turn| turn.answers.iter().rev().copied()).collect(),
    };
    Counterexample::find(program, &mut script, u64::MAX, meter.cancel).map_err(|ending| ending.into_stop(program))
}

impl Answers<'_> {
    /// Goes on to the next try. Says whether there is one.
    fn advance(&mut self) -> bool {
        while let Some((value, largest)) = self.digits.pop() {
            if value < largest {
                self.digits.push((value + 1, largest));
                return true;
            }
        }
        false
    }

    /// The reason is one of the program's only if the search has tried all else.
    fn leave_out(&mut self, reason: Stop) {
        if self.gap.is_none() || !matches!(reason, Stop::Unsupported(_) | Stop::Undefined(_)) {
            self.gap = Some(reason);
        }
    }
}

impl Oracle for Answers<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        if self.given == self.digits.len() {
            let width = request.width(self.program);
            let largest = width.filter(|&width| width <= WIDEST_INPUT).map(|width| u8::MAX >> (8 - width));
            if largest.is_none() {
                self.leave_out(Stop::Exhausted);
            }
            self.digits.push((0, largest.unwrap_or(width.is_some().into())));
        }
        self.given += 1;
        Some(self.digits[self.given - 1].0.into())
    }

    fn interferes(&mut self, edge: EdgeId, _: u64) -> Option<bool> {
        if let Op::Havoc { choice: Choice::Interference(what), .. } = &self.program.edges[edge].op {
            self.leave_out(Stop::Unsupported(format!("{what} at {}", self.program.place(edge))));
        }
        Some(false)
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        let chosen = self.thread.take()?;
        threads.numbers().position(|number| number == chosen)
    }
}

/// Both lists have their first item last.
struct Script {
    threads: Vec<u64>,
    answers: Vec<u8>,
}

impl Oracle for Script {
    fn answer(&mut self, _: Request) -> Option<u128> {
        self.answers.pop().map(u128::from)
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        let chosen = self.threads.pop()?;
        threads.numbers().position(|number| number == chosen)
    }
}
