//! Proof by running the program on every input. The interpreter asks for an input only when the run needs it, and the
//! answers so far decide what it asks for next, so counting through the answers gives every run.

use crate::kernel::exec::{Interpreter, Oracle, Request, Threads};
use crate::kernel::logic::Meter;
use crate::kernel::program::{EdgeId, Program};
use crate::task::Stop;
use crate::tuning::{LONGEST_ENUMERATED_RUN, STEPS_PER_EFFORT};

/// The answers of the run under way, as the digits of a counter.
struct Answers<'p> {
    program: &'p Program,
    /// Each answer with its width.
    digits: Vec<(u128, u8)>,
    given: usize,
    most_bits: u32,
}

/// Whether each run reads at most so many bits and ends safely.
pub(super) fn are_all_safe(program: &Program, most_bits: u32, meter: &Meter) -> Result<bool, Stop> {
    let mut interpreter = Interpreter::new(program);
    let mut answers = Answers { program, digits: Vec::new(), given: 0, most_bits };
    let most_steps = if most_bits == 0 { u64::MAX } else { LONGEST_ENUMERATED_RUN };
    loop {
        let outcome = interpreter.run(&mut answers, &mut (), most_steps, meter.cancel);
        meter.charge(if most_bits == 0 { 0 } else { 1 + outcome.steps / STEPS_PER_EFFORT })?;
        if !outcome.ending.is_safe() || !answers.advance() {
            return Ok(outcome.ending.is_safe());
        }
    }
}

impl Answers<'_> {
    /// Goes on to the next run. Says whether there is one.
    fn advance(&mut self) -> bool {
        self.given = 0;
        while let Some((value, width)) = self.digits.pop() {
            if value + 1 < 1 << width {
                self.digits.push((value + 1, width));
                return true;
            }
        }
        false
    }
}

impl Oracle for Answers<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        if self.given == self.digits.len() {
            let width = request.width(self.program)?;
            let read: u32 = self.digits.iter().map(|&(_, width)| u32::from(width)).sum();
            self.digits.push((read + u32::from(width) <= self.most_bits.min(64)).then_some((0, width))?);
        }
        self.given += 1;
        Some(self.digits[self.given - 1].0)
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        (threads.count() == 1).then_some(0)
    }

    fn interferes(&mut self, _: EdgeId, _: u64) -> Option<bool> {
        None
    }
}
