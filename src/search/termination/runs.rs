//! Runs of the program, as examples for ranks and in the hope that their state recurs.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::cycles::Cycle;
use crate::kernel::check::{CheckedCounterexample, Counterexample};
use crate::kernel::exec::{Ending, Input, Interpreter, Observer, Oracle, Request, State, Value};
use crate::kernel::program::scalar::{self, number};
use crate::kernel::program::{EdgeId, Mark, Op, Program, Ty};
use crate::task::{Cancel, Label, Stop};
use crate::tuning::{EXAMPLES_PER_RUN, RANDOM_RUN_STEPS, RANDOM_RUNS, STEPS_PER_EFFORT};

/// The inputs of a run of a variant of the program. Past its end, each edge repeats those of the run's last iteration.
#[derive(Default)]
pub(super) struct Script {
    answers: FxHashMap<Request, u128>,
    /// How often each havoc was passed: in all, and before the last iteration.
    counts: FxHashMap<EdgeId, u64>,
    stem: FxHashMap<EdgeId, u64>,
    steps: u64,
}

pub(super) struct Trials<'a> {
    program: &'a Program,
    interpreter: Interpreter<'a>,
    cancel: &'a Cancel,
    pub cycles: Vec<Cycle>,
    /// For each check, its cycle and its position there.
    places: FxHashMap<EdgeId, (usize, usize)>,
    rng: Rng,
    pub has_overflowed: bool,
}

/// Collects the examples of one run: for each cycle, its first few and its last few.
struct Sampler<'a> {
    program: &'a Program,
    cycles: &'a [Cycle],
    places: &'a FxHashMap<EdgeId, (usize, usize)>,
    /// For each cycle, the visits that may be followed by another, with the number of open calls at each.
    earlier: Vec<Vec<(usize, Visit)>>,
    found: Vec<Vec<[Visit; 2]>>,
    /// Examples are taken up to this step.
    last_step: u64,
}

type Visit = (usize, Vec<Option<i128>>);

/// Small numbers, so that loops end soon.
struct Dice<'a> {
    program: &'a Program,
    rng: Rng,
    range: std::ops::RangeInclusive<i128>,
}

impl Script {
    /// An iteration begins at each of the `heads`.
    pub fn of(variant: &Program, run: &CheckedCounterexample, heads: &[EdgeId], cancel: &Cancel) -> Self {
        let mut recording =
            Recording { program: variant, heads, script: Self { steps: run.steps(), ..Self::default() } };
        run.replay(variant, &mut recording, cancel);
        recording.script
    }

    pub fn run(mut self, program: &Program, cancel: &Cancel) -> Result<Counterexample, Stop> {
        Counterexample::find(program, &mut self, u64::MAX, cancel).map_err(|ending| ending.into_stop(program))
    }
}

struct Recording<'a> {
    program: &'a Program,
    heads: &'a [EdgeId],
    script: Script,
}

impl Observer for Recording<'_> {
    fn input(&mut self, input: Input) {
        self.script.answers.insert(input.request, input.value.bits);
    }

    fn edge(&mut self, edge: EdgeId, _: Option<Value>, _: &State) {
        if self.heads.contains(&edge) {
            self.script.stem.clone_from(&self.script.counts);
        } else if let Op::Havoc { .. } = self.program.edges[edge].op {
            *self.script.counts.entry(edge).or_default() += 1;
        }
    }
}

impl Oracle for Script {
    fn answer(&mut self, mut request: Request) -> Option<u128> {
        if let Request::Value { edge, occurrence } = &mut request
            && let Some(&count) = self.counts.get(edge).filter(|&&count| *occurrence >= count)
        {
            let period = (count - self.stem.get(edge).unwrap_or(&0)).max(1);
            *occurrence = count - period + (*occurrence - count) % period;
        }
        Some(self.answers.get(&request).copied().unwrap_or(0))
    }
}

impl Oracle for Dice<'_> {
    fn answer(&mut self, request: Request) -> Option<u128> {
        let value = if self.rng.u8(..6) == 0 { 0 } else { self.rng.i128(self.range.clone()) as u128 };
        match request {
            Request::Value { edge, .. }
                if let ty @ Ty::Float(_) = self.program.variables[self.program.edges[edge].op.targets()[0]].ty =>
            {
                scalar::cast(Ty::Int { bits: 128, signed: true }, ty, value)
            }
            Request::Value { .. } => Some(value),
            Request::InitialByte { offset, .. } | Request::FilledByte { offset, .. }
                if offset % 4 == 0 || self.range.end() % 2 == 0 =>
            {
                Some(value)
            }
            _ => Some(0),
        }
    }
}

