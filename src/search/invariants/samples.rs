//! States that short runs on small inputs really reach. They weed out candidates and suggest equations.

use fastrand::Rng;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::zero_like;
use crate::kernel::logic::{Answer, Contents, Model, Solver, Substitution, Term, subterms};
use crate::kernel::system::{Block, ENTRY, NodeId, NodeMap};
use crate::search::path::PathProgram;
use crate::task::Stop;
use crate::tuning::{MILLISECOND, MOST_SAMPLES_OF_A_RUN, TRIES_AT_A_STEP};

/// The closed term for each symbol that matters at a node, in the symbols' order.
pub(super) type Sample = Vec<Term>;

pub(super) struct Samples<'p> {
    program: &'p PathProgram<'p>,
    pub at: NodeMap<IndexSet<Sample, FxBuildHasher>>,
    rng: Rng,
    runs: u32,
}

impl<'p> Samples<'p> {
    pub fn new(program: &'p PathProgram<'p>) -> Self {
        Self { program, at: NodeMap::default(), rng: Rng::with_seed(1), runs: 0 }
    }

    /// Runs until each node has so many samples, the budget is spent, or runs bring nothing new.
    pub fn gather(&mut self, wanted: usize, budget: u64) -> Result<(), Stop> {
        let (nodes, meter) = (self.program.inner_nodes(), self.program.system.meter());
        // A summarised call may give any result here, so the states after it would not be real ones.
        if self.program.is_summarised() {
            return Ok(());
        }
        let mut idle_runs = 0;
        let runs = || {
            while idle_runs < 12 && (self.runs < 6 || nodes.iter().any(|&node| self.at[node].len() < wanted)) {
                idle_runs = if self.run()? { 0 } else { idle_runs + 1 };
            }
            Ok(())
        };
        meter.within(budget, runs).map(drop)
    }

    /// The value of each term in a sample.
    pub fn values(&self, node: NodeId, sample: &Sample, terms: &[Term]) -> Vec<u128> {
        let known: FxHashMap<Term, Term> =
            self.program.symbols[node].iter().copied().zip(sample.iter().copied()).collect();
        let (mut substitution, rest) =
            (Substitution::new(|_, symbol| known.get(&symbol).copied()), Model::noisy(FxHashMap::default()));
        terms.iter().map(|&term| rest.value(substitution.apply(term))).collect()
    }

    /// At most so many of the samples at a node in which the guard holds.
    pub fn some(&self, node: NodeId, guard: Term, most: usize) -> Vec<&Sample> {
        let holds = |sample: &&Sample| guard.is_true() || self.values(node, sample, &[guard]) == [1];
        let fitting = self.at[node].iter().filter(holds).collect_vec();
        fitting.iter().copied().step_by(1 + fitting.len() / most).collect()
    }

    /// The candidates that seem to hold wherever the guard does.
    pub fn surviving(&self, node: NodeId, guard: Term, mut candidates: Vec<Term>) -> Vec<Term> {
        for sample in self.some(node, guard, 24) {
            let mut values = self.values(node, sample, &candidates).into_iter();
            candidates.retain(|_| values.next() == Some(1));
        }
        candidates
    }

    /// Says whether the run found a new sample.
    fn run(&mut self) -> Result<bool, Stop> {
        self.runs += 1;
        let longest = if self.runs % 4 == 2 { 400 } else { 60 };
        let (mut node, mut sample, mut is_fruitful) = (ENTRY, Sample::new(), false);
        let mut visits = FxHashMap::<NodeId, usize>::default();
        for _ in 0..longest {
            let Some(next) = self.step(node, &sample)? else { break };
            (node, sample) = next;
            let count = visits.entry(node).or_default();
            *count += 1;
            if *count <= MOST_SAMPLES_OF_A_RUN || count.is_power_of_two() {
                is_fruitful |= self.at[node].insert(sample.clone());
            }
        }
        Ok(is_fruitful)
    }

    fn step(&mut self, node: NodeId, sample: &Sample) -> Result<Option<(NodeId, Sample)>, Stop> {
        let (program, meter) = (self.program, self.program.system.meter());
        let known: FxHashMap<Term, Term> = program.symbols[node].iter().copied().zip(sample.iter().copied()).collect();
        let mut substitution = Substitution::new(|_, symbol| known.get(&symbol).copied());
        let onward = program.outgoing(node).filter(|block| !block.to.is_sink());
        let mut ways: Vec<(&Block, Term)> =
            onward.map(|block| (block, substitution.apply(block.guard))).filter(|way| !way.1.is_false()).collect();
        self.rng.shuffle(&mut ways);
        for (block, guard) in ways {
            meter.charge(2)?;
            let updates =
                program.symbols[block.to].iter().map(|&symbol| substitution.apply(block.update(symbol))).collect_vec();
            let inputs = subterms(updates.iter().copied().chain([guard]), |term| term.contains(Contents::VARIABLES));
            let inputs = inputs.into_iter().filter(|term| term.as_symbol().is_some() && !term.is_map()).collect_vec();
            let Some(model) = self.satisfy(guard, &inputs)? else { continue };
            let mut chosen = Substitution::new(|_, symbol: Term| {
                Some(if symbol.is_map() { zero_like(symbol) } else { model.constant(symbol) })
            });
            let closed = |update: Term| if update.is_map() { chosen.apply(update) } else { model.constant(update) };
            return Ok(Some((block.to, updates.into_iter().map(closed).collect())));
        }
        Ok(None)
    }

    /// Random inputs if some will do, and otherwise as many of them as a solver can keep.
    fn satisfy(&mut self, guard: Term, inputs: &[Term]) -> Result<Option<Model>, Stop> {
        let mut wishes = Vec::new();
        for _ in 0..TRIES_AT_A_STEP {
            wishes = inputs.iter().map(|&input| (input, self.small_value(input))).collect();
            let model = Model::noisy(wishes.iter().copied().collect());
            if model.holds(guard) {
                return Ok(Some(model));
            }
        }
        let meter = self.program.system.meter();
        let (mut solver, mut wishes) = (
            Solver::with(meter, guard),
            wishes.into_iter().map(|(input, value)| input.equals(input.with_value(value))).collect_vec(),
        );
        let search = || loop {
            match solver.check(&wishes)? {
                Answer::Sat(model) => return Ok(Some(model)),
                Answer::Unsat(core) if core.is_empty() => return Ok(None),
                Answer::Unsat(core) => {
                    let dropped = core[self.rng.usize(..core.len())];
                    wishes.retain(|&wish| wish != dropped);
                }
            }
        };
        Ok(meter.within(10 * MILLISECOND, search)?.flatten())
    }

    fn small_value(&mut self, input: Term) -> u128 {
        let largest = [2, 8, 16, 16, 40, 120][self.rng.usize(..6)] + self.runs.min(200) as i128 / 8;
        let value = if self.rng.u8(..12) == 0 { -self.rng.i128(1..largest) } else { self.rng.i128(0..largest) };
        input.with_value(value as u128).value().unwrap_or(0)
    }
}
