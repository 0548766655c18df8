//! Proof by running the program on every input. The interpreter asks for an input only when the run needs it, and the
//! answers so far decide what it asks for next, so counting through the answers gives every run. The count skips the
//! values that make no difference to any run below them.

use super::classes::Classes;
use crate::kernel::exec::{Ending, Interpreter, Oracle, Request, Threads};
use crate::kernel::logic::Meter;
use crate::kernel::program::{EdgeId, Program};
use crate::task::Stop;
use crate::tuning::{LONGEST_ENUMERATED_RUN, STEPS_PER_EFFORT};

/// The answers of the run under way, as the digits of a counter.
struct Answers<'p> {
    program: &'p Program,
    digits: Vec<Digit>,
    given: usize,
    most_digits: usize,
}

struct Digit {
    request: Request,
    value: u128,
    greatest: u128,
    /// Up to this value, each run since the digit last changed would have been the same.
    last_alike: u128,
}

/// Whether each run ends safely. It gives up at a run whose inputs would need more than so many bits to count through.
pub(super) fn are_all_safe(program: &Program, most_bits: u32, meter: &Meter) -> Result<bool, Stop> {
    let (mut interpreter, mut classes) = (Interpreter::new(program), Classes::new(program));
    let mut answers = Answers { program, digits: Vec::new(), given: 0, most_digits: most_bits as usize };
    if most_bits == 0 {
        return Ok(interpreter.run(&mut answers, &mut (), u64::MAX, meter.cancel).ending.is_safe());
    }
    loop {
        classes.clear();
        let outcome = interpreter.run(&mut answers, &mut classes, LONGEST_ENUMERATED_RUN, meter.cancel);
        meter.charge(1 + outcome.steps / STEPS_PER_EFFORT)?;
        if let Ending::AssumptionFailed(edge) = outcome.ending {
            classes.pass(edge);
        }
        if !outcome.ending.is_safe() || answers.narrow(&classes) > 1 << most_bits.min(64) {
            return Ok(false);
        } else if !answers.advance() {
            return Ok(true);
        }
    }
}

impl Answers<'_> {
    /// Takes in the classes of a run, and estimates how many runs like it are still to come.
    fn narrow(&mut self, classes: &Classes) -> u128 {
        let mut runs = 1_u128;
        for digit in &mut self.digits {
            let class = classes.of(digit.request);
            let room = class.room.min(digit.greatest - digit.value);
            digit.last_alike = digit.last_alike.min(digit.value + if class.is_pinned { 0 } else { room });
            runs = runs.saturating_mul(if class.is_pinned { room + 1 } else { 1 });
        }
        runs
    }

    /// Goes on to the next run. Says whether there is one.
    fn advance(&mut self) -> bool {
        self.given = 0;
        while let Some(digit) = self.digits.pop() {
            if digit.last_alike < digit.greatest {
                self.digits.push(Digit { value: digit.last_alike + 1, last_alike: digit.greatest, ..digit });
                return true;
            }
        }
        false
    }
}

impl Oracle for Answers<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        if self.given == self.digits.len() {
            let width = request.width(self.program).filter(|&width| width <= 64 && self.given < self.most_digits)?;
            let greatest = (1 << width) - 1;
            self.digits.push(Digit { request, value: 0, greatest, last_alike: greatest });
        }
        self.given += 1;
        Some(self.digits[self.given - 1].value)
    }

    fn next_thread(&mut self, threads: &Threads) -> Option<usize> {
        (threads.count() == 1).then_some(0)
    }

    fn interferes(&mut self, _: EdgeId, _: u64) -> Option<bool> {
        None
    }
}