impl<'a> Trials<'a> {
    pub fn new(program: &'a Program, cycles: Vec<Cycle>, cancel: &'a Cancel) -> Self {
        let checks = cycles.iter().enumerate().flat_map(|(cycle, own)| {
            own.checks.iter().enumerate().map(move |(position, &check)| (check, (cycle, position)))
        });
        let (interpreter, places) = (Interpreter::new(program), checks.collect());
        Self { program, interpreter, cancel, cycles, places, rng: Rng::with_seed(0), has_overflowed: false }
    }

    pub fn examples(&self) -> usize {
        self.cycles.iter().map(|cycle| cycle.examples.len()).sum()
    }

    /// Gives a run that never ends, if there is one among them.
    pub fn run_at_random(&mut self, effort: u64) -> Option<Counterexample> {
        (0..RANDOM_RUNS).find_map(|_| {
            let (largest, seed) = ([3, 8, 21, 100][self.rng.usize(..4)], self.rng.u64(..));
            let least = if self.rng.bool() { 1 } else { -largest };
            let dice = || Dice { program: self.program, rng: Rng::with_seed(seed), range: least..=largest };
            let ([mut first, mut second], steps) = ([dice(), dice()], RANDOM_RUN_STEPS.min(effort));
            self.sample(&mut first, steps, steps)
                .then(|| Counterexample::find(self.program, &mut second, steps, self.cancel).ok())?
        })
    }

    /// The same for the script's run, whose last iteration becomes an example.
    pub fn follow(&mut self, mut script: Script, effort: u64) -> Option<Counterexample> {
        let (own, most) = (script.steps, 8 * script.steps + effort * STEPS_PER_EFFORT / 4);
        self.sample(&mut script, own, most)
            .then(|| Counterexample::find(self.program, &mut script, most, self.cancel).ok())?
    }

    /// Says whether the run fails.
    fn sample(&mut self, oracle: &mut impl Oracle, last_step: u64, most_steps: u64) -> bool {
        let (earlier, found) = (vec![Vec::new(); self.cycles.len()], vec![Vec::new(); self.cycles.len()]);
        let mut sampler =
            Sampler { program: self.program, cycles: &self.cycles, places: &self.places, earlier, found, last_step };
        let ending = self.interpreter.run(oracle, &mut sampler, most_steps, self.cancel).ending;
        for (index, found) in sampler.found.into_iter().enumerate() {
            self.cycles[index].examples.extend(found);
        }
        self.has_overflowed |= matches!(ending, Ending::Undefined { edge, .. } if matches!(self.program.edges[edge].op, Op::Undefined(Label::NoOverflow, _)));
        matches!(ending, Ending::Violation { .. })
    }
}

impl Observer for Sampler<'_> {
    fn iteration(&mut self, check: EdgeId, steps: u64, _: Option<u64>, state: &State) {
        let Some(&(index, position)) = self.places.get(&check).filter(|_| steps <= self.last_step) else { return };
        let (cycle, depth, earlier) = (&self.cycles[index], state.calls().len(), &mut self.earlier[index]);
        let value = |quantity: &Option<(_, _)>| match quantity {
            Some((_, expr)) => state.peek(expr).map(|value| number(value.bits, value.ty)),
            None => Some(0),
        };
        let visit =
            (position, cycle.columns.iter().map(|column| value(&column.quantities[position])).collect::<Vec<_>>());
        while earlier.pop_if(|(own, _)| *own > depth || (*own == depth && !cycle.is_loop)).is_some() {}
        let before = if cycle.is_loop { earlier.pop_if(|(own, _)| *own == depth) } else { earlier.last().cloned() };
        let found = &mut self.found[index];
        found.extend(before.map(|(_, before)| [before, visit.clone()]));
        if found.len() > EXAMPLES_PER_RUN {
            found.remove(EXAMPLES_PER_RUN / 2);
        }
        earlier.push((depth, visit));
    }

    fn edge(&mut self, edge: EdgeId, _: Option<Value>, state: &State) {
        if let Op::Mark(Mark::LoopEntry(check)) = self.program.edges[edge].op
            && let Some(&(index, _)) = self.places.get(&check)
        {
            while self.earlier[index].pop_if(|(own, _)| *own >= state.calls().len()).is_some() {}
        }
    }
}
